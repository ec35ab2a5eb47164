//! How ways join: end to end, and through junctions.

use std::sync::Arc;

use backroads_base::WorldPosition;
use glam::{DVec3, FloatExt};

use super::junction_layout::{JunctionLayout, MOUTH_WITHIN_M, cut_open};
use super::{CentreLinePoint, EntityId, Way, WaySection};

/// Two ends this near each other, and in line, are one road.
const JOINED_WITHIN_M: f64 = 0.5;

/// A point of a way, and the direction of travel there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WayPosition {
    /// Its number in the [`RoadGraph`], until that is next rebuilt.
    pub way: usize,
    /// From the way's first section.
    pub distance_m: f64,
    /// Whether travel is toward that section.
    pub is_reversed: bool,
}

impl WayPosition {
    /// The place `step_m` further on, which may be past an end.
    pub(crate) fn advanced(self, step_m: f64) -> Self {
        Self {
            distance_m: self.distance_m + if self.is_reversed { -step_m } else { step_m },
            ..self
        }
    }
}

/// What lies beyond the end of a way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WayLink {
    End,
    Onward(WayPosition),
    Junction { junction: usize, arm: usize },
}

#[derive(Debug)]
pub(crate) struct JunctionNode {
    pub id: EntityId,
    /// The start of each road, for a driver who leaves by it.
    pub arms: Vec<WayPosition>,
    /// Whether each is on the major road.
    pub priorities: Vec<bool>,
    pub centre_m: WorldPosition,
    pub radius_m: f64,
    /// The way from each arm to each other one.
    connectors: Vec<Option<usize>>,
}

impl JunctionNode {
    pub fn connector(&self, from: usize, to: usize) -> Option<usize> {
        let count = self.arms.len();
        (from < count && to < count).then(|| self.connectors[from * count + to])?
    }
}

/// Every way of a world.
#[derive(Debug, Default)]
pub struct RoadGraph {
    /// Roads first, and then the ways across junctions.
    ways: Vec<Arc<Way>>,
    road_count: usize,
    /// Beyond each way's first section and its last.
    links: Vec<[WayLink; 2]>,
    pub(crate) junctions: Vec<JunctionNode>,
    revision: u64,
}

impl RoadGraph {
    /// Replaces the roads and the junctions. Drivers find their places again by position.
    pub fn rebuild(&mut self, roads: Vec<Arc<Way>>, junctions: &[JunctionLayout]) {
        let roads: Vec<_> = roads
            .into_iter()
            .flat_map(|way| cut_open(way, junctions))
            .collect();
        *self = Self {
            road_count: roads.len(),
            links: vec![[WayLink::End; 2]; roads.len()],
            ways: roads,
            junctions: Vec::new(),
            revision: self.revision + 1,
        };
        self.join_ends();
        junctions
            .iter()
            .for_each(|layout| self.add_junction(layout));
    }

    /// Counts the calls of [`Self::rebuild`].
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The way that a [`WayPosition`] names.
    pub fn way(&self, index: usize) -> &Way {
        &self.ways[index]
    }

    /// Whether any way is part of `road`.
    pub fn has_road(&self, road: EntityId) -> bool {
        self.ways.iter().any(|way| way.owner == road)
    }

    /// The nearest place to `point_m` on `road`, or on any, and how far off it is.
    pub fn nearest(
        &self,
        road: Option<EntityId>,
        point_m: WorldPosition,
    ) -> Option<(WayPosition, f64)> {
        let ways =
            (0..self.road_count).filter(|&way| road.is_none_or(|id| self.ways[way].owner == id));
        self.nearest_among(ways, point_m)
    }

    /// The ways of `road`, and of all that can be driven to from it.
    pub fn reachable_from(&self, road: EntityId) -> Vec<usize> {
        let mut is_found: Vec<_> = self.ways.iter().map(|way| way.owner == road).collect();
        let mut found: Vec<_> = (0..self.road_count).filter(|&way| is_found[way]).collect();
        let mut visited = 0;
        while let Some(&way) = found.get(visited) {
            visited += 1;
            for link in &self.links[way] {
                let next = match link {
                    WayLink::End => &[],
                    WayLink::Onward(place) => std::slice::from_ref(place),
                    WayLink::Junction { junction, .. } => &self.junctions[*junction].arms[..],
                };
                let next = next.iter().map(|place| place.way);
                found.extend(next.filter(|&way| !std::mem::replace(&mut is_found[way], true)));
            }
        }
        found
    }

