//! What roads ask of a terrain, and what scripts ask about its roads.

use std::sync::Arc;

use backroads_base::check;
use backroads_terrain::Ground;
use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::prelude::*;

use super::node::QuadTreeTerrain;
use super::works::CorridorHandle;
use crate::support::report;

/// A road that is further off than this counts as none.
const ROAD_SEARCH_M: f64 = 100.0;

/// A terrain as every road has left it.
pub struct CutGround(Arc<Ground>);

#[godot_api(secondary)]
impl QuadTreeTerrain {
    /// Metres from a true position to the nearest edge of a road or bridge whose
    /// [member RoadGenerator.terrain] is this one, seen from above. It is 0 on the road, and
    /// [constant @GDScript.INF] past 100 m. Keep trees 5 m or more away.
    #[func]
    fn get_road_distance(&self, x: f64, z: f64) -> f64 {
        if let Err(error) = check::finite("x", x).and(check::finite("z", z)) {
            report::error(&self.to_gd(), error);
            return f64::INFINITY;
        }
        (self.works.earthworks()).distance_m(DVec2::new(x, z), ROAD_SEARCH_M)
    }
}

impl QuadTreeTerrain {
    /// Lets a node cut this ground until it drops the permit. `wake` is called, with this terrain
    /// borrowed, when the ground near its corridors has changed or the terrain is freed.
    pub fn corridor_handle(&self, wake: impl Fn() + Send + Sync + 'static) -> CorridorHandle {
        self.works.corridor_handle(wake)
    }

    pub fn cut_ground(&mut self) -> CutGround {
        CutGround(self.snapshot().ground.clone())
    }
}

impl backroads_road::Foundation for CutGround {
    fn sample(&self, points_m: &[DVec2], heights_m: &mut [f64]) {
        self.0.sample(points_m.iter().copied(), 0.0, heights_m);
    }

    fn has_road_below(&self, point_m: DVec3, radius_m: f64) -> bool {
        let roads = self.0.earthworks();
        (roads.distance_below_m(point_m.xz(), point_m.y, radius_m)).is_finite()
    }
}
