//! Answers what crashes ask of Godot's physics.

use backroads_base::Spatial;
use backroads_crash::{OrientedBox, SKIN_M};
use backroads_vehicle::VehicleSimulation;
use backroads_vehicle_crash::{
    BodyReading, CrashMonitor, CrashWorld, QueryFilter, QueryHit, VehicleReading,
};
use glam::{DAffine3, DVec3};
use godot::classes::physics_server_3d::ShapeType;
use godot::classes::{
    BoxShape3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D,
    SoftBody3D, StaticBody3D,
};
use godot::prelude::*;

use super::RaycastVehicle;
use super::runtime::{SharedRuntime, VehicleRuntime};
use super::server_body::{self, object};
use crate::convert::{self, IntoCore, IntoGodot};

const MOST_POINTS: i32 = 32;

/// Godot's objects for queries, which are kept from tick to tick.
pub struct QueryParameters {
    shape: Gd<PhysicsShapeQueryParameters3D>,
    ray: Gd<PhysicsRayQueryParameters3D>,
    block: Gd<BoxShape3D>,
    motion: Gd<PhysicsTestMotionParameters3D>,
    result: Gd<PhysicsTestMotionResult3D>,
}

impl Default for QueryParameters {
    fn default() -> Self {
        let mut motion = PhysicsTestMotionParameters3D::new_gd();
        motion.set_margin(3.0 * SKIN_M as f32);
        Self {
            shape: PhysicsShapeQueryParameters3D::new_gd(),
            ray: PhysicsRayQueryParameters3D::new_gd(),
            block: BoxShape3D::new_gd(),
            motion,
            result: PhysicsTestMotionResult3D::new_gd(),
        }
    }
}

pub struct GodotCrashWorld<'a> {
    pub vehicles: &'a [SharedRuntime],
    pub query: &'a mut QueryParameters,
}

impl GodotCrashWorld<'_> {
    /// Sets up the shape query, and returns the space to ask it of.
    fn aim(
        &mut self,
        filter: &QueryFilter,
        (shape, pose): (u64, DAffine3),
        margin_m: f64,
    ) -> Option<Gd<PhysicsDirectSpaceState3D>> {
        let query = &mut *self.query.shape;
        query.set_shape_rid(Rid::new(shape));
        query.set_transform(pose.into_godot());
        query.set_margin(margin_m as f32);
        query.set_collision_mask(filter.mask);
        query.set_exclude(&excluded(filter));
        space(filter)
    }
}

fn space(filter: &QueryFilter) -> Option<Gd<PhysicsDirectSpaceState3D>> {
    PhysicsServer3D::singleton().space_get_direct_state(Rid::new(filter.space))
}

fn excluded(filter: &QueryFilter) -> Array<Rid> {
    filter.ignored.iter().copied().map(Rid::new).collect()
}

/// Nothing for the empty result of a query that found nothing.
fn read_hit(result: &VarDictionary) -> Option<QueryHit> {
    let rid: Rid = result.get("rid")?.to();
    let id = result.get("collider_id").map_or(0, |id| id.to::<i64>()) as u64;
    let is_left_out = object::<RaycastVehicle>(id).is_some() || object::<SoftBody3D>(id).is_some();
    Some(QueryHit {
        handle: rid.to_u64(),
        id,
        obstacle: (!is_left_out).then(|| server_body::obstacle(rid)).flatten(),
        normal: DVec3::ZERO,
        is_mesh: false,
    })
}

