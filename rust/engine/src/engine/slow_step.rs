//! The slow work, done once in a few steps.

use super::management::{STEPS_PER_TICK, TICK_S};
use super::playback::PlaybackPhase;
use super::signals::Smoother;
use super::{CrankLoad, Engine, EngineControls, PhysicsDetail};
use crate::gas::{GasBlock, InitialFill};
use crate::simd::CylinderLanes;

impl Engine {
    #[inline(never)]
    pub(super) fn tick(&mut self, controls: &EngineControls, load: CrankLoad) {
        self.read_gauges();
        let (model, common) = (&*self.model, &mut self.common);
        common.steps_to_tick = STEPS_PER_TICK;
        let (speed_rad_s, mean_rad_s) = (common.crank.speed_rad_s, common.window.speed_rad_s());
        common
            .management
            .tick(model, controls, load, speed_rad_s, mean_rad_s);

        let wants_tables = common.detail == PhysicsDetail::Baked && model.is_baked();
        let restarts_gas = common.playback.steer(wants_tables, speed_rad_s);
        common
            .playback
            .tick(model, &mut common.management, speed_rad_s);
        if restarts_gas {
            self.restart_gas();
        }

        let (model, common) = (&*self.model, &mut self.common);
        let opening = common.management.opening;
        if common.playback.source != PlaybackPhase::Tables && opening != common.gas_opening {
            common.gas_opening = opening;
            for (block, block_model) in self.gas.iter_mut().zip(&model.blocks) {
                block.set_opening(model.spec(), block_model, opening);
            }
        }
    }

    /// Meters the last tick's fuel, and takes the exhaust's temperature.
    fn read_gauges(&mut self) {
        let (model, common) = (&*self.model, &mut self.common);
        let playback = &common.playback;
        let (mut fuel_mol, mut total_k) = (0.0, 0.0);
        if playback.source != PlaybackPhase::Tables {
            for (block, block_model) in self.gas.iter_mut().zip(&model.blocks) {
                fuel_mol += block.take_fuel_mol(block_model);
                total_k += block.collector.temperatures_k().dot(&block_model.presence);
            }
        }
        let exhaust_k = f64::from(total_k) / model.cylinder_count() as f64;
        common.exhaust_k = playback.blend(exhaust_k, playback.reading.exhaust_k) as f32;
        if common.management.is_fuelled {
            let fuel_kg = f64::from(fuel_mol) * model.spec().fuel.molar_mass_kg;
            common.fuel_used_kg +=
                playback.blend(fuel_kg, playback.reading.fuel_kg_s * TICK_S as f32);
        }
    }

    /// Fills the gas, which has stood still, from the tables. A restored engine may have only its
    /// last reading of them.
    fn restart_gas(&mut self) {
        let (model, common) = (&*self.model, &mut self.common);
        let (phase, playback) = (common.crank.phase, &common.playback);
        for (index, (gas, block_signal)) in
            self.gas.iter_mut().zip(&mut self.block_signals).enumerate()
        {
            let manifold_pa = playback.reading.manifold_pa.max(1.0);
            let filling = InitialFill {
                manifold_pa,
                chamber_pa: model
                    .baked
                    .get()
                    .map_or(CylinderLanes::splat(manifold_pa), |tables| {
                        tables.pressures_pa(&playback.mix, index, phase)
                    }),
                exhaust_k: playback.reading.exhaust_k.max(1.0),
            };
            *gas = GasBlock::new(&model.blocks[index], phase, &filling);
            block_signal.smoother = Smoother::new(gas);
        }
        common.distributor.point_at(model, phase);
        common.gas_steps_ahead = 0;
        common.gas_opening = f64::NAN;
    }
}
