//! Keeps the places of the wheels that a vehicle has lost.

use backroads_vehicle::{LostWheel, WheelSpec};
use godot::prelude::*;

use super::RaycastVehicle;
use super::car::Car;
use crate::support::report;

#[godot_api(secondary)]
impl RaycastVehicle {
    /// Makes the wheels that it has now the whole vehicle, and works out their automatic roles and
    /// their springs again. Call it after taking off wheels for good. Otherwise a wheel that is
    /// removed after the first tick counts as lost, and the others keep their roles.
    #[func]
    fn forget_lost_wheels(&mut self) {
        self.car.write(|car| car.give_lost_wheels(Vec::new()));
    }
}

impl RaycastVehicle {
    pub(super) fn lost_wheel_numbers(&self) -> PackedFloat64Array {
        self.car.read(|car| {
            let given = car.rig.given_lost_wheels.as_ref();
            LostWheel::to_numbers(given.unwrap_or(&car.sim.spec().lost_wheels)).into()
        })
    }

    pub(super) fn take_lost_wheel_numbers(&mut self, numbers: &[f64]) {
        match LostWheel::read(numbers) {
            Ok(wheels) if wheels.is_empty() => {}
            Ok(wheels) => self.car.write(|car| car.give_lost_wheels(wheels)),
            Err(reason) => report::error(
                &self.to_gd(),
                format_args!("`_lost_wheels` cannot be used: {reason}"),
            ),
        }
    }
}

impl Car {
    /// The next rebuild takes these in place of its own record, and fits the springs to them.
    pub fn give_lost_wheels(&mut self, wheels: Vec<LostWheel>) {
        (self.rig.given_lost_wheels, self.rig.is_stale) = (Some(wheels), true);
    }

    /// The lost wheels, for a rebuild with `wheels`. Before its first tick a vehicle is still being
    /// built, and loses nothing.
    pub fn take_lost_wheels(
        &mut self,
        wheels: &[WheelSpec],
        former: &[Option<usize>],
        is_fit_asked: bool,
    ) -> Vec<LostWheel> {
        let mut lost = match self.rig.given_lost_wheels.take() {
            Some(given) => given
                .into_iter()
                .filter(|it| !it.is_among(wheels))
                .collect(),
            None => (self.sim).lost_wheels_with(wheels, former, self.rig.has_ticked),
        };
        if is_fit_asked {
            lost.iter_mut().for_each(LostWheel::give_up_share);
        }
        lost
    }
}
