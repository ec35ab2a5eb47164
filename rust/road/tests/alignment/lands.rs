//! Ground to route over.

use std::io::BufReader;
use std::sync::Arc;

use backroads_road::Land;
use backroads_terrain::height_file::{HeightFormat, HeightSamples, HeightSource};
use backroads_terrain::layer::{Blend, HeightMap, Layer};
use backroads_terrain::{Ground, Land as Preset};
use glam::DVec2;

/// Heights from a formula, with the sea at 0.
#[derive(Clone)]
pub struct Formula<F>(pub F);

impl<F: Fn(DVec2) -> f64 + Sync> Land for Formula<F> {
    fn sample(&self, points_m: &[DVec2], _blur_m: f64, heights_m: &mut [f64]) {
        for (height_m, &point_m) in heights_m.iter_mut().zip(points_m) {
            *height_m = self.0(point_m);
        }
    }

    fn sea_level_m(&self) -> Option<f64> {
        Some(0.0)
    }

    fn reach_m(&self) -> f64 {
        5e6
    }
}

/// A terrain's ground, with the sea at 0.
#[derive(Clone)]
pub struct Terrain(Ground);

impl Terrain {
    pub fn preset(preset: Preset, seed: u32) -> Self {
        Self(
            Ground::new(
                seed,
                preset.layers().into_iter().map(Layer::Noise).collect(),
            )
            .unwrap(),
        )
    }

    /// The SRTM tile round Nice, and the places of the coast and the Col de Turini.
    pub fn riviera() -> (Self, [DVec2; 2]) {
        let folder = std::env::var("BACKROADS_REFERENCE_DATA").unwrap();
        let file = std::fs::File::open(format!("{folder}/terrain/N43E007.hgt.xz")).unwrap();
        let mut bytes = Vec::new();
        lzma_rs::xz_decompress(&mut BufReader::new(file), &mut bytes).unwrap();
        let source = HeightSource {
            path: "N43E007.hgt".into(),
            format: HeightFormat::Srtm,
            raw_size: [0; 2],
            raw_is_big_endian: false,
            exr_channel: String::new(),
        };
        let samples = HeightSamples::decode(&source, &bytes).unwrap();
        let map = HeightMap {
            cell_m: samples.cell_m().unwrap(),
            samples: Arc::new(samples),
            centre_m: DVec2::ZERO,
            range_m: [0.0, 1.0],
            // The coast is at 0, as the sea is, and rounding must not drown it.
            offset_m: 0.01,
            blend: Blend::Replace,
            falloff_m: 0.0,
            sea_value: None,
        };
        let places_m = [[599.0, 274.0], [470.0, 27.0]].map(|at| map.position_m(at.into()));
        (
            Self(Ground::new(0, vec![Layer::HeightMap(map)]).unwrap()),
            places_m,
        )
    }

    /// Pairs of dry places `apart_m` from each other, scattered over the world.
    pub fn journeys(&self, apart_m: f64) -> impl Iterator<Item = [DVec2; 2]> {
        let pairs = (1..).map(move |index| {
            let way = DVec2::from_angle(2.4 * f64::from(index));
            let from_m = way.perp() * 37_000.0 * f64::from(index);
            [from_m, from_m + way * apart_m]
        });
        // Nobody starts a road on a cliff.
        let is_fit =
            |&at_m: &DVec2| self.height_m(at_m) > 2.0 && self.0.normal(at_m, 20.0).y > 0.93;
        pairs.filter(move |pair| pair.iter().all(is_fit))
    }
}

impl Land for Terrain {
    fn sample(&self, points_m: &[DVec2], blur_m: f64, heights_m: &mut [f64]) {
        self.0.sample(points_m.iter().copied(), blur_m, heights_m);
    }

    fn sea_level_m(&self) -> Option<f64> {
        Some(0.0)
    }
}
