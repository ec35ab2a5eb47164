//! How much sound to keep queued for the device. The queue is the delay, so it is as little as works.

/// What Godot mixes at a time, and so the least that a device takes.
const SMALLEST_BURST_FRAMES: usize = 512;
/// Covers a late wake-up of whoever fills the queue, and Doppler.
const MARGIN_S: f64 = 0.006;
/// The deepest queue ever asked for.
pub const DEEPEST_QUEUE_S: f64 = 0.25;
/// How long a large burst is remembered. Each under-run doubles it, up to the longest.
const SHORTEST_MEMORY_S: f64 = 0.5;
const LONGEST_MEMORY_S: f64 = 30.0;

/// Learns the device's burst from how the queue falls. Its only clock is the sound played.
#[derive(Clone)]
pub struct QueuePacer {
    rate_hz: f64,
    burst_frames: usize,
    recent_burst_frames: usize,
    played_frames: usize,
    memory_s: f64,
    /// The queue's depth when it was last filled.
    pub left_frames: usize,
}

impl QueuePacer {
    pub fn new(mix_rate_hz: u32) -> Self {
        Self {
            rate_hz: f64::from(mix_rate_hz),
            burst_frames: SMALLEST_BURST_FRAMES,
            recent_burst_frames: 0,
            played_frames: 0,
            memory_s: SHORTEST_MEMORY_S / 2.0,
            left_frames: 0,
        }
    }

    /// The depth to fill to, given the depth now.
    pub fn target_frames(&mut self, queued_frames: usize) -> usize {
        let taken_frames = self.left_frames.saturating_sub(queued_frames);
        let has_run_dry = taken_frames > 0 && queued_frames == 0;
        if has_run_dry {
            self.memory_s = (2.0 * self.memory_s).min(LONGEST_MEMORY_S);
        }
        self.played_frames += taken_frames;
        self.recent_burst_frames = self.recent_burst_frames.max(taken_frames);
        if taken_frames > self.burst_frames {
            // A dry queue hides how much more the device wanted.
            self.remember(if has_run_dry {
                2 * taken_frames
            } else {
                taken_frames
            });
        } else if self.played_frames as f64 > self.memory_s.max(SHORTEST_MEMORY_S) * self.rate_hz {
            self.remember(self.recent_burst_frames);
        }
        (self.burst_frames + (MARGIN_S * self.rate_hz) as usize)
            .min((DEEPEST_QUEUE_S * self.rate_hz) as usize)
    }

    fn remember(&mut self, burst_frames: usize) {
        self.burst_frames = burst_frames.max(SMALLEST_BURST_FRAMES);
        self.recent_burst_frames = 0;
        self.played_frames = 0;
    }
}
