//! An engine that comes from a script or else from a layout, and outlives a bad edit of either.

use std::sync::Arc;

use backroads_engine::layout::LazyModel;
use backroads_engine::{EngineLayout, EngineModel};
use parking_lot::Mutex;

use crate::{Diagnostic, EmbeddedScript, FileLog, Files, LoadError, LoadedScript, ScriptCache};

/// What an engine is. After a bad edit it says what is wrong, and keeps the last good engine.
pub struct EngineDefinition {
    cache: &'static ScriptCache,
    /// Behind a lock, since reading it builds it.
    layout_model: Mutex<LazyModel>,
    /// Some once a script has been asked for, even if it did not load.
    scripted: Option<ScriptAttempt>,
    /// What a saved definition brought, until its script is read.
    saved_copy: Option<EmbeddedScript>,
}

#[derive(Default)]
struct ScriptAttempt {
    /// What the latest attempt read.
    log: FileLog,
    /// Why that attempt failed.
    error: Option<String>,
    /// The last script that loaded.
    loaded: Option<Arc<LoadedScript>>,
    /// That script's engine, or else the layout's that was in use before any script was asked for.
    model: Option<Arc<EngineModel>>,
}

impl EngineDefinition {
    /// Of the default layout. It shares whatever is equal with the others in `cache`.
    pub fn new(cache: &'static ScriptCache) -> Self {
        Self {
            cache,
            layout_model: LazyModel::new(&cache.models).into(),
            scripted: None,
            saved_copy: None,
        }
    }

    /// The last good engine, and what is wrong with the latest edit. The engine is the same `Arc`
    /// until it changes.
    pub fn model_and_error(&self) -> (Option<Arc<EngineModel>>, Option<String>) {
        if let Some(scripted) = &self.scripted {
            return (scripted.model.clone(), scripted.error.clone());
        }
        let mut layout_model = self.layout_model.lock();
        let error = layout_model.build(&self.cache.models).err();
        (layout_model.last_good(), error)
    }

    /// Whether a script has been asked for, even one that did not load.
    pub fn is_scripted(&self) -> bool {
        self.scripted.is_some()
    }

    /// The last script that loaded.
    pub fn loaded(&self) -> Option<&LoadedScript> {
        self.scripted.as_ref()?.loaded.as_deref()
    }

    /// Whether a file that the script needs has changed since it was read.
    pub fn is_stale(&self, files: &mut dyn Files) -> bool {
        (self.scripted.as_ref()).is_some_and(|scripted| scripted.log.is_stale(files))
    }

    /// Describes the engine that it is with no script.
    pub fn set_layout(&mut self, layout: &EngineLayout) {
        (self.layout_model.get_mut()).set_layout(layout, &self.cache.models);
    }

    /// Gives the first [`Self::read_script`] a copy to fall back on.
    pub fn set_saved_copy(&mut self, copy: Option<EmbeddedScript>) {
        self.saved_copy = copy.filter(|_| !self.is_scripted());
    }

    /// Takes its engine from a script, and returns the warnings. An empty `node` leaves the choice
    /// to the file.
    pub fn read_script(
        &mut self,
        files: &mut dyn Files,
        path: &str,
        node: &str,
    ) -> Result<Vec<Diagnostic>, LoadError> {
        let scripted = self.scripted.get_or_insert_with(|| ScriptAttempt {
            model: self.layout_model.get_mut().last_good(),
            ..ScriptAttempt::default()
        });
        let saved_copy = self.saved_copy.take();
        scripted.log = FileLog::default();
        let (outcome, loaded) = match self.cache.load(files, &mut scripted.log, path, node) {
            Ok(loaded) => (Ok(loaded.script.warnings.clone()), Some(loaded)),
            Err(error) => match saved_copy.and_then(|copy| self.cache.load_embedded(copy)) {
                // A saved definition is meant to outlive its file.
                Some(copy) if error.diagnostic.location.is_none() => (Ok(Vec::new()), Some(copy)),
                copy => (Err(error), copy),
            },
        };
        scripted.error = outcome.as_ref().err().map(LoadError::to_string);
        if let Some(loaded) = loaded {
            scripted.model = Some(Arc::clone(&loaded.script.model));
            scripted.loaded = Some(loaded);
        }
        outcome
    }

    /// Goes back to its layout.
    pub fn clear_script(&mut self) {
        self.scripted = None;
    }
}
