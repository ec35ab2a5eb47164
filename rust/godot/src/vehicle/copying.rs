//! What a vehicle made by `duplicate()` does not share with its original.

use godot::prelude::*;

use super::RaycastVehicle;
use crate::compat::local_copies::LocalCopies;

impl RaycastVehicle {
    pub(super) fn own_resources(&mut self) {
        let mut copies = LocalCopies::default();
        self.motor = copies.of(self.motor.as_ref());
        self.drivetrain = copies.of(self.drivetrain.as_ref());
        self.assists = copies.of(self.assists.as_ref());
        self.copies = copies;
        self.revision.bump();
    }

    /// For a wheel of a duplicate, so that an axle still shares its tyre.
    pub(super) fn own_copy_of<T: Inherits<Resource>>(
        &mut self,
        resource: Option<&Gd<T>>,
    ) -> Option<Gd<T>> {
        self.copies.of(resource)
    }
}
