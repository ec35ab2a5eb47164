//! The pages of marks on the rendering server.

use backroads_base::{MeshData, WorldPosition};
use backroads_skid::marks::{
    BoundingBox, MarkQuad, MarkRing, MeshPage, PageKey, PageRenderer, VertexStream,
};
use glam::{DAffine3, DVec3, Vec2, Vec3};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, RenderingServer, World3D};
use godot::obj::IndexEnum;
use godot::prelude::*;

use super::moving_ground;
use super::palette::Palette;
use crate::convert::IntoGodot;

/// An upload of up to this many quads, as a frame's new points are, keeps its array.
const KEPT_QUADS: usize = 8;

/// How all pages are shown.
#[derive(Clone, Copy)]
pub struct View {
    pub origin_m: WorldPosition,
    pub layers: u32,
    pub is_visible: bool,
}

/// A page's mesh, in an instance with no node. It is made at the page's first use, and kept.
struct PageInstance {
    instance: Rid,
    mesh: Gd<ArrayMesh>,
    mesh_rid: Rid,
    /// The page's sheet and anchor, while it is in use.
    content: Option<(PageKey, DVec3)>,
}

impl Drop for PageInstance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}

pub struct PageMeshes {
    server: Gd<RenderingServer>,
    leaves: Vec<Option<PageInstance>>,
    page_quads: usize,
    pub world: Gd<World3D>,
    /// Pages that have been opened, or that lie on moving ground, need placing.
    to_place: Vec<usize>,
    to_dress: Vec<usize>,
    /// The last small upload to each buffer. The next is mostly of the same size, and reuses it.
    uploads: [PackedByteArray; 3],
}

impl PageMeshes {
    pub fn new(world: Gd<World3D>, marks: &mut MarkRing) -> Self {
        marks.redraw();
        Self {
            server: RenderingServer::singleton(),
            leaves: Vec::new(),
            page_quads: marks.page_quads(),
            world,
            to_place: Vec::new(),
            to_dress: Vec::new(),
            uploads: Default::default(),
        }
    }

    /// Has the next update set every page's material, layers, place and visibility.
    pub fn refresh(&mut self) {
        self.to_dress = (0..self.leaves.len()).collect();
    }

    pub fn update(&mut self, marks: &mut MarkRing, palette: &Palette, view: View) {
        marks.flush(self);
        for index in self.to_dress.drain(..) {
            let Some(leaf) = &mut self.leaves[index] else {
                continue;
            };
            let material = leaf
                .content
                .and_then(|(page_key, _)| palette.material(page_key.look));
            leaf.mesh.surface_set_material(0, material);
            self.server
                .instance_set_layer_mask(leaf.instance, view.layers);
            if !self.to_place.contains(&index) {
                self.to_place.push(index);
            }
        }
        self.to_place.retain(|&index| {
            let leaf = self.leaves[index].as_ref();
            leaf.is_some_and(|leaf| leaf.place(&mut self.server, marks, view))
        });
    }
}

impl PageRenderer for PageMeshes {
    fn open(&mut self, index: usize, page: &MeshPage) {
        if self.leaves.len() <= index {
            self.leaves.resize_with(index + 1, || None);
        }
        let leaf = self.leaves[index]
            .get_or_insert_with(|| PageInstance::new(self.page_quads, &self.world));
        leaf.content = Some((page.key, page.anchor_m));
        self.to_dress.push(index);
    }

    fn close(&mut self, index: usize) {
        if let Some(Some(leaf)) = self.leaves.get_mut(index) {
            leaf.content = None;
            self.server.instance_set_visible(leaf.instance, false);
        }
    }

    fn write(&mut self, index: usize, buffer: VertexStream, first_quad: usize, bytes: &[u8]) {
        let Some(leaf) = &self.leaves[index] else {
            return;
        };
        let (server, mut run) = (&mut self.server, None);
        let upload = if bytes.len() <= KEPT_QUADS * buffer.quad_bytes() {
            refill(&mut self.uploads[buffer as usize], bytes)
        } else {
            &*run.insert(PackedByteArray::from(bytes))
        };
        let mut start = first_quad * buffer.quad_bytes();
        // Godot's vertex buffer holds all positions, and then all normals and tangents.
        if buffer == VertexStream::Frames {
            start += self.page_quads * VertexStream::Positions.quad_bytes();
        }
        if buffer == VertexStream::Attributes {
            server.mesh_surface_update_attribute_region(leaf.mesh_rid, 0, start as i32, upload);
        } else {
            server.mesh_surface_update_vertex_region(leaf.mesh_rid, 0, start as i32, upload);
        }
    }

