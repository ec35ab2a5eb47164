//! The assists' settings, and those that watch the whole chassis.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::GroundMotion;
use crate::chassis::ChassisState;
use crate::state::numbers;
use crate::vehicle::Vehicle;

/// Which assists are on, and how they are tuned.
#[derive(Clone, Debug, PartialEq)]
pub struct AssistSpec {
    /// Eases each brake to keep its wheel turning.
    pub abs: bool,
    /// The slip that ABS holds, as a share of the tyre's peak.
    pub abs_slip: f64,
    /// Brakes a spinning wheel and eases the throttle.
    pub traction_control: bool,
    /// The slip that traction control allows, as a share of the tyre's peak.
    pub traction_slip: f64,
    /// Brakes one front wheel and eases the throttle when the tail slides.
    pub stability_control: bool,
    /// The rear slip angle that stability control allows a road tyre on tarmac.
    pub stability_angle_rad: f64,
    /// Limits how fast the steering moves.
    pub steering_smoothing: bool,
    /// Full locks per second, away from the centre.
    pub steer_rate_per_s: f64,
    /// Full locks per second, towards the centre.
    pub return_rate_per_s: f64,
    /// Fits the lock to the speed and the grip.
    pub speed_sensitive_steering: bool,
    /// The share of the lock by which the steering moves near its centre, at `high_speed_m_s`.
    pub high_speed_lock: f64,
    /// The speed that `high_speed_lock` is for.
    pub high_speed_m_s: f64,
    /// Turns the front wheels into a slide.
    pub countersteer: bool,
    /// The share of the slide's angle that it steers by.
    pub countersteer_gain: f64,
    /// Holds the brakes at a standstill, until the throttle is pressed.
    pub auto_hold: bool,
    /// With an automatic gearbox, the brake held at a standstill drives backwards.
    pub brake_to_reverse: bool,
    /// The highest forward speed. Zero is no limit.
    pub forward_limit_m_s: f64,
    /// The highest speed in reverse. Zero is no limit.
    pub reverse_limit_m_s: f64,
    /// In the air, levels the chassis and yaws it with the steering.
    pub air_control: bool,
    /// The greatest angular acceleration of air control.
    pub air_control_rad_s2: f64,
    /// Rolls an upturned vehicle back onto its wheels.
    pub self_righting: bool,
}

impl Default for AssistSpec {
    fn default() -> Self {
        Self {
            abs: true,
            abs_slip: 0.95,
            traction_control: true,
            traction_slip: 0.8,
            stability_control: true,
            stability_angle_rad: 0.09,
            steering_smoothing: true,
            steer_rate_per_s: 3.5,
            return_rate_per_s: 6.0,
            speed_sensitive_steering: true,
            high_speed_lock: 0.06,
            high_speed_m_s: 40.0,
            countersteer: true,
            countersteer_gain: 0.7,
            auto_hold: true,
            brake_to_reverse: true,
            forward_limit_m_s: 0.0,
            reverse_limit_m_s: 0.0,
            air_control: false,
            air_control_rad_s2: 3.0,
            self_righting: false,
        }
    }
}

impl AssistSpec {
    /// Turns every switch off and lifts the speed limits.
    pub fn disable_all(&mut self) {
        *self = Self {
            abs: false,
            traction_control: false,
            stability_control: false,
            steering_smoothing: false,
            speed_sensitive_steering: false,
            countersteer: false,
            auto_hold: false,
            brake_to_reverse: false,
            forward_limit_m_s: 0.0,
            reverse_limit_m_s: 0.0,
            air_control: false,
            self_righting: false,
            ..*self
        };
    }
}

/// Which assists acted in the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct ActiveAssists {
    pub abs: bool,
    pub traction_control: bool,
    pub stability_control: bool,
    pub speed_sensitive_steering: bool,
    pub countersteer: bool,
    pub auto_hold: bool,
    pub speed_limiter: bool,
    pub air_control: bool,
    pub self_righting: bool,
}

numbers!(ActiveAssists: abs, traction_control, stability_control, speed_sensitive_steering,
    countersteer, auto_hold, speed_limiter, air_control, self_righting);

