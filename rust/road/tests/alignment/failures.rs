use std::sync::Arc;

use backroads_road::Land;
use backroads_road::alignment::{DesignLimits, RouteError, RouteRequest, RouteSearch, WhichEnd};
use glam::DVec2;

use crate::audit::audit;
use crate::lands::Formula;
use crate::{find, request};

/// Dry north of Z = 2,000 m.
fn shore() -> impl Land {
    Formula(|at_m: DVec2| 20.0 - at_m.y / 100.0)
}

fn failure(change: impl FnOnce(&mut RouteRequest)) -> RouteError {
    let mut request = request([0.0; 2], [500.0, 0.0]);
    change(&mut request);
    find(&shore(), &request).unwrap_err()
}

#[test]
fn a_bad_end_is_named() {
    use WhichEnd::{Goal, Start};
    assert_eq!(
        failure(|it| it.from.position_m.y = 2500.0),
        RouteError::InWater(Start)
    );
    assert_eq!(
        failure(|it| it.to.position_m.y = 2500.0),
        RouteError::InWater(Goal)
    );
    assert_eq!(
        failure(|it| it.to.position_m.x = -6e6),
        RouteError::OutsideWorld(Goal)
    );
    assert_eq!(
        failure(|it| it.to.position_m.x = 2e5),
        RouteError::TooFar(2e5)
    );
    assert_eq!(
        failure(|it| it.from.height_m = Some(45.0)),
        RouteError::OffGround(Start, 25.0)
    );
    assert!(matches!(
        failure(|it| it.to = it.from),
        RouteError::TooNear(0.0, _)
    ));
    let corners_m = [[-9.0, -9.0], [99.0, 0.0], [-9.0, 9.0]].map(DVec2::from);
    assert_eq!(
        failure(|it| it.region_m = corners_m.into()),
        RouteError::OutsideRegion(Goal)
    );
}

#[test]
fn a_number_that_is_not_finite_is_named() {
    type Change = fn(&mut RouteRequest, f64);
    let changes: [(&str, Change); 10] = [
        ("from_x", |it, value| it.from.position_m.x = value),
        ("to_z", |it, value| it.to.position_m.y = value),
        ("to_height", |it, value| it.to.height_m = Some(value)),
        ("to_grade", |it, value| it.to.grade = Some(value)),
        ("from_heading", |it, value| {
            it.from.heading = Some(DVec2::splat(value))
        }),
        ("max_grade", |it, value| it.limits.max_grade = value),
        ("min_radius", |it, value| it.limits.min_radius_m = value),
        ("max_cut", |it, value| it.limits.max_cut_m = value),
        ("effort", |it, value| it.effort = value),
        ("region", |it, value| {
            it.region_m = vec![DVec2::splat(value); 3]
        }),
    ];
    for (name, change) in changes {
        for value in [f64::NAN, f64::INFINITY] {
            let message = failure(|it| change(it, value)).to_string();
            assert!(message.starts_with(&format!("`{name}` is")), "{message}");
        }
    }
}

#[test]
fn an_island_is_cut_off() {
    let land = Formula(|at_m: DVec2| ((at_m.length() - 500.0).abs() - 200.0) / 20.0);
    assert_eq!(
        find(&land, &request([0.0; 2], [1000.0, 0.0])),
        Err(RouteError::CutOff)
    );
}

#[test]
fn a_cliff_with_no_way_up_is_given_up_after_bounded_work() {
    let land = Formula(|at_m: DVec2| if at_m.length() < 300.0 { 210.0 } else { 10.0 });
    let mut search = RouteSearch::new(land, request([1500.0, 0.0], [0.0; 2]), Arc::default());
    let outcome = (0..20_000).find_map(|_| search.advance());
    let Some(Err(RouteError::NoRoute { near_m })) = outcome else {
        panic!("{outcome:?}");
    };
    assert!(
        (250.0..450.0).contains(&near_m.length()),
        "stuck at {near_m}"
    );
}

#[test]
fn ground_that_is_not_a_number_is_gone_round() {
    let land = Formula(|at_m: DVec2| {
        if at_m.length() < 100.0 {
            f64::NAN
        } else {
            10.0
        }
    });
    let request = request([-500.0, 0.0], [500.0, 0.0]);
    audit(&land, &request, &find(&land, &request).unwrap());
    assert!(find(&land, &crate::request([0.0; 2], [500.0, 0.0])).is_err());
}

#[test]
fn the_extremes_of_the_limits_give_a_sound_road_or_a_reason() {
    let land = Formula(|at_m: DVec2| 30.0 + 6.0 * (at_m.x / 90.0).sin() * (at_m.y / 70.0).cos());
    let mut found_count = 0;
    for case in 0..24u32 {
        let bits = case.wrapping_mul(0x9E37_79B9) >> 8;
        let pick = |bit: u32, ends: [f64; 2]| ends[(bits >> bit & 1) as usize];
        let mut request = request([0.0; 2], [pick(0, [50.0, 900.0]), 0.0]);
        request.effort = 0.1;
        request.limits = DesignLimits {
            max_grade: pick(1, [0.005, 0.5]),
            min_radius_m: pick(2, [5.0, 2000.0]),
            min_vertical_radius_m: pick(3, [20.0, 20_000.0]),
            max_cut_m: pick(4, [0.5, 500.0]),
            max_fill_m: pick(5, [0.5, 500.0]),
            earthwork_weight: pick(6, [0.0, 10.0]),
            width_m: pick(7, [0.1, 100.0]),
            embankment_slope: pick(8, [0.1, 100.0]),
            ..DesignLimits::default()
        };
        if let Ok(found) = find(&land, &request) {
            audit(&land, &request, &found);
            found_count += 1;
        }
    }
    assert!(found_count >= 4, "{found_count}");
}
