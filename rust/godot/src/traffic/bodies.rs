//! Reads and moves whatever drivers keep clear of.

use backroads_base::{RigidMotion, WorldPosition};
use backroads_traffic::BodyOutline;
use glam::{DQuat, DVec3};
use godot::classes::{
    CharacterBody3D, CollisionObject3D, RigidBody3D, VehicleBody3D, VehicleWheel3D,
};
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};
use crate::support::shapes;
use crate::vehicle::{RaycastVehicle, is_pinned};

/// A `VehicleBody3D` faces +Z.
const HALF_TURN: DQuat = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);

/// Any 3D node, seen as a body that faces −Z.
pub struct RoadUser {
    pub node: Gd<Node3D>,
    kind: RoadUserKind,
    facing: DQuat,
}

enum RoadUserKind {
    Raycast(Gd<RaycastVehicle>),
    Rigid(Gd<RigidBody3D>),
    Character(Gd<CharacterBody3D>),
    Still,
}

impl RoadUser {
    pub fn new<T: Inherits<Node3D>>(node: &Gd<T>) -> Self {
        let node = node.clone().upcast::<Node3D>();
        let (kind, facing) = match_class! { node.clone(),
            body @ RaycastVehicle => (RoadUserKind::Raycast(body), DQuat::IDENTITY),
            body @ VehicleBody3D => (RoadUserKind::Rigid(body.upcast()), HALF_TURN),
            body @ RigidBody3D => (RoadUserKind::Rigid(body), DQuat::IDENTITY),
            body @ CharacterBody3D => (RoadUserKind::Character(body), DQuat::IDENTITY),
            _ => (RoadUserKind::Still, DQuat::IDENTITY),
        };
        Self { node, kind, facing }
    }

    pub fn motion(&self, origin_m: WorldPosition) -> RigidMotion {
        let velocity_m_s = match &self.kind {
            RoadUserKind::Raycast(body) => return body.bind().read_true_body().motion(origin_m),
            RoadUserKind::Rigid(body) if !is_pinned(body) => body.get_linear_velocity(),
            RoadUserKind::Character(body) => body.get_velocity(),
            _ => Vector3::ZERO,
        };
        let pose = self.node.get_global_transform().into_core();
        let (_, rotation, scene_m) = pose.to_scale_rotation_translation();
        RigidMotion {
            position_m: origin_m + scene_m,
            rotation: rotation * self.facing,
            velocity_m_s: velocity_m_s.into_core(),
            spin_rad_s: DVec3::ZERO,
        }
    }

    /// Moves a rigid body at once.
    pub fn teleport(&mut self, mut motion: RigidMotion, origin_m: WorldPosition) {
        motion.rotation *= self.facing;
        let pose = motion.pose(origin_m).into_godot();
        match &mut self.kind {
            RoadUserKind::Raycast(body) => body.bind_mut().teleport(pose, motion.speed_m_s()),
            RoadUserKind::Rigid(body) => {
                body.set_global_transform(pose);
                body.force_update_transform();
                body.reset_physics_interpolation();
                body.set_linear_velocity(motion.velocity_m_s.into_godot());
                body.set_angular_velocity(Vector3::ZERO);
                body.set_sleeping(false);
            }
            RoadUserKind::Character(_) | RoadUserKind::Still => {}
        }
    }

    /// The box round its collision shapes and wheels.
    pub fn outline(&self) -> BodyOutline {
        let (mut corners_m, mut floor_m) = (Vec::new(), None);
        let mut add_wheel = |hub_m: DVec3, radius_m: f64, width_m: f64| {
            let reach_m = DVec3::new(0.5 * width_m, radius_m, radius_m);
            corners_m.extend([hub_m - reach_m, hub_m + reach_m]);
        };
        if let RoadUserKind::Raycast(vehicle) = &self.kind {
            floor_m = Some(-vehicle.clone().bind_mut().get_ride_height());
            vehicle.bind().read_chassis(|sim, _| {
                for wheel in &sim.spec().wheels {
                    add_wheel(wheel.position_m, wheel.radius_m, wheel.width_m);
                }
            });
        } else if self.facing == HALF_TURN {
            for wheel in crate::support::tree::children_of::<VehicleWheel3D>(&self.node) {
                let hub = wheel.get_position() + Vector3::DOWN * wheel.get_suspension_rest_length();
                add_wheel(hub.into_core(), wheel.get_radius().into(), 0.2);
            }
        }
        let body = self.node.clone().try_cast::<CollisionObject3D>().ok();
        if let Some(bounds_m) = body.as_deref().and_then(shapes::bounds_m) {
            corners_m.extend([bounds_m.position, bounds_m.end()].map(IntoCore::into_core));
        }
        let mut outline = BodyOutline::around(&corners_m, floor_m);
        outline.centre_m = self.facing * outline.centre_m;
        if let Some(body) = body {
            (outline.layers, outline.mask) =
                (body.get_collision_layer(), body.get_collision_mask());
        }
        outline
    }
}
