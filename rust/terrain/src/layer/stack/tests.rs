//! The index against the plain way, which applies every layer to every point.

use std::cell::Cell;
use std::sync::Arc;

use glam::DVec2;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{GROUP_LEN, LayerStack};
use crate::collision::ColliderShape;
use crate::height_file::{HeightFormat, HeightSamples, HeightSource};
use crate::layer::{Blend, Flatten, FlattenShape, HeightMap, Layer, NoiseLayer, SampleBlock};
use crate::{ChunkLayout, ChunkShape, Ground};

thread_local! {
    static WORK: Cell<usize> = const { Cell::new(0) };
}

/// Counts a test of a box, or a use of a layer.
pub fn count_work() {
    WORK.set(WORK.get() + 1);
}

fn work_of<T>(job: impl FnOnce() -> T) -> usize {
    WORK.set(0);
    job();
    WORK.get()
}

fn flatten(centre_m: DVec2, shape: FlattenShape, height_m: f64, falloff_m: f64) -> Layer {
    Layer::Flatten(Flatten {
        centre_m,
        shape,
        height_m,
        falloff_m,
    })
}

fn height_map(centre_m: DVec2, cell_m: f64, blend: Blend, falloff_m: f64) -> Layer {
    let source = HeightSource {
        path: "map.r16".into(),
        format: HeightFormat::Auto,
        raw_size: [0; 2],
        raw_is_big_endian: false,
        exr_channel: String::new(),
    };
    let bytes = Vec::from_iter((100..109u16).flat_map(u16::to_le_bytes));
    Layer::HeightMap(HeightMap {
        samples: Arc::new(HeightSamples::decode(&source, &bytes).unwrap()),
        centre_m,
        cell_m: DVec2::splat(cell_m),
        range_m: [0.0, 65_535.0],
        offset_m: 0.0,
        blend,
        falloff_m,
        sea_value: None,
    })
}

fn place_m() -> impl Strategy<Value = DVec2> {
    (-2e3..2e3, -2e3..2e3).prop_map(DVec2::from)
}

fn any_layer() -> impl Strategy<Value = Layer> {
    let falloff_m = || prop_oneof![10 => Just(0.0), 30 => 0.0..300.0, 1 => Just(f64::MAX)];
    let blends = vec![Blend::Add, Blend::Replace, Blend::Highest, Blend::Lowest];
    let shape = prop_oneof![
        (0.0..500.0).prop_map(|radius_m| FlattenShape::Disc { radius_m }),
        (0.0..3000.0, 0.0..300.0, -7.0..7.0).prop_map(|(x_m, z_m, rotation_rad)| {
            let size_m = DVec2::new(x_m, z_m);
            FlattenShape::Rectangle {
                size_m,
                rotation_rad,
            }
        }),
    ];
    prop_oneof![
        12 => (place_m(), shape, -99.0..99.0, falloff_m())
            .prop_map(|(at_m, shape, height_m, falloff_m)| flatten(at_m, shape, height_m, falloff_m)),
        8 => (place_m(), 1.0..400.0, prop::sample::select(blends), falloff_m())
            .prop_map(|(at_m, cell_m, blend, falloff_m)| height_map(at_m, cell_m, blend, falloff_m)),
        1 => Just(Layer::Noise(NoiseLayer::default())),
    ]
}

#[track_caller]
fn assert_same_bits(layers: Vec<Layer>, points_m: &[DVec2], blur_m: f64) {
    let [xs_m, zs_m] = [0, 1].map(|axis| Vec::from_iter(points_m.iter().map(|it| it[axis])));
    let points = SampleBlock {
        xs_m: &xs_m,
        zs_m: &zs_m,
        blur_m,
        world_seed: 0,
    };
    let [mut plain_m, mut indexed_m] = [0; 2].map(|_| vec![0.0; points_m.len()]);
    layers.iter().for_each(|it| it.apply(points, &mut plain_m));
    LayerStack::new(layers).apply(points, &mut indexed_m);
    let bits = |heights_m: Vec<f64>| Vec::from_iter(heights_m.into_iter().map(f64::to_bits));
    assert_eq!(bits(indexed_m), bits(plain_m));
}

