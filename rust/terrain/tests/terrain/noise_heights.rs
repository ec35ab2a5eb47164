//! The heights that noise gives.

use backroads_terrain::layer::NoiseLayer;
use backroads_terrain::simplex::{self, CellHasher};
use backroads_terrain::{Fractal, FractalShape, Ground, Land, NoiseKind};
use fearless_simd::Level;
use glam::DVec2;
use proptest::prelude::*;

use crate::{LANDS, assert_near, cases, ground_of, rugged_layer, spread};

const KINDS: [NoiseKind; 4] = [
    NoiseKind::Simplex,
    NoiseKind::Perlin,
    NoiseKind::Value,
    NoiseKind::SuperSimplex,
];

fn heights_m(ground: &Ground, points_m: impl Iterator<Item = DVec2>) -> Vec<f64> {
    let points_m: Vec<_> = points_m.collect();
    let mut heights_m = vec![0.0; points_m.len()];
    ground.sample(points_m, 0.0, &mut heights_m);
    heights_m
}

fn of_kind(kind: NoiseKind, shape: FractalShape) -> Ground {
    let mut layer = rugged_layer();
    (layer.fractal.kind, layer.fractal.shape) = (kind, shape);
    ground_of([layer])
}

fn our_simplex(seed: u32, x: f64, y: f64) -> [f64; 3] {
    let (cell, offset) = simplex::locate(x, y);
    simplex::sample(CellHasher { seed }, cell, offset).map(f64::from)
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let covariance = |a: &[f64], b: &[f64]| {
        let products: Vec<_> = a.iter().zip(b).map(|(a, b)| a * b).collect();
        mean(&products) - mean(a) * mean(b)
    };
    covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt()
}

proptest! {
    #![proptest_config(cases(5000))]

    #[test]
    fn simplex_is_the_noise_crates(seed: u32, x in -1e6..1e6, y in -1e6..1e6) {
        let hasher = CellHasher { seed };
        let (expected, _) = noise::core::simplex::simplex_2d([x, y].into(), &hasher);
        assert_near(our_simplex(seed, x, y)[0], expected, 1e-6);
    }

    #[test]
    fn simplex_slopes_are_its_derivatives(seed: u32, x in -99.0..99.0, y in -99.0..99.0) {
        let at = |x, y| our_simplex(seed, x, y);
        // Curvature jumps by about 20 at a lattice point's rim, and a difference is out by that.
        let step = 1e-3;
        assert_near(at(x, y)[1], (at(x + step, y)[0] - at(x - step, y)[0]) / (2.0 * step), 0.01);
        assert_near(at(x, y)[2], (at(x, y + step)[0] - at(x, y - step)[0]) / (2.0 * step), 0.01);
    }
}

#[test]
fn every_instruction_set_gives_the_bits_of_one_point_at_a_time() {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(best.as_sse4_2().map(Level::Sse4_2));
        levels.extend(best.as_avx2().map(Level::Avx2));
    }
    for land in LANDS {
        let (ground, points_m) = (ground_of(land.layers()), spread(1001, 1e7));
        let plain_m = points_m.clone().map(|point_m| {
            let mut height_m = [0.0];
            ground.sample_with(Level::baseline(), [point_m], 0.0, &mut height_m);
            height_m[0].to_bits()
        });
        for &level in &levels {
            let mut heights_m = [0.0; 1001];
            ground.sample_with(level, points_m.clone(), 0.0, &mut heights_m);
            assert!(
                plain_m.clone().eq(heights_m.map(f64::to_bits)),
                "{land:?}, {level:?}"
            );
        }
    }
}

/// Players' saved worlds stand on these. If this fails, undo the change: never update the numbers.
#[test]
fn heights_are_the_same_on_every_platform_and_in_every_release() {
    let digest = |ground: Ground| {
        let bits = heights_m(&ground, spread(2000, 1e7))
            .into_iter()
            .map(f64::to_bits);
        bits.fold(0u64, |digest, bits| {
            digest.rotate_left(7).wrapping_add(bits)
        })
    };
    let countryside = ground_of(Land::Countryside.layers());
    let places_m = [DVec2::ZERO, DVec2::new(4.9e6, -4.9e6)];
    let found = (
        places_m.map(|point_m| countryside.height_m(point_m)),
        LANDS.map(|land| digest(ground_of(land.layers()))),
        KINDS.map(|kind| digest(of_kind(kind, FractalShape::Billow))),
    );
    let pinned = (
        [87.60367490616204, 114.8691661639073],
        [
            0xE9B05F56D1F76A70,
            0x6AFBF9CBF36FC750,
            0xCF833390D290C397,
            0x590B9D439FC51242,
            0xBA213F3FA78948F6,
        ],
        [
            0x9DFC5DE65F134AE6,
            0xF68AD14C4F4098A8,
            0xE5133360CE860E67,
            0xEF139CA8E4F86E1B,
        ],
    );
    assert_eq!(found, pinned);
}

