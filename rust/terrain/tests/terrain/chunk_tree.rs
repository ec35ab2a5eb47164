//! The quad tree as it is built and drawn.

use std::collections::{HashMap, HashSet, VecDeque};

use backroads_terrain::{
    ChunkChange, ChunkJob, ChunkKey, ChunkLayout, ChunkTree, Ground, Land, Region, Viewer,
};
use glam::{DVec2, DVec3, Vec3Swizzles};
use proptest::prelude::*;

use crate::lod_selection::assert_balanced;
use crate::{cases, ground_of};

const MORPH_STEP: f64 = 1.0 / 36.0;

/// Plays the node's part, with workers that finish a set number of jobs a frame.
struct Scene {
    ground: Ground,
    tree: ChunkTree,
    viewer: Viewer,
    running: VecDeque<ChunkJob>,
    built: HashSet<ChunkKey>,
    morphs: HashMap<ChunkKey, f64>,
    build_count: usize,
    hole_count: usize,
}

impl Scene {
    fn loaded(range_m: f64) -> Self {
        let mut scene = Self {
            ground: ground_of(Land::Countryside.layers()),
            tree: ChunkTree::new(ChunkLayout::default()),
            viewer: Viewer {
                position_m: DVec3::ZERO,
                range_m,
            },
            running: VecDeque::new(),
            built: HashSet::new(),
            morphs: HashMap::new(),
            build_count: 0,
            hole_count: 0,
        };
        scene.settle();
        (scene.build_count, scene.hole_count) = (0, 0);
        scene
    }

    fn settle(&mut self) {
        let is_settled = |_| {
            self.frame(DVec2::ZERO, 6);
            self.tree.is_settled()
        };
        assert!((0..1000).any(is_settled), "the tree never settles");
    }

    fn frame(&mut self, travel_m: DVec2, finished_count: usize) {
        let point_m = self.viewer.position_m.xz() + travel_m;
        let height_m = self.ground.height_m(point_m) + 2.0;
        self.viewer.position_m = DVec3::new(point_m.x, height_m, point_m.y);
        for _ in 0..finished_count {
            if let Some(job) = self.running.pop_front() {
                self.finish(job);
            }
        }
        self.tree.update(&self.ground, &[self.viewer], MORPH_STEP);
        while let Some(job) = self.tree.next_hole() {
            self.hole_count += 1;
            self.finish(job);
        }
        for (key, change) in self.tree.changes() {
            assert!(self.built.contains(&key));
            self.morphs.remove(&key);
            match change {
                ChunkChange::Show(morph) => self.morphs.extend([(key, morph)]),
                ChunkChange::Hide => {}
                ChunkChange::Remove => assert!(self.built.remove(&key)),
            }
        }
        let free_count = 6 - self.running.len();
        self.running
            .extend(std::iter::from_fn(|| self.tree.next_job()).take(free_count));
    }

    fn finish(&mut self, job: ChunkJob) {
        if self.tree.accept(job) {
            self.built.insert(job.key);
            self.build_count += 1;
        }
    }

    fn distance_m(&self, key: ChunkKey) -> f64 {
        ChunkLayout::default()
            .region(key)
            .distance_m(self.viewer.position_m.xz())
    }

    fn assert_covered_once(&self) {
        let mut to_visit = vec![ChunkKey::ROOT];
        while let Some(key) = to_visit.pop() {
            if !self.morphs.contains_key(&key) && self.distance_m(key) <= self.viewer.range_m {
                assert!(key.depth < 16, "nothing covers {key:?}");
                to_visit.extend(key.children());
            }
        }
        for key in self.morphs.keys() {
            let mut above = std::iter::successors(key.parent(), |key| key.parent());
            assert!(
                !above.any(|up| self.morphs.contains_key(&up)),
                "{key:?} is covered twice"
            );
        }
    }

