//! Keeps up with a mesh instance: its mesh, skin and skeleton can change at any time, unannounced.

use backroads_skin::{
    BlendMode, MeshError, MeshSampler, RiggedMesh, SamplingError, SkinBind, SkinPose,
};
use glam::{Affine3A, DAffine3};
use godot::classes::mesh::BlendShapeMode;
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D, Skeleton3D, Skin};
use godot::prelude::*;

use super::arrays;
use super::problem::SamplerProblem;
use super::skeleton::{SkeletonPoses, affine};
use crate::support::changes::{Connection, Dirty};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum EditedResource {
    Mesh,
    Skin,
}

/// A mesh as it was read.
struct CachedMesh {
    rigged: Result<RiggedMesh, MeshError>,
    /// The mesh, its surface count and its blend mode. Those two change without a signal.
    version: (InstanceId, i32, BlendMode),
    /// The skin and the skeleton that it is bound to, and the skeleton's count of bone changes.
    binding: Option<((InstanceId, InstanceId, u64), Connection)>,
    _on_edit: Connection,
}

#[derive(Default)]
pub struct MeshSource {
    mesh: Option<CachedMesh>,
    edits: Dirty<EditedResource>,
    skeleton: Option<SkeletonPoses>,
}

impl MeshSource {
    /// Call each frame too, so that a skeleton's modifiers are seen before the first question.
    pub fn follow_skeleton(&mut self, instance: &Gd<MeshInstance3D>) -> Option<Gd<Skeleton3D>> {
        let node = instance.get_node_or_null(&instance.get_skeleton_path());
        let skeleton = node.and_then(|node| node.try_cast::<Skeleton3D>().ok());
        if skeleton.as_ref().map(Gd::instance_id) != self.skeleton.as_ref().map(|it| it.id) {
            self.skeleton = skeleton.as_ref().map(SkeletonPoses::new);
        }
        skeleton
    }

    /// The mesh and its present pose. It is read again only if it has changed.
    pub fn posed(
        &mut self,
        instance: &Gd<MeshInstance3D>,
        placement: DAffine3,
    ) -> Result<(&mut MeshSampler, SkinPose<'_>), SamplerProblem> {
        let mesh = instance.get_mesh().ok_or(SamplerProblem::NoMesh)?;
        let skeleton = self.follow_skeleton(instance);
        let (edited, mode) = (self.edits.take(), blend_mode(&mesh));
        let version = (mesh.instance_id(), mesh.get_surface_count(), mode);
        (self.mesh).take_if(|it| it.version != version || edited.contains(&EditedResource::Mesh));
        let cached = self.mesh.get_or_insert_with(|| CachedMesh {
            rigged: MeshSampler::new(&arrays::read_surfaces(&mesh), mode).map(RiggedMesh::new),
            version,
            binding: None,
            _on_edit: self.edits.watch(&mesh, EditedResource::Mesh),
        });
        (cached.binding).take_if(|_| edited.contains(&EditedResource::Skin));
        let rigged =
            (cached.rigged.as_mut()).map_err(|error| SamplingError::Mesh(error.clone()))?;

        // With no `skin` of its own, an instance's reference holds one made from the rest pose.
        let skin = instance.get_skin_reference().and_then(|it| it.get_skin());
        let shape_weight = |shape| instance.get_blend_shape_value(shape);
        let (Some(skeleton), Some(poses), Some(skin)) = (skeleton, &self.skeleton, skin) else {
            if rigged.needs_skeleton() {
                return Err(SamplerProblem::NoSkeleton);
            }
            return Ok(rigged.pose(|_| Affine3A::IDENTITY, shape_weight, placement)?);
        };
        let version = (skin.instance_id(), poses.id, skeleton.get_version());
        if cached.binding.as_ref().is_none_or(|it| it.0 != version) {
            bind(rigged, &skin, &skeleton)?;
            cached.binding = Some((version, self.edits.watch(&skin, EditedResource::Skin)));
        }
        Ok(rigged.pose(poses.reader(skeleton), shape_weight, placement)?)
    }
}

fn blend_mode(mesh: &Gd<Mesh>) -> BlendMode {
    let array_mesh = mesh.clone().try_cast::<ArrayMesh>();
    match array_mesh.map(|mesh| mesh.get_blend_shape_mode()) {
        Ok(BlendShapeMode::RELATIVE) => BlendMode::Relative,
        _ => BlendMode::Normalized,
    }
}

fn bind(mesh: &mut RiggedMesh, skin: &Skin, skeleton: &Skeleton3D) -> Result<(), SamplingError> {
    let read_bind = |bind| SkinBind {
        name: skin.get_bind_name(bind).to_string(),
        bone: skin.get_bind_bone(bind),
        pose: affine(skin.get_bind_pose(bind)),
    };
    let bone_named = |name: &str| Some(skeleton.find_bone(name)).filter(|&bone| bone >= 0);
    let (bind_count, bone_count) = (skin.get_bind_count(), skeleton.get_bone_count());
    mesh.bind(bind_count, read_bind, bone_count, bone_named)
}
