use backroads_road::Land;
use backroads_road::alignment::{DesignLimits, RouteEnd, RouteRequest};
use backroads_terrain::Land as Preset;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::audit::{audit, audited};
use crate::lands::{Formula, Terrain};
use crate::{find, request};

fn posed(position_m: [f64; 2], heading: [f64; 2], height_m: f64, grade: f64) -> RouteEnd {
    RouteEnd {
        position_m: position_m.into(),
        height_m: Some(height_m),
        heading: Some(heading.into()),
        grade: Some(grade),
    }
}

/// A channel 100 m wide along X, as far as `length_m` each way.
fn channel(length_m: f64) -> impl Land {
    Formula(move |at_m: DVec2| {
        let shore_m = (at_m.abs() - DVec2::new(length_m, 50.0)).max_element();
        (shore_m / 10.0).clamp(-8.0, 4.0)
    })
}

#[test]
fn level_ground_gets_a_straight_road_at_any_angle() {
    for to_m in [[1000.0, 0.0], [913.0, 271.0], [-37.0, -41.0]] {
        let (found, built) = audited(&Formula(|_| 10.0), &request([0.0; 2], to_m));
        assert!(built.length_m() < DVec2::from(to_m).length() * 1.001);
        assert!(found.summary.min_radius_m > 2000.0, "{:?}", found.summary);
    }
}

#[test]
fn a_steep_hillside_is_climbed_by_wide_banked_hairpins() {
    let land = Formula(|at_m: DVec2| 500.0 + 0.45 * at_m.y);
    let (_, built) = audited(&land, &request([0.0; 2], [0.0, 600.0]));
    // 270 m at 10% needs 2,700 m. Hairpins are flatter, and swing downhill first.
    assert!(
        (2700.0..1.3 * 2700.0).contains(&built.length_m()),
        "{}",
        built.length_m()
    );
    assert!((1..=5).contains(&built.hairpins()), "{}", built.hairpins());
    let bends = built.rings.iter().zip(built.curvatures_per_m());
    for (ring, curvature_per_m) in bends.filter(|(_, curvature)| curvature.abs() > 1.0 / 25.0) {
        assert!(ring.scale > 7.7, "a hairpin is {} m wide", ring.scale);
        let lift = (ring.rotation * DVec3::X).y;
        assert!(
            lift * curvature_per_m.signum() < -0.03,
            "the inner edge is lifted by {lift}"
        );
    }
}

#[test]
fn a_road_flows_with_no_kink_in_its_curvature_or_its_bank() {
    let land = Terrain::preset(Preset::Countryside, 0);
    let [from, to] = land.journeys(4000.0).next().unwrap().map(RouteEnd::at);
    let (_, built) = audited(&land, &RouteRequest::new(from, to, DesignLimits::default()));
    // At 80 km/h, a sideways jerk of 1 m/s³, about what road designers allow, is 9.1e-5 /m².
    let curvatures_per_m = built.curvatures_per_m();
    for (index, along_m) in built.distances_m.iter().enumerate() {
        let ahead = built
            .distances_m
            .partition_point(|&to_m| to_m < along_m + 30.0);
        if let Some(ahead_per_m) = curvatures_per_m.get(ahead) {
            let run_m = built.distances_m[ahead] - along_m;
            let rate_per_m2 = (ahead_per_m - curvatures_per_m[index]).abs() / run_m;
            assert!(rate_per_m2 < 9.1e-5, "{rate_per_m2} at {along_m} m");
            let lift = |index: usize| (built.rings[index].rotation * DVec3::X).y;
            // An edge may rise on the centre line by 1 in 200.
            assert!((lift(ahead) - lift(index)).abs() * 3.5 / run_m < 0.005);
        }
    }
}

#[test]
fn a_knoll_is_skirted_and_not_cut_through() {
    let land = Formula(|at_m: DVec2| 10.0 + 18.0 * (-(at_m / 60.0).length_squared()).exp());
    let (_, built) = audited(&land, &request([-400.0, 0.0], [400.0, 0.0]));
    // Two straights that pass 130 m from its top, where it is 0.2 m high, are 841 m long.
    assert!(built.length_m() < 860.0, "{}", built.length_m());
    assert!(
        built.mean_depth_m(&land) < 0.5,
        "{}",
        built.mean_depth_m(&land)
    );
}

