//! What roads add to the cost of ground.

use std::hint::black_box;
use std::sync::Arc;

use backroads_bench::{Target, cpu_seconds, report};
use backroads_terrain::earthworks::{Corridor, Earthworks, Pad, SlopeProfile};
use backroads_terrain::layer::Layer;
use backroads_terrain::{ChunkLayout, ChunkShape, Ground, Land};
use glam::{DVec2, DVec3};

const ROUNDS: usize = 7;
const STEP_M: f64 = 4.0;

fn main() {
    let layers = Land::Countryside.layers().into_iter().map(Layer::Noise);
    let bare = Ground::new(0, layers.collect()).expect("valid layers");
    let [short, long] = [4e3, 40e3].map(|length_m| with_hairpins(&bare, length_m));
    let (among_m, far_m) = (DVec2::new(10.0, 160.0), DVec2::new(900.0, 160.0));
    for (row, [ground, baseline], at_m, target) in [
        (
            "a chunk 700 m from a 40 km road: cost over that with no road",
            [&long, &bare],
            far_m,
            Target::AtMost(1.05),
        ),
        (
            "a chunk full of hairpins: cost over that with no road",
            [&long, &bare],
            among_m,
            Target::None,
        ),
        (
            "a chunk full of hairpins: cost with 40 km of them over that with 4 km",
            [&long, &short],
            among_m,
            Target::AtMost(1.2),
        ),
    ] {
        let ratios = (0..ROUNDS).map(|_| chunks_s(ground, at_m) / chunks_s(baseline, at_m));
        report(row, &Vec::from_iter(ratios), target);
    }
    let ratios = (0..ROUNDS).map(|_| heights_s(&long, among_m) / heights_s(&bare, among_m));
    let row = "one height among 40 km of hairpins: cost over that with no road";
    report(row, &Vec::from_iter(ratios), Target::None);
}

/// An 8 m road that swings 150 m each way, with a leg every 40 m, 3 m above and below the ground.
fn with_hairpins(bare: &Ground, length_m: f64) -> Ground {
    let centre_m = |along_m: f64| {
        let phase = along_m / 300.0 * std::f64::consts::PI;
        DVec2::new(
            152.0 * (0.98 * phase.sin()).asin() / 1.37,
            along_m * 40.0 / 300.0,
        )
    };
    let edges_m = |step: usize| {
        let along_m = step as f64 * STEP_M;
        let at_m = centre_m(along_m);
        let across_m = 4.0 * (centre_m(along_m + 0.1) - at_m).normalize().perp();
        let height_m = bare.height_m(at_m) + 3.0 * (along_m / 50.0).sin();
        [at_m + across_m, at_m - across_m].map(|it| DVec3::new(it.x, height_m, it.y))
    };
    let steps = 0..(length_m / STEP_M) as usize;
    let pads = steps.filter_map(|step| Pad::under(edges_m(step), edges_m(step + 1), false));
    let corridor = |pads: &[Pad]| Corridor::new(pads.to_vec(), SlopeProfile::default());
    let pads = Vec::from_iter(pads);
    let corridors = pads
        .chunks(64)
        .map(|pads| Arc::new(corridor(pads).expect("a valid profile")));
    let mut ground = bare.clone();
    ground.set_earthworks(Earthworks::new(corridors.collect()));
    ground
}

fn chunks_s(ground: &Ground, at_m: DVec2) -> f64 {
    let layout = ChunkLayout::default();
    let key = layout.smallest_chunk_at(at_m).expect("inside the world");
    cpu_seconds(|| {
        for _ in 0..40 {
            black_box(ChunkShape::build(ground, &layout, key));
        }
    })
}

fn heights_s(ground: &Ground, at_m: DVec2) -> f64 {
    cpu_seconds(|| {
        for step in 0..10_000 {
            black_box(ground.height_m(at_m + f64::from(step) * 0.01));
        }
    })
}
