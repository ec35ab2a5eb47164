//! The cheapest line across a grid of ground, by dynamic programming over place and heading.
//!
//! The line goes from each row to the next, so it cannot cross itself. Costs are in metres of
//! easy road. Each state carries the height of the best line into it, which follows the ground as
//! far as the grade lets it, and pays for the difference.

use glam::DVec2;

use super::local_land::{LocalLand, direction, heading_rad};

/// The penalty of a place where there must be no road. It is finite, so that there is always a line.
pub const FORBIDDEN: f32 = 1e4;

/// How many times a metre over water costs more than one on easy ground.
const WATER_PENALTY: f32 = 4.5;
/// The same for a metre of viaduct, before its height is counted.
const VIADUCT_PENALTY: f32 = 8.0;
/// The same for ignoring the preferred heading by a radian.
const HEADING_PENALTY: f64 = 8.0;
/// The same for ground that is dead level, which is dull to drive on.
const FLAT_PENALTY: f32 = 0.6;
/// The same for the steepest ground.
const CLIFF_PENALTY: f32 = 60.0;
/// How much more a kink at an end costs than one elsewhere.
const END_STIFFNESS: f64 = 30.0;

/// Where the points of a lattice are.
pub struct LatticeGrid {
    /// The middle of the first row.
    pub start_m: DVec2,
    /// From each row to the next.
    pub heading_rad: f64,
    pub row_m: f64,
    pub column_m: f64,
    pub rows: usize,
    /// The columns on each side of the middle one.
    pub side_columns: usize,
}

/// What a line may do, and what it minds.
pub struct LatticeWeights<'a> {
    /// By how many columns it may move from one row to the next, in order.
    pub shifts: &'a [isize],
    pub grade: f64,
    pub min_radius_m: f64,
    /// Each of these three doubles the cost of a metre.
    pub costly_radius_m: f64,
    pub costly_depth_m: f64,
    pub costly_slope: f64,
    /// For each step, from the grid's own heading.
    pub preferred_rad: &'a [f64],
}

/// Where a line must start or finish.
#[derive(Clone, Copy)]
pub struct LatticeEnd {
    /// From the middle of its row toward +X.
    pub aside_m: f64,
    /// From the grid's own heading.
    pub heading_rad: f64,
    pub height_m: f64,
}

/// A way to go from one row to the next.
struct LatticeMove {
    shift: isize,
    heading_rad: f64,
    length_m: f64,
}

/// The best line into each column of a row, by one step.
#[derive(Clone)]
struct Frontier {
    costs: Vec<f32>,
    heights_m: Vec<f32>,
}

pub struct SearchLattice<'a> {
    grid: LatticeGrid,
    weights: LatticeWeights<'a>,
    steps: Vec<LatticeMove>,
    /// Row by row: the height that the road would like, and the cost of a metre there.
    levels_m: Vec<f32>,
    penalties: Vec<f32>,
    /// 1 on land, and 0 on water, where a bridge has no reason to wind.
    dryness: Vec<f32>,
}

impl LatticeGrid {
    fn columns(&self) -> usize {
        2 * self.side_columns + 1
    }

    fn column_of(&self, end: LatticeEnd) -> usize {
        let column = self.side_columns as f64 + end.aside_m / self.column_m;
        (column.round() as usize).min(self.columns() - 1)
    }

    /// Gives the point at a row and a column.
    fn points(&self) -> impl Fn(usize, usize) -> DVec2 {
        let forward = direction(self.heading_rad);
        move |row, column| {
            let aside_m = (column as f64 - self.side_columns as f64) * self.column_m;
            self.start_m + forward * (row as f64 * self.row_m) - forward.perp() * aside_m
        }
    }
}

