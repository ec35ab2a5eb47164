//! Moves hulls along their coming paths, and gathers the contacts that they need.

use backroads_base::Spatial;
use backroads_crash::{
    BroadPhaseProxy, ContactPair, LANDING_M, Penetration, SKIN_M, SpeculativeContact,
    safe_speed_m_s,
};
use glam::DAffine3;
use godot::prelude::Rid;

use super::Crashes;
use super::obstacle::Obstacle;
use super::party::Vehicle;
use super::probe::Filter;
use crate::vehicle::car::{Car, SharedCar};

/// Each round's impulses change the paths, which the next round sweeps again.
const MOST_ROUNDS: usize = 10;
/// A hull that slides faster along a mesh is held off it. Godot would catch it on the edges between
/// the triangles.
const SLIDING_M_S: f64 = 3.0;
/// A contact that still closes faster after the solving is with such an edge.
const SNAG_M_S: f64 = 1.0;
/// About how far a hull reaches past its wheels.
const SHORT_M: f64 = 0.3;

impl Crashes {
    pub(super) fn sweep_all(&mut self, fleet: &[SharedCar]) {
        for _ in 0..MOST_ROUNDS {
            let known = self.crash.contacts().len();
            let mut number = 0;
            // Whatever a sweep meets joins the list.
            while number < self.parties.len() {
                self.sweep(number, fleet);
                number += 1;
            }
            if self.crash.contacts().len() == known {
                break;
            }
            self.drop_stray_forces(known);
            self.crash.solve();
        }
    }

    /// A blow lands just inside what it hits. If Godot would catch a sliding hull there on an edge
    /// between two triangles, this moves the hull out.
    pub(super) fn clear_snags(&mut self) {
        for number in 0..self.parties.len() {
            let is_sliding = |contact: &&SpeculativeContact| {
                let ContactPair {
                    bodies,
                    holds_off,
                    is_other_swept,
                    ..
                } = contact.pair;
                bodies[0] == number && holds_off && !is_other_swept && !contact.is_arriving()
            };
            let contact = self.crash.contacts().iter().find(is_sliding).copied();
            let (Some(contact), Some(vehicle)) = (contact, &mut self.parties[number].vehicle)
            else {
                continue;
            };
            let body = self.crash.body(number);
            let found = |&(shape, place): &(Rid, DAffine3)| {
                (self.probe).contacts(shape, body.pose * place, &mut vehicle.filter)
            };
            let touches: Vec<_> = vehicle.shell.shapes.iter().flat_map(found).collect();
            let snags = |touch: &Penetration| {
                let velocity_m_s = body.velocity.at_m_s(touch.point_m - body.centre_m);
                velocity_m_s.dot(touch.normal) < -SNAG_M_S
            };
            if touches.iter().any(snags) {
                let depth_m = touches.iter().map(|it| it.depth_m).fold(0.0, f64::max);
                self.move_aside(
                    number,
                    contact.normal * (depth_m + LANDING_M).min(2.0 * SKIN_M),
                );
            }
        }
    }

    /// Wheels look for their ground where the step would take them. If a new contact stops the hull
    /// well short of there, their forces are those of a place that it never reaches.
    fn drop_stray_forces(&mut self, first_new: usize) {
        for index in first_new..self.crash.contacts().len() {
            let contact = self.crash.contacts()[index];
            if contact.up.is_none() || contact.speed_m_s * self.dt_s - contact.gap_m < SHORT_M {
                continue;
            }
            for number in contact.pair.bodies {
                if let Some(vehicle) = &mut self.parties[number].vehicle {
                    let gain = std::mem::take(&mut vehicle.gain);
                    if gain != Spatial::default() {
                        vehicle.car.read(Car::take_back_reactions);
                    }
                    self.crash.accelerate(number, Spatial::default() - gain);
                }
            }
        }
    }

    pub(super) fn vehicle(&self, number: usize) -> &Vehicle {
        (self.parties[number].vehicle.as_ref()).expect("only vehicles are swept")
    }

    /// A vehicle's place in the crowd, with its velocity as it now is.
    fn member(&self, number: usize) -> BroadPhaseProxy {
        let body = self.crash.body(number);
        let member = self.crowd.proxies[self.vehicle(number).member];
        BroadPhaseProxy {
            centre_m: body.centre_m,
            velocity_m_s: body.velocity.linear,
            spin_m_s: body.velocity.angular.length() * member.radius_m,
            ..member
        }
    }

