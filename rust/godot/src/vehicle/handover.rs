//! Lets a worker solve some cars while the main thread casts the rays of others.
//!
//! The result never depends on the worker: whoever first touches a car that is due solves it.

use std::sync::Arc;

use backroads_jobs::Priority;
use parking_lot::Mutex;

use super::car::SharedCar;

struct Lent(Vec<SharedCar>);

// SAFETY: the worker only solves the cars, under their own locks, and that calls nothing of
// Godot's. It neither clones nor drops one, since `Handover` empties the list on the main thread.
unsafe impl Send for Lent {}

/// Cars on offer to a worker. Dropping it takes them back, and waits only if one is at work.
pub struct Handover(Arc<Mutex<Lent>>);

impl Handover {
    pub fn offer(cars: &[SharedCar]) -> Self {
        let lent = Arc::new(Mutex::new(Lent(cars.to_vec())));
        let offered = lent.clone();
        backroads_jobs::spawn(Priority::Urgent, move || {
            offered.lock().0.iter().for_each(SharedCar::catch_up)
        });
        Self(lent)
    }
}

impl Drop for Handover {
    fn drop(&mut self) {
        self.0.lock().0.clear();
    }
}
