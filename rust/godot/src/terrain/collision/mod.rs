//! One physics tick of a terrain: ground for the bodies, and help for those that have lost it.

mod body;
mod body_watch;
mod static_bodies;

use backroads_base::WorldPosition;
use backroads_terrain::Region;
use backroads_terrain::collision::{
    BodyKind, ColliderFocus, ColliderSet, CollisionTick, FallIncident, Lift, PatchPlan,
    PhysicsEngine,
};
use glam::Vec3Swizzles;
use godot::classes::{CharacterBody3D, PhysicsMaterial, ProjectSettings, RigidBody3D};
use godot::prelude::*;

use self::body::BodyNode;
use self::body_watch::BodyWatch;
use self::static_bodies::StaticBodies;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::signal;
use crate::support::tree::is_leaving;
use crate::surface::BODY_GROUP;

/// What the user has chosen.
#[derive(Clone)]
pub struct CollisionOptions {
    pub is_enabled: bool,
    pub does_rescue: bool,
    pub layer: u32,
    pub mask: u32,
    pub material: Option<Gd<PhysicsMaterial>>,
}

impl Default for CollisionOptions {
    fn default() -> Self {
        Self {
            is_enabled: true,
            does_rescue: true,
            layer: 1,
            mask: 1,
            material: None,
        }
    }
}

pub struct TerrainCollision {
    pub colliders: ColliderSet,
    pub static_bodies: StaticBodies,
    /// `None` while nothing is solid.
    watch: Option<BodyWatch>,
}

impl TerrainCollision {
    pub fn new() -> Self {
        let settings = ProjectSettings::singleton();
        let engine = settings.get_setting_with_override("physics/3d/physics_engine");
        Self {
            colliders: ColliderSet::new(match engine.to_string().contains("Jolt") {
                true => PhysicsEngine::Jolt,
                false => PhysicsEngine::GodotPhysics,
            }),
            static_bodies: StaticBodies::default(),
            watch: None,
        }
    }

    /// Stops watching the bodies, until the next update.
    pub fn leave_world(&mut self) {
        if self.watch.take().is_some() {
            self.colliders.forget_claims();
        }
    }

    /// Returns the bodies that have left the world. Adding and freeing colliders runs scripts,
    /// which may free or remove any node.
    pub fn update(
        &mut self,
        terrain: &mut Gd<Node3D>,
        tick: &CollisionTick,
        members: &[Gd<Node3D>],
        options: &CollisionOptions,
    ) -> Vec<Gd<Node3D>> {
        let layout = tick.snapshot.layout;
        self.follow_edits(tick, options);
        if !options.is_enabled {
            self.update_colliders(terrain, tick, &mut PatchPlan::new(layout));
            return Vec::new();
        }
        let mut watch = (self.watch.take()).unwrap_or_else(|| BodyWatch::new(terrain, layout));
        watch.look(tick, options.layer);
        self.update_colliders(terrain, tick, &mut watch.tracker.claims);

        let incidents = watch.tracker.incidents(&self.colliders, tick);
        let mut leavers = Vec::new();
        // The origin may belong to the level that replaces this one.
        if terrain.is_instance_valid() && !is_leaving(terrain) {
            for member in members.iter().filter(|_| options.does_rescue) {
                self.rescue_member(terrain, member, tick, options.layer);
            }
            for incident in incidents {
                leavers.extend(self.attend(terrain, &mut watch, incident, tick, options));
            }
        }
        self.watch = Some(watch);
        if !terrain.is_inside_tree() {
            self.leave_world();
        }
        leavers
    }

    fn follow_edits(&mut self, tick: &CollisionTick, options: &CollisionOptions) {
        self.static_bodies.pieces.follow_origin(tick.origin_m);
        let mut changes = self.colliders.follow_edits(tick.snapshot);
        if self.static_bodies.configure(options) {
            changes = vec![Region::EVERYWHERE];
        }
        let Some(watch) = &mut self.watch else {
            return;
        };
        watch.tracker.wake_in(&changes, |(body, _)| body.wake());
        if !options.is_enabled || watch.tracker.claims.layout() != tick.snapshot.layout {
            self.leave_world();
        }
    }

