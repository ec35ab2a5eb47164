//! What a vehicle keeps for its crashes from tick to tick.

use backroads_base::Spatial;
use backroads_crash::{BroadPhaseProxy, FreeSpaceCache, HullPath, OrientedBox, safe_speed_m_s};
use backroads_vehicle::{ChassisState, VehicleSimulation};
use glam::{DAffine3, DVec3};

use crate::impacts::ImpactHistory;
use crate::peers::PeerLink;
use crate::{CrashWorld, HullShapes, Obstacle, QueryFilter};

/// A physics engine gives no notice of a change to a body's shapes, so they are measured this many
/// ticks apart, and up to as many again, which spreads a fleet's over time.
const MEASURING_TICKS: u64 = 64;
/// Beyond these a 32-bit query means nothing.
const FURTHEST_M: f64 = 1e6;
const FASTEST_M_S: f64 = 1e4;
/// How far over a box's floor the ray along it runs: low enough to find a barrier.
const RAY_HEIGHT_M: f64 = 0.2;

/// Whether queries can be made for such a body.
pub(crate) fn is_within_reason(place_m: DVec3, speed_m_s: f64) -> bool {
    place_m.length_squared() < FURTHEST_M * FURTHEST_M && speed_m_s < FASTEST_M_S
}

/// One vehicle's hull, the space ahead of it and its recent blows.
#[derive(Default)]
pub struct CrashMonitor {
    /// The box round its shapes, in its own frame.
    pub(crate) bounds: Option<OrientedBox>,
    pub(crate) reach_m: f64,
    ticks_to_measuring: u64,
    pub(crate) free_space: FreeSpaceCache,
    /// The force and torque of this tick, its weight included.
    pub(crate) push: Spatial,
    /// For a blow that has yet to land: its normal, and how fast it will rebound.
    pub(crate) landing: Option<(DVec3, f64)>,
    pub(crate) history: ImpactHistory,
    pub(crate) link: Option<Box<PeerLink>>,
}

impl CrashMonitor {
    /// For a vehicle that has been put somewhere.
    pub fn forget_path(&mut self) {
        (self.free_space, self.landing, self.push) = Default::default();
    }

    /// For a vehicle whose shapes or mode may have changed.
    pub fn measure_soon(&mut self) {
        self.ticks_to_measuring = 0;
    }

    /// For a vehicle that has gone back to a saved state, whose blows have been told once already.
    pub fn note_restore(&mut self) {
        self.history.is_restored = true;
    }

    /// For an origin shift.
    pub fn shift(&mut self, offset_m: DVec3) {
        self.free_space.forget();
        self.history.shift_m += offset_m;
    }

    /// Whether to call [`Self::measure`]. Ask once in each tick of a vehicle that is awake.
    pub fn is_measuring_due(&mut self, handle: u64) -> bool {
        // One whose shapes are all disabled must be solid again as soon as they are not.
        let is_due = self.ticks_to_measuring == 0 || self.bounds.is_none();
        self.ticks_to_measuring = match is_due {
            true => MEASURING_TICKS + handle % MEASURING_TICKS,
            false => self.ticks_to_measuring - 1,
        };
        is_due
    }

    /// Takes the size of the vehicle's shapes.
    pub fn measure(&mut self, sim: &VehicleSimulation, shapes: &HullShapes) {
        let (centre_m, bounds) = (sim.vehicle.spec().mass.centre_m, shapes.hull.bounds());
        let corners_m = bounds.iter().flat_map(OrientedBox::corners_m);
        self.reach_m = corners_m.fold(0.0, |most_m, at_m| at_m.distance(centre_m).max(most_m));
        self.bounds = bounds.filter(|_| is_within_reason(DVec3::ZERO, self.reach_m));
    }

