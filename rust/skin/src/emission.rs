//! The points that a GPU particle emitter starts its particles from, as textures.

use fastrand::Rng;
use glam::{DVec3, Vec3};

use crate::AreaSampler;

/// Every GPU takes a texture this wide.
const ROW_LENGTH: usize = 2048;

/// Four 32-bit floats, since many GPUs have no three-channel float format.
type Texel = [[u8; 4]; 4];

/// One vector in each texel, row by row.
#[derive(Default)]
pub struct VectorTexture {
    width: usize,
    texels: Vec<Texel>,
}

impl VectorTexture {
    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.texels.len() / self.width.max(1)]
    }

    /// Little-endian RGBA floats.
    pub fn bytes(&self) -> &[u8] {
        self.texels.as_flattened().as_flattened()
    }

    fn resize(&mut self, count: usize) {
        self.width = count.clamp(1, ROW_LENGTH);
        (self.texels).resize(count.next_multiple_of(self.width), Texel::default());
    }

    fn set(&mut self, index: usize, vector: Vec3) {
        self.texels[index] = vector.extend(1.0).to_array().map(f32::to_le_bytes);
    }
}

/// An emitter's points and normals in its own space, drawn anew in each frame.
pub struct EmissionPoints {
    /// Where particles start, in metres.
    pub points: VectorTexture,
    /// The mesh's normal at each.
    pub normals: VectorTexture,
    /// Its own, so that drawing does not disturb a script's sequence of points.
    rng: Rng,
    /// How long the emitter has said that it is not emitting.
    quiet_s: f64,
}

impl Default for EmissionPoints {
    fn default() -> Self {
        Self {
            points: VectorTexture::default(),
            normals: VectorTexture::default(),
            rng: Rng::with_seed(0),
            quiet_s: 0.0,
        }
    }
}

impl EmissionPoints {
    /// Call once a frame. A burst that starts with its scene reads as over while the renderer is
    /// still emitting it, so points are wanted for one more lifetime.
    pub fn are_wanted(&mut self, is_emitting: bool, lifetime_s: f64, step_s: f64) -> bool {
        if is_emitting {
            self.quiet_s = 0.0;
        }
        let are_wanted = self.quiet_s <= lifetime_s;
        self.quiet_s += step_s;
        are_wanted
    }

    /// Draws `count` points, each put back by the [`head_start_m`]. Returns the least and the
    /// greatest corner of the box round them. It allocates only when `count` grows.
    pub fn draw(&mut self, area: &AreaSampler, count: usize, head_start_m: Vec3) -> (Vec3, Vec3) {
        self.points.resize(count);
        self.normals.resize(count);
        let (mut least_m, mut greatest_m) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for index in 0..count {
            let (point_m, normal) = area.draw(&mut self.rng);
            let point_m = point_m - head_start_m;
            self.points.set(index, point_m);
            self.normals.set(index, normal);
            (least_m, greatest_m) = (least_m.min(point_m), greatest_m.max(point_m));
        }
        (least_m, greatest_m)
    }
}

/// A particle takes one step before it is first drawn, which at the velocity that it inherits puts
/// it this far ahead of the mesh. Births that are spread through the step take half of it.
pub fn head_start_m(inherited_m_s: DVec3, step_s: f64, are_births_spread: bool) -> Vec3 {
    let share = if are_births_spread { 0.5 } else { 1.0 };
    (inherited_m_s * share * step_s).as_vec3()
}
