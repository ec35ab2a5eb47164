//! Afterfire: fuel left over from a spell under load goes off in the hot exhaust.

use super::dsp::{BiquadFilter, FLOOR, WhiteNoise};
use super::{BLOCK_S, SampleBlock};
use crate::{EngineModel, Trace};

/// How long full throttle takes to leave the most fuel behind.
const WETTING_S: f32 = 0.4;
/// How long it then keeps popping.
const DRYING_S: f32 = 1.3;
const MOST_POPS_PER_S: f32 = 22.0;
/// A pop's crack dies away in about 4 ms.
const BURST_DECAY: f32 = 0.989;
const INAUDIBLE_BURST: f32 = 1e-6;

pub struct Crackle {
    /// Below this speed the exhaust is too cool and slow.
    least_speed_rad_s: f32,
    /// Unburnt fuel, 0 to 1.
    unburnt_fuel: f32,
    burst: f32,
    thump: BiquadFilter,
    crack: BiquadFilter,
    noise: WhiteNoise,
}

impl Crackle {
    pub fn new(model: &EngineModel, seed: u64) -> Self {
        Self {
            least_speed_rad_s: (1.6 * model.idle_rad_s()).max(0.25 * model.redline_rad_s()) as f32,
            unburnt_fuel: 0.0,
            burst: 0.0,
            thump: BiquadFilter::resonance(135.0, 1.6),
            crack: BiquadFilter::low_pass(3_400.0),
            noise: WhiteNoise::new(seed, 4),
        }
    }

    /// The loudest pops peak at about 1.
    pub fn render(&mut self, trace: &Trace, sound: &mut SampleBlock) {
        let crank = trace.frame(0).crank;
        let is_fast = crank.speed_rad_s > self.least_speed_rad_s;
        if is_fast && !crank.is_overrunning {
            self.unburnt_fuel += crank.throttle_opening * BLOCK_S / WETTING_S;
        }
        self.unburnt_fuel = (self.unburnt_fuel * (1.0 - BLOCK_S / DRYING_S)).clamp(FLOOR, 1.0);
        if is_fast
            && crank.is_overrunning
            && self.noise.chance() < self.unburnt_fuel * MOST_POPS_PER_S * BLOCK_S
        {
            // Many small ones and a few bangs.
            self.burst = (0.2 + 0.8 * self.noise.chance().powi(3)) * self.unburnt_fuel.sqrt();
        }
        if self.burst < INAUDIBLE_BURST {
            return sound.fill(0.0);
        }
        for sample in sound {
            self.burst *= BURST_DECAY;
            let noise = self.burst * self.noise.next();
            *sample = 0.7 * self.thump.run(self.burst + noise) + self.crack.run(noise);
        }
    }
}
