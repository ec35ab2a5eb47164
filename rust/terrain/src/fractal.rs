//! Octaves of noise, summed.

use backroads_base::{InvalidValue, check};
use glam::DVec2;
use noise::Vector2;
use noise::core::{perlin, super_simplex, value};

use crate::ground::BLOCK_LEN;
use crate::simplex::{self, CellHasher, scramble};

/// Octaves finer than this are left out, which also keeps lattice numbers in range.
const FINEST_PERIOD_M: f64 = 0.01;
/// Each octave is turned by this much from the last, so that their lattices never line up.
const OCTAVE_TURN: DVec2 = DVec2::new(0.8, 0.6);

/// The pattern of one octave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoiseKind {
    /// Even in every direction, and several times faster than the others.
    Simplex,
    /// Rounder, with a faint grid.
    Perlin,
    /// Blocky plateaus.
    Value,
    /// Like simplex, but softer.
    SuperSimplex,
}

/// How octaves are folded before they are summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FractalShape {
    /// As they are: rolling hills.
    Smooth,
    /// Into sharp crests, with smooth valleys between.
    Ridged,
    /// Into round tops, with creases between.
    Billow,
}

/// Fractal noise, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fractal {
    /// The pattern of one octave.
    pub kind: NoiseKind,
    /// How octaves are folded.
    pub shape: FractalShape,
    /// The size of the first octave's cells.
    pub period_m: f64,
    /// The number of octaves.
    pub octaves: i32,
    /// Each octave's height over the last one's.
    pub persistence: f64,
    /// Each octave's frequency over the last one's.
    pub lacunarity: f64,
    /// How much slopes damp the finer octaves, which reads as worn hillsides. Simplex only.
    pub erosion: f64,
}

type NoiseLanes = [f32; BLOCK_LEN];

/// The running sums of a block of points.
struct OctaveSums {
    total: NoiseLanes,
    /// How much of the next octave a ridged fractal lets through.
    gate: NoiseLanes,
    slope_x: NoiseLanes,
    slope_z: NoiseLanes,
}

/// One octave's working.
struct OctaveScratch {
    cells: [[u32; BLOCK_LEN]; 2],
    offsets: [NoiseLanes; 2],
    noise: NoiseLanes,
    damping: NoiseLanes,
}

#[derive(Clone, Copy)]
struct Octave {
    hasher: CellHasher,
    /// Frequency and turn, as a complex number.
    scale_per_m: DVec2,
    /// Without it, every octave would be zero at the world's zero.
    offset: DVec2,
    amplitude: f32,
}

impl Fractal {
    /// Plain simplex octaves, each half the size and height of the last.
    pub const fn smooth(period_m: f64, octaves: i32) -> Self {
        Self {
            kind: NoiseKind::Simplex,
            shape: FractalShape::Smooth,
            period_m,
            octaves,
            persistence: 0.5,
            lacunarity: 2.0,
            erosion: 0.0,
        }
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        check::within("period", self.period_m, 0.1..=1e8)?;
        check::within("octaves", self.octaves.into(), 1.0..=20.0)?;
        check::within("persistence", self.persistence, 0.0..=1.0)?;
        check::within("lacunarity", self.lacunarity, 1.0..=8.0)?;
        check::within("erosion", self.erosion, 0.0..=1.0).map(drop)
    }

    /// Fills `values`, leaving out the octaves that samples `blur_m` apart cannot show.
    #[inline(always)]
    pub(crate) fn sample(
        &self,
        seed: u32,
        blur_m: f64,
        [xs_m, zs_m]: [&[f64]; 2],
        values: &mut [f64],
    ) {
        let mut sums = OctaveSums {
            total: [0.0; BLOCK_LEN],
            gate: [1.0; BLOCK_LEN],
            slope_x: [0.0; BLOCK_LEN],
            slope_z: [0.0; BLOCK_LEN],
        };
        let (xs_m, zs_m) = (&xs_m[..values.len()], &zs_m[..values.len()]);
        let mut scratch = OctaveScratch {
            cells: [[0; BLOCK_LEN]; 2],
            offsets: [[0.0; BLOCK_LEN]; 2],
            noise: [0.0; BLOCK_LEN],
            damping: [1.0; BLOCK_LEN],
        };
        let mut scale_per_m = OCTAVE_TURN / self.period_m;
        let (mut period_m, mut amplitude, mut full_amplitude) = (self.period_m, 1.0, 0.0);
        for index in 0..self.octaves as u32 {
            if index == 0 || period_m >= blur_m.max(FINEST_PERIOD_M) {
                let seed = scramble(scramble(seed).wrapping_add(index + 1));
                let octave = Octave {
                    hasher: CellHasher { seed },
                    scale_per_m,
                    offset: DVec2::new((seed >> 16).into(), (seed & 0xFFFF).into()) / 4096.0,
                    amplitude: amplitude as f32,
                };
                self.sample_octave(octave, [xs_m, zs_m], &mut scratch, &mut sums);
                self.add_octave(octave.amplitude, values.len(), &scratch, &mut sums);
            }
            full_amplitude += amplitude;
            amplitude *= self.persistence;
            period_m /= self.lacunarity;
            scale_per_m = OCTAVE_TURN.rotate(scale_per_m) * self.lacunarity;
        }
        let (scale, middle) = match self.shape {
            FractalShape::Ridged => (1.0 / full_amplitude, 0.0),
            FractalShape::Smooth | FractalShape::Billow => (0.5 / full_amplitude, 0.5),
        };
        for (value, total) in values.iter_mut().zip(&sums.total) {
            *value = f64::from(*total) * scale + middle;
        }
    }

