//! The two sounds of a sliding tyre, as seamless mono loops.

use std::f32::consts::{FRAC_PI_2, TAU};

use biquad::{Biquad, Coefficients, DirectForm2Transposed, ToHertz, Type};
use fastrand::Rng;

/// The loops' sample rate.
pub const RATE_HZ: u32 = 32_000;
/// The middle of the squeal's strongest tone, at a pitch of 1.
pub const SQUEAL_HZ: f32 = 920.0;

const LENGTH: usize = 4 * RATE_HZ as usize;
const OVERLAP: usize = RATE_HZ as usize / 8;
/// Low enough to leave the engine room in the mix.
const RMS: f32 = 0.1;
/// The pitch and level of each rib of the tread, against the strongest.
const RIBS: [(f32, f32); 3] = [(1.0, 1.0), (0.93, 0.45), (1.11, 0.35)];
/// Rubber that sticks and slips moves in a rounded sawtooth.
const HARMONICS: [f32; 5] = [1.0, 0.5, 0.24, 0.1, 0.04];

/// Rubber on hard ground: a few rough tones that wander and beat, over a hiss.
pub fn squeal() -> Vec<f32> {
    let mut random = Rng::with_seed(1);
    let mut ribs = RIBS.map(|(pitch, level)| {
        let noises = [5.0, 90.0, 9.0, 140.0].map(ValueNoise::new);
        (pitch * SQUEAL_HZ, level, 0.0, noises)
    });
    let mut hiss = filter(Type::BandPass, 1700.0, 0.9);
    looped(|| {
        let mut sample = 0.5 * hiss.run(white(&mut random));
        for (middle_hz, level, turns, noises) in &mut ribs {
            let [drift, jitter, swell, rasp] = noises.each_mut().map(|it| it.next(&mut random));
            let pitch_hz = *middle_hz * (1.0 + 0.03 * drift + 0.022 * jitter);
            *turns = f32::fract(*turns + pitch_hz / RATE_HZ as f32);
            let tone: f32 = (HARMONICS.iter().zip(1..))
                .map(|(weight, order)| weight * (TAU * *turns * order as f32).sin())
                .sum();
            sample += *level * tone * (1.0 + 0.45 * swell) * (1.0 + 0.3 * rasp);
        }
        sample
    })
}

/// A tyre ploughing loose ground: a low rush, and the clicks of many grains.
pub fn scrub() -> Vec<f32> {
    const GRAINS_HZ: f32 = 260.0;
    const GRAIN_S: f32 = 0.002;
    let mut random = Rng::with_seed(2);
    let mut rush = filter(Type::BandPass, 330.0, 0.6);
    let mut crunch = filter(Type::BandPass, 2200.0, 0.7);
    let (mut surge, mut grain) = (ValueNoise::new(14.0), 0.0);
    looped(|| {
        grain *= 1.0 - 1.0 / (GRAIN_S * RATE_HZ as f32);
        if random.f32() < GRAINS_HZ / RATE_HZ as f32 {
            grain = f32::max(grain, random.f32().powi(2));
        }
        let low = rush.run(white(&mut random)) * (1.0 + 0.4 * surge.next(&mut random));
        low + 1.3 * crunch.run(white(&mut random) * (0.08 + grain))
    })
}

/// Starts each slide elsewhere in its loop, so that no two sound alike.
#[derive(Debug)]
pub struct StartPoints(u32);

impl StartPoints {
    const COUNT: u32 = 97;
    /// Near the golden section, so that the next few starts are all far apart.
    const STRIDE: u32 = 37;

    /// Give each player a seed of its own.
    pub fn new(seed: u32) -> Self {
        Self(seed % Self::COUNT)
    }

    /// Where the next slide starts, as a share of the loop's length.
    pub fn next_share(&mut self) -> f32 {
        self.0 = (self.0 + Self::STRIDE) % Self::COUNT;
        self.0 as f32 / Self::COUNT as f32
    }
}

/// Takes a little more than a loop, and fades what is over into the start.
fn looped(next: impl FnMut() -> f32) -> Vec<f32> {
    let mut samples: Vec<f32> = std::iter::repeat_with(next)
        .take(LENGTH + OVERLAP)
        .collect();
    for (index, over) in samples.split_off(LENGTH).into_iter().enumerate() {
        let (rising, falling) = (FRAC_PI_2 * index as f32 / OVERLAP as f32).sin_cos();
        samples[index] = samples[index] * rising + over * falling;
    }
    let power = samples.iter().map(|sample| sample * sample).sum::<f32>() / LENGTH as f32;
    for sample in &mut samples {
        *sample = (*sample * RMS / power.sqrt()).tanh();
    }
    samples
}

fn white(random: &mut Rng) -> f32 {
    2.0 * random.f32() - 1.0
}

fn filter(kind: Type<f32>, middle_hz: f32, q: f32) -> DirectForm2Transposed<f32> {
    let coefficients = Coefficients::from_params(kind, (RATE_HZ as f32).hz(), middle_hz.hz(), q);
    DirectForm2Transposed::new(coefficients.expect("the band is under half the rate"))
}

/// Eases from one random value between -1 and 1 to the next.
struct ValueNoise {
    rate_hz: f32,
    share: f32,
    ends: [f32; 2],
}

impl ValueNoise {
    fn new(rate_hz: f32) -> Self {
        Self {
            rate_hz,
            share: 1.0,
            ends: [0.0; 2],
        }
    }

    fn next(&mut self, random: &mut Rng) -> f32 {
        self.share += self.rate_hz / RATE_HZ as f32;
        if self.share >= 1.0 {
            (self.share, self.ends) = (0.0, [self.ends[1], white(random)]);
        }
        let [from, to] = self.ends;
        from + (to - from) * crate::ramp(0.0, 1.0, self.share.into()) as f32
    }
}
