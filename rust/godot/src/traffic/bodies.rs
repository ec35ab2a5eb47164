//! Reads the size and the motion of whatever drivers keep clear of.

use std::collections::HashMap;

use backroads_base::WorldPosition;
use backroads_traffic::{BodyOutline, EntityId, Obstacle, RigidMotion};
use glam::{DAffine3, DQuat, DVec3};
use godot::classes::{
    CharacterBody3D, CollisionObject3D, RigidBody3D, VehicleBody3D, VehicleWheel3D,
};
use godot::prelude::*;

use super::map::is_in_world;
use super::{car, key_of};
use crate::convert::{IntoCore, IntoGodot};
use crate::vehicle::{RaycastVehicle, is_pinned};

/// Vehicles join it by themselves.
pub const OBSTACLE_GROUP: &str = "backroads_obstacles";
/// How often a body is measured again.
const MEASURE_EVERY_TICKS: u64 = 64;
/// A `VehicleBody3D` faces +Z.
const HALF_TURN: DQuat = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);

/// Any body, seen as one that faces −Z.
pub enum Subject {
    Raycast(Gd<RaycastVehicle>),
    Stock(Gd<VehicleBody3D>),
    Rigid(Gd<RigidBody3D>),
    Character(Gd<CharacterBody3D>),
    Still(Gd<Node3D>),
}

impl Subject {
    pub fn new(node: Gd<Node3D>) -> Self {
        match_class! { node,
            vehicle @ RaycastVehicle => Self::Raycast(vehicle),
            vehicle @ VehicleBody3D => Self::Stock(vehicle),
            body @ RigidBody3D => Self::Rigid(body),
            body @ CharacterBody3D => Self::Character(body),
            node => Self::Still(node),
        }
    }

    pub fn node(&self) -> Gd<Node3D> {
        match self {
            Self::Raycast(node) => node.clone().upcast(),
            Self::Stock(node) => node.clone().upcast(),
            Self::Rigid(node) => node.clone().upcast(),
            Self::Character(node) => node.clone().upcast(),
            Self::Still(node) => node.clone(),
        }
    }

    fn facing(&self) -> DQuat {
        match self {
            Self::Stock(_) => HALF_TURN,
            _ => DQuat::IDENTITY,
        }
    }

    pub fn motion(&self, origin_m: WorldPosition) -> RigidMotion {
        let velocity_m_s = match self {
            Self::Raycast(vehicle) => {
                let vehicle = vehicle.bind();
                return car::motion_of(&vehicle.read_true_body(), origin_m);
            }
            Self::Stock(body) if is_pinned(body) => Vector3::ZERO,
            Self::Rigid(body) if is_pinned(body) => Vector3::ZERO,
            Self::Stock(body) => body.get_linear_velocity(),
            Self::Rigid(body) => body.get_linear_velocity(),
            Self::Character(body) => body.get_velocity(),
            Self::Still(_) => Vector3::ZERO,
        };
        let pose = self.node().get_global_transform().into_core();
        let (_, rotation, scene_m) = pose.to_scale_rotation_translation();
        RigidMotion {
            position_m: origin_m + scene_m,
            rotation: rotation * self.facing(),
            velocity_m_s: velocity_m_s.into_core(),
            spin_rad_s: DVec3::ZERO,
        }
    }

    /// The node's transform for a motion.
    pub fn transform(&self, motion: &RigidMotion, origin_m: WorldPosition) -> Transform3D {
        let rotation = motion.rotation * self.facing();
        DAffine3::from_rotation_translation(rotation, motion.position_m - origin_m).into_godot()
    }

