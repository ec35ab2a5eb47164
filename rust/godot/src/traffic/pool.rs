//! The cars of one traffic node: making them, placing them, and choosing which are simulated.

use backroads_base::WorldPosition;
use backroads_traffic::{BodyOutline, DriverState, EntityId, RigidMotion, SpawnArea, SpawnPoint};
use fastrand::Rng;
use glam::DVec3;
use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::bodies::Subject;
use super::driver::RaycastVehicleDriver;
use super::key_of;
use super::map::Map;
use super::returning::{self, Probe};
use super::sight::Sight;
use crate::vehicle::RaycastVehicle;

/// A car stays until it is this many times `radius` away, and is simulated until it is this many
/// times `far_distance` away.
const LEAVING: f64 = 1.1;
const HYSTERESIS: f64 = 1.25;
/// Beyond this share of `radius`, a car may appear in view.
const RIM: f64 = 0.85;
/// The places that are drawn for a car in one round, and the cars that one round tries to place.
const DRAWS: usize = 32;
const TRIED_PER_ROUND: usize = 4;
/// After this long a car that has nowhere good to go takes the best that there is, and one that
/// has come to a halt for good is taken away even in view.
const PATIENCE_S: f64 = 3.0;
const ABANDONED_S: f64 = 30.0;

/// The traffic node's settings.
#[derive(Clone, Copy, PartialEq)]
pub struct Plan {
    pub radius_m: f64,
    pub clear_m: f64,
    pub far_m: f64,
    pub least_m_s: f64,
    pub most_m_s: f64,
    pub reverse_share: f64,
    pub turn_chance: f64,
    pub keeps_left: bool,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            radius_m: 500.0,
            clear_m: 40.0,
            far_m: 100.0,
            least_m_s: 16.0,
            most_m_s: 24.0,
            reverse_share: 0.5,
            turn_chance: 0.3,
            keeps_left: false,
        }
    }
}

/// The scene as one round finds it.
pub struct Round<'a> {
    pub holder: Gd<Node3D>,
    pub plan: Plan,
    pub road: EntityId,
    pub target_m: WorldPosition,
    pub target_velocity_m_s: DVec3,
    /// Whether the view has just cut to here, so that nothing can be seen to appear.
    pub is_cut: bool,
    pub elapsed_s: f64,
    pub sight: &'a Sight,
}

struct Member {
    vehicle: Gd<RaycastVehicle>,
    driver: Gd<RaycastVehicleDriver>,
    outline: BodyOutline,
    /// Where its speed lies between the least and the most.
    haste: f64,
    is_placed: bool,
    /// The traffic's road when it was placed.
    home: EntityId,
    /// Since it was last placed or driving.
    idle_s: f64,
}

#[derive(Default)]
pub struct Pool {
    members: Vec<Member>,
    area: SpawnArea,
    /// The member whose turn it is to be placed.
    next: usize,
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.forget_freed();
        self.members
            .drain(..)
            .filter(|member| member.vehicle.get_parent().is_none())
            .for_each(|member| member.vehicle.free());
    }
}

impl Pool {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// How many have found no room for a while.
    pub fn homeless_count(&self) -> usize {
        let is_homeless = |member: &&Member| !member.is_placed && member.idle_s > 2.0 * PATIENCE_S;
        self.members.iter().filter(is_homeless).count()
    }

    /// Whether there are cars, and none has been on the road since a moment ago.
    pub fn is_all_waiting(&self) -> bool {
        let is_waiting = |member: &Member| !member.is_placed && member.idle_s < PATIENCE_S;
        !self.members.is_empty() && self.members.iter().all(is_waiting)
    }

    fn forget_freed(&mut self) {
        self.members.retain(|member| {
            member.vehicle.is_instance_valid() && !member.vehicle.is_queued_for_deletion()
        });
    }

    /// Drops cars that a script has freed, or has taken for itself.
    pub fn forget_taken(&mut self, holder: &Gd<Node3D>) {
        self.forget_freed();
        self.members.retain_mut(|member| {
            let parent = member.vehicle.get_parent().map(|parent| key_of(&parent));
            let is_ours = member.driver.is_instance_valid()
                && parent == member.is_placed.then(|| key_of(holder));
            if !is_ours && !member.is_placed && parent.is_none() {
                member.vehicle.queue_free();
            } else if !is_ours {
                member.vehicle.bind_mut().set_puppet(false);
            }
            is_ours
        });
    }

