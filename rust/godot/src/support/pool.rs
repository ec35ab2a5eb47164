//! The library's one pool of workers.
//!
//! rayon's global pool never ends, and a thread that outlives the library crashes Godot on exit.

use std::sync::LazyLock;
use std::thread::{self, JoinHandle};

use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

struct Workers {
    pool: ThreadPool,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    fn start() -> Result<Self, ThreadPoolBuildError> {
        let mut threads = Vec::new();
        let pool = ThreadPoolBuilder::new()
            .num_threads(worker_count())
            // gdext has already reported the panic; rayon's default would abort the game.
            .panic_handler(drop)
            .spawn_handler(|worker| {
                let name = format!("backroads-{}", worker.index());
                threads.push(thread::Builder::new().name(name).spawn(|| worker.run())?);
                Ok(())
            })
            .build()?;
        Ok(Self { pool, threads })
    }
}

fn workers() -> MutexGuard<'static, Option<Workers>> {
    static WORKERS: Mutex<Option<Workers>> = Mutex::new(None);
    WORKERS.lock()
}

pub fn core_count() -> usize {
    // Asking reads files, and the terrain asks in every frame.
    static CORE_COUNT: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORE_COUNT
}

/// The number of workers: every core but the main thread's, and two at least.
pub fn worker_count() -> usize {
    (core_count() - 1).max(2)
}

/// Runs `job` on a worker. Jobs start in order, and engines need theirs done within a tick:
/// keep long work in short jobs, and only a few of those queued.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    let mut workers = workers();
    if workers.is_none() {
        *workers = Workers::start()
            .inspect_err(|error| godot_error!("Backroads cannot start its workers: {error}"))
            .ok();
    }
    if let Some(workers) = workers.as_ref() {
        workers.pool.spawn_fifo(job);
    }
}

/// Lets the queued jobs finish, and joins the workers.
pub fn shut_down() {
    let Some(Workers { pool, threads }) = workers().take() else {
        return;
    };
    drop(pool);
    for thread in threads {
        let _ = thread.join();
    }
}
