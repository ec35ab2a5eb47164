//! What a route is asked to be.

use std::ops::RangeInclusive;

use backroads_base::{InvalidValue, check};
use glam::{DAffine3, DVec2, Vec3Swizzles};

use super::cost_model::CostModel;
use super::{RouteError, WhichEnd};
use crate::Land;

/// The furthest that a route's ends may be apart.
pub const MAX_DISTANCE_M: f64 = 100_000.0;

/// The values that [`RouteRequest::effort`] may take.
pub const EFFORTS: RangeInclusive<f64> = 0.1..=10.0;

/// How much of a pose a route's end must meet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum EndFit {
    /// The ground under or over it, facing any way.
    #[default]
    Place,
    /// Also its +Z, seen from above.
    Heading,
    /// Also its height and pitch.
    Pose,
}

/// One end of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RouteEnd {
    /// True X and Z.
    pub position_m: DVec2,
    /// The road's height. With none, it meets the ground.
    pub height_m: Option<f64>,
    /// The way that the road runs from start to goal, as X and Z, at any length.
    pub heading: Option<DVec2>,
    /// Its rise for each metre of that way. Give one where another road carries on.
    pub grade: Option<f64>,
}

impl RouteEnd {
    /// The end that meets a true `pose`.
    pub fn fitting(pose: DAffine3, fit: EndFit) -> Self {
        let (at_m, forward) = (pose.translation, pose.z_axis);
        Self {
            position_m: at_m.xz(),
            height_m: (fit == EndFit::Pose).then_some(at_m.y),
            heading: (fit != EndFit::Place).then_some(forward.xz()),
            grade: (fit == EndFit::Pose).then(|| forward.y / forward.xz().length()),
        }
    }

    /// On the ground, facing whichever way suits the route.
    pub fn at(position_m: DVec2) -> Self {
        Self {
            position_m,
            height_m: None,
            heading: None,
            grade: None,
        }
    }
}

/// What the road must keep to. Cut, fill and radius are measured on its centre line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DesignLimits {
    /// The largest rise or fall for each level metre.
    pub max_grade: f64,
    /// The tightest bend, seen from above.
    pub min_radius_m: f64,
    /// The tightest crest or dip. A car leaves a crest at √(g · radius).
    pub min_vertical_radius_m: f64,
    /// The deepest that it may lie below the ground.
    pub max_cut_m: f64,
    /// The highest that it may stand above the ground.
    pub max_fill_m: f64,
    /// The longest bridge over water. At 0 there are none.
    pub max_bridge_m: f64,
    /// At 1, a metre more of road is worth 50 m³ less earthwork. At 0 only length counts.
    pub earthwork_weight: f64,
    /// The road's width on a straight.
    pub width_m: f64,
    /// The share of that width by which the tightest bends may be wider.
    pub widening: f64,
    /// The bank that tight bends approach.
    pub max_bank_rad: f64,
    /// Level ground beside each edge, which two legs of the road may not share.
    pub verge_m: f64,
    /// The steepest ground between two legs, as rise over run.
    pub embankment_slope: f64,
}

impl Default for DesignLimits {
    fn default() -> Self {
        Self {
            max_grade: 0.1,
            min_radius_m: 15.0,
            min_vertical_radius_m: 300.0,
            max_cut_m: 20.0,
            max_fill_m: 20.0,
            max_bridge_m: 0.0,
            earthwork_weight: 1.0,
            width_m: 7.0,
            widening: 0.3,
            max_bank_rad: 4f64.to_radians(),
            verge_m: 5.0,
            embankment_slope: 1.0,
        }
    }
}

impl DesignLimits {
    /// These limits for a road of `width_m`, with level ground and then a slope on each side.
    pub fn for_road(self, width_m: f64, verge_m: f64, steepest_slope_deg: f64) -> Self {
        // Unlike `tan`, this is the same on every platform.
        let slope = DVec2::from_angle(steepest_slope_deg.to_radians());
        Self {
            width_m: crate::drivable_width_m(width_m),
            verge_m,
            embankment_slope: slope.y / slope.x,
            ..self
        }
    }

