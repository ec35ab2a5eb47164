//! The bodies on the roads, sorted so that those near a point are quick to find.

use backroads_base::WorldPosition;
use glam::DVec3;

use super::EntityId;
use crate::RigidMotion;

const CELL_M: f64 = 64.0;
/// Bodies further apart than this in height are on different levels.
pub(crate) const HEADROOM_M: f64 = 3.5;

/// A body's outline from above, in its own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyOutline {
    /// The middle of the outline, at the height of the ground that it stands on.
    pub centre_m: DVec3,
    /// Along Z.
    pub half_length_m: f64,
    /// Along X.
    pub half_width_m: f64,
    /// The collision layers that it is in.
    pub layers: u32,
    /// Those that it collides with. It drives through bodies in none of them.
    pub mask: u32,
}

impl BodyOutline {
    /// The outline round `points_m`, of a body that meets all layers. It stands at the height
    /// `floor_m`, or on its lowest point. With no points, it is a metre wide.
    pub fn around(points_m: &[DVec3], floor_m: Option<f64>) -> Self {
        let points_m = || points_m.iter().copied().filter(|at_m| at_m.is_finite());
        let low_m = (points_m().reduce(DVec3::min)).unwrap_or(DVec3::new(-0.5, 0.0, -0.5));
        let high_m = points_m().reduce(DVec3::max).unwrap_or(-low_m);
        Self {
            centre_m: low_m.midpoint(high_m).with_y(floor_m.unwrap_or(low_m.y)),
            half_length_m: 0.5 * (high_m.z - low_m.z),
            half_width_m: 0.5 * (high_m.x - low_m.x),
            layers: u32::MAX,
            mask: u32::MAX,
        }
    }
}

/// Something that drivers keep clear of.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    /// Which body it is.
    pub id: EntityId,
    /// The middle of its outline.
    pub centre_m: WorldPosition,
    /// How it moves.
    pub velocity_m_s: DVec3,
    /// Whether a driver has it, and so will give way at junctions.
    pub is_driven: bool,
    pub(crate) forward: DVec3,
    layers: u32,
    /// From its centre to its nose, and to its side.
    halves_m: [DVec3; 2],
}

impl Obstacle {
    /// A body with no driver.
    pub fn new(id: EntityId, outline: &BodyOutline, motion: &RigidMotion) -> Self {
        Self {
            id,
            centre_m: motion.position_m + motion.rotation * outline.centre_m,
            velocity_m_s: motion.velocity_m_s,
            is_driven: false,
            layers: outline.layers,
            forward: motion.forward(),
            halves_m: [
                motion.forward() * outline.half_length_m,
                motion.rotation * DVec3::X * outline.half_width_m,
            ],
        }
    }

    /// Whether the body with this id and outline must keep clear of it.
    pub(crate) fn obstructs(&self, id: EntityId, outline: &BodyOutline) -> bool {
        self.id != id && self.layers & outline.mask != 0
    }

    /// How far it reaches from its centre along a unit vector.
    pub(crate) fn reach_m(&self, direction: DVec3) -> f64 {
        self.halves_m[0].dot(direction).abs() + self.halves_m[1].dot(direction).abs()
    }
}

/// Every body, in the order of the grid squares that they are in.
#[derive(Debug, Default)]
pub struct ObstacleGrid {
    bodies: Vec<([i64; 2], Obstacle)>,
}

fn cell(point_m: WorldPosition) -> [i64; 2] {
    [point_m.x, point_m.z].map(|at_m| (at_m / CELL_M).floor() as i64)
}

impl ObstacleGrid {
    pub(crate) fn fill(&mut self, bodies: impl IntoIterator<Item = Obstacle>) {
        let bodies = bodies.into_iter();
        let sound =
            bodies.filter(|body| (body.centre_m + body.velocity_m_s + body.forward).is_finite());
        self.bodies.clear();
        self.bodies
            .extend(sound.map(|body| (cell(body.centre_m), body)));
        self.bodies
            .sort_unstable_by_key(|(cell, body)| (*cell, body.id));
    }

    pub(crate) fn len(&self) -> usize {
        self.bodies.len()
    }

    /// Records that a body has been put somewhere new, so that no other is put there too.
    pub fn put(&mut self, body: Obstacle) {
        self.bodies.retain(|(_, other)| other.id != body.id);
        let cell = cell(body.centre_m);
        let index = self.bodies.partition_point(|(other, _)| *other < cell);
        self.bodies.insert(index, (cell, body));
    }

    /// The bodies whose centres are within `radius_m` of a point.
    pub fn near(&self, point_m: WorldPosition, radius_m: f64) -> impl Iterator<Item = &Obstacle> {
        let (low, high) = (cell(point_m - radius_m), cell(point_m + radius_m));
        // Only columns that hold a body are visited, so a vast radius costs no more than all bodies.
        let first_from = move |x: i64| {
            let index = self.bodies.partition_point(|(cell, _)| cell[0] < x);
            Some(self.bodies.get(index)?.0[0]).filter(|&x| x <= high[0])
        };
        let columns =
            std::iter::successors(first_from(low[0]), move |x| first_from(x.checked_add(1)?));
        let columns = columns.flat_map(move |x| {
            let start = self.bodies.partition_point(|(cell, _)| *cell < [x, low[1]]);
            let rest = self.bodies[start..].iter();
            rest.take_while(move |(cell, _)| *cell <= [x, high[1]])
        });
        columns
            .map(|(_, body)| body)
            .filter(move |body| body.centre_m.distance_squared(point_m) <= radius_m * radius_m)
    }
}
