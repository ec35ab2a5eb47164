//! What a shift does to each node of a tree.

use backroads_origin::{
    LocalMoves, NodeFacts, NodeKind, OriginChange, PositionProperty, ShiftRole, Teleport,
};
use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::tree::{Tree, facts};
use crate::{config, point};

fn any_node() -> impl Strategy<Value = (Index, NodeFacts, bool)> {
    use NodeKind::*;
    let kind = prop::sample::select(vec![Folder, Viewport, Folder3D, RigidBody, Camera, Visual]);
    let flags = prop::array::uniform5(prop::bool::weighted(0.2));
    (any::<Index>(), kind, flags).prop_map(|(parent, kind, flags)| {
        let [
            is_fixed,
            is_self_placed,
            is_top_level,
            has_own_world,
            is_container,
        ] = flags;
        let facts = NodeFacts {
            kind,
            is_fixed,
            is_self_placed: is_self_placed && kind.is_3d(),
            follows_parent: kind.is_3d() && !is_top_level,
            shows_world: (kind == Viewport).then_some(!has_own_world),
        };
        (parent, facts, is_container)
    })
}

proptest! {
    #![proptest_config(config())]

    /// Counts the offsets that each node gets, from its own role and through its parent.
    #[test]
    fn every_node_moves_once_unless_it_is_meant_to_stay(nodes in prop::collection::vec(any_node(), 1..60)) {
        let mut tree = Tree::new();
        // For each node: how often it has moved, whether it is fixed, and whether it is in the world.
        let mut model = vec![(0, false, true)];
        for (parent, facts, is_container) in nodes {
            let parent = parent.index(model.len());
            let node = tree.add_with(parent, facts, is_container);
            let (above, is_fixed, is_in_world) = model[parent];
            let is_in_world = facts.shows_world.unwrap_or(is_in_world);
            let is_fixed = (is_fixed || facts.is_fixed) && !(facts.is_self_placed && is_in_world);
            let inherited = if facts.follows_parent { above } else { 0 };
            let role = tree.standings[node].role;
            let moves = match role {
                ShiftRole::Mover => inherited + 1,
                ShiftRole::PutBack => inherited - 1,
                ShiftRole::SelfPlaced => 1,
                _ => inherited,
            };
            let stays = !facts.kind.is_3d() || !is_in_world || is_fixed || role == ShiftRole::Container;
            prop_assert_eq!(moves, i32::from(!stays), "node {} is {:?}", node, role);
            prop_assert_eq!(tree.standings[node].is_moved(), !stays);
            prop_assert!(role != ShiftRole::Container || is_container);
            model.push((moves, is_fixed, is_in_world));
        }
    }

    #[test]
    fn a_local_move_is_the_scenes_move_under_any_parent(to_m in point(1e6), turn in point(3.0), scale in 0.1..10.0) {
        let space = DAffine3::from_scale_rotation_translation(DVec3::splat(scale), DQuat::from_scaled_axis(turn), turn);
        let mut tree = Tree::new();
        let level = tree.add(0, NodeKind::Visual, 0.0);
        let door = tree.add(level, NodeKind::Visual, 0.0);
        let sky = tree.add_with(level, NodeFacts { is_fixed: true, ..facts(NodeKind::Visual) }, false);
        let change = OriginChange { from_m: DVec3::ZERO, to_m };
        let moves = LocalMoves::of_scene(change, &tree.scene, &Teleport::default());
        let in_scene = |node| moves.local_m(node, || space).map(|it| space.transform_vector3(it));

        prop_assert!(in_scene(level).unwrap().abs_diff_eq(-to_m, 1e-6));
        prop_assert!(in_scene(sky).unwrap().abs_diff_eq(to_m, 1e-6));
        prop_assert_eq!(in_scene(door), None);
        prop_assert_eq!(moves.global_m([door, level]), Some(-to_m));
        prop_assert_eq!(moves.global_m([sky, level]), None);
        prop_assert_eq!(moves.local_m(level, || DAffine3::ZERO), None);
    }

    #[test]
    fn a_key_of_one_axis_follows_that_axis_alone(key_m in -1e4..1e4, by_m in point(1e6), axis in 0..3_usize) {
        let property = PositionProperty::parse(["position:x", "position:y", "transform:origin:z"][axis]).unwrap();
        let moved_m = property.moved_m(key_m, by_m).unwrap();
        prop_assert_eq!(moved_m, key_m + by_m[axis]);
        let expected_m = property.position_m(key_m).unwrap() + property.felt_m(by_m);
        prop_assert_eq!(property.position_m(moved_m), Some(expected_m));
    }
}

#[test]
fn only_positions_are_position_properties() {
    let is_global = |path| PositionProperty::parse(path).map(|it| it.is_global);
    for path in ["position", "transform", "transform:origin", "position:y"] {
        assert_eq!(is_global(path), Some(false), "{path}");
    }
    for path in [
        "global_position",
        "global_transform",
        "global_transform:origin:x",
    ] {
        assert_eq!(is_global(path), Some(true), "{path}");
    }
    for path in [
        "",
        "rotation",
        "transform:basis",
        "position:w",
        "global_basis",
        "target_position",
    ] {
        assert_eq!(is_global(path), None, "{path}");
    }
}

#[test]
fn a_class_has_its_bases_kind_but_only_a_bare_node_is_a_folder() {
    let base_of = |class: &str| match class {
        "Car" => "VehicleBody3D".into(),
        "VehicleBody3D" => "RigidBody3D".into(),
        "Marker3D" => "Node3D".into(),
        _ => "Node".into(),
    };
    let kinds =
        ["Car", "Marker3D", "Node3D", "Timer", "Node"].map(|it| NodeKind::of_class(it, base_of));
    use NodeKind::*;
    assert_eq!(kinds, [RigidBody, Other3D, Folder3D, Other, Folder]);
}

#[test]
fn levels_are_the_uncarried_nodes_that_hold_others() {
    let mut tree = Tree::new();
    let cars = tree.add_with(0, facts(NodeKind::Folder3D), true);
    let car = tree.add(cars, NodeKind::RigidBody, 0.0);
    let _carried = tree.add(car, NodeKind::Folder3D, 0.0);
    let _rock = tree.add(0, NodeKind::Visual, 0.0);
    let empty = tree.add(0, NodeKind::Folder3D, 0.0);
    let levels: Vec<_> = tree.scene.levels(|node| node == car).collect();
    assert_eq!(levels, [0, cars, car, empty]);
}
