//! Height files whose water is a level sheet.

use backroads_terrain::layer::{Blend, HeightMap, Layer};
use backroads_terrain::{Ground, Land};
use glam::DVec2;
use proptest::prelude::*;

use crate::{cases, height_map, spread};

const SIDE: u16 = 61;
/// The last column of water.
const SHORE: u16 = 30;

/// Water at `water_m` in the west, and hills that start 1 m above it in the east.
fn coast(water_m: u16, cell_m: f64) -> HeightMap {
    height_map(SIDE, cell_m, |column, row| match column {
        0..=SHORE => water_m,
        _ => water_m + 1 + (column - SHORE - 1) * 9 + (column * 7 + row * 13) % 5,
    })
}

fn ground(layers: impl IntoIterator<Item = Layer>) -> Ground {
    Ground::new(0, layers.into_iter().collect()).unwrap()
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn water_gets_a_bed_and_the_land_keeps_its_heights(
        water_m in prop::sample::select(vec![0, 372]), cell_m in 0.5..100.0, offset_m in -50.0..50.0,
        blend in prop::sample::select(vec![Blend::Replace, Blend::Add]),
    ) {
        let map = HeightMap { offset_m, blend, ..coast(water_m, cell_m) };
        let level_m = f64::from(water_m) + offset_m;
        let dry = ground([Layer::HeightMap(map.clone())]);
        let wet = dry.clone().with_sea(level_m);
        for at in spread(500, 59.0).map(|it| it + 30.0) {
            let point_m = map.position_m(at);
            let offshore_m = (f64::from(SHORE) - at.x) * cell_m;
            if at.x >= f64::from(SHORE + 1) {
                prop_assert_eq!(wet.height_m(point_m), dry.height_m(point_m));
            } else if offshore_m > 0.0 {
                prop_assert!(level_m - wet.height_m(point_m) >= (0.09 * offshore_m).min(19.9));
            }
        }
    }
}

#[test]
fn an_open_sea_runs_on_over_a_bare_plain_and_a_lake_does_not() {
    let outside_m = DVec2::new(-9000.0, 0.0);
    let sea = ground([Layer::HeightMap(coast(0, 90.0))]);
    for level_m in [0.0, 0.5, 2.0] {
        assert!(sea.clone().with_sea(level_m).height_m(outside_m) < -10.0);
    }
    let lake = height_map(SIDE, 90.0, |x, z| {
        x.abs_diff(30).max(z.abs_diff(30)).saturating_sub(9)
    });
    let lake = ground([Layer::HeightMap(lake)]).with_sea(0.0);
    assert!(lake.height_m(DVec2::ZERO) < -10.0);
    assert_eq!(lake.height_m(outside_m), 0.0);
}

#[test]
fn ground_with_no_sheet_at_the_seas_level_is_untouched() {
    let stamp = HeightMap {
        blend: Blend::Add,
        ..coast(0, 90.0)
    };
    let hills = Land::Countryside.layers().into_iter().map(Layer::Noise);
    let slope = height_map(SIDE, 90.0, |column, row| column + row);
    for (dry, level_m) in [
        (ground([Layer::HeightMap(coast(0, 90.0))]), -5.0),
        (ground([Layer::HeightMap(coast(0, 90.0))]), 40.0),
        (ground([Layer::HeightMap(slope)]), 20.0),
        (ground(hills.chain([Layer::HeightMap(stamp)])), 0.0),
        (ground([]), 0.0),
    ] {
        assert_eq!(dry.clone().with_sea(level_m), dry);
    }
}

#[test]
fn a_tide_rebuilds_nothing_and_switching_the_sea_on_does() {
    let dry = ground([Layer::HeightMap(coast(0, 90.0))]);
    let [low, high] = [0.0, 1.5].map(|level_m| dry.clone().with_sea(level_m));
    assert_eq!(high.changes_from(&low), []);
    assert!(!low.changes_from(&dry).is_empty());
}
