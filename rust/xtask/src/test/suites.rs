//! Runs GDScript suites side by side, each Godot in a project that no other has open.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::Result;

use super::tally::Tally;
use crate::suite::log::{self, Outcome};
use crate::suite::{Stage, Suite};

pub struct Batch<'a> {
    pub suites: &'a [Suite],
    /// Picks tests by their name.
    pub name_filter: &'a str,
    pub prints_logs: bool,
}

impl Batch<'_> {
    /// Runs as many suites at a time as there are `stages`, and then those that must be alone.
    pub fn run(&self, stages: &[Stage], tally: &mut Tally) -> Result<()> {
        let (alone, mut shared): (Vec<_>, Vec<_>) =
            self.suites.iter().partition(|suite| suite.runs_alone);
        // A long suite that started last would leave the other cores idle.
        shared.sort_by_key(|suite| Reverse(suite.timeout_s));
        let (queue, tally) = (Mutex::new(shared.into_iter()), Mutex::new(tally));
        let next = || queue.lock().unwrap().next();
        side_by_side(stages, |stage| {
            std::iter::from_fn(next).try_for_each(|suite| self.run_suite(stage, suite, &tally))
        })?;
        (alone.into_iter()).try_for_each(|suite| self.run_suite(&stages[0], suite, &tally))
    }

    fn run_suite(&self, stage: &Stage, suite: &Suite, tally: &Mutex<&mut Tally>) -> Result<()> {
        for (mode_name, mode) in &suite.modes {
            let (title, started) = (format!("{} [{mode_name}]", suite.path), Instant::now());
            let run = stage.run(suite, *mode, self.name_filter)?;
            let duration = started.elapsed();
            // The lock also keeps a suite's lines together.
            let mut tally = tally.lock().unwrap();
            let Some(run) = run else {
                let reason = "there is no screen: install Xvfb";
                tally.record(&title, Outcome::Skipped(reason.into()));
                continue;
            };
            println!("\n{title}, {:.1} s", duration.as_secs_f64());
            tally.durations.push((duration, title));
            if self.prints_logs {
                println!("{}", run.log);
            }
            for (name, outcome) in log::judge(&run) {
                tally.record(&format!("{}::{name} [{mode_name}]", suite.path), outcome);
            }
        }
        Ok(())
    }
}

/// Does `work` for each item on a thread of its own.
pub fn side_by_side<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    thread::scope(|scope| {
        let work = &work;
        let threads = Vec::from_iter(
            items
                .into_iter()
                .map(|item| scope.spawn(move || work(item))),
        );
        let results = threads.into_iter().map(|thread| thread.join().unwrap());
        results.collect()
    })
}
