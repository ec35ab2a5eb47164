//! Vertices as the bytes that a GPU reads, laid out as in Godot's saved meshes.

use glam::{Vec3, Vec3A, Vec4, Vec4Swizzles};

/// A tangent's second number stays above zero, so that its sign can still be told.
const LEAST_TANGENT: f32 = 1.0 / 32767.0;

/// The least corner of the box round `positions_m`, and the greatest.
pub fn bounds_m(positions_m: &[Vec3]) -> [Vec3; 2] {
    let (mut least_m, mut greatest_m) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    for position_m in positions_m.iter().copied().map(Vec3A::from) {
        (least_m, greatest_m) = (least_m.min(position_m), greatest_m.max(position_m));
    }
    [least_m.into(), greatest_m.into()]
}

/// Writes 12 bytes for each position, and returns the bytes that are left.
pub fn write_positions<'a>(positions_m: &[Vec3], bytes: &'a mut [u8]) -> &'a mut [u8] {
    let (own, rest) = bytes.split_at_mut(12 * positions_m.len());
    for (slot, position_m) in own.as_chunks_mut::<12>().0.iter_mut().zip(positions_m) {
        write_floats(&position_m.to_array(), slot);
    }
    rest
}

/// Writes each normal with its tangent, as four 16-bit numbers.
pub fn write_frames(normals: &[Vec3], tangents: impl Iterator<Item = Vec4>, bytes: &mut [u8]) {
    let slots = bytes.as_chunks_mut::<8>().0;
    for (slot, (normal, tangent)) in slots.iter_mut().zip(normals.iter().zip(tangents)) {
        let [u, v] = octahedral(*normal);
        let normal = paired(whole_steps(u), whole_steps(v));
        let [u, v] = octahedral(tangent.xyz());
        let v = if v > LEAST_TANGENT { v } else { LEAST_TANGENT };
        let signed_v = 0.5 + (0.5 * v).copysign(tangent.w);
        // Godot reads (0, 65535) as a mark, and (65535, 65535) is the same direction.
        let tangent = match paired(whole_steps(u), whole_steps(signed_v)) {
            0xFFFF_0000 => u32::MAX,
            tangent => tangent,
        };
        *slot = (u64::from(normal) | u64::from(tangent) << 32).to_le_bytes();
    }
}

/// The bytes of each index in a surface with this many vertices.
pub fn index_bytes(vertex_count: usize) -> usize {
    if vertex_count <= 1 << 16 { 2 } else { 4 }
}

/// Writes [`index_bytes`] for each index.
pub fn write_indices(indices: &[u32], vertex_count: usize, bytes: &mut [u8]) {
    if index_bytes(vertex_count) == 4 {
        for (slot, index) in bytes.as_chunks_mut().0.iter_mut().zip(indices) {
            *slot = index.to_le_bytes();
        }
    } else {
        for (slot, &index) in bytes.as_chunks_mut().0.iter_mut().zip(indices) {
            *slot = (index as u16).to_le_bytes();
        }
    }
}

/// Writes 4 bytes for each number.
#[inline(always)]
pub fn write_floats(floats: &[f32], bytes: &mut [u8]) {
    for (slot, float) in bytes.as_chunks_mut().0.iter_mut().zip(floats) {
        *slot = float.to_le_bytes();
    }
}

// These have no branch or checked cast, so that the loops above take four vertices at a time.

/// A direction as a place from 0 to 1 on an unfolded octahedron.
#[inline(always)]
fn octahedral(direction: Vec3) -> [f32; 2] {
    let length = direction.x.abs() + direction.y.abs() + direction.z.abs();
    let (x, y) = (direction.x / length, direction.y / length);
    let fold = |own: f32, other: f32| {
        let lower = (1.0 - other.abs()).copysign(own);
        0.5 + 0.5 * if direction.z >= 0.0 { own } else { lower }
    };
    [fold(x, y), fold(y, x)]
}

/// A share from 0 to 1 in 65,535ths, rounded down.
#[inline(always)]
fn whole_steps(share: f32) -> u32 {
    // From here on a float counts in ones, so its low bits are the nearest whole number.
    const WHOLE: f32 = (1 << 23) as f32;
    let steps = share * 65535.0;
    let nearest = steps + WHOLE;
    (nearest.to_bits() - u32::from(nearest - WHOLE > steps)) & 0xFFFF
}

#[inline(always)]
fn paired(low: u32, high: u32) -> u32 {
    low | high << 16
}
