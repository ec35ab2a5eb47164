//! Puts a body back on a road.

use backroads_traffic::{BodyOutline, EntityId, Obstacle, RigidMotion, SpawnPoint};
use glam::{DAffine3, DVec3};
use godot::classes::{
    BoxShape3D, PhysicsDirectSpaceState3D, PhysicsServer3D, PhysicsShapeQueryParameters3D,
    RigidBody3D,
};
use godot::prelude::*;

use super::bodies::Subject;
use super::driver::RaycastVehicleDriver;
use super::key_of;
use super::map::{self, Freshness, Map};
use crate::compat::physics_thread;
use crate::convert::IntoGodot;
use crate::road::RoadGenerator;
use crate::support::report;

/// The part of a body's height that must be clear of scenery. Kerbs and crowns are below it.
const CLEAR_M: [f64; 2] = [0.4, 1.4];
/// The room that it needs before and behind it.
const ELBOW_ROOM_M: f64 = 1.0;
/// It is let down from this high, so that no wheel starts under the surface.
const DROP_M: f64 = 0.02;

#[godot_api(secondary)]
impl RoadGenerator {
    /// Stands [param vehicle] on this road, upright and at rest, in the nearest free place of the
    /// lane that suits its heading. It may be a [RaycastVehicle], a [VehicleBody3D], or any other
    /// rigid body that faces -Z. Returns false, with a warning, if there is no room. See also
    /// [method RaycastVehicleDriver.return_to_road].
    #[func(gd_self)]
    fn place_vehicle(
        this: Gd<Self>,
        vehicle: Option<Gd<RigidBody3D>>,
        #[opt(default = false)] drive_on_left: bool,
    ) -> bool {
        if vehicle.is_none() {
            report::warning(&this, "`place_vehicle` needs a vehicle");
        }
        vehicle.is_some_and(|vehicle| to_road(vehicle, Some(key_of(&this)), drive_on_left))
    }
}

/// Puts `body` on `road`, or on the nearest of all. One with a driver keeps that driver's side of
/// the road, and on the driver's own road its direction and lane too.
pub fn to_road(body: Gd<RigidBody3D>, road: Option<EntityId>, keeps_left: bool) -> bool {
    let mut driver =
        RaycastVehicleDriver::child_of(&body).filter(|driver| driver.bind().get_enabled());
    let settings = driver.as_ref().map(|driver| driver.bind().driver.settings);
    let subject = Subject::new(body.clone().upcast());
    let outcome = map::with(&body, Freshness::Now, |map| {
        let (network, motion) = (&map.streets.network, subject.motion(map.origin_m));
        if !motion.position_m.is_finite() {
            return Err("its position is not a number");
        }
        let keeps_left = settings.map_or(keeps_left, |settings| settings.lane.keeps_left);
        let mut point = SpawnPoint::nearest(network, road, &motion, keeps_left)
            .ok_or("there is no road that it can drive on in its world")?;
        let road = network.way(point.place.way).owner;
        if let Some(settings) = settings.filter(|settings| settings.road == Some(road)) {
            (point.place.is_reversed, point.lane) = (settings.is_reversed, settings.lane);
        }
        stand_near(map, &subject, point, false)?;
        Ok((road, point))
    });
    match outcome.unwrap_or(Err("it is not in the scene tree")) {
        Ok((road, point)) => {
            driver
                .iter_mut()
                .for_each(|driver| driver.bind_mut().start_from(road, point));
            true
        }
        Err(reason) => {
            report::warning(&body, format_args!("it cannot be put on a road: {reason}"));
            false
        }
    }
}

/// Stands a body in the nearest free place to `point`, in its lane.
pub fn stand_near(
    map: &mut Map,
    subject: &Subject,
    point: SpawnPoint,
    is_ahead_first: bool,
) -> Result<(), &'static str> {
    let (outline, body) = (subject.outline(), subject.node().cast::<RigidBody3D>());
    let (key, streets) = (key_of(&body), &map.streets);
    let free = || {
        let points = point.neighbours(&streets.network, &outline, is_ahead_first);
        let free = points.filter(|point| point.is_free(streets, key, &outline, 0.0));
        free.map(|point| point.motion(&streets.network, &outline, 0.0))
    };
    let mut probe = Probe::new(&body, &body, &outline);
    // A body that is wider than the room between two guard rails touches them everywhere.
    let motion = free()
        .find(|motion| {
            probe
                .as_mut()
                .is_none_or(|probe| probe.is_clear(motion, map.origin_m))
        })
        .or_else(|| free().next())
        .ok_or("its lane has no free place within 300 m")?;
    put(
        map,
        subject,
        &outline,
        &RigidMotion {
            position_m: motion.position_m + motion.up() * DROP_M,
            ..motion
        },
    );
    Ok(())
}

/// Moves a rigid body at once, and tells the map.
pub fn put(map: &mut Map, subject: &Subject, outline: &BodyOutline, motion: &RigidMotion) {
    let mut body = subject.node().cast::<RigidBody3D>();
    map.streets
        .obstacles
        .put(Obstacle::new(key_of(&body), outline, motion));
    let pose = subject.transform(motion, map.origin_m);
    if let Subject::Raycast(vehicle) = subject {
        return vehicle
            .clone()
            .bind_mut()
            .teleport(pose, motion.speed_m_s());
    }
    body.set_global_transform(pose);
    body.force_update_transform();
    body.reset_physics_interpolation();
    body.set_linear_velocity(motion.velocity_m_s.into_godot());
    body.set_angular_velocity(Vector3::ZERO);
    body.set_sleeping(false);
}

/// Asks the physics engine whether a body would touch anything.
pub struct Probe {
    space: Gd<PhysicsDirectSpaceState3D>,
    query: Gd<PhysicsShapeQueryParameters3D>,
    centre_m: DVec3,
}

impl Probe {
    /// There is none between ticks, where physics has a thread of its own.
    pub fn new(body: &Gd<RigidBody3D>, in_world: &Node3D, outline: &BodyOutline) -> Option<Self> {
        if !physics_thread::allows_queries() {
            return None;
        }
        let [low_m, high_m] = CLEAR_M;
        let mut shape = BoxShape3D::new_gd();
        let length_m = 2.0 * (outline.half_length_m + ELBOW_ROOM_M);
        shape.set_size(
            DVec3::new(
                2.0 * outline.half_width_m.max(0.01),
                high_m - low_m,
                length_m,
            )
            .into_godot(),
        );
        // With physics on its own thread, the size waits in a queue until a read.
        PhysicsServer3D::singleton().shape_get_data(shape.get_rid());
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_shape(&shape);
        query.set_collision_mask(body.get_collision_mask());
        query.set_exclude(&array![body.get_rid()]);
        Some(Self {
            space: in_world.get_world_3d()?.get_direct_space_state()?,
            query,
            centre_m: outline.centre_m + DVec3::Y * low_m.midpoint(high_m),
        })
    }

    pub fn is_clear(&mut self, motion: &RigidMotion, origin_m: DVec3) -> bool {
        let scene_m = motion.position_m - origin_m + motion.rotation * self.centre_m;
        self.query.set_transform(
            DAffine3::from_rotation_translation(motion.rotation, scene_m).into_godot(),
        );
        self.space
            .intersect_shape_ex(&self.query)
            .max_results(1)
            .done()
            .is_empty()
    }
}
