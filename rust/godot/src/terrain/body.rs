//! Reads and moves each kind of body that can fall.

use backroads_base::WorldPosition;
use backroads_terrain::BodySample;
use glam::DVec3;
use godot::classes::physics_server_3d::BodyState as ServerState;
use godot::classes::soft_body_3d::DisableMode;
use godot::classes::{
    CharacterBody3D, CollisionObject3D, PhysicalBone3D, PhysicsServer3D, RigidBody3D, SoftBody3D,
};
use godot::prelude::*;

use crate::convert::IntoCore;
use crate::support::{shapes, tree};
use crate::vehicle::{RaycastVehicle, RaycastVehicleWheel};

/// Every [`Body`] is of one of these classes.
pub const CLASSES: [&str; 4] = [
    "RigidBody3D",
    "CharacterBody3D",
    "PhysicalBone3D",
    "SoftBody3D",
];

#[derive(Clone)]
enum Kind {
    Rigid(Gd<RigidBody3D>, Option<Gd<RaycastVehicle>>),
    Character(Gd<CharacterBody3D>),
    Bone(Gd<PhysicalBone3D>),
    Soft(Gd<SoftBody3D>),
}

/// A node that physics moves. Check [`Body::is_present`] after any script has run.
#[derive(Clone)]
pub struct Body {
    pub node: Gd<Node3D>,
    kind: Kind,
}

impl Body {
    pub fn of(node: Gd<Node>) -> Option<Self> {
        let node = node.try_cast::<Node3D>().ok()?;
        let kind = match_class! { node.clone(),
            body @ RigidBody3D => Kind::Rigid(body.clone(), body.try_cast().ok()),
            body @ CharacterBody3D => Kind::Character(body),
            body @ PhysicalBone3D => Kind::Bone(body),
            body @ SoftBody3D => Kind::Soft(body),
            _ => return None,
        };
        Some(Self { node, kind })
    }

    pub fn is_present(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }

    pub fn is_soft(&self) -> bool {
        matches!(self.kind, Kind::Soft(_))
    }

    /// Whether it is frozen, or follows an animation or the network, and so cannot fall.
    pub fn is_held(&mut self) -> bool {
        match &mut self.kind {
            Kind::Rigid(body, car) => {
                body.is_freeze_enabled() || car.as_ref().is_some_and(|it| it.bind().get_puppet())
            }
            Kind::Character(_) => false,
            Kind::Bone(bone) => !bone.is_simulating_physics(),
            Kind::Soft(body) => {
                body.get_mesh().is_none_or(|it| it.get_surface_count() == 0)
                    || (body.get_disable_mode() == DisableMode::REMOVE && tree::is_disabled(body))
            }
        }
    }

    /// Whether a body that has not moved since the last tick is likely to stay so.
    pub fn is_at_rest(&self) -> bool {
        match &self.kind {
            Kind::Rigid(body, _) => body.is_sleeping() || !body.can_process(),
            Kind::Character(body) => !body.can_process(),
            Kind::Bone(bone) => PhysicsServer3D::singleton()
                .body_get_state(bone.get_rid(), ServerState::SLEEPING)
                .booleanize(),
            // Its node never moves.
            Kind::Soft(_) => false,
        }
    }

    pub fn wake(&mut self) {
        match &mut self.kind {
            Kind::Rigid(body, _) => body.set_sleeping(false),
            Kind::Bone(bone) => PhysicsServer3D::singleton().body_set_state(
                bone.get_rid(),
                ServerState::SLEEPING,
                &false.to_variant(),
            ),
            Kind::Character(_) | Kind::Soft(_) => {}
        }
    }

    /// The layers that stop it.
    pub fn mask(&self) -> u32 {
        match &self.kind {
            Kind::Rigid(body, _) => body.get_collision_mask(),
            Kind::Character(body) => body.get_collision_mask(),
            Kind::Bone(bone) => bone.get_collision_mask(),
            Kind::Soft(body) => body.get_collision_mask(),
        }
    }

    /// The layers that a vehicle's wheels drive on besides.
    pub fn wheel_mask(&self) -> u32 {
        let children = self.node.get_children();
        let wheels = children.iter_shared();
        let wheels = wheels.filter_map(|child| child.try_cast::<RaycastVehicleWheel>().ok());
        let masks = wheels.filter_map(|wheel| wheel.get("collision_mask").try_to::<u32>().ok());
        masks.fold(0, |all, mask| all | mask)
    }

    /// Godot does not tell a soft body's, which is given as zero.
    pub fn velocity_m_s(&self) -> Vector3 {
        match &self.kind {
            Kind::Rigid(body, _) => body.get_linear_velocity(),
            Kind::Character(body) => body.get_velocity(),
            Kind::Bone(bone) => bone.get_linear_velocity(),
            Kind::Soft(_) => Vector3::ZERO,
        }
    }

    /// The box round its enabled shapes, in its own space. A soft body's node stays at zero.
    pub fn bounds_m(&mut self) -> Option<Aabb> {
        if let Kind::Soft(body) = &mut self.kind {
            // One that is new in this frame has yet to give its place to its points.
            body.force_update_transform();
            let rid = body.get_physics_rid();
            return Some(PhysicsServer3D::singleton().soft_body_get_bounds(rid));
        }
        shapes::bounds_m(&self.node.clone().cast::<CollisionObject3D>())
    }

    /// Its state at `pose`, unless that is not a number.
    pub fn state(
        &self,
        pose: Transform3D,
        bounds_m: Aabb,
        origin_m: WorldPosition,
    ) -> Option<BodySample> {
        let pose = pose.into_core();
        let axes = [pose.x_axis, pose.y_axis, pose.z_axis].map(DVec3::length);
        let state = BodySample {
            position_m: origin_m + pose.transform_point3(bounds_m.center().into_core()),
            velocity_m_s: self.velocity_m_s().into_core(),
            radius_m: (bounds_m.size.into_core() * DVec3::from(axes)).length() / 2.0,
            is_dynamic: !matches!(self.kind, Kind::Character(_)),
        };
        let is_finite = (state.position_m + state.velocity_m_s + state.radius_m).is_finite();
        is_finite.then_some(state)
    }

    /// Moves it straight up, and takes away its speed into ground that has this normal.
    pub fn lift(&mut self, by_m: f32, normal: Vector3) {
        let velocity_m_s = self.velocity_m_s();
        let velocity_m_s = velocity_m_s - normal * velocity_m_s.dot(normal).min(0.0);
        match &mut self.kind {
            Kind::Rigid(body, _) => body.set_linear_velocity(velocity_m_s),
            Kind::Character(body) => body.set_velocity(velocity_m_s),
            Kind::Bone(bone) => bone.set_linear_velocity(velocity_m_s),
            // Moving it stops it.
            Kind::Soft(_) => {}
        }
        self.wake();
        let position = self.node.get_global_position() + Vector3::UP * by_m;
        self.node.set_global_position(position);
        self.node.force_update_transform();
        self.node.reset_physics_interpolation();
    }
}
