//! The unit in which a path is built and rebuilt.

use std::sync::OnceLock;

use backroads_base::{Bounds, BoxTree};
use glam::DVec3;

use super::ring::distances_m;
use crate::Ring;

/// A part of a path that can be built by itself: two or more rings, joined by straight segments.
#[derive(Debug)]
pub struct Stretch {
    rings: Vec<Ring>,
    distances_m: Vec<f64>,
    /// The ring before its first and the one after its last, where the road runs on.
    pub(crate) neighbours: [Option<Ring>; 2],
    /// Whether each piece stretches V to a whole number, and ignores the rings' own.
    pub(crate) fits_v: bool,
    tree: OnceLock<BoxTree>,
    least_room_m: OnceLock<f64>,
}

impl Stretch {
    pub(crate) fn new(rings: Vec<Ring>, neighbours: [Option<Ring>; 2], fits_v: bool) -> Self {
        Self {
            distances_m: distances_m(&rings),
            rings,
            neighbours,
            fits_v,
            tree: OnceLock::new(),
            least_room_m: OnceLock::new(),
        }
    }

    /// The rings, first to last. Where the road runs on, the next stretch starts with the last.
    pub fn rings(&self) -> &[Ring] {
        &self.rings
    }

    /// Each ring's distance from the first.
    pub fn distances_m(&self) -> &[f64] {
        &self.distances_m
    }

    /// The length of its centre line.
    pub fn length_m(&self) -> f64 {
        self.distances_m[self.rings.len() - 1]
    }

    /// The least distance from the edge of a slab's lanes to the centre of a bend.
    pub(crate) fn least_room_m(&self) -> f64 {
        *self.least_room_m.get_or_init(|| {
            let [before, after] = &self.neighbours;
            let rings = before.iter().chain(&self.rings).chain(after);
            let rooms_m = rings.clone().zip(rings.skip(1)).map(|(one, next)| {
                let turn_sine = (one.rotation * DVec3::X).dot(next.forward()).abs();
                let clearance_m = (next.position_m - one.position_m).dot(next.forward());
                clearance_m / turn_sine - one.scale.max(next.scale) / 2.0
            });
            rooms_m.fold(f64::INFINITY, f64::min)
        })
    }

    /// Over its segments.
    pub(super) fn tree(&self) -> &BoxTree {
        self.tree.get_or_init(|| {
            let segments = self.rings.windows(2);
            BoxTree::new(
                segments.map(|pair| Bounds::of_segment(pair[0].position_m, pair[1].position_m)),
            )
        })
    }
}
