//! The model of a layout that is being edited.

use std::sync::Arc;

use super::EngineLayout;
use crate::EngineModel;
use crate::cache::{CachedLayout, ModelCache};

/// More than a layout has fields, so that loading or copying one checks no layout.
const MOST_UNCHECKED_EDITS: usize = 32;

/// The engine is built only when it is wanted: fields that are set one by one, as when a scene
/// loads, pass through states that are no engine and no mistake.
pub struct LazyModel {
    current: Arc<CachedLayout>,
    /// The layouts that it has passed through since `last_good` was built, the latest last.
    earlier: Vec<EngineLayout>,
    last_good: Option<Arc<EngineModel>>,
}

impl LazyModel {
    /// Of the default layout.
    pub fn new(cache: &ModelCache) -> Self {
        Self {
            current: cache.layout(&EngineLayout::default()),
            earlier: Vec::new(),
            last_good: None,
        }
    }

    /// Notes an edit, and builds nothing.
    pub fn set_layout(&mut self, layout: &EngineLayout, cache: &ModelCache) {
        let old = std::mem::replace(&mut self.current, cache.layout(layout));
        self.earlier.push(old.layout.clone());
        if self.earlier.len() > MOST_UNCHECKED_EDITS {
            let good = self.earlier.drain(..).rfind(|it| it.to_spec().is_ok());
            self.earlier.extend(good);
        }
    }

    /// Builds the layout. If that is no engine, it says why, and builds the latest that was one.
    pub fn build(&mut self, cache: &ModelCache) -> Result<(), String> {
        let model = self.current.model(cache);
        let mut earlier = self.earlier.drain(..).rev();
        let latest_good = || earlier.find_map(|it| cache.layout(&it).model(cache).ok());
        self.last_good = (model.clone().ok().or_else(latest_good)).or(self.last_good.take());
        model.map(drop)
    }

    /// The last model that was built.
    pub fn last_good(&self) -> Option<Arc<EngineModel>> {
        self.last_good.clone()
    }
}
