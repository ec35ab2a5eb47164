//! Where a road meets the ground that it is laid over.

use glam::{DVec2, DVec3};

/// Ground before any road has cut it. Points are true X and Z.
pub trait Land: Sync {
    /// Fills `heights_m`, one for each point. Features smaller than `blur_m` may be left out.
    /// Many points in one call cost far less than one at a time.
    fn sample(&self, points_m: &[DVec2], blur_m: f64, heights_m: &mut [f64]);

    /// Ground below this is under water.
    fn sea_level_m(&self) -> Option<f64> {
        None
    }

    /// The world ends this far from zero along X and Z.
    fn reach_m(&self) -> f64 {
        f64::INFINITY
    }

    /// The height at one point, with every feature.
    fn height_m(&self, point_m: DVec2) -> f64 {
        let mut height_m = [0.0];
        self.sample(&[point_m], 0.0, &mut height_m);
        height_m[0]
    }
}

/// The ground as every road has left it. Points are true positions.
pub trait Foundation {
    /// Fills `heights_m`, one for each point.
    fn sample(&self, points_m: &[DVec2], heights_m: &mut [f64]);

    /// Whether a road that is lower than `point_m` passes within `radius_m` of it, seen from above.
    fn has_road_below(&self, point_m: DVec3, radius_m: f64) -> bool;
}
