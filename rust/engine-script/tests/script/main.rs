//! The loader, as scripts see it.

mod catalogue;
mod definition;
mod entry;
mod errors;
mod imports;
mod language;
mod library;
mod limits;
mod mutations;
mod odd_values;
#[path = "../samples/mod.rs"]
mod samples;
mod shipped;
mod sounds;

use std::collections::BTreeMap;
use std::sync::Arc;

use backroads_engine::{CrankLoad, Engine, EngineControls, EngineModel, STEP_RATE_HZ};
use backroads_engine_script::{Diagnostic, EngineScript, LoadError};

/// An engine in the oldest style, which defines the node `twin` and calls nothing.
const TWIN: &str = include_str!("../samples/twin.mr");

type Store = BTreeMap<String, Vec<u8>>;

fn store(files: &[(&str, &str)]) -> Store {
    let entry = |&(path, text): &(&str, &str)| (path.to_string(), text.as_bytes().to_vec());
    files.iter().map(entry).collect()
}

/// Loads the first of the files.
fn load_files(files: &[(&str, &str)]) -> Result<EngineScript, LoadError> {
    backroads_engine_script::load(&mut store(files), files[0].0)
}

fn load(text: &str) -> Result<EngineScript, LoadError> {
    load_files(&[("engine.mr", text)])
}

#[track_caller]
fn loaded(result: Result<EngineScript, LoadError>) -> EngineScript {
    result.unwrap_or_else(|error| panic!("{error}"))
}

/// `TWIN` with one passage changed.
#[track_caller]
fn twin_with(from: &str, to: &str) -> String {
    assert!(TWIN.contains(from), "{from}");
    TWIN.replacen(from, to, 1)
}

/// The value of an expression, carried out of the script as its vehicle's mass.
#[track_caller]
fn evaluate(definitions: &str, expression: &str) -> f64 {
    let text = format!("{TWIN}\n{definitions}\nset_vehicle(vehicle(mass: {expression}))");
    loaded(load(&text)).vehicle.mass_kg
}

#[track_caller]
fn refusal(result: Result<EngineScript, LoadError>, expected: &str) -> Diagnostic {
    let Err(error) = result else {
        panic!("it loaded, in place of the error: {expected}");
    };
    assert!(error.diagnostic.message.contains(expected), "{error}");
    *error.diagnostic
}

/// The source line from the diagnostic's column on.
fn pointed_at(diagnostic: &Diagnostic) -> String {
    let location = diagnostic.location.as_ref().expect("a location");
    let characters = location.source_line.chars();
    characters.skip(location.column - 1).collect()
}

#[track_caller]
fn only_warning<'s>(script: &'s EngineScript, expected: &str) -> &'s Diagnostic {
    let [warning] = script.warnings.as_slice() else {
        panic!("not one warning: {:?}", script.warnings);
    };
    assert!(warning.message.contains(expected), "{warning}");
    warning
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    let is_close = (actual - expected).abs() <= 1e-6 * expected.abs();
    assert!(is_close, "{actual} is not {expected}");
}

fn run_free(engine: &mut Engine, duration_s: f64, starter: bool) {
    let controls = EngineControls {
        starter,
        ..EngineControls::default()
    };
    let step_count = (duration_s * f64::from(STEP_RATE_HZ)) as usize;
    engine.advance(step_count, &controls, CrankLoad::NONE, None);
}

/// An engine one second after two seconds on its starter.
fn started(model: &Arc<EngineModel>) -> Engine {
    let mut engine = Engine::new(Arc::clone(model), 0);
    run_free(&mut engine, 2.0, true);
    run_free(&mut engine, 1.0, false);
    engine
}
