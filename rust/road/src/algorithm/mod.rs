//! The seven algorithms.

pub(crate) mod corner;
pub(crate) mod custom_script;
pub(crate) mod custom_vertices;
pub(crate) mod rail;
pub(crate) mod slab;
pub(crate) mod tube;

pub use corner::Edge;
pub use custom_script::{SubMesh, SubMeshError};
pub use custom_vertices::VertexGroup;

/// A kind of road.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Algorithm {
    /// A slab that tapers, with a hollow or crowned top.
    #[default]
    Road,
    /// A square tile where roads meet.
    Corner,
    /// A flat slab of one width.
    WoodBoard,
    /// Round bars.
    Rail,
    /// A pipe, or a slice of one.
    Tube,
    /// The user's own outlines.
    CustomVertices,
    /// The user's own mesh.
    CustomScript,
}

impl Algorithm {
    /// All of them, in order.
    pub const ALL: [Self; 7] = [
        Self::Road,
        Self::Corner,
        Self::WoodBoard,
        Self::Rail,
        Self::Tube,
        Self::CustomVertices,
        Self::CustomScript,
    ];

    /// Whether it sweeps a section along a course or way points.
    pub fn is_swept(self) -> bool {
        !matches!(self, Self::Corner | Self::CustomScript)
    }

    /// Whether a ring's scale is its width in metres, and not a factor on its section.
    pub fn is_slab(self) -> bool {
        matches!(self, Self::Road | Self::WoodBoard)
    }
}