#[test]
fn the_weight_on_earthwork_trades_length_for_it() {
    let land = Terrain::preset(Preset::Mountains, 0);
    let [short, light] = [0.0, 3.0].map(|earthwork_weight| {
        let limits = DesignLimits {
            earthwork_weight,
            ..DesignLimits::default()
        };
        let totals = land.journeys(3000.0).take(5).map(|[from_m, to_m]| {
            let (_, built) = audited(
                &land,
                &RouteRequest::new(RouteEnd::at(from_m), RouteEnd::at(to_m), limits),
            );
            DVec2::new(1.0, built.mean_depth_m(&land)) * built.length_m()
        });
        totals.sum::<DVec2>()
    });
    assert!(
        short.x < light.x && short.y > 1.15 * light.y,
        "{short} and {light}"
    );
}

#[test]
fn a_ridge_is_crossed_at_its_pass() {
    let land = Formula(|at_m: DVec2| {
        let gap = (-((at_m.x - 700.0) / 150.0).powi(2)).exp();
        10.0 + 200.0 * (1.0 - gap) * (-(at_m.y / 150.0).powi(2)).exp()
    });
    let (found, _) = audited(&land, &request([0.0, -1000.0], [0.0, 1000.0]));
    assert!(found.points.iter().all(|point| point.position_m.y < 40.0));
}

#[test]
fn water_is_gone_round_unless_a_bridge_is_long_enough() {
    let mut request = request([0.0, -400.0], [0.0, 400.0]);
    for max_bridge_m in [0.0, 90.0] {
        request.limits.max_bridge_m = max_bridge_m;
        let (found, built) = audited(&channel(1500.0), &request);
        assert!(built.length_m() > 3000.0 && found.summary.bridge_m == 0.0);
    }
    request.limits.max_bridge_m = 130.0;
    let (found, built) = audited(&channel(1500.0), &request);
    assert!(built.length_m() < 850.0);
    assert!((100.0..=130.0).contains(&found.summary.bridge_m));
}

#[test]
fn a_stream_too_narrow_for_a_coarse_map_is_still_gone_round() {
    let land = Formula(|at_m: DVec2| {
        let shore_m = ((at_m - DVec2::Y * 12.0).abs() - DVec2::new(400.0, 8.0)).max_element();
        (shore_m / 2.0).clamp(-4.0, 3.0)
    });
    let (_, built) = audited(&land, &request([0.0, -400.0], [0.0, 400.0]));
    assert!(built.length_m() > 1100.0);
}

#[test]
fn ends_are_met_whichever_way_they_face() {
    let land = Formula(|at_m: DVec2| 50.0 + 0.03 * at_m.x);
    for index in 0..16 {
        let [first, last] = [index % 4, index / 4].map(|turn| DVec2::from_angle(1.6 * turn as f64));
        let from = posed([0.0; 2], first.into(), 53.0, 0.04);
        let to = posed([300.0, 0.0], last.into(), 57.0, -0.03);
        audited(&land, &RouteRequest::new(from, to, DesignLimits::default()));
    }
}

#[test]
fn two_routes_that_share_an_end_make_one_smooth_road() {
    let land = Formula(|at_m: DVec2| 80.0 + 30.0 * (at_m.x / 200.0).sin() * (at_m.y / 170.0).cos());
    let middle = posed([0.0, 900.0], [1.0, 1.0], 81.0, 0.05);
    let [from, to] = [0.0, 1800.0].map(|z_m| RouteEnd::at(DVec2::Y * z_m));
    let leg = |from, to| audited(&land, &RouteRequest::new(from, to, DesignLimits::default())).0;
    let mut whole = leg(from, middle);
    whole.points.extend(&leg(middle, to).points[1..]);
    audit(
        &land,
        &RouteRequest::new(from, to, DesignLimits::default()),
        &whole,
    );
}

#[test]
fn a_route_keeps_to_its_region_from_edge_to_edge() {
    let land = Formula(|at_m: DVec2| 500.0 + 0.3 * at_m.y);
    let mut request = request([0.0; 2], [0.0, 600.0]);
    let corners_m = [[-150.0, 0.0], [150.0, 0.0], [250.0, 600.0], [-100.0, 600.0]];
    request.region_m = corners_m.map(DVec2::from).into();
    for _ in 0..2 {
        assert!(audited(&land, &request).1.hairpins() >= 3);
        request.region_m.reverse();
    }
}