    fn bound(&mut self, index: usize, bounds: BoundingBox) {
        if let Some(leaf) = &self.leaves[index] {
            self.server
                .instance_set_custom_aabb(leaf.instance, aabb(bounds));
        }
    }
}

impl PageInstance {
    fn new(quad_count: usize, world: &Gd<World3D>) -> Self {
        let mut mesh = ArrayMesh::new_gd();
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &blank_arrays(quad_count));
        let mut server = RenderingServer::singleton();
        let instance = server.instance_create2(mesh.get_rid(), world.get_scenario());
        server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
        // Marks lie under smoke and all else that is transparent, so they are drawn first.
        server.instance_set_pivot_data(instance, -1e5, false);
        Self {
            instance,
            mesh_rid: mesh.get_rid(),
            mesh,
            content: None,
        }
    }

    /// Returns whether it needs placing in the next frame too.
    fn place(&self, server: &mut Gd<RenderingServer>, marks: &mut MarkRing, view: View) -> bool {
        let Some((page_key, anchor_m)) = self.content else {
            return false;
        };
        let frame = match page_key
            .ground
            .map(|ground| (ground, moving_ground::node_of(ground)))
        {
            None => Some(DAffine3::from_translation(-view.origin_m)),
            Some((_, Some(mut node))) => moving_ground::drawn_pose(&mut node),
            Some((ground, None)) => {
                marks.remove_ground(ground);
                None
            }
        };
        if let Some(frame) = frame {
            let pose = frame * DAffine3::from_translation(anchor_m);
            server.instance_set_transform(self.instance, pose.into_godot());
        }
        server.instance_set_visible(self.instance, view.is_visible && frame.is_some());
        page_key.ground.is_some()
    }
}

fn refill<'a>(array: &'a mut PackedByteArray, bytes: &[u8]) -> &'a PackedByteArray {
    match array.as_mut_slice() {
        room if room.len() == bytes.len() => room.copy_from_slice(bytes),
        _ => *array = bytes.into(),
    }
    array
}

pub fn aabb(bounds: BoundingBox) -> Aabb {
    let size_m = bounds.max_m - bounds.min_m;
    Aabb::new(bounds.min_m.into_godot(), size_m.into_godot())
}

/// Mesh arrays of separate quads, from the rest of their `mesh` and a colour for each vertex.
pub fn quad_arrays(mut mesh: MeshData, colors: &[Color]) -> VarArray {
    mesh.indices = (0..colors.len() as u32 / 4)
        .flat_map(|quad| MarkQuad::INDICES.map(|corner| 4 * quad + corner))
        .collect();
    let mut arrays = (&mesh).into_godot();
    let colors = PackedColorArray::from(colors).to_variant();
    arrays.set(ArrayType::COLOR.to_index(), &colors);
    arrays
}

/// Mesh arrays in the format of [`VertexStream`].
fn blank_arrays(quad_count: usize) -> VarArray {
    let count = 4 * quad_count;
    let mesh = MeshData {
        positions_m: vec![Vec3::ZERO; count],
        normals: vec![Vec3::Y; count],
        uvs: vec![Vec2::ZERO; count],
        indices: Vec::new(),
    };
    let mut arrays = quad_arrays(mesh, &vec![Color::TRANSPARENT_WHITE; count]);
    let tangents = PackedFloat32Array::from([1.0, 0.0, 0.0, 1.0].repeat(count));
    arrays.set(ArrayType::TANGENT.to_index(), &tangents.to_variant());
    let uvs = arrays.at(ArrayType::TEX_UV.to_index());
    arrays.set(ArrayType::TEX_UV2.to_index(), &uvs);
    arrays
}
