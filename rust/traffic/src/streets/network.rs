//! How ways join: end to end, and through junctions.

use std::sync::Arc;

use backroads_base::WorldPosition;
use glam::{DVec3, FloatExt};

use super::site::{JunctionSite, MOUTH_WITHIN_M, cut_open};
use super::{Key, Knot, Spot, Way};

/// Two ends this near each other, and in line, are one road.
const JOINED_WITHIN_M: f64 = 0.5;

/// A point of a way, and the direction of travel there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// Its number in the [`Network`], until that is next laid.
    pub way: usize,
    /// From the way's first knot.
    pub distance_m: f64,
    /// Whether travel is toward that knot.
    pub is_reversed: bool,
}

impl Place {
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
pub(crate) enum Link {
    End,
    Onward(Place),
    Junction { junction: usize, arm: usize },
}

#[derive(Debug)]
pub(crate) struct Junction {
    pub key: Key,
    /// The start of each road, for a driver who leaves by it.
    pub arms: Vec<Place>,
    /// Whether each is on the major road.
    pub priorities: Vec<bool>,
    pub centre_m: WorldPosition,
    pub radius_m: f64,
    /// The way from each arm to each other one.
    connectors: Vec<Option<usize>>,
}

impl Junction {
    pub fn connector(&self, from: usize, to: usize) -> Option<usize> {
        let count = self.arms.len();
        (from < count && to < count).then(|| self.connectors[from * count + to])?
    }
}

/// Every way of a world.
#[derive(Debug, Default)]
pub struct Network {
    /// Roads first, and then the ways across junctions.
    ways: Vec<Arc<Way>>,
    road_count: usize,
    /// Beyond each way's first knot and its last.
    links: Vec<[Link; 2]>,
    pub(crate) junctions: Vec<Junction>,
    revision: u64,
}

impl Network {
    /// Replaces the roads and the junctions. Drivers find their places again by position.
    pub fn lay(&mut self, roads: Vec<Arc<Way>>, junctions: &[JunctionSite]) {
        let roads: Vec<_> = roads
            .into_iter()
            .flat_map(|way| cut_open(way, junctions))
            .collect();
        *self = Self {
            road_count: roads.len(),
            links: vec![[Link::End; 2]; roads.len()],
            ways: roads,
            junctions: Vec::new(),
            revision: self.revision + 1,
        };
        self.join_ends();
        junctions.iter().for_each(|site| self.add_junction(site));
    }

    /// Counts the calls of [`Self::lay`].
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The way that a [`Place`] names.
    pub fn way(&self, index: usize) -> &Way {
        &self.ways[index]
    }

    /// Whether any way is part of `road`.
    pub fn has_road(&self, road: Key) -> bool {
        self.ways.iter().any(|way| way.owner == road)
    }

    /// The nearest place to `point_m` on `road`, or on any, and how far off it is.
    pub fn nearest(&self, road: Option<Key>, point_m: WorldPosition) -> Option<(Place, f64)> {
        let ways =
            (0..self.road_count).filter(|&way| road.is_none_or(|key| self.ways[way].owner == key));
        self.nearest_among(ways, point_m)
    }

