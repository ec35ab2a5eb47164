//! Which bodies to look at in each tick, and the ground that they claim.
//!
//! A moving body is looked at in each tick. One at rest keeps its ground, and is left alone until
//! the caller says that it has woken. A physics engine is silent when a script wakes or unfreezes a
//! body, so those at rest also take turns to be checked.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use backroads_base::{Bounds, WorldPosition};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::fall_detector::{FallDetector, GroundSide};
use super::{BodySample, ColliderSet, CollisionTick, FallEvent, PatchClaim, PatchPlan};
use crate::{ChunkKey, ChunkLayout, Region};

/// Each body at rest is checked once in this many ticks. At 60 Hz it falls 0.35 m in that time.
const ROUND_TICKS: usize = 16;
/// A tick checks this many at least, so in a small scene nothing waits.
const LEAST_CHECKS: usize = 64;
/// Shapes give no notice of change, so they are measured again after this many ticks of motion.
const MEASURE_TICKS: u32 = 64;
/// How far past its shapes a vehicle may touch the ground.
const WHEEL_REACH_M: f64 = 4.0;

/// How a body is moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    /// By forces, which push it out of what it overlaps.
    Rigid,
    /// By a script, which slides it along what it meets.
    Character,
    /// As points in the scene's space. Its pose means nothing, and its velocity is not known.
    Soft,
}

/// What the ground can do to a body.
#[derive(Clone, Copy, Debug)]
pub enum BodyMode {
    /// It is frozen, or follows an animation or the network, and so cannot fall.
    Held,
    /// Its mask leaves out the ground.
    Intangible,
    /// The ground stops it.
    Solid {
        /// Where it is going.
        velocity_m_s: DVec3,
        /// The box round its shapes, in its own space, if it has any.
        bounds_m: Option<Bounds>,
    },
}

/// A body as the caller finds it.
#[derive(Clone, Copy, Debug)]
pub struct BodyReading {
    /// How it is moved.
    pub kind: BodyKind,
    /// In the scene.
    pub pose: DAffine3,
    /// What the ground can do to it.
    pub mode: BodyMode,
    /// Whether it is likely to stay where it is. This counts only if it has not moved.
    pub is_at_rest: bool,
}

/// What is known of a body from its last reading, to spare the caller work.
#[derive(Clone, Copy, Debug)]
pub struct BodyMemory {
    /// In the scene.
    pub position_m: DVec3,
    /// `None` if its shapes are to be measured again.
    pub bounds_m: Option<Bounds>,
}

/// Something that has happened to a body in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FallIncident {
    /// The body.
    pub id: u64,
    /// The true position of the middle of its shapes.
    pub position_m: WorldPosition,
    /// What has happened.
    pub event: FallEvent,
}

struct TrackedBody<B> {
    handle: B,
    memory: BodyMemory,
    /// Where an edit would disturb it.
    surroundings: Region,
    look_count: u32,
    /// A soft body's, from its last two places.
    velocity_m_s: DVec3,
    claim: PatchClaim,
    fall: FallDetector,
}

/// Every body in a terrain's world. `B` is the caller's handle to one.
pub struct BodyTracker<B> {
    /// The patches that the bodies need.
    pub claims: PatchPlan,
    bodies: BTreeMap<u64, TrackedBody<B>>,
    moving: BTreeSet<u64>,
    /// The bodies that the ground may stop, as they were at the last look.
    samples: Vec<(u64, BodySample)>,
    /// Every body, the next to be checked first.
    round: VecDeque<u64>,
    /// How many are checked in a tick. It falls only when a round ends.
    check_count: usize,
    tick_in_round: usize,
}

impl<B> BodyTracker<B> {
    /// One with no bodies. Make another when the layout changes.
    pub fn new(layout: ChunkLayout) -> Self {
        Self {
            claims: PatchPlan::new(layout),
            bodies: BTreeMap::new(),
            moving: BTreeSet::new(),
            samples: Vec::new(),
            round: VecDeque::new(),
            check_count: LEAST_CHECKS,
            tick_in_round: 0,
        }
    }

