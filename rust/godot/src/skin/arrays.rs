//! Reads a mesh's arrays into the core's.

use backroads_skin::{BlendShape, MeshSurface, Primitive};
use glam::Vec3;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh, RenderingServer};
use godot::meta::PackedElement;
use godot::obj::IndexEnum;
use godot::prelude::*;

/// Slow: with a renderer, each surface comes back from the GPU.
pub fn read_surfaces(mesh: &Gd<Mesh>) -> Vec<MeshSurface> {
    let read = |index| {
        let arrays = mesh.surface_get_arrays(index);
        let shapes = mesh.surface_get_blend_shape_arrays(index);
        let shapes = shapes.iter_shared().map(|arrays| BlendShape {
            positions_m: vectors(&arrays, ArrayType::VERTEX),
            normals: vectors(&arrays, ArrayType::NORMAL),
        });
        MeshSurface {
            primitive: primitive(mesh, index),
            positions_m: vectors(&arrays, ArrayType::VERTEX),
            normals: vectors(&arrays, ArrayType::NORMAL),
            indices: read(&arrays, ArrayType::INDEX, i32::cast_unsigned),
            binds: read(&arrays, ArrayType::BONES, i32::cast_unsigned),
            weights: read(&arrays, ArrayType::WEIGHTS, |weight: f32| weight),
            shapes: shapes.collect(),
        }
    };
    (0..mesh.get_surface_count()).map(read).collect()
}

fn read<T: PackedElement + Copy, U>(
    arrays: &VarArray,
    kind: ArrayType,
    convert: impl Fn(T) -> U,
) -> Vec<U> {
    let array = arrays.get(kind.to_index()).unwrap_or_default();
    let array = array.try_to::<PackedArray<T>>().unwrap_or_default();
    array.as_slice().iter().copied().map(convert).collect()
}

/// A surface's vertices may be 2D.
fn vectors(arrays: &VarArray, kind: ArrayType) -> Vec<Vec3> {
    match arrays.get(kind.to_index()).map(|array| array.get_type()) {
        Some(VariantType::PACKED_VECTOR2_ARRAY) => {
            read(arrays, kind, |v: Vector2| Vec3::new(v.x, v.y, 0.0))
        }
        _ => read(arrays, kind, |v: Vector3| Vec3::new(v.x, v.y, v.z)),
    }
}

fn primitive(mesh: &Gd<Mesh>, surface: i32) -> Primitive {
    let primitive = match mesh.clone().try_cast::<ArrayMesh>() {
        Ok(mesh) => Some(mesh.surface_get_primitive_type(surface)),
        // Other meshes tell only the server.
        Err(mesh) => {
            let data = RenderingServer::singleton().mesh_get_surface(mesh.get_rid(), surface);
            data.get("primitive").and_then(|value| value.try_to().ok())
        }
    };
    match primitive {
        Some(PrimitiveType::TRIANGLES) => Primitive::Triangles,
        Some(PrimitiveType::TRIANGLE_STRIP) => Primitive::TriangleStrip,
        _ => Primitive::Arealess,
    }
}