impl<'a> SearchLattice<'a> {
    /// Reads the ground. `penalty` adds to the cost of a metre at a point.
    pub fn survey(
        land: &LocalLand,
        grid: LatticeGrid,
        weights: LatticeWeights<'a>,
        penalty: impl Fn(DVec2) -> f32,
    ) -> Self {
        let (columns, point_m) = (grid.columns(), grid.points());
        let cells = (0..grid.rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let points_m: Vec<_> = (cells.clone().map(move |(row, at)| point_m(row, at))).collect();
        let ground_m = land.heights_m(&points_m, grid.row_m / 2.0);
        let (sea_level_m, floor_m) = (land.water_m(), land.floor_m());
        let level_m = |row: usize, column: usize| ground_m[row * columns + column].max(floor_m);
        let is_inside = land.bounds();
        let penalties = cells.enumerate().map(|(cell, (row, column))| {
            let [back, on] = [row.saturating_sub(1), (row + 1).min(grid.rows - 1)];
            let [right, left] = [column.saturating_sub(1), (column + 1).min(columns - 1)];
            let slope = DVec2::new(
                (level_m(row, left) - level_m(row, right)) / grid.column_m,
                (level_m(on, column) - level_m(back, column)) / grid.row_m,
            ) / (2.0 * weights.costly_slope);
            let is_shunned = ground_m[cell] < sea_level_m || !is_inside(points_m[cell]);
            let shunning = if is_shunned { WATER_PENALTY } else { 0.0 };
            // Rolling ground is the cheapest of all.
            let steepness = slope.length_squared() as f32;
            let dullness = FLAT_PENALTY / (1.0 + 30.0 * steepness);
            let hardship = (steepness * steepness).min(CLIFF_PENALTY);
            1.0 + dullness + hardship + shunning + penalty(points_m[cell])
        });
        let steps = weights.shifts.iter().map(|&shift| {
            let step_m = DVec2::new(shift as f64 * grid.column_m, grid.row_m);
            LatticeMove {
                shift,
                heading_rad: heading_rad(step_m),
                length_m: step_m.length(),
            }
        });
        Self {
            penalties: penalties.collect(),
            dryness: Vec::from_iter(ground_m.iter().map(|&at_m| f32::from(at_m >= sea_level_m))),
            levels_m: (ground_m.iter().map(|at_m| at_m.max(floor_m) as f32)).collect(),
            steps: steps.collect(),
            grid,
            weights,
        }
    }

    /// A point in each row. With no `ends`, the line starts and finishes where it likes.
    pub fn cheapest_line_m(&self, ends: Option<[LatticeEnd; 2]>) -> Vec<DVec2> {
        let (rows, columns, steps) = (self.grid.rows, self.grid.columns(), self.steps.len());
        let [start, finish] = [0, 1].map(|end| ends.map(|ends| ends[end]));
        let first_front = |step| Frontier {
            costs: Vec::from_iter((0..columns).map(|at| self.end_cost(start, step, at))),
            heights_m: match start {
                Some(start) => vec![start.height_m as f32; columns],
                None => self.levels_m[..columns].to_vec(),
            },
        };
        let mut fronts: Vec<_> = self.steps.iter().map(first_front).collect();
        let mut next_fronts = fronts.clone();
        let turns: Vec<_> = self.steps.iter().map(|to| self.turns_into(to)).collect();
        // The step before, by row, step and the column that the step leaves.
        let mut earlier = vec![0u8; rows * steps * columns];
        let (mut costs, mut choices) = (vec![0.0; columns], vec![0u32; columns]);
        let mut leaving = fronts[0].clone();
        for row in 1..rows {
            for (index, step) in self.steps.iter().enumerate() {
                costs.fill(f32::INFINITY);
                for &(from, turn_cost) in &turns[index] {
                    let best = costs.iter_mut().zip(&mut choices);
                    for ((best, choice), cost) in best.zip(&fronts[from].costs) {
                        let is_better = cost + turn_cost < *best;
                        *choice = if is_better { from as u32 } else { *choice };
                        *best = if is_better { cost + turn_cost } else { *best };
                    }
                }
                let earlier = &mut earlier[(row * steps + index) * columns..][..columns];
                for (column, &choice) in choices.iter().enumerate() {
                    earlier[column] = choice as u8;
                    leaving.heights_m[column] = fronts[choice as usize].heights_m[column];
                }
                leaving.costs.copy_from_slice(&costs);
                self.advance(row, step, finish, &leaving, &mut next_fronts[index]);
            }
            std::mem::swap(&mut fronts, &mut next_fronts);
        }

        let total = |&(step, column): &(usize, usize)| {
            fronts[step].costs[column] + self.end_cost(finish, &self.steps[step], column)
        };
        let states = (0..steps).flat_map(|step| (0..columns).map(move |column| (step, column)));
        let best = states.min_by(|one, other| total(one).total_cmp(&total(other)));
        let ((mut step, mut column), point_m) = (best.unwrap_or_default(), self.grid.points());
        let mut line_m = vec![point_m(rows - 1, column); rows];
        for row in (1..rows).rev() {
            column = (column.saturating_add_signed(-self.steps[step].shift)).min(columns - 1);
            step = earlier[(row * steps + step) * columns + column].into();
            line_m[row - 1] = point_m(row - 1, column);
        }
        line_m
    }

    /// Takes each of the lines in `leaving` one `step` on, into `row`.
    fn advance(
        &self,
        row: usize,
        step: &LatticeMove,
        end: Option<LatticeEnd>,
        leaving: &Frontier,
        to: &mut Frontier,
    ) {
        let (columns, weights) = (self.grid.columns(), &self.weights);
        let count = columns - step.shift.unsigned_abs();
        let [from, into] = [-step.shift, step.shift].map(|shift| shift.max(0) as usize);
        let half_way = from.midpoint(into);
        let [
            (levels_m, penalties),
            (back_m, back_tolls),
            (on_m, on_tolls),
        ] = [(row, into), (row - 1, half_way), (row, half_way)].map(|(row, column)| {
            let cells = row * columns + column..row * columns + column + count;
            (&self.levels_m[cells.clone()], &self.penalties[cells])
        });
        // The finish must stay within reach, by a line that winds a little.
        let spare_m = 1.2 * weights.grade * self.grid.row_m * (self.grid.rows - 1 - row) as f64;
        let [low_m, high_m] = [-1.0, 1.0].map(|side| {
            end.map_or(side * f64::INFINITY, |end| end.height_m + side * spare_m) as f32
        });
        let astray_rad = step.heading_rad - weights.preferred_rad[row - 1];
        let heading_cost = (HEADING_PENALTY * astray_rad * astray_rad * self.grid.row_m) as f32;
        let (rise_m, half_m) = (
            (weights.grade * step.length_m) as f32,
            step.length_m as f32 / 2.0,
        );
        let per_depth = 1.0 / weights.costly_depth_m as f32;
        let earthwork = |fill_m: f32| {
            let depth = fill_m * per_depth;
            let viaduct = if depth > 0.0 {
                VIADUCT_PENALTY + 2.0 * depth
            } else {
                f32::MAX
            };
            (depth * depth).min(viaduct)
        };

        let dryness = &self.dryness[row * columns + into..][..count];
        to.costs.fill(f32::INFINITY);
        let (old_costs, old_m) = (
            &leaving.costs[from..][..count],
            &leaving.heights_m[from..][..count],
        );
        let (costs, heights_m) = (
            &mut to.costs[into..][..count],
            &mut to.heights_m[into..][..count],
        );
        for at in 0..count {
            let wanted_m = levels_m[at].max(low_m).min(high_m);
            let height_m = wanted_m.max(old_m[at] - rise_m).min(old_m[at] + rise_m);
            let half_way_fill_m = (old_m[at] + height_m - back_m[at] - on_m[at]) / 2.0;
            let penalty = penalties[at] + (back_tolls[at] + on_tolls[at]) / 2.0;
            let digging = earthwork(height_m - levels_m[at]) + earthwork(half_way_fill_m);
            costs[at] = old_costs[at] + heading_cost * dryness[at] + half_m * (penalty + digging);
            heights_m[at] = height_m;
        }
    }

    /// The steps that may come before `to`, and what each turn costs.
    fn turns_into(&self, to: &LatticeMove) -> Vec<(usize, f32)> {
        let turns = self.steps.iter().enumerate().filter_map(|(index, from)| {
            let turn_rad = (to.heading_rad - from.heading_rad).abs();
            let length_m = from.length_m.midpoint(to.length_m);
            let is_allowed = turn_rad * self.weights.min_radius_m <= length_m;
            is_allowed.then(|| (index, self.turn_cost(turn_rad, length_m) as f32))
        });
        turns.collect()
    }

    fn turn_cost(&self, turn_rad: f64, length_m: f64) -> f64 {
        let dear_m = turn_rad * self.weights.costly_radius_m;
        dear_m * dear_m / length_m
    }

    fn end_cost(&self, end: Option<LatticeEnd>, step: &LatticeMove, column: usize) -> f32 {
        match end {
            None => 0.0,
            Some(end) if column != self.grid.column_of(end) => f32::INFINITY,
            Some(end) => {
                let kink_rad = step.heading_rad - end.heading_rad;
                (END_STIFFNESS * self.turn_cost(kink_rad, self.grid.row_m)) as f32
            }
        }
    }
}
