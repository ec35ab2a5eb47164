//! The quad tree as it is drawn, on its way to what the cameras want.
//!
//! A split chunk keeps its mesh, so a merge waits for nothing. A chunk opens only once its
//! children are built and its neighbours have finished morphing, so the drawn chunks always cover
//! the ground once, and no seam ever joins more than two neighbouring levels.

use glam::Vec3Swizzles;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::earthworks::EarthworksChange;
use crate::lod_selection::is_in_range;
use crate::{ChunkKey, ChunkLayout, Ground, LodSelection, Region, Viewer};

/// Chunks are built this far beyond the viewers' range, to be ready when they come into it.
const BUILD_RANGE: f64 = 1.1;
const KEEP_RANGE: f64 = 1.25;
/// With this many splits or merges waiting, the camera has jumped, and nothing morphs.
const JUMP_BACKLOG: usize = 32;
/// Scripts scatter trees on chunks up to this size, and must hear of a road that is too far to see.
const SCATTERED_SIZE_M: f64 = 5000.0;
/// An outdated chunk that is not drawn waits as if it were this many of its sides further off.
const HIDDEN_DELAY: f64 = 4.0;

/// A chunk to build. Hand it back to [`ChunkTree::accept`] with the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkJob {
    /// The chunk.
    pub key: ChunkKey,
    ticket: u64,
}

/// What the caller must do to a chunk that it has built.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChunkChange {
    /// Draw it, this far from its own shape (0) towards its parent's (1).
    Show(f64),
    /// Keep it, but do not draw it.
    Hide,
    /// Free it.
    Remove,
}

#[derive(Debug)]
struct BuiltChunk {
    is_stale: bool,
    last_change: ChunkChange,
}

/// Decides what to build, draw and free.
#[derive(Debug)]
pub struct ChunkTree {
    layout: ChunkLayout,
    selection: LodSelection,
    /// Chunks whose children are drawn in their place, with those children's morph.
    open: FxHashMap<ChunkKey, f64>,
    built: FxHashMap<ChunkKey, BuiltChunk>,
    building: FxHashMap<ChunkKey, u64>,
    /// Those being built whose roads have changed since.
    overtaken: FxHashSet<ChunkKey>,
    next_ticket: u64,
    /// Chunks to build, the most pressing last.
    queue: Vec<(f64, ChunkKey)>,
    holes: Vec<ChunkKey>,
    changes: Vec<(ChunkKey, ChunkChange)>,
    progress: f64,
    /// From the start, or a jump, until all that is wanted is drawn.
    is_catching_up: bool,
    is_settled: bool,
    keys: Vec<ChunkKey>,
    held_open: FxHashSet<ChunkKey>,
}

impl ChunkTree {
    /// A tree with nothing built.
    pub fn new(layout: ChunkLayout) -> Self {
        Self {
            layout,
            selection: LodSelection::default(),
            open: FxHashMap::default(),
            built: FxHashMap::default(),
            building: FxHashMap::default(),
            overtaken: FxHashSet::default(),
            next_ticket: 0,
            queue: Vec::new(),
            holes: Vec::new(),
            changes: Vec::new(),
            progress: 0.0,
            is_catching_up: true,
            is_settled: false,
            keys: Vec::new(),
            held_open: FxHashSet::default(),
        }
    }

    /// Follows the viewers for one frame, in which a morph advances by `morph_step` of 1.
    /// Next, build [`ChunkTree::next_hole`]s at once, then apply [`ChunkTree::changes`].
    pub fn update(&mut self, ground: &Ground, viewers: &[Viewer], morph_step: f64) {
        self.selection.update(ground, &self.layout, viewers);
        self.open_ready_chunks(viewers, morph_step);
        self.morph_and_close(viewers, morph_step);
        self.drop_unwanted(viewers);
        self.list_work(viewers);
    }

    /// A chunk in sight that nothing covers, as after a teleport. It cannot wait for a worker.
    pub fn next_hole(&mut self) -> Option<ChunkJob> {
        self.holes.pop().map(|key| self.start(key))
    }

