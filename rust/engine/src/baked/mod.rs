//! An engine's steady states, recorded from the simulation, to stand in for it far away.
//!
//! Tables are read by speed and *load*: how full the manifold is, from 0 with the throttle sealed
//! to 1 with it wide open at that speed. There is a set with sparks and a set without.

mod background;
mod baker;
mod grid;

use fearless_simd::{f32x8, prelude::*};

pub(crate) use background::BackgroundBake;
pub use baker::Baker;
use grid::{GridCorner, SpeedLoadGrid};

use crate::engine::Signals;
use crate::simd::CylinderLanes;

/// Rows of pulses in a cycle.
pub(crate) const PULSE_ROW_COUNT: usize = 160;

/// Means over a cycle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CycleMeans {
    pub piston_nm: f32,
    pub manifold_pa: f32,
    pub fuel_kg_s: f32,
    pub exhaust_k: f32,
}

impl CycleMeans {
    pub fn add(&mut self, other: &Self, weight: f32) {
        self.piston_nm += weight * other.piston_nm;
        self.manifold_pa += weight * other.manifold_pa;
        self.fuel_kg_s += weight * other.fuel_kg_s;
        self.exhaust_k += weight * other.exhaust_k;
    }
}

#[derive(Clone, Debug)]
struct TorqueMap {
    grid: SpeedLoadGrid,
    readings: Box<[CycleMeans]>,
}

impl TorqueMap {
    fn add_to(&self, total: &mut CycleMeans, speed_rad_s: f64, load: f64, share: f32) {
        if share > 0.0 {
            for (node, weight) in self.grid.corners(speed_rad_s, load) {
                total.add(&self.readings[node], share * weight);
            }
        }
    }
}

/// Which recorded cycles to mix, and how much of each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PulseMix {
    corners: [GridCorner; 8],
    len: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct BakedTables {
    /// On the ordinary cams, then on the high-speed ones if there are any.
    fired: Vec<TorqueMap>,
    unfired: TorqueMap,
    pulse_grid: SpeedLoadGrid,
    block_count: usize,
    /// By cycle, then block, then row. The fired cycles come first.
    pulses: Box<[Signals<CylinderLanes>]>,
    /// The steps that baking them took.
    step_count: u64,
}

impl BakedTables {
    /// Below this speed, flows and torque shrink towards zero.
    pub fn slowest_rad_s(&self) -> f64 {
        self.pulse_grid.speeds_rad_s[0]
    }

    /// `firing` is the share of the cylinders that fire.
    pub fn reading(
        &self,
        speed_rad_s: f64,
        load: f64,
        firing: f32,
        is_on_high_cams: bool,
    ) -> CycleMeans {
        let mut reading = CycleMeans::default();
        self.fired[usize::from(is_on_high_cams)].add_to(&mut reading, speed_rad_s, load, firing);
        self.unfired
            .add_to(&mut reading, speed_rad_s, load, 1.0 - firing);
        let share = (speed_rad_s / self.slowest_rad_s()).min(1.0) as f32;
        reading.piston_nm *= share;
        reading.fuel_kg_s *= share;
        reading
    }

    pub fn pulse_mix(&self, speed_rad_s: f64, load: f64, firing: f32) -> PulseMix {
        let mut mix = PulseMix::default();
        for (node, weight) in self.pulse_grid.corners(speed_rad_s, load) {
            for (first, share) in [(0, firing), (self.pulse_grid.node_count(), 1.0 - firing)] {
                mix.corners[mix.len] = (self.first_row(first + node), weight * share);
                mix.len += usize::from(weight * share > 0.0);
            }
        }
        mix
    }

    /// One row of a mix, for one block.
    #[inline(always)]
    pub fn pulse<S: Simd>(
        &self,
        simd: S,
        mix: &PulseMix,
        block: usize,
        row: usize,
    ) -> Signals<f32x8<S>> {
        let offset = block * PULSE_ROW_COUNT + row % PULSE_ROW_COUNT;
        let mut total = [f32x8::splat(simd, 0.0); 3];
        for &(first_row, weight) in &mix.corners[..mix.len] {
            for (total, signal) in total.iter_mut().zip(&self.pulses[first_row + offset]) {
                *total += signal.get(simd) * weight;
            }
        }
        total
    }

    /// A block's pressures at the row nearest to a phase.
    pub fn pressures_pa(&self, mix: &PulseMix, block: usize, phase: f64) -> CylinderLanes {
        let row = (phase * PULSE_ROW_COUNT as f64).round() as usize;
        fearless_simd::dispatch!(fearless_simd::Level::baseline(), simd => {
            CylinderLanes(self.pulse(simd, mix, block, row)[2].max(1.0).to_array())
        })
    }

    fn first_row(&self, cycle: usize) -> usize {
        cycle * self.block_count * PULSE_ROW_COUNT
    }
}
