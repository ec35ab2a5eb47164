//! The intakes taken together, for the parts that need only the mean flow of air.

use std::f64::consts::FRAC_PI_2;

use super::BlockModel;
use super::mechanism::{CYCLE_RAD, ROW_COUNT};
use crate::air::{AMBIENT_J_PER_MOL, AMBIENT_PA, choked_mol_s_per_flow};
use crate::simd::CylinderLanes;
use crate::spec::{EngineSpec, Intake};

/// The share of its swept volume that a throttled engine draws from the manifold.
const PUMPING_EFFICIENCY: f64 = 0.7;

/// Mean vacuum that an idling engine pumps against.
const IDLE_VACUUM_PA: f64 = 75e3;
/// Work that a mole of mixture does at idle.
const IDLE_WORK_J_PER_MOL: f64 = 20e3;

/// An estimate of the torque that idling takes.
pub(crate) fn idle_losses_nm(bearing_friction_nm: f64, displacement_m3: f64) -> f64 {
    bearing_friction_nm + IDLE_VACUUM_PA * displacement_m3 / CYCLE_RAD
}

/// An estimate of the throttle's flow constant at idle.
pub(crate) fn idle_flow(bearing_friction_nm: f64, displacement_m3: f64, idle_rad_s: f64) -> f64 {
    let power_w = idle_losses_nm(bearing_friction_nm, displacement_m3) * idle_rad_s;
    power_w / IDLE_WORK_J_PER_MOL / choked_mol_s_per_flow()
}

#[derive(Clone, Debug)]
pub(crate) struct Breathing {
    /// Flow constant of all the throttles, wide open.
    open_flow: f64,
    plate_position: f64,
    /// Flow constant from the exhaust into the manifold while both valves are open, as a mean over
    /// a cycle. A long cam's pistons draw mostly that way, and pull no vacuum.
    overlap_flow: f64,
    manifold_m3: f64,
    displacement_m3: f64,
}

fn choked_m3_s_per_flow() -> f64 {
    choked_mol_s_per_flow() * f64::from(AMBIENT_J_PER_MOL / AMBIENT_PA)
}

fn plate_flow(open_flow: f64, plate_position: f64, opening: f64) -> f64 {
    let angle_rad = FRAC_PI_2 * (1.0 - opening) * plate_position;
    open_flow * libm::cos(angle_rad.min(FRAC_PI_2))
}

fn overlap_flow(block: &BlockModel) -> f64 {
    let rows = (block.valves.intake.iter()).zip(&block.valves.exhaust);
    let in_series = |(intake, exhaust): (&CylinderLanes, &CylinderLanes)| {
        let path = [intake, exhaust, &block.runner_flow, &block.primary_flow];
        let flows = CylinderLanes::from_fn(|lane| {
            let resistances = path.map(|flow| (flow.0[lane] * flow.0[lane]).recip());
            resistances.iter().sum::<f32>().sqrt().recip()
        });
        f64::from(flows.dot(&block.presence))
    };
    rows.take(ROW_COUNT).map(in_series).sum::<f64>() / ROW_COUNT as f64
}

impl Intake {
    /// Flow constant of the plate. An opening below 0 shuts it past its stop.
    pub(crate) fn plate_flow(&self, opening: f64) -> f64 {
        plate_flow(self.throttle_flow, self.idle_plate_position, opening)
    }
}

impl Breathing {
    pub(super) fn new(spec: &EngineSpec, blocks: &[BlockModel], displacement_m3: f64) -> Self {
        let is_used = |index: &usize| spec.cylinders.iter().any(|c| c.intake == *index);
        let intakes = || {
            (0..spec.intakes.len())
                .filter(is_used)
                .map(|i| &spec.intakes[i])
        };
        let open_flow = intakes().map(|i| i.throttle_flow).sum::<f64>().max(1e-12);
        let shut: f64 = intakes()
            .map(|i| i.throttle_flow * i.idle_plate_position)
            .sum();
        let runners_m3: f64 = spec
            .cylinders
            .iter()
            .map(|c| spec.runner_volume_m3(c))
            .sum();
        Self {
            open_flow,
            plate_position: (shut / open_flow).max(1e-3),
            overlap_flow: blocks.iter().map(overlap_flow).sum(),
            manifold_m3: runners_m3 + intakes().map(|i| i.plenum_volume_m3).sum::<f64>(),
            displacement_m3,
        }
    }

