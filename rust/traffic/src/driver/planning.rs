//! The driver's slow work, ten times a second: the path, the speeds along it and what is on it.

use super::perception::Perception;
use super::planned_path::{BEHIND_M, LateralShift};
use super::route::PathEnd;
use super::speed_profile::{self, AccelerationLimits};
use super::{Driver, DriverFault, DriverSettings};
use crate::{DrivenCar, Lane, RoadGraph, TrafficWorld, WayPosition};

const INTERVAL_S: f64 = 0.1;
/// A car that is this far from where its speed would have taken it has been teleported.
const JUMP_M: f64 = 2.0;
/// This far from its path, it looks for the nearest part of its road again.
const ADRIFT_M: f64 = 30.0;
/// How near to a junction a driver must be to see that it is clear.
const GIVE_WAY_M: f64 = 10.0;

impl Driver {
    /// Finds the car on its path, and does the slow work when that is due.
    pub(super) fn replan(&mut self, world: &mut TrafficWorld, car: &DrivenCar, dt_s: f64) {
        let last_m = std::mem::replace(&mut self.last_position_m, car.motion.position_m);
        let reach_m = JUMP_M + 2.0 * car.motion.velocity_m_s.length() * dt_s;
        if last_m.distance(car.motion.position_m) > reach_m {
            self.restart();
        }
        self.kinematic.take_if(|_| !car.is_puppet);
        if self.kinematic.is_none() && !self.path.is_empty() {
            self.along_m = self.path.project(car.pivot_m(), self.along_m);
        }
        if let Some(grip) = car.grip.filter(|_| !car.is_puppet) {
            // One wheel over a verge for a moment is no reason to plan anew.
            self.measured_grip =
                grip + (self.measured_grip.min(grip + 0.5) - grip) * (1.0 - dt_s).max(0.0);
        }
        self.until_replan_s -= dt_s;
        let DriverSettings {
            road,
            is_reversed,
            lane,
            ..
        } = self.settings;
        let asked = Some((road, is_reversed, lane, world.network.revision()));
        if std::mem::replace(&mut self.planned_for, asked) == asked && self.until_replan_s > 0.0 {
            return;
        }
        self.until_replan_s = INTERVAL_S;
        self.update_path(world, car);
        if self.path.is_empty() {
            return;
        }
        self.find_leader(world, car);
        if self.fault.is_none() {
            self.give_way(world, car);
        }
        let (handling, settings) = (&car.handling, &self.settings);
        speed_profile::plan(
            &mut self.path,
            handling,
            self.measured_grip,
            settings.grip_use,
            settings.max_speed_m_s,
        );
    }

    fn update_path(&mut self, world: &TrafficWorld, car: &DrivenCar) {
        let network = &world.network;
        let is_adrift = !self.path.is_empty() && {
            let is_behind = self.along_m < self.path.samples[0].along_m - 1.0;
            let from_trail_m = car
                .pivot_m()
                .distance(self.path.sample_at(self.along_m).position_m);
            from_trail_m > ADRIFT_M || (is_behind && self.path.samples[0].source.arms.is_none())
        };
        self.fault = None;
        match self.path_for {
            Some((settings, revision)) if is_same_road(&settings, &self.settings) && !is_adrift => {
                if revision != network.revision() && !self.replan_route(network, car, None) {
                    self.plan_from_nearest(network, car);
                }
            }
            _ => self.plan_from_nearest(network, car),
        }
        if self.path.is_empty() {
            return;
        }
        let grip = self
            .path
            .sample_at(self.along_m)
            .source
            .attributes
            .grip
            .min(self.measured_grip);
        let speed_m2_s2 = car.motion.speed_m_s().powi(2);
        self.limits =
            AccelerationLimits::new(&car.handling, grip, self.settings.grip_use, speed_m2_s2);
        if self.fault.is_none() {
            self.follow_road_and_lane(world, car);
            self.path.drop_behind(self.along_m - kept_behind_m(car));
            self.extend(network, car);
        }
    }

    fn extend(&mut self, network: &RoadGraph, car: &DrivenCar) {
        let speed_m_s = car.motion.speed_m_s().abs();
        let stopping_m = speed_m_s * speed_m_s / (2.0 * self.limits.braking_m_s2.max(0.1));
        let horizon_m = 50.0 + 4.0 * speed_m_s + 1.5 * stopping_m;
        self.route.turn_chance = self.settings.turn_chance;
        self.route
            .extend(network, &mut self.path, self.along_m + horizon_m);
    }

