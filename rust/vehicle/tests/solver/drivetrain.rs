use backroads_base::units::RAD_S_PER_RPM;
use backroads_base::{CrankDemand, CrankOutput, SurfaceKind, TorqueSource};
use backroads_vehicle::{
    Coupling, DifferentialKind, DriveLayout, MotorKind, SkidSteering, VehicleSpec,
};
use glam::DVec3;

use crate::world::{GRAVITY_M_S2, TestWorld, assert_within, car, unassisted_car};

/// A V8 that answers a tick late, varies by ±35% from tick to tick, starts on a starter and stalls.
#[derive(Default)]
struct LateEngine {
    last: CrankDemand,
    phase_rad: f64,
}

impl TorqueSource for LateEngine {
    fn tick(&mut self, demand: CrankDemand) -> CrankOutput {
        let CrankDemand {
            throttle,
            speed_rad_s,
            ..
        } = std::mem::replace(&mut self.last, demand);
        self.phase_rad += 2.4;
        let rpm = speed_rad_s / RAD_S_PER_RPM;
        let opening = throttle.max(0.06 + (800.0 - rpm) / 3000.0).clamp(0.0, 1.0);
        let fired_nm = match rpm {
            ..350.0 => 80.0,
            6500.0.. => 0.0,
            _ => {
                680.0
                    * opening
                    * (0.6 + rpm / 8000.0).min(1.0)
                    * (1.0 + 0.35 * self.phase_rad.sin())
            }
        };
        CrankOutput {
            torque_nm: fired_nm - 20.0 - 0.1 * speed_rad_s,
            at_speed_rad_s: speed_rad_s,
            slope_nm_per_rad_s: -0.1,
            inertia_kg_m2: 0.25,
            idle_rad_s: 800.0 * RAD_S_PER_RPM,
            redline_rad_s: 6500.0 * RAD_S_PER_RPM,
        }
    }
}

fn with_late_engine(coupling: Coupling, dt_s: f64) -> TestWorld {
    let mut spec = car(1450.0, 4);
    spec.drivetrain.coupling = coupling;
    let mut world = TestWorld::new(spec, 0.0);
    world.source = Some(Box::new(LateEngine::default()));
    world.vehicle.set_crank_rad_s(0.0);
    world.dt_s = dt_s;
    world
}

#[test]
fn a_late_lumpy_engine_starts_idles_pulls_through_the_gears_and_survives_a_hard_stop() {
    for coupling in [Coupling::AutomaticClutch, Coupling::TorqueConverter] {
        for dt_s in [1.0 / 30.0, 1.0 / 60.0, 1.0 / 240.0] {
            let mut world = with_late_engine(coupling, dt_s);
            world.run(3.0);
            assert_within(world.rpm(), 800.0, 0.15);
            assert!(world.centre_m.z.abs() < 0.02, "crept to {}", world.centre_m);

            world.controls.throttle = 1.0;
            let (mut gears, mut lowest_rpm, mut worst_slide) = (vec![1], f64::MAX, 0f64);
            world.watch(12.0, |world| {
                gears.push(world.vehicle.gear());
                lowest_rpm = lowest_rpm.min(world.rpm());
                if world.speed_m_s() > 8.0 {
                    worst_slide = worst_slide.max(world.vehicle.wheel(2).slide());
                }
            });
            gears.dedup();
            assert!(gears.is_sorted() && gears.len() >= 4, "{gears:?}");
            assert!(
                world.speed_m_s() > 45.0,
                "{coupling:?}: {}",
                world.speed_m_s()
            );
            assert_eq!(worst_slide, 0.0, "{coupling:?} at {dt_s}");

            (
                world.controls.throttle,
                world.controls.brake,
                world.controls.handbrake,
            ) = (0.0, 1.0, 0.1);
            world.watch(9.0, |world| lowest_rpm = lowest_rpm.min(world.rpm()));
            assert!(lowest_rpm > 550.0, "{coupling:?}: fell to {lowest_rpm} rpm");
            assert_eq!(world.vehicle.gear(), 1);
        }
    }
}

