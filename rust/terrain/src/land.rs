//! Ready-made landscapes. Their heights are pinned by a test: add new ones, and never edit these.

use crate::layer::NoiseLayer;
use crate::{Fractal, FractalShape, HeightCurve};

/// A ready-made stack of layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Land {
    /// Plains and rolling hills between mountain ranges, with lakes below height 0.
    Countryside,
    /// Level ground at height 0.
    Flat,
    /// Low, open country that a car can cross anywhere.
    Plains,
    /// High ranges with drivable valleys.
    Mountains,
    /// Hilly islands in a sea at height 0.
    Islands,
    /// Dunes and flat-topped mesas.
    Desert,
}

impl Land {
    /// Every one, in the order of the numbers that scenes store.
    pub const ALL: [Self; 6] = [
        Self::Countryside,
        Self::Flat,
        Self::Plains,
        Self::Mountains,
        Self::Islands,
        Self::Desert,
    ];

    /// The layers, from the bottom up.
    pub fn layers(self) -> Vec<NoiseLayer> {
        match self {
            Self::Flat => vec![],
            Self::Countryside => vec![
                lowlands(26_000.0, -110.0, 420.0),
                ranges(2300.0, [90.0, 250.0]),
                hills(150.0, 0.7),
                bumps(),
            ],
            Self::Plains => vec![lowlands(16_000.0, 0.0, 120.0), hills(40.0, 0.5), bumps()],
            Self::Mountains => vec![
                lowlands(14_000.0, 100.0, 600.0),
                ranges(2300.0, [310.0, 640.0]),
                hills(160.0, 0.7),
                bumps(),
            ],
            Self::Islands => vec![
                lowlands(6000.0, -120.0, 270.0),
                ranges(900.0, [20.0, 150.0]),
                NoiseLayer {
                    offset_m: -38.0,
                    ..hills(90.0, 1.0)
                },
                bumps(),
            ],
            Self::Desert => vec![lowlands(18_000.0, 20.0, 160.0), dunes(), mesas(), bumps()],
        }
    }
}

/// The broad rise and fall that decides where water and mountains are.
fn lowlands(period_m: f64, offset_m: f64, height_m: f64) -> NoiseLayer {
    NoiseLayer {
        seed: 1,
        fractal: Fractal {
            persistence: 0.4,
            ..Fractal::smooth(period_m, 4)
        },
        offset_m,
        height_m,
        ..NoiseLayer::default()
    }
}

fn hills(height_m: f64, coverage: f64) -> NoiseLayer {
    NoiseLayer {
        seed: 2,
        fractal: Fractal {
            persistence: 0.45,
            erosion: 0.15,
            ..Fractal::smooth(1700.0, 5)
        },
        height_m,
        offset_m: -0.35 * height_m,
        coverage,
        coverage_period_m: 7000.0,
        ..NoiseLayer::default()
    }
}

fn ranges(height_m: f64, [absent_height_m, full_height_m]: [f64; 2]) -> NoiseLayer {
    NoiseLayer {
        seed: 3,
        fractal: Fractal {
            shape: FractalShape::Ridged,
            persistence: 0.5,
            erosion: 0.04,
            ..Fractal::smooth(6500.0, 9)
        },
        height_m,
        warp_m: 350.0,
        warp_period_m: 3500.0,
        absent_height_m,
        full_height_m,
        ..NoiseLayer::default()
    }
}

/// What the suspension feels.
fn bumps() -> NoiseLayer {
    NoiseLayer {
        seed: 4,
        fractal: Fractal {
            persistence: 0.4,
            ..Fractal::smooth(110.0, 3)
        },
        height_m: 2.4,
        offset_m: -1.2,
        ..NoiseLayer::default()
    }
}

fn dunes() -> NoiseLayer {
    NoiseLayer {
        seed: 5,
        fractal: Fractal {
            shape: FractalShape::Ridged,
            persistence: 0.3,
            ..Fractal::smooth(420.0, 2)
        },
        height_m: 20.0,
        warp_m: 70.0,
        warp_period_m: 350.0,
        coverage: 0.55,
        coverage_period_m: 6000.0,
        ..NoiseLayer::default()
    }
}

fn mesas() -> NoiseLayer {
    NoiseLayer {
        seed: 6,
        fractal: Fractal::smooth(4200.0, 8),
        curve: HeightCurve::through(&[
            [0.54, 0.0, 0.0],
            [0.63, 0.3, 9.0],
            [0.65, 0.9, 1.5],
            [0.8, 1.0, 0.0],
        ]),
        height_m: 240.0,
        ..NoiseLayer::default()
    }
}
