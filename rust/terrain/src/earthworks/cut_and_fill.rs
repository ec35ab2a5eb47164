//! What roads make of the height function.

use backroads_base::Bounds;
use glam::DVec2;

use super::{Corridor, Earthworks, SLOPE_REACH_M, SampleDetail};
use crate::Region;
use crate::ground::span;

/// A slope leaves its verge in a curve this wide, since a crease would show the mesh's teeth.
const ROUNDING_M: f64 = 3.0;
/// The slope between two roads that have no room for their own: 68°.
const CROWDED_SLOPE: f64 = 2.5;
/// Points share a search while they are this few and this close.
const RUN_LEN: usize = 16;
const RUN_SIZE_M: f64 = 32.0;
/// Keeps rounding from passing over a pad that would change a height's last bits.
const SLACK_M: f64 = 1e-3;

const FILL: f64 = 1.0;
const CUT: f64 = -1.0;

/// A few points that lie close together.
struct PointRun<'a> {
    xs_m: &'a [f64],
    zs_m: &'a [f64],
    region: Region,
    least_verge_m: f64,
}

impl Earthworks {
    /// Cuts and fills `heights_m`. Each result depends on its own point alone.
    #[inline(never)]
    pub(crate) fn shape(
        &self,
        [xs_m, zs_m]: [&[f64]; 2],
        detail: SampleDetail,
        heights_m: &mut [f64],
    ) {
        if self.0.is_none() {
            return;
        }
        let region = Region::holding(xs_m, zs_m);
        if !self.touches(region, detail) {
            return;
        }
        let count = heights_m.len();
        if count > RUN_LEN || (region.max_m - region.min_m).max_element() > RUN_SIZE_M {
            for half in [0..count / 2, count / 2..count] {
                let points_m = [&xs_m[half.clone()], &zs_m[half.clone()]];
                self.shape(points_m, detail, &mut heights_m[half]);
            }
            return;
        }
        let run = PointRun {
            xs_m,
            zs_m,
            region,
            least_verge_m: detail.least_verge_m(),
        };
        let natural_m = &mut [0.0; RUN_LEN][..count];
        natural_m.copy_from_slice(heights_m);
        self.for_each_near(region, detail, |it| run.grade(it, FILL, 0.0, heights_m));
        if heights_m != natural_m {
            self.for_each_near(region, detail, |it| {
                run.clear_bridges(it, natural_m, heights_m)
            });
        }
        let filled_m = &mut [0.0; RUN_LEN][..count];
        filled_m.copy_from_slice(heights_m);
        self.for_each_near(region, detail, |it| run.grade(it, CUT, 0.0, heights_m));
        if heights_m == filled_m {
            return;
        }
        // A cutting may have undermined a higher road, as between two legs of a hairpin. There
        // both slopes steepen, and the lower road again has the last word.
        self.for_each_near(region, detail, |it| {
            run.grade(it, FILL, CROWDED_SLOPE, heights_m)
        });
        for (height_m, filled_m) in heights_m.iter_mut().zip(filled_m) {
            *height_m = height_m.min(*filled_m);
        }
        self.for_each_near(region, detail, |it| {
            run.grade(it, CUT, CROWDED_SLOPE, heights_m)
        });
    }
}

impl PointRun<'_> {
    fn points_m(&self) -> impl Iterator<Item = DVec2> {
        (self.xs_m.iter().zip(self.zs_m)).map(|(&x_m, &z_m)| DVec2::new(x_m, z_m))
    }

    /// Raises the ground to a corridor's embankments, or with `CUT` lowers it to its cuttings.
    /// The second is the first upside down.
    #[inline(always)]
    fn grade(&self, corridor: &Corridor, up: f64, least_slope: f64, heights_m: &mut [f64]) {
        let verge_m = corridor.profile().verge_m.max(self.least_verge_m);
        let (slope, side) = match up == FILL {
            true => (corridor.fill_slope.max(least_slope), 0),
            false => (corridor.cut_slope.max(least_slope), 1),
        };
        let tilt_m = corridor.steepest_gradient * verge_m + SLACK_M;
        let mut lowest_m = up * span(heights_m)[side];
        let mut near = corridor.tree.walk();
        while let Some(leaf) = near.next(|bounds: &Bounds| {
            let above_m = up * [bounds.max_m.y, bounds.min_m.y][side] + tilt_m - lowest_m;
            let reach_m = verge_m + (above_m / slope + ROUNDING_M / 2.0).min(SLOPE_REACH_M);
            let gap_m = || Region::under(bounds).gap_m(self.region);
            above_m > 0.0 && gap_m().length_squared() < reach_m * reach_m
        }) {
            let pad = &corridor.pads()[leaf];
            if pad.is_bridge {
                continue;
            }
            for (height_m, point_m) in heights_m.iter_mut().zip(self.points_m()) {
                let (distance_m, level_m) = pad.reach(point_m, verge_m);
                let graded_m = level_m - up * slope * run_m(distance_m - verge_m);
                if up * graded_m > up * *height_m {
                    *height_m = graded_m;
                }
            }
            lowest_m = up * span(heights_m)[side];
        }
    }

    /// Has embankments run out before they reach a bridge.
    fn clear_bridges(&self, corridor: &Corridor, natural_m: &[f64], heights_m: &mut [f64]) {
        if !corridor.has_bridge {
            return;
        }
        let profile = corridor.profile();
        let near = corridor.pads_in(self.region.grown(profile.reach_m()));
        for pad in near.filter(|pad| pad.is_bridge) {
            let points_m = self.points_m().zip(natural_m);
            for (height_m, (point_m, natural_m)) in heights_m.iter_mut().zip(points_m) {
                let (distance_m, _) = pad.reach(point_m, 0.0);
                let most_m = corridor.fill_slope * run_m(distance_m - profile.verge_m);
                *height_m = height_m.min(natural_m + most_m);
            }
        }
    }
}

/// What a slope of 1 has risen by, `outside_m` beyond its verge. It is infinite at the reach.
#[inline(always)]
fn run_m(outside_m: f64) -> f64 {
    let at_least = |value: f64, least: f64| if value > least { value } else { least };
    let outside_m = at_least(outside_m, 0.0);
    let straight_m = at_least(outside_m - ROUNDING_M, 0.0);
    let rounded_m = outside_m - straight_m;
    let steep_m = at_least(outside_m - SLOPE_REACH_M / 2.0, 0.0);
    rounded_m * rounded_m * (0.5 / ROUNDING_M)
        + straight_m
        + steep_m * steep_m / at_least(SLOPE_REACH_M - outside_m, 0.0)
}
