//! From the driver's controls, through the assists, to what the mechanics are asked to do.

mod assists;
mod force_feedback;
mod gear_selection;
mod grip;
mod pedals;
mod steering;
mod steering_lock;

pub use assists::{ActiveAssists, AssistSpec};
use glam::DVec2;
use grip::GripEstimate;
pub use steering_lock::SteeringLock;

use crate::chassis::ChassisState;
use crate::drivetrain::ClutchDemand;
use crate::state::numbers;
use crate::vehicle::Vehicle;

/// What the driver does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VehicleControls {
    /// 0 to 1.
    pub throttle: f64,
    /// 0 to 1.
    pub brake: f64,
    /// 0 to 1.
    pub handbrake: f64,
    /// −1 to 1, positive to the left.
    pub steering: f64,
    /// 0 to 1, where 1 opens the clutch.
    pub clutch: f64,
    /// Whether the vehicle's own motor is switched on.
    pub ignition: bool,
}

impl Default for VehicleControls {
    fn default() -> Self {
        Self {
            throttle: 0.0,
            brake: 0.0,
            handbrake: 0.0,
            steering: 0.0,
            clutch: 0.0,
            ignition: true,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DriverState {
    /// The steering control, after its rate limit.
    pub steering: f64,
    /// The angle of a steered wheel on the centre line.
    pub steer_rad: f64,
    /// How long the brake has been held at a standstill.
    reverse_wait_s: f64,
    /// The share of the throttle that traction control takes away.
    traction_cut: f64,
    /// How much longer the assists let the car slide, after the handbrake.
    free_slide_s: f64,
    upturned_s: f64,
    pub active: ActiveAssists,
    grip: GripEstimate,
    /// The share of the angle for the limit of grip that has been added, signed as the steering.
    reach: f64,
}

numbers!(DriverState: steering, steer_rad, reverse_wait_s, traction_cut, free_slide_s, upturned_s, active;
    since_0_2: grip, reach);

/// What the mechanics are asked to do in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TickPlan {
    pub controls: VehicleControls,
    pub dt_s: f64,
    /// What reaches the motor.
    pub throttle: f64,
    pub brake: f64,
    /// Auto-hold's share of the brakes and the handbrake.
    pub hold: f64,
    /// Stability control's share of one front brake: positive for the left one.
    pub yaw_brake: f64,
    /// Positive makes the right side faster.
    pub skid_steering: f64,
    pub limits_wheelspin: bool,
    /// Scales the slip that traction control allows however slow the car, or hard the bend.
    pub wheelspin_share: f64,
    pub clutch: ClutchDemand,
}

/// How the chassis moves over the ground that it is on.
pub(crate) struct GroundMotion {
    pub forward_m_s: f64,
    /// Of the rear wheels, positive when they travel to the left of their heading.
    pub rear_slip_rad: f64,
    pub speed_m_s: f64,
    pub yaw_rad_s: f64,
    /// To the left.
    pub sideways_m_s2: f64,
    pub friction: f64,
    pub is_grounded: bool,
}

impl Vehicle {
    pub(crate) fn motion(&self, body: &ChassisState) -> GroundMotion {
        let (mut travel_m_s, mut rear_m_s) = (DVec2::ZERO, DVec2::ZERO);
        let (mut friction, mut count) = (0.0, 0.0);
        for (wheel, corner) in self.state.wheels.iter().zip(&self.layout.corners) {
            if wheel.is_grounded {
                travel_m_s += wheel.travel_m_s;
                friction += wheel.friction;
                count += 1.0;
                if !corner.is_front {
                    rear_m_s += wheel.travel_m_s;
                }
            }
        }
        let is_grounded = count > 0.0;
        if is_grounded {
            travel_m_s /= count;
            friction /= count;
        } else {
            travel_m_s.x = body.velocity.linear.dot(body.forward());
        }
        GroundMotion {
            forward_m_s: travel_m_s.x,
            rear_slip_rad: libm::atan(rear_m_s.y / rear_m_s.x.abs().max(1.0)),
            speed_m_s: travel_m_s.length(),
            yaw_rad_s: body.velocity.angular.dot(body.up()),
            sideways_m_s2: -self.state.acceleration.linear.dot(body.basis.x_axis),
            friction,
            is_grounded,
        }
    }
}
