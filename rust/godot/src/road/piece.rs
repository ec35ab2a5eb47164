//! The mesh that draws one piece of a road, and the bodies that collide as it.

use backroads_road::{Part, Piece, Surface};
use glam::Vec4;
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, ConcavePolygonShape3D, Material, StaticBody3D};
use godot::obj::{EngineBitfield, IndexEnum};
use godot::prelude::*;

use super::look::Palette;
use crate::convert::{IntoGodot, packed};

pub const SURFACE_METADATA: &str = "backroads_surface";

/// A surface for each of the piece's parts.
pub fn mesh(piece: &Piece, palette: &mut Palette) -> Gd<ArrayMesh> {
    let mut mesh = ArrayMesh::new_gd();
    for surface in &piece.surfaces {
        add_surface(&mut mesh, surface, &palette.material(surface.part));
    }
    mesh
}

/// All that decides a road's bodies, but for their shape.
#[derive(PartialEq)]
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

fn add_surface(mesh: &mut Gd<ArrayMesh>, surface: &Surface, material: &Gd<Material>) {
    let mut arrays = surface.mesh.into_godot();
    arrays.set(ArrayType::TANGENT.to_index(), &floats(&surface.tangents));
    arrays.set(ArrayType::CUSTOM0.to_index(), &floats(&surface.layout_m));
    let custom_format = ArrayCustomFormat::RGBA_FLOAT.ord() as u64;
    let flags = ArrayFormat::from_ord(custom_format << ArrayFormat::CUSTOM0_SHIFT.ord());
    let index = mesh.get_surface_count();
    mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays)
        .flags(flags)
        .done();
    mesh.surface_set_material(index, material);
}

fn floats(vectors: &[Vec4]) -> Variant {
    let floats: Vec<f32> = vectors.iter().flat_map(Vec4::to_array).collect();
    PackedFloat32Array::from(floats.as_slice()).to_variant()
}
