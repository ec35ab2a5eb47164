//! A thread for work that must wake on time and spends its life asleep, which no worker may do.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Returns whether to call it again.
type PeriodicJob = Box<dyn FnMut() -> bool + Send>;

/// Calls each of its jobs once a period, oldest first. With none it does not wake.
pub struct PeriodicThread {
    jobs: Sender<PeriodicJob>,
    thread: JoinHandle<()>,
}

impl PeriodicThread {
    /// Starts it with no jobs.
    pub fn start(name: &str, period: Duration) -> io::Result<Self> {
        let (jobs, arrivals) = mpsc::channel();
        let builder = thread::Builder::new().name(name.into());
        let thread = builder.spawn(move || run(&arrivals, period))?;
        Ok(Self { jobs, thread })
    }

    /// Has `job` called until it returns false. It is dropped on that thread too.
    pub fn add(&self, job: impl FnMut() -> bool + Send + 'static) {
        let _ = self.jobs.send(Box::new(job));
    }

    /// Drops the jobs, and joins the thread.
    pub fn shut_down(self) {
        drop(self.jobs);
        let _ = self.thread.join();
    }
}

fn run(arrivals: &Receiver<PeriodicJob>, period: Duration) {
    let mut jobs = Vec::new();
    loop {
        let arrival = if jobs.is_empty() {
            arrivals.recv().map_err(TryRecvError::from)
        } else {
            arrivals.try_recv()
        };
        match arrival {
            Ok(job) => jobs.push(job),
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => {
                jobs.retain_mut(|job| job());
                thread::sleep(period);
            }
        }
    }
}
