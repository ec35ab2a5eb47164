//! The land as seen from a road's own space.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::Land;

/// With no land to end sooner, the road ends here, well within the reach of a way point.
const MAX_REACH_M: f64 = 1e7;
/// The road stops this far short of the world's edge.
const EDGE_MARGIN_M: f64 = 30.0;
/// The road keeps this far above water.
const FREEBOARD_M: f64 = 3.0;

/// Where an endless road is laid. The default is level ground at the road's own height.
#[derive(Clone, Default)]
pub struct LocalLand {
    land: Option<Arc<dyn Land + Send>>,
    start_m: DVec3,
    heading_rad: f64,
}

impl LocalLand {
    /// `land`, for a road whose zero is at the true position `start_m`, turned by `heading_rad`
    /// about the vertical.
    pub fn new(land: Arc<dyn Land + Send>, start_m: DVec3, heading_rad: f64) -> Self {
        Self {
            land: Some(land),
            start_m,
            heading_rad,
        }
    }

    /// The ground's height at each point. Ground that is not a number counts as level.
    pub(super) fn heights_m(&self, points_m: &[DVec2], blur_m: f64) -> Vec<f64> {
        let mut heights_m = vec![0.0; points_m.len()];
        if let Some(land) = &self.land {
            let true_points_m: Vec<_> = points_m.iter().copied().map(self.to_true()).collect();
            land.sample(&true_points_m, blur_m, &mut heights_m);
            for height_m in &mut heights_m {
                let above_m = (*height_m - self.start_m.y).clamp(-1e6, 1e6);
                *height_m = if above_m.is_nan() { 0.0 } else { above_m };
            }
        }
        heights_m
    }

    /// Ground below this is under water.
    pub(super) fn water_m(&self) -> f64 {
        let level_m = self.land.as_ref().and_then(|land| land.sea_level_m());
        level_m.map_or(f64::NEG_INFINITY, |level_m| level_m - self.start_m.y)
    }

    /// The lowest that the road may be.
    pub(super) fn floor_m(&self) -> f64 {
        self.water_m() + FREEBOARD_M
    }

    /// Tells whether there may be road at a point.
    pub(super) fn bounds(&self) -> impl Fn(DVec2) -> bool + use<> {
        let (to_true, reach_m) = (self.to_true(), self.reach_m());
        move |point_m| {
            to_true(point_m).abs().max_element() <= reach_m && point_m.y.abs() <= MAX_REACH_M
        }
    }

    /// The least and the greatest Z that any point of the world has.
    pub(super) fn extent_m(&self) -> [f64; 2] {
        let forward = DVec2::from_angle(-self.heading_rad).perp();
        let half_m = self.reach_m() * forward.abs().element_sum();
        let middle_m = -self.start_m.xz().dot(forward);
        [middle_m - half_m, middle_m + half_m].map(|z_m| z_m.clamp(-MAX_REACH_M, MAX_REACH_M))
    }

    fn reach_m(&self) -> f64 {
        let reach_m = self.land.as_ref().map(|land| land.reach_m());
        (reach_m.unwrap_or(f64::INFINITY) - EDGE_MARGIN_M).max(0.0)
    }

    fn to_true(&self) -> impl Fn(DVec2) -> DVec2 + use<> {
        let (start_m, turn) = (self.start_m.xz(), DVec2::from_angle(-self.heading_rad));
        move |point_m| start_m + turn.rotate(point_m)
    }
}

/// In the road's own space.
impl Land for LocalLand {
    fn sample(&self, points_m: &[DVec2], blur_m: f64, heights_m: &mut [f64]) {
        heights_m.copy_from_slice(&self.heights_m(points_m, blur_m));
    }

    fn sea_level_m(&self) -> Option<f64> {
        Some(self.water_m()).filter(|level_m| level_m.is_finite())
    }
}

/// The X and Z of a heading. Zero is +Z, and more turns toward +X.
pub(super) fn direction(heading_rad: f64) -> DVec2 {
    let unit = DVec2::from_angle(heading_rad);
    DVec2::new(unit.y, unit.x)
}

/// The inverse of [`direction`].
pub(super) fn heading_rad(step_m: DVec2) -> f64 {
    DVec2::new(step_m.y, step_m.x).to_angle()
}
