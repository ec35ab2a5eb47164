//! What the library costs a game that has yet to use it.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::project::Project;
use crate::{godot, process};

const ROUNDS: usize = 61;
const TIMEOUT: Duration = Duration::from_secs(60);
/// It tells the time itself, since quitting waits for the sound driver's next turn.
const SCENE: &str = r#"[gd_scene format=3]
[sub_resource type="GDScript" id="clock"]
script/source = "extends Node
func _ready() -> void: print('@ready ', Time.get_ticks_usec())"
[node name="Main" type="Node"]
script = SubResource("clock")
"#;

/// Starts an empty headless game, with the addon and without. Returns `@row` lines.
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
         @row an empty game starts, ms\t\t{}\n\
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
    fs::write(project.dir.join("main.tscn"), SCENE)?;
    if let Some(library) = library {
        project.add_addon(library)?;
    }
    project.import()?;
    Ok(project)
}

fn run_ms(project: &Project) -> Result<f64> {
    let run = process::capture(project.command().args(["--headless", "--quit"]), TIMEOUT)?;
    ensure!(run.succeeded(), "an empty game failed:\n{}", run.log);
    let ready_us = run.log.lines().find_map(|it| it.strip_prefix("@ready "));
    Ok(ready_us.context("it never got ready")?.parse::<f64>()? / 1e3)
}
