//! Gives the stretches around each tight bend their insets, and keeps what an edit leaves alone.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::Verge;
use crate::path::ring::distances_m;
use crate::{Inset, Ring, RoadPath, Stretch};

/// How far from a tight bend its two legs are kept clear of each other.
const LEG_M: f64 = 250.0;

/// A path's stretches, with the verge narrowed where it must be.
#[derive(Debug, Default)]
pub struct Narrowing {
    verge: Option<Verge>,
    /// By the address of their first stretch.
    runs: HashMap<usize, NarrowedRun>,
    /// Empty for a path with no tight bend.
    stretches: Vec<Arc<Stretch>>,
}

/// Stretches in a row that are near a tight bend.
#[derive(Debug)]
struct NarrowedRun {
    given: Vec<Arc<Stretch>>,
    narrowed: Vec<Arc<Stretch>>,
    /// What each ring needs. Finding that is most of the work.
    needs: Vec<[Inset; 2]>,
}

/// What the rings of a stretch needed before an edit, and the stretches beside it in its run.
type KnownInsets<'a> = HashMap<usize, (&'a [[Inset; 2]], [Option<usize>; 2])>;

impl Narrowing {
    /// The stretches to build along the path that it was last updated with.
    pub fn stretches<'a>(&'a self, path: &'a RoadPath) -> &'a [Arc<Stretch>] {
        match self.stretches.is_empty() {
            true => path.stretches(),
            false => &self.stretches,
        }
    }

    /// Catches up with `path`. What comes out as before keeps its `Arc`.
    pub fn update(&mut self, path: &RoadPath, verge: Option<Verge>) {
        let mut old = std::mem::take(self);
        let is_tight = |stretch: &Arc<Stretch>| {
            verge.is_some_and(|verge| stretch.least_room_m() < verge.ample_m(&stretch.rings()[0]))
        };
        let Some(verge) = verge.filter(|_| path.stretches().iter().any(is_tight)) else {
            return;
        };
        (self.verge, self.stretches) = (Some(verge), path.stretches().to_vec());
        if old.verge != self.verge {
            old.runs.clear();
        }
        let count = self.stretches.len();
        // A lap is taken with the one before and the one after, so that it has no ends.
        let (laps, sight_m) = match path.is_closed() {
            true => (3, (2.0 * LEG_M).min(path.length_m() / 2.0)),
            false => (1, 2.0 * LEG_M),
        };
        let row: Vec<_> = (0..laps).flat_map(|_| path.stretches()).cloned().collect();
        let own = laps / 2 * count..(laps / 2 + 1) * count;
        let runs = runs(&row, is_tight).into_iter();
        let ranges = runs.filter(|range| range.start < own.end && range.end > own.start);
        let keep = |range: Range<usize>| {
            let (given, key) = (&row[range.clone()], address(&row[range.start]));
            let is_same =
                |run: &NarrowedRun| run.given.iter().map(address).eq(given.iter().map(address));
            let is_kept = old.runs.get(&key).is_some_and(is_same);
            (range, is_kept.then(|| old.runs.remove(&key)).flatten())
        };
        let ranges: Vec<_> = ranges.map(keep).collect();
        let mut known = KnownInsets::new();
        old.runs.values().for_each(|run| run.add_to(&mut known));
        for (range, kept) in ranges {
            let (given, key) = (&row[range.clone()], address(&row[range.start]));
            let run = kept.unwrap_or_else(|| NarrowedRun::new(given, verge, sight_m, &known));
            for (index, stretch) in range.zip(&run.narrowed) {
                if own.contains(&index) {
                    self.stretches[index - own.start] = stretch.clone();
                }
            }
            self.runs.insert(key, run);
        }
        // Most of an edited run comes out as it was.
        let start = |stretch: &Stretch| stretch.rings()[0].position_m.to_array().map(f64::to_bits);
        let before: HashMap<_, _> = old.stretches.iter().map(|it| (start(it), it)).collect();
        for (stretch, given) in self.stretches.iter_mut().zip(path.stretches()) {
            let is_same = |old: &&&Arc<Stretch>| {
                Arc::ptr_eq(old, stretch)
                    || (old.rings(), old.neighbours, old.fits_v)
                        == (stretch.rings(), stretch.neighbours, stretch.fits_v)
            };
            if !Arc::ptr_eq(stretch, given)
                && let Some(&old) = before.get(&start(stretch)).filter(is_same)
            {
                *stretch = old.clone();
            }
        }
    }
}

fn address(stretch: &Arc<Stretch>) -> usize {
    Arc::as_ptr(stretch).addr()
}

