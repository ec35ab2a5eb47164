//! The small colliders that loose bodies claim.

use backroads_terrain::collision::{BodySample, ColliderShape, PatchClaim, PatchKey, PatchPlan};
use backroads_terrain::{ChunkKey, ChunkLayout, ChunkSizes, HeightGrid, Region};
use glam::{DVec2, DVec3, Vec3Swizzles};
use proptest::prelude::*;

use crate::{TICK_S, assert_near, cases, ground_of, rugged_layer, spread};

fn layout(main_chunk_size_m: f64, detail: i32) -> ChunkLayout {
    let settings = ChunkSizes {
        main_chunk_size_m,
        detail,
        ..ChunkSizes::default()
    };
    ChunkLayout::new(settings).unwrap()
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn a_patch_holds_its_points_with_its_chunks_triangles_in_every_piece(
        world_m in prop::sample::select(vec![100.0, 300.0, 1e7]), detail in 2..=128,
        x in -0.5..0.5, z in -0.5..0.5, most_quads in prop::sample::select(vec![4, 15, usize::MAX]),
    ) {
        let (ground, layout) = (ground_of([rugged_layer()]), layout(world_m, detail));
        let point_m = DVec2::new(x, z) * world_m;
        let key = PatchKey::at(&layout, point_m).unwrap();
        prop_assert!(key.region(&layout).distance_m(point_m) < 1e-6);
        let chunk = HeightGrid::of_collider(&ground, &layout, key.chunk);
        let shape = ColliderShape::of_patch(&ground, &layout, key);
        prop_assert_eq!(shape.grid.surface_at(point_m), chunk.surface_at(point_m));
        let mut is_covered = false;
        for piece in shape.pieces(most_quads) {
            prop_assert!(piece.side - 1 <= most_quads);
            let (scale_m, half) = (f64::from(piece.scale_m), (piece.side - 1) as f64 / 2.0);
            let region = Region::around(piece.centre_m, DVec2::splat(half * scale_m));
            prop_assert!(region.min_m.abs().max(region.max_m.abs()).max_element() < world_m / 2.0 + 0.001);
            is_covered |= region.distance_m(point_m) == 0.0;
            for (index, &height) in piece.heights.iter().enumerate() {
                let vertex = DVec2::new((index % piece.side) as f64, (index / piece.side) as f64);
                let at_m = piece.centre_m + (vertex - half) * scale_m;
                let dip_m = shape.grid.surface_at(at_m).0 - f64::from(height) * scale_m;
                prop_assert!(dip_m > -0.002);
                if key.region(&layout).distance_m(at_m) < 0.001 {
                    assert_near(dip_m, 0.0, 0.002);
                }
            }
        }
        prop_assert!(is_covered);
    }

    #[test]
    fn a_moving_body_always_has_its_next_tick_claimed_and_leaves_nothing_behind(
        detail in 2..=128, heading_rad in 0.0..6.3, speed_m_s in 0.0..500.0f64, radius_m in 0.0..30.0,
    ) {
        let layout = layout(1e7, detail);
        let (mut plan, mut claim) = (PatchPlan::new(layout), PatchClaim::default());
        let velocity_m_s = (DVec2::from_angle(heading_rad) * speed_m_s).extend(0.0).xzy();
        let mut body = BodySample { velocity_m_s, radius_m, ..BodySample::default() };
        for _ in 0..50 {
            plan.claim(&mut claim, body.footprint(TICK_S, |_| 0.0));
            body.position_m += velocity_m_s * TICK_S;
            for by_m in spread(8, 2.0 * radius_m) {
                prop_assert!(plan.is_claimed(PatchKey::at(&layout, body.position_m.xz() + by_m).unwrap()));
            }
        }
        plan.claim(&mut claim, Region::NOWHERE);
        prop_assert_eq!(claimed_count(&mut plan), 0);
    }
}

fn claimed_count(plan: &mut PatchPlan) -> usize {
    let chunks = std::collections::BTreeSet::<ChunkKey>::from_iter(plan.take_changed());
    chunks.iter().flat_map(|&it| plan.claimed_in(it)).count()
}

#[test]
fn a_body_that_trembles_on_a_border_changes_nothing() {
    let (mut plan, mut claim) = (
        PatchPlan::new(ChunkLayout::default()),
        PatchClaim::default(),
    );
    for tick in 0..9 {
        let centre_m = DVec2::splat(3.0 + if tick % 2 == 0 { -0.1 } else { 0.1 });
        plan.claim(&mut claim, Region::around(centre_m, DVec2::splat(3.0)));
        assert_eq!(plan.take_changed().is_empty(), tick > 0);
    }
}

#[test]
fn absurd_bodies_make_little_work_or_none() {
    for (position_m, speed_m_s, radius_m, most) in [
        (1e300, 0.0, 1.0, 0),
        (f64::NAN, 0.0, 1.0, 0),
        (0.0, 1e30, 1.0, 25),
        (0.0, 0.0, 1e30, 1300),
    ] {
        let body = BodySample {
            position_m: DVec3::X * position_m,
            velocity_m_s: DVec3::new(speed_m_s, 0.0, speed_m_s),
            radius_m,
            is_dynamic: true,
        };
        let mut plan = PatchPlan::new(ChunkLayout::default());
        plan.claim(&mut PatchClaim::default(), body.footprint(TICK_S, |_| 0.0));
        assert!(claimed_count(&mut plan) <= most);
    }
}
