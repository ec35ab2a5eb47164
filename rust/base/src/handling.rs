//! Where a vehicle meets an AI driver: a simple model of how it steers, grips and pulls.

use glam::DVec3;

/// The gravity that figures in g refer to.
pub const NOMINAL_GRAVITY_M_S2: f64 = 9.8;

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

/// A car as a bicycle model, with the limits of its tyres, brakes and motor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handling {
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
const TRACK_EFFICIENCY: f64 = 0.5;

impl Handling {
    /// Its grip at the square of a speed, over its grip at rest.
    pub fn grip_scale(&self, speed_m2_s2: f64) -> f64 {
        (1.0 + self.downforce_s2_per_m2 * speed_m2_s2).max(0.2)
    }

    /// The most that it can corner or brake on a surface of this `grip`, with no downforce.
    pub fn limit_m_s2(&self, grip: f64) -> f64 {
        (self.friction * grip).min(0.8 * self.tipping).max(0.02) * NOMINAL_GRAVITY_M_S2
    }

    /// The steering input that holds a steady curvature now. It may be beyond ±1.
    pub fn input_for(&self, curvature_per_m: f64, speed_m_s: f64) -> f64 {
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
    pub fn lock_share_for(&self, curvature_per_m: f64, speed_m_s: f64) -> f64 {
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
    pub fn turning_radius_m(&self) -> f64 {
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

/// What a driver feels of its car in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DriverFeedback {
    /// How it answers the controls.
    pub handling: Handling,
    /// Its engine and gears.
    pub gearbox: GearboxState,
    /// The grip of what its wheels are on, where tarmac is 1. Empty in the air.
    pub grip: Option<f64>,
    /// The worst of its wheels' lengthwise slips, where 1 is locked or spinning on the spot.
    pub wheel_slip: f64,
}
