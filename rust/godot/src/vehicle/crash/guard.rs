//! The part of crashes that every vehicle does in every tick.

use backroads_base::Spatial;
use backroads_crash::{
    BroadPhaseProxy, FreeSpaceCache, HullPath, ImpactFilter, OrientedBox, safe_speed_m_s,
};
use backroads_vehicle::ChassisState;
use glam::{DAffine3, DVec3};
use godot::classes::PhysicsServer3D;
use godot::obj::{InstanceId, Singleton};

use super::link::Link;
use super::obstacle::Obstacle;
use super::probe::{Filter, Probe};
use super::shell::Shell;
use crate::convert::IntoCore;
use crate::vehicle::car::Car;

/// Godot gives no notice of a change to a body's shapes, so they are read this many ticks apart, and
/// up to as many again, which spreads a fleet's over time.
const SURVEY_TICKS: u64 = 64;
/// Enough for a hull that lies on the ground to feel something else too.
const REPORTED_CONTACTS: i32 = 8;
/// Beyond these a 32-bit query means nothing.
const FURTHEST_M: f64 = 1e6;
const FASTEST_M_S: f64 = 1e4;

/// What a vehicle keeps for its crashes.
#[derive(Default)]
pub struct Guard {
    /// The box round its shapes, in its own frame.
    pub(super) bounds: Option<OrientedBox>,
    pub(super) reach_m: f64,
    ticks_to_survey: u64,
    pub(super) lookout: FreeSpaceCache,
    pub(super) blows: Box<ImpactFilter>,
    /// How far the scene has moved since Godot found its contacts.
    pub(super) shift_m: DVec3,
    /// The force and torque of this tick, its weight included.
    pub(super) push: Spatial,
    /// For a blow that has yet to land: its normal, and how fast it will rebound.
    pub(super) landing: Option<(DVec3, f64)>,
    /// Its velocity before Godot's last step, and before the coming one.
    pub(super) velocities: [Spatial; 2],
    /// The loose bodies that its hull or a wheel has lately touched, each with the time.
    pub(super) touched: Vec<(InstanceId, f64)>,
    /// Whether a saved state has been restored since it was last watched.
    pub is_restored: bool,
    /// Whether this tick starts from such a state, whose blows have been signalled once already.
    pub(super) is_replaying: bool,
    pub(super) link: Option<Box<Link>>,
}

impl Guard {
    /// For a vehicle that has been put somewhere.
    pub fn forget_way(&mut self) {
        (self.lookout, self.landing) = Default::default();
        self.push = Spatial::default();
    }

    /// For a vehicle whose shapes or mode may have changed.
    pub fn survey_soon(&mut self) {
        self.ticks_to_survey = 0;
    }

    pub fn follow_origin(&mut self, offset_m: DVec3) {
        self.lookout.forget();
        self.shift_m += offset_m;
    }
}

/// Whether queries can be made for such a body.
pub fn is_within_reason(place_m: DVec3, speed_m_s: f64) -> bool {
    place_m.length_squared() < FURTHEST_M * FURTHEST_M && speed_m_s < FASTEST_M_S
}

impl Car {
    /// Nothing for a vehicle that cannot be hit.
    pub(super) fn as_member(&mut self, dt_s: f64) -> Option<BroadPhaseProxy> {
        let pose = self.last_pose.filter(|_| self.is_in_fleet)?;
        if self.asleep_s.is_none() {
            self.survey_if_due();
        }
        let mut bounds = self.guard.bounds?;
        let (velocity, is_driven, ahead_s) = match (&self.turn, &self.puppet) {
            (Some(turn), _) => (turn.body.velocity, turn.body.is_held, 0.0),
            // Its node is already where the step will take it.
            (None, Some(puppet)) => (puppet.velocity, true, dt_s),
            (None, None) => (Spatial::default(), false, 0.0),
        };
        self.guard.velocities = [self.guard.velocities[1], velocity];
        let centre_m = (pose.into_core()).transform_point3(self.sim.spec().mass.centre_m);
        bounds.pose = pose.into_core() * bounds.pose;
        bounds.pose.translation -= velocity.linear * ahead_s;
        let member = BroadPhaseProxy {
            bounds,
            centre_m: centre_m - velocity.linear * ahead_s,
            radius_m: self.guard.reach_m,
            velocity_m_s: velocity.linear,
            spin_m_s: velocity.angular.length() * self.guard.reach_m,
            is_driven,
            is_always_swept: self.guard.landing.is_some() || self.remote().is_some(),
        };
        let speed_m_s = velocity.linear.length() + member.spin_m_s;
        is_within_reason(centre_m, speed_m_s).then_some(member)
    }

