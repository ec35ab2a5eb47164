//! Crashes between a vehicle that this peer simulates and one that another peer does.
//!
//! The other's puppet is given its true mass here. It runs on ahead of its states by what it has
//! been given, until they show that its own peer has taken the same.

use backroads_base::Spatial;
use backroads_crash::{LANDING_M, Penetration, SKIN_M};
use backroads_replication::{
    CrashImpulse, CrashReports, ImpulseLedger, PlaybackFrame, PredictionOffset,
};
use glam::{DAffine3, DQuat, DVec3};
use godot::prelude::*;

use super::Crashes;
use crate::convert::{self, IntoGodot};
use crate::vehicle::RaycastVehicle;
use crate::vehicle::car::{Car, SharedCar};

/// No claim changes a vehicle's speed by more in one tick.
const HARDEST_M_S: f64 = 200.0;
/// A claim is from a vehicle within this distance, and this long of the two's travel. Any other is
/// meant for a vehicle whose stream has the same number.
const NEAR_M: f64 = 30.0;
const NEAR_S: f64 = 2.0;
/// A claim that changes a vehicle's speed by less is part of a shove, and no blow.
const SHOVE_M_S: f64 = 0.25;
/// How fast a puppet that overlaps this peer's vehicle is eased out of it.
const EASING_M_S: f64 = 0.5;

#[expect(clippy::large_enum_variant, reason = "the guard boxes the whole link")]
pub enum Link {
    Local { stream: u16, ledger: ImpulseLedger },
    Remote(Remote),
}

#[derive(Clone, Copy, Default)]
pub struct Remote {
    stream: u16,
    claims: CrashReports,
    /// As it was sent.
    pub velocity: Spatial,
    /// As it was sent. An arm that turned with the sway would spin it ever faster.
    rotation: DQuat,
    sway: PredictionOffset,
    /// Whether its node has been put where its states have it, for this tick.
    is_shown: bool,
}

/// Whose a vehicle is.
#[derive(Clone, Copy)]
pub enum Role {
    Local,
    Remote,
}

/// The members of the crowd that have a link.
#[derive(Default)]
pub struct Links {
    locals: Vec<usize>,
    /// Those of `locals` that have lately crashed with another peer's vehicle.
    claiming: Vec<usize>,
    remotes: Vec<usize>,
}

impl Links {
    pub fn clear(&mut self) {
        self.locals.clear();
        self.claiming.clear();
        self.remotes.clear();
    }

    pub fn enlist(&mut self, member: usize, car: &mut Car, dt_s: f64) {
        match car.guard.link.as_deref_mut() {
            Some(Link::Local { ledger, .. }) => {
                ledger.age(dt_s);
                self.locals.push(member);
                self.claiming.extend(ledger.is_open().then_some(member));
            }
            Some(Link::Remote(remote)) if remote.is_shown => self.remotes.push(member),
            _ => {}
        }
    }
}

impl RaycastVehicle {
    /// Has it keep account of its crashes with other peers' vehicles. Returns what to send.
    pub fn claim_as(&self, own: u16) -> CrashReports {
        self.car.write(|car| match car.guard.link.as_deref() {
            Some(Link::Local { stream, ledger }) if *stream == own => ledger.reports(),
            _ => {
                let (stream, ledger) = (own, ImpulseLedger::default());
                car.guard.link = Some(Box::new(Link::Local { stream, ledger }));
                CrashReports::default()
            }
        })
    }

    /// For a puppet that has just been moved to `frame`.
    pub fn take_claims(&self, frame: &PlaybackFrame) {
        let sway = Some(self.sway()).filter(|_| !frame.is_jump);
        let [linear, angular] = frame.sent_velocities;
        let link = Link::Remote(Remote {
            stream: frame.stream,
            claims: frame.reports,
            velocity: Spatial { linear, angular },
            rotation: frame.motion.rotation,
            sway: sway.unwrap_or_default(),
            is_shown: true,
        });
        self.car.write(|car| match &mut car.guard.link {
            Some(old) => **old = link,
            none => *none = Some(Box::new(link)),
        });
    }

    /// How far it is shown from where its states have it.
    pub fn sway(&self) -> PredictionOffset {
        self.car.read(|car| match car.guard.link.as_deref() {
            Some(Link::Remote(remote)) => remote.sway,
            _ => PredictionOffset::default(),
        })
    }

    pub fn unlink(&self) {
        self.car.write(|car| car.guard.link = None);
    }
}

impl Car {
    pub(super) fn remote(&self) -> Option<&Remote> {
        match self.guard.link.as_deref()? {
            Link::Remote(remote) if remote.is_shown && self.puppet.is_some() => Some(remote),
            _ => None,
        }
    }

    pub(super) fn role(&self) -> Option<Role> {
        match self.guard.link.as_deref()? {
            Link::Local { .. } => Some(Role::Local),
            Link::Remote(_) => self.remote().map(|_| Role::Remote),
        }
    }