    pub fn add(&mut self, mut vehicle: Gd<RaycastVehicle>, rng: &mut Rng) {
        let mut driver = RaycastVehicleDriver::child_of(&vehicle).unwrap_or_else(|| {
            let mut driver = RaycastVehicleDriver::new_alloc();
            driver.set_name("Driver");
            vehicle.add_child(&driver);
            driver
        });
        driver.bind_mut().set_seed(rng.i64(0..));
        if let Ok(mut engine) = vehicle.get("engine").try_to::<Gd<Node>>() {
            engine.set("combustion_seed", &rng.i32(0..).to_variant());
        }
        self.members.push(Member {
            outline: Subject::Raycast(vehicle.clone()).outline(),
            vehicle,
            driver,
            haste: rng.f64(),
            is_placed: false,
            home: 0,
            idle_s: 0.0,
        });
    }

    /// Frees all but `count`: first those that are not on the road, and then the furthest.
    pub fn trim(&mut self, count: usize, target: Vector3) {
        if self.members.len() > count {
            let distance_m = |member: &Member| match member.is_placed {
                true => member.vehicle.get_global_position().distance_to(target),
                false => f32::INFINITY,
            };
            self.members
                .sort_by(|a, b| distance_m(a).total_cmp(&distance_m(b)));
            self.members
                .drain(count..)
                .for_each(|mut member| member.vehicle.queue_free());
        }
    }

    /// Gives the drivers new settings.
    pub fn brief(&mut self, plan: &Plan) {
        self.members
            .iter_mut()
            .for_each(|member| member.brief(plan));
    }

    /// Has every driver stop where it is.
    pub fn halt(&mut self) {
        for member in &mut self.members {
            member.driver.bind_mut().stand_down();
        }
    }

    /// Returns the cars that it has put somewhere new.
    pub fn tend(&mut self, map: &mut Map, round: &Round, rng: &mut Rng) -> Vec<Gd<RaycastVehicle>> {
        let mut due = Vec::new();
        let mut reversed = [0.0; 2];
        for (index, member) in self.members.iter_mut().enumerate() {
            if member.is_placed && member.carries_on(map, round) {
                reversed[usize::from(member.driver.bind().get_reverse())] += 1.0;
            } else {
                member.idle_s += round.elapsed_s;
                due.push(index);
            }
        }
        if due.is_empty() {
            return Vec::new();
        }
        let network = &map.streets.network;
        let ways = network.reachable_from(round.road);
        self.area
            .gather(network, &ways, round.target_m, round.plan.radius_m);
        let waited = due.partition_point(|&index| index < self.next);
        due.rotate_left(waited);
        let mut placed = Vec::new();
        for (turn, index) in due.into_iter().enumerate() {
            let member = &mut self.members[index];
            if !member.is_sound() {
                continue;
            }
            let is_tried = round.is_cut || member.is_placed || turn < TRIED_PER_ROUND;
            let is_reversed =
                reversed[1] + 0.5 < round.plan.reverse_share * (reversed[0] + reversed[1] + 1.0);
            if is_tried {
                self.next = index + 1;
            }
            if is_tried && member.place(map, round, &self.area, rng, is_reversed) {
                reversed[usize::from(member.driver.bind().get_reverse())] += 1.0;
                placed.push(member.vehicle.clone());
            } else if member.is_sound() && std::mem::take(&mut member.is_placed) {
                member.idle_s = 0.0;
                round.holder.clone().remove_child(&member.vehicle);
            }
        }
        placed
    }
}

impl Member {
    /// A script that runs as one car enters or leaves the tree may free another.
    fn is_sound(&self) -> bool {
        self.vehicle.is_instance_valid() && self.driver.is_instance_valid()
    }

    fn speed_m_s(&self, plan: &Plan) -> f64 {
        plan.least_m_s
            .min(plan.most_m_s)
            .lerp(plan.most_m_s, self.haste)
    }

    fn brief(&mut self, plan: &Plan) {
        let speed_m_s = self.speed_m_s(plan);
        let settings = &mut self.driver.bind_mut().driver.settings;
        (settings.max_speed_m_s, settings.lane.keeps_left) = (speed_m_s, plan.keeps_left);
        settings.turn_chance = plan.turn_chance;
    }

