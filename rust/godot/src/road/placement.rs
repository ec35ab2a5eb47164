//! Puts pieces where they belong, however far they lie from their road's node.

use backroads_base::WorldPosition;
use glam::{DAffine3, DVec3};
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};
use crate::origin;

/// Within this reach a piece is an ordinary child. Beyond it, the road's 32-bit transform would
/// misplace it by more than a quarter of a millimetre.
const CARRIED_M: f64 = 2048.0;

/// A road's pose in the scene, in 64 bits. While the origin is at the far end of a long road, the
/// node's own position is coarse, so this remembers the true one.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub pose: DAffine3,
    origin_m: WorldPosition,
    seen: Option<Transform3D>,
}

impl Placement {
    /// That of an unturned node at a true position.
    pub fn at(true_m: WorldPosition, origin_m: WorldPosition) -> Self {
        Self {
            pose: DAffine3::from_translation(true_m - origin_m),
            origin_m,
            seen: None,
        }
    }

    /// Catches up with `road` and the origin. Returns whether either had moved.
    pub fn follow(&mut self, road: &Node3D) -> bool {
        let is_inside = road.is_inside_tree();
        let transform = if is_inside {
            road.get_global_transform()
        } else {
            road.get_transform()
        };
        let origin_m = origin::position_m(road);
        if self.seen.replace(transform) == Some(transform) && origin_m == self.origin_m {
            return false;
        }
        let shift_m = origin_m - std::mem::replace(&mut self.origin_m, origin_m);
        let carried_m = self.pose.translation - shift_m;
        let reach_m = carried_m
            .abs()
            .max(self.pose.translation.abs())
            .max_element();
        self.pose = transform.into_core();
        let rounding_m = 4.0 * f64::from(f32::EPSILON) * reach_m;
        if shift_m != DVec3::ZERO && self.pose.translation.abs_diff_eq(carried_m, rounding_m) {
            self.pose.translation = carried_m;
        }
        true
    }

    /// From the road's space to true positions.
    pub fn true_pose(&self) -> DAffine3 {
        DAffine3::from_translation(self.origin_m) * self.pose
    }

    /// Places a new or reused piece.
    pub fn put(&self, piece: &mut Gd<Node3D>, anchor_m: DVec3) {
        let is_far = is_far(anchor_m);
        if piece.is_set_as_top_level() != is_far {
            piece.set_as_top_level(is_far);
            if is_far {
                piece.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
                piece.add_to_group(origin::SELF_PLACED_GROUP);
            } else {
                piece.set_physics_interpolation_mode(PhysicsInterpolationMode::INHERIT);
                piece.remove_from_group(origin::SELF_PLACED_GROUP);
            }
        }
        let parent_pose = if is_far {
            self.pose
        } else {
            DAffine3::IDENTITY
        };
        piece.set_transform((parent_pose * DAffine3::from_translation(anchor_m)).into_godot());
    }
}

/// Whether a piece anchored here must be placed again each time that its road moves.
pub fn is_far(anchor_m: DVec3) -> bool {
    anchor_m.abs().max_element() > CARRIED_M
}
