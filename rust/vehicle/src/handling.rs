//! Sums a vehicle up in the simple model that an AI driver plans with.

use backroads_base::handling::{
    DriverFeedback, GearboxState, Handling, NOMINAL_GRAVITY_M_S2, SteeringModel,
};
use backroads_base::{RigidMotion, WorldPosition};
use glam::{DQuat, DVec3};

use crate::{ChassisState, Coupling, Footprint, SkidSteering, Vehicle};

/// The mean torque between shifts, as a share of the peak.
const USABLE_TORQUE: f64 = 0.8;

impl ChassisState {
    /// Its true pose and its velocities, in a scene whose origin is at `origin_m`.
    pub fn motion(&self, origin_m: WorldPosition) -> RigidMotion {
        RigidMotion {
            position_m: origin_m + self.origin_m,
            rotation: DQuat::from_mat3(&self.basis),
            velocity_m_s: self.velocity.linear,
            spin_rad_s: self.velocity.angular,
        }
    }
}

impl Vehicle {
    /// What its driver feels at this speed. At rest, the ground is at the height `floor_m` in the
    /// vehicle's space. A puppet's wheels feel nothing.
    pub fn driver_feedback(&self, speed_m_s: f64, floor_m: f64, is_puppet: bool) -> DriverFeedback {
        let (mut grip, mut grounded, mut wheel_slip) = (0.0, 0.0, 0.0_f64);
        for index in (0..self.wheel_count()).filter(|_| !is_puppet) {
            let wheel = self.wheel(index);
            if let Some(surface) = wheel.surface {
                (grip, grounded) = (grip + surface.grip, grounded + 1.0);
                wheel_slip = wheel_slip.max(wheel.longitudinal_slip());
            }
        }
        let footprint = Footprint::new(&self.spec().wheels);
        let handling = handling_of(self, &footprint, floor_m, speed_m_s);
        let has_wheels = matches!(handling.steering, SteeringModel::Wheels { .. });
        DriverFeedback {
            handling,
            gearbox: gearbox_of(self, &footprint),
            grip: (grounded > 0.0).then(|| grip / grounded),
            // Tracks must slip to turn.
            wheel_slip: wheel_slip * f64::from(has_wheels),
        }
    }
}

fn handling_of(sim: &Vehicle, footprint: &Footprint, floor_m: f64, speed_m_s: f64) -> Handling {
    let spec = sim.spec();
    let (drivetrain, assists) = (&spec.drivetrain, &spec.assists);
    // The mean place, slip angle for each g, and friction of the steered wheels or the others.
    let axle = |is_steered: bool| {
        let wheels = spec.wheels.iter().enumerate();
        let wheels = wheels.filter(|(index, _)| sim.is_steered(*index) == is_steered);
        let (sum, count) = wheels.fold((DVec3::ZERO, 0.0), |(sum, count), (_, wheel)| {
            let tyre = &wheel.tyre;
            let figures = DVec3::new(
                wheel.position_m.z,
                tyre.stiffness.y.recip(),
                tyre.friction.min_element(),
            );
            (sum + figures, count + 1.0)
        });
        (count > 0.0).then(|| sum / count)
    };
    let rear = axle(false).unwrap_or(DVec3::new(footprint.middle_m.z, 0.06, 1.0));
    let front = axle(true).unwrap_or(rear.with_x(rear.x - 0.5 * footprint.wheelbase_m));
    let height_m = (spec.mass.centre_m.y - floor_m).max(0.01);
    let power_w = USABLE_TORQUE * sim.peak_torque_nm() * 0.7 * sim.redline_rad_s();
    Handling {
        pivot_m: DVec3::new(footprint.middle_m.x, floor_m, rear.x),
        centre_m: spec.mass.centre_m,
        wheelbase_m: (rear.x - front.x).abs().max(0.1),
        steering: match drivetrain.skid_steering {
            SkidSteering::Off => SteeringModel::Wheels {
                lock_rad: spec.chassis.max_steer_rad,
                full_rad: sim.steering_lock(speed_m_s).full_rad(),
                understeer_rad_s2_per_m: (front.y - rear.y).max(0.0) / spec.gravity_m_s2.max(1.0),
            },
            _ => SteeringModel::Tracks {
                turn_rate_rad_s: drivetrain.skid_turn_rate_rad_s,
                fade_s2_per_m2: f64::from(assists.speed_sensitive_steering)
                    * (assists.high_speed_lock.recip() - 1.0)
                    / assists.high_speed_m_s.powi(2),
                inverts_in_reverse: drivetrain.skid_inverts_in_reverse,
            },
        },
        friction: front.z.min(rear.z) * spec.gravity_m_s2 / NOMINAL_GRAVITY_M_S2,
        downforce_s2_per_m2: sim.downforce_grip_s2_per_m2(),
        fixed_braking_m_s2: sim.fixed_braking_m_s2(),
        tipping: 0.5 * footprint.track_m / height_m,
        power_w_per_kg: power_w * drivetrain.efficiency / spec.mass.mass_kg,
        top_speed_m_s: match assists.forward_limit_m_s {
            0.0 => f64::INFINITY,
            limit_m_s => limit_m_s,
        },
    }
}

fn gearbox_of(sim: &Vehicle, footprint: &Footprint) -> GearboxState {
    let (spec, gear) = (sim.spec(), sim.gear());
    let drivetrain = &spec.drivetrain;
    let gearing = [-1, 0, 1].map(|step| drivetrain.ratio(gear + step).abs() / footprint.radius_m);
    GearboxState {
        gear,
        is_automatic: drivetrain.is_automatic,
        brake_reverses: drivetrain.is_automatic && spec.assists.brake_to_reverse,
        has_clutch_pedal: drivetrain.coupling == Coupling::ManualClutch,
        gearing_rad_per_m: gearing,
        crank_rad_s: sim.crank_rad_s(),
        idle_rad_s: sim.idle_rad_s(),
        redline_rad_s: sim.redline_rad_s(),
        pull_m_s2: USABLE_TORQUE * sim.peak_torque_nm() * gearing[1] * drivetrain.efficiency
            / spec.mass.mass_kg,
    }
}
