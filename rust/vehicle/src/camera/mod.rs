//! A chase camera.
//!
//! Its state is angles and lengths about the vehicle, never a place in the scene, so an origin
//! shift cannot disturb it.

mod horizon;
mod smoothing;

use backroads_base::WorldPosition;
use glam::{DQuat, DVec3, FloatExt};

use horizon::Horizon;
use smoothing::{CameraShot, SmoothedAim, TargetMotion, catch_up};

/// A vehicle further than this from where its velocity leads has been teleported.
const TELEPORT_M: f64 = 2.0;
/// So has one that turns by more than this beyond its spin.
const TELEPORT_RAD: f64 = 0.5;
/// The camera ducks in front of an obstacle at once, and backs out again over this time.
const RELEASE_LAG_S: f64 = 0.4;
/// Room left between the camera and the level, for its near plane.
const CLEARANCE_M: f64 = 0.4;
/// The highest roof that the camera's default place sees the road over.
const LOW_ROOF_M: f64 = 1.3;
/// Past this many times that, what stands on the vehicle is a mast or a flag.
const LARGEST_SCALE: f64 = 3.0;

/// Where a chase camera sits, and how it follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChaseSettings {
    /// Behind the vehicle's origin.
    pub distance_m: f64,
    /// Above that.
    pub height_m: f64,
    /// Of the point that it looks at.
    pub look_height_m: f64,
    /// Whether those three grow with the height of the vehicle's roof.
    pub fits_vehicle: bool,
    /// How long it takes to swing in behind.
    pub turn_lag_s: f64,
    /// 0 looks where the vehicle points, and 1 where it goes.
    pub travel_share: f64,
    /// The field of view at a standstill.
    pub rest_fov_degrees: f64,
    /// The field of view at `full_speed_m_s`.
    pub speed_fov_degrees: f64,
    /// The speed at which the view is widest.
    pub full_speed_m_s: f64,
}

impl Default for ChaseSettings {
    fn default() -> Self {
        Self {
            distance_m: 5.6,
            height_m: 1.9,
            look_height_m: 1.0,
            fits_vehicle: true,
            turn_lag_s: 0.22,
            travel_share: 0.55,
            rest_fov_degrees: 58.0,
            speed_fov_degrees: 76.0,
            full_speed_m_s: 55.0,
        }
    }
}

/// The vehicle that a camera follows, as it is now.
#[derive(Clone, Copy, Debug)]
pub struct ChaseTarget {
    /// Of its origin.
    pub position_m: WorldPosition,
    /// The way that it faces.
    pub forward: DVec3,
    /// How it moves.
    pub velocity_m_s: DVec3,
}

impl ChaseTarget {
    fn seen_from(&self, horizon: &Horizon) -> TargetMotion {
        TargetMotion {
            forward: horizon.rotation.inverse() * self.forward,
            velocity_m_s: horizon.rotation.inverse() * self.velocity_m_s,
        }
    }

    /// Whether it has moved or turned since `before` by more than this travel and turn explain.
    fn has_jumped(&self, before: &Self, travel_m: f64, turn_rad: f64) -> bool {
        self.position_m.distance(before.position_m) > travel_m + TELEPORT_M
            || self.forward.angle_between(before.forward) > turn_rad + TELEPORT_RAD
    }
}

/// What else a camera is told in a physics tick.
#[derive(Clone, Copy, Debug)]
pub struct ChaseTick {
    /// How fast the vehicle turns, about any axis.
    pub spin_rad_s: f64,
    /// Against the vehicle's gravity. With none, the horizon stays as it is.
    pub up: Option<DVec3>,
    /// The tick's length.
    pub dt_s: f64,
}

/// What to show in one frame.
#[derive(Clone, Copy, Debug)]
pub struct ChaseView {
    /// From the vehicle's origin as of the last tick.
    pub offset_m: DVec3,
    /// The camera looks along −Z.
    pub rotation: DQuat,
    /// Its field of view.
    pub fov_degrees: f64,
}

/// The chase as of the last physics tick.
#[derive(Clone, Copy, Debug)]
struct ChaseState {
    aim: SmoothedAim,
    target: ChaseTarget,
    /// The vehicle's travel in that tick.
    step_m: DVec3,
    /// How much of the way out from the focus is free.
    boom_share: f64,
    roof_m: f64,
    /// Of the tick before, and of that tick.
    shots: [CameraShot; 2],
}

/// Swings in behind a vehicle, looks into drifts, widens with speed and stays out of the ground.
#[derive(Debug, Default)]
pub struct ChaseCamera {
    /// Change them at any time.
    pub settings: ChaseSettings,
    horizon: Horizon,
    state: Option<ChaseState>,
}

impl ChaseCamera {
    /// Cuts to the resting place behind the vehicle.
    pub fn snap(&mut self) {
        self.state = None;
    }

