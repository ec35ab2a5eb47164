//! The parts of a road that are left unbuilt, because a junction stands in for them.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use crate::path::ring::locate;
use crate::{Ring, RoadPath, Stretch};

/// Distances that differ by less are the same, and a part that is shorter is not built.
const SLACK_M: f64 = 1e-5;

/// A length of road to leave out. It is tied to a place, so that an edit elsewhere, which changes
/// every distance after it, leaves the gap where it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// The point of the centre line where it starts, in the road's own space.
    pub from_m: DVec3,
    /// How far it runs along the road from there. Negative runs toward the road's start.
    pub length_m: f64,
}

impl Gap {
    /// Whether it shares some of `path` with `other`.
    pub fn overlaps(&self, other: &Self, path: &RoadPath) -> bool {
        let own_m = ranges_m(&[*self], path);
        ranges_m(&[*other], path).iter().any(|other_m| {
            let shares =
                |own_m: &Range<f64>| own_m.start < other_m.end && other_m.start < own_m.end;
            own_m.iter().any(shares)
        })
    }
}

/// What is left of one stretch.
#[derive(Debug)]
struct CutStretch {
    of: Arc<Stretch>,
    kept_m: Vec<Range<f64>>,
    parts: Vec<Arc<Stretch>>,
}

/// A road's gaps, and the stretches that they leave.
#[derive(Debug, Default)]
pub(crate) struct Gaps {
    pub list: Vec<Gap>,
    remnants: Vec<CutStretch>,
    left: Vec<Arc<Stretch>>,
}

impl Gaps {
    /// The stretches that were last cut, less the gaps.
    pub fn stretches<'a>(&'a self, whole: &'a [Arc<Stretch>]) -> &'a [Arc<Stretch>] {
        match self.list.is_empty() {
            true => whole,
            false => &self.left,
        }
    }

    /// Catches up with the list, and with the stretches to build along `path`. What comes out as
    /// before keeps its `Arc`.
    pub fn cut(&mut self, path: &RoadPath, whole: &[Arc<Stretch>]) {
        let mut old = std::mem::take(&mut self.remnants);
        self.left.clear();
        if self.list.is_empty() {
            return;
        }
        let gaps_m = ranges_m(&self.list, path);
        for (stretch, &start_m) in whole.iter().zip(path.starts_m()) {
            let Some(kept_m) = kept_m(&gaps_m, start_m, stretch.length_m()) else {
                self.left.push(stretch.clone());
                continue;
            };
            let known = old.iter().position(|old| old.is(stretch, &kept_m));
            let remnant = known.map_or_else(
                || CutStretch::new(stretch, kept_m),
                |index| old.swap_remove(index),
            );
            self.left.extend_from_slice(&remnant.parts);
            self.remnants.push(remnant);
        }
    }
}

/// In order of their starts. On a closed path, each is also there a lap before and after.
fn ranges_m(gaps: &[Gap], path: &RoadPath) -> Vec<Range<f64>> {
    let laps: &[f64] = match path.is_closed() {
        true => &[-1.0, 0.0, 1.0],
        false => &[0.0],
    };
    let mut ranges_m = Vec::new();
    for gap in gaps {
        let start_m = path.nearest(gap.from_m).distance_m + gap.length_m.min(0.0);
        let starts_m = laps.iter().map(|lap| start_m + lap * path.length_m());
        ranges_m.extend(starts_m.map(|start_m| start_m..start_m + gap.length_m.abs()));
    }
    ranges_m.sort_by(|one, other| one.start.total_cmp(&other.start));
    ranges_m
}

/// The parts of a stretch that no gap covers, or nothing if none touches it.
fn kept_m(gaps_m: &[Range<f64>], start_m: f64, length_m: f64) -> Option<Vec<Range<f64>>> {
    let local_m = gaps_m
        .iter()
        .map(|gap_m| gap_m.start - start_m..gap_m.end - start_m);
    let mut touching_m = local_m
        .filter(|gap_m| gap_m.end > SLACK_M && gap_m.start < length_m - SLACK_M)
        .peekable();
    touching_m.peek()?;
    let (mut kept_m, mut from_m) = (Vec::new(), 0.0);
    for gap_m in touching_m.chain(std::iter::once(length_m..length_m)) {
        if gap_m.start > from_m + SLACK_M {
            kept_m.push(from_m..gap_m.start);
        }
        from_m = gap_m.end.max(from_m);
    }
    Some(kept_m)
}

impl CutStretch {
    fn new(stretch: &Arc<Stretch>, kept_m: Vec<Range<f64>>) -> Self {
        let parts = kept_m
            .iter()
            .map(|range_m| Arc::new(part(stretch, range_m)));
        Self {
            of: stretch.clone(),
            parts: parts.collect(),
            kept_m,
        }
    }

    fn is(&self, stretch: &Arc<Stretch>, kept_m: &[Range<f64>]) -> bool {
        let is_same = |(one, other): (&Range<f64>, &Range<f64>)| {
            (one.start - other.start).abs() + (one.end - other.end).abs() < SLACK_M
        };
        Arc::ptr_eq(&self.of, stretch)
            && self.kept_m.len() == kept_m.len()
            && self.kept_m.iter().zip(kept_m).all(is_same)
    }
}

/// It keeps the rings beyond its ends as neighbours, so it has no cap where it was cut.
fn part(stretch: &Stretch, range_m: &Range<f64>) -> Stretch {
    let (rings, distances_m) = (stretch.rings(), stretch.distances_m());
    let ring_at = |distance_m: f64| -> Ring {
        let (segment, share) = locate(distances_m, distance_m);
        rings[segment].toward(&rings[segment + 1], share)
    };
    let count_before = |distance_m: f64| distances_m.partition_point(|&at_m| at_m < distance_m);
    let inner = count_before(range_m.start + SLACK_M)..count_before(range_m.end - SLACK_M);
    let mut kept = vec![ring_at(range_m.start)];
    kept.extend_from_slice(rings.get(inner).unwrap_or_default());
    kept.push(ring_at(range_m.end));
    let before = rings[..count_before(range_m.start - SLACK_M)].last();
    let after = rings.get(count_before(range_m.end + SLACK_M));
    let neighbours = [
        before.copied().or(stretch.neighbours[0]),
        after.copied().or(stretch.neighbours[1]),
    ];
    Stretch::new(kept, neighbours, stretch.fits_v)
}