    /// Names the first limit that cannot be used.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check::within("max_grade", self.max_grade, 0.005..=0.5)?;
        check::within("min_radius", self.min_radius_m, 5.0..=2000.0)?;
        let vertical_m = self.min_vertical_radius_m;
        check::within("min_vertical_radius", vertical_m, 20.0..=20_000.0)?;
        check::within("max_cut", self.max_cut_m, 0.5..=500.0)?;
        check::within("max_fill", self.max_fill_m, 0.5..=500.0)?;
        check::within("max_bridge_length", self.max_bridge_m, 0.0..=10_000.0)?;
        check::within("earthwork_weight", self.earthwork_weight, 0.0..=10.0)?;
        check::within("width", self.width_m, 0.1..=100.0)?;
        check::within("widening", self.widening, 0.0..=1.0)?;
        let bank_degrees = self.max_bank_rad.to_degrees();
        check::within("max_bank_degrees", bank_degrees, 0.0..=20.0)?;
        check::within("verge", self.verge_m, 0.0..=100.0)?;
        check::within("embankment_slope", self.embankment_slope, 0.1..=100.0).map(drop)
    }
}

/// A route to find.
#[derive(Clone, Debug, PartialEq)]
pub struct RouteRequest {
    /// Where it starts.
    pub from: RouteEnd,
    /// Where it ends.
    pub to: RouteEnd,
    /// What it must keep to.
    pub limits: DesignLimits,
    /// The corners of a convex polygon, in either order round it, that the centre line stays
    /// in. The ends may lie on its edge. Empty for anywhere.
    pub region_m: Vec<DVec2>,
    /// Scales the work done, both to find a better route and before giving up.
    pub effort: f64,
}

impl RouteRequest {
    /// With no region, at the usual effort of 1.
    pub fn new(from: RouteEnd, to: RouteEnd, limits: DesignLimits) -> Self {
        Self {
            from,
            to,
            limits,
            region_m: Vec::new(),
            effort: 1.0,
        }
    }

    /// Finds the faults that need no search.
    pub fn check(&self, land: &dyn Land) -> Result<(), RouteError> {
        self.limits.check()?;
        check::within("effort", self.effort, EFFORTS)?;
        let corners = self.region_m.len();
        let is_polygon = corners == 0 || corners > 2;
        check::that("region.size()", corners as f64, is_polygon, "0, or over 2")?;
        for corner_m in &self.region_m {
            check::finite("region", corner_m.element_sum())?;
        }
        let ends = [(WhichEnd::Start, &self.from), (WhichEnd::Goal, &self.to)];
        for (which, end) in ends {
            self.check_end(land, which, end)?;
        }
        let costs = CostModel::new(land, self);
        for ((which, _), end) in ends.into_iter().zip(costs.ends) {
            let ground_m = land.height_m(costs.origin_m + end.position_m);
            let depth_m = ground_m - end.height_m;
            if costs.room_m(end.position_m) < 0.0 {
                return Err(RouteError::OutsideRegion(which));
            } else if !(-self.limits.max_fill_m..=self.limits.max_cut_m).contains(&depth_m)
                || costs.is_wet(end.height_m)
            {
                return Err(RouteError::OffGround(which, depth_m.abs()));
            }
        }
        match self.from.position_m.distance(self.to.position_m) {
            apart_m if apart_m < costs.least_distance_m() => {
                Err(RouteError::TooNear(apart_m, costs.least_distance_m()))
            }
            apart_m if apart_m > MAX_DISTANCE_M => Err(RouteError::TooFar(apart_m)),
            _ => Ok(()),
        }
    }

    fn check_end(
        &self,
        land: &dyn Land,
        which: WhichEnd,
        end: &RouteEnd,
    ) -> Result<(), RouteError> {
        let [x, z, height, heading, grade] = match which {
            WhichEnd::Start => [
                "from_x",
                "from_z",
                "from_height",
                "from_heading",
                "from_grade",
            ],
            WhichEnd::Goal => ["to_x", "to_z", "to_height", "to_heading", "to_grade"],
        };
        check::finite(x, end.position_m.x)?;
        check::finite(z, end.position_m.y)?;
        check::finite(height, end.height_m.unwrap_or_default())?;
        check::positive(heading, end.heading.map_or(1.0, DVec2::length))?;
        let steepest = self.limits.max_grade;
        check::within(grade, end.grade.unwrap_or_default(), -steepest..=steepest)?;
        if end.position_m.abs().max_element() > land.reach_m() {
            return Err(RouteError::OutsideWorld(which));
        }
        let ground_m = land.height_m(end.position_m);
        match land.sea_level_m() {
            Some(sea_m) if ground_m < sea_m => Err(RouteError::InWater(which)),
            _ => Ok(()),
        }
    }
}
