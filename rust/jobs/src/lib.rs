//! The library's one pool of worker threads, and the ways to get a job's result.
//!
//! | For | Use |
//! |---|---|
//! | One result | [`Task::spawn`] |
//! | A result that this tick or the next waits for | [`Task::urgent`], then [`Task::wait`] |
//! | Work that takes longer than a few milliseconds | [`Task::sliced`] |
//! | Many results, in any order | [`TaskSet`] |
//! | Values that their owners may want back at any moment | [`Loan`] |
//! | A job that delivers its own result | [`spawn`] |
//! | Work that follows a clock, such as sound | [`PeriodicThread`] |
//!
//! A running job is never interrupted, so an urgent one may wait for as long as one job or slice
//! takes. A job that panics is reported by the panic hook, and gives no result.

mod loan;
mod periodic;
mod pool;
mod task;
mod task_set;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;
use std::thread;

pub use loan::{Lendable, Loan};
pub use periodic::PeriodicThread;
use pool::Pool;
pub use pool::Priority;
pub use task::Task;
pub use task_set::TaskSet;

static POOL: LazyLock<Pool> =
    LazyLock::new(|| Pool::new(thread::available_parallelism().map_or(1, usize::from)));

/// The number of cores that this process may use.
pub fn core_count() -> usize {
    POOL.core_count
}

/// The number of workers: every core but the main thread's, and two at least.
pub fn worker_count() -> usize {
    POOL.worker_count()
}

/// Runs `job` on a worker.
pub fn spawn(priority: Priority, job: impl FnOnce() + Send + 'static) {
    POOL.spawn(priority, job);
}

/// Lets each queued job or slice finish, and joins the workers. Call it before the library unloads,
/// since a thread that outlives its code crashes the process. A later job starts them again.
pub fn shut_down() {
    POOL.shut_down();
}
