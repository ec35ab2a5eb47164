//! Moves hulls along their coming paths, and gathers the contacts that they need.

use backroads_base::Spatial;
use backroads_crash::{
    BroadPhaseProxy, ContactPair, LANDING_M, Penetration, SKIN_M, SpeculativeContact,
    safe_speed_m_s,
};
use glam::{DAffine3, DVec3};

use crate::{CrashResolver, CrashWorld, Obstacle, QueryFilter, QueryHit};

/// Each round's impulses change the paths, which the next round sweeps again.
const MOST_ROUNDS: usize = 10;
/// A hull that slides faster along a mesh is held off it. The physics engine would catch it on the
/// edges between the triangles.
const SLIDING_M_S: f64 = 3.0;
/// A contact that still closes faster after the solving is with such an edge.
const SNAG_M_S: f64 = 1.0;
/// About how far a hull reaches past its wheels.
const SHORT_M: f64 = 0.3;
/// The cosine of the angle within which two points of an overlap are on one face.
const SAME_FACE: f64 = 0.98;

impl CrashResolver {
    pub(crate) fn sweep_all(&mut self, world: &mut impl CrashWorld) {
        for _ in 0..MOST_ROUNDS {
            let known = self.solver.contacts().len();
            let mut number = 0;
            // Whatever a sweep meets joins the list.
            while number < self.participants.len() {
                self.sweep(number, world);
                number += 1;
            }
            if self.solver.contacts().len() == known {
                break;
            }
            self.drop_stray_forces(known, world);
            self.solver.solve();
        }
    }

    /// A blow lands just inside what it hits. If the physics engine would catch a sliding hull there
    /// on an edge between two triangles, this moves the hull out.
    pub(crate) fn clear_snags(&self, world: &mut impl CrashWorld) {
        for (number, participant) in self.participants.iter().enumerate() {
            let is_sliding = |contact: &&SpeculativeContact| {
                let pair = &contact.pair;
                let is_held_off_scenery = pair.holds_off && !pair.is_other_swept;
                pair.bodies[0] == number && is_held_off_scenery && !contact.is_arriving()
            };
            let contact = self.solver.contacts().iter().find(is_sliding);
            let (Some(contact), Some(vehicle)) = (contact, &participant.vehicle) else {
                continue;
            };
            let body = self.solver.body(number);
            let (mut is_snagged, mut depth_m) = (false, 0f64);
            for &(shape, place) in &vehicle.shapes.placed {
                let shape = (shape, body.pose * place);
                for [own_m, point_m] in world.overlap_points_m(&vehicle.filter, shape, 0.0) {
                    let velocity_m_s = body.velocity.at_m_s(point_m - body.centre_m);
                    is_snagged |=
                        velocity_m_s.dot((point_m - own_m).normalize_or_zero()) < -SNAG_M_S;
                    depth_m = depth_m.max(point_m.distance(own_m));
                }
            }
            if is_snagged {
                let by_m = contact.normal * (depth_m + LANDING_M).min(2.0 * SKIN_M);
                self.move_aside(number, by_m, world);
            }
        }
    }

    /// Wheels look for their ground where the step would take them. If a new contact stops the hull
    /// well short of there, their forces are those of a place that it never reaches.
    fn drop_stray_forces(&mut self, first_new: usize, world: &mut impl CrashWorld) {
        for index in first_new..self.solver.contacts().len() {
            let contact = self.solver.contacts()[index];
            if contact.up.is_none() || contact.speed_m_s * self.dt_s - contact.gap_m < SHORT_M {
                continue;
            }
            for number in contact.pair.bodies {
                if let Some(vehicle) = &mut self.participants[number].vehicle {
                    let gain = std::mem::take(&mut vehicle.gain);
                    if gain != Spatial::default() {
                        world.take_back_reactions(vehicle.place);
                    }
                    self.solver.accelerate(number, Spatial::default() - gain);
                }
            }
        }
    }

    /// A vehicle's proxy, with its velocity as it now is.
    fn moving_proxy(&self, number: usize) -> BroadPhaseProxy {
        let body = self.solver.body(number);
        let proxy = self.broad_phase.proxies[self.vehicle(number).proxy];
        BroadPhaseProxy {
            centre_m: body.centre_m,
            velocity_m_s: body.velocity.linear,
            spin_m_s: body.velocity.angular.length() * proxy.radius_m,
            ..proxy
        }
    }

