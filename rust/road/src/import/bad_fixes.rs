//! Finds the fixes that a GPS receiver put in the wrong place.
//!
//! A long step proves nothing: it may be a tunnel, or a straight of a planned route. Fixes are bad
//! where the track jumps aside and comes back, or jumps just after its start or before its end.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};
use std::ops::Range;

use glam::DVec2;

use super::RawPoint;
use super::recording::{SPACING_M, quantile};

/// The most bad fixes in a row that are found: two minutes' worth.
const LONGEST_RUN: usize = 120;
/// The steps on one side of a step that show what is usual there.
const CONTEXT: usize = 9;
/// Anything shorter is a receiver's usual noise.
const LEAST_JUMP_M: f64 = 10.0;
/// Points that are further apart were planned or thinned, and may zigzag as they like.
const RECORDED_STEP_M: f64 = 60.0;
/// One run of bad fixes may hide its neighbour.
const ROUNDS: usize = 3;
/// A run is bad only if it holds no more road than this many times its jumps. So a real part of
/// the track that lies between two long steps is not lost.
const MOST_ROAD: f64 = 3.0;
/// Over 200 km/h.
const FASTEST_M_S: f64 = 60.0;
const DAY_S: f64 = 86_400.0;

/// Whether each sample is in the wrong place.
pub fn find(samples: &[RawPoint]) -> Vec<bool> {
    let mut is_bad = vec![false; samples.len()];
    for _ in 0..ROUNDS {
        let mut has_found = false;
        for search in [
            GpsTrack::excursions,
            GpsTrack::false_start,
            GpsTrack::false_end,
        ] {
            let track = GpsTrack::new(samples, &is_bad);
            for places in search(&track) {
                let (first, last) = (&track.places[places.start], &track.places[places.end - 1]);
                is_bad[first.start..last.end].fill(true);
                has_found = true;
            }
        }
        if !has_found {
            break;
        }
    }
    is_bad
}

#[derive(Clone, Copy)]
struct FixStep {
    way_m: DVec2,
    size: StepSize,
}

#[derive(Clone, Copy)]
struct StepSize {
    length_m: f64,
    /// `None` with no times.
    speed_m_s: Option<f64>,
}

impl StepSize {
    /// The step size that this `share` of the steps do not exceed.
    fn of(steps: &[FixStep], share: f64) -> Self {
        let sizes = steps.iter().map(|step| step.size);
        Self {
            length_m: quantile(sizes.clone().map(|it| it.length_m), share).unwrap_or(f64::MAX),
            speed_m_s: quantile(sizes.filter_map(|it| it.speed_m_s), share),
        }
    }

    /// As a multiple of `usual`. Time excuses a long step.
    fn over(self, usual: Self) -> f64 {
        let speeds = self.speed_m_s.zip(usual.speed_m_s);
        (self.length_m / usual.length_m).min(speeds.map_or(f64::MAX, |(own, usual)| own / usual))
    }
}

fn length_m(steps: &[FixStep]) -> f64 {
    steps.iter().map(|step| step.size.length_m).sum()
}

struct GpsTrack {
    /// The samples at each place. A receiver that stands still gives many.
    places: Vec<Range<usize>>,
    /// From each place to the next.
    steps: Vec<FixStep>,
    /// How many usual steps make a jump. It is greater where the steps are uneven anyway.
    jump_ratio: f64,
    /// A step at this speed is no jump, even among slow ones.
    brisk_m_s: f64,
    /// Nor is one of this length, where the steps are uneven.
    long_m: f64,
}

impl GpsTrack {
    fn new(samples: &[RawPoint], is_bad: &[bool]) -> Self {
        let (mut places, mut steps) = (Vec::<Range<usize>>::new(), Vec::new());
        for (index, sample) in samples.iter().enumerate().filter(|it| !is_bad[it.0]) {
            if let Some(place) = places.last_mut() {
                let way_m = sample.plan - samples[place.start].plan;
                let length_m = way_m.length();
                if length_m < SPACING_M {
                    place.end = index + 1;
                    continue;
                }
                let times_s = sample.time_s.zip(samples[place.end - 1].time_s);
                let took_s = times_s.map(|(to_s, from_s)| (to_s - from_s).rem_euclid(DAY_S));
                let speed_m_s = took_s.filter(|&it| it > 0.0).map(|it| length_m / it);
                let size = StepSize {
                    length_m,
                    speed_m_s,
                };
                steps.push(FixStep { way_m, size });
            }
            places.push(index..index + 1);
        }
        let ratios = steps.chunks(CONTEXT).flat_map(|some| {
            let middling = StepSize::of(some, 0.5);
            some.iter().map(move |step| step.size.over(middling))
        });
        let unevenness = quantile(ratios, 0.75).unwrap_or(1.0);
        Self {
            jump_ratio: (2.2 * unevenness * unevenness).clamp(2.2, 30.0),
            brisk_m_s: 2.0 * StepSize::of(&steps, 0.75).speed_m_s.unwrap_or(0.0),
            long_m: 2.5 * StepSize::of(&steps, 0.85).length_m,
            places,
            steps,
        }
    }