proptest! {
    #![proptest_config(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn indexed_heights_equal_unindexed_ones_bit_for_bit(
        layers in prop::collection::vec(any_layer(), 0..150),
        points_m in prop::collection::vec(place_m(), 1..=64),
        blur_m in prop_oneof![Just(0.0), 0.0..500.0],
    ) {
        assert_same_bits(layers.clone(), &points_m, blur_m);
        assert_same_bits(layers.clone(), &points_m[..1], blur_m);
        // On the very edge of a layer's region, rounding decides.
        for region in layers.iter().take(4).map(Layer::region).filter(|it| it.min_m.is_finite()) {
            let middle_m = region.min_m.midpoint(region.max_m);
            for x_m in [region.min_m.x.next_down(), region.max_m.x, region.max_m.x.next_up()] {
                assert_same_bits(layers.clone(), &[middle_m.with_x(x_m)], blur_m);
            }
        }
    }
}

#[test]
fn more_layers_than_one_index_holds_keep_their_order() {
    let layer = |index: usize| {
        let disc = FlattenShape::Disc { radius_m: 20.0 };
        let centre_m = DVec2::X * (index * 37 % 1000) as f64;
        flatten(centre_m, disc, index as f64, 50.0)
    };
    let points_m = [0.0, 333.3, 990.0].map(|x_m| DVec2::new(x_m, 45.0));
    for count in [GROUP_LEN, GROUP_LEN + 1, 2 * GROUP_LEN + 70] {
        assert_same_bits((0..count).map(layer).collect(), &points_m, 0.0);
    }
}

/// Ways to lay out 1,000 layers, none of which comes within 1 km of zero.
fn far_layers() -> Vec<(&'static str, Vec<Layer>)> {
    let step = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    let lay = |layer: &dyn Fn(DVec2, f64) -> Layer| {
        // An even direction and an even share from 0 to 1, in no order of place.
        let shares = (1..=1000).map(|index| (step * f64::from(index)).fract());
        Vec::from_iter(
            shares.map(|it| layer(DVec2::from_angle(it.x * std::f64::consts::TAU), it.y)),
        )
    };
    let disc = |at_m, radius_m| flatten(at_m, FlattenShape::Disc { radius_m }, 5.0, 50.0);
    let runway = FlattenShape::Rectangle {
        size_m: DVec2::new(9000.0, 50.0),
        rotation_rad: 0.0,
    };
    let beside_m = |way: DVec2, share: f64| DVec2::Y * way.y.signum() * (2e3 + 2e3 * share);
    vec![
        ("one heap", lay(&|_, _| disc(DVec2::splat(5e4), 200.0))),
        ("a ring", lay(&|way, _| disc(way * 3e3, 200.0))),
        (
            "the whole world",
            lay(&|way, share| disc(way * (3e3 + 4e6 * share), 200.0)),
        ),
        (
            "all sizes",
            lay(&|way, share| disc(way * (3e3 + 1e6 * share), 6e5 * share)),
        ),
        (
            "runways",
            lay(&|way, share| flatten(beside_m(way, share), runway, 5.0, 50.0)),
        ),
        (
            "height maps",
            lay(&|way, share| height_map(way * (4e3 + 1e5 * share), 300.0, Blend::Add, 500.0)),
        ),
    ]
}

#[test]
fn a_height_a_chunk_and_a_collider_do_little_work_for_a_thousand_far_layers() {
    let layout = ChunkLayout::default();
    let key = layout.smallest_chunk_at(DVec2::ONE).unwrap();
    let work = |layers: Vec<Layer>| {
        let ground = Ground::new(0, layers).unwrap();
        [
            work_of(|| ground.height_m(DVec2::ZERO)),
            work_of(|| ColliderShape::of_chunk(&ground, &layout, key)),
            work_of(|| ChunkShape::build(&ground, &layout, key)),
        ]
    };
    // A layer that is everywhere is used once for each block of points.
    let block_counts = work(vec![Layer::Noise(NoiseLayer::default())]);
    for (name, layers) in far_layers() {
        // The box round a few vast ones soon holds zero, though none of them does.
        let most = if name == "all sizes" { 150 } else { 40 };
        for (work, block_count) in work(layers).into_iter().zip(block_counts) {
            assert!((1..=most).contains(&(work / block_count)), "{name}: {work}");
        }
    }
}

#[test]
fn sampling_among_indexed_layers_allocates_nothing() {
    let (_, layers) = far_layers().swap_remove(1);
    let ground = Ground::new(0, layers).unwrap();
    let height_m = assert_no_alloc::assert_no_alloc(|| ground.height_m(DVec2::X * 3e3));
    assert_eq!(height_m, 5.0);
}

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;
