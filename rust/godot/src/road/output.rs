//! The nodes that draw one piece of a road or junction and collide as it, and where they go.

use std::rc::Rc;

use backroads_base::streams;
use backroads_road::{MeshPiece, MeshSurface, PoseTracker, RoadPart};
use backroads_terrain::earthworks::SlopeProfile;
use glam::DVec3;
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat};
use godot::classes::{ArrayMesh, ConcavePolygonShape3D, Material, MeshInstance3D, StaticBody3D};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::materials::RoadMaterials;
use crate::compat::saved_surface::{Indices, SavedSurface, set_surfaces, stream};
use crate::convert::{IntoCore, packed};
use crate::support::generated::{AnchorSpace, Generated};
use crate::surface::SURFACE_METADATA;
use crate::world;

/// How a road is drawn, collides and stands on the ground.
#[derive(Clone, PartialEq)]
pub struct OutputSettings {
    pub materials: Rc<RoadMaterials>,
    pub collision: Option<RoadCollision>,
    pub terrain: Option<InstanceId>,
    /// Its sight is the draw distance.
    pub slopes: SlopeProfile,
}

impl OutputSettings {
    /// A node that draws `piece`: `spare`, or else a new one.
    pub fn draw(&self, piece: &MeshPiece, spare: Option<Gd<Node3D>>) -> Gd<MeshInstance3D> {
        let mut instance = spare.map_or_else(MeshInstance3D::new_alloc, Gd::cast);
        instance.set_mesh(&mesh(piece, &self.materials));
        // It is drawn while any of it may be near enough, and Godot measures to its middle.
        let end_m = self.slopes.sight_m as f32 + instance.get_aabb().size.length() / 2.0;
        instance.set_visibility_range_end(if end_m.is_finite() { end_m } else { 0.0 });
        instance
    }
}

/// Where generated nodes go.
pub struct OutputParent {
    pub node: Gd<Node3D>,
    space: AnchorSpace,
}

impl OutputParent {
    pub fn new(node: &Gd<Node3D>, space: AnchorSpace) -> Self {
        let node = node.clone();
        Self { node, space }
    }

    pub fn attach(&mut self, node: Gd<impl Inherits<Node3D>>, anchor_m: DVec3) -> Generated {
        Generated::attach(&mut self.node, node.upcast(), anchor_m, self.space)
    }

    /// Attaches a body for each kind of ground in `piece`, or with no `collision`, none.
    pub fn attach_bodies(
        &mut self,
        piece: &MeshPiece,
        collision: Option<&RoadCollision>,
    ) -> Vec<Generated> {
        let bodies = collision.into_iter().flat_map(|it| it.bodies(piece));
        (bodies.map(|body| self.attach(body, piece.anchor_m))).collect()
    }
}

/// All that decides a road's bodies, but for their shape.
#[derive(Clone, PartialEq)]
pub struct RoadCollision {
    pub layer: u32,
    pub mask: u32,
    pub surface: Variant,
    pub shoulder_surface: Variant,
}

impl RoadCollision {
    fn bodies(&self, piece: &MeshPiece) -> Vec<Gd<StaticBody3D>> {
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
        let grounds = grounds.iter();
        (grounds.map(|(label, corners_m)| self.body(&packed(corners_m), label))).collect()
    }

    fn body(&self, faces: &PackedVector3Array, label: &Variant) -> Gd<StaticBody3D> {
        let mut shape = ConcavePolygonShape3D::new_gd();
        shape.set_faces(faces);
        let mut body = StaticBody3D::new_alloc();
        body.set_collision_layer(self.layer);
        body.set_collision_mask(self.mask);
        body.set_meta(SURFACE_METADATA, label);
        // A `CollisionShape3D` would double the time that Godot takes to build the shape.
        let shape_owner = body.clone().create_shape_owner(&body);
        body.shape_owner_add_shape(shape_owner, &shape);
        body
    }
}

/// Has `pose` catch up with `node` and the origin. Returns whether either had moved.
pub fn follow(pose: &mut PoseTracker, node: &Node3D) -> bool {
    let transform = match node.is_inside_tree() {
        true => node.get_global_transform(),
        false => node.get_transform(),
    };
    pose.follow(transform.into_core(), world::origin_m(node))
}

/// The surface that the user has given `node` as metadata, which takes the place of a built-in one.
pub fn custom_surface(node: &Node3D) -> Option<Variant> {
    (node.has_meta(SURFACE_METADATA)).then(|| node.get_meta(SURFACE_METADATA))
}

/// A surface for each of the piece's parts.
pub fn mesh(piece: &MeshPiece, materials: &RoadMaterials) -> Gd<ArrayMesh> {
    let saved = |surface: &MeshSurface| saved_form(surface, &materials.of(surface.part));
    let mut mesh = ArrayMesh::new_gd();
    set_surfaces(&mut mesh, piece.surfaces.iter().map(saved));
    mesh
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