    fn survey_if_due(&mut self) {
        // One whose shapes are all disabled must be solid again as soon as they are not.
        if self.guard.ticks_to_survey > 0 && self.guard.bounds.is_some() {
            self.guard.ticks_to_survey -= 1;
            return;
        }
        self.measure(&Shell::read(&self.body));
        let (mut server, rid) = (PhysicsServer3D::singleton(), self.body.get_rid());
        self.guard.ticks_to_survey = SURVEY_TICKS + rid.to_u64() % SURVEY_TICKS;
        // Goes to the server, so that the node's own property stays the user's. A puppet that
        // reported contacts would be tested against all the scenery that it passes.
        let least = self.puppet.map_or(REPORTED_CONTACTS, |_| 0);
        let count = Some(self.body.get_max_contacts_reported()).filter(|&count| count > 0);
        if server.body_get_max_contacts_reported(rid) != count.unwrap_or(least) {
            server.body_set_max_contacts_reported(rid, count.unwrap_or(least));
        }
    }

    pub(super) fn measure(&mut self, shell: &Shell) {
        let centre_m = self.sim.spec().mass.centre_m;
        let bounds = shell.hull.bounds();
        let corners_m = bounds.iter().flat_map(OrientedBox::corners_m);
        self.guard.reach_m =
            corners_m.fold(0.0, |most_m, at_m| at_m.distance(centre_m).max(most_m));
        self.guard.bounds = bounds.filter(|_| is_within_reason(DVec3::ZERO, self.guard.reach_m));
    }

    /// Whether its next step can be left to Godot, as far as anything but vehicles goes.
    pub(super) fn is_way_clear(&mut self, probe: &mut Probe, dt_s: f64) -> bool {
        let Some(turn) = self.turn.as_ref().filter(|turn| !turn.body.is_held) else {
            self.guard.push = Spatial::default();
            return true;
        };
        let (body, mass_kg) = (&turn.body, self.sim.spec().mass.mass_kg);
        self.guard.push = turn.push;
        self.guard.push.linear += body.gravity_m_s2 * mass_kg;
        if self.guard.landing.is_some() {
            return false;
        }
        let velocity = body.velocity;
        if velocity.fastest_m_s(self.guard.reach_m) <= safe_speed_m_s(dt_s) {
            self.guard.lookout.forget();
            return true;
        }
        let path = self.path(body);
        self.guard.lookout.knows_clear(&path, dt_s) || self.look_ahead(&path, probe, dt_s)
    }

    fn path(&self, body: &ChassisState) -> HullPath {
        let mut bounds = self.guard.bounds.unwrap_or_default();
        let arm_m = body.basis * (bounds.pose.translation - self.sim.spec().mass.centre_m);
        bounds.pose = DAffine3::from_mat3_translation(body.basis, body.origin_m) * bounds.pose;
        let mut velocity = body.velocity;
        velocity.linear = velocity.at_m_s(arm_m);
        HullPath { bounds, velocity }
    }

    fn look_ahead(&mut self, path: &HullPath, probe: &mut Probe, dt_s: f64) -> bool {
        let Some(space) = (self.rig.physics.as_mut()).and_then(|state| state.get_space_state())
        else {
            return true;
        };
        let mut filter = Filter::new(space, &self.body);
        let (mass_kg, velocity_m_s) = (self.sim.spec().mass.mass_kg, path.velocity.linear);
        let matters = |obstacle: &Obstacle| obstacle.matters_to(mass_kg, velocity_m_s, dt_s);
        (self.guard.lookout).look(path, dt_s, |block| {
            probe.is_empty(block, &mut filter, matters)
        })
    }
}
