//! The slow work, done once in a few steps.

use super::management::{STEPS_PER_TICK, TICK_S};
use super::playback::Source;
use super::signals::Smoother;
use super::{Controls, Detail, Engine, Load};
use crate::gas::{Filling, GasBlock};
use crate::lanes::Lanes;

impl Engine {
    #[inline(never)]
    pub(super) fn tick(&mut self, controls: &Controls, load: Load) {
        self.read_gauges();
        let (model, shared) = (&*self.model, &mut self.shared);
        shared.steps_to_tick = STEPS_PER_TICK;
        let (speed_rad_s, mean_rad_s) = (shared.crank.speed_rad_s, shared.window.speed_rad_s());
        shared
            .management
            .tick(model, controls, load, speed_rad_s, mean_rad_s);

        let wants_tables = shared.detail == Detail::Baked && model.is_baked();
        let restarts_gas = shared.playback.steer(wants_tables, speed_rad_s);
        shared
            .playback
            .tick(model, &mut shared.management, speed_rad_s);
        if restarts_gas {
            self.restart_gas();
        }

        let (model, shared) = (&*self.model, &mut self.shared);
        let opening = shared.management.opening;
        if shared.playback.source != Source::Tables && opening != shared.gas_opening {
            shared.gas_opening = opening;
            for (block, block_model) in self.gas.iter_mut().zip(&model.blocks) {
                block.set_opening(model.spec(), block_model, opening);
            }
        }
    }

    /// Meters the last tick's fuel, and takes the exhaust's temperature.
    fn read_gauges(&mut self) {
        let (model, shared) = (&*self.model, &mut self.shared);
        let playback = &shared.playback;
        let (mut fuel_mol, mut total_k) = (0.0, 0.0);
        if playback.source != Source::Tables {
            for (block, block_model) in self.gas.iter_mut().zip(&model.blocks) {
                fuel_mol += block.take_fuel_mol(block_model);
                total_k += block.collector.temperatures_k().dot(&block_model.presence);
            }
        }
        let exhaust_k = f64::from(total_k) / model.cylinder_count() as f64;
        shared.exhaust_k = playback.blend(exhaust_k, playback.reading.exhaust_k) as f32;
        if shared.management.is_fuelled {
            let fuel_kg = f64::from(fuel_mol) * model.spec().fuel.molar_mass_kg;
            shared.fuel_used_kg +=
                playback.blend(fuel_kg, playback.reading.fuel_kg_s * TICK_S as f32);
        }
    }

    /// Fills the gas, which has stood still, from the tables. A restored engine may have only its
    /// last reading of them.
    fn restart_gas(&mut self) {
        let (model, shared) = (&*self.model, &mut self.shared);
        let (phase, playback) = (shared.crank.phase, &shared.playback);
        for (index, (gas, voice)) in self.gas.iter_mut().zip(&mut self.voices).enumerate() {
            let manifold_pa = playback.reading.manifold_pa.max(1.0);
            let filling = Filling {
                manifold_pa,
                chamber_pa: model
                    .baked
                    .get()
                    .map_or(Lanes::splat(manifold_pa), |tables| {
                        tables.pressures_pa(&playback.mix, index, phase)
                    }),
                exhaust_k: playback.reading.exhaust_k.max(1.0),
            };
            *gas = GasBlock::new(&model.blocks[index], phase, &filling);
            voice.smoother = Smoother::new(gas);
        }
        shared.distributor.point_at(model, phase);
        shared.gas_steps_ahead = 0;
        shared.gas_opening = f64::NAN;
    }
}
