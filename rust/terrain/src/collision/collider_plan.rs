//! Which of the smallest chunks need colliders.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::{ChunkKey, ChunkLayout, Region};

/// Ground within this of a body's next ticks cannot wait: it covers the length of a lorry.
const BODY_REACH_M: f64 = 16.0;
const URGENT_TICKS: f64 = 3.0;
const LOOK_AHEAD_S: f64 = 1.5;
/// Bounds the work for a body at an absurd speed, in chunks.
const LONGEST_PATH: f64 = 8.0;
/// Bounds the work for a radius that is large beside the chunks, in chunks.
const LARGEST_RADIUS: f64 = 8.0;

/// Something that needs solid ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColliderFocus {
    /// Where it is.
    pub position_m: DVec2,
    /// Where it is going.
    pub velocity_m_s: DVec2,
}

/// The chunks to make solid. It depends on the foci alone, never on timing.
#[derive(Debug, Default)]
pub struct ColliderPlan {
    /// How far each chunk is from mattering: 0 if urgent, and infinite if it is only worth keeping.
    distances_m: FxHashMap<ChunkKey, f64>,
    by_distance: Vec<(f64, ChunkKey)>,
}

impl ColliderPlan {
    /// Plans for `radius_m` round each focus and the path ahead of it.
    pub fn update(
        &mut self,
        layout: &ChunkLayout,
        foci: &[ColliderFocus],
        radius_m: f64,
        tick_s: f64,
    ) {
        let size_m = layout.size_m(layout.max_depth());
        let radius_m = radius_m.min(LARGEST_RADIUS * size_m).max(BODY_REACH_M);
        self.distances_m.clear();
        for focus in foci.iter().filter(|focus| focus.position_m.is_finite()) {
            let path = |time_s: f64| {
                let travel_m =
                    (focus.velocity_m_s * time_s).clamp_length_max(LONGEST_PATH * size_m);
                let travel_m = Some(travel_m).filter(|m| m.is_finite()).unwrap_or_default();
                Region::around(focus.position_m + travel_m / 2.0, travel_m.abs() / 2.0)
            };
            let urgent = path(URGENT_TICKS * tick_s).grown(BODY_REACH_M);
            let wanted = path(LOOK_AHEAD_S.max(URGENT_TICKS * tick_s)).grown(radius_m);
            for key in layout.smallest_chunks_in(wanted.grown(size_m / 2.0)) {
                let region = layout.region(key);
                let distance_m = if region.overlaps(urgent) {
                    0.0
                } else if region.overlaps(wanted) {
                    region.distance_m(focus.position_m)
                } else {
                    f64::INFINITY
                };
                let nearest_m = self.distances_m.entry(key).or_insert(distance_m);
                *nearest_m = nearest_m.min(distance_m);
            }
        }
        self.by_distance.clear();
        let wanted = self.distances_m.iter().filter(|(_, m)| m.is_finite());
        self.by_distance.extend(wanted.map(|(&key, &m)| (m, key)));
        self.by_distance
            .sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }

    /// The chunks to make solid, nearest first, each with whether it is needed in this very tick.
    pub fn wanted(&self) -> impl Iterator<Item = (ChunkKey, bool)> {
        (self.by_distance.iter()).map(|&(distance_m, key)| (key, distance_m == 0.0))
    }

    /// Whether a collider that exists is near enough to keep.
    pub fn keeps(&self, key: ChunkKey) -> bool {
        self.distances_m.contains_key(&key)
    }
}
