//! The looks that a ring's marks are drawn with.

use std::collections::HashSet;

use super::{MarkLook, MarkRing};

/// Looks that no mark uses are let go once there are more than this.
const TIDY_COUNT: usize = 24;

/// One look, as it was last read.
pub struct PaletteEntry<M> {
    /// What a [`super::PageKey`] calls it.
    pub id: i64,
    /// Its settings.
    pub look: MarkLook,
    /// What the caller draws it with.
    pub material: M,
}

/// Holds each look for as long as marks need it.
pub struct Palette<M>(Vec<PaletteEntry<M>>);

impl<M> Default for Palette<M> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<M> Palette<M> {
    /// The look with this id, if it is held.
    pub fn get(&self, id: i64) -> Option<&PaletteEntry<M>> {
        self.0.iter().find(|entry| entry.id == id)
    }

    /// Holds a look that [`Self::get`] did not find.
    pub fn insert(&mut self, entry: PaletteEntry<M>) {
        self.0.push(entry);
    }

    /// Every look, to be read again.
    pub fn entries_mut(&mut self) -> &mut [PaletteEntry<M>] {
        &mut self.0
    }

    /// Keeps a game that makes a new look for each mark from filling memory.
    pub fn tidy(&mut self, marks: &MarkRing) {
        if self.0.len() > TIDY_COUNT {
            let in_use: HashSet<_> = marks.keys().map(|key| key.look).collect();
            self.0.retain(|entry| in_use.contains(&entry.id));
        }
    }
}
