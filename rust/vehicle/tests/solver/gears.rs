//! The automatic gearbox on hills, the shift keys, and the gear after a teleport.

use backroads_vehicle::{Coupling, DriveLayout, VehicleSpec};
use glam::DVec3;

use crate::world::{GRAVITY_M_S2, TestWorld, car};

const REDLINE_RPM: f64 = 6500.0;

fn manual_car() -> VehicleSpec {
    let mut spec = car(1200.0, 4);
    spec.drivetrain.is_automatic = false;
    spec
}

/// Wide gaps between its gears, slow shifts and little power.
fn lorry(coupling: Coupling) -> VehicleSpec {
    let mut spec = car(9800.0, 6);
    (spec.motor.peak_torque_nm, spec.motor.inertia_kg_m2) = (1200.0, 1.6);
    (spec.motor.idle_rpm, spec.motor.redline_rpm) = (600.0, 3200.0);
    let drivetrain = &mut spec.drivetrain;
    drivetrain.forward_ratios = vec![6.2, 3.9, 2.6, 1.8, 1.3, 1.0];
    (drivetrain.shift_time_s, drivetrain.gentle_shift_point) = (0.4, 0.55);
    (drivetrain.layout, drivetrain.coupling) = (DriveLayout::All, coupling);
    spec.chassis.drag_area_m2 = 5.5;
    spec
}

fn tilt(world: &mut TestWorld, slope_deg: f64) {
    let (sin, cos) = slope_deg.to_radians().sin_cos();
    world.gravity_m_s2 = DVec3::new(0.0, -cos, sin) * GRAVITY_M_S2;
}

/// The gears that it goes through.
fn drive(world: &mut TestWorld, seconds: f64) -> Vec<i32> {
    let mut gears = vec![world.vehicle.gear()];
    world.watch(seconds, |world| gears.push(world.vehicle.gear()));
    gears.dedup();
    gears
}

