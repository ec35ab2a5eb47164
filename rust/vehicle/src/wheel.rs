//! A wheel's settings and state.

use glam::{DMat3, DVec2, DVec3};

use crate::state::numbers;
use crate::suspension::SuspensionSpec;
use crate::tyre::{TreadState, TyreSpec};

/// Whether a wheel does a job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WheelRole {
    /// Decided by where it sits.
    #[default]
    Auto,
    /// It does.
    On,
    /// It does not.
    Off,
}

impl WheelRole {
    pub(crate) fn or(self, by_position: bool) -> bool {
        self == Self::On || (self == Self::Auto && by_position)
    }
}

/// A wheel's settings.
#[derive(Clone, Debug, PartialEq)]
pub struct WheelSpec {
    /// Where the hub rests, in the chassis's frame.
    pub position_m: DVec3,
    /// Rolling radius.
    pub radius_m: f64,
    /// Width of the tread.
    pub width_m: f64,
    /// Whether its whole rim and tread meet the ground, and not only the point under its hub.
    pub is_swept: bool,
    /// Inertia about the axle. Zero takes it from the load and radius.
    pub inertia_kg_m2: f64,
    /// Automatic: the front wheels steer.
    pub steering: WheelRole,
    /// Scales its steering angle. Negative steers the other way.
    pub steering_ratio: f64,
    /// Automatic: the drivetrain's layout decides.
    pub drive: WheelRole,
    /// Automatic: the rear wheels have the handbrake.
    pub handbrake: WheelRole,
    /// Brake torque at full pedal. Zero takes it from the load under hard braking.
    pub max_brake_nm: f64,
    /// Handbrake torque. Zero takes enough to lock the wheel.
    pub max_handbrake_nm: f64,
    /// The mass that the spring was sized for. `None` shares out the vehicle's present mass.
    pub carried_kg: Option<f64>,
    /// Its tyre.
    pub tyre: TyreSpec,
    /// Its suspension.
    pub suspension: SuspensionSpec,
}

impl Default for WheelSpec {
    fn default() -> Self {
        Self {
            position_m: DVec3::ZERO,
            radius_m: 0.33,
            width_m: 0.22,
            is_swept: false,
            inertia_kg_m2: 0.0,
            steering: WheelRole::Auto,
            steering_ratio: 1.0,
            drive: WheelRole::Auto,
            handbrake: WheelRole::Auto,
            max_brake_nm: 0.0,
            max_handbrake_nm: 0.0,
            carried_kg: None,
            tyre: TyreSpec::default(),
            suspension: SuspensionSpec::default(),
        }
    }
}

/// What a script adds to one wheel, on top of the driver's controls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WheelControls {
    /// Positive drives forwards.
    pub drive_nm: f64,
    /// Brake torque, which ABS leaves alone.
    pub brake_nm: f64,
    /// Positive steers left.
    pub steer_rad: f64,
    /// Scales the tyre's friction.
    pub grip: f64,
}

impl Default for WheelControls {
    fn default() -> Self {
        Self {
            drive_nm: 0.0,
            brake_nm: 0.0,
            steer_rad: 0.0,
            grip: 1.0,
        }
    }
}

/// Pairs are (lengthwise, sideways), positive forwards and to the left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WheelState {
    pub spin_rad_s: f64,
    /// Within one turn of zero.
    pub angle_rad: f64,
    pub steer_rad: f64,
    pub compression_m: f64,
    pub deflection_m: DVec2,
    /// The last substep's values, which are the next one's first guess.
    pub slip_m_s: DVec2,
    pub load_n: f64,
    pub force_n: DVec2,
    /// Normalised slip, over that of the tyre's peak.
    pub peak_share: f64,
    /// Means over the last tick.
    pub mean_load_n: f64,
    pub mean_force_n: DVec2,
    /// Of the contact over the ground.
    pub travel_m_s: DVec2,
    /// The tyre's peak sideways friction where it stands.
    pub friction: f64,
    pub is_grounded: bool,
    pub tread: TreadState,
    /// What the bump stop adds to `load_n`.
    pub stop_load_n: f64,
    /// Whether `compression_m` is where the hub is. A wheel that was just placed takes its ground's.
    pub has_ticked: bool,
    pub is_on_edge: bool,
    pub is_pinched: bool,
    /// How much further a ray wheel is known to have nothing in its way.
    pub clear_ahead_m: f64,
    pub ground_velocity_m_s: DVec3,
}

numbers!(WheelState: spin_rad_s, angle_rad, steer_rad, compression_m, deflection_m, slip_m_s,
    load_n, force_n, peak_share, mean_load_n, mean_force_n, travel_m_s, friction, is_grounded, tread;
    since_0_2: stop_load_n, has_ticked, is_on_edge, is_pinched, clear_ahead_m, ground_velocity_m_s);

/// How to draw a wheel, relative to where it rests.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WheelPose {
    /// Height of the hub above its rest.
    pub lift_m: f64,
    /// Steering and toe, positive to the left.
    pub steer_rad: f64,
    /// Lean of the top to the left.
    pub lean_rad: f64,
    /// How far it has rolled forwards, within one turn of zero.
    pub angle_rad: f64,
    /// How far it rolled in the last tick, which can be several turns.
    pub turned_rad: f64,
}

impl WheelPose {
    /// The pose at `fraction` of the way from the tick before.
    pub fn since(&self, earlier: &Self, fraction: f64) -> Self {
        let back = 1.0 - fraction;
        Self {
            lift_m: self.lift_m + (earlier.lift_m - self.lift_m) * back,
            steer_rad: self.steer_rad + (earlier.steer_rad - self.steer_rad) * back,
            angle_rad: self.angle_rad - self.turned_rad * back,
            ..*self
        }
    }

    /// The wheel's orientation in the chassis's frame. Its axle is X.
    pub fn basis(&self) -> DMat3 {
        let axle = -axle_direction(self.steer_rad, self.lean_rad);
        let back = DVec3::new(-axle.z, 0.0, axle.x).normalize_or(DVec3::Z);
        let up = back.cross(axle);
        // It is only drawn, in 32 bits.
        let (sin, cos) = libm::sincosf(self.angle_rad as f32);
        let (sin, cos) = (f64::from(sin), f64::from(cos));
        DMat3::from_cols(axle, up * cos - back * sin, back * cos + up * sin)
    }
}

/// The axis of forward spin, which points left, in the chassis's frame.
pub(crate) fn axle_direction(steer_rad: f64, lean_rad: f64) -> DVec3 {
    let sin_cos = |angle_rad: f64| {
        if angle_rad == 0.0 {
            (0.0, 1.0)
        } else {
            libm::sincos(angle_rad)
        }
    };
    let ((steer_sin, steer_cos), (lean_sin, lean_cos)) = (sin_cos(steer_rad), sin_cos(lean_rad));
    DVec3::new(-steer_cos * lean_cos, -lean_sin, steer_sin * lean_cos)
}
