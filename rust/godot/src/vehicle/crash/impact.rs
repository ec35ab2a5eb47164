//! The `impact` signal, from the fleet's own contacts and from those that Godot reports.

use backroads_crash::Blow;
use glam::DVec3;
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{PhysicsBody3D, PhysicsDirectBodyState3D, PhysicsServer3D, StaticBody3D};
use godot::prelude::*;

use super::Crashes;
use super::obstacle::is_free;
use crate::convert::IntoCore;
use crate::vehicle::car::{Car, SharedCar};
use crate::vehicle::direct::Direct;
use crate::vehicle::signals::Event;

#[derive(Clone, Copy)]
pub struct Impact {
    pub speed_m_s: f64,
    pub point_m: DVec3,
    pub other: Option<InstanceId>,
    /// The way that it pushes the vehicle.
    pub(super) normal: DVec3,
}

impl Impact {
    /// As the other body feels it from `this`.
    fn returned(self, this: Option<InstanceId>) -> Self {
        Self {
            other: this,
            normal: -self.normal,
            ..self
        }
    }

    fn reported(state: &PhysicsDirectBodyState3D, index: i32) -> Self {
        let normal = state.get_contact_local_normal(index).into_core();
        let closing_m_s = state.get_contact_collider_velocity_at_position(index)
            - state.get_contact_local_velocity_at_position(index);
        Self {
            speed_m_s: closing_m_s.into_core().dot(normal),
            point_m: state.get_contact_collider_position(index).into_core(),
            other: InstanceId::try_from_i64(state.get_contact_collider_id(index) as i64),
            normal,
        }
    }
}

impl Car {
    fn feel(&mut self, impact: Impact, now_s: f64) {
        let is_static = |id| Gd::<StaticBody3D>::try_from_instance_id(id).is_ok();
        let blow = Blow {
            other: impact.other.map_or(0, |id| id.to_i64() as u64),
            is_scenery: impact.other.is_none_or(is_static),
            normal: impact.normal,
            speed_m_s: impact.speed_m_s,
        };
        let is_sound = (impact.point_m * impact.speed_m_s).is_finite();
        if is_sound && self.guard.blows.feel(blow, now_s) {
            self.events.push_back(Event::Impact(impact));
        }
    }

    /// A landing that reaches the rims is a blow too, though the hull may touch nothing.
    pub(super) fn feel_landing(&mut self, now_s: f64) {
        if let Some(landing) = self.sim.hard_landing().filter(|_| self.turn.is_some()) {
            let (wheel, footing) = (
                self.sim.wheel(landing.wheel),
                self.slots[landing.wheel].footing,
            );
            let impact = Impact {
                speed_m_s: landing.speed_m_s,
                point_m: wheel.contact_point_m,
                other: footing.and_then(|footing| footing.collider.id),
                normal: wheel.contact_normal,
            };
            self.feel(impact, now_s);
        }
    }

    /// Takes in the contacts of Godot's last step. Adds those with kinematic bodies to `returned`,
    /// as those feel them, since a puppet has none of its own.
    pub(super) fn feel_contacts(&mut self, now_s: f64, returned: &mut Vec<(InstanceId, Impact)>) {
        let shift_m = std::mem::take(&mut self.guard.shift_m);
        let state = self.rig.physics.as_ref().filter(|_| self.turn.is_some());
        let count = state.map_or(0, |state| Direct::new(state).get_contact_count());
        let Some(state) = state.filter(|_| count > 0) else {
            return;
        };
        let reports = (0..count as i32).map(|index| Impact::reported(state, index));
        let mut impacts: Vec<_> = reports.collect();
        impacts.sort_by(|one, other| other.speed_m_s.total_cmp(&one.speed_m_s));
        let (this, mask) = (self.body.instance_id(), self.body.get_collision_mask());
        for mut impact in impacts {
            impact.point_m += shift_m;
            let other =
                (impact.other).and_then(|id| Gd::<PhysicsBody3D>::try_from_instance_id(id).ok());
            let mode =
                (other.as_ref()).map(|it| PhysicsServer3D::singleton().body_get_mode(it.get_rid()));
            // Godot also reports a body that has this one in its mask, though nothing moves.
            let is_passed = other.is_some_and(|other| other.get_collision_layer() & mask == 0);
            if is_passed && !mode.is_some_and(is_free) {
                continue;
            }
            self.feel(impact, now_s);
            let puppet = impact.other.filter(|_| mode == Some(BodyMode::KINEMATIC));
            returned.extend(puppet.map(|id| (id, impact.returned(Some(this)))));
        }
    }
}

impl Crashes {
    /// Gives each puppet what a simulated vehicle has felt of it.
    pub(super) fn announce_to_puppets(&mut self, fleet: &[SharedCar]) -> Vec<SharedCar> {
        let mut told = Vec::new();
        for (id, impact) in self.returned.drain(..) {
            let is_it = |car: &Car| car.body.instance_id_unchecked() == id && car.puppet.is_some();
            if let Some(puppet) = fleet.iter().find(|car| car.read(is_it)) {
                puppet.write(|car| car.feel(impact, self.now_s));
                told.push(puppet.clone());
            }
        }
        told
    }

    /// Tells both parties of a blow whose normal points toward the first.
    pub(super) fn announce(
        &self,
        numbers: [usize; 2],
        speed_m_s: f64,
        point_m: DVec3,
        normal: DVec3,
    ) {
        let [one, other] = numbers.map(|number| &self.parties[number]);
        let impact = Impact {
            speed_m_s,
            point_m,
            other: other.obstacle.id,
            normal,
        };
        for (party, impact) in [(one, impact), (other, impact.returned(one.obstacle.id))] {
            if let Some(vehicle) = &party.vehicle {
                vehicle.car.write(|car| car.feel(impact, self.now_s));
            }
        }
    }

    /// Also has each vehicle whose blow has yet to land swept in the next tick.
    pub(super) fn announce_contacts(&self) {
        for contact in self.crash.contacts() {
            let (numbers, normal) = (contact.meeting.bodies, contact.normal);
            self.announce(numbers, contact.speed_m_s, contact.point_m, normal);
            let rebound_m_s = contact.meeting.bounce * contact.speed_m_s;
            for (number, normal) in numbers.into_iter().zip([normal, -normal]) {
                let vehicle = self.parties[number].vehicle.as_ref();
                if let Some(vehicle) = vehicle.filter(|_| contact.is_arriving()) {
                    vehicle.car.write(|car| {
                        car.guard.landing.get_or_insert((normal, rebound_m_s));
                    });
                }
            }
        }
    }
}
