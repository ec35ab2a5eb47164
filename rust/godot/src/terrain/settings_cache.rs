//! Knows when a terrain's settings must be read again, so that a query costs the same however many
//! layers there are.
//!
//! Each resource tells of its own edits. The array of layers cannot, so it is compared with a copy.

use backroads_terrain::TerrainSnapshot;
use godot::classes::Engine;

use super::settings::{Layers, QuadTreeTerrainSettings};
use crate::support::changes::{Connection, Dirty};
use crate::support::prelude::*;

/// An array this short is compared at every query. A longer one is compared once a frame, and after
/// a script has asked for it; its size is, at every query.
const SHORT_LAYER_COUNT: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SettingsChange {
    Edited,
    /// A script has got the array of layers, and may change it.
    LayersLent,
}

/// The resources that one reading has used.
#[derive(Default)]
pub struct Subscriptions {
    changes: Dirty<SettingsChange>,
    curves: Vec<Connection>,
}

impl Subscriptions {
    pub fn add(&self, resource: &impl Class) {
        (resource.revision()).subscribe(&self.changes, SettingsChange::Edited);
    }

    pub fn add_curve(&mut self, curve: &Gd<godot::classes::Curve>) {
        (self.curves).push(self.changes.watch(curve, SettingsChange::Edited));
    }
}

#[derive(Default)]
pub struct SettingsCache {
    /// From the last settings that were good.
    pub snapshot: TerrainSnapshot,
    subscriptions: Subscriptions,
    /// The settings' own array.
    layers: Layers,
    /// A copy of it, as it was read.
    layers_read: Layers,
    compared_frame: u64,
    /// How many layers have been read or compared.
    #[cfg(feature = "test-hooks")]
    pub visit_count: usize,
}

impl SettingsCache {
    /// Call it when the terrain has other settings.
    pub fn outdate(&self) {
        self.subscriptions.changes.mark(SettingsChange::Edited);
    }

    /// Reads the settings if they may have changed, and then says whether they could be used.
    pub fn refresh(
        &mut self,
        settings: Option<&Gd<QuadTreeTerrainSettings>>,
    ) -> Option<Result<(), String>> {
        let changes = self.subscriptions.changes.take();
        let is_lent = changes.contains(&SettingsChange::LayersLent);
        if is_lent && let Some(settings) = settings {
            self.watch_lending(&settings.bind());
        }
        let is_outdated = changes.contains(&SettingsChange::Edited) || self.layers_differ(is_lent);
        is_outdated.then(|| self.read(settings))
    }

    fn layers_differ(&mut self, is_lent: bool) -> bool {
        let count = self.layers.len();
        if count != self.layers_read.len() {
            return true;
        }
        if count > SHORT_LAYER_COUNT {
            let frame = Engine::singleton().get_process_frames();
            if std::mem::replace(&mut self.compared_frame, frame) == frame && !is_lent {
                return false;
            }
        }
        self.count_visits();
        count > 0 && *self.layers != *self.layers_read
    }

    fn read(&mut self, settings: Option<&Gd<QuadTreeTerrainSettings>>) -> Result<(), String> {
        let Some(settings) = settings.map(Gd::bind) else {
            *self = Self::default();
            return Ok(());
        };
        self.subscriptions.curves.clear();
        self.watch_lending(&settings);
        self.layers = settings.layers.clone();
        self.layers_read = self.layers.duplicate_shallow().into();
        self.count_visits();
        self.snapshot = settings.snapshot(&mut self.subscriptions)?;
        Ok(())
    }

    fn watch_lending(&self, settings: &QuadTreeTerrainSettings) {
        (settings.layers_lent).subscribe(&self.subscriptions.changes, SettingsChange::LayersLent);
    }

    fn count_visits(&mut self) {
        #[cfg(feature = "test-hooks")]
        (self.visit_count += self.layers.len());
    }
}
