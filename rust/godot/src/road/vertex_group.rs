//! An outline for the Custom Vertices algorithm.

use backroads_base::InvalidValue;
use backroads_road::VertexGroup;
use glam::DVec2;
use godot::classes::Material;

use super::RoadChange;
use crate::support::changes::Dirty;
use crate::support::prelude::*;

/// A shallow trough, to show which way an outline runs.
const TROUGH_M: [(f64, f64); 7] = [
    (-0.5, 0.0),
    (-0.3, -0.15),
    (0.3, -0.15),
    (0.5, 0.0),
    (0.5, -0.3),
    (-0.5, -0.3),
    (-0.5, 0.0),
];

class! {
    /// An outline that a [RoadGenerator] sweeps with its Custom Vertices algorithm.
    pub struct RoadGeneratorVertexGroup: Resource {
        #[init(val = VertexGroup { vertices_m: TROUGH_M.map(DVec2::from).into(), ..Default::default() })]
        group: VertexGroup,
    }
    properties(check: check_group) {
        /// Up to 1,024 corners in metres, across the road and up. An edge that runs toward +X faces
        /// up. End where this group or another starts, or the road has a gap.
        #[export]
        vertices: PackedVector2Array => group.vertices_m;
        /// U at each vertex; the road gives V. With none, U runs from 0 to 1 by distance.
        #[export]
        uvs: PackedFloat32Array => group.uvs;
        /// Shades the outline as a curve. A vertex that is given twice stays sharp.
        #[export]
        smooth: bool => group.is_smooth;
        /// Its material. Empty gives concrete.
        #[export]
        material: Option<Gd<Material>>;
    }
}

impl RoadGeneratorVertexGroup {
    /// Its outline and material. Its next change marks `changes`.
    pub fn read(&self, changes: &Dirty<RoadChange>) -> (VertexGroup, Option<Gd<Material>>) {
        self.revision().subscribe(changes, RoadChange::Settings);
        (self.group.clone(), self.material.clone())
    }

    fn check_group(&self) -> Result<(), InvalidValue> {
        self.group.check()
    }
}
