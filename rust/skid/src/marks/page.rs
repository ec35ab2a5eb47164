//! A run of quads that is drawn as one mesh, and its uploads.

use std::ops::Range;

use backroads_base::Bounds;
use glam::{DVec3, Vec3};

use super::fade::FadeClock;
use super::{MarkQuad, VertexStream, vertices};

/// Vertices are 32-bit offsets from the anchor, and within this they are good to 0.1 mm.
const REACH_M: f64 = 1000.0;
/// The box that is drawn grows by this much at a time, so that it is seldom sent.
const BOUNDS_MARGIN_M: f64 = 16.0;
/// A quad that has faded away and been dropped leaves the renderer within this many more flushes.
pub const MAX_BLANK_DELAY: u32 = 15;

/// What the quads of a page share. Both numbers are the caller's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PageKey {
    /// The moving thing in whose frame they lie, or `None` for true world positions.
    pub ground: Option<i64>,
    /// How they are drawn.
    pub look: i64,
}

/// Where pages are drawn, each as a mesh of [`super::MarkRing::page_quads`] quads.
pub trait PageRenderer {
    /// Shows a page that has come into use, with its material and in its place. It comes again
    /// after [`super::MarkRing::restyle`].
    fn open(&mut self, index: usize, page: &MeshPage);
    /// Moves a page to where its moving ground is now. Returns whether that still exists.
    fn follow_ground(&mut self, index: usize, page: &MeshPage) -> bool;
    /// Hides a page that is no longer in use. It may never have been opened.
    fn close(&mut self, index: usize);
    /// Overwrites a run of quads.
    fn write(&mut self, index: usize, buffer: VertexStream, first_quad: usize, bytes: &[u8]);
    /// Gives a box, from the anchor, that holds the page's quads.
    fn bound(&mut self, index: usize, bounds: Bounds);
}

/// A run of quads that is drawn as one mesh. It fills at one end and empties from the other.
#[derive(Debug)]
pub struct MeshPage {
    /// What its quads share.
    pub key: PageKey,
    /// What its vertices are measured from, in the frame of its ground.
    pub anchor_m: DVec3,
    quads: Vec<MarkQuad>,
    first_live: usize,
    /// What the renderer has.
    drawn: Option<Range<usize>>,
    /// How many flushes have left dropped quads on it.
    blank_delay: u32,
    drawn_bounds: Bounds,
    /// Quads whose alpha has changed since.
    faded: Option<Range<usize>>,
    pub(super) is_listed: bool,
}

