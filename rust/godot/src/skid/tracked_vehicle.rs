//! The vehicle that a node follows, and which of its wheels.

use godot::classes::{RigidBody3D, VehicleBody3D, VehicleWheel3D};
use godot::prelude::*;

use crate::support::report;
use crate::support::tree::ancestors;
use crate::vehicle::{RaycastVehicle, RaycastVehicleWheel};

pub fn is_vehicle(node: &Gd<Node>) -> bool {
    match_class! { node.clone(),
        _ @ RaycastVehicle => true,
        _ @ VehicleBody3D => true,
        _ => false,
    }
}

/// The nearest vehicle that `node` is part of.
pub fn vehicle_above(node: &Node) -> Option<Gd<RigidBody3D>> {
    ancestors(node).find(is_vehicle).map(Gd::cast)
}

/// Says what is wrong, if `follower` would draw where `vehicle` cannot be seen.
pub fn world_problem(vehicle: &Gd<RigidBody3D>, follower: &Node3D) -> Option<String> {
    let are_placed = vehicle.is_inside_tree() && follower.is_inside_tree();
    (are_placed && vehicle.get_world_3d() != follower.get_world_3d()).then(|| {
        let name = vehicle.get_name();
        format!("\"{name}\" is in another World3D. Move this node into the same viewport.")
    })
}

/// A vehicle that the user has named.
pub struct TrackedVehicle {
    id: InstanceId,
    name: StringName,
    is_mourned: bool,
}

impl TrackedVehicle {
    /// Refuses any other kind of body, with an error from `follower`.
    pub fn new(vehicle: &Gd<RigidBody3D>, follower: &Gd<Node>) -> Option<Self> {
        if !is_vehicle(&vehicle.clone().upcast()) {
            let class = vehicle.get_class();
            let kinds = "a RaycastVehicle or a VehicleBody3D";
            report::error(
                follower,
                format_args!("`vehicle` must be {kinds}, not a {class}"),
            );
            return None;
        }
        Some(Self {
            id: vehicle.instance_id(),
            name: vehicle.get_name(),
            is_mourned: false,
        })
    }

    pub fn get(&self) -> Option<Gd<RigidBody3D>> {
        Gd::try_from_instance_id(self.id).ok()
    }

    /// Like [`Self::get`], with one warning from `follower` once it has been freed.
    pub fn find(&mut self, follower: &Gd<Node>) -> Option<Gd<RigidBody3D>> {
        let vehicle = self.get();
        match &vehicle {
            Some(vehicle) => self.name = vehicle.get_name(),
            None if !std::mem::replace(&mut self.is_mourned, true) => report::warning(
                follower,
                format_args!(
                    "its `vehicle` \"{}\" was freed. Unassign a vehicle before you free it",
                    self.name
                ),
            ),
            None => {}
        }
        vehicle
    }
}

/// A `wheel_indices` property.
#[derive(Default)]
pub struct WheelFilter {
    pub indices: PackedInt32Array,
    has_warned: bool,
}

impl WheelFilter {
    pub fn new(indices: PackedInt32Array) -> Self {
        Self {
            indices,
            has_warned: false,
        }
    }

    pub fn has(&self, index: usize) -> bool {
        self.indices.is_empty() || self.indices.as_slice().contains(&(index as i32))
    }

    /// Says what is wrong, if it names a wheel that `vehicle` lacks.
    pub fn problem(&self, vehicle: &Gd<RigidBody3D>) -> Option<String> {
        let is_wheel = |child: &Gd<Node>| {
            match_class! { child.clone(),
                _ @ RaycastVehicleWheel => true,
                _ @ VehicleWheel3D => true,
                _ => false,
            }
        };
        let count = vehicle
            .get_children()
            .iter_shared()
            .filter(is_wheel)
            .count();
        let index = self.first_outside(count)?;
        let name = vehicle.get_name();
        Some(format!(
            "`wheel_indices` has {index}, but \"{name}\" has {count} wheels, counted from 0. Remove it."
        ))
    }

    /// Warns of the first [`Self::problem`]. `count` is how many wheels were just read.
    pub fn check(&mut self, vehicle: &Gd<RigidBody3D>, count: usize, follower: &Gd<Node>) {
        if !self.has_warned
            && self.first_outside(count).is_some()
            && let Some(problem) = self.problem(vehicle)
        {
            self.has_warned = true;
            report::warning(follower, problem);
        }
    }

    fn first_outside(&self, count: usize) -> Option<i32> {
        let mut indices = self.indices.as_slice().iter().copied();
        indices.find(|index| !(0..count as i32).contains(index))
    }
}
