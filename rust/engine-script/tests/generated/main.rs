//! Generated engines, spread over the ranges that people's own files use.

mod idle;
mod torque;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use backroads_engine::EngineModel;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/generated/engines")
}

fn model(file: &str) -> Arc<EngineModel> {
    let script = backroads_engine_script::load_file(folder().join(file));
    script.unwrap_or_else(|error| panic!("{error}")).model
}

fn files() -> Vec<String> {
    let entries = std::fs::read_dir(folder()).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut files: Vec<_> = names.filter(|name| name.ends_with(".mr")).collect();
    files.sort();
    files
}

fn is_long() -> bool {
    std::env::var_os("BACKROADS_LONG").is_some()
}
