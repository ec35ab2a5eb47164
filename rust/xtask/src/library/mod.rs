//! Building the addon's native library.

pub mod crates;
mod shipped;
mod target;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use self::shipped::ShippedBuild;
pub use self::target::Target;
use crate::{files, process};

const PACKAGE: &str = "backroads-godot";

#[derive(Clone, Copy)]
pub enum Profile {
    /// Optimised, as users get it.
    Shipped,
    /// Quick to build, with gdext's strict safeguards and our test hooks.
    Test,
}

/// Builds the library for this machine, and returns its path.
pub fn build(profile: Profile) -> Result<PathBuf> {
    let host = Target::host()?;
    match profile {
        Profile::Shipped => ShippedBuild::plan(&host, None)?.run(),
        Profile::Test => {
            let arguments = ["build", "--package", PACKAGE, "--features=test-hooks"];
            process::run(process::cargo().args(arguments))?;
            Ok(files::target_dir().join("debug").join(host.built_name()))
        }
    }
}

/// Copies a library for this machine to where `backroads.gdextension` looks, and returns that path.
pub fn install(built: &Path, addon_dir: &Path) -> Result<PathBuf> {
    let installed = addon_dir.join(Target::host()?.installed_path());
    files::copy(built, &installed)?;
    Ok(installed)
}
