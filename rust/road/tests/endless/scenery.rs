//! What makes the road good to drive and to look at.

use std::sync::Arc;

use backroads_road::endless::EndlessSettings;
use backroads_road::{Land, RoadPath};
use backroads_terrain::Land as Preset;
use glam::{DVec3, Vec3Swizzles};

use crate::support::{built, formula, lay, plan, preset};

fn path_on(land: &Arc<dyn Land + Send>, settings: EndlessSettings, reach_m: f64) -> RoadPath {
    built(lay(plan(settings, land), 20e3, reach_m))
}

fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) * percent / 100]
}

fn distances_m(path: &RoadPath) -> impl Iterator<Item = f64> {
    (0..path.length_m() as u32).step_by(10).map(f64::from)
}

#[test]
fn earthworks_are_modest_on_the_presets() {
    for (kind, usual_m) in [
        (Preset::Countryside, 3.0),
        (Preset::Islands, 3.0),
        (Preset::Mountains, 10.0),
    ] {
        let land = preset(kind);
        let path = path_on(&land, EndlessSettings::default(), 200e3);
        let grounded = path.rings().filter(|ring| !ring.is_bridge);
        let depths_m =
            grounded.map(|ring| (ring.position_m.y - land.height_m(ring.position_m.xz())).abs());
        let depths_m: Vec<_> = depths_m.collect();
        let figures_m = [50, 90, 99, 100].map(|at| percentile(depths_m.iter().copied(), at));
        let depth_m = figures_m[1];
        assert!(depth_m < usual_m, "{kind:?}: {depth_m} m");
        let bridged = path.rings().filter(|ring| ring.is_bridge).count();
        let share = bridged as f64 / path.rings().count() as f64;
        println!("{kind:?}: cut or fill {figures_m:.1?} m, {share:.3} on bridges");
        assert!(share < 0.15, "{kind:?}: {share} on bridges");
    }
}

#[test]
fn a_river_and_a_gorge_are_bridged_and_the_plain_between_is_not() {
    let land = formula(true, |at_m| match at_m.y {
        19_000.0..19_100.0 => -1.0,
        21_000.0..21_150.0 => 1.0,
        ..20_000.0 => 4.0,
        _ => (4.0 + (at_m.y - 20_000.0) * 0.05).min(44.0),
    });
    for ring in path_on(&land, EndlessSettings::default(), 3000.0).rings() {
        match ring.position_m.z {
            19_013.0..19_087.0 | 21_030.0..21_120.0 => assert!(ring.is_bridge, "{ring:?}"),
            // The span that meets a bank is an abutment.
            18_950.0..19_150.0 | 20_700.0..21_450.0 => {}
            _ => assert!(!ring.is_bridge, "{ring:?}"),
        }
    }
}

#[test]
fn the_road_goes_round_a_mountain_and_a_lake() {
    for peak_m in [1500.0, -300.0] {
        let out_m = |at_m: glam::DVec2| at_m.distance([0.0, 17_000.0].into());
        let land = formula(true, move |at_m| {
            10.0 + peak_m * (1.0 - out_m(at_m) / 3000.0).max(0.0)
        });
        let path = path_on(&land, EndlessSettings::default(), 9000.0);
        let nearest_m = percentile(path.rings().map(|ring| out_m(ring.position_m.xz())), 0);
        assert!(nearest_m > 2700.0, "{nearest_m} m from the middle");
    }
}

#[test]
fn a_bank_too_steep_to_climb_is_taken_with_hairpins() {
    // It rises 130 m at 20%, half way between two gates. Straight up, 10% would need 32 m of cut.
    let land = formula(false, |at_m| (0.2 * (at_m.y - 20_675.0)).clamp(0.0, 130.0));
    let path = path_on(&land, EndlessSettings::default(), 4000.0);
    let depths_m = path
        .rings()
        .map(|ring| (ring.position_m.y - land.height_m(ring.position_m.xz())).abs());
    let depth_m = percentile(depths_m, 100);
    assert!(depth_m < 16.0, "{depth_m} m");
}

#[test]
fn a_bridge_over_open_water_does_not_wind() {
    let path = path_on(
        &formula(true, |_| -20.0),
        EndlessSettings::default(),
        6000.0,
    );
    let radii_m = distances_m(&path).map(|at_m| 1.0 / path.curvature_at_per_m(at_m).abs());
    assert!(percentile(radii_m, 25) > 1000.0);
}

#[test]
fn twistiness_runs_from_a_straight_through_sweepers_to_tight_bends() {
    let land = preset(Preset::Flat);
    let radius_m = |twistiness, percent| {
        let path = path_on(
            &land,
            EndlessSettings {
                twistiness,
                ..EndlessSettings::default()
            },
            15e3,
        );
        let radii_m = distances_m(&path).map(|at_m| 1.0 / path.curvature_at_per_m(at_m).abs());
        percentile(radii_m, percent)
    };
    assert!(radius_m(0.0, 0) > 1e5);
    assert!((200.0..700.0).contains(&radius_m(0.5, 50)));
    assert!(radius_m(0.5, 1) < 100.0);
    assert!(radius_m(1.0, 10) < 100.0);
}

#[test]
fn bends_lean_inward() {
    let path = path_on(
        &preset(Preset::Countryside),
        EndlessSettings::default(),
        10e3,
    );
    let bends = distances_m(&path).map(|at_m| (path.curvature_at_per_m(at_m), path.ring_at(at_m)));
    let leans_degrees = bends
        .filter(|(curvature_per_m, _)| curvature_per_m.abs() > 1.0 / 150.0)
        .map(|(curvature_per_m, ring)| {
            let inward = ring.rotation * DVec3::X * curvature_per_m.signum();
            -inward.y.asin().to_degrees()
        });
    let leans_degrees: Vec<_> = leans_degrees.collect();
    assert!(percentile(leans_degrees.iter().copied(), 0) > 0.0);
    assert!(percentile(leans_degrees.into_iter(), 50) > 3.0);
}
