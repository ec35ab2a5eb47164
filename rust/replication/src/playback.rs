//! The receiving end: a jitter buffer that interpolates and extrapolates snapshots.
//!
//! A playhead runs a little behind the newest snapshots, on the sender's clock. Whenever a new
//! snapshot changes where the vehicle should be now, the difference goes into an offset that then
//! dies away. So only a teleport makes it jump.

use std::collections::VecDeque;

use backroads_base::RigidMotion;
use glam::{DQuat, DVec3};

use crate::interpolation::{extrapolate, interpolate, is_teleport};
use crate::snapshot::FASTEST;
use crate::{CockpitState, CrashReports, VehicleSnapshot};

/// Over two seconds' worth at 120 a second.
const CAPACITY: usize = 256;

/// The sender's clock is the mean of about this long of arrivals.
const CLOCK_AVERAGE_S: f64 = 1.0;
/// The playhead closes on its place in this time, and runs at most this much fast or slow.
const SLEW_S: f64 = 1.0;
const MOST_SLEW: f64 = 0.1;
/// Its pace changes this gently, since a change of pace looks like one of speed.
const PACE_S: f64 = 0.25;
/// A clock that is out by more, as after a pause, is set.
const CLOCK_JUMP_S: f64 = 0.5;
/// A snapshot that is this much older than the newest means that the sender started again.
const RESTART_S: f64 = 5.0;
/// Stragglers from the last peer to simulate the vehicle are ignored for this long.
const STRAGGLE_S: f64 = 1.0;

/// After its longest extrapolation, a vehicle slows to a stop at this time constant.
const COAST_S: f64 = 0.1;
/// An offset is a critically damped spring of this frequency, and is gone in half a second.
const SMOOTHING_RAD_S: f64 = 10.0;
/// A greater offset is not slid across. It grows by this long of the vehicle's travel.
const MOST_OFFSET_M: f64 = 5.0;
const MOST_OFFSET_S: f64 = 0.5;

/// How a user trades lag for smoothness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlaybackTiming {
    /// How far the playhead runs behind the snapshots as they arrive.
    pub delay_s: f64,
    /// How far it may run ahead of the newest.
    pub max_extrapolation_s: f64,
}

impl Default for PlaybackTiming {
    fn default() -> Self {
        Self {
            delay_s: 0.1,
            max_extrapolation_s: 0.25,
        }
    }
}

/// What to show in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlaybackFrame {
    /// The moment shown, on the sender's clock.
    pub time_s: f64,
    /// Where the vehicle is, and how it moves.
    pub motion: RigidMotion,
    /// Its controls, gear and revs.
    pub cockpit: CockpitState,
    /// Whether it is put there, and did not drive there from the last frame.
    pub is_jump: bool,
    /// The sender's stream.
    pub stream: u16,
    /// What it has taken from other peers' vehicles, up to this moment.
    pub reports: CrashReports,
    /// Its linear and angular velocity as they were sent, with no error being slid out. Only these
    /// agree with `reports`.
    pub sent_velocities: [DVec3; 2],
}

/// A critically damped spring that returns to zero.
#[derive(Clone, Copy, Debug, Default)]
struct ErrorSpring {
    value: DVec3,
    rate: DVec3,
}

impl ErrorSpring {
    fn relax(&mut self, dt_s: f64) {
        let kept = (-SMOOTHING_RAD_S * dt_s).exp();
        let lead = (self.rate + self.value * SMOOTHING_RAD_S) * dt_s;
        self.value = (self.value + lead) * kept;
        self.rate = (self.rate - lead * SMOOTHING_RAD_S) * kept;
    }
}

/// Turns snapshots that arrive late, out of order or not at all into smooth motion.
#[derive(Debug)]
pub struct SnapshotPlayback {
    /// Of one stream, oldest first.
    snapshots: VecDeque<VehicleSnapshot>,
    /// The stream before, and how long it is still ignored for.
    former: Option<(u16, f64)>,
    /// The time stamp that a snapshot would be expected to have if it arrived now.
    arriving_s: f64,
    since_arrival_s: f64,
    /// Empty until the first tick of a stream.
    playhead_s: Option<f64>,
    /// The share by which the playhead runs fast.
    slew: f64,
    /// The last frame before its offsets were added, with its stream and jumps.
    last: Option<VehicleSnapshot>,
    shift_m: ErrorSpring,
    turn_rad: ErrorSpring,
}

