//! A spawner's settings, what it is told of each car, and the orders that it gives.

use backroads_base::{RigidMotion, WorldPosition};

use crate::{Driver, DriverSettings, DriverState, SpawnPoint};

/// Where traffic goes, and how it drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpawnSettings {
    /// Cars are placed within this of the target.
    pub radius_m: f64,
    /// None is placed nearer to the target or a camera.
    pub clear_m: f64,
    /// Cars within this of the target or a camera are simulated. At zero, all are.
    pub far_m: f64,
    /// Of the slowest driver.
    pub min_speed_m_s: f64,
    /// Of the keenest driver.
    pub max_speed_m_s: f64,
    /// The share that drive from a road's end toward its start.
    pub reverse_share: f64,
    /// Given to each driver.
    pub turn_chance: f64,
    /// Given to each driver.
    pub keeps_left: bool,
}

impl Default for SpawnSettings {
    fn default() -> Self {
        Self {
            radius_m: 500.0,
            clear_m: 40.0,
            far_m: 100.0,
            min_speed_m_s: 16.0,
            max_speed_m_s: 24.0,
            reverse_share: 0.5,
            turn_chance: 0.3,
            keeps_left: false,
        }
    }
}

/// A car that is on the road, as a round finds it.
#[derive(Clone, Copy, Debug)]
pub struct CarStatus {
    pub(super) position_m: WorldPosition,
    pub(super) is_puppet: bool,
    /// Empty while its driver is turned off.
    pub(super) state: Option<DriverState>,
    pub(super) is_settled: bool,
    pub(super) is_reversed: bool,
}

impl CarStatus {
    /// `is_enabled` is false where a player or a script has taken over from `driver`.
    pub fn new(
        position_m: WorldPosition,
        is_puppet: bool,
        driver: &Driver,
        is_enabled: bool,
    ) -> Self {
        Self {
            position_m,
            is_puppet,
            state: is_enabled.then(|| driver.state()),
            is_settled: driver.is_settled(),
            is_reversed: driver.settings.is_reversed,
        }
    }
}

/// The settings that a spawner chooses for one driver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrivingStyle {
    pub(super) max_speed_m_s: f64,
    pub(super) turn_chance: f64,
    pub(super) keeps_left: bool,
}

impl DrivingStyle {
    /// Leaves the other settings as they are.
    pub fn apply(self, settings: &mut DriverSettings) {
        settings.max_speed_m_s = self.max_speed_m_s;
        settings.turn_chance = self.turn_chance;
        settings.lane.keeps_left = self.keeps_left;
    }
}

/// What the caller must do with one car.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpawnOrder {
    /// Give its driver new settings.
    Restyle(DrivingStyle),
    /// Make it a puppet, or simulate it.
    SetPuppet(bool),
    /// Put it on the road, for the first time or again.
    Place(CarPlacement),
    /// Take it out of the scene until there is room.
    Remove,
}

/// Where and how a car starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CarPlacement {
    /// For [`Driver::start_from`].
    pub point: SpawnPoint,
    /// For its body.
    pub motion: RigidMotion,
    /// For its driver.
    pub style: DrivingStyle,
    /// Whether it is too far off to be simulated.
    pub is_puppet: bool,
    /// Whether it is not in the scene yet.
    pub is_new: bool,
}
