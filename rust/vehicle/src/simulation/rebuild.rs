//! Takes new settings and wheels while a vehicle drives, and decides what stays as it was.

use glam::DVec3;

use super::{LifeStage, VehicleSimulation, WheelHistory};
use crate::{
    AssistSpec, ChassisSpec, DrivetrainSpec, Footprint, LostWheel, MotorSpec, Vehicle, VehicleSpec,
    WheelSpec,
};

/// A vehicle's settings as a user gives them, without its wheels.
#[derive(Clone, Debug, Default)]
pub struct VehicleSettings {
    /// The whole vehicle.
    pub mass_kg: f64,
    /// In pitch, yaw and roll. One that is not above zero is guessed from the wheels.
    pub inertia_kg_m2: DVec3,
    /// `None` is guessed from the wheels.
    pub centre_m: Option<DVec3>,
    /// The gravity under which it stands as modelled.
    pub gravity_m_s2: f64,
    /// Steering, air and stepping.
    pub chassis: ChassisSpec,
    /// Its own motor.
    pub motor: MotorSpec,
    /// Everything between the crank and the wheels.
    pub drivetrain: DrivetrainSpec,
    /// The driver's assists.
    pub assists: AssistSpec,
}

impl VehicleSettings {
    /// The vehicle that these make on `wheels`.
    pub fn into_spec(self, wheels: Vec<WheelSpec>) -> VehicleSpec {
        let mut spec = VehicleSpec {
            gravity_m_s2: self.gravity_m_s2,
            chassis: self.chassis,
            motor: self.motor,
            drivetrain: self.drivetrain,
            assists: self.assists,
            ..VehicleSpec::new(self.mass_kg, wheels)
        };
        let (mass, given_kg_m2) = (&mut spec.mass, self.inertia_kg_m2);
        let is_given = given_kg_m2.cmpgt(DVec3::ZERO);
        mass.inertia_kg_m2 = DVec3::select(is_given, given_kg_m2, mass.inertia_kg_m2);
        mass.centre_m = self.centre_m.unwrap_or(mass.centre_m);
        spec
    }
}

/// What the next rebuild must know.
#[derive(Debug, Default)]
pub(super) struct Refit {
    is_asked: bool,
    /// In place of those on record.
    lost_wheels: Option<Vec<LostWheel>>,
    had_given_centre: bool,
}

/// What a rebuild means for the body that carries the vehicle.
#[derive(Clone, Copy, Debug)]
pub struct RebuildOutcome {
    /// Where the wheels stand, with the lost ones that still have a share of the weight.
    pub footprint: Footprint,
    /// Whether the springs were sized anew, and so should the body's shape be.
    pub is_refitted: bool,
}

impl VehicleSimulation {
    /// Has the next rebuild size the springs for the mass that it then has.
    pub fn ask_for_refit(&mut self) {
        self.refit.is_asked = true;
    }

    /// Has the next rebuild take these in place of its own record, and size the springs for them.
    pub fn give_lost_wheels(&mut self, wheels: Vec<LostWheel>) {
        self.refit.lost_wheels = Some(wheels);
    }

    /// The wheels that it has lost, or will have after the next rebuild.
    pub fn lost_wheels(&self) -> &[LostWheel] {
        (self.refit.lost_wheels.as_ref()).unwrap_or(&self.vehicle.spec.lost_wheels)
    }

    /// Takes `settings`, and wheels that each come with an id. A wheel keeps its state by its id.
    ///
    /// Once it has ticked, the springs stay as they are unless a wheel is new or a refit was asked
    /// for. So cargo makes it sag, and a lost wheel leaves the others and the body as they were.
    pub fn rebuild(
        &mut self,
        settings: VehicleSettings,
        wheels: Vec<(u64, WheelSpec)>,
    ) -> RebuildOutcome {
        let (ids, mut wheels): (Vec<_>, Vec<_>) = wheels.into_iter().unzip();
        let former = self.match_wheels(&ids);
        let refit = std::mem::take(&mut self.refit);
        self.refit.had_given_centre = settings.centre_m.is_some();
        let is_refitted = refit.is_asked
            || refit.lost_wheels.is_some()
            || !self.has_ticked()
            || former.contains(&None);
        for (wheel, former) in wheels.iter_mut().zip(&former) {
            let kept = former.filter(|_| !is_refitted);
            wheel.carried_kg = kept.map(|former| self.vehicle.carried_kg(former));
        }
        let mut lost = match refit.lost_wheels {
            Some(given) => Vec::from_iter(given.into_iter().filter(|it| !it.is_among(&wheels))),
            // Before its first tick a vehicle is still being built, and loses nothing.
            None => (self.vehicle).lost_wheels_with(&wheels, &former, self.has_ticked()),
        };
        if refit.is_asked {
            lost.iter_mut().for_each(LostWheel::give_up_share);
        }
        let mut footprint = Footprint::new(&wheels);
        let mut spec = VehicleSpec::with_lost_wheels(wheels, lost, |wheels| {
            footprint = Footprint::new(&wheels);
            settings.into_spec(wheels)
        });
        if !(is_refitted || refit.had_given_centre || self.refit.had_given_centre) {
            spec.mass.centre_m = self.vehicle.spec.mass.centre_m;
        }
        if self.stage == LifeStage::Unbuilt {
            (self.vehicle, self.stage) = (Vehicle::new(spec), LifeStage::Placed(0.0));
            self.events.take_gear_as_known(self.vehicle.gear());
        } else {
            self.vehicle.reconfigure(spec, |index| former[index]);
        }
        self.grounds = vec![None; ids.len()];
        RebuildOutcome {
            footprint,
            is_refitted,
        }
    }

    /// Returns each wheel's former number, and ends the slips of those that have gone.
    fn match_wheels(&mut self, ids: &[u64]) -> Vec<Option<usize>> {
        let mut old = std::mem::take(&mut self.wheels);
        let former = |&id: &u64| old.iter().position(|wheel| wheel.id == id);
        let former: Vec<_> = ids.iter().map(former).collect();
        for (&id, former) in ids.iter().zip(&former) {
            let kept = former.map(|index| old[index]).unwrap_or_default();
            self.wheels.push(WheelHistory { id, ..kept });
        }
        for (index, wheel) in old.iter_mut().enumerate() {
            if !ids.contains(&wheel.id) {
                let change = wheel.slip.update(false, false, 0.0);
                self.events.push_wheel_slip(index, wheel.id, change);
            }
        }
        former
    }
}
