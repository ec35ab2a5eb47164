//! Wheels on obstacles and in landings, with no hull to help them.

use std::f64::consts::TAU;

use backroads_vehicle::{DifferentialKind, DriveLayout, VehicleSpec};
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::obstacles::{Obstacle, Solid};
use crate::world::{GRAVITY_M_S2, TestWorld, assert_within, car, unassisted_car};

/// From a low racer to a tall truck. `size` scales the wheels and their travel.
#[derive(Clone, Copy, Debug)]
struct Build {
    size: f64,
    travel: f64,
    frequency_hz: f64,
    wheel_count: usize,
    is_swept: bool,
    tick_hz: f64,
}

fn build() -> impl Strategy<Value = Build> {
    let wheel_count = prop::sample::select(vec![4, 4, 6, 10]);
    let tick_hz = prop::sample::select(vec![30.0, 60.0, 120.0, 240.0]);
    let parts = (
        0.9..1.7,
        0.2..0.5,
        1.2..2.2,
        wheel_count,
        any::<bool>(),
        tick_hz,
    );
    parts.prop_map(
        |(size, travel, frequency_hz, wheel_count, is_swept, tick_hz)| Build {
            size,
            travel,
            frequency_hz,
            wheel_count,
            is_swept,
            tick_hz,
        },
    )
}

impl Build {
    fn radius_m(&self) -> f64 {
        0.33 * self.size
    }

    fn spec(&self) -> VehicleSpec {
        let mut wheels = car(1.0, self.wheel_count).wheels;
        let mass_kg = 1200.0 * self.size.powi(3);
        for wheel in &mut wheels {
            wheel.position_m *= self.size;
            (wheel.radius_m, wheel.is_swept) = (self.radius_m(), self.is_swept);
            let suspension = &mut wheel.suspension;
            suspension.bump_travel_m = self.travel * self.radius_m();
            // Long travel goes with soft springs, which reach the stop under 3 g or less.
            let stiffest_hz = (2.0 * GRAVITY_M_S2 / suspension.bump_travel_m).sqrt() / TAU;
            suspension.frequency_hz = self.frequency_hz.min(stiffest_hz);
            suspension.droop_travel_m = 1.2 * suspension.bump_travel_m;
            suspension.anti_roll_n_per_m = 40.0 * mass_kg / self.wheel_count as f64;
            suspension.roll_centre_height_m = 0.1;
            suspension.anti_dive = 0.2;
        }
        let mut spec = VehicleSpec::new(mass_kg, wheels);
        spec.assists.disable_all();
        spec.chassis.drag_area_m2 = 0.0;
        spec
    }

    /// Coasting in neutral.
    fn world(&self, speed_m_s: f64) -> TestWorld {
        let mut world = TestWorld::new(self.spec(), speed_m_s);
        world.dt_s = self.tick_hz.recip();
        world.controls.ignition = false;
        world.vehicle.shift_to(0);
        world
    }

    /// Puts an obstacle of `height` radii a little ahead of every wheel.
    fn lay(
        &self,
        world: &mut TestWorld,
        obstacle: &Obstacle,
        height: f64,
        yaw_rad: f64,
        phase: f64,
    ) {
        let stride_m = world.velocity.linear.length() * world.dt_s;
        let clear_m = self.size * (1.8 + 1.2 * yaw_rad.tan().abs()) + (2.0 + phase) * stride_m;
        world.solids = (obstacle.solids(height * self.radius_m()).into_iter())
            .map(|solid| solid.placed(yaw_rad, DVec3::NEG_Z * clear_m))
            .collect();
    }
}

/// The worst of a run.
#[derive(Debug, Default)]
struct Extremes {
    /// Above the lowest energy so far.
    gain_j_per_kg: f64,
    lift_m: f64,
    tilt_rad: f64,
    rising_m_s: f64,
    compression_m: f64,
}