    fn ledger(&mut self) -> Option<(u16, &mut ImpulseLedger)> {
        match self.guard.link.as_deref_mut()? {
            Link::Local { stream, ledger } => Some((*stream, ledger)),
            Link::Remote(_) => None,
        }
    }

    fn remote_mut(&mut self) -> Option<&mut Remote> {
        match self.guard.link.as_deref_mut()? {
            Link::Remote(remote) => Some(remote),
            Link::Local { .. } => None,
        }
    }
}

impl SharedCar {
    pub(super) fn show_at(&self, pose: Transform3D) {
        let node = self.write(|car| {
            let is_there = car.is_in_fleet && car.puppet.is_some();
            car.last_pose = is_there.then_some(pose).or(car.last_pose);
            is_there.then(|| car.node())
        });
        if let Some(mut node) = node {
            node.bind_mut().move_node(pose);
        }
    }
}

impl Crashes {
    /// Gives this peer's vehicles what the others claim, and the others' puppets what they owe.
    pub(super) fn settle_claims(&mut self, fleet: &[SharedCar]) {
        let links = std::mem::take(&mut self.links);
        for &far in &links.remotes {
            let Some(remote) = fleet[self.places[far]].read(|car| car.remote().copied()) else {
                continue;
            };
            if remote.sway != PredictionOffset::default() {
                self.party_of(far, fleet);
            }
            let locals = match remote.claims == CrashReports::default() {
                true => &links.claiming,
                false => &links.locals,
            };
            for &near in locals {
                let has_business = fleet[self.places[near]].write(|car| {
                    car.ledger().is_some_and(|(stream, ledger)| {
                        remote.claims.about(stream).is_some()
                            || ledger.debt(remote.stream).is_some()
                    })
                });
                if has_business
                    && let [Some(own), Some(other)] = [near, far].map(|it| self.party_of(it, fleet))
                    && (self.vehicle(own).filter).shares_space(&self.vehicle(other).filter)
                {
                    self.settle([own, other], &remote);
                }
            }
        }
        self.links = links;
    }

    fn settle(&mut self, [own, other]: [usize; 2], remote: &Remote) {
        let (body, others) = (*self.crash.body(own), *self.crash.body(other));
        let speeds_m_s = body.velocity.linear.length() + others.velocity.linear.length();
        let is_near = body.centre_m.distance(others.centre_m) < NEAR_M + NEAR_S * speeds_m_s;
        let (due, debt) = self.vehicle(own).car.write(|car| {
            let Some((stream, ledger)) = car.ledger() else {
                return (None, None);
            };
            let claim = remote.claims.about(stream).filter(|_| is_near);
            let due = claim.and_then(|claim| ledger.settle(remote.stream, claim));
            (due, ledger.debt(remote.stream))
        });
        if let Some(debt) = debt {
            (self.crash).apply_impulse(other, debt.impulse_n_s, remote.rotation * debt.arm_m);
        }
        let (Some(due), Some((per_kg, _))) = (due, body.mobility) else {
            return;
        };
        let impulse_n_s = due.impulse_n_s.clamp_length_max(HARDEST_M_S / per_kg);
        let reach_m = self.crowd.proxies[self.vehicle(own).member].radius_m;
        let arm_m = (body.pose.matrix3 * due.arm_m).clamp_length_max(reach_m);
        self.crash.apply_impulse(own, impulse_n_s, arm_m);
        if impulse_n_s.length() * per_kg > SHOVE_M_S {
            // The puppet has already lost its share.
            let before = others.velocity + others.response(impulse_n_s, DVec3::ZERO);
            let normal = impulse_n_s.normalize();
            let speed_m_s = (before - body.velocity).linear.dot(normal);
            self.announce([own, other], speed_m_s, body.centre_m + arm_m, normal);
        }
    }

    /// Enters what each puppet has been given in the ledger of the vehicle that gave it.
    pub(super) fn note_claims(&self) {
        let mut gifts: Vec<([usize; 2], CrashImpulse, f64)> = Vec::new();
        for contact in self.crash.contacts() {
            let numbers = contact.pair.bodies;
            let is_given = |side: &usize| {
                self.parties[numbers[*side]].is_remote() && contact.pair.moves == [true; 2]
            };
            let Some(side) = (0..2).find(is_given) else {
                continue;
            };
            let pair = [numbers[1 - side], numbers[side]];
            let place = gifts.iter().position(|(known, ..)| *known == pair);
            let place = place.unwrap_or_else(|| {
                gifts.push((pair, CrashImpulse::default(), 0.0));
                gifts.len() - 1
            });
            let ((_, sum, weights), weight) = (&mut gifts[place], contact.impulse_n_s.length());
            sum.impulse_n_s += contact.impulse_n_s * [1.0, -1.0][side];
            sum.arm_m += contact.arms_m[side] * weight;
            *weights += weight;
        }
        for ([own, other], mut push, weights) in gifts.into_iter().filter(|gift| gift.2 > 0.0) {
            if let Some(remote) = self.vehicle(other).car.read(|car| car.remote().copied()) {
                push.arm_m = remote.rotation.inverse() * push.arm_m / weights;
                let give =
                    |car: &mut Car| car.ledger().map(|(_, it)| it.record(remote.stream, push));
                self.vehicle(own).car.write(give);
            }
        }
    }