    /// Nothing for a vehicle that cannot be hit.
    pub(crate) fn proxy(&mut self, sim: &VehicleSimulation, dt_s: f64) -> Option<BroadPhaseProxy> {
        let (pose, mut bounds) = (sim.last_pose?, self.bounds?);
        let (velocity, is_driven, ahead_s) = match (&sim.tick, sim.puppet()) {
            (Some(tick), _) => (tick.chassis.velocity, tick.chassis.is_held, 0.0),
            // It is already shown where the step will take it.
            (None, Some(puppet)) => (puppet.velocity, true, dt_s),
            (None, None) => (Spatial::default(), false, 0.0),
        };
        self.history.note_velocity(velocity);
        let centre_m = pose.transform_point3(sim.vehicle.spec().mass.centre_m);
        bounds.pose = pose * bounds.pose;
        bounds.pose.translation -= velocity.linear * ahead_s;
        let proxy = BroadPhaseProxy {
            bounds,
            centre_m: centre_m - velocity.linear * ahead_s,
            radius_m: self.reach_m,
            velocity_m_s: velocity.linear,
            spin_m_s: velocity.angular.length() * self.reach_m,
            is_driven,
            is_always_swept: self.landing.is_some() || self.remote(sim).is_some(),
        };
        is_within_reason(centre_m, velocity.linear.length() + proxy.spin_m_s).then_some(proxy)
    }

    /// Whether its next step can be left to the physics engine, as far as anything but vehicles goes.
    pub(crate) fn is_path_clear(
        &mut self,
        sim: &VehicleSimulation,
        handle: u64,
        world: &mut impl CrashWorld,
    ) -> bool {
        let Some(tick) = sim.tick.as_ref().filter(|tick| !tick.chassis.is_held) else {
            self.push = Spatial::default();
            return true;
        };
        let (chassis, mass, dt_s) = (&tick.chassis, &sim.vehicle.spec().mass, tick.dt_s);
        self.push = tick.push.unwrap_or_default();
        self.push.linear += chassis.gravity_m_s2 * mass.mass_kg;
        if self.landing.is_some() {
            return false;
        }
        if chassis.velocity.fastest_m_s(self.reach_m) <= safe_speed_m_s(dt_s) {
            self.free_space.forget();
            return true;
        }
        let path = self.path(chassis, mass.centre_m);
        if self.free_space.knows_clear(&path, dt_s) {
            return true;
        }
        let matters = |it: &Obstacle| it.matters_to(mass.mass_kg, path.velocity.linear, dt_s);
        world.query_filter(handle).is_none_or(|mut filter| {
            (self.free_space).look(&path, dt_s, |it| is_empty(it, &mut filter, matters, world))
        })
    }

    fn path(&self, chassis: &ChassisState, centre_m: DVec3) -> HullPath {
        let mut bounds = self.bounds.unwrap_or_default();
        let arm_m = chassis.basis * (bounds.pose.translation - centre_m);
        bounds.pose =
            DAffine3::from_mat3_translation(chassis.basis, chassis.origin_m) * bounds.pose;
        let velocity = Spatial {
            linear: chassis.velocity.at_m_s(arm_m),
            ..chassis.velocity
        };
        HullPath { bounds, velocity }
    }
}

/// Whether `space`, which runs along its own Z, holds nothing that `matters`.
fn is_empty(
    space: &OrientedBox,
    filter: &mut QueryFilter,
    matters: impl Fn(&Obstacle) -> bool,
    world: &mut impl CrashWorld,
) -> bool {
    // No box finds a one-sided triangle that most of it is behind, but a ray does.
    let low_m = DVec3::Y * (RAY_HEIGHT_M - space.half_m.y).min(0.0);
    let end_m = |end: f64| (space.pose).transform_point3(low_m + DVec3::Z * end * space.half_m.z);
    let ends_m = [-1.0, 1.0].map(end_m);
    (filter.first(|it| world.find_in_box(it, space), &matters)).is_none()
        && (filter.first(|it| world.find_on_ray(it, ends_m), &matters)).is_none()
}
