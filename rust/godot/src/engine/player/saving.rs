//! An engine's part of its vehicle's saved state.
//!
//! Both ways it first waits for the tick that the worker has in hand, in any sync mode.

use backroads_base::{DamagedSource, SavedSource};
use backroads_engine::MAX_SPEED_RAD_S;
use backroads_engine::runtime::{EngineStatus, PlayerState, RestoreOutcome};

use super::EngineSimPlayer;
use super::tick::{CATCHING_S, DRIVEN_TICK_GRACE};

/// With only the crank's speed to go by, an engine was running above this share of its idle.
const RUNNING_SHARE: f64 = 0.5;

impl EngineSimPlayer {
    pub(super) fn save_simulation(&mut self) -> Option<SavedSource> {
        self.follow_definition();
        let simulation = &self.simulation;
        let worker = simulation.worker.as_ref()?;
        let panel = PlayerState {
            throttle: self.throttle,
            starter: self.starter,
            is_running: simulation.is_running,
            catching_s: simulation.catching_s,
            level: simulation.level,
            shown: simulation.status,
            next: worker.wait(),
            earlier_fuel_m3: simulation.earlier_fuel_m3,
            spin_to_rad_s: simulation.spin_to_rad_s,
            driven_rad_s: simulation.driven.map(|(speed_rad_s, _)| speed_rad_s),
            bake_step_count: simulation.bake_step_count,
        };
        Some(SavedSource {
            ignition: Some(self.ignition),
            speed_rad_s: simulation.speed_rad_s(),
            numbers: worker.runtime().lock().save(panel),
        })
    }

    pub(super) fn restore_simulation(&mut self, saved: &SavedSource) -> Result<(), DamagedSource> {
        self.follow_definition();
        let Some(worker) = &self.simulation.worker else {
            return Ok(());
        };
        let latest = worker.wait();
        let restored = (!saved.numbers.is_empty())
            .then(|| worker.runtime().lock().restore(&saved.numbers))
            .transpose()?;
        let ignition = saved.ignition.unwrap_or(self.ignition);
        let speed_rad_s = saved.speed_rad_s.clamp(0.0, MAX_SPEED_RAD_S);
        let panel = match restored {
            Some(RestoreOutcome::Whole(panel)) => panel,
            Some(RestoreOutcome::PlayerOnly(other)) => PlayerState {
                throttle: other.throttle,
                starter: other.starter,
                earlier_fuel_m3: other.earlier_fuel_m3 + other.shown.fuel_used_m3
                    - latest.fuel_used_m3,
                ..self.thrown_to(speed_rad_s, ignition && other.is_running, latest)
            },
            None => {
                let is_fast = speed_rad_s > RUNNING_SHARE * worker.model().idle_rad_s();
                self.thrown_to(speed_rad_s, ignition && is_fast, latest)
            }
        };
        worker.answer_with(panel.next);
        if self.is_lockstep() {
            // A replay is exact only if this run has baked as far as the one that saved.
            worker.baking().is_done_within(panel.bake_step_count);
        }
        (self.ignition, self.starter, self.throttle) = (ignition, panel.starter, panel.throttle);
        let simulation = &mut self.simulation;
        simulation.catching_s = panel.catching_s;
        simulation.level = panel.level;
        simulation.bake_step_count = panel.bake_step_count;
        simulation.status = panel.shown;
        simulation.earlier_fuel_m3 = panel.earlier_fuel_m3;
        simulation.spin_to_rad_s = panel.spin_to_rad_s;
        simulation.driven =
            (panel.driven_rad_s).map(|speed_rad_s| (speed_rad_s, DRIVEN_TICK_GRACE));
        self.announce_running(panel.is_running);
        Ok(())
    }

    /// The panel of this engine, with its gas as it is and its crank thrown to a speed.
    fn thrown_to(&self, speed_rad_s: f64, is_running: bool, latest: EngineStatus) -> PlayerState {
        let status = EngineStatus {
            torque_nm: if is_running { latest.torque_nm } else { 0.0 },
            speed_rad_s,
            is_running,
            ..latest
        };
        PlayerState {
            throttle: self.throttle,
            starter: self.starter,
            is_running,
            catching_s: if is_running { CATCHING_S } else { 0.0 },
            level: self.simulation.level,
            shown: status,
            next: status,
            earlier_fuel_m3: self.simulation.earlier_fuel_m3,
            spin_to_rad_s: Some(speed_rad_s),
            driven_rad_s: Some(speed_rad_s),
            bake_step_count: self.simulation.bake_step_count,
        }
    }
}