    /// Whether it may stay where it is. If so, it is made a puppet or simulated, as suits that.
    fn carries_on(&mut self, map: &Map, round: &Round) -> bool {
        let position_m = Subject::Raycast(self.vehicle.clone())
            .motion(map.origin_m)
            .position_m;
        let (state, is_settled, is_enabled) = {
            let driver = self.driver.bind();
            (
                driver.driver.state(),
                driver.driver.is_settled(),
                driver.get_enabled(),
            )
        };
        let (plan, seen_from_m) = (&round.plan, round.sight.distance_m(position_m));
        let is_done = is_enabled
            && (self.home != round.road
                || matches!(
                    state,
                    DriverState::Arrived | DriverState::Stranded | DriverState::Idle
                ));
        self.idle_s = if is_done {
            self.idle_s + round.elapsed_s
        } else {
            0.0
        };
        let is_spent = self.idle_s > 0.5
            && (self.idle_s > ABANDONED_S
                || seen_from_m > RIM * plan.radius_m
                || (seen_from_m > plan.clear_m
                    && round
                        .sight
                        .is_hidden(position_m, self.outline.half_length_m)));
        let is_within = position_m.distance(round.target_m) < LEAVING * plan.radius_m;
        if is_spent || !is_within {
            return false;
        }
        let mut vehicle = self.vehicle.bind_mut();
        if plan.far_m == 0.0 || seen_from_m < plan.far_m || !is_enabled {
            vehicle.set_puppet(false);
        } else if seen_from_m > HYSTERESIS * plan.far_m && is_settled {
            vehicle.set_puppet(true);
        }
        true
    }

    fn place(
        &mut self,
        map: &mut Map,
        round: &Round,
        area: &SpawnArea,
        rng: &mut Rng,
        is_reversed: bool,
    ) -> bool {
        let (streets, plan, key) = (&map.streets, &round.plan, key_of(&self.vehicle));
        let network = &streets.network;
        let mut offers: Vec<(f64, SpawnPoint, RigidMotion)> = Vec::new();
        for _ in 0..DRAWS {
            let Some(point) = area.draw(network, rng, is_reversed, plan.keeps_left) else {
                continue;
            };
            let speed_m_s = point.safe_speed_m_s(network, self.speed_m_s(plan));
            let motion = point.motion(network, &self.outline, speed_m_s);
            let merit = self.merit(round, &motion);
            if let Some(merit) =
                merit.filter(|_| point.is_free(streets, key, &self.outline, speed_m_s))
            {
                offers.push((merit, point, motion));
            }
        }
        offers.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut probe = Probe::new(&self.vehicle.clone().upcast(), &round.holder, &self.outline);
        let mut is_clear = |motion| {
            probe
                .as_mut()
                .is_none_or(|probe| probe.is_clear(motion, map.origin_m))
        };
        let Some(&(_, point, motion)) = offers.iter().find(|offer| is_clear(&offer.2)) else {
            return false;
        };
        let road = network.way(point.place.way).owner;
        if !std::mem::replace(&mut self.is_placed, true) {
            // Internal, so that a copy of the traffic node does not get cars that nothing tends.
            round
                .holder
                .clone()
                .add_child_ex(&self.vehicle)
                .internal(InternalMode::BACK)
                .force_readable_name(true)
                .done();
            if !self.is_sound() {
                return false;
            }
        }
        let is_far = plan.far_m > 0.0 && round.sight.distance_m(motion.position_m) > plan.far_m;
        self.vehicle.bind_mut().set_puppet(is_far);
        returning::put(
            map,
            &Subject::Raycast(self.vehicle.clone()),
            &self.outline,
            &motion,
        );
        self.driver.bind_mut().set_enabled(true);
        self.driver.bind_mut().start_from(road, point);
        self.brief(plan);
        (self.home, self.idle_s) = (round.road, 0.0);
        true
    }

    /// How good a place is to appear in, if it will do at all. The best is out of sight, well
    /// away, and on course to meet the target.
    fn merit(&self, round: &Round, motion: &RigidMotion) -> Option<f64> {
        let distance_m = round.sight.distance_m(motion.position_m);
        if distance_m < round.plan.clear_m {
            return None;
        } else if round.is_cut {
            return Some(0.0);
        }
        let reach = distance_m / round.plan.radius_m;
        let closing_m_s = motion.velocity_m_s - round.target_velocity_m_s;
        let is_coming = closing_m_s.dot(round.target_m - motion.position_m) > 0.0;
        let is_hidden = round
            .sight
            .is_hidden(motion.position_m, self.outline.half_length_m);
        let rank = match (is_hidden, is_coming) {
            (true, true) => 3.0,
            (false, true) if reach > RIM => 2.0,
            _ if self.idle_s < PATIENCE_S => return None,
            (true, false) => 1.0,
            (false, _) => 0.0,
        };
        Some(rank + reach.min(0.99))
    }
}
