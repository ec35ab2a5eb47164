//! Mends the heights that a GPS receiver or a barometer got wrong.

use std::ops::RangeInclusive;

use super::RawPoint;
use super::recording::median;

/// The rise over run of a road from a recording is no greater. The steepest streets have 0.37.
pub const MAX_GRADE: f64 = 0.4;

/// Outside this, a height is a program's mark for "unknown", such as -32768 or 9999.
const ON_EARTH_M: RangeInclusive<f64> = -500.0..=8_900.0;
/// A step is a jump if it leaves the slope around it by this much, and by a grade as well.
const LEAST_JUMP_M: f64 = 3.0;
const JUMP_GRADE: f64 = 0.35;
/// Less will do for one short step among even ones, as where a barometer drifted during a stop.
const LONE_JUMP_GRADE: f64 = 0.1;
const LONE_RUN_M: f64 = 40.0;
/// The steps on each side that give that slope.
const CONTEXT: usize = 15;
/// Jumps that are no more steps apart belong to one burst.
const LULL: usize = 6;
/// Runs of up to this many heights are put back in line, the shortest first.
const RUNS: [usize; 5] = [1, 4, 16, 64, 256];
/// A jump that is never undone is spread out at this grade.
const EASING_GRADE: f64 = 0.05;
/// A height that moves by less is not counted as corrected.
const NOTICED_M: f64 = 1.0;

/// Forgets the heights that stand for "unknown", and returns their number. Many programs write 0.
pub fn forget_blanks(sections: &mut [Vec<RawPoint>]) -> usize {
    let mut count = 0;
    let mut known: Vec<&mut RawPoint> = Vec::new();
    for sample in sections.iter_mut().flatten() {
        match sample.height_m {
            Some(height_m) if ON_EARTH_M.contains(&height_m) => known.push(sample),
            _ => count += usize::from(sample.height_m.take().is_some()),
        }
    }
    let is_zero = |sample: &RawPoint| sample.height_m == Some(0.0);
    if 4 * known.iter().filter(|sample| !is_zero(sample)).count() < known.len() {
        return count;
    }
    let mut start = 0;
    while start < known.len() {
        let end = start + known[start..].iter().take_while(|it| is_zero(it)).count();
        // A road comes down to the sea by degrees.
        let is_sudden = |zero: usize, other: usize| {
            known.get(other).is_none_or(|other| {
                let run_m = other.plan.distance(known[zero].plan);
                other.height_m.unwrap_or(0.0).abs() > 10.0 + (0.15 * run_m).min(200.0)
            })
        };
        if end > start && is_sudden(start, start.wrapping_sub(1)) && is_sudden(end - 1, end) {
            known[start..end]
                .iter_mut()
                .for_each(|it| it.height_m = None);
            count += end - start;
        }
        start = end + 1;
    }
    count
}

/// Takes the jumps out of the heights. Returns how many heights it corrected.
pub fn remove_jumps(samples: &mut [RawPoint]) -> usize {
    let (mut along_m, mut heights_m, mut at_m) = (Vec::new(), Vec::new(), 0.0);
    for (index, sample) in samples.iter().enumerate() {
        at_m += sample.plan.distance(samples[index.saturating_sub(1)].plan);
        along_m.extend(sample.height_m.map(|_| at_m));
        heights_m.extend(sample.height_m);
    }
    let mut profile = HeightProfile::new(along_m, heights_m);
    for longest in RUNS {
        profile.realign_runs(longest.min(profile.heights_m.len() / 2));
    }
    profile.ease_steps();
    let known = samples.iter_mut().filter_map(|it| it.height_m.as_mut());
    replace(known, profile.heights_m)
}

