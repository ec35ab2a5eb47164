//! What `save_state` returns, through to a vehicle that drives on from it.
//!
//! The first byte chooses the vehicle, and the rest are the numbers.

use backroads_vehicle::{
    Body, Controls, Coupling, DifferentialKind, DriveLayout, Ground, SavedState, SkidSteering,
    Spatial, Vehicle, VehicleSpec, WheelSpec,
};
use glam::{DAffine3, DVec3};

const KIND_COUNT: u8 = 4;
const TICK_S: f64 = 1.0 / 60.0;

fn vehicle(kind: u8) -> Vehicle {
    let wheel = |index: u8| WheelSpec {
        position_m: DVec3::new(
            1.6 * f64::from(index % 2) - 0.8,
            0.33,
            2.6 * f64::from(index / 2) - 1.3,
        ),
        ..WheelSpec::default()
    };
    let wheel_count = if kind == 3 { 6 } else { 4 };
    let mut spec = VehicleSpec::new(1200.0, (0..wheel_count).map(wheel).collect());
    let drivetrain = &mut spec.drivetrain;
    match kind {
        1 => {
            (drivetrain.layout, drivetrain.coupling) = (DriveLayout::All, Coupling::ManualClutch);
            drivetrain.rear.kind = DifferentialKind::LimitedSlip;
            drivetrain.centre.kind = DifferentialKind::Viscous;
        }
        2 => drivetrain.coupling = Coupling::TorqueConverter,
        3 => drivetrain.skid_steering = SkidSteering::DoubleDifferential,
        _ => {}
    }
    Vehicle::new(spec)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |kind| {
        let mut vehicle = vehicle(kind);
        let speed_m_s = 8.0 * f64::from(kind);
        vehicle.restart_at(speed_m_s);
        let header = SavedState {
            pose: DAffine3::IDENTITY,
            velocity: Spatial {
                linear: DVec3::NEG_Z * speed_m_s,
                angular: DVec3::ZERO,
            },
            controls: Controls {
                throttle: 0.5,
                steering: 0.2,
                ..Controls::default()
            },
        };
        drive(&mut vehicle, &header);
        let numbers = header.to_numbers(&vehicle).into_iter();
        std::iter::once(kind).chain(numbers.flat_map(f64::to_le_bytes))
    };
    (0..KIND_COUNT).map(|kind| seed(kind).collect()).collect()
}

pub fn check(input: &[u8]) -> bool {
    let Some((kind, rest)) = input.split_first() else {
        return false;
    };
    let numbers = rest.as_chunks().0.iter().copied().map(f64::from_le_bytes);
    let numbers: Vec<_> = numbers.collect();
    let mut vehicle = vehicle(kind % KIND_COUNT);
    let before = vehicle.state().clone();
    let Ok(saved) = SavedState::restore(&numbers, &mut vehicle) else {
        assert_eq!(vehicle.state(), &before, "a refusal changes nothing");
        return false;
    };
    let restored = vehicle.state().clone();
    let again = SavedState::restore(&saved.to_numbers(&vehicle), &mut vehicle);
    assert_eq!((again, vehicle.state()), (Ok(saved), &restored));
    drive(&mut vehicle, &saved);
    true
}

/// A few ticks with the chassis held at its velocity, over ground that faces its floor.
fn drive(vehicle: &mut Vehicle, saved: &SavedState) {
    let body = Body {
        origin_m: DVec3::ZERO,
        basis: saved.pose.matrix3,
        velocity: saved.velocity,
        gravity_m_s2: DVec3::NEG_Y * 9.8,
        is_held: false,
    };
    let ground = Ground::new(DVec3::ZERO, body.basis.y_axis.normalize());
    let grounds = vec![Some(ground); vehicle.wheel_count()];
    for _ in 0..4 {
        let before = vehicle.state().clone();
        vehicle.plan(&body, &saved.controls, TICK_S);
        let push = vehicle.advance(&body, &grounds, None);
        // A wild state may overflow. The node then reports it and starts afresh, if it can see it.
        if !(push.linear.as_vec3().is_finite() && push.angular.as_vec3().is_finite()) {
            return;
        }
        let is_finite = before.to_numbers().iter().all(|it| it.is_finite());
        assert!(is_finite, "the forces hide an overflow in {before:?}");
    }
}