    /// Takes a body that has entered the world.
    pub fn add(&mut self, id: u64, handle: impl FnOnce() -> B) {
        // Their counts differ, so that they are not all measured in one tick.
        let look_count = self.bodies.len() as u32;
        let body = self.bodies.entry(id).or_insert_with(|| {
            self.round.push_back(id);
            TrackedBody::new(handle(), look_count)
        });
        // It may have come back from a pool, and its past says nothing of where it is now.
        (body.fall, body.memory.bounds_m) = (FallDetector::default(), None);
        self.moving.insert(id);
    }

    /// Forgets a body, and gives up its ground.
    pub fn remove(&mut self, id: u64) {
        if let Some(mut body) = self.bodies.remove(&id) {
            self.claims.claim(&mut body.claim, Region::NOWHERE);
        }
    }

    /// The caller's handle to a body.
    pub fn handle(&mut self, id: u64) -> Option<&mut B> {
        self.bodies.get_mut(&id).map(|body| &mut body.handle)
    }

    /// Has the next look take in a body that may have woken.
    pub fn note_woken(&mut self, id: u64) {
        self.moving.insert(id);
    }

    /// Calls `wake` for the bodies whose ground has changed. Jolt would leave a sleeper hanging.
    pub fn wake_in(&mut self, changes: &[Region], mut wake: impl FnMut(&mut B)) {
        if changes.is_empty() {
            return;
        }
        for (&id, body) in &mut self.bodies {
            if changes.iter().any(|at| at.overlaps(body.surroundings)) {
                wake(&mut body.handle);
                self.moving.insert(id);
            }
        }
    }

    /// Gives the next bodies their turn: forgets those that are not present, and has the next look
    /// take in those whose position in the scene has changed.
    pub fn check_some(
        &mut self,
        is_present: impl Fn(&B) -> bool,
        position_m: impl Fn(&B) -> DVec3,
    ) {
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
            let Some(body) = self.bodies.get(&id) else {
                continue;
            };
            if !is_present(&body.handle) {
                self.remove(id);
                continue;
            }
            self.round.push_back(id);
            if !self.moving.contains(&id) && position_m(&body.handle) != body.memory.position_m {
                self.moving.insert(id);
            }
        }
    }

    /// Reads the bodies that may have moved, and claims the ground that they need. `read` gives
    /// `None` for one that has gone.
    pub fn look(
        &mut self,
        tick: &CollisionTick,
        mut read: impl FnMut(&mut B, BodyMemory) -> Option<BodyReading>,
    ) {
        self.samples.clear();
        self.moving.retain(|&id| {
            let Some(body) = self.bodies.get_mut(&id) else {
                return false;
            };
            let Some(reading) = read(&mut body.handle, body.memory) else {
                self.claims.claim(&mut body.claim, Region::NOWHERE);
                return false;
            };
            let sample = body.sample(&reading, tick);
            self.samples.extend(sample.map(|sample| (id, sample)));
            body.follow(&reading, sample, &mut self.claims, tick)
        });
    }

    /// What has happened to the bodies of the last look, now that their ground is built.
    pub fn incidents(
        &mut self,
        colliders: &ColliderSet,
        tick: &CollisionTick,
    ) -> Vec<FallIncident> {
        let world = tick.snapshot.layout.region(ChunkKey::ROOT);
        let incident = |(id, sample): (u64, BodySample)| {
            let position_m = sample.position_m;
            let side = if !world.holds(position_m.xz()) {
                GroundSide::Outside
            } else if (colliders.ground_over(position_m, tick.rescue_depth_m)).is_some() {
                GroundSide::Under
            } else {
                GroundSide::Above
            };
            let fall = &mut self.bodies.get_mut(&id)?.fall;
            Some(FallIncident {
                id,
                position_m,
                event: fall.follow(sample, side, tick.duration_s)?,
            })
        };
        self.samples.drain(..).filter_map(incident).collect()
    }

    /// Notes that the game has been told of a body's leaving, and need not be until it has been back.
    pub fn note_left(&mut self, id: u64) {
        if let Some(body) = self.bodies.get_mut(&id) {
            body.fall.note_left();
        }
    }

    /// Notes that a body has been lifted onto the ground.
    pub fn note_lifted(&mut self, id: u64, by_m: f64) {
        if let Some(body) = self.bodies.get_mut(&id) {
            body.fall.note_lifted(by_m);
        }
    }
}

