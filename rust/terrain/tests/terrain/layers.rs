//! Flatten and height-map layers, and what an edit of them outdates.

use backroads_base::SurfaceKind;
use backroads_terrain::layer::{Blend, Flatten, FlattenShape, HeightMap, Layer, NoiseLayer};
use backroads_terrain::{Ground, HeightCurve, Region, SurfaceRules};
use glam::DVec2;

use crate::{assert_near, ground_of, height_map, rugged_layer, spread};

fn level(height_m: f64, blend: Blend) -> NoiseLayer {
    NoiseLayer {
        height_m: 0.0,
        offset_m: height_m,
        blend,
        ..NoiseLayer::default()
    }
}

fn disc(centre_m: DVec2) -> Flatten {
    Flatten {
        centre_m,
        shape: FlattenShape::Disc { radius_m: 100.0 },
        height_m: 40.0,
        falloff_m: 200.0,
    }
}

fn on_rugged_land(layers: impl IntoIterator<Item = Layer>) -> Ground {
    Ground::new(
        0,
        [Layer::Noise(rugged_layer())]
            .into_iter()
            .chain(layers)
            .collect(),
    )
    .unwrap()
}

#[test]
fn each_blend_joins_two_levels_as_it_says() {
    let blends = [Blend::Add, Blend::Replace, Blend::Highest, Blend::Lowest];
    let joined = |blend| ground_of([level(30.0, Blend::Add), level(20.0, blend)]);
    let heights_m = blends.map(|blend| joined(blend).height_m(DVec2::ONE));
    assert_eq!(heights_m, [50.0, 20.0, 30.0, 20.0]);
}

#[test]
fn a_curve_with_the_slopes_of_a_cubic_is_that_cubic() {
    let cube = HeightCurve::through(&[[0.0, 0.0, 0.0], [0.5, 0.125, 0.75], [1.0, 1.0, 3.0]]);
    assert_eq!([cube.apply(-1.0), cube.apply(2.0)], [0.0, 1.0]);
    let plain = ground_of([rugged_layer()]);
    let curved = ground_of([NoiseLayer {
        curve: cube,
        ..rugged_layer()
    }]);
    for point_m in spread(100, 1e5) {
        let expected_m = (plain.height_m(point_m) / 1000.0).powi(3) * 1000.0;
        assert_near(curved.height_m(point_m), expected_m, 1e-9);
    }
}

#[test]
fn coverage_is_about_the_share_of_the_world_that_has_the_layer() {
    for (coverage, tolerance) in [
        (0.0, 0.0),
        (0.25, 0.08),
        (0.5, 0.03),
        (0.75, 0.08),
        (1.0, 0.0),
    ] {
        let ground = ground_of([NoiseLayer {
            coverage,
            ..level(1.0, Blend::Add)
        }]);
        let total: f64 = spread(4000, 1e7).map(|at_m| ground.height_m(at_m)).sum();
        assert_near(total / 4000.0, coverage, tolerance);
    }
}

#[test]
fn a_height_mask_fades_a_layer_in_upwards_or_downwards() {
    let added_m = |base_m: f64, [absent_height_m, full_height_m]: [f64; 2]| {
        let masked = NoiseLayer {
            absent_height_m,
            full_height_m,
            ..level(8.0, Blend::Add)
        };
        ground_of([level(base_m, Blend::Add), masked]).height_m(DVec2::ZERO) - base_m
    };
    assert_eq!(
        [5.0, 15.0, 25.0].map(|m| added_m(m, [10.0, 20.0])),
        [0.0, 4.0, 8.0]
    );
    assert_eq!(
        [5.0, 15.0, 25.0].map(|m| added_m(m, [20.0, 10.0])),
        [8.0, 4.0, 0.0]
    );
}

#[test]
fn warp_moves_the_land_sideways_by_no_more_than_its_distance() {
    let mut layer = rugged_layer();
    layer.fractal.octaves = 1;
    let straight = ground_of([layer.clone()]);
    layer.warp_m = 20.0;
    let warped = ground_of([layer]);
    let steepest = spread(2000, 1e6).map(|at_m| straight.normal(at_m, 1.0).y.acos().tan());
    let limit_m = steepest.fold(0.0, f64::max) * 20.0 * 2f64.sqrt();
    let changes_m = spread(2000, 1e6).map(|m| (warped.height_m(m) - straight.height_m(m)).abs());
    let largest_m = changes_m.fold(0.0, f64::max);
    assert!(
        (0.2 * limit_m..limit_m).contains(&largest_m),
        "{largest_m} of {limit_m}"
    );
}

#[test]
fn a_disc_is_dead_level_and_leaves_the_land_past_its_falloff_alone() {
    let centre_m = DVec2::new(4.9e6, -300.0);
    let (bare, levelled) = (
        on_rugged_land([]),
        on_rugged_land([Layer::Flatten(disc(centre_m))]),
    );
    for offset_m in spread(2000, 800.0) {
        let [bare_m, height_m] = [&bare, &levelled].map(|it| it.height_m(centre_m + offset_m));
        match offset_m.length() {
            ..100.0 => assert_eq!(height_m, 40.0),
            300.0.. => assert_eq!(height_m, bare_m),
            _ => assert!((39.999..bare_m + 0.001).contains(&height_m)),
        }
    }
}