/// Cuts and fills what is steeper than [`MAX_GRADE`]. Returns how many heights it corrected.
pub fn limit_grade(samples: &mut [RawPoint], is_closed: bool) -> usize {
    let count = samples.len();
    let steps = if is_closed { 2 * count } else { count - 1 };
    // The mean of the highest road that only cuts, and the lowest that only fills.
    let [cut_m, filled_m] = [1.0, -1.0].map(|sign| {
        let heights_m = samples.iter().map(|it| sign * it.height_m.unwrap_or(0.0));
        let mut heights_m: Vec<_> = heights_m.collect();
        let forward = (0..steps).map(|step| (step % count, (step + 1) % count));
        for (from, to) in forward.clone().chain(forward.rev().map(|it| (it.1, it.0))) {
            let rise_m = MAX_GRADE * samples[from].plan.distance(samples[to].plan);
            heights_m[to] = heights_m[to].min(heights_m[from] + rise_m);
        }
        heights_m
    });
    let limited_m = cut_m
        .iter()
        .zip(filled_m)
        .map(|(cut, filled)| (cut - filled) / 2.0);
    replace(
        samples.iter_mut().map(|it| it.height_m.get_or_insert(0.0)),
        limited_m,
    )
}

fn replace<'a>(
    old_m: impl Iterator<Item = &'a mut f64>,
    new_m: impl IntoIterator<Item = f64>,
) -> usize {
    let changes_m = old_m
        .zip(new_m)
        .map(|(old_m, new_m)| std::mem::replace(old_m, new_m) - new_m);
    changes_m
        .filter(|change_m| change_m.abs() > NOTICED_M)
        .count()
}

/// Known heights, against the distance along a track.
struct HeightProfile {
    along_m: Vec<f64>,
    heights_m: Vec<f64>,
    /// For each height, by how much the step into it leaves the slope around it, or 0 for no jump.
    jumps_m: Vec<f64>,
}

impl HeightProfile {
    fn new(along_m: Vec<f64>, heights_m: Vec<f64>) -> Self {
        let count = heights_m.len();
        let step_m = |to: usize| {
            (
                along_m[to] - along_m[to - 1],
                heights_m[to] - heights_m[to - 1],
            )
        };
        // The slope around some steps, and how much it varies. Cliffs tell nothing of either.
        let slope_around = |first: usize, last: usize| {
            let before = first.saturating_sub(CONTEXT).max(1)..first;
            let steps_m = before
                .chain(last + 1..count.min(last + 1 + CONTEXT))
                .map(step_m);
            let grades = steps_m.map(|(run_m, rise_m)| rise_m / run_m.max(1.0));
            let grades = grades.filter(|grade| grade.abs() < 2.0 * MAX_GRADE);
            let grade = median(grades.clone()).unwrap_or(0.0);
            (
                grade,
                median(grades.map(|other| (other - grade).abs())).unwrap_or(0.0),
            )
        };
        let is_jump = |&to: &usize| {
            let (run_m, rise_m) = step_m(to);
            if rise_m.abs() <= LEAST_JUMP_M + LONE_JUMP_GRADE * run_m {
                return false;
            }
            let (grade, noise) = slope_around(to, to);
            let excess_m = |(run_m, rise_m): (f64, f64)| (rise_m - grade * run_m).abs();
            let own_m = excess_m((run_m, rise_m));
            let mut beside = [to - 1, to + 1]
                .into_iter()
                .filter(|it| (1..count).contains(it));
            let is_alone =
                run_m < LONE_RUN_M && beside.all(|it| 3.0 * excess_m(step_m(it)) < own_m);
            let least_m = LEAST_JUMP_M
                + run_m
                    * if is_alone {
                        LONE_JUMP_GRADE
                    } else {
                        JUMP_GRADE
                    };
            rise_m.abs() > least_m && own_m > least_m + 3.0 * noise * run_m
        };
        let mut jumps: Vec<_> = (1..count).filter(is_jump).collect();
        if 2 * jumps.len() > count + 1 {
            // Nothing is left to believe.
            jumps.clear();
        }
        let mut jumps_m = vec![0.0; count];
        // The few heights between two jumps of a burst agree only by chance.
        for burst in jumps.chunk_by(|one, next| next - one <= LULL) {
            let (mut first, mut last) = (burst[0], burst[burst.len() - 1]);
            let near = if burst.len() > 2 { LULL } else { LULL / 2 }.min(count / 4);
            first = if first <= near { 1 } else { first };
            last = if count - last <= near {
                count - 1
            } else {
                last
            };
            // Past the last good height, the road is taken to be level.
            let is_at_end = first == 1 || last == count - 1;
            let grade = if is_at_end {
                0.0
            } else {
                slope_around(first, last).0
            };
            for (to, jump_m) in (first..=last).zip(&mut jumps_m[first..]) {
                let (run_m, rise_m) = step_m(to);
                *jump_m = rise_m - grade * run_m;
            }
        }
        Self {
            along_m,
            heights_m,
            jumps_m,
        }
    }

