use backroads_base::SurfaceKind;
use backroads_vehicle::{AssistSpec, VehicleSpec, WheelSpec};
use glam::{DQuat, DVec3};

use crate::world::{GRAVITY_M_S2, TestWorld, assert_within, car, unassisted_car};

fn with_wheels(change: impl Fn(usize, &mut WheelSpec)) -> VehicleSpec {
    let mut spec = unassisted_car();
    spec.wheels
        .iter_mut()
        .enumerate()
        .for_each(|(index, wheel)| change(index, wheel));
    spec
}

/// The lean of a braked car under a steady sideways or lengthwise pull, about that pull's axis.
fn lean_rad(spec: VehicleSpec, pull_m_s2: DVec3) -> f64 {
    let mut world = TestWorld::new(spec, 0.0);
    world.gravity_m_s2 += pull_m_s2;
    world.controls.brake = 1.0;
    world.run(8.0);
    (world.rotation * DVec3::Y)
        .dot(pull_m_s2.normalize())
        .asin()
}

const HEIGHT_M: f64 = 0.48;
const RATE_N_PER_M: f64 = 300.0 * (std::f64::consts::TAU * 1.6) * (std::f64::consts::TAU * 1.6);

#[test]
fn anti_roll_bars_add_twice_their_rate_to_the_springs_in_roll() {
    let spec = with_wheels(|_, wheel| wheel.suspension.anti_roll_n_per_m = 15_000.0);
    let stiffness_nm = (RATE_N_PER_M + 30_000.0) * 1.6 * 1.6 - 1200.0 * GRAVITY_M_S2 * HEIGHT_M;
    assert_within(
        lean_rad(spec, DVec3::X * 2.0),
        1200.0 * 2.0 * HEIGHT_M / stiffness_nm,
        0.01,
    );
}

#[test]
fn a_roll_centre_halfway_up_halves_the_roll_and_half_anti_dive_halves_the_dive() {
    let raised = with_wheels(|_, wheel| wheel.suspension.roll_centre_height_m = HEIGHT_M / 2.0);
    assert_within(
        lean_rad(raised, DVec3::X * 2.0),
        0.5 * lean_rad(unassisted_car(), DVec3::X * 2.0),
        0.1,
    );
    let linked = with_wheels(|_, wheel| wheel.suspension.anti_dive = 0.5);
    assert_within(
        lean_rad(linked, DVec3::NEG_Z * 2.0),
        0.5 * lean_rad(unassisted_car(), DVec3::NEG_Z * 2.0),
        0.1,
    );
}

#[test]
fn a_front_bar_adds_understeer_through_load_sensitivity() {
    let yaw_rad_s = |barred_axle: usize, load_sensitivity: f64| {
        let spec = with_wheels(|index, wheel| {
            wheel.tyre.load_sensitivity = load_sensitivity;
            wheel.suspension.anti_roll_n_per_m = if index / 2 == barred_axle {
                30_000.0
            } else {
                0.0
            };
        });
        let mut world = TestWorld::new(spec, 20.0);
        world.vehicle.shift_to(0);
        world.controls.steering = 0.06;
        world.run(2.5);
        world.velocity.angular.y
    };
    assert!(yaw_rad_s(0, 0.2) < 0.95 * yaw_rad_s(1, 0.2));
    assert_within(yaw_rad_s(0, 0.0), yaw_rad_s(1, 0.0), 0.02);
}

#[test]
fn toe_in_and_negative_camber_both_push_towards_the_middle() {
    let left_front_share = |spec: VehicleSpec| {
        let mut world = TestWorld::new(spec, 20.0);
        world.run(1.0);
        let wheel = world.vehicle.wheel(0);
        wheel.tyre_force_n.y / wheel.load_n
    };
    assert_within(
        left_front_share(with_wheels(|_, wheel| wheel.suspension.toe_rad = 0.002)),
        -16.0 * 0.002,
        0.03,
    );
    assert_within(
        left_front_share(with_wheels(|_, wheel| wheel.suspension.camber_rad = -0.04)),
        -0.8 * 0.04,
        0.03,
    );
}

#[test]
fn downforce_loads_its_own_axle_with_the_square_of_speed() {
    let mut spec = with_wheels(|_, wheel| wheel.tyre.rolling_resistance = 0.0);
    (spec.chassis.drag_area_m2, spec.chassis.rear_downforce_m2) = (0.0, 1.0);
    let mut world = TestWorld::new(spec, 40.0);
    world.vehicle.shift_to(0);
    world.run(3.0);
    let gained_n = |index: usize| 2.0 * (world.vehicle.wheel(index).load_n - 300.0 * GRAVITY_M_S2);
    assert_within(gained_n(2), 0.5 * 1.225 * 40.0 * 40.0, 0.02);
    assert!(gained_n(0).abs() < 20.0);
}

#[test]
fn a_force_cap_limits_the_load_of_a_landing() {
    let mut world = TestWorld::new(
        with_wheels(|_, wheel| wheel.suspension.max_force_n = 8000.0),
        0.0,
    );
    world.centre_m.y += 0.6;
    let mut most_n = 0f64;
    world.watch(2.0, |world| {
        most_n = most_n.max(world.vehicle.wheel(0).load_n)
    });
    assert_within(most_n, 8000.0, 1e-6);
}

