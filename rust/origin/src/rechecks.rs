//! Undoes a second move by a script that heard of a shift late.
//!
//! What a shift carries waits for the `shifted` handlers, and is left alone if they have moved it.
//! A deferred handler comes after that, and subtracts the offset from what is already right.

use glam::DVec3;

/// A handler that waits for the next tick or frame has run within this many of each.
const LATE_STEPS: u64 = 2;

/// A moment, as the physics ticks and the frames so far. Either may run ahead of the other.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepCount {
    /// Physics ticks.
    pub ticks: u64,
    /// Frames.
    pub frames: u64,
}

impl StepCount {
    /// Whether there have been `steps` ticks and `steps` frames since `start`.
    pub fn is_past(self, start: Self, steps: u64) -> bool {
        self.ticks >= start.ticks + steps && self.frames >= start.frames + steps
    }
}

/// The positions that one shift has moved. The default is for a move that no script hears of.
#[derive(Default)]
pub struct Rechecks {
    shifted_at: StepCount,
    checks: Vec<Box<dyn Fn()>>,
}

impl Rechecks {
    /// For a shift that happens `now`.
    pub fn new(now: StepCount) -> Self {
        Self {
            shifted_at: now,
            checks: Vec::new(),
        }
    }

    /// Watches a position that was moved by `by_m` to `right_m`. If `read` finds that it has made
    /// the same move again, `restore` is called.
    pub fn add(
        &mut self,
        right_m: DVec3,
        by_m: DVec3,
        read: impl Fn() -> Option<DVec3> + 'static,
        restore: impl Fn() + 'static,
    ) {
        self.checks.push(Box::new(move || {
            if read().is_some_and(|now_m| is_moved_by(now_m, right_m, by_m)) {
                restore();
            }
        }));
    }

    /// Looks at every position once.
    pub fn run(&self) {
        self.checks.iter().for_each(|check| check());
    }

    /// Whether no late handler can matter any more.
    pub fn is_over(&self, now: StepCount) -> bool {
        self.checks.is_empty() || now.is_past(self.shifted_at, LATE_STEPS)
    }
}

/// Whether `position_m` is `from_m` moved by `by_m`, as nearly as 32 bits can tell.
pub(crate) fn is_moved_by(position_m: DVec3, from_m: DVec3, by_m: DVec3) -> bool {
    let reach_m = position_m.abs().max(from_m.abs()).max_element();
    let tolerance_m = 0.001 + 4.0 * f64::from(f32::EPSILON) * reach_m;
    position_m.abs_diff_eq(from_m + by_m, tolerance_m)
}
