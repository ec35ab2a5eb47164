//! Marks as plain mesh arrays.

use backroads_base::MeshData;
use glam::{Vec2, Vec3, Vec4};

use super::{MarkEdge, MarkQuad};

/// Separate quads, four vertices to each. Each array has an entry for each vertex.
#[derive(Default)]
pub struct MarkMesh {
    /// Positions, normals, UVs and indices.
    pub mesh: MeshData,
    /// Across the mark.
    pub tangents: Vec<Vec4>,
    /// The intensity, with the fade.
    pub alphas: Vec<f32>,
    /// The smear, and zero.
    pub uv2s: Vec<Vec2>,
}

impl MarkMesh {
    /// A page's mesh before anything is written to it: quads with no size.
    pub fn blank(quad_count: usize) -> Self {
        let edge = MarkEdge {
            normal: Vec3::Y,
            ..MarkEdge::default()
        };
        Self::of(std::iter::repeat_n([edge; 2], quad_count))
    }

    pub(super) fn of(quads: impl Iterator<Item = [MarkEdge; 2]>) -> Self {
        let mut this = Self::default();
        for edges in quads {
            let first = this.alphas.len() as u32;
            (this.mesh.indices).extend(MarkQuad::INDICES.map(|corner| first + corner));
            edges.iter().for_each(|edge| this.push(edge));
        }
        this
    }

    fn push(&mut self, edge: &MarkEdge) {
        for (u, end_m) in [0.0, 1.0].into_iter().zip(edge.ends_m()) {
            self.mesh.positions_m.push(end_m.as_vec3());
            self.mesh.normals.push(edge.normal);
            self.mesh.uvs.push(Vec2::new(u, edge.v));
            self.tangents.push(edge.tangent());
            self.alphas.push(edge.alpha);
            self.uv2s.push(Vec2::new(edge.smear, 0.0));
        }
    }
}
