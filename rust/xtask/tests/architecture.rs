//! Holds the workspace to the structure that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, MetadataCommand};
use regex_lite::Regex;
use walkdir::WalkDir;

/// Each crate, and the crates of ours that it may import. Dev-dependencies are free.
const CRATES: &[(&str, &[&str])] = &[
    ("base", &[]),
    ("bench", &[]),
    ("jobs", &["base"]),
    ("crash", SHARED),
    ("earthworks", &["base", "road", "terrain"]),
    ("engine", SHARED),
    ("engine-script", &["base", "jobs", "engine"]),
    ("origin", SHARED),
    ("replication", SHARED),
    ("road", SHARED),
    ("skid", SHARED),
    ("skin", SHARED),
    ("terrain", SHARED),
    ("traffic", SHARED),
    ("vehicle", SHARED),
    (
        "vehicle-crash",
        &["base", "crash", "replication", "vehicle"],
    ),
    ("fuzz", ANY),
    ("godot", ANY),
    ("xtask", &[]),
];
const SHARED: &[&str] = &["base", "jobs"];
const ANY: &[&str] = &["*"];

/// The binding's folders, lowest first. Each imports only from the rows above its own.
const LAYERS: &[&[&str]] = &[
    &["convert"],
    &["compat"],
    &["support"],
    &["world", "surface"],
    &["origin"],
    &["terrain", "vehicle", "engine", "skin"],
    &["road", "tyre_effects", "skid", "driving", "replication"],
    &["traffic"],
    &["editor", "test_hooks"],
];
/// The imports that are allowed within one row.
const SIDEWAYS: &[(&str, &str)] = &[("tyre_effects", "skid")];

const MAX_MUTABLE_STATICS: usize = 12;
const MAX_DEFINITIONS_OF_A_NAME: usize = 3;

#[test]
fn crates_import_one_way() {
    let metadata = MetadataCommand::new().no_deps().exec().unwrap();
    let short = |name: &str| name.trim_start_matches("backroads-").to_owned();
    let crates = metadata.packages.iter().map(|package| {
        let ours = (package.dependencies.iter())
            .filter(|it| it.path.is_some() && it.kind != DependencyKind::Development);
        (
            short(&package.name),
            ours.map(|it| short(&it.name)).collect(),
        )
    });
    assert_none(&wrong_crate_imports(crates));
}

#[test]
fn folders_import_one_way() {
    assert_none(&wrong_folder_imports(&read("godot/src")));
}

#[test]
fn the_binding_has_few_mutable_statics() {
    let statics = mutable_statics(&read("godot/src"));
    if statics.len() > MAX_MUTABLE_STATICS {
        assert_none(&statics);
    }
}

#[test]
fn a_class_keeps_its_methods_in_its_folder() {
    assert_none(&misplaced_impls(&read("godot/src")));
}

#[test]
fn no_type_name_is_defined_four_times() {
    let mut files = read("");
    files.retain(|path, _| path.iter().nth(1).is_some_and(|folder| folder == "src"));
    assert_none(&overused_names(&files));
}