#[test]
fn a_late_lumpy_engine_does_not_shake_the_clutch_loose_at_a_cruise() {
    let mut world = with_late_engine(Coupling::AutomaticClutch, 1.0 / 60.0);
    world.controls.throttle = 0.3;
    world.run(40.0);
    world.watch(5.0, |world| {
        assert!(world.vehicle.clutch_slip_rad_s().abs() < 0.01)
    });
}

#[test]
fn a_manual_clutch_stalls_the_engine_which_restarts_when_it_is_opened() {
    let mut spec = unassisted_car();
    spec.drivetrain.coupling = Coupling::ManualClutch;
    let mut world = TestWorld::new(spec, 0.0);
    world.controls.brake = 1.0;
    world.run(2.0);
    assert!(world.rpm().abs() < 1.0, "{}", world.rpm());
    world.controls.clutch = 1.0;
    world.run(2.0);
    assert_within(world.rpm(), 850.0, 0.01);
}

#[test]
fn the_limiter_holds_the_redline_at_any_tick_rate() {
    for dt_s in [1.0 / 30.0, 1.0 / 240.0] {
        let mut world = TestWorld::new(unassisted_car(), 0.0);
        world.vehicle.shift_to(0);
        (world.dt_s, world.controls.throttle) = (dt_s, 1.0);
        world.watch(2.0, |world| assert!(world.rpm() < 6510.0));
        assert_within(world.rpm(), 6500.0, 0.002);
    }
}

#[test]
fn reverse_ends_at_the_rev_limit_or_at_its_speed_limit() {
    let at_redline_m_s = 6500.0 * RAD_S_PER_RPM / (3.4 * 3.7) * 0.33;
    for (limit_m_s, expected_m_s, share) in [(0.0, at_redline_m_s, 0.01), (5.5, 5.5, 0.05)] {
        let mut spec = car(1200.0, 4);
        spec.assists.reverse_limit_m_s = limit_m_s;
        let mut world = TestWorld::new(spec, 0.0);
        world.controls.brake = 1.0;
        world.run(12.0);
        assert_within(-world.speed_m_s(), expected_m_s, share);
    }
}

#[test]
fn a_forward_speed_limit_holds() {
    let mut spec = car(1200.0, 4);
    spec.assists.forward_limit_m_s = 27.8;
    let mut world = TestWorld::new(spec, 0.0);
    world.controls.throttle = 1.0;
    world.watch(20.0, |world| assert!(world.speed_m_s() < 28.0));
    assert_within(world.speed_m_s(), 27.8, 0.01);
    assert!(world.vehicle.active_assists().speed_limiter);
}

#[test]
fn tapping_the_throttle_does_not_make_the_gearbox_hunt() {
    let mut world = TestWorld::new(car(1200.0, 4), 25.0);
    let (mut gears, mut tick) = (Vec::new(), 0);
    world.watch(30.0, |world| {
        tick += 1;
        if tick % 15 == 0 {
            world.controls.throttle = f64::from(world.speed_m_s() < 25.0);
        }
        gears.push(world.vehicle.gear());
    });
    gears.dedup();
    assert!(gears.len() <= 4, "{gears:?}");
}

#[test]
fn a_stalled_converter_multiplies_torque_and_an_idling_one_creeps() {
    let mut spec = unassisted_car();
    spec.drivetrain.coupling = Coupling::TorqueConverter;
    (spec.drivetrain.efficiency, spec.drivetrain.final_drive) = (1.0, 1.0);
    spec.drivetrain.layout = DriveLayout::Front;
    spec.wheels
        .iter_mut()
        .for_each(|wheel| wheel.tyre.rolling_resistance = 0.0);
    let mut world = TestWorld::new(spec, 0.0);
    world.run(10.0);
    assert!(world.speed_m_s() > 0.5, "{}", world.speed_m_s());

    let mut spec = world.vehicle.spec().clone();
    spec.motor.peak_torque_nm = 100.0;
    let mut world = TestWorld::new(spec, 0.0);
    (world.controls.throttle, world.controls.handbrake) = (1.0, 1.0);
    world.run(5.0);
    let pull_n = world.vehicle.wheel(0).tyre_force_n.x + world.vehicle.wheel(1).tyre_force_n.x;
    assert_within(
        pull_n * 0.33,
        2.0 * 3.4 * world.vehicle.crank_torque_nm(),
        0.01,
    );
    assert_within(world.rpm(), 0.4 * 6500.0, 0.05);
}

