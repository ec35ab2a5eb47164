//! The whole road, worked out a part at a time.

use std::sync::{Arc, Mutex, PoisonError};

use backroads_base::InvalidValue;
use glam::DVec2;

use super::draft::LegDraft;
use super::gates::{self, Gate, LEGS_PER_STAGE};
use super::leg::EndlessLeg;
use super::memo::Memo;
use super::{EndlessSettings, LocalLand};
use crate::WayPoint;

/// The anchors of this index and its negative lie beyond any road.
const LAST_ANCHOR: i64 = 512;

/// One endless road. Any thread may ask for any part, in any order, and gets the same bits.
pub struct EndlessPlan {
    settings: EndlessSettings,
    land: LocalLand,
    anchors: Memo<Gate>,
    stages: Memo<Arc<[Gate]>>,
    drafts: Memo<Arc<Mutex<LegDraft>>>,
    legs: Memo<Arc<EndlessLeg>>,
}

impl EndlessPlan {
    /// Plans nothing yet.
    pub fn new(settings: EndlessSettings, land: LocalLand) -> Result<Self, InvalidValue> {
        settings.check()?;
        Ok(Self {
            settings,
            land,
            anchors: Memo::default(),
            stages: Memo::default(),
            drafts: Memo::default(),
            legs: Memo::default(),
        })
    }

    /// The way point whose Z is nearest to `z_m`. `None` if the road misses the world.
    pub fn point_at(&self, z_m: f64) -> Option<WayPoint> {
        let z_m = self.within_extent_m(z_m);
        let (leg, at) = self.find(z_m, |point_m| (point_m.y - z_m).abs())?;
        Some(leg.points[at])
    }

    /// The way point that is nearest to an X and Z, of those in the same strip.
    pub fn point_near(&self, point_m: DVec2) -> Option<WayPoint> {
        self.find_near(point_m).map(|(leg, at)| leg.points[at])
    }

    pub(super) fn find_near(&self, point_m: DVec2) -> Option<(Arc<EndlessLeg>, usize)> {
        let point_m = DVec2::new(point_m.x.clamp(-1e7, 1e7), self.within_extent_m(point_m.y));
        self.find(point_m.y, |other_m| other_m.distance_squared(point_m))
    }

    /// The best point of the leg at `z_m` or, if that is outside the world, of the last one inside.
    fn find(&self, z_m: f64, miss: impl Fn(DVec2) -> f64) -> Option<(Arc<EndlessLeg>, usize)> {
        let index_at = |z_m: f64| (z_m / self.settings.strip_m()).floor() as i64;
        let [least_m, greatest_m] = self.land.extent_m();
        let (index, middle) = (index_at(z_m), index_at(least_m.midpoint(greatest_m)));
        let is_inside = self.land.bounds();
        let touches_world = |index| self.gates(index).iter().any(|gate| is_inside(gate.point_m));
        let best_of = |index| {
            let leg = touches_world(index).then(|| self.leg(index))?;
            leg.best_point(&miss).map(|at| (leg, at))
        };
        best_of(index).or_else(|| {
            // A road that heads for a side leaves the world long before the corners do.
            let (mut inner, mut outer) = (middle, index);
            while inner.abs_diff(outer) > 1 {
                let between = inner.midpoint(outer);
                *(if touches_world(between) {
                    &mut inner
                } else {
                    &mut outer
                }) = between;
            }
            best_of(inner).or_else(|| best_of(inner + (inner - index).signum()))
        })
    }

    fn within_extent_m(&self, z_m: f64) -> f64 {
        let [least_m, greatest_m] = self.land.extent_m();
        z_m.max(least_m).min(greatest_m)
    }

    pub(super) fn has_leg(&self, index: i64) -> bool {
        self.legs.has(index)
    }

    /// Does the next short step toward having a leg.
    pub(super) fn prepare(&self, index: i64) {
        let stage = index.div_euclid(LEGS_PER_STAGE);
        if self.stages.has(stage) {
            if let Some(leg) = self.revise(index) {
                self.legs.get_or_make(index, || leg);
            }
        } else if let Some(anchor) = (stage..=stage + 1).find(|&at| !self.anchors.has(at)) {
            self.anchor(anchor);
        } else {
            self.gates(index);
        }
    }

    pub(super) fn leg(&self, index: i64) -> Arc<EndlessLeg> {
        let mut revisions = std::iter::repeat_with(|| self.revise(index)).flatten();
        (self.legs).get_or_make(index, || revisions.next().expect("they never end"))
    }

    /// Does a short turn of work on a leg, and gives it once it is finished.
    fn revise(&self, index: i64) -> Option<Arc<EndlessLeg>> {
        let first = || LegDraft::new(&self.settings, &self.land, index, self.gates(index));
        let draft = self
            .drafts
            .get_or_make(index, || Mutex::new(first()).into());
        let mut draft = draft.lock().unwrap_or_else(PoisonError::into_inner);
        draft.revise(&self.settings, &self.land)
    }

    fn gates(&self, leg: i64) -> [Gate; 2] {
        let index = leg.div_euclid(LEGS_PER_STAGE);
        let stage = self.stages.get_or_make(index, || {
            let anchors = [index, index + 1].map(|index| self.anchor(index));
            gates::stage(&self.settings, &self.land, index, anchors).into()
        });
        let first = leg.rem_euclid(LEGS_PER_STAGE) as usize;
        [stage[first], stage[first + 1]]
    }

    /// Each anchor lies half way between two that come before it in this order, and keeps within
    /// the grade of both. So any two can be joined on any land, and one needs only ten others.
    fn anchor(&self, index: i64) -> Gate {
        self.anchors.get_or_make(index, || {
            let apart = index & -index;
            let parents = match index.abs() {
                0 => vec![],
                LAST_ANCHOR => vec![self.anchor(0)],
                _ => vec![self.anchor(index - apart), self.anchor(index + apart)],
            };
            gates::anchor(&self.settings, &self.land, index, &parents)
        })
    }
}
