//! Joins a mesh to a skeleton's bones, through a skin's binds.

use glam::{Affine3A, DAffine3};

use crate::{MeshSampler, SamplingError, SkinPose};

/// One bind of a skin.
pub struct SkinBind {
    /// Its bone's name, which comes before `bone`. It may be empty.
    pub name: String,
    /// Its bone's index.
    pub bone: i32,
    /// From the mesh's space to the bone's.
    pub pose: Affine3A,
}

/// A mesh, the bones that move it, and room for its pose.
pub struct RiggedMesh {
    sampler: MeshSampler,
    /// The bone and the bind pose of each bind that the mesh uses.
    bones: Vec<(i32, Affine3A)>,
    posed_binds: Vec<Affine3A>,
    shape_weights: Vec<f32>,
}

impl RiggedMesh {
    /// If it [needs a skeleton](Self::needs_skeleton), call [`Self::bind`] before posing it.
    pub fn new(sampler: MeshSampler) -> Self {
        Self {
            bones: Vec::new(),
            posed_binds: Vec::with_capacity(sampler.used_binds().len()),
            shape_weights: Vec::with_capacity(sampler.shape_count()),
            sampler,
        }
    }

    /// Only a mesh that is moved by blend shapes alone does not.
    pub fn needs_skeleton(&self) -> bool {
        !self.sampler.used_binds().is_empty() || self.sampler.shape_count() == 0
    }

    /// Finds the bone of each bind that has weight on a vertex. Other binds are never read.
    pub fn bind(
        &mut self,
        bind_count: i32,
        read_bind: impl Fn(i32) -> SkinBind,
        bone_count: i32,
        bone_named: impl Fn(&str) -> Option<i32>,
    ) -> Result<(), SamplingError> {
        let find = |&bind: &u32| {
            if bind >= bind_count as u32 {
                return Err(SamplingError::NoSuchBind(bind, bind_count));
            }
            let SkinBind { name, bone, pose } = read_bind(bind as i32);
            if !name.is_empty() {
                let bone = bone_named(&name).ok_or(SamplingError::NoSuchName(bind, name))?;
                Ok((bone, pose))
            } else if (0..bone_count).contains(&bone) {
                Ok((bone, pose))
            } else {
                Err(SamplingError::NoSuchBone(bind, bone, bone_count))
            }
        };
        self.bones = self
            .sampler
            .used_binds()
            .iter()
            .map(find)
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The mesh, and its pose from each bone's pose in the skeleton and each blend shape's weight.
    pub fn pose(
        &mut self,
        bone_pose: impl Fn(i32) -> Affine3A,
        shape_weight: impl Fn(i32) -> f32,
        placement: DAffine3,
    ) -> Result<(&mut MeshSampler, SkinPose<'_>), SamplingError> {
        let posed = |&(bone, bind_pose): &(i32, Affine3A)| bone_pose(bone) * bind_pose;
        self.posed_binds.clear();
        self.posed_binds.extend(self.bones.iter().map(posed));
        self.shape_weights.clear();
        (self.shape_weights).extend((0..self.sampler.shape_count() as i32).map(shape_weight));
        let is_finite = placement.is_finite()
            && self.posed_binds.iter().all(Affine3A::is_finite)
            && self.shape_weights.iter().all(|weight| weight.is_finite());
        if !is_finite {
            return Err(SamplingError::NotFinite);
        }
        let pose = SkinPose {
            binds: &self.posed_binds,
            shape_weights: &self.shape_weights,
            placement,
        };
        Ok((&mut self.sampler, pose))
    }
}
