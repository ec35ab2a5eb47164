//! The addon and the demo as a user first meets them: outside the checkout, never yet opened.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::tally::Tally;
use crate::library::{self, Profile, Target};
use crate::package::{self, Libraries, Zips};
use crate::project::Project;
use crate::suite::{Screen, Stage, log};
use crate::{files, godot, process};

/// The suites in this folder of `tests` run without the demo.
pub const FOLDER: &str = "empty_project";
/// Names a folder in which the long form keeps its clone, and so its build.
const CLONE_VARIABLE: &str = "BACKROADS_CLONE_DIR";
/// Names a folder with zips to try, such as those of a release.
const ZIPS_VARIABLE: &str = "BACKROADS_ZIPS_DIR";
const TIMEOUT: Duration = Duration::from_secs(600);

type RunSuites<'a> = &'a dyn Fn(&Stage, &mut Tally) -> Result<()>;

/// The short form packages the test library. The long form clones the last commit and builds that.
pub fn run(is_long: bool, tally: &mut Tally, run_suites: RunSuites) -> Result<()> {
    let user = User {
        // Real folders have spaces and accents in their names.
        dir: TempDir::with_prefix("José's games ")?,
        godot: godot::find_or_fetch()?,
        uses_screen: is_long,
    };
    let zips = if let Some(dir) = env::var_os(ZIPS_VARIABLE) {
        Zips::in_dir(Path::new(&dir))
    } else if is_long {
        let clone = env::var_os(CLONE_VARIABLE).map_or(user.dir.path().join("clone"), Into::into);
        build_clone(&clone)?;
        let project = user.project("from the clone")?;
        let addon = "addons/backroads";
        files::copy_tree(&clone.join(addon), &project.dir.join(addon), &[])?;
        run_suites(&user.open_empty("the clone", project, tally)?, tally)?;
        Zips::in_dir(&clone.join("target/package"))
    } else {
        let libraries = Libraries::from([(Target::host()?, library::build(Profile::Test)?)]);
        package::write(&libraries, user.dir.path())?
    };

    let project = user.project("from the zip")?;
    unzip(&zips.addon, &project.dir)?;
    run_suites(&user.open_empty("the zip", project, tally)?, tally)?;

    unzip(&zips.demo, user.dir.path())?;
    let demo = user.project(package::DEMO_FOLDER)?;
    println!();
    let opening = user.open_editor(&demo);
    tally.record("the demo's zip opens with a clean log", opening.into());
    tally.record("the demo's zip drives", watch_demo(&demo).into());
    Ok(())
}

struct User {
    dir: TempDir,
    godot: PathBuf,
    /// Whether the editor is opened in a window, where there is a screen.
    uses_screen: bool,
}

impl User {
    fn project(&self, name: &str) -> Result<Project> {
        let dir = self.dir.path();
        Project::with_home(dir.join(name), dir.join("home"), &self.godot)
    }

    /// Opens a project that holds only the addon, then readies it for suites.
    fn open_empty(&self, source: &str, project: Project, tally: &mut Tally) -> Result<Stage> {
        fs::write(project.dir.join("project.godot"), "config_version=5\n")?;
        let addon_dir = project.dir.join("addons/backroads");
        let shipped = files::list(&addon_dir, &[])?;

        println!();
        tally.record(
            &format!("the addon from {source} opens in an empty project with a clean log"),
            self.open_editor(&project).into(),
        );
        let mut added = files::list(&addon_dir, &[])?;
        added.retain(|path| !shipped.contains(path));
        let faults = added
            .iter()
            .map(|path| format!("commit addons/backroads/{}", path.display()));
        tally.record(
            &format!("the editor adds no file to the addon from {source}"),
            log::Outcome::from_faults(faults.collect()),
        );

        // Godot's help is in its cache by now, which is when a first import would crash.
        files::remove_tree(&project.dir.join(".godot"))?;
        let import = project.import().and_then(|text| log::ensure_clean(&text));
        tally.record(
            &format!("a first headless import of the addon from {source} ends cleanly"),
            import.into(),
        );
        Stage::add_tests(project, &["framework", FOLDER], false)
    }

    fn open_editor(&self, project: &Project) -> Result<()> {
        let mut editor = project.command();
        editor.arg("--editor");
        let screen = self.uses_screen.then(Screen::open).flatten();
        if let Some(screen) = &screen {
            screen.attach(&mut editor);
            editor.args(["--rendering-method", "gl_compatibility"]);
            editor.args(["--audio-driver", "Dummy", "--import"]);
        } else {
            editor.args(["--headless", "--quit-after", "600"]);
        }
        run_cleanly(&mut editor)?;
        ensure!(
            project.dir.join(".godot/extension_list.cfg").exists(),
            "the editor did not find the addon"
        );
        Ok(())
    }
}

/// Clones this repository by its URL, and runs the README's commands there.
fn build_clone(clone: &Path) -> Result<()> {
    let url = format!("file://{}", files::root().display());
    let git =
        |arguments: &[&str]| process::run(Command::new("git").current_dir(clone).args(arguments));
    if clone.join(".git").exists() {
        git(&["fetch", &url, "HEAD"])?;
        git(&["checkout", "--detach", "FETCH_HEAD"])?;
    } else {
        fs::create_dir_all(clone)?;
        git(&["clone", &url, "."])?;
    }
    for task in ["build", "package"] {
        let mut cargo = process::cargo();
        cargo.current_dir(clone).env_remove("CARGO_TARGET_DIR");
        process::run(cargo.args(["xtask", task]))?;
    }
    Ok(())
}

fn unzip(path: &Path, dir: &Path) -> Result<()> {
    let file = File::open(path).with_context(|| files::cannot_read(path))?;
    Ok(zip::ZipArchive::new(file)?.extract(dir)?)
}

fn watch_demo(demo: &Project) -> Result<()> {
    let watcher = files::root().join("tests/package/demo_watcher.gd");
    let flags = ["--headless", "--fixed-fps", "60", "--script"];
    run_cleanly(demo.command().args(flags).arg(watcher))
}

fn run_cleanly(godot: &mut Command) -> Result<()> {
    let run = process::capture(godot, TIMEOUT)?;
    ensure!(run.succeeded(), "Godot failed or hung:\n{}", run.log);
    log::ensure_clean(&run.log)
}