/// Runs until the time is up, or until the vehicle is on its side, where it would need a hull.
fn run(world: &mut TestWorld, seconds: f64) -> Extremes {
    let (mass, mut worst) = (world.vehicle.spec().mass, Extremes::default());
    let mut lowest_j = f64::MAX;
    for _ in 0..(seconds / world.dt_s) as usize {
        world.tick();
        lowest_j = lowest_j.min(world.energy_j());
        let gain_j_per_kg = (world.energy_j() - lowest_j) / mass.mass_kg;
        worst.gain_j_per_kg = worst.gain_j_per_kg.max(gain_j_per_kg);
        worst.lift_m = worst.lift_m.max(world.centre_m.y - mass.centre_m.y);
        worst.tilt_rad = (worst.tilt_rad).max(world.body().up().angle_between(DVec3::Y));
        worst.rising_m_s = worst.rising_m_s.max(world.velocity.linear.y);
        let compression_m = world.vehicle.wheel(0).compression_m;
        worst.compression_m = worst.compression_m.max(compression_m);
        if worst.tilt_rad > 1.2 {
            break;
        }
    }
    worst
}

fn single_obstacle() -> impl Strategy<Value = Obstacle> {
    Obstacle::any().prop_filter("one", |obstacle| !matches!(obstacle, Obstacle::Stairs(_)))
}

