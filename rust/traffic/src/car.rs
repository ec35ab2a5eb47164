//! What a driver knows of its car, and what it does to it.

use backroads_base::{RigidMotion, WorldPosition};
use glam::DVec3;

use crate::{BodyOutline, EntityId, GRAVITY_M_S2};

/// How the steering input turns a car.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SteeringModel {
    /// By the angle of its wheels.
    Wheels {
        /// At full input and at rest.
        lock_rad: f64,
        /// At full input, at the speed and on the ground of this tick.
        full_rad: f64,
        /// The angle that it needs beyond the geometric one, for each m/s² of cornering.
        understeer_rad_s2_per_m: f64,
    },
    /// By the speeds of its two sides.
    Tracks {
        /// At full input and at rest, if the tracks did not slip.
        turn_rate_rad_s: f64,
        /// The square of that rate is divided by one plus this times the square of its speed.
        fade_s2_per_m2: f64,
        /// Whether, in reverse, the tail goes the way that it is steered, as a car's does.
        inverts_in_reverse: bool,
    },
}

/// What does not change as a car drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handling {
    /// Its outline.
    pub outline: BodyOutline,
    /// The point on the ground that does not move sideways in a slow turn, in the car's space.
    pub pivot_m: DVec3,
    /// Its centre of mass, in the same space.
    pub centre_m: DVec3,
    /// From the pivot to the front axle.
    pub wheelbase_m: f64,
    /// How it turns.
    pub steering: SteeringModel,
    /// The most cornering that its tyres give on tarmac, in g.
    pub friction: f64,
    /// The share by which downforce raises that, for each (m/s)². Negative is lift.
    pub downforce_s2_per_m2: f64,
    /// The most that its brakes give, if they do not grow with downforce.
    pub fixed_braking_m_s2: Option<f64>,
    /// The cornering that would tip it, in g.
    pub tipping: f64,
    /// The power that reaches its wheels, for each kilogram.
    pub power_w_per_kg: f64,
    /// Its limiter, or infinity.
    pub top_speed_m_s: f64,
}

/// The share of the asked rate of turn that slipping tracks give.
pub(crate) const TRACK_EFFICIENCY: f64 = 0.5;

impl Handling {
    /// How far its nose is ahead of the pivot.
    pub fn nose_m(&self) -> f64 {
        self.pivot_m.z - self.outline.centre_m.z + self.outline.half_length_m
    }

    /// How far its tail is behind the pivot.
    pub fn tail_m(&self) -> f64 {
        2.0 * self.outline.half_length_m - self.nose_m()
    }

    /// Its grip at the square of a speed, over its grip at rest.
    pub(crate) fn grip_scale(&self, speed_m2_s2: f64) -> f64 {
        (1.0 + self.downforce_s2_per_m2 * speed_m2_s2).max(0.2)
    }

    /// The most that it can corner or brake on a surface of this `grip`, with no downforce.
    pub(crate) fn limit_m_s2(&self, grip: f64) -> f64 {
        (self.friction * grip).min(0.8 * self.tipping).max(0.02) * GRAVITY_M_S2
    }

    /// The steering input that holds a steady curvature now. It may be beyond ±1.
    pub(crate) fn input_for(&self, curvature_per_m: f64, speed_m_s: f64) -> f64 {
        let share = self.lock_share_for(curvature_per_m, speed_m_s);
        match self.steering {
            SteeringModel::Wheels {
                lock_rad, full_rad, ..
            } => share * lock_rad.max(1e-3) / full_rad.max(1e-4),
            SteeringModel::Tracks { .. } => share,
        }
    }

    /// The share of its whole lock that a steady curvature takes. The assist for wheels is left
    /// out, since it always leaves the angle that the tyres can use.
    pub(crate) fn lock_share_for(&self, curvature_per_m: f64, speed_m_s: f64) -> f64 {
        let speed_m2_s2 = speed_m_s * speed_m_s;
        match self.steering {
            SteeringModel::Wheels {
                lock_rad,
                understeer_rad_s2_per_m,
                ..
            } => {
                let cornering_m_s2 = speed_m2_s2 * curvature_per_m / self.grip_scale(speed_m2_s2);
                let angle_rad = libm::atan(self.wheelbase_m * curvature_per_m)
                    + understeer_rad_s2_per_m * cornering_m_s2;
                angle_rad / lock_rad.max(1e-3)
            }
            SteeringModel::Tracks {
                turn_rate_rad_s,
                fade_s2_per_m2,
                ..
            } => {
                let fade = (1.0 + fade_s2_per_m2 * speed_m2_s2).sqrt();
                let most_rad_s = TRACK_EFFICIENCY * turn_rate_rad_s / fade;
                curvature_per_m * speed_m_s.abs() / most_rad_s.max(1e-3)
            }
        }
    }

    /// The radius of its tightest turn at a walking pace.
    pub(crate) fn turning_radius_m(&self) -> f64 {
        match self.steering {
            SteeringModel::Wheels { lock_rad, .. } => {
                self.wheelbase_m / libm::tan(lock_rad.max(0.05))
            }
            SteeringModel::Tracks { .. } => 2.0 * self.wheelbase_m,
        }
    }
}

/// The engine and gears, as they are in this tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GearboxState {
    /// −1 is reverse and 0 is neutral.
    pub gear: i32,
    /// Whether it chooses its own forward gears.
    pub is_automatic: bool,
    /// Whether the brake held at a standstill selects reverse, where the two pedals change places.
    pub brake_reverses: bool,
    /// Whether only a pedal opens the clutch.
    pub has_clutch_pedal: bool,
    /// Crank speed for each m/s in the gear below, this one and the one above. Zero for none.
    pub gearing_rad_per_m: [f64; 3],
    /// The crank's speed.
    pub crank_rad_s: f64,
    /// Zero for an electric motor.
    pub idle_rad_s: f64,
    /// The most that the crank turns at.
    pub redline_rad_s: f64,
    /// What full throttle gives in this gear, roughly.
    pub pull_m_s2: f64,
}

/// A driver's car in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrivenCar {
    /// The same as its [`Obstacle`](crate::Obstacle)'s.
    pub id: EntityId,
    /// What it is.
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
}

impl DrivenCar {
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
