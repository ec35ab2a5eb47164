//! Bodies and cameras that have travelled far from a parent that a shift moves.
//!
//! Godot stores a position relative to the parent. A car that has left its level 5,000 km behind
//! would move in steps of 0.5 m, however near it is to the scene's zero. `top_level` cures that,
//! but changes what the node's `position` means, so it is set only if the user asks.

use std::collections::HashSet;

use glam::DVec3;
use godot::classes::{Camera3D, CharacterBody3D, PathFollow3D, RigidBody3D};
use godot::prelude::*;

use super::scene_scan::{CONTAINER_GROUP, SELF_PLACED_GROUP, SceneScan};
use super::shift::Shift;
use crate::convert::IntoCore;
use crate::support::report;
use crate::support::tree::carriers;

/// Past this, a position relative to a parent steps by a millimetre.
const STRAY_DISTANCE_M: f64 = 8192.0;
/// Nobody sees the steps of a stray that is further than this from the target.
const SEEN_DISTANCE_M: f64 = 2048.0;

/// The bodies, the teleported nodes and the nodes that carry a camera or the target, that `shift`
/// will leave far from their parents.
pub fn find(survey: &SceneScan, shift: &Shift) -> Vec<Gd<Node3D>> {
    let movers: HashSet<_> = survey.movers.iter().map(Gd::instance_id).collect();
    let is_carried = |node: &Gd<Node3D>| {
        !movers.contains(&node.instance_id()) && !node.is_in_group(SELF_PLACED_GROUP)
    };
    let objects = survey
        .collision_objects
        .iter()
        .cloned()
        .map(Gd::upcast::<Node3D>);
    let is_leader = |node: &Gd<Node3D>| (shift.teleport.iter()).any(|it| it.leaders.contains(node));
    let is_followed = |node: &&Gd<Node3D>| Some(*node) == shift.target.as_ref() || is_leader(node);
    let followed = survey.plain.iter().filter(is_followed);
    let others = followed
        .chain(&survey.trackers)
        .chain(&survey.collider_owners);
    let mut travellers = Vec::new();
    for node in objects.chain(others.cloned()) {
        let generations = match_class! { node.clone(),
            _ @ Camera3D => usize::MAX,
            // A frozen one may be animated, relative to its parent.
            body @ RigidBody3D => usize::from(!body.is_freeze_enabled()),
            _ @ CharacterBody3D => 1,
            _ => if Some(&node) == shift.target.as_ref() { usize::MAX } else { 0 },
        };
        let generations = generations.max(is_leader(&node).into());
        travellers.extend(carriers(node).take(generations).take_while(is_carried));
    }
    // A path sets its follower's position relative to itself.
    let is_on_path = |node: &Gd<Node3D>| node.clone().try_cast::<PathFollow3D>().is_ok();
    travellers.retain(|node| {
        let is_far = |parent| distance_after_m(shift, node, &parent) > STRAY_DISTANCE_M;
        node.get_parent_node_3d().is_some_and(is_far) && !is_on_path(node)
    });
    travellers
}

/// Warns of each stray near the target, unless it is in `warned` already.
pub fn warn(
    origin: &Gd<Node>,
    strays: &[Gd<Node3D>],
    shift: &Shift,
    warned: &mut HashSet<InstanceId>,
) {
    warned.retain(|id| id.lookup_validity());
    for stray in strays {
        let is_seen = |target| distance_after_m(shift, stray, target) <= SEEN_DISTANCE_M;
        if shift.target.as_ref().is_some_and(is_seen) && warned.insert(stray.instance_id()) {
            let path = stray.get_path();
            let message = format!(
                "\"{path}\" is over {STRAY_DISTANCE_M} m from its parent, so it moves in steps of \
                 a millimetre or more. Add the parent to the group `{CONTAINER_GROUP}`, or set \
                 the node's `top_level`, or switch on `auto_top_level`"
            );
            report::warning(origin, message);
        }
    }
}

fn distance_after_m(shift: &Shift, a: &Gd<Node3D>, b: &Gd<Node3D>) -> f64 {
    let after_m = |node: &Gd<Node3D>| -> DVec3 {
        node.get_global_position().into_core() + shift.travel_of_m(node)
    };
    after_m(a).distance(after_m(b))
}
