//! Gauges, and what a cutaway shows.

use std::sync::Arc;

use super::{Engine, PhysicsDetail};
use crate::model::{CYCLE_RAD, EngineModel};
use crate::simd::locate;
use crate::spec::Cams;

/// One cylinder now. Positions are seen from the front, in the frame of the spec's positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CylinderView {
    /// The rod's big end: a crank pin, or a link pin on a master rod.
    pub crank_pin_m: [f64; 2],
    /// The rod's small end.
    pub wrist_pin_m: [f64; 2],
    /// Lift of the intake valve.
    pub intake_lift_m: f64,
    /// Lift of the exhaust valve.
    pub exhaust_lift_m: f64,
    /// Volume above the piston.
    pub volume_m3: f64,
    /// Absolute pressure.
    pub pressure_pa: f64,
    /// Mean temperature of the gas.
    pub temperature_k: f64,
    /// The share of the chamber that the flame has swept, or zero when none burns.
    pub flame_progress: f64,
    /// Whether its valves follow the high-speed cams.
    pub is_on_high_cams: bool,
}

impl Engine {
    /// What it was made from.
    pub fn model(&self) -> &Arc<EngineModel> {
        &self.model
    }

    /// The level that was last asked for.
    pub fn detail(&self) -> PhysicsDetail {
        self.common.detail
    }

    /// Crank speed at this instant. Never negative.
    pub fn speed_rad_s(&self) -> f64 {
        self.common.crank.speed_rad_s
    }

    /// Crank speed over the last firing interval, as a rev counter shows it.
    pub fn mean_speed_rad_s(&self) -> f64 {
        self.common.window.speed_rad_s()
    }

    /// Position in the cycle from 0 to 1, rising with time whichever way the crank turns.
    pub fn cycle_phase(&self) -> f64 {
        self.common.crank.phase
    }

    /// The spec's cycle angle, which is negative and falls in an engine that runs backwards.
    pub fn cycle_angle_rad(&self) -> f64 {
        self.model.spec().direction() * self.cycle_phase() * CYCLE_RAD
    }

    /// Whether it has fired and outrun its starter, and has not since stalled or been switched off.
    pub fn is_running(&self) -> bool {
        self.common.management.is_running
    }

    /// Whether it has been cranked for [`LONGEST_CRANKING_S`](crate::LONGEST_CRANKING_S) with no
    /// lasting run. Switching it off, pressing the pedal or halving its load clears this.
    pub fn has_failed_to_start(&self) -> bool {
        self.common.management.starter.has_given_up()
    }

    /// Whether the limiter has cut the sparks.
    pub fn is_limiting(&self) -> bool {
        self.common.management.is_limiting
    }

    /// How far the throttle plate is open, 0 to 1.
    pub fn throttle_opening(&self) -> f64 {
        self.common.management.opening.max(0.0)
    }

    /// Absolute pressure, as a mean over the plenums.
    pub fn manifold_pressure_pa(&self) -> f64 {
        let (mut total_pa, mut plenums) = (0.0, 0.0);
        for (gas, model) in self.gas.iter().zip(&self.model.blocks) {
            total_pa += gas.plenum.pressure_pa.dot(&model.plenum_share);
            plenums += model.presence.dot(&model.plenum_share);
        }
        let playback = &self.common.playback;
        playback.blend(f64::from(total_pa / plenums), playback.reading.manifold_pa)
    }

    /// Mean temperature in the collectors.
    pub fn exhaust_temperature_k(&self) -> f64 {
        f64::from(self.common.exhaust_k)
    }

    /// Fuel drawn since `new`.
    pub fn fuel_used_kg(&self) -> f64 {
        self.common.fuel_used_kg
    }

    /// The same as a volume of liquid.
    pub fn fuel_used_m3(&self) -> f64 {
        self.fuel_used_kg() / self.model.spec().fuel.density_kg_m3
    }

    /// One cylinder, for drawing. `index` must be below the model's `cylinder_count`.
    ///
    /// Baked tables hold no flame, and give the exhaust's temperature for every cylinder.
    pub fn cylinder(&self, index: usize) -> CylinderView {
        let spec = self.model.spec();
        let (block, lane) = locate(index);
        let (gas, playback) = (&self.gas[block], &self.common.playback);
        let head = &spec.banks[spec.cylinders[index].bank].head;
        let tables = self.model.baked.get().filter(|_| playback.share == 1.0);
        let high_cams = head.vtec.as_ref().filter(|_| match tables {
            None => gas.high_cam_share.0[lane] > 0.5,
            Some(_) => playback.is_on_high_cams,
        });
        let (pressures_pa, temperature_k, flame_progress) = match tables {
            None => (
                gas.chamber_pa,
                gas.chamber.temperatures_k().0[lane],
                gas.flame.progress(lane),
            ),
            Some(tables) => {
                let pressures_pa = tables.pressures_pa(&playback.mix, block, self.cycle_phase());
                (pressures_pa, self.common.exhaust_k, 0.0)
            }
        };
        let angle_rad = self.cycle_angle_rad();
        let pose = spec.rod_pose(index, angle_rad);
        let Cams { intake, exhaust } = high_cams.map_or(&head.cams, |vtec| &vtec.cams);
        CylinderView {
            crank_pin_m: pose.big_end_m.into(),
            wrist_pin_m: pose.wrist_pin_m.into(),
            intake_lift_m: intake.lift_m(spec.lobe_of(index), angle_rad),
            exhaust_lift_m: exhaust.lift_m(spec.lobe_of(index), angle_rad),
            volume_m3: spec.chamber_volume_m3(&spec.cylinders[index], pose.travel_m),
            pressure_pa: f64::from(pressures_pa.0[lane]),
            temperature_k: f64::from(temperature_k),
            flame_progress: f64::from(flame_progress),
            is_on_high_cams: high_cams.is_some(),
        }
    }
}
