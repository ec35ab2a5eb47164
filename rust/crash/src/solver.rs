//! The bodies that meet in one step, and the impulses between them.
//!
//! The contacts are solved together by sequential impulses. Unless a surface bounces, standing
//! still satisfies every one, so the solution has no more energy than the bodies came with.

use backroads_base::Spatial;
use glam::DVec3;

use crate::{ContactPair, CrashBody, Penetration, SpeculativeContact};

/// How far a hull moves between two looks, so that the first overlap is a shallow one.
const STRIDE_M: f64 = 0.15;
const MOST_STRIDES: f64 = 48.0;
/// A contact that would close faster than it may by less than this is left out.
const SLACK_M_S: f64 = 0.05;
const MOST_PASSES: usize = 60;
/// The solving ends once a pass changes no contact's speed by more.
const SETTLED_M_S: f64 = 1e-3;

/// It keeps its room from step to step.
#[derive(Debug, Default)]
pub struct ContactSolver {
    dt_s: f64,
    bodies: Vec<CrashBody>,
    /// Each body's velocity before any impulse.
    arrivals: Vec<Spatial>,
    contacts: Vec<SpeculativeContact>,
}

impl ContactSolver {
    /// Empties it for a step of `dt_s`.
    pub fn begin(&mut self, dt_s: f64) {
        self.dt_s = dt_s;
        self.bodies.clear();
        self.arrivals.clear();
        self.contacts.clear();
    }

    /// Returns the body's number.
    pub fn add_body(&mut self, body: CrashBody) -> usize {
        self.bodies.push(body);
        self.arrivals.push(body.velocity);
        self.bodies.len() - 1
    }

    /// A body, with its velocity as it has been solved so far.
    pub fn body(&self, number: usize) -> &CrashBody {
        &self.bodies[number]
    }

    /// Adds to a body's velocity, from outside the crash.
    pub fn accelerate(&mut self, number: usize, gain: Spatial) {
        self.bodies[number].velocity += gain;
        self.arrivals[number] += gain;
    }

    /// The same, by an impulse at `arm_m` from its centre of mass.
    pub fn apply_impulse(&mut self, number: usize, impulse_n_s: DVec3, arm_m: DVec3) {
        self.accelerate(number, self.bodies[number].response(impulse_n_s, arm_m));
    }

    /// All that have been added.
    pub fn contacts(&self) -> &[SpeculativeContact] {
        &self.contacts
    }

    /// The times at which to look for penetrations, for shapes that close at up to `speed_m_s`.
    /// `thinnest_m` is the least size of the hull, whose middle must not pass a face unseen.
    pub fn times_s(&self, speed_m_s: f64, thinnest_m: f64) -> impl Iterator<Item = f64> + use<> {
        let dt_s = self.dt_s;
        let count = (speed_m_s * dt_s / STRIDE_M.min(0.4 * thinnest_m).max(0.01))
            .ceil()
            .clamp(1.0, MOST_STRIDES);
        (1..=count as usize).map(move |stride| dt_s * stride as f64 / count)
    }

    /// The contact for a penetration that was found `time_s` into the step, if the bodies need one.
    pub fn contact(
        &self,
        pair: ContactPair,
        penetration: Penetration,
        time_s: f64,
    ) -> Option<SpeculativeContact> {
        let bodies = pair.bodies.map(|number| &self.bodies[number]);
        let mut contact = SpeculativeContact::new(pair, bodies, penetration, time_s, self.dt_s)?;
        let arrivals = pair.bodies.map(|number| self.arrivals[number]);
        // A body may close only because a third has just hit it.
        let [first_m_s, now_m_s] = [contact.relative_m_s(arrivals), self.relative_m_s(&contact)];
        contact.speed_m_s = -(first_m_s.dot(contact.normal)).min(now_m_s.dot(contact.normal));
        let can_move = self.per_kg(&contact, contact.normal) > 0.0;
        can_move.then_some(contact)
    }

    /// Whether the bodies, as they now move, would close faster than `contact` lets them.
    pub fn is_violated(&self, contact: &SpeculativeContact) -> bool {
        self.relative_m_s(contact).dot(contact.normal) < contact.least_m_s - SLACK_M_S
    }

    /// Adds a contact for the next [`Self::solve`].
    pub fn add_contact(&mut self, contact: SpeculativeContact) {
        self.contacts.push(contact);
    }

    /// Changes the bodies' velocities to suit every contact.
    pub fn solve(&mut self) {
        for _ in 0..MOST_PASSES {
            let changes_m_s = (0..self.contacts.len()).map(|index| self.relax_contact(index));
            if changes_m_s.fold(0.0, f64::max) < SETTLED_M_S {
                break;
            }
        }
    }

    /// Returns how much that changed the contact's speed.
    fn relax_contact(&mut self, index: usize) -> f64 {
        let contact = self.contacts[index];
        let normal = contact.normal;
        let before_m_s = self.relative_m_s(&contact);
        let pressed_n_s = contact.impulse_n_s.dot(normal);
        let lacking_m_s = contact.least_m_s - before_m_s.dot(normal);
        let pressing_n_s = (pressed_n_s + lacking_m_s / self.per_kg(&contact, normal)).max(0.0);
        self.push(index, normal * (pressing_n_s - pressed_n_s));

        let mut sliding_m_s = self.relative_m_s(&contact).reject_from_normalized(normal);
        if let Some(up) = contact.up {
            sliding_m_s = sliding_m_s.reject_from_normalized(up);
        }
        let stopping_n_s = (sliding_m_s.try_normalize())
            .map_or(DVec3::ZERO, |way| sliding_m_s / self.per_kg(&contact, way));
        let rubbed_n_s = contact.impulse_n_s - normal * pressed_n_s;
        let rubbing_n_s =
            (rubbed_n_s - stopping_n_s).clamp_length_max(contact.pair.friction * pressing_n_s);
        if rubbing_n_s.is_finite() {
            self.push(index, rubbing_n_s - rubbed_n_s);
        }
        self.relative_m_s(&contact).distance(before_m_s)
    }

    fn relative_m_s(&self, contact: &SpeculativeContact) -> DVec3 {
        contact.relative_m_s((contact.pair.bodies).map(|number| self.bodies[number].velocity))
    }

    /// What each body gains when the first takes `impulse_n_s`.
    fn responses(&self, contact: &SpeculativeContact, impulse_n_s: DVec3) -> [Spatial; 2] {
        let ContactPair { bodies, moves, .. } = contact.pair;
        [(0, impulse_n_s), (1, -impulse_n_s)].map(|(side, impulse_n_s)| match moves[side] {
            true => self.bodies[bodies[side]].response(impulse_n_s, contact.arms_m[side]),
            false => Spatial::default(),
        })
    }

    /// The speed that a unit impulse along `way` gives the contact along it.
    fn per_kg(&self, contact: &SpeculativeContact, way: DVec3) -> f64 {
        contact.relative_m_s(self.responses(contact, way)).dot(way)
    }

    fn push(&mut self, index: usize, impulse_n_s: DVec3) {
        let gains = self.responses(&self.contacts[index], impulse_n_s);
        let contact = &mut self.contacts[index];
        contact.impulse_n_s += impulse_n_s;
        for (number, gain) in contact.pair.bodies.into_iter().zip(gains) {
            self.bodies[number].velocity += gain;
        }
    }
}
