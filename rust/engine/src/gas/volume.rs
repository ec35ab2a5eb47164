//! Volumes of gas, and flow between them.
//!
//! Moved gas takes its share of composition, momentum and energy, with no flow work, and moving
//! gas presses on the opening ahead of it. Engine scripts are tuned around these rules.

use fearless_simd::{f32x8, prelude::*};

use crate::air::*;
use crate::codec::{LARGEST, StateCodec};
use crate::model::Vessel;
use crate::simd::CylinderLanes;

const MIN_PA: f32 = 10.0;
const MIN_K: f32 = 50.0;
const MAX_K: f32 = 20_000.0;
/// Keeps a vanishing species clear of subnormal numbers.
const TRACE_MOL: f32 = 1e-18;
/// The most of a volume that all its openings together may take in one step.
const MAX_OUTFLOW: f32 = 0.9;
/// The share of the openings' worst-case stiffness that is solved for. Under a half is unstable, and
/// more than is needed acts as a plug of gas in each opening.
const STIFFNESS: f32 = 0.7;
/// The drop in pressure, as a share of the source's, at which a nozzle chokes.
const CHOKING_DROP: f32 = 0.4717;

/// What a volume holds, or what moves between two in a step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gas<T> {
    pub moles: T,
    /// Heat and the energy of bulk motion together, so that each is traded for the other.
    pub energy_j: T,
    /// Positive from the throttle towards the tailpipe.
    pub momentum_n_s: T,
    pub fuel_mol: T,
    pub oxygen_mol: T,
}

/// Builds a `Gas` by evaluating an expression for each field. Closures would not be inlined into
/// the function that enables the CPU's features.
macro_rules! each_field {
    ($($name:ident = $gas:expr),+ => $value:expr) => {
        Gas {
            moles: { $(let $name = &$gas.moles;)+ $value },
            energy_j: { $(let $name = &$gas.energy_j;)+ $value },
            momentum_n_s: { $(let $name = &$gas.momentum_n_s;)+ $value },
            fuel_mol: { $(let $name = &$gas.fuel_mol;)+ $value },
            oxygen_mol: { $(let $name = &$gas.oxygen_mol;)+ $value },
        }
    };
}
pub(super) use each_field;

impl Gas<CylinderLanes> {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> Gas<f32x8<S>> {
        each_field!(field = self => field.get(simd))
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, gas: &Gas<f32x8<S>>) {
        *self = each_field!(field = gas => CylinderLanes(field.to_array()));
    }
}

/// The state of a volume.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GasVolume {
    pub gas: Gas<CylinderLanes>,
    /// At the start of the last step.
    pub pressure_pa: CylinderLanes,
}

/// A volume as its openings see it during a step.
#[derive(Clone, Copy)]
pub(super) struct OrificeSide<S: Simd> {
    /// What presses on the opening towards the tailpipe, at the middle of the step.
    pub ahead_pa: f32x8<S>,
    /// The same for the opening towards the throttle.
    pub behind_pa: f32x8<S>,
    pub pressure_pa: f32x8<S>,
    /// R·T.
    pub heat_j_per_mol: f32x8<S>,
    pub m3_per_mol: f32x8<S>,
    pub sound_m_s: f32x8<S>,
    pub per_area_m2: f32x8<S>,
    /// Openings over volume: how sharply its pressure answers a change in all its flows.
    pub stiffness_per_m3: f32x8<S>,
    pub max_outflow_mol: f32x8<S>,
    /// What one mole of it carries.
    pub mole: Gas<f32x8<S>>,
}

impl GasVolume {
    /// Still gas at a pressure and a temperature, with mole fractions of fuel and oxygen.
    pub fn fill(&mut self, lane: usize, volume_m3: f32, pa: f32, kelvin: f32, mixture: [f32; 2]) {
        let moles = pa * volume_m3 / (GAS_CONSTANT * kelvin);
        self.gas.moles.0[lane] = moles;
        self.gas.energy_j.0[lane] = HEAT_CAPACITY * pa * volume_m3;
        self.gas.momentum_n_s.0[lane] = 0.0;
        self.gas.fuel_mol.0[lane] = moles * mixture[0];
        self.gas.oxygen_mol.0[lane] = moles * mixture[1];
        self.pressure_pa.0[lane] = pa;
    }

