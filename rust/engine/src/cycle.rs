//! One cycle of a running engine, recorded so that it can be shown slowly.

use std::f64::consts::TAU;

use crate::{CrankLoad, CylinderView, Engine, EngineControls, PhysicsDetail, STEP_RATE_HZ};

/// About two degrees of crank apart.
const MOST_FRAMES: usize = 360;
/// A slower engine is recorded as a still.
const SLOWEST_RAD_S: f64 = 8.0;

/// Every cylinder through one cycle.
pub struct CycleRecording {
    /// Phase and cylinders, in order of phase. Never empty.
    frames: Vec<(f64, Vec<CylinderView>)>,
}

impl CycleRecording {
    /// Runs `engine`, a copy, through its next cycle at its present speed.
    pub fn record(mut engine: Engine, controls: &EngineControls) -> Self {
        let frame = |engine: &Engine| {
            let cylinders =
                (0..engine.model().cylinder_count()).map(|index| engine.cylinder(index));
            (engine.cycle_phase(), cylinders.collect())
        };
        let speed_rad_s = engine.mean_speed_rad_s();
        if speed_rad_s < SLOWEST_RAD_S {
            return Self {
                frames: vec![frame(&engine)],
            };
        }
        engine.set_detail(PhysicsDetail::Full);
        let step_count = (2.0 * TAU / speed_rad_s * f64::from(STEP_RATE_HZ)).ceil() as usize;
        let stride = step_count.div_ceil(MOST_FRAMES);
        let mut frames: Vec<_> = (0..step_count.div_ceil(stride))
            .map(|_| {
                engine.advance(stride, controls, CrankLoad::held_at(speed_rad_s), None);
                frame(&engine)
            })
            .collect();
        frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { frames }
    }

    /// The cylinders at a phase from 0 to 1.
    pub fn at(&self, phase: f64) -> &[CylinderView] {
        let index = self.frames.partition_point(|frame| frame.0 < phase);
        &self.frames[index % self.frames.len()].1
    }

    /// Phase and pressure in one cylinder. It is empty for a cylinder that does not exist.
    pub fn pressures_pa(&self, cylinder: usize) -> impl Iterator<Item = (f64, f64)> {
        self.frames.iter().filter_map(move |(phase, cylinders)| {
            Some((*phase, cylinders.get(cylinder)?.pressure_pa))
        })
    }
}
