//! A vehicle's life in a game: rebuilds, sleep, puppets and events.

use assert_no_alloc::assert_no_alloc;
use backroads_base::{Spatial, SurfaceKind};
use backroads_vehicle::{
    ChassisFault, ChassisState, ForceOverflow, SavedState, SlipChange, VehicleEvent,
    VehicleSettings, VehicleSimulation, WheelGround, WheelSpec,
};
use glam::{DAffine3, DVec3};

use crate::world::{GRAVITY_M_S2, assert_within, car};

const DT_S: f64 = 1.0 / 60.0;

fn settings(mass_kg: f64) -> VehicleSettings {
    VehicleSettings {
        mass_kg,
        gravity_m_s2: GRAVITY_M_S2,
        ..VehicleSettings::default()
    }
}

fn wheels() -> Vec<(u64, WheelSpec)> {
    (10..).zip(car(1200.0, 4).wheels).collect()
}

fn built() -> VehicleSimulation {
    let mut sim = VehicleSimulation::new(1.0);
    sim.rebuild(settings(1200.0), wheels());
    sim
}

fn moving(linear: DVec3) -> Spatial {
    Spatial {
        linear,
        ..Spatial::default()
    }
}

fn chassis(velocity_m_s: DVec3) -> ChassisState {
    ChassisState {
        gravity_m_s2: DVec3::NEG_Y * GRAVITY_M_S2,
        ..ChassisState::new(DAffine3::IDENTITY, moving(velocity_m_s), false)
    }
}

fn floor(height_m: f64) -> WheelGround {
    WheelGround::new(DVec3::Y * height_m, DVec3::Y)
}

/// A tick on level ground, of a chassis that is held to this velocity. Returns the push on it.
fn tick(sim: &mut VehicleSimulation, velocity_m_s: DVec3) -> Spatial {
    let chassis = chassis(velocity_m_s);
    sim.accept(&chassis, DAffine3::IDENTITY).unwrap();
    sim.plan(chassis, false, DT_S);
    sim.grounds.fill(Some(floor(0.0)));
    sim.solve();
    sim.end_tick().unwrap().unwrap().1
}

fn events(sim: &mut VehicleSimulation) -> Vec<VehicleEvent> {
    std::iter::from_fn(|| sim.events.pop()).collect()
}

fn sprung_kg(sim: &VehicleSimulation) -> f64 {
    let wheels = 0..sim.vehicle.wheel_count();
    wheels.map(|index| sim.vehicle.carried_kg(index)).sum()
}

#[test]
fn cargo_leaves_the_springs_as_they_were_until_a_refit() {
    let mut sim = built();
    sim.rebuild(settings(1500.0), wheels());
    assert_within(sprung_kg(&sim), 1500.0, 1e-9);
    tick(&mut sim, DVec3::ZERO);
    assert!(!sim.rebuild(settings(2000.0), wheels()).is_refitted);
    assert_within(sprung_kg(&sim), 1500.0, 1e-9);
    sim.ask_for_refit();
    assert!(sim.rebuild(settings(2000.0), wheels()).is_refitted);
    assert_within(sprung_kg(&sim), 2000.0, 1e-9);
}

#[test]
fn a_lost_wheel_moves_no_weight_until_it_is_forgotten() {
    let mut sim = built();
    tick(&mut sim, DVec3::ZERO);
    let centre_m = sim.vehicle.spec().mass.centre_m;
    sim.rebuild(settings(1200.0), wheels()[1..].to_vec());
    assert_eq!(sim.lost_wheels().len(), 1);
    assert_eq!(sim.vehicle.spec().mass.centre_m, centre_m);
    assert_within(sprung_kg(&sim), 900.0, 1e-6);
    sim.give_lost_wheels(Vec::new());
    sim.rebuild(settings(1200.0), wheels()[1..].to_vec());
    assert_within(sprung_kg(&sim), 1200.0, 1e-6);
}

#[test]
fn a_velocity_before_the_first_tick_sets_the_wheels_rolling() {
    let mut sim = built();
    tick(&mut sim, DVec3::NEG_Z * 25.0);
    for index in 0..4 {
        assert_within(sim.vehicle.wheel(index).tread_speed_m_s, 25.0, 0.02);
    }
    assert!(!sim.events.slip().is_active());
}

#[test]
fn every_slip_that_starts_stops_once_though_its_wheel_comes_off() {
    let mut sim = built();
    for _ in 0..10 {
        tick(&mut sim, DVec3::X * 10.0);
    }
    sim.rebuild(settings(1200.0), wheels()[..3].to_vec());
    tick(&mut sim, DVec3::X * 10.0);
    sim.become_puppet(Spatial::default());
    let events = events(&mut sim);
    for wheel in [None, Some(10), Some(11), Some(12), Some(13)] {
        let own = events.iter().filter_map(|event| match *event {
            VehicleEvent::WheelSlip(_, id, change) if wheel == Some(id) => Some(change),
            VehicleEvent::Slip(change) if wheel.is_none() => Some(change),
            _ => None,
        });
        let ends: Vec<_> = own.filter(|it| *it != SlipChange::Continued).collect();
        let is_paired = matches!(ends[..], [SlipChange::Started, SlipChange::Stopped(_)]);
        assert!(is_paired, "{wheel:?}: {ends:?}");
    }
}