    pub fn visit(&mut self, codec: &mut StateCodec, vessel: &Vessel) {
        const MOST_MOL_PER_M3: f64 = 1e5;
        let volume_m3 = f64::from(vessel.volume_m3.0.into_iter().fold(0.0, f32::max));
        let Gas {
            moles,
            energy_j,
            momentum_n_s,
            fuel_mol,
            oxygen_mol,
        } = &mut self.gas;
        let most_mol = MOST_MOL_PER_M3 * volume_m3;
        codec.lanes(moles, 0.0..=most_mol);
        for (lanes, most) in [
            (energy_j, LARGEST * volume_m3),
            (momentum_n_s, 1e2 * most_mol),
            (fuel_mol, most_mol),
            (oxygen_mol, most_mol),
        ] {
            codec.lanes(lanes, -most..=most);
        }
        codec.lanes(&mut self.pressure_pa, 0.0..=LARGEST);
    }

    pub fn temperatures_k(&self) -> CylinderLanes {
        CylinderLanes::from_fn(|lane| {
            let moles = self.gas.moles.0[lane];
            let momentum_n_s = self.gas.momentum_n_s.0[lane] / moles;
            let motion_j = momentum_n_s * momentum_n_s * (0.5 / MOLAR_MASS_KG);
            let heat_j = self.gas.energy_j.0[lane] / moles - motion_j;
            (heat_j / (HEAT_CAPACITY * GAS_CONSTANT)).clamp(MIN_K, MAX_K)
        })
    }

    /// Starts a step: returns the contents, bounded and slowed by drag, and how they press.
    #[inline(always)]
    pub(super) fn open<S: Simd>(
        &mut self,
        vessel: &Vessel,
        volume_m3: f32x8<S>,
        dt_s: f32,
    ) -> (Gas<f32x8<S>>, OrificeSide<S>) {
        const J_PER_MOL_K: f32 = HEAT_CAPACITY * GAS_CONSTANT;
        // At the speed of sound, this share of the energy is motion.
        const SONIC_SHARE: f32 = 0.5 * GAMMA / (HEAT_CAPACITY + 0.5 * GAMMA);
        let simd = volume_m3.simd;
        let zero = f32x8::splat(simd, 0.0);
        let held = self.gas.get(simd);
        let moles = held.moles.max(volume_m3 * (MIN_PA / AMBIENT_J_PER_MOL));
        let (per_mol, per_m3) = (moles.recip(), volume_m3.recip());
        let energy_j = (held.energy_j * per_mol)
            .max(J_PER_MOL_K * MIN_K)
            .min(J_PER_MOL_K * MAX_K);
        let fastest_n_s = (energy_j * (2.0 * MOLAR_MASS_KG * SONIC_SHARE)).sqrt();
        let momentum_n_s = (held.momentum_n_s * per_mol).abs().min(fastest_n_s);
        let motion_j = momentum_n_s * momentum_n_s * (0.5 / MOLAR_MASS_KG);
        let heat_j_per_mol = (energy_j - motion_j) * (1.0 / HEAT_CAPACITY);
        let mol_per_m3 = moles * per_m3;
        let pressure_pa = heat_j_per_mol * mol_per_m3;

        // p·((1 + y)^3.5 − 1) as a series, where y = 0.2·Mach².
        let y = motion_j / (heat_j_per_mol * (HEAT_CAPACITY * GAMMA));
        let ram_pa = motion_j * mol_per_m3 * (y * (y * 0.64 + 1.25) + 1.0);
        let ram_ahead_pa = held.momentum_n_s.simd_gt(0.0).select(ram_pa, zero);
        let drag_n_s = ram_pa * (vessel.drag_area_m2.get(simd) * dt_s);
        let slowed_n_s = (momentum_n_s * moles - drag_n_s).max(zero);

        let trend_pa = pressure_pa - self.pressure_pa.get(simd);
        let midway_pa = (pressure_pa + trend_pa * 0.5).max(pressure_pa * 0.5);
        self.pressure_pa.set(pressure_pa);

        let openings = vessel.openings.get(simd);
        let gas = Gas {
            moles,
            // Rebuilding this from its share per mole would add rounding noise to every step.
            energy_j: (held.energy_j)
                .max(moles * (J_PER_MOL_K * MIN_K))
                .min(moles * (J_PER_MOL_K * MAX_K)),
            momentum_n_s: slowed_n_s.copysign(held.momentum_n_s),
            fuel_mol: held.fuel_mol.max(TRACE_MOL).min(moles),
            oxygen_mol: held.oxygen_mol.max(TRACE_MOL).min(moles),
        };
        let side = OrificeSide {
            ahead_pa: midway_pa + ram_ahead_pa,
            behind_pa: midway_pa + (ram_pa - ram_ahead_pa),
            pressure_pa,
            heat_j_per_mol,
            m3_per_mol: volume_m3 * per_mol,
            sound_m_s: (heat_j_per_mol * (GAMMA / MOLAR_MASS_KG)).sqrt(),
            per_area_m2: vessel.per_area_m2.get(simd),
            stiffness_per_m3: openings * per_m3,
            max_outflow_mol: moles * MAX_OUTFLOW / openings,
            mole: Gas {
                moles: f32x8::splat(simd, 1.0),
                energy_j,
                momentum_n_s: momentum_n_s.copysign(held.momentum_n_s),
                fuel_mol: gas.fuel_mol * per_mol,
                oxygen_mol: gas.oxygen_mol * per_mol,
            },
        };
        (gas, side)
    }
}

