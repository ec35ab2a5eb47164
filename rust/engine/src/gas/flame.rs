//! The spark, and the flame that it starts.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use libm::pow;

use super::volume::{Gas, GasVolume};
use crate::air::{AMBIENT_K, AMBIENT_PA};
use crate::codec::StateCodec;
use crate::simd::CylinderLanes;
use crate::spec::Fuel;

const OXYGEN_PER_FUEL: f32 = 12.5;
/// 2 moles of fuel and 25 of oxygen become 34.
const MOLES_GAINED_PER_MOL: f32 = 7.0 / 27.0;
const MAX_TURBULENCE_M_S: f64 = 14.5;

/// A cylinder of burnt gas that grows until it fills the chamber.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flame {
    /// Zero once it is out.
    speed_m_s: CylinderLanes,
    /// As a share of the bore's.
    radius: CylinderLanes,
    /// As a share of the chamber's.
    height: CylinderLanes,
    /// Fuel that burns per mole of gas swept.
    fuel_share: CylinderLanes,
    /// The share of the chamber swept.
    progress: CylinderLanes,
}

/// The conditions of one spark.
pub(crate) struct SparkEvent {
    pub mean_piston_speed_m_s: f64,
    /// Uniform from 0 to 1.
    pub variation: f64,
    /// From the start of the coming step to the spark.
    pub delay_s: f32,
}

impl Flame {
    /// The share of the chamber that a burning flame has swept, or zero.
    pub fn progress(&self, lane: usize) -> f32 {
        if self.speed_m_s.0[lane] > 0.0 {
            self.progress.0[lane]
        } else {
            0.0
        }
    }

    pub(super) fn visit(&mut self, codec: &mut StateCodec) {
        codec.lanes(&mut self.speed_m_s, -1e5..=1e5);
        // A flame that is lit within a step starts from below zero.
        codec.lanes(&mut self.radius, -1e6..=1.0);
        codec.lanes(&mut self.height, -1e6..=1.0);
        codec.lanes(&mut self.fuel_share, 0.0..=1e3);
        codec.lanes(&mut self.progress, 0.0..=1e3);
    }

    /// Returns whether the mixture caught. `size_m` is the chamber's radius and height.
    pub(super) fn ignite(
        &mut self,
        lane: usize,
        chamber: &GasVolume,
        size_m: [f32; 2],
        fuel: &Fuel,
        spark: &SparkEvent,
    ) -> bool {
        let moles = f64::from(chamber.gas.moles.0[lane]);
        let fuel_share = f64::from(chamber.gas.fuel_mol.0[lane]) / moles;
        let oxygen_share = f64::from(chamber.gas.oxygen_mol.0[lane]) / moles;
        let leanness = oxygen_share / fuel_share / fuel.molecular_afr;
        if self.speed_m_s.0[lane] > 0.0 || !(0.5..=1.9).contains(&leanness) {
            return false;
        }
        let turbulence_m_s = (0.5 * spark.mean_piston_speed_m_s).min(MAX_TURBULENCE_M_S);
        let dilution = 0.7 * (1.0 - fuel_share - oxygen_share) / oxygen_share - 1.0;
        let efficiency = burning_efficiency(fuel, turbulence_m_s, dilution, spark.variation);
        let laminar_m_s = laminar_speed_m_s(
            leanness,
            chamber.temperatures_k().0[lane],
            chamber.pressure_pa.0[lane],
        );
        let speed_m_s = laminar_m_s * fuel.flame_speed_ratio.at(turbulence_m_s / laminar_m_s);
        let speed_m_s = (speed_m_s as f32).min(1e5);
        let burnable = fuel_share.min(oxygen_share / f64::from(OXYGEN_PER_FUEL));
        self.speed_m_s.0[lane] = speed_m_s;
        self.radius.0[lane] = -speed_m_s * spark.delay_s / size_m[0];
        self.height.0[lane] = -speed_m_s * spark.delay_s / size_m[1];
        self.fuel_share.0[lane] = (efficiency * burnable) as f32;
        self.progress.0[lane] = 0.0;
        true
    }

    /// Burns for one step. The flame goes out where it `is_quenched`.
    #[inline(always)]
    pub(super) fn burn<S: Simd>(
        &mut self,
        gas: &mut Gas<f32x8<S>>,
        per_size_m: [f32x8<S>; 2],
        is_quenched: mask32x8<S>,
        heat_j_per_mol: f32,
        dt_s: f32,
    ) {
        let simd = gas.moles.simd;
        let zero = f32x8::splat(simd, 0.0);
        // What passed the valve in the spark's own step may have done so before the spark.
        let is_out = is_quenched & self.radius.get(simd).simd_gt(0.0);
        let speed_m_s = is_out.select(zero, self.speed_m_s.get(simd));
        let growth_m = speed_m_s * dt_s;
        let radius = (self.radius.get(simd) + growth_m * per_size_m[0]).min(1.0);
        let height = (self.height.get(simd) + growth_m * per_size_m[1]).min(1.0);
        let progress = radius * radius * height.max(zero);
        let swept = progress - self.progress.get(simd);
        self.radius.set(radius);
        self.height.set(height);
        self.progress.set(progress);
        self.speed_m_s
            .set(progress.simd_lt(1.0).select(speed_m_s, zero));

        // Fuel burns on when the oxygen is gone. Scripts with an efficiency above 1 rely on that.
        let reached_mol = (gas.moles * swept * self.fuel_share.get(simd)).max(zero);
        let burnt_mol = reached_mol.min(gas.fuel_mol.max(zero));
        let oxygen_mol = (reached_mol * OXYGEN_PER_FUEL).min(gas.oxygen_mol.max(zero));
        gas.fuel_mol -= burnt_mol;
        gas.oxygen_mol -= oxygen_mol;
        gas.moles += (burnt_mol + oxygen_mol) * MOLES_GAINED_PER_MOL;
        gas.energy_j += burnt_mol * heat_j_per_mol;
    }
}

/// The share of the mixture that burns. A still or diluted one burns poorly and unevenly.
fn burning_efficiency(fuel: &Fuel, turbulence_m_s: f64, dilution: f64, variation: f64) -> f64 {
    let stirring = turbulence_m_s / fuel.max_turbulence_effect_m_s.max(1e-9);
    let purity = 1.0 - dilution / fuel.max_dilution_effect.max(1e-9);
    let quality = stirring.clamp(0.0, 1.0) * purity.clamp(0.0, 1.0);
    let chance = 1.0 - fuel.burning_efficiency_randomness * (1.0 - variation);
    let poor = fuel.low_efficiency_attenuation * chance;
    (fuel.max_burning_efficiency * (quality + (1.0 - quality) * poor)).max(0.0)
}

/// The usual power law for petrol, in temperature and pressure.
fn laminar_speed_m_s(leanness: f64, temperature_k: f32, pressure_pa: f32) -> f64 {
    let ambient_m_s = 0.305 - 0.549 * (leanness - 1.21) * (leanness - 1.21);
    let heating = f64::from(temperature_k / AMBIENT_K);
    let compression = f64::from(pressure_pa / AMBIENT_PA);
    ambient_m_s
        * pow(heating, 2.4 - 0.271 * pow(leanness, 3.51))
        * pow(compression, 0.14 * pow(leanness, 2.77) - 0.357)
}
