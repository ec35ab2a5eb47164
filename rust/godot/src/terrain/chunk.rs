use backroads_base::WorldPosition;
use backroads_terrain::{ChunkKey, ChunkShape, Layout};
use glam::{DVec3, Vec3};
use godot::classes::mesh::{ArrayType, BlendShapeMode, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D};
use godot::obj::IndexEnum;
use godot::prelude::*;

use super::look::Look;
use crate::convert::{IntoGodot, packed};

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

/// A chunk's node, and what it needs to be drawn again.
pub struct ChunkView {
    pub node: Gd<MeshInstance3D>,
    mesh: Gd<ArrayMesh>,
    sea: Option<Gd<MeshInstance3D>>,
    centre_m: WorldPosition,
    size_m: f64,
    level: u8,
    lowest_m: f64,
    /// `None` while it is not drawn.
    morph: Option<f64>,
}

impl ChunkView {
    /// A chunk that is not in the tree and not drawn.
    pub fn new(
        layout: &Layout,
        key: ChunkKey,
        shape: &ChunkShape,
        indices: &PackedInt32Array,
    ) -> Self {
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
        Self {
            node: node.upcast(),
            mesh: mesh_of(shape, indices),
            sea: None,
            centre_m: DVec3::new(centre_m.x, 0.0, centre_m.y),
            size_m,
            level,
            lowest_m: shape.lowest_m,
            morph: None,
        }
    }

    /// Whether a script has freed the node, as it might by mistake.
    pub fn is_lost(&self) -> bool {
        !self.node.is_instance_valid()
    }

    pub fn morph(&self) -> Option<f64> {
        self.morph
    }

    pub fn place(&mut self, origin_m: WorldPosition) {
        self.node
            .set_position((self.centre_m - origin_m).into_godot());
    }

    /// Draws it, `morph` of the way to its parent's shape, or with `None` stops drawing it.
    pub fn draw(&mut self, morph: Option<f64>) {
        if morph.is_some() != self.morph.is_some() {
            let mesh = morph.map(|_| self.mesh.clone().upcast::<Mesh>());
            self.node.set_mesh(mesh.as_ref());
            if let Some(sea) = self.sea.as_mut().filter(|sea| sea.is_instance_valid()) {
                sea.set_visible(morph.is_some());
            }
        }
        if let Some(morph) = morph {
            self.node.set_blend_shape_value(0, morph as f32);
        }
        self.morph = morph;
    }

    pub fn dress(&mut self, look: &Look) {
        look.dress_ground(&mut self.node, self.level);
        if let Some(sea) = self.sea.take().filter(Gd::is_instance_valid) {
            sea.free();
        }
        self.sea = look.sea_over(self.lowest_m, self.size_m);
        if let Some(sea) = &mut self.sea {
            sea.set_visible(self.morph.is_some());
            let internal = godot::classes::node::InternalMode::BACK;
            self.node.add_child_ex(&*sea).internal(internal).done();
        }
    }
}

/// The parent's shape is a blend shape, so that levels morph under any material.
fn mesh_of(shape: &ChunkShape, indices: &PackedInt32Array) -> Gd<ArrayMesh> {
    let arrays_of = |positions_m: &[Vec3], normals: &[Vec3]| {
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        arrays.set(
            ArrayType::VERTEX.to_index(),
            &packed(positions_m).to_variant(),
        );
        arrays.set(ArrayType::NORMAL.to_index(), &packed(normals).to_variant());
        arrays
    };
    let parent = arrays_of(&shape.parent_positions_m, &shape.parent_normals);
    let mut own = arrays_of(&shape.positions_m, &shape.normals);
    own.set(
        ArrayType::TEX_UV.to_index(),
        &packed(&shape.uvs).to_variant(),
    );
    own.set(ArrayType::INDEX.to_index(), &indices.to_variant());
    let mut mesh = ArrayMesh::new_gd();
    mesh.set_blend_shape_mode(BlendShapeMode::NORMALIZED);
    mesh.add_blend_shape("parent");
    mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &own)
        .blend_shapes(&Array::from_iter([parent.upcast_any_array()]))
        .done();
    mesh
}