    /// One physics tick. `roof_m` measures the vehicle's height, at a cut. `hit_m` casts a ray
    /// from an offset to the vehicle's origin, along a direction and for a length, and returns how
    /// far off it hits.
    pub fn follow(
        &mut self,
        target: &ChaseTarget,
        ChaseTick {
            spin_rad_s,
            up,
            dt_s,
        }: ChaseTick,
        roof_m: impl FnOnce() -> f64,
        mut hit_m: impl FnMut(DVec3, DVec3, f64) -> Option<f64>,
    ) {
        let before = self.state.filter(|before| {
            let speed_m_s = (before.target.velocity_m_s.length()).max(target.velocity_m_s.length());
            !target.has_jumped(&before.target, speed_m_s * dt_s, spin_rad_s * dt_s)
        });
        if before.is_none() {
            self.horizon = self.horizon.after_cut();
        }
        let has_cut = self.horizon.follow(up, target.forward, dt_s);
        let before = before.filter(|_| !has_cut);
        let mut state = self.settled(target, before.map_or_else(roof_m, |before| before.roof_m));
        if let Some(before) = before {
            let (motion, settings) = (target.seen_from(&self.horizon), &self.settings);
            state.aim = before.aim;
            (state.aim).follow(&motion, settings.travel_share, settings.turn_lag_s, dt_s);
            state.step_m = target.position_m - before.target.position_m;
            state.boom_share = before.boom_share.lerp(1.0, catch_up(RELEASE_LAG_S, dt_s));
        }

        let mut free_m = |from_m, way, reach_m| hit_m(from_m, way, reach_m).unwrap_or(reach_m);
        let mut shot = self.shot(&state.aim, state.roof_m);
        let boom_m = shot.eye_m - shot.focus_m;
        let length_m = boom_m.length();
        let room_m = free_m(shot.focus_m, boom_m / length_m, length_m + CLEARANCE_M) - CLEARANCE_M;
        state.boom_share = state.boom_share.min((room_m / length_m).clamp(0.02, 1.0));
        shot.eye_m = shot.focus_m + boom_m * state.boom_share;
        let up = self.horizon.up();
        shot.eye_m += up * (CLEARANCE_M - free_m(shot.eye_m, -up, CLEARANCE_M));

        state.shots = [before.map_or(shot, |before| before.shots[1]), shot];
        self.state = Some(state);
    }

    /// The view `share` of the way from the tick before the last to the last. A vehicle that has
    /// been teleported since is shown from the resting place, for which `roof_m` is asked.
    pub fn view(
        &self,
        target: &ChaseTarget,
        share: f64,
        roof_m: impl FnOnce() -> f64,
    ) -> ChaseView {
        let state = (self.state).filter(|state| !target.has_jumped(&state.target, 0.0, 0.0));
        let state = state.unwrap_or_else(|| self.settled(target, roof_m()));
        let shot = state.shots[0].lerp(&state.shots[1], share);
        let back = (shot.horizon.inverse() * (shot.eye_m - shot.focus_m)).normalize_or(DVec3::Z);
        let level = shot.horizon * DQuat::from_rotation_y(back.x.atan2(back.z));
        let settings = &self.settings;
        ChaseView {
            offset_m: shot.eye_m - state.step_m * (1.0 - share),
            rotation: level * DQuat::from_rotation_x(-back.y.atan2(back.x.hypot(back.z))),
            fov_degrees: (settings.rest_fov_degrees)
                .lerp(settings.speed_fov_degrees, shot.speed_share),
        }
    }

    /// As it would be after following `target` for ever, with nothing in the way.
    fn settled(&self, target: &ChaseTarget, roof_m: f64) -> ChaseState {
        let aim =
            SmoothedAim::settled(&target.seen_from(&self.horizon), self.settings.travel_share);
        ChaseState {
            aim,
            target: *target,
            step_m: DVec3::ZERO,
            boom_share: 1.0,
            roof_m,
            shots: [self.shot(&aim, roof_m); 2],
        }
    }

    fn shot(&self, aim: &SmoothedAim, roof_m: f64) -> CameraShot {
        let (settings, horizon) = (&self.settings, self.horizon.rotation);
        let scale = match settings.fits_vehicle {
            true => (roof_m / LOW_ROOF_M).clamp(1.0, LARGEST_SCALE),
            false => 1.0,
        };
        let focus_m = DVec3::Y * (settings.look_height_m * scale + aim.bounce_m);
        let rise_m = settings.height_m - settings.look_height_m;
        let boom_m = DVec3::new(0.0, rise_m, settings.distance_m) * scale;
        CameraShot {
            eye_m: horizon * (focus_m + aim.rotation() * boom_m),
            focus_m: horizon * focus_m,
            horizon,
            speed_share: aim.speed_share(settings.full_speed_m_s),
        }
    }
}
