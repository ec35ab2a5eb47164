//! `cargo xtask test`.

mod lint;
mod new_user;
mod runner_checks;
mod rust;
mod suites;
mod tally;

use std::num::NonZero;
use std::process::ExitCode;
use std::{slice, thread};

use anyhow::Result;
use clap::{Args, ValueEnum};

use self::suites::{Batch, side_by_side};
use self::tally::Tally;
use crate::godot;
use crate::library::{self, Profile};
use crate::suite::{Stage, Suite};

/// Each job has a copy of the project, and its Godot has workers of its own.
const MOST_DEFAULT_JOBS: usize = 4;

#[derive(Args)]
pub struct Options {
    /// Runs only the GDScript suites whose path contains this. `path::name` picks tests too.
    filter: Option<String>,
    /// Runs only one part.
    #[arg(long)]
    only: Option<Part>,
    /// Runs the linters too, as CI does.
    #[arg(long)]
    lint: bool,
    /// Runs the long form of the tests that have one.
    #[arg(long)]
    long: bool,
    /// Leaves out the slow suites, the editor, rendering and the second physics engine.
    #[arg(long, conflicts_with = "long")]
    quick: bool,
    /// How many suites run at a time. The default is one for each core, and four at most.
    #[arg(long, short)]
    jobs: Option<NonZero<usize>>,
    /// Prints Godot's whole log for each suite.
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Lint,
    Rust,
    Godot,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut tally = Tally::default();
    let only = options
        .only
        .or(options.filter.as_ref().map(|_| Part::Godot));
    if options.lint || only == Some(Part::Lint) {
        lint::run(&mut tally);
    }
    if only.is_none_or(|part| part == Part::Rust) {
        let result = rust::run(options, &mut tally);
        tally.fail_on_error("running the Rust tests", result);
    }
    if only.is_none_or(|part| part == Part::Godot) {
        let result = run_in_godot(options, &mut tally);
        tally.fail_on_error("running the GDScript tests", result);
    }
    Ok(tally.finish())
}

fn run_in_godot(options: &Options, tally: &mut Tally) -> Result<()> {
    let filter = options.filter.as_deref().unwrap_or_default();
    let (path_filter, name_filter) = filter.split_once("::").unwrap_or((filter, ""));
    let count_before = tally.count();
    let mut suites = Suite::find("test_", path_filter)?;
    if options.quick {
        suites.retain(|suite| !suite.path.starts_with(new_user::FOLDER));
        suites = suites.into_iter().filter_map(Suite::quick).collect();
    }
    let (in_empty_project, in_demo): (Vec<_>, Vec<_>) =
        (suites.into_iter()).partition(|suite| suite.path.starts_with(new_user::FOLDER));
    let batch = |suites| Batch {
        suites,
        name_filter,
        prints_logs: options.verbose,
    };

    if !in_demo.is_empty() || in_empty_project.is_empty() {
        let stages = stages(options, in_demo.len())?;
        if !options.quick {
            runner_checks::run(&stages[0], filter, tally)?;
        }
        batch(&in_demo).run(&stages, tally)?;
    }
    if !in_empty_project.is_empty() {
        new_user::run(options.long, tally, &|stage, tally| {
            batch(&in_empty_project).run(slice::from_ref(stage), tally)
        })?;
    }
    anyhow::ensure!(tally.count() > count_before, "no test matches `{filter}`");
    Ok(())
}

/// A project for each job, since suites write files and editors do not share a project.
fn stages(options: &Options, suite_count: usize) -> Result<Vec<Stage>> {
    let (library, godot) = (library::build(Profile::Test)?, godot::find_or_fetch()?);
    let core_count = thread::available_parallelism()?.get();
    let job_count = (options.jobs).map_or(core_count.min(MOST_DEFAULT_JOBS), NonZero::get);
    side_by_side(1..=job_count.min(suite_count).max(1), |job| {
        Stage::with_demo(&format!("tests-{job}"), &godot, &library, options.long)
    })
}
