//! Quads as the bytes of a renderer's buffers. Each writer replaces what `bytes` held.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::Quad;
use super::fade::Age;

/// A part of a page's mesh, with four vertices to a quad. Numbers are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    /// Three floats from the page's anchor. A quad that is not in use is all zeros.
    Positions,
    /// The normal and the tangent, each as two octahedral 16-bit numbers.
    Frames,
    /// Four bytes of colour, two floats of UV, and two of UV2, whose first is the smear.
    Attributes,
}

impl Buffer {
    /// The size of one quad.
    pub const fn quad_bytes(self) -> usize {
        4 * match self {
            Self::Positions => 12,
            Self::Frames => 8,
            Self::Attributes => 20,
        }
    }
}

pub(super) fn blanks(count: usize, bytes: &mut Vec<u8>) {
    bytes.clear();
    bytes.resize(count * Buffer::Positions.quad_bytes(), 0);
}

pub(super) fn positions(quads: &[Quad], anchor_m: DVec3, bytes: &mut Vec<u8>) {
    bytes.clear();
    for corner_m in quads.iter().flat_map(Quad::corners_m) {
        let position_m = (corner_m - anchor_m).as_vec3().to_array();
        bytes.extend_from_slice(position_m.map(f32::to_le_bytes).as_flattened());
    }
}

pub(super) fn frames(quads: &[Quad], bytes: &mut Vec<u8>) {
    bytes.clear();
    for edge in quads.iter().flat_map(|quad| &quad.edges) {
        let normal = octahedral(edge.normal);
        let tangent = octahedral(edge.half_span_m.normalize_or(Vec3::X));
        // The upper half of the last number's range stands for a positive binormal.
        let last = 0.5 + 0.5 * tangent.y.max(1e-4);
        let frame = [normal.x, normal.y, tangent.x, last];
        let frame = frame.map(|share| ((share * 65535.0) as u16).to_le_bytes());
        bytes.extend_from_slice([frame; 2].as_flattened().as_flattened());
    }
}

pub(super) fn attributes(quads: &[Quad], age: &Age, bytes: &mut Vec<u8>) {
    bytes.clear();
    for quad in quads {
        let opacity = age.opacity(quad);
        for edge in &quad.edges {
            let color = [255, 255, 255, (edge.alpha * opacity * 255.0 + 0.5) as u8];
            let [v, smear] = [edge.v, edge.smear].map(f32::to_le_bytes);
            let ends = [0.0, 1.0].map(|u| [color, f32::to_le_bytes(u), v, smear, [0; 4]]);
            bytes.extend_from_slice(ends.as_flattened().as_flattened());
        }
    }
}

/// A direction as a point of the unit square.
fn octahedral(direction: Vec3) -> Vec2 {
    let on_faces = direction / direction.abs().element_sum();
    let unfolded = if on_faces.z >= 0.0 {
        on_faces.xy()
    } else {
        (1.0 - on_faces.yx().abs()).copysign(on_faces.xy())
    };
    0.5 * unfolded + 0.5
}
