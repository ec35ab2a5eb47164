//! One step of the gas in every cylinder.

use fearless_simd::{f32x8, mask32x8, prelude::*};

use super::volume::{Gas, OrificeSide, each_field, transfer};
use super::{GasBlock, piston};
use crate::air::{GAS_CONSTANT, HEAT_CAPACITY, OXYGEN_SHARE};
use crate::model::{BlockModel, EngineModel, row_at};
use crate::simd::{self, Spline};

const WALL_W_PER_M2_K: f32 = 100.0;
const WALL_K: f32 = 363.15;
/// A change of cams takes this long, so that it does not click.
const CAM_CHANGE_S: f32 = 0.01;
/// Below this speed the rings lose their seal. A crank that stops on compression is then let
/// through, where a real one would rock back.
const SEALING_RAD_S: f32 = 5.0;
/// Flow constant of unsealed rings, per cubic metre of clearance: a leak of about 30 ms.
const UNSEALED_FLOW_PER_M3: f32 = 0.7;

/// How the crank moves during a step.
pub(crate) struct StepInput {
    pub middle_phase: f64,
    pub end_phase: f64,
    pub speed_rad_s: f32,
    pub opening: f32,
    /// Takes the high-speed cams in or out, whatever their limits say.
    pub high_cams: Option<bool>,
    pub dt_s: f32,
}

/// Advances the gas, and returns the pistons' torque.
#[inline(always)]
pub(crate) fn step<S: Simd>(
    simd: S,
    model: &EngineModel,
    blocks: &mut [GasBlock],
    motion: &StepInput,
) -> f32 {
    let fuel = &model.spec().fuel;
    let heat_j_per_mol = (fuel.molar_mass_kg * fuel.energy_j_per_kg) as f32;
    let mut torque_nm = f32x8::splat(simd, 0.0);
    for (block, model) in blocks.iter_mut().zip(&model.blocks) {
        torque_nm += block.step(simd, model, motion, heat_j_per_mol);
    }
    for (index, model) in model.blocks.iter().enumerate() {
        join_shared_volumes(simd, model, blocks, index);
    }
    simd::sum(torque_nm)
}

/// Applies every cylinder's flow to one block's copies of the plenums and collectors.
#[inline(always)]
fn join_shared_volumes<S: Simd>(
    simd: S,
    model: &BlockModel,
    blocks: &mut [GasBlock],
    index: usize,
) {
    let mut drawn = Gas::default().get(simd);
    let mut collected = drawn;
    for (source, sharing) in blocks.iter().zip(model.sharing.chunks(simd::LANE_COUNT)) {
        for (lane, sharing) in sharing.iter().enumerate() {
            let (plenum, collector) = (sharing.plenum.get(simd), sharing.collector.get(simd));
            drawn = each_field!(sum = drawn, x = source.from_plenum => *sum + plenum * x.0[lane]);
            collected = each_field!(sum = collected, x = source.to_collector => *sum + collector * x.0[lane]);
        }
    }
    let (plenum, collector) = {
        let block = &mut blocks[index];
        (&mut block.plenum.gas, &mut block.collector.gas)
    };
    plenum.set(&each_field!(held = plenum, x = drawn => held.get(simd) - *x));
    collector.set(&each_field!(held = collector, x = collected => held.get(simd) + *x));
}

#[inline(always)]
fn exchange<S: Simd>(
    held: &Gas<f32x8<S>>,
    given: &Gas<f32x8<S>>,
    taken: &Gas<f32x8<S>>,
) -> Gas<f32x8<S>> {
    each_field!(held = held, given = given, taken = taken => *held + (*given - *taken))
}

