//! Who is looking, and what they can see.

use backroads_base::WorldPosition;
use glam::DVec3;
use godot::classes::{PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, StaticBody3D};
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};
use crate::terrain::cameras;

/// No vehicle is taller.
const ROOF_M: f64 = 3.2;

/// The target and the cameras of a world.
pub struct Sight {
    origin_m: WorldPosition,
    target_m: WorldPosition,
    /// Each camera's true position, and the planes round what it sees, in the scene.
    views: Vec<(WorldPosition, Vec<Plane>)>,
    space: Option<Gd<PhysicsDirectSpaceState3D>>,
}

impl Sight {
    pub fn new(node: &Node3D, target_m: WorldPosition, origin_m: WorldPosition) -> Self {
        let views = cameras::in_game(node, &Array::new())
            .into_iter()
            .filter_map(|camera| {
                let eye_m = origin_m + camera.get_global_position().into_core();
                eye_m
                    .is_finite()
                    .then(|| (eye_m, camera.get_frustum().iter_shared().collect()))
            });
        Self {
            origin_m,
            target_m,
            views: views.collect(),
            space: node
                .get_world_3d()
                .and_then(|world| world.get_direct_space_state()),
        }
    }

    /// How far the nearest of the target and the cameras is.
    pub fn distance_m(&self, point_m: WorldPosition) -> f64 {
        let to_eyes_m = self.views.iter().map(|view| view.0.distance(point_m));
        to_eyes_m.fold(self.target_m.distance(point_m), f64::min)
    }

    /// Whether a vehicle of this reach is outside each camera's view, or behind a static body.
    pub fn is_hidden(&self, point_m: WorldPosition, reach_m: f64) -> bool {
        let scene = (point_m - self.origin_m).into_godot();
        self.views.iter().all(|(eye_m, planes)| {
            let across_m = (point_m - *eye_m).cross(DVec3::Y).normalize_or_zero() * reach_m;
            let roof_m = point_m + DVec3::Y * ROOF_M;
            planes
                .iter()
                .any(|plane| f64::from(plane.distance_to(scene)) > reach_m + ROOF_M)
                || [-1.0, 0.0, 1.0]
                    .iter()
                    .all(|side| self.is_blocked(*eye_m, roof_m + across_m * side))
        })
    }

    fn is_blocked(&self, from_m: WorldPosition, to_m: WorldPosition) -> bool {
        let [from, to] = [from_m, to_m].map(|end_m| (end_m - self.origin_m).into_godot());
        let ray = PhysicsRayQueryParameters3D::create(from, to);
        self.space.clone().zip(ray).is_some_and(|(mut space, ray)| {
            let collider = space.intersect_ray(&ray).get("collider");
            collider.is_some_and(|collider| collider.try_to::<Gd<StaticBody3D>>().is_ok())
        })
    }
}
