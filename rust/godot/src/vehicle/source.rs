//! Torque from outside the solver: an engine node, or a motor's script.

use backroads_base::units::RAD_S_PER_RPM;
use backroads_base::{BundledGearbox, CrankDemand, CrankOutput, SavedSource, TorqueSource};
use backroads_vehicle::{MotorKind, StateError, Vehicle};

use super::rig::VehicleRig;
use super::runtime::SharedRuntime;
use super::settings::RaycastVehicleMotor;
use crate::support::prelude::*;

const LARGEST_NM: f64 = 1e8;

#[derive(Default)]
pub struct OutsideSource {
    pub engine: Option<DynGd<Node, dyn TorqueSource>>,
    /// The gearbox that came with the engine.
    pub gearbox: Option<BundledGearbox>,
    pub motor: Option<Gd<RaycastVehicleMotor>>,
}

impl OutsideSource {
    /// Whether torque comes from an engine node or a script. Lets go of an engine that is gone.
    pub fn is_present(&mut self, vehicle: &mut Vehicle, rig: &VehicleRig) -> bool {
        if (self.engine.take_if(|node| !node.is_instance_valid())).is_some() {
            vehicle.forget_source();
        }
        if self.engine.is_none() {
            self.follow_gearbox(None, rig);
        }
        self.engine.is_some() || vehicle.spec().motor.kind == MotorKind::Script
    }

    fn follow_gearbox(&mut self, gearbox: Option<&BundledGearbox>, rig: &VehicleRig) {
        if gearbox != self.gearbox.as_ref() {
            self.gearbox = gearbox.cloned();
            rig.outdate();
        }
    }
}

/// Ticks the engine node, or else the motor's script.
pub fn ask(vehicle: &SharedRuntime, demand: CrankDemand) -> CrankOutput {
    let Some(mut engine) = vehicle.read(|it| it.source.engine.clone()) else {
        let torque_nm = ask_script(vehicle, demand).unwrap_or_default();
        return vehicle
            .read(|it| (it.sim.vehicle.spec().motor).output_of(torque_nm, demand.speed_rad_s));
    };
    let mut engine = engine.dyn_bind_mut();
    let output = engine.tick(demand);
    vehicle.write(|it| it.source.follow_gearbox(engine.gearbox(), &it.rig));
    output
}

fn ask_script(vehicle: &SharedRuntime, demand: CrankDemand) -> Option<f64> {
    let motor = vehicle.read(|it| it.source.motor.clone());
    let mut motor = motor.filter(|motor| motor.has_method("_get_torque"))?;
    let rpm = demand.speed_rad_s / RAD_S_PER_RPM;
    let answer = motor.call("_get_torque", vslice![rpm, demand.throttle, demand.dt_s]);
    let torque_nm = (answer.try_to_relaxed::<f64>().ok()).filter(|it| it.abs() < LARGEST_NM);
    if torque_nm.is_none() {
        let node = vehicle.read(|it| it.is_in_fleet.then(|| it.node()))?;
        let problem = format_args!(
            "`_get_torque` of `motor` returned {answer}, but it must return a finite torque"
        );
        node.bind().error_once("_get_torque", problem);
    }
    torque_nm
}

/// The state of the engine node, if there is one.
pub fn save(vehicle: &SharedRuntime) -> Option<SavedSource> {
    living_engine(vehicle)?.dyn_bind_mut().save()
}

/// Returns whether there was an engine node to restore.
pub fn restore(vehicle: &SharedRuntime, saved: &SavedSource) -> Result<bool, StateError> {
    let Some(mut engine) = living_engine(vehicle) else {
        return Ok(false);
    };
    let mut engine = engine.dyn_bind_mut();
    engine.restore(saved).map_err(|_| StateError::Engine)?;
    vehicle.write(|it| it.source.follow_gearbox(engine.gearbox(), &it.rig));
    Ok(true)
}

fn living_engine(vehicle: &SharedRuntime) -> Option<DynGd<Node, dyn TorqueSource>> {
    vehicle.write(|it| it.has_outside_source().then(|| it.source.engine.clone())?)
}