    /// Plans the path from the nearest place on the road. If there is none, the old path stays,
    /// for the car to stop on.
    fn plan_from_nearest(&mut self, network: &RoadGraph, car: &DrivenCar) {
        let settings = self.settings;
        let nearest = settings
            .road
            .and_then(|road| network.nearest(Some(road), car.pivot_m()));
        let Some((place, _)) = nearest else {
            (self.fault, self.path_for) = (Some(DriverFault::NoRoad), None);
            return;
        };
        let place = WayPosition {
            is_reversed: settings.is_reversed,
            ..place
        };
        let (attributes, centre_line) = (
            &network.way(place.way).attributes,
            network.centre_line(place),
        );
        // Asked for a lane that is not there, it stops in the one that it is in.
        let offset_m = (car.pivot_m() - centre_line.position_m).dot(centre_line.left);
        let lane = match settings.lane.index < attributes.lane_count {
            true => settings.lane,
            false => crate::spawn_point::nearest_lane(
                attributes,
                &centre_line,
                settings.lane,
                attributes.lane_count,
                offset_m,
            ),
        };
        let behind_m = self.route.start_behind(network, place, lane);
        self.path
            .restart(self.along_m - behind_m, car.handling.wheelbase_m);
        self.path_for = Some((DriverSettings { lane, ..settings }, network.revision()));
        (self.leader, self.is_changing_lane) = (None, false);
        let speed_m2_s2 = car.motion.speed_m_s().powi(2);
        self.limits = AccelerationLimits::new(
            &car.handling,
            attributes.grip,
            settings.grip_use,
            speed_m2_s2,
        );
        self.shift = LateralShift::default();
        if !self.finish_path(network, car) {
            return;
        }
        let frame = self.path.frame_at(self.along_m);
        let offset_m = (car.pivot_m() - frame.position_m).dot(frame.left);
        if offset_m.abs() > 0.5 && offset_m.abs() < centre_line.width_m {
            self.start_shift(car, [offset_m, 0.0], 0.0);
        }
        self.refit_kinematic(car);
        self.until_replan_s = INTERVAL_S * self.phase;
    }

    /// Plans the same route again on the present network, in `lane` if that is given.
    fn replan_route(&mut self, network: &RoadGraph, car: &DrivenCar, lane: Option<Lane>) -> bool {
        let here = self.path.sample_at(self.along_m).source;
        let samples = self.path.samples.range(..=self.path.index_at(self.along_m));
        // A new lane is one of the road that the car is on, which may not be the one behind it.
        let first = samples
            .copied()
            .find(|sample| lane.is_none() || sample.source == here);
        let Some(mut first) = first else {
            return false;
        };
        first.source.lane = lane.unwrap_or(first.source.lane);
        if !self.route.resume(network, first.source, first.centre_m) {
            return false;
        }
        self.path.restart(first.along_m, car.handling.wheelbase_m);
        if let Some((settings, revision)) = &mut self.path_for {
            (settings.lane, *revision) = (lane.unwrap_or(settings.lane), network.revision());
        }
        let before_m = self.along_m;
        if !self.finish_path(network, car) {
            return false;
        }
        self.shift.start_m += self.along_m - before_m;
        self.refit_kinematic(car);
        true
    }

    /// False if the road gave not even one sample.
    fn finish_path(&mut self, network: &RoadGraph, car: &DrivenCar) -> bool {
        self.extend(network, car);
        if self.path.is_empty() {
            (self.fault, self.path_for, self.kinematic) = (Some(DriverFault::NoRoad), None, None);
            // After a vast jump the distance is too large to count on from.
            self.along_m = 0.0;
            return false;
        }
        self.along_m = self.path.project(car.pivot_m(), self.along_m);
        true
    }

    fn refit_kinematic(&mut self, car: &DrivenCar) {
        if let Some(kinematic) = &mut self.kinematic {
            kinematic.refit(&car.handling, (&self.path, &self.shift), self.along_m);
        }
    }

