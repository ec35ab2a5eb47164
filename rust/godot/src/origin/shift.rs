//! Moves a world's nodes, in the order that hides the move.

use std::collections::HashMap;
use std::iter::once;

use backroads_origin::{
    KindFilter, LocalMoves, NodeKind, OriginChange, Rechecks, ShiftRole, ShiftRule, Teleport,
};
use godot::classes::{RigidBody3D, SoftBody3D};

use super::animation::KeyMoves;
use super::detached::{self, Detached, DetachedBranch};
use super::follow_ups::FollowUps;
use super::navigation::AgentRoute;
use super::node::FloatingOrigin;
use super::prelude::*;
use super::scene_scan::{Scene, ShiftedWorld};
use super::{origin_metadata, placements, precision_warning, soft_bodies, tween_warning};
use crate::compat::shift::{bodies::HeldBodies, joints, step_count};

/// Each free rigid body's pose one tick ago, which interpolation draws from.
pub type PreviousPoses = HashMap<InstanceId, Transform3D>;

/// One move of the origin, of teleported nodes, or of both.
pub struct Shift {
    pub origin: Gd<FloatingOrigin>,
    pub target: Option<Gd<Node3D>>,
    pub rule: ShiftRule,
    pub place: ShiftedWorld,
    pub detached: Detached,
    pub scene: Scene,
    pub change: OriginChange,
    pub teleport: Teleport<InstanceId>,
    pub previous_poses: PreviousPoses,
}

impl Shift {
    /// Hold no `bind` on any node meanwhile.
    pub fn run(mut self, follow_ups: &mut FollowUps) {
        if precision_warning::check(&self) {
            self.scene = self.place.scan();
        }
        if self.change.is_none() {
            self.scene.retain(|id| self.teleport.takes(id));
            return self.move_scene(follow_ups);
        }
        follow_ups.stop_watching();
        let branches = detached::branches(&self);
        let scenes = || once(&self.scene).chain(branches.iter().map(|it| &it.scene));
        origin_metadata::stamp_levels(scenes(), self.change);
        follow_ups.maps.start(&self);
        follow_ups.tween_probes = tween_warning::start(&self);
        let keys = self.key_moves(scenes().flat_map(Scene::mixers).collect(), &branches);
        let agents = scenes().flat_map(Scene::agents).filter_map(ids::node);
        let routes: Vec<_> = agents.map(AgentRoute::of).collect();
        // A large pool is spared the rechecks when no script listens.
        let has_handlers = self.origin.has_connections("shifted");

        self.move_scene(follow_ups);
        let offset = self.change.offset_m().into_godot();
        signal::emit(&self.origin, "shifted", vslice![offset]);

        // These wait for the handlers, and leave alone what those have moved.
        let mut rechecks = Rechecks::new(step_count());
        for branch in &branches {
            detached::carry(branch, &self, has_handlers.then_some(&mut rechecks));
        }
        for route in routes {
            route.carry(self.change.scene_move_m(), &mut rechecks);
        }
        keys.into_iter().for_each(|it| it.carry(&mut rechecks));
        follow_ups.start_rechecks(rechecks);
    }

    fn key_moves(&self, mixers: Vec<InstanceId>, branches: &[DetachedBranch]) -> Vec<KeyMoves> {
        if mixers.is_empty() {
            return Vec::new();
        }
        let name = |id| Some(ids::node::<Node>(id)?.get_name().to_string());
        let mut moves = LocalMoves::of_scene(self.change, &self.scene, &self.teleport);
        branches.iter().for_each(|it| it.add_to(&mut moves, name));
        KeyMoves::of(&mixers, &moves)
    }

    /// The moved nodes of some kinds that are still in the tree.
    pub fn moved<T: Inherits<Node>>(&self, kinds: KindFilter) -> impl Iterator<Item = Gd<T>> {
        self.scene.moved(kinds).filter_map(ids::in_tree)
    }

