//! A spec, checked and tabulated.

mod block;
mod breathing;
mod error;
mod geometry;
mod mechanism;
mod validate;

use std::sync::{Arc, OnceLock, Weak};

use backroads_base::units::RAD_S_PER_RPM;
use parking_lot::Mutex;

pub(crate) use block::{BlockModel, Vessel, mixture_oxygen};
pub(crate) use breathing::{Breathing, idle_flow, idle_losses_nm};
pub use error::{EnginePart, SpecError, SpecFault};
use mechanism::PistonMotion;
pub(crate) use mechanism::{CYCLE_RAD, ROW_COUNT, ROW_RAD, row_at};

use crate::acoustics::GainCalibration;
use crate::baked::{BackgroundBake, BakedTables};
use crate::simd::LANE_COUNT;
use crate::spec::{EngineSpec, Throttle};

/// The most cylinders in an engine, and also the most banks, crankshafts, intakes or exhausts.
pub const MAX_CYLINDERS: usize = 64;
/// The most samples in a curve.
pub const MAX_CURVE_SAMPLES: usize = 65_536;
/// No crank turns faster than this, about 95,000 rpm.
pub const MAX_SPEED_RAD_S: f64 = 10_000.0;

/// A plug, and the phase at which it would fire with no advance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spark {
    pub phase: f64,
    pub cylinder: usize,
}

/// The part of an engine that never changes. Any number of [`Engine`](crate::Engine)s share one.
///
/// Its tables are read by *phase*: the position in the cycle from 0 to 1, in the running direction.
#[derive(Debug)]
pub struct EngineModel {
    spec: EngineSpec,
    displacement_m3: f64,
    mean_inertia_kg_m2: f64,
    idle_rad_s: f64,
    compression_ratios: Box<[f64]>,
    inertia_kg_m2: Box<[f64]>,
    pub(crate) blocks: Box<[BlockModel]>,
    strokes_m: Box<[f64]>,
    /// In firing order.
    pub(crate) sparks: Box<[Spark]>,
    /// The share of a cycle after which the pattern of sparks repeats.
    pub(crate) firing_interval: f64,
    pub(crate) bearing_friction_nm: f64,
    /// A starter torque that is sure to turn it over.
    pub(crate) cranking_nm: f64,
    pub(crate) breathing: Breathing,
    pub(crate) baked: OnceLock<BakedTables>,
    /// The bake that its players share, while it has any.
    pub(crate) background_bake: Mutex<Weak<BackgroundBake>>,
    calibration: OnceLock<Arc<GainCalibration>>,
}

impl EngineModel {
    /// Checks a spec and tabulates it.
    pub fn new(spec: &EngineSpec) -> Result<Self, SpecError> {
        validate::validate(spec)?;
        let count = spec.cylinders.len();
        let motions = (0..count)
            .map(|index| PistonMotion::new(spec, index))
            .collect::<Result<Vec<_>, _>>()?;
        let inertia_kg_m2 = mechanism::inertia_table(spec, &motions)?;
        let displacement_m3 = motions.iter().map(|motion| motion.swept_m3).sum();
        let sparks = sparks(spec);
        let blocks: Box<[_]> = (0..count.div_ceil(LANE_COUNT))
            .map(|block| BlockModel::new(spec, &motions, block))
            .collect();
        let bearing_friction_nm = spec.crankshafts.iter().map(|c| c.friction_torque_nm).sum();
        let compression_j = motions
            .iter()
            .map(PistonMotion::compression_j)
            .fold(0.0, f64::max);
        let mean_inertia_kg_m2 = inertia_kg_m2[1..].iter().sum::<f64>() / ROW_COUNT as f64;
        // A slower flywheel stops on compression when the throttle is snapped open.
        let least_idle_rad_s = (2.2 * compression_j / mean_inertia_kg_m2).sqrt();
        Ok(Self {
            displacement_m3,
            mean_inertia_kg_m2,
            idle_rad_s: idle_rad_s(spec, least_idle_rad_s),
            compression_ratios: motions
                .iter()
                .map(|m| 1.0 + m.swept_m3 / m.clearance_m3)
                .collect(),
            inertia_kg_m2: inertia_kg_m2.into(),
            strokes_m: motions.iter().map(|motion| motion.stroke_m).collect(),
            firing_interval: firing_interval(&sparks),
            sparks,
            bearing_friction_nm,
            // Most of a compression's work is done in its last radian.
            cranking_nm: compression_j + 2.0 * idle_losses_nm(bearing_friction_nm, displacement_m3),
            breathing: Breathing::new(spec, &blocks, displacement_m3),
            blocks,
            baked: OnceLock::new(),
            background_bake: Mutex::default(),
            calibration: OnceLock::new(),
            spec: spec.clone(),
        })
    }

