//! The search: routes grow by arcs, at any heading, and the best at each stage grow further.
//!
//! Tips are sorted into bands by the map's cost to the goal, and only compete within a band.
//! So a hairpin, costly as it is, goes on wherever nothing cheaper gets as far. Each band gets a
//! few expansions in turn, which makes the work linear in the route's length. What is left in a
//! band stays there, and at a dead end the search goes back to it, further each time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::arc::{self, ArcChain, CircularArc, PlanPose};
use super::cost_map::{self, CostMap};
use super::cost_model::CostModel;
use super::height_cache::HeightCache;
use super::progress::WorkBudget;
use super::sampled_arc::{self, SampledArc};
use super::search_tree::{PastChord, RouteTip, SearchTree};

/// The curvatures tried, as shares of the tightest. The gentle ones hold a grade on a hillside.
const TURNS: [f64; 11] = [
    0.0, 0.035, -0.035, 0.11, -0.11, 0.26, -0.26, 0.55, -0.55, 1.0, -1.0,
];
const MAX_TURN_RAD: f64 = 2.1;
const START_HEADINGS: usize = 32;
/// Expansions in one visit to a band, at an effort of 1.
const BEAM_WIDTH: f64 = 40.0;
/// Units of work without getting any nearer before the search gives up, at an effort of 1.
const STALL_LIMIT: f64 = 600_000.0;
/// The bands over which a rise in the estimate of the whole cost is watched for.
const WATCHED_BANDS: usize = 10;
/// Backtracks at one place, at an effort of 1.
const BACKTRACKS: f64 = 4.0;
/// The rise in the estimate, in bands, that earns each of them.
const BACKTRACK_RISE: f64 = 3.0;
const MAX_BANDS: f64 = 20_000.0;
/// These two bound the memory used.
const MAX_NODES: usize = 1_000_000;
const MAX_SAMPLES: usize = 16_000_000;
/// The share of an attempt's progress at which the search ends.
pub const PROGRESS_SHARE: f64 = 0.9;

/// The last bends of a whole route.
struct GoalConnection {
    node: usize,
    bends: [CircularArc; 4],
    cost_m: f64,
}

#[derive(Clone)]
struct CostBand {
    /// An entry names a node, and an arc to take from it.
    open: BinaryHeap<Reverse<u64>>,
    /// The least estimate of a whole route's cost, among the nodes grown here.
    best_m: f64,
    /// How often a sharp rise in that has sent the search back from here.
    backtracks: u32,
}

pub struct BeamSearch<'a, 'land> {
    ground: &'a mut HeightCache<'land>,
    costs: &'a CostModel,
    cost_map: &'a CostMap,
    sampled_arcs: Vec<SampledArc>,
    tree: SearchTree,
    /// From the goal outward.
    bands: Vec<CostBand>,
    band_m: f64,
    visited: FxHashMap<u64, f32>,
    chords: Vec<PastChord>,
    arrival: Option<GoalConnection>,
    /// The least cost to the goal that a node has had, and where.
    nearest: (f64, DVec2),
    beam_width: usize,
    stall_limit: usize,
    /// Work done and not yet counted.
    units: usize,
    /// The heights that the ground held at the last count.
    samples: usize,
}

impl<'a, 'land> BeamSearch<'a, 'land> {
    pub fn new(
        ground: &'a mut HeightCache<'land>,
        costs: &'a CostModel,
        cost_map: &'a CostMap,
        dead_ends: u32,
    ) -> Self {
        let tightest_per_m = (1.0 / costs.search_radius_m()).min(MAX_TURN_RAD / costs.step_m);
        let bends = TURNS.map(|share| CircularArc {
            curvature_per_m: share * tightest_per_m,
            length_m: costs.step_m,
        });
        let whole_m = cost_map.at(DVec2::ZERO).map_or(0.0, |(cost_m, _)| cost_m);
        let band_m = (1.5 * costs.step_m).max(whole_m / MAX_BANDS);
        // A search that has reached the goal before, and only has a place to avoid, needs less.
        let is_second_pass = dead_ends == 0 && costs.caution > 0.0;
        let effort =
            costs.effort * f64::from(1 + dead_ends) * if is_second_pass { 0.5 } else { 1.0 };
        Self {
            sampled_arcs: bends.map(|bend| SampledArc::new(bend, costs)).into(),
            tree: SearchTree::default(),
            bands: vec![
                CostBand {
                    open: BinaryHeap::new(),
                    best_m: f64::INFINITY,
                    backtracks: 0
                };
                (whole_m / band_m) as usize + 1
            ],
            band_m,
            visited: FxHashMap::default(),
            chords: Vec::new(),
            arrival: None,
            nearest: (f64::INFINITY, DVec2::ZERO),
            beam_width: (BEAM_WIDTH * effort) as usize,
            stall_limit: (STALL_LIMIT * effort) as usize,
            units: 0,
            samples: ground.sample_count(),
            ground,
            costs,
            cost_map,
        }
    }

