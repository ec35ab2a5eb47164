//! The ring buffer that holds the quads of all tracks.

use std::collections::VecDeque;

use super::fade::{FadeClock, FadeSweep};
use super::{MarkEdge, MarkQuad, MeshPage, PageKey, PageRenderer, VertexStream};

/// The smallest budget, in quads.
pub const MIN_BUDGET: usize = 16;
/// The largest budget, in quads.
pub const MAX_BUDGET: usize = 1 << 20;

/// Each key in use leaves up to two pages partly empty.
const SPARE_PAGES: usize = 64;

/// Where a quad was put.
#[derive(Clone, Copy, Debug)]
struct QuadSlot {
    page: u32,
    slot: u32,
    born_s: f64,
}

/// The quads of all tracks, in one budget. The oldest are reused first.
#[derive(Debug)]
pub struct MarkRing {
    age: FadeClock,
    pages: Vec<MeshPage>,
    page_quads: usize,
    free_pages: Vec<usize>,
    /// The pages that may have room, which spares a search of them all.
    filling_pages: Vec<usize>,
    changed_pages: Vec<usize>,
    /// The pages on moving ground, which each flush places.
    moving_pages: Vec<usize>,
    needs_restyle: bool,
    /// Oldest first. The last has the serial before `age.next_serial`.
    entries: VecDeque<QuadSlot>,
    point_count: usize,
    sweep: FadeSweep,
    bytes: Vec<u8>,
    /// Changes whenever all marks go, so that no track runs on from one of them.
    pub(super) epoch: u64,
}

impl MarkRing {
    /// Reserves all the memory that it will use.
    pub fn new(budget: usize) -> Self {
        let budget = budget.clamp(MIN_BUDGET, MAX_BUDGET);
        let page_quads = (budget / 64).clamp(64, 1024);
        let page_count = budget / page_quads + SPARE_PAGES;
        Self {
            age: FadeClock {
                budget,
                next_serial: 0,
                time_s: 0.0,
                lifetime_s: None,
            },
            pages: (0..page_count).map(|_| MeshPage::new(page_quads)).collect(),
            page_quads,
            free_pages: (0..page_count).rev().collect(),
            filling_pages: Vec::with_capacity(page_count),
            changed_pages: Vec::with_capacity(page_count),
            moving_pages: Vec::with_capacity(page_count),
            needs_restyle: false,
            entries: VecDeque::with_capacity(budget),
            point_count: 0,
            sweep: FadeSweep::default(),
            bytes: Vec::with_capacity(page_quads * VertexStream::Attributes.quad_bytes()),
            epoch: 0,
        }
    }

    /// Takes another budget, and keeps the newest quads that fit. It needs a new renderer.
    pub fn resize(&mut self, budget: usize) {
        let old = std::mem::replace(self, Self::new(budget));
        // Serials stay the same, so tracks run on.
        for serial in old.first_serial()..old.age.next_serial {
            if let Some((index, slot)) = old.find(serial)
                && let Some(quad) = old.pages[index].quad(slot, serial)
                && let Some(part) = quad.part
            {
                (self.age.next_serial, self.age.time_s) = (serial, quad.born_s);
                self.push((old.pages[index].key, part), quad.edges, quad.is_point);
            } else if let Some(&last) = self.entries.back() {
                // A removed quad keeps its place, with an entry that leads to no quad of its serial.
                self.make_room();
                self.entries.push_back(last);
                self.age.next_serial += 1;
            }
        }
        self.age = FadeClock {
            budget: self.age.budget,
            ..old.age
        };
        self.epoch = old.epoch;
    }

    /// The most quads that it holds.
    pub fn budget(&self) -> usize {
        self.age.budget
    }

    /// The number of quads in each page's mesh.
    pub fn page_quads(&self) -> usize {
        self.page_quads
    }

    /// The number of live points.
    pub fn point_count(&self) -> usize {
        self.point_count
    }

