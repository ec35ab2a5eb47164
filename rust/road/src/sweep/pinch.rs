//! Keeps the inside of a tight bend from folding over.

use glam::DVec2;

use crate::section::CrossSection;
use crate::{RoadPart, ShapeWarning};

/// How much of the way to the fold a section may reach. The rest keeps its triangles an area.
pub const REACH: f64 = 0.98;
/// The lanes may take this share of that, where something lies beyond them.
const LANES_SHARE: f64 = 0.999;

/// Squeezes the side of `row_m` that would cross the plane of a neighbouring ring, and the lanes
/// last of all. A point p of the section clears that plane by `clearance_m - p · closing`.
#[inline]
pub fn pinch(
    section: &CrossSection,
    row_m: &mut [DVec2],
    clearance_m: f64,
    closing: DVec2,
) -> Option<ShapeWarning> {
    if clearance_m < 1e-9 {
        return Some(ShapeWarning::DoublesBack);
    }
    let most_m = REACH * clearance_m;
    if row_m.iter().all(|point_m| point_m.dot(closing) <= most_m) {
        return None;
    }
    let deepest_m = |points_m: &[DVec2]| {
        points_m
            .iter()
            .map(|it| it.dot(closing))
            .fold(0.0, f64::max)
    };
    let lanes = section
        .strips
        .iter()
        .filter(|strip| strip.part == RoadPart::Main);
    let lanes_m = lanes
        .map(|strip| deepest_m(&row_m[strip.points.clone()]))
        .fold(0.0, f64::max);
    let beyond_m = deepest_m(row_m) - lanes_m;
    let kept_m = lanes_m.min(if beyond_m > 0.0 {
        LANES_SHARE * most_m
    } else {
        most_m
    });
    for point_m in row_m {
        let depth_m = point_m.dot(closing);
        let squeezed_m = match depth_m {
            ..=0.0 => continue,
            _ if depth_m <= lanes_m => depth_m * kept_m / lanes_m,
            _ => kept_m + (most_m - kept_m) * (depth_m - lanes_m) / beyond_m,
        };
        *point_m -= closing * (depth_m - squeezed_m) / closing.length_squared();
    }
    Some(ShapeWarning::Pinched)
}
