//! How far a cross-section may reach before it meets another part of the same road.

use glam::DVec3;

use crate::Ring;
use crate::path::ring::locate;

/// The two legs of a hairpin may have rings in one plane.
const SLACK_M: f64 = 1e-4;

/// How far ring `index` may reach toward `side` of its X axis, up to `most_m`. It stops where
/// another segment is nearer than its own middle, among those within `sight_m` along the road.
pub fn limit_m(
    rings: &[Ring],
    distances_m: &[f64],
    index: usize,
    side: f64,
    most_m: f64,
    sight_m: f64,
) -> f64 {
    let ray = SideRay {
        from_m: rings[index].position_m,
        way: rings[index].rotation * DVec3::X * side,
    };
    let mut limit_m = most_m;
    for (other, sign) in [(index.wrapping_sub(1), 1.0), (index + 1, -1.0)] {
        if let Some((clearance_m, closing)) = rings.get(other).map(|it| ray.ahead_of(it, sign))
            && closing > 0.0
        {
            limit_m = limit_m.min(clearance_m.max(0.0) / closing);
        }
    }
    // A segment that is far off shows that the next ones are out of reach too.
    let slack_m =
        |ring: usize, limit_m: f64| rings[ring].position_m.distance(ray.from_m) - 2.0 * limit_m;
    let is_in_sight = |ring: usize| (distances_m[ring] - distances_m[index]).abs() < sight_m;
    let mut near = index + 1;
    while near + 1 < rings.len() && is_in_sight(near) {
        limit_m = limit_m.min(ray.limit_m(&rings[near], &rings[near + 1]));
        let skipped_m = distances_m[near + 1] + slack_m(near + 1, limit_m);
        near = match skipped_m > distances_m[near + 1] {
            true => locate(distances_m, skipped_m).0.max(near + 1),
            false => near + 1,
        };
    }
    near = index.saturating_sub(1);
    while near > 0 && is_in_sight(near) {
        limit_m = limit_m.min(ray.limit_m(&rings[near - 1], &rings[near]));
        let skipped_m = distances_m[near - 1] - slack_m(near - 1, limit_m);
        near = match skipped_m < distances_m[near - 1] {
            true => (locate(distances_m, skipped_m).0 + 1).min(near - 1),
            false => near - 1,
        };
    }
    limit_m
}

/// From the middle of a ring, out to one side.
struct SideRay {
    from_m: DVec3,
    way: DVec3,
}

impl SideRay {
    /// How far its start lies ahead of a ring's plane, and how much of that each metre along it
    /// takes away. With a `sign` of -1, the same behind the plane.
    fn ahead_of(&self, ring: &Ring, sign: f64) -> (f64, f64) {
        let away = ring.forward() * sign;
        (
            (self.from_m - ring.position_m).dot(away),
            -self.way.dot(away),
        )
    }

    /// Where it is first between the planes of a segment's rings, and nearer to that segment than
    /// to its own start.
    fn limit_m(&self, start: &Ring, end: &Ring) -> f64 {
        let along = (end.position_m - start.position_m).normalize_or(start.forward());
        let offset_m = (self.from_m - start.position_m).reject_from_normalized(along);
        // The root of |offset + t · way| = t, across the segment.
        let (toward_m, square_m2) = (-offset_m.dot(self.way), offset_m.length_squared());
        let root_m = (toward_m * toward_m + self.way.dot(along).powi(2) * square_m2).sqrt();
        let mut first_m = if square_m2 > 0.0 {
            square_m2 / (toward_m + root_m).max(0.0)
        } else {
            0.0
        };
        let mut last_m = f64::INFINITY;
        for (clearance_m, closing) in [self.ahead_of(start, 1.0), self.ahead_of(end, -1.0)] {
            let clearance_m = clearance_m + SLACK_M;
            if closing > 0.0 {
                last_m = last_m.min(clearance_m / closing);
            } else if clearance_m < 0.0 {
                first_m = first_m.max(clearance_m.abs() / closing.abs());
            }
        }
        if first_m <= last_m {
            first_m
        } else {
            f64::INFINITY
        }
    }
}
