//! Random points on triangles, evenly by area.

use fastrand::Rng;
use glam::Vec3;

use crate::kernel::unit;

/// Draws points on posed triangles.
pub struct AreaSampler<'a> {
    triangles: &'a [[u32; 3]],
    positions_m: &'a [Vec3],
    normals: &'a [Vec3],
    /// The running total of the triangles' areas. Leaving out the last gives a triangle even when
    /// the mesh has shrunk to nothing.
    boundaries_m2: &'a [f64],
    total_m2: f64,
}

impl<'a> AreaSampler<'a> {
    /// There must be a triangle, and room in `totals_m2` for each.
    pub(crate) fn new(
        triangles: &'a [[u32; 3]],
        positions_m: &'a [Vec3],
        normals: &'a [Vec3],
        totals_m2: &'a mut [f64],
    ) -> Self {
        let mut total_m2 = 0.0;
        for (&triangle, running_m2) in triangles.iter().zip(&mut *totals_m2) {
            let [a, b, c] = corners(positions_m, triangle);
            total_m2 += f64::from(0.5 * (b - a).cross(c - a).length());
            *running_m2 = total_m2;
        }
        Self {
            triangles,
            positions_m,
            normals,
            boundaries_m2: &totals_m2[..triangles.len() - 1],
            total_m2,
        }
    }

    /// A point, and the smooth normal there.
    pub fn draw(&self, rng: &mut Rng) -> (Vec3, Vec3) {
        let drawn_m2 = rng.f64() * self.total_m2;
        let triangle = self.triangles[self.boundaries_m2.partition_point(|&m2| m2 <= drawn_m2)];
        // The far half of the parallelogram folds back onto the triangle.
        let (u, v) = (rng.f32(), rng.f32());
        let (u, v) = if u + v > 1.0 {
            (1.0 - u, 1.0 - v)
        } else {
            (u, v)
        };
        let between = |[a, b, c]: [Vec3; 3]| a + ((b - a) * u + (c - a) * v);
        let normal = unit(between(corners(self.normals, triangle)));
        (between(corners(self.positions_m, triangle)), normal)
    }
}

#[inline(always)]
fn corners(values: &[Vec3], [a, b, c]: [u32; 3]) -> [Vec3; 3] {
    [values[a as usize], values[b as usize], values[c as usize]]
}
