//! Progress, and the slices that work is cut into.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

/// The work in one slice. A unit is about as much as one height of noise: 0.2 µs.
const SLICE_UNITS: usize = 1500;

/// Lets another thread follow a search.
#[derive(Debug, Default)]
pub struct SearchProgress {
    /// The bits of positive floats sort as the floats do.
    share_bits: AtomicU32,
}

impl SearchProgress {
    /// From 0 to 1. It never falls, and is 1 only once a route is found.
    pub fn share(&self) -> f64 {
        f32::from_bits(self.share_bits.load(Relaxed)).into()
    }

    pub(super) fn reach(&self, share: f64) {
        let bits = (share as f32).abs().to_bits();
        self.share_bits.fetch_max(bits, Relaxed);
    }
}

pub struct WorkBudget<'a> {
    progress: &'a SearchProgress,
    /// The progress at which this attempt began.
    floor: f64,
    units: usize,
    /// All the work done so far.
    pub spent: usize,
}

impl<'a> WorkBudget<'a> {
    pub fn new(progress: &'a SearchProgress) -> Self {
        Self {
            progress,
            floor: 0.0,
            units: 0,
            spent: 0,
        }
    }

    pub fn begin_attempt(&mut self) {
        self.floor = self.progress.share();
    }

    /// Says how far this attempt has come, from 0 to 1.
    pub fn report(&self, share: f64) {
        let left = 1.0 - self.floor;
        self.progress.reach(self.floor + 0.95 * left * share);
    }

    /// Counts work done, and ends the slice once there has been enough.
    pub async fn spend(&mut self, units: usize) {
        self.units += units;
        self.spent += units;
        std::future::poll_fn(|_| {
            if self.units < SLICE_UNITS {
                return Poll::Ready(());
            }
            self.units = 0;
            Poll::Pending
        })
        .await;
    }
}