#[test]
fn on_an_even_hill_at_a_steady_pedal_no_change_up_is_made_twice() {
    let step = if std::env::var_os("BACKROADS_LONG").is_some() {
        1
    } else {
        4
    };
    let mut faults = Vec::new();
    for (name, spec) in [
        ("car", car(1200.0, 4)),
        ("laden car", car(2600.0, 4)),
        ("lorry", lorry(Coupling::AutomaticClutch)),
        ("lorry with a converter", lorry(Coupling::TorqueConverter)),
    ] {
        for slope_deg in (-12..=28).step_by(step) {
            for pedal in [0.0, 0.1, 0.25, 0.4, 0.6, 0.8, 1.0] {
                for speed_m_s in [0.0, 15.0] {
                    let mut world = TestWorld::new(spec.clone(), speed_m_s);
                    tilt(&mut world, slope_deg.into());
                    world.controls.throttle = pedal;
                    // The gear that it starts in was chosen for another pedal.
                    world.run(1.0);
                    let gears = drive(&mut world, 90.0);
                    let ups = gears.windows(2).filter(|pair| pair[1] > pair[0]);
                    let mut ups: Vec<i32> = ups.map(|pair| pair[1]).collect();
                    ups.sort_unstable();
                    if ups.windows(2).any(|pair| pair[0] == pair[1]) {
                        faults.push(format!(
                            "{name} {slope_deg}° {pedal} {speed_m_s}: {gears:?}"
                        ));
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_gear_that_failed_is_taken_again_over_the_top_or_with_more_pedal() {
    for (slope_deg, pedal) in [(0.0, 0.6), (12.0, 1.0)] {
        let mut world = TestWorld::new(lorry(Coupling::AutomaticClutch), 0.0);
        tilt(&mut world, 12.0);
        world.controls.throttle = 0.6;
        let gears = drive(&mut world, 60.0);
        assert!(!gears.is_sorted(), "no gear failed: {gears:?}");
        tilt(&mut world, slope_deg);
        world.controls.throttle = pedal;
        let gears = drive(&mut world, 2.0);
        assert!(gears.len() > 1 && gears.is_sorted(), "{gears:?}");
    }
}

#[test]
fn a_teleport_picks_a_gear_that_suits() {
    for spec in [car(1200.0, 4), manual_car()] {
        for from in [-1, 1, 3, 6] {
            for speed_m_s in [-40.0, -10.0, -2.0, 0.0, 2.0, 10.0, 30.0, 55.0, 70.0] {
                let mut world = TestWorld::new(spec.clone(), speed_m_s);
                world.vehicle.shift_to(from);
                world.vehicle.restart_at(speed_m_s);
                let (gear, case) = (world.vehicle.gear(), format!("{from} at {speed_m_s}"));
                let is_automatic = spec.drivetrain.is_automatic;
                match speed_m_s {
                    ..-20.0 => assert_eq!(gear, i32::from(is_automatic), "{case}"),
                    ..0.0 => assert_eq!(gear, -1, "{case}"),
                    0.0 if from < 0 && !is_automatic => assert_eq!(gear, -1),
                    ..5.0 => assert_eq!(gear, 1, "{case}"),
                    _ => assert!(gear > 0 && world.rpm() > 1000.0, "{case}"),
                }
                world.watch(0.5, |world| assert!(world.rpm() < REDLINE_RPM, "{case}"));
                assert!((world.speed_m_s() - speed_m_s).abs() < 1.5, "{case}");
            }
        }
    }
}

#[test]
fn a_teleport_leaves_neutral_and_a_manual_gear_that_runs() {
    for (spec, gear) in [(car(1200.0, 4), 0), (manual_car(), 0), (manual_car(), 5)] {
        let mut world = TestWorld::new(spec, 20.0);
        world.vehicle.shift_to(gear);
        world.vehicle.restart_at(20.0);
        assert_eq!(drive(&mut world, 1.0), [gear]);
    }
}

fn press(world: &mut TestWorld, is_up: bool) -> bool {
    let body = world.body();
    world.vehicle.request_shift(&body, is_up)
}

#[test]
fn no_run_of_shift_keys_does_harm() {
    for spec in [car(1200.0, 4), manual_car()] {
        for speed_m_s in [-10.0, 0.0, 4.0, 15.0, 30.0, 50.0, 70.0] {
            // Each bit is a key, and the last eight are all the same.
            for keys in (0..32u32).chain((0..32).map(|keys| !keys)) {
                let mut world = TestWorld::new(spec.clone(), speed_m_s);
                for bit in 0..13 {
                    press(&mut world, keys >> bit & 1 == 1);
                    world.watch(0.2, |world| {
                        let (gear, case) = (world.vehicle.gear(), (speed_m_s, keys));
                        assert!(world.rpm() < REDLINE_RPM, "{case:?}");
                        assert!(
                            f64::from(gear.signum()) * world.speed_m_s() > -2.0,
                            "{case:?}"
                        );
                        assert!(gear != 0 || !spec.drivetrain.is_automatic, "{case:?}");
                    });
                }
            }
        }
    }
}

#[test]
fn a_manual_gearbox_goes_through_neutral_and_leaves_it_in_a_gear_that_suits() {
    let mut world = TestWorld::new(manual_car(), 0.0);
    for (is_up, gear) in [
        (false, 0),
        (false, -1),
        (false, -1),
        (true, 0),
        (true, 1),
        (true, 2),
    ] {
        press(&mut world, is_up);
        assert_eq!(world.vehicle.gear(), gear);
    }
    let mut world = TestWorld::new(manual_car(), 40.0);
    let suited = world.vehicle.gear();
    world.vehicle.shift_to(0);
    assert!(!press(&mut world, false) && press(&mut world, true));
    assert_eq!(world.vehicle.gear(), suited);
}

#[test]
fn an_automatic_keeps_a_chosen_gear_for_five_seconds_or_down_a_hill() {
    for (is_up, pedal, slope_deg, kept_s) in [
        (true, 1.0, 8.0, 4.8),
        (false, 0.2, 0.0, 4.8),
        (false, 0.0, -8.0, 9.0),
    ] {
        let mut world = TestWorld::new(car(1200.0, 4), if is_up { 12.0 } else { 24.0 });
        world.controls.throttle = pedal;
        tilt(&mut world, slope_deg);
        world.run(1.5);
        let own = world.vehicle.gear();
        for _ in 0..2 {
            assert!(press(&mut world, is_up));
        }
        let chosen = own + if is_up { 2 } else { -2 };
        assert_eq!(drive(&mut world, kept_s), [chosen]);
        world.controls.throttle = f64::max(pedal, 0.1);
        assert!(drive(&mut world, 6.0).len() > 1, "it stayed in {chosen}");
    }
}
