//! A driver, and its tick.

mod interface;
mod kinematic;
mod pedals;
mod perception;
mod planned_path;
mod planning;
mod recovery;
mod route;
mod speed_profile;
mod steering;

use backroads_base::WorldPosition;

use crate::{DrivenCar, DriverInputs, EntityId, Lane, RoadGraph, SpawnPoint, TrafficWorld};
pub use interface::{DriverCommand, DriverEvents, DriverFault, DriverSettings, DriverState};
use kinematic::KinematicFollower;
use pedals::{PedalController, PedalDemand, STANDING_M_S};
use perception::{LeadVehicle, Perception};
use planned_path::{LateralShift, PlannedPath};
use recovery::{Manoeuvre, StuckRecovery};
use route::{PathEnd, RoutePlanner};
use speed_profile::{AccelerationLimits, STANDING_GAP_M};
use steering::{PathTracking, SteeringController};

/// How far short of a road's end, or of a junction, its nose stops.
const STOP_LINE_M: f64 = 1.5;
/// Further than this from its road, it does not try to drive back.
const LOST_M: f64 = 60.0;
/// The same for a puppet, which would slide there.
const OFF_LINE_M: f64 = 8.0;

/// Follows a lane.
#[derive(Debug)]
pub struct Driver {
    /// Change them at any time.
    pub settings: DriverSettings,
    /// Take it after each step.
    pub events: DriverEvents,
    fault: Option<DriverFault>,
    state: DriverState,
    /// The settings and the network's revision that the path was planned for.
    path_for: Option<(DriverSettings, u64)>,
    /// The road, direction, lane and revision of the last replan. A change calls for another.
    planned_for: Option<(Option<EntityId>, bool, Lane, u64)>,
    route: RoutePlanner,
    path: PlannedPath,
    shift: LateralShift,
    is_changing_lane: bool,
    along_m: f64,
    lateral_error_m: f64,
    last_position_m: WorldPosition,
    until_replan_s: f64,
    /// From 0 to 1, so that drivers who start together replan in different ticks.
    phase: f64,
    measured_grip: f64,
    limits: AccelerationLimits,
    leader: Option<LeadVehicle>,
    steering: SteeringController,
    pedals: PedalController,
    recovery: StuckRecovery,
    kinematic: Option<KinematicFollower>,
}

impl Driver {
    /// `seed` decides its turns at junctions.
    pub fn new(seed: u64) -> Self {
        Self {
            settings: DriverSettings::default(),
            events: DriverEvents::default(),
            fault: None,
            state: DriverState::Idle,
            path_for: None,
            planned_for: None,
            route: RoutePlanner::new(seed),
            path: PlannedPath::default(),
            shift: LateralShift::default(),
            is_changing_lane: false,
            along_m: 0.0,
            lateral_error_m: 0.0,
            last_position_m: WorldPosition::ZERO,
            until_replan_s: 0.0,
            phase: 1.0,
            measured_grip: f64::INFINITY,
            limits: AccelerationLimits::default(),
            leader: None,
            steering: SteeringController::default(),
            pedals: PedalController::default(),
            recovery: StuckRecovery::default(),
            kinematic: None,
        }
    }

    /// Starts its choices anew.
    pub fn reseed(&mut self, seed: u64) {
        self.route.rng.seed(seed);
        self.phase = self.route.rng.clone().fork().f64();
    }

    /// Forgets where the car was and what it was doing.
    pub fn restart(&mut self) {
        self.path.restart(0.0, 0.0);
        self.route.turns.clear();
        (self.planned_for, self.fault) = (None, None);
        (self.path_for, self.leader, self.kinematic) = (None, None, None);
        (self.steering, self.pedals, self.recovery) = Default::default();
        (self.state, self.measured_grip) = (DriverState::Idle, f64::INFINITY);
    }

    /// Call it when the car has been put at `point`.
    pub fn start_from(&mut self, point: SpawnPoint) {
        self.settings.road = Some(point.road);
        (self.settings.is_reversed, self.settings.lane) = (point.place.is_reversed, point.lane);
        self.restart();
    }

