//! A terrain at one moment, as plain data that workers share.

use backroads_base::{Foundation, SurfaceKind};
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::earthworks::Earthworks;
use crate::layer::Layer;
use crate::{ChunkLayout, Ground, Land, Region, SurfaceRules};

/// A terrain's checked settings, with its roads. A clone shares the layers and the roads.
#[derive(Clone, Debug, PartialEq)]
pub struct TerrainSnapshot {
    /// How the world is cut into chunks.
    pub layout: ChunkLayout,
    /// The heights.
    pub ground: Ground,
    /// What the ground is made of.
    pub surfaces: SurfaceRules,
    /// The true height of the water, if there is any.
    pub sea_level_m: Option<f64>,
}

impl Default for TerrainSnapshot {
    fn default() -> Self {
        let layers = Land::Countryside.layers().into_iter().map(Layer::Noise);
        Self {
            layout: ChunkLayout::default(),
            ground: Ground::new(0, layers.collect()).expect("the presets are valid"),
            surfaces: SurfaceRules::default(),
            sea_level_m: None,
        }
    }
}

impl TerrainSnapshot {
    /// The normal as the smallest chunks shade it.
    pub fn normal(&self, point_m: DVec2) -> DVec3 {
        self.ground.normal(point_m, self.layout.smallest_quad_m())
    }

    /// What the ground is at a point.
    pub fn surface(&self, point_m: DVec2) -> SurfaceKind {
        let height_m = self.ground.height_m(point_m);
        self.surfaces.surface(height_m, self.normal(point_m).y)
    }

    /// The same land with no roads.
    pub fn uncut(&self) -> UncutTerrain {
        let mut ground = self.ground.clone();
        ground.set_earthworks(Earthworks::default());
        UncutTerrain {
            ground,
            sea_level_m: self.sea_level_m,
            reach_m: self.layout.half_world_m(),
        }
    }

    /// Regions outside which the smallest chunks have the same triangles as `old`'s.
    pub(crate) fn triangle_changes_from(&self, old: &Self) -> Vec<Region> {
        if self.layout != old.layout {
            return vec![Region::EVERYWHERE];
        }
        // A road presses down the corners of the triangles that it crosses.
        let margin_m = 2.0 * self.layout.smallest_quad_m();
        let changes = self.ground.all_changes_from(&old.ground);
        changes.iter().map(|at| at.grown(margin_m)).collect()
    }
}

/// A terrain as a road is laid over it, so that no road depends on another's cutting.
#[derive(Clone, Debug, PartialEq)]
pub struct UncutTerrain {
    ground: Ground,
    sea_level_m: Option<f64>,
    reach_m: f64,
}

impl backroads_base::Land for UncutTerrain {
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

impl Foundation for Ground {
    fn sample(&self, points_m: &[DVec2], heights_m: &mut [f64]) {
        Ground::sample(self, points_m.iter().copied(), 0.0, heights_m);
    }

    fn has_road_below(&self, point_m: DVec3, radius_m: f64) -> bool {
        let roads = self.earthworks();
        (roads.distance_below_m(point_m.xz(), point_m.y, radius_m)).is_finite()
    }
}
