//! A coarse map of what it costs to reach the goal, by Dijkstra's method.
//!
//! It lets a road climb any slope, at the price of the length that hairpins would need. So it
//! picks the valleys and passes, and leaves the bends to the search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2};

use super::cost_model::{BRIDGE_COST, CostModel, greater};
use super::height_cache::{HeightCache, blend};
use super::progress::WorkBudget;

const MAX_CELLS: f64 = 400_000.0;
/// The cells at each side that no move starts from, so that none leaves the map.
const BORDER: i32 = 2;
/// The extra cost of a metre near a place where an earlier attempt failed.
const PENALTY: f32 = 4.0;
/// The share of an attempt's progress that making the map stands for.
pub const PROGRESS_SHARE: f64 = 0.15;

#[derive(Clone, Copy)]
struct CostCell {
    /// Where a road would rest: on the ground, or over the water.
    height_m: f32,
    /// The cost of a metre along the slope, and of a metre of hairpins up it.
    level_cost: f32,
    climbing_cost: f32,
    penalty: f32,
    cost_m: f32,
    /// The water crossed without a break, on the way here from the goal.
    wet_m: f32,
    is_wet: bool,
    is_outside: bool,
}

pub struct CostMap {
    corner_m: DVec2,
    cell_m: f64,
    size: IVec2,
    cells: Vec<CostCell>,
}

impl CostMap {
    /// Gives `None` where water parts the ends. It looks further after `dead_ends`.
    pub async fn new(
        ground: &HeightCache<'_>,
        costs: &CostModel,
        trouble_m: &[DVec2],
        dead_ends: u32,
        budget: &mut WorkBudget<'_>,
    ) -> Option<Self> {
        let [start, goal] = costs.ends;
        let climb_m = (goal.height_m - start.height_m).abs() / costs.limits.max_grade;
        let margin_m = (0.5 * goal.position_m.length().max(0.5 * climb_m))
            .max(800.0 + 6.0 * costs.limits.min_radius_m)
            * f64::from(1 + 3 * dead_ends);
        let low_m = (goal.position_m.min(DVec2::ZERO) - margin_m).max(costs.bounds_m[0]);
        let high_m = (goal.position_m.max(DVec2::ZERO) + margin_m).min(costs.bounds_m[1]);
        let finest_m = if dead_ends == 0 { 50.0 } else { 25.0 };
        let cell_m = (((high_m - low_m).element_product() / MAX_CELLS).sqrt()).max(finest_m);
        let mut cost_map = Self {
            corner_m: low_m - f64::from(BORDER) * cell_m,
            cell_m,
            size: ((high_m - low_m) / cell_m).as_ivec2() + 2 + 2 * BORDER,
            cells: Vec::new(),
        };
        cost_map.survey(ground, costs, budget).await;
        for &place_m in trouble_m {
            for index in cost_map.round(place_m).collect::<Vec<_>>() {
                cost_map.cells[index].penalty += PENALTY;
            }
        }
        let is_joined = cost_map.flood(costs, budget).await;
        cost_map.round_off(costs.ends[1].position_m, budget).await;
        is_joined.then_some(cost_map)
    }

    /// The cost from a point to the goal, and the penalty on a metre there.
    #[inline]
    pub fn at(&self, point_m: DVec2) -> Option<(f64, f64)> {
        let place = (point_m - self.corner_m) / self.cell_m;
        let cell = place.as_ivec2();
        if cell.min_element() < 1 || cell.cmpge(self.size - 1).any() {
            return None;
        }
        let (first, row) = (self.index(cell), self.size.x as usize);
        let corners = [0, 1, row, row + 1].map(|step| &self.cells[first + step]);
        let mut costs_m = corners.map(|corner| f64::from(corner.cost_m));
        if costs_m.iter().sum::<f64>() == f64::INFINITY {
            let known_m = costs_m.into_iter().filter(|cost_m| cost_m.is_finite());
            let dearest_m = known_m.reduce(greater)? + self.cell_m;
            costs_m = costs_m.map(|cost_m| cost_m.min(dearest_m));
        }
        let (cost_m, _) = blend(costs_m, place - cell.as_dvec2());
        Some((cost_m, corners[0].penalty.into()))
    }

    fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    fn cell(&self, index: usize) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    fn position_m(&self, index: usize) -> DVec2 {
        self.corner_m + self.cell(index).as_dvec2() * self.cell_m
    }

    /// The 4 × 4 cells round a point.
    fn round(&self, point_m: DVec2) -> impl Iterator<Item = usize> {
        let cell = ((point_m - self.corner_m) / self.cell_m).as_ivec2();
        let first = (cell - 1).clamp(IVec2::ZERO, self.size - 4);
        (0..16).map(move |step| self.index(first + IVec2::new(step % 4, step / 4)))
    }

    async fn survey(
        &mut self,
        ground: &HeightCache<'_>,
        costs: &CostModel,
        budget: &mut WorkBudget<'_>,
    ) {
        let (count, row) = (self.size.element_product() as usize, self.size.x as usize);
        let point_m = |index| self.position_m(index);
        let heights_m = ground
            .survey_m(count, point_m, self.cell_m / 2.0, budget)
            .await;
        let rest_m = |index: usize| costs.rest_height_m(heights_m[index.min(count - 1)]);
        self.cells.reserve_exact(count);
        for (index, &ground_m) in heights_m.iter().enumerate() {
            let here_m = rest_m(index);
            let rises_m = |step: usize| {
                [index + step, index.saturating_sub(step)].map(|other| rest_m(other) - here_m)
            };
            let ([east_m, west_m], [south_m, north_m]) = (rises_m(1), rises_m(row));
            let rise_m = DVec2::new(east_m.abs() + west_m.abs(), south_m.abs() + north_m.abs());
            let slope = rise_m.length() / (2.0 * self.cell_m);
            let is_wet = costs.is_wet(ground_m);
            let bridge_cost = if is_wet { BRIDGE_COST } else { 0.0 };
            let cell = self.cell(index);
            let is_border = cell.min(self.size - 1 - cell).min_element() < BORDER;
            self.cells.push(CostCell {
                height_m: here_m as f32,
                level_cost: (1.0 + costs.earth_cost(slope, slope) + bridge_cost) as f32,
                climbing_cost: costs.climbing_cost(slope) as f32,
                penalty: 0.0,
                cost_m: f32::INFINITY,
                wet_m: 0.0,
                is_wet,
                is_outside: is_border || costs.room_m(self.position_m(index)) < -0.7 * self.cell_m,
            });
            if index % 64 == 0 {
                budget.spend(16).await;
            }
        }
    }

    /// The 16 moves of a king and a knight: to where, past which two cells, and how far.
    fn moves(&self) -> Vec<([isize; 3], f32)> {
        let steps = (0..25).map(|index| IVec2::new(index % 5 - 2, index / 5 - 2));
        let offset = |step: IVec2| (step.y * self.size.x + step.x) as isize;
        let moves = steps.filter(|step| matches!(step.length_squared(), 1 | 2 | 5));
        let moves = moves.map(|step| {
            let passed = match step.length_squared() {
                5 => [step / 2, step - step / 2],
                2 => [step.with_x(0), step.with_y(0)],
                _ => [step; 2],
            };
            let length_m = step.as_dvec2().length() * self.cell_m;
            ([step, passed[0], passed[1]].map(offset), length_m as f32)
        });
        moves.collect()
    }

