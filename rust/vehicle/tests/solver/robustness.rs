use backroads_vehicle::{
    Coupling, DifferentialKind, DriveLayout, SkidSteering, StateError, VehicleControls,
};
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::world::{TestWorld, car, unassisted_car};

fn controls() -> impl Strategy<Value = VehicleControls> {
    let pedal = || prop_oneof![Just(0.0), Just(1.0), 0.0..1.0];
    (pedal(), pedal(), pedal(), -1.0..1.0, pedal()).prop_map(
        |(throttle, brake, handbrake, steering, clutch)| VehicleControls {
            throttle,
            brake,
            handbrake,
            steering,
            clutch,
            ignition: true,
        },
    )
}

fn vector(size: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-size..size).prop_map(DVec3::from)
}

fn tick_s() -> impl Strategy<Value = f64> {
    prop::sample::select(vec![1.0 / 30.0, 1.0 / 60.0, 1.0 / 240.0])
}

fn differential() -> impl Strategy<Value = DifferentialKind> {
    use DifferentialKind::*;
    prop::sample::select(vec![Open, Locked, LimitedSlip, Viscous])
}

proptest! {
    #![proptest_config(Config { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    /// Acceptance case 22.
    #[test]
    fn with_the_engine_off_energy_never_passes_its_start(
        drop_m in 0.0..2.0, tilt_rad in vector(0.15), spin_rad_s in vector(0.6), yaw_rad_s in -4.0..4.0,
        velocity_m_s in vector(1.0), speed_m_s in prop_oneof![Just(0.0), 0.0..20.0], dt_s in tick_s(),
        script in prop::collection::vec(controls(), 12), kind in differential(),
    ) {
        let mut spec = unassisted_car();
        spec.chassis.drag_area_m2 = 0.0;
        spec.drivetrain.rear.kind = kind;
        let mut world = TestWorld::new(spec, speed_m_s);
        world.dt_s = dt_s;
        world.centre_m.y += 0.35 + drop_m;
        world.rotation = DQuat::from_scaled_axis(tilt_rad);
        world.velocity.linear += velocity_m_s;
        world.velocity.angular = spin_rad_s + DVec3::Y * yaw_rad_s;
        let start_j = world.energy_j();
        let mut most_j = start_j;
        for controls in script {
            world.controls = VehicleControls { ignition: false, ..controls };
            world.watch(0.3, |world| most_j = most_j.max(world.energy_j()));
        }
        prop_assert!(most_j <= 1.005 * start_j, "{most_j} J from {start_j} J");
    }

    /// Acceptance case 26.
    #[test]
    fn any_vehicle_comes_to_rest_after_a_five_metre_drop(
        mass_kg in prop_oneof![Just(20.0), Just(40_000.0), 20.0..4000.0],
        frequency_hz in prop_oneof![Just(0.5), Just(8.0), 0.5..8.0],
        wheel_count in 3..=16usize, dt_s in tick_s(),
    ) {
        let mut spec = car(mass_kg, wheel_count);
        spec.wheels.iter_mut().for_each(|wheel| wheel.suspension.frequency_hz = frequency_hz);
        let mut world = TestWorld::new(spec, 0.0);
        world.dt_s = dt_s;
        let rest_m = world.centre_m.y;
        world.centre_m.y += 5.0;
        world.run(15.0);
        prop_assert!((world.centre_m.y - rest_m).abs() < 0.001, "at {}", world.centre_m);
        prop_assert!(world.velocity.linear.length() < 0.001 && world.velocity.angular.length() < 0.001, "{:?}", world.velocity);
        prop_assert!(world.vehicle.may_sleep());
    }

    /// With acceptance case 25's replay.
    #[test]
    fn any_drivetrain_stays_finite_allocates_nothing_and_replays_bit_for_bit(
        mass_kg in prop_oneof![Just(20.0), Just(40_000.0), 200.0..4000.0], wheel_count in 3..=10usize,
        kind in differential(), dt_s in tick_s(), script in prop::collection::vec(controls(), 8),
        coupling in prop::sample::select(vec![Coupling::AutomaticClutch, Coupling::ManualClutch, Coupling::TorqueConverter]),
        skid_steering in prop::sample::select(vec![
            SkidSteering::Off, SkidSteering::Off, SkidSteering::DoubleDifferential, SkidSteering::BrakedDifferential, SkidSteering::Direct,
        ]),
    ) {
        let mut spec = car(mass_kg, wheel_count);
        let drivetrain = &mut spec.drivetrain;
        (drivetrain.front.kind, drivetrain.centre.kind, drivetrain.rear.kind) = (kind, kind, kind);
        (drivetrain.layout, drivetrain.coupling, drivetrain.skid_steering) = (DriveLayout::All, coupling, skid_steering);
        let drive = |world: &mut TestWorld| assert_no_alloc::assert_no_alloc(|| {
            world.dt_s = dt_s;
            for &controls in &script {
                world.controls = controls;
                world.run(0.5);
            }
        });
        let mut first = TestWorld::new(spec.clone(), 10.0);
        drive(&mut first);
        let mut second = TestWorld::new(spec, 0.0);
        second.vehicle.restore(&first.vehicle.state().to_numbers(), &first.controls).unwrap();
        (second.centre_m, second.rotation, second.velocity) = (first.centre_m, first.rotation, first.velocity);
        drive(&mut first);
        drive(&mut second);
        prop_assert!(first.velocity.is_finite() && first.velocity.angular.length() < 20.0, "{:?}", first.velocity);
        prop_assert_eq!((first.centre_m, first.vehicle.state()), (second.centre_m, second.vehicle.state()));
    }
}