impl Default for SnapshotPlayback {
    fn default() -> Self {
        Self {
            snapshots: VecDeque::with_capacity(CAPACITY),
            former: None,
            arriving_s: 0.0,
            since_arrival_s: 0.0,
            playhead_s: None,
            slew: 0.0,
            last: None,
            shift_m: ErrorSpring::default(),
            turn_rad: ErrorSpring::default(),
        }
    }
}

impl SnapshotPlayback {
    /// Carries on from the last moment that this peer simulated, until another's stream arrives.
    pub fn after(own: VehicleSnapshot) -> Self {
        let mut playback = Self::default();
        playback.receive(own);
        (playback.playhead_s, playback.last) = (Some(own.time_s), Some(own));
        playback
    }

    /// The newest snapshot that it has.
    pub fn newest(&self) -> Option<&VehicleSnapshot> {
        self.snapshots.back()
    }

    /// The time since that arrived.
    pub fn silence_s(&self) -> f64 {
        self.since_arrival_s
    }

    /// Takes a snapshot, and returns whether it is the newest.
    pub fn receive(&mut self, snapshot: VehicleSnapshot) -> bool {
        if self
            .former
            .is_some_and(|(stream, _)| stream == snapshot.stream)
        {
            return false;
        }
        if let Some(newest) = self.newest().copied() {
            let is_other = newest.stream != snapshot.stream;
            if is_other || snapshot.time_s < newest.time_s - RESTART_S {
                self.former = is_other.then_some((newest.stream, STRAGGLE_S));
                self.snapshots.clear();
                self.playhead_s = None;
            }
        }
        let place = (self.snapshots).partition_point(|known| known.time_s < snapshot.time_s);
        let later = self.snapshots.get(place);
        if later.is_some_and(|later| later.time_s == snapshot.time_s) {
            return false;
        }
        let is_newest = later.is_none();
        if is_newest {
            let error_s = snapshot.time_s - self.arriving_s;
            self.arriving_s += match self.snapshots.is_empty() || error_s.abs() > CLOCK_JUMP_S {
                true => error_s,
                false => error_s * (self.since_arrival_s / CLOCK_AVERAGE_S).min(0.25),
            };
            self.since_arrival_s = 0.0;
        }
        self.snapshots.insert(place, snapshot);
        if self.snapshots.len() == CAPACITY {
            self.snapshots.pop_front();
        }
        is_newest
    }

    /// Moves on by one tick. There is nothing to show before the first snapshot.
    pub fn advance(&mut self, dt_s: f64, timing: &PlaybackTiming) -> Option<PlaybackFrame> {
        self.newest()?;
        self.arriving_s += dt_s;
        self.since_arrival_s += dt_s;
        self.former = (self.former)
            .map(|(stream, left_s)| (stream, left_s - dt_s))
            .filter(|(_, left_s)| *left_s > 0.0);

        let due_s = self.arriving_s - timing.delay_s - dt_s;
        let kept_s =
            (self.playhead_s).filter(|at_s| (due_s - at_s).abs() < CLOCK_JUMP_S + timing.delay_s);
        let from_s = kept_s.unwrap_or_else(|| due_s + self.head_start_s(due_s, timing));
        let wanted = ((due_s - from_s) / SLEW_S).clamp(-MOST_SLEW, MOST_SLEW);
        self.slew += (wanted - self.slew) * (dt_s / PACE_S).min(1.0);
        let time_s = from_s + (1.0 + self.slew) * dt_s;
        self.playhead_s = Some(time_s);

        let (before, now) = (self.sample(from_s, timing), self.sample(time_s, timing));
        let is_jump = !self.absorb_error(&before, &now, dt_s);
        if is_jump {
            (self.shift_m, self.turn_rad) = Default::default();
        }
        self.last = Some(now);
        let motion = RigidMotion {
            position_m: now.motion.position_m + self.shift_m.value,
            rotation: (DQuat::from_scaled_axis(self.turn_rad.value) * now.motion.rotation)
                .normalize(),
            velocity_m_s: (now.motion.velocity_m_s + self.shift_m.rate).clamp_length_max(FASTEST),
            spin_rad_s: (now.motion.spin_rad_s + self.turn_rad.rate).clamp_length_max(FASTEST),
        };
        Some(PlaybackFrame {
            time_s,
            motion,
            cockpit: now.cockpit,
            is_jump,
            stream: now.stream,
            reports: now.reports,
            sent_velocities: [now.motion.velocity_m_s, now.motion.spin_rad_s],
        })
    }

