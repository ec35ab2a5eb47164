//! Equal definitions share one model, and so one bake and one voicing.
//!
//! Each instance of a preset has its own copy of the definition. The preset's original holds what
//! the copies share, so that outlasts the last of them.

use std::sync::{Arc, OnceLock, Weak};

use backroads_engine::{EngineLayout, EngineModel};
use backroads_engine_script::{EngineScript, LoadError};
use parking_lot::Mutex;

use super::script::{self, Embedded, Reading};

/// Values that are found again for as long as something else holds them.
struct Living<T>(Mutex<Vec<Weak<T>>>);

impl<T> Living<T> {
    const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// The newest that `is_wanted`.
    fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        let mut all = self.0.lock();
        all.retain(|value| value.strong_count() > 0);
        (all.iter().rev().filter_map(Weak::upgrade)).find(|value| is_wanted(value))
    }

    fn add(&self, value: Arc<T>) -> Arc<T> {
        self.0.lock().push(Arc::downgrade(&value));
        value
    }
}

/// `model`, or an equal one that is already in use.
pub fn shared_model(model: Arc<EngineModel>) -> Arc<EngineModel> {
    static MODELS: Living<EngineModel> = Living::new();
    let known = MODELS.find(|known| known.spec() == model.spec());
    known.unwrap_or_else(|| MODELS.add(model))
}

/// A layout, and its model once that has been wanted.
pub struct Blueprint {
    layout: EngineLayout,
    model: OnceLock<Result<Arc<EngineModel>, String>>,
}

impl Blueprint {
    pub fn of(layout: &EngineLayout) -> Arc<Self> {
        static BLUEPRINTS: Living<Blueprint> = Living::new();
        let known = BLUEPRINTS.find(|known| known.layout == *layout);
        known.unwrap_or_else(|| {
            BLUEPRINTS.add(Arc::new(Self {
                layout: layout.clone(),
                model: OnceLock::new(),
            }))
        })
    }

    pub fn model(&self) -> Result<Arc<EngineModel>, String> {
        let build = || {
            let spec = self.layout.to_spec().map_err(|error| error.to_string())?;
            let model = EngineModel::new(&spec).map_err(|error| error.to_string())?;
            Ok(shared_model(Arc::new(model)))
        };
        self.model.get_or_init(build).clone()
    }
}

/// A script that loaded, and its files.
pub struct GoodScript {
    pub script: EngineScript,
    pub files: Embedded,
    /// What was read from disk. `None` if the files came with a saved definition.
    reading: Option<Reading>,
}

impl GoodScript {
    fn new(mut script: EngineScript, files: Embedded, reading: Option<Reading>) -> Arc<Self> {
        script.model = shared_model(script.model);
        Arc::new(Self {
            script,
            files,
            reading,
        })
    }

    pub fn from_saved(mut files: Embedded) -> Option<Arc<Self>> {
        Some(Self::new(files.load()?, files, None))
    }

    /// Loads a script and notes its files in `reading`. One that is in use, and whose files have not
    /// changed, is not run again.
    pub fn load(reading: &mut Reading, path: String, node: String) -> Result<Arc<Self>, LoadError> {
        static SCRIPTS: Living<GoodScript> = Living::new();
        let known = SCRIPTS.find(|known| known.files.path == path && known.files.node == node);
        if let Some(known) = known
            && let Some(read) = known.reading.as_ref().filter(|read| !read.is_stale())
        {
            reading.clone_from(read);
            return Ok(known);
        }
        let script = script::load(reading, &path, &node)?;
        let files = reading.snapshot();
        let good = Self::new(
            script,
            Embedded { path, node, files },
            Some(reading.clone()),
        );
        Ok(SCRIPTS.add(good))
    }
}
