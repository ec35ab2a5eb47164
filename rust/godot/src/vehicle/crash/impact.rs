//! The `impact` signal, from the fleet's own contacts and from those that Godot reports.

use backroads_crash::ImpactSample;
use backroads_vehicle::LIGHT_BODY_SHARE;
use glam::DVec3;
use godot::classes::{
    PhysicsBody3D, PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D, StaticBody3D,
};
use godot::prelude::*;

use super::obstacle::is_free;
use super::{Crashes, Guard};
use crate::convert::IntoCore;
use crate::surface::ColliderMotion;
use crate::vehicle::RaycastVehicle;
use crate::vehicle::car::{Car, SharedCar};
use crate::vehicle::signals::Event;

/// For this long after a vehicle has touched a loose body, that body's speed may be its own doing.
const FLUNG_S: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Impact {
    pub speed_m_s: f64,
    pub point_m: DVec3,
    pub other: Option<InstanceId>,
    /// The way that it pushes the vehicle.
    pub(super) normal: DVec3,
}

/// A contact of Godot's last step. Its velocities hold some of that step's forces and impulses,
/// which in a squeeze are far greater than any real motion.
pub struct Report {
    /// That of the vehicle in the fleet.
    place: usize,
    impact: Impact,
    /// The other body's velocity there, or zero if the vehicle itself may have flung it.
    others_m_s: DVec3,
    is_with_vehicle: bool,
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
        let blow = ImpactSample {
            other: impact.other.map_or(0, |id| id.to_i64() as u64),
            is_scenery: impact.other.is_none_or(is_static),
            normal: impact.normal,
            speed_m_s: impact.speed_m_s,
        };
        let is_sound = (impact.point_m * impact.speed_m_s).is_finite();
        if is_sound && !self.guard.is_replaying && self.guard.blows.is_new_impact(blow, now_s) {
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
            let mut speed_m_s = landing.speed_m_s;
            // The wheel itself may have flung a loose body, so that body's speed adds nothing.
            if footing.is_none_or(|footing| footing.collider.motion != ColliderMotion::Driven) {
                let own_m_s = self.velocity_at_m_s(1, wheel.contact_point_m);
                speed_m_s = speed_m_s.min(-own_m_s.dot(wheel.contact_normal));
            }
            let impact = Impact {
                speed_m_s,
                point_m: wheel.contact_point_m,
                other: footing.and_then(|footing| footing.collider.id),
                normal: wheel.contact_normal,
            };
            self.feel(impact, now_s);
        }
    }

    /// The velocity that its point at `point_m` had before the last step (0), or has now (1).
    fn velocity_at_m_s(&self, when: usize, point_m: DVec3) -> DVec3 {
        let pose = self.last_pose.unwrap_or_default().into_core();
        let arm_m = point_m - pose.transform_point3(self.sim.spec().mass.centre_m);
        self.guard.velocities[when].at_m_s(arm_m)
    }

    fn outweighs(&self, id: InstanceId) -> bool {
        let lightest_kg = LIGHT_BODY_SHARE * self.sim.spec().mass.mass_kg;
        let other = Gd::<RigidBody3D>::try_from_instance_id(id);
        other.is_ok_and(|other| f64::from(other.get_mass()) < lightest_kg)
    }

    /// Adds the contacts of Godot's last step to `reports`. It is at `place` in the fleet.
    pub(super) fn report_contacts(&mut self, place: usize, now_s: f64, reports: &mut Vec<Report>) {
        let shift_m = std::mem::take(&mut self.guard.shift_m);
        (self.guard.touched).retain(|(_, then_s)| now_s - then_s < FLUNG_S);
        for footing in self.slots.iter().filter_map(|slot| slot.footing.as_ref()) {
            if let (ColliderMotion::Free, Some(id)) = (footing.collider.motion, footing.collider.id)
            {
                self.guard.touch(id, now_s);
            }
        }
        let has_contacts = (self.turn.as_ref()).is_some_and(|turn| turn.has_contacts);
        let Some(state) = self.rig.physics.as_ref().filter(|_| has_contacts) else {
            return;
        };
        let (mut loose, mask) = (Vec::new(), self.body.get_collision_mask());
        for index in 0..state.get_contact_count() {
            let mut impact = Impact::reported(state, index);
            impact.point_m += shift_m;
            let other =
                (impact.other).and_then(|id| Gd::<PhysicsBody3D>::try_from_instance_id(id).ok());
            let mode =
                (other.as_ref()).map(|it| PhysicsServer3D::singleton().body_get_mode(it.get_rid()));
            let is_loose = mode.is_some_and(is_free);
            // Godot also reports a body that has this one in its mask, though nothing moves.
            if !is_loose && (other.as_ref()).is_some_and(|it| it.get_collision_layer() & mask == 0)
            {
                continue;
            }
            loose.extend(impact.other.filter(|_| is_loose));
            // A light one may also be squeezed through another that it touches.
            let is_light = || impact.other.is_some_and(|id| self.outweighs(id));
            let is_flung =
                (self.guard.touched.iter()).any(|(id, _)| Some(*id) == impact.other || is_light());
            let others_m_s = state.get_contact_collider_velocity_at_position(index);
            reports.push(Report {
                place,
                impact,
                others_m_s: others_m_s.into_core() * f64::from(!is_flung),
                is_with_vehicle: other.is_some_and(|it| it.try_cast::<RaycastVehicle>().is_ok()),
            });
        }
        for id in loose {
            self.guard.touch(id, now_s);
        }
    }
}