    pub(crate) fn nearest_among(
        &self,
        ways: impl Iterator<Item = usize>,
        point_m: WorldPosition,
    ) -> Option<(WayPosition, f64)> {
        let places = ways.map(|way| {
            let (distance_m, off_m) = self.ways[way].nearest(point_m);
            let place = WayPosition {
                way,
                distance_m,
                is_reversed: false,
            };
            (place, off_m)
        });
        places.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub(crate) fn is_connector(&self, way: usize) -> bool {
        way >= self.road_count
    }

    pub(crate) fn junction(&self, id: EntityId) -> Option<&JunctionNode> {
        self.junctions.iter().find(|junction| junction.id == id)
    }

    pub(crate) fn centre_line(&self, place: WayPosition) -> CentreLinePoint {
        self.ways[place.way].centre_line(place.distance_m, place.is_reversed)
    }

    /// How much of its way is left ahead of `place`. Negative past the end.
    pub(crate) fn left_m(&self, place: WayPosition) -> f64 {
        let way = &self.ways[place.way];
        match place.is_reversed {
            _ if way.is_closed() => f64::INFINITY,
            true => place.distance_m,
            false => way.length_m() - place.distance_m,
        }
    }

    pub(crate) fn link_ahead(&self, place: WayPosition) -> WayLink {
        self.links[place.way][usize::from(!place.is_reversed)]
    }

    /// Whether a driver may set off from `place`, which on a one-way road depends on direction.
    pub(crate) fn is_allowed(&self, place: WayPosition) -> bool {
        !(place.is_reversed && self.ways[place.way].attributes.is_one_way)
    }

    /// Both ends of every open road, each facing into its road.
    fn entrances(&self) -> impl Iterator<Item = (WayPosition, WorldPosition)> {
        let open = (0..self.road_count).filter(|&way| !self.ways[way].is_closed());
        open.flat_map(move |way| {
            [false, true].map(|is_reversed| {
                let place = WayPosition {
                    way,
                    distance_m: self.ways[way].length_m() * f64::from(is_reversed),
                    is_reversed,
                };
                (
                    place,
                    self.ways[way].ends()[usize::from(is_reversed)].position_m,
                )
            })
        })
    }

    fn link_behind(&mut self, entrance: WayPosition) -> &mut WayLink {
        &mut self.links[entrance.way][usize::from(entrance.is_reversed)]
    }

    fn join_ends(&mut self) {
        let mut ends: Vec<_> = self.entrances().collect();
        ends.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
        for (index, &(one, one_m)) in ends.iter().enumerate() {
            let near = ends[index + 1..].iter();
            for &(other, other_m) in near.take_while(|end| end.1.x - one_m.x < JOINED_WITHIN_M) {
                if one_m.distance(other_m) < JOINED_WITHIN_M
                    && self
                        .centre_line(one)
                        .forward
                        .dot(self.centre_line(other).forward)
                        < -0.5
                {
                    *self.link_behind(one) = WayLink::Onward(other);
                    *self.link_behind(other) = WayLink::Onward(one);
                }
            }
        }
    }

    fn add_junction(&mut self, layout: &JunctionLayout) {
        let arms = layout.mouths.iter().map(|mouth| {
            let ends = self
                .entrances()
                .filter(|end| self.ways[end.0.way].owner == mouth.road);
            let mut ends = ends.filter(|end| end.0.is_reversed != mouth.is_outbound);
            Some(
                ends.find(|end| end.1.distance(mouth.position_m) < MOUTH_WITHIN_M)?
                    .0,
            )
        });
        // A road may have moved or gone, and the junction not yet been built again.
        let Some(arms) = arms
            .collect::<Option<Vec<_>>>()
            .filter(|arms| arms.len() > 1)
        else {
            return;
        };
        let mut connectors = Vec::new();
        let mut lines_m = layout.lines_m.iter();
        for (arm, &from) in arms.iter().enumerate() {
            let junction = self.junctions.len();
            *self.link_behind(from) = WayLink::Junction { junction, arm };
            for &to in &arms {
                let line_m = lines_m.next().filter(|_| to != from);
                let way = line_m.and_then(|line_m| self.connector(layout.id, [from, to], line_m));
                connectors.push(way.map(|way| {
                    self.ways.push(Arc::new(way));
                    self.links.push([WayLink::End, WayLink::Onward(to)]);
                    self.ways.len() - 1
                }));
            }
        }
        let mouths_m = || layout.mouths.iter().map(|mouth| mouth.position_m);
        let centre_m = mouths_m().sum::<DVec3>() / arms.len() as f64;
        self.junctions.push(JunctionNode {
            id: layout.id,
            radius_m: mouths_m()
                .map(|mouth_m| mouth_m.distance(centre_m))
                .fold(0.0, f64::max),
            priorities: layout
                .mouths
                .iter()
                .map(|mouth| mouth.has_priority)
                .collect(),
            centre_m,
            arms,
            connectors,
        });
    }

    fn connector(
        &self,
        owner: EntityId,
        arms: [WayPosition; 2],
        line_m: &[WorldPosition],
    ) -> Option<Way> {
        let [start, end] = arms.map(|arm| self.ways[arm.way].ends()[usize::from(arm.is_reversed)]);
        let sections = line_m.iter().enumerate().map(|(index, &surface_m)| {
            let share = index as f64 / (line_m.len() - 1) as f64;
            let (up, crown_m) = (
                start.up.lerp(end.up, share),
                start.crown_m.lerp(end.crown_m, share),
            );
            WaySection {
                position_m: surface_m - up * crown_m,
                up,
                width_m: start.width_m.lerp(end.width_m, share),
                crown_m,
            }
        });
        Way::new(owner, self.ways[arms[1].way].attributes, sections.collect())
    }
}
