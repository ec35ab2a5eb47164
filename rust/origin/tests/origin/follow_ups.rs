//! What goes on for some ticks after a shift.

use std::cell::Cell;
use std::rc::Rc;

use backroads_origin::{LateMaps, OriginChange, Rechecks, StepCount};
use glam::DVec3;
use proptest::prelude::*;

use crate::{config, point, rounded};

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_second_move_is_undone_at_any_distance_and_another_move_is_not(right_m in point(5e6), by_m in point(5e6)) {
        let (right_m, by_m) = (rounded(right_m), by_m.round());
        let position_m = Rc::new(Cell::new(right_m));
        let (read, write) = (position_m.clone(), position_m.clone());
        let mut rechecks = Rechecks::default();
        rechecks.add(right_m, by_m, move || Some(read.get()), move || write.set(right_m));

        position_m.set(rounded(right_m + by_m));
        rechecks.run();
        prop_assert_eq!(position_m.get(), right_m);
        let elsewhere_m = rounded(right_m + by_m + 20.0);
        position_m.set(elsewhere_m);
        rechecks.run();
        prop_assert_eq!(position_m.get(), elsewhere_m);
    }
}

#[test]
fn rechecks_last_for_two_ticks_and_two_frames() {
    let at = |ticks, frames| StepCount { ticks, frames };
    let mut rechecks = Rechecks::new(at(10, 50));
    assert!(rechecks.is_over(at(10, 50)));
    rechecks.add(DVec3::ZERO, DVec3::X, || None, || {});
    let over = [at(11, 90), at(30, 51), at(12, 52)].map(|now| rechecks.is_over(now));
    assert_eq!(over, [false, false, true]);
}

#[test]
fn a_map_lags_by_every_shift_since_it_was_built() {
    let mut maps = LateMaps::default();
    let mut lag_after_m = |from_m: f64, to_m: f64, iteration| {
        let change = OriginChange {
            from_m: DVec3::X * from_m,
            to_m: DVec3::X * to_m,
        };
        maps.note_shift(change, 0, ['a', 'a'], |_| Some(iteration));
        maps.get('a').unwrap().lag_m.x
    };
    assert_eq!(lag_after_m(0.0, 2000.0, 1), 2000.0);
    assert_eq!(lag_after_m(2000.0, 4500.0, 1), 4500.0);
    assert_eq!(lag_after_m(4500.0, 5000.0, 2), 500.0);

    // It is watched for a second, and after that for as long as it has not been rebuilt.
    for (tick, iteration, is_settled) in [(59, 3, false), (600, 2, false), (600, 3, true)] {
        maps.forget_settled(tick, |_| Some(iteration));
        assert_eq!(maps.is_empty(), is_settled);
    }
}
