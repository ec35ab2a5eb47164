//! The layer that places a height file in the world.

use std::ops::RangeInclusive;
use std::sync::Arc;

use backroads_base::{InvalidValue, check};
use glam::DVec2;

use super::{Blend, SampleBlock, check_centre, check_height, ease};
use crate::Region;
use crate::height_file::HeightSamples;

/// The distances that there may be between samples.
pub const CELL_LIMITS_M: RangeInclusive<f64> = 1e-3..=1e6;
/// The depth of the bed that a file's sea is given, far from the shore.
pub(crate) const SEA_DEPTH_M: f64 = 20.0;
/// How far from the shore that depth is reached.
const SHELF_M: f64 = 200.0;
/// A sheet this near the sea's level lies at that level.
const LEVEL_TOLERANCE_M: f64 = 0.02;
/// A sheet at zero is still the sea when the water has been raised this far over it.
const TIDE_M: f64 = 2.0;

/// Whether level ground at a height would lie in the sea's surface, or show just under it.
pub(crate) fn is_awash(height_m: f64, sea_level_m: f64) -> bool {
    (-LEVEL_TOLERANCE_M..=TIDE_M).contains(&(sea_level_m - height_m))
}

/// A height file, placed in the world with its first row to the north (−Z).
#[derive(Clone, Debug, PartialEq)]
pub struct HeightMap {
    /// The decoded file.
    pub samples: Arc<HeightSamples>,
    /// Where the middle of the grid lies.
    pub centre_m: DVec2,
    /// The distance between columns and between rows.
    pub cell_m: DVec2,
    /// The heights of 0 and 1, for a file that is not in metres.
    pub range_m: [f64; 2],
    /// Added to every height.
    pub offset_m: f64,
    /// How it joins the ground below.
    pub blend: Blend,
    /// The width of the band outside the grid in which its edge fades into that ground.
    pub falloff_m: f64,
    /// The value of the samples that are the surface of the sea, and get a bed below them.
    pub sea_value: Option<f32>,
}

impl HeightMap {
    /// The true position of a sample.
    pub fn position_m(&self, column_and_row: DVec2) -> DVec2 {
        self.grid().min_m + column_and_row * self.cell_m
    }

    /// Names the first value that cannot be used.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check_centre(self.centre_m)?;
        check::within("cell_size.x", self.cell_m.x, CELL_LIMITS_M)?;
        check::within("cell_size.y", self.cell_m.y, CELL_LIMITS_M)?;
        check_height("min_height", self.range_m[0])?;
        check_height("max_height", self.range_m[1])?;
        check_height("offset", self.offset_m)?;
        check::not_negative("falloff", self.falloff_m).map(drop)
    }

    /// The value of the file's sheet of water at a sea's level, if it has one.
    pub(crate) fn find_sea(&self, sea_level_m: f64) -> Option<f32> {
        self.samples.sheet_values().iter().copied().find(|&value| {
            let height_m = self.samples.in_metres(value.into(), self.range_m) + self.offset_m;
            (height_m - sea_level_m).abs() <= LEVEL_TOLERANCE_M
                || (value == 0.0 && is_awash(height_m, sea_level_m))
        })
    }

    pub(super) fn region(&self) -> Region {
        self.grid().grown(self.falloff_m)
    }

    fn grid(&self) -> Region {
        let cell_counts = DVec2::from(self.samples.size().map(|count| (count - 1) as f64));
        Region::around(self.centre_m, cell_counts * self.cell_m / 2.0)
    }

    pub(super) fn apply(&self, points: SampleBlock, heights_m: &mut [f64]) {
        let (grid, falloff_m) = (self.grid(), self.falloff_m.max(f64::MIN_POSITIVE));
        for (height_m, point_m) in heights_m.iter_mut().zip(points.positions_m()) {
            let outside = grid.distance_m(point_m) / falloff_m;
            if outside < 1.0 {
                let at = (point_m - grid.min_m) / self.cell_m;
                let mut map_m = self.samples.interpolate_m(at, self.range_m) + self.offset_m;
                if let Some(value) = self.sea_value {
                    let shelf_cells = SHELF_M / self.cell_m.max_element();
                    map_m -= SEA_DEPTH_M * self.samples.offshore(value, at, shelf_cells);
                }
                *height_m = self.blend.join(*height_m, map_m, 1.0 - ease(outside));
            }
        }
    }
}
