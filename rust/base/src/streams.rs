//! Vertices as the bytes that a GPU reads, laid out as in Godot's saved meshes.

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec3A, Vec4};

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
pub fn write_frames(normals: &[Vec3], tangents: &[Vec4], bytes: &mut [u8]) {
    let frames = normals.iter().zip(tangents);
    dispatch!(Level::new(), _simd => {
        for (slot, (normal, tangent)) in bytes.as_chunks_mut().0.iter_mut().zip(frames) {
            *slot = frame(normal.to_array(), *tangent.as_ref());
        }
    });
}

/// [`write_frames`] for a height field, whose U runs along X.
pub fn write_ground_frames(normals: &[Vec3], bytes: &mut [u8]) {
    dispatch!(Level::new(), _simd => {
        for (slot, up) in bytes.as_chunks_mut().0.iter_mut().zip(normals) {
            // Packing keeps only the tangent's direction.
            *slot = frame(up.to_array(), [up.y, -up.x, 0.0, 1.0]);
        }
    });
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

/// One normal with its tangent. No step branches or casts, so that a loop over it vectorises.
#[inline(always)]
pub fn frame(normal: [f32; 3], [x, y, z, side]: [f32; 4]) -> [u8; 8] {
    let [u, v] = octahedral([x, y, z]);
    let v = if v > LEAST_TANGENT { v } else { LEAST_TANGENT };
    // Godot reads (0, 65535) as a mark, and (65535, 65535) is the same direction.
    let tangent = match whole_steps([u, 0.5 + (0.5 * v).copysign(side)]) {
        0xFFFF_0000 => u32::MAX,
        tangent => tangent,
    };
    (u64::from(whole_steps(octahedral(normal))) | u64::from(tangent) << 32).to_le_bytes()
}

/// A direction as a place from 0 to 1 on an unfolded octahedron.
#[inline(always)]
fn octahedral([x, y, z]: [f32; 3]) -> [f32; 2] {
    let sum = x.abs() + y.abs() + z.abs();
    let (x, y) = (x / sum, y / sum);
    let lower = ((1.0 - y.abs()).copysign(x), (1.0 - x.abs()).copysign(y));
    let (x, y) = if z >= 0.0 { (x, y) } else { lower };
    [0.5 + 0.5 * x, 0.5 + 0.5 * y]
}

/// Two shares from 0 to 1 in 65,535ths, rounded down.
#[inline(always)]
fn whole_steps([low, high]: [f32; 2]) -> u32 {
    // From here on a float counts in ones, so its low bits are the number.
    const WHOLE: f32 = (1 << 23) as f32;
    let whole = |share: f32| {
        let nearest = share * 65535.0 + WHOLE;
        let is_over = nearest - WHOLE > share * 65535.0;
        nearest.to_bits().wrapping_sub(is_over.into()) & 0xFFFF
    };
    whole(low) | whole(high) << 16
}
