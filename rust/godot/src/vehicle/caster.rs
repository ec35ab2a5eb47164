//! Finds the ground under a wheel, with a ray or a sweep.

use backroads_vehicle::{Probe, WheelSpec, prefetch};
use glam::{DAffine3, DMat3, DVec3};
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{
    CylinderShape3D, PhysicsDirectSpaceState3D, PhysicsShapeQueryParameters3D, RayCast3D,
    RigidBody3D,
};
use godot::prelude::*;

use super::direct::Direct;
use super::ground::Collider;
use crate::convert::{IntoCore, IntoGodot};

/// How far a second ray is moved, to step off a seam or onto an edge.
const NUDGE_M: f64 = 0.004;

/// Starts to fetch Godot's side of a 3D node, which may have been freed.
pub fn prefetch_node<T: Inherits<Node3D>>(node: &Gd<T>) {
    const NODE_3D_BYTES: usize = 1280;
    prefetch(node.obj_sys(), NODE_3D_BYTES);
}

/// A plane that a wheel can stand on.
#[derive(Clone, Copy)]
pub struct Hit {
    pub point_m: DVec3,
    pub normal: DVec3,
    pub collider: Collider,
}

/// One `RayCast3D` for all of a vehicle's wheels. It costs a third of `intersect_ray`, which
/// builds a dictionary.
pub struct Caster {
    ray: Gd<RayCast3D>,
    mask: u32,
    /// Until it has been made an exception.
    own_body: Option<Rid>,
}

