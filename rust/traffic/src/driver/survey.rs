//! The driver's slow work, ten times a second: the trail, the speeds along it and what is on it.

use super::lookout::Lookout;
use super::pace::{self, Pace};
use super::route::Halt;
use super::trail::{BEHIND_M, Swerve};
use super::{Driver, Fault, Wishes};
use crate::{Car, Lane, Network, Place, Streets};

const INTERVAL_S: f64 = 0.1;
/// A car that is this far from where its speed would have taken it has been teleported.
const JUMP_M: f64 = 2.0;
/// This far from its trail, it looks for the nearest part of its road again.
const ADRIFT_M: f64 = 30.0;
/// How near to a junction a driver must be to see that it is clear.
const GIVE_WAY_M: f64 = 10.0;

impl Driver {
    /// Finds the car on its trail, and does the slow work when that is due.
    pub(super) fn survey(&mut self, streets: &mut Streets, car: &Car, dt_s: f64) {
        let last_m = std::mem::replace(&mut self.last_position_m, car.motion.position_m);
        let reach_m = JUMP_M + 2.0 * car.motion.velocity_m_s.length() * dt_s;
        if last_m.distance(car.motion.position_m) > reach_m {
            self.restart();
        }
        self.glide.take_if(|_| !car.is_puppet);
        if self.glide.is_none() && !self.trail.is_empty() {
            self.along_m = self.trail.project(car.pivot_m(), self.along_m);
        }
        if let Some(grip) = car.grip.filter(|_| !car.is_puppet) {
            // One wheel over a verge for a moment is no reason to plan anew.
            self.felt_grip = grip + (self.felt_grip.min(grip + 0.5) - grip) * (1.0 - dt_s).max(0.0);
        }
        self.until_survey_s -= dt_s;
        let Wishes {
            road,
            is_reversed,
            lane,
            ..
        } = self.wishes;
        let asked = Some((road, is_reversed, lane, streets.network.revision()));
        if std::mem::replace(&mut self.surveyed, asked) == asked && self.until_survey_s > 0.0 {
            return;
        }
        self.until_survey_s = INTERVAL_S;
        self.keep_trail(streets, car);
        if self.trail.is_empty() {
            return;
        }
        self.watch_road(streets, car);
        if self.fault.is_none() {
            self.give_way(streets, car);
        }
        let (build, wishes) = (&car.build, &self.wishes);
        pace::plan(
            &mut self.trail,
            build,
            self.felt_grip,
            wishes.grip_use,
            wishes.max_speed_m_s,
        );
    }

    fn keep_trail(&mut self, streets: &Streets, car: &Car) {
        let network = &streets.network;
        let is_adrift = !self.trail.is_empty() && {
            let is_behind = self.along_m < self.trail.samples[0].along_m - 1.0;
            let from_trail_m = car
                .pivot_m()
                .distance(self.trail.sample_at(self.along_m).position_m);
            from_trail_m > ADRIFT_M || (is_behind && self.trail.samples[0].source.arms.is_none())
        };
        self.fault = None;
        match self.laid {
            Some((wishes, revision)) if is_same_road(&wishes, &self.wishes) && !is_adrift => {
                if revision != network.revision() && !self.lay_again(network, car, None) {
                    self.lay_anew(network, car);
                }
            }
            _ => self.lay_anew(network, car),
        }
        if self.trail.is_empty() {
            return;
        }
        let grip = self
            .trail
            .sample_at(self.along_m)
            .source
            .paving
            .grip
            .min(self.felt_grip);
        let speed_m2_s2 = car.motion.speed_m_s().powi(2);
        self.pace = Pace::new(&car.build, grip, self.wishes.grip_use, speed_m2_s2);
        if self.fault.is_none() {
            self.follow_source(streets, car);
            self.trail.drop_behind(self.along_m - kept_behind_m(car));
            self.extend(network, car);
        }
    }

    fn extend(&mut self, network: &Network, car: &Car) {
        let speed_m_s = car.motion.speed_m_s().abs();
        let stopping_m = speed_m_s * speed_m_s / (2.0 * self.pace.braking_m_s2.max(0.1));
        let horizon_m = 50.0 + 4.0 * speed_m_s + 1.5 * stopping_m;
        self.route.turn_chance = self.wishes.turn_chance;
        self.route
            .extend(network, &mut self.trail, self.along_m + horizon_m);
    }

