//! Crashes between a vehicle that this peer simulates and one that another peer does.
//!
//! The other's puppet is given its true mass here. It runs on ahead of its states by what it has
//! been given, until they show that its own peer has taken the same.

use backroads_base::Spatial;
use backroads_crash::{LANDING_M, Penetration, SKIN_M};
use backroads_replication::{
    CrashImpulse, CrashReports, ImpulseLedger, PlaybackFrame, PredictionOffset,
};
use backroads_vehicle::VehicleSimulation;
use glam::{DAffine3, DQuat, DVec3};

use crate::{CrashMonitor, CrashResolver, CrashWorld};

/// No report changes a vehicle's speed by more in one tick.
const HARDEST_M_S: f64 = 200.0;
/// A report is from a vehicle within this distance, and this long of the two's travel. Any other is
/// meant for a vehicle whose stream has the same number.
const NEAR_M: f64 = 30.0;
const NEAR_S: f64 = 2.0;
/// A report that changes a vehicle's speed by less is part of a shove, and no blow.
const SHOVE_M_S: f64 = 0.25;
/// How fast a puppet that overlaps this peer's vehicle is eased out of it.
const EASING_M_S: f64 = 0.5;

#[expect(
    clippy::large_enum_variant,
    reason = "the monitor boxes the whole link"
)]
pub(crate) enum PeerLink {
    Local { stream: u16, ledger: ImpulseLedger },
    Remote(RemoteVehicle),
}

#[derive(Clone, Copy)]
pub(crate) struct RemoteVehicle {
    stream: u16,
    reports: CrashReports,
    /// As it was sent.
    pub velocity: Spatial,
    /// As it was sent. An arm that turned with the offset would spin it ever faster.
    rotation: DQuat,
    offset: PredictionOffset,
    /// Whether it has been put where its states have it, for this tick.
    is_shown: bool,
}

/// Whose a vehicle is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PeerRole {
    Local,
    Remote,
}

/// The proxies of the vehicles that have a link.
#[derive(Default)]
pub(crate) struct LinkedProxies {
    locals: Vec<usize>,
    /// Those of `locals` that have lately crashed with another peer's vehicle.
    reporting: Vec<usize>,
    remotes: Vec<usize>,
}

impl LinkedProxies {
    pub fn clear(&mut self) {
        self.locals.clear();
        self.reporting.clear();
        self.remotes.clear();
    }

    pub fn enlist(&mut self, proxy: usize, monitor: &mut CrashMonitor, dt_s: f64) {
        match monitor.link.as_deref_mut() {
            Some(PeerLink::Local { ledger, .. }) => {
                ledger.age(dt_s);
                self.locals.push(proxy);
                self.reporting.extend(ledger.is_open().then_some(proxy));
            }
            Some(PeerLink::Remote(remote)) if remote.is_shown => self.remotes.push(proxy),
            _ => {}
        }
    }
}

impl CrashMonitor {
    /// Keeps account of its crashes with other peers' vehicles, as the vehicle of `stream`. Returns
    /// what to send.
    pub fn link_as_local(&mut self, stream: u16) -> CrashReports {
        match self.ledger() {
            Some((known, ledger)) if known == stream => ledger.reports(),
            _ => {
                let ledger = ImpulseLedger::default();
                self.link = Some(Box::new(PeerLink::Local { stream, ledger }));
                CrashReports::default()
            }
        }
    }

    /// For a puppet that has just been moved to `frame`.
    pub fn link_as_remote(&mut self, frame: &PlaybackFrame) {
        let offset = Some(self.prediction_offset()).filter(|_| !frame.is_jump);
        let [linear, angular] = frame.sent_velocities;
        let link = PeerLink::Remote(RemoteVehicle {
            stream: frame.stream,
            reports: frame.reports,
            velocity: Spatial { linear, angular },
            rotation: frame.motion.rotation,
            offset: offset.unwrap_or_default(),
            is_shown: true,
        });
        match &mut self.link {
            Some(old) => **old = link,
            none => *none = Some(Box::new(link)),
        }
    }

    /// How far it is shown from where its states have it.
    pub fn prediction_offset(&self) -> PredictionOffset {
        match self.link.as_deref() {
            Some(PeerLink::Remote(remote)) => remote.offset,
            _ => PredictionOffset::default(),
        }
    }

    /// Makes it no peer's.
    pub fn unlink(&mut self) {
        self.link = None;
    }

    pub(crate) fn remote(&self, sim: &VehicleSimulation) -> Option<&RemoteVehicle> {
        match self.link.as_deref()? {
            PeerLink::Remote(remote) if remote.is_shown && sim.puppet().is_some() => Some(remote),
            _ => None,
        }
    }

    pub(crate) fn role(&self, sim: &VehicleSimulation) -> Option<PeerRole> {
        match self.link.as_deref()? {
            PeerLink::Local { .. } => Some(PeerRole::Local),
            PeerLink::Remote(_) => self.remote(sim).map(|_| PeerRole::Remote),
        }
    }

