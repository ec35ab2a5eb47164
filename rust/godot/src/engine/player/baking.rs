//! Bakes an engine's tables a little each tick, once for all the players that use it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use backroads_engine::{Baker, EngineModel};
use parking_lot::Mutex;

use crate::pool;

/// Leaves the worker free for most of each tick.
const JOB_DURATION: Duration = Duration::from_millis(4);

pub struct Baking {
    model: Arc<EngineModel>,
    baker: Mutex<Option<Baker>>,
    has_job: AtomicBool,
}

impl Baking {
    pub fn of(model: &Arc<EngineModel>) -> Arc<Self> {
        static ALL: Mutex<Vec<Weak<Baking>>> = Mutex::new(Vec::new());
        let mut all = ALL.lock();
        all.retain(|baking| baking.strong_count() > 0);
        let known = all
            .iter()
            .filter_map(Weak::upgrade)
            .find(|baking| Arc::ptr_eq(&baking.model, model));
        known.unwrap_or_else(|| {
            let baking = Arc::new(Self {
                model: Arc::clone(model),
                baker: Mutex::default(),
                has_job: false.into(),
            });
            all.push(Arc::downgrade(&baking));
            baking
        })
    }

    /// Has a worker do some more, unless one is doing so or the tables are ready.
    pub fn advance(self: &Arc<Self>) {
        if self.model.is_baked() || self.has_job.swap(true, Ordering::Relaxed) {
            return;
        }
        let this = Arc::clone(self);
        pool::spawn(move || {
            let (start, mut baker) = (Instant::now(), this.baker.lock());
            let baker = baker.get_or_insert_with(|| Baker::new(&this.model));
            while !baker.run_slice() && start.elapsed() < JOB_DURATION {}
            this.has_job.store(false, Ordering::Relaxed);
        });
    }
}
