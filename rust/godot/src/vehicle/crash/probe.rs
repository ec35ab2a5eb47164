//! The queries that crashes make of Godot's physics.

use backroads_crash::{OrientedBox, Penetration, SKIN_M};
use glam::{DAffine3, DVec3};
use godot::classes::{
    BoxShape3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D,
    RigidBody3D,
};
use godot::prelude::*;

use super::obstacle::Obstacle;
use crate::convert::{IntoCore, IntoGodot};

/// A query gives up after finding so many bodies that do not matter, as in a heap of cones.
const MOST_TRIES: usize = 32;
const MOST_POINTS: i32 = 32;
/// How far over a block's floor the ray along it runs: low enough to find a barrier.
const RAY_HEIGHT_M: f64 = 0.2;
/// The cosine of the angle within which two points of an overlap are on one face.
const SAME_FACE: f64 = 0.98;

/// What one vehicle's queries can find.
pub struct Filter {
    space: Gd<PhysicsDirectSpaceState3D>,
    mask: u32,
    ignored: Array<Rid>,
}

impl Filter {
    pub fn new(space: Gd<PhysicsDirectSpaceState3D>, body: &RigidBody3D) -> Self {
        Self {
            space,
            mask: body.get_collision_mask(),
            ignored: array![body.get_rid()],
        }
    }

    pub fn ignore(&mut self, body: Rid) {
        self.ignored.push(body);
    }

    pub fn heed(&mut self, body: Rid) {
        self.ignored.erase(body);
    }

    pub fn shares_space(&self, other: &Self) -> bool {
        self.space == other.space
    }

    fn aim(&mut self, query: &mut PhysicsShapeQueryParameters3D) -> &mut PhysicsDirectSpaceState3D {
        query.set_collision_mask(self.mask);
        query.set_exclude(&self.ignored);
        &mut self.space
    }

    /// Repeats `find` until it gives nothing, or an obstacle that `matters`.
    fn first(
        &mut self,
        mut find: impl FnMut(&mut Self) -> Option<VarDictionary>,
        matters: impl Fn(&Obstacle) -> bool,
    ) -> Option<(Obstacle, VarDictionary)> {
        for _ in 0..MOST_TRIES {
            let found = find(self)?;
            match Obstacle::found(&found) {
                Ok(obstacle) if matters(&obstacle) => return Some((obstacle, found)),
                Ok(obstacle) => self.ignore(obstacle.rid),
                Err(rid) => self.ignore(rid),
            }
        }
        None
    }
}

/// Where a shape lies deepest in an obstacle.
pub struct Overlap {
    pub obstacle: Obstacle,
    /// Which of the obstacle's shapes.
    pub shape: i32,
    /// The deepest first.
    pub touches: Vec<Penetration>,
}

pub struct Probe {
    query: Gd<PhysicsShapeQueryParameters3D>,
    ray: Gd<PhysicsRayQueryParameters3D>,
    block: Gd<BoxShape3D>,
    motion: Gd<PhysicsTestMotionParameters3D>,
    result: Gd<PhysicsTestMotionResult3D>,
}

impl Default for Probe {
    fn default() -> Self {
        let mut motion = PhysicsTestMotionParameters3D::new_gd();
        motion.set_margin(3.0 * SKIN_M as f32);
        Self {
            query: PhysicsShapeQueryParameters3D::new_gd(),
            ray: PhysicsRayQueryParameters3D::new_gd(),
            block: BoxShape3D::new_gd(),
            motion,
            result: PhysicsTestMotionResult3D::new_gd(),
        }
    }
}

