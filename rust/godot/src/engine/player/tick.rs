//! What an `EngineSimPlayer` does each physics tick: read the last result, and send the next tick.

use std::sync::{Arc, LazyLock};

use backroads_base::units::RAD_S_PER_RPM;
use backroads_base::{
    BundledGearbox, CrankDemand, CrankOutput, DamagedSource, SavedSource, TorqueSource,
};
use backroads_engine::acoustics::LayerMix;
use backroads_engine::runtime::{CrankMode, DetailLevel, EngineStatus, EngineTick, LONGEST_TICK_S};
use backroads_engine::{EngineControls, EngineLayout, EngineModel, LONGEST_CRANKING_S};
use godot::classes::{DisplayServer, Engine};
use godot::global::db_to_linear;
use godot::prelude::*;

use super::worker::{SharedRuntime, Worker};
use super::{EngineSimPlayer, detail};
use crate::engine::definition::Blueprint;
use crate::support::{process_driver, report, signal, thread_group};

/// A vehicle may tick before or after its engine, so one tick without a call proves nothing.
pub(super) const DRIVEN_TICK_GRACE: u8 = 2;
/// An engine that replaces a running one has fired within this time.
pub(super) const CATCHING_S: f64 = 0.7;

static DEFAULT_MODEL: LazyLock<Arc<EngineModel>> = LazyLock::new(|| {
    let model = Blueprint::of(&EngineLayout::default()).model();
    model.expect("the default layout is sound")
});

static IS_OFFLINE: LazyLock<bool> = LazyLock::new(|| {
    DisplayServer::singleton().get_name() == "headless"
        || !Engine::singleton().get_write_movie_path().is_empty()
});

/// The player's state, apart from its settings.
#[derive(Default)]
pub struct Simulation {
    pub status: EngineStatus,
    pub is_running: bool,
    pub level: DetailLevel,
    pub spin_to_rad_s: Option<f64>,
    pub missed_tick_count: i64,
    /// Used by the engines that the present one replaced.
    pub earlier_fuel_m3: f64,
    pub worker: Option<Worker>,
    /// How far a bake of its own would have got, at the pace that lockstep allows.
    pub bake_step_count: f64,
    seed: i64,
    gearbox: Option<BundledGearbox>,
    /// The speed that the vehicle last gave, and the ticks for which it still counts.
    pub driven: Option<(f64, u8)>,
    /// Time left in which a swapped-in engine counts as running.
    pub catching_s: f64,
    /// The physics frame of a vehicle's last call, and whether a second vehicle was reported.
    driven_frame: Option<u64>,
    has_reported_sharing: bool,
}

impl Simulation {
    pub fn speed_rad_s(&self) -> f64 {
        let driven_rad_s = self.driven.map(|(speed_rad_s, _)| speed_rad_s);
        self.spin_to_rad_s
            .or(driven_rad_s)
            .unwrap_or(self.status.speed_rad_s)
    }

    /// Counts a tick at a distant level towards the bake. Returns whether the tables may be used.
    fn earn_tables(&mut self, dt_s: f64, is_lockstep: bool) -> bool {
        let Some(worker) = &self.worker else {
            return false;
        };
        let model = worker.model();
        let earned = self.bake_step_count + model.bake_steps_in(dt_s.min(LONGEST_TICK_S));
        let is_ready = if is_lockstep {
            self.bake_step_count = earned;
            worker.baking().is_done_within(earned)
        } else {
            model.is_baked()
        };
        if let Some(needed) = model.bake_step_count().filter(|_| is_ready) {
            self.bake_step_count = needed as f64;
        }
        is_ready
    }
}

impl EngineSimPlayer {
    /// For views. There is none in the editor, or before it enters the tree.
    pub fn running_engine(&self) -> Option<(SharedRuntime, EngineStatus)> {
        let worker = self.simulation.worker.as_ref()?;
        Some((Arc::clone(worker.runtime()), self.simulation.status))
    }

    pub(super) fn start_up(&mut self) {
        process_driver::start(self);
        self.follow_definition();
        self.follow_playback();
        // Godot crashes if a 3D sound plays there.
        if thread_group::holds(&self.to_gd().upcast()) {
            self.base_mut().stop();
        }
    }

