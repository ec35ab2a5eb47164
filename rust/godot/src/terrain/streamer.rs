//! Builds the chunks that the tree asks for, and keeps their nodes.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use backroads_base::WorldPosition;
use backroads_jobs::Priority;
use backroads_terrain::{
    ChunkChange, ChunkJob, ChunkKey, ChunkLayout, ChunkShape, ChunkStreams, ChunkTree, Region,
    Viewer,
};
use godot::prelude::*;

use super::adopt;
use super::chunk::ChunkView;
use super::look::{Look, LookSettings};
use super::snapshot::Snapshot;
use crate::compat::saved_surface::Indices;
use crate::support::signal;

/// Engines share the pool and need their jobs within a tick, so the queue stays short.
const JOBS_PER_WORKER: usize = 3;
/// No further mesh is attached in a frame that has spent this long. One takes about half as long.
const FRAME_BUDGET: Duration = Duration::from_micros(150);
/// The same until the first load, when nobody is driving yet.
const LOADING_FRAME_BUDGET: Duration = Duration::from_millis(8);

/// What one frame's update needs.
pub struct Frame<'a> {
    pub snapshot: &'a Snapshot,
    pub look: LookSettings,
    /// `None` while updates are paused.
    pub viewers: Option<&'a [Viewer]>,
    pub origin_m: WorldPosition,
    pub morph_step: f64,
    pub has_skirts: bool,
    pub is_loading: bool,
}

pub struct Streamer {
    tree: ChunkTree,
    /// What the chunks are built from.
    snapshot: Snapshot,
    has_skirts: bool,
    indices: Indices,
    views: HashMap<ChunkKey, ChunkView>,
    look: Look,
    origin_m: WorldPosition,
    results: (Sender<Built>, Receiver<Built>),
    running_count: usize,
}

type Built = (ChunkJob, ChunkStreams);

impl Streamer {
    pub fn new(snapshot: &Snapshot) -> Self {
        Self {
            tree: ChunkTree::new(snapshot.layout),
            snapshot: snapshot.clone(),
            has_skirts: true,
            indices: indices(&snapshot.layout, true),
            views: HashMap::new(),
            look: Look::new(),
            origin_m: WorldPosition::ZERO,
            results: channel(),
            running_count: 0,
        }
    }

    pub fn tree(&self) -> &ChunkTree {
        &self.tree
    }

    pub fn chunks(&self) -> impl Iterator<Item = &ChunkView> {
        self.views.values().filter(|view| !view.is_lost())
    }

    pub fn update(&mut self, terrain: &mut Gd<Node3D>, frame: Frame) {
        let started = Instant::now();
        self.follow_origin(frame.origin_m);
        if self.look.set(frame.look) {
            self.look.feed_shaders(self.origin_m);
            for view in self.views.values_mut().filter(|view| !view.is_lost()) {
                view.dress(&self.look);
            }
        }
        let Some(viewers) = frame.viewers else { return };
        self.follow_settings(terrain, frame.snapshot, frame.has_skirts);

        let budget = if frame.is_loading {
            LOADING_FRAME_BUDGET
        } else {
            FRAME_BUDGET
        };
        while let Ok((job, shape)) = self.results.1.try_recv() {
            self.running_count -= 1;
            if self.attach(terrain, job, &shape) && started.elapsed() > budget {
                break;
            }
        }
        self.tree
            .update(&self.snapshot.ground, viewers, frame.morph_step);
        while let Some(job) = self.tree.next_hole() {
            let shape = build(&self.snapshot, job);
            self.attach(terrain, job, &shape);
        }
        self.apply_changes(terrain);
        self.start_jobs();
    }

    pub fn follow_origin(&mut self, origin_m: WorldPosition) {
        if std::mem::replace(&mut self.origin_m, origin_m) != origin_m {
            self.look.feed_shaders(origin_m);
            for view in self.views.values_mut().filter(|view| !view.is_lost()) {
                view.place(origin_m);
            }
        }
    }

    fn follow_settings(&mut self, terrain: &mut Gd<Node3D>, snapshot: &Snapshot, has_skirts: bool) {
        if (snapshot.layout, has_skirts) != (self.snapshot.layout, self.has_skirts) {
            self.indices = indices(&snapshot.layout, has_skirts);
        }
        if snapshot.layout != self.snapshot.layout {
            self.views
                .drain()
                .for_each(|(_, view)| remove(terrain, view));
            self.tree = ChunkTree::new(snapshot.layout);
            // The old tree's tickets would pass for the new one's.
            (self.results, self.running_count) = (channel(), 0);
        }
        for region in snapshot.ground.changes_from(&self.snapshot.ground) {
            self.tree.invalidate(region);
        }
        let [roads, old_roads] = [snapshot, &self.snapshot].map(|it| it.ground.earthworks());
        self.tree.follow_roads(&roads.changes_from(old_roads));
        if std::mem::replace(&mut self.has_skirts, has_skirts) != has_skirts {
            self.tree.invalidate(Region::EVERYWHERE);
        }
        self.snapshot = snapshot.clone();
    }

    /// Returns whether the chunk was still wanted.
    fn attach(&mut self, terrain: &mut Gd<Node3D>, job: ChunkJob, shape: &ChunkStreams) -> bool {
        if !self.tree.accept(job) {
            return false;
        }
        let mut view = ChunkView::new(&self.snapshot.layout, job.key, shape, &self.indices);
        // A rebuilt chunk is a new node, so that scripts scatter on the new ground.
        if let Some(old) = self.views.remove(&job.key) {
            view.draw(old.morph());
            remove(terrain, old);
        }
        view.place(self.origin_m);
        view.dress(&self.look);
        adopt(terrain, view.node.clone().upcast());
        signal::emit_later(terrain, "chunk_added", vslice![view.node]);
        self.views.insert(job.key, view);
        true
    }

    fn apply_changes(&mut self, terrain: &mut Gd<Node3D>) {
        for (key, change) in self.tree.changes() {
            let morph = match change {
                ChunkChange::Show(morph) => Some(morph),
                ChunkChange::Hide => None,
                ChunkChange::Remove => {
                    self.views
                        .remove(&key)
                        .into_iter()
                        .for_each(|view| remove(terrain, view));
                    continue;
                }
            };
            if let Some(view) = self.views.get_mut(&key).filter(|view| !view.is_lost()) {
                view.draw(morph);
            }
        }
    }

    fn start_jobs(&mut self) {
        while self.running_count < JOBS_PER_WORKER * backroads_jobs::worker_count() {
            let Some(job) = self.tree.next_job() else {
                return;
            };
            let snapshot = self.snapshot.clone();
            let results = self.results.0.clone();
            self.running_count += 1;
            // Sending fails only if the terrain has gone.
            backroads_jobs::spawn(Priority::Background, move || {
                drop(results.send((job, build(&snapshot, job))))
            });
        }
    }
}

fn indices(layout: &ChunkLayout, has_skirts: bool) -> Indices {
    let indices = ChunkShape::indices(layout, has_skirts);
    Indices::new(&indices, ChunkShape::vertex_count(layout))
}

fn build(snapshot: &Snapshot, job: ChunkJob) -> ChunkStreams {
    ChunkShape::build(&snapshot.ground, &snapshot.layout, job.key).streams()
}

fn remove(terrain: &Gd<Node3D>, mut view: ChunkView) {
    if !view.is_lost() {
        signal::emit_later(terrain, "chunk_removed", vslice![view.node]);
        view.draw(None);
        view.node.queue_free();
    }
}
