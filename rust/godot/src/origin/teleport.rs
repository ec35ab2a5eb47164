//! Decides which nodes go along with a teleported one.

use std::iter::successors;

use backroads_base::WorldPosition;
use glam::DVec3;
use godot::classes::PhysicsBody3D;
use godot::prelude::*;

use super::placements::Placements;
use super::strays::STRAY_DISTANCE_M;
use super::survey::Survey;

/// A camera that names no `vehicle` is watching something else if it is further than this.
const WATCHING_DISTANCE_M: f64 = 500.0;

/// Nodes that travel together, and keep their places relative to each other.
pub struct Teleport {
    travel_m: DVec3,
    /// The teleported node, and the target's rig if that is apart from it.
    leaders: Vec<Gd<Node3D>>,
    /// Whatever must be placed, parents first, each with its true destination.
    pub arrivals: Vec<(Gd<Node3D>, WorldPosition)>,
}

/// The scene before a teleport.
pub struct Departure<'a> {
    pub survey: &'a Survey,
    pub placements: &'a Placements,
    pub origin_m: WorldPosition,
    pub target: Option<&'a Gd<Node3D>>,
}

impl Teleport {
    pub fn plan(node: &Gd<Node3D>, to_m: WorldPosition, scene: &Departure) -> Self {
        let from_m = scene.true_position_m(node);
        let is_watching = |target: &Gd<Node3D>| match target.get("vehicle").try_to::<Gd<Node3D>>() {
            Ok(vehicle) => holds(node, &vehicle),
            Err(_) => scene.true_position_m(target).distance(from_m) <= WATCHING_DISTANCE_M,
        };
        let rig = scene
            .target
            .filter(|it| !holds(node, it) && is_watching(it));
        let rig = rig.and_then(|target| scene.rig_of(target, node));
        let mut teleport = Self {
            travel_m: to_m - from_m,
            leaders: rig.into_iter().chain([node.clone()]).collect(),
            arrivals: Vec::new(),
        };
        // These are under a leader but do not follow it, as a `top_level` camera does not.
        let loose = scene.survey.movers.iter();
        let loose = loose.filter(|it| teleport.takes(it) && !teleport.leaders.contains(it));
        let arrival = |it: &Gd<Node3D>| (it.clone(), to_m + (scene.true_position_m(it) - from_m));
        teleport.arrivals = teleport.leaders.iter().chain(loose).map(arrival).collect();
        teleport
    }

    /// Whether a node goes along.
    pub fn takes(&self, node: &Gd<Node3D>) -> bool {
        self.leaders.iter().any(|leader| holds(leader, node))
    }

    /// How far a node's true position moves.
    pub fn travel_of_m(&self, node: &Gd<Node3D>) -> DVec3 {
        if self.takes(node) {
            self.travel_m
        } else {
            DVec3::ZERO
        }
    }

    /// The leaders that will end up far from a parent which the shift leaves behind.
    pub fn strays(&self, scene: &Departure) -> Vec<Gd<Node3D>> {
        let arrivals = self.arrivals.iter().take(self.leaders.len());
        let strays = arrivals.filter(|(node, to_m)| {
            let parent = node.get_parent_node_3d();
            let parent = parent.filter(|_| !scene.survey.movers.contains(node));
            parent.is_some_and(|parent| {
                scene.survey.moves(&parent)
                    && scene.true_position_m(&parent).distance(*to_m) > STRAY_DISTANCE_M.into()
            })
        });
        strays.map(|(node, _)| node.clone()).collect()
    }
}

impl Departure<'_> {
    fn true_position_m(&self, node: &Gd<Node3D>) -> WorldPosition {
        self.placements.true_position_m(node, self.origin_m)
    }

    /// The target with the pivots and spring arms that it hangs from. There is none if it is, or
    /// rides on, a body other than `node`: one car does not take another along.
    fn rig_of(&self, target: &Gd<Node3D>, node: &Gd<Node3D>) -> Option<Gd<Node3D>> {
        let mut lineage = successors(Some(target.clone().upcast::<Node>()), |it| it.get_parent());
        let is_other_body =
            |it: Gd<Node>| !it.is_ancestor_of(node) && it.try_cast::<PhysicsBody3D>().is_ok();
        if lineage.any(is_other_body) {
            return None;
        }
        // A parent with anything solid in it is a level, not a rig.
        let is_rig = |parent: &Gd<Node3D>| {
            self.survey.moves(parent)
                && !parent.is_ancestor_of(node)
                && !self.survey.solids().any(|solid| holds(parent, &solid))
        };
        successors(Some(target.clone()), |it| {
            it.get_parent_node_3d().filter(is_rig)
        })
        .last()
    }
}

fn holds(holder: &Gd<Node3D>, node: &Gd<Node3D>) -> bool {
    holder == node || holder.is_ancestor_of(node)
}
