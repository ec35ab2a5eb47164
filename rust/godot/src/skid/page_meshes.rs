//! The pages of marks on the rendering server.

use backroads_base::{Bounds, WorldPosition};
use backroads_skid::marks::{MarkMesh, MeshPage, PageRenderer, VertexLayout, VertexStream};
use glam::DAffine3;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::rendering_server::{ArrayFormat, ShadowCastingSetting};
use godot::classes::{ArrayMesh, RenderingServer, World3D};
use godot::obj::{EngineBitfield, IndexEnum};
use godot::prelude::*;

use super::moving_ground;
use super::palette::LookPalette;
use crate::convert::{IntoGodot, packed};
use crate::support::report;

/// An upload of up to this many quads, as a frame's new points are, keeps its array.
const KEPT_QUADS: usize = 8;

pub struct PageMeshes {
    pub world: Gd<World3D>,
    server: Gd<RenderingServer>,
    instances: Vec<Option<PageInstance>>,
    page_quads: usize,
    /// The last small upload to each stream. The next is mostly of the same size, and reuses it.
    uploads: [PackedByteArray; 3],
}

impl PageMeshes {
    pub fn new(world: Gd<World3D>, page_quads: usize) -> Self {
        Self {
            world,
            server: RenderingServer::singleton(),
            instances: Vec::new(),
            page_quads,
            uploads: Default::default(),
        }
    }
}

/// The meshes, and how they are shown in one flush.
pub struct PageWriter<'a> {
    pub meshes: &'a mut PageMeshes,
    pub looks: &'a LookPalette,
    pub origin_m: WorldPosition,
    pub layers: u32,
    pub is_visible: bool,
}

impl PageWriter<'_> {
    /// `ground` is its ground's pose in the scene. With none it is hidden.
    fn place(&mut self, index: usize, page: &MeshPage, ground: Option<DAffine3>) {
        let server = &mut self.meshes.server;
        if let Some(Some(instance)) = self.meshes.instances.get(index) {
            if let Some(ground) = ground {
                let pose = ground * DAffine3::from_translation(page.anchor_m);
                server.instance_set_transform(instance.rid, pose.into_godot());
            }
            server.instance_set_visible(instance.rid, self.is_visible && ground.is_some());
        }
    }
}

impl PageRenderer for PageWriter<'_> {
    fn open(&mut self, index: usize, page: &MeshPage) {
        let meshes = &mut *self.meshes;
        if meshes.instances.len() <= index {
            meshes.instances.resize_with(index + 1, || None);
        }
        let instance = meshes.instances[index]
            .get_or_insert_with(|| PageInstance::new(meshes.page_quads, &meshes.world));
        (instance.mesh).surface_set_material(0, self.looks.material(page.key.look));
        (meshes.server).instance_set_layer_mask(instance.rid, self.layers);
        if page.key.ground.is_none() {
            self.place(
                index,
                page,
                Some(DAffine3::from_translation(-self.origin_m)),
            );
        }
    }

    fn follow_ground(&mut self, index: usize, page: &MeshPage) -> bool {
        let ground = page.key.ground.and_then(crate::convert::node_of);
        let exists = ground.is_some();
        self.place(index, page, ground.and_then(moving_ground::drawn_pose));
        exists
    }

    fn close(&mut self, index: usize) {
        if let Some(Some(instance)) = self.meshes.instances.get(index) {
            self.meshes.server.instance_set_visible(instance.rid, false);
        }
    }

    fn write(&mut self, index: usize, stream: VertexStream, first_quad: usize, bytes: &[u8]) {
        let Some(instance) = &self.meshes.instances[index] else {
            return;
        };
        let Some(starts) = instance.stream_starts else {
            return;
        };
        let (server, mesh) = (&mut self.meshes.server, instance.mesh_rid);
        let upload = if bytes.len() <= KEPT_QUADS * stream.quad_bytes() {
            refill(&mut self.meshes.uploads[stream as usize], bytes)
        } else {
            &PackedByteArray::from(bytes)
        };
        let start = (starts[stream as usize] + first_quad * stream.quad_bytes()) as i32;
        if stream == VertexStream::Attributes {
            server.mesh_surface_update_attribute_region(mesh, 0, start, upload);
        } else {
            server.mesh_surface_update_vertex_region(mesh, 0, start, upload);
        }
    }

    fn bound(&mut self, index: usize, bounds: Bounds) {
        if let Some(instance) = &self.meshes.instances[index] {
            (self.meshes.server).instance_set_custom_aabb(instance.rid, bounds.into_godot());
        }
    }
}

