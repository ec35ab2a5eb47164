//! Lets equal engines share one model, and so one bake and one calibration.
//!
//! Each instance of a preset has its own copy of the definition. The preset's original holds what
//! the copies share, so that outlasts the last of them.

use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use crate::{EngineLayout, EngineModel};

/// Values that are found again for as long as something else holds them.
pub struct WeakCache<T>(Mutex<Vec<Weak<T>>>);

impl<T> Default for WeakCache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> WeakCache<T> {
    /// The newest that `is_wanted`.
    pub fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        let mut all = self.0.lock();
        all.retain(|value| value.strong_count() > 0);
        (all.iter().rev().filter_map(Weak::upgrade)).find(|value| is_wanted(value))
    }

    /// Notes `value`, and gives it back.
    pub fn add(&self, value: Arc<T>) -> Arc<T> {
        self.0.lock().push(Arc::downgrade(&value));
        value
    }
}

/// The models that are in use.
#[derive(Default)]
pub struct ModelCache {
    models: WeakCache<EngineModel>,
    layouts: WeakCache<CachedLayout>,
    default_model: OnceLock<Arc<EngineModel>>,
}

impl ModelCache {
    /// `model`, or an equal one that is already in use.
    pub fn share(&self, model: Arc<EngineModel>) -> Arc<EngineModel> {
        let known = self.models.find(|known| known.spec() == model.spec());
        known.unwrap_or_else(|| self.models.add(model))
    }

    /// That of the default layout. It is kept for good.
    pub fn default_model(&self) -> Arc<EngineModel> {
        let build = || {
            let model = self.layout(&EngineLayout::default()).model(self);
            model.expect("the default layout is sound")
        };
        Arc::clone(self.default_model.get_or_init(build))
    }

    pub(crate) fn layout(&self, layout: &EngineLayout) -> Arc<CachedLayout> {
        let known = self.layouts.find(|known| known.layout == *layout);
        known.unwrap_or_else(|| {
            self.layouts.add(Arc::new(CachedLayout {
                layout: layout.clone(),
                model: OnceLock::new(),
            }))
        })
    }
}

/// A layout, and its model once that has been wanted.
pub(crate) struct CachedLayout {
    pub layout: EngineLayout,
    model: OnceLock<Result<Arc<EngineModel>, String>>,
}

impl CachedLayout {
    pub fn model(&self, cache: &ModelCache) -> Result<Arc<EngineModel>, String> {
        let build = || {
            let spec = self.layout.to_spec().map_err(|error| error.to_string())?;
            let model = EngineModel::new(&spec).map_err(|error| error.to_string())?;
            Ok(cache.share(Arc::new(model)))
        };
        self.model.get_or_init(build).clone()
    }
}
