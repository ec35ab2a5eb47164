//! One physics tick of a terrain: ground for the bodies, and help for those that have lost it.

use backroads_base::WorldPosition;
use backroads_terrain::{ColliderFocus, FallEvent, PatchPlan};
use glam::Vec3Swizzles;
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;

use super::QuadTreeTerrain;
use super::bodies::Bodies;
use super::colliders::{Colliders, Tick};
use super::rescue::{self, Incident};
use crate::convert::IntoCore;
use crate::support::tree::is_leaving;
use crate::support::{report, signal};
use crate::surface::BODY_GROUP;

#[godot_api(secondary)]
impl QuadTreeTerrain {
    /// Keeps the ground solid for [member collision_radius] round [param body], wherever the
    /// cameras are. The same as adding it to the group [code]backroads_terrain_bodies[/code]. A
    /// physics body has the ground that it touches without this.
    #[func]
    fn add_body(&self, body: Option<Gd<Node3D>>) {
        if let Some(mut body) = report::required(&self.to_gd(), "body", body) {
            body.add_to_group(BODY_GROUP);
        }
    }

    /// Undoes [method add_body].
    #[func]
    fn remove_body(&self, body: Option<Gd<Node3D>>) {
        if let Some(mut body) = report::required(&self.to_gd(), "body", body) {
            body.remove_from_group(BODY_GROUP);
        }
    }
}

/// What the user has chosen.
#[derive(Clone, Copy)]
pub struct Care {
    pub is_solid: bool,
    pub does_rescue: bool,
    pub depth_m: f64,
}

#[derive(Default)]
pub struct Collision {
    pub colliders: Colliders,
    /// `None` while nothing is solid.
    bodies: Option<Bodies>,
    has_warned_of_edge: bool,
}

impl Collision {
    /// Stops watching the bodies, until the next update.
    pub fn leave_world(&mut self) {
        if self.bodies.take().is_some() {
            self.colliders.forget_claims();
        }
    }

    /// Adding and freeing colliders runs scripts, which may free or remove any node.
    pub fn update(
        &mut self,
        terrain: &mut Gd<Node3D>,
        tick: &Tick,
        members: &[Gd<Node3D>],
        care: Care,
    ) {
        let layout = tick.snapshot.layout;
        let changes = self.colliders.follow_settings(tick);
        if let Some(bodies) = &mut self.bodies {
            bodies.wake_in(&changes);
        }
        let is_outdated = |bodies: &Bodies| bodies.plan.layout() != layout;
        if !care.is_solid || self.bodies.as_ref().is_some_and(is_outdated) {
            self.leave_world();
        }
        if !care.is_solid || !terrain.is_inside_tree() {
            return (self.colliders).update(terrain, tick, &mut PatchPlan::new(layout));
        }
        let mut bodies = (self.bodies.take()).unwrap_or_else(|| Bodies::new(terrain, layout));
        let sightings = bodies.look(tick);
        self.colliders.update(terrain, tick, &mut bodies.plan);
        // The origin may belong to the level that replaces this one.
        let is_staying = terrain.is_instance_valid() && !is_leaving(terrain);
        for member in members.iter().filter(|_| care.does_rescue && is_staying) {
            if member.is_instance_valid()
                && member.is_inside_tree()
                && rescue::rescue_member(member, &self.colliders, tick, care.depth_m)
            {
                signal::emit_later(terrain, "body_rescued", vslice![*member]);
            }
        }
        for incident in bodies.follow(sightings, &self.colliders, tick, care.depth_m) {
            if is_staying && incident.body.is_present() && !is_leaving(&incident.body.node) {
                self.attend(terrain, &mut bodies, incident, tick.origin_m, care);
            }
        }
        self.bodies = Some(bodies);
        if !terrain.is_inside_tree() {
            self.leave_world();
        }
    }

    fn attend(
        &mut self,
        terrain: &Gd<Node3D>,
        bodies: &mut Bodies,
        mut incident: Incident,
        origin_m: WorldPosition,
        care: Care,
    ) {
        let node = incident.body.node.clone();
        let is_under = matches!(incident.mishap, FallEvent::Sank | FallEvent::FallsUnder);
        let has_own_rule = || node.is_in_group(BODY_GROUP) && !incident.body.is_soft();
        let may_land = matches!(
            incident.mishap,
            FallEvent::FallsUnder | FallEvent::FallsOutside
        );
        if (is_under && (!care.does_rescue || has_own_rule()))
            || (may_land && incident.has_floor(origin_m))
        {
            return;
        }
        let Some(track) = bodies.track_mut(incident.id) else {
            return;
        };
        if !is_under {
            track.note_left();
            self.report_leaving(terrain, &node);
        } else if incident.rescue(&self.colliders) {
            track.note_lifted(incident.state.position_m);
            signal::emit_later(terrain, "body_rescued", vslice![node]);
        }
    }

    fn report_leaving(&mut self, terrain: &Gd<Node3D>, body: &Gd<Node3D>) {
        if terrain.has_connections("body_left_world") {
            signal::emit_later(terrain, "body_left_world", vslice![*body]);
        } else if !std::mem::replace(&mut self.has_warned_of_edge, true) {
            let problem = format_args!(
                "\"{}\" has left the edge of the world, where there is no ground. Connect \
                 `body_left_world` to put it back or free it, or raise `main_chunk_size` in \
                 `settings`. This is said once.",
                body.get_path()
            );
            report::warning(terrain, problem);
        }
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

pub fn mover(node: &Gd<Node3D>, origin_m: WorldPosition) -> ColliderFocus {
    let velocity_m_s = match_class! { node.clone(),
        body @ RigidBody3D => body.get_linear_velocity(),
        body @ CharacterBody3D => body.get_velocity(),
        _ => Vector3::ZERO,
    };
    ColliderFocus {
        position_m: (origin_m + node.get_global_position().into_core()).xz(),
        velocity_m_s: velocity_m_s.into_core().xz(),
    }
}