    fn ledger(&mut self) -> Option<(u16, &mut ImpulseLedger)> {
        match self.link.as_deref_mut()? {
            PeerLink::Local { stream, ledger } => Some((*stream, ledger)),
            PeerLink::Remote(_) => None,
        }
    }

    fn remote_mut(&mut self) -> Option<&mut RemoteVehicle> {
        match self.link.as_deref_mut()? {
            PeerLink::Remote(remote) => Some(remote),
            PeerLink::Local { .. } => None,
        }
    }
}

fn read_remote(place: usize, world: &mut impl CrashWorld) -> Option<RemoteVehicle> {
    world.with_vehicle(place, |sim, monitor| monitor.remote(sim).copied())
}

impl CrashResolver {
    /// Gives this peer's vehicles what the others report, and the others' puppets what they owe.
    pub(crate) fn settle_with_peers(&mut self, world: &mut impl CrashWorld) {
        let links = std::mem::take(&mut self.links);
        for &far in &links.remotes {
            let Some(remote) = read_remote(self.members[far].place, world) else {
                continue;
            };
            if remote.offset != PredictionOffset::default() {
                self.admit_vehicle(far, world);
            }
            let locals = match remote.reports == CrashReports::default() {
                true => &links.reporting,
                false => &links.locals,
            };
            for &near in locals {
                let has_account = world.with_vehicle(self.members[near].place, |_, monitor| {
                    monitor.ledger().is_some_and(|(stream, ledger)| {
                        remote.reports.about(stream).is_some()
                            || ledger.debt(remote.stream).is_some()
                    })
                });
                if has_account
                    && let [Some(own), Some(other)] =
                        [near, far].map(|proxy| self.admit_vehicle(proxy, world))
                    && self.share_space([own, other])
                {
                    self.settle([own, other], &remote, world);
                }
            }
        }
        self.links = links;
    }

    fn settle(
        &mut self,
        [own, other]: [usize; 2],
        remote: &RemoteVehicle,
        world: &mut impl CrashWorld,
    ) {
        let (body, others) = (*self.solver.body(own), *self.solver.body(other));
        let speeds_m_s = body.velocity.linear.length() + others.velocity.linear.length();
        let is_near = body.centre_m.distance(others.centre_m) < NEAR_M + NEAR_S * speeds_m_s;
        let (due, debt) = world.with_vehicle(self.vehicle(own).place, |_, monitor| {
            let Some((stream, ledger)) = monitor.ledger() else {
                return (None, None);
            };
            let report = remote.reports.about(stream).filter(|_| is_near);
            let due = report.and_then(|report| ledger.settle(remote.stream, report));
            (due, ledger.debt(remote.stream))
        });
        if let Some(debt) = debt {
            (self.solver).apply_impulse(other, debt.impulse_n_s, remote.rotation * debt.arm_m);
        }
        let (Some(due), Some((per_kg, _))) = (due, body.mobility) else {
            return;
        };
        let impulse_n_s = due.impulse_n_s.clamp_length_max(HARDEST_M_S / per_kg);
        let reach_m = self.broad_phase.proxies[self.vehicle(own).proxy].radius_m;
        let arm_m = (body.pose.matrix3 * due.arm_m).clamp_length_max(reach_m);
        self.solver.apply_impulse(own, impulse_n_s, arm_m);
        if impulse_n_s.length() * per_kg > SHOVE_M_S {
            // The puppet has already lost its share.
            let before = others.velocity + others.response(impulse_n_s, DVec3::ZERO);
            let normal = impulse_n_s.normalize();
            let speed_m_s = (before - body.velocity).linear.dot(normal);
            self.announce(
                [own, other],
                speed_m_s,
                (body.centre_m + arm_m, normal),
                world,
            );
        }
    }

    /// Enters what each puppet has been given in the ledger of the vehicle that gave it.
    pub(crate) fn record_for_peers(&self, world: &mut impl CrashWorld) {
        let mut sums: Vec<([usize; 2], CrashImpulse, f64)> = Vec::new();
        for contact in self.solver.contacts() {
            let numbers = contact.pair.bodies;
            let is_remote = |side: &usize| self.participants[numbers[*side]].is(PeerRole::Remote);
            let side = (0..2).find(is_remote);
            let Some(side) = side.filter(|_| contact.pair.moves == [true; 2]) else {
                continue;
            };
            let pair = [numbers[1 - side], numbers[side]];
            let index = sums.iter().position(|(known, ..)| *known == pair);
            let index = index.unwrap_or_else(|| {
                sums.push((pair, CrashImpulse::default(), 0.0));
                sums.len() - 1
            });
            let ((_, sum, weights), weight) = (&mut sums[index], contact.impulse_n_s.length());
            sum.impulse_n_s += contact.impulse_n_s * [1.0, -1.0][side];
            sum.arm_m += contact.arms_m[side] * weight;
            *weights += weight;
        }
        for ([own, other], mut sum, weights) in sums.into_iter().filter(|it| it.2 > 0.0) {
            if let Some(remote) = read_remote(self.vehicle(other).place, world) {
                sum.arm_m = remote.rotation.inverse() * sum.arm_m / weights;
                world.with_vehicle(self.vehicle(own).place, |_, monitor| {
                    monitor
                        .ledger()
                        .map(|(_, it)| it.record(remote.stream, sum))
                });
            }
        }
    }

