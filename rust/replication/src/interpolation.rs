//! A body's motion between and beyond two known moments.

use backroads_base::RigidMotion;
use glam::DQuat;

/// `share` of the way to `next`, which is `span_s` later, on the cubic that has both velocities.
pub(crate) fn interpolate(
    from: &RigidMotion,
    next: &RigidMotion,
    span_s: f64,
    share: f64,
) -> RigidMotion {
    let chord_m = next.position_m - from.position_m;
    let leads_m = [from, next].map(|end| end.velocity_m_s * span_s - chord_m);
    let bow_m = (leads_m[0] * (1.0 - share) - leads_m[1] * share) * share * (1.0 - share);
    RigidMotion {
        position_m: from.position_m + chord_m * share + bow_m,
        rotation: from.rotation.slerp(next.rotation, share),
        velocity_m_s: from.velocity_m_s.lerp(next.velocity_m_s, share),
        spin_rad_s: from.spin_rad_s.lerp(next.spin_rad_s, share),
    }
}

/// `ahead_s` later, or earlier, if it holds its speed and its turn.
pub(crate) fn extrapolate(from: &RigidMotion, ahead_s: f64) -> RigidMotion {
    // A car that spins faster has lost its grip, and its path bends no further.
    let turn_rad = from.spin_rad_s.y.clamp(-1.0, 1.0) * ahead_s;
    let veered_m_s = |share: f64| DQuat::from_rotation_y(turn_rad * share) * from.velocity_m_s;
    RigidMotion {
        position_m: from.position_m + veered_m_s(0.5) * ahead_s,
        rotation: DQuat::from_scaled_axis(from.spin_rad_s * ahead_s) * from.rotation,
        velocity_m_s: veered_m_s(1.0),
        spin_rad_s: from.spin_rad_s,
    }
}

/// Whether no driving could take a body to `next` in `span_s`.
pub(crate) fn is_teleport(
    from: &RigidMotion,
    next: &RigidMotion,
    span_s: f64,
    slack_m: f64,
) -> bool {
    let travel_m = (from.velocity_m_s + next.velocity_m_s) * span_s / 2.0;
    let doubt_m = (from.velocity_m_s - next.velocity_m_s).length() * span_s;
    next.position_m.distance(from.position_m + travel_m) > slack_m + doubt_m
}
