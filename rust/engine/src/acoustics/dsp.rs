//! The small parts that the layers are built from.

use std::f32::consts::TAU;

use biquad::{Biquad as _, Coefficients, DirectForm2Transposed, Type};

use super::{BLOCK_FRAMES, RATE_HZ, SampleBlock};

/// White noise from a seed. A linear congruential generator's top bits are plenty for the ear.
pub struct WhiteNoise(u32);

impl WhiteNoise {
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(
            (seed
                .wrapping_add(stream << 20)
                .wrapping_mul(0x9E37_79B9_7F4A_7C15)
                >> 32) as u32,
        )
    }

    /// Uniform from −1 to 1.
    #[inline]
    pub fn next(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.0 as i32 as f32 / i32::MAX as f32
    }

    /// Uniform from 0 to 1.
    pub fn chance(&mut self) -> f32 {
        0.5 + 0.5 * self.next()
    }
}

/// Noise at this level keeps a silent filter out of denormal numbers, which are very slow.
pub const FLOOR: f32 = 1e-12;

/// A first-order low-pass filter.
#[derive(Clone, Copy)]
pub struct OnePole {
    share: f32,
    value: f32,
}

impl OnePole {
    pub fn new(cutoff_hz: f32) -> Self {
        Self {
            share: 1.0 - libm::expf(-TAU * cutoff_hz / RATE_HZ),
            value: 0.0,
        }
    }

    #[inline]
    pub fn run(&mut self, input: f32) -> f32 {
        self.value += self.share * (input - self.value);
        self.value
    }
}

/// The change since the last sample. An opening radiates the change in its flow.
#[derive(Clone, Copy, Default)]
pub struct Difference(f32);

impl Difference {
    #[inline]
    pub fn run(&mut self, input: f32) -> f32 {
        input - std::mem::replace(&mut self.0, input)
    }
}

/// A second-order filter.
#[derive(Clone, Copy)]
pub struct BiquadFilter(DirectForm2Transposed<f32>);

impl BiquadFilter {
    pub fn low_pass(cutoff_hz: f32) -> Self {
        Self::new(Type::LowPass, cutoff_hz, biquad::Q_BUTTERWORTH_F32)
    }

    pub fn high_pass(cutoff_hz: f32) -> Self {
        Self::new(Type::HighPass, cutoff_hz, biquad::Q_BUTTERWORTH_F32)
    }

    /// Rings at `centre_hz` for about `q` swings.
    pub fn resonance(centre_hz: f32, q: f32) -> Self {
        Self::new(Type::BandPass, centre_hz, q)
    }

    fn new(kind: Type<f32>, frequency_hz: f32, q: f32) -> Self {
        let frequency = biquad::Hertz::from_hz(frequency_hz.clamp(1.0, 0.45 * RATE_HZ));
        let coefficients = biquad::Hertz::from_hz(RATE_HZ)
            .and_then(|rate| Coefficients::from_params(kind, rate, frequency?, q))
            .expect("the frequency is below Nyquist's, and q is a positive constant");
        Self(DirectForm2Transposed::new(coefficients))
    }

    #[inline]
    pub fn run(&mut self, input: f32) -> f32 {
        self.0.run(input)
    }
}

/// A value that moves to each block's target in a straight line, so that it never steps.
#[derive(Clone, Copy, Default)]
pub struct GainRamp(pub f32);

impl GainRamp {
    /// Its value at each frame of the next block.
    pub fn towards(&mut self, target: f32) -> SampleBlock {
        let start = std::mem::replace(&mut self.0, target);
        let step = (target - start) / BLOCK_FRAMES as f32;
        std::array::from_fn(|frame| start + step * (frame + 1) as f32)
    }

    /// The same, but it moves no further than `most`.
    pub fn slew(&mut self, target: f32, most: f32) -> SampleBlock {
        self.towards(target.clamp(self.0 - most, self.0 + most))
    }
}

pub fn mean_square(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32
}

pub fn from_decibels(level_db: f32) -> f32 {
    libm::powf(10.0, level_db / 20.0)
}
