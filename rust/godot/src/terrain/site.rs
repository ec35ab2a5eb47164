use std::sync::Arc;

use backroads_terrain::Ground;
use backroads_terrain::earthworks::Earthworks;
use glam::DVec2;

use super::node::QuadTreeTerrain;

/// A terrain as roads see it: uncut, and as plain data that a worker can keep.
#[derive(Clone, PartialEq)]
pub struct UncutTerrain {
    ground: Arc<Ground>,
    sea_level_m: Option<f64>,
    reach_m: f64,
}

impl QuadTreeTerrain {
    pub fn uncut(&mut self) -> UncutTerrain {
        let mut snapshot = self.snapshot().clone();
        snapshot.set_earthworks(Earthworks::default());
        UncutTerrain {
            ground: snapshot.ground,
            sea_level_m: snapshot.sea_level_m,
            reach_m: snapshot.layout.size_m(0) / 2.0,
        }
    }
}

impl backroads_road::Land for UncutTerrain {
    fn sample(&self, points_m: &[DVec2], blur_m: f64, heights_m: &mut [f64]) {
        (self.ground).sample(points_m.iter().copied(), blur_m, heights_m);
    }

    fn sea_level_m(&self) -> Option<f64> {
        self.sea_level_m
    }

    fn reach_m(&self) -> f64 {
        self.reach_m
    }
}
