//! The ground that a junction needs under it.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::corner::KerbReturn;
use super::{Junction, deck, planar};
use crate::bed::CLEARANCE_M;
use crate::{Bearing, Bed, Station, Stretch};

/// The side of a flat patch of ground, in triangles of the surface.
const PATCH_STEPS: f64 = 2.5;

impl Junction {
    /// The edge of its lanes round each corner, in the order of the arms.
    pub fn edges(&self) -> &[Arc<Stretch>] {
        &self.edges
    }

    /// The ground under one of its [edges](Self::edges), when its space has the true `pose`. With
    /// the first comes the ground under its middle.
    pub fn beds(&self, edge: &Stretch, pose: DAffine3) -> Vec<Bed> {
        let is_it = |known: &Arc<Stretch>| std::ptr::eq(known.as_ref(), edge);
        let Some(index) = self.edges.iter().position(is_it) else {
            return Vec::new();
        };
        let patch_m = PATCH_STEPS * self.layout.step_m();
        let mut beds = vec![
            self.bed(self.rim_m(&self.corners[index], patch_m), pose, true),
            self.bed(self.sill_m(index, patch_m), pose, false),
        ];
        if index == 0 {
            let rows_m = self.rows_m(patch_m).into_iter();
            beds.extend(rows_m.map(|row_m| self.bed(row_m, pose, false)));
        }
        beds
    }

    /// From a patch inside a corner's edge to the outside of its verge, which has a wall.
    fn rim_m(&self, corner: &KerbReturn, patch_m: f64) -> Vec<[DVec2; 2]> {
        let [from_m, to_m] = (corner.arms).map(|arm| self.layout.arms[arm].profile.verge_m());
        let strip_m = corner.rings.iter().map(|ring| {
            let verge_m = from_m + (to_m - from_m) * ring.progress;
            [-patch_m, verge_m].map(|out_m| ring.place_m(DVec2::X * out_m).xz())
        });
        strip_m.collect()
    }

    /// Just inside a mouth.
    fn sill_m(&self, arm: usize, patch_m: f64) -> Vec<[DVec2; 2]> {
        let arm = &self.layout.arms[arm];
        let across_m = |station_m| [-0.5, 0.5].map(|left| arm.ray_at(station_m, left).at_m);
        vec![across_m(arm.setback_m - patch_m), across_m(arm.setback_m)]
    }

    /// Rows of the patches whose middles are on the lanes.
    fn rows_m(&self, patch_m: f64) -> Vec<Vec<[DVec2; 2]>> {
        let planar::PlanRay { at_m, heading } = self.layout.arms[0].ray_at(0.0, 0.0);
        let reaches_m = self.outline_m().map(|point_m| point_m.xz().distance(at_m));
        let count = (reaches_m.fold(0.0, f64::max) / patch_m) as i32;
        let place_m =
            |x: f64, z: f64| at_m + (planar::left_of(heading) * x + heading * z) * patch_m;
        let steps: Vec<_> = (-count..=count).map(f64::from).collect();
        let mut rows_m = Vec::new();
        for &x in &steps {
            let runs = steps.split(|&z| self.deck.height_m(place_m(x, z)).is_none());
            for run in runs.filter(|run| !run.is_empty()) {
                let borders = (0..=run.len()).map(|border| run[0] - 0.5 + border as f64);
                let row_m = borders.map(|z| [place_m(x - 0.5, z), place_m(x + 0.5, z)]);
                rows_m.push(row_m.collect());
            }
        }
        rows_m
    }

    fn bed(&self, strip_m: Vec<[DVec2; 2]>, pose: DAffine3, has_walls: bool) -> Bed {
        let layout = &self.layout;
        let thicknesses_m = layout.arms.iter().map(|arm| arm.profile.thickness_m);
        let thickness_m = thicknesses_m.fold(f64::MAX, f64::min);
        let bearing = match layout.arms.iter().all(|arm| arm.mouth.is_bridge) {
            true => Bearing::Bridge,
            false => Bearing::Ground,
        };
        let stations = strip_m.into_iter().map(|ends_m| {
            let tops_m = ends_m.map(|at_m| {
                let height_m = deck::blended_m(layout, at_m, |beside| beside.lowest_m);
                pose.transform_point3(DVec3::new(at_m.x, height_m, at_m.y))
            });
            Station {
                ground_m: tops_m.map(|top_m| top_m - DVec3::Y * CLEARANCE_M),
                underside_m: tops_m.map(|top_m| top_m - DVec3::Y * thickness_m),
                bearing,
            }
        });
        let reaches_m = self.outline_m().map(DVec3::length);
        Bed {
            stations: stations.collect(),
            meets_bridge: [bearing == Bearing::Bridge; 2],
            is_slab: has_walls,
            size_m: 2.0 * reaches_m.fold(0.0, f64::max),
        }
    }
}
