//! A driver, and its tick.

mod feet;
mod glide;
mod hands;
mod lookout;
mod pace;
mod recovery;
mod route;
mod survey;
mod terms;
mod trail;

use backroads_base::WorldPosition;

use crate::{Car, Inputs, Key, Lane, Network, Streets};
use feet::{Demand, Feet, STANDING_M_S};
use glide::Glide;
use hands::{Hands, Stance};
use lookout::{Leader, Lookout};
use pace::{Pace, STANDING_GAP_M};
use recovery::{Manoeuvre, Recovery};
use route::{Halt, Route};
pub use terms::{Action, Activity, Fault, News, Wishes};
use trail::{Swerve, Trail};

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
    pub wishes: Wishes,
    /// Take it after each step.
    pub news: News,
    fault: Option<Fault>,
    activity: Activity,
    /// The wishes and the network's revision that the trail was laid for.
    laid: Option<(Wishes, u64)>,
    /// The road, direction, lane and revision of the last survey. A change calls for another.
    surveyed: Option<(Option<Key>, bool, Lane, u64)>,
    route: Route,
    trail: Trail,
    swerve: Swerve,
    is_changing_lane: bool,
    along_m: f64,
    astray_m: f64,
    last_position_m: WorldPosition,
    until_survey_s: f64,
    /// From 0 to 1, so that drivers who start together survey in different ticks.
    phase: f64,
    felt_grip: f64,
    pace: Pace,
    leader: Option<Leader>,
    hands: Hands,
    feet: Feet,
    recovery: Recovery,
    glide: Option<Glide>,
}

impl Driver {
    /// `seed` decides its turns at junctions.
    pub fn new(seed: u64) -> Self {
        Self {
            wishes: Wishes::default(),
            news: News::default(),
            fault: None,
            activity: Activity::Idle,
            laid: None,
            surveyed: None,
            route: Route::new(seed),
            trail: Trail::default(),
            swerve: Swerve::default(),
            is_changing_lane: false,
            along_m: 0.0,
            astray_m: 0.0,
            last_position_m: WorldPosition::ZERO,
            until_survey_s: 0.0,
            phase: 1.0,
            felt_grip: f64::INFINITY,
            pace: Pace::default(),
            leader: None,
            hands: Hands::default(),
            feet: Feet::default(),
            recovery: Recovery::default(),
            glide: None,
        }
    }

    /// Starts its choices anew.
    pub fn reseed(&mut self, seed: u64) {
        self.route.rng.seed(seed);
        self.phase = self.route.rng.clone().fork().f64();
    }

    /// Forgets where the car was and what it was doing.
    pub fn restart(&mut self) {
        self.trail.restart(0.0, 0.0);
        self.route.turns.clear();
        (self.surveyed, self.fault) = (None, None);
        (self.laid, self.leader, self.glide) = (None, None, None);
        (self.hands, self.feet, self.recovery) = Default::default();
        (self.activity, self.felt_grip) = (Activity::Idle, f64::INFINITY);
    }

    /// Why it has stopped the car, if it has.
    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// What it did in the last tick.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// How far the car is to the left of the line that it should be on.
    pub fn astray_m(&self) -> f64 {
        self.astray_m
    }

    /// The body that it keeps its distance from, and the gap.
    pub fn leader(&self) -> Option<(Key, f64)> {
        self.leader.map(|leader| (leader.key, leader.gap_m))
    }

    /// Whether the car is near enough to its line, and calm enough, to become a puppet.
    pub fn is_settled(&self) -> bool {
        let is_calm = matches!(
            self.activity,
            Activity::Driving | Activity::Waiting | Activity::Arrived
        );
        is_calm && self.recovery.trouble.is_none() && self.astray_m.abs() < 0.5
    }

    /// Where to put the car back: just past the place that it could not get by.
    pub fn reset_point_m(&self, car: &Car) -> WorldPosition {
        match self.recovery.trouble {
            Some(trouble) if trouble.attempts > 0 && !self.trail.is_empty() => {
                let past_m = trouble.at_m + car.build.nose_m() + car.build.hull.half_length_m;
                self.trail.sample_at(past_m).centre_m
            }
            _ if self.trail.is_empty() => car.motion.position_m,
            _ => self.trail.sample_at(self.along_m).centre_m,
        }
    }

