//! A vehicle's life in the scene: entering, leaving, being shifted and being freed.

use godot::prelude::*;

use super::car::Car;
use super::fleet;
use super::node::RaycastVehicle;
use crate::compat::free_guard;
use crate::convert::IntoGodot;
use crate::origin;
use crate::surface::BODY_GROUP;

impl RaycastVehicle {
    pub(super) fn on_enter_tree(&mut self) {
        self.origin_m = origin::position_m(&self.base());
        self.take_restored_place();
        self.revision.bump();
        let (car, is_puppet) = (self.car.clone(), self.get_puppet());
        let mut body = self.base_mut();
        if !is_puppet {
            body.add_to_group(BODY_GROUP);
        }
        origin::listen(&mut body);
        fleet::join(
            &car,
            &body.get_tree().get_root().expect("a tree has a root"),
        );
    }

    pub(super) fn on_exit_tree(&mut self) {
        let car = self.car.clone();
        fleet::leave(&car);
        car.write(|car| car.guard.forget_way());
        car.write(Car::end_slips);
        car.write(Car::send_wheels_to_rest);
        let node = free_guard::open(self);
        // Not now, since Godot survives no handler that frees an ancestor of a node that is leaving.
        if car.has_signals() {
            let car = car.clone();
            node.linked_callable("emit_signals", move |_| car.emit_signals())
                .call_deferred(&[]);
        }
        car.move_due_wheels();
    }

    pub(super) fn follow_origin(&mut self) {
        let origin_m = origin::position_m(&self.base());
        let offset_m = std::mem::replace(&mut self.origin_m, origin_m) - origin_m;
        self.car.write(|car| {
            car.sim.shift_contacts(offset_m);
            car.guard.follow_origin(offset_m);
            car.last_pose = (car.last_pose).map(|pose| pose.translated(offset_m.into_godot()));
        });
    }

    /// Every slip that has started still gets its stop.
    pub(super) fn on_free(&mut self) {
        let car = self.car.clone();
        let mut node = free_guard::open(self);
        let is_heard = |signal: &str| node.has_connections(signal);
        if !["slip_stopped", "wheel_slip_stopped"]
            .into_iter()
            .any(is_heard)
        {
            return;
        }
        car.write(Car::end_slips);
        if node.is_inside_tree() || node.get_parent().is_none() {
            car.emit_signals();
        } else if car.has_signals() {
            // Its parent may be half freed, and a handler could free that again.
            free_guard::put_off_free(&mut node);
        }
    }
}
