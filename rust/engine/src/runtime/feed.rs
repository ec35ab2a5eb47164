//! Hands the acoustics an unbroken trace, although ticks and the audio device keep their own clocks.
//!
//! While ticks keep pace, the sound is the engine's own trace, stretched slightly for drift. When
//! they do not (a stall, slow motion, a run faster than real time), a copy of the engine stands in
//! and follows its speed and controls. The copy is steered into phase before it hands back.

use crate::acoustics::BLOCK_FRAMES;
use crate::{CrankLoad, Engine, EngineControls, STEP_RATE_HZ, Trace, TraceFrame};

const FRAMES_PER_MS: usize = STEP_RATE_HZ as usize / 1_000;
const CAPACITY_FRAMES: usize = 160 * FRAMES_PER_MS;
/// What should be left just before a tick arrives. It absorbs the ticks' jitter.
const SLACK_FRAMES: usize = 6 * FRAMES_PER_MS;
/// More than this left over is delay that stretching would take too long to remove.
const MOST_SLACK_FRAMES: usize = 13 * FRAMES_PER_MS;
/// The slack is judged once in this many frames.
const WINDOW_FRAMES: usize = 400 * FRAMES_PER_MS;
/// Nine cents of pitch.
const MOST_STRETCH: f64 = 0.005;
const CROSSFADE_FRAMES: usize = 2 * BLOCK_FRAMES;
/// The share of the way to the engine's speed that the fallback goes in a block.
const FOLLOWING_SHARE: f64 = 0.15;
/// How far the fallback's speed may stray to get into phase.
const MOST_STEERING: f64 = 0.02;
/// Seven degrees of crank.
const IN_PHASE_CYCLES: f64 = 0.01;

/// The ticked engine as of its last tick.
#[derive(Clone, Copy)]
pub struct LiveEngine<'a> {
    pub engine: &'a Engine,
    pub controls: &'a EngineControls,
}

#[derive(Clone, Copy, PartialEq)]
enum TraceSource {
    Ticks,
    Fallback,
}

pub struct TraceFeed {
    source: TraceSource,
    ticked: Trace,
    fallback: Engine,
    fallback_speed_rad_s: f64,
    incoming: Trace,
    /// The last frames of the source that is being left.
    outgoing: Trace,
    blended: Trace,
    window_frames: usize,
    /// `None` once the ticks have run short or over in this window.
    least_slack_frames: Option<usize>,
    are_ticks_steady: bool,
    stretch: f64,
}

impl TraceFeed {
    pub fn new(engine: &Engine) -> Self {
        let trace = |capacity| Trace::new(engine.model().cylinder_count(), capacity);
        Self {
            source: TraceSource::Ticks,
            ticked: trace(CAPACITY_FRAMES),
            fallback: engine.clone(),
            fallback_speed_rad_s: 0.0,
            incoming: trace(BLOCK_FRAMES),
            outgoing: trace(CROSSFADE_FRAMES),
            blended: trace(BLOCK_FRAMES),
            window_frames: 0,
            least_slack_frames: None,
            are_ticks_steady: false,
            stretch: 1.0,
        }
    }

    /// Forgets what is queued, after a time in which nothing was traced.
    pub fn restart(&mut self) {
        self.ticked.clear();
        self.outgoing.clear();
        self.source = TraceSource::Ticks;
    }

    pub fn is_on_fallback(&self) -> bool {
        self.source == TraceSource::Fallback
    }

    /// How much longer than simulated the sound should last, for the two clocks to agree.
    pub fn stretch(&self) -> f64 {
        self.stretch
    }

    /// The trace that a tick of `step_count` steps writes to.
    pub fn begin_tick(&mut self, step_count: usize, live: LiveEngine) -> &mut Trace {
        if self.ticked.len() + step_count > CAPACITY_FRAMES {
            self.leave_ticks(live);
            self.lose_pace();
        }
        &mut self.ticked
    }

    /// Calls `render` with a trace whose oldest block is the next to be heard.
    pub fn with_block<T>(&mut self, live: LiveEngine, render: impl FnOnce(&Trace) -> T) -> T {
        self.judge_window(live);
        self.rejoin_ticks_if_in_phase(live);
        let is_short = self.ticked.len() < BLOCK_FRAMES;
        self.incoming.clear();
        if is_short {
            self.lose_pace();
            if self.source == TraceSource::Ticks {
                // The copy takes up exactly where the trace ends, so nothing needs fading.
                move_frames(&mut self.ticked, &mut self.incoming, BLOCK_FRAMES);
                self.copy_engine(live);
            }
        }
        if self.source == TraceSource::Fallback {
            let step_count = BLOCK_FRAMES - self.incoming.len();
            let held = self.steer_fallback(live);
            self.fallback
                .advance(step_count, live.controls, held, Some(&mut self.incoming));
        }
        let fresh = if self.source == TraceSource::Ticks {
            &self.ticked
        } else {
            &self.incoming
        };
        let sound = if self.outgoing.is_empty() {
            render(fresh)
        } else {
            crossfade(&mut self.outgoing, fresh, &mut self.blended);
            render(&self.blended)
        };
        // The ticks' frames go by even while unheard: that shows whether they keep pace.
        if !is_short {
            self.ticked.discard(BLOCK_FRAMES);
        }
        self.least_slack_frames = self
            .least_slack_frames
            .map(|least| least.min(self.ticked.len()));
        sound
    }

