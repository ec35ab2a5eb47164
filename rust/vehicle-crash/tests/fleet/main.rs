//! Whole crashes, checked against the laws of impact.

mod world;

use backroads_base::{RigidMotion, Spatial};
use backroads_replication::{CrashReports, PlaybackFrame};
use backroads_vehicle::{ChassisState, RayHit, VehicleSpec, WheelSpec};
use backroads_vehicle_crash::upright_pose;
use glam::{DAffine3, DQuat, DVec3};
use world::{CAR_M, DT_S, TestBody, TestWorld, shapes};

/// Speeds, each at several phases of the tick.
fn approaches() -> impl Iterator<Item = (f64, f64)> {
    let phases = |speed_m_s: f64| (0..5).map(move |step| (speed_m_s, 0.2 * f64::from(step)));
    [15.0, 40.0, 90.0, 200.0].into_iter().flat_map(phases)
}

#[test]
fn a_thin_wall_stops_a_car_at_any_speed_with_one_blow_of_that_speed() {
    for (speed_m_s, phase) in approaches() {
        let face_m = CAR_M.z / 2.0 + (6.0 + phase) * speed_m_s * DT_S;
        let wall = TestBody::block(
            DVec3::new(20.0, 4.0, 0.05),
            DVec3::Z * (face_m + 0.025),
            0.0,
        );
        let mut world = TestWorld::new([TestBody::car(0.0, speed_m_s, 1200.0), wall]);
        world.run(12);
        let (car, case) = (&mut world.bodies[0], format!("{speed_m_s} m/s at {phase}"));
        assert!(
            (car.position_m.z + CAR_M.z / 2.0 - face_m).abs() < 0.04,
            "{case}"
        );
        assert!(car.velocity.linear.length() < 0.1, "{case}");
        let impacts = car.impacts();
        assert_eq!(impacts.len(), 1, "{case}");
        assert!((impacts[0].speed_m_s - speed_m_s).abs() < 0.01, "{case}");
        assert_eq!(impacts[0].other, 2);
    }
}

#[test]
fn two_cars_keep_their_momentum_and_end_at_one_speed() {
    for (speed_m_s, phase) in approaches() {
        let apart_m = CAR_M.z + (3.0 + phase) * (speed_m_s + 10.0) * DT_S;
        let mut world = TestWorld::new([
            TestBody::car(0.0, speed_m_s, 1000.0),
            TestBody::car(apart_m, -10.0, 3000.0),
        ]);
        world.run(10);
        let common_m_s = (1000.0 * speed_m_s - 3000.0 * 10.0) / 4000.0;
        assert!(world.bodies[1].position_m.z - world.bodies[0].position_m.z > CAR_M.z - 0.04);
        for (car, other) in world.bodies.iter_mut().zip([2, 1]) {
            assert!(
                (car.velocity.linear.z - common_m_s).abs() < 0.1,
                "{speed_m_s} m/s"
            );
            assert_eq!(
                Vec::from_iter(car.impacts().iter().map(|it| it.other)),
                [other]
            );
        }
    }
}

#[test]
fn a_cone_does_not_slow_a_car_but_a_crate_behind_it_takes_its_share() {
    let block = |z_m, mass_kg| TestBody::block(DVec3::ONE, DVec3::Z * z_m, mass_kg);
    let car = TestBody::car(0.0, 40.0, 1200.0);
    let mut world = TestWorld::new([car, block(5.0, 5.0), block(10.0, 400.0)]);
    world.run(8);
    assert_eq!(world.bodies[0].velocity.linear.z, 40.0);
    world.run(10);
    for body in [&world.bodies[0], &world.bodies[2]] {
        assert!((body.velocity.linear.z - 30.0).abs() < 0.1);
    }
}

