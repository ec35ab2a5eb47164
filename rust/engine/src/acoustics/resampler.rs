//! From the step rate to the rate that the sound is played at.

use std::ops::RangeInclusive;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Adjustable, Async, FixedAsync, Resampler as _, SincInterpolationParameters,
    SincInterpolationType, WindowFunction,
};

use super::{BLOCK_FRAMES, RATE_HZ, SampleBlock};

/// The rates that sound can be made at. Others are clamped.
pub const MIX_RATES_HZ: RangeInclusive<u32> = 8_000..=384_000;

/// A short windowed-sinc filter whose ratio can be trimmed while it runs.
pub struct Resampler {
    filter: Async<f32>,
    output: Box<[f32]>,
}

impl Resampler {
    /// Converts to `mix_rate_hz`.
    pub fn new(mix_rate_hz: u32) -> Self {
        let ratio = f64::from(mix_rate_hz.clamp(*MIX_RATES_HZ.start(), *MIX_RATES_HZ.end()))
            / f64::from(RATE_HZ);
        let parameters = SincInterpolationParameters {
            sinc_len: 24,
            f_cutoff: Some(0.75),
            oversampling_factor: 1_024,
            interpolation: SincInterpolationType::Nearest,
            window: WindowFunction::BlackmanHarris,
        };
        let filter = Async::new_sinc(ratio, 1.05, &parameters, BLOCK_FRAMES, 1, FixedAsync::Input)
            .expect("the ratio and the block size are positive");
        let output = vec![0.0; filter.output_frames_max()].into();
        Self { filter, output }
    }

    /// Makes `stretch` times as many samples as the rates alone would, within 5%.
    pub fn set_stretch(&mut self, stretch: f64) {
        let _ = self.filter.set_resample_ratio_relative(stretch, true);
    }

    /// The samples that `block` becomes.
    pub fn run(&mut self, block: &SampleBlock) -> &[f32] {
        let capacity = self.output.len();
        let buffers = InterleavedSlice::new(block, 1, BLOCK_FRAMES)
            .ok()
            .zip(InterleavedSlice::new_mut(&mut self.output, 1, capacity).ok());
        // These fail only for buffers of the wrong size.
        let written = buffers
            .and_then(|(input, mut output)| {
                self.filter
                    .process_into_buffer(&input, &mut output, None)
                    .ok()
            })
            .map_or(0, |(_, written)| written);
        &self.output[..written]
    }
}