    /// Finds the runs of up to `longest` heights after which the jumps add up to nothing, and
    /// puts them in line with the heights on either side.
    fn realign_runs(&mut self, longest: usize) {
        for start in 1..self.heights_m.len() {
            if self.jumps_m[start] == 0.0 || self.jumps_m[start - 1] != 0.0 {
                continue;
            }
            let (mut left_m, mut slack_m) = (0.0, LEAST_JUMP_M);
            let end = (start..self.heights_m.len()).take(longest + 1).find(|&to| {
                if self.jumps_m[to] == 0.0 {
                    return false;
                }
                // The road's own rise is lost in a jump.
                slack_m += JUMP_GRADE / 2.0 * (self.along_m[to] - self.along_m[to - 1]);
                left_m += self.jumps_m[to];
                let ends_burst = self.jumps_m.get(to + 1).is_none_or(|&next_m| next_m == 0.0);
                to > start && ends_burst && left_m.abs() < slack_m
            });
            let Some(end) = end else {
                continue;
            };
            let is_at_end = start == 1 || end == self.heights_m.len() - 1;
            if is_at_end && !self.jumps_m[start..end].contains(&0.0) {
                // A burst at an end has no good height beyond it.
                continue;
            }
            let (from_m, to_m) = (self.along_m[start - 1], self.along_m[end]);
            let mut offset_m = 0.0;
            for index in start..end {
                offset_m += std::mem::take(&mut self.jumps_m[index]);
                let share = (self.along_m[index] - from_m) / (to_m - from_m).max(1e-9);
                self.heights_m[index] += left_m * share - offset_m;
            }
            self.jumps_m[end] = 0.0;
        }
    }

    /// Believes the longest part with no jump, and moves the others to meet it. One that is long
    /// enough comes back to its own heights.
    fn ease_steps(&mut self) {
        let count = self.heights_m.len();
        let starts = (0..=count).filter(|&at| at % count.max(1) == 0 || self.jumps_m[at] != 0.0);
        let starts: Vec<_> = starts.collect();
        let parts = starts.array_windows().rev();
        let Some(&[start, end]) = parts.max_by_key(|[start, end]| end - start) else {
            return;
        };
        let onward: Vec<_> = (end - 1..count).collect();
        let back: Vec<_> = (0..=start).rev().collect();
        for (way, sign) in [(onward, 1.0), (back, -1.0)] {
            let (mut offset_m, last_m) = (0.0_f64, self.along_m[way[way.len() - 1]]);
            let mut is_easing = false;
            for &[from, to] in way.array_windows() {
                if is_easing {
                    let eased_m = EASING_GRADE * (self.along_m[to] - self.along_m[from]).abs();
                    offset_m -= offset_m.clamp(-eased_m, eased_m);
                }
                if self.jumps_m[from.max(to)] != 0.0 {
                    offset_m += sign * self.jumps_m[from.max(to)];
                    is_easing = offset_m.abs() < EASING_GRADE * (last_m - self.along_m[to]).abs();
                }
                self.heights_m[to] -= offset_m;
            }
        }
    }
}
