//! `place_vehicle`. The work is traffic's, which reads roads and so cannot be imported here.

use godot::classes::RigidBody3D;
use godot::prelude::*;

use super::RoadGenerator;
use crate::support::report;

/// Traffic implements this for the road.
pub trait VehiclePlacement: GodotClass {
    fn place_on(road: &Gd<Self>, body: Gd<RigidBody3D>, keeps_left: bool) -> bool;
}

#[godot_api(secondary)]
impl RoadGenerator {
    /// Stands [param vehicle] on this road, upright and at rest, in the nearest free place of the
    /// lane that suits its heading. It may be a [RaycastVehicle], a [VehicleBody3D], or any other
    /// rigid body that faces -Z. Returns false, with a warning, if there is no room. See also
    /// [method RaycastVehicleDriver.return_to_road].
    #[func(gd_self)]
    fn place_vehicle(
        this: Gd<Self>,
        vehicle: Option<Gd<RigidBody3D>>,
        #[opt(default = false)] drive_on_left: bool,
    ) -> bool {
        if vehicle.is_none() {
            report::warning(&this, "`place_vehicle` needs a vehicle");
        }
        vehicle.is_some_and(|vehicle| Self::place_on(&this, vehicle, drive_on_left))
    }
}
