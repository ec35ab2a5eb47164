//! Which bodies a vehicle passes through. Either of two bodies can hold their collision exception.

use std::collections::HashMap;

use godot::classes::{Engine, PhysicsBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use super::fleet;
use crate::surface::{self, Collider};

/// A list with an entry that Godot complains of is read once in this many ticks.
const STALE_LIST_TICKS: u64 = 60;
/// The lists of bodies that no wheel has met for this many ticks are dropped.
const KEPT_TICKS: u64 = 600;

/// Those of the colliders that wheels have met, shared by all vehicles.
#[derive(Default)]
pub struct ExceptionLists(HashMap<InstanceId, ExceptionList>);

/// One body's exceptions.
#[derive(Default)]
struct ExceptionList {
    bodies: Vec<(InstanceId, Rid)>,
    /// The first tick in which to read it again.
    due_tick: u64,
}

impl ExceptionList {
    fn has(&mut self, owner: InstanceId, other: InstanceId) -> bool {
        if self.due_tick <= surface::tick() {
            self.read(owner);
        }
        self.bodies.iter().any(|(id, _)| *id == other)
    }

    /// Godot keeps an exception with a freed body, and logs an error each time that it lists one.
    /// So those that were seen alive are removed first, and any other is listed quietly.
    fn read(&mut self, owner: InstanceId) {
        self.due_tick = surface::tick() + 1;
        let Ok(body) = Gd::<PhysicsBody3D>::try_from_instance_id(owner) else {
            return;
        };
        for (id, rid) in self.bodies.drain(..) {
            if !id.lookup_validity() {
                PhysicsServer3D::singleton().body_remove_collision_exception(body.get_rid(), rid);
            }
        }
        let mut engine = Engine::singleton();
        let was_printing = engine.is_printing_error_messages();
        engine.set_print_error_messages(false);
        let listed = body.get_collision_exceptions().upcast_any_array();
        engine.set_print_error_messages(was_printing);
        for entry in listed.iter_shared() {
            match entry.try_to::<Gd<PhysicsBody3D>>() {
                Ok(other) => self.bodies.push((other.instance_id(), other.get_rid())),
                Err(_) => self.due_tick = surface::tick() + STALE_LIST_TICKS,
            }
        }
    }
}

pub struct VehicleExceptions {
    vehicle: InstanceId,
    own: ExceptionList,
}

impl VehicleExceptions {
    pub fn new(vehicle: &Gd<RigidBody3D>) -> Self {
        Self {
            vehicle: vehicle.instance_id(),
            own: ExceptionList::default(),
        }
    }

    pub fn has(&mut self, collider: &Collider) -> bool {
        let Some(other) = collider.id else {
            return false;
        };
        self.own.has(self.vehicle, other)
            || fleet::with_exceptions(|ExceptionLists(lists)| {
                if lists.len() == lists.capacity() {
                    lists.retain(|_, list| list.due_tick + KEPT_TICKS > surface::tick());
                }
                lists.entry(other).or_default().has(other, self.vehicle)
            })
    }
}
