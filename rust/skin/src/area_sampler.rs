//! Random points on triangles, evenly by area.

use fastrand::Rng;
use glam::Vec3;

/// Posed triangles, and room for a running total of their areas.
pub(crate) struct AreaSampler<'a> {
    pub triangles: &'a [[u32; 3]],
    pub positions_m: &'a [Vec3],
    pub normals: &'a [Vec3],
    pub totals_m2: &'a mut [f64],
}

impl AreaSampler<'_> {
    /// There must be a triangle.
    pub fn run(self, rng: &mut Rng, points_m: &mut [Vec3], normals: &mut [Vec3]) {
        let mut total_m2 = 0.0;
        for (&triangle, running_m2) in self.triangles.iter().zip(&mut *self.totals_m2) {
            let [a, b, c] = corners(self.positions_m, triangle);
            total_m2 += f64::from(0.5 * (b - a).cross(c - a).length());
            *running_m2 = total_m2;
        }
        // Leaving out the last total gives a triangle even when the mesh has shrunk to nothing.
        let boundaries_m2 = &self.totals_m2[..self.triangles.len() - 1];
        for (point_m, normal) in points_m.iter_mut().zip(normals) {
            let drawn_m2 = rng.f64() * total_m2;
            let triangle = self.triangles[boundaries_m2.partition_point(|&m2| m2 <= drawn_m2)];
            // The far half of the parallelogram folds back onto the triangle.
            let (u, v) = (rng.f32(), rng.f32());
            let (u, v) = if u + v > 1.0 {
                (1.0 - u, 1.0 - v)
            } else {
                (u, v)
            };
            let between = |[a, b, c]: [Vec3; 3]| a + ((b - a) * u + (c - a) * v);
            *point_m = between(corners(self.positions_m, triangle));
            *normal = between(corners(self.normals, triangle)).normalize_or_zero();
        }
    }
}

#[inline(always)]
fn corners(values: &[Vec3], [a, b, c]: [u32; 3]) -> [Vec3; 3] {
    [values[a as usize], values[b as usize], values[c as usize]]
}
