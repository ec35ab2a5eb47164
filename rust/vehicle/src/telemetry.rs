//! What a vehicle reports of its last tick.

use backroads_base::SurfaceProperties;
use glam::{DVec2, DVec3};

use crate::chassis::ChassisState;
use crate::driver::ActiveAssists;
use crate::simd::{LANE_COUNT, LaneAccess};
use crate::vehicle::Vehicle;
use crate::wheel::{WheelPose, WheelState};

/// Below this speed a wheel has no direction of travel.
const AT_REST_M_S: f64 = 0.1;

/// One wheel in the last tick. In the air, everything about the contact and slip is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WheelTelemetry {
    /// Whether it touched the ground.
    pub is_grounded: bool,
    /// The middle of the contact, in the scene.
    pub contact_point_m: DVec3,
    /// The ground's normal.
    pub contact_normal: DVec3,
    /// The normal, but less steep while the tyre is wrapped round an obstacle.
    pub load_direction: DVec3,
    /// The way that the wheel points, along the ground.
    pub heading: DVec3,
    /// What it stands on.
    pub surface: Option<SurfaceProperties>,
    /// Force along the normal.
    pub load_n: f64,
    /// The load with the vehicle at rest.
    pub rest_load_n: f64,
    /// The tyre's force on the vehicle, forwards and to the left.
    pub tyre_force_n: DVec2,
    /// The most that the tyre can give each way at this load: the axes of its friction ellipse.
    pub force_limit_n: DVec2,
    /// Width of the tread.
    pub width_m: f64,
    /// Positive rolls forwards.
    pub spin_rad_s: f64,
    /// Spin × radius.
    pub tread_speed_m_s: f64,
    /// Velocity over the surface, forwards and to the left.
    pub travel_m_s: DVec2,
    /// Slip, as a share of the slip at the tyre's peak. Above 1 it slides.
    pub peak_share: f64,
    /// Height of the hub above its rest.
    pub compression_m: f64,
    /// Steering and toe, positive to the left.
    pub steer_rad: f64,
    /// The tyre's torque about the normal, positive to the left.
    pub aligning_torque_nm: f64,
    /// Temperature of the tread.
    pub temperature_c: f64,
    /// 0 new to 1 bald.
    pub wear: f64,
}

impl WheelTelemetry {
    /// Tread speed less road speed: positive in wheelspin, negative under braking.
    pub fn slip_velocity_m_s(&self) -> f64 {
        if self.is_grounded {
            self.tread_speed_m_s - self.travel_m_s.x
        } else {
            0.0
        }
    }

    /// From heading to travel, positive to the left, and near ±π in reverse.
    pub fn slip_angle_rad(&self) -> f64 {
        if self.travel_m_s.length_squared() < AT_REST_M_S * AT_REST_M_S {
            return 0.0;
        }
        libm::atan2(self.travel_m_s.y, self.travel_m_s.x)
    }

    /// The slip angle over 30°, within ±1. Rolling straight backwards gives 0.
    pub fn lateral_slip(&self) -> f64 {
        (libm::asin(libm::sin(self.slip_angle_rad())).to_degrees() / 30.0).clamp(-1.0, 1.0)
    }

    /// 0 rolling, to 1 locked or spinning on the spot.
    pub fn longitudinal_slip(&self) -> f64 {
        let faster_m_s = self.tread_speed_m_s.abs().max(self.travel_m_s.x.abs());
        (self.slip_velocity_m_s().abs() / faster_m_s.max(AT_REST_M_S)).min(1.0)
    }

    /// The speed at which the rubber rubs over the ground, in any direction.
    pub fn sliding_speed_m_s(&self) -> f64 {
        self.travel_m_s.with_x(self.slip_velocity_m_s()).length()
    }

    /// How far past the tyre's peak it slides: 0 up to the peak, and 1 from three times its slip.
    pub fn slide(&self) -> f64 {
        (0.5 * (self.peak_share - 1.0)).clamp(0.0, 1.0)
    }

    /// The whole force of the ground on the wheel, in the scene.
    pub fn force_n(&self) -> DVec3 {
        self.load_direction * self.load_n
            + self.heading * self.tyre_force_n.x
            + self.load_direction.cross(self.heading) * self.tyre_force_n.y
    }
}

