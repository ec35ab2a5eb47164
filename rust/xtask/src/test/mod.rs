//! `cargo xtask test`.

mod lint;
mod new_user;
mod runner_checks;
mod rust;
mod tally;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::{Args, ValueEnum};

use self::tally::Tally;
use crate::library::{self, Profile};
use crate::suite::log::{self, Outcome};
use crate::suite::{Stage, Suite};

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
    let (in_empty_project, in_demo): (Vec<_>, Vec<_>) = Suite::find("test_", path_filter)?
        .into_iter()
        .partition(|suite| suite.path.starts_with(new_user::FOLDER));

    if !in_demo.is_empty() || in_empty_project.is_empty() {
        let library = library::build(Profile::Test)?;
        let stage = Stage::with_demo("tests", &library, options.long)?;
        runner_checks::run(&stage, filter, tally)?;
        run_suites(&stage, &in_demo, name_filter, options, tally)?;
    }
    if !in_empty_project.is_empty() {
        new_user::run(options.long, tally, &|stage, tally| {
            run_suites(stage, &in_empty_project, name_filter, options, tally)
        })?;
    }
    anyhow::ensure!(tally.count() > count_before, "no test matches `{filter}`");
    Ok(())
}

fn run_suites(
    stage: &Stage,
    suites: &[Suite],
    name_filter: &str,
    options: &Options,
    tally: &mut Tally,
) -> Result<()> {
    for suite in suites {
        for (mode_name, mode) in &suite.modes {
            let (title, started) = (format!("{} [{mode_name}]", suite.path), Instant::now());
            let Some(run) = stage.run(suite, *mode, name_filter)? else {
                tally.record(
                    &title,
                    Outcome::Skipped("there is no screen: install Xvfb".into()),
                );
                continue;
            };
            println!("\n{title}, {:.1} s", started.elapsed().as_secs_f64());
            if options.verbose {
                println!("{}", run.log);
            }
            for (name, outcome) in log::judge(&run) {
                tally.record(&format!("{}::{name} [{mode_name}]", suite.path), outcome);
            }
        }
    }
    Ok(())
}
