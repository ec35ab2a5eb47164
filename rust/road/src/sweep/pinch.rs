//! Keeps the inside of a tight bend from folding over.

use glam::DVec2;

use crate::Warning;

/// How much of the way to the fold a section may reach. The rest keeps its triangles an area.
const REACH: f64 = 0.98;

/// Squeezes the side of `section_m` that would cross the plane of a neighbouring ring. A point p
/// of the section clears that plane by `clearance_m - p · closing`.
#[inline]
pub fn pinch(section_m: &mut [DVec2], clearance_m: f64, closing: DVec2) -> Option<Warning> {
    if clearance_m < 1e-9 {
        return Some(Warning::DoublesBack);
    }
    let depths_m = section_m.iter().map(|point_m| point_m.dot(closing));
    if depths_m
        .clone()
        .all(|depth_m| depth_m <= REACH * clearance_m)
    {
        return None;
    }
    let deepest_m = depths_m.fold(0.0, f64::max);
    let squeeze = 1.0 - REACH * clearance_m / deepest_m;
    let inward = closing.normalize();
    for point_m in section_m {
        *point_m -= inward * point_m.dot(inward).max(0.0) * squeeze;
    }
    Some(Warning::Pinched)
}
