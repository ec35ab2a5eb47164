use backroads_road::VertexGroup;
use glam::DVec2;
use godot::classes::Material;
use godot::prelude::*;

use super::inbox::{Inbox, Readers};
use super::values::Kept;
use crate::support::report;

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

/// An outline that a [RoadGenerator] sweeps with its Custom Vertices algorithm.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct RoadGeneratorVertexGroup {
    /// Up to 1,024 corners in metres, across the road and up. An edge that runs toward +X faces
    /// up. End where this group or another starts, or the road has a gap.
    #[export]
    #[var(get, set)]
    vertices: PhantomVar<PackedVector2Array>,
    /// U at each vertex; the road gives V. With none, U runs from 0 to 1 by distance.
    #[export]
    #[var(get, set)]
    uvs: PhantomVar<PackedFloat32Array>,
    /// Shades the outline as a curve. A vertex that is given twice stays sharp.
    #[export]
    #[var(get, set)]
    smooth: PhantomVar<bool>,
    /// Its material. Empty gives concrete.
    #[export]
    #[var(set)]
    material: Option<Gd<Material>>,

    #[init(val = VertexGroup { vertices_m: TROUGH_M.map(DVec2::from).into(), ..VertexGroup::default() })]
    group: VertexGroup,
    readers: Readers,
    base: Base<Resource>,
}

#[godot_api]
impl RoadGeneratorVertexGroup {
    #[func]
    fn get_vertices(&self) -> PackedVector2Array {
        self.group.vertices_m.shown()
    }

    #[func]
    fn set_vertices(&mut self, value: PackedVector2Array) {
        self.change(|group| group.vertices_m = Kept::from_shown(value));
    }

    #[func]
    fn get_uvs(&self) -> PackedFloat32Array {
        self.group.uvs.iter().map(|&u| u as f32).collect()
    }

    #[func]
    fn set_uvs(&mut self, value: PackedFloat32Array) {
        self.change(|group| group.uvs = value.as_slice().iter().map(|&u| u.into()).collect());
    }

    #[func]
    fn get_smooth(&self) -> bool {
        self.group.is_smooth
    }

    #[func]
    fn set_smooth(&mut self, value: bool) {
        self.change(|group| group.is_smooth = value);
    }

    #[func]
    fn set_material(&mut self, value: Option<Gd<Material>>) {
        self.material = value;
        self.change(|_| {});
    }
}

impl RoadGeneratorVertexGroup {
    /// Its outline and material. Later changes are posted to `inbox`.
    pub fn read(&mut self, inbox: &Inbox) -> (VertexGroup, Option<Gd<Material>>) {
        self.readers.add(inbox);
        (self.group.clone(), self.material.clone())
    }

    fn change(&mut self, edit: impl FnOnce(&mut VertexGroup)) {
        let mut group = self.group.clone();
        edit(&mut group);
        if let Err(error) = group.check() {
            return report::warning(&self.to_gd(), error);
        }
        self.group = group;
        self.readers
            .inboxes()
            .for_each(|inbox| inbox.post_settings());
        self.base_mut().emit_changed();
    }
}
