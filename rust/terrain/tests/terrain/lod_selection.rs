//! Which chunks the cameras want split.

use std::collections::HashSet;

use backroads_terrain::{
    ChunkKey, ChunkLayout, ChunkSizes, FieldOfView, Ground, LodSelection, Viewer,
};
use glam::{DVec2, DVec3};
use proptest::prelude::*;

use crate::{cases, ground_of, rugged_layer};

fn viewer(position_m: [f64; 3]) -> Viewer {
    Viewer {
        position_m: position_m.into(),
        range_m: f64::INFINITY,
    }
}

fn leaves(ground: &Ground, layout: &ChunkLayout, viewers: &[Viewer]) -> HashSet<ChunkKey> {
    let mut selection = LodSelection::default();
    selection.update(ground, layout, viewers);
    selection.leaves().collect()
}

fn flat_leaves(position_m: [f64; 3]) -> HashSet<ChunkKey> {
    leaves(
        &Ground::default(),
        &ChunkLayout::default(),
        &[viewer(position_m)],
    )
}

fn count_at(leaves: &HashSet<ChunkKey>, depth: u8) -> usize {
    leaves.iter().filter(|key| key.depth == depth).count()
}

/// Fails if two of the chunks share an edge and differ by more than a level.
pub fn assert_balanced(chunks: &HashSet<ChunkKey>) {
    for neighbour in chunks.iter().flat_map(|key| key.neighbours()) {
        let mut too_coarse = std::iter::successors(Some(neighbour), |key| key.parent()).skip(2);
        assert!(
            !too_coarse.any(|key| chunks.contains(&key)),
            "at {neighbour:?}"
        );
    }
}

#[test]
fn the_smallest_chunk_is_sixteen_halvings_of_10_000_km() {
    let layout = ChunkLayout::default();
    assert_eq!(layout.max_depth(), 16);
    assert_eq!(
        [layout.size_m(16), layout.quad_m(16)],
        [152.587890625, 3.0517578125]
    );
}

#[test]
fn flat_ground_splits_into_the_expected_numbers_of_leaves() {
    for (camera_m, total, deepest) in [
        ([0.0, 0.0, 0.0], 520, 48),
        ([1000.0, 0.0, 2000.0], 415, 32),
        ([4.9e6, 0.0, -4.9e6], 283, 32),
    ] {
        let leaves = flat_leaves(camera_m);
        assert_eq!((leaves.len(), count_at(&leaves, 16)), (total, deepest));
    }
}

#[test]
fn a_far_plane_of_100_km_reaches_221_leaves() {
    let distance_m = |&key: &ChunkKey| {
        ChunkLayout::default()
            .region(key)
            .distance_m(DVec2::new(1e3, 2e3))
    };
    let leaves = flat_leaves([1000.0, 0.0, 2000.0]);
    assert_eq!(
        leaves.iter().filter(|key| distance_m(key) <= 1e5).count(),
        221
    );
}

#[test]
fn a_high_camera_splits_less() {
    let leaves = flat_leaves([1000.0, 1e4, 2000.0]);
    assert_eq!(
        (leaves.len(), leaves.iter().map(|key| key.depth).max()),
        (280, Some(11))
    );
    assert_eq!(flat_leaves([0.0, 2e7, 0.0]).len(), 1);
}

#[test]
fn a_small_world_splits_down_to_its_chunk_size() {
    let layout = ChunkLayout::new(ChunkSizes {
        main_chunk_size_m: 1024.0,
        chunk_size_m: 128.0,
        ..ChunkSizes::default()
    });
    let leaves = leaves(
        &Ground::default(),
        &layout.unwrap(),
        &[viewer([100.0, 0.0, 300.0])],
    );
    assert_eq!(
        (leaves.len(), count_at(&leaves, 2), count_at(&leaves, 3)),
        (34, 10, 24)
    );
}

#[test]
fn a_chunk_merges_only_a_tenth_beyond_where_it_split() {
    let mut selection = LodSelection::default();
    let is_split = |height_m: f64| {
        let viewers = [viewer([0.0, height_m * 1.6e7, 0.0])];
        selection.update(&Ground::default(), &ChunkLayout::default(), &viewers);
        selection.split().contains(&ChunkKey::ROOT)
    };
    assert_eq!(
        [1.01, 1.0, 1.09, 1.11, 1.09].map(is_split),
        [false, true, true, false, false]
    );
}

#[test]
fn two_cameras_each_get_what_they_would_alone() {
    let (here, there) = ([0.0; 3], [5e4, 0.0, 0.0]);
    let both = leaves(
        &Ground::default(),
        &ChunkLayout::default(),
        &[viewer(here), viewer(there)],
    );
    let mut smallest = flat_leaves(here).into_iter().chain(flat_leaves(there));
    assert!(smallest.all(|key| key.depth < 16 || both.contains(&key)));
}

#[test]
fn sizes_that_make_no_chunks_or_too_many_are_refused() {
    let edits: [crate::Edit<ChunkSizes>; 5] = [
        ("detail", |it| it.detail = 0),
        ("detail", |it| it.detail = 100_000),
        ("chunk_size", |it| it.chunk_size_m = 0.0),
        ("main_chunk_size", |it| it.main_chunk_size_m = f64::NAN),
        ("split_factor", |it| it.split_factor = 1e9),
    ];
    for (name, edit) in edits {
        let mut settings = ChunkSizes::default();
        edit(&mut settings);
        assert_eq!(ChunkLayout::new(settings).unwrap_err().name, name);
    }
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn neighbours_differ_by_one_level_at_most_on_any_hills(
        x_m in -6e6..6e6, z_m in -6e6..6e6, above_m in 0.0..500.0, split_factor in 1.0..2.0,
    ) {
        let ground = ground_of([rugged_layer()]);
        let layout = ChunkLayout::new(ChunkSizes { split_factor, ..ChunkSizes::default() });
        let y_m = ground.height_m(DVec2::new(x_m, z_m)) + above_m;
        let viewers = [viewer(DVec3::new(x_m, y_m, z_m).into())];
        assert_balanced(&leaves(&ground, &layout.unwrap(), &viewers));
    }
}

#[test]
fn a_square_view_of_90_degrees_reaches_the_corner_of_a_cube() {
    for field in [FieldOfView::Degrees(90.0), FieldOfView::Metres(200.0)] {
        crate::assert_near(field.range_m(100.0, 2f64.sqrt()), 100.0 * 3f64.sqrt(), 1e-9);
    }
}