    /// Gives the best route found, or else the place nearest to the goal that one got to.
    pub async fn run(mut self, budget: &mut WorkBudget<'_>) -> Result<ArcChain, DVec2> {
        self.plant(budget).await;
        let last = self.bands.len() - 1;
        let (mut first, mut front, mut setbacks, mut deadline) = (last, last + 1, 0u32, 0);
        loop {
            let (mut is_spent, mut retreat) = (true, None);
            for band in (0..=first).rev() {
                if self.bands[band].open.is_empty() {
                    continue;
                }
                is_spent = false;
                if band < front {
                    (front, setbacks) = (band, 0);
                    deadline = budget.spent + self.stall_limit;
                    let share = 1.0 - band as f64 / (last + 1) as f64;
                    let before = cost_map::PROGRESS_SHARE;
                    budget.report(before + (PROGRESS_SHARE - before) * share);
                }
                self.visit(band, budget).await;
                if self.tree.nodes.len() > MAX_NODES || self.ground.sample_count() > MAX_SAMPLES {
                    (deadline, is_spent) = (0, true);
                    break;
                }
                if band == front && band > 0 {
                    retreat = self.second_thought(band, self.bands[band].best_m);
                    if retreat.is_some() {
                        break;
                    }
                }
            }
            let arrival_m = self.arrival.as_ref().map(|arrival| arrival.cost_m);
            let retreat = retreat.or_else(|| self.second_thought(0, arrival_m?));
            if let Some(bands) = retreat.filter(|_| deadline > 0) {
                first = last.min(front + bands);
                deadline = budget.spent + self.stall_limit;
                continue;
            } else if let Some(arrival) = &self.arrival {
                let (start, mut bends) = self.tree.route_to(arrival.node);
                bends.extend(arrival.bends);
                return Ok(ArcChain { start, bends });
            } else if (is_spent && first == last) || budget.spent > deadline {
                return Err(self.nearest.1);
            }
            // 4, 8, 4, 16, 4, 8, 4, 32: each depth of retreat gets an equal share of the work.
            setbacks += 1;
            first = last.min(front + (4 << setbacks.trailing_zeros()));
            budget.spend(1 + first / 64).await;
        }
    }

    /// How many bands to go back, if routes have lately become far costlier than the map said.
    /// Then the few that got this far did so by brute force, and a better way may lie behind.
    fn second_thought(&mut self, band: usize, estimate_m: f64) -> Option<usize> {
        let earlier_m = self.bands[band..]
            .iter()
            .take(WATCHED_BANDS)
            .map(|band| band.best_m);
        let rise_m = estimate_m - earlier_m.fold(estimate_m, f64::min);
        let thoughts = &mut self.bands[band - band % WATCHED_BANDS].backtracks;
        let deserved =
            (rise_m / (BACKTRACK_RISE * self.band_m)).min(BACKTRACKS * self.costs.effort);
        (estimate_m.is_finite() && *thoughts < deserved as u32).then(|| {
            *thoughts += 1;
            WATCHED_BANDS << thoughts.trailing_zeros()
        })
    }

    /// Starts a route, with its straight lead, at each heading allowed.
    async fn plant(&mut self, budget: &mut WorkBudget<'_>) {
        let start = self.costs.ends[0];
        let all_round = (0..START_HEADINGS)
            .map(|index| DVec2::from_angle(TAU * index as f64 / START_HEADINGS as f64))
            .chain([self.costs.ends[1].position_m.normalize()]);
        let headings = start.heading.map_or(all_round.collect(), |one| vec![one]);
        let lead = SampledArc::new(CircularArc::straight(self.costs.lead_m()), self.costs);
        for heading in headings {
            let root = RouteTip {
                pose: PlanPose {
                    position_m: DVec2::ZERO,
                    heading,
                },
                curvature_per_m: 0.0,
                length_m: 0.0,
                cost_m: 0.0,
                height_m: start.height_m,
                reach_m: [start.height_m; 2],
                wet_m: 0.0,
            };
            if let Some((tip, _)) = lead.take(root, self.ground, self.costs, |_| true) {
                let parent = self.tree.add(None, root, DVec2::ZERO);
                let node = self.tree.add(Some(parent), tip, tip.pose.position_m / 2.0);
                self.expand(node, self.bands.len() - 1);
                self.arrive(node, budget).await;
            }
        }
    }

