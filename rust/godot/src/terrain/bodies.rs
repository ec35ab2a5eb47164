//! Every body in a terrain's world, whether or not it is in the group.
//!
//! A moving body is looked at in each tick. One at rest keeps its ground, and is left alone until
//! Godot says that it has woken. Godot is silent when a script wakes or unfreezes a body, so those
//! at rest also take turns to be checked.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use backroads_base::WorldPosition;
use backroads_terrain::{
    BodySample, ChunkKey, ChunkLayout, FallDetector, GroundSide, PatchClaim, PatchPlan, Region,
};
use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::classes::World3D;
use godot::prelude::*;
use parking_lot::Mutex;

use super::body::{self, Body};
use super::colliders::{Colliders, Tick};
use super::rescue::Incident;
use crate::convert::IntoCore;

/// Each body at rest is checked once in this many ticks. At 60 Hz it falls 0.35 m in that time.
const ROUND_TICKS: usize = 16;
/// A tick checks this many at least, so in a small scene nothing waits.
const LEAST_CHECKS: usize = 64;
/// Shapes give no notice of change, so they are measured again after this many ticks of motion.
const MEASURE_TICKS: u32 = 64;
/// How far past its shapes a vehicle may touch the ground.
const WHEEL_REACH_M: f64 = 4.0;
const SLEEP_SIGNAL: &str = "sleeping_state_changed";

#[derive(Default)]
struct Inbox {
    added: Vec<InstanceId>,
    stirred: Vec<InstanceId>,
}

struct Watched {
    body: Body,
    /// In the scene, at the last look.
    position: Vector3,
    /// Where an edit would disturb it.
    surroundings: Region,
    bounds_m: Option<Aabb>,
    look_count: u32,
    /// A soft body's, from its last two places.
    velocity_m_s: DVec3,
    claim: PatchClaim,
    track: FallDetector,
}

/// A body that the ground may stop, as it is in this tick.
pub struct Sighting {
    id: InstanceId,
    state: BodySample,
}

pub struct Bodies {
    pub plan: PatchPlan,
    tree: Gd<SceneTree>,
    world: Option<Gd<World3D>>,
    inbox: Arc<Mutex<Inbox>>,
    on_added: Callable,
    on_stirred: Callable,
    watched: BTreeMap<InstanceId, Watched>,
    moving: BTreeSet<InstanceId>,
    /// Every watched body, the next to be checked first.
    round: VecDeque<InstanceId>,
    /// How many are checked in a tick. It falls only when a round ends.
    check_count: usize,
    tick_in_round: usize,
}

impl Bodies {
    /// Starts to watch the world of `terrain`, which must be in the tree.
    pub fn new(terrain: &Node3D, layout: ChunkLayout) -> Self {
        let inbox = Arc::new(Mutex::new(Inbox::default()));
        let (for_added, for_stirred) = (inbox.clone(), inbox.clone());
        let on_added = Callable::from_sync_fn("notice_body", move |arguments| {
            if let Some(body) = arguments[0].try_to().ok().and_then(Body::of) {
                for_added.lock().added.push(body.node.instance_id());
            }
        });
        let on_stirred = Callable::from_sync_fn("notice_waking", move |arguments| {
            for_stirred.lock().stirred.push(arguments[0].to());
        });
        let mut tree = terrain.get_tree();
        tree.connect("node_added", &on_added);
        let root = tree.get_root().expect("a tree has a root");
        for class in body::CLASSES {
            let found = root.find_children_ex("*").type_(class).owned(false).done();
            let ids = found.iter_shared().map(|node| node.instance_id());
            inbox.lock().added.extend(ids);
        }
        Self {
            plan: PatchPlan::new(layout),
            tree,
            world: terrain.get_world_3d(),
            inbox,
            on_added,
            on_stirred,
            watched: BTreeMap::new(),
            moving: BTreeSet::new(),
            round: VecDeque::new(),
            check_count: LEAST_CHECKS,
            tick_in_round: 0,
        }
    }

