//! One job, and its result.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::POOL;
use crate::pool::{Pool, Priority};

enum TaskState<T> {
    Queued(Box<dyn FnMut() -> Option<T> + Send>),
    Running,
    /// `None` after a panic.
    Finished(Option<T>),
}

struct TaskCell<T> {
    state: Mutex<TaskState<T>>,
    slice_ended: Condvar,
}

impl<T> TaskCell<T> {
    /// Runs the next slice, unless another thread has it. Returns whether this one left more to do.
    fn run_slice(&self, state: &mut MutexGuard<TaskState<T>>) -> bool {
        let mut slice = match mem::replace(&mut **state, TaskState::Running) {
            TaskState::Queued(slice) => slice,
            other => {
                **state = other;
                return false;
            }
        };
        let run = AssertUnwindSafe(move || match slice() {
            Some(result) => TaskState::Finished(Some(result)),
            None => TaskState::Queued(slice),
        });
        let next = MutexGuard::unlocked(state, || catch_unwind(run));
        **state = next.unwrap_or(TaskState::Finished(None));
        self.slice_ended.notify_all();
        matches!(**state, TaskState::Queued(_))
    }
}

/// At most one job on the pool, whose result is picked up later. The default is idle.
///
/// Dropping or replacing it cancels the job: a slice that has begun runs to its end, and no other.
pub struct Task<T>(Option<Arc<TaskCell<T>>>);

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Task<T> {
    /// Runs `job` in the background.
    pub fn spawn(job: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::on(&POOL, Priority::Background, one_slice(job))
    }

    /// Runs `job` before any background job that has not begun.
    pub fn urgent(job: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::on(&POOL, Priority::Urgent, one_slice(job))
    }

    /// Calls `slice` in the background until it gives a result. Between calls, every job that is
    /// waiting goes first.
    pub fn sliced(slice: impl FnMut() -> Option<T> + Send + 'static) -> Self {
        Self::on(&POOL, Priority::Background, slice)
    }

    pub(crate) fn on(
        pool: &'static Pool,
        priority: Priority,
        slice: impl FnMut() -> Option<T> + Send + 'static,
    ) -> Self {
        let cell = Arc::new(TaskCell {
            state: Mutex::new(TaskState::Queued(Box::new(slice))),
            slice_ended: Condvar::new(),
        });
        let wanted = Arc::downgrade(&cell);
        pool.spawn_sliced(priority, move || {
            (wanted.upgrade()).is_some_and(|cell| cell.run_slice(&mut cell.state.lock()))
        });
        Self(Some(cell))
    }
}

impl<T> Task<T> {
    /// Whether it has no job: none was started, or its result or its panic has been picked up.
    pub fn is_idle(&self) -> bool {
        self.0.is_none()
    }

    /// Takes the result, if the job has ended. It never blocks.
    pub fn poll(&mut self) -> Option<T> {
        let result = match &mut *self.0.as_ref()?.state.lock() {
            TaskState::Finished(result) => result.take(),
            _ => return None,
        };
        self.0 = None;
        result
    }

    /// Takes the result. This thread does whatever no worker has begun, so it never waits in a
    /// queue. `None` if the task is idle or its job panicked.
    pub fn wait(&mut self) -> Option<T> {
        let cell = self.0.take()?;
        let mut state = cell.state.lock();
        loop {
            match &mut *state {
                TaskState::Queued(_) => _ = cell.run_slice(&mut state),
                TaskState::Running => cell.slice_ended.wait(&mut state),
                TaskState::Finished(result) => return result.take(),
            }
        }
    }
}

fn one_slice<T>(job: impl FnOnce() -> T) -> impl FnMut() -> Option<T> {
    let mut job = Some(job);
    move || job.take().map(|job| job())
}
