//! A surface as the bytes that a GPU reads, laid out as in Godot's saved meshes.

use glam::{Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::Surface;

/// A tangent's second number stays above zero, so that its sign can still be told.
const LEAST_TANGENT: f32 = 1.0 / 32767.0;

impl Surface {
    /// The bytes of a vertex in [`Self::write_vertices`].
    pub const VERTEX_BYTES: usize = 20;
    /// The bytes of a vertex in [`Self::write_attributes`].
    pub const ATTRIBUTE_BYTES: usize = 24;

    /// The bytes of an index in [`Self::write_indices`].
    pub fn index_bytes(&self) -> usize {
        if self.mesh.positions_m.len() <= 1 << 16 {
            2
        } else {
            4
        }
    }

    /// The least corner of its box, and the greatest.
    pub fn bounds_m(&self) -> [Vec3; 2] {
        let (mut least_m, mut greatest_m) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for position_m in self.mesh.positions_m.iter().copied().map(Vec3A::from) {
            (least_m, greatest_m) = (least_m.min(position_m), greatest_m.max(position_m));
        }
        [least_m.into(), greatest_m.into()]
    }

    /// Every position, and then every normal with its tangent, each as two 16-bit numbers.
    pub fn write_vertices(&self, bytes: &mut [u8]) {
        let (positions, frames) = bytes.split_at_mut(12 * self.mesh.positions_m.len());
        for (slot, position_m) in positions
            .as_chunks_mut::<12>()
            .0
            .iter_mut()
            .zip(&self.mesh.positions_m)
        {
            write_floats(slot, &position_m.to_array());
        }
        let pairs = self.mesh.normals.iter().zip(&self.tangents);
        for (slot, (&normal, &tangent)) in frames.as_chunks_mut::<8>().0.iter_mut().zip(pairs) {
            let folded = octahedral(normal, tangent.xyz());
            let signed = 0.5 + (0.5 * folded.w.max(LEAST_TANGENT)).copysign(tangent.w);
            let steps = whole_steps(folded.with_w(signed) * 65535.0);
            // Godot reads (0, 65535) as a mark, and (65535, 65535) is the same direction.
            let tangent_x = if steps[2..] == [0, u16::MAX] {
                u16::MAX
            } else {
                steps[2]
            };
            let pair = |low: u16, high: u16| u64::from(low) | u64::from(high) << 16;
            *slot = (pair(steps[0], steps[1]) | pair(tangent_x, steps[3]) << 32).to_le_bytes();
        }
    }

    /// Each vertex's texture coordinates with its layout.
    pub fn write_attributes(&self, bytes: &mut [u8]) {
        let slots = bytes.as_chunks_mut::<{ Self::ATTRIBUTE_BYTES }>().0;
        for (slot, (uv, layout_m)) in slots
            .iter_mut()
            .zip(self.mesh.uvs.iter().zip(&self.layout_m))
        {
            write_floats(&mut slot[..8], &uv.to_array());
            write_floats(&mut slot[8..], &layout_m.to_array());
        }
    }

    /// The corners of each triangle.
    pub fn write_indices(&self, bytes: &mut [u8]) {
        let indices = &self.mesh.indices;
        if self.index_bytes() == 4 {
            for (slot, index) in bytes.as_chunks_mut().0.iter_mut().zip(indices) {
                *slot = index.to_le_bytes();
            }
        } else {
            for (slot, &index) in bytes.as_chunks_mut().0.iter_mut().zip(indices) {
                *slot = (index as u16).to_le_bytes();
            }
        }
    }
}

#[inline(always)]
fn write_floats(bytes: &mut [u8], floats: &[f32]) {
    for (slot, float) in bytes.as_chunks_mut().0.iter_mut().zip(floats) {
        *slot = float.to_le_bytes();
    }
}

/// Rounds down numbers from 0 to 65,535. A cast would check each one's range by itself.
#[inline(always)]
fn whole_steps(steps: Vec4) -> [u16; 4] {
    // From here on a float counts in ones, so its low bits are the nearest whole number.
    const WHOLE: f32 = (1 << 23) as f32;
    let nearest = steps + WHOLE;
    let below = Vec4::select((nearest - WHOLE).cmpgt(steps), nearest - 1.0, nearest);
    below.to_array().map(|step| step.to_bits() as u16)
}

/// Two directions at once, each as a place from 0 to 1 on an unfolded octahedron.
#[inline(always)]
fn octahedral(first: Vec3, second: Vec3) -> Vec4 {
    let flat = Vec4::new(first.x, first.y, second.x, second.y);
    let depth = Vec4::new(first.z, first.z, second.z, second.z);
    let upper = flat / (flat.abs() + flat.abs().yxwz() + depth.abs());
    let lower = (1.0 - upper.abs().yxwz()).copysign(upper);
    Vec4::select(depth.cmpge(Vec4::ZERO), upper, lower) * 0.5 + 0.5
}
