//! Casts a vehicle's rays in Godot's physics.

use backroads_vehicle::{DebrisFilter, RayHit, Vehicle, WheelGround, prefetch};
use glam::{DAffine3, DMat3, DVec3};
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{RayCast3D, RigidBody3D};
use godot::prelude::*;

use super::exceptions::VehicleExceptions;
use super::server_body;
use crate::compat::ptrcall::Ptrcall;
use crate::convert::{IntoCore, IntoGodot};
use crate::surface::{self, Collider};

const MEMORY_TICKS: u32 = 30;

/// Starts to fetch Godot's side of a 3D node, which may have been freed.
pub fn prefetch_node<T: Inherits<Node3D>>(node: &Gd<T>) {
    const NODE_3D_BYTES: usize = 1280;
    prefetch(node.obj_sys(), NODE_3D_BYTES);
}

/// Godot's normals are unit to 32 bits, and one of Newton's steps is quicker than a square root.
fn unit(normal: DVec3) -> DVec3 {
    let excess = normal.length_squared() - 1.0;
    if excess.abs() < 1e-5 {
        normal * (1.0 - 0.5 * excess)
    } else {
        normal.normalize_or_zero()
    }
}

/// What a wheel can stand on.
#[derive(Clone, Copy)]
pub struct GroundHit {
    pub ground: WheelGround,
    pub collider: Collider,
}

/// One `RayCast3D` for all of a vehicle's wheels. It costs a third of `intersect_ray`, which
/// builds a dictionary.
pub struct WheelCaster {
    ray: Gd<RayCast3D>,
    mask: u32,
    own_body: Rid,
    exceptions: VehicleExceptions,
    /// The colliders that rays have met, and not looked through, since the exceptions were read.
    /// Each has the tick in which it was last read.
    met: Vec<(Collider, u64)>,
    /// That of the wheel that was last cast.
    debris: DebrisFilter,
    /// Whether the ray looks through another body than its own.
    has_exceptions: bool,
    age_ticks: u32,
}

impl WheelCaster {
    pub fn new(body: &mut Gd<RigidBody3D>) -> Self {
        let mut ray = RayCast3D::new_alloc();
        ray.set_enabled(false);
        ray.set_exclude_parent_body(false);
        ray.set_as_top_level(true);
        ray.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        body.add_child_ex(&ray).internal(InternalMode::BACK).done();
        Self {
            mask: ray.get_collision_mask(),
            own_body: body.get_rid(),
            exceptions: VehicleExceptions::new(body),
            met: Vec::new(),
            debris: DebrisFilter::default(),
            has_exceptions: false,
            age_ticks: 0,
            ray,
        }
    }

    /// A script can reach the hidden node, as by `find_children`, and free or move it.
    pub fn is_in(&self, body: &Gd<RigidBody3D>) -> bool {
        self.ray.is_instance_valid() && self.ray.get_parent() == Some(body.clone().upcast())
    }

    pub fn prefetch(&self) {
        prefetch_node(&self.ray);
    }

    /// Call it once a tick. Collision exceptions give no notice of change, so now and then each
    /// collider is met anew.
    pub fn age(&mut self) {
        self.age_ticks = (self.age_ticks + 1) % MEMORY_TICKS;
        if self.age_ticks > 0 {
            return;
        }
        self.met.clear();
        if std::mem::take(&mut self.has_exceptions) && self.ray.is_instance_valid() {
            self.ray.clear_exceptions();
        }
    }

    pub fn find_ground(&mut self, sim: &mut Vehicle, wheel: usize, mask: u32) -> Option<GroundHit> {
        self.debris = sim.debris_filter(wheel);
        let mut cast = |from_m, along_m| self.cast(from_m, along_m, mask);
        let (ground, collider) = sim.find_ground(wheel, &mut cast)?;
        let collider = self.met[collider].0;
        Some(GroundHit { ground, collider })
    }

    pub fn cast(&mut self, from_m: DVec3, along_m: DVec3, mask: u32) -> Option<RayHit> {
        let ray = Ptrcall::try_new(&self.ray)?;
        if std::mem::replace(&mut self.mask, mask) != mask {
            self.ray.set_collision_mask(mask);
        }
        // The target stays one unit down, so that one call both places and aims the ray.
        let basis = DMat3::from_cols(DVec3::X, -along_m, DVec3::Z);
        ray.set_transform(DAffine3::from_mat3_translation(basis, from_m).into_godot());
        let mut passed = Rid::Invalid;
        loop {
            ray.force_raycast_update();
            // A ray that Godot refuses to cast keeps its last collider.
            let is_new = |rid: &Rid| rid.is_valid() && *rid != passed;
            let rid = Some(Rid::new(ray.get_collider_rid())).filter(is_new)?;
            if let Some(collider) = self.meet(rid) {
                return Some(RayHit {
                    point_m: ray.get_collision_point().into_core(),
                    normal: unit(ray.get_collision_normal().into_core()),
                    collider,
                });
            }
            // Godot copies a ray's exceptions for each cast, so a body is one only once it is met.
            self.ray.add_exception_rid(rid);
            self.has_exceptions |= rid != self.own_body;
            passed = rid;
        }
    }

    /// The place in `met` of the collider that the ray is on. `None` if it is to be looked through.
    fn meet(&mut self, rid: Rid) -> Option<usize> {
        if rid == self.own_body {
            return None;
        }
        let known = self.met.iter().position(|(met, _)| met.rid == rid);
        let tick = surface::tick();
        if known.is_some_and(|index| self.met[index].1 == tick) {
            return known;
        }
        let collider = Collider::find(rid, || self.ray.get_collider());
        if server_body::dynamic_body(&collider).is_some_and(|body| self.debris.ignores(&body)) {
            return None;
        }
        if let Some(index) = known {
            self.met[index] = (collider, tick);
            return known;
        }
        (!self.exceptions.has(&collider)).then(|| {
            self.met.push((collider, tick));
            self.met.len() - 1
        })
    }
}
