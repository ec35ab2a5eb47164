//! Finding Godot, or getting it.

mod download;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::{files, process};

/// `$GODOT`, else the one on the PATH, else a private copy in the user's cache folder.
pub fn find_or_fetch() -> Result<PathBuf> {
    if let Some(named) = env::var_os("GODOT").filter(|name| !name.is_empty()) {
        return which::which(&named).with_context(|| {
            format!(
                "GODOT is set to {}, which is not a program",
                named.display()
            )
        });
    }
    if let Some(found) = ["godot4", "godot"]
        .iter()
        .find_map(|name| which::which(name).ok())
    {
        return Ok(found);
    }
    if is_debian() {
        return unpack_from_debian();
    }
    let cache_dir = dirs::cache_dir().context("no cache folder to keep Godot in: set GODOT")?;
    let release = download::Release::for_platform(env::consts::OS, env::consts::ARCH)?;
    release.fetch(
        download::OFFICIAL_RELEASES_URL,
        &cache_dir.join("backroads"),
    )
}

/// Debian's derivatives have its tools but not its archive, so they take the official release.
fn is_debian() -> bool {
    fs::read_to_string("/etc/os-release")
        .is_ok_and(|text| text.lines().any(|line| line == "ID=debian"))
}

fn unpack_from_debian() -> Result<PathBuf> {
    let script = files::root().join("rust/xtask/scripts/godot-from-debian");
    let launcher = process::output(Command::new("bash").arg(script))
        .context("could not unpack Debian's Godot: install Godot and set GODOT")?;
    Ok(launcher.trim().into())
}
