//! The optimised library, with no trace of the machine that built it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{PACKAGE, Target, crates};
use crate::{files, process};

pub struct ShippedBuild<'a> {
    target: &'a Target,
    is_cross: bool,
    std_source: Option<&'a Path>,
    target_dir: PathBuf,
    /// Folders that panic messages would name, each with what they say in its place.
    renamed_dirs: Vec<(PathBuf, &'static str)>,
}

impl<'a> ShippedBuild<'a> {
    /// For a target other than this machine, `std_source` stands in for `rustup target add`.
    pub fn plan(target: &'a Target, std_source: Option<&'a Path>) -> Result<Self> {
        let is_cross = *target != Target::host()?;
        let std_source = std_source.filter(|_| is_cross);
        let target_dir = match std_source {
            // Build scripts watch RUSTC_BOOTSTRAP, so in one folder each build would undo the other.
            Some(_) => files::target_dir().join("std-from-source"),
            None => files::target_dir(),
        };
        let std_dir = match std_source {
            Some(dir) => dir.to_owned(),
            None => rustc_dir("sysroot", target)?.join("lib/rustlib/src/rust/library"),
        };
        let crate_dirs: BTreeSet<PathBuf> = crates::linked(target)?
            .iter()
            .filter_map(|package| Some(package.manifest_path.parent()?.parent()?.into()))
            .collect();
        let renamed_dirs = crate_dirs
            .into_iter()
            .map(|dir| (dir, "crates"))
            .chain([(std_dir, "library"), (target_dir.clone(), "target")])
            .collect();
        Ok(Self {
            target,
            is_cross,
            std_source,
            target_dir,
            renamed_dirs,
        })
    }

    /// Returns the path of the built library.
    pub fn run(&self) -> Result<PathBuf> {
        let triple = &self.target.triple;
        let mut cargo = process::cargo();
        cargo.args(["rustc", "--package", PACKAGE, "--release"]);
        let mut output_dir = self.target_dir.clone();
        if self.is_cross {
            cargo.args(["--target", triple]);
            output_dir.push(triple);
        }
        if let Some(dir) = self.std_source {
            cargo
                .arg("-Zbuild-std")
                .env("RUSTC_BOOTSTRAP", "1")
                .env("__CARGO_TESTS_ONLY_SRC_ROOT", dir);
        } else {
            ensure!(
                rustc_dir("target-libdir", self.target)?.is_dir(),
                "Rust has no standard library for {triple}: run `rustup target add {triple}`, or give --std-source"
            );
        }
        let renames: Vec<String> = self
            .renamed_dirs
            .iter()
            .map(|(dir, name)| format!("--remap-path-prefix={}={name}", dir.display()))
            .collect();
        cargo.arg("--target-dir").arg(&self.target_dir);
        cargo.args(["--config", &format!("build.rustflags={renames:?}"), "--"]);
        process::run(cargo.args(self.target.link_flags()))?;
        Ok(output_dir.join("release").join(self.target.built_name()))
    }

    /// Fails if the library names a folder of this machine.
    pub fn ensure_anonymous(&self, library: &Path) -> Result<()> {
        let bytes = fs::read(library).with_context(|| files::cannot_read(library))?;
        let sources = files::root().join("rust");
        for dir in self
            .renamed_dirs
            .iter()
            .map(|(dir, _)| dir)
            .chain([&sources])
        {
            ensure!(
                memchr::memmem::find(&bytes, dir.as_os_str().as_encoded_bytes()).is_none(),
                "{} names {}: build it with no RUSTFLAGS and no debug information",
                library.display(),
                dir.display()
            );
        }
        Ok(())
    }
}

fn rustc_dir(name: &str, target: &Target) -> Result<PathBuf> {
    let arguments = ["--print", name, "--target", &target.triple];
    Ok(process::output(Command::new("rustc").args(arguments))?
        .trim()
        .into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_that_names_a_crates_folder_or_the_build_folder_is_refused() {
        let target = Target::host().unwrap();
        let build = ShippedBuild::plan(&target, None).unwrap();
        let library = tempfile::NamedTempFile::new().unwrap();
        let verdict = |text: String| {
            fs::write(&library, format!("\0\u{7f}{text}\0")).unwrap();
            build.ensure_anonymous(library.path())
        };
        verdict("crates/glam/src/lib.rs rust/godot/src/lib.rs".into()).unwrap();
        let manifest = &crates::linked(&target).unwrap()[0].manifest_path;
        verdict(manifest.to_string()).unwrap_err();
        verdict(files::target_dir().join("a.rs").display().to_string()).unwrap_err();
    }
}