#[test]
fn each_check_finds_a_planted_fault() {
    let files = |files: &[(&str, &str)]| -> Files {
        (files.iter().map(|&(path, text)| (path.into(), code(text)))).collect()
    };
    let crates = [("road", "base"), ("road", "terrain"), ("new", "base")];
    let crates = crates.map(|(name, import)| (name.to_owned(), vec![import.to_owned()]));
    assert_eq!(wrong_crate_imports(crates).len(), 2);

    let imports = files(&[
        (
            "road/a.rs",
            "use crate::{terrain::{traffic, B}, world}; // crate::traffic",
        ),
        ("terrain/a.rs", "use crate::{world::{A, B}, road::C};"),
        ("traffic/mod.rs", "use super::editor;"),
        (
            "world/a/b.rs",
            "use super::super::road; fn f() { super::super::super::terrain::g() }",
        ),
        ("editor/mod.rs", ""),
        ("new/mod.rs", ""),
    ]);
    assert_eq!(wrong_folder_imports(&imports).len(), 4);

    let statics =
        "static A: LazyLock<Mutex<u8>> = x; static B: LazyLock<u8> = x; fn f(_: &'static u8) {}
        static mut C: u8 = 0; static D: LazyLock<Own> = x; thread_local! { static E: OnceCell<u8> = x; }";
    assert_eq!(mutable_statics(&files(&[("a.rs", statics)])).len(), 4);

    let impls = files(&[
        ("a/node.rs", "class! { pub struct A: Node {} } impl A {}"),
        ("a/parts/one.rs", "impl A {}"),
        (
            "a/b/node.rs",
            "#[derive(GodotClass)] #[class(init)] pub struct B {}",
        ),
        ("a/b/deep/one.rs", "impl A {} impl B {}"),
        ("c/one.rs", "impl crate::a::B {} impl Trait for A {}"),
    ]);
    assert_eq!(misplaced_impls(&impls).len(), 2);

    let thrice = "struct A;\nenum A {}\ntrait A {}\nimpl B for C {\n    type A = u8;\n}";
    assert_none(&overused_names(&files(&[("a.rs", thrice)])));
    let four = files(&[("a.rs", thrice), ("b.rs", "fn f() {\n    type A = u8;\n}")]);
    assert_eq!(overused_names(&four).len(), 1);
}

fn wrong_crate_imports(crates: impl IntoIterator<Item = (String, Vec<String>)>) -> Vec<String> {
    let mut faults = Vec::new();
    for (name, imports) in crates {
        let Some(&(_, allowed)) = CRATES.iter().find(|row| row.0 == name) else {
            faults.push(format!("add the crate {name} to CRATES in {}", file!()));
            continue;
        };
        for import in imports {
            if allowed != ANY && !allowed.contains(&import.as_str()) {
                faults.push(format!("{name} imports {import}"));
            }
        }
    }
    faults
}

fn wrong_folder_imports(files: &Files) -> Vec<String> {
    let rank = |folder: &str| LAYERS.iter().position(|row| row.contains(&folder));
    let start = regex(r"\b(?:crate::|((?:super::)+))");
    let mut faults = BTreeSet::new();
    for (path, text) in files.iter().filter(|(path, _)| *path != "lib.rs") {
        let module = path.with_extension("");
        let module: Vec<_> = module.iter().filter(|part| *part != "mod").collect();
        let folder = module[0].to_str().unwrap();
        let Some(own_rank) = rank(folder) else {
            faults.insert(format!("add the folder {folder} to LAYERS in {}", file!()));
            continue;
        };
        for found in start.captures_iter(text) {
            let steps_up = found.get(1).map(|it| it.as_str().matches("super").count());
            if steps_up.is_some_and(|steps| steps < module.len()) {
                continue;
            }
            for import in first_segments(&text[found.get(0).unwrap().end()..]) {
                let is_allowed = import == folder || SIDEWAYS.contains(&(folder, import));
                if !is_allowed && rank(import).is_some_and(|rank| rank >= own_rank) {
                    faults.insert(format!("{} imports {import}", path.display()));
                }
            }
        }
    }
    faults.into_iter().collect()
}

/// `a` of `a::b`, or `a` and `d` of `{a::{b, c}, d}`.
fn first_segments(path: &str) -> Vec<&str> {
    let word = |at: usize| {
        let mut words = (path[at..].trim_start()).split(|c: char| !c.is_alphanumeric() && c != '_');
        words.next().unwrap()
    };
    let (mut segments, mut depth) = (vec![word(0)], 0);
    for (at, c) in path.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (depth, c) {
            (..=0, _) => break,
            (1, '{' | ',') => segments.push(word(at + 1)),
            _ => {}
        }
    }
    segments
}

