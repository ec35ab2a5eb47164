//! Formatting and lints. GDScript's types are checked in Godot, by `tests/addon/test_sources.gd`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::tally::Tally;
use crate::{files, process};

const GDTOOLKIT: &str = "gdtoolkit==4.5.0";

pub fn run(tally: &mut Tally) {
    let cargo = |arguments: &str| process::run(process::cargo().args(arguments.split(' '))).into();
    tally.record("rustfmt", cargo("fmt --all --check"));
    tally.record(
        "clippy, core crates",
        cargo("clippy --all-targets -- -D warnings"),
    );
    tally.record(
        "clippy, bindings",
        cargo("clippy --package=backroads-godot --features=test-hooks -- -D warnings"),
    );
    tally.record("gdlint", run_gdtoolkit("gdlint", &[]).into());
    tally.record("gdformat", run_gdtoolkit("gdformat", &["--check"]).into());
    if let Ok(actionlint) = which::which("actionlint") {
        let result = process::run(Command::new(actionlint).current_dir(files::root()));
        tally.record("actionlint", result.into());
    }
}

fn run_gdtoolkit(tool: &str, flags: &[&str]) -> Result<()> {
    let mut command = Command::new(find_or_install(tool)?);
    command.current_dir(files::root()).args(flags);
    for folder in ["addons", "demo_project", "tests"] {
        let paths = files::list(&files::root().join(folder), &["addons", ".godot"])?;
        let scripts = paths
            .iter()
            .filter(|path| path.extension().is_some_and(|end| end == "gd"));
        command.args(scripts.map(|path| PathBuf::from(folder).join(path)));
    }
    process::run(&mut command)
}

fn find_or_install(tool: &str) -> Result<PathBuf> {
    let environment = files::target_dir().join("gdtoolkit");
    let programs = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    if let Ok(found) = which::which(programs.join(tool)).or_else(|_| which::which(tool)) {
        return Ok(found);
    }
    process::run(
        Command::new(if cfg!(windows) { "python" } else { "python3" })
            .args(["-m", "venv"])
            .arg(&environment),
    )?;
    process::run(Command::new(programs.join("pip")).args(["install", "--quiet", GDTOOLKIT]))?;
    Ok(programs.join(tool))
}
