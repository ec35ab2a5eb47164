//! Old marks fade through their vertex alpha, so that any material shows it.

use super::MarkQuad;
use crate::ramp;

/// Marks fade over one of this many parts of the budget before they are reused.
const BUDGET_PARTS: usize = 10;
/// Marks fade over this share of their lifetime.
const LIFETIME_SHARE: f64 = 0.4;
/// How often a quad's alpha is written as it fades before reuse. This fixes the cost of a mark.
const REUSE_STEPS: f64 = 20.0;
/// A lifetime may end in plain view, so that fade has finer steps.
const LIFETIME_STEPS: f64 = 32.0;
/// An upload costs about as much as this many quads, so fewer wait.
const MIN_RUN: usize = 128;
const MAX_BLANK_RUN: usize = 64;

/// All that a quad's fade depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct FadeClock {
    pub budget: usize,
    pub next_serial: u64,
    pub time_s: f64,
    pub lifetime_s: Option<f64>,
}

impl FadeClock {
    /// What is left of a quad's opacity.
    pub fn opacity(&self, quad: &MarkQuad) -> f32 {
        let until_reuse = self.budget as f64 - (self.next_serial - quad.serial) as f64;
        let by_time = self.lifetime_s.map_or(1.0, |lifetime_s| {
            let left_s = quad.born_s + lifetime_s - self.time_s;
            ramp(0.0, LIFETIME_SHARE * lifetime_s, left_s)
        });
        // A straight line has the smallest steps. It reaches nothing one step early.
        let steps_left = REUSE_STEPS * until_reuse / self.reuse_span();
        let by_reuse = ((steps_left - 1.0) / (REUSE_STEPS - 1.0)).clamp(0.0, 1.0);
        (by_time * by_reuse) as f32
    }

    /// How many of the oldest of `count` quads are near reuse.
    pub fn near_reuse(&self, count: usize) -> usize {
        (count + self.reuse_span() as usize).saturating_sub(self.budget)
    }

    /// Whether what was laid at `born_s` is near the end of its life.
    pub fn is_old(&self, born_s: f64) -> bool {
        self.lifetime_s
            .is_some_and(|lifetime_s| self.time_s - born_s > (1.0 - LIFETIME_SHARE) * lifetime_s)
    }

    /// How many quads that have faded away may wait to be blanked in one upload.
    pub fn blank_run(&self) -> usize {
        (self.budget / (4 * BUDGET_PARTS)).min(MAX_BLANK_RUN)
    }

    fn reuse_span(&self) -> f64 {
        self.budget.div_ceil(BUDGET_PARTS) as f64
    }
}

/// Goes round the fading quads, once for each step in the course of one's fade.
#[derive(Debug, Default)]
pub(super) struct FadeSweep {
    /// The serial that it visits next.
    pub cursor: u64,
    owed_laps: f64,
    last_serial: u64,
    last_time_s: f64,
}

impl FadeSweep {
    /// How many quads to visit now, when `fading` of all `count` are fading.
    pub fn advance(&mut self, age: &FadeClock, fading: usize, count: usize) -> usize {
        let laid = age.next_serial - std::mem::replace(&mut self.last_serial, age.next_serial);
        let dt_s = age.time_s - std::mem::replace(&mut self.last_time_s, age.time_s);
        if age.near_reuse(count) > 0 {
            self.owed_laps += REUSE_STEPS * laid as f64 / age.reuse_span();
        }
        if let Some(lifetime_s) = age.lifetime_s {
            self.owed_laps += LIFETIME_STEPS * dt_s / (LIFETIME_SHARE * lifetime_s);
        }
        if self.owed_laps >= 1.0 {
            self.owed_laps = 0.0;
            return fading;
        }
        let visits = (self.owed_laps * fading as f64) as usize;
        if visits < MIN_RUN {
            return 0;
        }
        self.owed_laps -= visits as f64 / fading as f64;
        visits
    }
}
