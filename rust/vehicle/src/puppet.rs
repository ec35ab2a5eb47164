//! A vehicle that something else moves. Its wheels, gears and crank only keep up appearances, in a
//! state from which the simulation can take over.

use std::f64::consts::TAU;

use backroads_base::{CrankDemand, CrankOutput};
use glam::DVec2;

use crate::chassis::ChassisState;
use crate::contact::WheelContact;
use crate::driver::VehicleControls;
use crate::simd::{LANE_COUNT, LaneAccess};
use crate::vehicle::Vehicle;
use crate::wheel::WheelState;

/// How quickly the crank finds a new gear's speed, and the wheels their rest.
const SETTLING_S: f64 = 0.08;

impl Vehicle {
    /// A tick with no forces, in place of [`Self::plan`] and [`Self::advance`]. Returns what to ask
    /// of a torque source before [`Self::follow_with_crank`].
    pub fn follow(
        &mut self,
        body: &ChassisState,
        controls: &VehicleControls,
        dt_s: f64,
    ) -> CrankDemand {
        let kept = libm::exp(-dt_s / SETTLING_S);
        let velocity_m_s = body.basis.transpose() * body.velocity.linear;
        let turning_rad_s = body.basis.transpose() * body.velocity.angular;
        for (index, wheel) in self.state.wheels.iter_mut().enumerate() {
            let spec = &self.spec.wheels[index];
            let arm_m = spec.position_m - self.spec.mass.centre_m;
            let hub_m_s = velocity_m_s + turning_rad_s.cross(arm_m);
            let rolling_m_s =
                DVec2::from_angle(wheel.steer_rad).dot(-DVec2::new(hub_m_s.z, hub_m_s.x));
            let spin_rad_s = rolling_m_s / spec.radius_m;
            let load_n = self.layout.corners[index].strut.preload_n;
            *wheel = WheelState {
                spin_rad_s,
                angle_rad: (wheel.angle_rad + spin_rad_s * dt_s) % TAU,
                compression_m: wheel.compression_m * kept,
                load_n,
                mean_load_n: load_n,
                travel_m_s: DVec2::X * rolling_m_s,
                friction: 1.0,
                is_grounded: true,
                tread: wheel.tread,
                ..WheelState::default()
            };
            self.wheel_plans[index / LANE_COUNT]
                .turned_rad
                .set_lane(index, spin_rad_s * dt_s);
        }
        self.contacts.fill(WheelContact::default());
        self.forget_forces();
        self.state.drivetrain.gearbox.pull_m_s2 = 0.0;
        self.turn_shafts_with_wheels();
        self.plan(body, controls, dt_s)
    }

    /// Has the next [`Self::follow`] use a gear that was chosen elsewhere.
    pub fn follow_with_gear(&mut self, gear: i32) {
        self.shift_to(gear);
        self.state.drivetrain.gearbox.hold(&self.spec.drivetrain);
    }

    /// Brings the crank towards the speed that the gear gives it, or to idle.
    pub fn follow_with_crank(&mut self, source: Option<&CrankOutput>) {
        self.note_source(source);
        let drivetrain = &mut self.state.drivetrain;
        let geared_rad_s = self.spec.drivetrain.ratio(drivetrain.gearbox.gear)
            * self.driveline.driven_rad_s(drivetrain);
        let is_running = source.is_some() || self.plan.controls.ignition;
        let least_rad_s = drivetrain.idle_rad_s * f64::from(is_running);
        let target_rad_s = geared_rad_s.min(drivetrain.redline_rad_s).max(least_rad_s);
        let kept = libm::exp(-self.plan.dt_s / SETTLING_S);
        drivetrain.crank_rad_s = target_rad_s + (drivetrain.crank_rad_s - target_rad_s) * kept;
        drivetrain.is_clutch_locked = geared_rad_s > drivetrain.idle_rad_s;
    }

    /// The height of the chassis's origin over level ground, at rest.
    pub fn ride_height_m(&self) -> f64 {
        -self.layout.footprint.ground_m.y
    }
}
