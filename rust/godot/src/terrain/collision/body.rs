//! Reads and moves each kind of body that can fall.

use backroads_base::Bounds;
use backroads_terrain::collision::{BodyKind, BodyMemory, BodyMode, BodyReading, Lift};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::soft_body_3d::DisableMode;
use godot::classes::{
    CharacterBody3D, CollisionObject3D, PhysicalBone3D, PhysicsRayQueryParameters3D,
    PhysicsServer3D, RigidBody3D, SoftBody3D,
};
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};
use crate::support::{shapes, tree};

/// Every [`BodyNode`] is of one of these classes.
pub const CLASSES: [&str; 4] = [
    "RigidBody3D",
    "CharacterBody3D",
    "PhysicalBone3D",
    "SoftBody3D",
];
/// How far under a falling body a floor is looked for.
const FLOOR_SEARCH_M: f32 = 10_000.0;
/// A ray from a body passes this many of its own parts at most.
const OWN_PART_COUNT: usize = 8;

#[derive(Clone)]
enum BodyClass {
    /// With the name of the property that makes it a puppet, if it is one of our vehicles.
    Rigid(Gd<RigidBody3D>, Option<StringName>),
    Character(Gd<CharacterBody3D>),
    Bone(Gd<PhysicalBone3D>),
    Soft(Gd<SoftBody3D>),
}

/// A node that physics moves. Check [`BodyNode::is_present`] after any script has run.
#[derive(Clone)]
pub struct BodyNode {
    pub node: Gd<Node3D>,
    class: BodyClass,
}

impl BodyNode {
    pub fn of(node: Gd<Node>) -> Option<Self> {
        let node = node.try_cast::<Node3D>().ok()?;
        let class = match_class! { node.clone(),
            body @ RigidBody3D => {
                BodyClass::Rigid(body, node.is_class("RaycastVehicle").then(|| "puppet".into()))
            },
            body @ CharacterBody3D => BodyClass::Character(body),
            body @ PhysicalBone3D => BodyClass::Bone(body),
            body @ SoftBody3D => BodyClass::Soft(body),
            _ => return None,
        };
        Some(Self { node, class })
    }

    pub fn is_present(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }

    pub fn kind(&self) -> BodyKind {
        match self.class {
            BodyClass::Rigid(..) | BodyClass::Bone(_) => BodyKind::Rigid,
            BodyClass::Character(_) => BodyKind::Character,
            BodyClass::Soft(_) => BodyKind::Soft,
        }
    }

    /// The body beside ground in the physics layers `layer`, unless it has gone.
    pub fn read(&mut self, memory: BodyMemory, layer: u32) -> Option<BodyReading> {
        let pose = (self.is_present()).then(|| self.node.get_global_transform().into_core())?;
        let mode = if self.is_held() {
            BodyMode::Held
        } else if self.mask() & layer == 0 {
            BodyMode::Intangible
        } else {
            BodyMode::Solid {
                velocity_m_s: self.velocity_m_s().into_core(),
                bounds_m: memory.bounds_m.or_else(|| self.bounds_m()),
            }
        };
        Some(BodyReading {
            kind: self.kind(),
            pose,
            mode,
            is_at_rest: pose.translation == memory.position_m && self.is_at_rest(),
        })
    }

    /// Whether it can fall, and ground in the layers `layer` stops it or a vehicle's wheels.
    pub fn stands_on(&self, layer: u32) -> bool {
        let children = self.node.get_children();
        let wheels = (children.iter_shared()).filter(|it| it.is_class("RaycastVehicleWheel"));
        let masks = wheels.filter_map(|wheel| wheel.get("collision_mask").try_to::<u32>().ok());
        !self.is_held() && masks.chain([self.mask()]).any(|mask| mask & layer != 0)
    }

    /// The box round its enabled shapes, in its own space. A soft body's node stays at zero.
    pub fn bounds_m(&mut self) -> Option<Bounds> {
        let box_m = if let BodyClass::Soft(body) = &mut self.class {
            // One that is new in this frame has yet to give its place to its points.
            body.force_update_transform();
            PhysicsServer3D::singleton().soft_body_get_bounds(body.get_physics_rid())
        } else {
            shapes::bounds_m(&self.node.clone().cast::<CollisionObject3D>())?
        };
        Some(Bounds::of_segment(
            box_m.position.into_core(),
            box_m.end().into_core(),
        ))
    }