    /// Whether its steps are as even as a recording's, so that less evidence will do.
    fn is_even(&self) -> bool {
        self.jump_ratio < 3.0
    }

    /// The step size that leads up to a step, and that which follows it.
    fn usual_around(&self, step: usize) -> [StepSize; 2] {
        let before = &self.steps[step.saturating_sub(CONTEXT)..step];
        let after = &self.steps[step + 1..(step + 1 + CONTEXT).min(self.steps.len())];
        let enough = |own: &[FixStep], other: &[FixStep]| match own.len() > CONTEXT / 2 {
            true => StepSize::of(own, 0.7),
            false => StepSize::of(&[own, other].concat(), 0.5),
        };
        [enough(before, after), enough(after, before)]
    }

    /// Whether the track turns sharply at the place that `step` leaves. `None` at its ends.
    fn is_sharp(&self, step: usize) -> Option<bool> {
        let (arriving, leaving) = (self.steps.get(step.checked_sub(1)?)?, self.steps.get(step)?);
        Some(arriving.way_m.angle_to(leaving.way_m).abs() > FRAC_PI_4)
    }

    /// Whether a step is far longer than `usual`, and more than the first of a faster stretch.
    fn is_jump(&self, step: usize, usual: StepSize) -> bool {
        let FixStep { way_m, size } = self.steps[step];
        let is_alike = |other: usize| {
            let other = self.steps.get(other);
            other.is_some_and(|other| other.way_m.distance(way_m) < size.length_m / 2.0)
        };
        let ratio = size.over(usual) / self.jump_ratio;
        let is_sparse = usual.length_m > RECORDED_STEP_M;
        let is_alone = !is_sparse && !is_alike(step.wrapping_sub(1)) && !is_alike(step + 1);
        let is_fast = size.speed_m_s.is_none_or(|it| it > self.brisk_m_s);
        let is_long =
            size.length_m > LEAST_JUMP_M && (self.is_even() || size.length_m > self.long_m);
        is_fast && is_long && ratio > if is_alone { 1.0 } else { 4.0 }
    }

    /// The runs of places between a step that leaves the road and one that comes back.
    fn excursions(&self) -> Vec<Range<usize>> {
        let (mut runs, mut out) = (Vec::new(), 0);
        while out < self.steps.len() {
            let [usual, _] = self.usual_around(out);
            let mut later = out + 1..(out + 1 + LONGEST_RUN).min(self.steps.len());
            let back = (self.is_jump(out, usual))
                .then(|| {
                    later
                        .clone()
                        .find(|&back| self.jumps_back([out, back], usual))
                })
                .flatten()
                .or_else(|| {
                    let shift_m = self.shift_m(out, out.checked_sub(1)?, usual)?;
                    later.find(|&back| self.shifts_back([out, back], shift_m, usual))
                });
            runs.extend(back.map(|back| out + 1..back + 1));
            out = back.unwrap_or(out) + 1;
        }
        runs
    }

    /// Whether the step `back` undoes the jump `out`.
    fn jumps_back(&self, [out, back]: [usize; 2], usual: StepSize) -> bool {
        let (run, between) = (&self.steps[out..=back], &self.steps[out + 1..back]);
        let [out_m, back_m] = [out, back].map(|step| self.steps[step].way_m);
        let jump_m = out_m.length().min(back_m.length());
        // A jump that is shorter than the one out may still be longer than a usual step.
        if jump_m < 1.2 * usual.length_m {
            return false;
        }
        let [_, usual_after] = self.usual_around(back);
        let step_m = usual.length_m.max(usual_after.length_m);
        if !self.is_jump(back, usual_after) || jump_m < 2.0 * step_m {
            return false;
        }
        // The whole run is moved by one amount.
        let is_moved = (out_m + back_m).length() < jump_m / 4.0 + 2.5 * step_m
            && between.iter().all(|step| step.size.length_m < jump_m / 2.0)
            && length_m(between) < MOST_ROAD * jump_m;
        // Or each fix lands somewhere else.
        let turns_rad = run
            .array_windows()
            .map(|[one, next]| one.way_m.angle_to(next.way_m).abs());
        let share_over = |least_rad: f64| {
            turns_rad.clone().filter(|&it| it > least_rad).count() as f64 / (back - out) as f64
        };
        // The further it jumps, the less a run must zigzag to be told from a sparse loop of road.
        let is_wild = (2..5).contains(&between.len()) && self.is_even()
            || share_over(FRAC_PI_2) > 0.33
            || share_over(FRAC_PI_4) > 0.5 && jump_m > 30.0 * step_m
            || jump_m > 1000.0 * step_m;
        let is_scattered = is_wild
            && StepSize::of(run, 0.25).over(usual) > self.jump_ratio
            && (self.steps.get(back + 1)).is_none_or(|next| next.size.length_m < 2.0 * step_m);
        let across_m = run.iter().map(|step| step.way_m).sum::<DVec2>().length();
        // The straights on either side of a planned hairpin run on smoothly from the road.
        let is_sharp = |[outer, inner]: [usize; 2]| match self.is_sharp(outer) {
            // A hairpin of a few points has corners of its own.
            Some(is_sharp) if is_sharp || between.len() < 4 => is_sharp,
            _ => self.is_sharp(inner) == Some(true),
        };
        let has_corner = is_sharp([out, out + 1]) || is_sharp([back + 1, back]);
        (is_moved && has_corner
            || is_scattered && (has_corner || between.len() > 1 && self.is_even()))
            && across_m < (1.5 * step_m * run.len() as f64).max(jump_m / 2.0)
    }

