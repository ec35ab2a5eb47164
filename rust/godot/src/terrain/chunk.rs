//! One chunk's node and mesh.

use backroads_terrain::{ChunkKey, ChunkLayout, ChunkStreams};
use godot::classes::mesh::BlendShapeMode;
use godot::classes::node::InternalMode;
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D};
use godot::prelude::*;

use super::materials::TerrainMaterials;
use crate::compat::saved_surface::{Indices, SavedSurface, set_surfaces};

/// One square of a [QuadTreeTerrain]'s ground, which the terrain makes and frees.
///
/// Add trees and rocks as its children in [signal QuadTreeTerrain.chunk_added]: they move with it
/// in an origin shift, and go when it goes. It lasts, and its children show, for as long as a
/// camera is near, also while finer chunks are drawn in its place and its [code]mesh[/code] is
/// null. Its origin is at its centre and at true height 0, so a child's Y is the true height.
#[derive(GodotClass)]
#[class(tool, no_init, base = MeshInstance3D)]
pub struct QuadTreeTerrainChunk {
    /// 0 for the smallest chunks, and one more for each doubling in size.
    #[var(no_set)]
    level: i32,
    /// The length of a side, in metres.
    #[var(no_set)]
    size: f64,
    /// The true X of its centre.
    #[var(no_set)]
    center_x: f64,
    /// The true Z of its centre.
    #[var(no_set)]
    center_z: f64,
    /// A number that only this square has, on every visit. Seed your scattering with it.
    #[var(no_set)]
    id: i64,
    base: Base<MeshInstance3D>,
}

/// What a chunk's node needs to be drawn again.
pub struct ChunkMesh {
    /// `None` while it is not drawn.
    pub morph: Option<f64>,
    mesh: Gd<ArrayMesh>,
    sea: Option<Gd<MeshInstance3D>>,
    size_m: f64,
    level: u8,
    lowest_m: f64,
}

impl ChunkMesh {
    /// A chunk that is not in the tree and not drawn.
    pub fn with_node(
        layout: &ChunkLayout,
        key: ChunkKey,
        shape: &ChunkStreams,
        indices: &Indices,
    ) -> (Gd<MeshInstance3D>, Self) {
        let (centre_m, size_m) = (layout.centre_m(key), layout.size_m(key.depth));
        let level = layout.max_depth() - key.depth;
        let node = Gd::from_init_fn(|base| QuadTreeTerrainChunk {
            level: level.into(),
            size: size_m,
            center_x: centre_m.x,
            center_z: centre_m.y,
            id: i64::from(key.depth) << 56 | i64::from(key.column) << 28 | i64::from(key.row),
            base,
        });
        let mesh = Self {
            morph: None,
            mesh: mesh_of(shape, indices),
            sea: None,
            size_m,
            level,
            lowest_m: shape.lowest_m,
        };
        (node.upcast(), mesh)
    }

    /// Draws it, `morph` of the way to its parent's shape, or with `None` stops drawing it.
    pub fn draw(&mut self, node: &mut Gd<MeshInstance3D>, morph: Option<f64>) {
        if morph.is_some() != self.morph.is_some() {
            let mesh = morph.map(|_| self.mesh.clone().upcast::<Mesh>());
            node.set_mesh(mesh.as_ref());
            if let Some(sea) = self.sea.as_mut().filter(|sea| sea.is_instance_valid()) {
                sea.set_visible(morph.is_some());
            }
        }
        if let Some(morph) = morph {
            node.set_blend_shape_value(0, morph as f32);
        }
        self.morph = morph;
    }

    pub fn set_materials(&mut self, node: &mut Gd<MeshInstance3D>, materials: &TerrainMaterials) {
        materials.apply(node, self.level);
        if let Some(sea) = self.sea.take().filter(Gd::is_instance_valid) {
            sea.free();
        }
        self.sea = materials.sea_over(self.lowest_m, self.size_m);
        if let Some(sea) = &mut self.sea {
            sea.set_visible(self.morph.is_some());
            node.add_child_ex(&*sea).internal(InternalMode::BACK).done();
        }
    }
}

/// The parent's shape is a blend shape, so that levels morph under any material.
fn mesh_of(shape: &ChunkStreams, indices: &Indices) -> Gd<ArrayMesh> {
    let surface = SavedSurface {
        extra_format: 0,
        vertex_count: shape.vertex_count,
        vertices: shape.vertices.as_slice().into(),
        attributes: shape.uvs.as_slice().into(),
        indices,
        bounds_m: shape.bounds_m,
    };
    let mut surface = surface.to_dictionary();
    let parent = PackedByteArray::from(shape.parent_vertices.as_slice());
    surface.set("blend_shapes", &parent);
    let mut mesh = ArrayMesh::new_gd();
    mesh.set_blend_shape_mode(BlendShapeMode::NORMALIZED);
    mesh.add_blend_shape("parent");
    set_surfaces(&mut mesh, [surface]);
    mesh
}
