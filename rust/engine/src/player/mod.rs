//! An engine as a game runs it: on a worker a tick behind, alone or in a drivetrain, and swapped
//! for another while it runs.

mod saving;
mod settings;
mod sound;
mod worker;

use std::collections::VecDeque;
use std::sync::Arc;

use backroads_base::{CrankDemand, CrankOutput};

pub use self::settings::{LayerVolumes, Listener, PlayerSettings};
pub use self::sound::{SoundStream, StreamHandle, VoiceLoader};
pub(crate) use self::worker::SharedRuntime;
use self::worker::TickWorker;
use crate::runtime::{
    CrankMode, DetailLevel, EngineStatus, EngineTick, LONGEST_TICK_S, PlayerState,
};
use crate::{EngineControls, EngineModel};

/// A vehicle may tick before or after its engine, so one tick without a call proves nothing.
const DRIVEN_TICK_GRACE: u8 = 2;
/// An engine that replaces a running one has fired within this time.
const CATCHING_S: f64 = 0.7;

/// Something to tell the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerEvent {
    /// The engine has caught.
    Started,
    /// It has stalled or been switched off.
    Stopped,
    /// Auto-start has given up.
    FailedToStart,
}

/// Reads its worker's last result in each tick, and sends it the next tick.
#[derive(Default)]
pub struct EnginePlayer {
    /// What the user has set.
    pub settings: PlayerSettings,
    /// What a saved game holds. The owner sets its pedal, its starter and its jump of speed.
    pub state: PlayerState,
    worker: Option<TickWorker>,
    /// The ticks for which the drivetrain's last call still counts.
    driven_ticks_left: u8,
    missed_tick_count: u64,
    events: VecDeque<PlayerEvent>,
}

impl EnginePlayer {
    /// Runs `model` from now on, at the speed of the engine that it replaces. Nothing changes if it
    /// runs that one with that seed already.
    pub fn set_model(&mut self, model: Arc<EngineModel>, seed: u64) {
        let is_same = |it: &TickWorker| Arc::ptr_eq(&it.model, &model) && it.seed == seed;
        if self.worker.as_ref().is_some_and(is_same) {
            return;
        }
        self.state.spin_to_rad_s = Some(self.speed_rad_s());
        let state = &mut self.state;
        state.bake_step_count = 0.0;
        state.earlier_fuel_m3 += std::mem::take(&mut state.shown.fuel_used_m3);
        state.catching_s = if state.is_running { CATCHING_S } else { 0.0 };
        self.worker = Some(TickWorker::new(model, seed, state.shown));
    }

    /// The model that it runs, once it has one.
    pub fn model(&self) -> Option<&Arc<EngineModel>> {
        Some(&self.worker.as_ref()?.model)
    }

    /// The speed of the crank, as the game last gave it or saw it.
    pub fn speed_rad_s(&self) -> f64 {
        let given_rad_s = self.state.spin_to_rad_s.or(self.state.driven_rad_s);
        given_rad_s.unwrap_or(self.state.shown.speed_rad_s)
    }

    /// The fuel that all its engines have used.
    pub fn fuel_used_m3(&self) -> f64 {
        self.state.earlier_fuel_m3 + self.state.shown.fuel_used_m3
    }

    /// How many ticks reused the last torque because the worker was late.
    pub fn missed_tick_count(&self) -> u64 {
        self.missed_tick_count
    }

    /// Takes the oldest event that has not been told.
    pub fn next_event(&mut self) -> Option<PlayerEvent> {
        self.events.pop_front()
    }

    /// Call it in every physics tick. It turns the engine, unless a drivetrain is doing so.
    pub fn tick(&mut self, dt_s: f64, listener: impl FnOnce() -> Option<Listener>) {
        if self.state.driven_rad_s.is_some() && self.driven_ticks_left > 1 {
            self.driven_ticks_left -= 1;
        } else {
            // Otherwise an engine taken out of a car at speed would scream for ever.
            if self.state.driven_rad_s.take().is_some() {
                self.state.throttle = 0.0;
            }
            self.exchange(dt_s, self.settings.own_crank(), listener);
        }
        self.state.catching_s -= dt_s;
        self.set_running(self.state.shown.is_running || self.state.catching_s > 0.0);
    }

