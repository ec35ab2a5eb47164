//! Reads engine-sim's .mr scripts into an engine spec.
//!
//! `syntax` parses a file, `program` gathers its imports, `interpreter` runs it, `entry` finds its
//! engine and `assemble` turns that into plain data. The built-in nodes are scripts in `library/`.

mod assemble;
mod cache;
mod definition;
mod diagnostic;
mod entry;
mod file_log;
mod files;
mod interpreter;
pub mod limits;
mod program;
mod syntax;

use std::path::Path;
use std::sync::Arc;

use backroads_base::BundledGearbox;
use backroads_engine::{EngineModel, EngineSpec};

pub use assemble::ScriptVehicle;
pub use cache::{EmbeddedScript, LoadedScript, ScriptCache};
pub use definition::EngineDefinition;
pub use diagnostic::{Caller, Diagnostic, LoadError, Location};
pub use file_log::FileLog;
pub use files::{DiskFiles, Files, find_in_any_case};

use interpreter::Interpreter;
use program::{Program, ROOT};

/// Everything that a script describes.
#[derive(Clone, Debug)]
pub struct EngineScript {
    /// The engine.
    pub spec: EngineSpec,
    /// The same, checked and ready to run.
    pub model: Arc<EngineModel>,
    /// Its transmission and the vehicle's final drive, or the language's defaults.
    pub gearbox: BundledGearbox,
    /// Its vehicle, or the language's default.
    pub vehicle: ScriptVehicle,
    /// What was odd, but did not stop it loading.
    pub warnings: Vec<Diagnostic>,
    /// The scripts and recordings that were read, the loaded file first.
    pub files: Vec<String>,
}

/// Loads the script at `path`, with its imports and recordings.
pub fn load(files: &mut dyn Files, path: &str) -> Result<EngineScript, LoadError> {
    load_node(files, path, None)
}

/// Loads a script from anywhere on disk.
pub fn load_file(path: impl AsRef<Path>) -> Result<EngineScript, LoadError> {
    let path = path.as_ref();
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let path = path.to_string_lossy();
    load(
        &mut DiskFiles::new(""),
        &path.replace(std::path::MAIN_SEPARATOR, "/"),
    )
}

/// As [`load`], but `node` may name the definition to use in a file with several engines.
pub fn load_node(
    files: &mut dyn Files,
    path: &str,
    node: Option<&str>,
) -> Result<EngineScript, LoadError> {
    let program = Program::read(files, path)?;
    let mut interpreter = Interpreter::new(&program);
    let found = entry::find_engine(&mut interpreter, node);
    let Some(engine) = found.map_err(|error| interpreter.explain(&error))? else {
        let error = entry::start_of(&program).error(
            "this file holds no engine: it needs `run(engine: ...)`, a `main` that calls \
            `set_engine`, or a node whose alias output is an engine",
        );
        return Err(LoadError {
            diagnostic: interpreter.explain(&error).into(),
            is_parts_only: true,
        });
    };
    let mut script = assemble::script(&mut interpreter, engine, files)
        .map_err(|error| interpreter.explain(&error))?;
    let scripts = program.files[ROOT..].iter().map(|file| file.path.clone());
    script.files.splice(..0, scripts);
    Ok(script)
}
