//! Places in a lane where a car can be put: back on the road, or into traffic.

use backroads_base::WorldPosition;
use fastrand::Rng;
use glam::{DMat3, DQuat, DVec3};

use crate::world::{CentreLinePoint, HEADROOM_M};
use crate::{
    BodyOutline, EntityId, Lane, Obstacle, RigidMotion, RoadGraph, TrafficWorld, WayAttributes,
    WayPosition,
};

/// The step and the reach of the search for a free place.
const SEARCH_STEP_M: f64 = 2.0;
const SEARCH_STEPS: i32 = 150;
/// The braking and the time that a car is left to react to one that is put near it.
const BRAKING_M_S2: f64 = 3.0;
const REACTION_S: f64 = 1.2;
/// New traffic starts at a speed for which no bend ahead needs more than this.
const CORNERING_M_S2: f64 = 2.5;
/// It starts no nearer than this to a road's end, where there may be a junction.
const END_MARGIN_M: f64 = 12.0;

/// A place in a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpawnPoint {
    /// The road that it is on.
    pub road: EntityId,
    /// Where on which way, and in which direction.
    pub place: WayPosition,
    /// The lane.
    pub lane: Lane,
}

impl SpawnPoint {
    /// The nearest point on `road`, or on any, in the direction and lane that suit a body.
    pub fn nearest(
        network: &RoadGraph,
        road: Option<EntityId>,
        motion: &RigidMotion,
        keeps_left: bool,
    ) -> Option<Self> {
        let (mut place, _) = network.nearest(road, motion.position_m)?;
        let attributes = &network.way(place.way).attributes;
        place.is_reversed = !attributes.is_one_way
            && network.centre_line(place).forward.dot(motion.forward()) < 0.0;
        let centre_line = network.centre_line(place);
        let offset_m = (motion.position_m - centre_line.position_m).dot(centre_line.left);
        let side = Lane {
            index: 0,
            keeps_left,
        };
        Some(Self {
            road: network.way(place.way).owner,
            place,
            lane: nearest_lane(
                attributes,
                &centre_line,
                side,
                attributes.own_lane_count(),
                offset_m,
            ),
        })
    }

    /// A body that stands here on the surface, and rolls at `speed_m_s`.
    pub fn motion(
        &self,
        network: &RoadGraph,
        outline: &BodyOutline,
        speed_m_s: f64,
    ) -> RigidMotion {
        let surface = |step_m: f64| {
            let centre_line = network.centre_line(self.place.advanced(step_m));
            centre_line.surface(
                self.lane
                    .offset_m(&network.way(self.place.way).attributes, centre_line.width_m),
            )
        };
        let axle_m = 0.6 * outline.half_length_m.max(0.1);
        let ((rear_m, _), (middle_m, up), (front_m, _)) =
            (surface(-axle_m), surface(0.0), surface(axle_m));
        let forward = (front_m - rear_m).normalize_or(network.centre_line(self.place).forward);
        let right = forward.cross(up).normalize_or(DVec3::X);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, right.cross(forward), -forward));
        let rise_m = (rear_m.midpoint(front_m) - middle_m).dot(up);
        RigidMotion {
            position_m: middle_m + up * rise_m - rotation * outline.centre_m,
            rotation,
            velocity_m_s: forward * speed_m_s,
            spin_rad_s: DVec3::ZERO,
        }
    }

    /// This point and those in its lane on either side of it, nearest first, where the whole
    /// outline is on the road. With `is_ahead_first`, all those ahead come before any behind.
    pub fn neighbours(
        self,
        network: &RoadGraph,
        outline: &BodyOutline,
        is_ahead_first: bool,
    ) -> impl Iterator<Item = Self> {
        let way = network.way(self.place.way);
        let margin_m = (outline.half_length_m + 0.2).min(0.5 * way.length_m());
        let on_road_m = match way.is_closed() {
            true => f64::MIN..=f64::MAX,
            false => margin_m..=way.length_m() - margin_m,
        };
        let start = WayPosition {
            distance_m: self
                .place
                .distance_m
                .clamp(*on_road_m.start(), *on_road_m.end()),
            ..self.place
        };
        let steps = (0..2 * SEARCH_STEPS).map(move |count| match is_ahead_first {
            true if count < SEARCH_STEPS => count,
            true => SEARCH_STEPS - 1 - count,
            false if count % 2 == 0 => -count / 2,
            false => (count + 1) / 2,
        });
        steps
            .map(move |step| start.advanced(f64::from(step) * SEARCH_STEP_M))
            .filter(move |place| on_road_m.contains(&place.distance_m))
            .map(move |place| Self { place, ..self })
    }

    /// Whether a body could be here at this speed without it, or any other, having to brake hard.
    pub fn is_free(
        &self,
        world: &TrafficWorld,
        id: EntityId,
        outline: &BodyOutline,
        speed_m_s: f64,
    ) -> bool {
        let own = Obstacle::new(
            id,
            outline,
            &self.motion(&world.network, outline, speed_m_s),
        );
        let mut others = world.obstacles.near(own.centre_m, 250.0);
        !others.any(|other| {
            other.obstructs(id, outline) && self.is_crowded_by(&world.network, &own, other)
        })
    }

    /// The speed, up to `most_m_s`, from which the bends ahead and the road's end need no hard
    /// braking.
    pub fn safe_speed_m_s(&self, network: &RoadGraph, most_m_s: f64) -> f64 {
        const STEP_M: f64 = 4.0;
        let grip = network.way(self.place.way).attributes.grip.min(1.0);
        let braking_m_s2 = 0.6 * BRAKING_M_S2 * grip;
        let to_end_m = (network.left_m(self.place) - END_MARGIN_M).max(0.0);
        let mut safe_m2_s2 = (most_m_s * most_m_s).min(2.0 * braking_m_s2 * to_end_m);
        let (mut ahead_m, mut forward) = (
            0.0,
            network.centre_line(self.place.advanced(-STEP_M)).forward,
        );
        while 2.0 * braking_m_s2 * ahead_m < safe_m2_s2 {
            let next = network.centre_line(self.place.advanced(ahead_m)).forward;
            let bend_m2_s2 = CORNERING_M_S2 * grip * STEP_M / next.distance(forward);
            safe_m2_s2 =
                safe_m2_s2.min(bend_m2_s2 + 2.0 * braking_m_s2 * (ahead_m - STEP_M).max(0.0));
            (ahead_m, forward) = (ahead_m + STEP_M, next);
        }
        safe_m2_s2.sqrt()
    }

    fn is_crowded_by(&self, network: &RoadGraph, own: &Obstacle, other: &Obstacle) -> bool {
        let apart_m = other.centre_m - own.centre_m;
        let (speed_m_s, other_m_s) = (own.velocity_m_s.length(), other.velocity_m_s.length());
        let gap_m = apart_m.length() - own.reach_m(own.forward) - other.reach_m(other.forward);
        let needed_m = |behind_m_s: f64, ahead_m_s: f64| {
            let excess_m2_s2 = behind_m_s * behind_m_s - ahead_m_s * ahead_m_s.abs();
            2.0 + REACTION_S * behind_m_s + excess_m2_s2.max(0.0) / (2.0 * BRAKING_M_S2)
        };
        if gap_m > needed_m(speed_m_s + other_m_s, 0.0) {
            return false;
        }
        // It is measured against the lane where it is, which round a bend is not straight ahead.
        let way = network.way(self.place.way);
        let (distance_m, _) = way.nearest(other.centre_m);
        let centre_line = way.centre_line(distance_m, self.place.is_reversed);
        let from_lane_m = other.centre_m
            - centre_line
                .surface(self.lane.offset_m(&way.attributes, centre_line.width_m))
                .0;
        let half_width_m = own.reach_m(own.forward.cross(centre_line.up()).normalize_or_zero());
        let is_in_lane = from_lane_m.dot(centre_line.left).abs()
            < half_width_m + other.reach_m(centre_line.left) + 0.3
            && from_lane_m.dot(centre_line.up()).abs() < HEADROOM_M;
        let along_m_s = other.velocity_m_s.dot(centre_line.forward);
        is_in_lane
            && match apart_m.dot(own.forward + centre_line.forward) > 0.0 {
                true => gap_m < needed_m(speed_m_s, along_m_s),
                false => gap_m < needed_m(along_m_s.max(0.0), speed_m_s),
            }
    }
}

