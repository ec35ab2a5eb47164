//! The block ringing as valves land on their seats and as combustion hammers it.

use super::SampleBlock;
use super::dsp::{BiquadFilter, Difference, FLOOR, WhiteNoise};
use crate::{EngineModel, Trace};

/// Frequency and weight of the modes of a two-litre block. A larger one rings lower.
const MODES: [(f32, f32); 4] = [
    (780.0, 0.9),
    (1_690.0, 1.0),
    (2_930.0, 0.7),
    (4_870.0, 0.45),
];
const MODE_Q: f32 = 6.0;
/// Less than this through a valve means that it is shut.
const SHUT_FLOW_KG_S: f32 = 1e-7;
/// A valve's clatter dies away in about a millisecond.
const CLATTER_DECAY: f32 = 0.96;
/// Makes the knock of full load about as loud as the valves.
const KNOCK_PER_PA: f32 = 4e-6;

pub struct MechanicalSound {
    redline_rad_s: f32,
    open_valve_count: u32,
    clatter: f32,
    pressure_rise: Difference,
    modes: [(BiquadFilter, f32); MODES.len()],
    noise: WhiteNoise,
}

impl MechanicalSound {
    pub fn new(model: &EngineModel, seed: u64) -> Self {
        let pitch = libm::powf(0.002 / model.displacement_m3() as f32, 1.0 / 6.0).clamp(0.6, 1.5);
        Self {
            redline_rad_s: model.redline_rad_s() as f32,
            open_valve_count: 0,
            clatter: 0.0,
            pressure_rise: Difference::default(),
            modes: MODES.map(|(mode_hz, weight)| {
                (BiquadFilter::resonance(pitch * mode_hz, MODE_Q), weight)
            }),
            noise: WhiteNoise::new(seed, 2),
        }
    }

    pub fn render(&mut self, trace: &Trace, sound: &mut SampleBlock) {
        let open_count = |flows: &[f32]| {
            flows
                .iter()
                .map(|flow| u32::from(flow.abs() > SHUT_FLOW_KG_S))
                .sum::<u32>()
        };
        for (frame, sample) in trace.frames().zip(sound) {
            let speed = (frame.crank.speed_rad_s / self.redline_rad_s).min(1.5);
            let open_valve_count =
                open_count(frame.exhaust_flow_kg_s) + open_count(frame.intake_flow_kg_s);
            // Taking up the lash clicks as landing does, and both go with the cam's speed.
            let impact_count = open_valve_count.abs_diff(self.open_valve_count).min(2);
            self.open_valve_count = open_valve_count;
            self.clatter = CLATTER_DECAY * self.clatter + impact_count as f32 * speed + FLOOR;
            let rise_pa = self.pressure_rise.run(frame.pressure_pa.iter().sum());
            let knock = KNOCK_PER_PA * rise_pa.clamp(0.0, 1e6) * (4.0 * speed).min(1.0);
            let blow = knock + (self.clatter + knock) * self.noise.next();
            *sample = self
                .modes
                .iter_mut()
                .map(|(mode, weight)| *weight * mode.run(blow))
                .sum();
        }
    }
}