    /// A drivetrain's call, once a tick. There is no answer until it has a model.
    pub fn drive(
        &mut self,
        demand: CrankDemand,
        listener: impl FnOnce() -> Option<Listener>,
    ) -> Option<CrankOutput> {
        let speed_rad_s = demand.speed_rad_s;
        self.state.throttle = demand.throttle;
        (self.state.driven_rad_s, self.driven_ticks_left) = (Some(speed_rad_s), DRIVEN_TICK_GRACE);
        self.exchange(demand.dt_s, CrankMode::Driven { speed_rad_s }, listener);
        let (model, mut shown) = (self.model()?, self.state.shown);
        // The worker's limiter is a tick late, which in neutral is hundreds of rpm.
        if speed_rad_s > model.spec().ignition.rev_limit_rad_s {
            shown.torque_nm = shown.torque_nm.min(0.0);
        }
        Some(CrankOutput {
            torque_nm: shown.torque_nm,
            at_speed_rad_s: shown.speed_rad_s,
            slope_nm_per_rad_s: 0.0,
            inertia_kg_m2: model.inertia_kg_m2(),
            idle_rad_s: model.idle_rad_s(),
            redline_rad_s: model.redline_rad_s(),
        })
    }

    pub(crate) fn runtime(&self) -> Option<&SharedRuntime> {
        Some(self.worker.as_ref()?.runtime())
    }

    fn set_running(&mut self, is_running: bool) {
        match (self.state.is_running, is_running) {
            (false, true) => self.events.push_back(PlayerEvent::Started),
            (true, false) => self.events.push_back(PlayerEvent::Stopped),
            _ => {}
        }
        self.state.is_running = is_running;
    }

    fn exchange(
        &mut self,
        dt_s: f64,
        crank: CrankMode,
        listener: impl FnOnce() -> Option<Listener>,
    ) {
        let (Some(worker), settings, state) = (&self.worker, &self.settings, &mut self.state)
        else {
            return;
        };
        state.level = settings.choose_detail(state.level, listener);
        let wants_tables = state.level >= DetailLevel::Distant;
        let tick = EngineTick {
            dt_s,
            controls: EngineControls {
                throttle: state.throttle,
                ignition: settings.ignition,
                starter: state.starter,
                idle_control: settings.idle_control,
                fuel_cut: settings.fuel_cut,
            },
            auto_start: settings.auto_start,
            progressive_pedal: settings.progressive_pedal && state.driven_rad_s.is_some(),
            crank,
            spin_to_rad_s: state.spin_to_rad_s.take(),
            level: state.level,
            allows_tables: wants_tables && count_bake(worker, state, dt_s, settings.is_lockstep),
            mix: settings.volumes.mix(),
        };
        let (status, is_fresh) = if settings.is_lockstep {
            (worker.wait(), true)
        } else {
            worker.poll()
        };
        if status.has_failed_to_start && !state.shown.has_failed_to_start {
            self.events.push_back(PlayerEvent::FailedToStart);
        }
        state.shown = EngineStatus {
            speed_rad_s: tick.spin_to_rad_s.unwrap_or(status.speed_rad_s),
            ..status
        };
        self.missed_tick_count += u64::from(!is_fresh);
        worker.send(tick);
        if wants_tables {
            worker.bake.advance();
        }
    }
}

/// Counts a tick at a distant level towards the bake. Returns whether the tables may be used.
fn count_bake(worker: &TickWorker, state: &mut PlayerState, dt_s: f64, is_lockstep: bool) -> bool {
    let model = &worker.model;
    let is_ready = if is_lockstep {
        state.bake_step_count += model.bake_steps_in(dt_s.min(LONGEST_TICK_S));
        worker.bake.is_done_within(state.bake_step_count)
    } else {
        model.is_baked()
    };
    if let Some(needed) = model.bake_step_count().filter(|_| is_ready) {
        state.bake_step_count = needed as f64;
    }
    is_ready
}
