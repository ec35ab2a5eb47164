//! Keeps the inside of a tight bend from folding over.

use glam::DVec2;

use crate::{Ring, Warning};

/// How much of the way to the fold a section may reach. The rest keeps its triangles an area.
const REACH: f64 = 0.98;

/// Squeezes the side of `section_m` that would cross the plane of a neighbouring ring.
/// `direction` is 1 when `ring` comes after `neighbour`, and -1 when it comes before.
pub fn pinch(
    section_m: &mut [DVec2],
    ring: &Ring,
    neighbour: &Ring,
    direction: f64,
) -> Option<Warning> {
    let away = neighbour.forward() * direction;
    let clearance_m = (ring.position_m - neighbour.position_m).dot(away);
    if clearance_m < 1e-9 {
        return Some(Warning::DoublesBack);
    }
    // A point p of the section clears the plane by `clearance_m - p · closing`.
    let closing: DVec2 = -(ring.rotation.inverse() * away).truncate();
    let deepest_m = section_m
        .iter()
        .map(|point_m| point_m.dot(closing))
        .fold(0.0, f64::max);
    if deepest_m <= REACH * clearance_m {
        return None;
    }
    let squeeze = 1.0 - REACH * clearance_m / deepest_m;
    let inward = closing.normalize();
    for point_m in section_m {
        *point_m -= inward * point_m.dot(inward).max(0.0) * squeeze;
    }
    Some(Warning::Pinched)
}
