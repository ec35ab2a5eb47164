//! Packages of stand-in libraries. `test/new_user.rs` opens real ones in Godot.

use std::fs::File;
use std::io::Read;

use tempfile::TempDir;
use zip::ZipArchive;

use super::*;

const LINUX: &str = "x86_64-unknown-linux-gnu";
const MINGW: &str = "x86_64-pc-windows-gnu";
const MSVC: &str = "x86_64-pc-windows-msvc";

/// Packages libraries that hold only their target's name.
fn package(triples: &[&str]) -> Result<(Zips, TempDir)> {
    let dir = tempfile::tempdir()?;
    for triple in triples {
        fs::create_dir(dir.path().join(triple))?;
        fs::write(prebuilt_path(dir.path(), &triple.parse()?), triple)?;
    }
    Ok((write(&find_prebuilt(dir.path())?, dir.path())?, dir))
}

fn unzip(path: &Path) -> BTreeMap<String, String> {
    let mut zip = ZipArchive::new(File::open(path).unwrap()).unwrap();
    let mut texts = BTreeMap::new();
    for index in 0..zip.len() {
        let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        texts.insert(file.name().into(), String::from_utf8_lossy(&bytes).into());
    }
    texts
}

fn addon_file(triples: &[&str], name: &str) -> String {
    let (zips, _dir) = package(triples).unwrap();
    unzip(&zips.addon)[&format!("addons/backroads/{name}")].clone()
}

#[test]
fn the_same_files_give_the_same_zips_at_any_time() {
    let (first, _first_dir) = package(&[LINUX, MINGW]).unwrap();
    let (second, _second_dir) = package(&[MINGW, LINUX]).unwrap();
    for (first, second) in [(first.addon, second.addon), (first.demo, second.demo)] {
        assert!(fs::read(&first).unwrap() == fs::read(second).unwrap());
        let mut zip = ZipArchive::new(File::open(first).unwrap()).unwrap();
        for index in 0..zip.len() {
            let modified = zip.by_index(index).unwrap().last_modified().unwrap();
            assert_eq!(modified.to_string(), "1980-01-01 00:00:00");
        }
    }
}

#[test]
fn the_addons_zip_is_one_folder_and_the_demos_is_a_project_round_it() {
    let (zips, _dir) = package(&[LINUX]).unwrap();
    let (addon, demo) = (unzip(&zips.addon), unzip(&zips.demo));
    assert!(addon["addons/backroads/LICENSE.txt"].starts_with("MIT License"));
    assert!(addon.contains_key("addons/backroads/README.md"));
    for (name, text) in &addon {
        assert!(name.starts_with("addons/backroads/") && !name.contains("/."));
        assert!(demo[&format!("backroads-demo/{name}")] == *text, "{name}");
    }
    assert!(demo.contains_key("backroads-demo/project.godot"));
    let checkout = files::root().join("rust").display().to_string();
    for (name, text) in &demo {
        assert!(name.starts_with("backroads-demo/"), "{name}");
        assert!(!text.contains(&checkout), "{name}");
        assert!(!text.contains("registry/src"), "{name}");
    }
}

#[test]
fn the_extension_lists_each_library_in_the_zip_and_no_other() {
    let every_platform = [
        (LINUX, "linux.x86_64"),
        (MSVC, "windows.x86_64"),
        ("aarch64-unknown-linux-gnu", "linux.arm64"),
        ("aarch64-pc-windows-msvc", "windows.arm64"),
        ("x86_64-apple-darwin", "macos.x86_64"),
        ("aarch64-apple-darwin", "macos.arm64"),
    ];
    for platforms in [&every_platform[..2], &every_platform] {
        let triples: Vec<_> = platforms.iter().map(|(triple, _)| *triple).collect();
        let (zips, _dir) = package(&triples).unwrap();
        let addon = unzip(&zips.addon);
        let listed: BTreeMap<&str, &str> = addon["addons/backroads/backroads.gdextension"]
            .lines()
            .filter(|line| !line.starts_with(';'))
            .filter_map(|line| line.strip_suffix('"')?.split_once(" = \"bin/"))
            .collect();
        assert_eq!(listed.len(), platforms.len());
        for (triple, tags) in platforms {
            let name = format!("addons/backroads/bin/{}", listed[tags]);
            assert_eq!(addon[&name], *triple);
        }
    }
}

#[test]
fn the_notices_name_what_is_linked_with_its_licence_and_source() {
    let notices = addon_file(&[LINUX], "THIRD-PARTY-NOTICES.txt");
    for wanted in [
        "Licence: MPL-2.0\n    Source: https://github.com/godot-rust/gdext",
        "Mozilla Public License Version 2.0",
        "\nparking_lot 0.",
        "Apache License",
        "The Rust Project Developers",
        "Ange Yaghi",
    ] {
        assert!(notices.contains(wanted), "{wanted}");
    }
    // A macro, a build tool, a test helper, one of ours, and another platform's.
    for unwanted in [
        "godot-macros",
        "godot-codegen",
        "proptest",
        "backroads-road",
        "MinGW",
    ] {
        assert!(!notices.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn the_notices_follow_the_platforms() {
    let notices = addon_file(&[LINUX, MINGW], "THIRD-PARTY-NOTICES.txt");
    assert!(notices.contains("rust-lang/libc\n    Only in: linux.x86_64\n"));
    assert!(notices.contains("the mingw-w64 project"));
    assert!(!addon_file(&[MSVC], "THIRD-PARTY-NOTICES.txt").contains("mingw"));
}

#[test]
fn a_licence_that_asks_for_more_than_a_notice_is_refused() {
    assert!(notices::is_accepted("(Apache-2.0 OR MIT) AND BSD-3-Clause"));
    assert!(!notices::is_accepted("MIT AND GPL-3.0-only"));
}

#[test]
fn libraries_that_cannot_be_shipped_are_refused() {
    let refusal = |triples| format!("{:#}", package(triples).err().unwrap());
    assert!(refusal(&[]).contains("holds no library"));
    assert!(refusal(&[MINGW, MSVC]).contains("two libraries for windows.x86_64"));
    assert!(refusal(&["aarch64-linux-android"]).contains("is not Linux, Windows or macOS"));
}
