//! What the ground is made of, and how it moves.

/// How a collider moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColliderMotion {
    /// Not at all.
    Still,
    /// As a platform or a conveyor, which forces do not move.
    Driven,
    /// As forces move it.
    Free,
}

/// The built-in surfaces. Their order is the `type` that scripts see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SurfaceKind {
    Tarmac,
    Dirt,
    Gravel,
    Grass,
    Rock,
    Sand,
    Snow,
    Ice,
    Wood,
    Metal,
}

impl SurfaceKind {
    /// Every kind, in order.
    pub const ALL: [Self; 10] = [
        Self::Tarmac,
        Self::Dirt,
        Self::Gravel,
        Self::Grass,
        Self::Rock,
        Self::Sand,
        Self::Snow,
        Self::Ice,
        Self::Wood,
        Self::Metal,
    ];

    /// The name that metadata and groups use.
    pub fn name(self) -> &'static str {
        [
            "tarmac", "dirt", "gravel", "grass", "rock", "sand", "snow", "ice", "wood", "metal",
        ][self as usize]
    }

    /// The kind with this [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// Typical values for a road tyre on it.
    pub fn surface(self) -> SurfaceProperties {
        let (grip, stiffness, rolling_resistance) = match self {
            Self::Tarmac => (1.0, 1.0, 1.0),
            Self::Dirt => (0.7, 0.5, 2.5),
            Self::Gravel => (0.62, 0.4, 2.5),
            Self::Grass => (0.55, 0.45, 4.0),
            Self::Rock => (0.9, 0.9, 1.3),
            Self::Sand => (0.55, 0.3, 10.0),
            Self::Snow => (0.3, 0.25, 3.0),
            Self::Ice => (0.1, 0.25, 0.8),
            Self::Wood => (0.75, 0.9, 1.0),
            Self::Metal => (0.65, 0.9, 0.9),
        };
        SurfaceProperties {
            kind: self,
            grip,
            stiffness,
            rolling_resistance,
            takes_marks: self != Self::Ice,
        }
    }
}

/// How a surface changes a tyre, against dry tarmac.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceProperties {
    /// What it looks and sounds like.
    pub kind: SurfaceKind,
    /// Scales friction.
    pub grip: f64,
    /// Scales slip stiffness. Below `grip`, the peak comes at a larger slip, as on loose ground.
    pub stiffness: f64,
    /// Scales rolling resistance.
    pub rolling_resistance: f64,
    /// Whether tyres leave marks on it.
    pub takes_marks: bool,
}

impl Default for SurfaceProperties {
    fn default() -> Self {
        SurfaceKind::Tarmac.surface()
    }
}
