//! The cuttings and embankments of roads.
//!
//! A road arrives as [`Corridor`]s of [`Pad`]s, which are tilted rectangles of level ground. The
//! land is first raised to the highest embankment and then lowered to the deepest cutting, so no
//! road buries another, and their order does not matter. That gives the height function. A mesh
//! joins samples of it with triangles, which may still cross a road: `mesh_clearance` lowers those.

mod corridor;
mod cut_and_fill;
mod mesh_clearance;
mod pad;
mod registry;

use std::sync::Arc;

use backroads_base::BoxTree;
use glam::DVec2;
use rustc_hash::FxHashSet;

use crate::{ChunkLayout, Region};
pub use corridor::{Corridor, SlopeProfile};
pub(crate) use mesh_clearance::VertexLattice;
pub use pad::Pad;
pub use registry::{CorridorHandle, CorridorRegistry};

/// No slope reaches further than this from its verge. Over the second half it steepens to meet
/// the land, however far above or below that is.
pub const SLOPE_REACH_M: f64 = 80.0;

/// A change is reported in rectangles of about this size.
const CHANGE_SIZE_M: f64 = 256.0;

/// Every road on a terrain. It never changes, and a clone shares it.
#[derive(Clone, Debug, Default)]
pub struct Earthworks(Option<Arc<CorridorIndex>>);

#[derive(Debug)]
struct CorridorIndex {
    corridors: Vec<Arc<Corridor>>,
    tree: BoxTree,
}

/// Ground that a road has come to or left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EarthworksChange {
    /// The height function is as it was outside this.
    pub region: Region,
    /// The road's [`SlopeProfile::sight_m`].
    pub sight_m: f64,
}

/// How finely the ground is sampled.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SampleDetail {
    pub blur_m: f64,
    /// No camera sees this level from nearer.
    pub nearest_view_m: f64,
}

impl SampleDetail {
    pub fn of_level(layout: &ChunkLayout, depth: u8) -> Self {
        Self {
            blur_m: layout.blur_m(depth),
            nearest_view_m: layout.nearest_view_m(depth),
        }
    }

    /// Verges are at least this wide, or an embankment could pass between two rows of vertices.
    fn least_verge_m(self) -> f64 {
        0.6 * self.blur_m
    }
}

impl PartialEq for Earthworks {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

impl Earthworks {
    /// Searches are quickest where neighbours in the list are neighbours on the ground.
    pub fn new(corridors: Vec<Arc<Corridor>>) -> Self {
        Self((!corridors.is_empty()).then(|| {
            let tree = BoxTree::new(corridors.iter().map(|corridor| corridor.bounds()));
            Arc::new(CorridorIndex { corridors, tree })
        }))
    }

    /// The distance to the nearest road's edge: zero on a road, and infinite past `limit_m`.
    pub fn distance_m(&self, point_m: DVec2, limit_m: f64) -> f64 {
        self.distance_below_m(point_m, f64::INFINITY, limit_m)
    }

    /// [`Earthworks::distance_m`] among the roads that are lower than `height_m` where nearest.
    pub fn distance_below_m(&self, point_m: DVec2, height_m: f64, limit_m: f64) -> f64 {
        let mut nearest_m = f64::INFINITY;
        let around = Region::around(point_m, DVec2::splat(limit_m));
        self.for_each_near(around, SampleDetail::default(), |corridor| {
            corridor.pads_in(around).for_each(|pad| {
                let (distance_m, level_m) = pad.reach(point_m, 0.0);
                if distance_m <= limit_m && level_m < height_m {
                    nearest_m = nearest_m.min(distance_m);
                }
            });
        });
        nearest_m
    }

    /// Where these differ from `old`, pad by pad.
    pub fn changes_from(&self, old: &Self) -> Vec<EarthworksChange> {
        let mut changes: Vec<EarthworksChange> = Vec::new();
        if self == old {
            return changes;
        }
        let (came, went) = (self.missing_from(old), old.missing_from(self));
        for (these, those) in [(&came, &went), (&went, &came)] {
            let known: FxHashSet<_> = pads_of(those).map(identity).collect();
            for (corridor, pad) in pads_of(these).filter(|it| !known.contains(&identity(*it))) {
                let profile = corridor.profile();
                let region = pad.region().grown(profile.reach_m());
                let is_compact = |last: &EarthworksChange| {
                    let whole = last.region.union(region);
                    last.sight_m == profile.sight_m
                        && (whole.max_m - whole.min_m).max_element() <= CHANGE_SIZE_M
                };
                match changes.last_mut() {
                    Some(last) if is_compact(last) => last.region = last.region.union(region),
                    _ => changes.push(EarthworksChange {
                        region,
                        sight_m: profile.sight_m,
                    }),
                }
            }
        }
        changes
    }

    /// Whether a road may change any height in `region`.
    pub(crate) fn touches(&self, region: Region, detail: SampleDetail) -> bool {
        let region = region.grown(detail.least_verge_m());
        self.search(region, detail, |corridor| corridor.reaches(region))
    }

    fn for_each_near(
        &self,
        region: Region,
        detail: SampleDetail,
        mut visit: impl FnMut(&Corridor),
    ) {
        self.search(region.grown(detail.least_verge_m()), detail, |corridor| {
            visit(corridor);
            false
        });
    }

    /// Whether `is_found` holds for a corridor that is in sight and may reach `region`.
    fn search(
        &self,
        region: Region,
        detail: SampleDetail,
        mut is_found: impl FnMut(&Corridor) -> bool,
    ) -> bool {
        let Some(index) = &self.0 else { return false };
        let mut near = index.tree.walk();
        while let Some(leaf) = near.next(|bounds| Region::under(bounds).overlaps(region)) {
            let corridor = &index.corridors[leaf];
            if corridor.profile().sight_m >= detail.nearest_view_m && is_found(corridor) {
                return true;
            }
        }
        false
    }

    fn corridors(&self) -> &[Arc<Corridor>] {
        self.0.as_ref().map_or(&[], |index| &index.corridors)
    }

    fn missing_from(&self, other: &Self) -> Vec<&Corridor> {
        let known: FxHashSet<_> = other.corridors().iter().map(Arc::as_ptr).collect();
        let corridors = self.corridors().iter();
        let missing = corridors.filter(|corridor| !known.contains(&Arc::as_ptr(corridor)));
        missing.map(Arc::as_ref).collect()
    }
}

fn pads_of<'a>(corridors: &'a [&Corridor]) -> impl Iterator<Item = (&'a Corridor, &'a Pad)> {
    (corridors.iter()).flat_map(|&corridor| corridor.pads().iter().map(move |pad| (corridor, pad)))
}

fn identity((corridor, pad): (&Corridor, &Pad)) -> ([u64; 4], [u64; 10]) {
    (corridor.profile().bits(), pad.bits())
}