/// The unbroken rows of stretches that are within [`LEG_M`] of a tight one.
fn runs(row: &[Arc<Stretch>], is_tight: impl Fn(&Arc<Stretch>) -> bool) -> Vec<Range<usize>> {
    let mut is_near = vec![false; row.len()];
    for is_reversed in [false, true] {
        let mut left_m = 0.0;
        for step in 0..row.len() {
            let index = if is_reversed {
                row.len() - 1 - step
            } else {
                step
            };
            let stretch = &row[index];
            is_near[index] |= left_m > 0.0 || is_tight(stretch);
            left_m = if is_tight(stretch) {
                LEG_M
            } else {
                left_m - stretch.length_m()
            };
        }
    }
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in (0..row.len()).filter(|&index| is_near[index]) {
        match runs.last_mut() {
            Some(run) if run.end == index && row[index].neighbours[0].is_some() => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

fn beside(given: &[Arc<Stretch>], index: usize) -> [Option<usize>; 2] {
    [index.wrapping_sub(1), index + 1].map(|other| given.get(other).map(address))
}

/// Each stretch's rings, as numbers in the whole run. Neighbours share one.
fn ring_ranges(given: &[Arc<Stretch>]) -> impl Iterator<Item = Range<usize>> {
    given.iter().scan(0, |first, stretch| {
        let range = *first..*first + stretch.rings().len();
        *first = range.end - 1;
        Some(range)
    })
}

impl NarrowedRun {
    fn add_to<'a>(&'a self, known: &mut KnownInsets<'a>) {
        // Of a stretch that comes round three times, the one in the middle saw the most.
        let mut ranges: Vec<_> = ring_ranges(&self.given).enumerate().collect();
        ranges.sort_by_key(|(index, _)| Reverse(index.abs_diff(self.given.len() / 2)));
        for (index, rings) in ranges {
            known.insert(
                address(&self.given[index]),
                (&self.needs[rings], beside(&self.given, index)),
            );
        }
    }

    fn new(given: &[Arc<Stretch>], verge: Verge, sight_m: f64, known: &KnownInsets) -> Self {
        let mut rings = vec![given[0].rings()[0]];
        rings.extend(given.iter().flat_map(|stretch| &stretch.rings()[1..]));
        let distances_m = distances_m(&rings);
        let mut needs = vec![[Inset::default(); 2]; rings.len()];
        let mut done = 0;
        let mut stale = Vec::new();
        for (index, range) in ring_ranges(given).enumerate() {
            match known.get(&address(&given[index])) {
                Some(&(old, was_beside)) if was_beside == beside(given, index) => {
                    needs[range].copy_from_slice(old);
                }
                _ => stale.push([
                    distances_m[range.start] - sight_m,
                    distances_m[range.end - 1] + sight_m,
                ]),
            }
        }
        for reach_m in stale {
            let [first, end] = reach_m.map(|at_m| distances_m.partition_point(|&it| it <= at_m));
            let first = first.saturating_sub(1).max(done);
            for (index, needs) in needs.iter_mut().enumerate().take(end).skip(first) {
                *needs = verge.needs(&rings, &distances_m, index, sight_m);
            }
            done = end;
        }
        let sides = [0, 1].map(|side| verge.tapered(&needs, &distances_m, side));
        let runs_on =
            [given[0].neighbours[0], given[given.len() - 1].neighbours[1]].map(|it| it.is_some());
        let with_insets = |ring: &Ring, index: usize| {
            // The stretches beyond the run share its outer rings.
            let is_shared = runs_on[0] && index < 2 || runs_on[1] && index + 2 >= rings.len();
            let inset = |side: &Vec<Inset>| side.get(index).copied().filter(|_| !is_shared);
            Ring {
                insets: sides.each_ref().map(|side| inset(side).unwrap_or_default()),
                ..*ring
            }
        };
        let narrowed = given
            .iter()
            .zip(ring_ranges(given))
            .map(|(stretch, range)| {
                let numbered = stretch.rings().iter().zip(range.clone());
                let own: Vec<_> = numbered
                    .map(|(ring, index)| with_insets(ring, index))
                    .collect();
                let [before, after] = stretch.neighbours;
                let neighbours = [
                    before.map(|ring| with_insets(&ring, range.start.saturating_sub(1))),
                    after.map(|ring| with_insets(&ring, range.end)),
                ];
                match own == stretch.rings() && neighbours == stretch.neighbours {
                    true => stretch.clone(),
                    false => Arc::new(Stretch::new(own, neighbours, stretch.fits_v)),
                }
            });
        Self {
            narrowed: narrowed.collect(),
            given: given.to_vec(),
            needs,
        }
    }
}
