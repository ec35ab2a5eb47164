//! A Godot project that uses the addon.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::{files, library, process};

const IMPORT_TIMEOUT: Duration = Duration::from_secs(300);

/// What tells Godot where the user's settings, data and caches are.
const HOME_VARIABLES: &[&str] = if cfg!(windows) {
    &["APPDATA", "LOCALAPPDATA"]
} else if cfg!(target_os = "macos") {
    &["HOME"]
} else {
    &["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"]
};

pub struct Project {
    pub dir: PathBuf,
    godot: PathBuf,
    /// Stands in for the user's settings and data folders.
    home: Option<PathBuf>,
}

impl Project {
    pub fn at(dir: PathBuf, godot: PathBuf) -> Self {
        Self {
            dir,
            godot,
            home: None,
        }
    }

    /// An empty folder under `target`, whose runs leave the user's editor settings alone.
    pub fn scratch(name: &str, godot: &Path) -> Result<Self> {
        let parent = files::target_dir().join("godot").join(name);
        files::remove_tree(&parent)?;
        Self::with_home(parent.join("project"), parent.join("home"), godot)
    }

    /// A project in `dir`, whose runs keep their settings and data in `home`.
    pub fn with_home(dir: PathBuf, home: PathBuf, godot: &Path) -> Result<Self> {
        fs::create_dir_all(&dir)?;
        for name in HOME_VARIABLES {
            fs::create_dir_all(home.join(name))?;
        }
        Ok(Self {
            dir,
            godot: godot.to_owned(),
            home: Some(home),
        })
    }

    /// Copies the addon in, with `built_library` as its library.
    pub fn add_addon(&self, built_library: &Path) -> Result<()> {
        let addon_dir = self.dir.join("addons/backroads");
        files::remove_tree(&addon_dir)?;
        files::copy_tree(&files::addon_dir(), &addon_dir, &["bin"])?;
        library::install(built_library, &addon_dir).map(drop)
    }

    /// Imports the project's assets without a window, and returns Godot's log.
    pub fn import(&self) -> Result<String> {
        let import = process::capture(
            self.command().args(["--headless", "--import"]),
            IMPORT_TIMEOUT,
        )?;
        ensure!(
            import.succeeded(),
            "Godot could not import {}:\n{}",
            self.dir.display(),
            import.log
        );
        Ok(import.log)
    }

    /// Godot, pointed at this project.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.godot);
        command.arg("--path").arg(&self.dir);
        if let Some(home) = &self.home {
            for name in HOME_VARIABLES {
                command.env(name, home.join(name));
            }
        }
        command
    }
}
