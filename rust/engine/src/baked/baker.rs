//! Runs an engine through its steady states, one cycle at a time.

use std::sync::Arc;

use super::{BakedTables, CycleMeans, PULSE_ROW_COUNT, SpeedLoadGrid, TorqueMap};
use crate::engine::ManagementOverride;
use crate::model::{CYCLE_RAD, MAX_SPEED_RAD_S};
use crate::simd::locate;
use crate::{CrankLoad, Engine, EngineControls, EngineModel, PhysicsDetail, STEP_RATE_HZ, Trace};

const MIN_SPEED_RAD_S: f64 = 10.0;
/// Below this speed, reduced detail gives the same torque for less work.
const REDUCED_BELOW_RAD_S: f64 = 120.0;
/// A map's speeds past the limiter, as multiples of it.
const OVER_REVS: [f64; 3] = [1.3, 1.8, 3.0];
const MIN_CYCLES: u32 = 3;
/// Torque creeps on for some cycles after it seems steady, by up to 3%. Sound does not mind.
const MIN_TORQUE_CYCLES: u32 = 7;
const MAX_CYCLES: u32 = 30;
/// A node has settled once the manifold has less than this still to move.
const SETTLED_PA: f64 = 250.0;
/// Its torque, as a mean effective pressure, must also have changed by less than this in a cycle.
const STEADY_PA: f64 = 1500.0;
/// A paced bake costs as much as this many running engines of up to eight cylinders.
const BAKE_PACE: f64 = 16.0;
/// Readings of the manifold in a cycle.
const READINGS_PER_CYCLE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
enum BakePass {
    /// Of one of `BakedTables::fired`.
    FiredMap(usize),
    UnfiredMap,
    FiredPulses,
    UnfiredPulses,
}

/// Bakes a model in slices of a few milliseconds, so that a worker can do other jobs between them.
#[derive(Debug)]
pub struct Baker {
    engine: Engine,
    trace: Trace,
    /// Gone once they are in the model.
    tables: Option<BakedTables>,
    pass: BakePass,
    visit: usize,
    cycles_at_node: u32,
    last_cycle: CycleMeans,
    step_count: u64,
}

impl EngineModel {
    /// Records the tables for [`PhysicsDetail::Baked`], which takes a second or two. Running
    /// engines start to use them when it is done. [`Baker`] does the same in slices.
    pub fn bake(self: &Arc<Self>) {
        let mut baker = Baker::new(self);
        while !baker.run_slice() {}
    }

    /// Whether the tables for [`PhysicsDetail::Baked`] are ready.
    pub fn is_baked(&self) -> bool {
        self.baked.get().is_some()
    }

    /// The steps that its bake took, once that is done. It is the same in every run.
    pub fn bake_step_count(&self) -> Option<u64> {
        self.baked.get().map(|tables| tables.step_count)
    }

    /// The steps that a bake may take in `dt_s` of a game without being felt.
    pub fn bake_steps_in(&self, dt_s: f64) -> f64 {
        BAKE_PACE * dt_s * f64::from(STEP_RATE_HZ) / self.blocks.len() as f64
    }
}

impl Baker {
    /// Does none of the work yet.
    pub fn new(model: &Arc<EngineModel>) -> Self {
        let map = |grid: SpeedLoadGrid| TorqueMap {
            readings: vec![CycleMeans::default(); grid.node_count()].into(),
            grid,
        };
        let slowest_rad_s = 0.35 * model.idle_rad_s();
        let mut fired = vec![map(grid(model, slowest_rad_s, [24, 15], &OVER_REVS))];
        if let Some(vtec) = model.spec().vtec() {
            let from_rad_s = vtec.min_speed_rad_s.max(slowest_rad_s);
            fired.push(map(grid(model, from_rad_s, [12, 15], &OVER_REVS)));
        }
        let pulse_grid = grid(model, slowest_rad_s, [6, 4], &[]);
        let block_count = model.blocks.len();
        let row_count = 2 * pulse_grid.node_count() * block_count * PULSE_ROW_COUNT;
        let mut engine = Engine::new(Arc::clone(model), 0);
        engine.burn_evenly();
        Self {
            engine,
            trace: Trace::new(
                model.cylinder_count(),
                cycle_steps(pulse_grid.speeds_rad_s[0]),
            ),
            tables: Some(BakedTables {
                fired,
                unfired: map(grid(model, slowest_rad_s, [10, 8], &OVER_REVS)),
                pulse_grid,
                block_count,
                pulses: vec![Default::default(); row_count].into(),
                step_count: 0,
            }),
            pass: BakePass::FiredMap(0),
            visit: 0,
            cycles_at_node: 0,
            last_cycle: CycleMeans::default(),
            step_count: 0,
        }
    }

