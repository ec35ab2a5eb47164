//! One junction through its roads' edits: built again only when its shape changes.

use std::sync::Arc;

use backroads_base::WorldPosition;
use glam::DAffine3;

use super::{
    Arm, Junction, JunctionError, JunctionLayout, JunctionRoad, JunctionSettings, Opening,
};

/// A junction as last joined, with the caller's ids for its roads. Its positions are true ones.
pub struct JunctionModel<Id> {
    junction: Option<Arc<Junction>>,
    roads: Vec<Id>,
    /// Those before the last change, which may still have its gaps.
    former_roads: Vec<Id>,
    revision: u64,
}

impl<Id> Default for JunctionModel<Id> {
    fn default() -> Self {
        Self {
            junction: None,
            roads: Vec::new(),
            former_roads: Vec::new(),
            revision: 0,
        }
    }
}

impl<Id: Copy + PartialEq> JunctionModel<Id> {
    /// Joins `roads`, which `ids` name, near `hint_m`. A failure takes the junction down.
    pub fn join(
        &mut self,
        ids: Vec<Id>,
        roads: &[JunctionRoad],
        hint_m: WorldPosition,
        settings: &JunctionSettings,
    ) -> Result<(), JunctionError> {
        self.former_roads = std::mem::replace(&mut self.roads, ids);
        let outcome = JunctionLayout::new(roads, hint_m, settings).and_then(|layout| {
            match self.junction.as_mut().and_then(Arc::get_mut) {
                Some(junction) if junction.layout.matches(&layout) => junction.renumber(&layout),
                _ => self.replace(Some(layout.build()?)),
            }
            Ok(())
        });
        if outcome.is_err() && self.junction.is_some() {
            self.replace(None);
        }
        outcome
    }

    /// Takes it down, and lets go of its roads.
    pub fn clear(&mut self) {
        self.replace(None);
        self.former_roads = std::mem::take(&mut self.roads);
    }

    /// `None` while it cannot be built.
    pub fn junction(&self) -> Option<&Arc<Junction>> {
        self.junction.as_ref()
    }

    /// Rises each time that its surface changes or goes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The roads that it last tried to join, by the numbers that its arms know them by.
    pub fn roads(&self) -> &[Id] {
        &self.roads
    }

    /// Clockwise from above. Empty while it cannot be built.
    pub fn arms(&self) -> &[Arm] {
        self.junction().map_or(&[], |it| &it.layout.arms)
    }

    /// The road that an arm is part of.
    pub fn arm_road(&self, arm: usize) -> Option<Id> {
        Some(self.roads[self.arms().get(arm)?.road])
    }

    /// The middle of an arm's mouth, with +Z leading out, in a scene whose zero is at `origin_m`.
    pub fn arm_pose(&self, arm: usize, origin_m: WorldPosition) -> Option<DAffine3> {
        let layout = &self.junction()?.layout;
        let mouth = layout.arms.get(arm)?.mouth;
        Some(DAffine3::from_translation(layout.anchor_m - origin_m) * mouth.pose())
    }

    /// Whether traffic from the other arms gives way to this one's.
    pub fn has_priority(&self, arm: usize) -> bool {
        let pair = self.junction().and_then(|it| it.layout.priority());
        pair.is_some_and(|pair| pair.contains(&arm))
    }

    /// Points on its surface, in by the first of `arms` and out by the second. `lefts_m` are the
    /// driver's distances to the left of each road's middle. Empty for an unknown arm.
    pub fn crossing_m(&self, arms: [usize; 2], lefts_m: [f64; 2]) -> Vec<WorldPosition> {
        let has_arms = arms[0].max(arms[1]) < self.arms().len();
        let Some(junction) = self.junction().filter(|_| has_arms) else {
            return Vec::new();
        };
        let points_m = junction.crossing_m(arms, lefts_m).into_iter();
        (points_m.map(|at_m| junction.layout.anchor_m + at_m)).collect()
    }

    /// The edge of its lanes, clockwise from above.
    pub fn outline_m(&self) -> impl Iterator<Item = WorldPosition> {
        let junction = self.junction.iter();
        junction.flat_map(|it| it.outline_m().map(|at_m| it.layout.anchor_m + at_m))
    }

    /// Whether it is built within `reach_m` of `centre_m`, and not over or under it.
    pub fn is_at(&self, centre_m: WorldPosition, reach_m: f64) -> bool {
        self.junction().is_some_and(|junction| {
            let offset_m = junction.layout.anchor_m + junction.layout.centre_m - centre_m;
            offset_m.with_y(0.0).length() < reach_m && offset_m.y.abs() < super::meeting::HEADROOM_M
        })
    }

    /// Each road that it has or has just lost, with the gaps that it needs there under its own id.
    pub fn openings(&self, junction: Id) -> impl Iterator<Item = (Id, Vec<Opening<Id>>)> {
        self.former_roads
            .iter()
            .chain(&self.roads)
            .map(move |&road| {
                let arms = self.arms().iter().enumerate();
                let own = arms.filter(|(_, arm)| self.roads[arm.road] == road);
                let openings = own.map(|(arm, &Arm { gap, .. })| Opening { junction, arm, gap });
                (road, openings.collect())
            })
    }

    fn replace(&mut self, junction: Option<Junction>) {
        self.junction = junction.map(Arc::new);
        self.revision += 1;
    }
}

/// Each place where `road` needs a junction with some of `roads`, which may include itself: its
/// centre, and the numbers of its roads with the major one first. Roads that merely run side by
/// side, or end to end, need none.
pub fn sites(road: &JunctionRoad, roads: &[JunctionRoad]) -> Vec<(WorldPosition, Vec<usize>)> {
    let settings = JunctionSettings::default();
    let site = |place_m| {
        let is_near = |&number: &usize| roads[number].is_near(place_m, settings.reach_m);
        let numbers: Vec<_> = (0..roads.len()).filter(is_near).collect();
        let near: Vec<_> = numbers.iter().map(|&at| roads[at].clone()).collect();
        let layout = JunctionLayout::new(&near, place_m, &settings).ok()?;
        let mut joined = Vec::new();
        for number in layout.arms.iter().map(|arm| numbers[arm.road]) {
            if !joined.contains(&number) {
                joined.push(number);
            }
        }
        Some((layout.anchor_m + layout.centre_m, joined))
    };
    let places_m = road.meetings_m(roads, settings.reach_m).into_iter();
    places_m.filter_map(site).collect()
}