    /// The level that each drawn chunk looks like, with a fraction while it morphs.
    fn looks(&self) -> HashMap<ChunkKey, f64> {
        let look = |(&key, morph): (&ChunkKey, &f64)| (key, f64::from(key.depth) - morph);
        self.morphs.iter().map(look).collect()
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn every_frame_of_any_flight_covers_the_ground_in_range_once(
        range_m in 300.0..1e5,
        legs in prop::collection::vec((0.0..6.3, -1.0..4.5, 0usize..7), 12),
    ) {
        let mut scene = Scene::loaded(range_m);
        for (heading_rad, magnitude, finished_count) in legs {
            for _ in 0..40 {
                scene.frame(DVec2::from_angle(heading_rad) * 10f64.powf(magnitude), finished_count);
                scene.assert_covered_once();
                assert_balanced(&scene.morphs.keys().copied().collect());
            }
        }
        scene.settle();
        prop_assert!(scene.built.iter().all(|&key| scene.distance_m(key) <= 1.25 * range_m));
    }
}

#[test]
fn nothing_pops_or_waits_on_the_main_thread_at_100_metres_a_second() {
    let mut scene = Scene::loaded(3e4);
    let mut before = scene.looks();
    for _ in 0..3000 {
        scene.frame(DVec2::new(0.8, -0.6) * 100.0 / 60.0, 1);
        let after = scene.looks();
        for (key, look) in &after {
            let relatives = [*key].into_iter().chain(key.parent()).chain(key.children());
            for earlier in relatives.filter_map(|key| before.get(&key)) {
                assert!((look - earlier).abs() <= MORPH_STEP + 1e-9, "{key:?} pops");
            }
        }
        before = after;
    }
    assert!(scene.build_count > 200);
    assert_eq!(scene.hole_count, 0);
}

#[test]
fn the_chunk_count_stays_level_over_1000_km() {
    let mut scene = Scene::loaded(1e5);
    let first_count = scene.built.len();
    for _ in 0..10_000 {
        scene.frame(DVec2::new(80.0, -60.0), 6);
        assert!(scene.built.len() < first_count * 5 / 4);
    }
}

#[test]
fn a_teleport_reaches_full_detail_within_three_seconds() {
    let mut scene = Scene::loaded(1e5);
    scene.frame(DVec2::new(4.9e6, -4.9e6), 6);
    assert!(scene.tree.progress() < 0.2);
    (0..180).for_each(|_| scene.frame(DVec2::ZERO, 6));
    assert_eq!(scene.tree.progress(), 1.0);
}

#[test]
fn the_ground_under_the_camera_is_built_first() {
    let mut scene = Scene::loaded(1e5);
    scene.frame(DVec2::new(3e6, 1e6), 0);
    assert!(
        scene
            .running
            .iter()
            .all(|job| scene.distance_m(job.key) == 0.0)
    );
    assert_eq!(scene.running.len(), 6);
}

#[test]
fn an_edit_rebuilds_only_the_chunks_near_it_and_drops_what_was_being_built() {
    let mut scene = Scene::loaded(1e5);
    let edit = Region::around(DVec2::new(220.0, 220.0), DVec2::ONE);
    scene.tree.invalidate(edit);
    scene.frame(DVec2::ZERO, 0);
    let stale = scene.running[0];
    scene.tree.invalidate(edit);
    assert!(!scene.tree.accept(stale));
    scene.assert_covered_once();
    scene.settle();
    // The edit is by the corner of the four coarse chunks at each level that meet at zero.
    assert!(
        (17..=4 * 17).contains(&scene.build_count),
        "{}",
        scene.build_count
    );
    assert!(scene.built.len() > 300);
}

#[test]
fn a_frame_allocates_nothing_once_the_tree_has_grown() {
    let mut scene = Scene::loaded(1e5);
    scene.frame(DVec2::ZERO, 6);
    assert_no_alloc::assert_no_alloc(|| {
        scene
            .tree
            .update(&scene.ground, &[scene.viewer], MORPH_STEP);
        assert_eq!(scene.tree.changes().count(), 0);
    });
}