    /// The live quads, oldest first, faded as they should be drawn.
    pub fn quads(&self) -> impl Iterator<Item = (PageKey, MarkQuad)> {
        (self.first_serial()..self.age.next_serial).filter_map(|serial| {
            let (index, slot) = self.find(serial)?;
            let page = &self.pages[index];
            let mut quad = *page.quad(slot, serial).filter(|quad| quad.part.is_some())?;
            let opacity = self.age.opacity(&quad);
            quad.edges.iter_mut().for_each(|edge| edge.alpha *= opacity);
            Some((page.key, quad))
        })
    }

    /// The key of each page in use.
    pub fn keys(&self) -> impl Iterator<Item = PageKey> {
        let in_use = self.pages.iter().filter(|page| !page.is_free());
        in_use.map(|page| page.key)
    }

    /// Sets how long every mark lasts, old and new.
    pub fn set_lifetime(&mut self, lifetime_s: Option<f64>) {
        if std::mem::replace(&mut self.age.lifetime_s, lifetime_s) != lifetime_s {
            (self.first_serial()..self.age.next_serial).for_each(|serial| self.fade(serial));
        }
    }

    /// Advances the clock, and drops the marks that have reached their lifetime.
    pub fn advance(&mut self, dt_s: f64) {
        self.age.time_s += dt_s;
        let Some(lifetime_s) = self.age.lifetime_s else {
            return;
        };
        let deadline_s = self.age.time_s - lifetime_s;
        while (self.entries.front()).is_some_and(|entry| entry.born_s <= deadline_s) {
            self.drop_oldest();
        }
    }

    /// Removes every mark.
    pub fn clear(&mut self) {
        for index in 0..self.pages.len() {
            if !self.pages[index].is_free() {
                self.remove_page(index);
            }
        }
        self.entries.clear();
        self.epoch += 1;
    }

    /// Removes the marks of the parts of the level that have gone. Others stay as they are.
    pub fn remove_parts(&mut self, is_lost: impl Fn(i64) -> bool) {
        for index in 0..self.pages.len() {
            let quads = self.pages[index].quads();
            if quads.iter().any(|quad| quad.part.is_some_and(&is_lost)) {
                self.point_count -= self.change(index).erase(&is_lost);
                if (self.pages[index].quads().iter()).all(|quad| quad.part.is_none()) {
                    self.pages[index].empty();
                    self.release(index);
                }
            }
        }
    }

    /// Has the next flush write everything, for a new renderer.
    pub fn redraw(&mut self) {
        for index in 0..self.pages.len() {
            self.change(index).forget_drawing();
        }
    }

    /// Has the next flush open every page again, for another material or place. No vertex is sent.
    pub fn restyle(&mut self) {
        self.needs_restyle = true;
    }

    /// Writes what has changed since the last flush. Marks on a ground that has gone are removed.
    pub fn flush(&mut self, renderer: &mut impl PageRenderer) {
        self.sweep_fading();
        self.changed_pages.retain(|&index| {
            let page = &mut self.pages[index];
            page.flush(
                index,
                (&self.age, self.page_quads),
                &mut self.bytes,
                renderer,
            );
            page.is_listed = page.awaits_blanking();
            page.is_listed
        });
        if std::mem::take(&mut self.needs_restyle) {
            let in_use = self
                .pages
                .iter()
                .enumerate()
                .filter(|(_, page)| !page.is_free());
            in_use.for_each(|(index, page)| renderer.open(index, page));
        }
        // Backwards, since a removal shortens the list.
        for at in (0..self.moving_pages.len()).rev() {
            let index = self.moving_pages[at];
            if !renderer.follow_ground(index, &self.pages[index]) {
                self.remove_page(index);
            }
        }
    }

