//! Lands to lay roads on, and a way to drive along one.

use std::sync::Arc;

use backroads_road::endless::{EndlessPlan, EndlessSettings, EndlessWindow, LocalLand, SEGMENTS};
use backroads_road::{Land, Road, RoadPath, WayPoint};
use backroads_terrain::layer::Layer;
use backroads_terrain::{Ground, Land as Preset};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// Ground from a formula, with a sea at height 0 if `has_sea`.
pub struct Formula<F> {
    pub height_m: F,
    pub has_sea: bool,
    pub reach_m: f64,
}

impl<F: Fn(DVec2) -> f64 + Sync> Land for Formula<F> {
    fn sample(&self, points_m: &[DVec2], _: f64, heights_m: &mut [f64]) {
        for (height_m, &point_m) in heights_m.iter_mut().zip(points_m) {
            *height_m = (self.height_m)(point_m);
        }
    }

    fn sea_level_m(&self) -> Option<f64> {
        self.has_sea.then_some(0.0)
    }

    fn reach_m(&self) -> f64 {
        self.reach_m
    }
}

pub fn formula(
    has_sea: bool,
    height_m: impl Fn(DVec2) -> f64 + Send + Sync + 'static,
) -> Arc<dyn Land + Send> {
    Arc::new(Formula {
        height_m,
        has_sea,
        reach_m: f64::INFINITY,
    })
}

struct Landscape(Ground);

impl Land for Landscape {
    fn sample(&self, points_m: &[DVec2], blur_m: f64, heights_m: &mut [f64]) {
        self.0.sample(points_m.iter().copied(), blur_m, heights_m);
    }

    fn sea_level_m(&self) -> Option<f64> {
        Some(0.0)
    }
}

/// One of the terrain's own lands, with a sea at height 0.
pub fn preset(preset: Preset) -> Arc<dyn Land + Send> {
    let layers = preset.layers().into_iter().map(Layer::Noise);
    Arc::new(Landscape(Ground::new(0, layers.collect()).unwrap()))
}

pub fn plan(settings: EndlessSettings, land: &Arc<dyn Land + Send>) -> EndlessPlan {
    EndlessPlan::new(settings, LocalLand::new(land.clone(), DVec3::ZERO, 0.0)).unwrap()
}

/// All that a window holds round `z_m`, once it has stopped growing.
pub fn lay(plan: EndlessPlan, z_m: f64, reach_m: f64) -> Vec<WayPoint> {
    let point_m = plan.point_at(z_m).unwrap().position_m.xz();
    let mut window = EndlessWindow::new(plan);
    while window.follow(point_m, reach_m) {}
    window.way_points(7.0)
}

pub fn empty_road() -> Road {
    let mut settings = Road::default().settings().clone();
    settings.course.segments = SEGMENTS;
    Road::new(settings).unwrap()
}

/// The centre line that is built through `points`.
pub fn built(points: Vec<WayPoint>) -> RoadPath {
    let mut road = empty_road();
    road.set_excerpt(points);
    assert_eq!(road.warnings(), []);
    road.path().clone()
}
