//! The project that suites run in.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::screen::Screen;
use super::{LONG_VARIABLE, Mode, Suite, log};
use crate::files;
use crate::process::{self, Finished};
use crate::project::Project;

const LONG_TIMEOUT_FACTOR: u64 = 30;

/// A project with the addon and the tests in it.
pub struct Stage {
    project: Project,
    is_long: bool,
}

impl Stage {
    /// A copy of the demo in `target/godot/<name>`, made anew.
    pub fn with_demo(name: &str, godot: &Path, library: &Path, is_long: bool) -> Result<Self> {
        let project = Project::scratch(name, godot)?;
        files::copy_tree(
            &files::root().join("demo_project"),
            &project.dir,
            &["addons", ".godot"],
        )?;
        project.add_addon(library)?;
        Self::add_tests(project, &[""], is_long)
    }

    /// Adds the test settings and these folders of `tests` to a project that has the addon.
    pub fn add_tests(project: Project, folders: &[&str], is_long: bool) -> Result<Self> {
        let tests_dir = files::root().join("tests");
        for folder in folders {
            files::copy_tree(
                &tests_dir.join(folder),
                &project.dir.join("tests").join(folder),
                &[],
            )?;
        }
        let settings_path = project.dir.join("project.godot");
        let settings = fs::read_to_string(&settings_path)?
            + &fs::read_to_string(tests_dir.join("framework/settings.cfg"))?;
        fs::write(settings_path, settings)?;
        log::ensure_clean(&project.import()?).context("importing the project and the tests")?;
        Ok(Self { project, is_long })
    }

    /// Runs the suite's methods whose name contains `name_filter`. `None` if it lacks a screen.
    pub fn run(&self, suite: &Suite, mode: Mode, name_filter: &str) -> Result<Option<Finished>> {
        let mut command = self.project.command();
        let mut screen = None;
        let game = [
            "--fixed-fps",
            "60",
            "--script",
            "res://tests/framework/game_runner.gd",
        ];
        let rendered = |method| ["--audio-driver", "Dummy", "--rendering-method", method];
        match mode {
            Mode::GodotPhysics => command.arg("--headless").args(game),
            Mode::Threaded(features) => command
                .arg("--headless")
                .args(game)
                .env("GODOT_EDITOR_CUSTOM_FEATURES", features),
            // settings.cfg picks the physics engine by this feature tag.
            Mode::Jolt => command
                .arg("--headless")
                .args(game)
                .env("GODOT_EDITOR_CUSTOM_FEATURES", "jolt"),
            Mode::Editor => command.args(["--headless", "--editor"]),
            Mode::RenderedEditor => command
                .args(rendered("gl_compatibility"))
                .args(["--editor", "--single-window"]),
            Mode::Rendered(method) => command.args(rendered(method)).args(game),
        };
        if matches!(mode, Mode::Rendered(_) | Mode::RenderedEditor) {
            let Some(opened) = Screen::open() else {
                return Ok(None);
            };
            screen.insert(opened).attach(&mut command);
        }
        command
            .env("BACKROADS_SUITE", format!("res://tests/{}", suite.path))
            .env("BACKROADS_TEST_FILTER", name_filter)
            .env("BACKROADS_REPOSITORY", files::root());
        let mut timeout_s = suite.timeout_s;
        if self.is_long {
            command.env(LONG_VARIABLE, "1");
            timeout_s *= LONG_TIMEOUT_FACTOR;
        }
        process::capture(&mut command, Duration::from_secs(timeout_s)).map(Some)
    }
}