    #[inline(always)]
    fn sample_octave(
        &self,
        octave: Octave,
        points: [&[f64]; 2],
        work: &mut OctaveScratch,
        sums: &mut OctaveSums,
    ) {
        let count = points[0].len().min(BLOCK_LEN);
        let (xs_m, zs_m) = (&points[0][..count], &points[1][..count]);
        if let Some(noise) = library_noise(self.kind) {
            for i in 0..count {
                work.noise[i] = noise(octave.at(xs_m[i], zs_m[i]).into(), &octave.hasher) as f32;
            }
            return;
        }
        // One loop for each width of number, or the 32-bit part would get only the 64-bit's lanes.
        let ([columns, rows], [xs, zs]) = (&mut work.cells, &mut work.offsets);
        for i in 0..count {
            let [x, z] = octave.at(xs_m[i], zs_m[i]);
            ([columns[i], rows[i]], [xs[i], zs[i]]) = simplex::locate(x, z);
        }
        if self.erosion == 0.0 {
            for i in 0..count {
                work.noise[i] =
                    simplex::sample(octave.hasher, [columns[i], rows[i]], [xs[i], zs[i]])[0];
            }
            return;
        }
        // Detail fades where the octaves so far are steep.
        let strength = (0.25 * self.erosion) as f32;
        for i in 0..count {
            let [value, slope_x, slope_z] =
                simplex::sample(octave.hasher, [columns[i], rows[i]], [xs[i], zs[i]]);
            let (so_far_x, so_far_z) = (sums.slope_x[i], sums.slope_z[i]);
            work.noise[i] = value;
            work.damping[i] = 1.0 / (1.0 + strength * (so_far_x * so_far_x + so_far_z * so_far_z));
            sums.slope_x[i] = so_far_x + slope_x;
            sums.slope_z[i] = so_far_z + slope_z;
        }
    }

    #[inline(always)]
    fn add_octave(
        &self,
        amplitude: f32,
        count: usize,
        work: &OctaveScratch,
        sums: &mut OctaveSums,
    ) {
        let octave = work.noise[..count].iter().zip(&work.damping);
        let lanes = octave.zip(&mut sums.total);
        match self.shape {
            FractalShape::Smooth => {
                for ((noise, damping), total) in lanes {
                    *total += amplitude * damping * noise;
                }
            }
            FractalShape::Billow => {
                for ((noise, damping), total) in lanes {
                    *total += amplitude * damping * (2.0 * rounded_abs(*noise) - 0.7);
                }
            }
            // Each crest lets the next octave through, so detail gathers on the ridges.
            FractalShape::Ridged => {
                for (((noise, damping), total), gate) in lanes.zip(&mut sums.gate) {
                    let crest = 1.0 - rounded_abs(*noise);
                    let crest = crest * crest * *gate;
                    *total += amplitude * damping * crest;
                    *gate = (2.0 * crest).min(1.0);
                }
            }
        }
    }
}

impl Octave {
    #[inline(always)]
    fn at(&self, x_m: f64, z_m: f64) -> [f64; 2] {
        let DVec2 { x: cos, y: sin } = self.scale_per_m;
        [
            x_m * cos - z_m * sin + self.offset.x,
            x_m * sin + z_m * cos + self.offset.y,
        ]
    }
}

/// `abs` with its corner rounded: a true crease is a saw blade on a grid of vertices.
#[inline(always)]
fn rounded_abs(value: f32) -> f32 {
    (value * value + 0.001).sqrt()
}

/// The kinds that come from the `noise` crate. Its Worley and OpenSimplex are left out, as they
/// have steps in them.
fn library_noise(kind: NoiseKind) -> Option<fn(Vector2<f64>, &CellHasher) -> f64> {
    match kind {
        NoiseKind::Simplex => None,
        NoiseKind::Perlin => Some(perlin::perlin_2d),
        NoiseKind::Value => Some(value::value_2d),
        NoiseKind::SuperSimplex => Some(super_simplex::super_simplex_2d),
    }
}
