//! The vehicles that a node follows, and which of their wheels.

use godot::classes::{RigidBody3D, VehicleBody3D, VehicleWheel3D};
use godot::prelude::*;

use super::contacts::StockHints;
use crate::support::tree::ancestors;
use crate::vehicle::{RaycastVehicle, RaycastVehicleWheel};

/// A vehicle that the user has named.
struct TrackedVehicle {
    id: InstanceId,
    /// As last seen, for the warning once it is freed.
    name: StringName,
}

impl TrackedVehicle {
    fn new(vehicle: Gd<RigidBody3D>) -> Result<Self, String> {
        let (id, name, class) = (
            vehicle.instance_id(),
            vehicle.get_name(),
            vehicle.get_class(),
        );
        let kinds = "a RaycastVehicle or a VehicleBody3D";
        match is_vehicle(&vehicle.upcast()) {
            true => Ok(Self { id, name }),
            false => Err(format!("`vehicle` must be {kinds}, not a {class}")),
        }
    }

    fn get(&self) -> Option<Gd<RigidBody3D>> {
        Gd::try_from_instance_id(self.id).ok()
    }
}

#[derive(Default)]
pub struct TrackedVehicles {
    assigned: Option<TrackedVehicle>,
    added: Vec<TrackedVehicle>,
    pub group: StringName,
    pub wheel_indices: PackedInt32Array,
    /// Whether an origin has moved since the last tick.
    pub has_shifted: bool,
}

impl TrackedVehicles {
    pub fn assigned(&self) -> Option<Gd<RigidBody3D>> {
        self.assigned.as_ref()?.get()
    }

    pub fn assign(&mut self, vehicle: Option<Gd<RigidBody3D>>) -> Result<(), String> {
        self.assigned = vehicle.map(TrackedVehicle::new).transpose()?;
        Ok(())
    }

    pub fn add(&mut self, vehicle: Gd<RigidBody3D>) -> Result<(), String> {
        self.remove(&vehicle);
        self.added.push(TrackedVehicle::new(vehicle)?);
        Ok(())
    }

    pub fn remove(&mut self, vehicle: &Gd<RigidBody3D>) {
        self.added.retain(|added| added.id != vehicle.instance_id());
    }

    /// The assigned vehicle or, with none, the nearest that `follower` is part of.
    pub fn first(&self, follower: &Node3D) -> Option<Gd<RigidBody3D>> {
        match &self.assigned {
            Some(assigned) => assigned.get(),
            None => ancestors(follower).find(is_vehicle).map(Gd::cast),
        }
    }

    /// Each vehicle once, in the order of their ids.
    pub fn all(&self, follower: &Node3D) -> Vec<Gd<RigidBody3D>> {
        let added = self.added.iter().filter_map(TrackedVehicle::get);
        let mut vehicles: Vec<_> = self.first(follower).into_iter().chain(added).collect();
        if !self.group.is_empty() && follower.is_inside_tree() {
            let members = follower.get_tree().get_nodes_in_group(&self.group);
            let members = members
                .iter_shared()
                .filter(is_vehicle)
                .map(Gd::cast::<RigidBody3D>);
            let world = follower.get_world_3d();
            vehicles.extend(members.filter(|member| member.get_world_3d() == world));
        }
        vehicles.sort_by_key(|vehicle| vehicle.instance_id_unchecked().to_i64());
        vehicles.dedup();
        vehicles
    }

    /// Call it once a tick. It gives a warning for each named vehicle that has been freed.
    pub fn find_freed(&mut self) -> Vec<(InstanceId, String)> {
        let mut freed = Vec::new();
        for tracked in self.assigned.iter_mut().chain(&mut self.added) {
            if let Some(vehicle) = tracked.get() {
                tracked.name = vehicle.get_name();
            } else {
                let (name, cure) = (&tracked.name, "Unassign a vehicle before you free it");
                freed.push((
                    tracked.id,
                    format!("its `vehicle` \"{name}\" was freed. {cure}"),
                ));
            }
        }
        (self.added).retain(|added| freed.iter().all(|(id, _)| *id != added.id));
        freed
    }

    /// For one tick's [`super::contacts::read`].
    pub fn take_hints(&mut self, width_m: f64) -> StockHints {
        StockHints {
            width_m,
            has_shifted: std::mem::take(&mut self.has_shifted),
        }
    }

    pub fn follows_wheel(&self, index: usize) -> bool {
        self.wheel_indices.is_empty() || self.wheel_indices.as_slice().contains(&(index as i32))
    }

    /// Says what keeps `follower` from showing the tyres of `vehicle`.
    pub fn problem(&self, vehicle: &Gd<RigidBody3D>, follower: &Node3D) -> Option<String> {
        let are_placed = vehicle.is_inside_tree() && follower.is_inside_tree();
        if are_placed && vehicle.get_world_3d() != follower.get_world_3d() {
            let (name, cure) = (vehicle.get_name(), "Move this node into the same viewport.");
            return Some(format!("\"{name}\" is in another World3D. {cure}"));
        }
        self.wheel_problem(vehicle, 0)
    }

    /// Says so if `wheel_indices` names a wheel that `vehicle` lacks. It has `least_count` or more,
    /// which mostly spares counting them.
    pub fn wheel_problem(&self, vehicle: &Gd<RigidBody3D>, least_count: usize) -> Option<String> {
        let first_outside = |count: usize| {
            let mut indices = self.wheel_indices.as_slice().iter();
            indices.find(|&index| !(0..count as i32).contains(index))
        };
        first_outside(least_count)?;
        let count = vehicle
            .get_children()
            .iter_shared()
            .filter(is_wheel)
            .count();
        let (index, name) = (first_outside(count)?, vehicle.get_name());
        Some(format!(
            "`wheel_indices` has {index}, but \"{name}\" has {count} wheels, counted from 0. Remove it."
        ))
    }
}

fn is_vehicle(node: &Gd<Node>) -> bool {
    match_class! { node.clone(),
        _ @ RaycastVehicle => true,
        _ @ VehicleBody3D => true,
        _ => false,
    }
}

fn is_wheel(node: &Gd<Node>) -> bool {
    match_class! { node.clone(),
        _ @ RaycastVehicleWheel => true,
        _ @ VehicleWheel3D => true,
        _ => false,
    }
}
