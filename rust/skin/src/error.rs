//! Why a mesh cannot be sampled.

use crate::MeshError;

/// A fault in a mesh, its skin or its pose, or a request for a part that the mesh does not have.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SamplingError {
    /// Its arrays do not fit together.
    #[error("The mesh cannot be read: {0}. Build or import it again.")]
    Mesh(#[from] MeshError),
    /// The bind that a vertex uses, and the number of binds.
    #[error(
        "The mesh's bone index {0} is out of range: its skin has {1} binds. \
        Assign the `skin` that the mesh was made for."
    )]
    NoSuchBind(u32, i32),
    /// The bind, its bone, and the number of bones.
    #[error(
        "The bone index {1} of the skin's bind {0} is out of range: the skeleton has {2} bones. \
        Use the skeleton that the skin was made for."
    )]
    NoSuchBone(u32, i32, i32),
    /// The bind, and its name.
    #[error(
        "The skeleton has no bone \"{1}\", which the skin's bind {0} names. \
        Rename the bone or the bind."
    )]
    NoSuchName(u32, String),
    /// The pose holds a NaN or an infinity.
    #[error(
        "A bone's pose, a blend shape's value or the mesh's transform is not finite. \
        Check what animates it."
    )]
    NotFinite,
    /// The index, and the number of vertices.
    #[error("vertex index {0} is out of range: the mesh has {1} vertices")]
    Vertex(i32, usize),
    /// The index, and the number of surfaces.
    #[error("surface index {0} is out of range: the mesh has {1} surfaces")]
    Surface(i64, usize),
    /// Points or lines alone.
    #[error("there are no triangles to put points on")]
    NoTriangles,
}