    async fn visit(&mut self, band: usize, budget: &mut WorkBudget<'_>) {
        let enough = self.tree.nodes.len() + self.beam_width;
        while self.tree.nodes.len() < enough
            && let Some(Reverse(entry)) = self.bands[band].open.pop()
        {
            let choice = entry as u32 as usize;
            if let Some(node) = self.grow(choice / TURNS.len(), choice % TURNS.len()) {
                let best_m = &mut self.bands[band].best_m;
                *best_m = best_m.min(f32::from_bits((entry >> 32) as u32).into());
                self.expand(node, band);
                self.arrive(node, budget).await;
            }
            budget.spend(2 + self.take_units()).await;
        }
    }

    /// Adds the node that an arc leads to, unless it repeats another or crowds its own route.
    fn grow(&mut self, parent: usize, turn: usize) -> Option<usize> {
        let (costs, sampled) = (self.costs, &self.sampled_arcs[turn]);
        let from = self.tree.nodes[parent].tip;
        let (mut tip, _) = sampled.take(from, self.ground, costs, |_| true)?;

        if !self.is_new(&tip) {
            return None;
        }
        let middle_m = from.pose.then(&sampled.middle).position_m;
        let reach_m = costs.clearance_m(f64::INFINITY) + margin_m(costs) + costs.step_m / 2.0;
        (self.tree).chords_near(parent, middle_m, reach_m, &mut self.chords);
        sampled.take(from, self.ground, costs, |tip| {
            is_clear(&self.chords, tip, costs)
        })?;
        let (left_m, penalty) = self.cost_map.at(tip.pose.position_m)?;
        let untolled_m = tip.cost_m;
        tip.cost_m += penalty * costs.step_m;
        if left_m < self.nearest.0 {
            self.nearest = (left_m, tip.pose.position_m);
        }
        self.visited
            .insert(visit_key(&tip, costs), untolled_m as f32);
        Some(self.tree.add(Some(parent), tip, middle_m))
    }

    /// The work done since the last call.
    fn take_units(&mut self) -> usize {
        let samples = self.ground.sample_count();
        std::mem::take(&mut self.units) + samples - std::mem::replace(&mut self.samples, samples)
    }

    /// Whether no node is like `tip`, but for any that cost much more.
    fn is_new(&self, tip: &RouteTip) -> bool {
        let known_m = self.visited.get(&visit_key(tip, self.costs));
        known_m.is_none_or(|&known_m| tip.cost_m + self.costs.step_m < known_m.into())
    }

    /// Offers each arc from a node to its band, or to `band` if it leads away from the goal.
    fn expand(&mut self, node: usize, band: usize) {
        let (costs, from) = (self.costs, self.tree.nodes[node].tip);
        let goal = &costs.ends[1];
        for (turn, sampled) in self.sampled_arcs.iter().enumerate() {
            self.units += sampled.steps / 3;
            let Some((tip, debt_m)) = sampled.take(from, self.ground, costs, |_| true) else {
                continue;
            };
            let Some((left_m, penalty)) = self.cost_map.at(tip.pose.position_m) else {
                continue;
            };
            if self.is_new(&tip) {
                let climb_m = (goal.height_m - tip.height_m).abs() / costs.search_grade();
                let whole_m = tip.cost_m + penalty * costs.step_m + climb_m.max(left_m + debt_m);
                let entry = cost_map::entry(whole_m as f32, node * TURNS.len() + turn);
                self.bands[band.min((left_m / self.band_m) as usize)]
                    .open
                    .push(Reverse(entry));
            }
        }
    }