    /// The steps that it has simulated so far.
    pub fn step_count(&self) -> u64 {
        self.step_count
    }

    /// Simulates one cycle, and returns whether the model is now baked.
    pub fn run_slice(&mut self) -> bool {
        let model = Arc::clone(self.engine.model());
        let Some(mut tables) = self.tables.take().filter(|_| !model.is_baked()) else {
            return true;
        };
        let grid = match self.pass {
            BakePass::FiredMap(cams) => &tables.fired[cams].grid,
            BakePass::UnfiredMap => &tables.unfired.grid,
            BakePass::FiredPulses | BakePass::UnfiredPulses => &tables.pulse_grid,
        };
        let (node, node_count) = (grid.visit(self.visit), grid.node_count());
        let (speed_rad_s, load) = grid.point(node);
        if let Some(reading) = self.settle(speed_rad_s, load) {
            match self.pass {
                BakePass::FiredMap(cams) => tables.fired[cams].readings[node] = reading,
                BakePass::UnfiredMap => tables.unfired.readings[node] = reading,
                BakePass::FiredPulses => self.copy_pulses(&mut tables, node),
                BakePass::UnfiredPulses => self.copy_pulses(&mut tables, node_count + node),
            }
            self.visit = (self.visit + 1) % node_count;
            if self.visit == 0 {
                self.pass = match self.pass {
                    BakePass::FiredMap(0) if tables.fired.len() > 1 => BakePass::FiredMap(1),
                    BakePass::FiredMap(_) => BakePass::FiredPulses,
                    BakePass::FiredPulses => BakePass::UnfiredMap,
                    BakePass::UnfiredMap => BakePass::UnfiredPulses,
                    BakePass::UnfiredPulses => {
                        tables.step_count = self.step_count;
                        model.baked.get_or_init(|| tables);
                        return true;
                    }
                };
            }
        }
        self.tables = Some(tables);
        false
    }

    /// Runs one more cycle at a node, and returns its reading once that has settled.
    fn settle(&mut self, speed_rad_s: f64, load: f64) -> Option<CycleMeans> {
        let breathing = &self.engine.model().breathing;
        let opening = breathing.opening_for_load(load, speed_rad_s);
        let lag_cycles = speed_rad_s / CYCLE_RAD / breathing.emptying_per_s(speed_rad_s);
        let (is_firing, high_cams) = match self.pass {
            BakePass::FiredMap(cams) => (true, Some(cams == 1)),
            pass => (pass == BakePass::FiredPulses, None),
        };
        self.engine.set_override(ManagementOverride {
            opening,
            is_firing,
            high_cams,
        });
        let cycle = self.run_cycle(speed_rad_s);
        let last = std::mem::replace(&mut self.last_cycle, cycle);
        self.cycles_at_node += 1;
        let to_move_pa = f64::from(cycle.manifold_pa - last.manifold_pa).abs() * lag_cycles;
        let change_nm = f64::from(cycle.piston_nm - last.piston_nm).abs();
        let change_pa = change_nm * CYCLE_RAD / self.engine.model().displacement_m3();
        let min_cycles = match self.pass {
            BakePass::FiredMap(_) => MIN_TORQUE_CYCLES,
            _ => MIN_CYCLES,
        };
        let is_settled =
            self.cycles_at_node >= min_cycles && to_move_pa < SETTLED_PA && change_pa < STEADY_PA;
        if !is_settled && self.cycles_at_node < MAX_CYCLES {
            return None;
        }
        self.cycles_at_node = 0;
        // A poor burn leaves a purer charge for the next, so cycles can alternate.
        let mut mean = CycleMeans::default();
        mean.add(&cycle, 0.5);
        mean.add(&last, 0.5);
        Some(mean)
    }