#[test]
fn an_open_road_costs_a_few_queries_a_second_and_a_slow_car_none() {
    for (speed_m_s, most) in [(50.0, 4), (8.0, 0)] {
        let mut world = TestWorld::new([TestBody::car(0.0, speed_m_s, 1200.0)]);
        world.run(60);
        assert!(
            (most / 2..=most).contains(&world.query_count),
            "{}",
            world.query_count
        );
    }
}

/// Shows the second body as another peer's vehicle that stands still, for one tick.
fn show_remote(world: &mut TestWorld, stream: u16, reports: CrashReports) {
    let (sim, monitor) = world.bodies[1].vehicle.as_mut().unwrap();
    sim.become_puppet(Spatial::default());
    monitor.link_as_remote(&PlaybackFrame {
        time_s: 0.0,
        motion: RigidMotion::default(),
        cockpit: Default::default(),
        is_jump: false,
        stream,
        reports,
        sent_velocities: [DVec3::ZERO; 2],
    });
}

fn local_reports(world: &mut TestWorld, stream: u16) -> CrashReports {
    (world.bodies[0].vehicle.as_mut().unwrap().1).link_as_local(stream)
}

#[test]
fn a_blow_that_one_peer_sees_is_taken_once_by_the_other_and_keeps_momentum() {
    let (rammer, parked) = (
        |z_m, it| TestBody::car(z_m, it, 1000.0),
        || TestBody::car(4.4, 0.0, 3000.0),
    );
    let mut seeing = TestWorld::new([rammer(0.0, 20.0), parked()]);
    local_reports(&mut seeing, 1);
    show_remote(&mut seeing, 2, CrashReports::default());
    seeing.tick();
    let (reports, lost_m_s) = (
        local_reports(&mut seeing, 1),
        20.0 - seeing.bodies[0].velocity.linear.z,
    );
    assert!(lost_m_s > 5.0);

    let mut told = TestWorld::new([parked(), rammer(-10.0, 0.0)]);
    local_reports(&mut told, 2);
    for _ in 0..3 {
        show_remote(&mut told, 1, reports);
        told.tick();
        assert!((3000.0 * told.bodies[0].velocity.linear.z - 1000.0 * lost_m_s).abs() < 0.1);
    }
}

#[test]
fn an_upturned_car_beside_a_wall_is_stood_clear_of_it_with_its_heading() {
    let wheel = |index: u8| WheelSpec {
        position_m: DVec3::new(
            [-0.8, 0.8][usize::from(index % 2)],
            0.33,
            [-1.3, 1.3][usize::from(index / 2)],
        ),
        ..WheelSpec::default()
    };
    let spec = VehicleSpec::new(1200.0, (0..4).map(wheel).collect());
    // The ground, and a wall at x = 0.5.
    let mut cast = |from_m: DVec3, along_m: DVec3| {
        let hits = [(DVec3::Y, 0.0), (DVec3::NEG_X, -0.5)].map(|(normal, level_m)| {
            let share = (level_m - normal.dot(from_m)) / normal.dot(along_m);
            let (point_m, collider) = (from_m + along_m * share, 0);
            (0.0..=1.0).contains(&share).then_some(RayHit {
                point_m,
                normal,
                collider,
            })
        });
        hits.into_iter().flatten().next()
    };
    for roll_rad in [1.5, 2.0, 3.1] {
        let pose = DAffine3::from_rotation_translation(DQuat::from_rotation_z(roll_rad), DVec3::Y);
        let chassis = ChassisState {
            gravity_m_s2: DVec3::NEG_Y,
            ..ChassisState::new(pose, Spatial::default(), false)
        };
        let stood = upright_pose(&spec, &chassis, &shapes(1, CAR_M), &mut cast, |_| true);
        assert!(stood.matrix3.abs_diff_eq(DAffine3::IDENTITY.matrix3, 1e-9));
        assert!((0.0..0.1).contains(&stood.translation.y));
        assert!((0.2..0.5).contains(&(stood.translation.x + CAR_M.x / 2.0)));
    }
}