    /// Takes note of a new road under the car, and changes lane when asked to and there is room.
    fn follow_road_and_lane(&mut self, world: &TrafficWorld, car: &DrivenCar) {
        let here = *self.path.sample_at(self.along_m);
        let (source, Some((path_for, _))) = (here.source, &mut self.path_for) else {
            return;
        };
        if source.arms.is_some() {
            return;
        }
        if (Some(source.owner), source.is_reversed) != (path_for.road, path_for.is_reversed) {
            if self.settings.lane == path_for.lane {
                self.settings.lane = source.lane;
            }
            (self.settings.road, self.settings.is_reversed) =
                (Some(source.owner), source.is_reversed);
            self.events.has_changed_road = true;
            *path_for = self.settings;
        }
        let lane = self.settings.lane;
        if lane.index >= source.attributes.lane_count {
            self.fault = Some(DriverFault::NoLane(source.attributes.lane_count));
        } else if lane != source.lane {
            let step_m = lane.offset_m(&source.attributes, here.width_m) - here.offset_m;
            let [offset_m, slope, _] = self.shift.at(self.along_m);
            let perception = Perception::new(car, world, &self.path, self.along_m);
            if perception.is_clear_beside(step_m, self.limits.braking_m_s2)
                && self.replan_route(&world.network, car, Some(lane))
            {
                self.start_shift(car, [offset_m - step_m, slope], 0.0);
                self.refit_kinematic(car);
                self.is_changing_lane = true;
            }
        } else {
            path_for.lane = source.lane;
        }
        if self.is_changing_lane && self.shift.is_over(self.along_m) {
            (self.is_changing_lane, self.events.has_changed_lane) = (false, true);
        }
    }

    fn find_leader(&mut self, world: &TrafficWorld, car: &DrivenCar) {
        let (limits, speed_m_s) = (&self.limits, car.motion.speed_m_s().max(0.0));
        let range_m = 30.0 + limits.wanted_gap_m(speed_m_s, speed_m_s, self.settings.headway_s);
        let perception = Perception::new(car, world, &self.path, self.along_m);
        let urgency = |leader: &_| limits.for_leader(leader, speed_m_s, self.settings.headway_s);
        let leaders = perception.leaders(&self.shift, self.lateral_error_m, range_m);
        self.leader = leaders.min_by(|a, b| urgency(a).total_cmp(&urgency(b)));
    }

    /// Renews its reservations, and makes one at the next junction when it is first in the queue.
    fn give_way(&mut self, world: &mut TrafficWorld, car: &DrivenCar) {
        let tail_m = self.along_m - car.tail_m();
        let kept_m = self.path.samples[0].along_m;
        for turn in self.route.turns.iter().filter(|turn| turn.is_granted) {
            match turn.exit_m > tail_m {
                true => _ = world.reservations.request(car.id, turn.movement, true),
                false => world.reservations.release(car.id, turn.movement.junction),
            }
        }
        self.route
            .turns
            .retain(|turn| turn.exit_m > kept_m.min(tail_m));
        let Some(turn) = self.route.turns.last().filter(|turn| !turn.is_granted) else {
            return;
        };
        let (movement, speed_m_s) = (turn.movement, car.motion.speed_m_s().max(0.0));
        if std::mem::take(&mut self.route.has_new_turn) {
            self.events.junction_ahead = Some(movement.junction);
            return;
        }
        let left_m = self.route.end_m - self.along_m - car.nose_m();
        // On the major road it asks before it would have to brake. On a minor one it slows first.
        let notice_m = 3.0 * speed_m_s + self.limits.stopping_m(speed_m_s);
        let is_near = left_m < GIVE_WAY_M + notice_m * f64::from(movement.has_priority);
        let is_queueing = self.leader.is_some_and(|leader| {
            leader.gap_m < left_m
                && !(leader.speed_m_s > 0.5
                    && world.reservations.is_granted(leader.id, movement.junction))
        });
        let is_able = self.settings.max_speed_m_s > 0.0 && self.recovery.manoeuvre.is_none();
        if self.route.end != PathEnd::Junction || !is_near || is_queueing || !is_able {
            return world.reservations.release(car.id, movement.junction);
        }
        let within_s = 5.0 + (left_m / speed_m_s.max(3.0)).min(5.0);
        let perception = Perception::new(car, world, &self.path, self.along_m);
        let may_go =
            !perception.is_junction_threatened(&world.network, movement.junction, within_s);
        if world.reservations.request(car.id, movement, may_go) {
            self.route
                .turns
                .iter_mut()
                .for_each(|turn| turn.is_granted = true);
            self.extend(&world.network, car);
        }
    }
}

fn is_same_road(one: &DriverSettings, other: &DriverSettings) -> bool {
    (one.road, one.is_reversed) == (other.road, other.is_reversed)
}

/// A slow car may be about to stick and reverse, so it keeps more of its path.
fn kept_behind_m(car: &DrivenCar) -> f64 {
    if car.motion.speed_m_s() < 8.0 {
        1.5 * BEHIND_M
    } else {
        0.0
    }
}
