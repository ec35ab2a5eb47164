//! Bakes a model a little each tick, once for all the players that use it.
//!
//! In lockstep, the tick in which a player takes up the tables must not depend on threads, or on
//! who baked before it. So each player counts the steps that a bake of its own would have done.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use backroads_jobs::Task;
use parking_lot::Mutex;

use crate::{Baker, EngineModel};

/// Leaves the worker free for most of each tick.
const JOB_DURATION: Duration = Duration::from_millis(4);

pub(crate) struct BackgroundBake {
    model: Arc<EngineModel>,
    baker: Mutex<Option<Baker>>,
    /// The baker's count, which can be read while it works.
    step_count: AtomicU64,
    task: Mutex<Task<()>>,
}

impl BackgroundBake {
    pub fn of(model: &Arc<EngineModel>) -> Arc<Self> {
        let mut known = model.background_bake.lock();
        known.upgrade().unwrap_or_else(|| {
            let bake = Arc::new(Self {
                model: Arc::clone(model),
                baker: Mutex::default(),
                step_count: 0.into(),
                task: Mutex::default(),
            });
            *known = Arc::downgrade(&bake);
            bake
        })
    }

    /// Has a worker do some more, unless one is doing so or the tables are ready.
    pub fn advance(self: &Arc<Self>) {
        if self.model.is_baked() {
            return;
        }
        let mut task = self.task.lock();
        task.poll();
        if task.is_idle() {
            let this = Arc::clone(self);
            *task = Task::spawn(move || {
                let start = Instant::now();
                while !this.run_slice() && start.elapsed() < JOB_DURATION {}
            });
        }
    }

    /// Whether the bake takes no more than `step_count` steps. If the workers have not got that
    /// far, this thread does the rest.
    pub fn is_done_within(&self, step_count: f64) -> bool {
        let is_behind = || (self.step_count.load(Ordering::Acquire) as f64) < step_count;
        while !self.model.is_baked() && is_behind() && !self.run_slice() {}
        (self.model.bake_step_count()).is_some_and(|needed| needed as f64 <= step_count)
    }

    fn run_slice(&self) -> bool {
        let mut baker = self.baker.lock();
        let baker = baker.get_or_insert_with(|| Baker::new(&self.model));
        let is_done = baker.run_slice();
        self.step_count.store(baker.step_count(), Ordering::Release);
        is_done
    }
}