impl Vehicle {
    /// The number of wheels.
    pub fn wheel_count(&self) -> usize {
        self.state.wheels.len()
    }

    /// How many of them touched the ground in the last tick.
    pub fn grounded_wheel_count(&self) -> usize {
        self.contacts.iter().filter(|it| it.has_touched).count()
    }

    /// Whether a wheel touched the ground in the last tick.
    #[inline]
    pub fn is_wheel_grounded(&self, index: usize) -> bool {
        self.contacts[index].has_touched
    }

    /// What a wheel did in the last tick.
    #[inline(always)]
    pub fn wheel(&self, index: usize) -> WheelTelemetry {
        let (spec, wheel, contact) = (
            &self.spec.wheels[index],
            &self.state.wheels[index],
            &self.contacts[index],
        );
        let lifted = WheelTelemetry {
            rest_load_n: self.layout.corners[index].strut.preload_n,
            width_m: spec.width_m,
            spin_rad_s: wheel.spin_rad_s,
            tread_speed_m_s: wheel.spin_rad_s * spec.radius_m,
            compression_m: self.wheel_pose(index).lift_m,
            steer_rad: wheel.steer_rad,
            temperature_c: wheel.tread.temperature_c(),
            wear: wheel.tread.wear,
            ..WheelTelemetry::default()
        };
        if !contact.has_touched {
            return lifted;
        }
        WheelTelemetry {
            is_grounded: true,
            contact_point_m: contact.surface_point_m,
            contact_normal: contact.surface_normal,
            load_direction: contact.normal,
            heading: contact.forward,
            surface: Some(contact.surface),
            load_n: wheel.mean_load_n,
            tyre_force_n: wheel.mean_force_n,
            force_limit_n: contact.patch.force_limit_n(
                &spec.tyre,
                wheel.mean_load_n,
                self.layout.corners[index].per_rated_load_n,
            ),
            travel_m_s: wheel.travel_m_s,
            peak_share: wheel.peak_share,
            aligning_torque_nm: self.aligning_torque_nm(index),
            ..lifted
        }
    }

    /// How to draw a wheel.
    #[inline(always)]
    pub fn wheel_pose(&self, index: usize) -> WheelPose {
        let (spec, wheel, contact) = (
            &self.spec.wheels[index],
            &self.state.wheels[index],
            &self.contacts[index],
        );
        let lift_m = if contact.is_touching {
            contact.cast_m
        } else {
            wheel.compression_m
        };
        WheelPose {
            lift_m: lift_m
                .max(-spec.suspension.droop_travel_m)
                .min(spec.suspension.bump_travel_m + spec.radius_m),
            steer_rad: wheel.steer_rad,
            lean_rad: self.layout.corners[index].lean_rad,
            angle_rad: wheel.angle_rad,
            turned_rad: self.wheel_plans[index / LANE_COUNT].turned_rad.lane(index),
        }
    }

    /// Moves the last tick's contacts with the scene, after an origin shift.
    pub fn shift_contacts(&mut self, offset_m: DVec3) {
        for (contact, probe) in self.contacts.iter_mut().zip(&mut self.probes) {
            contact.point_m += offset_m;
            contact.surface_point_m += offset_m;
            probe.hub_m += offset_m;
        }
    }

    /// The trail shrinks to nothing at the tyre's peak, which is why steering goes light.
    pub(crate) fn aligning_torque_nm(&self, index: usize) -> f64 {
        let wheel = &self.state.wheels[index];
        let trail_m =
            self.spec.wheels[index].tyre.pneumatic_trail_m * (1.0 - wheel.peak_share).max(0.0);
        -wheel.mean_force_n.y * trail_m * wheel.travel_m_s.x.clamp(-1.0, 1.0)
    }

    /// The angle that a steered wheel on the centre line would have.
    pub fn steer_rad(&self) -> f64 {
        self.state.driver.steer_rad
    }

    /// Forward speed over the ground that it is on, or through the scene when in the air.
    pub fn speed_m_s(&self, body: &ChassisState) -> f64 {
        let grounds_m_s = self.contacts.iter().filter(|contact| contact.has_touched);
        let (sum_m_s, count) = grounds_m_s.fold((DVec3::ZERO, 0.0), |(sum_m_s, count), contact| {
            (sum_m_s + contact.ground_velocity_m_s, count + 1.0)
        });
        (body.velocity.linear - sum_m_s / f64::max(count, 1.0)).dot(body.forward())
    }

