//! Each surface's mark.

use backroads_base::SurfaceKind;

/// What the built-in material draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkPattern {
    /// Flat streaks from the tread's ribs.
    Rubber,
    /// A rough trough with crumbling banks.
    Rut,
    /// A crisp, pressed print of the tread.
    Track,
}

/// The mark that a tyre leaves on one surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MarkLook {
    /// Its shape.
    pub pattern: MarkPattern,
    /// In sRGB, with the opacity of a full mark.
    pub color: [f32; 4],
    /// The intensity that contact alone gives, at the wheel's resting load.
    pub rolling_intensity: f64,
    /// Its width over the tyre's.
    pub width_scale: f64,
}

impl Default for MarkLook {
    fn default() -> Self {
        Self {
            pattern: MarkPattern::Rubber,
            color: [0.04, 0.036, 0.032, 0.9],
            rolling_intensity: 0.0,
            width_scale: 1.0,
        }
    }
}

impl MarkLook {
    /// The look of a built-in surface.
    pub fn of(surface: SurfaceKind) -> Self {
        let (pattern, color, rolling_intensity, width_scale) = match surface {
            SurfaceKind::Dirt => (MarkPattern::Rut, [0.25, 0.175, 0.1, 0.95], 0.75, 1.4),
            SurfaceKind::Gravel => (MarkPattern::Rut, [0.29, 0.255, 0.21, 0.9], 0.55, 1.5),
            SurfaceKind::Grass => (MarkPattern::Rut, [0.19, 0.17, 0.08, 0.9], 0.3, 1.25),
            SurfaceKind::Sand => (MarkPattern::Track, [0.47, 0.37, 0.22, 0.9], 0.8, 1.5),
            SurfaceKind::Snow => (MarkPattern::Track, [0.64, 0.7, 0.8, 0.95], 0.85, 1.4),
            SurfaceKind::Ice => (MarkPattern::Rubber, [0.92, 0.96, 1.0, 0.5], 0.0, 1.0),
            SurfaceKind::Rock | SurfaceKind::Wood | SurfaceKind::Metal => {
                (MarkPattern::Rubber, [0.04, 0.038, 0.036, 0.7], 0.0, 1.0)
            }
            SurfaceKind::Tarmac => return Self::default(),
        };
        Self {
            pattern,
            color,
            rolling_intensity,
            width_scale,
        }
    }
}