/// Of the first `count` lanes on `side`, the nearest to `offset_m` left of the centre line.
pub(crate) fn nearest_lane(
    attributes: &WayAttributes,
    centre_line: &CentreLinePoint,
    side: Lane,
    count: usize,
    offset_m: f64,
) -> Lane {
    let off_m = |lane: &Lane| (lane.offset_m(attributes, centre_line.width_m) - offset_m).abs();
    let lanes = (0..count).map(|index| Lane { index, ..side });
    lanes
        .min_by(|a, b| off_m(a).total_cmp(&off_m(b)))
        .unwrap_or(side)
}

/// The parts of some roads that lie within a sphere.
#[derive(Debug, Default)]
pub struct SpawnArea {
    /// Where each piece starts, its length, and the length of all up to its end.
    pieces: Vec<(WayPosition, f64, f64)>,
}

impl SpawnArea {
    /// Gathers what there is of `ways` within `radius_m` of a point.
    pub fn gather(
        &mut self,
        network: &RoadGraph,
        ways: &[usize],
        centre_m: WorldPosition,
        radius_m: f64,
    ) {
        self.pieces.clear();
        let mut total_m = 0.0;
        for &way in ways {
            for (distance_m, length_m) in network.way(way).pieces_within(centre_m, radius_m) {
                total_m += length_m;
                let start = WayPosition {
                    way,
                    distance_m,
                    is_reversed: false,
                };
                self.pieces.push((start, length_m, total_m));
            }
        }
    }

    /// The length of its centre lines.
    pub fn length_m(&self) -> f64 {
        self.pieces.last().map_or(0.0, |piece| piece.2)
    }

    /// A point at random, which may not be free. It faces back along its road if `is_reversed`
    /// and that is allowed.
    pub fn draw(
        &self,
        network: &RoadGraph,
        rng: &mut Rng,
        is_reversed: bool,
        keeps_left: bool,
    ) -> Option<SpawnPoint> {
        let drawn_m = rng.f64() * self.length_m();
        let index = self.pieces.partition_point(|piece| piece.2 < drawn_m);
        let &(start, length_m, total_m) = self.pieces.get(index)?;
        let way = network.way(start.way);
        // Two cars cannot pass on a single lane, so all of its traffic goes one way.
        let place = WayPosition {
            is_reversed: is_reversed && !way.attributes.is_one_way && way.attributes.lane_count > 1,
            ..start.advanced(length_m - (total_m - drawn_m))
        };
        let lane = Lane {
            index: rng.usize(..way.attributes.own_lane_count()),
            keeps_left,
        };
        let margin_m = END_MARGIN_M.min(0.3 * way.length_m());
        let is_inside =
            way.is_closed() || (margin_m..way.length_m() - margin_m).contains(&place.distance_m);
        is_inside.then_some(SpawnPoint {
            road: way.owner,
            place,
            lane,
        })
    }
}
