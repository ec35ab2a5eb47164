//! Sends values to a worker, and lets each one's owner take it back at any moment.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Priority;

type LoanSlots<T> = Arc<[Mutex<Option<Box<T>>>]>;

/// A value that can be away with a [`Loan`]. It keeps its address. Using it meanwhile panics.
pub struct Lendable<T> {
    value: Option<Box<T>>,
    away: Option<(LoanSlots<T>, usize)>,
}

impl<T> Lendable<T> {
    /// One that is here.
    pub fn new(value: T) -> Self {
        Self {
            value: Some(Box::new(value)),
            away: None,
        }
    }

    /// Whether it must be taken back before use.
    pub fn is_away(&self) -> bool {
        self.value.is_none()
    }

    /// It waits only if the worker is on this very value. That may or may not have been worked on.
    pub fn take_back(&mut self) {
        if let Some((slots, index)) = self.away.take() {
            self.value = slots[index].lock().take();
        }
    }
}

impl<T> Deref for Lendable<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.as_ref().expect("it has been taken back")
    }
}

impl<T> DerefMut for Lendable<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("it has been taken back")
    }
}

/// Some values for one urgent job.
pub struct Loan<T> {
    slots: LoanSlots<T>,
    count: usize,
}

impl<T: Send + 'static> Loan<T> {
    /// One with room for `count` values.
    pub fn with_room(count: usize) -> Self {
        Self {
            slots: (0..count).map(|_| Mutex::new(None)).collect(),
            count: 0,
        }
    }

    /// Moves a value into it.
    pub fn add(&mut self, lendable: &mut Lendable<T>) {
        lendable.take_back();
        *self.slots[self.count].lock() = lendable.value.take();
        lendable.away = Some((self.slots.clone(), self.count));
        self.count += 1;
    }

    /// Has a worker do `work` on each value that has not been taken back by the time it gets there.
    pub fn start(self, work: fn(&mut T)) {
        crate::spawn(Priority::Urgent, move || {
            for slot in self.slots.iter() {
                slot.lock().as_deref_mut().map(work);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_comes_back_to_its_address_whether_or_not_the_worker_got_to_it() {
        let mut values: Vec<_> = (0..16).map(|number| Lendable::new([number, 0])).collect();
        let addresses: Vec<_> = values.iter().map(|value| &raw const **value).collect();
        let mut loan = Loan::with_room(values.len());
        values.iter_mut().for_each(|value| loan.add(value));
        assert!(values.iter().all(Lendable::is_away));
        let slots = loan.slots.clone();
        values[3].take_back();
        loan.start(|[_, work_count]| *work_count += 1);
        while slots[15].lock().as_deref() == Some(&[15, 0]) {
            std::thread::yield_now();
        }
        for (number, value) in values.iter_mut().enumerate() {
            value.take_back();
            assert_eq!(**value, [number, usize::from(number != 3)]);
            assert_eq!(&raw const **value, addresses[number]);
        }
    }
}
