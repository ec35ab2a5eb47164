//! How fast a mesh instance is being carried through the world.

use backroads_skin::{TransformRate, UpdateLoop, VelocityEstimator};
use glam::DAffine3;
use godot::classes::physics_server_3d::BodyParameter;
use godot::classes::{PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use crate::convert::IntoCore;
use crate::support::tree::carriers;
use crate::world;

/// A rigid body knows its own velocity, exactly and through teleports. Only motion within it, or
/// with no such body, has to be measured.
#[derive(Default)]
pub struct NodeVelocity(VelocityEstimator);

impl NodeVelocity {
    /// Call it at the end of each tick and each frame.
    pub fn record(&mut self, node: &Gd<Node3D>, update: UpdateLoop, teleport_speed_m_s: f64) {
        let dt_s = match update {
            UpdateLoop::Tick => node.get_physics_process_delta_time(),
            UpdateLoop::Frame => node.get_process_delta_time(),
        };
        let (_, transform) = self.locate(node);
        self.0.record(update, transform, dt_s, teleport_speed_m_s);
    }

    pub fn rate(&mut self, node: &Gd<Node3D>) -> TransformRate {
        let (body, local) = self.locate(node);
        let Some(body) = body else {
            return self.0.rate();
        };
        let transform = body.get_global_transform().into_core();
        let server = PhysicsServer3D::singleton();
        let centre = server.body_get_param(body.get_rid(), BodyParameter::CENTER_OF_MASS);
        self.0.rate().on_body(
            local,
            transform,
            transform.transform_point3(centre.try_to().unwrap_or(Vector3::ZERO).into_core()),
            body.get_linear_velocity().into_core(),
            body.get_angular_velocity().into_core(),
        )
    }

    /// The nearest free rigid body above `node`, and its transform in that. With no such body, its
    /// true transform, which an origin shift leaves alone.
    fn locate(&mut self, node: &Gd<Node3D>) -> (Option<Gd<RigidBody3D>>, DAffine3) {
        let mut transform = DAffine3::IDENTITY;
        let body = carriers(node.clone()).find_map(|ancestor| {
            let body = ancestor.clone().try_cast::<RigidBody3D>().ok();
            let body = body.filter(|body| !body.is_freeze_enabled());
            if body.is_none() {
                transform = ancestor.get_transform().into_core() * transform;
            }
            body
        });
        if body.is_none() {
            transform.translation += world::origin_m(node);
        }
        let body_id = body.as_ref().map(|body| body.instance_id().to_i64());
        self.0.follow(node.instance_id().to_i64(), body_id);
        (body, transform)
    }
}
