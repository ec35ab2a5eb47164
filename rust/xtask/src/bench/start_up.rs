//! What the library costs a game that has yet to use it.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::project::Project;
use crate::{godot, process};

const ROUNDS: usize = 61;
const TIMEOUT: Duration = Duration::from_secs(60);

/// Starts and quits an empty headless game, with the addon and without. Returns `@row` lines.
pub fn measure(library: &Path) -> Result<String> {
    let (bare, with_addon) = (empty_game(None)?, empty_game(Some(library))?);
    let (mut bare_ms, mut added_ms) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let without_ms = run_ms(&bare)?;
        added_ms.push((run_ms(&with_addon)? - without_ms).to_string());
        bare_ms.push(without_ms.to_string());
    }
    let size_mb = fs::metadata(library)?.len() as f64 / 1e6;
    Ok(format!(
        "@row the library, MB\t\t{size_mb}\n\
         @row an empty game starts and quits, ms\t\t{}\n\
         @row the addon adds, ms\t\t{}\n",
        bare_ms.join(" "),
        added_ms.join(" ")
    ))
}

fn empty_game(library: Option<&Path>) -> Result<Project> {
    let name = library.map_or("start_bare", |_| "start_with_addon");
    let project = Project::scratch(name, &godot::find_or_fetch()?)?;
    let settings = "config_version=5\n[application]\nrun/main_scene=\"res://main.tscn\"\n";
    fs::write(project.dir.join("project.godot"), settings)?;
    let scene = "[gd_scene format=3]\n[node name=\"Main\" type=\"Node\"]\n";
    fs::write(project.dir.join("main.tscn"), scene)?;
    if let Some(library) = library {
        project.add_addon(library)?;
    }
    project.import()?;
    Ok(project)
}

fn run_ms(project: &Project) -> Result<f64> {
    let start = Instant::now();
    let run = process::capture(project.command().args(["--headless", "--quit"]), TIMEOUT)?;
    ensure!(run.succeeded(), "an empty game failed:\n{}", run.log);
    Ok(start.elapsed().as_secs_f64() * 1e3)
}
