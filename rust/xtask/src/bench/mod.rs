//! `cargo xtask bench`: runs each benchmark, and prints its rows beside their targets.

mod plot;
mod results;
mod start_up;

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use self::results::Results;
use crate::library::{self, Profile};
use crate::suite::log::{self, Outcome};
use crate::suite::{Stage, Suite};
use crate::{files, godot, process};

const START_UP: &str = "start_up";

pub fn run(filter: &str) -> Result<()> {
    let (path_filter, name_filter) = filter.split_once("::").unwrap_or((filter, ""));
    let mut results = Results::default();
    let rust_count = run_rust(path_filter, &mut results)?;
    let suites = Suite::find("bench_", path_filter)?;
    let wants_start_up = START_UP.contains(path_filter);
    ensure!(
        rust_count + suites.len() > 0 || wants_start_up,
        "no benchmark matches `{filter}`"
    );
    if wants_start_up || !suites.is_empty() {
        let library = library::build(Profile::Shipped)?;
        run_suites(&suites, name_filter, &library, &mut results)?;
        if wants_start_up {
            results.read(START_UP, &start_up::measure(&library)?)?;
        }
    }
    results.print_targets();
    if !results.curves.is_empty() {
        let path = files::target_dir().join("growth.svg");
        plot::draw(&results.curves, &path)?;
        println!("\nHow the costs grow: {}", path.display());
    }
    Ok(())
}

/// Each method gets a Godot of its own, so that none finds memory that another has freed.
fn run_suites(
    suites: &[Suite],
    name_filter: &str,
    library: &Path,
    results: &mut Results,
) -> Result<()> {
    if suites.is_empty() {
        return Ok(());
    }
    let stage = Stage::with_demo("benchmarks", &godot::find_or_fetch()?, library, false)?;
    for suite in suites {
        let methods = suite.benchmarks.iter();
        for method in methods.filter(|name| name.contains(name_filter)) {
            for (mode_name, mode) in &suite.modes {
                let run = stage
                    .run(suite, *mode, method)?
                    .context("a benchmark needs a screen: install Xvfb")?;
                let title = format!("tests/{}::{method} [{mode_name}]", suite.path);
                results.read(&title, &run.log)?;
                let is_sound =
                    |(_, outcome): &(String, Outcome)| !matches!(outcome, Outcome::Failed(_));
                ensure!(
                    log::judge(&run).iter().all(is_sound),
                    "the benchmark failed:\n{}",
                    run.log
                );
            }
        }
    }
    Ok(())
}

/// Runs each `rust/<crate>/benches/<name>.rs`, and returns how many there were.
fn run_rust(filter: &str, results: &mut Results) -> Result<usize> {
    let mut count = 0;
    for path in files::list(&files::root().join("rust"), &[])? {
        let path = path.to_string_lossy().replace('\\', "/");
        let [folder, "benches", file] = path.split('/').collect::<Vec<_>>()[..] else {
            continue;
        };
        let Some(name) = file.strip_suffix(".rs").filter(|_| path.contains(filter)) else {
            continue;
        };
        let package = format!("backroads-{folder}");
        let output = process::cargo()
            .args(["bench", "--quiet", "--package", &package, "--bench", name])
            // The shipped build has other flags, so in one folder each would undo the other.
            .arg("--target-dir")
            .arg(files::target_dir().join("benchmarks"))
            .stderr(Stdio::inherit())
            .output()?;
        let log = String::from_utf8_lossy(&output.stdout);
        results.read(&format!("rust/{path}"), &log)?;
        ensure!(output.status.success(), "rust/{path} failed");
        count += 1;
    }
    Ok(count)
}
