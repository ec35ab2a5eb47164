//! What can keep a sampler from answering, each with its cure.

use std::fmt::{self, Display};

use backroads_base::InvalidValue;
use backroads_skin::{MeshError, SelectionError};

#[derive(Clone, Debug)]
pub enum SamplerProblem {
    OtherThread,
    NoMeshInstance,
    OutsideTree,
    NoMesh,
    NoSkeleton,
    Mesh(MeshError),
    NoSuchBind {
        bind: u32,
        bind_count: i32,
    },
    NoSuchBone {
        bind: u32,
        bone: i32,
        bone_count: i32,
    },
    NoSuchName {
        bind: u32,
        name: String,
    },
    NotFinite,
    Selection(SelectionError),
    Argument(InvalidValue),
    NoProcessMaterial,
}

impl SamplerProblem {
    /// Problems of one kind are reported once, though the numbers in them change.
    pub fn is_like(&self, other: &Self) -> bool {
        use std::mem::discriminant;
        match (self, other) {
            (Self::Selection(a), Self::Selection(b)) => discriminant(a) == discriminant(b),
            _ => discriminant(self) == discriminant(other),
        }
    }
}

impl From<SelectionError> for SamplerProblem {
    fn from(error: SelectionError) -> Self {
        Self::Selection(error)
    }
}

impl Display for SamplerProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OtherThread => f.write_str(
                "It works on the main thread only. Call it from there, and keep it out of sub-thread process groups.",
            ),
            Self::NoMeshInstance => f.write_str(
                "There is no mesh to sample. Assign `mesh_instance`, or make this node a child of a MeshInstance3D.",
            ),
            Self::OutsideTree => f.write_str("`mesh_instance` is not in the scene tree. Add it first."),
            Self::NoMesh => f.write_str("`mesh_instance` has no mesh. Assign its `mesh`."),
            Self::NoSkeleton => f.write_str(
                "`mesh_instance` has no skeleton. Set its `skeleton` to the path of a Skeleton3D.",
            ),
            Self::Mesh(error) => write!(f, "The mesh cannot be read: {error}. Build or import it again."),
            Self::NoSuchBind { bind, bind_count } => write!(
                f,
                "The mesh's bone index {bind} is out of range: its skin has {bind_count} binds. Assign the `skin` that the mesh was made for."
            ),
            Self::NoSuchBone { bind, bone, bone_count } => write!(
                f,
                "The bone index {bone} of the skin's bind {bind} is out of range: the skeleton has {bone_count} bones. Use the skeleton that the skin was made for."
            ),
            Self::NoSuchName { bind, name } => write!(
                f,
                "The skeleton has no bone \"{name}\", which the skin's bind {bind} names. Rename the bone or the bind."
            ),
            Self::NotFinite => f.write_str(
                "A bone's pose, a blend shape's value or the mesh's transform is not finite. Check what animates it.",
            ),
            Self::Selection(error) => error.fmt(f),
            Self::Argument(error) => error.fmt(f),
            Self::NoProcessMaterial => f.write_str(
                "`particles` has no process material. Give it a ParticleProcessMaterial.",
            ),
        }
    }
}
