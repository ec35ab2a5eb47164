//! What is built along a path.

use glam::DAffine3;

use crate::algorithm::{corner, custom_script, custom_vertices, rail, slab, tube};
use crate::section::Section;
use crate::sweep::{beds, sweep};
use crate::{Algorithm, Bed, Piece, Settings, Solid, Stretch, SubMesh, UvLayout, Warning};

/// A cross-section to sweep, or the whole mesh of an algorithm that sweeps none.
#[derive(Debug, PartialEq)]
pub struct Shape(Form);

#[derive(Debug, PartialEq)]
enum Form {
    Swept(Section, UvLayout),
    Fixed(Piece),
}

impl Shape {
    pub(crate) fn new(
        settings: &Settings,
        sub_meshes: &[SubMesh],
        warnings: &mut Vec<Warning>,
    ) -> Self {
        let mut section = match settings.algorithm {
            Algorithm::Road | Algorithm::WoodBoard => slab::section(settings, warnings),
            Algorithm::Rail => rail::section(settings, warnings),
            Algorithm::Tube => tube::section(settings, warnings),
            Algorithm::CustomVertices => custom_vertices::section(&settings.groups, warnings),
            Algorithm::Corner => return Self(Form::Fixed(corner::piece(settings, warnings))),
            Algorithm::CustomScript => return Self(Form::Fixed(custom_script::piece(sub_meshes))),
        };
        if !settings.create_cap {
            section.cap.clear();
        }
        Self(Form::Swept(section, settings.uv))
    }

    /// Builds one stretch of the path that goes with this shape.
    pub fn build(&self, stretch: &Stretch) -> Solid {
        match &self.0 {
            Form::Swept(section, uv) if !section.strips.is_empty() => sweep(stretch, section, uv),
            Form::Fixed(piece) if !piece.surfaces.is_empty() => Solid {
                pieces: vec![piece.clone()],
                warnings: Vec::new(),
            },
            _ => Solid::default(),
        }
    }

    pub(crate) fn beds(&self, stretch: &Stretch, pose: DAffine3, is_slab: bool) -> Vec<Bed> {
        match &self.0 {
            Form::Swept(section, _) if !section.strips.is_empty() => {
                beds(stretch, section, pose, is_slab)
            }
            Form::Fixed(piece) if piece.triangles().next().is_some() => {
                vec![Bed::under(piece, pose, is_slab)]
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn section(&self) -> Option<&Section> {
        match &self.0 {
            Form::Swept(section, _) => Some(section),
            Form::Fixed(_) => None,
        }
    }
}
