//! The chase camera behind a point that moves by rule.

use backroads_vehicle::{ChaseCamera, ChaseTarget, ChaseTick, ChaseView};
use glam::DVec3;

const DT_S: f64 = 1.0 / 60.0;
const TICK: ChaseTick = ChaseTick {
    spin_rad_s: 0.5,
    up: Some(DVec3::Y),
    dt_s: DT_S,
};
const PARKED: ChaseTarget = ChaseTarget {
    position_m: DVec3::new(4.9e6, 0.0, 0.0),
    forward: DVec3::NEG_Z,
    velocity_m_s: DVec3::ZERO,
};

/// A left turn of 40 m radius at 20 m/s.
fn circling(time_s: f64) -> ChaseTarget {
    let forward = DVec3::NEG_Z.rotate_y(0.5 * time_s);
    ChaseTarget {
        position_m: PARKED.position_m + (DVec3::X * 40.0).rotate_y(0.5 * time_s),
        forward,
        velocity_m_s: forward * 20.0,
    }
}

fn follow(camera: &mut ChaseCamera, target: &ChaseTarget, tick: ChaseTick) -> ChaseView {
    assert_no_alloc::assert_no_alloc(|| camera.follow(target, tick, || 1.0, |_, _, _| None));
    camera.view(target, 1.0, || 1.0)
}

#[test]
fn in_a_steady_turn_it_trails_by_its_lag_at_any_tick_rate() {
    for rate_hz in [60.0, 240.0] {
        let (mut camera, dt_s) = (ChaseCamera::default(), 1.0 / rate_hz);
        let mut lag_rad = 0.0;
        for tick in 0..5 * rate_hz as usize {
            let target = circling(tick as f64 * dt_s);
            let view = follow(&mut camera, &target, ChaseTick { dt_s, ..TICK });
            lag_rad = target.forward.angle_between(-view.offset_m.with_y(0.0));
        }
        let expected_rad = 0.5 * (camera.settings.turn_lag_s - 0.5 * dt_s);
        assert!((lag_rad - expected_rad).abs() < 1e-3, "{lag_rad}");
    }
}

#[test]
fn after_a_teleport_it_is_at_its_resting_place_even_before_the_next_tick() {
    let mut camera = ChaseCamera::default();
    for tick in 0..100 {
        follow(&mut camera, &circling(f64::from(tick) * DT_S), TICK);
    }
    let at_once = camera.view(&PARKED, 0.3, || 1.0);
    for view in [at_once, follow(&mut camera, &PARKED, TICK)] {
        assert!(view.offset_m.abs_diff_eq(DVec3::new(0.0, 1.9, 5.6), 1e-9));
        let to_focus = (DVec3::Y - view.offset_m).normalize();
        assert!((view.rotation * DVec3::NEG_Z).abs_diff_eq(to_focus, 1e-9));
        assert_eq!(view.fov_degrees, 58.0);
    }
}

#[test]
fn it_ducks_in_front_of_a_wall_at_once_and_backs_out_slowly() {
    let mut camera = ChaseCamera::default();
    follow(&mut camera, &PARKED, TICK);
    let wall = |from_m: DVec3, way: DVec3, _| (way.z > 0.0).then(|| (3.0 - from_m.z) / way.z);
    camera.follow(&PARKED, TICK, || 1.0, wall);
    let mut behind_m = camera.view(&PARKED, 1.0, || 1.0).offset_m.z;
    assert!((2.5..2.7).contains(&behind_m), "{behind_m}");
    for _ in 0..240 {
        let next_m = follow(&mut camera, &PARKED, TICK).offset_m.z;
        assert!((0.0..0.15).contains(&(next_m - behind_m)));
        behind_m = next_m;
    }
    assert!(behind_m > 5.59);
}

#[test]
fn it_sits_further_from_a_truck_but_not_from_a_mast() {
    let behind_m = |roof_m| {
        ChaseCamera::default()
            .view(&PARKED, 1.0, || roof_m)
            .offset_m
            .z
    };
    for (roof_m, scale) in [(0.5, 1.0), (2.6, 2.0), (30.0, 3.0)] {
        assert!((behind_m(roof_m) - 5.6 * scale).abs() < 1e-9);
    }
}

#[test]
fn when_gravity_turns_over_it_rolls_without_a_jump() {
    let mut camera = ChaseCamera::default();
    let mut last = follow(&mut camera, &PARKED, TICK);
    for tick in 0..300 {
        let up = Some(if tick < 10 { DVec3::Y } else { DVec3::NEG_Y });
        let view = follow(&mut camera, &PARKED, ChaseTick { up, ..TICK });
        assert!(view.rotation.angle_between(last.rotation) < 0.15);
        last = view;
    }
    assert!(last.offset_m.abs_diff_eq(DVec3::new(0.0, -1.9, 5.6), 1e-3));
}