    /// Returns the new quad's serial.
    pub(super) fn push(
        &mut self,
        (key, part): (PageKey, i64),
        edges: [MarkEdge; 2],
        is_point: bool,
    ) -> u64 {
        self.make_room();
        let index = self.page_for(key, &edges[0]);
        let (serial, born_s) = (self.age.next_serial, self.age.time_s);
        let quad = MarkQuad {
            edges,
            serial,
            born_s,
            is_point,
            part: Some(part),
        };
        let slot = self.change(index).push(key, quad);
        if slot + 1 == self.page_quads {
            self.filling_pages.retain(|&filling| filling != index);
        }
        self.entries.push_back(QuadSlot {
            page: index as u32,
            slot: slot as u32,
            born_s,
        });
        self.age.next_serial += 1;
        self.point_count += usize::from(is_point);
        serial
    }

    /// Whether a quad is gone, though it is not yet due for reuse.
    pub(super) fn was_removed(&self, serial: u64) -> bool {
        let quad =
            (self.find(serial)).and_then(|(index, slot)| self.pages[index].quad(slot, serial));
        serial >= self.first_serial() && quad.is_none_or(|quad| quad.part.is_none())
    }

    /// Makes a quad fade to nothing along its own length.
    pub(super) fn taper(&mut self, serial: u64) {
        if let Some((index, slot)) = self.find(serial) {
            self.change(index).clear_far_edge(slot);
        }
    }

    fn make_room(&mut self) {
        if self.entries.len() == self.age.budget {
            self.drop_oldest();
        }
    }

    fn page_for(&mut self, key: PageKey, edge: &MarkEdge) -> usize {
        let takes = |&index: &usize| self.pages[index].takes(key, edge.center_m, self.page_quads);
        if let Some(index) = self.filling_pages.iter().copied().find(takes) {
            return index;
        }
        loop {
            if let Some(index) = self.free_pages.pop() {
                self.filling_pages.push(index);
                self.moving_pages.extend(key.ground.map(|_| index));
                return index;
            }
            self.drop_oldest();
        }
    }

    fn first_serial(&self) -> u64 {
        self.age.next_serial - self.entries.len() as u64
    }

    /// The page and slot of a live quad.
    fn find(&self, serial: u64) -> Option<(usize, usize)> {
        let entry = (self.entries).get(serial.checked_sub(self.first_serial())? as usize)?;
        let (index, slot) = (entry.page as usize, entry.slot as usize);
        self.pages[index].quad(slot, serial).map(|_| (index, slot))
    }

    fn drop_oldest(&mut self) {
        if let Some((index, _)) = self.find(self.first_serial()) {
            self.point_count -= usize::from(self.pages[index].quads()[0].is_point);
            self.change(index).drop_oldest();
            if self.pages[index].is_free() {
                self.release(index);
            }
        }
        self.entries.pop_front();
    }

    fn remove_page(&mut self, index: usize) {
        let quads = self.pages[index].quads();
        self.point_count -= quads.iter().filter(|quad| quad.is_point).count();
        self.change(index).empty();
        self.release(index);
    }

    fn release(&mut self, index: usize) {
        self.filling_pages.retain(|&filling| filling != index);
        self.moving_pages.retain(|&moving| moving != index);
        self.free_pages.push(index);
    }

    fn sweep_fading(&mut self) {
        let count = self.entries.len();
        let is_old = |entry: &QuadSlot| self.age.is_old(entry.born_s);
        let old = match self.entries.front() {
            Some(oldest) if is_old(oldest) => self.entries.partition_point(is_old),
            _ => 0,
        };
        let fading = old.max(self.age.near_reuse(count));
        let serials = self.first_serial()..self.first_serial() + fading as u64;
        for _ in 0..self.sweep.advance(&self.age, fading, count) {
            if !serials.contains(&self.sweep.cursor) {
                self.sweep.cursor = serials.start;
            }
            self.fade(self.sweep.cursor);
            self.sweep.cursor += 1;
        }
    }

    fn fade(&mut self, serial: u64) {
        if let Some((index, slot)) = self.find(serial) {
            self.change(index).fade(slot);
        }
    }

    fn change(&mut self, index: usize) -> &mut MeshPage {
        let page = &mut self.pages[index];
        if !std::mem::replace(&mut page.is_listed, true) {
            self.changed_pages.push(index);
        }
        page
    }
}
