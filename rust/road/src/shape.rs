//! What is built along a path.

use glam::DAffine3;

use crate::algorithm::{corner, custom_script, custom_vertices, rail, slab, tube};
use crate::section::CrossSection;
use crate::sweep::{beds, sweep};
use crate::{
    Algorithm, Bed, MeshPiece, RoadMesh, RoadSettings, ShapeWarning, Stretch, SubMesh, UvLayout,
};

/// A cross-section to sweep, or the whole mesh of an algorithm that sweeps none.
#[derive(Debug, PartialEq)]
pub struct RoadShape(ShapeKind);

#[derive(Debug, PartialEq)]
enum ShapeKind {
    Swept(CrossSection, UvLayout),
    Fixed(MeshPiece),
}

impl RoadShape {
    pub(crate) fn new(
        settings: &RoadSettings,
        sub_meshes: &[SubMesh],
        warnings: &mut Vec<ShapeWarning>,
    ) -> Self {
        let mut section = match settings.algorithm {
            Algorithm::Road | Algorithm::WoodBoard => slab::section(settings, warnings),
            Algorithm::Rail => rail::section(settings, warnings),
            Algorithm::Tube => tube::section(settings, warnings),
            Algorithm::CustomVertices => custom_vertices::section(&settings.groups, warnings),
            Algorithm::Corner => return Self(ShapeKind::Fixed(corner::piece(settings, warnings))),
            Algorithm::CustomScript => {
                return Self(ShapeKind::Fixed(custom_script::piece(sub_meshes)));
            }
        };
        if !settings.create_cap {
            section.cap.clear();
        }
        Self(ShapeKind::Swept(section, settings.uv))
    }

    /// Builds one stretch of the path that goes with this shape.
    pub fn build(&self, stretch: &Stretch) -> RoadMesh {
        match &self.0 {
            ShapeKind::Swept(section, uv) if !section.strips.is_empty() => {
                sweep(stretch, section, uv)
            }
            ShapeKind::Fixed(piece) if !piece.surfaces.is_empty() => RoadMesh {
                pieces: vec![piece.clone()],
                warnings: Vec::new(),
            },
            _ => RoadMesh::default(),
        }
    }

    pub(crate) fn beds(&self, stretch: &Stretch, pose: DAffine3, is_slab: bool) -> Vec<Bed> {
        match &self.0 {
            ShapeKind::Swept(section, _) if !section.strips.is_empty() => {
                beds(stretch, section, pose, is_slab)
            }
            ShapeKind::Fixed(piece) if piece.triangles().next().is_some() => {
                vec![Bed::under(piece, pose, is_slab)]
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn section(&self) -> Option<&CrossSection> {
        match &self.0 {
            ShapeKind::Swept(section, _) => Some(section),
            ShapeKind::Fixed(_) => None,
        }
    }
}