    /// The most pressing chunk to build: the nearest for its size.
    pub fn next_job(&mut self) -> Option<ChunkJob> {
        self.queue.pop().map(|(_, key)| self.start(key))
    }

    /// Whether a finished job's mesh is still wanted. If so it counts as built, and hidden if new.
    pub fn accept(&mut self, job: ChunkJob) -> bool {
        if self.building.get(&job.key) != Some(&job.ticket) {
            return false;
        }
        self.building.remove(&job.key);
        let built = self.built.entry(job.key).or_insert(BuiltChunk {
            is_stale: false,
            last_change: ChunkChange::Hide,
        });
        built.is_stale = self.overtaken.remove(&job.key);
        true
    }

    /// What has changed since the last call.
    pub fn changes(&mut self) -> impl Iterator<Item = (ChunkKey, ChunkChange)> {
        for (&key, built) in &mut self.built {
            let morph = match key.parent() {
                _ if self.open.contains_key(&key) => None,
                Some(parent) => self.open.get(&parent).copied(),
                None => Some(0.0),
            };
            let change = morph.map_or(ChunkChange::Hide, ChunkChange::Show);
            if std::mem::replace(&mut built.last_change, change) != change {
                self.changes.push((key, change));
            }
        }
        self.changes.drain(..)
    }

    /// Has the chunks that read any of `region` built again. They are drawn as they are till then.
    pub fn invalidate(&mut self, region: Region) {
        let layout = self.layout;
        // A chunk samples its parent's level up to three of its own quads outside itself.
        let reads = |key: &ChunkKey| {
            let margin_m = 3.0 * layout.quad_m(key.depth);
            layout.region(*key).grown(margin_m).overlaps(region)
        };
        for (key, built) in &mut self.built {
            built.is_stale |= reads(key);
        }
        self.building.retain(|key, _| !reads(key));
        self.selection.forget_heights();
        self.is_settled = false;
    }

    /// Has the chunks that roads have come to or left built again. Jobs under way still count, and
    /// are then repeated: otherwise none would ever finish while a road is dragged.
    pub fn follow_roads(&mut self, changes: &[EarthworksChange]) {
        if changes.is_empty() {
            return;
        }
        let layout = self.layout;
        let reads = |key: &ChunkKey| {
            // Its parent's level, pressed by the triangles beyond, with that level's wider verges.
            let read = layout.region(*key).grown(7.0 * layout.quad_m(key.depth));
            let is_scattered = layout.size_m(key.depth) <= SCATTERED_SIZE_M;
            // Its skirt follows the next finer level.
            let nearest_m = layout.nearest_view_m(key.depth + 1);
            let matters = |change: &EarthworksChange| is_scattered || change.sight_m >= nearest_m;
            (changes.iter()).any(|change| change.region.overlaps(read) && matters(change))
        };
        for (key, built) in &mut self.built {
            built.is_stale = built.is_stale || reads(key);
        }
        self.overtaken
            .extend(self.building.keys().copied().filter(reads));
        self.selection.forget_heights();
        self.is_settled = false;
    }

    /// The share of the wanted chunks that are built, from 0 to 1. It is 1 only once they are drawn.
    pub fn progress(&self) -> f64 {
        self.progress
    }

