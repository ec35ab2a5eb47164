//! Puts the target on the road.

use std::f64::consts::PI;

use backroads_road::{Algorithm, WayPoint};
use glam::{DAffine3, DQuat, DVec3};
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;

use super::node::RoadGeneratorEndless;
use crate::compat::free_guard;
use crate::convert::IntoGodot;
use crate::origin;
use crate::road::locked;
use crate::support::report;
use crate::vehicle::RaycastVehicle;

/// How far above the road anything but a vehicle is put.
const LIFT_M: f64 = 1.0;
/// A target is on the road within this box round the nearest way point, and the road's width.
const VERGE_M: f64 = 2.0;
const HEADROOM_M: f64 = 5.0;
const ALONG_M: f64 = 13.0;
/// Past this, a scene position moves in steps of 4 mm or more.
const COARSE_M: f64 = 32_768.0;

impl RoadGeneratorEndless {
    /// Brings the target to a new road, or says that it has been left.
    pub(super) fn look_after_target(&mut self) {
        let target = self.get_target().filter(|_| self.followed_m().is_some());
        let (Some(target), Ok(road)) = (target, self.usable_road()) else {
            return;
        };
        let Some(point) = self.laying.nearest_point() else {
            return;
        };
        let offset_m = point.rotation.inverse() * (self.laying.centre_m - point.position_m);
        let is_on_road = offset_m.x.abs() < road.bind().excerpt_scale() / 2.0 + VERGE_M
            && (-0.2..HEADROOM_M).contains(&offset_m.y)
            && offset_m.z.abs() < ALONG_M;
        let was_on_road = std::mem::replace(&mut self.laying.was_on_road, is_on_road);
        let is_start = !std::mem::replace(&mut self.laying.has_started, true);
        if std::mem::replace(&mut self.laying.is_placed, true) || is_on_road {
            return;
        }
        if was_on_road {
            let outcome = match self.place_target {
                true => "It was put on the new road",
                false => "It was left behind",
            };
            let message = format!(
                "A change of settings or terrain moved the road from under `target`. {outcome}. \
                 Call `jump_to` straight after such a change."
            );
            report::warning(&self.to_gd(), message);
        }
        if self.place_target && (was_on_road || is_start) {
            self.put_on_road(target, point);
        }
    }

    /// The move runs scripts, which must not free this node or its road meanwhile.
    pub(super) fn put_on_road(&mut self, target: Gd<Node3D>, point: WayPoint) {
        let Some(mut road) = self.road() else { return };
        let mut this = self.to_gd();
        locked::run(&mut free_guard::open(self), move || {
            locked::run(&mut road, move || {
                this.bind_mut().move_target(target, point)
            });
        });
    }

    fn move_target(&mut self, mut target: Gd<Node3D>, point: WayPoint) {
        let Ok(road) = self.usable_road() else { return };
        let lane_m = {
            let road = road.bind();
            let has_lanes = road.store.algorithm == Algorithm::Road;
            let lanes = if has_lanes { road.get_lane_count() } else { 1 };
            (0.5 / lanes as f64 - 0.5) * road.excerpt_scale()
        };
        let mut vehicle = target.clone().try_cast::<RaycastVehicle>().ok();
        let lift_m =
            (vehicle.as_mut()).map_or(LIFT_M, |vehicle| vehicle.bind_mut().get_ride_height());
        let half_round = DQuat::from_rotation_y(PI);
        let in_lane =
            DAffine3::from_rotation_translation(half_round, DVec3::new(lane_m, lift_m, 0.0));
        let mut pose = self.laying.true_pose(&point) * in_lane;
        (self.laying.has_started, self.laying.is_placed) = (true, true);

        // The origin tells scripts, which may call back into this node or free the target.
        let guard = free_guard::open(self);
        origin::teleport(&target, pose.translation);
        drop(guard);
        if !target.is_instance_valid() || !target.is_inside_tree() {
            return;
        }
        pose.translation -= origin::position_m(&target);
        if pose.translation.length() > COARSE_M {
            let message = "The target is too far from the scene's zero to move smoothly. \
                           Add a FloatingOrigin that follows it.";
            report::warning(&self.to_gd(), message);
        }
        let guard = free_guard::open(self);
        match vehicle {
            Some(mut vehicle) => vehicle.bind_mut().teleport(pose.into_godot(), 0.0),
            None => stand(&mut target, pose.into_godot()),
        }
        drop(guard);
        self.lay();
    }
}

/// Puts any node at rest at `pose`, with the scale that it has.
fn stand(node: &mut Gd<Node3D>, pose: Transform3D) {
    let scale = node.get_global_basis().get_scale();
    node.set_global_transform(pose.scaled_local(scale));
    node.reset_physics_interpolation();
    match_class! { node.clone(),
        mut body @ RigidBody3D => {
            body.set_linear_velocity(Vector3::ZERO);
            body.set_angular_velocity(Vector3::ZERO);
        },
        mut body @ CharacterBody3D => body.set_velocity(Vector3::ZERO),
    }
}
