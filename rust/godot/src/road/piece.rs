//! The mesh that draws one piece of a road, and the bodies that collide as it.

use backroads_base::streams;
use backroads_road::{MeshPiece, MeshSurface, RoadPart};
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat};
use godot::classes::{ArrayMesh, ConcavePolygonShape3D, Material, MeshInstance3D, StaticBody3D};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::look::Palette;
use crate::compat::saved_surface::{Indices, SavedSurface, set_surfaces, stream};
use crate::convert::packed;

pub const SURFACE_METADATA: &str = "backroads_surface";

/// A surface for each of the piece's parts.
pub fn mesh(piece: &MeshPiece, palette: &mut Palette) -> Gd<ArrayMesh> {
    let saved = |surface: &MeshSurface| saved_form(surface, &palette.material(surface.part));
    let mut mesh = ArrayMesh::new_gd();
    set_surfaces(&mut mesh, piece.surfaces.iter().map(saved));
    mesh
}

/// Has a piece drawn while any of it may be within `distance_m`. Godot measures to its middle.
pub fn limit_range(instance: &mut Gd<MeshInstance3D>, distance_m: f64) {
    let end_m = distance_m as f32 + instance.get_aabb().size.length() / 2.0;
    instance.set_visibility_range_end(if end_m.is_finite() { end_m } else { 0.0 });
}

/// All that decides a road's bodies, but for their shape.
#[derive(Clone, PartialEq)]
pub struct Physics {
    pub layer: u32,
    pub mask: u32,
    pub surface: Variant,
    pub shoulder_surface: Variant,
}

impl Physics {
    /// A body for each kind of ground in the piece.
    pub fn bodies(&self, piece: &MeshPiece) -> Vec<Gd<Node3D>> {
        let mut grounds: Vec<(Variant, Vec<_>)> = Vec::new();
        for surface in &piece.surfaces {
            let label = match surface.part {
                RoadPart::Shoulder => self.shoulder_surface.clone(),
                RoadPart::GuardRail => StringName::from("metal").to_variant(),
                _ => self.surface.clone(),
            };
            let corners_m = surface.collider_m();
            match grounds.iter_mut().find(|(known, _)| *known == label) {
                Some((_, known_m)) => known_m.extend(corners_m),
                None => grounds.push((label, corners_m.collect())),
            }
        }
        let bodies = grounds
            .iter()
            .map(|(label, corners_m)| self.body(&packed(corners_m), label));
        bodies.collect()
    }

    fn body(&self, faces: &PackedVector3Array, label: &Variant) -> Gd<Node3D> {
        let mut shape = ConcavePolygonShape3D::new_gd();
        shape.set_faces(faces);
        let mut body = StaticBody3D::new_alloc();
        body.set_collision_layer(self.layer);
        body.set_collision_mask(self.mask);
        body.set_meta(SURFACE_METADATA, label);
        // A `CollisionShape3D` would double the time that Godot takes to build the shape.
        let shape_owner = body.clone().create_shape_owner(&body);
        body.shape_owner_add_shape(shape_owner, &shape);
        body.upcast()
    }
}

fn saved_form(surface: &MeshSurface, material: &Gd<Material>) -> VarDictionary {
    let vertex_count = surface.mesh.positions_m.len();
    let custom = (ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << ArrayFormat::CUSTOM0_SHIFT.ord();
    let saved = SavedSurface {
        extra_format: ArrayFormat::CUSTOM0.ord() | custom,
        vertex_count,
        vertices: stream(vertex_count * MeshSurface::VERTEX_BYTES, |bytes| {
            surface.write_vertices(bytes);
        }),
        attributes: stream(vertex_count * MeshSurface::ATTRIBUTE_BYTES, |bytes| {
            surface.write_attributes(bytes);
        }),
        indices: &Indices::new(&surface.mesh.indices, vertex_count),
        bounds_m: streams::bounds_m(&surface.mesh.positions_m),
    };
    let mut form = saved.to_dictionary();
    form.set("material", material);
    form
}