    /// Tries to join a node to the goal, if that is near, by gentle bends and by tight ones.
    async fn arrive(&mut self, node: usize, budget: &mut WorkBudget<'_>) {
        let (costs, from) = (self.costs, self.tree.nodes[node].tip);
        let goal = &costs.ends[1];
        let range_m = 4.0 * costs.step_m + 3.0 * costs.search_radius_m();
        if from.pose.position_m.distance_squared(goal.position_m) > range_m * range_m {
            return;
        }
        let lead_m = goal.heading.map_or(0.0, |_| costs.lead_m());
        let aim_m = goal.position_m - goal.heading.unwrap_or_default() * lead_m;
        let radii_m = [6.0, 2.5, 1.0].map(|factor| factor * costs.search_radius_m());
        let joins = radii_m
            .into_iter()
            .flat_map(|radius_m| arc::joins(from.pose, aim_m, goal.heading, radius_m));
        let joins: Vec<_> = joins.collect();
        self.units += 6;
        for [first, straight, last] in joins {
            let bends = [first, straight, last, CircularArc::straight(lead_m)];
            let best_m = self.arrival.as_ref().map_or(f64::MAX, |best| best.cost_m);
            let is_loop =
                |bend: CircularArc| bend.length_m * bend.curvature_per_m.abs() > 0.65 * TAU;
            if straight.length_m + lead_m >= costs.lead_m()
                && !is_loop(first)
                && !is_loop(last)
                && arc::length_m(&bends) < (best_m - from.cost_m).min(2.0 * range_m)
                && let Some(cost_m) = self.cost_of_arrival_m(node, &bends, best_m)
            {
                self.arrival = Some(GoalConnection {
                    node,
                    bends,
                    cost_m,
                });
            }
            budget.spend(self.take_units()).await;
        }
    }

    fn cost_of_arrival_m(
        &mut self,
        node: usize,
        bends: &[CircularArc],
        best_m: f64,
    ) -> Option<f64> {
        let (costs, mut tip) = (self.costs, self.tree.nodes[node].tip);
        let goal = &costs.ends[1];
        let (from_m, length_m) = (tip.pose.position_m, arc::length_m(bends));
        let whole_m = tip.length_m + length_m;
        let mut passed = vec![tip];
        for &bend in bends.iter().filter(|bend| bend.length_m > 1e-6) {
            let sampled = SampledArc::new(bend, costs);
            self.units += 1 + sampled.steps / 3;
            (tip, _) = sampled.take(tip, self.ground, costs, |tip| {
                let left_m = (whole_m - tip.length_m).max(0.0);
                let spread_m = left_m * costs.search_grade() + 0.01;
                tip.reach_m[0] = tip.reach_m[0].max(goal.height_m - spread_m);
                tip.reach_m[1] = tip.reach_m[1].min(goal.height_m + spread_m);
                if let Some(grade) = goal.grade {
                    sampled_arc::narrow(&mut tip.reach_m, goal.height_m, -grade, left_m, costs);
                }
                passed.push(*tip);
                tip.cost_m < best_m
            })?;
        }
        let reach_m = costs.clearance_m(f64::INFINITY) + margin_m(costs) + length_m;
        (self.tree).chords_near(node, from_m, reach_m, &mut self.chords);
        let mut last = passed[0];
        for tip in &passed[1..] {
            self.units += 1 + self.chords.len() / 16;
            if !is_clear(&self.chords, tip, costs) {
                return None;
            }
            if tip.length_m - last.length_m > costs.step_m / 4.0 {
                self.chords.push(PastChord {
                    from_m: last.pose.position_m,
                    to_m: tip.pose.position_m,
                    lengths_m: [last.length_m, tip.length_m],
                    heights_m: [last.height_m, tip.height_m],
                });
                last = *tip;
            }
        }
        (tip.cost_m < best_m).then_some(tip.cost_m)
    }
}

/// Easing the bends and choosing the heights move two legs a little toward each other.
fn margin_m(costs: &CostModel) -> f64 {
    2.5 + 2.0 * costs.caution
}

fn is_clear(chords: &[PastChord], tip: &RouteTip, costs: &CostModel) -> bool {
    let margin_m = margin_m(costs);
    !chords
        .iter()
        .any(|chord| chord.crowds(tip, costs, margin_m))
}

/// The same for tips that are too alike in place, heading and height to be worth growing twice.
fn visit_key(tip: &RouteTip, costs: &CostModel) -> u64 {
    let bin = |value: f64, bits: u32| (value + 1e7) as i64 as u64 & ((1 << bits) - 1);
    let (cell, facing) = (
        tip.pose.position_m * (2.0 / costs.step_m),
        tip.pose.heading * 3.0,
    );
    let level = tip.height_m / (costs.step_m * costs.limits.max_grade);
    bin(cell.x, 20) << 44
        | bin(cell.y, 20) << 24
        | bin(level, 16) << 8
        | bin(facing.x, 4) << 4
        | bin(facing.y, 4)
}
