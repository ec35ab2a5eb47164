//! Sound made ahead of time, with the engine held on a dyno.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use backroads_base::{InvalidValue, check};

use super::{Acoustics, BLOCK_FRAMES, BLOCK_S, LayerMix, Resampler};
use crate::{CrankLoad, Engine, EngineControls, EngineModel, Trace};

/// The longest sound that can be rendered.
pub const LONGEST_S: f64 = 120.0;
/// Time for the gas, the pipes' temperature and the fades to settle before the first sample.
const SETTLING_S: f64 = 1.2;
const SEAM_S: f64 = 0.05;

/// What to render.
#[derive(Clone, Copy, Debug)]
pub struct RenderRequest {
    /// Crank speed at the start.
    pub from_rad_s: f64,
    /// Crank speed at the end.
    pub to_rad_s: f64,
    /// The pedal, 0 to 1.
    pub throttle: f64,
    /// Length of the sound.
    pub duration_s: f64,
    /// Samples per second.
    pub mix_rate_hz: u32,
    /// The layers' volumes.
    pub mix: LayerMix,
}

impl RenderRequest {
    /// One speed, at 44.1 kHz.
    pub fn steady(speed_rad_s: f64, throttle: f64, duration_s: f64) -> Self {
        Self {
            from_rad_s: speed_rad_s,
            to_rad_s: speed_rad_s,
            throttle,
            duration_s,
            mix_rate_hz: 44_100,
            mix: LayerMix::default(),
        }
    }

    fn check(&self, model: &EngineModel) -> Result<(), InvalidValue> {
        use backroads_base::units::RAD_S_PER_RPM;
        let fastest_rpm = (3.0 * model.redline_rad_s() / RAD_S_PER_RPM).round();
        check::within("rpm", self.from_rad_s / RAD_S_PER_RPM, 0.0..=fastest_rpm)?;
        check::within("rpm", self.to_rad_s / RAD_S_PER_RPM, 0.0..=fastest_rpm)?;
        check::within("throttle", self.throttle, 0.0..=1.0)?;
        check::within("seconds", self.duration_s, 0.001..=LONGEST_S).map(drop)
    }

    fn sample_count(&self, duration_s: f64) -> usize {
        (duration_s * f64::from(self.mix_rate_hz)).round() as usize
    }
}

/// Samples from −1 to 1, at a steady speed or through a sweep.
pub fn render(model: &Arc<EngineModel>, request: &RenderRequest) -> Result<Vec<f32>, InvalidValue> {
    request.check(model)?;
    Ok(record(model, request))
}

/// Samples at `from_rad_s` whose end joins their start. The length is rounded to whole cycles.
pub fn render_loop(
    model: &Arc<EngineModel>,
    request: &RenderRequest,
) -> Result<Vec<f32>, InvalidValue> {
    request.check(model)?;
    let cycle_s = (2.0 * TAU / request.from_rad_s).min(1.0);
    let loop_s = (request.duration_s / cycle_s).round().max(1.0) * cycle_s;
    let seam_s = SEAM_S.min(loop_s);
    let longer = RenderRequest {
        to_rad_s: request.from_rad_s,
        duration_s: loop_s + seam_s,
        ..*request
    };
    let mut samples = record(model, &longer);
    // What follows the end is in phase with the start, so it can fade into it.
    let overhang = samples.split_off(request.sample_count(loop_s));
    for (index, (sample, following)) in samples.iter_mut().zip(&overhang).enumerate() {
        let share = libm::sin(FRAC_PI_2 * index as f64 / overhang.len() as f64).powi(2) as f32;
        *sample = following + share * (*sample - following);
    }
    Ok(samples)
}

fn record(model: &Arc<EngineModel>, request: &RenderRequest) -> Vec<f32> {
    let mut engine = Engine::new(Arc::clone(model), 0);
    let mut acoustics = Acoustics::new(model, model.calibration(), 0);
    acoustics.mix = request.mix;
    let mut resampler = Resampler::new(request.mix_rate_hz);
    let mut trace = Trace::new(model.cylinder_count(), BLOCK_FRAMES);
    let controls = EngineControls {
        throttle: request.throttle,
        ..EngineControls::default()
    };
    let speed_at_rad_s = |time_s: f64| {
        request.from_rad_s
            + (request.to_rad_s - request.from_rad_s)
                * (time_s / request.duration_s).clamp(0.0, 1.0)
    };
    let sample_count = request.sample_count(request.duration_s);
    let mut samples = Vec::with_capacity(sample_count + request.sample_count(0.01));
    let mut time_s = -SETTLING_S;
    while samples.len() < sample_count {
        let end_s = time_s + f64::from(BLOCK_S);
        let held = CrankLoad::Held {
            from_rad_s: speed_at_rad_s(time_s),
            to_rad_s: speed_at_rad_s(end_s),
        };
        engine.advance(BLOCK_FRAMES, &controls, held, Some(&mut trace));
        let sound = resampler.run(&acoustics.render(&trace));
        if time_s >= 0.0 {
            samples.extend_from_slice(sound);
        }
        time_s = end_s;
    }
    samples.truncate(sample_count);
    samples
}
