//! The third-party notices, from what is linked into each library.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;

use super::VERSION;
use crate::files;
use crate::library::{Target, crates};

const INTRODUCTION: &str = include_str!("../../notices/introduction.txt");
const DATA: &str = include_str!("../../notices/data.txt");
const RUST: &str = include_str!("../../notices/rust.txt");
const MINGW: &str = include_str!("../../notices/mingw-w64.txt");
const MPL: &str = include_str!("../../notices/MPL-2.0.txt");

/// How the names of a crate's licence files start, in lower case.
const LICENCE_FILES: [&str; 5] = ["licen", "unlicen", "copying", "copyright", "notice"];

/// The licences whose terms this file meets. Another needs reading before it is added.
const ACCEPTED: [&str; 10] = [
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "MIT",
    "MPL-2.0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
];

pub fn write(targets: &[&Target]) -> Result<String> {
    let mut linked: BTreeMap<String, (Package, Vec<String>)> = BTreeMap::new();
    for target in targets {
        for package in crates::linked(target)? {
            let name = format!("{} {}", package.name, package.version);
            let (_, platforms) = linked.entry(name).or_insert((package, Vec::new()));
            platforms.push(target.feature_tags());
        }
    }

    let mut text = format!("Third-party notices for Backroads {VERSION}\n\n{INTRODUCTION}\n");
    for target in targets {
        writeln!(text, "    {} ({})", target.installed_path(), target.triple)?;
    }
    text += &section("Data", DATA);
    text += &section("Crates", &list_crates(&linked, targets.len())?);
    text += &section("Rust's standard library", RUST);
    if targets.iter().any(|target| target.uses_mingw()) {
        text += &section("The MinGW-w64 runtime, in the Windows library", MINGW);
    }
    for (names, licence) in shared_licences(&linked)? {
        text += &section(
            &format!("Notice of {}", names.join(",\n          ")),
            &licence,
        );
    }
    Ok(text)
}

fn section(title: &str, body: &str) -> String {
    let rule = "=".repeat(80);
    let body = body.trim_start_matches('\n').trim_end();
    format!("\n{rule}\n{title}\n{rule}\n\n{body}\n")
}

fn list_crates(
    linked: &BTreeMap<String, (Package, Vec<String>)>,
    platform_count: usize,
) -> Result<String> {
    let mut list = String::new();
    for (name, (package, platforms)) in linked {
        let licence = package.license.as_deref().unwrap_or("no stated licence");
        ensure!(
            is_accepted(licence),
            "{name} is under {licence}, which {} does not accept",
            file!()
        );
        let source = package.repository.as_ref();
        let source = source.with_context(|| format!("{name} does not say where its source is"))?;
        writeln!(list, "{name}\n    Licence: {licence}\n    Source: {source}")?;
        if platforms.len() < platform_count {
            writeln!(list, "    Only in: {}", platforms.join(", "))?;
        }
    }
    Ok(list)
}

/// Whether we know every licence in an SPDX expression, even those that we could do without.
pub fn is_accepted(expression: &str) -> bool {
    expression
        .split([' ', '/', '(', ')'])
        .all(|word| ["", "OR", "AND"].contains(&word) || ACCEPTED.contains(&word))
}

/// Each distinct text once, with the crates that carry it.
fn shared_licences(
    linked: &BTreeMap<String, (Package, Vec<String>)>,
) -> Result<Vec<(Vec<&str>, String)>> {
    let mut shared: Vec<(Vec<&str>, String)> = Vec::new();
    for (name, (package, _)) in linked {
        for licence in licence_texts(package)? {
            let is_same = |known: &str| known.split_whitespace().eq(licence.split_whitespace());
            match shared.iter_mut().find(|(_, known)| is_same(known)) {
                Some((names, _)) if names.contains(&name.as_str()) => {}
                Some((names, _)) => names.push(name),
                None => shared.push((vec![name], licence)),
            }
        }
    }
    Ok(shared)
}

fn licence_texts(package: &Package) -> Result<Vec<String>> {
    let dir = package.manifest_path.as_std_path().with_file_name("");
    let mut texts = Vec::new();
    for path in files::list(&dir, &["src"])? {
        let name = path.to_string_lossy().to_lowercase();
        if LICENCE_FILES.iter().any(|start| name.starts_with(start)) {
            let path = dir.join(path);
            let text = fs::read_to_string(&path).with_context(|| files::cannot_read(&path))?;
            texts.push(text.replace("\r\n", "\n"));
        }
    }
    // gdext's crates name their licence in each source file, and carry no copy of it.
    if texts.is_empty() && package.license.as_deref() == Some("MPL-2.0") {
        texts.push(MPL.to_owned());
    }
    ensure!(!texts.is_empty(), "{} has no licence file", package.name);
    Ok(texts)
}