    /// The roads that the junction ahead leads to, while the choice is open.
    pub fn choices<'a>(&self, network: &'a Network) -> impl Iterator<Item = Key> + use<'a> {
        self.route.choices(network).map(|choice| choice.1)
    }

    /// The road that it means to leave the next junction by.
    pub fn next_road(&self, network: &Network) -> Option<Key> {
        let turns = &self.route.turns;
        let turn = turns.iter().rev().find(|turn| turn.exit_m > self.along_m)?;
        let arm = network
            .junction(turn.crossing.junction)?
            .arms
            .get(turn.crossing.to)?;
        Some(network.way(arm.way).owner)
    }

    /// Leaves the junction ahead by `road`. Returns whether that is one of [`Self::choices`].
    pub fn choose(&mut self, network: &Network, road: Key) -> bool {
        self.route.choose(network, road)
    }

    /// One tick. It does not allocate.
    pub fn step(&mut self, streets: &mut Streets, car: &Car, dt_s: f64) -> Action {
        if !(car.motion.is_finite() && dt_s > 0.0) {
            return Action::Press(Inputs {
                handbrake: 1.0,
                ..Inputs::default()
            });
        }
        self.survey(streets, car, dt_s);
        if self.trail.is_empty() {
            self.activity = Activity::Idle;
            return match car.is_puppet {
                true => Action::Glide(glide::coast(&car.motion, dt_s), Inputs::default()),
                false => Action::Press(self.feet.press(car, Demand::Hold, dt_s)),
            };
        }
        let stance = Stance::new(car, &self.trail, &self.swerve, self.along_m);
        self.astray_m = stance.astray_m;
        if let Some(leader) = &mut self.leader {
            leader.gap_m += (leader.speed_m_s - stance.speed_m_s) * dt_s;
        }
        if car.is_puppet {
            return self.glide(car, &stance, dt_s);
        }
        let (demand, steering) = self.drive(streets, car, &stance, dt_s);
        self.follow_trouble(car, &stance, dt_s);
        Action::Press(Inputs {
            steering,
            ..self.feet.press(car, demand, dt_s)
        })
    }

    fn glide(&mut self, car: &Car, stance: &Stance, dt_s: f64) -> Action {
        if stance.distance_m > OFF_LINE_M {
            (self.activity, self.glide) = (Activity::Stranded, None);
            return Action::Glide(glide::coast(&car.motion, dt_s), Inputs::default());
        }
        let speed_m_s = self
            .glide
            .as_ref()
            .map_or(stance.speed_m_s, |glide| glide.speed_m_s);
        let on_line = Stance {
            speed_m_s,
            astray_m: 0.0,
            heading_rad: 0.0,
            ..*stance
        };
        let demand = self.demand(car, &on_line);
        let wanted_m_s2 = match demand {
            Demand::Forwards(wanted_m_s2) => wanted_m_s2,
            _ => -self.pace.braking_m_s2,
        };
        let line = (&self.trail, &self.swerve);
        let motion = match &mut self.glide {
            Some(glide) => {
                let motion = glide.step(car, line, wanted_m_s2, dt_s);
                self.along_m = glide.along_m;
                motion
            }
            // The simulation, or a teleport, has given it its pose for this tick.
            None => {
                self.glide = Some(Glide::new(car.motion, &car.build, line, self.along_m));
                car.motion
            }
        };
        (self.hands, self.feet, self.recovery) = Default::default();
        let curvature_per_m = stance.frame.curvature_per_m + self.swerve.at(self.along_m)[2];
        let steering = car
            .build
            .input_for(curvature_per_m, speed_m_s)
            .clamp(-1.0, 1.0);
        Action::Glide(
            motion,
            Inputs {
                steering,
                ..self.feet.mime(car, demand)
            },
        )
    }

    fn drive(&mut self, streets: &Streets, car: &Car, stance: &Stance, dt_s: f64) -> (Demand, f64) {
        let was_in_trouble = self.recovery.trouble.is_some();
        let is_overturned = car.motion.up().dot(stance.frame.up()) < 0.4;
        let has_fallen = (car.pivot_m() - stance.frame.position_m).dot(stance.frame.up())
            < -3.0 - 0.7 * stance.offset_m.abs();
        let is_wanted = self.fault.is_none() && self.wishes.max_speed_m_s > 0.0;
        if is_overturned || has_fallen || stance.distance_m > LOST_M {
            if is_wanted {
                self.recovery.begin_trouble(stance.along_m);
                self.news.is_stuck |= !was_in_trouble;
            }
            (self.activity, self.recovery.manoeuvre) = (Activity::Stranded, None);
            return (Demand::Hold, 0.0);
        }
        self.recovery.manoeuvre.take_if(|_| !is_wanted);
        if let Some(manoeuvre) = self.recovery.manoeuvre {
            let lookout = Lookout::new(car, streets, &self.trail, self.along_m);
            if let Some(controls) = self.recovery.carry_on(&lookout, stance, dt_s) {
                self.activity = match manoeuvre {
                    Manoeuvre::Backing(_) => Activity::Reversing,
                    Manoeuvre::Turning(..) => Activity::Turning,
                };
                return controls;
            }
            self.try_again(car, stance);
        }
        let demand = self.demand(car, stance);
        if is_wanted {
            let is_in_standoff = self.leader.is_some_and(|leader| {
                leader.may_wait_for_us
                    && leader.gap_m < 2.0 * STANDING_GAP_M
                    && leader.speed_m_s.abs() < 0.1
            });
            let is_trying = matches!(demand, Demand::Forwards(wanted_m_s2) if wanted_m_s2 > 0.3 * self.pace.pulling_m_s2);
            let lookout = Lookout::new(car, streets, &self.trail, self.along_m);
            self.recovery
                .watch(&lookout, stance, is_trying || is_in_standoff, dt_s);
            self.news.is_stuck |= !was_in_trouble && self.recovery.trouble.is_some();
        }
        let line = (&self.trail, &self.swerve);
        (
            demand,
            self.hands
                .steer(car, line, stance, self.pace.limit_m_s2, dt_s),
        )
    }

    /// What the lane, its end and the car ahead call for.
    fn demand(&mut self, car: &Car, stance: &Stance) -> Demand {
        let (pace, speed_m_s) = (&self.pace, stance.speed_m_s);
        let most_m_s = self.most_speed_m_s(car, stance);
        let spare = pace.spare_share(speed_m_s * speed_m_s * stance.frame.curvature_per_m);
        let to_stop_m = self.route.halt_m - self.along_m - car.build.nose_m() - STOP_LINE_M;
        let for_road_m_s2 = pace
            .for_bends(&self.trail, self.along_m, speed_m_s, most_m_s)
            .clamp(-0.9 * pace.limit_m_s2 * spare, pace.pulling_m_s2 * spare)
            .min(pace.for_stop(to_stop_m, speed_m_s, stance.frame.forward.y));
        let for_leader_m_s2 = self.leader.map_or(f64::INFINITY, |leader| {
            pace.for_leader(&leader, speed_m_s, self.wishes.headway_s)
        });
        let wanted_m_s2 = for_road_m_s2
            .min(for_leader_m_s2)
            .max(-1.5 * pace.limit_m_s2);

        // Having stopped, it waits for a clear reason to go, or it would creep.
        let was_standing = matches!(self.activity, Activity::Waiting | Activity::Arrived);
        let go_m_s2 = if was_standing {
            0.25 * pace.pulling_m_s2
        } else {
            0.0
        };
        let is_held = for_leader_m_s2 < go_m_s2 || most_m_s <= 0.0;
        let is_at_line = to_stop_m < if was_standing { 1.5 } else { 0.4 };
        let stands = speed_m_s.abs() < STANDING_M_S && (is_held || is_at_line);
        let activity = match stands {
            _ if self.fault.is_some() => Activity::Idle,
            false => Activity::Driving,
            true if is_at_line && self.route.halt == Halt::RoadEnd => Activity::Arrived,
            true => Activity::Waiting,
        };
        self.news.has_arrived |= activity == Activity::Arrived && self.activity != activity;
        self.activity = activity;
        if stands {
            Demand::Hold
        } else {
            Demand::Forwards(wanted_m_s2)
        }
    }

    fn most_speed_m_s(&self, car: &Car, stance: &Stance) -> f64 {
        if self.fault.is_some() {
            return 0.0;
        }
        let swerve = &self.swerve;
        let for_swerve_m_s = match swerve.is_over(self.along_m) {
            true => f64::INFINITY,
            false => {
                let width_m = (swerve.to_m - swerve.from_m).abs();
                swerve.length_m * (self.pace.cornering_m_s2 / (Swerve::PEAK * width_m)).sqrt()
            }
        };
        // Well off its line, or out of lock, it slows until it is back.
        let askew_rad = stance.heading_rad - libm::atan(swerve.at(self.along_m)[1]);
        let error = (stance.astray_m.abs() - 1.2).max(0.0) + 6.0 * (askew_rad.abs() - 0.3).max(0.0);
        let for_error_m_s = match self.hands.is_at_lock {
            true => (stance.speed_m_s - 0.7).clamp(3.0, 4.0 + 8.0 / error),
            false => 4.0 + 8.0 / error,
        };
        let wished_m_s = self.wishes.max_speed_m_s.min(car.build.top_speed_m_s);
        wished_m_s.min(for_swerve_m_s.max(2.5)).min(for_error_m_s)
    }

    /// After backing off it goes the same way once more, and then round one side or the other.
    fn try_again(&mut self, car: &Car, stance: &Stance) {
        let attempts = self.recovery.trouble.map_or(0, |trouble| trouble.attempts);
        let half_width_m = car.build.hull.half_width_m;
        let [left_m, right_m] = self
            .trail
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
        self.start_swerve(car, [stance.offset_m, 0.0], to_m);
        self.hands = Hands::default();
    }

    fn follow_trouble(&mut self, car: &Car, stance: &Stance, dt_s: f64) {
        let Some(trouble) = &mut self.recovery.trouble else {
            return;
        };
        trouble.lasted_s += dt_s;
        let is_past = stance.along_m > trouble.at_m + 2.0 * car.build.hull.half_length_m + 4.0;
        let is_in_queue = self.activity == Activity::Waiting
            && trouble.attempts == 0
            && self.leader.is_none_or(|leader| !leader.may_wait_for_us);
        if (self.activity == Activity::Driving && is_past)
            || is_in_queue
            || self.activity == Activity::Arrived
        {
            (self.recovery.trouble, self.news.has_recovered) = (None, true);
            if self.swerve.to_m != 0.0 {
                let [offset_m, slope, _] = self.swerve.at(self.along_m);
                self.start_swerve(car, [offset_m, slope], 0.0);
            }
        } else if (0.0..trouble.lasted_s).contains(&self.wishes.reset_delay_s)
            && self.wishes.reset_delay_s > 0.0
            && self.fault.is_none()
            && self.wishes.max_speed_m_s > 0.0
        {
            // If there is no room for it, it asks again after as long.
            (trouble.lasted_s, self.news.wants_reset) = (0.0, true);
        }
    }

    /// Plans a smooth move from an offset and its slope to `to_m`, as quick as is comfortable.
    fn start_swerve(&mut self, car: &Car, [from_m, from_slope]: [f64; 2], to_m: f64) {
        let spread_m = Swerve::PEAK * (to_m - from_m).abs();
        let at_speed_m =
            car.motion.speed_m_s() * (spread_m / (0.4 * self.pace.cornering_m_s2)).sqrt();
        // Near full lock its nose swings wide, which is worth it only to get round something.
        let is_tight = to_m != 0.0
            || self
                .leader
                .is_some_and(|leader| leader.gap_m < 3.0 * STANDING_GAP_M);
        let radius_m = car.build.turning_radius_m() * if is_tight { 1.1 } else { 4.0 };
        let at_lock_m = (spread_m * radius_m).sqrt();
        self.swerve = Swerve {
            start_m: self.along_m,
            length_m: at_speed_m.max(at_lock_m).max(4.0),
            from_m,
            from_slope,
            to_m,
        };
    }
}
