//! What a caller has made of each stretch, kept for as long as that stretch lasts.

use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use crate::junction::Junction;
use crate::{Bed, Road, RoadShape, Stretch};

/// What is built stretch by stretch, and stands on the ground: a road, or a junction.
pub trait Roadway {
    /// What is swept along all of its stretches, if anything.
    fn shape(&self) -> Option<&Arc<RoadShape>>;

    /// Those that are built, first to last.
    fn stretches(&self) -> &[Arc<Stretch>];

    /// The ground that one of them needs, when its own space has the true `pose`.
    fn beds(&self, stretch: &Stretch, pose: DAffine3) -> Vec<Bed>;
}

impl Roadway for Road {
    fn shape(&self) -> Option<&Arc<RoadShape>> {
        Some(self.shape())
    }

    fn stretches(&self) -> &[Arc<Stretch>] {
        self.built_stretches()
    }

    fn beds(&self, stretch: &Stretch, pose: DAffine3) -> Vec<Bed> {
        self.beds(stretch, pose)
    }
}

impl Roadway for Junction {
    fn shape(&self) -> Option<&Arc<RoadShape>> {
        None
    }

    fn stretches(&self) -> &[Arc<Stretch>] {
        self.edges()
    }

    fn beds(&self, edge: &Stretch, pose: DAffine3) -> Vec<Bed> {
        self.beds(edge, pose)
    }
}

/// A `T` for each stretch of a roadway. `I` is all else that they are made from, such as materials.
pub struct StretchMap<I, T> {
    made_from: Option<(Option<Arc<RoadShape>>, I)>,
    /// A value is missing between [`Self::diff`] and [`Self::fill`].
    entries: Vec<(Arc<Stretch>, Option<T>)>,
}

impl<I, T> Default for StretchMap<I, T> {
    fn default() -> Self {
        Self {
            made_from: None,
            entries: Vec::new(),
        }
    }
}

impl<I: PartialEq, T> StretchMap<I, T> {
    /// Whether [`Self::diff`] would change nothing.
    pub fn is_current(&self, roadway: &dyn Roadway, inputs: &I) -> bool {
        let known = self.entries.iter().map(|(stretch, _)| Arc::as_ptr(stretch));
        self.is_made_from(roadway, inputs) && known.eq(roadway.stretches().iter().map(Arc::as_ptr))
    }

    /// Takes the roadway's stretches, and returns the values that no longer hold, first to last.
    /// Call [`Self::fill`] next.
    pub fn diff(&mut self, roadway: &dyn Roadway, inputs: I) -> Vec<T> {
        if !self.is_made_from(roadway, &inputs) {
            let dropped = self.clear();
            self.made_from = Some((roadway.shape().cloned(), inputs));
            self.follow(roadway.stretches());
            return dropped;
        }
        self.follow(roadway.stretches())
    }

    /// Makes the value of each stretch that has none.
    pub fn fill(&mut self, mut make: impl FnMut(&Stretch, &I) -> T) {
        if let Some((_, inputs)) = &self.made_from {
            for (stretch, value) in &mut self.entries {
                value.get_or_insert_with(|| make(stretch, inputs));
            }
        }
    }

    /// Has the next [`Self::diff`] drop every value.
    pub fn outdate(&mut self) {
        self.made_from = None;
    }

    /// Returns every value, and keeps none.
    pub fn clear(&mut self) -> Vec<T> {
        self.outdate();
        let entries = self.entries.drain(..);
        entries.filter_map(|(_, value)| value).collect()
    }

    /// What the values were made from, unless they are outdated.
    pub fn inputs(&self) -> Option<&I> {
        self.made_from.as_ref().map(|(_, inputs)| inputs)
    }

    /// Whether it has no stretches.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// First to last.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().filter_map(|(_, value)| value.as_ref())
    }

    /// First to last.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        (self.entries.iter_mut()).filter_map(|(_, value)| value.as_mut())
    }

    fn is_made_from(&self, roadway: &dyn Roadway, inputs: &I) -> bool {
        self.made_from.as_ref().is_some_and(|(shape, known)| {
            shape.as_ref().map(Arc::as_ptr) == roadway.shape().map(Arc::as_ptr) && known == inputs
        })
    }

    /// Only the entries that differ are hashed. A stretch may just have changed its place in the row.
    fn follow(&mut self, stretches: &[Arc<Stretch>]) -> Vec<T> {
        let surplus = self
            .entries
            .split_off(stretches.len().min(self.entries.len()));
        let (mut displaced, mut vacant) = (Vec::new(), FxHashMap::default());
        for (index, stretch) in stretches.iter().enumerate() {
            match self.entries.get_mut(index) {
                Some(entry) if Arc::ptr_eq(&entry.0, stretch) => continue,
                Some(entry) => displaced.push(std::mem::replace(entry, (stretch.clone(), None))),
                None => self.entries.push((stretch.clone(), None)),
            }
            vacant.insert(Arc::as_ptr(stretch), index);
        }
        let mut dropped = Vec::new();
        for (stretch, value) in displaced.into_iter().chain(surplus) {
            match vacant.get(&Arc::as_ptr(&stretch)) {
                Some(&index) => self.entries[index].1 = value,
                None => dropped.extend(value),
            }
        }
        dropped
    }
}