    /// Why it has stopped the car, if it has.
    pub fn fault(&self) -> Option<DriverFault> {
        self.fault
    }

    /// What it did in the last tick.
    pub fn state(&self) -> DriverState {
        self.state
    }

    /// How far the car is to the left of the line that it should be on.
    pub fn lateral_error_m(&self) -> f64 {
        self.lateral_error_m
    }

    /// The body that it keeps its distance from, and the gap.
    pub fn leader(&self) -> Option<(EntityId, f64)> {
        self.leader.map(|leader| (leader.id, leader.gap_m))
    }

    /// Whether the car is near enough to its line, and calm enough, to become a puppet.
    pub fn is_settled(&self) -> bool {
        let is_calm = matches!(
            self.state,
            DriverState::Driving | DriverState::Waiting | DriverState::Arrived
        );
        is_calm && self.recovery.trouble.is_none() && self.lateral_error_m.abs() < 0.5
    }

    /// Where to put the car back: in its lane, just past the place that it could not get by.
    pub fn reset_point(&self, network: &RoadGraph, car: &DrivenCar) -> Option<SpawnPoint> {
        let (mut place, _) = network.nearest(self.settings.road, self.reset_point_m(car))?;
        place.is_reversed = self.settings.is_reversed;
        Some(SpawnPoint {
            road: network.way(place.way).owner,
            place,
            lane: self.settings.lane,
        })
    }

    fn reset_point_m(&self, car: &DrivenCar) -> WorldPosition {
        match self.recovery.trouble {
            Some(trouble) if trouble.attempts > 0 && !self.path.is_empty() => {
                let past_m = trouble.at_m + car.nose_m() + car.outline.half_length_m;
                self.path.sample_at(past_m).centre_m
            }
            _ if self.path.is_empty() => car.motion.position_m,
            _ => self.path.sample_at(self.along_m).centre_m,
        }
    }