    /// Wakes the bodies whose ground has changed. Jolt would leave a sleeper hanging where it was.
    pub fn wake_in(&mut self, changes: &[Region]) {
        if changes.is_empty() {
            return;
        }
        for (&id, watched) in &mut self.watched {
            let is_touched = changes.iter().any(|at| at.overlaps(watched.surroundings));
            if is_touched && watched.body.is_present() {
                watched.body.wake();
                self.moving.insert(id);
            }
        }
    }

    /// Looks at the bodies that may have moved, and claims the ground that they need.
    pub fn look(&mut self, tick: &Tick) -> Vec<Sighting> {
        let inbox = std::mem::take(&mut *self.inbox.lock());
        inbox.added.into_iter().for_each(|id| self.add(id));
        self.moving.extend(inbox.stirred);
        self.check_some();
        let mut sightings = Vec::new();
        self.moving.retain(|&id| {
            let Some(watched) = self.watched.get_mut(&id) else {
                return false;
            };
            let (state, is_moving) = watched.look(&mut self.plan, tick);
            sightings.extend(state.map(|state| Sighting { id, state }));
            is_moving
        });
        sightings
    }

    /// What has happened to the bodies, now that their ground is built.
    pub fn follow(
        &mut self,
        sightings: Vec<Sighting>,
        colliders: &Colliders,
        tick: &Tick,
        depth_m: f64,
    ) -> Vec<Incident> {
        let world = tick.snapshot.layout.region(ChunkKey::ROOT);
        let follow = |Sighting { id, state }| {
            let point_m = state.position_m.xz();
            let is_under = |(height_m, _): (f64, DVec3)| height_m - state.position_m.y > depth_m;
            let place = if world.distance_m(point_m) > 0.0 {
                GroundSide::Outside
            } else if colliders.surface_at(point_m).is_some_and(is_under) {
                GroundSide::Under
            } else {
                GroundSide::Above
            };
            let watched = self.watched.get_mut(&id)?;
            let mishap = watched.track.follow(state, place, tick.duration_s)?;
            Some(Incident {
                id,
                body: watched.body.clone(),
                state,
                mishap,
            })
        };
        sightings.into_iter().filter_map(follow).collect()
    }

    pub fn track_mut(&mut self, id: InstanceId) -> Option<&mut FallDetector> {
        self.watched.get_mut(&id).map(|watched| &mut watched.track)
    }

    fn add(&mut self, id: InstanceId) {
        let body = Gd::try_from_instance_id(id).ok().and_then(Body::of);
        let Some(mut body) = body.filter(Body::is_present) else {
            return;
        };
        if body.node.get_world_3d() != self.world {
            return self.remove(id);
        }
        let look_count = self.watched.len() as u32;
        if let Some(watched) = self.watched.get_mut(&id) {
            // It has come back from a pool, and its past says nothing of where it is now.
            (watched.track, watched.bounds_m) = (FallDetector::default(), None);
        } else {
            if body.node.has_signal(SLEEP_SIGNAL) {
                (body.node).connect(SLEEP_SIGNAL, &self.on_stirred.bind(vslice![id]));
            }
            self.watched.insert(id, Watched::new(body, look_count));
            self.round.push_back(id);
        }
        self.moving.insert(id);
    }

    /// Gives the next bodies their turn: forgets those that have gone, and looks at those that moved.
    fn check_some(&mut self) {
        let count = self.round.len();
        self.tick_in_round = (self.tick_in_round + 1) % ROUND_TICKS;
        if self.tick_in_round == 0 {
            self.check_count = LEAST_CHECKS;
        }
        self.check_count = self.check_count.max(count.div_ceil(ROUND_TICKS));
        for _ in 0..self.check_count.min(count) {
            let Some(id) = self.round.pop_front() else {
                return;
            };
            let Some(watched) = self.watched.get(&id) else {
                continue;
            };
            if !watched.body.is_present() {
                self.remove(id);
                continue;
            }
            self.round.push_back(id);
            if !self.moving.contains(&id)
                && watched.body.node.get_global_position() != watched.position
            {
                self.moving.insert(id);
            }
        }
    }