    pub fn wake(&mut self) {
        if !self.is_present() {
            return;
        }
        match &mut self.class {
            BodyClass::Rigid(body, _) => body.set_sleeping(false),
            BodyClass::Bone(bone) => PhysicsServer3D::singleton().body_set_state(
                bone.get_rid(),
                BodyState::SLEEPING,
                &false.to_variant(),
            ),
            BodyClass::Character(_) | BodyClass::Soft(_) => {}
        }
    }

    pub fn lift(&mut self, lift: Lift) {
        let velocity_m_s = (lift.velocity_after_m_s(self.velocity_m_s().into_core())).into_godot();
        match &mut self.class {
            BodyClass::Rigid(body, _) => body.set_linear_velocity(velocity_m_s),
            BodyClass::Character(body) => body.set_velocity(velocity_m_s),
            BodyClass::Bone(bone) => bone.set_linear_velocity(velocity_m_s),
            // Moving it stops it.
            BodyClass::Soft(_) => {}
        }
        self.wake();
        let position = self.node.get_global_position() + Vector3::UP * lift.by_m as f32;
        self.node.set_global_position(position);
        self.node.force_update_transform();
        self.node.reset_physics_interpolation();
    }

    /// Whether the game has put something below it, at `from` in the scene: a cave's floor, or an
    /// area that waits for what falls.
    pub fn has_floor(&self, from: Vector3) -> bool {
        let space = (self.node.get_world_3d()).and_then(|it| it.get_direct_space_state());
        let to = from + Vector3::DOWN * FLOOR_SEARCH_M;
        let Some((mut space, mut query)) = space.zip(PhysicsRayQueryParameters3D::create(from, to))
        else {
            return true;
        };
        query.set_collide_with_areas(true);
        let is_own =
            |it: Gd<Node>| it == self.node.clone().upcast() || self.node.is_ancestor_of(&it);
        let mut passed = Array::<Rid>::new();
        for _ in 0..OWN_PART_COUNT {
            let hit = space.intersect_ray(&query);
            let Some(rid) = hit.get("rid") else {
                return false;
            };
            if !hit.get_or_nil("collider").try_to().is_ok_and(is_own) {
                break;
            }
            passed.push(rid.to::<Rid>());
            query.set_exclude(&passed);
        }
        true
    }

    /// Whether it is frozen, or follows an animation or the network, and so cannot fall.
    fn is_held(&self) -> bool {
        match &self.class {
            BodyClass::Rigid(body, puppet) => {
                body.is_freeze_enabled()
                    || puppet.as_ref().is_some_and(|it| body.get(it).booleanize())
            }
            BodyClass::Character(_) => false,
            BodyClass::Bone(bone) => !bone.clone().is_simulating_physics(),
            BodyClass::Soft(body) => {
                body.get_mesh().is_none_or(|it| it.get_surface_count() == 0)
                    || (body.get_disable_mode() == DisableMode::REMOVE && tree::is_disabled(body))
            }
        }
    }

    fn is_at_rest(&self) -> bool {
        match &self.class {
            BodyClass::Rigid(body, _) => body.is_sleeping() || !body.can_process(),
            BodyClass::Character(body) => !body.can_process(),
            BodyClass::Bone(bone) => PhysicsServer3D::singleton()
                .body_get_state(bone.get_rid(), BodyState::SLEEPING)
                .booleanize(),
            // Its node never moves.
            BodyClass::Soft(_) => false,
        }
    }

    /// The layers that stop it.
    fn mask(&self) -> u32 {
        match &self.class {
            BodyClass::Rigid(body, _) => body.get_collision_mask(),
            BodyClass::Character(body) => body.get_collision_mask(),
            BodyClass::Bone(bone) => bone.get_collision_mask(),
            BodyClass::Soft(body) => body.get_collision_mask(),
        }
    }

    /// Godot does not tell a soft body's, which is given as zero.
    fn velocity_m_s(&self) -> Vector3 {
        match &self.class {
            BodyClass::Rigid(body, _) => body.get_linear_velocity(),
            BodyClass::Character(body) => body.get_velocity(),
            BodyClass::Bone(bone) => bone.get_linear_velocity(),
            BodyClass::Soft(_) => Vector3::ZERO,
        }
    }
}
