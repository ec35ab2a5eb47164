//! Linear blend skinning, a vertex at a time with two columns in each register.
//!
//! It uses no fused multiply-add, so every instruction set gives the same bits.

use fearless_simd::{Level, dispatch, f32x4, f32x8, prelude::*};
use glam::{Affine3A, Vec3};

use crate::influences::{Four, Influences};

/// An affine transform's columns, padded to four numbers each.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Matrix {
    x_and_y: [f32; 8],
    z_and_translation: [f32; 8],
}

impl From<Affine3A> for Matrix {
    fn from(transform: Affine3A) -> Self {
        let [x, y, z, w] = transform.to_cols_array_2d();
        Self {
            x_and_y: [x[0], x[1], x[2], 0.0, y[0], y[1], y[2], 0.0],
            z_and_translation: [z[0], z[1], z[2], 0.0, w[0], w[1], w[2], 0.0],
        }
    }
}

/// Positions or normals, with what moves them.
pub(crate) struct Skinning<'a> {
    pub influences: &'a Influences,
    /// A matrix for each slot.
    pub palette: &'a [Matrix],
    pub inputs: &'a [Vec3],
    /// Added after the weighted sum, where the weights' rounding cannot scale it.
    pub offset: Vec3,
}

impl Skinning<'_> {
    /// Fills `outputs` from the vertices in `selection`, or else from every vertex.
    pub fn run(&self, level: Level, selection: Option<&[i32]>, outputs: &mut [Vec3]) {
        dispatch!(level, simd => match self.influences.second.is_empty() {
            true => self.run_with::<_, false>(simd, selection, outputs),
            false => self.run_with::<_, true>(simd, selection, outputs),
        });
    }

    #[inline(always)]
    fn run_with<S: Simd, const HAS_EIGHT: bool>(
        &self,
        simd: S,
        selection: Option<&[i32]>,
        outputs: &mut [Vec3],
    ) {
        let (palette, inputs) = (self.palette, self.inputs);
        let (first, second) = (&self.influences.first[..], &self.influences.second[..]);
        let offset = f32x4::load_array(simd, self.offset.extend(0.0).to_array());
        for (place, output) in outputs.iter_mut().enumerate() {
            let vertex = selection.map_or(place, |selection| selection[place] as usize);
            let (mut left, mut right) = blend(simd, palette, &first[vertex]);
            if HAS_EIGHT {
                let more = blend(simd, palette, &second[vertex]);
                (left, right) = (left + more.0, right + more.1);
            }
            let Vec3 { x, y, z } = inputs[vertex];
            let (low, high) =
                simd.split_f32x8(left * pair(simd, x, y) + right * pair(simd, z, 1.0));
            let [x, y, z, _] = (low + high + offset).to_array();
            *output = Vec3::new(x, y, z);
        }
    }
}

#[inline(always)]
fn pair<S: Simd>(simd: S, low: f32, high: f32) -> f32x8<S> {
    simd.combine_f32x4(f32x4::splat(simd, low), f32x4::splat(simd, high))
}

/// The weighted sum of four matrices, in halves.
#[inline(always)]
fn blend<S: Simd>(simd: S, palette: &[Matrix], four: &Four) -> (f32x8<S>, f32x8<S>) {
    let a = weigh(simd, palette, four, 0);
    let b = weigh(simd, palette, four, 1);
    let c = weigh(simd, palette, four, 2);
    let d = weigh(simd, palette, four, 3);
    ((a.0 + b.0) + (c.0 + d.0), (a.1 + b.1) + (c.1 + d.1))
}

#[inline(always)]
fn weigh<S: Simd>(simd: S, palette: &[Matrix], four: &Four, place: usize) -> (f32x8<S>, f32x8<S>) {
    let (matrix, weight) = (&palette[four.slots[place] as usize], four.weights[place]);
    (
        f32x8::load_array_ref(simd, &matrix.x_and_y) * weight,
        f32x8::load_array_ref(simd, &matrix.z_and_translation) * weight,
    )
}
