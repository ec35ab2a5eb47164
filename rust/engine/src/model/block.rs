//! The constants of eight cylinders, laid out for the kernels.
//!
//! Each lane also has its own copy of the plenum and the collector that it shares. The copies get
//! the same sums in the same order, so they stay equal, and the number of intakes and exhausts
//! costs nothing.

use super::mechanism::{PistonMotion, ROW_COUNT, ROW_RAD};
use crate::air::OXYGEN_SHARE;
use crate::simd::{CylinderLanes, LANE_COUNT};
use crate::spec::{Cams, Cylinder, EngineSpec, Head, Vtec};

/// How quickly gas slows in a cylinder.
const CHAMBER_DECAY: f64 = 0.5;
/// A valve that passes less is shut. This keeps its square clear of subnormal numbers.
const MIN_VALVE_FLOW: f64 = 1e-12;
/// Moles of air per mole of fuel, for each unit of an intake's `molecular_afr`.
const AIR_PER_AFR: f64 = 3.2;

/// A cycle's rows, with one more before and two after, so that a spline never wraps.
pub(crate) type PhaseTable = Box<[CylinderLanes]>;

/// The fixed shape of a volume of gas.
#[derive(Clone, Debug)]
pub(crate) struct Vessel {
    /// For a cylinder, its least.
    pub volume_m3: CylinderLanes,
    pub per_area_m2: CylinderLanes,
    /// Section times the decay of momentum.
    pub drag_area_m2: CylinderLanes,
    /// The number of openings that draw on it at once.
    pub openings: CylinderLanes,
}

/// Flow constants of the valves through a cycle.
#[derive(Clone, Debug)]
pub(crate) struct ValveTables {
    pub intake: PhaseTable,
    pub exhaust: PhaseTable,
}

/// The high-speed cams, and the limits that bring them in.
#[derive(Clone, Debug)]
pub(crate) struct HighCams {
    pub valves: ValveTables,
    pub min_speed_rad_s: CylinderLanes,
    pub min_manifold_pa: CylinderLanes,
    pub min_opening: CylinderLanes,
}

/// For one cylinder: 1 in the lanes that share its plenum or its collector, else 0.
#[derive(Clone, Debug)]
pub(crate) struct SharedVolumes {
    pub plenum: CylinderLanes,
    pub collector: CylinderLanes,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockModel {
    /// The cylinder in each lane. Spare lanes shadow the last one, and count for nothing.
    pub cylinders: [usize; LANE_COUNT],
    /// 1 for a real cylinder, 0 for a spare lane.
    pub presence: CylinderLanes,
    /// Weights that count each plenum once.
    pub plenum_share: CylinderLanes,
    /// An entry for every cylinder of the engine.
    pub sharing: Box<[SharedVolumes]>,

    pub plenum: Vessel,
    pub runner: Vessel,
    pub chamber: Vessel,
    pub primary: Vessel,
    pub collector: Vessel,

    pub runner_flow: CylinderLanes,
    pub primary_flow: CylinderLanes,
    pub outlet_flow: CylinderLanes,
    pub blowby_flow: CylinderLanes,
    /// Mole fraction of fuel in what passes the throttle.
    pub mixture_fuel: CylinderLanes,
    pub quenching_flow_mol_s: f32,

    pub bore_area_m2: CylinderLanes,
    pub per_radius_m: CylinderLanes,
    /// The piston and half its rod. The other half turns with the crank.
    pub sliding_mass_kg: CylinderLanes,
    /// The rod's inertia beyond that of those two halves, over its length.
    pub rod_swing_kg_m: CylinderLanes,

    pub volume_m3: PhaseTable,
    /// Tangent of the rod's angle.
    pub lean: PhaseTable,
    pub valves: ValveTables,
    pub high_cams: Option<HighCams>,
}

/// Mole fraction of oxygen in a fresh mixture with this fraction of fuel.
pub(crate) fn mixture_oxygen(fuel: f32) -> f32 {
    OXYGEN_SHARE * (1.0 - fuel)
}

struct BlockBuilder<'a> {
    spec: &'a EngineSpec,
    cylinders: [usize; LANE_COUNT],
}

impl BlockBuilder<'_> {
    fn by_index(&self, value: impl Fn(usize) -> f64) -> CylinderLanes {
        CylinderLanes(self.cylinders.map(|index| value(index) as f32))
    }

    fn lanes(&self, value: impl Fn(&Cylinder) -> f64) -> CylinderLanes {
        self.by_index(|index| value(&self.spec.cylinders[index]))
    }

    /// `shape` gives volume, section, decay and the number of openings.
    fn vessel(&self, shape: impl Fn(usize, &Cylinder) -> [f64; 4]) -> Vessel {
        let shape = |index| shape(index, &self.spec.cylinders[index]);
        Vessel {
            volume_m3: self.by_index(|index| shape(index)[0]),
            per_area_m2: self.by_index(|index| 1.0 / shape(index)[1]),
            drag_area_m2: self.by_index(|index| shape(index)[1] * shape(index)[2]),
            openings: self.by_index(|index| shape(index)[3]),
        }
    }

    /// `value` takes a cylinder's index and a row.
    fn table(&self, value: impl Fn(usize, usize) -> f64) -> PhaseTable {
        (0..ROW_COUNT + 3)
            .map(|slot| self.by_index(|index| value(index, (slot + ROW_COUNT - 1) % ROW_COUNT)))
            .collect()
    }

    fn valves(&self, cams: impl Fn(&Head) -> &Cams) -> ValveTables {
        let spec = self.spec;
        let table = |is_intake: bool| {
            self.table(|index, row| {
                let head = &spec.banks[spec.cylinders[index].bank].head;
                let (port, camshaft) = if is_intake {
                    (&head.intake_port, &cams(head).intake)
                } else {
                    (&head.exhaust_port, &cams(head).exhaust)
                };
                let angle_rad = spec.direction() * row as f64 * ROW_RAD;
                let flow = port
                    .flow
                    .at(camshaft.lift_m(spec.lobe_of(index), angle_rad));
                if flow < MIN_VALVE_FLOW { 0.0 } else { flow }
            })
        };
        ValveTables {
            intake: table(true),
            exhaust: table(false),
        }
    }

    fn high_cams(&self) -> Option<HighCams> {
        let banks = &self.spec.banks;
        let limit = |limit: fn(&Vtec) -> f64| {
            self.lanes(|c| {
                banks[c.bank]
                    .head
                    .vtec
                    .as_ref()
                    .map_or(f64::INFINITY, limit)
            })
        };
        let is_fitted = banks.iter().any(|bank| bank.head.vtec.is_some());
        is_fitted.then(|| HighCams {
            valves: self.valves(|head| head.vtec.as_ref().map_or(&head.cams, |vtec| &vtec.cams)),
            min_speed_rad_s: limit(|vtec| vtec.min_speed_rad_s),
            min_manifold_pa: limit(|vtec| vtec.min_manifold_pressure_pa),
            min_opening: limit(|vtec| vtec.min_throttle_opening),
        })
    }
}