    /// Which assists acted.
    pub fn active_assists(&self) -> ActiveAssists {
        self.state.driver.active
    }

    /// The throttle that reached the motor, after the assists and the gearbox.
    pub fn applied_throttle(&self) -> f64 {
        self.plan.throttle
    }

    /// The pedal that reached the brakes. In an automatic reverse it is the throttle's.
    pub fn applied_brake(&self) -> f64 {
        self.plan.brake
    }

    /// Torque of the source, negative when it brakes.
    pub fn crank_torque_nm(&self) -> f64 {
        self.state.drivetrain.crank_nm
    }

    /// The redline of the source in use.
    pub fn redline_rad_s(&self) -> f64 {
        self.state.drivetrain.redline_rad_s
    }

    /// The idle speed of the source in use.
    pub fn idle_rad_s(&self) -> f64 {
        self.state.drivetrain.idle_rad_s
    }

    /// The most torque that the source is known to give.
    pub fn peak_torque_nm(&self) -> f64 {
        self.state.drivetrain.peak_nm
    }

    /// Whether the steering turns a wheel the way that it is steered.
    pub fn is_steered(&self, wheel: usize) -> bool {
        self.layout.corners[wheel].steering_ratio > 0.0
    }

    /// The share by which downforce raises the grip of the end that gains least, for each (m/s)².
    /// Negative is lift.
    pub fn downforce_grip_s2_per_m2(&self) -> f64 {
        let wheels = self.layout.corners.iter().zip(&self.spec.wheels);
        let gains = wheels.map(|(corner, wheel)| {
            // A tyre's friction falls with its load. This is the mean gain up to three times that.
            let kept = (1.0 - 3.0 * wheel.tyre.load_sensitivity).max(0.0);
            (corner.downforce_s2_per_m2 * kept).min(corner.downforce_s2_per_m2)
        });
        gains.reduce(f64::min).unwrap_or_default()
    }

    /// The most that brakes of a set torque can slow it. `None` if they all follow the load.
    pub fn fixed_braking_m_s2(&self) -> Option<f64> {
        let wheels = self.layout.corners.iter().zip(&self.spec.wheels);
        let forces_n = wheels.map(|(corner, wheel)| corner.brake_nm / wheel.radius_m);
        let is_fixed = (self.spec.wheels.iter()).any(|wheel| wheel.max_brake_nm > 0.0);
        is_fixed.then(|| forces_n.sum::<f64>() / self.spec.mass.mass_kg)
    }

    /// Crank speed less gearbox speed. Zero in neutral.
    pub fn clutch_slip_rad_s(&self) -> f64 {
        let ratio = self.spec.drivetrain.ratio(self.gear());
        let gearbox_rad_s = ratio * self.driveline.driven_rad_s(&self.state.drivetrain);
        if ratio == 0.0 {
            0.0
        } else {
            self.crank_rad_s() - gearbox_rad_s
        }
    }

    /// All the heat that the clutch has made.
    pub fn clutch_heat_j(&self) -> f64 {
        self.state.drivetrain.clutch_heat_j
    }

    /// Whether the drive is cut for a shift.
    pub fn is_shifting(&self) -> bool {
        self.state
            .drivetrain
            .gearbox
            .is_shifting(&self.spec.drivetrain)
    }

    /// Energy in the springs, the tyres, and the spin of the wheels and the vehicle's own motor.
    pub fn stored_energy_j(&self) -> f64 {
        let in_wheel_j = |(index, wheel): (usize, &WheelState)| {
            let (corner, tyre) = (&self.layout.corners[index], &self.spec.wheels[index].tyre);
            let partner_m = self.state.wheels[corner.partner].compression_m;
            corner.strut.energy_j(wheel.compression_m, partner_m)
                + self.contacts[index].patch.energy_j(
                    tyre,
                    wheel.force_n,
                    wheel.deflection_m,
                    wheel.load_n,
                )
                + 0.5 * corner.inertia_kg_m2 * wheel.spin_rad_s.powi(2)
        };
        let in_wheels_j: f64 = self.state.wheels.iter().enumerate().map(in_wheel_j).sum();
        in_wheels_j + 0.5 * self.spec.motor.inertia_kg_m2 * self.crank_rad_s().powi(2)
    }
}