    /// The roads that the junction ahead leads to, while the choice is open.
    pub fn choices<'a>(&self, network: &'a RoadGraph) -> impl Iterator<Item = EntityId> + use<'a> {
        self.route.choices(network).map(|choice| choice.1)
    }

    /// The road that it means to leave the next junction by.
    pub fn next_road(&self, network: &RoadGraph) -> Option<EntityId> {
        let turns = &self.route.turns;
        let turn = turns.iter().rev().find(|turn| turn.exit_m > self.along_m)?;
        let arm = network
            .junction(turn.movement.junction)?
            .arms
            .get(turn.movement.to)?;
        Some(network.way(arm.way).owner)
    }

    /// Leaves the junction ahead by `road`. Returns whether that is one of [`Self::choices`].
    pub fn choose(&mut self, network: &RoadGraph, road: EntityId) -> bool {
        self.route.choose(network, road)
    }

    /// One tick. It does not allocate.
    pub fn step(&mut self, world: &mut TrafficWorld, car: &DrivenCar, dt_s: f64) -> DriverCommand {
        let max_speed_m_s = self.settings.max_speed_m_s;
        if car.is_held {
            self.settings.max_speed_m_s = 0.0;
        }
        let command = self.command(world, car, dt_s);
        self.settings.max_speed_m_s = max_speed_m_s;
        command
    }

    fn command(&mut self, world: &mut TrafficWorld, car: &DrivenCar, dt_s: f64) -> DriverCommand {
        if !(car.motion.is_finite() && dt_s > 0.0) {
            return DriverCommand::Controls(DriverInputs {
                handbrake: 1.0,
                ..DriverInputs::default()
            });
        }
        self.replan(world, car, dt_s);
        if self.path.is_empty() {
            self.state = DriverState::Idle;
            return match car.is_puppet {
                true => DriverCommand::Kinematic(
                    kinematic::coast(&car.motion, dt_s),
                    DriverInputs::default(),
                ),
                false => DriverCommand::Controls(self.pedals.press(car, PedalDemand::Hold, dt_s)),
            };
        }
        let tracking = PathTracking::new(car, &self.path, &self.shift, self.along_m);
        self.lateral_error_m = tracking.lateral_error_m;
        if let Some(leader) = &mut self.leader {
            leader.gap_m += (leader.speed_m_s - tracking.speed_m_s) * dt_s;
        }
        if car.is_puppet {
            return self.kinematic(car, &tracking, dt_s);
        }
        let (demand, steering) = self.drive(world, car, &tracking, dt_s);
        self.update_recovery(car, &tracking, dt_s);
        DriverCommand::Controls(DriverInputs {
            steering,
            ..self.pedals.press(car, demand, dt_s)
        })
    }

    fn kinematic(&mut self, car: &DrivenCar, tracking: &PathTracking, dt_s: f64) -> DriverCommand {
        if tracking.distance_m > OFF_LINE_M {
            (self.state, self.kinematic) = (DriverState::Stranded, None);
            return DriverCommand::Kinematic(
                kinematic::coast(&car.motion, dt_s),
                DriverInputs::default(),
            );
        }
        let speed_m_s = self
            .kinematic
            .as_ref()
            .map_or(tracking.speed_m_s, |kinematic| kinematic.speed_m_s);
        let on_line = PathTracking {
            speed_m_s,
            lateral_error_m: 0.0,
            heading_rad: 0.0,
            ..*tracking
        };
        let demand = self.demand(car, &on_line);
        let wanted_m_s2 = match demand {
            PedalDemand::Forwards(wanted_m_s2) => wanted_m_s2,
            _ => -self.limits.braking_m_s2,
        };
        let line = (&self.path, &self.shift);
        let motion = match &mut self.kinematic {
            Some(kinematic) => {
                let motion = kinematic.step(car, line, wanted_m_s2, dt_s);
                self.along_m = kinematic.along_m;
                motion
            }
            // The simulation, or a teleport, has given it its pose for this tick.
            None => {
                self.kinematic = Some(KinematicFollower::new(
                    car.motion,
                    &car.handling,
                    line,
                    self.along_m,
                ));
                car.motion
            }
        };
        (self.steering, self.pedals, self.recovery) = Default::default();
        let curvature_per_m = tracking.frame.curvature_per_m + self.shift.at(self.along_m)[2];
        let steering = car
            .handling
            .input_for(curvature_per_m, speed_m_s)
            .clamp(-1.0, 1.0);
        DriverCommand::Kinematic(
            motion,
            DriverInputs {
                steering,
                ..self.pedals.for_puppet(car, demand)
            },
        )
    }

    fn drive(
        &mut self,
        world: &TrafficWorld,
        car: &DrivenCar,
        tracking: &PathTracking,
        dt_s: f64,
    ) -> (PedalDemand, f64) {
        let was_stuck = self.recovery.trouble.is_some();
        let is_overturned = car.motion.up().dot(tracking.frame.up()) < 0.4;
        let has_fallen = (car.pivot_m() - tracking.frame.position_m).dot(tracking.frame.up())
            < -3.0 - 0.7 * tracking.offset_m.abs();
        let is_wanted = self.fault.is_none() && self.settings.max_speed_m_s > 0.0;
        if is_overturned || has_fallen || tracking.distance_m > LOST_M {
            if is_wanted {
                self.recovery.begin_episode(tracking.along_m);
                self.events.is_stuck |= !was_stuck;
            }
            (self.state, self.recovery.manoeuvre) = (DriverState::Stranded, None);
            return (PedalDemand::Hold, 0.0);
        }
        self.recovery.manoeuvre.take_if(|_| !is_wanted);
        if let Some(manoeuvre) = self.recovery.manoeuvre {
            let perception = Perception::new(car, world, &self.path, self.along_m);
            if let Some(controls) = self.recovery.carry_on(&perception, tracking, dt_s) {
                self.state = match manoeuvre {
                    Manoeuvre::Backing(_) => DriverState::Reversing,
                    Manoeuvre::Turning(..) => DriverState::Turning,
                };
                return controls;
            }
            self.try_again(car, tracking);
        }
        let demand = self.demand(car, tracking);
        if is_wanted {
            let is_in_standoff = self.leader.is_some_and(|leader| {
                leader.may_wait_for_us
                    && leader.gap_m < 2.0 * STANDING_GAP_M
                    && leader.speed_m_s.abs() < 0.1
            });
            let is_trying = matches!(demand, PedalDemand::Forwards(wanted_m_s2) if wanted_m_s2 > 0.3 * self.limits.pulling_m_s2);
            let perception = Perception::new(car, world, &self.path, self.along_m);
            self.recovery
                .watch(&perception, tracking, is_trying || is_in_standoff, dt_s);
            self.events.is_stuck |= !was_stuck && self.recovery.trouble.is_some();
        }
        let line = (&self.path, &self.shift);
        (
            demand,
            self.steering
                .steer(car, line, tracking, self.limits.limit_m_s2, dt_s),
        )
    }

    /// What the lane, its end and the car ahead call for.
    fn demand(&mut self, car: &DrivenCar, tracking: &PathTracking) -> PedalDemand {
        let (limits, speed_m_s) = (&self.limits, tracking.speed_m_s);
        let most_m_s = self.most_speed_m_s(car, tracking);
        let spare = limits.spare_share(speed_m_s * speed_m_s * tracking.frame.curvature_per_m);
        let to_stop_m = self.route.end_m - self.along_m - car.nose_m() - STOP_LINE_M;
        let for_road_m_s2 = limits
            .for_bends(&self.path, self.along_m, speed_m_s, most_m_s)
            .clamp(
                -0.9 * limits.limit_m_s2 * spare,
                limits.pulling_m_s2 * spare,
            )
            .min(limits.for_stop(to_stop_m, speed_m_s, tracking.frame.forward.y));
        let for_leader_m_s2 = self.leader.map_or(f64::INFINITY, |leader| {
            limits.for_leader(&leader, speed_m_s, self.settings.headway_s)
        });
        let wanted_m_s2 = for_road_m_s2
            .min(for_leader_m_s2)
            .max(-1.5 * limits.limit_m_s2);

        // Having stopped, it waits for a clear reason to go, or it would creep.
        let was_standing = matches!(self.state, DriverState::Waiting | DriverState::Arrived);
        let go_m_s2 = if was_standing {
            0.25 * limits.pulling_m_s2
        } else {
            0.0
        };
        let is_held = for_leader_m_s2 < go_m_s2 || most_m_s <= 0.0;
        let is_at_line = to_stop_m < if was_standing { 1.5 } else { 0.4 };
        let stands = speed_m_s.abs() < STANDING_M_S && (is_held || is_at_line);
        let state = match stands {
            _ if self.fault.is_some() => DriverState::Idle,
            false => DriverState::Driving,
            true if is_at_line && self.route.end == PathEnd::RoadEnd => DriverState::Arrived,
            true => DriverState::Waiting,
        };
        self.events.has_arrived |= state == DriverState::Arrived && self.state != state;
        self.state = state;
        if stands {
            PedalDemand::Hold
        } else {
            PedalDemand::Forwards(wanted_m_s2)
        }
    }

    fn most_speed_m_s(&self, car: &DrivenCar, tracking: &PathTracking) -> f64 {
        if self.fault.is_some() {
            return 0.0;
        }
        let shift = &self.shift;
        let for_shift_m_s = match shift.is_over(self.along_m) {
            true => f64::INFINITY,
            false => {
                let width_m = (shift.to_m - shift.from_m).abs();
                shift.length_m
                    * (self.limits.cornering_m_s2 / (LateralShift::PEAK * width_m)).sqrt()
            }
        };
        // Well off its line, or out of lock, it slows until it is back.
        let askew_rad = tracking.heading_rad - libm::atan(shift.at(self.along_m)[1]);
        let error = (tracking.lateral_error_m.abs() - 1.2).max(0.0)
            + 6.0 * (askew_rad.abs() - 0.3).max(0.0);
        let for_error_m_s = match self.steering.is_at_full_lock {
            true => (tracking.speed_m_s - 0.7).clamp(3.0, 4.0 + 8.0 / error),
            false => 4.0 + 8.0 / error,
        };
        let wished_m_s = self.settings.max_speed_m_s.min(car.handling.top_speed_m_s);
        wished_m_s.min(for_shift_m_s.max(2.5)).min(for_error_m_s)
    }

    /// After backing off it goes the same way once more, and then round one side or the other.
    fn try_again(&mut self, car: &DrivenCar, tracking: &PathTracking) {
        let attempts = self.recovery.trouble.map_or(0, |trouble| trouble.attempts);
        let half_width_m = car.outline.half_width_m;
        let [left_m, right_m] = self
            .path
            .sample_at(self.along_m)
            .room_m()
            .map(|room_m| (room_m - half_width_m - 0.3).clamp(0.0, 2.0 * half_width_m + 1.4));
        let (wide_m, narrow_m) = if left_m > right_m {
            (left_m, -right_m)
        } else {
            (-right_m, left_m)
        };
        let to_m = match attempts {
            ..2 => 0.0,
            _ if attempts.is_multiple_of(2) => wide_m,
            _ => narrow_m,
        };
        self.start_shift(car, [tracking.offset_m, 0.0], to_m);
        self.steering = SteeringController::default();
    }

    fn update_recovery(&mut self, car: &DrivenCar, tracking: &PathTracking, dt_s: f64) {
        let Some(trouble) = &mut self.recovery.trouble else {
            return;
        };
        trouble.lasted_s += dt_s;
        let is_past = tracking.along_m > trouble.at_m + 2.0 * car.outline.half_length_m + 4.0;
        let is_in_queue = self.state == DriverState::Waiting
            && trouble.attempts == 0
            && self.leader.is_none_or(|leader| !leader.may_wait_for_us);
        if (self.state == DriverState::Driving && is_past)
            || is_in_queue
            || self.state == DriverState::Arrived
        {
            (self.recovery.trouble, self.events.has_recovered) = (None, true);
            if self.shift.to_m != 0.0 {
                let [offset_m, slope, _] = self.shift.at(self.along_m);
                self.start_shift(car, [offset_m, slope], 0.0);
            }
        } else if (0.0..trouble.lasted_s).contains(&self.settings.reset_delay_s)
            && self.settings.reset_delay_s > 0.0
            && self.fault.is_none()
            && self.settings.max_speed_m_s > 0.0
        {
            // If there is no room for it, it asks again after as long.
            (trouble.lasted_s, self.events.wants_reset) = (0.0, true);
        }
    }

    /// Plans a smooth move from an offset and its slope to `to_m`, as quick as is comfortable.
    fn start_shift(&mut self, car: &DrivenCar, [from_m, from_slope]: [f64; 2], to_m: f64) {
        let spread_m = LateralShift::PEAK * (to_m - from_m).abs();
        let at_speed_m =
            car.motion.speed_m_s() * (spread_m / (0.4 * self.limits.cornering_m_s2)).sqrt();
        // Near full lock its nose swings wide, which is worth it only to get round something.
        let is_tight = to_m != 0.0
            || self
                .leader
                .is_some_and(|leader| leader.gap_m < 3.0 * STANDING_GAP_M);
        let radius_m = car.handling.turning_radius_m() * if is_tight { 1.1 } else { 4.0 };
        let at_lock_m = (spread_m * radius_m).sqrt();
        self.shift = LateralShift {
            start_m: self.along_m,
            length_m: at_speed_m.max(at_lock_m).max(4.0),
            from_m,
            from_slope,
            to_m,
        };
    }
}