    fn with_role<T: Inherits<Node>>(&self, role: ShiftRole) -> impl Iterator<Item = Gd<T>> {
        self.scene.with_role(role).filter_map(ids::in_tree)
    }

    fn move_scene(&self, follow_ups: &mut FollowUps) {
        let (mut tree, by_m) = (self.origin.get_tree(), self.change.scene_move_m());
        let held = HeldBodies::hold(self.moved(NodeKind::is_body), |id| self.teleport.takes(id));
        for mut body in self.with_role::<SoftBody3D>(ShiftRole::SoftBody) {
            let travel_m = self.teleport.travel_m(body.instance_id());
            soft_bodies::translate(&mut body, (travel_m + by_m).into_godot());
        }
        self.move_nodes();
        if tree.is_physics_interpolation_enabled() {
            self.carry_interpolation();
        }
        if !self.change.is_none() {
            let emitters = self.moved(|kind| kind == NodeKind::Particles);
            follow_ups.particles.translate(emitters, by_m.into_godot());
            world::publish_origin(&mut tree, &self.place.world, self.change.to_m);
        }

        // Otherwise rays see the old world for the rest of the tick.
        (self.moved::<Node3D>(NodeKind::collides)).for_each(|mut it| it.force_update_transform());
        (self.moved(|kind| kind == NodeKind::Joint)).for_each(joints::move_world_anchor);
        held.release();
        let can_release = self.origin.is_inside_tree() && self.origin.can_process();
        (follow_ups.sounds).restart_tracking(self.moved(NodeKind::has_doppler), can_release);
    }

    fn move_nodes(&self) {
        let OriginChange { from_m, to_m } = self.change;
        let travellers = self.teleport.placed_nodes(&self.scene).into_iter();
        // A soft body travels by its points, and would travel again if its node moved too.
        let arrivals: Vec<_> = (travellers.filter_map(ids::in_tree))
            .filter(|node| soft_bodies::middle_m(node).is_none())
            .map(|node| (placements::true_position_m(&node, from_m), node))
            .collect();
        let fixed = self.with_role::<Node3D>(ShiftRole::PutBack);
        let fixed: Vec<_> = fixed.map(|it| (it.get_global_position(), it)).collect();
        if !self.change.is_none() {
            for mut node in self.with_role(ShiftRole::Mover) {
                let true_m = placements::true_position_m(&node, from_m);
                placements::place(&mut node, true_m, to_m);
            }
        }
        for (position, mut node) in fixed {
            node.set_global_position(position);
        }
        for (true_m, mut node) in arrivals {
            placements::place(&mut node, self.teleport.arrival_m(true_m), to_m);
            node.reset_physics_interpolation();
        }
    }

    /// A reset makes the present pose the previous one too. That is right for what scripts move
    /// later in the tick, but the engine has already moved its rigid bodies.
    fn carry_interpolation(&self) {
        let mut present_poses = Vec::new();
        for mut body in self.moved::<Node3D>(|kind| kind == NodeKind::RigidBody) {
            if let Some(previous) = self.previous_poses.get(&body.instance_id()) {
                present_poses.push((body.clone(), body.get_transform()));
                let position = shifted(previous.origin, self.change.scene_move_m());
                body.set_global_transform(Transform3D::new(previous.basis, position));
            }
        }
        for mut node in self.with_role::<Node>(ShiftRole::Mover) {
            node.reset_physics_interpolation();
        }
        for (mut body, pose) in present_poses {
            body.set_transform(pose);
        }
    }
}

/// Call at the start of the tick before a shift.
pub fn record_poses(scene: &Scene) -> PreviousPoses {
    (scene.moved(|kind| kind == NodeKind::RigidBody))
        .filter_map(ids::node::<RigidBody3D>)
        .filter(|body| !body.is_freeze_enabled())
        .map(|body| (body.instance_id(), body.get_global_transform()))
        .collect()
}
