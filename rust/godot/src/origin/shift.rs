//! Moves a world's nodes, in the order that hides the move.

use std::collections::HashMap;

use backroads_origin::{NodeKind, OriginChange, ShiftRole, Teleport};
use godot::classes::{RigidBody3D, SoftBody3D};
use godot::prelude::*;

use super::after_shift::{FollowUps, PendingMoves};
use super::detached::Detached;
use super::node::FloatingOrigin;
use super::scene_scan::{Scene, ShiftedWorld};
use super::{ids, placements, precision_warning, soft_bodies};
use crate::compat::shift::bodies::HeldBodies;
use crate::compat::shift::joints;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::signal;
use crate::world;

/// Each free rigid body's pose one tick ago, which interpolation draws from.
pub type PreviousPoses = HashMap<InstanceId, Transform3D>;

/// One move of the origin, of teleported nodes, or of both.
pub struct Shift {
    pub origin: Gd<FloatingOrigin>,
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
        let pending = PendingMoves::note(&self, follow_ups);
        self.move_scene(follow_ups);
        let offset = self.change.offset_m().into_godot();
        signal::emit(&self.origin, "shifted", vslice![offset]);
        pending.carry(&self, follow_ups);
    }

    /// The moved nodes of some kinds that are still in the tree.
    pub fn moved<T: Inherits<Node>>(
        &self,
        is_wanted: impl Fn(NodeKind) -> bool,
    ) -> impl Iterator<Item = Gd<T>> {
        self.scene.moved(is_wanted).filter_map(ids::in_tree)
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
                let position_m = previous.origin.into_core() + self.change.scene_move_m();
                body.set_global_transform(Transform3D::new(
                    previous.basis,
                    position_m.into_godot(),
                ));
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
