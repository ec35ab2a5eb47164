//! The repository's folders, and copying between them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use walkdir::WalkDir;

pub fn root() -> PathBuf {
    // `cargo run` sets the variable anew, so a checkout still works after it has been moved.
    let crate_dir = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    let mut root = PathBuf::from(crate_dir);
    root.pop();
    root.pop();
    root
}

pub fn addon_dir() -> PathBuf {
    root().join("addons/backroads")
}

pub fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// The files under `dir`, relative to it and in order, without the top-level entries in `except`.
pub fn list(dir: &Path, except: &[&str]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    let entries = WalkDir::new(dir)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| {
            entry.depth() != 1 || !except.iter().any(|name| entry.file_name() == *name)
        });
    for entry in entries {
        let entry = entry?;
        if entry.file_type().is_file() {
            paths.push(entry.path().strip_prefix(dir)?.to_owned());
        }
    }
    Ok(paths)
}

/// Copies what [`list`] finds.
pub fn copy_tree(from: &Path, to: &Path, except: &[&str]) -> Result<()> {
    list(from, except)?
        .iter()
        .try_for_each(|path| copy(&from.join(path), &to.join(path)))
}

/// Copies by rename: writing over a library that Godot has loaded would crash it.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let partial = to.with_added_extension("partial");
    fs::create_dir_all(to.parent().context("a file needs a folder")?)?;
    fs::copy(from, &partial)
        .and_then(|_| fs::rename(&partial, to))
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

pub fn remove_tree(dir: &Path) -> Result<()> {
    if dir.exists() {
        fs::remove_dir_all(dir).with_context(|| format!("cannot remove {}", dir.display()))?;
    }
    Ok(())
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