#[test]
fn a_parked_vehicle_sleeps_looks_at_its_ground_twice_a_second_and_wakes_for_a_pedal() {
    let mut sim = built();
    let ticks = (1..600).find(|_| {
        tick(&mut sim, DVec3::ZERO);
        sim.may_sleep()
    });
    assert!((60..120).contains(&ticks.unwrap()));
    sim.fall_asleep();
    assert_eq!(events(&mut sim), [VehicleEvent::FellAsleep]);
    let checks = (0..630).filter(|_| sim.sleep_through(DT_S) && sim.is_ground_check_due());
    assert!((20..=21).contains(&checks.count()));
    assert!(sim.is_same_ground(0, &floor(0.0), Some(SurfaceKind::Tarmac.surface())));
    assert!(!sim.is_same_ground(0, &floor(0.0), Some(SurfaceKind::Ice.surface())));
    assert!(!sim.is_same_ground(0, &floor(-0.01), None));
    sim.controls.throttle = 0.1;
    assert!(!sim.sleep_through(DT_S));
    assert!(sim.wake() && !sim.wake() && !sim.may_sleep());
}

#[test]
fn a_released_puppet_has_moved_exactly_once_in_each_tick() {
    let velocity = moving(DVec3::NEG_Z * 30.0);
    for is_moved in [true, false] {
        let mut sim = built();
        sim.become_puppet(velocity);
        sim.follow(&chassis(velocity.linear), DAffine3::IDENTITY, DT_S);
        assert!(sim.end_following(None, DT_S));
        if is_moved {
            sim.move_puppet(velocity);
        }
        let (pose, kept) = sim.release_puppet(DAffine3::IDENTITY, DT_S).unwrap();
        assert_eq!(kept, velocity);
        assert_eq!(pose.translation.z, if is_moved { 0.0 } else { -0.5 });
        assert!(sim.assumed_ground(0).unwrap().point_m.y.abs() < 1e-9);
        tick(&mut sim, velocity.linear);
        assert_eq!(sim.assumed_ground(0), None);
    }
}

#[test]
fn a_replaying_puppet_shows_the_recorded_revs_and_tells_a_move_from_a_jump() {
    let (mut recorded, velocity) = (built(), moving(DVec3::NEG_Z * 30.0));
    recorded.set_crank_rad_s(555.0);
    let pose = DAffine3::from_translation(velocity.linear * DT_S);
    let saved = SavedState::new(&recorded.vehicle, (pose, velocity), recorded.controls, None);
    let mut sim = built();
    assert!(!sim.is_next_frame(&saved, DVec3::ZERO, DT_S));
    sim.become_puppet(velocity);
    assert!(sim.is_next_frame(&saved, DVec3::ZERO, DT_S));
    assert!(!sim.is_next_frame(&saved, DVec3::X, DT_S));
    assert_eq!(sim.restore(&saved), Ok(false));
    for is_as_recorded in [true, false] {
        sim.follow(&chassis(velocity.linear), pose, DT_S);
        sim.end_following(None, DT_S);
        assert_eq!(sim.vehicle.crank_rad_s() == 555.0, is_as_recorded);
    }
}

#[test]
fn a_chassis_out_of_range_is_refused_and_an_overflow_resets_the_solver() {
    let mut sim = built();
    let fault = sim.accept(&chassis(DVec3::NAN), DAffine3::IDENTITY);
    assert_eq!(fault, Err(ChassisFault::OutOfRange));
    let flat = DAffine3::from_scale(DVec3::ZERO);
    let fault = sim.accept(&ChassisState::new(flat, Spatial::default(), false), flat);
    assert_eq!(fault, Err(ChassisFault::Flat));
    assert!(!sim.has_ticked());

    sim.plan(chassis(DVec3::ZERO), false, DT_S);
    sim.grounds.fill(Some(WheelGround {
        velocity_m_s: DVec3::NAN,
        ..floor(0.0)
    }));
    sim.solve();
    assert_eq!(sim.end_tick(), Err(ForceOverflow));
    assert_within(
        tick(&mut sim, DVec3::ZERO).linear.y,
        1200.0 * GRAVITY_M_S2,
        0.05,
    );
}

#[test]
fn a_tick_is_solved_once_and_allocates_nothing() {
    let mut sim = built();
    sim.controls.throttle = 1.0;
    assert_no_alloc(|| tick(&mut sim, DVec3::ZERO));
    sim.plan(chassis(DVec3::ZERO), false, DT_S);
    sim.solve();
    let solved = sim.vehicle.state().clone();
    sim.solve();
    assert_eq!(*sim.vehicle.state(), solved);
}