    /// The box round its collision shapes and wheels. With neither, it is a metre wide.
    pub fn outline(&self) -> BodyOutline {
        let mut boxes = Vec::new();
        let wheel_box = |hub: Vector3, radius_m: f32, width_m: f32| {
            let reach = Vector3::new(0.5 * width_m, radius_m, radius_m);
            Aabb::new(hub - reach, 2.0 * reach)
        };
        let mut floor_m = None;
        if let Self::Raycast(vehicle) = self {
            floor_m = Some(-vehicle.clone().bind_mut().get_ride_height());
            vehicle.bind().read_chassis(|sim, _| {
                boxes.extend(sim.spec().wheels.iter().map(|wheel| {
                    wheel_box(
                        wheel.position_m.into_godot(),
                        wheel.radius_m as f32,
                        wheel.width_m as f32,
                    )
                }));
            });
        } else if let Self::Stock(vehicle) = self {
            let children = vehicle.get_children();
            let wheels = children
                .iter_shared()
                .filter_map(|child| child.try_cast::<VehicleWheel3D>().ok());
            boxes.extend(wheels.map(|wheel| {
                let hub = wheel.get_position() + Vector3::DOWN * wheel.get_suspension_rest_length();
                wheel_box(hub, wheel.get_radius(), 0.2)
            }));
        }
        let (mut layers, mut mask) = (u32::MAX, u32::MAX);
        if let Ok(body) = self.node().try_cast::<CollisionObject3D>() {
            (layers, mask) = (body.get_collision_layer(), body.get_collision_mask());
            for owner in body.get_shape_owners().to_vec() {
                let owner = owner as u32;
                let count = if body.is_shape_owner_disabled(owner) {
                    0
                } else {
                    body.shape_owner_get_shape_count(owner)
                };
                let meshes = (0..count)
                    .filter_map(|index| body.shape_owner_get_shape(owner, index)?.get_debug_mesh());
                boxes.extend(
                    meshes.map(|mesh| body.shape_owner_get_transform(owner) * mesh.get_aabb()),
                );
            }
        }
        let corners_m = boxes.iter().filter(|bounds| bounds.is_finite());
        let corners_m =
            corners_m.flat_map(|bounds| [bounds.position, bounds.end()].map(IntoCore::into_core));
        let low_m = corners_m
            .clone()
            .reduce(DVec3::min)
            .unwrap_or(DVec3::new(-0.5, 0.0, -0.5));
        let high_m = corners_m.reduce(DVec3::max).unwrap_or(-low_m);
        BodyOutline {
            centre_m: self.facing() * low_m.midpoint(high_m).with_y(floor_m.unwrap_or(low_m.y)),
            half_length_m: 0.5 * (high_m.z - low_m.z),
            half_width_m: 0.5 * (high_m.x - low_m.x),
            layers,
            mask,
        }
    }
}

struct Known {
    subject: Subject,
    /// Empty for a body of another world.
    outline: Option<BodyOutline>,
    is_present: bool,
    driven_tick: Option<u64>,
}

/// The members of [`OBSTACLE_GROUP`].
#[derive(Default)]
pub struct Bodies {
    known: HashMap<EntityId, Known>,
    tick: u64,
}

impl Bodies {
    pub fn read(
        &mut self,
        tree: &Gd<SceneTree>,
        world: InstanceId,
        origin_m: WorldPosition,
        tick: u64,
    ) -> impl Iterator<Item = Obstacle> {
        self.tick = tick;
        for node in tree.get_nodes_in_group(OBSTACLE_GROUP).iter_shared() {
            let key = key_of(&node);
            let is_due = (key as u64)
                .wrapping_add(tick)
                .is_multiple_of(MEASURE_EVERY_TICKS);
            if let Some(known) = self.known.get_mut(&key).filter(|_| !is_due) {
                known.is_present = true;
            } else if let Ok(node) = node.try_cast::<Node3D>() {
                let (is_here, subject) = (is_in_world(&node, world), Subject::new(node));
                let known = Known {
                    outline: is_here.then(|| subject.outline()),
                    subject,
                    is_present: true,
                    driven_tick: self.known.get(&key).and_then(|known| known.driven_tick),
                };
                self.known.insert(key, known);
            }
        }
        self.known
            .retain(|_, known| std::mem::take(&mut known.is_present));
        self.known.iter().filter_map(move |(&key, known)| {
            let mut body = Obstacle::new(
                key,
                known.outline.as_ref()?,
                &known.subject.motion(origin_m),
            );
            body.is_driven = known.driven_tick.is_some_and(|last| last + 1 >= tick);
            Some(body)
        })
    }

    /// Notes that a driver has this body, and returns its outline if it is known.
    pub fn drive(&mut self, key: EntityId) -> Option<BodyOutline> {
        let known = self.known.get_mut(&key)?;
        known.driven_tick = Some(self.tick);
        known.outline
    }
}