#[test]
fn a_route_far_out_is_the_same_as_at_zero() {
    let [near, far] = [0.0, 4_900_000.0].map(|out_m| {
        let land = Formula(move |at_m: DVec2| 500.0 + 0.25 * (at_m.y - out_m));
        audited(&land, &request([out_m; 2], [out_m, out_m + 500.0])).1
    });
    assert!((near.length_m() - far.length_m()).abs() < 0.01);
}

#[test]
fn the_summary_agrees_with_the_built_road() {
    let land = Formula(|at_m: DVec2| 500.0 + 0.3 * at_m.y);
    let (found, built) = audited(&land, &request([0.0; 2], [0.0, 400.0]));
    let most =
        |value: &dyn Fn(usize) -> f64| (0..built.rings.len() - 1).map(value).fold(0.0, f64::max);
    let fill_m = |index: usize| {
        let at_m = built.rings[index].position_m;
        at_m.y - land.height_m(at_m.xz())
    };
    let (summary, curvatures_per_m) = (found.summary, built.curvatures_per_m());
    for (told, measured) in [
        (summary.length_m, built.length_m()),
        (summary.max_grade, most(&|index| built.grade(index).abs())),
        (
            summary.min_radius_m,
            1.0 / most(&|index| curvatures_per_m[index].abs()),
        ),
        (summary.max_fill_m, most(&fill_m)),
        (summary.max_cut_m, most(&|index| -fill_m(index))),
    ] {
        assert!(
            (told / measured - 1.0).abs() < 0.04,
            "{told}, not {measured}"
        );
    }
}

#[test]
fn routes_of_every_class_keep_to_their_limits_on_every_land() {
    let class = |max_grade, min_radius_m, min_vertical_radius_m, depth_m, width_m| DesignLimits {
        max_grade,
        min_radius_m,
        min_vertical_radius_m,
        max_cut_m: depth_m,
        max_fill_m: depth_m,
        width_m,
        max_bridge_m: 20.0 * depth_m,
        ..DesignLimits::default()
    };
    let (track, lane) = (class(0.25, 6.0, 60.0, 6.0, 3.0), DesignLimits::default());
    let (trunk, motorway) = (
        class(0.07, 60.0, 1000.0, 25.0, 8.0),
        class(0.05, 400.0, 5000.0, 40.0, 20.0),
    );
    let count = if std::env::var_os("BACKROADS_LONG").is_some() {
        30
    } else {
        4
    };
    for (preset, classes) in [
        (Preset::Plains, &[lane, motorway][..]),
        (Preset::Countryside, &[track, lane, trunk]),
        (Preset::Mountains, &[track, lane]),
        (Preset::Islands, &[lane]),
    ] {
        let land = Terrain::preset(preset, 7);
        let mut failures = Vec::new();
        for (index, ends_m) in land.journeys(2500.0).take(count).enumerate() {
            for &limits in classes {
                let [mut from, mut to] = ends_m.map(RouteEnd::at);
                if index % 2 == 1 {
                    let way = ends_m[1] - ends_m[0];
                    (from.heading, to.heading) = (Some(way + way.perp()), Some(way));
                    (from.grade, to.grade) = (Some(0.0), Some(0.0));
                }
                let request = RouteRequest::new(from, to, limits);
                match find(&land, &request) {
                    Ok(found) => drop(audit(&land, &request, &found)),
                    Err(failure) => failures.push((index, limits.min_radius_m, failure)),
                }
            }
        }
        // Some ends face a cliff, or lie on islands far apart.
        assert!(
            failures.len() <= count * classes.len() / 10,
            "{preset:?}: {failures:?}"
        );
    }
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn a_road_climbs_from_the_coast_to_the_col_de_turini() {
    let (land, ends_m) = Terrain::riviera();
    let limits = DesignLimits {
        max_grade: 0.1,
        min_radius_m: 12.0,
        max_cut_m: 30.0,
        max_fill_m: 30.0,
        ..DesignLimits::default()
    };
    let [from, to] = ends_m.map(RouteEnd::at);
    let (found, built) = audited(&land, &RouteRequest::new(from, to, limits));
    // A search over the tile's own grid, in 32 directions and with no limit on radius, finds 41 km.
    assert!(built.length_m() < 41_000.0, "{:?}", found.summary);
    assert!(built.hairpins() >= 5, "{}", built.hairpins());
    let mut inland = built
        .rings
        .iter()
        .zip(&built.distances_m)
        .filter(|(_, at_m)| **at_m > 100.0);
    assert!(
        inland.all(|(ring, _)| land.height_m(ring.position_m.xz()) > 1.0),
        "it is at sea"
    );
}
