//! What a shift cannot put right is found, and an ordinary game hears nothing.

use backroads_origin::NodeKind::*;
use backroads_origin::{
    PlayerChecks, PlayerProblem, PlayerVehicle, Players, PrecisionCheck, Teleport, TeleportPlanner,
    TweenSuspects,
};
use glam::DVec3;
use proptest::prelude::*;

use crate::tree::Tree;
use crate::{config, point};

/// Whether one of 200 nodes is found within five steps, in which it moves by `steps_m`.
fn finds_tween(offset_m: DVec3, node: usize, steps_m: [DVec3; 5], holds_camera: bool) -> bool {
    let mut tree = Tree::new();
    (0..200).for_each(|_| _ = tree.add(0, Visual, 0.0));
    let mut suspects = TweenSuspects::new(&tree.scene, offset_m);
    steps_m.into_iter().any(|step_m| {
        suspects.look_before(|_| Some(DVec3::ZERO));
        let after_m = |it| Some(if it == node { step_m } else { DVec3::ZERO });
        suspects.look_after(1.0 / 60.0, after_m, |_| holds_camera) == Some(node)
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_tween_that_leaps_or_rushes_back_is_found_and_ordinary_motion_is_not(
        offset_m in point(1000.0),
        slow_m in point(1.4),
        node in 1..=200_usize,
    ) {
        let (offset_m, still) = ((offset_m + DVec3::X * 3000.0).round(), DVec3::ZERO);
        let rush_m = offset_m.normalize() * 5.0;
        let once = |step_m| [step_m, still, still, still, still];
        prop_assert!(finds_tween(offset_m, node, once(offset_m), true));
        prop_assert!(finds_tween(offset_m, node, once(offset_m * DVec3::X), true));
        prop_assert!(finds_tween(offset_m, node, [still, rush_m, rush_m, rush_m, rush_m], false));
        prop_assert!(!finds_tween(offset_m, node, [rush_m; 5], true));
        prop_assert!(!finds_tween(offset_m, node, [-rush_m; 5], false));
        prop_assert!(!finds_tween(offset_m, node, [slow_m; 5], false));
    }
}

#[test]
fn only_what_travels_on_its_own_is_far_from_its_parent() {
    let mut tree = Tree::new();
    let level = tree.add(0, Visual, 0.0);
    let [car, frozen, walker, rig, _house, follower] = [
        RigidBody,
        RigidBody,
        CharacterBody,
        Other3D,
        OtherBody,
        PathFollower,
    ]
    .map(|kind| tree.add(level, kind, 9000.0));
    let camera = tree.add(rig, Camera, 9001.0);
    tree.add(follower, Camera, 9000.0);
    let near = tree.add(level, RigidBody, 8000.0);
    let _on_its_own = tree.add(0, RigidBody, 9000.0);
    let far_after = |teleport: &Teleport<usize>| {
        let check = PrecisionCheck {
            target: Some(camera),
            teleport,
            position_m: &|node| tree.positions_m[node],
            is_frozen: &|node| node == frozen,
        };
        let far = check.far_from_parent(&tree.scene).into_iter();
        far.map(|node| (node, check.is_seen(node)))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        far_after(&Teleport::default()),
        [(car, true), (walker, true), (rig, true)]
    );
    let away = TeleportPlanner::new(&tree.scene, near, |_| Vec::new());
    assert!(far_after(&away.finish(DVec3::ZERO, DVec3::X * 1e6)).contains(&(near, false)));
}

#[test]
fn a_vehicle_is_too_far_only_while_it_is_driven_away_from_zero_and_the_target() {
    for (target_m, x_m, speed_m_s, is_rival, is_reported) in [
        (0.0, 8000.0, 5.0, false, false),
        (0.0, 9000.0, 5.0, false, true),
        (0.0, 9000.0, 0.1, false, false),
        (2000.0, 9000.0, 5.0, false, false),
        (0.0, 30_000.0, 5.0, true, false),
        (0.0, 40_000.0, 5.0, true, true),
    ] {
        let players = Players {
            target_m: Some(DVec3::X * target_m),
            cameras: Vec::new(),
            vehicles: vec![("Car", DVec3::X * x_m)],
        };
        let velocity_m_s = DVec3::new(0.0, -50.0, speed_m_s);
        let vehicle = |_| {
            Some(PlayerVehicle {
                velocity_m_s,
                is_rival,
            })
        };
        let problem = players.problem(2000.0, vehicle, String::from);
        assert_eq!(
            problem.is_some(),
            is_reported,
            "at {x_m} m and {speed_m_s} m/s"
        );
    }
}

#[test]
fn a_split_screen_is_a_problem_once_it_should_have_shifted() {
    let problem = |x_m: f64, target_m| {
        let players = Players {
            target_m,
            cameras: vec![("Left", DVec3::X * x_m)],
            vehicles: Vec::new(),
        };
        players.problem(2000.0, |_| None, String::from)
    };
    assert_eq!(problem(1900.0, None), None);
    assert_eq!(problem(2100.0, Some(DVec3::ZERO)), None);
    assert_eq!(
        problem(2100.0, None),
        Some(PlayerProblem::SplitScreen("Left".into()))
    );
    let far = problem(9400.0, Some(DVec3::ZERO)).unwrap().to_string();
    assert!(far.starts_with("\"Left\" is 9 km from the origin"), "{far}");
}

#[test]
fn a_problem_is_believed_only_if_the_next_tick_finds_it_too() {
    let first_report = |lasting: std::ops::Range<u32>| {
        let mut checks = PlayerChecks::default();
        (1..100).find(|tick| {
            let problem = PlayerProblem::SplitScreen(tick.to_string());
            checks.is_due()
                && checks
                    .confirm(lasting.contains(tick).then_some(problem))
                    .is_some()
        })
    };
    assert_eq!(first_report(15..16), None);
    assert_eq!(first_report(3..100), Some(16));
}
