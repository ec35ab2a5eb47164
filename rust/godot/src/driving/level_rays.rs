//! Casts the rays that keep a camera clear of the level.

use glam::DVec3;
use godot::classes::{PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, RigidBody3D};
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};

const MAX_BODIES_PASSED: usize = 6;

/// The level round a vehicle. Loose bodies do not count: a passing car must not jerk the view.
pub struct LevelRays {
    space: Gd<PhysicsDirectSpaceState3D>,
    ray: Gd<PhysicsRayQueryParameters3D>,
    vehicle_m: DVec3,
    passed: Array<Rid>,
}

impl LevelRays {
    pub fn around(vehicle: &Gd<RigidBody3D>, mask: u32) -> Option<Self> {
        let mut ray = PhysicsRayQueryParameters3D::new_gd();
        ray.set_collision_mask(mask);
        Some(Self {
            space: vehicle.get_world_3d()?.get_direct_space_state()?,
            ray,
            vehicle_m: vehicle.get_global_position().into_core(),
            passed: array![vehicle.get_rid()],
        })
    }

    /// How far it is to the level from an offset to the vehicle, if that is within `reach_m`.
    pub fn hit_m(&mut self, offset_m: DVec3, direction: DVec3, reach_m: f64) -> Option<f64> {
        let from_m = self.vehicle_m + offset_m;
        self.ray.set_from(from_m.into_godot());
        self.ray.set_to((from_m + direction * reach_m).into_godot());
        for _ in 0..MAX_BODIES_PASSED {
            self.ray.set_exclude(&self.passed);
            let hit = self.space.intersect_ray(&self.ray);
            let position = hit.get("position")?.to::<Vector3>();
            match hit.at("collider").try_to::<Gd<RigidBody3D>>() {
                Ok(body) => self.passed.push(body.get_rid()),
                Err(_) => return Some(from_m.distance(position.into_core())),
            }
        }
        None
    }
}
