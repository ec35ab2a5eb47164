//! A node's pose in 64 bits, through origin shifts that round its own.

use backroads_base::WorldPosition;
use glam::{DAffine3, DVec3};

/// While the origin is at the far end of a long road, its node's 32-bit position is coarse, so this
/// remembers the true one.
#[derive(Clone, Copy, Default)]
pub struct PoseTracker {
    scene_pose: DAffine3,
    origin_m: WorldPosition,
    seen: Option<DAffine3>,
    /// The true pose at the last move that was taken.
    moved_to: DAffine3,
}

impl PoseTracker {
    /// Catches up with the node's 32-bit pose and the origin. Returns whether either had moved.
    pub fn follow(&mut self, node_pose: DAffine3, origin_m: WorldPosition) -> bool {
        if self.seen.replace(node_pose) == Some(node_pose) && origin_m == self.origin_m {
            return false;
        }
        let shift_m = origin_m - std::mem::replace(&mut self.origin_m, origin_m);
        let before_m = std::mem::replace(&mut self.scene_pose, node_pose).translation;
        let carried_m = before_m - shift_m;
        let reach_m = carried_m.abs().max(before_m.abs()).max_element();
        let rounding_m = 4.0 * f64::from(f32::EPSILON) * reach_m;
        if shift_m != DVec3::ZERO && node_pose.translation.abs_diff_eq(carried_m, rounding_m) {
            self.scene_pose.translation = carried_m;
        }
        true
    }

    /// Whether its true pose has changed since this last said so. An origin shift is no move.
    pub fn take_move(&mut self) -> bool {
        let has_moved = !self.moved_to.abs_diff_eq(self.true_pose(), 1e-7);
        if has_moved {
            self.moved_to = self.true_pose();
        }
        has_moved
    }

    /// From the node's space to the scene's.
    pub fn scene_pose(&self) -> DAffine3 {
        self.scene_pose
    }

    /// From the node's space to true positions.
    pub fn true_pose(&self) -> DAffine3 {
        DAffine3::from_translation(self.origin_m) * self.scene_pose
    }
}