    fn remove(&mut self, id: InstanceId) {
        if let Some(mut watched) = self.watched.remove(&id) {
            self.plan.claim(&mut watched.claim, Region::NOWHERE);
            disconnect(&mut watched.body.node, SLEEP_SIGNAL, &self.on_stirred);
        }
    }
}

impl Drop for Bodies {
    fn drop(&mut self) {
        disconnect(&mut self.tree, "node_added", &self.on_added);
        for watched in self.watched.values_mut() {
            disconnect(&mut watched.body.node, SLEEP_SIGNAL, &self.on_stirred);
        }
    }
}

fn disconnect<T: Inherits<Object>>(emitter: &mut Gd<T>, signal: &str, callable: &Callable) {
    if emitter.is_instance_valid() {
        let emitter = emitter.upcast_mut::<Object>();
        if emitter.has_signal(signal) && emitter.is_connected(signal, callable) {
            emitter.disconnect(signal, callable);
        }
    }
}

impl Watched {
    /// `look_count` differs between bodies, so that they are not all measured in one tick.
    fn new(body: Body, look_count: u32) -> Self {
        Self {
            body,
            position: Vector3::INF,
            surroundings: Region::NOWHERE,
            bounds_m: None,
            look_count,
            velocity_m_s: DVec3::ZERO,
            claim: PatchClaim::default(),
            track: FallDetector::default(),
        }
    }

    /// Its state if the ground can stop it, and whether to look again in the next tick.
    fn look(&mut self, plan: &mut PatchPlan, tick: &Tick) -> (Option<BodySample>, bool) {
        if !self.body.is_present() {
            plan.claim(&mut self.claim, Region::NOWHERE);
            return (None, false);
        }
        let pose = self.body.node.get_global_transform();
        let has_moved = std::mem::replace(&mut self.position, pose.origin) != pose.origin;
        let is_held = self.body.is_held();
        let is_solid = !is_held && self.body.mask() & tick.settings.layer != 0;
        let state = is_solid.then(|| self.measure(pose, tick)).flatten();
        let here = BodySample {
            position_m: tick.origin_m + pose.origin.into_core(),
            ..BodySample::default()
        };
        let here = state.unwrap_or(here);
        let reach_m = DVec2::splat(here.radius_m + WHEEL_REACH_M);
        self.surroundings = Region::around(here.position_m.xz(), reach_m);
        if let Some(state) = state {
            let height_m = |point_m| tick.snapshot.ground.height_m(point_m);
            plan.claim(&mut self.claim, state.footprint(tick.duration_s, height_m));
        } else {
            self.track = FallDetector::default();
            // One that is frozen where it stood keeps its ground, for when it is let go.
            if has_moved || !is_held {
                plan.claim(&mut self.claim, Region::NOWHERE);
            }
        }
        let is_moving = self.body.is_soft() || (!is_held && (has_moved || !self.body.is_at_rest()));
        if !is_moving {
            self.bounds_m = None;
        }
        (state, is_moving)
    }

    fn measure(&mut self, pose: Transform3D, tick: &Tick) -> Option<BodySample> {
        self.look_count = self.look_count.wrapping_add(1);
        let is_due = self.look_count.is_multiple_of(MEASURE_TICKS) || self.body.is_soft();
        if is_due || self.bounds_m.is_none() {
            self.bounds_m = self.body.bounds_m();
        }
        if self.body.is_soft() {
            return self.measure_soft(tick.origin_m, tick.duration_s);
        }
        self.body.state(pose, self.bounds_m?, tick.origin_m)
    }

    /// Its velocity is the lesser of its last two steps, since a teleport makes only one of them.
    fn measure_soft(&mut self, origin_m: WorldPosition, tick_s: f64) -> Option<BodySample> {
        let mut state = (self.body).state(Transform3D::IDENTITY, self.bounds_m?, origin_m)?;
        let step_m = state.position_m - self.track.state().unwrap_or(state).position_m;
        let now_m_s = Some(step_m / tick_s)
            .filter(|it| it.is_finite())
            .unwrap_or_default();
        let before_m_s = std::mem::replace(&mut self.velocity_m_s, now_m_s);
        state.velocity_m_s = now_m_s.clamp_length_max(before_m_s.length());
        Some(state)
    }
}