    /// The vehicles in its space that one may hit.
    pub(crate) fn neighbours(&mut self, number: usize, world: &mut impl CrashWorld) -> Vec<usize> {
        let (index, proxy) = (self.vehicle(number).proxy, self.moving_proxy(number));
        let mut near: Vec<_> = self.broad_phase.near(index, proxy, self.dt_s).collect();
        near.retain_mut(|other| {
            self.admit_vehicle(*other, world).is_some_and(|admitted| {
                *other = admitted;
                self.share_space([number, admitted])
            })
        });
        near
    }

    fn sweep(&mut self, number: usize, world: &mut impl CrashWorld) {
        let (own, velocity) = (
            &mut self.participants[number],
            self.solver.body(number).velocity,
        );
        if own.vehicle.is_none() || own.swept.replace(velocity) == Some(velocity) {
            return;
        }
        if (own.is_unsure || velocity != own.reading.body.velocity) && own.is_free() {
            self.sweep_scenery(number, world);
        }
        for other in self.neighbours(number, world) {
            // One that has yet to be swept in this round will find the pair itself.
            let is_due = self.participants[other].swept != Some(self.solver.body(other).velocity);
            let finds_it = || {
                let own = &self.broad_phase.proxies[self.vehicle(number).proxy];
                self.moving_proxy(other).may_hit(own, self.dt_s)
            };
            if !(other > number && is_due && finds_it()) {
                self.sweep_pair([number, other], world);
            }
        }
    }

    /// Stops at the first place that needs a contact.
    fn sweep_scenery(&mut self, number: usize, world: &mut impl CrashWorld) {
        let (own, radius_m) = (
            &self.participants[number],
            self.moving_proxy(number).radius_m,
        );
        let speed_m_s = self.solver.body(number).velocity.fastest_m_s(radius_m);
        if speed_m_s <= safe_speed_m_s(self.dt_s) && !own.is_unsure && own.solids.is_empty() {
            return;
        }
        let mut passed = Vec::new();
        for time_s in (self.solver).times_s(speed_m_s, self.vehicle(number).thinnest_m) {
            let known = self.solver.contacts().len();
            for shape in 0..self.vehicle(number).shapes.placed.len() {
                while self.meet_scenery((number, shape), time_s, &mut passed, world) == Some(true) {
                }
            }
            if self.solver.contacts().len() > known {
                break;
            }
        }
        (self.filter(number).ignored).retain(|handle| !passed.contains(handle));
    }

    fn filter(&mut self, number: usize) -> &mut QueryFilter {
        let vehicle = self.participants[number].vehicle.as_mut();
        &mut vehicle.expect("only vehicles are swept").filter
    }

    /// Returns whether it found a body to leave out, which may hide another. One that moves is left
    /// out for the rest of the sweep, and added to `passed`, since queries find it where it is now.
    fn meet_scenery(
        &mut self,
        (number, shape): (usize, usize),
        time_s: f64,
        passed: &mut Vec<u64>,
        world: &mut impl CrashWorld,
    ) -> Option<bool> {
        let (body, dt_s) = (*self.solver.body(number), self.dt_s);
        let matters = |it: &Obstacle| it.matters_to(body.mass_kg, body.velocity.linear, dt_s);
        let (shape, place) = self.vehicle(number).shapes.placed[shape];
        let shape = (shape, body.pose_after(time_s) * place);
        let (hit, penetrations) = deepest_face(shape, self.filter(number), matters, world)?;
        let other = self.admit_obstacle(&hit, world)?;
        let deepest = penetrations.first()?;
        let others_m_s = self.solver.body(other).velocity.linear;
        let sliding_m_s = (body.velocity.linear - others_m_s).reject_from(deepest.normal);
        let pair = ContactPair {
            holds_off: hit.is_mesh && sliding_m_s.length() > SLIDING_M_S,
            ..self.pair([number, other])
        };
        let is_solid = self.add_contacts(pair, &penetrations, time_s, world);
        let is_passed = deepest.depth_m > SKIN_M && others_m_s.length() > safe_speed_m_s(dt_s);
        let is_left_out = !is_solid || is_passed;
        if is_left_out {
            self.filter(number).ignored.push(hit.handle);
            passed.extend(is_solid.then_some(hit.handle));
        }
        Some(is_left_out)
    }

