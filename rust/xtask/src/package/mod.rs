//! `cargo xtask package`: the addon's zip and the demo's.

mod archive;
mod notices;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use self::archive::Contents;
use crate::library::{ShippedBuild, Target};
use crate::{files, process};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const ADDON: &str = "addons/backroads";
/// The one folder at the top of the demo's zip.
pub const DEMO_FOLDER: &str = "backroads-demo";

#[derive(Args)]
pub struct Options {
    /// Builds the library for this Rust target. Repeat it for more. With neither this nor
    /// --prebuilt, the target is this machine.
    #[arg(long = "target", value_name = "TRIPLE")]
    targets: Vec<Target>,
    /// Takes libraries built elsewhere, laid out as in target/package/libraries.
    #[arg(long, value_name = "FOLDER")]
    prebuilt: Option<PathBuf>,
    /// The `library` folder of Rust's source, for a target that rustup cannot add.
    #[arg(long, value_name = "FOLDER")]
    std_source: Option<PathBuf>,
}

/// The path of each platform's library.
pub type Libraries = BTreeMap<Target, PathBuf>;

pub struct Zips {
    pub addon: PathBuf,
    pub demo: PathBuf,
}

impl Zips {
    pub fn in_dir(dir: &Path) -> Self {
        Self {
            addon: dir.join(format!("backroads-{VERSION}.zip")),
            demo: dir.join(format!("{DEMO_FOLDER}-{VERSION}.zip")),
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let output_dir = files::target_dir().join("package");
    let mut targets = options.targets.clone();
    let mut libraries = Libraries::new();
    match &options.prebuilt {
        Some(dir) => libraries = find_prebuilt(dir)?,
        None if targets.is_empty() => targets.push(Target::host()?),
        None => {}
    }
    let std_source = options.std_source.as_ref().map(path::absolute);
    let std_source = std_source.transpose()?;
    for target in targets {
        let build = ShippedBuild::plan(&target, std_source.as_deref())?;
        let built = build.run()?;
        build.ensure_anonymous(&built)?;
        let kept = prebuilt_path(&output_dir.join("libraries"), &target);
        files::copy(&built, &kept)?;
        libraries.insert(target, kept);
    }
    for path in git_files(&["--others", "--exclude-standard", ADDON, "demo_project"])? {
        eprintln!("Left out {path}, which git does not track");
    }
    let zips = write(&libraries, &output_dir)?;
    for path in [zips.addon, zips.demo] {
        let size_mb = fs::metadata(&path)?.len() as f64 / 1e6;
        println!("Made {} ({size_mb:.1} MB)", path.display());
    }
    Ok(())
}

/// Writes both zips into `dir`. The same files and libraries give the same bytes.
pub fn write(libraries: &Libraries, dir: &Path) -> Result<Zips> {
    let zips = Zips::in_dir(dir);
    let (addon, demo) = (addon_contents(libraries)?, demo_contents()?);
    fs::create_dir_all(dir)?;
    archive::write(&zips.addon, "", &addon, None)?;
    let folder = format!("{DEMO_FOLDER}/");
    archive::write(&zips.demo, &folder, &demo, Some(&zips.addon))?;
    Ok(zips)
}

fn prebuilt_path(dir: &Path, target: &Target) -> PathBuf {
    dir.join(&target.triple).join(target.built_name())
}

fn find_prebuilt(dir: &Path) -> Result<Libraries> {
    let mut libraries = Libraries::new();
    for entry in fs::read_dir(dir).with_context(|| files::cannot_read(dir))? {
        let folder = entry?.path();
        if folder.is_dir() {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let target = name.parse().with_context(|| files::cannot_read(&folder))?;
            let path = prebuilt_path(dir, &target);
            libraries.insert(target, path);
        }
    }
    ensure!(
        !libraries.is_empty(),
        "{} holds no library: each goes in a folder named for its Rust target",
        dir.display()
    );
    Ok(libraries)
}

fn addon_contents(libraries: &Libraries) -> Result<Contents> {
    let mut addon = tracked(&[ADDON])?;
    for (target, path) in libraries {
        let bytes = fs::read(path).with_context(|| files::cannot_read(path))?;
        let name = format!("{ADDON}/{}", target.installed_path());
        if addon.insert(name, bytes).is_some() {
            bail!("there are two libraries for {}", target.feature_tags());
        }
    }
    let targets: Vec<&Target> = libraries.keys().collect();
    let extension = fs::read_to_string(files::addon_dir().join("backroads.gdextension"))?;
    for (name, text) in [
        ("backroads.gdextension", list_only(&extension, &targets)),
        (
            "LICENSE.txt",
            fs::read_to_string(files::root().join("LICENSE"))?,
        ),
        ("THIRD-PARTY-NOTICES.txt", notices::write(&targets)?),
    ] {
        addon.insert(format!("{ADDON}/{name}"), text.into_bytes());
    }
    Ok(addon)
}

/// Comments out the libraries that are absent. Godot then says that the platform has none, where it
/// would report a missing file, and an export warns where it would fail.
fn list_only(extension: &str, targets: &[&Target]) -> String {
    let is_absent = |line: &str| {
        let is_for = |target: &&Target| line.contains(&target.installed_path());
        line.contains("\"bin/") && !targets.iter().any(is_for)
    };
    extension
        .lines()
        .map(|line| format!("{}{line}\n", if is_absent(line) { "; " } else { "" }))
        .collect()
}

/// The demo's project, with the manual beside it.
fn demo_contents() -> Result<Contents> {
    Ok(tracked(&[
        "demo_project",
        "docs",
        "README.md",
        "CHANGELOG.md",
        "LICENSE",
    ])?
    .into_iter()
    .map(|(name, bytes)| (name.trim_start_matches("demo_project/").to_owned(), bytes))
    .collect())
}

/// What git tracks under these paths, so that no backup, cache or experiment is shipped.
fn tracked(paths: &[&str]) -> Result<Contents> {
    let read = |name: String| {
        let path = files::root().join(&name);
        let bytes = fs::read(&path).with_context(|| files::cannot_read(&path))?;
        Ok((name, bytes))
    };
    git_files(paths)?.into_iter().map(read).collect()
}

fn git_files(arguments: &[&str]) -> Result<Vec<String>> {
    let mut git = Command::new("git");
    git.current_dir(files::root()).args(["ls-files", "-z"]);
    let names = process::output(git.args(arguments)).context("packaging needs a git checkout")?;
    Ok(names.split_terminator('\0').map(String::from).collect())
}