fn config() -> Config {
    let is_long = std::env::var_os("BACKROADS_LONG").is_some();
    Config {
        cases: if is_long { 8_000 } else { 400 },
        failure_persistence: None,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_coasting_vehicle_gains_no_energy_from_any_obstacle(
        build in build(), obstacle in Obstacle::any(), height in 0.05..1.2,
        speed_km_h in prop_oneof![10.0..60.0, 10.0..300.0], yaw_rad in -1.45..1.45, phase in 0.0..1.0,
    ) {
        let mut world = build.world(speed_km_h / 3.6);
        build.lay(&mut world, &obstacle, height, yaw_rad, phase);
        let worst = run(&mut world, 4.0);
        prop_assert!(worst.gain_j_per_kg < 2.0, "{worst:?}");
    }

    #[test]
    fn a_low_obstacle_at_town_speed_throws_nothing(
        build in build(), obstacle in single_obstacle(), height in prop_oneof![Just(0.4), 0.05..0.4],
        speed_km_h in 10.0..60.0, yaw_rad in prop_oneof![Just(0.0), -1.45..1.45], phase in 0.0..1.0,
    ) {
        let mut world = build.world(speed_km_h / 3.6);
        build.lay(&mut world, &obstacle, height, yaw_rad, phase);
        let worst = run(&mut world, 3.0);
        prop_assert!(worst.lift_m < 0.5 && worst.tilt_rad < 0.5, "{worst:?}");
    }

    #[test]
    fn no_wheel_steps_over_a_log_or_a_bar(
        build in build(), obstacle in prop_oneof![Just(Obstacle::Bar), Just(Obstacle::Hump(2.0))],
        speed_km_h in 10.0..300.0, yaw_rad in -0.7..0.7, phase in 0.0..1.0,
    ) {
        let mut world = build.world(speed_km_h / 3.6);
        build.lay(&mut world, &obstacle, 0.4, yaw_rad, phase);
        let worst = run(&mut world, 2.0);
        prop_assert!(worst.compression_m > 0.05 * build.radius_m(), "{worst:?}");
    }

    #[test]
    fn at_walking_pace_it_climbs_a_low_obstacle(
        build in build(), obstacle in single_obstacle(), yaw_rad in prop_oneof![Just(0.0), -1.0..1.0],
        layout in prop::sample::select(vec![DriveLayout::Front, DriveLayout::Rear, DriveLayout::All]),
    ) {
        const WALKING_M_S: f64 = 1.4;
        let mut spec = build.spec();
        spec.drivetrain.layout = if build.wheel_count == 4 { layout } else { DriveLayout::All };
        let drivetrain = &mut spec.drivetrain;
        for differential in [&mut drivetrain.front, &mut drivetrain.centre, &mut drivetrain.rear] {
            differential.kind = DifferentialKind::Locked;
        }
        spec.assists = Default::default();
        spec.motor.peak_torque_nm *= build.size.powi(4);
        let mut world = TestWorld::new(spec, WALKING_M_S);
        world.dt_s = build.tick_hz.recip();
        build.lay(&mut world, &obstacle, 0.4, yaw_rad, 0.0);
        world.watch(14.0, |world| world.controls.throttle = (WALKING_M_S - world.speed_m_s()).clamp(0.05, 1.0));
        prop_assert!(world.centre_m.z < -12.0, "{}", world.centre_m);
    }

    #[test]
    fn a_landing_does_not_bounce(
        build in build(), speed_m_s in prop_oneof![2.0..15f64, 2.0..70f64], phase in 0.0..1f64,
        forward_m_s in prop_oneof![Just(0.0), 0.0..60.0], pitch_rad in prop_oneof![Just(0f64), -0.2..0.2], roll_rad in prop_oneof![Just(0f64), -0.2..0.2],
    ) {
        let mut world = build.world(forward_m_s);
        world.rotation = DQuat::from_scaled_axis(DVec3::new(pitch_rad, 0.0, roll_rad));
        let tilt_m = build.size * (1.3 * pitch_rad.abs() + 0.8 * roll_rad.abs());
        world.centre_m.y += tilt_m + (1.0 + phase) * speed_m_s * world.dt_s;
        world.velocity.linear.y = -speed_m_s;
        let worst = run(&mut world, 3.0);
        prop_assert!(worst.rising_m_s < (0.3 * speed_m_s).clamp(1.5, 4.0), "{worst:?}");
        prop_assert!(worst.gain_j_per_kg < 2.0, "{worst:?}");
    }
}

#[test]
fn on_smooth_ground_a_swept_wheel_casts_three_rays_and_a_ray_wheel_about_one() {
    for (is_swept, most) in [(false, 1.1), (true, 3.0)] {
        for speed_m_s in [0.0, 5.0, 15.0, 40.0] {
            let mut spec = car(1200.0, 4);
            (spec.wheels.iter_mut()).for_each(|wheel| wheel.is_swept = is_swept);
            let mut world = TestWorld::new(spec, speed_m_s);
            world.controls.steering = 0.3;
            world.run(0.1);
            world.ray_count = 0;
            world.run(5.0);
            let each = world.ray_count as f64 / (4.0 * 300.0);
            assert!(each <= most, "{each} rays at {speed_m_s} m/s");
        }
    }
}

/// A point mass leaves a ramp along it, with the part of its speed that lies that way.
#[test]
fn a_ramp_is_followed_however_fast_it_is_met() {
    for (is_swept, tick_hz) in [(false, 30.0), (true, 60.0), (false, 240.0)] {
        for (speed_m_s, slope) in [(15.0, 0.5), (30.0, 0.3), (60.0, 0.15)] {
            let mut spec = unassisted_car();
            spec.chassis.drag_area_m2 = 0.0;
            (spec.wheels.iter_mut()).for_each(|wheel| wheel.is_swept = is_swept);
            let mut world = TestWorld::new(spec, speed_m_s);
            (world.dt_s, world.gravity_m_s2) = (1.0 / tick_hz, 0.1 * world.gravity_m_s2);
            world.vehicle.shift_to(0);
            (world.solids).push(Solid::prism(&[(3.0, 0.0), (1003.0, 1000.0 * slope)]));
            let mut least_m = f64::MAX;
            world.watch(0.5, |world| {
                let DVec3 { y, z, .. } = world.body().origin_m;
                least_m = least_m.min(y - (-z - 3.0) * slope);
            });
            assert!(least_m > -0.33, "{least_m} m deep at {speed_m_s} m/s");
            let along = DVec3::new(0.0, slope, -1.0).normalize();
            assert_within(world.velocity.linear.dot(along), -along.z * speed_m_s, 0.05);
        }
    }
}