/// A page's mesh, in an instance with no node. It is made at the page's first use, and kept.
struct PageInstance {
    rid: Rid,
    mesh: Gd<ArrayMesh>,
    mesh_rid: Rid,
    stream_starts: Option<[usize; 3]>,
}

impl PageInstance {
    fn new(quad_count: usize, world: &Gd<World3D>) -> Self {
        let mut mesh = ArrayMesh::new_gd();
        let arrays = mesh_arrays(&MarkMesh::blank(quad_count));
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
        let stream_starts = layout_of(&mesh).stream_starts();
        if stream_starts.is_none() {
            let problem =
                "tyre marks cannot be drawn in this Godot's mesh format. Update the addon";
            report::error(&mesh, problem);
        }
        let mut server = RenderingServer::singleton();
        let rid = server.instance_create2(mesh.get_rid(), world.get_scenario());
        server.instance_geometry_set_cast_shadows_setting(rid, ShadowCastingSetting::OFF);
        // Marks lie under smoke and all else that is transparent, so they are drawn first.
        server.instance_set_pivot_data(rid, -1e5, false);
        Self {
            rid,
            mesh_rid: mesh.get_rid(),
            mesh,
            stream_starts,
        }
    }
}

impl Drop for PageInstance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}

fn layout_of(mesh: &ArrayMesh) -> VertexLayout {
    use ArrayType as A;
    let format = ArrayFormat::from_ord(mesh.surface_get_format(0).ord());
    let (server, count) = (RenderingServer::singleton(), mesh.surface_get_array_len(0));
    let offset =
        |array: A| server.mesh_surface_get_format_offset(format, count, array.ord()) as usize;
    let strides = [
        server.mesh_surface_get_format_vertex_stride(format, count),
        server.mesh_surface_get_format_normal_tangent_stride(format, count),
        server.mesh_surface_get_format_attribute_stride(format, count),
    ];
    VertexLayout {
        offsets: [
            A::VERTEX,
            A::NORMAL,
            A::TANGENT,
            A::COLOR,
            A::TEX_UV,
            A::TEX_UV2,
        ]
        .map(offset),
        strides: strides.map(|stride| stride as usize),
    }
}

fn refill<'a>(array: &'a mut PackedByteArray, bytes: &[u8]) -> &'a PackedByteArray {
    match array.as_mut_slice() {
        room if room.len() == bytes.len() => room.copy_from_slice(bytes),
        _ => *array = bytes.into(),
    }
    array
}

/// What `ArrayMesh.add_surface_from_arrays` takes.
pub fn mesh_arrays(marks: &MarkMesh) -> VarArray {
    let tangents = marks.tangents.iter().flat_map(|tangent| tangent.to_array());
    let colors = (marks.alphas.iter()).map(|&alpha| Color::WHITE.with_alpha(alpha));
    let mut arrays = (&marks.mesh).into_godot();
    let mut set = |kind: ArrayType, array: Variant| arrays.set(kind.to_index(), &array);
    set(
        ArrayType::TANGENT,
        PackedArray::from_iter(tangents).to_variant(),
    );
    set(
        ArrayType::COLOR,
        PackedArray::from_iter(colors).to_variant(),
    );
    set(ArrayType::TEX_UV2, packed(&marks.uv2s).to_variant());
    arrays
}