    /// Lays the trail from the nearest place on the road. If there is none, the old trail stays,
    /// for the car to stop on.
    fn lay_anew(&mut self, network: &Network, car: &Car) {
        let wishes = self.wishes;
        let nearest = wishes
            .road
            .and_then(|road| network.nearest(Some(road), car.pivot_m()));
        let Some((place, _)) = nearest else {
            (self.fault, self.laid) = (Some(Fault::NoRoad), None);
            return;
        };
        let place = Place {
            is_reversed: wishes.is_reversed,
            ..place
        };
        let (paving, spot) = (&network.way(place.way).paving, network.spot(place));
        // Asked for a lane that is not there, it stops in the one that it is in.
        let offset_m = (car.pivot_m() - spot.position_m).dot(spot.left);
        let lane = match wishes.lane.index < paving.lane_count {
            true => wishes.lane,
            false => crate::placing::nearest_lane(
                paving,
                &spot,
                wishes.lane,
                paving.lane_count,
                offset_m,
            ),
        };
        let behind_m = self.route.start_behind(network, place, lane);
        self.trail
            .restart(self.along_m - behind_m, car.build.wheelbase_m);
        self.laid = Some((Wishes { lane, ..wishes }, network.revision()));
        (self.leader, self.is_changing_lane) = (None, false);
        let speed_m2_s2 = car.motion.speed_m_s().powi(2);
        self.pace = Pace::new(&car.build, paving.grip, wishes.grip_use, speed_m2_s2);
        self.swerve = Swerve::default();
        if !self.finish_laying(network, car) {
            return;
        }
        let frame = self.trail.frame_at(self.along_m);
        let offset_m = (car.pivot_m() - frame.position_m).dot(frame.left);
        if offset_m.abs() > 0.5 && offset_m.abs() < spot.width_m {
            self.start_swerve(car, [offset_m, 0.0], 0.0);
        }
        self.refit_glide(car);
        self.until_survey_s = INTERVAL_S * self.phase;
    }

    /// Lays the same route again on the present network, in `lane` if that is given.
    fn lay_again(&mut self, network: &Network, car: &Car, lane: Option<Lane>) -> bool {
        let here = self.trail.sample_at(self.along_m).source;
        let samples = self
            .trail
            .samples
            .range(..=self.trail.index_at(self.along_m));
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
        self.trail.restart(first.along_m, car.build.wheelbase_m);
        if let Some((wishes, revision)) = &mut self.laid {
            (wishes.lane, *revision) = (lane.unwrap_or(wishes.lane), network.revision());
        }
        let before_m = self.along_m;
        if !self.finish_laying(network, car) {
            return false;
        }
        self.swerve.start_m += self.along_m - before_m;
        self.refit_glide(car);
        true
    }

    /// False if the road gave not even one sample.
    fn finish_laying(&mut self, network: &Network, car: &Car) -> bool {
        self.extend(network, car);
        if self.trail.is_empty() {
            (self.fault, self.laid, self.glide) = (Some(Fault::NoRoad), None, None);
            // After a vast jump the distance is too large to count on from.
            self.along_m = 0.0;
            return false;
        }
        self.along_m = self.trail.project(car.pivot_m(), self.along_m);
        true
    }

    fn refit_glide(&mut self, car: &Car) {
        if let Some(glide) = &mut self.glide {
            glide.refit(&car.build, (&self.trail, &self.swerve), self.along_m);
        }
    }