    /// Whether everything wanted is built and drawn, with no morph under way.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    fn start(&mut self, key: ChunkKey) -> ChunkJob {
        self.next_ticket += 1;
        self.overtaken.remove(&key);
        self.building.insert(key, self.next_ticket);
        ChunkJob {
            key,
            ticket: self.next_ticket,
        }
    }

    fn open_ready_chunks(&mut self, viewers: &[Viewer], morph_step: f64) {
        let waiting = self.selection.split().iter();
        self.keys.clear();
        self.keys
            .extend(waiting.filter(|key| !self.open.contains_key(key)));
        self.keys.sort_unstable();
        self.is_catching_up |= self.keys.len() >= JUMP_BACKLOG;
        let morphs = !self.is_catching_up && morph_step < 1.0;
        for &key in &self.keys {
            let is_supported = key
                .supports()
                .all(|support| self.open.get(&support) == Some(&0.0));
            let is_ready = |child: &ChunkKey| {
                self.built.contains_key(child) || !is_in_range(&self.layout, *child, viewers, 1.0)
            };
            if is_supported && key.children().iter().all(is_ready) {
                // This frame's step is still to be taken off.
                let morph = if morphs { 1.0 + morph_step } else { 0.0 };
                self.open.insert(key, morph);
            }
        }
    }

    fn morph_and_close(&mut self, viewers: &[Viewer], morph_step: f64) {
        let wanted = self.selection.split();
        self.held_open.clear();
        self.held_open
            .extend(self.open.keys().flat_map(|key| key.supports()));
        let backlog = self.open.keys().filter(|key| !wanted.contains(key)).count();
        let closing_step = if backlog < JUMP_BACKLOG {
            morph_step
        } else {
            1.0
        };
        self.open.retain(|key, morph| {
            if wanted.contains(key) || self.held_open.contains(key) {
                *morph = (*morph - morph_step).clamp(0.0, 1.0);
                return true;
            }
            *morph += closing_step;
            *morph < 1.0 && is_in_range(&self.layout, *key, viewers, 1.0)
        });
    }

    fn drop_unwanted(&mut self, viewers: &[Viewer]) {
        let is_split = |key| self.selection.split().contains(&key) || self.open.contains_key(&key);
        let is_wanted = |key: &ChunkKey| {
            key.parent().is_none_or(is_split)
                && is_in_range(&self.layout, *key, viewers, KEEP_RANGE)
        };
        self.building.retain(|key, _| is_wanted(key));
        self.overtaken.retain(|key| self.building.contains_key(key));
        let dropped = self.built.extract_if(|key, _| !is_wanted(key));
        self.changes
            .extend(dropped.map(|(key, _)| (key, ChunkChange::Remove)));
    }

    fn list_work(&mut self, viewers: &[Viewer]) {
        self.queue.clear();
        self.holes.clear();
        let wanted = self.selection.split();
        let closing = self.open.keys().filter(|key| !wanted.contains(key));
        let chunks = wanted.iter().chain(closing).flat_map(|key| key.children());
        let (mut wanted_count, mut ready_count) = (0u32, 0u32);
        for key in chunks.chain([ChunkKey::ROOT]) {
            if !is_in_range(&self.layout, key, viewers, BUILD_RANGE) {
                continue;
            }
            wanted_count += 1;
            let built = self.built.get(&key);
            let is_drawn = || {
                let is_reached = key.parent().is_none_or(|up| self.open.contains_key(&up));
                is_reached && !self.open.contains_key(&key)
            };
            if built.is_some_and(|built| !built.is_stale) {
                ready_count += 1;
            } else if built.is_none() && is_drawn() && is_in_range(&self.layout, key, viewers, 1.0)
            {
                self.holes.push(key);
            } else if !self.building.contains_key(&key) {
                let region = self.layout.region(key);
                let distances_m = viewers.iter().map(|v| region.distance_m(v.position_m.xz()));
                let distance_m = distances_m.fold(f64::INFINITY, f64::min);
                let delay = HIDDEN_DELAY * f64::from(built.is_some() && !is_drawn());
                self.queue
                    .push((distance_m / self.layout.size_m(key.depth) + delay, key));
            }
        }
        self.queue
            .sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));

        let is_complete =
            ready_count == wanted_count && wanted.iter().all(|key| self.open.contains_key(key));
        self.progress = if is_complete {
            1.0
        } else {
            f64::from(ready_count) / f64::from(wanted_count + 1)
        };
        self.is_catching_up &= !is_complete;
        self.is_settled = is_complete
            && self.open.len() == wanted.len()
            && self.open.values().all(|&morph| morph == 0.0);
    }
}
