//! Keeps a pool of cars on the roads round a target.
//!
//! The caller makes the cars, and names each by a handle of its own. Ten times a second a round
//! says which to place, remove or turn into puppets. Unlike a driver's step, a round allocates.

mod interface;
mod pooled_car;
mod visibility;

use backroads_base::{RigidMotion, WorldPosition};
use fastrand::Rng;
use glam::DVec3;

use crate::{BodyOutline, EntityId, Obstacle, SpawnArea, SpawnPoint, TrafficWorld};
pub use interface::{CarPlacement, CarStatus, DrivingStyle, SpawnOrder, SpawnSettings};
use pooled_car::{PATIENCE_S, PooledCar, RoundContext};
pub use visibility::{ViewFrustum, Visibility};

const ROUND_S: f64 = 0.1;
/// A target that moves this far in one tick has jumped.
const JUMP_M: f64 = 100.0;
/// The places that are drawn for a car in one round, and the cars that one round tries to place.
const DRAWS: usize = 32;
const TRIED_PER_ROUND: usize = 4;

/// The target, as one round finds it.
#[derive(Clone, Copy, Debug)]
pub struct SpawnRound {
    /// Whether the view has just cut to here, so that nothing can be seen to appear.
    pub is_cut: bool,
    target_m: WorldPosition,
    target_velocity_m_s: DVec3,
    elapsed_s: f64,
}

/// Decides where and when the cars of one pool appear, and which are simulated.
#[derive(Debug)]
pub struct Spawner<H> {
    /// Change them at any time.
    pub settings: SpawnSettings,
    /// It is read when the first number is drawn.
    pub seed: u64,
    rng: Option<Rng>,
    cars: Vec<PooledCar<H>>,
    /// The settings that the drivers' styles are from.
    styled_for: SpawnSettings,
    area: SpawnArea,
    /// The car whose turn it is to be placed.
    next: usize,
    /// Where the target was in the last tick.
    target_m: Option<WorldPosition>,
    is_cut: bool,
    since_round_s: f64,
}

impl<H> Default for Spawner<H> {
    fn default() -> Self {
        Self {
            settings: SpawnSettings::default(),
            seed: 0,
            rng: None,
            cars: Vec::new(),
            styled_for: SpawnSettings::default(),
            area: SpawnArea::default(),
            next: 0,
            target_m: None,
            is_cut: false,
            since_round_s: 0.0,
        }
    }
}

impl<H: Clone> Spawner<H> {
    /// For the caller's own choices, so that one seed decides all.
    pub fn rng(&mut self) -> &mut Rng {
        self.rng.get_or_insert_with(|| Rng::with_seed(self.seed))
    }

    /// Has the next tick count as a cut.
    pub fn forget_target(&mut self) {
        self.target_m = None;
    }

    /// Lets a tick pass. Returns a round if one is due, or `is_urgent`.
    pub fn advance(
        &mut self,
        target_m: WorldPosition,
        dt_s: f64,
        is_urgent: bool,
    ) -> Option<SpawnRound> {
        let moved_m = (self.target_m.replace(target_m)).map(|last_m| target_m - last_m);
        let moved_m = moved_m.filter(|moved_m| moved_m.length() < JUMP_M);
        self.is_cut |= moved_m.is_none();
        self.since_round_s += dt_s;
        (self.since_round_s >= ROUND_S || moved_m.is_none() || is_urgent).then(|| SpawnRound {
            is_cut: self.is_cut,
            target_m,
            target_velocity_m_s: moved_m.unwrap_or_default() / dt_s,
            elapsed_s: std::mem::take(&mut self.since_round_s),
        })
    }

    /// Every car, on the road or not.
    pub fn handles(&self) -> impl Iterator<Item = &H> {
        self.cars.iter().map(|car| &car.handle)
    }

    /// How many cars to make in this round, on the way to `count`: all at a cut, where a pause is
    /// not noticed, and otherwise one.
    pub fn cars_to_make(&self, count: usize) -> usize {
        let missing = count.saturating_sub(self.cars.len());
        if self.is_cut { missing } else { missing.min(1) }
    }

    /// Takes a new car, which waits off the road for a round to place it.
    pub fn add(&mut self, handle: H, id: EntityId, outline: BodyOutline) {
        let speed_share = self.rng().f64();
        self.cars.push(PooledCar {
            handle,
            id,
            outline,
            speed_share,
            home: None,
            idle_s: 0.0,
        });
    }

