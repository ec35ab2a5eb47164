//! When the origin moves, and that positions stay exact when it does.

use backroads_origin::{
    NodeMap, Placements, ShiftRule, checked_position, stored_position, wrapped_origin_m,
};
use glam::DVec3;
use proptest::prelude::*;

use crate::{config, point, rounded};

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_traveller_stays_within_the_threshold_and_the_origin_on_whole_metres(
        steps_m in prop::collection::vec(point(3000.0), 1..100),
        threshold_m in 1.0..5000.0,
        shifts_y: bool,
    ) {
        let rule = ShiftRule { threshold_m, shifts_y };
        let counted = |it: DVec3| if shifts_y { it } else { it.with_y(0.0) };
        let (mut origin_m, mut true_m) = (DVec3::ZERO, DVec3::ZERO);
        for step_m in steps_m {
            true_m += step_m;
            let next_m = rule.follow(origin_m, true_m - origin_m);
            prop_assert_eq!(next_m.is_some(), counted(true_m - origin_m).length() >= threshold_m);
            origin_m = next_m.unwrap_or(origin_m);
            prop_assert!(counted(true_m - origin_m).length() < threshold_m);
            prop_assert_eq!(origin_m, counted(origin_m).round());
        }
    }

    #[test]
    fn a_jump_leaves_the_target_within_half_a_metre_of_zero(from_m in point(1e7), to_m in point(1e9)) {
        let origin_m = ShiftRule::default().jump(from_m.round(), to_m);
        prop_assert!((to_m - origin_m).abs().max_element() <= 0.5);
        prop_assert_eq!(origin_m, origin_m.round());
    }

    #[test]
    fn a_house_is_exact_after_any_journey_and_a_lift_on_its_still_axes(
        house_m in point(2000.0),
        origins_m in prop::collection::vec(point(5e6), 1..20),
    ) {
        let (house_m, mut placements) = (rounded(house_m), Placements::new(|_: usize| true));
        let (mut origin_m, mut scene_m) = (DVec3::ZERO, [house_m; 2]);
        for next_m in origins_m.into_iter().map(DVec3::round).chain([DVec3::ZERO]) {
            scene_m[1].y += 10.0;
            for (node, at_m) in scene_m.iter_mut().enumerate() {
                let true_m = placements.true_position_m(node, *at_m, origin_m);
                *at_m = rounded(true_m - next_m);
                placements.note(node, *at_m, true_m, next_m);
            }
            origin_m = next_m;
        }
        prop_assert_eq!(scene_m[0], house_m);
        prop_assert_eq!(scene_m[1].with_y(0.0), house_m.with_y(0.0));
        prop_assert!(scene_m[1].y > house_m.y + 15.0);
    }

    #[test]
    fn the_wrapped_origin_is_small_and_whole_periods_away(origin_m in point(1e9)) {
        let wrapped_m = wrapped_origin_m(origin_m.round());
        prop_assert!(wrapped_m.min_element() >= 0.0 && wrapped_m.max_element() < 8192.0);
        prop_assert_eq!(((origin_m.round() - wrapped_m) / 8192.0).fract(), DVec3::ZERO);
    }
}

#[test]
fn a_placement_under_another_origin_is_not_trusted() {
    let mut placements = Placements::new(|_: usize| true);
    placements.note(0, DVec3::X, DVec3::X, DVec3::ZERO);
    assert_eq!(
        placements.true_position_m(0, DVec3::X, DVec3::Z),
        DVec3::X + DVec3::Z
    );
}

#[test]
fn a_position_that_is_vast_or_no_number_moves_nothing() {
    for bad_m in [f64::NAN, f64::INFINITY, -2e12] {
        assert_eq!(
            ShiftRule::default().follow(DVec3::ZERO, DVec3::X * bad_m),
            None
        );
        assert_eq!(checked_position(0.0, bad_m, 0.0).unwrap_err().name, "y");
        assert_eq!(stored_position(&[0.0, 0.0, bad_m]), None);
    }
    assert_eq!(stored_position(&[1.0, 2.0]), None);
    assert_eq!(
        stored_position(&[1.0, 2.0, 3.0]),
        Some(DVec3::new(1.0, 2.0, 3.0))
    );
}

#[test]
fn freed_nodes_do_not_pile_up_and_living_ones_are_kept() {
    let mut map = NodeMap::new(|node: usize| node.is_multiple_of(100));
    (0..100_000).for_each(|node| map.insert(node, ()));
    assert!(map.iter().count() < 4000);
    assert!(
        (0..100_000)
            .step_by(100)
            .all(|node| map.get(node).is_some())
    );
}
