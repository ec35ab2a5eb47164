//! The gas path of every cylinder: air, plenum, runner, chamber, primary, collector, air.

mod flame;
mod piston;
mod step;
mod volume;

use flame::Flame;
pub(crate) use flame::SparkEvent;
pub(crate) use step::{StepInput, step};
use volume::{Gas, GasVolume};

use crate::air::{AMBIENT_K, AMBIENT_PA};
use crate::codec::{LARGEST, StateCodec};
use crate::model::{BlockModel, mixture_oxygen, row_at};
use crate::simd::{CylinderLanes, LANE_COUNT};
use crate::spec::EngineSpec;

/// Mole fraction of fuel in the idle circuit.
const IDLE_CIRCUIT_FUEL: f32 = 1.0 / 3.0;

/// Flow through each opening in mol/s, positive towards the tailpipe.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FlowRates {
    throttle: CylinderLanes,
    runner: CylinderLanes,
    pub intake_valve: CylinderLanes,
    pub exhaust_valve: CylinderLanes,
    blowby: CylinderLanes,
    primary: CylinderLanes,
    outlet: CylinderLanes,
}

/// The gas of eight cylinders.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GasBlock {
    pub plenum: GasVolume,
    runner: GasVolume,
    pub chamber: GasVolume,
    primary: GasVolume,
    pub collector: GasVolume,
    pub rates: FlowRates,
    pub flame: Flame,
    chamber_m3: CylinderLanes,
    /// At the end of the last step.
    pub chamber_pa: CylinderLanes,
    /// How far the valves have gone over to the high-speed cams, 0 to 1.
    pub high_cam_share: CylinderLanes,
    /// Flow constant of the throttle and the idle circuit together.
    inlet_flow: CylinderLanes,
    inlet_fuel: CylinderLanes,
    /// Fuel drawn in since `take_fuel_mol`.
    drawn_fuel_mol: CylinderLanes,
    /// This step's flows, until they are summed into the shared volumes.
    from_plenum: Gas<CylinderLanes>,
    to_collector: Gas<CylinderLanes>,
}

/// What an engine's volumes are filled with.
pub(crate) struct InitialFill {
    pub manifold_pa: f32,
    pub chamber_pa: CylinderLanes,
    pub exhaust_k: f32,
}

impl Default for InitialFill {
    fn default() -> Self {
        Self {
            manifold_pa: AMBIENT_PA,
            chamber_pa: CylinderLanes::splat(AMBIENT_PA),
            exhaust_k: AMBIENT_K,
        }
    }
}

impl GasBlock {
    /// Still gas. The intake side is primed with mixture, so that the first turns can fire.
    pub fn new(model: &BlockModel, phase: f64, filling: &InitialFill) -> Self {
        let (row, fraction) = row_at(phase);
        let mut block = Self::default();
        for lane in 0..LANE_COUNT {
            let [from, to] = [1, 2].map(|offset| model.volume_m3[row + offset].0[lane]);
            let chamber_m3 = from + (to - from) * fraction;
            let chamber_pa = filling.chamber_pa.0[lane];
            let compression = f64::from(chamber_pa / filling.manifold_pa).max(1.0);
            let chamber_k = AMBIENT_K * libm::pow(compression, 2.0 / 7.0) as f32;
            let fuel = model.mixture_fuel.0[lane];
            let fresh = [fuel, mixture_oxygen(fuel)];
            block.chamber_m3.0[lane] = chamber_m3;
            block
                .chamber
                .fill(lane, chamber_m3, chamber_pa, chamber_k, fresh);
            for (volume, vessel) in [
                (&mut block.plenum, &model.plenum),
                (&mut block.runner, &model.runner),
            ] {
                let volume_m3 = vessel.volume_m3.0[lane];
                volume.fill(lane, volume_m3, filling.manifold_pa, AMBIENT_K, fresh);
            }
            for (volume, vessel) in [
                (&mut block.primary, &model.primary),
                (&mut block.collector, &model.collector),
            ] {
                let volume_m3 = vessel.volume_m3.0[lane];
                volume.fill(lane, volume_m3, AMBIENT_PA, filling.exhaust_k, [0.0; 2]);
            }
        }
        block.chamber_pa = filling.chamber_pa;
        block
    }

    /// All but the throttles and what lasts for one step.
    pub fn visit(&mut self, codec: &mut StateCodec, model: &BlockModel) {
        self.plenum.visit(codec, &model.plenum);
        self.runner.visit(codec, &model.runner);
        self.chamber.visit(codec, &model.chamber);
        self.primary.visit(codec, &model.primary);
        self.collector.visit(codec, &model.collector);
        let FlowRates {
            throttle,
            runner,
            intake_valve,
            exhaust_valve,
            blowby,
            primary,
            outlet,
        } = &mut self.rates;
        for rate in [
            throttle,
            runner,
            intake_valve,
            exhaust_valve,
            blowby,
            primary,
            outlet,
        ] {
            codec.lanes(rate, -1e6..=1e6);
        }
        self.flame.visit(codec);
        for (volume_m3, clearance_m3) in self.chamber_m3.0.iter_mut().zip(model.chamber.volume_m3.0)
        {
            let clearance_m3 = f64::from(clearance_m3);
            codec.single(volume_m3, 0.5 * clearance_m3..=2e3 * clearance_m3);
        }
        codec.lanes(&mut self.chamber_pa, 0.0..=LARGEST);
        codec.lanes(&mut self.high_cam_share, 0.0..=1.0);
        codec.lanes(&mut self.drawn_fuel_mol, -1e3..=1e3);
    }

    /// Sets the throttles. The idle circuit shuts with a plate that is drawn past its stop.
    pub fn set_opening(&mut self, spec: &EngineSpec, model: &BlockModel, opening: f64) {
        let mut last = (usize::MAX, 0.0, 0.0);
        for (lane, &cylinder) in model.cylinders.iter().enumerate() {
            let index = spec.cylinders[cylinder].intake;
            if index != last.0 {
                let intake = &spec.intakes[index];
                let plate = intake.plate_flow(opening);
                let mut idle = intake.idle_flow;
                if opening < 0.0 && idle > 0.0 {
                    idle *= (plate / intake.plate_flow(0.0).max(1e-12)).min(1.0);
                }
                last = (index, plate as f32, idle as f32);
            }
            let (_, plate, idle) = last;
            let fuel = plate * model.mixture_fuel.0[lane] + idle * IDLE_CIRCUIT_FUEL;
            self.inlet_flow.0[lane] = plate + idle;
            self.inlet_fuel.0[lane] = fuel / (plate + idle).max(f32::MIN_POSITIVE);
        }
    }

    /// Fires a plug, and returns whether the mixture caught.
    pub fn ignite(
        &mut self,
        spec: &EngineSpec,
        model: &BlockModel,
        lane: usize,
        spark: &SparkEvent,
    ) -> bool {
        let height_m = self.chamber_m3.0[lane] / model.bore_area_m2.0[lane];
        let size_m = [1.0 / model.per_radius_m.0[lane], height_m];
        self.flame
            .ignite(lane, &self.chamber, size_m, &spec.fuel, spark)
    }

    /// The fuel that has passed the throttles since the last call.
    pub fn take_fuel_mol(&mut self, model: &BlockModel) -> f32 {
        std::mem::take(&mut self.drawn_fuel_mol).dot(&model.plenum_share)
    }
}
