//! A length of road, as pads with the slopes beside them.

use backroads_base::{Bounds, BoxTree, InvalidValue, check};

use super::{Pad, SLOPE_REACH_M};
use crate::Region;

/// The ground beside a road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlopeProfile {
    /// How far the road's own plane runs on beyond its edges.
    pub verge_m: f64,
    /// The slope of a cutting.
    pub cut_slope_deg: f64,
    /// The slope of an embankment.
    pub fill_slope_deg: f64,
    /// The furthest that any of the road is seen from. Levels seen only from further are not cut.
    pub sight_m: f64,
}

impl Default for SlopeProfile {
    fn default() -> Self {
        Self {
            // Just over the diagonal of the default terrain's quads.
            verge_m: 4.5,
            cut_slope_deg: 40.0,
            fill_slope_deg: 27.0,
            sight_m: f64::INFINITY,
        }
    }
}

impl SlopeProfile {
    /// Names the first value that cannot be used.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check::within("verge_width", self.verge_m, 0.0..=100.0)?;
        check::within("cut_slope_degrees", self.cut_slope_deg, 10.0..=85.0)?;
        check::within("fill_slope_degrees", self.fill_slope_deg, 10.0..=85.0)?;
        check::not_negative("draw_distance", self.sight_m.clamp(f64::MIN, f64::MAX)).map(drop)
    }

    /// How far from a pad the ground may change.
    pub(super) fn reach_m(&self) -> f64 {
        self.verge_m + SLOPE_REACH_M
    }

    pub(super) fn bits(&self) -> [u64; 4] {
        [
            self.verge_m,
            self.cut_slope_deg,
            self.fill_slope_deg,
            self.sight_m,
        ]
        .map(f64::to_bits)
    }
}

/// A length of road, as the ground sees it.
#[derive(Debug)]
pub struct Corridor {
    pads: Vec<Pad>,
    profile: SlopeProfile,
    pub(super) tree: BoxTree,
    /// Rise over run.
    pub(super) cut_slope: f64,
    pub(super) fill_slope: f64,
    pub(super) steepest_gradient: f64,
    pub(super) has_bridge: bool,
}

impl Corridor {
    /// Refuses a profile that fails [`SlopeProfile::check`].
    pub fn new(pads: Vec<Pad>, profile: SlopeProfile) -> Result<Self, InvalidValue> {
        profile.check()?;
        let gradients = pads.iter().map(|pad| pad.gradient.length());
        Ok(Self {
            tree: BoxTree::new(pads.iter().map(Pad::bounds)),
            cut_slope: libm::tan(profile.cut_slope_deg.to_radians()),
            fill_slope: libm::tan(profile.fill_slope_deg.to_radians()),
            steepest_gradient: gradients.fold(0.0, f64::max),
            has_bridge: pads.iter().any(|pad| pad.is_bridge),
            pads,
            profile,
        })
    }

    /// The ground that the road itself covers.
    pub fn footprint(&self) -> Region {
        Region::under(&self.tree.bounds())
    }

    /// What it was made with.
    pub fn profile(&self) -> &SlopeProfile {
        &self.profile
    }

    pub(super) fn pads(&self) -> &[Pad] {
        &self.pads
    }

    /// With its slopes.
    pub(super) fn bounds(&self) -> Bounds {
        let Bounds { min_m, max_m } = self.tree.bounds();
        (self.footprint().grown(self.profile.reach_m())).between(min_m.y, max_m.y)
    }

    pub(super) fn reaches(&self, region: Region) -> bool {
        let region = region.grown(self.profile.reach_m());
        self.pads_in(region).next().is_some()
    }

    pub(super) fn pads_in(&self, region: Region) -> impl Iterator<Item = &Pad> {
        let is_near = move |bounds: &Bounds| Region::under(bounds).overlaps(region);
        self.tree.leaves_where(is_near).map(|leaf| &self.pads[leaf])
    }
}
