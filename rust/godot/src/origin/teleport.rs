//! Decides which nodes go along with a teleported one.

use std::iter::successors;

use backroads_base::WorldPosition;
use glam::DVec3;
use godot::classes::PhysicsBody3D;
use godot::prelude::*;

use super::placements::Placements;
use super::scene_scan::SceneScan;
use super::{joints, soft_bodies};

/// A camera that names no `vehicle` watches no body that is further than this.
const WATCHING_DISTANCE_M: f64 = 500.0;
/// What a pivot may hold, beside the way to its camera, and still be part of a rig.
const RIG_FITTINGS: [&str; 4] = ["Camera3D", "AudioListener3D", "RayCast3D", "ShapeCast3D"];

/// Nodes that travel together, and keep their places relative to each other.
pub struct Teleport {
    from_m: WorldPosition,
    to_m: WorldPosition,
    /// The teleported node, what is jointed to it, and the target's rig. None is under another.
    pub leaders: Vec<Gd<Node3D>>,
}

/// The scene before a teleport.
pub struct Departure<'a> {
    pub survey: &'a SceneScan,
    pub placements: &'a Placements,
    pub origin_m: WorldPosition,
}

impl Teleport {
    /// Takes `node`, and whatever a chain of joints ties to it.
    pub fn plan(node: &Gd<Node3D>, to_m: WorldPosition, scene: &Departure) -> Self {
        let middle_m = soft_bodies::middle_m(node).map(|middle_m| scene.origin_m + middle_m);
        let mut teleport = Self {
            from_m: middle_m.unwrap_or_else(|| scene.true_position_m(node)),
            to_m,
            leaders: vec![node.clone()],
        };
        let mut links: Vec<(_, Vec<Gd<Node3D>>)> = Vec::new();
        for joint in &scene.survey.joints {
            let bodies = joints::bodies(joint).into_iter().flatten();
            links.push((joint, bodies.map(Gd::upcast).collect()));
        }
        while let Some(index) = links
            .iter()
            .position(|(_, ends)| ends.iter().any(|end| teleport.takes(end)))
        {
            let (joint, ends) = links.swap_remove(index);
            for part in ends.into_iter().chain([joint.clone().upcast()]) {
                teleport.take(part);
            }
        }
        teleport
    }

    /// Whether `target` is following something that goes: its `vehicle`, or else the nearest body.
    pub fn is_watched_by(&self, target: &Gd<Node3D>, scene: &Departure) -> bool {
        if let Ok(vehicle) = target.get("vehicle").try_to::<Gd<Node3D>>() {
            return self.takes(&vehicle);
        }
        let target_m = scene.true_position_m(target);
        let objects = scene.survey.collision_objects.iter().cloned();
        objects
            .map(Gd::upcast::<Node3D>)
            .filter(|it| it.is_class("RigidBody3D") || it.is_class("CharacterBody3D"))
            .filter(|body| !target.is_ancestor_of(body))
            .map(|body| (scene.true_position_m(&body).distance(target_m), body))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .is_some_and(|(distance_m, body)| {
                distance_m <= WATCHING_DISTANCE_M && self.takes(&body)
            })
    }

    /// Takes `target` with the pivots and spring arms that it hangs from, unless it is, or rides
    /// on, a body that stays: one car does not take another along.
    pub fn take_rig(&mut self, target: &Gd<Node3D>, scene: &Departure) {
        let is_above = |it: &Gd<Node>| self.leaders.iter().any(|leader| it.is_ancestor_of(leader));
        let mut lineage = successors(Some(target.clone().upcast::<Node>()), |it| it.get_parent());
        if lineage.any(|it| !is_above(&it) && it.try_cast::<PhysicsBody3D>().is_ok()) {
            return;
        }
        let mut rig = target.clone();
        while let Some(parent) = rig.get_parent_node_3d()
            && (scene.survey.plain.contains(&parent) || scene.survey.trackers.contains(&parent))
            && is_pivot_of(&parent, &rig)
        {
            rig = parent;
        }
        self.take(rig);
    }

    fn take(&mut self, node: Gd<Node3D>) {
        if !self.takes(&node) {
            self.leaders.retain(|leader| !holds(&node, leader));
            self.leaders.push(node);
        }
    }

    /// Whether a node goes along.
    pub fn takes(&self, node: &Gd<Node3D>) -> bool {
        self.leaders.iter().any(|leader| holds(leader, node))
    }

    /// Whether a node goes along and keeps its own `position`, since its parent goes too.
    pub fn takes_with_parent(&self, node: &Gd<Node3D>) -> bool {
        node.get_parent_node_3d()
            .is_some_and(|parent| self.takes(&parent))
    }

    /// How far the true position of each node that goes along moves.
    pub fn travel_m(&self) -> DVec3 {
        self.to_m - self.from_m
    }

    /// Whatever must be placed, parents first, each with its true destination.
    pub fn arrivals(&self, scene: &Departure) -> Vec<(Gd<Node3D>, WorldPosition)> {
        // A soft body travels by its points, and would travel again if its node moved too.
        let leaders = self
            .leaders
            .iter()
            .filter(|it| soft_bodies::middle_m(it).is_none());
        // These are under a leader but do not follow it, as a `top_level` camera does not.
        let loose = scene.survey.movers.iter();
        let loose = loose.filter(|it| self.takes(it) && !self.leaders.contains(it));
        leaders
            .chain(loose)
            .map(|it| {
                (
                    it.clone(),
                    self.to_m + (scene.true_position_m(it) - self.from_m),
                )
            })
            .collect()
    }
}

impl Departure<'_> {
    fn true_position_m(&self, node: &Gd<Node3D>) -> WorldPosition {
        self.placements.true_position_m(node, self.origin_m)
    }
}

/// A parent that is seen, or that holds anything else, is scenery.
fn is_pivot_of(parent: &Gd<Node3D>, rig: &Gd<Node3D>) -> bool {
    // An arm places its children, so none can leave it.
    if parent.is_class("SpringArm3D") {
        return true;
    }
    let below = parent
        .find_children_ex("*")
        .type_("Node3D")
        .owned(false)
        .done();
    let belongs = |node: Gd<Node>| {
        RIG_FITTINGS.iter().any(|&class| node.is_class(class)) || holds(rig, &node.cast())
    };
    !parent.is_class("VisualInstance3D") && below.iter_shared().all(belongs)
}

fn holds(holder: &Gd<Node3D>, node: &Gd<Node3D>) -> bool {
    holder == node || holder.is_ancestor_of(node)
}