#[test]
fn a_falloff_has_no_crease() {
    let ground = Ground::new(0, vec![Layer::Flatten(disc(DVec2::ZERO))]).unwrap();
    let at = |x_m: i32| ground.height_m(DVec2::X * f64::from(x_m));
    // A quintic step of height h and width w bends by 5.78 h / w² at most.
    for x_m in 0..400 {
        assert_near(
            at(x_m - 1) - 2.0 * at(x_m) + at(x_m + 1),
            0.0,
            5.78 * 40.0 / 200.0 / 200.0,
        );
    }
}

#[test]
fn a_rectangle_turns_as_a_node_does() {
    let runway = Flatten {
        shape: FlattenShape::Rectangle {
            size_m: DVec2::new(2000.0, 60.0),
            rotation_rad: 30f64.to_radians(),
        },
        falloff_m: 0.0,
        ..disc(DVec2::ZERO)
    };
    let ground = Ground::new(0, vec![Layer::Flatten(runway)]).unwrap();
    // A turn of 30° about Y takes +X towards −Z.
    let along = DVec2::new(0.75f64.sqrt(), -0.5);
    let points_m = [along * 999.0, along * 1001.0, along.with_y(0.5) * 900.0];
    assert_eq!(points_m.map(|at_m| ground.height_m(at_m)), [40.0, 0.0, 0.0]);
}

#[test]
fn a_height_map_passes_through_its_samples_and_curves_between_them() {
    let map = height_map(9, 10.0, |column, row| 100 * column * column + 50 * row);
    let ground = Ground::new(0, vec![Layer::HeightMap(map)]).unwrap();
    // Catmull-Rom is exact for a quadratic; a bilinear filter would be up to 25 m out.
    for point_m in spread(200, 60.0) {
        let at = point_m / 10.0 + 4.0;
        assert_near(
            ground.height_m(point_m),
            100.0 * at.x * at.x + 50.0 * at.y,
            0.002,
        );
    }
    assert_near(ground.height_m(DVec2::new(40.0, -40.0)), 6400.0, 0.002);
}

#[test]
fn a_height_map_fades_into_the_noise_outside_its_edge() {
    let map = HeightMap {
        falloff_m: 100.0,
        offset_m: 7.0,
        ..height_map(3, 50.0, |_, _| 0)
    };
    let (bare, mapped) = (on_rugged_land([]), on_rugged_land([Layer::HeightMap(map)]));
    let at = |ground: &Ground, x_m: f64| ground.height_m(DVec2::X * x_m);
    assert_eq!(at(&mapped, 50.0), 7.0);
    assert_near(at(&mapped, 100.0), (7.0 + at(&bare, 100.0)) / 2.0, 1e-9);
    assert_eq!(at(&mapped, 150.0), at(&bare, 150.0));
}

#[test]
fn moving_one_patch_changes_only_where_it_was_and_is() {
    let patches = |x_m: f64| [-9e3, x_m, 9e3].map(|x_m| Layer::Flatten(disc(DVec2::X * x_m)));
    let (before, after) = (
        on_rugged_land(patches(0.0)),
        on_rugged_land(patches(2000.0)),
    );
    let changes = after.changes_from(&before);
    let is_changed = |x_m: f64| {
        changes
            .iter()
            .any(|it| it.distance_m(DVec2::X * x_m) == 0.0)
    };
    let expected = [false, true, false, true, false];
    assert_eq!(
        [-9e3, -299.0, 1000.0, 2299.0, 9e3].map(is_changed),
        expected
    );
    assert_eq!(before.changes_from(&before.clone()), []);
    assert!(
        before
            .changes_from(&Ground::default())
            .contains(&Region::EVERYWHERE)
    );
}

#[test]
fn a_bad_layer_is_refused_by_the_name_of_its_property() {
    let edits: [crate::Edit<NoiseLayer>; 5] = [
        ("period", |layer| layer.fractal.period_m = 0.0),
        ("octaves", |layer| layer.fractal.octaves = i32::MAX),
        ("height", |layer| layer.height_m = f64::NAN),
        ("warp_period", |layer| layer.warp_period_m = -1.0),
        ("height_curve", |layer| {
            layer.curve = HeightCurve::through(&[[0.0, f64::INFINITY, 0.0]])
        }),
    ];
    for (name, edit) in edits {
        let mut layer = rugged_layer();
        edit(&mut layer);
        assert_eq!(
            Ground::new(0, vec![Layer::Noise(layer)]).unwrap_err().name,
            name
        );
    }
}

#[test]
fn surfaces_go_by_slope_first_and_then_by_height() {
    let rules = SurfaceRules {
        sand_height_m: 2.0,
        snow_height_m: 100.0,
        rock_slope_deg: 30.0,
    };
    let at =
        |(height_m, slope_deg): (f64, f64)| rules.surface(height_m, slope_deg.to_radians().cos());
    assert_eq!(
        [(1.0, 29.0), (50.0, 29.0), (101.0, 29.0), (101.0, 31.0)].map(at),
        [
            SurfaceKind::Sand,
            SurfaceKind::Grass,
            SurfaceKind::Snow,
            SurfaceKind::Rock
        ]
    );
}
