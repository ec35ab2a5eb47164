//! Linear blend skinning, a batch of vertices at a time.
//!
//! It uses no fused multiply-add, so every instruction set gives the same bits.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{Affine3A, Vec3, Vec3A};

use crate::influences::{Influences, LANES};

/// The X, Y and Z of a batch.
pub(crate) type BatchVectors = [[f32; LANES]; 3];

/// Positions or normals, with what moves them.
pub(crate) struct Skinning<'a> {
    pub level: Level,
    pub influences: &'a Influences,
    /// A matrix for each slot.
    pub palette: &'a [Affine3A],
    pub inputs: &'a [BatchVectors],
    /// Added after the weighted sum, where the weights' rounding cannot scale it.
    pub offset: Vec3,
}

impl Skinning<'_> {
    /// Fills `outputs` from the vertices in `selection`, or else from every vertex. `convert` lets
    /// it write straight into an array of the caller's own vectors: a copy would add a quarter.
    pub fn run<T>(
        &self,
        selection: Option<&[i32]>,
        outputs: &mut [T],
        convert: impl Fn(Vec3) -> T,
    ) {
        let Some(selection) = selection else {
            return dispatch!(self.level, simd => self.run_on_all(simd, outputs, convert));
        };
        for (output, &vertex) in outputs.iter_mut().zip(selection) {
            *output = convert(self.one(vertex as usize));
        }
    }

    #[inline(always)]
    fn run_on_all<S: Simd, T>(&self, simd: S, outputs: &mut [T], convert: impl Fn(Vec3) -> T) {
        let (influences, palette, offset) = (self.influences, self.palette, self.offset);
        for (batch, [x, y, z]) in influences.batches.iter().zip(self.inputs) {
            let x = f32x8::load_array_ref(simd, x);
            let y = f32x8::load_array_ref(simd, y);
            let z = f32x8::load_array_ref(simd, z);
            let mut sums = [f32x8::splat(simd, 0.0); 3];
            for bone in influences.bones_of(batch) {
                let [a, b, c, d] = palette[bone.slot as usize].to_cols_array_2d();
                let weights = f32x8::load_array_ref(simd, &bone.weights);
                for (axis, sum) in sums.iter_mut().enumerate() {
                    *sum += ((x * a[axis] + y * b[axis]) + (z * c[axis] + d[axis])) * weights;
                }
            }
            let x = (sums[0] + offset.x).to_array();
            let y = (sums[1] + offset.y).to_array();
            let z = (sums[2] + offset.z).to_array();
            for (lane, &vertex) in batch.vertices.iter().enumerate() {
                if let Some(output) = outputs.get_mut(vertex as usize) {
                    *output = convert(Vec3::new(x[lane], y[lane], z[lane]));
                }
            }
        }
    }

    /// The same sums in the same order as for its whole batch.
    fn one(&self, vertex: usize) -> Vec3 {
        let place = self.influences.places[vertex] as usize;
        let (batch, lane) = (place / LANES, place % LANES);
        let [x, y, z] = self.inputs[batch].map(|lanes| lanes[lane]);
        let mut sum = Vec3A::ZERO;
        for bone in self.influences.bones_of(&self.influences.batches[batch]) {
            let matrix = self.palette[bone.slot as usize];
            let moved =
                (x * matrix.x_axis + y * matrix.y_axis) + (z * matrix.z_axis + matrix.w_axis);
            sum += moved * bone.weights[lane];
        }
        Vec3::from(sum) + self.offset
    }
}

/// `normalize_or_zero`, but with the processor's own square root, where glam would call `libm`.
#[inline]
pub(crate) fn unit(vector: Vec3) -> Vec3 {
    let scale = vector.length_squared().sqrt().recip();
    if scale.is_finite() && scale > 0.0 {
        vector * scale
    } else {
        Vec3::ZERO
    }
}
