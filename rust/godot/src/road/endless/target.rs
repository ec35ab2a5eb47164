//! Puts the target on the road.

use backroads_road::WayPoint;
use godot::classes::{CharacterBody3D, RigidBody3D};

use super::RoadGeneratorEndless;
use crate::compat::free_guard;
use crate::convert::IntoGodot;
use crate::support::prelude::*;
use crate::vehicle::RaycastVehicle;
use crate::{origin, world};

/// How far above the road anything but a vehicle is put.
const LIFT_M: f64 = 1.0;
/// Past this, a scene position moves in steps of 4 mm or more.
const COARSE_M: f64 = 32_768.0;

impl RoadGeneratorEndless {
    /// Brings the target to a new road, or says that it has been left.
    pub(super) fn look_after_target(&mut self) {
        let is_followed = |_: &_| self.followed_m().is_some() && self.usable_road().is_ok();
        let Some(target) = self.get_target().filter(is_followed) else {
            return;
        };
        let Some(off_road) = self.streamer.check_target() else {
            return;
        };
        if off_road.was_on_road {
            let outcome = match self.place_target {
                true => "It was put on the new road",
                false => "It was left behind",
            };
            self.warn(format!(
                "A change of settings or terrain moved the road from under `target`. {outcome}. \
                 Call `jump_to` straight after such a change."
            ));
        }
        if self.place_target {
            self.put_on_road(target, off_road.nearest);
        }
    }

    /// The move runs scripts, which must not free this node or its road meanwhile.
    pub(super) fn put_on_road(&mut self, target: Gd<Node3D>, point: WayPoint) {
        let Some(mut road) = self.road() else { return };
        let mut this = self.to_gd();
        let work = move || {
            this.bind_mut()
                .run_locked(move |this| this.move_target(target, point))
        };
        self.with_user_code(|_| free_guard::run_locked(&mut road, work));
    }

    fn move_target(&mut self, mut target: Gd<Node3D>, point: WayPoint) {
        let Ok(road) = self.usable_road() else { return };
        let lane_count = road.bind().values().lane_count();
        let mut vehicle = target.clone().try_cast::<RaycastVehicle>().ok();
        let lift_m =
            (vehicle.as_mut()).map_or(LIFT_M, |vehicle| vehicle.bind_mut().get_ride_height());
        let mut pose = self.streamer.place_target(&point, lane_count, lift_m);

        // The origin tells scripts, which may call back into this node or free the target.
        self.with_user_code(|_| origin::teleport(&target, pose.translation));
        if !target.is_instance_valid() || !target.is_inside_tree() {
            return;
        }
        pose.translation -= world::origin_m(&target);
        if pose.translation.length() > COARSE_M {
            self.warn(
                "The target is too far from the scene's zero to move smoothly. Add a \
                 FloatingOrigin that follows it.",
            );
        }
        self.with_user_code(|_| match vehicle {
            Some(mut vehicle) => vehicle.bind_mut().teleport(pose.into_godot(), 0.0),
            None => stand(&mut target, pose.into_godot()),
        });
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