    /// The opening at which all the throttles have this flow constant.
    pub fn opening(&self, flow: f64) -> f64 {
        let angle_rad = libm::acos((flow / self.open_flow).clamp(0.0, 1.0));
        1.0 - angle_rad / (FRAC_PI_2 * self.plate_position)
    }

    /// The throttles' flow constant that draws as much fresh air as `choked_flow` would into a vacuum.
    pub fn flow_for_air(&self, choked_flow: f64, speed_rad_s: f64) -> f64 {
        let demand = self.demand(speed_rad_s);
        let leak = self.overlap_flow / (demand - choked_flow).max(0.1 * demand);
        choked_flow * (1.0 + leak * leak).sqrt()
    }

    /// From 0 for a manifold that the pistons can empty, to 1 for one that overlap keeps full.
    pub fn leakiness(&self, speed_rad_s: f64) -> f64 {
        let share = self.overlap_flow / self.conductance(0.0, speed_rad_s).max(1e-12);
        share * share
    }

    /// Moves the manifold's *fullness* on in time. That is roughly the pressure of its fresh air over
    /// ambient: it settles at `flow / sqrt((flow + overlap)² + demand²)`.
    pub fn fill(&self, fullness: f64, opening: f64, speed_rad_s: f64, dt_s: f64) -> f64 {
        let flow = plate_flow(self.open_flow, self.plate_position, opening);
        let per_flow = dt_s * choked_m3_s_per_flow() / self.manifold_m3;
        (fullness + per_flow * flow) / (1.0 + per_flow * self.conductance(flow, speed_rad_s))
    }

    /// Fullness on a scale from 0 to 1 that stretches its top, where an engine that draws in gulps
    /// still gains torque while the mean pressure hardly rises.
    pub fn load(&self, fullness: f64, speed_rad_s: f64) -> f64 {
        libm::asin((fullness / self.greatest_fullness(speed_rad_s)).min(1.0)) / FRAC_PI_2
    }

    /// The fullness with the throttles wide open.
    fn greatest_fullness(&self, speed_rad_s: f64) -> f64 {
        self.open_flow / self.conductance(self.open_flow, speed_rad_s)
    }

    /// The opening that settles at a load.
    pub fn opening_for_load(&self, load: f64, speed_rad_s: f64) -> f64 {
        if load >= 1.0 {
            return 1.0;
        }
        let fullness = libm::sin(load * FRAC_PI_2) * self.greatest_fullness(speed_rad_s);
        let (overlap, demand) = (self.overlap_flow, self.demand(speed_rad_s));
        let rest = 1.0 - fullness * fullness;
        let root = (overlap * overlap + demand * demand * rest).sqrt();
        self.opening(fullness * (fullness * overlap + root) / rest)
    }

    fn conductance(&self, flow: f64, speed_rad_s: f64) -> f64 {
        let (inflow, demand) = (flow + self.overlap_flow, self.demand(speed_rad_s));
        (inflow * inflow + demand * demand).sqrt()
    }

    /// The choked flow constant that passes what the pistons would draw at ambient pressure.
    fn demand(&self, speed_rad_s: f64) -> f64 {
        self.pumped_m3_s(speed_rad_s) / choked_m3_s_per_flow()
    }

    /// How quickly the pistons empty the manifold: one over its time constant.
    pub fn emptying_per_s(&self, speed_rad_s: f64) -> f64 {
        self.pumped_m3_s(speed_rad_s) / self.manifold_m3
    }

    fn pumped_m3_s(&self, speed_rad_s: f64) -> f64 {
        PUMPING_EFFICIENCY * self.displacement_m3 * speed_rad_s / CYCLE_RAD
    }
}
