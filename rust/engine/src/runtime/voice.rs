//! An engine's sound at the device's rate, made just in time.

use std::sync::Arc;

use super::feed::{LiveEngine, TraceFeed};
use super::pacer::QueuePacer;
use crate::acoustics::{Acoustics, BLOCK_FRAMES, GainCalibration, Resampler};
use crate::{Engine, EngineModel, STEP_RATE_HZ};

const FADE_IN_S: f32 = 0.05;
const FADE_OUT_S: f32 = 0.25;
/// About 85 ms at the step rate.
const WAVEFORM_FRAMES: usize = 32 * BLOCK_FRAMES;

/// All that a running engine needs to be heard. Build it off the main thread.
pub struct EngineVoice {
    pub(super) feed: TraceFeed,
    pub(super) acoustics: Acoustics,
    pub(super) is_wanted: bool,
    loudness: f32,
    resampler: Resampler,
    pacer: QueuePacer,
    waveform: Box<[f32]>,
    oldest_frame: usize,
}

impl EngineVoice {
    /// A voice that gives `mix_rate_hz` samples a second, from the next tick on.
    pub fn new(
        model: &Arc<EngineModel>,
        calibration: Arc<GainCalibration>,
        seed: u64,
        mix_rate_hz: u32,
    ) -> Self {
        Self {
            feed: TraceFeed::new(&Engine::new(Arc::clone(model), seed)),
            acoustics: Acoustics::new(model, calibration, seed),
            is_wanted: false,
            loudness: 0.0,
            resampler: Resampler::new(mix_rate_hz),
            pacer: QueuePacer::new(mix_rate_hz),
            waveform: vec![0.0; WAVEFORM_FRAMES].into(),
            oldest_frame: 0,
        }
    }

    /// Takes over what another voice has learned of the same device.
    pub fn inherit_pace(&mut self, other: &Self) {
        self.pacer.clone_from(&other.pacer);
    }

    /// The latest sound at the step rate, oldest first.
    pub fn waveform(&self) -> impl Iterator<Item = f32> {
        let (newer, older) = self.waveform.split_at(self.oldest_frame);
        older.iter().chain(newer).copied()
    }

    /// Whether a copy of the engine is being heard, because ticks are not keeping pace.
    pub fn is_on_fallback(&self) -> bool {
        self.feed.is_on_fallback()
    }

    pub(super) fn is_sounding(&self) -> bool {
        self.is_wanted || self.loudness > 0.0
    }

    pub(super) fn fill(
        &mut self,
        live: LiveEngine,
        mut queued_frames: usize,
        mut push: impl FnMut(&[f32]),
    ) {
        let target_frames = self.pacer.target_frames(queued_frames);
        while queued_frames < target_frames && self.is_sounding() {
            let mut block = self
                .feed
                .with_block(live, |trace| self.acoustics.render(trace));
            if self.loudness < 1.0 || !self.is_wanted {
                let change = 1.0
                    / (if self.is_wanted {
                        FADE_IN_S
                    } else {
                        -FADE_OUT_S
                    } * STEP_RATE_HZ as f32);
                for sample in &mut block {
                    self.loudness = (self.loudness + change).clamp(0.0, 1.0);
                    *sample *= self.loudness;
                }
            }
            self.waveform[self.oldest_frame..][..BLOCK_FRAMES].copy_from_slice(&block);
            self.oldest_frame = (self.oldest_frame + BLOCK_FRAMES) % WAVEFORM_FRAMES;
            self.resampler.set_stretch(self.feed.stretch());
            let samples = self.resampler.run(&block);
            queued_frames += samples.len();
            push(samples);
        }
        self.pacer.left_frames = queued_frames;
        if !self.is_sounding() {
            // The queue now drains on purpose.
            self.pacer.left_frames = 0;
            self.feed.restart();
        }
    }
}
