//! Building chunks, beside the `noise` crate.

use std::hint::black_box;
use std::time::Instant;

use backroads_bench::{Target, cpu_seconds, median, peak_heap_mb, report, report_curve};
use backroads_terrain::layer::{Layer, NoiseLayer};
use backroads_terrain::{ChunkKey, ChunkLayout, ChunkShape, Ground, Land, LodSelection, Viewer};
use glam::{DVec2, DVec3};
use noise::{Fbm, MultiFractal, NoiseFn, Simplex};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const ROUNDS: usize = 9;
const CHUNKS_A_ROUND: u32 = 40;

fn main() {
    // Until it has freed a large block, as Godot does while it starts, glibc gives each chunk's
    // memory back to the kernel.
    drop(black_box(vec![0_u8; 8 << 20]));
    let layout = ChunkLayout::default();
    let nine_octaves = one_fractal(9);
    // The level above the smallest is the dearest: all nine octaves, and a finer skirt to clear.
    for (name, depth, target) in [("smallest", 16, 4.0), ("dearest", 15, 2.0)] {
        let ratios = rounds(|| baseline_s(&layout, 9) / chunks_s(&nine_octaves, &layout, depth));
        let row = format!("the {name} chunk, whole: times faster than Fbm<Simplex>'s heights");
        report(&row, &ratios, Target::AtLeast(target));
    }
    let peak_mb = peak_heap_mb(|| chunks_s(&nine_octaves, &layout, 16));
    report("one chunk: peak heap, MB", &[peak_mb], Target::None);
    growth(&layout);
    let countryside = ground(Land::Countryside.layers());
    let costs_ms = rounds(|| chunks_s(&countryside, &layout, 16) * 1e3 / f64::from(CHUNKS_A_ROUND));
    report("one chunk of the default land, ms", &costs_ms, Target::None);
    first_load(&countryside, &layout);
}

fn growth(layout: &ChunkLayout) {
    let counts = [1, 3, 6, 9];
    let each_ms = |all_s: &dyn Fn(u32) -> f64| {
        counts.map(|count| median(rounds(|| all_s(count))) * 1e3 / f64::from(CHUNKS_A_ROUND))
    };
    let ours_ms = each_ms(&|count| chunks_s(&one_fractal(count), layout, 16));
    let baseline_ms = each_ms(&|count| baseline_s(layout, count));
    for (name, costs_ms) in [("whole", ours_ms), ("Fbm<Simplex>, heights", baseline_ms)] {
        let sizes = counts.map(f64::from);
        report_curve("A terrain chunk, ms", "octaves", name, &sizes, &costs_ms);
    }
}

fn one_fractal(octaves: u32) -> Ground {
    let mut layer = NoiseLayer {
        height_m: 1000.0,
        ..NoiseLayer::default()
    };
    layer.fractal.octaves = octaves as i32;
    ground(vec![layer])
}

fn ground(layers: Vec<NoiseLayer>) -> Ground {
    Ground::new(0, layers.into_iter().map(Layer::Noise).collect()).expect("valid layers")
}

fn rounds(mut measure: impl FnMut() -> f64) -> Vec<f64> {
    (0..ROUNDS).map(|_| measure()).collect()
}

fn row_of_chunks(depth: u8) -> impl Iterator<Item = ChunkKey> {
    let middle = 1 << (depth - 1);
    (0..CHUNKS_A_ROUND).map(move |index| ChunkKey {
        depth,
        column: middle + index,
        row: middle,
    })
}

fn chunks_s(ground: &Ground, layout: &ChunkLayout, depth: u8) -> f64 {
    cpu_seconds(|| {
        for key in row_of_chunks(depth) {
            black_box(ChunkShape::build(ground, layout, key).streams());
        }
    })
}

fn baseline_s(layout: &ChunkLayout, octaves: u32) -> f64 {
    let fractal = Fbm::<Simplex>::new(0)
        .set_octaves(octaves as usize)
        .set_frequency(1.0 / 2000.0)
        .set_persistence(0.5)
        .set_lacunarity(2.0);
    cpu_seconds(|| {
        for key in row_of_chunks(16) {
            let height = |index: u32| {
                let vertex = DVec2::new((index % 53).into(), (index / 53).into());
                fractal.get((layout.centre_m(key) + vertex * layout.quad_m(16)).to_array())
            };
            black_box((0..53 * 53).map(height).collect::<Vec<_>>());
        }
    })
}

fn first_load(ground: &Ground, layout: &ChunkLayout) {
    let mut selection = LodSelection::default();
    let viewer = Viewer {
        position_m: DVec3::Y * ground.height_m(DVec2::ZERO),
        range_m: 1e5,
    };
    selection.update(ground, layout, &[viewer]);
    let keys: Vec<_> = selection.leaves().collect();
    let build = |&key: &ChunkKey| ChunkShape::build(ground, layout, key).streams();
    let pools = [1, 2].map(|worker_count| {
        let pool = ThreadPoolBuilder::new().num_threads(worker_count);
        pool.build().expect("threads")
    });
    let wall_ms = |pool: &ThreadPool, keys: &[ChunkKey]| {
        let start = Instant::now();
        // One job for each chunk, as in the terrain.
        let jobs = keys.par_iter().with_max_len(1);
        pool.install(|| jobs.for_each(|key| drop(black_box(build(key)))));
        start.elapsed().as_secs_f64() * 1e3
    };
    let speed_ups = rounds(|| wall_ms(&pools[0], &keys) / wall_ms(&pools[1], &keys));
    let row = "the first load on two workers: times faster than on one (needs two idle cores)";
    report(row, &speed_ups, Target::AtLeast(1.8));
    let peak_mb =
        peak_heap_mb(|| pools[1].install(|| Vec::from_par_iter(keys.par_iter().map(build))));
    let row = format!("its {} chunks, all kept: peak heap, MB", keys.len());
    report(&row, &[peak_mb], Target::None);

    let counts = [16, 4, 1].map(|share| keys.len() / share);
    for (pool, name) in pools.iter().zip(["one worker", "two workers"]) {
        let costs_ms = counts.map(|count| median(rounds(|| wall_ms(pool, &keys[..count]))));
        let sizes = counts.map(|count| count as f64);
        report_curve("The first load, ms", "chunks", name, &sizes, &costs_ms);
    }
}