    pub(super) fn on_physics_tick(&mut self) {
        self.follow_definition();
        self.follow_playback();
        match &mut self.simulation.driven {
            Some((_, ticks_left)) if *ticks_left > 1 => *ticks_left -= 1,
            driven => {
                // Otherwise an engine taken out of a car at speed would scream for ever.
                if driven.take().is_some() {
                    self.throttle = 0.0;
                }
                self.exchange(
                    self.base().get_physics_process_delta_time(),
                    self.own_crank(),
                );
            }
        }
        self.simulation.catching_s -= self.base().get_physics_process_delta_time();
        let is_running = self.simulation.status.is_running || self.simulation.catching_s > 0.0;
        self.announce_running(is_running);
    }

    pub(super) fn announce_running(&mut self, is_running: bool) {
        if std::mem::replace(&mut self.simulation.is_running, is_running) != is_running {
            let name = if is_running { "started" } else { "stopped" };
            signal::emit_later(&self.base(), name, &[]);
        }
    }

    /// The definition's engine; failing that the one that is running; failing that the default.
    pub(super) fn wanted_model(&self) -> Arc<EngineModel> {
        let running = || {
            self.simulation
                .worker
                .as_ref()
                .map(|worker| Arc::clone(worker.model()))
        };
        let defined = self
            .definition
            .as_ref()
            .and_then(|definition| definition.bind().model().or_else(running));
        defined.unwrap_or_else(|| Arc::clone(&DEFAULT_MODEL))
    }

    pub(super) fn follow_definition(&mut self) {
        let model = self.wanted_model();
        let simulation = &mut self.simulation;
        let is_current = simulation
            .worker
            .as_ref()
            .is_some_and(|worker| Arc::ptr_eq(worker.model(), &model));
        if is_current && simulation.seed == self.combustion_seed {
            return;
        }
        simulation.gearbox = self
            .definition
            .as_ref()
            .and_then(|definition| definition.bind().gearbox());
        simulation.seed = self.combustion_seed;
        simulation.bake_step_count = 0.0;
        simulation.spin_to_rad_s = Some(simulation.speed_rad_s());
        simulation.earlier_fuel_m3 += std::mem::take(&mut simulation.status.fuel_used_m3);
        simulation.worker = Some(Worker::new(
            model,
            simulation.seed as u64,
            simulation.status,
        ));
        simulation.catching_s = if simulation.is_running {
            CATCHING_S
        } else {
            0.0
        };
    }

    fn follow_playback(&mut self) {
        let generator = self.speaker.generator.clone().upcast();
        if self.base().get_stream().as_ref() != Some(&generator) {
            let message = "it makes its own sound, so `stream` cannot be set: set `definition`";
            report::warning(&self.to_gd(), message);
            self.base_mut().set_stream(&generator);
            self.base_mut().play();
        }
        let mut player = self.to_gd().upcast();
        if let Some(worker) = &self.simulation.worker {
            self.speaker
                .follow(&mut player, worker, self.simulation.seed as u64);
        }
    }

    fn report_sharing(&mut self) {
        let frame = Some(Engine::singleton().get_physics_frames());
        let is_shared = std::mem::replace(&mut self.simulation.driven_frame, frame) == frame;
        if is_shared && !std::mem::replace(&mut self.simulation.has_reported_sharing, true) {
            report::error(
                &self.to_gd(),
                "it is the `engine` of two vehicles: give each its own",
            );
        }
    }

    fn own_crank(&self) -> CrankMode {
        if self.held_rpm > 0.0 {
            CrankMode::Driven {
                speed_rad_s: self.held_rpm * RAD_S_PER_RPM,
            }
        } else {
            CrankMode::Free {
                load_torque_nm: self.load_torque,
                extra_inertia_kg_m2: self.load_inertia,
            }
        }
    }