#[test]
fn the_land_does_not_repeat_where_the_noise_crates_does() {
    let diagonal_m = 512e3 / 1.5f64.sqrt();
    let offsets_m = [[512e3, -512e3], [512e3, 0.0], [diagonal_m, 0.0]].map(DVec2::from);
    let grounds = KINDS.map(|kind| of_kind(kind, FractalShape::Smooth));
    for ground in grounds
        .iter()
        .chain([&ground_of(Land::Countryside.layers())])
    {
        let here_m = heights_m(ground, spread(10_000, 4e6));
        for offset_m in offsets_m {
            let there_m = heights_m(ground, spread(10_000, 4e6).map(|at_m| at_m + offset_m));
            assert_near(correlation(&here_m, &there_m), 0.0, 0.1);
        }
    }
}

#[test]
fn another_seed_gives_other_land() {
    let layers = || vec![backroads_terrain::layer::Layer::Noise(rugged_layer())];
    let seeded = |seed| heights_m(&Ground::new(seed, layers()).unwrap(), spread(10_000, 4e6));
    assert_near(correlation(&seeded(0), &seeded(1)), 0.0, 0.1);
}

#[test]
fn heights_a_millimetre_apart_at_4000_km_differ_by_under_a_centimetre() {
    for ground in [
        ground_of([rugged_layer()]),
        ground_of(Land::Countryside.layers()),
    ] {
        let line_m = (0..400_000).map(|step| DVec2::new(4e6 + f64::from(step) * 1e-3, 4e6));
        let heights_m = heights_m(&ground, line_m);
        let steps_m: Vec<_> = heights_m
            .windows(2)
            .map(|pair| (pair[1] - pair[0]).abs())
            .collect();
        assert!(steps_m.iter().all(|&step_m| step_m < 0.01));
        // With 32-bit positions, the height would change only every 250 steps.
        let change_count = steps_m.iter().filter(|&&step_m| step_m > 0.0).count();
        assert!(change_count > steps_m.len() / 2);
    }
}

#[test]
fn no_kind_of_noise_has_a_cliff() {
    for kind in KINDS {
        let ground = ground_of([NoiseLayer {
            fractal: Fractal {
                kind,
                ..Fractal::smooth(1.0, 1)
            },
            height_m: 1.0,
            ..NoiseLayer::default()
        }]);
        let line_m = (0..400_000).map(|step| DVec2::new(0.9, 0.31) * f64::from(step) * 1e-3);
        let heights_m = heights_m(&ground, line_m);
        let steps_m = heights_m.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        let steepest = steps_m.fold(0.0, f64::max) / 1e-3;
        assert!(steepest < 4.0, "{kind:?} has a slope of {steepest}");
    }
}

#[test]
fn half_of_the_default_land_is_under_a_tenth_grade_with_mountains_between() {
    let ground = ground_of(Land::Countryside.layers());
    let grade = |point_m| ground.normal(point_m, 3.0).y.acos().tan();
    let gentle_count = spread(10_000, 1e7)
        .filter(|&at_m| grade(at_m) < 0.1)
        .count();
    let high_count = spread(10_000, 1e7)
        .filter(|&at_m| ground.height_m(at_m) > 900.0)
        .count();
    assert!(gentle_count >= 5000, "{gentle_count} of 10,000 are gentle");
    assert!(high_count >= 200, "{high_count} of 10,000 are high");
}

#[test]
fn any_position_at_all_has_a_finite_height() {
    for kind in KINDS {
        let ground = of_kind(kind, FractalShape::Ridged);
        for at_m in [f64::NAN, f64::INFINITY, -1e19, f64::MAX] {
            assert!(ground.height_m(DVec2::new(at_m, 1.0)).is_finite());
        }
    }
}

#[test]
fn sampling_allocates_nothing() {
    let ground = ground_of(LANDS.into_iter().flat_map(Land::layers));
    let mut heights_m = [0.0; 500];
    assert_no_alloc::assert_no_alloc(|| ground.sample(spread(500, 1e6), 0.0, &mut heights_m));
    assert!(heights_m.iter().all(|&height_m| height_m != 0.0));
}