#[test]
fn a_state_that_does_not_fit_is_refused_and_changes_nothing() {
    let mut world = TestWorld::new(car(1200.0, 4), 10.0);
    let before = world.vehicle.state().clone();
    let of_six_wheels = TestWorld::new(car(1200.0, 6), 0.0)
        .vehicle
        .state()
        .to_numbers();
    let refusal = world
        .vehicle
        .restore(&of_six_wheels, &VehicleControls::default());
    assert!(matches!(refusal, Err(StateError::WrongLength { .. })));
    let with_nan = vec![f64::NAN; before.to_numbers().len()];
    assert_eq!(
        world
            .vehicle
            .restore(&with_nan, &VehicleControls::default()),
        Err(StateError::OutOfRange)
    );
    assert_eq!(world.vehicle.state(), &before);
}

#[test]
fn a_spring_too_stiff_for_the_substep_still_settles() {
    let mut spec = car(20.0, 4);
    spec.wheels
        .iter_mut()
        .for_each(|wheel| wheel.suspension.stiffness_n_per_m = 2e7);
    let mut world = TestWorld::new(spec, 0.0);
    let rest_m = world.centre_m.y;
    world.centre_m.y += 0.05;
    world.run(5.0);
    assert!(
        (world.centre_m.y - rest_m).abs() < 0.001,
        "{}",
        world.centre_m
    );
    assert!(
        world.velocity.linear.length() < 0.001,
        "{:?}",
        world.velocity
    );
}

#[test]
fn a_quarter_of_the_substeps_drives_the_same_circle() {
    let yaw_rate_rad_s = |substep_rate_hz: f64| {
        let mut spec = car(1200.0, 4);
        spec.chassis.substep_rate_hz = substep_rate_hz;
        let mut world = TestWorld::new(spec, 0.0);
        world.controls = VehicleControls {
            throttle: 0.3,
            steering: 0.4,
            ..VehicleControls::default()
        };
        world.run(10.0);
        world.velocity.angular.y
    };
    crate::world::assert_within(yaw_rate_rad_s(120.0), yaw_rate_rad_s(480.0), 0.02);
}