    /// Returns the places of other peers' vehicles, with the poses to show them at.
    pub(crate) fn predict_remotes(
        &mut self,
        world: &mut impl CrashWorld,
    ) -> Vec<(usize, DAffine3)> {
        let is_remote = |&number: &usize| self.participants[number].is(PeerRole::Remote);
        let remotes: Vec<_> = (0..self.participants.len()).filter(is_remote).collect();
        let predicted = remotes.into_iter().filter_map(|it| self.predict(it, world));
        predicted.collect()
    }

    /// Call it last in each tick.
    pub(crate) fn end_remote_tick(&self, world: &mut impl CrashWorld) {
        for &proxy in &self.links.remotes {
            world.with_vehicle(self.members[proxy].place, |_, monitor| {
                monitor.remote_mut().map(|remote| remote.is_shown = false)
            });
        }
    }

    fn predict(&mut self, number: usize, world: &mut impl CrashWorld) -> Option<(usize, DAffine3)> {
        let (place, sent_pose) = (self.vehicle(number).place, self.vehicle(number).shown_pose?);
        let (mut offset, centre_m, shown) = world.with_vehicle(place, |sim, monitor| {
            let centre_m = sim.vehicle.spec().mass.centre_m;
            Some((
                monitor.remote(sim)?.offset,
                centre_m,
                sim.puppet()?.velocity,
            ))
        })?;
        let velocity = self.solver.body(number).velocity;
        let mut lead = velocity - self.participants[number].reading.body.velocity;
        if offset != PredictionOffset::default() {
            // A blow that comes after lost states is slid into them slowly, but was shown at once.
            lead.linear = velocity.linear - shown.linear;
        }
        let speed_m_s = velocity.linear.length();
        offset.advance([lead.linear, lead.angular], speed_m_s, self.dt_s);
        for own in self.neighbours(number, world) {
            let pose = offset.apply(sent_pose, centre_m);
            if let Some(aside_m) = self.intrusion_m([number, own], pose, world) {
                offset.shift_m += aside_m;
                let parting_m = aside_m.normalize() * -offset.parting_m_s(speed_m_s) * self.dt_s;
                self.move_aside(own, parting_m, world);
            }
        }
        world.with_vehicle(place, |sim, monitor| {
            monitor.remote_mut()?.offset = offset;
            sim.puppet_mut()?.velocity += lead;
            Some(())
        })?;
        (offset != PredictionOffset::default()).then(|| (place, offset.apply(sent_pose, centre_m)))
    }

    /// How far a puppet must be moved from `pose` to end the step clear of this peer's vehicle.
    /// The physics engine would give any contact between them the push of an endless mass.
    fn intrusion_m(
        &mut self,
        numbers: [usize; 2],
        pose: DAffine3,
        world: &mut impl CrashWorld,
    ) -> Option<DVec3> {
        if self.pair(numbers).moves != [true; 2] {
            return None;
        }
        let deepest = |poses| {
            let bodies = numbers.map(|number| self.solver.body(number));
            let found = self.penetrations(numbers, poses, SKIN_M);
            let level = found.filter_map(|it| Some(it.levelled(bodies)?.0));
            level.max_by(|one: &Penetration, other| one.depth_m.total_cmp(&other.depth_m))
        };
        // It is moved there from where the crash has it, since only a shallow overlap leads out.
        let solved = numbers.map(|number| self.solver.body(number).pose_after(self.dt_s));
        let stray_m = pose.translation - solved[0].translation;
        let thinnest_m = self.vehicle(numbers[0]).thinnest_m;
        let mut times_s = (self.solver).times_s(stray_m.length() / self.dt_s, thinnest_m);
        let (end, end_poses) = times_s.find_map(|time_s| {
            let left_m = stray_m * (1.0 - time_s / self.dt_s);
            let poses = [DAffine3::from_translation(-left_m) * pose, solved[1]];
            let mut penetration = deepest(poses)?;
            penetration.depth_m -= left_m.dot(penetration.normal);
            Some((penetration, poses))
        })?;
        let start = deepest(numbers.map(|number| self.solver.body(number).pose));
        let is_landing = self.solver.contacts().iter().any(|contact| {
            contact.is_arriving() && numbers.iter().all(|it| contact.pair.bodies.contains(it))
        });
        let allowed_m = match start {
            Some(start) => (start.depth_m - EASING_M_S * self.dt_s).max(-SKIN_M),
            None if is_landing => LANDING_M,
            None => -SKIN_M,
        };
        (end.depth_m > allowed_m && self.do_collide(numbers, end_poses, world))
            .then(|| end.normal * (end.depth_m - allowed_m))
    }
}