    /// What it was made from.
    pub fn spec(&self) -> &EngineSpec {
        &self.spec
    }

    /// The gains of its sound. The first call measures them, in about a tenth of a second.
    pub fn calibration(self: &Arc<Self>) -> Arc<GainCalibration> {
        let measure = || Arc::new(GainCalibration::measure(self));
        Arc::clone(self.calibration.get_or_init(measure))
    }

    /// The number of cylinders.
    pub fn cylinder_count(&self) -> usize {
        self.spec.cylinders.len()
    }

    /// The volume that all the pistons sweep.
    pub fn displacement_m3(&self) -> f64 {
        self.displacement_m3
    }

    /// The distance that a cylinder's piston travels.
    pub fn stroke_m(&self, cylinder: usize) -> f64 {
        self.strokes_m[cylinder]
    }

    /// A cylinder's greatest volume over its least.
    pub fn compression_ratio(&self, cylinder: usize) -> f64 {
        self.compression_ratios[cylinder]
    }

    /// Inertia at the crank, with rods and pistons, averaged over a turn.
    pub fn inertia_kg_m2(&self) -> f64 {
        self.mean_inertia_kg_m2
    }

    /// The speed that the idle control, or a governor with no pedal, holds.
    pub fn idle_rad_s(&self) -> f64 {
        self.idle_rad_s
    }

    /// Where the gauge turns red.
    pub fn redline_rad_s(&self) -> f64 {
        self.spec.redline_rad_s
    }

    /// Each wired cylinder in firing order, with the `cycle_phase` of its spark before advance.
    pub fn firing_order(&self) -> impl Iterator<Item = (usize, f64)> {
        self.sparks
            .iter()
            .map(|spark| (spark.cylinder, spark.phase))
    }

    #[inline(always)]
    pub(crate) fn inertia_at_kg_m2(&self, phase: f64) -> f64 {
        let (row, fraction) = row_at(phase);
        let (from, to) = (self.inertia_kg_m2[row], self.inertia_kg_m2[row + 1]);
        from + (to - from) * f64::from(fraction)
    }
}

/// The phase of a spec's cycle angle.
pub(crate) fn phase_of(spec: &EngineSpec, cycle_angle_rad: f64) -> f64 {
    // A tiny negative number rounds up to 1, which `fract` brings back.
    (spec.direction() * cycle_angle_rad / CYCLE_RAD)
        .rem_euclid(1.0)
        .fract()
}

fn sparks(spec: &EngineSpec) -> Box<[Spark]> {
    let wired = spec
        .cylinders
        .iter()
        .enumerate()
        .filter_map(|(cylinder, part)| {
            let phase = phase_of(spec, part.spark_angle_rad?);
            Some(Spark { phase, cylinder })
        });
    let mut sparks: Box<[_]> = wired.collect();
    sparks.sort_by(|a, b| a.phase.total_cmp(&b.phase));
    sparks
}

fn firing_interval(sparks: &[Spark]) -> f64 {
    const TOLERANCE: f64 = 3.0 / 720.0;
    let repeats_after = |interval: &f64| {
        sparks.iter().all(|spark| {
            let apart =
                |other: &Spark| (spark.phase + interval - other.phase + 0.5).rem_euclid(1.0);
            sparks
                .iter()
                .any(|other| (apart(other) - 0.5).abs() < TOLERANCE)
        })
    };
    let mut intervals = (2..=sparks.len()).rev().map(|count| 1.0 / count as f64);
    intervals.find(repeats_after).unwrap_or(1.0)
}

/// Engines that rev high, or have few cylinders, idle fast.
pub(crate) fn idle_rad_s(spec: &EngineSpec, least_rad_s: f64) -> f64 {
    if let Throttle::Governor(governor) = &spec.throttle {
        return governor.min_speed_rad_s.max(1.0);
    }
    spec.idle_rad_s.unwrap_or_else(|| {
        let redline_krpm = spec.redline_rad_s / RAD_S_PER_RPM / 1000.0;
        let smooth_rpm = 550.0 + 6.5 * redline_krpm * redline_krpm;
        let roughness = (0.8 + 1.0 / spec.cylinders.len() as f64).max(1.0);
        let top_rad_s = spec.redline_rad_s.min(spec.ignition.rev_limit_rad_s);
        (smooth_rpm * roughness * RAD_S_PER_RPM)
            .max(least_rad_s)
            .min(0.4 * top_rad_s)
    })
}
