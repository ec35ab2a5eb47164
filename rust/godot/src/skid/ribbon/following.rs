//! Marks from vehicles' wheels.

use backroads_skid::marks::MarkedCollider;
use godot::classes::RigidBody3D;

use super::{BufferUse, SkidMarkRibbon};
use crate::convert::node_of;
use crate::skid::contacts::{self, WheelContact};
use crate::skid::level_parts;
use crate::skid::mark_buffer::MarkBuffer;
use crate::skid::moving_ground::{may_move, physical_pose};
use crate::support::prelude::*;

#[godot_api(secondary)]
impl SkidMarkRibbon {
    /// Follows one more [RaycastVehicle] or [VehicleBody3D], within the same budget.
    #[func]
    fn add_vehicle(&mut self, vehicle: Option<Gd<RigidBody3D>>) {
        if let Some(vehicle) = self.required("vehicle", vehicle) {
            let result = self.vehicles.add(vehicle);
            self.accept(result);
        }
    }

    /// Undoes [method add_vehicle]. The vehicle's marks stay.
    #[func]
    fn remove_vehicle(&mut self, vehicle: Option<Gd<RigidBody3D>>) {
        if let Some(vehicle) = self.required("vehicle", vehicle) {
            self.vehicles.remove(&vehicle);
        }
    }

    /// Every vehicle that it follows, each once: [member vehicle], those added, and
    /// [member vehicle_group].
    #[func]
    fn get_vehicles(&self) -> Array<Gd<RigidBody3D>> {
        self.vehicles.all(&self.base()).into_iter().collect()
    }
}

impl SkidMarkRibbon {
    pub(super) fn follow_vehicles(&mut self) {
        for (vehicle, warning) in self.vehicles.find_freed() {
            self.warn_once(vehicle, warning);
        }
        let hints = self.vehicles.take_hints(self.style.default_width_m);
        let vehicles = self.vehicles.all(&self.base());
        let read = |vehicle| contacts::read(vehicle, hints);
        let readings: Vec<_> = self.with_user_code(|_| vehicles.iter().map(read).collect());

        let dt_s = self.base().get_physics_process_delta_time();
        let carried = (self.buffer_use == BufferUse::Shared).then(|| self.base().clone());
        for (vehicle, contacts) in vehicles.iter().zip(readings) {
            if vehicle.is_instance_valid() {
                self.mark_wheels(vehicle, &contacts, dt_s, carried.as_ref());
            }
        }
        let number = |vehicle: &Gd<RigidBody3D>| vehicle.instance_id_unchecked().to_i64();
        let is_followed = |vehicle| vehicles.binary_search_by_key(&vehicle, number).is_ok();
        let ring = &mut self.buffer.borrow_mut().store.ring;
        self.wheel_tracks.retain(is_followed, ring, &self.style);
    }

    pub(super) fn end_wheel_marks(&mut self) {
        let ring = &mut self.buffer.borrow_mut().store.ring;
        self.wheel_tracks.retain(|_| false, ring, &self.style);
    }

    /// `carried` is this node, if it rides in a car.
    fn mark_wheels(
        &mut self,
        vehicle: &Gd<RigidBody3D>,
        contacts: &[Option<WheelContact>],
        dt_s: f64,
        carried: Option<&Gd<Node3D>>,
    ) {
        let (id, count) = (vehicle.instance_id().to_i64(), contacts.len());
        if let Some(problem) = self.vehicles.wheel_problem(vehicle, count) {
            self.warn_once("wheel_indices", problem);
        }
        let MarkBuffer { store, looks, .. } = &mut *self.buffer.borrow_mut();
        let wheels = (self.wheel_tracks).wheels_of(id, count, &mut store.ring, &self.style);
        for (index, (wheel, contact)) in wheels.iter_mut().zip(contacts).enumerate() {
            let is_followed = self.vehicles.follows_wheel(index);
            if is_followed && contact.is_none() {
                wheel.miss(&mut store.ring);
                continue;
            }
            let contact = contact.filter(|it| is_followed && it.label.surface.takes_marks);
            let mark = contact.and_then(|contact| {
                let kind = contact.label.surface.kind;
                let look = looks.choose(contact.entry(&self.looks), Some(kind))?;
                let collider = contact.collider.map(InstanceId::to_i64);
                let inspect = || inspect(collider, carried);
                wheel.mark(&contact.tyre, look, collider, store, inspect, physical_pose)
            });
            wheel.lay(mark, dt_s, &mut store.ring, &self.style);
        }
    }
}

fn inspect(collider: Option<i64>, carried: Option<&Gd<Node3D>>) -> MarkedCollider {
    let node = collider.and_then(node_of);
    MarkedCollider {
        moving_ground: collider.filter(|_| node.as_ref().is_some_and(may_move)),
        part: carried.map(|ribbon| level_parts::find(node, ribbon)),
    }
}
