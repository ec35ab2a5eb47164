//! `cargo xtask reference`. Only Godot knows the classes, so `tests/manual/reference` does the work.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::library::{self, Profile};
use crate::project::Project;
use crate::suite::log;
use crate::{files, godot, process};

const SCRIPT: &str = "res://tests/manual/reference/write.gd";
const TIMEOUT: Duration = Duration::from_secs(180);

pub fn run() -> Result<()> {
    let project = Project::scratch("reference", &godot::find_or_fetch()?)?;
    fs::write(project.dir.join("project.godot"), "config_version=5\n")?;
    // Only the test build hands out its help.
    project.add_addon(&library::build(Profile::Test)?)?;
    let add = |path| files::copy_tree(&files::root().join(path), &project.dir.join(path), &[]);
    add("tests/framework")?;
    log::ensure_clean(&project.import()?)?;
    // After the import, which would look for the rest of `tests` on behalf of their suites.
    add("tests/addon")?;
    add("tests/manual")?;
    let writing = process::capture(
        project
            .command()
            .args(["--headless", "--script", SCRIPT])
            .env("BACKROADS_REPOSITORY", files::root()),
        TIMEOUT,
    )?;
    ensure!(writing.succeeded(), "Godot failed:\n{}", writing.log);
    log::ensure_clean(&writing.log)?;
    println!("Wrote {}", files::root().join("docs/reference").display());
    Ok(())
}
