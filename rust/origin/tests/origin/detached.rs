//! Nodes that are moved while they are out of the tree.

use backroads_origin::{
    CarriedNode, DetachedBranch, DetachedNodes, LoosePosition, NodeKind, ReentryVerdict, Scene,
    Standing, TreeExit,
};
use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;

use crate::tree::facts;
use crate::{config, point, rounded};

const NODE: usize = 7;
const PARENT: usize = 3;

/// Shifts a pooled node from `local_m`. A handler leaves it at `handled_m`.
fn shift(
    books: &mut DetachedNodes<usize>,
    space: DAffine3,
    [local_m, handled_m]: [DVec3; 2],
    [from_m, to_m]: [DVec3; 2],
) -> Option<CarriedNode<usize>> {
    let mut scene = Scene::default();
    scene.push(
        NODE,
        None,
        Standing::WORLD.of_child(facts(NodeKind::Visual), || false),
    );
    let locate = |_| {
        Some(LoosePosition::new(local_m, space, |scene_m| {
            from_m + scene_m
        }))
    };
    let branch = DetachedBranch::new(scene, PARENT, locate, |_| None);
    books.carry(&branch, to_m, |_| Some(handled_m)).pop()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_pooled_node_keeps_its_true_place_and_is_judged_by_what_a_script_did(
        own_m in point(500.0),
        turn in point(3.0),
        steps_m in prop::collection::vec(point(1000.0), 1..6),
    ) {
        let (own_m, mut books) = (rounded(own_m), DetachedNodes::new(|_| true));
        let space = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(turn), turn);
        let (mut origin_m, mut local_m) = (DVec3::ZERO, own_m);
        for step_m in steps_m {
            let next_m = origin_m + step_m.round() + DVec3::X * 2000.0;
            local_m = shift(&mut books, space, [local_m; 2], [origin_m, next_m]).unwrap().carried_m;
            origin_m = next_m;
        }
        let true_m = origin_m + space.transform_point3(local_m);
        prop_assert!(true_m.abs_diff_eq(space.transform_point3(own_m), 0.005));

        let node = books.note_entry(NODE).unwrap();
        prop_assert_eq!(node.own_m, own_m);
        let twice_m = rounded(local_m + (local_m - own_m));
        for (at_m, parent, is_mover, verdict) in [
            (local_m, PARENT, false, ReentryVerdict::Carried),
            (local_m, 4, true, ReentryVerdict::Carried),
            (local_m, 4, false, ReentryVerdict::RelativeToParent),
            (twice_m, PARENT, true, ReentryVerdict::MovedTwice),
            (local_m + 0.1, PARENT, true, ReentryVerdict::Placed),
        ] {
            prop_assert_eq!(node.judge(at_m, Some(parent), || is_mover), verdict);
        }
    }
}

#[test]
fn a_node_that_a_handler_has_moved_or_that_is_in_a_flat_space_is_left_alone() {
    let (mut books, origins_m) = (
        DetachedNodes::new(|_| true),
        [DVec3::ZERO, DVec3::X * 2000.0],
    );
    let at_m = shift(&mut books, DAffine3::IDENTITY, [DVec3::Y; 2], origins_m)
        .unwrap()
        .carried_m;
    assert!(shift(&mut books, DAffine3::IDENTITY, [at_m, DVec3::Z], origins_m).is_none());
    assert!(books.note_entry(NODE).is_none());
    assert!(shift(&mut books, DAffine3::ZERO, [at_m; 2], origins_m).is_none());
}

#[test]
fn only_the_top_of_a_living_branch_that_is_still_out_is_a_root() {
    let (freed, returned, child, in_pool) = (1, 2, 8, 9);
    let mut books = DetachedNodes::new(|node| node != 1);
    for node in [freed, returned, child, in_pool, NODE] {
        books.note_exit(
            node,
            TreeExit {
                parent: PARENT,
                viewport: 0,
            },
        );
    }
    books.note_entry(returned);
    let parent_of = |node| {
        [(child, NODE), (in_pool, 50)]
            .iter()
            .find(|it| it.0 == node)
            .map(|it| it.1)
    };
    let mut roots: Vec<_> = books.roots(parent_of).iter().map(|it| it.0).collect();
    roots.sort();
    assert_eq!(roots, [NODE, in_pool]);
}