impl Guard {
    fn touch(&mut self, id: InstanceId, now_s: f64) {
        self.touched.retain(|(known, _)| *known != id);
        self.touched.push((id, now_s));
    }
}

impl Crashes {
    /// Tells vehicles of the contacts that Godot has reported, and returns those that it told.
    pub(super) fn announce_reports(&mut self, fleet: &[SharedCar]) -> Vec<SharedCar> {
        let mut felt = Vec::new();
        for report in self.reports.drain(..) {
            let (mut impact, own) = (report.impact, &fleet[report.place]);
            let is_it = |car: &Car| Some(car.body.instance_id_unchecked()) == impact.other;
            let find = || fleet.iter().find(|car| car.read(is_it));
            let other = report.is_with_vehicle.then(find).flatten();
            let point_m = impact.point_m;
            let before_m_s = |car: &SharedCar| car.read(|car| car.velocity_at_m_s(0, point_m));
            let closing_m_s = other.map_or(report.others_m_s, before_m_s) - before_m_s(own);
            impact.speed_m_s = impact.speed_m_s.min(closing_m_s.dot(impact.normal));
            felt.push((own, impact));
            // A puppet has no contacts of its own.
            if let Some(puppet) = other.filter(|it| it.read(|car| car.puppet.is_some())) {
                let this = own.read(|car| car.body.instance_id_unchecked());
                felt.push((puppet, impact.returned(Some(this))));
            }
        }
        felt.sort_by(|(_, one), (_, other)| other.speed_m_s.total_cmp(&one.speed_m_s));
        felt.retain(|(car, impact)| {
            car.write(|car| car.feel(*impact, self.now_s));
            car.has_signals()
        });
        felt.into_iter().map(|(car, _)| car.clone()).collect()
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
            let (numbers, normal) = (contact.pair.bodies, contact.normal);
            // A body that is squeezed between two others seems to close on each.
            let arrivals = numbers.map(|number| self.parties[number].arrival);
            let speed_m_s = (contact.speed_m_s).min(-contact.relative_m_s(arrivals).dot(normal));
            self.announce(numbers, speed_m_s, contact.point_m, normal);
            let rebound_m_s = contact.pair.bounce * contact.speed_m_s;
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