    /// Whether the flood from the goal reaches the start.
    async fn flood(&mut self, costs: &CostModel, budget: &mut WorkBudget<'_>) -> bool {
        let per_grade = (1.0 / costs.search_grade()) as f32;
        let goal = costs.ends[1];
        let mut open = BinaryHeap::new();
        for index in self.round(goal.position_m).collect::<Vec<_>>() {
            let apart_m = self.position_m(index).distance(goal.position_m) as f32;
            let cell = &mut self.cells[index];
            let climb_m = (cell.height_m - goal.height_m as f32).abs() * per_grade;
            cell.cost_m = cost_m(cell, cell, apart_m, climb_m);
            if !cell.is_wet && !cell.is_outside {
                open.push(Reverse(entry(cell.cost_m, index)));
            }
        }
        let (moves, starts) = (self.moves(), self.round(DVec2::ZERO).collect::<Vec<_>>());
        // A cell stands for half its side more water, or less, than there is.
        let bridge_m = match costs.limits.max_bridge_m {
            0.0 => 0.0,
            longest_m => longest_m.max(self.cell_m) as f32,
        };
        let (mut enough_m, mut settled) = (f32::INFINITY, 0);
        while let Some(Reverse(next)) = open.pop() {
            let index = next as u32 as usize;
            let here = self.cells[index];
            if here.cost_m > enough_m {
                break;
            } else if next != entry(here.cost_m, index) {
                continue;
            } else if enough_m == f32::INFINITY && !here.is_wet && starts.contains(&index) {
                // The search may have to back away from the goal before it can go on.
                enough_m = 1.2 * here.cost_m + 2000.0 + 20.0 * costs.limits.min_radius_m as f32;
            }
            for &(offsets, length_m) in &moves {
                let [to, one, other] = offsets.map(|offset| index.wrapping_add_signed(offset));
                let (there, one, other) = (&self.cells[to], &self.cells[one], &self.cells[other]);
                if there.cost_m <= here.cost_m {
                    continue;
                }
                let is_wet = there.is_wet || one.is_wet || other.is_wet;
                let wet_m = if is_wet { here.wet_m + length_m } else { 0.0 };
                let climb_m = if offsets[0] == offsets[1] {
                    (there.height_m - here.height_m).abs()
                } else {
                    let midway_m = (one.height_m + other.height_m) / 2.0;
                    (there.height_m - midway_m).abs() + (midway_m - here.height_m).abs()
                };
                let cost_m = here.cost_m + cost_m(&here, there, length_m, climb_m * per_grade);
                if wet_m <= bridge_m && cost_m < there.cost_m && !there.is_outside {
                    let there = &mut self.cells[to];
                    (there.cost_m, there.wet_m) = (cost_m, if there.is_wet { wet_m } else { 0.0 });
                    open.push(Reverse(entry(cost_m, to)));
                }
            }
            settled += 1;
            if settled % 64 == 0 {
                budget.report(PROGRESS_SHARE * settled as f64 / self.cells.len() as f64);
                budget.spend(128).await;
            }
        }
        enough_m.is_finite()
    }

    /// Sixteen directions make a way between two of them up to 2.7% too long, which would draw
    /// roads on open ground into dog-legs. This takes that excess off.
    async fn round_off(&mut self, goal_m: DVec2, budget: &mut WorkBudget<'_>) {
        let (diagonal, knight) = (2f64.sqrt(), 5f64.sqrt());
        for index in 0..self.cells.len() {
            let offset_m = (self.position_m(index) - goal_m).abs();
            let (long_m, short_m) = (offset_m.max_element(), offset_m.min_element());
            let by_moves_m = greater(
                long_m + (knight - 2.0) * short_m,
                (knight - diagonal) * long_m + (2.0 * diagonal - knight) * short_m,
            );
            self.cells[index].cost_m -= (by_moves_m - offset_m.length()) as f32;
            if index % 256 == 0 {
                budget.spend(16).await;
            }
        }
    }
}

/// A move of `length_m`, whose rise and fall would take `climb_m` of road at the steepest.
fn cost_m(from: &CostCell, to: &CostCell, length_m: f32, climb_m: f32) -> f32 {
    let level_cost = (from.level_cost + to.level_cost) / 2.0 + to.penalty;
    let climbing_cost = (from.climbing_cost + to.climbing_cost) / 2.0 + to.penalty;
    length_m * level_cost + (climb_m - length_m).max(0.0) * climbing_cost
}

/// Sorts by cost, since the bits of positive floats sort as the floats do, and then by index.
pub fn entry(cost_m: f32, index: usize) -> u64 {
    u64::from(cost_m.to_bits()) << 32 | index as u64
}