impl Caster {
    pub fn new(body: &mut Gd<RigidBody3D>) -> Self {
        let mut ray = RayCast3D::new_alloc();
        ray.set_enabled(false);
        ray.set_exclude_parent_body(false);
        ray.set_as_top_level(true);
        ray.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        body.add_child_ex(&ray).internal(InternalMode::BACK).done();
        Self {
            mask: ray.get_collision_mask(),
            own_body: Some(body.get_rid()),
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

    pub fn cast(&mut self, from_m: DVec3, along_m: DVec3, mask: u32) -> Option<Hit> {
        let ray = Direct::try_new(&self.ray)?;
        if std::mem::replace(&mut self.mask, mask) != mask {
            self.ray.set_collision_mask(mask);
        }
        // The target stays one unit down, so that one call both places and aims the ray.
        let basis = DMat3::from_cols(DVec3::X, -along_m, DVec3::Z);
        ray.set_transform(DAffine3::from_mat3_translation(basis, from_m).into_godot());
        ray.force_raycast_update();
        let rid = Rid::new(ray.get_collider_rid());
        // Godot copies a ray's exceptions for each cast, so the body is one only once it is met.
        if self.own_body.take_if(|own| *own == rid).is_some() {
            self.ray.add_exception_rid(rid);
            return self.cast(from_m, along_m, mask);
        }
        rid.is_valid().then(|| Hit {
            point_m: ray.get_collision_point().into_core(),
            normal: ray.get_collision_normal().into_core().normalize_or_zero(),
            collider: Collider::find(rid, || self.ray.get_collider()),
        })
    }

    /// A ray down the wheel's travel, moved by `offset_m`.
    fn cast_beside(&mut self, probe: &Probe, offset_m: DVec3, mask: u32) -> Option<Hit> {
        let from_m = probe.hub_m + probe.up * probe.above_m + offset_m;
        self.cast(from_m, probe.up * -(probe.above_m + probe.below_m), mask)
    }

    /// The ground under a wheel's hub.
    pub fn under_hub(&mut self, probe: &Probe, mask: u32, was_grounded: bool) -> Option<Hit> {
        // Rays can slip between two triangles or two colliders.
        self.cast_beside(probe, DVec3::ZERO, mask).or_else(|| {
            let aside_m = (probe.axle * 0.6 + probe.axle.cross(probe.up)) * NUDGE_M;
            was_grounded
                .then(|| self.cast_beside(probe, aside_m, mask))
                .flatten()
        })
    }
}

/// A wheel's cylinder, to sweep along its travel.
pub struct Sweep {
    query: Gd<PhysicsShapeQueryParameters3D>,
    mask: u32,
    bump_travel_m: f64,
}

impl Sweep {
    pub fn new(wheel: &WheelSpec, mask: u32, own_body: Rid) -> Self {
        let mut shape = CylinderShape3D::new_gd();
        shape.set_radius(wheel.radius_m as f32);
        shape.set_height(wheel.width_m as f32);
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_shape(&shape);
        query.set_collision_mask(mask);
        query.set_exclude(&array![own_body]);
        Self {
            query,
            mask,
            bump_travel_m: wheel.suspension.bump_travel_m,
        }
    }

    /// The higher of `under_hub` and whatever the rim meets first.
    ///
    /// A sweep is coarse, and can sink into a large shape or miss one that it starts in. So it
    /// only says where to look, and a ray then measures that place.
    pub fn refine(
        &mut self,
        under_hub: Option<Hit>,
        probe: &Probe,
        caster: &mut Caster,
        space: &mut PhysicsDirectSpaceState3D,
    ) -> Option<Hit> {
        let height_m = |hit: &Hit| {
            probe
                .compression_m(hit.point_m, hit.normal)
                .unwrap_or(f64::MIN)
        };
        let on_rim = self.first_touch_m(probe, space).and_then(|touch_m| {
            let aside_m = (touch_m - probe.hub_m).reject_from_normalized(probe.up);
            let outwards = aside_m.normalize_or_zero();
            let mut measure = |distance_m: f64| {
                let hit = caster.cast_beside(probe, outwards * distance_m, self.mask)?;
                let (point_m, normal) = probe.plane_on_edge(hit.point_m, hit.normal)?;
                Some(Hit {
                    point_m,
                    normal,
                    ..hit
                })
            };
            let mut distance_m = aside_m.length() + NUDGE_M;
            let mut best = measure(distance_m)?;
            // Jolt rounds the edges of what it sweeps, so the true edge can be nearer the hub.
            for step_m in [8.0, 4.0, 2.0, 1.0].map(|steps| steps * NUDGE_M) {
                if let Some(hit) =
                    measure(distance_m - step_m).filter(|hit| height_m(hit) > height_m(&best))
                {
                    (best, distance_m) = (hit, distance_m - step_m);
                }
            }
            Some(best)
        });
        let least_m = under_hub.as_ref().map_or(f64::MIN, height_m) + 0.001;
        on_rim.filter(|hit| height_m(hit) > least_m).or(under_hub)
    }

    fn first_touch_m(
        &mut self,
        probe: &Probe,
        space: &mut PhysicsDirectSpaceState3D,
    ) -> Option<DVec3> {
        let ahead = probe.axle.cross(probe.up).try_normalize()?;
        let basis = DMat3::from_cols(ahead, probe.axle, ahead.cross(probe.axle));
        let pose_at = |hub_m: DVec3| DAffine3::from_mat3_translation(basis, hub_m).into_godot();
        let top_m = self.bump_travel_m + 0.5 * probe.radius_m;
        let start_m = probe.hub_m + probe.up * top_m;
        let motion_m = probe.up * -(top_m + probe.below_m - probe.radius_m);
        self.query.set_transform(pose_at(start_m));
        self.query.set_motion(motion_m.into_godot());
        let touching = space
            .cast_motion(&self.query)
            .get(1)
            .filter(|&fraction| fraction < 1.0)?;
        self.query.set_transform(pose_at(
            start_m + motion_m * f64::from(touching) - probe.up * NUDGE_M,
        ));
        self.query.set_motion(Vector3::ZERO);
        let point: Vector3 = space
            .get_rest_info(&self.query)
            .get("point")?
            .try_to()
            .ok()?;
        Some(point.into_core())
    }
}
