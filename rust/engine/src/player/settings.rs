//! What the user sets on a player, and the choices that follow from it.

use backroads_base::units::RAD_S_PER_RPM;

use crate::acoustics::LayerMix;
use crate::runtime::{CrankMode, DetailLevel};

/// An engine drops a level only this far beyond where it would rise again.
const HYSTERESIS: f64 = 1.1;
/// A lower volume is heard as this one, which keeps denormal numbers out of the mixer.
const QUIETEST_DB: f64 = -200.0;

/// The settings of an [`EnginePlayer`](super::EnginePlayer). Any may change between ticks.
#[derive(Clone, Copy, Debug)]
pub struct PlayerSettings {
    /// Whether it is switched on.
    pub ignition: bool,
    /// Works the starter whenever the ignition is on and the engine is not running.
    pub auto_start: bool,
    /// In a drivetrain, makes torque roughly proportional to the pedal.
    pub progressive_pedal: bool,
    /// Holds the idle speed by letting in more air.
    pub idle_control: bool,
    /// Shuts off the fuel on the overrun.
    pub fuel_cut: bool,
    /// Resists the crank while no drivetrain turns it.
    pub load_torque_nm: f64,
    /// Turns with the flywheel meanwhile.
    pub load_inertia_kg_m2: f64,
    /// Above 0, holds the crank at this speed meanwhile.
    pub held_rpm: f64,
    /// The volume of each layer of the sound.
    pub volumes: LayerVolumes,
    /// `None` goes by distance.
    pub detail: Option<DetailLevel>,
    /// Where the reduced level begins.
    pub reduced_distance_m: f64,
    /// Where the distant level begins.
    pub distant_distance_m: f64,
    /// Where the silent level begins.
    pub silent_distance_m: f64,
    /// Waits for the worker, so that a run repeats bit for bit.
    pub is_lockstep: bool,
}

impl Default for PlayerSettings {
    fn default() -> Self {
        Self {
            ignition: true,
            auto_start: true,
            progressive_pedal: true,
            idle_control: true,
            fuel_cut: true,
            load_torque_nm: 0.0,
            load_inertia_kg_m2: 0.0,
            held_rpm: 0.0,
            volumes: LayerVolumes::default(),
            detail: None,
            reduced_distance_m: 25.0,
            distant_distance_m: 60.0,
            silent_distance_m: 500.0,
            is_lockstep: false,
        }
    }
}

/// A [`LayerMix`] in decibels.
#[derive(Clone, Copy, Debug, Default)]
pub struct LayerVolumes {
    /// The tailpipes.
    pub exhaust_db: f64,
    /// Induction roar.
    pub intake_db: f64,
    /// Valves and block.
    pub mechanical_db: f64,
    /// The starter motor.
    pub starter_db: f64,
    /// Pops on the overrun.
    pub crackle_db: f64,
}

impl LayerVolumes {
    /// The same as factors.
    pub fn mix(&self) -> LayerMix {
        let gain = |volume_db: f64| libm::exp10(volume_db.max(QUIETEST_DB) / 20.0) as f32;
        LayerMix {
            exhaust: gain(self.exhaust_db),
            intake: gain(self.intake_db),
            mechanical: gain(self.mechanical_db),
            starter: gain(self.starter_db),
            crackle: gain(self.crackle_db),
        }
    }
}

/// The nearest of those who hear an engine.
#[derive(Clone, Copy, Debug)]
pub struct Listener {
    /// How far away it is.
    pub distance_m: f64,
    /// Beyond this it hears nothing of the engine.
    pub range_m: f64,
}

impl PlayerSettings {
    /// The level that follows `now`. `listener` is asked only if the distance matters.
    pub fn choose_detail(
        &self,
        now: DetailLevel,
        listener: impl FnOnce() -> Option<Listener>,
    ) -> DetailLevel {
        let by_distance = |listener: Listener| {
            let silent_m = self.silent_distance_m.min(listener.range_m);
            let starts_m = [
                (DetailLevel::Silent, silent_m),
                (DetailLevel::Distant, self.distant_distance_m),
                (DetailLevel::Reduced, self.reduced_distance_m),
            ];
            starts_m.into_iter().find_map(|(level, from_m)| {
                let margin = if level > now { HYSTERESIS } else { 1.0 };
                (listener.distance_m > margin * from_m).then_some(level)
            })
        };
        let level = self.detail.or_else(|| by_distance(listener()?));
        level.unwrap_or(DetailLevel::Full)
    }

    /// What turns the crank while no drivetrain does.
    pub(super) fn own_crank(&self) -> CrankMode {
        if self.held_rpm > 0.0 {
            CrankMode::Driven {
                speed_rad_s: self.held_rpm * RAD_S_PER_RPM,
            }
        } else {
            CrankMode::Free {
                load_torque_nm: self.load_torque_nm,
                extra_inertia_kg_m2: self.load_inertia_kg_m2,
            }
        }
    }
}
