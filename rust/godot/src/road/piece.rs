//! The mesh that draws one piece of a road, and the bodies that collide as it.

use backroads_road::{Part, Piece, Surface};
use glam::Vec3;
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, PrimitiveType};
use godot::classes::{ArrayMesh, ConcavePolygonShape3D, Material, MeshInstance3D, StaticBody3D};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::look::Palette;
use crate::convert::{IntoGodot, packed};

pub const SURFACE_METADATA: &str = "backroads_surface";

/// The version of Godot's mesh format that [`Surface`] writes, which is that of 4.2 and later.
/// It must never follow Godot's current version: a later Godot upgrades a surface by this number.
const FORMAT_VERSION_2: u64 = 1 << 35;

/// A surface for each of the piece's parts. They go in as a saved mesh's do, a form that Godot
/// goes on reading, because `add_surface_from_arrays` takes as long as building the road.
pub fn mesh(piece: &Piece, palette: &mut Palette) -> Gd<ArrayMesh> {
    let saved =
        |surface: &Surface| saved_form(surface, &palette.material(surface.part)).to_variant();
    let surfaces: VarArray = piece.surfaces.iter().map(saved).collect();
    let mut mesh = ArrayMesh::new_gd();
    mesh.set("_surfaces", &surfaces.to_variant());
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
    /// A body for each kind of ground in the piece, whose shape is the drawn triangles.
    pub fn bodies(&self, piece: &Piece) -> Vec<Gd<Node3D>> {
        let mut grounds: Vec<(Variant, Vec<_>)> = Vec::new();
        for surface in &piece.surfaces {
            let label = match surface.part {
                Part::Shoulder => self.shoulder_surface.clone(),
                Part::GuardRail => StringName::from("metal").to_variant(),
                _ => self.surface.clone(),
            };
            let corners_m = surface.mesh.triangles().flatten();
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

fn saved_form(surface: &Surface, material: &Gd<Material>) -> VarDictionary {
    let stream = |size: usize, write: fn(&Surface, &mut [u8])| {
        let mut bytes = PackedByteArray::new();
        bytes.resize(size);
        write(surface, bytes.as_mut_slice());
        bytes.to_variant()
    };
    let (vertices, indices) = (surface.mesh.positions_m.len(), surface.mesh.indices.len());
    let arrays = ArrayFormat::VERTEX
        | ArrayFormat::NORMAL
        | ArrayFormat::TANGENT
        | ArrayFormat::TEX_UV
        | ArrayFormat::CUSTOM0
        | ArrayFormat::INDEX;
    let custom = (ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << ArrayFormat::CUSTOM0_SHIFT.ord();
    let [least_m, greatest_m] = surface.bounds_m();
    // Godot does not draw a box with no size, and pads its own meshes' like this.
    let size_m = (greatest_m - least_m).max(Vec3::splat(1e-5));
    let mut form = VarDictionary::new();
    for (key, value) in [
        (
            "format",
            ((arrays.ord() | custom | FORMAT_VERSION_2) as i64).to_variant(),
        ),
        ("primitive", PrimitiveType::TRIANGLES.to_variant()),
        ("vertex_count", (vertices as i64).to_variant()),
        (
            "vertex_data",
            stream(vertices * Surface::VERTEX_BYTES, Surface::write_vertices),
        ),
        (
            "attribute_data",
            stream(
                vertices * Surface::ATTRIBUTE_BYTES,
                Surface::write_attributes,
            ),
        ),
        ("index_count", (indices as i64).to_variant()),
        (
            "index_data",
            stream(indices * surface.index_bytes(), Surface::write_indices),
        ),
        (
            "aabb",
            Aabb::new(least_m.into_godot(), size_m.into_godot()).to_variant(),
        ),
        ("material", material.to_variant()),
    ] {
        form.set(key, &value);
    }
    form
}