    /// Returns the poses to show other peers' vehicles at.
    pub(super) fn sway_puppets(&mut self, fleet: &[SharedCar]) -> Vec<(SharedCar, Transform3D)> {
        let remotes: Vec<_> = (0..self.parties.len())
            .filter(|&number| self.parties[number].is_remote())
            .collect();
        let swayed = remotes.into_iter().filter_map(|it| self.sway(it, fleet));
        swayed.collect()
    }

    /// Call it last in each tick.
    pub(super) fn end_showing(&self, fleet: &[SharedCar]) {
        for &member in &self.links.remotes {
            fleet[self.places[member]].write(|car| car.remote_mut().map(|it| it.is_shown = false));
        }
    }

    fn sway(&mut self, number: usize, fleet: &[SharedCar]) -> Option<(SharedCar, Transform3D)> {
        let car = self.vehicle(number).car.clone();
        let (mut sway, sent_pose, centre_m, shown) = car.read(|car| {
            let (pose, shown) = (convert::unscaled(car.pose())?, car.puppet?.velocity);
            Some((
                car.remote()?.sway,
                pose,
                car.sim.spec().mass.centre_m,
                shown,
            ))
        })?;
        let velocity = self.crash.body(number).velocity;
        let mut lead = velocity - self.parties[number].velocity;
        if sway != PredictionOffset::default() {
            // A blow that comes after lost states is slid into them slowly, but was shown at once.
            lead.linear = velocity.linear - shown.linear;
        }
        let speed_m_s = velocity.linear.length();
        sway.advance([lead.linear, lead.angular], speed_m_s, self.dt_s);
        for own in self.neighbours(number, fleet) {
            if let Some(aside_m) = self.intrusion_m([number, own], sway.apply(sent_pose, centre_m))
            {
                sway.shift_m += aside_m;
                let parting_m = aside_m.normalize() * -sway.parting_m_s(speed_m_s) * self.dt_s;
                self.move_aside(own, parting_m);
            }
        }
        car.write(|car| {
            car.remote_mut()?.sway = sway;
            let velocity = &mut car.puppet.as_mut()?.velocity;
            velocity.linear += lead.linear;
            velocity.angular += lead.angular;
            Some(())
        })?;
        (sway != PredictionOffset::default())
            .then(|| (car, sway.apply(sent_pose, centre_m).into_godot()))
    }

    /// How far a puppet must be moved from `pose` to end the step clear of this peer's vehicle.
    /// Godot would give any contact between them the push of an endless mass.
    fn intrusion_m(&mut self, numbers: [usize; 2], pose: DAffine3) -> Option<DVec3> {
        if self.meeting(numbers).moves != [true; 2] {
            return None;
        }
        let deepest = |poses| {
            let bodies = numbers.map(|number| self.crash.body(number));
            let touches = self.touches(numbers, poses, SKIN_M);
            let touches = touches.filter_map(|touch| Some(touch.levelled(bodies)?.0));
            touches.max_by(|one: &Penetration, other| one.depth_m.total_cmp(&other.depth_m))
        };
        // It is moved there from where the crash has it, since only a shallow touch leads out.
        let solved = numbers.map(|number| self.crash.body(number).pose_after(self.dt_s));
        let stray_m = pose.translation - solved[0].translation;
        let thinnest_m = self.vehicle(numbers[0]).thinnest_m;
        let mut times_s = (self.crash).times_s(stray_m.length() / self.dt_s, thinnest_m);
        let (touch, ends) = times_s.find_map(|time_s| {
            let left_m = stray_m * (1.0 - time_s / self.dt_s);
            let ends = [DAffine3::from_translation(-left_m) * pose, solved[1]];
            let mut touch = deepest(ends)?;
            touch.depth_m -= left_m.dot(touch.normal);
            Some((touch, ends))
        })?;
        let start = deepest(numbers.map(|number| self.crash.body(number).pose));
        let is_landing = self.crash.contacts().iter().any(|contact| {
            contact.is_arriving() && numbers.iter().all(|it| contact.pair.bodies.contains(it))
        });
        let allowed_m = match start {
            Some(start) => (start.depth_m - EASING_M_S * self.dt_s).max(-SKIN_M),
            None if is_landing => LANDING_M,
            None => -SKIN_M,
        };
        (touch.depth_m > allowed_m && self.do_collide(numbers, ends))
            .then(|| touch.normal * (touch.depth_m - allowed_m))
    }
}
