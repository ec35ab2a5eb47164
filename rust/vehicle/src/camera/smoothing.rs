//! Smooths the direction, speed and bounce that a chase camera follows.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, FloatExt};

/// Below this, the direction of travel is noise and the camera follows the heading alone.
const TRAVEL_COUNTS_FROM_M_S: f64 = 8.0;
const MAX_PITCH_RAD: f64 = 0.6;
const PITCH_LAG_S: f64 = 0.45;
const SPEED_LAG_S: f64 = 0.6;
const BOUNCE_LAG_S: f64 = 0.12;
const MAX_BOUNCE_M: f64 = 0.5;

/// How the vehicle moved in one tick, in a frame whose Y is up.
#[derive(Clone, Copy, Debug)]
pub struct TargetMotion {
    pub forward: DVec3,
    pub velocity_m_s: DVec3,
}

impl TargetMotion {
    /// The yaw and pitch to look along. Pointing straight up or down gives no yaw.
    fn aim_rad(&self, travel_share: f64) -> (Option<f64>, f64) {
        let (travel, speed_m_s) = self.velocity_m_s.normalize_and_length();
        // Fades out as travel turns backwards, so that reversing does not swing the view round.
        let is_ahead = (1.0 + 1.5 * travel.dot(self.forward)).clamp(0.0, 1.0);
        let trust = (speed_m_s / TRAVEL_COUNTS_FROM_M_S).min(1.0) * is_ahead;
        let aim = self.forward.lerp(travel, travel_share * trust);
        let level = aim.x.hypot(aim.z);
        let yaw_rad = (level > 0.1).then(|| f64::atan2(-aim.x, -aim.z));
        (
            yaw_rad,
            aim.y.atan2(level).clamp(-MAX_PITCH_RAD, MAX_PITCH_RAD),
        )
    }
}

/// The smoothed state of the chase, in a frame whose Y is up.
#[derive(Clone, Copy, Debug, Default)]
pub struct SmoothedAim {
    yaw_rad: f64,
    pitch_rad: f64,
    speed_m_s: f64,
    climb_m_s: f64,
    /// How far the camera has stayed above the vehicle's bounce.
    pub bounce_m: f64,
}

impl SmoothedAim {
    /// As it would be after following `motion` for ever.
    pub fn settled(motion: &TargetMotion, travel_share: f64) -> Self {
        let (yaw_rad, pitch_rad) = motion.aim_rad(travel_share);
        Self {
            yaw_rad: yaw_rad.unwrap_or_default(),
            pitch_rad,
            speed_m_s: motion.velocity_m_s.length(),
            climb_m_s: motion.velocity_m_s.y,
            bounce_m: 0.0,
        }
    }

    pub fn follow(&mut self, motion: &TargetMotion, travel_share: f64, turn_lag_s: f64, dt_s: f64) {
        let (yaw_rad, pitch_rad) = motion.aim_rad(travel_share);
        let turn_rad = (yaw_rad.unwrap_or(self.yaw_rad) - self.yaw_rad + PI).rem_euclid(TAU) - PI;
        self.yaw_rad += turn_rad * catch_up(turn_lag_s, dt_s);
        self.pitch_rad += (pitch_rad - self.pitch_rad) * catch_up(PITCH_LAG_S, dt_s);
        let speed_m_s = motion.velocity_m_s.length();
        self.speed_m_s += (speed_m_s - self.speed_m_s) * catch_up(SPEED_LAG_S, dt_s);

        // A steady climb is followed exactly; only what departs from it is soaked up.
        let jolt_m_s = motion.velocity_m_s.y - self.climb_m_s;
        self.climb_m_s += jolt_m_s * catch_up(PITCH_LAG_S, dt_s);
        let bounce_m = (self.bounce_m - jolt_m_s * dt_s) * (1.0 - catch_up(BOUNCE_LAG_S, dt_s));
        self.bounce_m = bounce_m.clamp(-MAX_BOUNCE_M, MAX_BOUNCE_M);
    }

    /// Turns a camera's place behind a level vehicle that faces -Z into its place now.
    pub fn rotation(&self) -> DQuat {
        DQuat::from_rotation_y(self.yaw_rad) * DQuat::from_rotation_x(self.pitch_rad)
    }

    /// 0 at rest, easing to 1 at `full_m_s`.
    pub fn speed_share(&self, full_m_s: f64) -> f64 {
        let share = (self.speed_m_s / full_m_s).min(1.0);
        share * share * (3.0 - 2.0 * share)
    }
}

/// What the camera shows in one tick, measured from the vehicle's origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct CameraShot {
    pub eye_m: DVec3,
    pub focus_m: DVec3,
    /// From the frame whose Y is up to the scene's.
    pub horizon: DQuat,
    pub speed_share: f64,
}

impl CameraShot {
    pub fn lerp(&self, next: &Self, share: f64) -> Self {
        Self {
            eye_m: self.eye_m.lerp(next.eye_m, share),
            focus_m: self.focus_m.lerp(next.focus_m, share),
            horizon: self.horizon.lerp(next.horizon, share),
            speed_share: self.speed_share.lerp(next.speed_share, share),
        }
    }
}

/// The share of a gap that a lag closes in one step, the same at any tick rate.
pub fn catch_up(lag_s: f64, dt_s: f64) -> f64 {
    if lag_s > 0.0 {
        1.0 - (-dt_s / lag_s).exp()
    } else {
        1.0
    }
}
