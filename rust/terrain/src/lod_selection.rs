//! Which chunks the cameras want split.

use backroads_base::WorldPosition;
use glam::{DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{ChunkKey, ChunkLayout, Ground};

/// A split chunk merges only this much further out, so a camera on the line does not flicker.
const MERGE_MARGIN: f64 = 1.1;

/// A camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    /// Where it is.
    pub position_m: WorldPosition,
    /// How far it sees.
    pub range_m: f64,
}

/// How wide a camera's view is, along the side of its picture that it keeps.
#[derive(Clone, Copy, Debug)]
pub enum FieldOfView {
    /// The whole angle of a perspective camera.
    Degrees(f64),
    /// The whole side of any other.
    Metres(f64),
}

impl FieldOfView {
    /// The distance to a corner of the far plane, for a picture whose diagonal is `diagonal_ratio`
    /// times that side.
    pub fn range_m(self, far_m: f64, diagonal_ratio: f64) -> f64 {
        let half_side_m = match self {
            Self::Degrees(angle_deg) => far_m * (angle_deg / 2.0).to_radians().tan(),
            Self::Metres(side_m) => side_m / 2.0,
        };
        far_m.hypot(half_side_m * diagonal_ratio)
    }
}

/// Whether any of a chunk is within `scale` times some viewer's range.
pub(crate) fn is_in_range(
    layout: &ChunkLayout,
    key: ChunkKey,
    viewers: &[Viewer],
    scale: f64,
) -> bool {
    let region = layout.region(key);
    (viewers.iter())
        .any(|viewer| region.distance_m(viewer.position_m.xz()) <= viewer.range_m * scale)
}

/// The quad tree as it should be, whatever has been built.
#[derive(Debug, Default)]
pub struct LodSelection {
    split: FxHashSet<ChunkKey>,
    /// Those split by distance, as opposed to for a neighbour's sake.
    near: FxHashSet<ChunkKey>,
    was_near: FxHashSet<ChunkKey>,
    centre_heights_m: FxHashMap<ChunkKey, f64>,
    to_visit: Vec<ChunkKey>,
}

impl LodSelection {
    /// Splits the chunks near a viewer, then those that a neighbour would outdo by two levels.
    pub fn update(&mut self, ground: &Ground, layout: &ChunkLayout, viewers: &[Viewer]) {
        std::mem::swap(&mut self.near, &mut self.was_near);
        self.near.clear();
        self.to_visit.push(ChunkKey::ROOT);
        while let Some(key) = self.to_visit.pop() {
            if key.depth < layout.max_depth() && self.is_near(ground, layout, key, viewers) {
                self.near.insert(key);
                self.to_visit.extend(key.children());
            }
        }
        if self.near == self.was_near {
            return;
        }
        self.split.clear();
        self.to_visit.extend(&self.near);
        while let Some(key) = self.to_visit.pop() {
            if self.split.insert(key) {
                self.to_visit.extend(key.supports());
            }
        }
        self.centre_heights_m.retain(|key, _| {
            key.parent()
                .is_none_or(|parent| self.near.contains(&parent))
        });
    }

    fn is_near(
        &mut self,
        ground: &Ground,
        layout: &ChunkLayout,
        key: ChunkKey,
        viewers: &[Viewer],
    ) -> bool {
        let was_near = self.was_near.contains(&key);
        let margin = if was_near { MERGE_MARGIN } else { 1.0 };
        let limit_m = layout.split_distance_m(key.depth) * margin;
        let centre_m = layout.centre_m(key);
        viewers.iter().any(|viewer| {
            if viewer.position_m.xz().distance(centre_m) > limit_m
                || !is_in_range(layout, key, &[*viewer], margin)
            {
                return false;
            }
            let height_m = self.centre_heights_m.entry(key);
            let height_m = *height_m.or_insert_with(|| ground.height_m(centre_m));
            let centre_m = DVec3::new(centre_m.x, height_m, centre_m.y);
            viewer.position_m.distance(centre_m) <= limit_m
        })
    }

    /// Call when the ground has changed.
    pub fn forget_heights(&mut self) {
        self.centre_heights_m.clear();
    }

    /// The chunks that should be split.
    pub fn split(&self) -> &FxHashSet<ChunkKey> {
        &self.split
    }

    /// The chunks that should be drawn, in range or not.
    pub fn leaves(&self) -> impl Iterator<Item = ChunkKey> {
        let children = self.split.iter().flat_map(|key| key.children());
        (children.chain([ChunkKey::ROOT])).filter(|key| !self.split.contains(key))
    }
}
