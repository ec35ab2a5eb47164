//! Small colliders for loose bodies. A whole chunk for each crate would cost several times as much.

use std::collections::BTreeMap;

use glam::{DVec2, I64Vec2};

use crate::{ChunkKey, ChunkLayout, Region};

/// A patch has at most this many quads along its side.
const PATCH_QUADS: usize = 9;
/// Bounds the work for a huge body, in patches each way from its middle.
const LARGEST_CLAIM: f64 = 16.0;
/// A body keeps a patch until it is this much further from it than it needs, in quads.
const KEPT_QUADS: f64 = 2.0;

/// A square part of one of the smallest chunks. Keys sort by their chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PatchKey {
    /// The chunk that it is part of.
    pub chunk: ChunkKey,
    /// Its column and row in that chunk.
    pub within: [u8; 2],
}

impl PatchKey {
    /// Every patch of a chunk.
    pub fn all_of(chunk: ChunkKey) -> std::ops::RangeInclusive<Self> {
        let [first, last] = [0, u8::MAX].map(|at| Self {
            chunk,
            within: [at; 2],
        });
        first..=last
    }

    /// The patch that holds a point, unless the point is outside the world.
    pub fn at(layout: &ChunkLayout, point_m: DVec2) -> Option<Self> {
        let claim = PatchClaim::covering(layout, Region::around(point_m, DVec2::ZERO));
        claim.patches(layout).next()
    }

    /// The ground that it covers.
    pub fn region(self, layout: &ChunkLayout) -> Region {
        let (first, quad_m) = (self.first_vertex(layout), layout.quad_m(self.chunk.depth));
        let corner_m = |vertex: I64Vec2| vertex.as_dvec2() * quad_m - layout.half_world_m();
        Region {
            min_m: corner_m(first),
            max_m: corner_m(first + Self::quad_count(layout)),
        }
    }

    fn per_chunk_side(layout: &ChunkLayout) -> i64 {
        layout.detail().div_ceil(PATCH_QUADS) as i64
    }

    pub(crate) fn quad_count(layout: &ChunkLayout) -> i64 {
        (layout.detail()).div_ceil(Self::per_chunk_side(layout) as usize) as i64
    }

    /// Where the patches do not divide a chunk evenly, the last overlaps the one before it.
    pub(crate) fn first_vertex(self, layout: &ChunkLayout) -> I64Vec2 {
        let quad_count = Self::quad_count(layout);
        let within = I64Vec2::from(self.within.map(i64::from)) * quad_count;
        let last = I64Vec2::splat(layout.detail() as i64 - quad_count);
        layout.first_vertex(self.chunk) + within.min(last)
    }
}

/// The rectangle of patches that one body needs, numbered across the whole world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PatchClaim {
    first: I64Vec2,
    /// One past the last.
    end: I64Vec2,
}

impl PatchClaim {
    fn covering(layout: &ChunkLayout, region: Region) -> Self {
        if !(region.min_m.is_finite() && region.overlaps(layout.region(ChunkKey::ROOT))) {
            return Self::default();
        }
        let (depth, detail) = (layout.max_depth(), layout.detail() as i64);
        let last_quad = I64Vec2::splat((detail << depth) - 1);
        let patch_at = |point_m: DVec2| {
            let quad = (point_m + layout.half_world_m()) / layout.quad_m(depth);
            let quad = quad.as_i64vec2().clamp(I64Vec2::ZERO, last_quad);
            quad / detail * PatchKey::per_chunk_side(layout)
                + quad % detail / PatchKey::quad_count(layout)
        };
        Self {
            first: patch_at(region.min_m),
            end: patch_at(region.max_m) + 1,
        }
    }

    fn holds(self, other: Self) -> bool {
        self.first.cmple(other.first).all() && self.end.cmpge(other.end).all()
    }

    fn patches(self, layout: &ChunkLayout) -> impl Iterator<Item = PatchKey> {
        let (depth, count) = (layout.max_depth(), PatchKey::per_chunk_side(layout));
        (self.first.y..self.end.y).flat_map(move |row| {
            (self.first.x..self.end.x).map(move |column| PatchKey {
                chunk: ChunkKey {
                    depth,
                    column: (column / count) as u32,
                    row: (row / count) as u32,
                },
                within: [(column % count) as u8, (row % count) as u8],
            })
        })
    }
}

/// Which patches the bodies need. It costs nothing for a body that stays where it is.
#[derive(Debug, Default)]
pub struct PatchPlan {
    layout: ChunkLayout,
    claim_counts: BTreeMap<PatchKey, u32>,
    changed: Vec<ChunkKey>,
}

impl PatchPlan {
    /// A plan with no claims. Those of another plan mean nothing to it.
    pub fn new(layout: ChunkLayout) -> Self {
        Self {
            layout,
            ..Self::default()
        }
    }

    /// The sizes that it plans for.
    pub fn layout(&self) -> ChunkLayout {
        self.layout
    }

    /// Moves a body's claim to the ground that it may now touch: [`Region::NOWHERE`] for none.
    pub fn claim(&mut self, claim: &mut PatchClaim, region: Region) {
        let layout = self.layout;
        let quad_m = layout.smallest_quad_m();
        let limit_m = LARGEST_CLAIM * PatchKey::quad_count(&layout) as f64 * quad_m;
        let half_size_m = ((region.max_m - region.min_m) / 2.0).min(DVec2::splat(limit_m));
        let region = Region::around((region.min_m + region.max_m) / 2.0, half_size_m);
        let needed = PatchClaim::covering(&layout, region);
        let is_good_enough = || {
            claim.holds(needed)
                && PatchClaim::covering(&layout, region.grown(KEPT_QUADS * quad_m)).holds(*claim)
        };
        if *claim == needed || is_good_enough() {
            return;
        }
        for key in needed.patches(&layout) {
            let count = self.claim_counts.entry(key).or_default();
            *count += 1;
            self.changed.extend((*count == 1).then_some(key.chunk));
        }
        for key in std::mem::replace(claim, needed).patches(&layout) {
            match self.claim_counts.get_mut(&key) {
                Some(count) if *count > 1 => *count -= 1,
                _ => {
                    self.claim_counts.remove(&key);
                    self.changed.push(key.chunk);
                }
            }
        }
    }

    /// The chunks in which a patch has gained its first claim or lost its last, since the last call.
    pub fn take_changed(&mut self) -> Vec<ChunkKey> {
        std::mem::take(&mut self.changed)
    }

    /// Whether any body needs this patch.
    pub fn is_claimed(&self, key: PatchKey) -> bool {
        self.claim_counts.contains_key(&key)
    }

    /// The patches of a chunk that bodies need.
    pub fn claimed_in(&self, chunk: ChunkKey) -> impl Iterator<Item = PatchKey> {
        (self.claim_counts.range(PatchKey::all_of(chunk))).map(|(&key, _)| key)
    }
}
