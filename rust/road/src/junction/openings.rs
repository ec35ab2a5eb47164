//! Which junction has opened which gap in a road.

use std::collections::BTreeMap;

use super::Gap;
use crate::RoadPath;

/// A gap that a junction has opened in a road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening<Id> {
    /// The caller's id for the junction.
    pub junction: Id,
    /// The arm that stands in for it.
    pub arm: usize,
    /// What the road leaves out.
    pub gap: Gap,
}

/// The openings of every road, by the caller's id for it.
pub struct Openings<Id>(BTreeMap<Id, Vec<Opening<Id>>>);

impl<Id> Default for Openings<Id> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<Id: Copy + Ord> Openings<Id> {
    /// Those of one road.
    pub fn of(&self, road: Id) -> &[Opening<Id>] {
        self.0.get(&road).map_or(&[], Vec::as_slice)
    }

    /// What one road leaves out.
    pub fn gaps(&self, road: Id) -> Vec<Gap> {
        self.of(road).iter().map(|opening| opening.gap).collect()
    }

    /// Replaces one junction's openings in one road. Returns whether they differ.
    pub fn replace(&mut self, road: Id, junction: Id, wanted: Vec<Opening<Id>>) -> bool {
        let all = self.0.entry(road).or_default();
        let is_changed = !(all.iter().filter(|old| old.junction == junction)).eq(&wanted);
        if is_changed {
            all.retain(|old| old.junction != junction);
            all.extend(wanted);
        }
        if all.is_empty() {
            self.0.remove(&road);
        }
        is_changed
    }

    /// Another junction that shares some of `road`, which has `path`, with `junction`.
    pub fn overlap(&self, road: Id, path: &RoadPath, junction: Id) -> Option<Id> {
        let all = self.of(road).iter();
        let (own, others): (Vec<&Opening<_>>, Vec<_>) = all.partition(|it| it.junction == junction);
        let clashes = |other: &&Opening<_>| own.iter().any(|it| it.gap.overlaps(&other.gap, path));
        others.into_iter().find(clashes).map(|other| other.junction)
    }

    /// The first mouth that leads into a junction from `distance_m` along `road`, which has `path`,
    /// and how far ahead it is.
    pub fn next(
        &self,
        road: Id,
        path: &RoadPath,
        distance_m: f64,
        is_reverse: bool,
    ) -> Option<(Opening<Id>, f64)> {
        let facing = (self.of(road).iter()).filter(|it| (it.gap.length_m < 0.0) == is_reverse);
        let ahead = facing.filter_map(|&opening| {
            let along_m = path.nearest(opening.gap.from_m).distance_m - distance_m;
            let mut ahead_m = along_m * opening.gap.length_m.signum();
            if path.is_closed() {
                ahead_m = ahead_m.rem_euclid(path.length_m());
            }
            (ahead_m >= 0.0).then_some((opening, ahead_m))
        });
        ahead.min_by(|one, other| one.1.total_cmp(&other.1))
    }
}