impl BlockModel {
    pub(super) fn new(spec: &EngineSpec, motions: &[PistonMotion], block: usize) -> Self {
        let (first, count) = (block * LANE_COUNT, spec.cylinders.len());
        let cylinders = std::array::from_fn(|lane| (first + lane).min(count - 1));
        let build = BlockBuilder { spec, cylinders };
        let all = || spec.cylinders.iter();
        let on_plenum = |c: &Cylinder| all().filter(|o| o.intake == c.intake).count() as f64;
        let on_collector = |c: &Cylinder| all().filter(|o| o.exhaust == c.exhaust).count() as f64;
        let presence = CylinderLanes::from_fn(|lane| f32::from(first + lane < count));
        let share = |sharers: CylinderLanes| {
            CylinderLanes::from_fn(|lane| presence.0[lane] / sharers.0[lane])
        };
        let bank = |c: &Cylinder| &spec.banks[c.bank];
        let intake = |c: &Cylinder| &spec.intakes[c.intake];
        let exhaust = |c: &Cylinder| &spec.exhausts[c.exhaust];
        Self {
            cylinders,
            presence,
            plenum_share: share(build.lanes(on_plenum)),
            sharing: all()
                .map(|other| SharedVolumes {
                    plenum: build.lanes(|c| f64::from(c.intake == other.intake)),
                    collector: build.lanes(|c| f64::from(c.exhaust == other.exhaust)),
                })
                .collect(),
            plenum: build.vessel(|_, c| {
                let (volume_m3, area_m2) = (intake(c).plenum_volume_m3, intake(c).plenum_area_m2);
                // The runners leave through its side, so gas on its way to them meets a whole
                // wall: the plenum's length times its width.
                let wall_m2 = volume_m3 / area_m2.sqrt();
                let decay = intake(c).velocity_decay * wall_m2 / area_m2;
                [volume_m3, area_m2, decay, on_plenum(c) + 1.0]
            }),
            runner: build.vessel(|_, c| {
                let area_m2 = bank(c).head.intake_port.runner_area_m2;
                [
                    spec.runner_volume_m3(c),
                    area_m2,
                    intake(c).velocity_decay,
                    2.0,
                ]
            }),
            chamber: build.vessel(|index, c| {
                [
                    motions[index].clearance_m3,
                    bank(c).bore_area_m2(),
                    CHAMBER_DECAY,
                    2.0,
                ]
            }),
            primary: build.vessel(|_, c| {
                let area_m2 = bank(c).head.exhaust_port.runner_area_m2;
                [
                    spec.primary_volume_m3(c),
                    area_m2,
                    exhaust(c).velocity_decay,
                    2.0,
                ]
            }),
            collector: build.vessel(|_, c| {
                let area_m2 = exhaust(c).collector_area_m2;
                let volume_m3 = exhaust(c).length_m * area_m2;
                [
                    volume_m3,
                    area_m2,
                    exhaust(c).velocity_decay,
                    on_collector(c) + 1.0,
                ]
            }),
            runner_flow: build.lanes(|c| intake(c).runner_flow),
            primary_flow: build.lanes(|c| exhaust(c).primary_flow),
            outlet_flow: build.lanes(|c| exhaust(c).outlet_flow),
            blowby_flow: build.lanes(|c| c.piston.blowby_flow),
            mixture_fuel: build.lanes(|c| 1.0 / (1.0 + AIR_PER_AFR * intake(c).molecular_afr)),
            quenching_flow_mol_s: spec.quenching_flow_mol_s as f32,
            bore_area_m2: build.lanes(|c| bank(c).bore_area_m2()),
            per_radius_m: build.lanes(|c| 2.0 / bank(c).bore_m),
            sliding_mass_kg: build.lanes(|c| c.piston.mass_kg + 0.5 * c.rod.mass_kg),
            rod_swing_kg_m: build.lanes(|Cylinder { rod, .. }| {
                rod.inertia_kg_m2 / rod.length_m - 0.25 * rod.mass_kg * rod.length_m
            }),
            volume_m3: build.table(|index, row| {
                spec.chamber_volume_m3(&spec.cylinders[index], motions[index].pose(row).travel_m)
            }),
            lean: build.table(|index, row| motions[index].pose(row).lean),
            valves: build.valves(|head| &head.cams),
            high_cams: build.high_cams(),
        }
    }
}