impl Vehicle {
    /// The share of a front brake that straightens a sliding tail: positive for the left wheel.
    pub(crate) fn stability_brake(&self, motion: &GroundMotion) -> f64 {
        const SLOWEST_M_S: f64 = 4.0;
        const FREE_YAW_RAD_S: f64 = 0.1;
        /// The slip angles at which road tyres grip best on tarmac.
        const ROAD_PEAK_RAD: RangeInclusive<f64> = 0.1..=0.132;
        let assists = &self.spec.assists;
        if !assists.stability_control
            || motion.forward_m_s < SLOWEST_M_S
            || self.state.driver.free_slide_s > 0.0
            || self.has_tracks()
        {
            return 0.0;
        }
        // `clamp` would panic on the negative friction that a damaged saved state can hold.
        let beyond = |value: f64, free: f64| value - value.min(free).max(-free);
        // Yaw faster than the tyres can bend the path is a slide in the making.
        let grip = &self.state.driver.grip;
        let limit_m_s2 = (motion.friction * self.spec.gravity_m_s2).max(grip.limit_m_s2());
        let path_rad_s = limit_m_s2 / motion.speed_m_s;
        let excess_yaw_rad_s = beyond(motion.yaw_rad_s, path_rad_s + FREE_YAW_RAD_S);
        // Soft tyres and loose ground need more slip to grip at all, and ice lets go sooner.
        let allowed_rad = match grip.rear.peak_rad {
            peak_rad if !grip.is_known() || ROAD_PEAK_RAD.contains(&peak_rad) => {
                assists.stability_angle_rad
            }
            peak_rad if peak_rad < *ROAD_PEAK_RAD.start() => {
                assists.stability_angle_rad * peak_rad / ROAD_PEAK_RAD.start()
            }
            peak_rad => assists.stability_angle_rad + 0.7 * (peak_rad - ROAD_PEAK_RAD.end()),
        };
        let excess_slip_rad = beyond(motion.rear_slip_rad, allowed_rad);
        (5.0 * excess_slip_rad - 1.5 * excess_yaw_rad_s).clamp(-0.7, 0.7)
    }

    /// Whether the tyres need their grip for a bend, and stability control is there to see to it.
    pub(crate) fn spares_grip(&self, yaw_brake: f64) -> bool {
        let driver = &self.state.driver;
        self.spec.assists.stability_control
            && (driver.steering.abs() > 0.5 || yaw_brake != 0.0)
            && driver.free_slide_s == 0.0
            && !self.has_tracks()
    }

    /// The engine braking that the driven tyres can spare in a bend. On snow, all of it would
    /// slide them.
    pub(crate) fn spare_engine_braking_nm(&self) -> f64 {
        const GRIP_SHARE: f64 = 0.15;
        let wheels = self.state.wheels.iter().zip(&self.layout.corners);
        let grip_n: f64 = (wheels.filter(|(_, corner)| corner.is_driven))
            .map(|(wheel, _)| wheel.friction * wheel.mean_load_n)
            .sum();
        let ratio = self.spec.drivetrain.ratio(self.gear()).abs();
        GRIP_SHARE * grip_n.max(0.0) * self.driveline.radius_m / ratio.max(1e-3)
    }

    /// The torque of air control and self-righting, the two assists that push on nothing.
    pub(crate) fn attitude_torque_nm(&mut self, body: &ChassisState) -> DVec3 {
        let (assists, driver) = (&self.spec.assists, &mut self.state.driver);
        (driver.active.air_control, driver.active.self_righting) = (false, false);
        if !assists.air_control && !assists.self_righting {
            return DVec3::ZERO;
        }
        let sky = (-body.gravity_m_s2).normalize_or(DVec3::Y);
        let uprightness = body.up().dot(sky);
        let spin_rad_s = body.velocity.angular;
        let righting_from = if driver.upturned_s > 1.0 { 0.8 } else { 0.4 };
        let is_stranded = uprightness < righting_from && body.velocity.linear.length() < 4.0;
        driver.upturned_s = if is_stranded {
            driver.upturned_s + self.plan.dt_s
        } else {
            0.0
        };

        let acceleration_rad_s2 = if assists.self_righting && driver.upturned_s > 1.0 {
            driver.active.self_righting = true;
            let roll = body.forward() * body.up().cross(sky).dot(body.forward()).signum();
            let axis = if body.forward().dot(sky).abs() > 0.7 {
                body.up().cross(sky)
            } else {
                roll
            };
            // Enough to lift the weight over an edge, fading as the roll gets under way.
            let lifting_nm =
                self.spec.mass.mass_kg * body.gravity_m_s2.length() * self.layout.footprint.track_m;
            let strength_rad_s2 = lifting_nm / self.spec.mass.inertia_kg_m2.z;
            let gain_per_s = (0.5 * strength_rad_s2).min(self.plan.dt_s.recip());
            (axis * 3.0 - spin_rad_s.project_onto(axis)) * gain_per_s
        } else if assists.air_control && self.state.wheels.iter().all(|wheel| !wheel.is_grounded) {
            driver.active.air_control = true;
            let wanted_rad_s =
                body.up().cross(sky) * 3.0 + sky * (1.5 * self.plan.controls.steering);
            ((wanted_rad_s - spin_rad_s) * 4.0).clamp_length_max(assists.air_control_rad_s2)
        } else {
            return DVec3::ZERO;
        };
        body.basis * (self.spec.mass.inertia_kg_m2 * (body.basis.transpose() * acceleration_rad_s2))
    }
}