impl<S: Simd> OrificeSide<S> {
    /// The open air, with these mole fractions of fuel and oxygen.
    #[inline(always)]
    pub fn ambient(fuel_mol: f32x8<S>, oxygen_mol: f32x8<S>) -> Self {
        let simd = fuel_mol.simd;
        let zero = f32x8::splat(simd, 0.0);
        let pressure_pa = f32x8::splat(simd, AMBIENT_PA);
        Self {
            ahead_pa: pressure_pa,
            behind_pa: pressure_pa,
            pressure_pa,
            heat_j_per_mol: f32x8::splat(simd, AMBIENT_J_PER_MOL),
            m3_per_mol: f32x8::splat(simd, AMBIENT_J_PER_MOL / AMBIENT_PA),
            sound_m_s: zero,
            per_area_m2: zero,
            stiffness_per_m3: zero,
            max_outflow_mol: f32x8::splat(simd, f32::MAX),
            mole: Gas {
                moles: f32x8::splat(simd, 1.0),
                energy_j: f32x8::splat(simd, HEAT_CAPACITY * AMBIENT_J_PER_MOL),
                momentum_n_s: zero,
                fuel_mol,
                oxygen_mol,
            },
        }
    }

    /// A collector as its outlet sees it. In engine-sim that is at the same end as the primaries,
    /// and has no jet, so moving gas neither rams it nor draws the cylinders empty.
    #[inline(always)]
    pub fn turned_round(&self) -> Self {
        Self {
            ahead_pa: self.behind_pa,
            per_area_m2: f32x8::splat(self.behind_pa.simd, 0.0),
            ..*self
        }
    }

    /// The same volume, seen from an opening at right angles to its motion.
    #[inline(always)]
    pub fn sideways(&self) -> Self {
        let still_pa = self.ahead_pa.min(self.behind_pa);
        Self {
            ahead_pa: still_pa,
            behind_pa: still_pa,
            per_area_m2: f32x8::splat(still_pa.simd, 0.0),
            ..*self
        }
    }
}

/// What passes an opening in a step.
pub(super) struct GasTransfer<S: Simd> {
    /// To subtract from the volume nearer the throttle.
    pub taken: Gas<f32x8<S>>,
    /// To add to the volume nearer the tailpipe.
    pub given: Gas<f32x8<S>>,
}

