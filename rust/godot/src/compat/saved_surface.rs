//! Gives a mesh its surfaces as a saved mesh does, a form that Godot goes on reading.
//! `add_surface_from_arrays` would pack each vertex on the main thread, and slowly.

use backroads_base::streams;
use glam::Vec3;
use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayFormat, PrimitiveType};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use crate::convert::IntoGodot;

/// The version of Godot's mesh format that [`streams`] writes, which is that of 4.2 and later.
/// It must never follow Godot's current version: a later Godot upgrades a surface by this number.
const FORMAT_VERSION_2: u64 = 1 << 35;

/// The corners of a surface's triangles, which many surfaces may share.
pub struct Indices {
    count: usize,
    bytes: PackedByteArray,
}

impl Indices {
    pub fn new(indices: &[u32], vertex_count: usize) -> Self {
        let size = indices.len() * streams::index_bytes(vertex_count);
        Self {
            count: indices.len(),
            bytes: stream(size, |bytes| {
                streams::write_indices(indices, vertex_count, bytes);
            }),
        }
    }
}

/// Triangles with positions, normals, tangents and texture coordinates.
pub struct SavedSurface<'a> {
    /// The format's bits for whatever else its vertices have.
    pub extra_format: u64,
    pub vertex_count: usize,
    pub vertices: PackedByteArray,
    pub attributes: PackedByteArray,
    pub indices: &'a Indices,
    pub bounds_m: [Vec3; 2],
}

impl SavedSurface<'_> {
    /// A `material` or `blend_shapes` may still be added.
    pub fn to_dictionary(&self) -> VarDictionary {
        let arrays = ArrayFormat::VERTEX
            | ArrayFormat::NORMAL
            | ArrayFormat::TANGENT
            | ArrayFormat::TEX_UV
            | ArrayFormat::INDEX;
        let format = arrays.ord() | self.extra_format | FORMAT_VERSION_2;
        let [least_m, greatest_m] = self.bounds_m;
        // Godot does not draw a box with no size, and pads its own meshes' like this.
        let size_m = (greatest_m - least_m).max(Vec3::splat(1e-5));
        vdict! {
            "format" => format as i64,
            "primitive" => PrimitiveType::TRIANGLES,
            "vertex_count" => self.vertex_count as i64,
            "vertex_data" => &self.vertices,
            "attribute_data" => &self.attributes,
            "index_count" => self.indices.count as i64,
            "index_data" => &self.indices.bytes,
            "aabb" => Aabb::new(least_m.into_godot(), size_m.into_godot()),
        }
    }
}

pub fn set_surfaces(mesh: &mut ArrayMesh, surfaces: impl IntoIterator<Item = VarDictionary>) {
    let surfaces: VarArray = surfaces.into_iter().map(|it| it.to_variant()).collect();
    mesh.set("_surfaces", &surfaces.to_variant());
}

/// `size` bytes, which `write` fills in place.
pub fn stream(size: usize, write: impl FnOnce(&mut [u8])) -> PackedByteArray {
    let mut bytes = PackedByteArray::new();
    bytes.resize(size);
    write(bytes.as_mut_slice());
    bytes
}