/// A static counts unless its type shows that it never changes once it is made.
fn mutable_statics(files: &Files) -> Vec<String> {
    let item = regex(r"(?:^|[^'])\bstatic\s+(mut\s+)?(\$?\w+)\s*:\s*([^=]+)=");
    // A type of our own may hold a lock, so only plain data passes.
    let constant = regex(r"^(&|\[|[\w:]*(LazyLock|OnceLock)<(Vec<)?([a-z]\w*|String|MethodBind)>)");
    let changing = regex(r"Mutex|RwLock|Atomic|Cell");
    let mut statics = Vec::new();
    for (path, text) in files {
        for it in item.captures_iter(text) {
            if it.get(1).is_some() || !constant.is_match(&it[3]) || changing.is_match(&it[3]) {
                statics.push(format!("{} has {}", path.display(), &it[2]));
            }
        }
    }
    statics
}

fn misplaced_impls(files: &Files) -> Vec<String> {
    let class = regex(r"(?s)(?:derive\([^)]*\bGodotClass\b|\bclass!\s*\{)(.*?)\bstruct\s+(\$?\w+)");
    let inherent_impl = regex(r"\bimpl\s+(?:\w+::)*(\w+)\s*\{");
    let (mut homes, mut public_homes) = (BTreeMap::new(), BTreeSet::new());
    for (path, text) in files {
        for it in class.captures_iter(text) {
            homes.insert(it[2].to_owned(), path.parent().unwrap());
            if it[1].trim_end().ends_with("pub") && !it[1].contains("internal") {
                public_homes.insert(path.parent().unwrap());
            }
        }
    }
    let mut faults = Vec::new();
    for (path, text) in files {
        for it in inherent_impl.captures_iter(text) {
            let Some(&home) = homes.get(&it[1]) else {
                continue;
            };
            let mut between = path.ancestors().take_while(|&folder| folder != home);
            if !path.starts_with(home) || between.any(|folder| public_homes.contains(folder)) {
                let (path, home) = (path.display(), home.display());
                faults.push(format!("{path} has methods of {}, of {home}/", &it[1]));
            }
        }
    }
    faults
}

fn overused_names(files: &Files) -> Vec<String> {
    let definition = regex(r"(?m)^( *)(?:pub\S* )?(?:unsafe )?(struct|enum|trait|type) ([A-Z]\w*)");
    let holds_aliases = regex(r"\b(fn|mod) |^ *\)");
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (path, text) in files {
        for it in definition.captures_iter(text) {
            // rustfmt indents an item by one step more than the line that opens its block.
            let mut earlier = text[..it.get(0).unwrap().start()].lines().rev();
            let opening = earlier.find(|line| !line.trim().is_empty() && !line.starts_with(&it[1]));
            if &it[2] != "type" || opening.is_none_or(|line| holds_aliases.is_match(line)) {
                places.entry(it[3].to_owned()).or_default().push(path);
            }
        }
    }
    places.retain(|_, paths| paths.len() > MAX_DEFINITIONS_OF_A_NAME);
    (places
        .iter()
        .map(|(name, paths)| format!("{name} is in {paths:?}")))
    .collect()
}

/// The code of each source file, by its path.
type Files = BTreeMap<PathBuf, String>;

/// The source files under a folder of rust/, with paths from there.
fn read(folder: &str) -> Files {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(folder);
    let files: Files = (WalkDir::new(&root).into_iter())
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .map(|path| {
            let text = std::fs::read_to_string(&path).unwrap();
            (path.strip_prefix(&root).unwrap().into(), code(&text))
        })
        .collect();
    assert!(!files.is_empty(), "no sources in {}", root.display());
    files
}

/// `text` without its comments and strings.
fn code(text: &str) -> String {
    let prose = regex(r##"(?s)//[^\n]*|'\\?"'|\br#".*?"#|\br"[^"]*"|"(?:\\.|[^"\\])*""##);
    prose.replace_all(text, "").into_owned()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

#[track_caller]
fn assert_none(faults: &[String]) {
    let (count, list) = (faults.len(), faults.join("\n"));
    assert!(faults.is_empty(), "{count} found:\n{list}");
}