impl Probe {
    /// Whether `block`, which runs along its own Z, holds nothing that `matters`.
    pub fn is_empty(
        &mut self,
        block: &OrientedBox,
        filter: &mut Filter,
        matters: impl Fn(&Obstacle) -> bool,
    ) -> bool {
        let (mut server, shape) = (PhysicsServer3D::singleton(), self.block.get_rid());
        server.shape_set_data(shape, &block.half_m.into_godot().to_variant());
        // With physics on its own thread, that waits in a queue until a read.
        server.shape_get_type(shape);
        self.aim(shape, block.pose, 0.0);
        let find = |filter: &mut Filter| {
            let found = filter.aim(&mut self.query).intersect_shape_ex(&self.query);
            found.max_results(1).done().front()
        };
        if filter.first(find, &matters).is_some() {
            return false;
        }
        // Neither engine finds a one-sided triangle that most of the block is behind.
        let low_m = DVec3::Y * (RAY_HEIGHT_M - block.half_m.y).min(0.0);
        let [from_m, to_m] = [-1.0, 1.0].map(|end| low_m + DVec3::Z * end * block.half_m.z);
        (self.ray).set_from(block.pose.transform_point3(from_m).into_godot());
        (self.ray).set_to(block.pose.transform_point3(to_m).into_godot());
        self.ray.set_collision_mask(filter.mask);
        let find = |filter: &mut Filter| {
            self.ray.set_exclude(&filter.ignored);
            Some(filter.space.intersect_ray(&self.ray)).filter(|found| !found.is_empty())
        };
        filter.first(find, &matters).is_none()
    }

    /// The deepest overlap of `shape`, grown by [`SKIN_M`], with anything that `matters`.
    pub fn overlap(
        &mut self,
        shape: Rid,
        pose: DAffine3,
        filter: &mut Filter,
        matters: impl Fn(&Obstacle) -> bool,
    ) -> Option<Overlap> {
        self.aim(shape, pose, SKIN_M);
        let find = |filter: &mut Filter| {
            let found = filter.aim(&mut self.query).get_rest_info(&self.query);
            Some(found).filter(|found| !found.is_empty())
        };
        let (obstacle, found) = filter.first(find, matters)?;
        let normal = found.get("normal")?.to::<Vector3>().into_core();
        let normal = normal.try_normalize()?;
        // Only the deepest face is to be trusted. The others may be the edges between triangles.
        let touch = |[own_m, point_m]: [DVec3; 2]| {
            let depth_m = (point_m - own_m).dot(normal);
            (depth_m > SAME_FACE * point_m.distance(own_m)).then_some(Penetration {
                point_m,
                normal,
                depth_m: depth_m - SKIN_M,
            })
        };
        let mut touches: Vec<_> = self.pairs_m(filter).filter_map(touch).collect();
        touches.sort_by(|one, other| other.depth_m.total_cmp(&one.depth_m));
        Some(Overlap {
            obstacle,
            shape: found.get("shape")?.to(),
            touches,
        })
    }

    /// Every contact that Godot would find for `shape`, those with edges between triangles too.
    pub fn contacts(
        &mut self,
        shape: Rid,
        pose: DAffine3,
        filter: &mut Filter,
    ) -> Vec<Penetration> {
        self.aim(shape, pose, 0.0);
        let touch = |[own_m, point_m]: [DVec3; 2]| Penetration {
            point_m,
            normal: (point_m - own_m).normalize_or_zero(),
            depth_m: point_m.distance(own_m),
        };
        self.pairs_m(filter).map(touch).collect()
    }

    /// For each point of the query's overlaps: where it is on the shape, and on the other body.
    fn pairs_m(&mut self, filter: &mut Filter) -> impl Iterator<Item = [DVec3; 2]> + use<> {
        let query = filter.aim(&mut self.query).collide_shape_ex(&self.query);
        let points = query.max_results(MOST_POINTS).done();
        (0..points.len() / 2)
            .map(move |pair| [0, 1].map(|side| points.at(2 * pair + side).into_core()))
    }

    /// Whether `other` would push `body` out, were that at `pose`, where the two touch.
    ///
    /// This asks the server, which alone knows all collision exceptions. The node's own list logs
    /// an error for each body in it that has been freed.
    pub fn is_solid(&mut self, body: Rid, pose: DAffine3, other: Rid) -> bool {
        self.motion.set_from(pose.into_godot());
        let [with_m, without_m] = [array![], array![other]].map(|left_out| {
            self.motion.set_exclude_bodies(&left_out);
            let mut server = PhysicsServer3D::singleton();
            let test = server.body_test_motion_ex(body, &self.motion);
            test.result(&self.result).done();
            self.result.get_travel()
        });
        with_m != without_m
    }

    fn aim(&mut self, shape: Rid, pose: DAffine3, margin_m: f64) {
        self.query.set_shape_rid(shape);
        self.query.set_transform(pose.into_godot());
        self.query.set_margin(margin_m as f32);
    }
}