#[test]
fn an_electric_motor_pulls_from_rest_and_then_holds_its_power() {
    let mut spec = unassisted_car();
    (
        spec.motor.kind,
        spec.motor.peak_torque_nm,
        spec.motor.peak_power_w,
    ) = (MotorKind::Electric, 200.0, 60_000.0);
    (spec.motor.redline_rpm, spec.drivetrain.forward_ratios) = (15_000.0, vec![2.0]);
    let mut world = TestWorld::new(spec, 0.0);
    world.run(1.0);
    assert_eq!(world.rpm(), 0.0);
    world.controls.throttle = 1.0;
    world.run(0.5);
    assert_within(world.vehicle.crank_torque_nm(), 200.0, 0.001);
    world.run(9.0);
    assert_within(
        world.vehicle.crank_torque_nm() * world.vehicle.crank_rad_s(),
        60_000.0,
        0.005,
    );
}

#[test]
fn open_differentials_share_a_six_by_sixs_torque_as_they_are_told() {
    let mut spec = car(6000.0, 6);
    (spec.drivetrain.layout, spec.drivetrain.front_share) = (DriveLayout::All, 0.2);
    spec.wheels
        .iter_mut()
        .for_each(|wheel| (wheel.tyre.rolling_resistance, wheel.inertia_kg_m2) = (0.0, 0.3));
    let mut world = TestWorld::new(spec, 0.0);
    world.controls.throttle = 1.0;
    world.run(3.0);
    let pulls_n: Vec<f64> = (0..6)
        .map(|index| world.vehicle.wheel(index).tyre_force_n.x)
        .collect();
    for (pull_n, share) in pulls_n.iter().zip([0.1, 0.1, 0.2, 0.2, 0.2, 0.2]) {
        assert_within(pull_n / pulls_n.iter().sum::<f64>(), share, 0.01);
    }
}

#[test]
fn locked_differentials_turn_every_wheel_as_one_in_a_bend() {
    let mut spec = car(6000.0, 6);
    let drivetrain = &mut spec.drivetrain;
    drivetrain.layout = DriveLayout::All;
    for differential in [
        &mut drivetrain.front,
        &mut drivetrain.centre,
        &mut drivetrain.rear,
    ] {
        differential.kind = DifferentialKind::Locked;
    }
    let mut world = TestWorld::new(spec, 5.0);
    (world.controls.throttle, world.controls.steering) = (0.6, 0.5);
    world.run(4.0);
    for index in 1..6 {
        assert_within(
            world.vehicle.wheel(index).spin_rad_s,
            world.vehicle.wheel(0).spin_rad_s,
            0.001,
        );
    }
}

#[test]
fn traction_control_keeps_the_tyres_at_their_peak_on_snow() {
    let launch = |is_on: bool| {
        let mut spec = car(1200.0, 4);
        spec.assists.traction_control = is_on;
        let mut world = TestWorld::new(spec, 0.0);
        (world.surface, world.controls.throttle) = (SurfaceKind::Snow.surface(), 1.0);
        world.run(6.0);
        (
            world.speed_m_s(),
            world.vehicle.wheel(2).slide(),
            world.vehicle.active_assists().traction_control,
        )
    };
    let (with, without) = (launch(true), launch(false));
    assert!(with.0 > 1.05 * without.0, "{with:?} against {without:?}");
    assert_eq!(
        (with.1, with.2, without.1, without.2),
        (0.0, true, 1.0, false)
    );
}