    /// Takes note of a new road under the car, and changes lane when asked to and there is room.
    fn follow_source(&mut self, streets: &Streets, car: &Car) {
        let here = *self.trail.sample_at(self.along_m);
        let (source, Some((laid, _))) = (here.source, &mut self.laid) else {
            return;
        };
        if source.arms.is_some() {
            return;
        }
        if (Some(source.owner), source.is_reversed) != (laid.road, laid.is_reversed) {
            if self.wishes.lane == laid.lane {
                self.wishes.lane = source.lane;
            }
            (self.wishes.road, self.wishes.is_reversed) = (Some(source.owner), source.is_reversed);
            self.news.has_changed_road = true;
            *laid = self.wishes;
        }
        let lane = self.wishes.lane;
        if lane.index >= source.paving.lane_count {
            self.fault = Some(Fault::NoLane(source.paving.lane_count));
        } else if lane != source.lane {
            let step_m = lane.offset_m(&source.paving, here.width_m) - here.offset_m;
            let [offset_m, slope, _] = self.swerve.at(self.along_m);
            let lookout = Lookout::new(car, streets, &self.trail, self.along_m);
            if lookout.is_clear_beside(step_m, self.pace.braking_m_s2)
                && self.lay_again(&streets.network, car, Some(lane))
            {
                self.start_swerve(car, [offset_m - step_m, slope], 0.0);
                self.refit_glide(car);
                self.is_changing_lane = true;
            }
        } else {
            laid.lane = source.lane;
        }
        if self.is_changing_lane && self.swerve.is_over(self.along_m) {
            (self.is_changing_lane, self.news.has_changed_lane) = (false, true);
        }
    }

    fn watch_road(&mut self, streets: &Streets, car: &Car) {
        let (pace, speed_m_s) = (&self.pace, car.motion.speed_m_s().max(0.0));
        let range_m = 30.0 + pace.wanted_gap_m(speed_m_s, speed_m_s, self.wishes.headway_s);
        let lookout = Lookout::new(car, streets, &self.trail, self.along_m);
        let urgency = |leader: &_| pace.for_leader(leader, speed_m_s, self.wishes.headway_s);
        let leaders = lookout.leaders(&self.swerve, self.astray_m, range_m);
        self.leader = leaders.min_by(|a, b| urgency(a).total_cmp(&urgency(b)));
    }

    /// Renews its claims on junctions, and makes one on the next when it is first in the queue.
    fn give_way(&mut self, streets: &mut Streets, car: &Car) {
        let tail_m = self.along_m - car.build.tail_m();
        let kept_m = self.trail.samples[0].along_m;
        for turn in self.route.turns.iter().filter(|turn| turn.is_granted) {
            match turn.exit_m > tail_m {
                true => _ = streets.claims.ask(car.key, turn.crossing, true),
                false => streets.claims.give_up(car.key, turn.crossing.junction),
            }
        }
        self.route
            .turns
            .retain(|turn| turn.exit_m > kept_m.min(tail_m));
        let Some(turn) = self.route.turns.last().filter(|turn| !turn.is_granted) else {
            return;
        };
        let (crossing, speed_m_s) = (turn.crossing, car.motion.speed_m_s().max(0.0));
        if std::mem::take(&mut self.route.has_new_turn) {
            self.news.junction_ahead = Some(crossing.junction);
            return;
        }
        let left_m = self.route.halt_m - self.along_m - car.build.nose_m();
        // On the major road it asks before it would have to brake. On a minor one it slows first.
        let notice_m = 3.0 * speed_m_s + self.pace.stopping_m(speed_m_s);
        let is_near = left_m < GIVE_WAY_M + notice_m * f64::from(crossing.has_priority);
        let is_queueing = self.leader.is_some_and(|leader| {
            leader.gap_m < left_m
                && !(leader.speed_m_s > 0.5
                    && streets.claims.is_granted(leader.key, crossing.junction))
        });
        let is_able = self.wishes.max_speed_m_s > 0.0 && self.recovery.manoeuvre.is_none();
        if self.route.halt != Halt::Junction || !is_near || is_queueing || !is_able {
            return streets.claims.give_up(car.key, crossing.junction);
        }
        let within_s = 5.0 + (left_m / speed_m_s.max(3.0)).min(5.0);
        let lookout = Lookout::new(car, streets, &self.trail, self.along_m);
        let may_go = !lookout.is_junction_threatened(&streets.network, crossing.junction, within_s);
        if streets.claims.ask(car.key, crossing, may_go) {
            self.route
                .turns
                .iter_mut()
                .for_each(|turn| turn.is_granted = true);
            self.extend(&streets.network, car);
        }
    }
}

fn is_same_road(one: &Wishes, other: &Wishes) -> bool {
    (one.road, one.is_reversed) == (other.road, other.is_reversed)
}

/// A slow car may be about to stick and reverse, so it keeps more of its trail.
fn kept_behind_m(car: &Car) -> f64 {
    if car.motion.speed_m_s() < 8.0 {
        1.5 * BEHIND_M
    } else {
        0.0
    }
}
