//! The level ground under a few metres of road.

use backroads_base::Bounds;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::Region;

/// Ground cannot be steeper than this under a road.
const MAX_GRADIENT: f64 = 2.0;
const MAX_REACH_M: f64 = 1e9;

/// A flat, tilted rectangle of ground that carries a few metres of road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pad {
    centre_m: DVec2,
    /// The unit X axis of its own coordinates.
    along: DVec2,
    pub(super) half_size_m: DVec2,
    height_m: f64,
    /// In its own coordinates.
    pub(super) gradient: DVec2,
    pub(super) is_bridge: bool,
}

impl Pad {
    /// The pad that covers, and lies under, the true positions of two cross-sections' ends. Both
    /// run the same way. A bridge's pad changes no ground, and keeps embankments from under it.
    /// There is none for corners that are not finite, have no area or stand nearly upright.
    pub fn under(behind_m: [DVec3; 2], ahead_m: [DVec3; 2], is_bridge: bool) -> Option<Self> {
        let corners_m = [behind_m[0], behind_m[1], ahead_m[0], ahead_m[1]];
        let normal = (ahead_m[1] - behind_m[0]).cross(ahead_m[0] - behind_m[1]);
        let slope = -normal.xz() / normal.y;
        let chord_m = (ahead_m[0] - behind_m[0]) + (ahead_m[1] - behind_m[1]);
        let along = chord_m.xz().try_normalize()?;
        let is_near = |corner_m: &DVec3| corner_m.abs().cmple(DVec3::splat(MAX_REACH_M)).all();
        if !(slope.length() <= MAX_GRADIENT && corners_m.iter().all(is_near)) {
            return None;
        }
        let own = |vector: DVec2| DVec2::new(vector.dot(along), along.perp_dot(vector));
        let offsets_m = corners_m.map(|corner_m| own((corner_m - corners_m[0]).xz()));
        let least_m = offsets_m.into_iter().fold(DVec2::ZERO, DVec2::min);
        let greatest_m = offsets_m.into_iter().fold(DVec2::ZERO, DVec2::max);
        let centre_m = corners_m[0].xz() + along.rotate((least_m + greatest_m) / 2.0);
        let heights_m = corners_m.map(|at_m| at_m.y - slope.dot(at_m.xz() - centre_m));
        Some(Self {
            centre_m,
            along,
            half_size_m: (greatest_m - least_m) / 2.0,
            height_m: heights_m.into_iter().fold(f64::INFINITY, f64::min),
            gradient: own(slope),
            is_bridge,
        })
    }

    /// A true position in its own coordinates.
    #[inline]
    pub(super) fn own_m(&self, point_m: DVec2) -> DVec2 {
        let offset_m = point_m - self.centre_m;
        DVec2::new(offset_m.dot(self.along), self.along.perp_dot(offset_m))
    }

    /// The height of its plane at a point in its own coordinates.
    #[inline]
    pub(super) fn plane_m(&self, own_m: DVec2) -> f64 {
        self.height_m + self.gradient.dot(own_m)
    }

    /// How far a point lies outside it, and its plane's height up to `verge_m` of the way there.
    #[inline]
    pub(super) fn reach(&self, point_m: DVec2, verge_m: f64) -> (f64, f64) {
        let own_m = self.own_m(point_m);
        let inside_m = own_m.max(-self.half_size_m).min(self.half_size_m);
        let distance_m = (own_m - inside_m).length_squared().sqrt();
        let share = if distance_m > verge_m {
            verge_m / distance_m
        } else {
            1.0
        };
        let level_m = self.plane_m(inside_m + (own_m - inside_m) * share);
        (distance_m, level_m)
    }

    /// The true positions of its corners.
    pub(super) fn corners_m(&self) -> [DVec3; 4] {
        [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|sides| {
            let own_m = DVec2::from(sides) * self.half_size_m;
            let at_m = self.centre_m + self.along.rotate(own_m);
            DVec3::new(at_m.x, self.plane_m(own_m), at_m.y)
        })
    }

    pub(super) fn region(&self) -> Region {
        let (along, half_m) = (self.along.abs(), self.half_size_m);
        let extent_m = along * half_m.x + DVec2::new(along.y, along.x) * half_m.y;
        Region::around(self.centre_m, extent_m)
    }

    pub(super) fn bounds(&self) -> Bounds {
        let rise_m = self.gradient.abs().dot(self.half_size_m);
        (self.region()).between(self.height_m - rise_m, self.height_m + rise_m)
    }

    pub(super) fn bits(&self) -> [u64; 10] {
        let rest = DVec2::new(self.height_m, self.is_bridge.into());
        let pairs = [
            self.centre_m,
            self.along,
            self.half_size_m,
            self.gradient,
            rest,
        ];
        std::array::from_fn(|index| pairs[index / 2][index % 2].to_bits())
    }
}
