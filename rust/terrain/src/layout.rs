//! How the world is cut into chunks.

use backroads_base::{InvalidValue, check};
use glam::{DVec2, I64Vec2};

use crate::Region;

/// The sizes that a user chooses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkSizes {
    /// The side of the root chunk, which is centred on the world's zero.
    pub main_chunk_size_m: f64,
    /// A chunk of this size or less never splits.
    pub chunk_size_m: f64,
    /// Quads along a chunk's side.
    pub detail: i32,
    /// A chunk splits when a camera is within this many of its sides from its centre.
    pub split_factor: f64,
}

impl Default for ChunkSizes {
    fn default() -> Self {
        Self {
            main_chunk_size_m: 1e7,
            chunk_size_m: 200.0,
            detail: 50,
            split_factor: 1.6,
        }
    }
}

/// Checked sizes, and the positions that follow from them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkLayout {
    settings: ChunkSizes,
    max_depth: u8,
}

impl Default for ChunkLayout {
    fn default() -> Self {
        Self::new(ChunkSizes::default()).expect("the default sizes are valid")
    }
}

impl ChunkLayout {
    /// Refuses sizes that make no chunks, or more than a machine can hold.
    pub fn new(settings: ChunkSizes) -> Result<Self, InvalidValue> {
        let root_m = check::within("main_chunk_size", settings.main_chunk_size_m, 16.0..=1e8)?;
        check::within("chunk_size", settings.chunk_size_m, 16.0..=1e8)?;
        check::within("detail", settings.detail.into(), 2.0..=128.0)?;
        check::within("split_factor", settings.split_factor, 1.0..=4.0)?;
        let mut max_depth = 0;
        while root_m / f64::from(1u32 << max_depth) > settings.chunk_size_m {
            max_depth += 1;
        }
        Ok(Self {
            settings,
            max_depth,
        })
    }

    /// The depth of the smallest chunks. The root's is 0.
    pub fn max_depth(&self) -> u8 {
        self.max_depth
    }

    /// Quads along a chunk's side.
    pub fn detail(&self) -> usize {
        self.settings.detail as usize
    }

    /// The side of a chunk.
    pub fn size_m(&self, depth: u8) -> f64 {
        self.settings.main_chunk_size_m / f64::from(1u32 << depth)
    }

    /// The side of one of a chunk's quads.
    pub fn quad_m(&self, depth: u8) -> f64 {
        self.size_m(depth) / f64::from(self.settings.detail)
    }

    /// The side of a quad of the smallest chunks, and so of the colliders.
    pub fn smallest_quad_m(&self) -> f64 {
        self.quad_m(self.max_depth)
    }

    /// The middle of a chunk.
    pub fn centre_m(&self, key: ChunkKey) -> DVec2 {
        let cell = DVec2::new(key.column.into(), key.row.into());
        (cell + 0.5) * self.size_m(key.depth) - self.half_world_m()
    }

    /// The ground that a chunk covers.
    pub fn region(&self, key: ChunkKey) -> Region {
        Region::around(
            self.centre_m(key),
            DVec2::splat(self.size_m(key.depth) / 2.0),
        )
    }

    /// The smallest chunk that holds a point, unless the point is outside the world.
    pub fn smallest_chunk_at(&self, point_m: DVec2) -> Option<ChunkKey> {
        self.smallest_chunks_in(Region::around(point_m, DVec2::ZERO))
            .next()
    }

    /// The smallest chunks that a region touches.
    pub fn smallest_chunks_in(&self, region: Region) -> impl Iterator<Item = ChunkKey> {
        let depth = self.max_depth;
        let cell = |point_m: DVec2| ((point_m + self.half_world_m()) / self.size_m(depth)).floor();
        let first = cell(region.min_m).as_i64vec2().max(I64Vec2::ZERO);
        let last = cell(region.max_m).as_i64vec2();
        let last = last.min(I64Vec2::splat((1 << depth) - 1));
        let is_somewhere = !region.min_m.is_nan() && first.cmple(last).all();
        let rows = is_somewhere.then_some(first.y..=last.y);
        rows.into_iter().flatten().flat_map(move |row| {
            (first.x..=last.x).map(move |column| ChunkKey {
                depth,
                column: column as u32,
                row: row as u32,
            })
        })
    }

    pub(crate) fn split_distance_m(&self, depth: u8) -> f64 {
        self.settings.split_factor * self.size_m(depth)
    }

    /// No camera is nearer than this to a level's ground once the tree has caught up with it. A
    /// chunk's ground is taken to lie within one side of its centre, heights included.
    pub(crate) fn nearest_view_m(&self, depth: u8) -> f64 {
        if depth >= self.max_depth {
            0.0
        } else {
            self.split_distance_m(depth) - self.size_m(depth)
        }
    }

    /// Vertices are numbered across the whole world, so that neighbours get the same bits.
    pub(crate) fn first_vertex(&self, key: ChunkKey) -> I64Vec2 {
        I64Vec2::new(key.column.into(), key.row.into()) * i64::from(self.settings.detail)
    }

    pub(crate) fn half_world_m(&self) -> f64 {
        self.settings.main_chunk_size_m / 2.0
    }

    /// The size of the features that a level may leave out. The smallest chunks leave out none.
    pub(crate) fn blur_m(&self, depth: u8) -> f64 {
        if depth >= self.max_depth {
            0.0
        } else {
            self.quad_m(depth)
        }
    }
}

/// A chunk's place in the quad tree. Keys sort from coarse to fine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkKey {
    /// The number of splits between the root and this chunk.
    pub depth: u8,
    /// Counted from the world's west edge.
    pub column: u32,
    /// Counted from the world's north edge.
    pub row: u32,
}

impl ChunkKey {
    /// The chunk that covers the whole world.
    pub const ROOT: Self = Self {
        depth: 0,
        column: 0,
        row: 0,
    };

    /// The chunk that this one is a quarter of.
    pub fn parent(self) -> Option<Self> {
        Some(Self {
            depth: self.depth.checked_sub(1)?,
            column: self.column / 2,
            row: self.row / 2,
        })
    }

    /// This chunk's four quarters.
    pub fn children(self) -> [Self; 4] {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(east, south)| Self {
            depth: self.depth + 1,
            column: self.column * 2 + east,
            row: self.row * 2 + south,
        })
    }

    /// The chunks of this size that share an edge with this one.
    pub fn neighbours(self) -> impl Iterator<Item = Self> {
        let side_count = 1u32 << self.depth;
        [(-1, 0), (1, 0), (0, -1), (0, 1)]
            .into_iter()
            .map(move |(east, south)| Self {
                depth: self.depth,
                column: self.column.wrapping_add_signed(east),
                row: self.row.wrapping_add_signed(south),
            })
            .filter(move |key| key.column < side_count && key.row < side_count)
    }

    /// The chunks that must be split before this one is, if chunks that share an edge are to
    /// differ by one level at most. Its own parent comes twice.
    pub(crate) fn supports(self) -> impl Iterator<Item = Self> {
        self.neighbours().filter_map(Self::parent)
    }
}