impl CrashWorld for GodotCrashWorld<'_> {
    fn with_vehicle<T>(
        &mut self,
        place: usize,
        work: impl FnOnce(&mut VehicleSimulation, &mut CrashMonitor) -> T,
    ) -> T {
        self.vehicles[place].write(|it| work(&mut it.sim, &mut it.crashes))
    }

    fn read_vehicle(&mut self, place: usize) -> Option<VehicleReading> {
        self.vehicles[place].read(
            |VehicleRuntime {
                 body, is_in_fleet, ..
             }| {
                // Scripts have run since it was watched.
                let in_space = || {
                    PhysicsServer3D::singleton()
                        .body_get_space(body.rid)
                        .is_valid()
                };
                (*is_in_fleet && in_space()).then(|| VehicleReading {
                    handle: body.rid.to_u64(),
                    shapes: body.shapes(),
                    shown_pose: convert::unscaled(body.pose()),
                    gravity_m_s2: body.node.get_gravity().into_core(),
                })
            },
        )
    }

    fn wake(&mut self, place: usize) {
        self.vehicles[place].write(VehicleRuntime::wake);
    }

    fn take_back_reactions(&mut self, place: usize) {
        self.vehicles[place].read(|it| it.wheels.push_back(&it.sim.vehicle, -1.0));
    }

    fn read_body(&mut self, handle: u64) -> Option<BodyReading> {
        server_body::read(Rid::new(handle))
    }

    fn is_scenery(&mut self, id: u64) -> bool {
        id == 0 || object::<StaticBody3D>(id).is_some()
    }

    fn move_body(&mut self, handle: u64, by_m: DVec3) {
        if let Some(mut state) = server_body::state(Rid::new(handle)) {
            let pose = state.get_transform().translated(by_m.into_godot());
            state.set_transform(pose);
        }
    }

    fn accelerate(&mut self, handle: u64, gain: Spatial) {
        if let Some(mut state) = server_body::state(Rid::new(handle)) {
            let linear_m_s = state.get_linear_velocity() + gain.linear.into_godot();
            let angular_rad_s = state.get_angular_velocity() + gain.angular.into_godot();
            state.set_linear_velocity(linear_m_s);
            state.set_angular_velocity(angular_rad_s);
        }
    }

    fn query_filter(&mut self, handle: u64) -> Option<QueryFilter> {
        let (server, body) = (PhysicsServer3D::singleton(), Rid::new(handle));
        Some(QueryFilter {
            space: server.body_get_space(body).to_valid_u64()?,
            mask: server.body_get_collision_mask(body),
            ignored: vec![handle],
        })
    }

    fn find_in_box(&mut self, filter: &QueryFilter, space: &OrientedBox) -> Option<QueryHit> {
        let (mut server, shape) = (PhysicsServer3D::singleton(), self.query.block.get_rid());
        server.shape_set_data(shape, &space.half_m.into_godot().to_variant());
        // With physics on its own thread, that waits in a queue until a read.
        server.shape_get_type(shape);
        let mut space = self.aim(filter, (shape.to_u64(), space.pose), 0.0)?;
        let found = space.intersect_shape_ex(&self.query.shape).max_results(1);
        read_hit(&found.done().front()?)
    }

    fn find_on_ray(&mut self, filter: &QueryFilter, ends_m: [DVec3; 2]) -> Option<QueryHit> {
        let ray = &mut self.query.ray;
        ray.set_from(ends_m[0].into_godot());
        ray.set_to(ends_m[1].into_godot());
        ray.set_collision_mask(filter.mask);
        ray.set_exclude(&excluded(filter));
        read_hit(&space(filter)?.intersect_ray(&*ray))
    }

    fn find_deepest(
        &mut self,
        filter: &QueryFilter,
        shape: (u64, DAffine3),
        margin_m: f64,
    ) -> Option<QueryHit> {
        let found = (self.aim(filter, shape, margin_m)?).get_rest_info(&self.query.shape);
        let mut hit = read_hit(&found)?;
        if hit.obstacle.is_some() {
            let server = PhysicsServer3D::singleton();
            let shape = server.body_get_shape(Rid::new(hit.handle), found.get("shape")?.to());
            hit.is_mesh = server.shape_get_type(shape) == ShapeType::CONCAVE_POLYGON;
            hit.normal = found.get("normal")?.to::<Vector3>().into_core();
        }
        Some(hit)
    }

    fn overlap_points_m(
        &mut self,
        filter: &QueryFilter,
        shape: (u64, DAffine3),
        margin_m: f64,
    ) -> Vec<[DVec3; 2]> {
        let Some(mut space) = self.aim(filter, shape, margin_m) else {
            return Vec::new();
        };
        let query = space.collide_shape_ex(&self.query.shape);
        let points = query.max_results(MOST_POINTS).done();
        let pair = |pair: usize| [0, 1].map(|side| points.at(2 * pair + side).into_core());
        (0..points.len() / 2).map(pair).collect()
    }

    /// This asks the server, which alone knows all collision exceptions. The node's own list logs
    /// an error for each body in it that has been freed.
    fn is_solid(&mut self, handle: u64, pose: DAffine3, other: u64) -> bool {
        let QueryParameters { motion, result, .. } = self.query;
        motion.set_from(pose.into_godot());
        let [with_m, without_m] = [array![], array![Rid::new(other)]].map(|left_out| {
            motion.set_exclude_bodies(&left_out);
            let mut server = PhysicsServer3D::singleton();
            let test = server.body_test_motion_ex(Rid::new(handle), &*motion);
            test.result(&*result).done();
            result.get_travel()
        });
        with_m != without_m
    }
}
