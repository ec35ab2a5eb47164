//! Builds the chunks that the quad tree asks for, on the workers.

use std::time::{Duration, Instant};

use backroads_jobs::TaskSet;

use crate::{
    ChunkChange, ChunkJob, ChunkKey, ChunkShape, ChunkStreams, ChunkTree, Region, TerrainSnapshot,
    Viewer,
};

/// A short queue keeps the most pressing chunks at its front as the cameras move.
const JOBS_PER_WORKER: usize = 3;
/// No further mesh is handed over in a frame that has spent this long. One takes about half that.
const FRAME_BUDGET: Duration = Duration::from_micros(150);
/// The same until the first load, when nobody is driving yet.
const LOADING_FRAME_BUDGET: Duration = Duration::from_millis(8);

/// What one frame's update needs.
pub struct StreamingFrame<'a> {
    /// The terrain as it is now.
    pub snapshot: &'a TerrainSnapshot,
    /// The cameras.
    pub viewers: &'a [Viewer],
    /// How far a morph advances, out of 1.
    pub morph_step: f64,
    /// Whether the chunks are drawn with their skirts. A change rebuilds them all.
    pub has_skirts: bool,
    /// Whether the game still waits for its first ground.
    pub is_loading: bool,
}

/// What the caller must do to its meshes.
pub enum ChunkEvent {
    /// Keep this mesh. It is hidden if the chunk is new, and otherwise takes the old one's place.
    Built(ChunkKey, ChunkStreams),
    /// Show, hide or free a chunk.
    Changed(ChunkKey, ChunkChange),
    /// Use these triangles, over so many vertices, for every mesh from now on. It precedes the first.
    Triangles(Vec<u32>, usize),
    /// Free every chunk.
    Cleared,
}

/// Keeps the chunks in step with the cameras and the ground.
pub struct ChunkStreamer {
    tree: ChunkTree,
    /// What the chunks are built from.
    snapshot: TerrainSnapshot,
    /// `None` until the triangles have been handed over.
    has_skirts: Option<bool>,
    jobs: TaskSet<(ChunkJob, ChunkStreams)>,
}

impl ChunkStreamer {
    /// One with nothing built.
    pub fn new(snapshot: &TerrainSnapshot) -> Self {
        Self {
            tree: ChunkTree::new(snapshot.layout),
            snapshot: snapshot.clone(),
            has_skirts: None,
            jobs: TaskSet::default(),
        }
    }

    /// For its progress.
    pub fn tree(&self) -> &ChunkTree {
        &self.tree
    }

    /// Does one frame's work. The time that `apply` takes counts against the frame's budget.
    pub fn update(&mut self, frame: &StreamingFrame, mut apply: impl FnMut(ChunkEvent)) {
        let started = Instant::now();
        if frame.snapshot.layout != self.snapshot.layout {
            *self = Self::new(frame.snapshot);
            apply(ChunkEvent::Cleared);
        }
        if self.has_skirts.replace(frame.has_skirts) != Some(frame.has_skirts) {
            let layout = &frame.snapshot.layout;
            let indices = ChunkShape::indices(layout, frame.has_skirts);
            apply(ChunkEvent::Triangles(
                indices,
                ChunkShape::vertex_count(layout),
            ));
            self.tree.invalidate(Region::EVERYWHERE);
        }
        self.follow_edits(frame.snapshot);

        let budget = match frame.is_loading {
            true => LOADING_FRAME_BUDGET,
            false => FRAME_BUDGET,
        };
        while let Some((job, streams)) = self.jobs.poll() {
            if self.tree.accept(job) {
                apply(ChunkEvent::Built(job.key, streams));
                if started.elapsed() > budget {
                    break;
                }
            }
        }
        (self.tree).update(&self.snapshot.ground, frame.viewers, frame.morph_step);
        while let Some(job) = self.tree.next_hole() {
            self.tree.accept(job);
            apply(ChunkEvent::Built(job.key, build(&self.snapshot, job)));
        }
        for (key, change) in self.tree.changes() {
            apply(ChunkEvent::Changed(key, change));
        }
        self.start_jobs();
    }

    fn follow_edits(&mut self, snapshot: &TerrainSnapshot) {
        let (ground, old_ground) = (&snapshot.ground, &self.snapshot.ground);
        for region in ground.changes_from(old_ground) {
            self.tree.invalidate(region);
        }
        let road_changes = ground.earthworks().changes_from(old_ground.earthworks());
        self.tree.follow_roads(&road_changes);
        self.snapshot = snapshot.clone();
    }

    fn start_jobs(&mut self) {
        while self.jobs.len() < JOBS_PER_WORKER * backroads_jobs::worker_count()
            && let Some(job) = self.tree.next_job()
        {
            let snapshot = self.snapshot.clone();
            self.jobs.spawn(move || (job, build(&snapshot, job)));
        }
    }
}

fn build(snapshot: &TerrainSnapshot, job: ChunkJob) -> ChunkStreams {
    ChunkShape::build(&snapshot.ground, &snapshot.layout, job.key).streams()
}
