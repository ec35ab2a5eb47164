//! The terrain crate, through its public interface.

mod body_tracker;
mod chunk_shape;
mod chunk_streamer;
mod chunk_tree;
mod collider_plan;
mod collider_set;
mod corridor_registry;
mod height_files;
mod height_images;
mod layers;
mod lod_selection;
mod noise_heights;
mod patch_plan;
mod rescue;
mod sea;

use std::sync::Arc;

use backroads_terrain::collision::{ColliderFocus, CollisionTick};
use backroads_terrain::height_file::{HeightFormat, HeightSamples, HeightSource};
use backroads_terrain::layer::{Blend, Flatten, FlattenShape, HeightMap, Layer, NoiseLayer};
use backroads_terrain::{Ground, Land, TerrainSnapshot};
use glam::{DVec2, DVec3, Vec3Swizzles};
use proptest::test_runner::{Config, RngSeed};

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

/// A property's name, and a change that spoils it.
type Edit<T> = (&'static str, fn(&mut T));

const TICK_S: f64 = 1.0 / 60.0;

const LANDS: [Land; 5] = [
    Land::Countryside,
    Land::Plains,
    Land::Mountains,
    Land::Islands,
    Land::Desert,
];

fn cases(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn ground_of(layers: impl IntoIterator<Item = NoiseLayer>) -> Ground {
    Ground::new(0, layers.into_iter().map(Layer::Noise).collect()).unwrap()
}

/// Level ground at height 0, with a disc of 20 m at each of these places and heights.
fn plain_with(discs_m: &[DVec3]) -> TerrainSnapshot {
    let disc = |at_m: &DVec3| {
        Layer::Flatten(Flatten {
            centre_m: at_m.xz(),
            shape: FlattenShape::Disc { radius_m: 20.0 },
            height_m: at_m.y,
            falloff_m: 10.0,
        })
    };
    TerrainSnapshot {
        ground: Ground::new(0, discs_m.iter().map(disc).collect()).unwrap(),
        ..TerrainSnapshot::default()
    }
}

fn tick_of<'a>(snapshot: &'a TerrainSnapshot, foci: &'a [ColliderFocus]) -> CollisionTick<'a> {
    CollisionTick {
        snapshot,
        foci,
        radius_m: 100.0,
        rescue_depth_m: 0.5,
        duration_s: TICK_S,
        origin_m: DVec3::ZERO,
    }
}

/// Nine octaves 1,000 m high, whose median slope is over 30°.
fn rugged_layer() -> NoiseLayer {
    NoiseLayer {
        height_m: 1000.0,
        ..NoiseLayer::default()
    }
}

/// Points spread evenly, on no grid, over a square round zero.
fn spread(count: u32, side_m: f64) -> impl Iterator<Item = DVec2> + Clone {
    let step = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    (0..count).map(move |index| ((step * f64::from(index)).fract() - 0.5) * side_m)
}

fn source(path: &str) -> HeightSource {
    HeightSource {
        path: path.into(),
        format: HeightFormat::Auto,
        raw_size: [0; 2],
        raw_is_big_endian: false,
        exr_channel: String::new(),
    }
}

/// A square map round zero, with whole metres from 0 to 65,535 by column and row.
fn height_map(side: u16, cell_m: f64, height_m: impl Fn(u16, u16) -> u16) -> HeightMap {
    let samples = (0..side * side).map(|index| height_m(index % side, index / side));
    let bytes: Vec<u8> = samples.flat_map(u16::to_le_bytes).collect();
    HeightMap {
        samples: Arc::new(HeightSamples::decode(&source("map.r16"), &bytes).unwrap()),
        centre_m: DVec2::ZERO,
        cell_m: DVec2::splat(cell_m),
        range_m: [0.0, 65_535.0],
        offset_m: 0.0,
        blend: Blend::Replace,
        falloff_m: 0.0,
        sea_value: None,
    }
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
