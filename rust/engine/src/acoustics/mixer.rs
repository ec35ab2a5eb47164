//! Gives each layer its level, and sums them.

use std::sync::Arc;

use super::dsp::{BiquadFilter, GainRamp};
use super::layers::SoundLayers;
use super::{BLOCK_FRAMES, BLOCK_S, GainCalibration, SampleBlock};
use crate::{CrankFrame, EngineModel, Trace};

const STARTER_GAIN: f32 = 0.05;
const CRACKLE_GAIN: f32 = 0.55;
/// The time in which the impulse response fades in or out.
const RESPONSE_FADE_S: f32 = 0.4;
/// The time in which a volume can move by its whole default level.
const VOLUME_FADE_S: f32 = 0.02;
/// The gain follows the mean speed and throttle, not their swing within a cycle.
const SMOOTHING_S: f32 = 0.05;
/// The limiter leaves samples below the knee alone, and bends the rest towards the ceiling.
const LIMITER_KNEE: f32 = 0.6;
const LIMITER_CEILING: f32 = 0.92;

/// The user's volume for each layer, as a factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerMix {
    /// The tailpipes.
    pub exhaust: f32,
    /// Induction roar.
    pub intake: f32,
    /// Valves and block.
    pub mechanical: f32,
    /// The starter motor.
    pub starter: f32,
    /// Pops on the overrun.
    pub crackle: f32,
}

impl Default for LayerMix {
    fn default() -> Self {
        Self {
            exhaust: 1.0,
            intake: 1.0,
            mechanical: 1.0,
            starter: 1.0,
            crackle: 1.0,
        }
    }
}

/// One engine's sound at the step rate.
pub struct Acoustics {
    /// Takes effect without a click.
    pub mix: LayerMix,
    /// Whether to convolve. Takes effect without a click.
    pub uses_response: bool,
    layers: SoundLayers,
    calibration: Arc<GainCalibration>,
    full_response_share: f32,
    response_share: GainRamp,
    mean_speed_rad_s: Option<f32>,
    mean_opening: f32,
    calibrated_gains: [GainRamp; 3],
    volumes: [GainRamp; 5],
    rumble: BiquadFilter,
    air: BiquadFilter,
}

impl Acoustics {
    /// Starts from silence, and fades in.
    pub fn new(model: &EngineModel, calibration: Arc<GainCalibration>, seed: u64) -> Self {
        Self {
            mix: LayerMix::default(),
            uses_response: true,
            layers: SoundLayers::new(model, seed),
            calibration,
            full_response_share: model.spec().tone.convolution.clamp(0.0, 1.0) as f32,
            response_share: GainRamp::default(),
            mean_speed_rad_s: None,
            mean_opening: 0.0,
            calibrated_gains: Default::default(),
            volumes: Default::default(),
            rumble: BiquadFilter::high_pass(14.0),
            air: BiquadFilter::low_pass(8_000.0),
        }
    }

    /// The sound of the oldest block of `trace`, which must hold one. It stays within ±0.92.
    pub fn render(&mut self, trace: &Trace) -> SampleBlock {
        let is_mechanical_heard = self.mix.mechanical > 0.0 || self.volumes[2].0 > 0.0;
        self.layers.render(trace, is_mechanical_heard);
        let CrankFrame {
            speed_rad_s,
            throttle_opening,
            ..
        } = *trace.frame(0).crank;
        self.mean_opening += (throttle_opening - self.mean_opening) * BLOCK_S / SMOOTHING_S;
        let mean_speed_rad_s = self.mean_speed_rad_s.get_or_insert(speed_rad_s);
        *mean_speed_rad_s += (speed_rad_s - *mean_speed_rad_s) * BLOCK_S / SMOOTHING_S;
        let targets = self.calibration.gains(*mean_speed_rad_s, self.mean_opening);
        let [exhaust_gain, intake_gain, mechanical_gain] =
            std::array::from_fn(|layer| self.calibrated_gains[layer].towards(targets[layer]));
        let LayerMix {
            exhaust,
            intake,
            mechanical,
            starter,
            crackle,
        } = self.mix;
        let targets = [exhaust, intake, mechanical, starter, crackle];
        let [exhaust, intake, mechanical, starter, crackle] = std::array::from_fn(|layer| {
            self.volumes[layer].slew(targets[layer], BLOCK_S / VOLUME_FADE_S)
        });

        let tailpipes = self.tailpipes();
        let layers = &self.layers;
        std::array::from_fn(|frame| {
            let sum = exhaust[frame] * exhaust_gain[frame] * tailpipes[frame]
                + intake[frame] * intake_gain[frame] * layers.intake[frame]
                + mechanical[frame] * mechanical_gain[frame] * layers.mechanical[frame]
                + starter[frame] * STARTER_GAIN * layers.starter[frame]
                + crackle[frame] * CRACKLE_GAIN * layers.crackle[frame];
            limit(self.air.run(self.rumble.run(sum + super::dsp::FLOOR)))
        })
    }

    fn tailpipes(&mut self) -> SampleBlock {
        let was_convolving = self.response_share.0 > 0.0;
        let target = if self.uses_response {
            self.full_response_share
        } else {
            0.0
        };
        let shares = self.response_share.slew(target, BLOCK_S / RESPONSE_FADE_S);
        let mut sum = [0.0; BLOCK_FRAMES];
        for (group, gain) in self
            .layers
            .exhausts
            .iter_mut()
            .zip(&self.calibration.convolved_gains)
        {
            if !was_convolving && target > 0.0 {
                group.convolver.reset();
            }
            let convolved = if was_convolving || target > 0.0 {
                group.convolved()
            } else {
                [0.0; BLOCK_FRAMES]
            };
            for frame in 0..BLOCK_FRAMES {
                sum[frame] += group.sound[frame]
                    + shares[frame] * (gain * convolved[frame] - group.sound[frame]);
            }
        }
        sum
    }
}

#[inline]
fn limit(sample: f32) -> f32 {
    let excess = (sample.abs() - LIMITER_KNEE).max(0.0);
    let room = LIMITER_CEILING - LIMITER_KNEE;
    (sample.abs().min(LIMITER_KNEE) + room * excess / (room + excess)).copysign(sample)
}
