//! Set-ups that cannot work, each with its cure.

use backroads_vehicle::{MotorKind, Vehicle, VehicleSpec, WheelSpec};
use godot::prelude::*;

use super::RaycastVehicle;
use super::car::Car;
use crate::convert::IntoCore;
use crate::report;

impl RaycastVehicle {
    pub(super) fn setup_warnings(&self, car: &Car) -> Vec<&'static str> {
        let watches = &mut Vec::new();
        let wheels = self.wheel_children().map(|node| {
            let rest = car
                .slot_index(node.instance_id())
                .map_or(node.get_transform(), |index| car.slots[index].rest);
            WheelSpec {
                position_m: rest.origin.into_core(),
                ..node.bind().read_spec(watches)
            }
        });
        let spec = self.read_spec(car, wheels.collect(), &mut Vec::new());
        let node = self.base();
        let pose = car.pose();
        let lacks_method = self
            .motor
            .as_ref()
            .is_some_and(|motor| !motor.has_method("_get_torque"));
        let ratios = &spec.drivetrain.forward_ratios;
        let checks = [
            (
                spec.wheels.is_empty(),
                "It has no wheels. Add RaycastVehicleWheel nodes as its direct children.",
            ),
            (
                (pose.basis.get_scale() - Vector3::ONE).length() > 0.01,
                "Its `scale`, or a parent's, is not 1, and physics ignores scale. Scale its meshes and shapes instead.",
            ),
            (
                has_stacked_wheels(&spec),
                "Two wheels have the same `position`. Move each to where its hub rests.",
            ),
            (
                !spec.wheels.is_empty()
                    && !Vehicle::new(spec.clone()).has_driven_wheels()
                    && self.motor.is_some(),
                "`motor` drives no wheel. Change the drivetrain's `layout`, or a wheel's `drive_role`.",
            ),
            (
                is_unbalanced(&spec),
                "`center_of_mass` is outside the wheels, so it will tip over. Move it between them.",
            ),
            (
                spec.drivetrain.is_automatic && !ratios.is_sorted_by(|low, high| low > high),
                "The drivetrain's `gear_ratios` must fall from first gear to top, for the automatic gearbox.",
            ),
            (
                spec.motor.kind == MotorKind::Script && lacks_method,
                "`motor` is of the script kind, but has no `_get_torque`. Give it a script that defines it.",
            ),
            (
                node.is_using_custom_integrator(),
                "`custom_integrator` makes Godot ignore the wheels' forces. Turn it off.",
            ),
        ];
        checks
            .into_iter()
            .filter_map(|(is_wrong, warning)| is_wrong.then_some(warning))
            .collect()
    }

    /// A game has no warning icons, so it gets them in its log, once.
    pub(super) fn report_setup(&self) {
        for warning in self.car.read(|car| self.setup_warnings(car)) {
            report::warning(&self.to_gd(), warning);
        }
    }
}

fn has_stacked_wheels(spec: &VehicleSpec) -> bool {
    spec.wheels.iter().enumerate().any(|(index, wheel)| {
        spec.wheels[..index]
            .iter()
            .any(|other| other.position_m.distance(wheel.position_m) < 0.001)
    })
}

/// With under three wheels, something else must be holding it up.
fn is_unbalanced(spec: &VehicleSpec) -> bool {
    let offsets_m = || {
        spec.wheels
            .iter()
            .map(|wheel| wheel.position_m - spec.mass.centre_m)
    };
    let is_to_one_side = |axis: usize| {
        offsets_m().all(|offset_m| offset_m[axis] > 0.001)
            || offsets_m().all(|offset_m| offset_m[axis] < -0.001)
    };
    spec.wheels.len() >= 3 && (is_to_one_side(0) || is_to_one_side(2))
}
