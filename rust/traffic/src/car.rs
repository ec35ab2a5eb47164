//! What a driver knows of its car, and what it does to it.

use backroads_base::handling::{GearboxState, Handling};
use backroads_base::{RigidMotion, WorldPosition};
use glam::DVec3;

use crate::{BodyOutline, EntityId};

/// A driver's car in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrivenCar {
    /// The same as its [`Obstacle`](crate::Obstacle)'s.
    pub id: EntityId,
    /// Its size.
    pub outline: BodyOutline,
    /// How it answers the controls.
    pub handling: Handling,
    /// Where it is.
    pub motion: RigidMotion,
    /// Its engine and gears.
    pub gearbox: GearboxState,
    /// The grip of what its wheels are on, where tarmac is 1. Empty in the air.
    pub grip: Option<f64>,
    /// The worst of its wheels' lengthwise slips, where 1 is locked or spinning on the spot.
    pub wheel_slip: f64,
    /// Whether it is not simulated, and goes where it is put.
    pub is_puppet: bool,
    /// Whether it is frozen or switched off, as on a starting grid. It waits, and is not stuck.
    pub is_held: bool,
}

impl DrivenCar {
    /// How far its nose is ahead of the pivot.
    pub(crate) fn nose_m(&self) -> f64 {
        self.handling.pivot_m.z - self.outline.centre_m.z + self.outline.half_length_m
    }

    /// How far its tail is behind the pivot.
    pub(crate) fn tail_m(&self) -> f64 {
        2.0 * self.outline.half_length_m - self.nose_m()
    }

    pub(crate) fn pivot_m(&self) -> WorldPosition {
        self.motion.position_m + self.motion.rotation * self.handling.pivot_m
    }

    pub(crate) fn pivot_velocity_m_s(&self) -> DVec3 {
        let arm_m = self.handling.pivot_m.with_y(self.handling.centre_m.y) - self.handling.centre_m;
        self.motion.velocity_m_s + self.motion.spin_rad_s.cross(self.motion.rotation * arm_m)
    }
}

/// What a player would press.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DriverInputs {
    /// 0 to 1.
    pub throttle: f64,
    /// 0 to 1.
    pub brake: f64,
    /// 0 to 1.
    pub handbrake: f64,
    /// −1 to 1, positive to the left, as a share of what full steering gives.
    pub steering: f64,
    /// 1 is open. It stays at 0 in a car with no clutch pedal.
    pub clutch: f64,
    /// A gear to select, where the gearbox would not do so by itself.
    pub shift: Option<i32>,
}