    fn lose_pace(&mut self) {
        self.least_slack_frames = None;
        self.are_ticks_steady = false;
    }

    fn judge_window(&mut self, live: LiveEngine) {
        self.window_frames += BLOCK_FRAMES;
        if self.window_frames < WINDOW_FRAMES {
            return;
        }
        self.window_frames = 0;
        self.stretch = 1.0;
        let Some(slack_frames) = self.least_slack_frames.replace(usize::MAX) else {
            return;
        };
        self.are_ticks_steady = slack_frames <= MOST_SLACK_FRAMES;
        if self.are_ticks_steady {
            let lack_frames = SLACK_FRAMES as f64 - slack_frames as f64;
            self.stretch +=
                (0.5 * lack_frames / WINDOW_FRAMES as f64).clamp(-MOST_STRETCH, MOST_STRETCH);
        } else {
            let kept_frames = self
                .ticked
                .len()
                .saturating_sub(slack_frames - SLACK_FRAMES);
            self.leave_ticks(live);
            self.ticked
                .discard(self.ticked.len().saturating_sub(kept_frames));
        }
    }

    fn leave_ticks(&mut self, live: LiveEngine) {
        if self.source == TraceSource::Ticks {
            self.outgoing.clear();
            move_frames(&mut self.ticked, &mut self.outgoing, CROSSFADE_FRAMES);
            self.copy_engine(live);
        }
    }

    fn copy_engine(&mut self, live: LiveEngine) {
        self.fallback.clone_from(live.engine);
        self.fallback_speed_rad_s = live.engine.speed_rad_s();
        self.source = TraceSource::Fallback;
    }

    /// How far the ticks' next frame is ahead of the fallback, once they are worth joining.
    fn phase_gap_cycles(&self) -> Option<f64> {
        let can_join =
            self.is_on_fallback() && self.are_ticks_steady && self.ticked.len() >= BLOCK_FRAMES;
        can_join.then(|| {
            let gap_cycles =
                f64::from(self.ticked.frame(0).crank.cycle_phase) - self.fallback.cycle_phase();
            gap_cycles - gap_cycles.round()
        })
    }

    fn rejoin_ticks_if_in_phase(&mut self, live: LiveEngine) {
        let is_still = live.engine.mean_speed_rad_s() < 1.0;
        if self
            .phase_gap_cycles()
            .is_some_and(|gap| gap.abs() < IN_PHASE_CYCLES || is_still)
        {
            let held = self.steer_fallback(live);
            self.fallback.advance(
                CROSSFADE_FRAMES,
                live.controls,
                held,
                Some(&mut self.outgoing),
            );
            self.source = TraceSource::Ticks;
        }
    }

    fn steer_fallback(&mut self, live: LiveEngine) -> CrankLoad {
        self.fallback.set_detail(live.engine.detail());
        let steering = self
            .phase_gap_cycles()
            .unwrap_or(0.0)
            .clamp(-MOST_STEERING, MOST_STEERING);
        let from_rad_s = self.fallback_speed_rad_s;
        self.fallback_speed_rad_s +=
            FOLLOWING_SHARE * (live.engine.mean_speed_rad_s() * (1.0 + steering) - from_rad_s);
        CrankLoad::Held {
            from_rad_s,
            to_rad_s: self.fallback_speed_rad_s,
        }
    }
}

fn move_frames(from: &mut Trace, to: &mut Trace, most_frames: usize) {
    for frame in from.frames().take(most_frames) {
        push_blend(to, frame, frame, 0.0);
    }
    from.discard(most_frames);
}

/// Fills `blended` with a block of `fresh`, faded in over what is left of `outgoing`.
fn crossfade(outgoing: &mut Trace, fresh: &Trace, blended: &mut Trace) {
    blended.clear();
    for frame in fresh.frames().take(BLOCK_FRAMES) {
        let left = outgoing.len() as f32 / CROSSFADE_FRAMES as f32;
        let old = outgoing.frames().next().unwrap_or(frame);
        push_blend(blended, frame, old, left * left * (3.0 - 2.0 * left));
        outgoing.discard(1);
    }
}

fn push_blend(trace: &mut Trace, new: TraceFrame, old: TraceFrame, old_share: f32) {
    let frame = trace.push();
    *frame.crank = *new.crank;
    for (values, new, old) in [
        (
            frame.exhaust_flow_kg_s,
            new.exhaust_flow_kg_s,
            old.exhaust_flow_kg_s,
        ),
        (
            frame.intake_flow_kg_s,
            new.intake_flow_kg_s,
            old.intake_flow_kg_s,
        ),
        (frame.pressure_pa, new.pressure_pa, old.pressure_pa),
    ] {
        for ((value, new), old) in values.iter_mut().zip(new).zip(old) {
            *value = new + old_share * (old - new);
        }
    }
}
