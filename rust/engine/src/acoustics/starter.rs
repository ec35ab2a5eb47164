//! The starter: its pinion striking the ring gear's teeth, and the fizz of its brushes.

use std::f32::consts::TAU;

use super::dsp::{BiquadFilter, FLOOR, WhiteNoise};
use super::{RATE_HZ, SampleBlock};
use crate::Trace;

const RING_GEAR_TOOTH_COUNT: f32 = 132.0;
/// It fades in and out over 25 ms.
const ENGAGEMENT_PER_FRAME: f32 = 1.0 / (0.025 * RATE_HZ);
/// The overrunning clutch lets go once the engine has passed this speed.
const FASTEST_RAD_S: f32 = 55.0;

pub struct StarterSound {
    engagement: f32,
    tooth_phase: f32,
    housing: [BiquadFilter; 3],
    noise: WhiteNoise,
}

impl StarterSound {
    pub fn new(seed: u64) -> Self {
        Self {
            engagement: 0.0,
            tooth_phase: 0.0,
            housing: [520.0, 1_240.0, 2_650.0].map(|mode_hz| BiquadFilter::resonance(mode_hz, 2.5)),
            noise: WhiteNoise::new(seed, 3),
        }
    }

    /// Its level is about 1 while cranking.
    pub fn render(&mut self, trace: &Trace, sound: &mut SampleBlock) {
        if self.engagement == 0.0 && !trace.frame(0).crank.is_cranking {
            sound.fill(0.0);
            return;
        }
        for (frame, sample) in trace.frames().zip(sound) {
            let change = if frame.crank.is_cranking {
                ENGAGEMENT_PER_FRAME
            } else {
                -ENGAGEMENT_PER_FRAME
            };
            self.engagement = (self.engagement + change).clamp(0.0, 1.0);
            // Each compression slows the crank and loads the teeth: the rhythm of cranking.
            let speed_rad_s = frame.crank.speed_rad_s.min(FASTEST_RAD_S);
            let peak_pa = frame
                .pressure_pa
                .iter()
                .fold(0.0, |peak: f32, &pressure| peak.max(pressure));
            let load = 0.4 + (peak_pa / 8e5).min(1.0);
            self.tooth_phase =
                (self.tooth_phase + speed_rad_s * RING_GEAR_TOOTH_COUNT / (TAU * RATE_HZ)).fract();
            let contact = (1.0 - 4.0 * (self.tooth_phase - 0.5).abs()).max(0.0);
            let blow = (load * (contact * contact - 0.17) + 0.12 * self.noise.next())
                * (speed_rad_s / 10.0).min(1.0);
            *sample = self.engagement
                * self
                    .housing
                    .iter_mut()
                    .map(|mode| mode.run(blow + FLOOR))
                    .sum::<f32>();
        }
    }
}
