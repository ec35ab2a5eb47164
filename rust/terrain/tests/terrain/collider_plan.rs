//! Which chunks are made solid.

use backroads_terrain::ChunkLayout;
use backroads_terrain::collision::{ColliderFocus, ColliderPlan};
use glam::DVec2;
use proptest::prelude::*;

use crate::cases;

const TICK_S: f64 = 1.0 / 60.0;

fn plan(position_m: DVec2, velocity_m_s: DVec2, radius_m: f64) -> ColliderPlan {
    let mut plan = ColliderPlan::default();
    let focus = ColliderFocus {
        position_m,
        velocity_m_s,
    };
    plan.update(&ChunkLayout::default(), &[focus], radius_m, TICK_S);
    plan
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn the_next_tick_is_urgent_and_the_next_second_is_wanted(
        x_m in -4.9e6..4.9e6, z_m in -4.9e6..4.9e6, heading_rad in 0.0..6.3, speed_m_s in 0.0..500.0,
    ) {
        let (position_m, velocity_m_s) = (DVec2::new(x_m, z_m), DVec2::from_angle(heading_rad) * speed_m_s);
        let plan = plan(position_m, velocity_m_s, 0.0);
        let urgency = |ahead_m: DVec2| {
            let key = ChunkLayout::default().smallest_chunk_at(position_m + ahead_m);
            plan.wanted().find(|wanted| Some(wanted.0) == key).map(|wanted| wanted.1)
        };
        for corner_m in [[-10.0, -10.0], [-10.0, 10.0], [10.0, -10.0], [10.0, 10.0]] {
            prop_assert_eq!(urgency(velocity_m_s * TICK_S + DVec2::from(corner_m)), Some(true));
        }
        prop_assert!(urgency(velocity_m_s).is_some());
        prop_assert!(plan.wanted().is_sorted_by_key(|(_, is_urgent)| !is_urgent));
    }
}

#[test]
fn absurd_movers_make_little_work_or_none() {
    for at_m in [f64::NAN, f64::INFINITY, 1e300, 6e6, -6e6] {
        assert_eq!(
            plan(DVec2::new(0.0, at_m), DVec2::ZERO, 100.0)
                .wanted()
                .count(),
            0
        );
    }
    for speed_m_s in [f64::NAN, f64::INFINITY, 1e30] {
        let count = plan(DVec2::ZERO, DVec2::splat(speed_m_s), 1e30)
            .wanted()
            .count();
        assert!((1..700).contains(&count), "{count} chunks");
    }
}