/// Moves gas through a restriction, and updates its rate of flow.
///
/// The nozzle law `q·|q| = G·Δp` has an infinite slope at Δp = 0, so an explicit step chatters. Here
/// Δp also answers the *change* of flow since the last step: `q·|q| = G·(Δp − K·(q − q_last))`, K
/// being the pressure that a unit of flow makes in a step. That is a quadratic in q. It is stable
/// for any size of volume, exact in steady flow, and needs no order among the openings.
#[inline(always)]
pub(super) fn transfer<S: Simd>(
    rate_mol_s: &mut CylinderLanes,
    flow_constant: f32x8<S>,
    behind: &OrificeSide<S>,
    ahead: &OrificeSide<S>,
    dt_s: f32,
) -> GasTransfer<S> {
    let simd = flow_constant.simd;
    let drop_pa = behind.ahead_pa - ahead.behind_pa;
    let stiffness = behind.heat_j_per_mol.max(ahead.heat_j_per_mol)
        * ((behind.stiffness_per_m3 + ahead.stiffness_per_m3) * (STIFFNESS * dt_s));
    let drive_pa = drop_pa + stiffness * rate_mol_s.get(simd);
    let is_forward = drive_pa.simd_ge(0.0);

    let source_pa = is_forward.select(behind.ahead_pa, ahead.behind_pa);
    let source_heat = is_forward.select(behind.heat_j_per_mol, ahead.heat_j_per_mol);
    let drop = (drop_pa.abs() / source_pa).max(1e-9);
    let conductance =
        flow_constant * flow_constant * source_pa * nozzle_squared(drop) / (source_heat * drop);
    let half = conductance * stiffness * 0.5;
    let pushed = conductance * drive_pa.abs();
    // The root, in the form that loses no digits when the volumes are small.
    let free_mol_s = pushed / ((half * half + pushed).sqrt() + half).max(1e-20);
    let most_mol = is_forward.select(behind.max_outflow_mol, ahead.max_outflow_mol);
    let moved_mol = (free_mol_s * dt_s).min(most_mol);
    let moles = moved_mol.copysign(drive_pa);
    rate_mol_s.set(moles * (1.0 / dt_s));

    let moved = each_field!(a = behind.mole, b = ahead.mole => is_forward.select(*a, *b) * moles);
    // The jet drags the gas on both sides along with it.
    let jet_m3_s = free_mol_s * is_forward.select(behind.m3_per_mol, ahead.m3_per_mol);
    let mass_kg = moles * MOLAR_MASS_KG;
    let behind_n_s = mass_kg * (jet_m3_s * behind.per_area_m2).min(behind.sound_m_s);
    let ahead_n_s = mass_kg * (jet_m3_s * ahead.per_area_m2).min(ahead.sound_m_s);
    GasTransfer {
        taken: Gas {
            momentum_n_s: moved.momentum_n_s - behind_n_s,
            ..moved
        },
        given: Gas {
            momentum_n_s: moved.momentum_n_s + ahead_n_s,
            ..moved
        },
    }
}

/// The square of the nozzle function, `7·(x^(2/γ) − x^(1 + 1/γ))` with `x = 1 − drop`.
#[inline(always)]
fn nozzle_squared<S: Simd>(drop: f32x8<S>) -> f32x8<S> {
    let drop = drop.min(CHOKING_DROP);
    drop * (drop * (drop * 0.0213 - 15.0 / 7.0) + 2.0)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_nozzle_polynomial_follows_isentropic_flow() {
        for percent in 1..100 {
            let drop = percent as f32 / 100.0;
            let x = (1.0 - drop).max(0.5283);
            let exact = (7.0 * (x.powf(2.0 / 1.4) - x.powf(2.4 / 1.4))).sqrt();
            let ours = dispatch!(Level::new(), simd => nozzle_squared(f32x8::splat(simd, drop))[0]);
            assert!((ours.sqrt() / exact - 1.0).abs() < 1e-3, "at {drop}");
        }
    }
}
