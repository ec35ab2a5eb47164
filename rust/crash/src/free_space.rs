//! Spares a fast hull nearly all queries, by keeping a box ahead of it that was found empty.
//!
//! While the hull stays in that box it can hit nothing. The box is as long as there is room for,
//! so its length follows the road's bends and crests.

use backroads_base::Spatial;
use glam::{DAffine3, DMat3, DVec3};

use crate::{OrientedBox, SKIN_M};

/// The longest that a box is trusted, since things may come into it.
const LONGEST_S: f64 = 0.5;
/// The share of its length that a box spares at its sides and top, for the hull to veer into.
const SPARE_SHARE: f64 = 0.04;
/// A box's floor is this far above the hull's, so that the road under it can rise.
const FLOOR_M: f64 = 0.05;
/// The hull may sink this far below that floor. A physics engine copes with anything so low.
const SINKING_M: f64 = 0.2;
/// How the length changes after a box that was empty, and after one that was not.
const GROWTH: f64 = 1.15;
const SHRINKAGE: f64 = 0.5;

/// Where a hull is going.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HullPath {
    /// The box round the hull, in the scene.
    pub bounds: OrientedBox,
    /// The hull's velocity, about the middle of that box.
    pub velocity: Spatial,
}

impl HullPath {
    /// Half of the hull's extent along each of `axes`, however it turns in `dt_s`.
    fn half_along_m(&self, axes: DMat3, dt_s: f64) -> DVec3 {
        let turned = |axis: DVec3| self.velocity.angular.cross(axis) * dt_s;
        let swings = DMat3::from_cols(
            turned(axes.x_axis),
            turned(axes.y_axis),
            turned(axes.z_axis),
        );
        self.bounds.half_along_m(axes) + self.bounds.half_along_m(swings)
    }

    /// The box that the hull stays in for `reach_s`. It runs along its own Z.
    fn corridor(&self, reach_s: f64, dt_s: f64) -> (OrientedBox, f64) {
        let own = self.bounds.pose.matrix3;
        let ahead = self.velocity.linear.normalize_or(own.z_axis);
        let is_flat = ahead.dot(own.y_axis).abs() < 0.5;
        let side = (own.y_axis.cross(ahead).try_normalize()).unwrap_or(own.x_axis);
        let axes = DMat3::from_cols(side, ahead.cross(side), ahead);
        let length_m = self.velocity.linear.length() * reach_s;
        let half_m = self.half_along_m(axes, dt_s) + SKIN_M;
        let spare_m = SKIN_M + SPARE_SHARE * length_m;
        let mut low_m = -half_m - spare_m * DVec3::new(1.0, 1.0, 0.0);
        let high_m = half_m + spare_m + DVec3::Z * length_m;
        if is_flat {
            low_m.y = (SKIN_M + FLOOR_M - half_m.y).min(0.0);
        }
        let middle_m = self.bounds.pose.translation + axes * low_m.midpoint(high_m);
        let block = OrientedBox {
            pose: DAffine3::from_mat3_translation(axes, middle_m),
            half_m: (high_m - low_m) / 2.0,
        };
        (block, if is_flat { SINKING_M } else { 0.0 })
    }
}

/// One hull's knowledge of the space ahead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FreeSpaceCache {
    clear: OrientedBox,
    /// How much longer `clear` is trusted.
    left_s: f64,
    /// How far ahead the next box reaches.
    reach_s: f64,
}

impl Default for FreeSpaceCache {
    fn default() -> Self {
        Self {
            clear: OrientedBox::default(),
            left_s: 0.0,
            reach_s: LONGEST_S,
        }
    }
}

impl FreeSpaceCache {
    /// Stops trusting its box.
    pub fn forget(&mut self) {
        self.left_s = 0.0;
    }

    /// Whether the hull ends the next step in space that is known to be empty. Ask once a step.
    pub fn knows_clear(&mut self, path: &HullPath, dt_s: f64) -> bool {
        self.left_s -= dt_s;
        let axes = self.clear.pose.matrix3;
        let end_m = path.bounds.pose.translation + path.velocity.linear * dt_s;
        let offset_m = axes.transpose() * (end_m - self.clear.pose.translation);
        let reach_m = offset_m.abs() + path.half_along_m(axes, dt_s) + SKIN_M;
        self.left_s > 0.0 && reach_m.cmple(self.clear.half_m).all()
    }

    /// Looks for a new box, and returns whether there is one for the next step at least.
    pub fn look(
        &mut self,
        path: &HullPath,
        dt_s: f64,
        mut is_empty: impl FnMut(&OrientedBox) -> bool,
    ) -> bool {
        self.forget();
        loop {
            let reach_s = self.reach_s.max(dt_s);
            let (block, sinking_m) = path.corridor(reach_s, dt_s);
            if is_empty(&block) {
                let down_m = DVec3::NEG_Y * sinking_m / 2.0;
                self.clear = OrientedBox {
                    pose: block.pose * DAffine3::from_translation(down_m),
                    half_m: block.half_m - down_m,
                };
                (self.left_s, self.reach_s) = (LONGEST_S, (reach_s * GROWTH).min(LONGEST_S));
                return true;
            }
            if reach_s <= dt_s {
                return false;
            }
            self.reach_s = reach_s * SHRINKAGE;
        }
    }
}