    fn sweep_pair(&mut self, numbers: [usize; 2], world: &mut impl CrashWorld) {
        let pair = self.pair(numbers);
        if pair.moves == [false; 2] {
            return;
        }
        let [one, other] = numbers.map(|number| self.moving_proxy(number));
        // A gentle meeting is left alone, unless it is from the side and between upright vehicles.
        let is_gentle = one.is_gentle(&other, self.dt_s);
        let bodies = numbers.map(|number| *self.solver.body(number));
        if is_gentle && bodies.iter().any(|body| body.up.is_none()) {
            return;
        }
        let is_ours = |it: &Penetration| !is_gentle || it.levelled(bodies.each_ref()).is_some();
        let speed_m_s =
            one.velocity_m_s.distance(other.velocity_m_s) + one.spin_m_s + other.spin_m_s;
        let margin_m = if pair.holds_off { SKIN_M } else { 0.0 };
        let known = self.solver.contacts().len();
        let thinnest_m = numbers.map(|it| self.vehicle(it).thinnest_m).iter().sum();
        for time_s in self.solver.times_s(speed_m_s, thinnest_m) {
            let poses = numbers.map(|number| self.solver.body(number).pose_after(time_s));
            let found = Vec::from_iter(self.penetrations(numbers, poses, margin_m).filter(is_ours));
            let is_solid = self.add_contacts(pair, &found, time_s, world);
            if !is_solid || self.solver.contacts().len() > known {
                break;
            }
        }
    }

    /// Where two vehicles, at `poses`, come within `margin_m` of each other.
    pub(crate) fn penetrations(
        &self,
        numbers: [usize; 2],
        poses: [DAffine3; 2],
        margin_m: f64,
    ) -> impl Iterator<Item = Penetration> {
        let [one, other] = numbers.map(|number| &self.vehicle(number).shapes.hull);
        one.penetrations(poses[0], other, poses[1], margin_m)
    }

    /// Adds those that are needed. Returns false if the bodies turn out not to collide.
    fn add_contacts(
        &mut self,
        pair: ContactPair,
        penetrations: &[Penetration],
        time_s: f64,
        world: &mut impl CrashWorld,
    ) -> bool {
        for &penetration in penetrations {
            let contact = self.solver.contact(pair, penetration, time_s);
            let contact = contact.map(|contact| self.with_rebound(contact));
            if let Some(contact) = contact.filter(|contact| self.solver.is_violated(contact)) {
                let times_s = [time_s, if pair.is_other_swept { time_s } else { 0.0 }];
                let pose = |side: usize| {
                    self.solver
                        .body(pair.bodies[side])
                        .pose_after(times_s[side])
                };
                if !self.do_collide(pair.bodies, [pose(0), pose(1)], world) {
                    return false;
                }
                self.solver.add_contact(contact);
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

    /// Whether layers, masks and exceptions let two bodies collide, given poses where they touch.
    pub(crate) fn do_collide(
        &mut self,
        numbers: [usize; 2],
        poses: [DAffine3; 2],
        world: &mut impl CrashWorld,
    ) -> bool {
        let both = numbers.map(|number| &self.participants[number]);
        let known = both[0].solids.iter().find(|(it, _)| *it == numbers[1]);
        if let Some(&(_, is_solid)) = known {
            return is_solid;
        }
        let pushed = (0..2).find(|&side| both[side].is_pushed_by(both[1 - side]));
        let is_solid = pushed.is_some_and(|side| {
            let still_pose = self.solver.body(numbers[1 - side]).pose;
            let pose = still_pose * poses[1 - side].inverse() * poses[side];
            world.is_solid(both[side].handle, pose, both[1 - side].handle)
        });
        let [one, other] = numbers;
        self.participants[one].solids.push((other, is_solid));
        self.participants[other].solids.push((one, is_solid));
        is_solid
    }
}

/// The obstacle that `shape`, grown by [`SKIN_M`], lies deepest in, and where, the deepest first.
fn deepest_face(
    shape: (u64, DAffine3),
    filter: &mut QueryFilter,
    matters: impl Fn(&Obstacle) -> bool,
    world: &mut impl CrashWorld,
) -> Option<(QueryHit, Vec<Penetration>)> {
    let hit = filter.first(|it| world.find_deepest(it, shape, SKIN_M), matters)?;
    let normal = hit.normal.try_normalize()?;
    // Only the deepest face is to be trusted. The others may be the edges between triangles.
    let on_face = |[own_m, point_m]: [DVec3; 2]| {
        let depth_m = (point_m - own_m).dot(normal);
        (depth_m > SAME_FACE * point_m.distance(own_m)).then_some(Penetration {
            point_m,
            normal,
            depth_m: depth_m - SKIN_M,
        })
    };
    let points_m = world.overlap_points_m(filter, shape, SKIN_M);
    let mut penetrations: Vec<_> = points_m.into_iter().filter_map(on_face).collect();
    penetrations.sort_by(|one, other| other.depth_m.total_cmp(&one.depth_m));
    Some((hit, penetrations))
}
