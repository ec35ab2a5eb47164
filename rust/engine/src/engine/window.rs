//! Means over the last firing interval, in which the strokes' ripple cancels.

use crate::codec::{LARGEST, StateCodec};
use crate::{MAX_SPEED_RAD_S, STEP_RATE_HZ};

const BIN_COUNT: usize = 8;
/// A slow or stopped crank never ends its interval, so time ends it.
const LONGEST_S: f64 = 0.16;
const MIN_BINS_PER_STEP: f64 = BIN_COUNT as f64 / (LONGEST_S * STEP_RATE_HZ as f64);

/// Sums over some steps.
#[derive(Clone, Copy, Debug, Default)]
struct WindowBin {
    steps: f64,
    torque_nm: f64,
    speed_rad_s: f64,
}

impl WindowBin {
    #[inline(always)]
    fn add(&mut self, steps: f64, torque_nm: f64, speed_rad_s: f64) {
        self.steps += steps;
        self.torque_nm += steps * torque_nm;
        self.speed_rad_s += steps * speed_rad_s;
    }

    fn visit(&mut self, codec: &mut StateCodec, least_steps: f64) {
        const MOST_STEPS: f64 = LONGEST_S * STEP_RATE_HZ as f64;
        codec.number(&mut self.steps, least_steps..=MOST_STEPS);
        codec.signed(&mut self.torque_nm, LARGEST);
        codec.signed(&mut self.speed_rad_s, MOST_STEPS * MAX_SPEED_RAD_S);
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct FiringWindow {
    bins: [WindowBin; BIN_COUNT],
    oldest: usize,
    filling: WindowBin,
    /// How full that bin is, 0 to 1.
    level: f64,
    bins_per_cycle: f64,
}

impl FiringWindow {
    /// A window that has seen no speed and no torque.
    pub fn new(firing_interval: f64) -> Self {
        let mut bin = WindowBin::default();
        bin.add(1.0, 0.0, 0.0);
        Self {
            bins: [bin; BIN_COUNT],
            oldest: 0,
            filling: WindowBin::default(),
            level: 0.0,
            bins_per_cycle: BIN_COUNT as f64 / firing_interval,
        }
    }

    /// Adds a step that covered `cycles`. One that spans two bins is split between them.
    #[inline(always)]
    pub fn add(&mut self, cycles: f64, torque_nm: f64, speed_rad_s: f64) {
        let bins = (cycles * self.bins_per_cycle).max(MIN_BINS_PER_STEP);
        let mut steps = 1.0;
        while self.level + steps * bins >= 1.0 {
            let part = (1.0 - self.level) / bins;
            self.filling.add(part, torque_nm, speed_rad_s);
            self.bins[self.oldest] = std::mem::take(&mut self.filling);
            self.oldest = (self.oldest + 1) % BIN_COUNT;
            self.level = 0.0;
            steps -= part;
        }
        self.filling.add(steps, torque_nm, speed_rad_s);
        self.level += steps * bins;
    }

    pub fn visit(&mut self, codec: &mut StateCodec) {
        // The mean divides by the steps in the full bins.
        self.bins.iter_mut().for_each(|bin| bin.visit(codec, 1e-3));
        self.filling.visit(codec, -1e-6);
        self.oldest = codec.whole(self.oldest, BIN_COUNT - 1);
        codec.number(&mut self.level, -1e-6..=1.0);
    }

    /// Rewrites the past, so that the mean speed is this one.
    pub fn set_speed_rad_s(&mut self, speed_rad_s: f64) {
        for bin in self.bins.iter_mut().chain([&mut self.filling]) {
            bin.speed_rad_s = bin.steps * speed_rad_s;
        }
    }

    pub fn torque_nm(&self) -> f64 {
        self.mean(|bin| bin.torque_nm)
    }

    pub fn speed_rad_s(&self) -> f64 {
        self.mean(|bin| bin.speed_rad_s).max(0.0)
    }

    fn mean(&self, value: impl Fn(&WindowBin) -> f64) -> f64 {
        let steps: f64 = self.bins.iter().map(|bin| bin.steps).sum();
        self.bins.iter().map(value).sum::<f64>() / steps
    }
}
