//! What holds on any land, with any settings.

use std::sync::Arc;

use backroads_road::endless::{EndlessPlan, EndlessSettings, LocalLand};
use backroads_road::{Land, RoadPath};
use backroads_terrain::Land as Preset;
use glam::{DVec2, Vec3Swizzles};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{built, formula, lay, plan, preset};

fn lands() -> Vec<Arc<dyn Land + Send>> {
    vec![
        preset(Preset::Flat),
        preset(Preset::Countryside),
        preset(Preset::Mountains),
        preset(Preset::Islands),
        preset(Preset::Desert),
        // A ramp without end that no road can climb, walls across the way, and a diagonal trench.
        formula(false, |at_m| 0.1 * at_m.y + 0.4 * at_m.x),
        formula(true, |at_m| 900.0 * (at_m.y / 700.0).sin().signum()),
        formula(true, |at_m| ((at_m.x - 3.0 * at_m.y) % 9000.0).abs() - 40.0),
        formula(true, |at_m| {
            (at_m.x / 300.0).sin().sqrt() / (at_m.y / 900.0).cos().max(0.0)
        }),
    ]
}

fn any_settings() -> impl Strategy<Value = EndlessSettings> {
    let grades = prop_oneof![Just(0.02), EndlessSettings::GRADES, Just(0.25)];
    let radii_m = prop_oneof![Just(20.0), 20.0..60.0, EndlessSettings::RADII_M];
    let twistiness = prop_oneof![EndlessSettings::TWISTINESS, Just(1.0)];
    (any::<i64>(), twistiness, grades, radii_m).prop_map(
        |(seed, twistiness, max_grade, min_radius_m)| EndlessSettings {
            seed,
            twistiness,
            max_grade,
            min_radius_m,
            ..EndlessSettings::default()
        },
    )
}

/// The least distance between two places that are over 100 m apart along the road, from above.
fn closest_pass_m(path: &RoadPath) -> f64 {
    let points_m: Vec<DVec2> = path.rings().map(|ring| ring.position_m.xz()).collect();
    let passes_m2 = points_m.iter().enumerate().flat_map(|(at, one_m)| {
        let later_m = points_m.iter().skip(at + 25);
        later_m.map(|other_m| one_m.distance_squared(*other_m))
    });
    passes_m2.fold(f64::INFINITY, f64::min).sqrt()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if std::env::var_os("BACKROADS_LONG").is_some() { 500 } else { 45 },
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_road_keeps_its_limits_and_never_meets_itself(
        settings in any_settings(),
        land in 0..lands().len(),
        z_m in prop_oneof![-40e3..40e3, -4.9e6..4.9e6],
    ) {
        let (land, is_smooth) = (&lands()[land], land < 6);
        let path = built(lay(plan(settings, land), z_m, 6000.0));
        prop_assert!(path.length_m() > 11_500.0);
        let rings: Vec<_> = path.rings().collect();
        for [before, at, after] in rings.array_windows() {
            let [arriving_m, leaving_m] =
                [at.position_m - before.position_m, after.position_m - at.position_m];
            let grade = leaving_m.y / leaving_m.xz().length();
            prop_assert!(grade.abs() <= settings.max_grade, "a grade of {grade}");
            // The circle through three points.
            let turn_rad = arriving_m.xz().angle_to(leaving_m.xz());
            let radius_m = (arriving_m + leaving_m).xz().length() / (2.0 * turn_rad.sin().abs());
            prop_assert!(radius_m >= settings.min_radius_m, "a radius of {radius_m} m");
            let crest_m = 4.0 / (grade - arriving_m.y / arriving_m.xz().length()).abs();
            prop_assert!(crest_m > 30.0 / settings.max_grade, "a crest or dip of {crest_m} m");
            let bank_degrees = (at.rotation * glam::DVec3::X).y.asin().to_degrees();
            // A steep hairpin twists a little between its way points.
            prop_assert!(bank_degrees.abs() <= settings.max_bank_degrees + 0.5, "{bank_degrees}°");
            let sea_level_m = land.sea_level_m().unwrap_or(f64::NEG_INFINITY);
            prop_assert!(at.position_m.y > sea_level_m + 2.5);
        }
        for ring in rings.iter().filter(|ring| ring.is_bridge && is_smooth) {
            for side in [-0.5, 0.0, 0.5] {
                let deck_m = ring.place_m(DVec2::X * side * settings.deck_width_m);
                prop_assert!(land.height_m(deck_m.xz()) < deck_m.y, "a buried deck at {deck_m}");
            }
        }
        let pass_m = closest_pass_m(&path);
        prop_assert!(pass_m > 30.0, "it passes {pass_m} m from itself");
    }
}

#[test]
fn a_bad_setting_is_refused_by_name() {
    let settings = EndlessSettings {
        max_grade: f64::NAN,
        ..EndlessSettings::default()
    };
    let error = EndlessPlan::new(settings, LocalLand::default())
        .err()
        .unwrap();
    assert_eq!(error.name, "max_grade");
}
