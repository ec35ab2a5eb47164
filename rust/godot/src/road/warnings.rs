//! What is wrong with a road's set-up, each with its cure.

use backroads_road::{Algorithm, ShapeWarning};
use godot::classes::Engine;
use godot::prelude::*;

use super::custom::MAX_SUB_MESHES;
use super::generator::RoadGenerator;
use crate::support::report;

impl RoadGenerator {
    fn find_warnings(&self) -> Vec<String> {
        let (built, algorithm) = (&self.built, self.store.algorithm);
        let mut shapes = built.model.warnings();
        built
            .meshes
            .warnings()
            .for_each(|warning| warning.add_to(&mut shapes));
        let mut texts: Vec<_> = shapes.iter().map(ShapeWarning::to_string).collect();
        if let Some(entry) = built.roster.missing.filter(|_| algorithm.is_swept()) {
            texts.push(format!(
                "Entry {entry} of `way_points` is empty or was freed. Fill or remove it."
            ));
        }
        if built.has_idle_way_points && algorithm.is_swept() {
            texts.push(
                "Its way points are not in use. Turn on `auto_collect`, or list them.".into(),
            );
        }
        if algorithm == Algorithm::CustomVertices && self.vertex_groups.len() > MAX_SUB_MESHES {
            texts.push(format!(
                "Only the first {MAX_SUB_MESHES} of `vertex_groups` are built. Join some."
            ));
        }
        if let Some(at_m) = built.earthworks.buried_deck_m() {
            texts.push(format!(
                "The ground is above a bridge's deck at x = {:.0}, z = {:.0}. Raise its way \
                 points, or clear `bridge` so that the road cuts through.",
                at_m.x, at_m.z
            ));
        }
        if algorithm == Algorithm::CustomScript {
            texts.extend(built.script_fault.clone());
        }
        texts
    }

    pub(super) fn show_warnings(&mut self) {
        let warnings = self.find_warnings();
        if warnings == self.built.warnings {
            return;
        }
        let shown = std::mem::replace(&mut self.built.warnings, warnings);
        if Engine::singleton().is_editor_hint() {
            self.base_mut().update_configuration_warnings();
            return;
        }
        for warning in self
            .built
            .warnings
            .iter()
            .filter(|new| !shown.contains(new))
        {
            report::warning(&self.to_gd(), warning);
        }
    }
}
