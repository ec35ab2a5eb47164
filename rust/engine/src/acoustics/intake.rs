//! Induction noise: the valves' gulps through the runners, and air tearing past the throttle.

use super::delay_line::{CHUNK_FRAMES, DelayLine};
use super::dsp::{BiquadFilter, Difference, FLOOR, OnePole, WhiteNoise};
use super::{RATE_HZ, SampleBlock};
use crate::Trace;
use crate::spec::EngineSpec;

const SOUND_SPEED_M_S: f32 = 345.0;
/// The product of a runner's two reflections: shut at the valve, open at the plenum.
const ROUND_TRIP_GAIN: f32 = -0.55;
/// What a shut throttle plate lets out.
const SHUT_PLATE_SHARE: f32 = 0.12;

/// The runners are alike, so one waveguide driven by their summed flow stands for them all.
pub struct IntakeSound {
    runner: DelayLine,
    round_trip_frames: f32,
    mouth: OnePole,
    radiation: Difference,
    airbox: BiquadFilter,
    plate: OnePole,
    hiss_tone: BiquadFilter,
    noise: WhiteNoise,
}

impl IntakeSound {
    pub fn new(spec: &EngineSpec, seed: u64) -> Self {
        let length_m = |cylinder: &crate::spec::Cylinder| {
            let port = &spec.banks[cylinder.bank].head.intake_port;
            spec.intakes[cylinder.intake].runner_length_m
                + port.runner_volume_m3 / port.runner_area_m2
        };
        let mean_length_m =
            spec.cylinders.iter().map(length_m).sum::<f64>() / spec.cylinders.len() as f64;
        let round_trip_frames =
            2.0 * mean_length_m.clamp(0.05, 2.0) as f32 * RATE_HZ / SOUND_SPEED_M_S;
        Self {
            runner: DelayLine::new(round_trip_frames),
            round_trip_frames,
            mouth: OnePole::new(2_500.0),
            radiation: Difference::default(),
            airbox: BiquadFilter::low_pass(1_100.0),
            plate: OnePole::new(30.0),
            hiss_tone: BiquadFilter::resonance(2_600.0, 0.8),
            noise: WhiteNoise::new(seed, 1),
        }
    }

    pub fn render(&mut self, trace: &Trace, sound: &mut SampleBlock) {
        for (index, sound) in sound
            .as_chunks_mut::<CHUNK_FRAMES>()
            .0
            .iter_mut()
            .enumerate()
        {
            let echoes_kg_s = self.runner.read(self.round_trip_frames);
            self.runner.write(std::array::from_fn(|offset| {
                let (frame, noise) = (
                    trace.frame(index * CHUNK_FRAMES + offset),
                    self.noise.next(),
                );
                let valves_kg_s = frame.intake_flow_kg_s.iter().sum::<f32>() + FLOOR * noise;
                let flow_kg_s = valves_kg_s + ROUND_TRIP_GAIN * self.mouth.run(echoes_kg_s[offset]);
                let opening = self.plate.run(frame.crank.throttle_opening + FLOOR);
                let roar = self.airbox.run(self.radiation.run(flow_kg_s));
                let hiss = self.hiss_tone.run(0.004 * flow_kg_s.abs() * noise);
                sound[offset] =
                    (SHUT_PLATE_SHARE + (1.0 - SHUT_PLATE_SHARE) * opening) * roar + hiss;
                flow_kg_s
            }));
        }
    }
}
