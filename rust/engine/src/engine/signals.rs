//! From the gas to the trace.

use fearless_simd::{f32x8, prelude::*};

use crate::TraceFrameMut;
use crate::air::MOLAR_MASS_KG;
use crate::gas::GasBlock;
use crate::simd::{CylinderLanes, LANE_COUNT};

/// Exhaust flow, intake flow and pressure, as in a trace frame.
pub(crate) type Signals<T> = [T; 3];

/// A binomial filter, 1-3-3-1, which takes 3 dB off at 3.6 kHz.
///
/// On gas that moves every second step it is a cubic B-spline, which leaves no tone at that rate.
/// It runs at full detail too, so that both levels have the same delay.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Smoother {
    stages: Signals<[CylinderLanes; 3]>,
}

impl Smoother {
    /// Settled on still gas.
    pub fn new(gas: &GasBlock) -> Self {
        let still = [CylinderLanes::default(); 3];
        Self {
            stages: [still, still, [gas.chamber_pa; 3]],
        }
    }

    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, gas: &GasBlock) -> Signals<f32x8<S>> {
        let mut signals = [
            gas.rates.exhaust_valve.get(simd) * MOLAR_MASS_KG,
            gas.rates.intake_valve.get(simd) * MOLAR_MASS_KG,
            gas.chamber_pa.get(simd),
        ];
        for (signal, stages) in signals.iter_mut().zip(&mut self.stages) {
            for stage in stages {
                let last = stage.get(simd);
                stage.set(*signal);
                *signal = (*signal + last) * 0.5;
            }
        }
        signals
    }
}

/// Copies a block's real cylinders into a frame.
#[inline(always)]
pub(super) fn write<S: Simd>(frame: &mut TraceFrameMut, block: usize, signals: &Signals<f32x8<S>>) {
    write_lanes(frame.exhaust_flow_kg_s, block, signals[0]);
    write_lanes(frame.intake_flow_kg_s, block, signals[1]);
    write_lanes(frame.pressure_pa, block, signals[2]);
}

#[inline(always)]
fn write_lanes<S: Simd>(values: &mut [f32], block: usize, lanes: f32x8<S>) {
    let values = &mut values[block * LANE_COUNT..];
    if let Some(whole) = values.first_chunk_mut() {
        lanes.store_array(whole);
        return;
    }
    // A copy of unknown length would be a call to `memcpy`.
    for (lane, value) in lanes.to_array().into_iter().enumerate() {
        if let Some(slot) = values.get_mut(lane) {
            *slot = value;
        }
    }
}
