//! Many jobs, whose results are taken in any order.

use crate::Task;

/// A few background jobs whose results are taken as they come. Dropping it cancels them.
pub struct TaskSet<T>(Vec<Task<T>>);

impl<T> Default for TaskSet<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Send + 'static> TaskSet<T> {
    /// Runs `job` in the background.
    pub fn spawn(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        self.0.push(Task::spawn(job));
    }

    /// The number of jobs whose results have not been taken.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether every result has been taken.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the result of the oldest job that has ended. It never blocks.
    pub fn poll(&mut self) -> Option<T> {
        let result = self.0.iter_mut().find_map(Task::poll);
        self.0.retain(|task| !task.is_idle());
        result
    }
}