    /// The vehicles in its world that one may hit.
    pub(super) fn neighbours(&mut self, number: usize, fleet: &[SharedCar]) -> Vec<usize> {
        let (index, member) = (self.vehicle(number).member, self.member(number));
        let mut near: Vec<_> = self.crowd.near(index, member, self.dt_s).collect();
        near.retain_mut(|other| {
            self.party_of(*other, fleet).is_some_and(|party| {
                *other = party;
                (self.vehicle(number).filter).shares_space(&self.vehicle(party).filter)
            })
        });
        near
    }

    fn sweep(&mut self, number: usize, fleet: &[SharedCar]) {
        let (party, velocity) = (&mut self.parties[number], self.crash.body(number).velocity);
        if party.vehicle.is_none() || party.swept.replace(velocity) == Some(velocity) {
            return;
        }
        let is_unsure = party.is_unsure || velocity != party.velocity;
        if is_unsure && party.obstacle.is_free() {
            self.sweep_scenery(number);
        }
        for other in self.neighbours(number, fleet) {
            // One that has yet to be swept in this round will find the pair itself.
            let is_due = self.parties[other].swept != Some(self.crash.body(other).velocity);
            let finds_it = || {
                let own = &self.crowd.proxies[self.vehicle(number).member];
                self.member(other).may_hit(own, self.dt_s)
            };
            if !(other > number && is_due && finds_it()) {
                self.sweep_pair([number, other]);
            }
        }
    }

    /// Stops at the first place that needs a contact.
    fn sweep_scenery(&mut self, number: usize) {
        let (body, member) = (*self.crash.body(number), self.member(number));
        let speed_m_s = body.velocity.fastest_m_s(member.radius_m);
        let is_met = self.parties[number].is_unsure || !self.parties[number].solids.is_empty();
        if speed_m_s <= safe_speed_m_s(self.dt_s) && !is_met {
            return;
        }
        let mut passed = Vec::new();
        for time_s in self
            .crash
            .times_s(speed_m_s, self.vehicle(number).thinnest_m)
        {
            let known = self.crash.contacts().len();
            for shape in 0..self.vehicle(number).shell.shapes.len() {
                while self.touch_scenery(number, shape, time_s, &mut passed) {}
            }
            if self.crash.contacts().len() > known {
                break;
            }
        }
        for rid in passed {
            self.filter(number).heed(rid);
        }
    }

    fn filter(&mut self, number: usize) -> &mut Filter {
        let vehicle = self.parties[number].vehicle.as_mut();
        &mut vehicle.expect("only vehicles are swept").filter
    }

    /// Returns whether it found a body to leave out, which may hide another. One that moves is left
    /// out for the rest of the sweep, and added to `passed`, since Godot has it where it is now.
    fn touch_scenery(
        &mut self,
        number: usize,
        shape: usize,
        time_s: f64,
        passed: &mut Vec<Rid>,
    ) -> bool {
        let (body, dt_s) = (*self.crash.body(number), self.dt_s);
        let matters = |it: &Obstacle| it.matters_to(body.mass_kg, body.velocity.linear, dt_s);
        let Some(vehicle) = &mut self.parties[number].vehicle else {
            return false;
        };
        let (shape, place) = vehicle.shell.shapes[shape];
        let pose = body.pose_after(time_s) * place;
        let Some(overlap) = (self.probe).overlap(shape, pose, &mut vehicle.filter, matters) else {
            return false;
        };
        let (rid, is_mesh) = (
            overlap.obstacle.rid,
            overlap.obstacle.is_mesh(overlap.shape),
        );
        let Some((other, deepest)) = self
            .party_for(overlap.obstacle)
            .zip(overlap.touches.first())
        else {
            return false;
        };
        let others_m_s = self.crash.body(other).velocity.linear;
        let sliding_m_s = (body.velocity.linear - others_m_s).reject_from(deepest.normal);
        let meeting = ContactPair {
            holds_off: is_mesh && sliding_m_s.length() > SLIDING_M_S,
            ..self.meeting([number, other])
        };
        let is_solid = self.add_contacts(meeting, &overlap.touches, time_s);
        let is_passed = deepest.depth_m > SKIN_M && others_m_s.length() > safe_speed_m_s(dt_s);
        let is_left_out = !is_solid || is_passed;
        if is_left_out {
            self.filter(number).ignore(rid);
            passed.extend(is_solid.then_some(rid));
        }
        is_left_out
    }

