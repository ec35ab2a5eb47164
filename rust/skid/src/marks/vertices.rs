//! Quads as the bytes of a renderer's buffers. Each writer replaces what `bytes` held.

use backroads_base::streams;
use glam::DVec3;

use super::MarkQuad;
use super::fade::FadeClock;

/// A part of a page's mesh, with four vertices to a quad. Numbers are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexStream {
    /// Three floats from the page's anchor. A quad that is not in use is all zeros.
    Positions,
    /// The normal and the tangent, each as two octahedral 16-bit numbers.
    Frames,
    /// Four bytes of colour, two floats of UV, and two of UV2, whose first is the smear.
    Attributes,
}

impl VertexStream {
    /// The size of one quad.
    pub const fn quad_bytes(self) -> usize {
        4 * match self {
            Self::Positions => 12,
            Self::Frames => 8,
            Self::Attributes => 20,
        }
    }
}

/// Where a renderer says that it keeps each part of a page's first vertex, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct VertexLayout {
    /// The position, the normal and the tangent in one buffer; the colour, UV and UV2 in another.
    pub offsets: [usize; 6],
    /// From one vertex to the next, in each [`VertexStream`].
    pub strides: [usize; 3],
}

impl VertexLayout {
    /// Where each [`VertexStream`] starts in its buffer, unless the renderer packs them otherwise.
    pub fn stream_starts(&self) -> Option<[usize; 3]> {
        use VertexStream::*;
        let [position, normal, tangent, color, uv, uv2] = self.offsets;
        let strides = [Positions, Frames, Attributes].map(|stream| stream.quad_bytes() / 4);
        let fits =
            self.strides == strides && [tangent, uv, uv2] == [normal + 4, color + 4, color + 12];
        fits.then_some([position, normal, color])
    }
}

pub(super) fn blanks(count: usize, bytes: &mut Vec<u8>) {
    bytes.clear();
    bytes.resize(count * VertexStream::Positions.quad_bytes(), 0);
}

pub(super) fn positions(quads: &[MarkQuad], anchor_m: DVec3, bytes: &mut Vec<u8>) {
    bytes.clear();
    for corner_m in quads.iter().flat_map(MarkQuad::corners_m) {
        let position_m = (corner_m - anchor_m).as_vec3().to_array();
        bytes.extend_from_slice(position_m.map(f32::to_le_bytes).as_flattened());
    }
}

pub(super) fn frames(quads: &[MarkQuad], bytes: &mut Vec<u8>) {
    bytes.clear();
    for edge in quads.iter().flat_map(|quad| &quad.edges) {
        let frame = streams::frame(edge.normal.to_array(), edge.tangent().to_array());
        bytes.extend_from_slice([frame; 2].as_flattened());
    }
}

pub(super) fn attributes(quads: &[MarkQuad], age: &FadeClock, bytes: &mut Vec<u8>) {
    const QUAD_BYTES: usize = VertexStream::Attributes.quad_bytes();
    bytes.resize(quads.len() * QUAD_BYTES, 0);
    for (slot, quad) in bytes.as_chunks_mut::<QUAD_BYTES>().0.iter_mut().zip(quads) {
        let opacity = age.opacity(quad);
        for (corner, slot) in slot.as_chunks_mut::<20>().0.iter_mut().enumerate() {
            let (edge, u) = (&quad.edges[corner / 2], (corner % 2) as f32);
            let alpha = (edge.alpha * opacity * 255.0 + 0.5) as u8;
            slot[..4].copy_from_slice(&[255, 255, 255, alpha]);
            streams::write_floats(&[u, edge.v, edge.smear, 0.0], &mut slot[4..]);
        }
    }
}
