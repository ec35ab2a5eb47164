//! Each surface's particles and sounds.

use backroads_base::SurfaceKind;

/// What a tyre throws up from one surface, and how it sounds there. Amounts are about 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EffectProfile {
    /// Of the smoke or dust, in sRGB, with the opacity of one thick puff.
    pub color: [f32; 4],
    /// The amount of it in a hard slide.
    pub sliding_cloud: f64,
    /// The amount of it from speed alone.
    pub rolling_cloud: f64,
    /// How long a puff lasts.
    pub lifetime_s: f64,
    /// How wide a puff grows.
    pub size_m: f64,
    /// The amount of stones or clods that a slide throws.
    pub debris: f64,
    /// The level of the tone in a slide.
    pub squeal: f64,
    /// Scales that tone's pitch.
    pub squeal_pitch: f64,
    /// The level of the rushing and crunching in a slide.
    pub scrub: f64,
}

impl Default for EffectProfile {
    fn default() -> Self {
        Self {
            color: [0.9, 0.91, 0.93, 0.5],
            sliding_cloud: 1.0,
            rolling_cloud: 0.0,
            lifetime_s: 2.4,
            size_m: 3.2,
            debris: 0.0,
            squeal: 1.0,
            squeal_pitch: 1.0,
            scrub: 0.15,
        }
    }
}

impl EffectProfile {
    /// The profile of a built-in surface.
    pub fn of(surface: SurfaceKind) -> Self {
        let hard = |sliding_cloud, squeal, squeal_pitch, scrub| Self {
            sliding_cloud,
            squeal,
            squeal_pitch,
            scrub,
            ..Self::default()
        };
        let loose = |color, rolling_cloud, lifetime_s, size_m, debris, scrub| Self {
            color,
            rolling_cloud,
            lifetime_s,
            size_m,
            debris,
            squeal: 0.0,
            scrub,
            ..Self::default()
        };
        match surface {
            SurfaceKind::Rock => hard(0.6, 0.6, 0.92, 0.35),
            SurfaceKind::Wood => hard(0.4, 0.6, 0.75, 0.15),
            SurfaceKind::Metal => hard(0.3, 0.9, 1.3, 0.05),
            SurfaceKind::Ice => hard(0.0, 0.0, 1.0, 0.2),
            SurfaceKind::Dirt => loose([0.76, 0.63, 0.47, 0.55], 0.6, 2.6, 4.2, 0.7, 0.8),
            SurfaceKind::Gravel => loose([0.8, 0.74, 0.64, 0.5], 0.55, 2.6, 4.2, 1.0, 1.0),
            SurfaceKind::Sand => loose([0.88, 0.76, 0.56, 0.55], 0.7, 2.0, 3.6, 0.3, 0.6),
            SurfaceKind::Grass => loose([0.42, 0.39, 0.24, 0.22], 0.0, 1.2, 1.8, 0.8, 0.45),
            SurfaceKind::Snow => loose([0.97, 0.98, 1.0, 0.6], 0.5, 1.3, 2.8, 0.6, 0.5),
            SurfaceKind::Tarmac => Self::default(),
        }
    }
}