    /// Forgets each car that `keep` refuses, which is told whether the car is on the road.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut H, bool) -> bool) {
        (self.cars).retain_mut(|car| keep(&mut car.handle, car.home.is_some()));
    }

    /// Gives up all but `count` cars: first those that are not on the road, and then the furthest.
    pub fn trim(&mut self, count: usize, distance_m: impl Fn(&H) -> f64) -> Vec<H> {
        if self.cars.len() <= count {
            return Vec::new();
        }
        let rank = |car: &PooledCar<H>| car.home.map_or(f64::INFINITY, |_| distance_m(&car.handle));
        self.cars.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        self.cars.drain(count..).map(|car| car.handle).collect()
    }

    /// Whether a car has found no room for a while.
    pub fn lacks_room(&self) -> bool {
        (self.cars.iter()).any(|car| car.home.is_none() && car.idle_s > 2.0 * PATIENCE_S)
    }

    /// Plays a round on `road` and all that it leads to, and returns what must be done, in order.
    /// `status` reads a car that is on the road. `first_clear` finds the first of some places where
    /// a car touches no scenery.
    pub fn run_round(
        &mut self,
        round: &SpawnRound,
        (world, road): (&mut TrafficWorld, EntityId),
        visibility: &Visibility,
        status: impl Fn(&H) -> CarStatus,
        first_clear: impl Fn(&H, &BodyOutline, &[RigidMotion]) -> Option<usize>,
    ) -> Vec<(H, SpawnOrder)> {
        let settings = self.settings;
        let context = RoundContext {
            settings,
            round,
            road,
            visibility,
        };
        let has_new_settings = std::mem::replace(&mut self.styled_for, settings) != settings;
        let (mut orders, mut due) = (Vec::new(), Vec::new());
        // How many go forwards, and how many in reverse.
        let mut counts = [0.0; 2];
        for (index, car) in self.cars.iter_mut().enumerate() {
            let status = car.home.map(|_| status(&car.handle));
            let Some(status) = status.filter(|status| car.may_stay(&context, status)) else {
                car.idle_s += round.elapsed_s;
                due.push(index);
                continue;
            };
            counts[usize::from(status.is_reversed)] += 1.0;
            if has_new_settings {
                orders.push((
                    car.handle.clone(),
                    SpawnOrder::Restyle(car.style(&settings)),
                ));
            }
            if pooled_car::is_puppet(&context, &status) != status.is_puppet {
                orders.push((car.handle.clone(), SpawnOrder::SetPuppet(!status.is_puppet)));
            }
        }

        if !due.is_empty() {
            let ways = world.network.reachable_from(road);
            (self.area).gather(&world.network, &ways, round.target_m, settings.radius_m);
        }
        let waited = due.partition_point(|&index| index < self.next);
        due.rotate_left(waited);
        for (turn, index) in due.into_iter().enumerate() {
            let mut found = None;
            if round.is_cut || self.cars[index].home.is_some() || turn < TRIED_PER_ROUND {
                self.next = index + 1;
                let wanted = settings.reverse_share * (counts[0] + counts[1] + 1.0);
                let (points, motions) =
                    self.candidates(index, &context, world, counts[1] + 0.5 < wanted);
                let car = &self.cars[index];
                found = first_clear(&car.handle, &car.outline, &motions)
                    .map(|it| (points[it], motions[it]));
            }
            let car = &mut self.cars[index];
            let was_placed = std::mem::replace(&mut car.home, found.map(|_| road)).is_some();
            let order = match found {
                Some((point, motion)) => {
                    counts[usize::from(point.place.is_reversed)] += 1.0;
                    (world.obstacles).put(Obstacle::new(car.id, &car.outline, &motion));
                    let distance_m = context.distance_m(motion.position_m);
                    SpawnOrder::Place(CarPlacement {
                        point,
                        motion,
                        style: car.style(&settings),
                        is_puppet: settings.far_m > 0.0 && distance_m > settings.far_m,
                        is_new: !was_placed,
                    })
                }
                None if was_placed => SpawnOrder::Remove,
                None => continue,
            };
            car.idle_s = 0.0;
            orders.push((car.handle.clone(), order));
        }

        // After a jump the road may take a moment to come.
        let is_waiting = |car: &PooledCar<H>| car.home.is_none() && car.idle_s < PATIENCE_S;
        self.is_cut &= !self.cars.is_empty() && self.cars.iter().all(is_waiting);
        orders
    }

    /// Free places for one car, the best first.
    fn candidates(
        &mut self,
        index: usize,
        context: &RoundContext,
        world: &TrafficWorld,
        is_reversed: bool,
    ) -> (Vec<SpawnPoint>, Vec<RigidMotion>) {
        let (car, network) = (&self.cars[index], &world.network);
        let style = car.style(&self.settings);
        let rng = self.rng.get_or_insert_with(|| Rng::with_seed(self.seed));
        let scored = (0..DRAWS).filter_map(|_| {
            let point = self
                .area
                .draw(network, rng, is_reversed, style.keeps_left)?;
            let speed_m_s = point.safe_speed_m_s(network, style.max_speed_m_s);
            let motion = point.motion(network, &car.outline, speed_m_s);
            let score = car.score(context, &motion)?;
            let is_free = point.is_free(world, car.id, &car.outline, speed_m_s);
            is_free.then_some((score, (point, motion)))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, candidate)| candidate).unzip()
    }
}