    /// The ways of `road`, and of all that can be driven to from it.
    pub fn reachable_from(&self, road: Key) -> Vec<usize> {
        let mut is_found: Vec<_> = self.ways.iter().map(|way| way.owner == road).collect();
        let mut found: Vec<_> = (0..self.road_count).filter(|&way| is_found[way]).collect();
        let mut visited = 0;
        while let Some(&way) = found.get(visited) {
            visited += 1;
            for link in &self.links[way] {
                let next = match link {
                    Link::End => &[],
                    Link::Onward(place) => std::slice::from_ref(place),
                    Link::Junction { junction, .. } => &self.junctions[*junction].arms[..],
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
    ) -> Option<(Place, f64)> {
        let places = ways.map(|way| {
            let (distance_m, off_m) = self.ways[way].nearest(point_m);
            let place = Place {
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

    pub(crate) fn junction(&self, key: Key) -> Option<&Junction> {
        self.junctions.iter().find(|junction| junction.key == key)
    }

    pub(crate) fn spot(&self, place: Place) -> Spot {
        self.ways[place.way].spot(place.distance_m, place.is_reversed)
    }

    /// How much of its way is left ahead of `place`. Negative past the end.
    pub(crate) fn left_m(&self, place: Place) -> f64 {
        let way = &self.ways[place.way];
        match place.is_reversed {
            _ if way.is_closed() => f64::INFINITY,
            true => place.distance_m,
            false => way.length_m() - place.distance_m,
        }
    }

    pub(crate) fn link_ahead(&self, place: Place) -> Link {
        self.links[place.way][usize::from(!place.is_reversed)]
    }

    /// Whether a driver may set off from `place`, which on a one-way road depends on direction.
    pub(crate) fn is_allowed(&self, place: Place) -> bool {
        !(place.is_reversed && self.ways[place.way].paving.is_one_way)
    }

    /// Both ends of every open road, each facing into its road.
    fn entrances(&self) -> impl Iterator<Item = (Place, WorldPosition)> {
        let open = (0..self.road_count).filter(|&way| !self.ways[way].is_closed());
        open.flat_map(move |way| {
            [false, true].map(|is_reversed| {
                let place = Place {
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

    fn link_behind(&mut self, entrance: Place) -> &mut Link {
        &mut self.links[entrance.way][usize::from(entrance.is_reversed)]
    }

    fn join_ends(&mut self) {
        let mut ends: Vec<_> = self.entrances().collect();
        ends.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
        for (index, &(one, one_m)) in ends.iter().enumerate() {
            let near = ends[index + 1..].iter();
            for &(other, other_m) in near.take_while(|end| end.1.x - one_m.x < JOINED_WITHIN_M) {
                if one_m.distance(other_m) < JOINED_WITHIN_M
                    && self.spot(one).forward.dot(self.spot(other).forward) < -0.5
                {
                    *self.link_behind(one) = Link::Onward(other);
                    *self.link_behind(other) = Link::Onward(one);
                }
            }
        }
    }

    fn add_junction(&mut self, site: &JunctionSite) {
        let arms = site.mouths.iter().map(|mouth| {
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
        let mut lines_m = site.lines_m.iter();
        for (arm, &from) in arms.iter().enumerate() {
            let junction = self.junctions.len();
            *self.link_behind(from) = Link::Junction { junction, arm };
            for &to in &arms {
                let line_m = lines_m.next().filter(|_| to != from);
                let way = line_m.and_then(|line_m| self.connector(site.key, [from, to], line_m));
                connectors.push(way.map(|way| {
                    self.ways.push(Arc::new(way));
                    self.links.push([Link::End, Link::Onward(to)]);
                    self.ways.len() - 1
                }));
            }
        }
        let mouths_m = || site.mouths.iter().map(|mouth| mouth.position_m);
        let centre_m = mouths_m().sum::<DVec3>() / arms.len() as f64;
        self.junctions.push(Junction {
            key: site.key,
            radius_m: mouths_m()
                .map(|mouth_m| mouth_m.distance(centre_m))
                .fold(0.0, f64::max),
            priorities: site.mouths.iter().map(|mouth| mouth.has_priority).collect(),
            centre_m,
            arms,
            connectors,
        });
    }

    fn connector(&self, owner: Key, arms: [Place; 2], line_m: &[WorldPosition]) -> Option<Way> {
        let [start, end] = arms.map(|arm| self.ways[arm.way].ends()[usize::from(arm.is_reversed)]);
        let knots = line_m.iter().enumerate().map(|(index, &surface_m)| {
            let share = index as f64 / (line_m.len() - 1) as f64;
            let (up, crown_m) = (
                start.up.lerp(end.up, share),
                start.crown_m.lerp(end.crown_m, share),
            );
            Knot {
                position_m: surface_m - up * crown_m,
                up,
                width_m: start.width_m.lerp(end.width_m, share),
                crown_m,
            }
        });
        Way::new(owner, self.ways[arms[1].way].paving, knots.collect())
    }
}