impl GasBlock {
    #[inline(always)]
    fn step<S: Simd>(
        &mut self,
        simd: S,
        model: &BlockModel,
        motion: &StepInput,
        heat_j_per_mol: f32,
    ) -> f32x8<S> {
        let dt_s = motion.dt_s;
        let zero = f32x8::splat(simd, 0.0);
        let nothing = Gas::default().get(simd);
        let [intake_flow, exhaust_flow] = self.valve_flows(simd, model, motion);
        let rates = &mut self.rates;
        let inlet_fuel = self.inlet_fuel.get(simd);
        let mixture = OrificeSide::ambient(inlet_fuel, (-inlet_fuel + 1.0) * OXYGEN_SHARE);
        let outside = OrificeSide::ambient(zero, zero);

        let volume_m3 = model.plenum.volume_m3.get(simd);
        let (held, plenum) = self.plenum.open(&model.plenum, volume_m3, dt_s);
        let flow = self.inlet_flow.get(simd);
        let inlet = transfer(
            &mut rates.throttle,
            flow,
            &mixture,
            &plenum.sideways(),
            dt_s,
        );
        self.plenum
            .gas
            .set(&exchange(&held, &inlet.given, &nothing));
        self.drawn_fuel_mol.add(inlet.given.fuel_mol);

        let volume_m3 = model.runner.volume_m3.get(simd);
        let (held, runner) = self.runner.open(&model.runner, volume_m3, dt_s);
        let flow = model.runner_flow.get(simd);
        let drawn = transfer(&mut rates.runner, flow, &plenum, &runner, dt_s);
        self.from_plenum.set(&drawn.taken);

        let start_m3 = self.chamber_m3.get(simd);
        let (charge, chamber) = self.chamber.open(&model.chamber, start_m3, dt_s);
        let intake = transfer(
            &mut rates.intake_valve,
            intake_flow,
            &runner,
            &chamber,
            dt_s,
        );
        self.runner
            .gas
            .set(&exchange(&held, &drawn.given, &intake.taken));

        let volume_m3 = model.primary.volume_m3.get(simd);
        let (held, primary) = self.primary.open(&model.primary, volume_m3, dt_s);
        let exhaust = transfer(
            &mut rates.exhaust_valve,
            exhaust_flow,
            &chamber,
            &primary,
            dt_s,
        );
        let charge = exchange(&charge, &intake.given, &exhaust.taken);

        let unsealed = (1.0 - motion.speed_rad_s * (1.0 / SEALING_RAD_S)).max(0.0);
        let flow = model.blowby_flow.get(simd)
            + model.chamber.volume_m3.get(simd) * (unsealed * UNSEALED_FLOW_PER_M3);
        let leak = transfer(&mut rates.blowby, flow, &chamber.sideways(), &outside, dt_s);
        let mut charge = exchange(&charge, &nothing, &leak.taken);

        let volume_m3 = model.collector.volume_m3.get(simd);
        let (pooled, collector) = self.collector.open(&model.collector, volume_m3, dt_s);
        let flow = model.primary_flow.get(simd);
        let collected = transfer(&mut rates.primary, flow, &primary, &collector, dt_s);
        self.primary
            .gas
            .set(&exchange(&held, &exhaust.given, &collected.taken));
        self.to_collector.set(&collected.given);

        let flow = model.outlet_flow.get(simd);
        let rear = collector.turned_round();
        let outlet = transfer(&mut rates.outlet, flow, &rear, &outside, dt_s);
        self.collector
            .gas
            .set(&exchange(&pooled, &nothing, &outlet.taken));

        let end = row_at(motion.end_phase);
        let end_m3 = Spline::value(end.1).of(simd, &model.volume_m3[end.0..]);
        let (area_m2, per_radius_m) = (model.bore_area_m2.get(simd), model.per_radius_m.get(simd));
        let per_size_m = [per_radius_m, area_m2 * 2.0 / (start_m3 + end_m3)];
        let intake_mol_s = rates.intake_valve.get(simd).abs();
        let is_quenched = intake_mol_s.simd_gt(model.quenching_flow_mol_s);
        self.flame
            .burn(&mut charge, per_size_m, is_quenched, heat_j_per_mol, dt_s);

        let wall_m2 = (area_m2 + start_m3 * per_radius_m) * 2.0;
        let excess_k = chamber.heat_j_per_mol * (1.0 / GAS_CONSTANT) - WALL_K;
        let wall_j_per_k = (wall_m2 * (WALL_W_PER_M2_K * dt_s)).min(charge.moles * GAS_CONSTANT);
        charge.energy_j -= wall_j_per_k * excess_k;

        // The piston's work by the trapezoid rule, solved for the pressure at the end.
        let motion_j = chamber.mole.energy_j - chamber.heat_j_per_mol * HEAT_CAPACITY;
        let heat_j = charge.energy_j - motion_j * charge.moles;
        let half_swept_m3 = ((end_m3 - start_m3) * 0.5).max(-end_m3);
        let end_pa = ((heat_j - chamber.pressure_pa * half_swept_m3)
            / (end_m3 * HEAT_CAPACITY + half_swept_m3))
            .max(zero);
        charge.energy_j -= (chamber.pressure_pa + end_pa) * half_swept_m3;
        self.chamber.gas.set(&charge);
        self.chamber_m3.set(end_m3);
        self.chamber_pa.set(end_pa);
        piston::torque_nm(model, end, motion.speed_rad_s, end_pa)
    }

    /// Flow constants of the intake and exhaust valves.
    #[inline(always)]
    fn valve_flows<S: Simd>(
        &mut self,
        simd: S,
        model: &BlockModel,
        motion: &StepInput,
    ) -> [f32x8<S>; 2] {
        let (row, fraction) = row_at(motion.middle_phase);
        let spline = Spline::value(fraction);
        let intake = spline.of(simd, &model.valves.intake[row..]);
        let exhaust = spline.of(simd, &model.valves.exhaust[row..]);
        let Some(high) = &model.high_cams else {
            return [intake, exhaust];
        };
        let is_wanted = high.min_speed_rad_s.get(simd).simd_lt(motion.speed_rad_s)
            & high
                .min_manifold_pa
                .get(simd)
                .simd_lt(self.plenum.pressure_pa.get(simd))
            & high.min_opening.get(simd).simd_lt(motion.opening);
        let is_wanted = match motion.high_cams {
            Some(forced) => mask32x8::splat(simd, forced),
            None => is_wanted,
        };
        let change = f32x8::splat(simd, motion.dt_s * (1.0 / CAM_CHANGE_S));
        let share = self.high_cam_share.get(simd) + is_wanted.select(change, -change);
        let share = share.max(0.0).min(1.0);
        self.high_cam_share.set(share);
        [
            intake + (spline.of(simd, &high.valves.intake[row..]) - intake) * share,
            exhaust + (spline.of(simd, &high.valves.exhaust[row..]) - exhaust) * share,
        ]
    }
}
