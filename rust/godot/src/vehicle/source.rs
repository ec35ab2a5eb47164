//! Torque from outside the solver: an engine node, or a motor's script.

use backroads_base::units::RAD_S_PER_RPM;
use backroads_base::{BundledGearbox, CrankDemand, CrankOutput, SavedSource, TorqueSource};
use backroads_vehicle::{MotorKind, StateError};
use godot::prelude::*;

use super::car::{Car, SharedCar};
use super::settings::RaycastVehicleMotor;
use crate::support::report;

const LARGEST_NM: f64 = 1e8;

#[derive(Default)]
pub struct Source {
    pub engine: Option<DynGd<Node, dyn TorqueSource>>,
    /// The gearbox that came with the engine.
    pub gearbox: Option<BundledGearbox>,
    pub motor: Option<Gd<RaycastVehicleMotor>>,
    has_reported_script: bool,
}

impl Car {
    /// Whether torque comes from an engine node or a script. Lets go of an engine that is gone.
    pub fn has_outside_source(&mut self) -> bool {
        let engine = &mut self.source.engine;
        if engine.take_if(|node| !node.is_instance_valid()).is_some() {
            self.sim.forget_source();
        }
        if engine.is_some() {
            return true;
        }
        self.rig.is_stale |= self.source.gearbox.take().is_some();
        self.sim.spec().motor.kind == MotorKind::Script
    }

    fn follow_gearbox(&mut self, gearbox: Option<&BundledGearbox>) {
        if gearbox != self.source.gearbox.as_ref() {
            self.source.gearbox = gearbox.cloned();
            self.rig.is_stale = true;
        }
    }

    fn script_output(&mut self, answer: Option<Variant>, speed_rad_s: f64) -> CrankOutput {
        let torque_nm = (answer.as_ref())
            .and_then(|answer| answer.try_to_relaxed::<f64>().ok())
            .filter(|torque_nm| torque_nm.abs() < LARGEST_NM);
        if let Some(answer) = answer.filter(|_| torque_nm.is_none() && self.is_in_fleet)
            && !std::mem::replace(&mut self.source.has_reported_script, true)
        {
            let problem = format_args!(
                "`_get_torque` of `motor` returned {answer}, but it must return a finite torque"
            );
            report::error(&self.body, problem);
        }
        let motor = &self.sim.spec().motor;
        motor.output_of(torque_nm.unwrap_or_default(), speed_rad_s)
    }
}

impl SharedCar {
    /// Ticks the engine node, or else the motor's script.
    pub fn ask_source(&self, demand: CrankDemand) -> CrankOutput {
        let Some(mut engine) = self.read(|car| car.source.engine.clone()) else {
            return self.ask_script(demand);
        };
        let mut engine = engine.dyn_bind_mut();
        let output = engine.tick(demand);
        self.write(|car| car.follow_gearbox(engine.gearbox()));
        output
    }

    /// The state of the engine node, if there is one.
    pub fn save_source(&self) -> Option<SavedSource> {
        self.living_engine()?.dyn_bind_mut().save()
    }

    /// Returns whether there was an engine node to restore.
    pub fn restore_source(&self, saved: &SavedSource) -> Result<bool, StateError> {
        let Some(mut engine) = self.living_engine() else {
            return Ok(false);
        };
        let mut engine = engine.dyn_bind_mut();
        engine.restore(saved).map_err(|_| StateError::Engine)?;
        self.write(|car| car.follow_gearbox(engine.gearbox()));
        Ok(true)
    }

    fn living_engine(&self) -> Option<DynGd<Node, dyn TorqueSource>> {
        self.write(|car| {
            car.has_outside_source();
            car.source.engine.clone()
        })
    }

    fn ask_script(&self, demand: CrankDemand) -> CrankOutput {
        let rpm = demand.speed_rad_s / RAD_S_PER_RPM;
        let answer = self
            .read(|car| car.source.motor.clone())
            .filter(|motor| motor.has_method("_get_torque"))
            .map(|mut motor| motor.call("_get_torque", vslice![rpm, demand.throttle, demand.dt_s]));
        self.write(|car| car.script_output(answer, demand.speed_rad_s))
    }
}