impl<B> TrackedBody<B> {
    fn new(handle: B, look_count: u32) -> Self {
        Self {
            handle,
            memory: BodyMemory {
                position_m: DVec3::INFINITY,
                bounds_m: None,
            },
            surroundings: Region::NOWHERE,
            look_count,
            velocity_m_s: DVec3::ZERO,
            claim: PatchClaim::default(),
            fall: FallDetector::default(),
        }
    }

    /// Its shapes in the world, if the ground can stop them and they are at a finite place.
    fn sample(&mut self, reading: &BodyReading, tick: &CollisionTick) -> Option<BodySample> {
        let BodyMode::Solid {
            velocity_m_s,
            bounds_m,
        } = reading.mode
        else {
            return None;
        };
        let is_soft = reading.kind == BodyKind::Soft;
        self.look_count = self.look_count.wrapping_add(1);
        let is_due = is_soft || self.look_count.is_multiple_of(MEASURE_TICKS);
        self.memory.bounds_m = bounds_m.filter(|_| !is_due);

        let bounds_m = bounds_m?;
        let pose = if is_soft {
            DAffine3::IDENTITY
        } else {
            reading.pose
        };
        let scale = DVec3::from([pose.x_axis, pose.y_axis, pose.z_axis].map(DVec3::length));
        let mut sample = BodySample {
            position_m: tick.origin_m + pose.transform_point3(bounds_m.centre_m()),
            velocity_m_s,
            radius_m: (bounds_m.size_m() * scale).length() / 2.0,
            is_dynamic: reading.kind != BodyKind::Character,
        };
        if !(sample.position_m + velocity_m_s + sample.radius_m).is_finite() {
            return None;
        }
        if is_soft {
            sample.velocity_m_s = self.soft_velocity_m_s(sample.position_m, tick.duration_s);
        }
        Some(sample)
    }

    /// The lesser of its last two steps, since a teleport makes only one of them.
    fn soft_velocity_m_s(&mut self, position_m: WorldPosition, tick_s: f64) -> DVec3 {
        let last_m = self.fall.last_position_m().unwrap_or(position_m);
        let now_m_s = Some((position_m - last_m) / tick_s).filter(|it| it.is_finite());
        let before_m_s = std::mem::replace(&mut self.velocity_m_s, now_m_s.unwrap_or_default());
        self.velocity_m_s.clamp_length_max(before_m_s.length())
    }

    /// Moves its claim. Returns whether to look again in the next tick.
    fn follow(
        &mut self,
        reading: &BodyReading,
        sample: Option<BodySample>,
        claims: &mut PatchPlan,
        tick: &CollisionTick,
    ) -> bool {
        let position_m = reading.pose.translation;
        let has_moved = std::mem::replace(&mut self.memory.position_m, position_m) != position_m;
        let is_held = matches!(reading.mode, BodyMode::Held);
        let (centre_m, radius_m) = match sample {
            Some(sample) => (sample.position_m, sample.radius_m),
            None => (tick.origin_m + position_m, 0.0),
        };
        self.surroundings = Region::around(centre_m.xz(), DVec2::splat(radius_m + WHEEL_REACH_M));
        if let Some(sample) = sample {
            let height_m = |point_m| tick.snapshot.ground.height_m(point_m);
            claims.claim(&mut self.claim, sample.footprint(tick.duration_s, height_m));
        } else {
            self.fall = FallDetector::default();
            // One that is frozen where it stood keeps its ground, for when it is let go.
            if has_moved || !is_held {
                claims.claim(&mut self.claim, Region::NOWHERE);
            }
        }
        let is_moving =
            reading.kind == BodyKind::Soft || (!is_held && (has_moved || !reading.is_at_rest));
        if !is_moving {
            self.memory.bounds_m = None;
        }
        is_moving
    }
}