impl MeshPage {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            key: PageKey::default(),
            anchor_m: DVec3::ZERO,
            quads: Vec::with_capacity(capacity),
            first_live: 0,
            drawn: None,
            blank_delay: 0,
            drawn_bounds: Bounds::EMPTY,
            faded: None,
            is_listed: false,
        }
    }

    /// Its live quads, oldest first. A page with none is free.
    pub fn quads(&self) -> &[MarkQuad] {
        &self.quads[self.first_live..]
    }

    pub(super) fn is_free(&self) -> bool {
        self.quads.is_empty()
    }

    pub(super) fn takes(&self, key: PageKey, position_m: DVec3, capacity: usize) -> bool {
        (1..capacity).contains(&self.quads.len())
            && self.key == key
            && self.anchor_m.distance_squared(position_m) < REACH_M * REACH_M
    }

    /// Returns the quad's slot.
    pub(super) fn push(&mut self, key: PageKey, quad: MarkQuad) -> usize {
        if self.is_free() {
            (self.key, self.anchor_m) = (key, quad.edges[0].center_m);
        }
        self.quads.push(quad);
        self.quads.len() - 1
    }

    /// The quad in a slot, unless the page has been emptied since it was put there.
    pub(super) fn quad(&self, slot: usize, serial: u64) -> Option<&MarkQuad> {
        self.quads.get(slot).filter(|quad| quad.serial == serial)
    }

    pub(super) fn drop_oldest(&mut self) {
        self.first_live += 1;
        if self.quads().is_empty() {
            self.empty();
        }
    }

    pub(super) fn empty(&mut self) {
        self.quads.clear();
        self.first_live = 0;
        self.forget_drawing();
    }

    pub(super) fn forget_drawing(&mut self) {
        (self.drawn, self.faded, self.drawn_bounds) = (None, None, Bounds::EMPTY);
    }

    pub(super) fn fade(&mut self, slot: usize) {
        let faded = self.faded.get_or_insert(slot..slot);
        *faded = faded.start.min(slot)..faded.end.max(slot + 1);
    }

    /// Shrinks the quads of lost parts to nothing, since a page has no gaps. Returns how
    /// many points they were.
    pub(super) fn erase(&mut self, is_lost: impl Fn(i64) -> bool) -> usize {
        let mut point_count = 0;
        for quad in &mut self.quads[self.first_live..] {
            if quad.part.take_if(|part| is_lost(*part)).is_some() {
                point_count += usize::from(std::mem::take(&mut quad.is_point));
                for edge in &mut quad.edges {
                    (edge.center_m, edge.half_span_m) = (self.anchor_m, Vec3::ZERO);
                }
            }
        }
        self.forget_drawing();
        point_count
    }

    pub(super) fn clear_far_edge(&mut self, slot: usize) {
        self.quads[slot].edges[1].alpha = 0.0;
        self.fade(slot);
    }

    /// Whether the renderer still has quads that were dropped, and so needs another flush.
    pub(super) fn awaits_blanking(&self) -> bool {
        (self.drawn.as_ref()).is_some_and(|drawn| drawn.start < self.first_live)
    }

    /// Brings the renderer up to date. `bytes` is room to work in.
    pub(super) fn flush(
        &mut self,
        index: usize,
        (age, capacity): (&FadeClock, usize),
        bytes: &mut Vec<u8>,
        renderer: &mut impl PageRenderer,
    ) {
        if self.is_free() {
            return renderer.close(index);
        }
        let live = self.first_live..self.quads.len();
        let (blank, laid) = match self.drawn.replace(live.clone()) {
            Some(drawn) => (drawn.start..live.start, drawn.end.max(live.start)..live.end),
            None => {
                renderer.open(index, self);
                (0..capacity, live)
            }
        };
        if (1..age.blank_run()).contains(&blank.len())
            && blank.end <= laid.start
            && self.blank_delay < MAX_BLANK_DELAY
        {
            self.blank_delay += 1;
            self.drawn = Some(blank.start..laid.end);
        } else if !blank.is_empty() {
            self.blank_delay = 0;
            vertices::blanks(blank.len(), bytes);
            renderer.write(index, VertexStream::Positions, blank.start, bytes);
        }
        for slots in self.faded.take().into_iter().chain([laid.clone()]) {
            if !slots.is_empty() {
                vertices::attributes(&self.quads[slots.clone()], age, bytes);
                renderer.write(index, VertexStream::Attributes, slots.start, bytes);
            }
        }
        if laid.is_empty() {
            return;
        }
        let (quads, before) = (&self.quads[laid.clone()], self.drawn_bounds);
        vertices::positions(quads, self.anchor_m, bytes);
        renderer.write(index, VertexStream::Positions, laid.start, bytes);
        vertices::frames(quads, bytes);
        renderer.write(index, VertexStream::Frames, laid.start, bytes);
        for corner_m in quads.iter().flat_map(MarkQuad::corners_m) {
            let offset_m = corner_m - self.anchor_m;
            if !self.drawn_bounds.holds(offset_m) {
                self.drawn_bounds.include(offset_m, BOUNDS_MARGIN_M);
            }
        }
        if self.drawn_bounds != before {
            renderer.bound(index, self.drawn_bounds);
        }
    }
}
