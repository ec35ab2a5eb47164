//! When a parked vehicle stops being stepped, and what wakes it.

use backroads_base::CrankDemand;
use backroads_vehicle::ChassisState;
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyState;
use godot::prelude::*;

use super::car::{Car, SharedCar};
use super::ground::Footing;
use super::signals::Event;
use crate::surface::ColliderMotion;

/// How often a sleeping vehicle makes sure that its ground is still there.
const GROUND_CHECK_S: f64 = 0.5;

impl Car {
    pub fn may_sleep(&self, body: &ChassisState) -> bool {
        let is_on_still_ground =
            |footing: Footing| footing.collider.motion == ColliderMotion::Still;
        self.sim.may_sleep()
            && self.rig.body.can_sleep
            && !body.is_held
            && !self.slip.is_active()
            && self
                .slots
                .iter()
                .all(|slot| slot.footing.is_none_or(is_on_still_ground))
    }

    pub fn fall_asleep(&mut self) {
        self.asleep_s = Some(0.0);
        let node = &mut *self.body;
        node.set_linear_velocity(Vector3::ZERO);
        node.set_angular_velocity(Vector3::ZERO);
        PhysicsServer3D::singleton().body_set_state(
            node.get_rid(),
            BodyState::CAN_SLEEP,
            &true.to_variant(),
        );
        node.set_sleeping(true);
        self.events.push_back(Event::FellAsleep);
    }

    /// Whether it sleeps through this tick. Wakes a sleeper that cannot.
    pub fn sleeps_on(&mut self, dt_s: f64) -> bool {
        if self.asleep_s.is_none() {
            return false;
        }
        let is_undisturbed = self.sim.may_stay_asleep(&self.controls)
            && (self.rig.physics.as_ref()).is_some_and(|state| state.is_sleeping())
            && self.is_where_it_slept(dt_s);
        if !is_undisturbed {
            self.wake();
        }
        is_undisturbed
    }

    /// Whether it has just looked at its ground, and left a `Callable` unasked.
    pub fn has_surfaces_to_ask(&self) -> bool {
        let is_unasked = |footing: Footing| footing.collider.label.is_none();
        self.asleep_s == Some(0.0)
            && (self.slots.iter()).any(|slot| slot.footing.is_some_and(is_unasked))
    }

    pub fn wake(&mut self) {
        if self.asleep_s.take().is_some() {
            self.sim.forget_external_forces();
            let (mut server, rid) = (PhysicsServer3D::singleton(), self.body.get_rid());
            server.body_set_state(rid, BodyState::CAN_SLEEP, &false.to_variant());
            server.body_set_state(rid, BodyState::SLEEPING, &false.to_variant());
        }
    }

    /// The script that has just run may have freed it.
    fn wake_if_in_fleet(&mut self) {
        if self.is_in_fleet {
            self.wake();
        }
    }

    /// Godot wakes a body whose support goes, but it does not know of the wheels.
    fn is_where_it_slept(&mut self, dt_s: f64) -> bool {
        let asleep_s = self.asleep_s.unwrap_or_default() + dt_s;
        let is_due = asleep_s >= GROUND_CHECK_S;
        self.asleep_s = Some(if is_due { 0.0 } else { asleep_s });
        !is_due || (0..self.slots.len()).all(|index| self.is_wheel_where_it_slept(index))
    }

    fn is_wheel_where_it_slept(&mut self, index: usize) -> bool {
        if self.slots[index].adopt_move() {
            self.rig.is_stale = true;
            return false;
        }
        let (wheel, probe) = (self.sim.wheel(index), self.sim.probes()[index]);
        !wheel.is_grounded
            || self.cast_wheel(index).is_some_and(|hit| {
                let height_m = probe.compression_m(hit.ground.point_m, hit.ground.normal);
                let label = hit.collider.label;
                if let Some(footing) = &mut self.slots[index].footing {
                    footing.collider = hit.collider;
                }
                height_m.is_some_and(|height_m| (height_m - wheel.compression_m).abs() < 0.003)
                    && hit.collider.motion == ColliderMotion::Still
                    && label.is_none_or(|label| Some(label.surface) == wheel.surface)
            })
    }
}

impl SharedCar {
    /// The part of a sleeper's tick that runs scripts.
    pub fn watch_asleep(&self, dt_s: f64) {
        if self.write(Car::has_outside_source) {
            self.idle_asleep(dt_s);
        }
        if self.read(Car::has_surfaces_to_ask) && !self.has_same_surfaces() {
            self.write(Car::wake_if_in_fleet);
        }
    }

    fn has_same_surfaces(&self) -> bool {
        (0..self.read(|car| car.slots.len())).all(|index| {
            let stance = |car: &Car| Some((car.slots.get(index)?.footing?, car.sim.wheel(index)));
            self.read(stance).is_none_or(|(footing, wheel)| {
                let collider = footing.collider;
                let label = (collider.label).or_else(|| collider.ask_label(wheel.contact_point_m));
                Some(label.unwrap_or_default().surface) == wheel.surface
            })
        })
    }

    /// An engine node may start, idle or be switched off while the body sleeps. A stopped script
    /// motor must be asked too, or its starter would turn a crank that the vehicle believes still.
    fn idle_asleep(&self, dt_s: f64) {
        let (has_engine, speed_rad_s) =
            self.read(|car| (car.source.engine.is_some(), car.sim.crank_rad_s().max(0.0)));
        if !has_engine && speed_rad_s >= 1.0 {
            return;
        }
        let output = self.ask_source(CrankDemand {
            throttle: 0.0,
            speed_rad_s,
            dt_s,
        });
        self.write(|car| {
            if has_engine {
                let gain_rad_s = output.torque_at_nm(speed_rad_s) / output.inertia_kg_m2 * dt_s;
                car.sim.set_crank_rad_s((speed_rad_s + gain_rad_s).max(0.0));
            } else if output.torque_nm > 0.0 {
                car.wake_if_in_fleet();
            }
        });
    }
}
