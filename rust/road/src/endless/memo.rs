//! Results that any thread may need, each worked out once while it is in use.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

const CAPACITY: usize = 32;

type MemoEntries<T> = VecDeque<(i64, Arc<OnceLock<T>>)>;

/// The results last asked for, by index.
pub struct Memo<T>(Mutex<MemoEntries<T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// Waits for a thread that is making it now, and never for one that has yet to start.
    pub fn get_or_make(&self, index: i64, make: impl FnOnce() -> T) -> T {
        let mut slots = self.slots();
        let place = slots.iter().position(|(known, _)| *known == index);
        let old = place.and_then(|place| slots.remove(place));
        let slot = old.map_or_else(Arc::default, |(_, slot)| slot);
        slots.push_front((index, slot.clone()));
        slots.truncate(CAPACITY);
        drop(slots);
        slot.get_or_init(make).clone()
    }

    pub fn has(&self, index: i64) -> bool {
        let slots = self.slots();
        let mut made = slots.iter().filter(|(_, slot)| slot.get().is_some());
        made.any(|(known, _)| *known == index)
    }

    fn slots(&self) -> MutexGuard<'_, MemoEntries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