    /// A new sender drives on from where it saw the vehicle, which is behind where it was last
    /// shown here. Starting ahead of time and slowing a little hides that.
    fn head_start_s(&self, due_s: f64, timing: &PlaybackTiming) -> f64 {
        let due = self.sample(due_s, timing);
        let former = self.last.filter(|last| last.stream != due.stream);
        former.map_or(0.0, |former| {
            let ahead_m = former.motion.position_m - due.motion.position_m;
            let velocity_m_s = due.motion.velocity_m_s;
            let ahead_s = ahead_m.dot(velocity_m_s) / velocity_m_s.length_squared().max(1.0);
            ahead_s.clamp(
                0.0,
                (timing.delay_s + timing.max_extrapolation_s).min(CLOCK_JUMP_S),
            )
        })
    }

    /// Takes up the difference between the last frame and `before`, which is the same moment as
    /// it is now known. Returns whether the vehicle can drive on from there to `now`.
    fn absorb_error(&mut self, before: &VehicleSnapshot, now: &VehicleSnapshot, dt_s: f64) -> bool {
        let Some(last) = self.last else {
            return false;
        };
        let (shown, known) = (&last.motion, &before.motion);
        self.shift_m.value += shown.position_m - known.position_m;
        self.shift_m.rate += shown.velocity_m_s - known.velocity_m_s;
        let turned = DQuat::from_scaled_axis(self.turn_rad.value) * shown.rotation;
        let turn = turned * known.rotation.inverse();
        self.turn_rad.value = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
        self.turn_rad.rate += shown.spin_rad_s - known.spin_rad_s;
        let most_m = MOST_OFFSET_M + MOST_OFFSET_S * known.velocity_m_s.length();
        let is_near = self.shift_m.value.length() < most_m;
        self.shift_m.relax(dt_s);
        self.turn_rad.relax(dt_s);
        is_near
            && (last.stream != now.stream || last.jumps == now.jumps)
            && !is_teleport(known, &now.motion, dt_s, MOST_OFFSET_M)
    }

    fn sample(&self, time_s: f64, timing: &PlaybackTiming) -> VehicleSnapshot {
        let passed = (self.snapshots).partition_point(|known| known.time_s <= time_s);
        let mut from = self.snapshots[passed.saturating_sub(1)];
        let ahead_s = time_s - from.time_s;
        let next = (self.snapshots.get(passed)).filter(|next| {
            let span_s = next.time_s - from.time_s;
            passed > 0
                && next.jumps == from.jumps
                && !is_teleport(&from.motion, &next.motion, span_s, MOST_OFFSET_M)
        });
        if let Some(next) = next {
            let span_s = next.time_s - from.time_s;
            let share = ahead_s / span_s;
            from.motion = interpolate(&from.motion, &next.motion, span_s, share);
            from.reports = from.reports.toward(&next.reports, share);
            from.cockpit.engine_rpm += (next.cockpit.engine_rpm - from.cockpit.engine_rpm) * share;
            from.cockpit.steering += (next.cockpit.steering - from.cockpit.steering) * share;
        } else {
            let beyond_s = (ahead_s - timing.max_extrapolation_s).max(0.0);
            let pace = (-beyond_s / COAST_S).exp();
            from.motion = extrapolate(&from.motion, ahead_s - beyond_s + COAST_S * (1.0 - pace));
            from.motion.velocity_m_s *= pace;
            from.motion.spin_rad_s *= pace;
        }
        from
    }
}
