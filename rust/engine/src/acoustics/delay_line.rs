//! A delay line that moves eight frames at a time, so that the compiler can vectorise its users.

pub const CHUNK_FRAMES: usize = 8;
pub type FrameBatch = [f32; CHUNK_FRAMES];

/// The wave that travels one way along a pipe. Delays under a chunk count as one chunk.
pub struct DelayLine {
    /// A ring, and then a copy of its first chunk, so that no read has to wrap.
    samples: Box<[f32]>,
    mask: usize,
    /// Where the next chunk goes.
    head: usize,
}

impl DelayLine {
    pub fn new(longest_delay_frames: f32) -> Self {
        let len = (longest_delay_frames as usize + 2 * CHUNK_FRAMES).next_power_of_two();
        Self {
            samples: vec![0.0; len + CHUNK_FRAMES].into(),
            mask: len - 1,
            head: 0,
        }
    }

    #[inline]
    pub fn write(&mut self, chunk: FrameBatch) {
        self.samples[self.head..][..CHUNK_FRAMES].copy_from_slice(&chunk);
        if self.head == 0 {
            self.samples[self.mask + 1..].copy_from_slice(&chunk);
        }
        self.head = (self.head + CHUNK_FRAMES) & self.mask;
    }

    /// What arrives while the next chunk leaves. Interpolating dulls the top, as a pipe does.
    #[inline]
    pub fn read(&self, delay_frames: f32) -> FrameBatch {
        let (start, older_share) = self.locate(delay_frames);
        let span = &self.samples[start..][..=CHUNK_FRAMES];
        std::array::from_fn(|frame| span[frame + 1] + (span[frame] - span[frame + 1]) * older_share)
    }

    /// The same, with a delay for each frame.
    #[inline]
    pub fn read_warped(&self, delays_frames: FrameBatch) -> FrameBatch {
        std::array::from_fn(|frame| {
            let (start, older_share) = self.locate(delays_frames[frame]);
            let pair = &self.samples[start + frame..][..2];
            pair[1] + (pair[0] - pair[1]) * older_share
        })
    }

    #[inline]
    fn locate(&self, delay_frames: f32) -> (usize, f32) {
        let delay_frames = delay_frames.max(CHUNK_FRAMES as f32);
        let whole = delay_frames as i32;
        (
            self.head.wrapping_sub(whole as usize + 1) & self.mask,
            delay_frames - whole as f32,
        )
    }
}
