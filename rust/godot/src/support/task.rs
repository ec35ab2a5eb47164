//! Work for the pool whose result the main thread wants back.

use std::sync::mpsc::{self, Receiver, TryRecvError};

/// At most one job on the pool, whose result is picked up later.
pub struct Errand<T>(Option<Receiver<T>>);

impl<T> Default for Errand<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Errand<T> {
    /// Drops the result of any earlier job.
    pub fn start(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        let (sender, receiver) = mpsc::channel();
        crate::support::pool::spawn(move || drop(sender.send(job())));
        self.0 = Some(receiver);
    }

    pub fn is_idle(&self) -> bool {
        self.0.is_none()
    }

    pub fn collect(&mut self) -> Option<T> {
        match self.0.as_ref()?.try_recv() {
            Err(TryRecvError::Empty) => None,
            result => {
                self.0 = None;
                result.ok()
            }
        }
    }
}
