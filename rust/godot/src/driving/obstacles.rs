//! Keeps a camera clear of the level.

use glam::DVec3;
use godot::classes::{PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, RigidBody3D};
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};

/// Room left between the camera and the level, for its near plane.
const CLEARANCE_M: f64 = 0.4;
const MAX_BODIES_PASSED: usize = 6;

/// The level, as rays find it. Loose bodies do not count: a passing car must not jerk the view.
pub struct Obstacles {
    space: Gd<PhysicsDirectSpaceState3D>,
    ray: Gd<PhysicsRayQueryParameters3D>,
    passed: Array<Rid>,
}

impl Obstacles {
    pub fn around(vehicle: &Gd<RigidBody3D>, mask: u32) -> Option<Self> {
        let mut ray = PhysicsRayQueryParameters3D::new_gd();
        ray.set_collision_mask(mask);
        Some(Self {
            space: vehicle.get_world_3d()?.get_direct_space_state()?,
            ray,
            passed: array![vehicle.get_rid()],
        })
    }

    /// The share of `boom_m` that is free, from `focus_m` outward.
    pub fn free_share(&mut self, focus_m: DVec3, boom_m: DVec3) -> f64 {
        let length_m = boom_m.length();
        let free_m = self.distance_m(focus_m, boom_m / length_m, length_m + CLEARANCE_M);
        ((free_m - CLEARANCE_M) / length_m).clamp(0.02, 1.0)
    }

    /// How far an eye must rise to clear the ground below it.
    pub fn lift_m(&mut self, eye_m: DVec3, up: DVec3) -> f64 {
        CLEARANCE_M - self.distance_m(eye_m, -up, CLEARANCE_M)
    }

    fn distance_m(&mut self, from_m: DVec3, direction: DVec3, reach_m: f64) -> f64 {
        self.ray.set_from(from_m.into_godot());
        self.ray.set_to((from_m + direction * reach_m).into_godot());
        for _ in 0..MAX_BODIES_PASSED {
            self.ray.set_exclude(&self.passed);
            let hit = self.space.intersect_ray(&self.ray);
            let Some(position) = hit.get("position") else {
                break;
            };
            match hit.at("collider").try_to::<Gd<RigidBody3D>>() {
                Ok(body) => self.passed.push(body.get_rid()),
                Err(_) => return from_m.distance(position.to::<Vector3>().into_core()),
            }
        }
        reach_m
    }
}
