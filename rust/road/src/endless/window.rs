//! The part of an endless road that is laid.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec2;

use super::leg::EndlessLeg;
use super::{EndlessPlan, SPAN_M};
use crate::{SPANS_PER_STRETCH, WayPoint};

const STRETCH_M: f64 = SPAN_M * SPANS_PER_STRETCH as f64;
/// This many stretches on each side of the place that is followed are never left for later.
const URGENT_STRETCHES: usize = 2;

/// One stretch of a leg.
#[derive(Clone)]
struct LegStretch {
    leg: Arc<EndlessLeg>,
    stretch: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum WindowEnd {
    Back,
    Front,
}

/// Follows a moving place. What it holds depends on the calls made, and never on their timing: a
/// leg that no worker has planned yet is planned by the caller.
pub struct EndlessWindow {
    plan: Arc<EndlessPlan>,
    places: VecDeque<LegStretch>,
}

impl LegStretch {
    fn points(&self) -> &[WayPoint] {
        &self.leg.points[self.stretch * SPANS_PER_STRETCH..][..SPANS_PER_STRETCH]
    }

    fn next(&self, side: WindowEnd, plan: &EndlessPlan) -> Self {
        let last = |leg: &EndlessLeg| leg.is_inside.len() - 1;
        let (leg, stretch) = match side {
            WindowEnd::Front if self.stretch == last(&self.leg) => {
                (plan.leg(self.leg.index + 1), 0)
            }
            WindowEnd::Front => (self.leg.clone(), self.stretch + 1),
            WindowEnd::Back if self.stretch == 0 => {
                let leg = plan.leg(self.leg.index - 1);
                (leg.clone(), last(&leg))
            }
            WindowEnd::Back => (self.leg.clone(), self.stretch - 1),
        };
        Self { leg, stretch }
    }
}

impl EndlessWindow {
    /// Holds nothing yet.
    pub fn new(plan: EndlessPlan) -> Self {
        Self {
            plan: plan.into(),
            places: VecDeque::new(),
        }
    }

    /// The road that it shows a part of.
    pub fn plan(&self) -> &EndlessPlan {
        &self.plan
    }

    /// Whether it has yet to find any road.
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Moves toward holding `reach_m` of road on each side of an X and Z, and says whether it
    /// changed. The road close by comes at once, and the rest by a stretch with each call.
    pub fn follow(&mut self, point_m: DVec2, reach_m: f64) -> bool {
        let Some((leg, point)) = self.plan.find_near(point_m) else {
            return false;
        };
        let stretch = point / SPANS_PER_STRETCH;
        let is_here = |place: &LegStretch| (place.leg.index, place.stretch) == (leg.index, stretch);
        let here = self.places.iter().position(is_here);
        if here.is_none() {
            self.places = [LegStretch { leg, stretch }].into();
        }
        let behind = here.unwrap_or_default();
        let mut sides = [
            (self.places.len() - 1 - behind, WindowEnd::Front),
            (behind, WindowEnd::Back),
        ];
        sides.sort_by_key(|&(count, _)| count);

        let wanted = ((reach_m / STRETCH_M).ceil() as usize).max(URGENT_STRETCHES);
        let (mut has_grown, mut has_shrunk) = (here.is_none(), false);
        for (mut count, side) in sides {
            while (count < URGENT_STRETCHES || (count < wanted && !has_grown)) && self.grow(side) {
                (count, has_grown) = (count + 1, true);
            }
            // The spare one keeps a car that stands at a join from building and freeing by turns.
            for _ in wanted + 1..count {
                has_shrunk = true;
                match side {
                    WindowEnd::Front => self.places.pop_back(),
                    WindowEnd::Back => self.places.pop_front(),
                };
            }
        }
        has_grown || has_shrunk
    }

    /// The way points held and one more at each end, for [`crate::Road::set_excerpt`].
    pub fn way_points(&self, scale: f64) -> Vec<WayPoint> {
        let (Some(before), Some(after)) =
            (self.beyond(WindowEnd::Back), self.beyond(WindowEnd::Front))
        else {
            return Vec::new();
        };
        let mut points = vec![before.points()[SPANS_PER_STRETCH - 1]];
        points.extend(self.places.iter().flat_map(LegStretch::points));
        points.extend(&after.points()[..2]);
        points.iter_mut().for_each(|point| point.scale = scale);
        points
    }

    /// A few milliseconds of planning that will soon be needed, for a worker to do.
    pub fn next_job(&self) -> Option<impl FnOnce() + Send + use<>> {
        let (first, last) = (
            self.places.front()?.leg.index,
            self.places.back()?.leg.index,
        );
        let soon = [last + 1, first - 1, last + 2, first - 2];
        let index = soon.into_iter().find(|&index| !self.plan.has_leg(index))?;
        let plan = self.plan.clone();
        Some(move || plan.prepare(index))
    }

    fn beyond(&self, side: WindowEnd) -> Option<LegStretch> {
        let end = match side {
            WindowEnd::Front => self.places.back(),
            WindowEnd::Back => self.places.front(),
        };
        end.map(|end| end.next(side, &self.plan))
    }

    /// Adds a stretch, unless the world ends there.
    fn grow(&mut self, side: WindowEnd) -> bool {
        let Some(place) = self.beyond(side).filter(|it| it.leg.is_inside[it.stretch]) else {
            return false;
        };
        match side {
            WindowEnd::Front => self.places.push_back(place),
            WindowEnd::Back => self.places.push_front(place),
        }
        true
    }
}
