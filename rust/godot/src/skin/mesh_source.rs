//! Keeps up with a mesh instance: its mesh, skin and skeleton can change at any time, unannounced.

use backroads_skin::{BlendMode, MeshError, MeshSampler, SkinPose};
use glam::{Affine3A, DAffine3};
use godot::classes::mesh::BlendShapeMode;
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D, Skeleton3D};
use godot::prelude::*;

use super::arrays;
use super::hook::Watch;
use super::problem::SamplerProblem;
use super::skeleton::{Binds, SkeletonWatch};

/// A mesh as it was read.
struct CachedMesh {
    sampler: Result<MeshSampler, MeshError>,
    binds: Option<Binds>,
    mesh: Watch,
    outline: Outline,
}

/// What can change in a mesh without its `changed` signal.
#[derive(PartialEq)]
struct Outline {
    surface_count: i32,
    mode: BlendMode,
}

impl Outline {
    fn of(mesh: &Gd<Mesh>) -> Self {
        let array_mesh = mesh.clone().try_cast::<ArrayMesh>();
        Self {
            surface_count: mesh.get_surface_count(),
            mode: match array_mesh.map(|mesh| mesh.get_blend_shape_mode()) {
                Ok(BlendShapeMode::RELATIVE) => BlendMode::Relative,
                _ => BlendMode::Normalized,
            },
        }
    }
}

#[derive(Default)]
pub struct MeshSource {
    reading: Option<CachedMesh>,
    skeleton: Option<SkeletonWatch>,
    posed_binds: Vec<Affine3A>,
    shape_weights: Vec<f32>,
}

impl MeshSource {
    /// Call each frame too, so that a skeleton's modifiers are seen before the first question.
    pub fn follow_skeleton(&mut self, instance: &Gd<MeshInstance3D>) -> Option<Gd<Skeleton3D>> {
        let node = instance.get_node_or_null(&instance.get_skeleton_path());
        let skeleton = node.and_then(|node| node.try_cast::<Skeleton3D>().ok());
        if skeleton.as_ref().map(Gd::instance_id) != self.skeleton.as_ref().map(|watch| watch.id) {
            self.skeleton = skeleton.as_ref().map(SkeletonWatch::new);
        }
        skeleton
    }

    /// The mesh and its present pose, in its own space.
    pub fn posed(
        &mut self,
        instance: &Gd<MeshInstance3D>,
    ) -> Result<(&mut MeshSampler, SkinPose<'_>), SamplerProblem> {
        let mesh = instance.get_mesh().ok_or(SamplerProblem::NoMesh)?;
        let skeleton = self.follow_skeleton(instance);
        let reading = read(&mut self.reading, mesh);
        let sampler = reading.sampler.as_mut();
        let sampler = sampler.map_err(|error| SamplerProblem::Mesh(error.clone()))?;

        // With no `skin` of its own, an instance's reference holds one made from the rest pose.
        let skin = instance
            .get_skin_reference()
            .and_then(|link| link.get_skin());
        self.posed_binds.clear();
        if let (Some(skeleton), Some(watch), Some(skin)) = (skeleton, &self.skeleton, skin) {
            let binds = match reading.binds.take() {
                Some(binds) if binds.still_hold(&skin, &skeleton) => binds,
                _ => Binds::new(sampler.used_binds(), &skin, &skeleton)?,
            };
            watch.pose(
                &skeleton,
                reading.binds.insert(binds),
                &mut self.posed_binds,
            );
        } else if !sampler.used_binds().is_empty() || sampler.shape_count() == 0 {
            return Err(SamplerProblem::NoSkeleton);
        }

        let shapes = 0..sampler.shape_count() as i32;
        self.shape_weights.clear();
        (self.shape_weights).extend(shapes.map(|shape| instance.get_blend_shape_value(shape)));
        let is_finite = self.posed_binds.iter().all(Affine3A::is_finite)
            && self.shape_weights.iter().all(|weight| weight.is_finite());
        let pose = SkinPose {
            binds: &self.posed_binds,
            shape_weights: &self.shape_weights,
            placement: DAffine3::IDENTITY,
        };
        is_finite
            .then_some((sampler, pose))
            .ok_or(SamplerProblem::NotFinite)
    }
}

/// Reads `mesh` only if it is not the one in `last`, unedited.
fn read(last: &mut Option<CachedMesh>, mesh: Gd<Mesh>) -> &mut CachedMesh {
    let outline = Outline::of(&mesh);
    last.take_if(|last| !last.mesh.still_holds(mesh.instance_id()) || last.outline != outline);
    last.get_or_insert_with(|| CachedMesh {
        sampler: MeshSampler::new(&arrays::read_surfaces(&mesh), outline.mode),
        binds: None,
        mesh: Watch::new(&mesh.upcast()),
        outline,
    })
}
