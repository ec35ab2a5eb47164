//! The layer that levels a rectangle or a disc.

use backroads_base::{InvalidValue, check};
use glam::DVec2;

use super::{SampleBlock, check_centre, check_height, ease, mix};
use crate::Region;

/// The outline of a level patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlattenShape {
    /// A rectangle.
    Rectangle {
        /// Its sides along X and Z, before it is turned.
        size_m: DVec2,
        /// Anticlockwise from above, like a node's rotation about Y.
        rotation_rad: f64,
    },
    /// A disc.
    Disc {
        /// Its radius.
        radius_m: f64,
    },
}

/// Levels a patch of ground, for a town or an airfield.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flatten {
    /// The middle of the patch.
    pub centre_m: DVec2,
    /// The part that is dead level.
    pub shape: FlattenShape,
    /// Its height.
    pub height_m: f64,
    /// The width of the slope that joins it to the ground around.
    pub falloff_m: f64,
}

impl Flatten {
    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        check_centre(self.centre_m)?;
        check_height("height", self.height_m)?;
        check::not_negative("falloff", self.falloff_m)?;
        match self.shape {
            FlattenShape::Rectangle {
                size_m,
                rotation_rad,
            } => {
                check::not_negative("size.x", size_m.x)?;
                check::not_negative("size.y", size_m.y)?;
                check::finite("rotation_degrees", rotation_rad).map(drop)
            }
            FlattenShape::Disc { radius_m } => check::not_negative("radius", radius_m).map(drop),
        }
    }

    pub(super) fn region(&self) -> Region {
        let reach_m = match self.shape {
            FlattenShape::Rectangle {
                size_m,
                rotation_rad,
            } => {
                let turn = DVec2::new(libm::cos(rotation_rad), libm::sin(rotation_rad)).abs();
                (turn * size_m.x + DVec2::new(turn.y, turn.x) * size_m.y) / 2.0
            }
            FlattenShape::Disc { radius_m } => DVec2::splat(radius_m),
        };
        // A coarse level widens the level part by as much as the falloff.
        Region::around(self.centre_m, reach_m + 2.0 * self.falloff_m)
    }

    pub(super) fn apply(&self, points: SampleBlock, heights_m: &mut [f64]) {
        let (half_size_m, radius_m, rotation_rad) = match self.shape {
            FlattenShape::Rectangle {
                size_m,
                rotation_rad,
            } => (size_m / 2.0, 0.0, rotation_rad),
            FlattenShape::Disc { radius_m } => (DVec2::ZERO, radius_m, 0.0),
        };
        let into_patch = DVec2::new(libm::cos(rotation_rad), libm::sin(rotation_rad));
        let core = Region::around(DVec2::ZERO, half_size_m);
        // A coarse quad with one corner on the slope would rise through what stands on the patch.
        let margin_m = radius_m + (1.5 * points.blur_m).min(self.falloff_m);
        let falloff_m = self.falloff_m.max(f64::MIN_POSITIVE);
        for (height_m, point_m) in heights_m.iter_mut().zip(points.positions_m()) {
            let local_m = into_patch.rotate(point_m - self.centre_m);
            let outside = (core.distance_m(local_m) - margin_m) / falloff_m;
            if outside < 1.0 {
                *height_m = mix(self.height_m, *height_m, ease(outside));
            }
        }
    }
}
