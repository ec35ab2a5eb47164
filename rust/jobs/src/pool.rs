//! Worker threads that share two queues.
//!
//! rayon's pools have no priorities, and its global one cannot be joined.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

/// Urgent jobs that come closer together than this are a burst, such as a fleet's batches. One
/// worker stays awake through it, since waking one for each job would slow the sender.
const BURST_GAP: Duration = Duration::from_micros(250);

/// Which queue a job joins. Jobs of one priority start in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// A physics tick will wait for it, so it starts before any background job.
    Urgent,
    /// Nothing stalls while it waits.
    Background,
}

/// Does one slice of work, and returns whether more is left.
type Slices = Box<dyn FnMut() -> bool + Send>;

#[derive(Default)]
struct PoolState {
    /// One for each priority, the most urgent first.
    queues: [VecDeque<Slices>; 2],
    workers: Vec<JoinHandle<()>>,
    is_stopping: bool,
    last_urgent: Option<Instant>,
    burst_end: Option<Instant>,
    /// Whether a worker with no job is awake, and will look at the queues again.
    has_spinner: bool,
}

impl PoolState {
    fn note_urgent_job(&mut self) {
        let now = Instant::now();
        let last = self.last_urgent.replace(now);
        if last.is_some_and(|last| now - last < BURST_GAP) {
            self.burst_end = Some(now + BURST_GAP);
        }
    }

    fn wants_spinner(&self) -> bool {
        !self.has_spinner && self.burst_end.is_some_and(|end| Instant::now() < end)
    }
}

pub struct Pool {
    pub core_count: usize,
    state: Mutex<PoolState>,
    wake: Condvar,
}

impl Pool {
    /// The workers start with the first job.
    pub fn new(core_count: usize) -> Self {
        Self {
            core_count,
            state: Mutex::default(),
            wake: Condvar::new(),
        }
    }

    pub fn worker_count(&self) -> usize {
        (self.core_count - 1).max(2)
    }

    pub fn spawn(&'static self, priority: Priority, job: impl FnOnce() + Send + 'static) {
        let mut job = Some(job);
        self.spawn_sliced(priority, move || {
            if let Some(job) = job.take() {
                job();
            }
            false
        });
    }

    /// Runs `slice` until it returns false, each time from the back of its queue.
    pub fn spawn_sliced(
        &'static self,
        priority: Priority,
        mut slice: impl FnMut() -> bool + Send + 'static,
    ) {
        let mut state = self.state.lock();
        if state.workers.is_empty() && !state.is_stopping {
            let start = |index| {
                let worker = thread::Builder::new().name(format!("backroads-{index}"));
                worker.spawn(|| self.work()).ok()
            };
            state.workers = (0..self.worker_count()).filter_map(start).collect();
        }
        if state.workers.is_empty() {
            // The system gives us no thread, or the last is ending: a slow frame does less harm.
            drop(state);
            while slice() {}
            return;
        }
        state.queues[priority as usize].push_back(Box::new(slice));
        if priority == Priority::Urgent {
            state.note_urgent_job();
        }
        let waiting: usize = state.queues.iter().map(VecDeque::len).sum();
        if waiting > usize::from(state.has_spinner) {
            drop(state);
            self.wake.notify_one();
        }
    }

    pub fn shut_down(&self) {
        let mut state = self.state.lock();
        let workers = std::mem::take(&mut state.workers);
        state.is_stopping = true;
        self.wake.notify_all();
        MutexGuard::unlocked(&mut state, || {
            for worker in workers {
                let _ = worker.join();
            }
        });
        state.is_stopping = false;
    }

    fn work(&self) {
        let mut state = self.state.lock();
        loop {
            let mut queues = state.queues.iter_mut().enumerate();
            match queues.find_map(|(index, queue)| Some((index, queue.pop_front()?))) {
                Some((index, mut slice)) => {
                    let is_last = state.is_stopping;
                    // A job is dropped with no lock held, since what it owns may queue another.
                    let run = AssertUnwindSafe(move || (slice() && !is_last).then_some(slice));
                    let rest = MutexGuard::unlocked(&mut state, || catch_unwind(run));
                    state.queues[index].extend(rest.unwrap_or_default());
                }
                None if state.is_stopping => return,
                None if state.wants_spinner() => {
                    state.has_spinner = true;
                    MutexGuard::unlocked(&mut state, thread::yield_now);
                    state.has_spinner = false;
                }
                None => self.wake.wait(&mut state),
            }
        }
    }
}
