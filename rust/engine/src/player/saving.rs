//! A player's part of its vehicle's saved state.
//!
//! Both ways it first waits for the tick that the worker has in hand, in any sync mode.

use backroads_base::{DamagedSource, SavedSource};

use super::{CATCHING_S, DRIVEN_TICK_GRACE, EnginePlayer};
use crate::MAX_SPEED_RAD_S;
use crate::runtime::{EngineStatus, PlayerState, RestoreOutcome};

/// With only the crank's speed to go by, an engine was running above this share of its idle.
const RUNNING_SHARE: f64 = 0.5;

impl EnginePlayer {
    /// Its state, once it has a model.
    pub fn save(&self) -> Option<SavedSource> {
        let worker = self.worker.as_ref()?;
        let state = PlayerState {
            next: worker.wait(),
            ..self.state
        };
        Some(SavedSource {
            ignition: Some(self.settings.ignition),
            speed_rad_s: self.speed_rad_s(),
            numbers: worker.runtime().lock().save(state),
        })
    }

    /// Goes back to a state, or as near as it can if another engine or a motor saved that. On an
    /// error nothing changes.
    pub fn restore(&mut self, saved: &SavedSource) -> Result<(), DamagedSource> {
        let Some(worker) = &self.worker else {
            return Ok(());
        };
        let latest = worker.wait();
        let outcome = (!saved.numbers.is_empty())
            .then(|| worker.runtime().lock().restore(&saved.numbers))
            .transpose()?;
        let ignition = saved.ignition.unwrap_or(self.settings.ignition);
        let speed_rad_s = saved.speed_rad_s.clamp(0.0, MAX_SPEED_RAD_S);
        let state = match outcome {
            Some(RestoreOutcome::Whole(state)) => state,
            Some(RestoreOutcome::PlayerOnly(other)) => PlayerState {
                throttle: other.throttle,
                starter: other.starter,
                earlier_fuel_m3: other.earlier_fuel_m3 + other.shown.fuel_used_m3
                    - latest.fuel_used_m3,
                ..self.spun_to(speed_rad_s, ignition && other.is_running, latest)
            },
            None => {
                let is_fast = speed_rad_s > RUNNING_SHARE * worker.model.idle_rad_s();
                self.spun_to(speed_rad_s, ignition && is_fast, latest)
            }
        };
        worker.answer_with(state.next);
        if self.settings.is_lockstep {
            // A replay is exact only if this run has baked as far as the one that saved.
            worker.bake.is_done_within(state.bake_step_count);
        }
        self.set_running(state.is_running);
        (self.state, self.settings.ignition) = (state, ignition);
        self.driven_ticks_left = DRIVEN_TICK_GRACE;
        Ok(())
    }

    /// The state of this player, with its gas as it is and its crank spun to a speed.
    fn spun_to(&self, speed_rad_s: f64, is_running: bool, latest: EngineStatus) -> PlayerState {
        let status = EngineStatus {
            torque_nm: if is_running { latest.torque_nm } else { 0.0 },
            speed_rad_s,
            is_running,
            ..latest
        };
        PlayerState {
            is_running,
            catching_s: if is_running { CATCHING_S } else { 0.0 },
            shown: status,
            next: status,
            spin_to_rad_s: Some(speed_rad_s),
            driven_rad_s: Some(speed_rad_s),
            ..self.state
        }
    }
}