    fn update_colliders(
        &mut self,
        terrain: &mut Gd<Node3D>,
        tick: &CollisionTick,
        claims: &mut PatchPlan,
    ) {
        (self.colliders).update(tick, claims, |key| self.static_bodies.is_lost(key));
        for (key, edit) in self.colliders.take_edits() {
            self.static_bodies.edit(terrain, key, edit);
        }
    }

    /// Puts a member of the group back on the ground if its origin is too far under it.
    fn rescue_member(
        &self,
        terrain: &Gd<Node3D>,
        node: &Gd<Node3D>,
        tick: &CollisionTick,
        layer: u32,
    ) {
        if !(node.is_instance_valid() && node.is_inside_tree()) {
            return;
        }
        let position_m = tick.origin_m + node.get_global_position().into_core();
        if let Some(ground) = self.colliders.ground_over(position_m, tick.rescue_depth_m)
            && let Some(mut body) = BodyNode::of(node.clone().upcast())
            && body.kind() != BodyKind::Soft
            && !is_leaving(node)
            && body.stands_on(layer)
        {
            let (basis, bounds_m) = (node.get_global_basis().into_core(), body.bounds_m());
            body.lift(Lift::of_origin(ground, position_m.y, basis, bounds_m));
            signal::emit_later(terrain, "body_rescued", vslice![*node]);
        }
    }

    /// Rescues a body that is under the ground. Returns one that has left the world.
    fn attend(
        &self,
        terrain: &Gd<Node3D>,
        watch: &mut BodyWatch,
        incident: FallIncident,
        tick: &CollisionTick,
        options: &CollisionOptions,
    ) -> Option<Gd<Node3D>> {
        let (id, position_m, event) = (incident.id, incident.position_m, incident.event);
        let mut body = watch.tracker.handle(id)?.0.clone();
        let has_own_rule = || body.node.is_in_group(BODY_GROUP) && body.kind() != BodyKind::Soft;
        if !body.is_present()
            || is_leaving(&body.node)
            || (event.is_under() && (!options.does_rescue || has_own_rule()))
            || (event.may_land() && body.has_floor((position_m - tick.origin_m).into_godot()))
        {
            return None;
        }
        if !event.is_under() {
            watch.tracker.note_left(id);
            return Some(body.node);
        }
        // A script may just have disabled its shapes, to let it sink.
        let (ground, bounds_m) = (self.colliders.ground_at(position_m.xz())?, body.bounds_m()?);
        let basis = body.node.get_global_basis().into_core();
        let lift = Lift::of_shapes(ground, position_m.y, basis, bounds_m);
        body.lift(lift);
        watch.tracker.note_lifted(id, lift.by_m);
        signal::emit_later(terrain, "body_rescued", vslice![body.node]);
        None
    }
}

/// The members of the group that are in the terrain's world.
pub fn members(terrain: &Node3D) -> Vec<Gd<Node3D>> {
    let world = terrain.get_world_3d();
    let members = terrain.get_tree().get_nodes_in_group(BODY_GROUP);
    members
        .iter_shared()
        .filter_map(|node| node.try_cast::<Node3D>().ok())
        .filter(|body| body.get_world_3d() == world)
        .collect()
}

/// Where a member or a camera needs whole chunks.
pub fn focus(node: Gd<Node3D>, origin_m: WorldPosition) -> ColliderFocus {
    let position_m = origin_m + node.get_global_position().into_core();
    let velocity_m_s = match_class! { node,
        body @ RigidBody3D => body.get_linear_velocity(),
        body @ CharacterBody3D => body.get_velocity(),
        _ => Vector3::ZERO,
    };
    ColliderFocus {
        position_m: position_m.xz(),
        velocity_m_s: velocity_m_s.into_core().xz(),
    }
}