    fn sweep_pair(&mut self, numbers: [usize; 2]) {
        let meeting = self.meeting(numbers);
        if meeting.moves == [false; 2] {
            return;
        }
        let [one, other] = numbers.map(|number| self.member(number));
        // A gentle meeting is Godot's, unless it is from the side and between upright vehicles.
        let is_gentle = one.is_gentle(&other, self.dt_s);
        let bodies = numbers.map(|number| *self.crash.body(number));
        if is_gentle && bodies.iter().any(|body| body.up.is_none()) {
            return;
        }
        let is_ours =
            |touch: &Penetration| !is_gentle || touch.levelled(bodies.each_ref()).is_some();
        let speed_m_s = one.velocity_m_s.distance(other.velocity_m_s);
        let margin_m = if meeting.holds_off { SKIN_M } else { 0.0 };
        let known = self.crash.contacts().len();
        let thinnest_m = numbers.map(|it| self.vehicle(it).thinnest_m).iter().sum();
        for time_s in self
            .crash
            .times_s(speed_m_s + one.spin_m_s + other.spin_m_s, thinnest_m)
        {
            let poses = numbers.map(|number| self.crash.body(number).pose_after(time_s));
            let touches: Vec<_> = self
                .touches(numbers, poses, margin_m)
                .filter(is_ours)
                .collect();
            if !self.add_contacts(meeting, &touches, time_s) || self.crash.contacts().len() > known
            {
                break;
            }
        }
    }

    /// Where two vehicles, at `poses`, come within `margin_m` of each other.
    pub(super) fn touches(
        &self,
        numbers: [usize; 2],
        poses: [DAffine3; 2],
        margin_m: f64,
    ) -> impl Iterator<Item = Penetration> {
        let [one, other] = numbers.map(|number| &self.vehicle(number).shell.hull);
        one.touches(poses[0], other, poses[1], margin_m)
    }

    /// Adds those that are needed. Returns false if the bodies turn out not to collide.
    fn add_contacts(&mut self, meeting: ContactPair, touches: &[Penetration], time_s: f64) -> bool {
        for &touch in touches {
            let contact = self.crash.contact(meeting, touch, time_s);
            let contact = contact.map(|contact| self.with_rebound(contact));
            if let Some(contact) = contact.filter(|contact| self.crash.breaks(contact)) {
                let times_s = [time_s, if meeting.is_other_swept { time_s } else { 0.0 }];
                let pose = |side: usize| {
                    self.crash
                        .body(meeting.bodies[side])
                        .pose_after(times_s[side])
                };
                if !self.do_collide(meeting.bodies, [pose(0), pose(1)]) {
                    return false;
                }
                self.crash.add_contact(contact);
            }
        }
        true
    }

    /// A blow that was slowed to land rebounds by the speed that it came with.
    fn with_rebound(&self, mut contact: SpeculativeContact) -> SpeculativeContact {
        let landing = self.vehicle(contact.pair.bodies[0]).landing;
        if let Some((normal, speed_m_s)) = landing.filter(|_| contact.pair.bounce > 0.0) {
            contact.rebound(speed_m_s * normal.dot(contact.normal));
        }
        contact
    }

    /// Whether layers, masks and exceptions let two parties collide, given poses where they touch.
    pub(super) fn do_collide(&mut self, numbers: [usize; 2], poses: [DAffine3; 2]) -> bool {
        let [one, other] = numbers;
        let mut solids = self.parties[one].solids.iter();
        if let Some(&(_, is_solid)) = solids.find(|(known, _)| *known == other) {
            return is_solid;
        }
        let feels =
            |side: &usize| self.parties[numbers[*side]].feels(&self.parties[numbers[1 - side]]);
        let is_solid = (0..2).find(feels).is_some_and(|side| {
            let (moved, still) = (numbers[side], numbers[1 - side]);
            let pose = self.crash.body(still).pose * poses[1 - side].inverse() * poses[side];
            let [moved, still] = [moved, still].map(|number| self.parties[number].obstacle.rid);
            self.probe.is_solid(moved, pose, still)
        });
        self.parties[one].solids.push((other, is_solid));
        self.parties[other].solids.push((one, is_solid));
        is_solid
    }
}
