//! Plans the path from road to road, and chooses and reserves the way across each junction.

use backroads_base::WorldPosition;
use fastrand::Rng;

use super::planned_path::{BEHIND_M, PathSource, PlannedPath, SPACING_M};
use crate::world::{JunctionMovement, Reservations, WayLink};
use crate::{EntityId, Lane, RoadGraph, WayPosition};

/// Where one road's lane does not meet the next one's, the step is spread over this much.
const MERGING_M: f64 = 24.0;

/// A junction on the route.
#[derive(Clone, Copy, Debug)]
pub struct PlannedTurn {
    pub movement: JunctionMovement,
    pub is_granted: bool,
    /// Where the path leaves the junction. Infinite until it is planned that far.
    pub exit_m: f64,
}

/// What keeps the path from going on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathEnd {
    /// Nothing: the driver looks no further.
    Horizon,
    RoadEnd,
    /// The last of the turns is not granted yet.
    Junction,
}

#[derive(Debug)]
pub struct RoutePlanner {
    /// Where the next sample goes.
    cursor: WayPosition,
    lane: Lane,
    arms: Option<[usize; 2]>,
    /// The step between two roads' lanes, and how much of [`MERGING_M`] is left.
    merge_m: [f64; 2],
    pub turns: Vec<PlannedTurn>,
    pub end: PathEnd,
    /// How far along the path that is.
    pub end_m: f64,
    /// Whether a turn has been chosen that the driver's owner has not heard of.
    pub has_new_turn: bool,
    pub turn_chance: f64,
    pub rng: Rng,
}

impl RoutePlanner {
    pub fn new(seed: u64) -> Self {
        Self {
            cursor: WayPosition::default(),
            lane: Lane::default(),
            arms: None,
            merge_m: [0.0; 2],
            turns: Vec::with_capacity(Reservations::PER_CAR),
            end: PathEnd::Horizon,
            end_m: 0.0,
            has_new_turn: false,
            turn_chance: 0.0,
            rng: Rng::with_seed(seed),
        }
    }

    /// Starts anew a little behind `place`, and returns by how much.
    pub fn start_behind(&mut self, network: &RoadGraph, place: WayPosition, lane: Lane) -> f64 {
        let back = WayPosition {
            is_reversed: !place.is_reversed,
            ..place
        };
        let behind_m = network.left_m(back).clamp(0.0, BEHIND_M);
        self.turns.clear();
        (self.cursor, self.lane, self.arms) = (place.advanced(-behind_m), lane, None);
        self.merge_m = [0.0; 2];
        behind_m
    }

    /// Starts again from a sample of an earlier path, if its road is still near, with the same
    /// turns.
    pub fn resume(
        &mut self,
        network: &RoadGraph,
        source: PathSource,
        centre_m: WorldPosition,
    ) -> bool {
        let found = match source.arms {
            None => network.nearest(Some(source.owner), centre_m),
            Some([from, to]) => network.junction(source.owner).and_then(|junction| {
                network.nearest_among(junction.connector(from, to).into_iter(), centre_m)
            }),
        };
        let Some((place, _)) = found.filter(|(_, off_m)| *off_m < 2.0 * BEHIND_M) else {
            return false;
        };
        self.cursor = WayPosition {
            is_reversed: source.is_reversed,
            ..place
        };
        (self.lane, self.arms, self.merge_m) = (source.lane, source.arms, [0.0; 2]);
        self.turns.retain(|turn| {
            let JunctionMovement { from, to, .. } = turn.movement;
            let junction = network.junction(turn.movement.junction);
            junction.is_some_and(|junction| junction.connector(from, to).is_some())
        });
        true
    }

    /// Extends `path` as far as `until_m`, or as far as the driver may go.
    pub fn extend(&mut self, network: &RoadGraph, path: &mut PlannedPath, until_m: f64) {
        self.end = PathEnd::Horizon;
        // Ways that are shorter than the spacing add no sample, and may form a loop.
        for _ in 0..2048 {
            let left_m = network.left_m(self.cursor);
            if path.is_full() || path.end_m() >= until_m {
                break;
            } else if left_m >= 0.0 {
                self.add_sample(network, path);
            } else if let Err(end) = self.pass_end(network, path.end_m(), -left_m) {
                (self.end, self.end_m) = (end, path.end_m() + SPACING_M + left_m);
                return;
            }
        }
        self.end_m = path.end_m();
    }

