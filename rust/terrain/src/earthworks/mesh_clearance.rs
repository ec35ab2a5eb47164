//! Keeps a mesh's triangles under the roads.
//!
//! A triangle that stands some height above a pad has all three corners lowered by that much. So
//! coarse ground only dips where it must, where a cutting as wide as its quads would scar a hill.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::{Earthworks, Pad, SampleDetail};
use crate::Region;

/// Kerbs and posts of a banked road lean this far out over its pads.
const OVERHANG_M: f64 = 0.25;
/// Coarse ground is seen from far off, and a depth buffer's steps grow with the square of distance.
/// So it keeps further under a road by this times its quad squared, up to a share of a quad.
const FAR_SINK_PER_M: f64 = 0.006;
const MOST_FAR_SINK: f64 = 0.1;
/// Less than this above a pad is rounding.
const TOLERANCE_M: f64 = 1e-6;

/// A rectangle of vertices, row by row from the north-west.
pub struct VertexLattice<'a> {
    pub xs_m: &'a [f64],
    pub zs_m: &'a [f64],
    pub quad_m: f64,
}

impl VertexLattice<'_> {
    pub fn region(&self) -> Region {
        Region::holding(self.xs_m, self.zs_m)
    }

    /// The first and last quad that `region` may touch.
    fn quads_in(&self, region: Region) -> [I64Vec2; 2] {
        let corner_m = DVec2::new(self.xs_m[0], self.zs_m[0]);
        let last = I64Vec2::new(self.xs_m.len() as i64, self.zs_m.len() as i64) - 2;
        [region.min_m, region.max_m].map(|at_m| {
            let quad = ((at_m - corner_m) / self.quad_m).floor().as_i64vec2();
            quad.clamp(I64Vec2::ZERO, last)
        })
    }
}

impl Earthworks {
    /// Lowers `heights_m` until no triangle is above a pad. The outermost vertices lack some of
    /// their triangles, so only the rest agree with other lattices. `true_height_m` tells which
    /// bridges are buried in earnest: those stay so.
    pub(crate) fn press(
        &self,
        lattice: &VertexLattice,
        detail: SampleDetail,
        true_height_m: impl Fn(DVec2) -> f64,
        heights_m: &mut [f64],
    ) {
        let mut drops_m = vec![0.0f64; heights_m.len()];
        let width = lattice.xs_m.len();
        let sink_m = (FAR_SINK_PER_M * detail.blur_m).min(MOST_FAR_SINK) * detail.blur_m;
        let margin_m = 2.0 * OVERHANG_M;
        let region = lattice.region().grown(margin_m);
        let mut press_under = |pad: &Pad| {
            let is_buried = std::cell::LazyCell::new(|| {
                let is_under = |at_m: DVec3| true_height_m(at_m.xz()) > at_m.y + OVERHANG_M;
                pad.is_bridge && pad.corners_m().into_iter().any(is_under)
            });
            let vertex = |index: usize| {
                let at_m = DVec2::new(lattice.xs_m[index % width], lattice.zs_m[index / width]);
                let own_m = pad.own_m(at_m);
                own_m.extend(heights_m[index] + sink_m - pad.plane_m(own_m))
            };
            let [first, last] = lattice.quads_in(pad.region().grown(margin_m));
            for row in first.y as usize..=last.y as usize {
                for north in (first.x as usize..=last.x as usize).map(|at| row * width + at) {
                    let quad = [north, north + 1, north + width, north + width + 1];
                    let corners_m = quad.map(vertex);
                    for (indices, triangle_m) in quad.windows(3).zip(corners_m.windows(3)) {
                        let excess_m = excess_m(triangle_m, pad.half_size_m + OVERHANG_M);
                        if excess_m > TOLERANCE_M && !*is_buried {
                            for &index in indices {
                                drops_m[index] = drops_m[index].max(excess_m);
                            }
                        }
                    }
                }
            }
        };
        self.for_each_near(region, detail, |corridor| {
            corridor.pads_in(region).for_each(&mut press_under);
        });
        for (height_m, drop_m) in heights_m.iter_mut().zip(drops_m) {
            *height_m -= drop_m;
        }
    }
}

/// The greatest Z of the part of a triangle whose X and Y are within `half_size_m`, or zero.
fn excess_m(triangle_m: &[DVec3], half_size_m: DVec2) -> f64 {
    if triangle_m.iter().all(|corner_m| corner_m.z <= TOLERANCE_M) {
        return 0.0;
    }
    // Sutherland and Hodgman's clipping. Each side adds one corner at most, but for rounding.
    let (mut outline_m, mut count) = ([DVec3::ZERO; 16], 3);
    outline_m[..3].copy_from_slice(triangle_m);
    for (axis, side) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
        let (old_m, old_count) = (outline_m, std::mem::take(&mut count));
        let inside_m = |at_m: DVec3| half_size_m[axis] - side * at_m[axis];
        for index in 0..old_count {
            let (from_m, to_m) = (old_m[index], old_m[(index + 1) % old_count]);
            let (from_inside_m, to_inside_m) = (inside_m(from_m), inside_m(to_m));
            if from_inside_m >= 0.0 {
                outline_m[count] = from_m;
                count += 1;
            }
            if (from_inside_m >= 0.0) != (to_inside_m >= 0.0) {
                outline_m[count] = from_m.lerp(to_m, from_inside_m / (from_inside_m - to_inside_m));
                count += 1;
            }
        }
    }
    (outline_m[..count].iter()).fold(0.0, |most_m, corner_m| corner_m.z.max(most_m))
}
