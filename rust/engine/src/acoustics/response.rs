//! What an exhaust is heard through: a silencer, then an impulse response.

use fft_convolver::FFTConvolver;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};

use super::RATE_HZ;
use super::dsp::{BiquadFilter, OnePole, WhiteNoise, mean_square};
use crate::spec::{BuiltInResponse, ImpulseResponse};

/// A longer recording is cut here.
const LONGEST_RESPONSE_S: f32 = 0.5;
const PARTITION_FRAMES: usize = 256;

/// The part of a response that every level of detail keeps, so that its tone survives distance.
pub struct Silencer {
    pub chamber_length_m: f32,
    /// Section of the expansion chamber over that of the pipe.
    pub chamber_area_ratio: f32,
    /// Its packing absorbs what lies above this...
    pub cutoff_hz: f32,
    /// ...but for this share.
    pub leak: f32,
}

impl Silencer {
    pub fn of(response: &ImpulseResponse) -> Self {
        use BuiltInResponse::*;
        let (chamber_length_m, chamber_area_ratio, cutoff_hz, leak) = match response {
            ImpulseResponse::BuiltIn(Sport) => (0.38, 2.4, 700.0, 0.3),
            ImpulseResponse::BuiltIn(Mild | MildReverberant) => (0.52, 4.0, 420.0, 0.12),
            ImpulseResponse::BuiltIn(Open) => (0.3, 1.6, 1_200.0, 0.45),
            ImpulseResponse::BuiltIn(Sharp) | ImpulseResponse::Recorded { .. } => {
                (0.2, 1.0, 2_400.0, 0.6)
            }
        };
        Self {
            chamber_length_m,
            chamber_area_ratio,
            cutoff_hz,
            leak,
        }
    }
}

pub fn convolver(response: &ImpulseResponse) -> FFTConvolver<f32> {
    let taps = match response {
        ImpulseResponse::BuiltIn(kind) => built_in_taps(*kind),
        ImpulseResponse::Recorded { samples, rate_hz } => recorded_taps(samples, *rate_hz)
            .unwrap_or_else(|| built_in_taps(BuiltInResponse::default())),
    };
    let mut convolver = FFTConvolver::default();
    convolver
        .init(PARTITION_FRAMES, &taps)
        .expect("the partition size is not zero");
    convolver
}

/// The direct sound, then reflections from the body and the ground as decaying noise.
fn built_in_taps(kind: BuiltInResponse) -> Vec<f32> {
    use BuiltInResponse::*;
    let (decay_60_db_s, reflected_energy) = match kind {
        Sport => (0.16, 0.3),
        Mild => (0.08, 0.2),
        MildReverberant => (0.4, 0.5),
        Open => (0.2, 0.3),
        Sharp => (0.07, 0.15),
    };
    let mut noise = WhiteNoise::new(kind as u64, 0);
    // Leaving the lowest orders alone keeps the level steady as the revs sweep through them.
    let (mut rumble, mut air) = (BiquadFilter::high_pass(300.0), OnePole::new(3_500.0));
    let mut taps: Vec<f32> = (0..(decay_60_db_s * RATE_HZ) as usize)
        .map(|frame| {
            let time_s = frame as f32 / RATE_HZ;
            let envelope = (time_s / 0.004).min(1.0) * libm::expf(-6.9 * time_s / decay_60_db_s);
            air.run(rumble.run(envelope * noise.next()))
        })
        .collect();
    // The reflections' energy lies in about a third of the band.
    scale_to_energy(&mut taps, reflected_energy / 3.0);
    taps[0] = 1.0;
    taps
}

/// `None` for a recording that is silent or has no usable rate.
fn recorded_taps(samples: &[f32], rate_hz: u32) -> Option<Vec<f32>> {
    let peak = samples
        .iter()
        .fold(0.0, |peak: f32, sample| peak.max(sample.abs()));
    if !(peak > 0.0 && samples.iter().all(|sample| sample.is_finite()) && rate_hz >= 1_000) {
        return None;
    }
    // Silence at the start would only delay the engine.
    let start = samples
        .iter()
        .position(|sample| sample.abs() > 0.01 * peak)?;
    let longest = (LONGEST_RESPONSE_S * rate_hz as f32) as usize;
    // The padding leaves room for the resampling filter's ringing, before and after.
    let padding = vec![0.0; rate_hz as usize / 2_000];
    let audible = samples[start..]
        .iter()
        .take(longest)
        .map(|sample| sample / peak);
    let padded: Vec<f32> = padding
        .iter()
        .copied()
        .chain(audible)
        .chain(padding.iter().copied())
        .collect();

    let filter = SincInterpolationParameters::new(64, WindowFunction::BlackmanHarris2);
    let ratio = f64::from(RATE_HZ) / f64::from(rate_hz);
    let mut resampler = Async::new_sinc(ratio, 1.0, &filter, 1_024, 1, FixedAsync::Input).ok()?;
    let input = InterleavedSlice::new(&padded, 1, padded.len()).ok()?;
    let mut taps = resampler
        .process_all(&input, padded.len(), None)
        .ok()?
        .take_data();
    (mean_square(&taps) > 0.0).then(|| {
        scale_to_energy(&mut taps, 1.0);
        taps
    })
}

fn scale_to_energy(taps: &mut [f32], energy: f32) {
    let gain = (energy / (mean_square(taps) * taps.len() as f32)).sqrt();
    taps.iter_mut().for_each(|tap| *tap *= gain);
}
