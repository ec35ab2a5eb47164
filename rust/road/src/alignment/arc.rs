//! Arcs of circles, seen from above. Positive curvature turns from +X toward +Z: to the right.

use std::f64::consts::TAU;

use glam::DVec2;

#[derive(Clone, Copy, Debug)]
pub struct PlanPose {
    pub position_m: DVec2,
    /// A unit vector.
    pub heading: DVec2,
}

impl PlanPose {
    /// Where a pose that is given from the origin, facing +X, lies when given from this one.
    #[inline]
    pub fn then(&self, step: &Self) -> Self {
        Self {
            position_m: self.position_m + self.heading.rotate(step.position_m),
            heading: self.heading.rotate(step.heading),
        }
    }

    fn centre_m(&self, signed_radius_m: f64) -> DVec2 {
        self.position_m + self.heading.perp() * signed_radius_m
    }
}

#[derive(Clone, Copy, Debug)]
pub struct CircularArc {
    pub curvature_per_m: f64,
    pub length_m: f64,
}

impl CircularArc {
    pub fn straight(length_m: f64) -> Self {
        Self {
            curvature_per_m: 0.0,
            length_m,
        }
    }

    /// The pose after `along_m`, from the origin facing +X.
    pub fn step(&self, along_m: f64) -> PlanPose {
        let (sine, cosine) = libm::sincos(self.curvature_per_m * along_m / 2.0);
        let half_turn = DVec2::new(cosine, sine);
        let chord_m = match self.curvature_per_m {
            0.0 => along_m,
            curvature_per_m => 2.0 * sine / curvature_per_m,
        };
        PlanPose {
            position_m: half_turn * chord_m,
            heading: half_turn.rotate(half_turn),
        }
    }

    /// The turn about a circle from one heading to another.
    fn between(from: DVec2, to: DVec2, signed_radius_m: f64) -> Self {
        let turn_rad = libm::atan2(from.perp_dot(to), from.dot(to)) * signed_radius_m.signum();
        // Rounding must not turn no turn into a whole one.
        let turn_rad = if turn_rad < -1e-9 {
            turn_rad + TAU
        } else {
            turn_rad.abs()
        };
        Self {
            curvature_per_m: 1.0 / signed_radius_m,
            length_m: turn_rad * signed_radius_m.abs(),
        }
    }
}

/// Bends that follow one another.
pub struct ArcChain {
    pub start: PlanPose,
    pub bends: Vec<CircularArc>,
}

pub fn length_m(bends: &[CircularArc]) -> f64 {
    bends.iter().map(|bend| bend.length_m).sum()
}

/// The ways from a pose to a point by a turn, a straight and, to meet a heading, another turn
/// (Dubins, 1957).
pub fn joins(
    from: PlanPose,
    to_m: DVec2,
    heading: Option<DVec2>,
    radius_m: f64,
) -> impl Iterator<Item = [CircularArc; 3]> {
    let last_sides: &[f64] = if heading.is_some() {
        &[1.0, -1.0]
    } else {
        &[0.0]
    };
    let to = PlanPose {
        position_m: to_m,
        heading: heading.unwrap_or_default(),
    };
    let sides = last_sides
        .iter()
        .flat_map(|&last| [(1.0, last), (-1.0, last)]);
    sides.filter_map(move |(first, last)| {
        let (first_m, last_m) = (first * radius_m, last * radius_m);
        let between_m = to.centre_m(last_m) - from.centre_m(first_m);
        let aside_m = last_m - first_m;
        let straight_m2 = between_m.length_squared() - aside_m * aside_m;
        let straight_m = (straight_m2 > 0.0).then(|| straight_m2.sqrt())?;
        let way = (between_m.rotate(DVec2::new(straight_m, -aside_m))).try_normalize()?;
        Some([
            CircularArc::between(from.heading, way, first_m),
            CircularArc::straight(straight_m),
            heading.map_or(CircularArc::straight(0.0), |to| {
                CircularArc::between(way, to, last_m)
            }),
        ])
    })
}
