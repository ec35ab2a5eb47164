//! Set-ups that cannot work, each with its cure.

use backroads_vehicle::{MotorKind, Vehicle, VehicleSpec, WheelSpec};
use godot::classes::{BoxShape3D, CollisionShape3D, ConvexPolygonShape3D};
use godot::prelude::*;

use super::RaycastVehicle;
use super::car::Car;
use crate::convert::IntoCore;
use crate::support::report;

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
                "The motor's `motor_type` is Script, but it has no `_get_torque`. Give it a script that defines it.",
            ),
            (
                node.is_using_custom_integrator(),
                "`custom_integrator` makes Godot ignore the wheels' forces. Turn it off.",
            ),
            (
                node.get_collision_mask() == 0
                    && self
                        .wheel_children()
                        .any(|wheel| wheel.bind().get_collision_mask() == 0),
                "Its `collision_mask` is empty, so its wheels find no ground. Tick the ground's layer.",
            ),
            (
                sits_on_its_hull(&node, &spec),
                "A collision `shape` reaches below the tyres, so they cannot touch the ground. Raise it, or lower the wheels.",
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

/// Only boxes and convex hulls are looked at, since their corners are at hand.
fn sits_on_its_hull(body: &Node, spec: &VehicleSpec) -> bool {
    let treads_m = spec.wheels.iter();
    let treads_m = treads_m.map(|wheel| wheel.position_m.y - wheel.radius_m);
    let Some(ground_m) = treads_m.reduce(f64::min) else {
        return false;
    };
    let reaches_ground = |holder: Gd<CollisionShape3D>| {
        let Some(shape) = holder.get_shape().filter(|_| !holder.is_disabled()) else {
            return false;
        };
        let corners = match_class! { shape,
            block @ BoxShape3D => {
                let size = block.get_size();
                (0..8).map(|index| Aabb::new(-size / 2.0, size).get_corner(index)).collect()
            },
            hull @ ConvexPolygonShape3D => hull.get_points().to_vec(),
            _ => Vec::new(),
        };
        let pose = holder.get_transform();
        corners
            .iter()
            .any(|&corner| f64::from((pose * corner).y) < ground_m)
    };
    let children = body.get_children();
    let mut holders = children.iter_shared().filter_map(|it| it.try_cast().ok());
    holders.any(reaches_ground)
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