    fn exchange(&mut self, dt_s: f64, crank: CrankMode) {
        self.simulation.level = self.choose_level();
        let is_lockstep = self.is_lockstep();
        let tick = EngineTick {
            dt_s,
            controls: EngineControls {
                throttle: self.throttle,
                ignition: self.ignition,
                starter: self.starter,
                idle_control: self.idle_control,
                fuel_cut: self.overrun_fuel_cut,
            },
            auto_start: self.auto_start,
            progressive_pedal: self.progressive_pedal && self.simulation.driven.is_some(),
            crank,
            spin_to_rad_s: self.simulation.spin_to_rad_s.take(),
            level: self.simulation.level,
            allows_tables: self.simulation.level >= DetailLevel::Distant
                && self.simulation.earn_tables(dt_s, is_lockstep),
            mix: self.mix(),
        };
        let simulation = &mut self.simulation;
        let Some(worker) = &simulation.worker else {
            return;
        };
        let (status, is_fresh) = if is_lockstep {
            (worker.wait(), true)
        } else {
            worker.poll()
        };
        let has_just_failed = status.has_failed_to_start && !simulation.status.has_failed_to_start;
        simulation.status = EngineStatus {
            speed_rad_s: tick.spin_to_rad_s.unwrap_or(status.speed_rad_s),
            ..status
        };
        simulation.missed_tick_count += i64::from(!is_fresh);
        worker.send(tick);
        if tick.level >= DetailLevel::Distant {
            worker.baking().advance();
        }
        if has_just_failed {
            let message = format_args!(
                "the engine did not start in {LONGEST_CRANKING_S} s of cranking: check its load, \
                and the cams, ignition and fuel of its `definition`"
            );
            report::warning(&self.to_gd(), message);
        }
    }

    pub(super) fn is_lockstep(&self) -> bool {
        match self.sync_mode {
            Self::SYNC_AUTO => *IS_OFFLINE,
            mode => mode == Self::SYNC_LOCKSTEP,
        }
    }

    fn choose_level(&self) -> DetailLevel {
        match self.detail {
            Self::DETAIL_AUTO => {
                let distances_m = [
                    self.reduced_distance,
                    self.distant_distance,
                    self.silent_distance,
                ];
                detail::by_distance(&self.to_gd().upcast(), distances_m, self.simulation.level)
            }
            Self::DETAIL_FULL => DetailLevel::Full,
            Self::DETAIL_REDUCED => DetailLevel::Reduced,
            Self::DETAIL_DISTANT => DetailLevel::Distant,
            _ => DetailLevel::Silent,
        }
    }

    fn mix(&self) -> LayerMix {
        let gain = |volume_db| db_to_linear(volume_db) as f32;
        LayerMix {
            exhaust: gain(self.exhaust_volume_db),
            intake: gain(self.intake_volume_db),
            mechanical: gain(self.mechanical_volume_db),
            starter: gain(self.starter_volume_db),
            crackle: gain(self.crackle_volume_db),
        }
    }
}

#[godot_dyn]
impl TorqueSource for EngineSimPlayer {
    fn tick(&mut self, demand: CrankDemand) -> CrankOutput {
        self.report_sharing();
        self.follow_definition();
        self.throttle = demand.throttle;
        self.simulation.driven = Some((demand.speed_rad_s, DRIVEN_TICK_GRACE));
        self.exchange(
            demand.dt_s,
            CrankMode::Driven {
                speed_rad_s: demand.speed_rad_s,
            },
        );
        let worker = self.simulation.worker.as_ref();
        let model = worker.map_or(&*DEFAULT_MODEL, Worker::model);
        // The worker's limiter is a tick late, which in neutral is hundreds of rpm.
        let is_over_limit = demand.speed_rad_s > model.spec().ignition.rev_limit_rad_s;
        let torque_nm = self.simulation.status.torque_nm;
        CrankOutput {
            torque_nm: if is_over_limit {
                torque_nm.min(0.0)
            } else {
                torque_nm
            },
            at_speed_rad_s: self.simulation.status.speed_rad_s,
            slope_nm_per_rad_s: 0.0,
            inertia_kg_m2: model.inertia_kg_m2(),
            idle_rad_s: model.idle_rad_s(),
            redline_rad_s: model.redline_rad_s(),
        }
    }

    fn gearbox(&self) -> Option<&BundledGearbox> {
        self.simulation
            .gearbox
            .as_ref()
            .filter(|_| self.use_gearbox)
    }

    fn save(&mut self) -> Option<SavedSource> {
        self.save_simulation()
    }

    fn restore(&mut self, saved: &SavedSource) -> Result<(), DamagedSource> {
        self.restore_simulation(saved)
    }
}
