//! What crashes ask of a physics engine.
//!
//! A body has a `handle`, by which that engine knows it, and an `id`, by which a game does. A vehicle
//! is named by its `place` in the fleet.

use backroads_base::{ColliderMotion, Spatial};
use backroads_crash::{CollisionHull, CrashBody, OrientedBox, ShapePrimitive, safe_speed_m_s};
use backroads_vehicle::{LIGHT_BODY_SHARE, VehicleSimulation};
use glam::{DAffine3, DVec3};

use crate::CrashMonitor;

/// A physics engine, and the vehicles in it.
pub trait CrashWorld {
    /// Lends a vehicle's state.
    fn with_vehicle<T>(
        &mut self,
        place: usize,
        work: impl FnOnce(&mut VehicleSimulation, &mut CrashMonitor) -> T,
    ) -> T;
    /// Nothing if it has left the physics.
    fn read_vehicle(&mut self, place: usize) -> Option<VehicleReading>;
    /// Wakes a vehicle that sleeps.
    fn wake(&mut self, place: usize);
    /// Undoes what a vehicle's wheels have put on free bodies in this tick.
    fn take_back_reactions(&mut self, place: usize);

    /// Nothing if it is gone, or its pose has no directions.
    fn read_body(&mut self, handle: u64) -> Option<BodyReading>;
    /// Whether a body is part of the scenery, which may be made of many.
    fn is_scenery(&mut self, id: u64) -> bool;
    /// Moves a body at once.
    fn move_body(&mut self, handle: u64, by_m: DVec3);
    /// Adds to a body's velocity.
    fn accelerate(&mut self, handle: u64, gain: Spatial);

    /// What the queries of a body can find at first. Nothing if it is in no space.
    fn query_filter(&mut self, handle: u64) -> Option<QueryFilter>;
    /// Any body in a box.
    fn find_in_box(&mut self, filter: &QueryFilter, space: &OrientedBox) -> Option<QueryHit>;
    /// The first body on a ray.
    fn find_on_ray(&mut self, filter: &QueryFilter, ends_m: [DVec3; 2]) -> Option<QueryHit>;
    /// The body that a shape, at a pose and grown by a margin, lies deepest in.
    fn find_deepest(
        &mut self,
        filter: &QueryFilter,
        shape: (u64, DAffine3),
        margin_m: f64,
    ) -> Option<QueryHit>;
    /// For each point of such a shape's overlaps: where it is on the shape, and on the other body.
    fn overlap_points_m(
        &mut self,
        filter: &QueryFilter,
        shape: (u64, DAffine3),
        margin_m: f64,
    ) -> Vec<[DVec3; 2]>;
    /// Whether `other` would push a body out, were that at `pose`, where the two touch.
    fn is_solid(&mut self, handle: u64, pose: DAffine3, other: u64) -> bool;
}

/// What one vehicle's queries can find.
#[derive(Clone, Debug)]
pub struct QueryFilter {
    /// The physics space.
    pub space: u64,
    /// The layers.
    pub mask: u32,
    /// The handles of the bodies to leave out.
    pub ignored: Vec<u64>,
}

impl QueryFilter {
    /// Repeats `find` until it gives nothing, or an obstacle that `matters`.
    pub(crate) fn first(
        &mut self,
        mut find: impl FnMut(&Self) -> Option<QueryHit>,
        matters: impl Fn(&Obstacle) -> bool,
    ) -> Option<QueryHit> {
        /// It gives up after so many bodies that do not matter, as in a heap of cones.
        const MOST_TRIES: usize = 32;
        for _ in 0..MOST_TRIES {
            let hit = find(self)?;
            if hit.obstacle.as_ref().is_some_and(&matters) {
                return Some(hit);
            }
            self.ignored.push(hit.handle);
        }
        None
    }
}

/// A body that a query has found.
#[derive(Clone, Copy, Debug)]
pub struct QueryHit {
    /// Its handle.
    pub handle: u64,
    /// Its id, or zero.
    pub id: u64,
    /// Nothing for a soft body, or for a vehicle: the fleet has those.
    pub obstacle: Option<Obstacle>,
    /// From [`CrashWorld::find_deepest`], the way out of it.
    pub normal: DVec3,
    /// From the same, whether the shape that was found is made of triangles.
    pub is_mesh: bool,
}

/// What decides whether a body can stop a vehicle.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    /// How it moves.
    pub motion: ColliderMotion,
    /// One over its mass.
    pub per_kg: f64,
    /// That of its centre of mass.
    pub velocity_m_s: DVec3,
}

impl Obstacle {
    pub(crate) fn is_light_beside(&self, mass_kg: f64) -> bool {
        self.motion == ColliderMotion::Free && self.per_kg * mass_kg * LIGHT_BODY_SHARE > 1.0
    }

    /// Whether a vehicle of this mass and velocity must be stopped by it. One that travels with
    /// the vehicle, such as a ferry or a load, need not.
    pub(crate) fn matters_to(&self, mass_kg: f64, velocity_m_s: DVec3, dt_s: f64) -> bool {
        let least_m_s = safe_speed_m_s(dt_s).min(self.velocity_m_s.length());
        self.motion == ColliderMotion::Still
            || (!self.is_light_beside(mass_kg)
                && self.velocity_m_s.distance(velocity_m_s) > least_m_s)
    }
}

/// A body as the physics engine has it.
#[derive(Clone, Copy, Debug)]
pub struct BodyReading {
    /// Its pose, velocity and mass.
    pub body: CrashBody,
    /// How it moves.
    pub motion: ColliderMotion,
    /// Whether impulses can turn it.
    pub can_turn: bool,
    /// The layers that it is on.
    pub layer: u32,
    /// The layers that push it.
    pub mask: u32,
    /// Negative if it is rough.
    pub friction: f64,
    /// Negative if it is absorbent.
    pub bounce: f64,
}

/// What a vehicle has besides.
#[derive(Clone, Debug)]
pub struct VehicleReading {
    /// Its body's handle.
    pub handle: u64,
    /// Its collision shapes.
    pub shapes: HullShapes,
    /// Where it is shown, with no scale. For one that is driven, the step will take it there.
    pub shown_pose: Option<DAffine3>,
    /// The gravity where it is.
    pub gravity_m_s2: DVec3,
}

/// A body's solid, convex shapes.
#[derive(Clone, Debug, Default)]
pub struct HullShapes {
    /// Each one's handle and its place in the body, for the physics engine's queries.
    pub(crate) placed: Vec<(u64, DAffine3)>,
    /// The same, for tests between two vehicles.
    pub(crate) hull: CollisionHull,
}

impl HullShapes {
    /// Adds a shape, unless it has no volume.
    pub fn add(&mut self, handle: u64, shape: ShapePrimitive, pose: DAffine3) {
        if let Some(part) = shape.placed(pose) {
            self.placed.push((handle, pose));
            self.hull.parts.push(part);
        }
    }
}