#[test]
fn auto_hold_parks_on_a_steep_hill_and_starts_without_rolling_back() {
    let mut world = TestWorld::new(car(1200.0, 4), 0.0);
    world.gravity_m_s2 = DVec3::new(0.0, -0.966, 0.259) * GRAVITY_M_S2;
    world.run(5.0);
    assert!(world.vehicle.may_sleep() && world.vehicle.active_assists().auto_hold);
    let parked_m = world.centre_m.z;
    world.controls.throttle = 1.0;
    world.watch(3.0, |world| assert!(world.centre_m.z < parked_m + 0.1));
    assert!(world.speed_m_s() > 3.0, "{}", world.speed_m_s());
}

fn carrier(skid_steering: SkidSteering) -> VehicleSpec {
    let mut spec = car(3000.0, 10);
    spec.drivetrain.skid_steering = skid_steering;
    spec.assists.forward_limit_m_s = 5.0;
    spec.assists.reverse_limit_m_s = 5.0;
    spec.motor.peak_torque_nm = 900.0;
    spec.wheels
        .iter_mut()
        .for_each(|wheel| wheel.tyre.friction.y = 0.6);
    spec
}

#[test]
fn tracks_pivot_on_the_spot_unless_they_steer_by_braking() {
    for (mode, pivots) in [
        (SkidSteering::DoubleDifferential, true),
        (SkidSteering::Direct, true),
        (SkidSteering::BrakedDifferential, false),
    ] {
        let mut world = TestWorld::new(carrier(mode), 0.0);
        world.controls.steering = 1.0;
        world.run(4.0);
        let yaw_rad_s = world.velocity.angular.y;
        assert!(
            if pivots {
                (0.3..1.2).contains(&yaw_rad_s)
            } else {
                yaw_rad_s.abs() < 0.001
            },
            "{mode:?}: {yaw_rad_s}"
        );
        assert!(
            world.centre_m.with_y(0.0).length() < 0.2,
            "{mode:?}: {}",
            world.centre_m
        );
    }
}

#[test]
fn tracks_turn_together_and_steer_like_a_car_both_ways() {
    for mode in [
        SkidSteering::DoubleDifferential,
        SkidSteering::Direct,
        SkidSteering::BrakedDifferential,
    ] {
        for (throttle, brake, way) in [(1.0, 0.0, 1.0), (0.0, 1.0, -1.0)] {
            let mut world = TestWorld::new(carrier(mode), 0.0);
            (world.controls.throttle, world.controls.brake) = (throttle, brake);
            world.run(2.5);
            world.controls.steering = 0.8;
            world.run(2.0);
            let (speed_m_s, yaw_rad_s) = (world.speed_m_s(), world.velocity.angular.y);
            assert!(
                speed_m_s * way > 0.5 && yaw_rad_s * way > 0.1,
                "{mode:?}: {speed_m_s} m/s, {yaw_rad_s} rad/s"
            );
            assert_eq!(
                world.vehicle.wheel(0).spin_rad_s,
                world.vehicle.wheel(8).spin_rad_s
            );
            assert_eq!(world.vehicle.wheel(0).steer_rad, 0.0);
        }
    }
}

#[test]
fn speed_sensitive_steering_keeps_fast_tracks_within_their_grip() {
    let pull_m_s2 = |is_assisted: bool| {
        let mut spec = carrier(SkidSteering::DoubleDifferential);
        spec.assists.forward_limit_m_s = 0.0;
        spec.assists.speed_sensitive_steering = is_assisted;
        spec.drivetrain.skid_turn_rate_rad_s = 0.5;
        let mut world = TestWorld::new(spec, 20.0);
        (world.controls.throttle, world.controls.steering) = (0.3, 1.0);
        world.run(1.5);
        world.velocity.angular.y * world.velocity.linear.length()
    };
    let grip_m_s2 = 0.6 * GRAVITY_M_S2;
    let (assisted, bare) = (pull_m_s2(true), pull_m_s2(false));
    assert!((1.0..grip_m_s2).contains(&assisted), "{assisted}");
    assert!(bare > grip_m_s2, "{bare}");
}