    fn run_cycle(&mut self, speed_rad_s: f64) -> CycleMeans {
        let engine = &mut self.engine;
        let is_slow = speed_rad_s < REDUCED_BELOW_RAD_S;
        engine.set_detail(if is_slow {
            PhysicsDetail::Reduced
        } else {
            PhysicsDetail::Full
        });
        engine.set_speed_rad_s(speed_rad_s);
        let records = matches!(self.pass, BakePass::FiredPulses | BakePass::UnfiredPulses);
        self.trace.clear();
        let step_count = cycle_steps(speed_rad_s);
        self.step_count += step_count as u64;
        let fuel_before_kg = engine.fuel_used_kg();
        let mut mean = CycleMeans::default();
        for part in 0..READINGS_PER_CYCLE {
            let [from, to] = [part, part + 1].map(|part| part * step_count / READINGS_PER_CYCLE);
            let (load, trace) = (
                CrankLoad::held_at(speed_rad_s),
                records.then_some(&mut self.trace),
            );
            let advance = engine.advance(to - from, &EngineControls::default(), load, trace);
            let reading = CycleMeans {
                piston_nm: (advance.mean_torque_nm + engine.model().bearing_friction_nm) as f32,
                manifold_pa: engine.manifold_pressure_pa() as f32,
                fuel_kg_s: 0.0,
                exhaust_k: engine.exhaust_temperature_k() as f32,
            };
            mean.add(&reading, (to - from) as f32 / step_count as f32);
        }
        mean.fuel_kg_s =
            ((engine.fuel_used_kg() - fuel_before_kg) * speed_rad_s / CYCLE_RAD) as f32;
        mean
    }

    /// Each row is the mean of the frames over its share of the last cycle.
    fn copy_pulses(&self, tables: &mut BakedTables, cycle: usize) {
        const SAMPLES_PER_ROW: usize = 8;
        let first_row = tables.first_row(cycle);
        let first_phase = f64::from(self.trace.frame(0).crank.cycle_phase);
        let frame_count = self.trace.len();
        for sample in 0..PULSE_ROW_COUNT * SAMPLES_PER_ROW {
            let rows = (sample as f64 + 0.5) / SAMPLES_PER_ROW as f64 - 0.5;
            let phase = (rows / PULSE_ROW_COUNT as f64 - first_phase).rem_euclid(1.0);
            let position = phase * frame_count as f64;
            let fraction = position.fract() as f32;
            for (offset, weight) in [(0, 1.0 - fraction), (1, fraction)] {
                let frame = self.trace.frame((position as usize + offset) % frame_count);
                let signals = [
                    frame.exhaust_flow_kg_s,
                    frame.intake_flow_kg_s,
                    frame.pressure_pa,
                ];
                for (signal, values) in signals.into_iter().enumerate() {
                    for (cylinder, value) in values.iter().enumerate() {
                        let (block, lane) = locate(cylinder);
                        let row = first_row + block * PULSE_ROW_COUNT + sample / SAMPLES_PER_ROW;
                        tables.pulses[row][signal].0[lane] +=
                            value * weight / SAMPLES_PER_ROW as f32;
                    }
                }
            }
        }
    }
}

fn cycle_steps(speed_rad_s: f64) -> usize {
    (CYCLE_RAD * f64::from(STEP_RATE_HZ) / speed_rad_s).round() as usize
}

/// Speeds up to the limiter, closer together where they are low, and then some multiples of it.
fn grid(
    model: &EngineModel,
    from_rad_s: f64,
    [speed_count, load_count]: [usize; 2],
    beyond: &[f64],
) -> SpeedLoadGrid {
    let spec = model.spec();
    let slowest = from_rad_s.clamp(MIN_SPEED_RAD_S, MAX_SPEED_RAD_S / 4.0);
    let limit = spec.ignition.rev_limit_rad_s.min(1.3 * spec.redline_rad_s);
    let fastest = limit.clamp(1.2 * slowest, MAX_SPEED_RAD_S);
    let spacing = (fastest.sqrt() - slowest.sqrt()) / (speed_count - 1) as f64;
    let roots = (0..speed_count).map(|index| slowest.sqrt() + spacing * index as f64);
    let speeds = roots
        .map(|root| root * root)
        .chain(beyond.iter().map(|share| share * fastest));
    // A whole number of steps in a cycle makes its means exact.
    let mut steps: Vec<_> = speeds
        .map(|speed| cycle_steps(speed.clamp(slowest, MAX_SPEED_RAD_S * 0.97)))
        .collect();
    steps.sort_unstable_by(|a, b| b.cmp(a));
    steps.dedup();
    let speed_of = |steps: usize| CYCLE_RAD * f64::from(STEP_RATE_HZ) / steps as f64;
    SpeedLoadGrid {
        speeds_rad_s: steps.into_iter().map(speed_of).collect(),
        load_count,
    }
}
