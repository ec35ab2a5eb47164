//! GDScript suites, each run in a Godot of its own.

pub mod log;
mod screen;
mod stage;

use std::fs;

use anyhow::{Context, Result, bail};

pub use self::screen::Screen;
pub use self::stage::Stage;
use crate::files;

/// Set for tests when their long form is wanted.
pub const LONG_VARIABLE: &str = "BACKROADS_LONG";
const DEFAULT_TIMEOUT_S: u64 = 180;

/// How Godot is started for a suite, from its `# run-with:` line.
#[derive(Clone, Copy)]
pub enum Mode {
    /// Physics on its own thread, with these feature tags for settings.cfg.
    Threaded(&'static str),
    GodotPhysics,
    Jolt,
    Editor,
    /// The editor with a screen, which its viewport needs to take the mouse.
    RenderedEditor,
    /// With a screen, and this rendering method.
    Rendered(&'static str),
}

/// A `test_*.gd` or `bench_*.gd` file.
pub struct Suite {
    /// Relative to `tests`, with forward slashes.
    pub path: String,
    pub modes: Vec<(String, Mode)>,
    /// The names of its `bench_` methods.
    pub benchmarks: Vec<String>,
    pub timeout_s: u64,
    /// It follows the wall clock, so no other suite may take the cores from it.
    pub runs_alone: bool,
}

impl Suite {
    /// The suites whose file name starts with `prefix` and whose path contains `filter`.
    pub fn find(prefix: &str, filter: &str) -> Result<Vec<Self>> {
        files::list(&files::root().join("tests"), &["framework"])?
            .iter()
            .filter(|path| {
                path.file_name()
                    .is_some_and(|name| name.to_string_lossy().starts_with(prefix))
            })
            .map(|path| path.to_string_lossy().replace('\\', "/"))
            .filter(|path| path.ends_with(".gd") && path.contains(filter))
            .map(|path| Self::read(&path))
            .collect()
    }

    pub fn read(path: &str) -> Result<Self> {
        let source = fs::read_to_string(files::root().join("tests").join(path))?;
        let directive = |name: &str| source.lines().find_map(|line| line.strip_prefix(name));
        let mut modes = Vec::new();
        for name in directive("# run-with:")
            .unwrap_or("godot-physics")
            .split(',')
            .map(str::trim)
        {
            let mode = match name {
                "godot-physics" => Mode::GodotPhysics,
                "jolt" => Mode::Jolt,
                "editor" => Mode::Editor,
                "rendered-editor" => Mode::RenderedEditor,
                "compatibility" => Mode::Rendered("gl_compatibility"),
                "forward-plus" => Mode::Rendered("forward_plus"),
                "threaded-godot-physics" => Mode::Threaded("threaded"),
                "threaded-jolt" => Mode::Threaded("threaded,jolt"),
                _ => bail!("tests/{path}: `{name}` is no way to run a suite"),
            };
            modes.push((name.to_owned(), mode));
        }
        let timeout_s = directive("# timeout-s:")
            .map_or(Ok(DEFAULT_TIMEOUT_S), |text| text.trim().parse())
            .with_context(|| format!("tests/{path}: the timeout is not a whole number"))?;
        let benchmarks = source
            .lines()
            .filter_map(|line| Some(line.strip_prefix("func bench_")?.split_once('(')?.0));
        Ok(Self {
            benchmarks: benchmarks.map(|name| format!("bench_{name}")).collect(),
            path: path.to_owned(),
            modes,
            timeout_s,
            runs_alone: directive("# runs-alone").is_some(),
        })
    }

    /// Its part in a quick run, if it has one: the first of its modes, if that is a headless game.
    pub fn quick(mut self) -> Option<Self> {
        self.modes.truncate(1);
        let is_game = matches!(self.modes[0].1, Mode::GodotPhysics | Mode::Jolt);
        (is_game && !self.runs_alone && self.timeout_s <= DEFAULT_TIMEOUT_S).then_some(self)
    }
}
