//! An engine in a game: physics ticks move it, and the audio device draws its sound.
//!
//! Nothing here has a thread or a clock. The owner calls [`EngineRuntime::tick`] and
//! [`EngineRuntime::fill`] at its own times, and only the first can change torque.

mod feed;
mod pacer;
mod pedal;
mod saved;
mod voice;

use std::sync::Arc;

use self::feed::LiveEngine;
pub use self::pacer::DEEPEST_QUEUE_S;
pub use self::saved::{PlayerState, RestoreOutcome};
pub use self::voice::EngineVoice;
use crate::acoustics::LayerMix;
use crate::{CrankLoad, Engine, EngineControls, EngineModel, PhysicsDetail, STEP_RATE_HZ};

/// The most that one tick simulates. The rest of a longer one is skipped.
pub const LONGEST_TICK_S: f64 = 0.15;

/// How much work an engine is worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DetailLevel {
    /// Everything.
    #[default]
    Full,
    /// Coarser gas steps, and no impulse response.
    Reduced,
    /// Baked torque and pulses, through the same pipes, with no mechanical noise.
    Distant,
    /// Baked torque alone.
    Silent,
}

/// Who decides the crank's speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrankMode {
    /// A drivetrain or a dyno, which has brought it to this speed.
    Driven {
        /// Reached at the end of the tick.
        speed_rad_s: f64,
    },
    /// The engine, against a load.
    Free {
        /// Resists turning.
        load_torque_nm: f64,
        /// Turns with the flywheel.
        extra_inertia_kg_m2: f64,
    },
}

/// The inputs of one physics tick.
#[derive(Clone, Copy, Debug)]
pub struct EngineTick {
    /// Its length.
    pub dt_s: f64,
    /// Pedal and switches.
    pub controls: EngineControls,
    /// Works the starter whenever the ignition is on and the engine is not running.
    pub auto_start: bool,
    /// Makes torque roughly proportional to the pedal, which a cable does not.
    pub progressive_pedal: bool,
    /// Who decides the speed.
    pub crank: CrankMode,
    /// A speed to jump to first.
    pub spin_to_rad_s: Option<f64>,
    /// How much work to spend.
    pub level: DetailLevel,
    /// Whether the distant levels may use the baked tables. Without them the physics is reduced.
    pub allows_tables: bool,
    /// The layers' volumes.
    pub mix: LayerMix,
}

/// What a tick came to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EngineStatus {
    /// Torque at the crank, without the swing from stroke to stroke.
    pub torque_nm: f64,
    /// Crank speed, likewise.
    pub speed_rad_s: f64,
    /// Whether it is turning under its own power.
    pub is_running: bool,
    /// Whether auto-start has given up.
    pub has_failed_to_start: bool,
    /// Absolute pressure in the plenums.
    pub manifold_pressure_pa: f64,
    /// Fuel used since it was made.
    pub fuel_used_m3: f64,
}

/// One running engine.
pub struct EngineRuntime {
    engine: Engine,
    controls: EngineControls,
    /// Simulated time still owed, under one step.
    owed_steps: f64,
    status: EngineStatus,
    voice: Option<Box<EngineVoice>>,
}

impl EngineRuntime {
    /// A cold engine at rest, with no voice.
    pub fn new(model: Arc<EngineModel>, seed: u64) -> Self {
        Self {
            engine: Engine::new(model, seed),
            controls: EngineControls::default(),
            owed_steps: 0.0,
            status: EngineStatus::default(),
            voice: None,
        }
    }

    /// The engine as of the last tick.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The controls of the last tick, as the engine got them.
    pub fn controls(&self) -> &EngineControls {
        &self.controls
    }

    /// Its voice, if it has one.
    pub fn voice(&self) -> Option<&EngineVoice> {
        self.voice.as_deref()
    }

    /// Gives it a voice, which must have been made for the same model.
    pub fn set_voice(&mut self, voice: Box<EngineVoice>) {
        self.voice = Some(voice);
    }

    /// Simulates one physics tick.
    pub fn tick(&mut self, tick: &EngineTick) -> EngineStatus {
        self.owed_steps += tick.dt_s.clamp(0.0, LONGEST_TICK_S) * f64::from(STEP_RATE_HZ);
        let step_count = self.owed_steps.round();
        self.owed_steps -= step_count;
        if let Some(speed_rad_s) = tick.spin_to_rad_s {
            self.engine.set_speed_rad_s(speed_rad_s);
        }
        if step_count < 1.0 {
            return self.status;
        }

        self.controls = tick.controls;
        let needs_starter = !self.engine.is_running() && !self.engine.has_failed_to_start();
        self.controls.starter |= tick.auto_start && tick.controls.ignition && needs_starter;
        if tick.progressive_pedal {
            let (model, speed_rad_s) = (self.engine.model(), self.engine.mean_speed_rad_s());
            self.controls.throttle = pedal::progressive(model, tick.controls.throttle, speed_rad_s);
        }
        self.engine.set_detail(match tick.level {
            DetailLevel::Full => PhysicsDetail::Full,
            DetailLevel::Distant | DetailLevel::Silent if tick.allows_tables => {
                PhysicsDetail::Baked
            }
            _ => PhysicsDetail::Reduced,
        });
        let load = match tick.crank {
            CrankMode::Driven { speed_rad_s } => CrankLoad::Held {
                from_rad_s: self.engine.speed_rad_s(),
                to_rad_s: speed_rad_s,
            },
            CrankMode::Free {
                load_torque_nm,
                extra_inertia_kg_m2,
            } => CrankLoad::Free {
                load_torque_nm,
                extra_inertia_kg_m2,
            },
        };
        let live = LiveEngine {
            engine: &self.engine,
            controls: &self.controls,
        };
        let trace = self.voice.as_deref_mut().and_then(|voice| {
            voice.is_wanted = tick.level != DetailLevel::Silent;
            voice.acoustics.uses_response = tick.level == DetailLevel::Full;
            voice.acoustics.mix = tick.mix;
            if tick.level >= DetailLevel::Distant {
                voice.acoustics.mix.mechanical = 0.0;
            }
            voice
                .is_sounding()
                .then(|| voice.feed.begin_tick(step_count as usize, live))
        });
        let advance = self
            .engine
            .advance(step_count as usize, &self.controls, load, trace);
        self.status = EngineStatus {
            torque_nm: advance.smooth_torque_nm,
            speed_rad_s: self.engine.mean_speed_rad_s(),
            is_running: self.engine.is_running(),
            has_failed_to_start: self.engine.has_failed_to_start(),
            manifold_pressure_pa: self.engine.manifold_pressure_pa(),
            fuel_used_m3: self.engine.fuel_used_m3(),
        };
        self.status
    }

    /// Tops up the device's queue, which holds `queued_frames`, through `push`. Call it every few
    /// milliseconds. The queue needs room for [`DEEPEST_QUEUE_S`] and a little more.
    pub fn fill(&mut self, queued_frames: usize, push: impl FnMut(&[f32])) {
        let live = LiveEngine {
            engine: &self.engine,
            controls: &self.controls,
        };
        if let Some(voice) = &mut self.voice {
            voice.fill(live, queued_frames, push);
        }
    }
}
