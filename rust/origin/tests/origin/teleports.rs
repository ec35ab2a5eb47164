//! What goes along with a teleported node.

use backroads_origin::NodeKind::*;
use backroads_origin::{NodeFacts, TeleportPlanner};
use glam::DVec3;
use proptest::prelude::*;

use crate::config;
use crate::tree::{Tree, facts};

/// The nodes that are placed when `node` goes with `camera`.
fn placed_with_rig(tree: &Tree, node: usize, camera: usize) -> Vec<usize> {
    let mut planner = TeleportPlanner::new(&tree.scene, node, |_| Vec::new());
    planner.take_rig(camera);
    (planner.finish(DVec3::ZERO, DVec3::X)).placed_nodes(&tree.scene)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_joint_is_torn_and_no_loose_body_is_taken(ends in prop::collection::vec((1..=12_usize, 1..=12_usize), 0..14)) {
        let mut tree = Tree::new();
        let bodies: Vec<_> = (0..12).map(|_| tree.add(0, RigidBody, 0.0)).collect();
        let joints: Vec<_> = ends.iter().map(|_| tree.add(0, Joint, 0.0)).collect();
        let bodies_of = |joint: usize| <[_; 2]>::from(ends[joint - 13]).to_vec();
        let teleport = TeleportPlanner::new(&tree.scene, 1, bodies_of).finish(DVec3::ZERO, DVec3::X);

        let mut tied = vec![1];
        for _ in &ends {
            for &(a, b) in &ends {
                if tied.contains(&a) != tied.contains(&b) {
                    tied.extend([a, b]);
                }
            }
        }
        for body in bodies {
            prop_assert_eq!(teleport.travel_m(body) == DVec3::X, tied.contains(&body));
        }
        for (joint, (end, _)) in joints.into_iter().zip(&ends) {
            prop_assert_eq!(teleport.takes(joint), tied.contains(end));
        }
    }
}

#[test]
fn what_follows_the_node_is_not_placed_again_but_a_top_level_child_is() {
    let mut tree = Tree::new();
    let car = tree.add(0, RigidBody, 0.0);
    let mesh = tree.add(car, Visual, 0.0);
    let camera = tree.add_with(
        car,
        NodeFacts {
            follows_parent: false,
            ..facts(Camera)
        },
        false,
    );
    let teleport = TeleportPlanner::new(&tree.scene, car, |_| Vec::new());
    let teleport = teleport.finish(DVec3::X, DVec3::Z * 5e6);
    assert!(teleport.takes(mesh));
    assert_eq!(teleport.placed_nodes(&tree.scene), [car, camera]);
    assert_eq!(
        teleport.arrival_m(DVec3::X * 3.0),
        DVec3::new(2.0, 0.0, 5e6)
    );
}

#[test]
fn a_camera_takes_its_pivots_and_no_scenery() {
    let mut tree = Tree::new();
    let car = tree.add(0, RigidBody, 0.0);
    let pivot = tree.add(0, Other3D, 0.0);
    let arm = tree.add(pivot, SpringArm, 0.0);
    let camera = tree.add(arm, Camera, 0.0);
    tree.add(pivot, Cast, 0.0);
    tree.add(arm, Visual, 0.0);
    assert_eq!(placed_with_rig(&tree, car, camera), [car, pivot]);
    tree.add(pivot, Visual, 0.0);
    assert_eq!(placed_with_rig(&tree, car, camera), [car, arm]);
}

#[test]
fn a_camera_on_another_car_stays() {
    let mut tree = Tree::new();
    let [rival, own] = [(); 2].map(|()| tree.add(0, RigidBody, 0.0));
    let camera = tree.add(own, Camera, 0.0);
    assert_eq!(placed_with_rig(&tree, rival, camera), [rival]);
}

#[test]
fn a_free_camera_watches_the_nearest_body_within_500_m() {
    for (car_m, other_m, is_watched) in [
        (10.0, 20.0, true),
        (20.0, 10.0, false),
        (501.0, 900.0, false),
    ] {
        let mut tree = Tree::new();
        let camera = tree.add(0, Camera, 0.0);
        let _held = tree.add(camera, RigidBody, 1.0);
        let car = tree.add(0, RigidBody, car_m);
        tree.add(0, CharacterBody, other_m);
        let planner = TeleportPlanner::new(&tree.scene, car, |_| Vec::new());
        assert_eq!(
            planner.takes_body_near(camera, |it| tree.positions_m[it]),
            is_watched
        );
    }
}
