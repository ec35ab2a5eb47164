//! Keeps bodies and cameras exact when they travel far from a parent that a shift moves.
//!
//! Godot stores a position relative to the parent. A car that has left its level 5,000 km behind
//! would move in steps of 0.5 m, however near it is to the scene's zero. As `top_level` it keeps
//! its own global position, while the level stays whole and its animations stay true.

use std::collections::HashSet;
use std::iter::successors;

use godot::classes::{Camera3D, CharacterBody3D, PathFollow3D, RigidBody3D};
use godot::prelude::*;

use super::survey::{SELF_PLACED_GROUP, Survey};

/// Past this, a position relative to a parent is coarser than the default threshold allows.
pub const STRAY_DISTANCE_M: f32 = 2048.0;

/// The bodies, and the nodes that carry a camera or `target`, that are far from their parents.
pub fn find(survey: &Survey, target: Option<&Gd<Node3D>>) -> Vec<Gd<Node3D>> {
    let movers: HashSet<_> = survey.movers.iter().map(Gd::instance_id).collect();
    let is_carried = |node: &Gd<Node3D>| {
        !movers.contains(&node.instance_id()) && !node.is_in_group(SELF_PLACED_GROUP)
    };
    let objects = survey.collision_objects.iter().cloned().map(Gd::upcast);
    let mut travellers = Vec::new();
    for node in objects.chain(survey.moved.iter().cloned()) {
        let generations = match_class! { node.clone(),
            _ @ Camera3D => usize::MAX,
            // A frozen one may be animated, relative to its parent.
            body @ RigidBody3D => usize::from(!body.is_freeze_enabled()),
            _ @ CharacterBody3D => 1,
            _ => if Some(&node) == target { usize::MAX } else { continue },
        };
        let lineage = successors(Some(node), |node| node.get_parent_node_3d());
        travellers.extend(lineage.take(generations).take_while(is_carried));
    }
    // A path sets its follower's position relative to itself.
    let is_on_path = |node: &Gd<Node3D>| node.clone().try_cast::<PathFollow3D>().is_ok();
    travellers.retain(|node| node.get_position().length() > STRAY_DISTANCE_M && !is_on_path(node));
    travellers
}
