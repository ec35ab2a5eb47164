use std::sync::Arc;

use backroads_terrain::earthworks::Earthworks;
use backroads_terrain::layer::Layer;
use backroads_terrain::{ChunkLayout, Ground, Land, Surface, SurfaceRules};
use glam::DVec2;

/// The settings as plain, checked data, which workers share.
#[derive(Clone, PartialEq)]
pub struct Snapshot {
    pub layout: ChunkLayout,
    pub ground: Arc<Ground>,
    pub surfaces: SurfaceRules,
    pub sea_level_m: Option<f64>,
}

impl Default for Snapshot {
    fn default() -> Self {
        let layers = Land::Countryside.layers().into_iter().map(Layer::Noise);
        Self {
            layout: ChunkLayout::default(),
            ground: Arc::new(Ground::new(0, layers.collect()).expect("the presets are valid")),
            surfaces: SurfaceRules::default(),
            sea_level_m: None,
        }
    }
}

impl Snapshot {
    pub fn set_earthworks(&mut self, earthworks: Earthworks) {
        if *self.ground.earthworks() != earthworks {
            Arc::make_mut(&mut self.ground).set_earthworks(earthworks);
        }
    }

    /// The normal as the smallest chunks shade it.
    pub fn normal(&self, point_m: DVec2) -> glam::DVec3 {
        let quad_m = self.layout.quad_m(self.layout.max_depth());
        self.ground.normal(point_m, quad_m)
    }

    pub fn surface(&self, point_m: DVec2) -> Surface {
        let height_m = self.ground.height_m(point_m);
        self.surfaces.surface(height_m, self.normal(point_m).y)
    }
}