#[test]
fn with_no_friction_it_glides_like_a_hovercraft_while_its_wheels_spin_up() {
    let mut spec = with_wheels(|_, wheel| wheel.tyre.friction *= 0.0);
    spec.chassis.drag_area_m2 = 0.0;
    let mut world = TestWorld::new(spec, 0.0);
    (world.velocity.linear.x, world.controls.throttle) = (3.0, 1.0);
    world.run(2.0);
    assert!(
        world
            .velocity
            .linear
            .with_y(0.0)
            .abs_diff_eq(DVec3::X * 3.0, 1e-6)
    );
    assert!(world.vehicle.wheel(2).spin_rad_s > 40.0);
}

#[test]
fn a_burnout_heats_and_wears_only_tyres_that_ask_for_it() {
    let mut spec = with_wheels(|index, wheel| wheel.tyre.has_heat_and_wear = index == 2);
    spec.motor.peak_torque_nm = 700.0;
    spec.drivetrain.is_automatic = false;
    spec.drivetrain.rear.kind = backroads_vehicle::DifferentialKind::Locked;
    let mut world = TestWorld::new(spec, 0.0);
    world.vehicle.wheel_controls_mut()[..2]
        .iter_mut()
        .for_each(|wheel| (wheel.brake_nm, wheel.grip) = (9000.0, 3.0));
    world.controls.throttle = 1.0;
    world.run(5.0);
    let (hot, plain) = (world.vehicle.wheel(2), world.vehicle.wheel(3));
    assert!(hot.temperature_c > 80.0 && hot.wear > 0.002, "{hot:?}");
    assert_eq!((plain.temperature_c, plain.wear), (20.0, 0.0));
}

/// The worst rear slip angle of a tail-happy car on a slippery road.
fn worst_slip_deg(steering: f64, kick_rad_s: f64, assist: impl Fn(&mut AssistSpec)) -> f64 {
    let mut spec =
        with_wheels(|index, wheel| wheel.tyre.friction.y *= if index < 2 { 1.0 } else { 0.9 });
    assist(&mut spec.assists);
    let mut world = TestWorld::new(spec, 28.0);
    world.surface = SurfaceKind::Wood.surface();
    (world.controls.steering, world.velocity.angular.y) = (steering, kick_rad_s);
    let mut worst_rad = 0f64;
    world.watch(4.0, |world| {
        worst_rad = worst_rad.max(world.vehicle.wheel(3).slip_angle_rad().abs())
    });
    worst_rad.to_degrees()
}

#[test]
fn stability_control_catches_a_turn_that_spins_the_car_without_it() {
    assert!(worst_slip_deg(0.06, 0.0, |_| {}) > 45.0);
    assert!(worst_slip_deg(0.06, 0.0, |assists| assists.stability_control = true) < 12.0);
}

#[test]
fn countersteer_catches_a_kick_that_spins_the_car_without_it() {
    assert!(worst_slip_deg(0.0, 1.0, |_| {}) > 45.0);
    let with = worst_slip_deg(0.0, 1.0, |assists| {
        (assists.countersteer, assists.countersteer_gain) = (true, 1.0)
    });
    assert!(with < 25.0, "{with}");
}

#[test]
fn the_steering_assist_keeps_to_its_rates_and_cuts_the_lock_at_speed() {
    let lock_rad = 35f64.to_radians();
    let mut world = TestWorld::new(car(1200.0, 4), 0.0);
    world.controls.steering = 1.0;
    world.run(0.2);
    assert_within(world.vehicle.steer_rad(), 0.2 * 3.5 * lock_rad, 0.001);
    world.controls.steering = 0.0;
    world.run(0.1);
    assert_within(
        world.vehicle.steer_rad(),
        (0.7 - 0.1 * 6.0) * lock_rad,
        0.001,
    );

    let mut spec = unassisted_car();
    spec.assists.speed_sensitive_steering = true;
    spec.chassis.drag_area_m2 = 0.0;
    let mut world = TestWorld::new(spec, 40.0);
    world.vehicle.shift_to(0);
    world.run(0.1);
    world.controls.steering = 0.5;
    world.tick();
    assert_within(world.vehicle.steer_rad(), 0.5 * 0.06 * lock_rad, 0.001);
}

#[test]
fn only_air_control_levels_a_flying_car() {
    for is_on in [false, true] {
        let mut spec = car(1200.0, 4);
        spec.assists.air_control = is_on;
        let mut world = TestWorld::new(spec, 0.0);
        (world.centre_m.y, world.rotation) = (100.0, DQuat::from_rotation_z(0.8));
        world.run(3.0);
        let tilt_rad = (world.rotation * DVec3::Y).angle_between(DVec3::Y);
        assert!(
            (tilt_rad - if is_on { 0.0 } else { 0.8 }).abs() < 0.02,
            "{tilt_rad}"
        );
    }
}

#[test]
fn automatic_brakes_reach_the_tyres_limit_under_downforce() {
    let used = |speed_m_s: f64, pedal: f64| {
        let mut world = TestWorld::new(crate::cornering::formula_car(), speed_m_s);
        world.vehicle.shift_to(0);
        world.run(0.5);
        world.controls.brake = pedal;
        world.run(0.25);
        let wheel = world.vehicle.wheel(0);
        -wheel.tyre_force_n.x / wheel.force_limit_n.x
    };
    for speed_m_s in [20.0, 50.0, 80.0, 110.0] {
        assert!(used(speed_m_s, 1.0) > 0.95, "at {speed_m_s}");
        assert_within(used(speed_m_s, 0.4), used(20.0, 0.4), 0.25);
    }
}
