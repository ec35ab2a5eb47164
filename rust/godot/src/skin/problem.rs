//! What can keep a sampler from answering, each with its cure.

use std::hash::Hash;
use std::mem::discriminant;

use backroads_base::InvalidValue;
use backroads_skin::SamplingError;

#[derive(Debug, thiserror::Error)]
pub enum SamplerProblem {
    #[error(
        "It works on the main thread only. Call it from there, and keep it out of sub-thread \
        process groups."
    )]
    OtherThread,
    #[error(
        "There is no mesh to sample. Assign `mesh_instance`, or make this node a child of a \
        MeshInstance3D."
    )]
    NoMeshInstance,
    #[error("`mesh_instance` is not in the scene tree. Add it first.")]
    OutsideTree,
    #[error("`mesh_instance` has no mesh. Assign its `mesh`.")]
    NoMesh,
    #[error("`mesh_instance` has no skeleton. Set its `skeleton` to the path of a Skeleton3D.")]
    NoSkeleton,
    #[error("`particles` has no process material. Give it a ParticleProcessMaterial.")]
    NoProcessMaterial,
    #[error(transparent)]
    Sampling(#[from] SamplingError),
    #[error(transparent)]
    Argument(#[from] InvalidValue),
}

impl SamplerProblem {
    /// Problems of one kind are reported once, though the numbers in them change.
    pub fn kind(&self) -> impl Hash + use<> {
        match self {
            Self::Sampling(error) => Ok(discriminant(error)),
            other => Err(discriminant(other)),
        }
    }
}
