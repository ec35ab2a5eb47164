//! The meshes that the streamer hands over, whenever its workers finish.

use std::collections::BTreeMap;

use backroads_terrain::{
    ChunkChange, ChunkEvent, ChunkKey, ChunkLayout, ChunkShape, ChunkSizes, ChunkStreamer,
    StreamingFrame, TerrainSnapshot, Viewer,
};
use glam::{DVec2, DVec3};

use crate::{plain_with, spread};

/// What a renderer would hold: each chunk's vertices, and whether it is drawn.
struct Scene {
    streamer: ChunkStreamer,
    vertex_count: usize,
    meshes: BTreeMap<ChunkKey, (Vec<u8>, bool)>,
}

fn small_world(detail: i32, discs_m: &[DVec3]) -> TerrainSnapshot {
    let sizes = ChunkSizes {
        main_chunk_size_m: 4000.0,
        detail,
        ..ChunkSizes::default()
    };
    TerrainSnapshot {
        layout: ChunkLayout::new(sizes).unwrap(),
        ..plain_with(discs_m)
    }
}

impl Scene {
    fn new(snapshot: &TerrainSnapshot) -> Self {
        Self {
            streamer: ChunkStreamer::new(snapshot),
            vertex_count: 0,
            meshes: BTreeMap::new(),
        }
    }

    /// Runs a frame, in which the ground must be drawn exactly once. Returns what was built.
    fn step(&mut self, snapshot: &TerrainSnapshot) -> Vec<ChunkKey> {
        let frame = StreamingFrame {
            snapshot,
            viewers: &[Viewer {
                position_m: DVec3::splat(10.0),
                range_m: 1e4,
            }],
            morph_step: 0.5,
            has_skirts: true,
            is_loading: false,
        };
        let mut built = Vec::new();
        self.streamer.update(&frame, |event| match event {
            ChunkEvent::Built(key, streams) => {
                assert_eq!(streams.vertex_count, self.vertex_count);
                self.meshes.entry(key).or_default().0 = streams.vertices;
                built.push(key);
            }
            ChunkEvent::Changed(key, ChunkChange::Remove) => _ = self.meshes.remove(&key).unwrap(),
            ChunkEvent::Changed(key, change) => {
                self.meshes.get_mut(&key).unwrap().1 = change != ChunkChange::Hide;
            }
            ChunkEvent::Triangles(_, vertex_count) => self.vertex_count = vertex_count,
            ChunkEvent::Cleared => self.meshes.clear(),
        });
        for point_m in spread(20, 3999.0).map(|at_m| at_m + 0.1) {
            let drawn = self.meshes.iter().filter(|(_, (_, is_drawn))| *is_drawn);
            let over = drawn.filter(|(key, _)| snapshot.layout.region(**key).holds(point_m));
            assert_eq!(over.count(), 1, "at {point_m}");
        }
        built
    }

    /// Runs until every mesh is that of `snapshot`. Returns what was built.
    fn settle(&mut self, snapshot: &TerrainSnapshot) -> Vec<ChunkKey> {
        let mut built = self.step(snapshot);
        while !self.streamer.tree().is_settled() {
            std::thread::yield_now();
            built.extend(self.step(snapshot));
        }
        for (&key, (vertices, _)) in &self.meshes {
            let fresh = ChunkShape::build(&snapshot.ground, &snapshot.layout, key);
            assert!(*vertices == fresh.streams().vertices, "{key:?} is stale");
        }
        built
    }
}

#[test]
fn an_edit_rebuilds_the_chunks_near_it_and_an_idle_frame_builds_none() {
    let plain = small_world(8, &[]);
    let mut scene = Scene::new(&plain);
    let all = scene.settle(&plain);
    assert!(scene.step(&small_world(8, &[])).is_empty());

    let edited = small_world(8, &[DVec3::new(60.0, 7.0, 60.0)]);
    let rebuilt = scene.settle(&edited);
    let smallest = edited.layout.smallest_chunk_at(DVec2::splat(60.0));
    assert!(rebuilt.contains(&smallest.unwrap()));
    assert!(rebuilt.len() < all.len() / 3, "{}", rebuilt.len());
}

#[test]
fn jobs_in_flight_during_edits_and_changes_of_layout_leave_no_stale_mesh() {
    let mut scene = Scene::new(&small_world(8, &[]));
    for frame in 0..40 {
        let disc_m = DVec3::new(0.0, f64::from(frame), 0.0);
        scene.step(&small_world(4 + frame / 10, &[disc_m]));
    }
    scene.settle(&small_world(7, &[DVec3::NEG_Y]));
}
