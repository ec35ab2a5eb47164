//! Counts results and prints them.

use std::process::ExitCode;
use std::time::Duration;

use crate::suite::log::Outcome;

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub skipped: usize,
    pub failed: Vec<String>,
    /// Of each run of a suite, with its title.
    pub durations: Vec<(Duration, String)>,
}

/// A fault that repeats every frame would bury the rest of the report.
const MAX_FAULTS_SHOWN: usize = 8;
const SLOWEST_SHOWN: usize = 10;

impl Tally {
    pub fn record(&mut self, name: &str, outcome: Outcome) {
        match outcome {
            Outcome::Passed => {
                println!("ok      {name}");
                self.passed += 1;
            }
            Outcome::Skipped(reason) => {
                println!("skipped {name}: {reason}");
                self.skipped += 1;
            }
            Outcome::Failed(faults) => {
                println!("FAILED  {name}");
                for line in faults
                    .iter()
                    .take(MAX_FAULTS_SHOWN)
                    .flat_map(|fault| fault.lines())
                {
                    println!("        {line}");
                }
                if faults.len() > MAX_FAULTS_SHOWN {
                    println!("        and {} more", faults.len() - MAX_FAULTS_SHOWN);
                }
                self.failed.push(name.to_owned());
            }
        }
    }

    /// For steps that are not tests themselves, and so earn no pass.
    pub fn fail_on_error(&mut self, name: &str, result: anyhow::Result<()>) {
        if result.is_err() {
            self.record(name, result.into());
        }
    }

    pub fn count(&self) -> usize {
        self.passed + self.skipped + self.failed.len()
    }

    pub fn finish(mut self) -> ExitCode {
        if self.durations.len() > SLOWEST_SHOWN {
            println!("\nThe slowest suites:");
            self.durations.sort();
            for (duration, title) in self.durations.iter().rev().take(SLOWEST_SHOWN) {
                println!("{:6.1} s  {title}", duration.as_secs_f64());
            }
        }
        println!();
        for name in &self.failed {
            println!("FAILED  {name}");
        }
        print!("{} passed, {} failed", self.passed, self.failed.len());
        if self.skipped > 0 {
            print!(", {} skipped", self.skipped);
        }
        println!();
        if self.failed.is_empty() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        }
    }
}
