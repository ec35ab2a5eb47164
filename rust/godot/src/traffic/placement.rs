//! Puts a body back on a road.

use backroads_base::{RigidMotion, WorldPosition};
use backroads_traffic::{BodyOutline, EntityId, ReturnError, SpawnPoint};
use glam::DVec3;
use godot::classes::{BoxShape3D, PhysicsServer3D, PhysicsShapeQueryParameters3D, RigidBody3D};
use godot::prelude::*;

use super::bodies::RoadUser;
use super::driver::RaycastVehicleDriver;
use super::map::{self, Freshness, TrafficMap};
use crate::compat::physics_thread;
use crate::convert::{IntoGodot, id_of};
use crate::road::{RoadGenerator, VehiclePlacement};
use crate::support::{report, tree};

/// The part of a body's height that must be clear of scenery. Kerbs and crowns are below it.
const CLEAR_M: [f64; 2] = [0.4, 1.4];
/// The room that it needs before and behind it.
const ELBOW_ROOM_M: f64 = 1.0;

impl VehiclePlacement for RoadGenerator {
    fn place_on(road: &Gd<Self>, body: Gd<RigidBody3D>, keeps_left: bool) -> bool {
        to_road(body, Some(id_of(road)), keeps_left)
    }
}

/// Puts `body` on `road`, or on the nearest of all. It warns if it cannot.
pub fn to_road(body: Gd<RigidBody3D>, road: Option<EntityId>, keeps_left: bool) -> bool {
    let driver = RaycastVehicleDriver::child_of(&body).filter(|driver| driver.bind().enabled);
    let settings = driver.as_ref().map(|driver| driver.bind().driver.settings);
    let outcome = map::with(&body, Freshness::Now, |map| {
        let (network, motion) = (
            &map.traffic.network,
            RoadUser::new(&body).motion(map.origin_m),
        );
        let point = SpawnPoint::for_return(network, road, &motion, keeps_left, settings.as_ref())?;
        stand_near(map, &body, point, false).map(|()| point)
    });
    let reason = match outcome {
        Some(Ok(point)) => {
            if let Some(mut driver) = driver.filter(Gd::is_instance_valid) {
                driver.bind_mut().driver.start_from(point);
            }
            return true;
        }
        Some(Err(error)) => error.to_string(),
        None => "it is not in the scene tree".into(),
    };
    report::warning(&body, format_args!("it cannot be put on a road: {reason}"));
    false
}

/// Stands a body in the nearest free place to `point`, in its lane.
pub fn stand_near(
    map: &mut TrafficMap,
    body: &Gd<RigidBody3D>,
    point: SpawnPoint,
    is_ahead_first: bool,
) -> Result<(), ReturnError> {
    let mut user = RoadUser::new(body);
    let outline = user.outline();
    let is_clear = clearance_test(body, body, &outline, map.origin_m);
    let motion =
        (map.traffic).take_place_near(point, (id_of(body), &outline), is_ahead_first, is_clear)?;
    user.teleport(motion, map.origin_m);
    Ok(())
}

/// A test of whether `body` would touch nothing that is staying in the world of `in_world`. Where
/// physics has a thread of its own it cannot be asked between ticks, and every place passes.
pub fn clearance_test(
    body: &RigidBody3D,
    in_world: &Node3D,
    outline: &BodyOutline,
    origin_m: WorldPosition,
) -> impl FnMut(&RigidMotion) -> bool + use<> {
    let [low_m, high_m] = CLEAR_M;
    let centre_m = outline.centre_m + DVec3::Y * low_m.midpoint(high_m);
    let world = in_world
        .get_world_3d()
        .filter(|_| physics_thread::allows_queries());
    let space = world.and_then(|world| world.get_direct_space_state());
    let mut probe = space.map(|space| {
        let width_m = 2.0 * outline.half_width_m.max(0.01);
        let length_m = 2.0 * (outline.half_length_m + ELBOW_ROOM_M);
        let mut shape = BoxShape3D::new_gd();
        shape.set_size(DVec3::new(width_m, high_m - low_m, length_m).into_godot());
        // With physics on its own thread, the size waits in a queue until a read.
        PhysicsServer3D::singleton().shape_get_data(shape.get_rid());
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_shape(&shape);
        query.set_collision_mask(body.get_collision_mask());
        query.set_exclude(&array![body.get_rid()]);
        (space, query)
    });
    move |motion| {
        probe.as_mut().is_none_or(|(space, query)| {
            query.set_transform(
                motion
                    .pose(origin_m - motion.rotation * centre_m)
                    .into_godot(),
            );
            space.intersect_shape(&*query).iter_shared().all(|hit| {
                let collider = hit.at("collider").try_to::<Gd<Node>>();
                collider.is_ok_and(|node| tree::is_leaving(&node))
            })
        })
    }
}
