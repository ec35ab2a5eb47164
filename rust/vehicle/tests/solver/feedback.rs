//! The torque at the steering wheel.

use backroads_vehicle::{VehicleSpec, WheelGround};
use glam::{DQuat, DVec3};

use crate::world::{TestWorld, assert_within, unassisted_car};

/// A car that runs wide at the limit, with an upright steering axis but for its caster.
fn with_geometry(caster_rad: f64, scrub_radius_m: f64) -> VehicleSpec {
    let mut spec = understeering_car();
    for wheel in &mut spec.wheels {
        let suspension = &mut wheel.suspension;
        (suspension.caster_rad, suspension.scrub_radius_m) = (caster_rad, scrub_radius_m);
        suspension.kingpin_inclination_rad = 0.0;
    }
    spec
}

fn understeering_car() -> VehicleSpec {
    let mut spec = unassisted_car();
    for wheel in &mut spec.wheels[2..] {
        wheel.tyre.friction *= 1.3;
    }
    spec
}

fn cornering(spec: VehicleSpec, steering: f64) -> TestWorld {
    let mut world = TestWorld::new(spec, 20.0);
    world.controls.steering = steering;
    world.run(1.0);
    world
}

#[test]
fn the_steering_pulls_back_to_the_centre_and_goes_light_at_the_limit() {
    let sweep = (1..=25).map(|step| cornering(understeering_car(), 0.02 * f64::from(step)));
    let pulls: Vec<f64> = sweep.map(|world| -world.vehicle.force_feedback()).collect();
    let most = pulls.iter().copied().fold(0.0, f64::max);
    assert!((0.4..0.8).contains(&most), "{pulls:.2?}");
    let lightest = pulls[5..].iter().copied().fold(1.0, f64::min);
    assert!((0.2 * most..0.85 * most).contains(&lightest), "{pulls:.2?}");
    assert!(pulls[0] > 0.0 && pulls[0] < pulls[1], "{pulls:.2?}");
}

#[test]
fn past_the_peak_only_the_casters_trail_is_left() {
    let [upright, car] = [0.0, 0.1].map(|caster_rad| {
        let mut spec = with_geometry(caster_rad, 0.0);
        // Roll would lean the steering axis too.
        spec.mass.centre_m.y = 0.0;
        cornering(spec, 0.5).vehicle
    });
    assert!(upright.steering_torque_nm().abs() < 1.0);
    let side_n = car.wheel(0).tyre_force_n.y + car.wheel(1).tyre_force_n.y;
    let load_n = car.wheel(0).load_n + car.wheel(1).load_n;
    // Turning about a leaning axis lowers the nose, so the weight helps the turn.
    let sinking_n = load_n * 0.1f64.sin() * car.steer_rad().sin();
    assert_within(
        car.steering_torque_nm(),
        -0.33 * 0.1f64.sin() * (side_n - sinking_n),
        0.05,
    );
}

#[test]
fn it_pulls_into_a_slide_of_any_angle() {
    for slide_deg in [-60.0, -20.0, -8.0, -2.0, 2.0, 8.0, 20.0, 60.0] {
        let mut world = TestWorld::new(unassisted_car(), 25.0);
        world.velocity.linear =
            DQuat::from_rotation_y(f64::to_radians(slide_deg)) * world.velocity.linear;
        world.run(0.1);
        let pull = world.vehicle.force_feedback() * slide_deg.signum();
        assert!((0.2..1.0).contains(&pull), "{pull} at {slide_deg}°");
    }
}

#[test]
fn uneven_braking_pulls_by_the_scrub_radius() {
    for scrub_m in [-0.02, 0.0, 0.05] {
        let mut spec = with_geometry(0.0, scrub_m);
        for wheel in &mut spec.wheels {
            wheel.tyre.pneumatic_trail_m = 0.0;
        }
        let mut world = TestWorld::new(spec, 25.0);
        world.vehicle.wheel_controls_mut()[0].brake_nm = 600.0;
        world.run(0.3);
        let car = &world.vehicle;
        let harder_n = car.wheel(1).tyre_force_n.x - car.wheel(0).tyre_force_n.x;
        assert!(harder_n > 1500.0, "{harder_n}");
        let error_nm = car.steering_torque_nm() - harder_n * scrub_m;
        assert!(error_nm.abs() < 3.0, "{error_nm} at {scrub_m}");
    }
}

#[test]
fn a_blow_to_one_wheel_turns_the_steering_that_way() {
    for (struck, way) in [(0, 1.0), (1, -1.0)] {
        let mut world = TestWorld::new(unassisted_car(), 20.0);
        world.run(0.5);
        assert!(world.vehicle.force_feedback().abs() < 1e-3);
        let body = world.body();
        world.vehicle.plan(&body, &world.controls, world.dt_s);
        let mut grounds = [Some(WheelGround::new(DVec3::ZERO, DVec3::Y)); 4];
        let foot_m = (body.to_scene_m(world.vehicle.spec().wheels[struck].position_m)).with_y(0.0);
        grounds[struck] = Some(WheelGround::new(foot_m, DVec3::new(0.0, 0.96, 0.28)));
        world.vehicle.advance(&body, &grounds, None);
        let kick = world.vehicle.force_feedback() * way;
        assert!((0.3..=1.0).contains(&kick), "{kick}");
    }
}

#[test]
fn the_steering_axis_changes_nothing_but_the_torque() {
    let (plain, leaning) = (with_geometry(0.0, 0.0), with_geometry(0.3, 0.1));
    assert_eq!(cornering(plain, 0.3).body(), cornering(leaning, 0.3).body());
}