    /// The roads that the junction ahead leads to, while the choice is open.
    pub fn choices<'a>(
        &self,
        network: &'a RoadGraph,
    ) -> impl Iterator<Item = (usize, EntityId)> + use<'a> {
        let open = self.turns.last().filter(|turn| !turn.is_granted);
        let open = open.and_then(|turn| {
            Some((
                network.junction(turn.movement.junction)?,
                turn.movement.from,
            ))
        });
        open.into_iter().flat_map(move |(junction, from)| {
            let arms = junction.arms.iter().enumerate();
            arms.filter(move |(to, _)| junction.connector(from, *to).is_some())
                .map(|(to, place)| (to, network.way(place.way).owner))
        })
    }

    /// Takes one of [`Self::choices`], and returns whether `road` is one.
    pub fn choose(&mut self, network: &RoadGraph, road: EntityId) -> bool {
        let choice = self.choices(network).find(|choice| choice.1 == road);
        let (Some((to, _)), Some(turn)) = (choice, self.turns.last_mut()) else {
            return false;
        };
        turn.movement = movement(network, turn.movement.junction, turn.movement.from, to);
        true
    }

    fn add_sample(&mut self, network: &RoadGraph, path: &mut PlannedPath) {
        let (way, centre_line) = (
            network.way(self.cursor.way),
            network.centre_line(self.cursor),
        );
        let source = PathSource {
            owner: way.owner,
            is_reversed: self.cursor.is_reversed,
            arms: self.arms,
            lane: self.lane,
            attributes: way.attributes,
        };
        let [step_m, left_m] = self.merge_m;
        let share = left_m / MERGING_M;
        let merging_m = step_m * share * share * (3.0 - 2.0 * share);
        path.push(
            &centre_line,
            self.lane.offset_m(&way.attributes, centre_line.width_m) + merging_m,
            source,
        );
        self.merge_m[1] = (left_m - SPACING_M).max(0.0);
        self.cursor = self.cursor.advanced(SPACING_M);
    }

    fn pass_end(&mut self, network: &RoadGraph, along_m: f64, past_m: f64) -> Result<(), PathEnd> {
        let owner = network.way(self.cursor.way).owner;
        let (next, arms) = match network.link_ahead(self.cursor) {
            WayLink::End => return Err(PathEnd::RoadEnd),
            WayLink::Onward(next) => (next, None),
            WayLink::Junction { junction, arm } => {
                let to = self.granted_arm(network, junction, arm, along_m)?;
                let way = network.junctions[junction].connector(arm, to);
                let next = WayPosition {
                    way: way.ok_or(PathEnd::RoadEnd)?,
                    ..WayPosition::default()
                };
                (next, Some([arm, to]))
            }
        };
        if network.is_connector(self.cursor.way) {
            let mut turns = self.turns.iter_mut();
            let is_it = |turn: &&mut PlannedTurn| {
                turn.movement.junction == owner && turn.exit_m > along_m - BEHIND_M
            };
            turns
                .find(is_it)
                .into_iter()
                .for_each(|turn| turn.exit_m = along_m + SPACING_M);
        }
        let offset_m = |place: WayPosition, lane: Lane| {
            lane.offset_m(
                &network.way(place.way).attributes,
                network.centre_line(place).width_m,
            )
        };
        let lane = self.lane.within(&network.way(next.way).attributes);
        let step_m = offset_m(self.cursor, self.lane) - offset_m(next, lane);
        if step_m.abs() > 0.01 {
            self.merge_m = [step_m, MERGING_M];
        }
        (self.cursor, self.lane, self.arms) = (next.advanced(past_m), lane, arms);
        Ok(())
    }

    /// The arm to leave a junction by. The first call for each visit chooses it.
    fn granted_arm(
        &mut self,
        network: &RoadGraph,
        junction: usize,
        from: usize,
        along_m: f64,
    ) -> Result<usize, PathEnd> {
        let junction = &network.junctions[junction];
        let is_it =
            |turn: &&PlannedTurn| turn.movement.junction == junction.id && turn.exit_m > along_m;
        if let Some(turn) = self.turns.iter().find(is_it) {
            return turn
                .is_granted
                .then_some(turn.movement.to)
                .ok_or(PathEnd::Junction);
        }
        // A loop may lead back to a junction that the car has yet to leave.
        let is_held = |turn: &PlannedTurn| turn.movement.junction == junction.id;
        if self.turns.len() == Reservations::PER_CAR || self.turns.iter().any(is_held) {
            return Err(PathEnd::Horizon);
        }
        let owner = |arm: usize| network.way(junction.arms[arm].way).owner;
        let exits = (0..junction.arms.len()).filter(|&to| {
            junction.connector(from, to).is_some() && network.is_allowed(junction.arms[to])
        });
        let onward = exits.clone().find(|&to| owner(to) == owner(from));
        let mut others = exits.filter(|&to| Some(to) != onward);
        let drawn = self.rng.usize(..others.clone().count().max(1));
        let other = others.nth(drawn);
        let turns_off = self.rng.f64() < self.turn_chance;
        let to = if turns_off {
            other.or(onward)
        } else {
            onward.or(other)
        }
        .ok_or(PathEnd::RoadEnd)?;
        self.turns.push(PlannedTurn {
            movement: movement(network, junction.id, from, to),
            is_granted: false,
            exit_m: f64::INFINITY,
        });
        self.has_new_turn = true;
        Err(PathEnd::Junction)
    }
}

fn movement(network: &RoadGraph, junction: EntityId, from: usize, to: usize) -> JunctionMovement {
    let is_passable = network.junction(junction).is_some_and(|junction| {
        let arms = [from, to].map(|arm| junction.arms[arm]);
        let [one, other] = arms.map(|place| network.centre_line(place).forward);
        one.dot(other) < -0.9
            && arms
                .iter()
                .all(|arm| network.way(arm.way).attributes.lane_count > 1)
    });
    JunctionMovement {
        junction,
        from,
        to,
        is_passable,
        has_priority: network
            .junction(junction)
            .is_some_and(|junction| junction.priorities[from]),
    }
}
