//! Other people's crates in the library.

use std::collections::HashSet;

use anyhow::Result;
use cargo_metadata::{MetadataCommand, Package};

use super::{PACKAGE, Target};
use crate::process;

/// The crates linked into the library for `target`: no macro, build tool or test helper.
pub fn linked(target: &Target) -> Result<Vec<Package>> {
    // The metadata's own graph has every feature that any crate of the workspace asks for.
    let tree = process::output(
        process::cargo()
            .args(["tree", "--package", PACKAGE, "--target", &target.triple])
            .args(["--edges=normal,no-proc-macro", "--prefix=none"])
            .args(["--no-dedupe", "--color=never", "--quiet"]),
    )?;
    let names: HashSet<&str> = tree.lines().collect();
    let metadata = process::output(process::cargo().args([
        "metadata",
        "--quiet",
        "--format-version=1",
        "--filter-platform",
        &target.triple,
    ]))?;
    let mut packages = MetadataCommand::parse(metadata)?.packages;
    packages.retain(|package| {
        let name = format!("{} v{}", package.name, package.version);
        // A crate from a git repository has its address after the version.
        let is_named = |line: &&str| line.split(" (").next() == Some(&name);
        package.source.is_some() && names.iter().any(is_named)
    });
    Ok(packages)
}