    /// How far a step puts a recording out of line with its neighbour `beside`, if that is more
    /// than noise.
    fn shift_m(&self, step: usize, beside: usize, usual: StepSize) -> Option<DVec2> {
        let shift_m = self.steps[step].way_m - self.steps.get(beside)?.way_m;
        let least_m = LEAST_JUMP_M.max(0.3 * self.jump_ratio * usual.length_m);
        let is_recorded = self.is_even() && usual.length_m <= RECORDED_STEP_M;
        (is_recorded && shift_m.length() > least_m).then_some(shift_m)
    }

    /// Whether the step `back` undoes a shift that is too small to be a jump.
    fn shifts_back(&self, [out, back]: [usize; 2], shift_m: DVec2, usual: StepSize) -> bool {
        let slack_m = shift_m.length() / 2.0;
        let are_alike = |one: usize, other: usize| {
            self.steps[one].way_m.distance(self.steps[other].way_m) < slack_m
        };
        let is_undone = |back_m: DVec2| (shift_m + back_m).length() < slack_m;
        let runs_on = || match back - out {
            1 => are_alike(out - 1, back + 1),
            _ => are_alike(out - 1, out + 1) && are_alike(back - 1, back + 1),
        };
        let is_long = |step: usize| self.steps[step].size.over(usual) > 0.55 * self.jump_ratio;
        let has_corner = |step: usize| self.is_sharp(step) == Some(true);
        self.shift_m(back, back + 1, usual).is_some_and(is_undone)
            && length_m(&self.steps[out + 1..back]) < MOST_ROAD * shift_m.length()
            && runs_on()
            && [out, back].into_iter().any(is_long)
            && [out, out + 1, back, back + 1].into_iter().any(has_corner)
    }

    /// The places before the receiver found itself.
    fn false_start(&self) -> Vec<Range<usize>> {
        let mut steps = (0..self.longest_false_end()).rev();
        let jump = steps.find(|&step| self.cuts_off(step, 0..step, self.usual_around(step)[1]));
        Vec::from_iter(jump.map(|step| 0..step + 1))
    }

    /// The places after it lost itself.
    fn false_end(&self) -> Vec<Range<usize>> {
        let count = self.steps.len();
        let jump = (count - self.longest_false_end()..count)
            .find(|&step| self.cuts_off(step, step + 1..count, self.usual_around(step)[0]));
        Vec::from_iter(jump.map(|step| step + 1..count + 1))
    }

    fn longest_false_end(&self) -> usize {
        LONGEST_RUN.min(self.steps.len() / 3)
    }

    /// Whether `step` is a jump that parts the steps `beyond` it from the rest of the track.
    fn cuts_off(&self, step: usize, beyond: Range<usize>, usual: StepSize) -> bool {
        let size = self.steps[step].size;
        let ratio = size.over(usual) / self.jump_ratio;
        let road_m = beyond.len() as f64 * usual.length_m;
        if !(self.is_jump(step, usual) && size.length_m > road_m.max(3.0 * LEAST_JUMP_M)) {
            return false;
        }
        let is_too_fast = size.speed_m_s > Some(FASTEST_M_S) && beyond.len() < CONTEXT;
        // A tunnel lines up with the road at its portals.
        let is_askew = [step, step + 1]
            .iter()
            .all(|&it| self.is_sharp(it) != Some(false));
        let middle =
            &self.steps[self.longest_false_end()..self.steps.len() - self.longest_false_end()];
        let is_unlike_any = middle
            .iter()
            .all(|it| 3.0 * it.size.length_m < size.length_m);
        let is_aside = is_askew && ratio > 2.0 && 2.0 * road_m < size.length_m;
        is_too_fast
            || is_aside && (self.is_even() || is_unlike_any)
            || is_unlike_any && ratio > 15.0
    }
}
