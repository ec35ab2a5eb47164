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
        let mut shares = octahedral(*normal, tangent.xyz());
        let v = if shares.w > LEAST_TANGENT {
            shares.w
        } else {
            LEAST_TANGENT
        };
        shares = shares.with_w(0.5 + (0.5 * v).copysign(tangent.w));
        let [normal_u, normal_v, u, v] = whole_steps(shares);
        // Godot reads (0, 65535) as a mark, and (65535, 65535) is the same direction.
        let tangent = match u | v << 16 {
            0xFFFF_0000 => u32::MAX,
            tangent => tangent,
        };
        *slot = (u64::from(normal_u | normal_v << 16) | u64::from(tangent) << 32).to_le_bytes();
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

/// Two directions as places from 0 to 1 on an unfolded octahedron, in one register.
#[inline(always)]
fn octahedral(first: Vec3, second: Vec3) -> Vec4 {
    let own = Vec4::new(first.x, first.y, second.x, second.y);
    let z = Vec4::new(first.z, first.z, second.z, second.z);
    let own = own / (own.abs() + own.yxwz().abs() + z.abs());
    let lower = (1.0 - own.yxwz().abs()).copysign(own);
    0.5 + 0.5 * Vec4::select(z.cmpge(Vec4::ZERO), own, lower)
}

/// Shares from 0 to 1 in 65,535ths, rounded down.
#[inline(always)]
fn whole_steps(shares: Vec4) -> [u32; 4] {
    // From here on a float counts in ones, so its low bits are the nearest whole number.
    const WHOLE: f32 = (1 << 23) as f32;
    let steps = shares * 65535.0;
    let nearest = steps + WHOLE;
    let whole = Vec4::select((nearest - WHOLE).cmpgt(steps), nearest - 1.0, nearest);
    whole.to_array().map(|it| it.to_bits() & 0xFFFF)
}
