//! The path of a hub over rough ground, in one tick.
//!
//! The hub never jumps to a height that a ray has found, since its spring would gain energy from
//! nowhere. It rolls there on a ramp, and the ground's force is square to that ramp, so the
//! vehicle's speed pays for every rise. A tyre's radius limits the ramp's slope. Whatever height
//! the hub has yet to gain is taken up by the tyre, which wraps itself round the obstacle.

use glam::DVec3;

use crate::ground::{LEAST_FACING, WheelGround, WheelProbe};

/// A hub makes up rounding and the error of a step at this speed, with no ramp.
pub(crate) const CREEP_M_S: f64 = 0.05;
/// Below this speed a buried wheel has no travel to climb with, and rises in `UNBURYING_S`.
const STANDING_M_S: f64 = 0.4;
const UNBURYING_S: f64 = 0.2;
/// A tyre follows its rim's slope up to this. Beyond it the edge digs in, and only a share is left.
const UNWRAPPED_SLOPE: f64 = 0.35;
const WRAPPED_SHARE: f64 = 0.25;
/// How steeply a hub follows ground that falls away, before it leaves it.
const STEEPEST_DESCENT: f64 = 0.15;
/// Once the strut is on its stop, the squashed tyre lifts it at this speed.
const SQUASHED_LIFT_M_S: f64 = 1.0;
/// A tyre squashed by more than this many radii is pinched, and makes up the rest in `PINCH_S`.
const PINCH_DEPTH: f64 = 0.4;
const PINCH_S: f64 = 0.1;
const RELEASE_DEPTH: f64 = 0.1;

/// A wheel at the start of a tick.
pub(crate) struct HubState {
    /// `None` for one that has just been placed.
    pub compression_m: Option<f64>,
    pub bump_travel_m: f64,
    pub is_touching: bool,
    /// Whether it has driven deep into an obstacle, which only driving on or back gets it out of.
    pub is_pinched: bool,
    /// Its move over the ground in the tick.
    pub travel_m: DVec3,
    pub tick_s: f64,
    pub substep_s: f64,
    pub gravity_m_s2: f64,
}

/// The plane that a hub follows.
pub(crate) struct HubRamp {
    pub normal: DVec3,
    /// The compression at which the wheel touches it at the start of the tick, and at the end.
    pub start_m: f64,
    pub end_m: f64,
    pub is_pinched: bool,
}

/// The slope that a tyre climbs where a rigid rim would climb `slope`.
fn wrapped(slope: f64) -> f64 {
    let beyond = slope - slope.clamp(-UNWRAPPED_SLOPE, UNWRAPPED_SLOPE);
    slope - beyond * (1.0 - WRAPPED_SHARE)
}

/// The slope that a rim climbs at a step of `height` radii.
fn rim_slope(height: f64) -> f64 {
    let cosine = (1.0 - height).clamp(0.1, 1.0);
    (1.0 - cosine * cosine).sqrt() / cosine
}

/// The ramp to `ground`, whose plane the wheel touches at a compression of `cast_m`.
pub(crate) fn ramp(
    probe: &WheelProbe,
    ground: &WheelGround,
    cast_m: f64,
    hub: &HubState,
) -> Option<HubRamp> {
    let rise_over_m = |normal: DVec3, travel_m: DVec3| -normal.dot(travel_m) / normal.dot(probe.up);
    let rise_m = |normal: DVec3| rise_over_m(normal, hub.travel_m);

    // Slopes are measured from the face, or from the level that an edge stands out of.
    let ahead = probe.ahead();
    let base = if ground.is_edge {
        ground
            .normal
            .reject_from_normalized(ahead)
            .try_normalize()?
    } else {
        ground.normal
    };
    let facing = base.dot(probe.up);
    let edge_gradient = base - ground.normal / ground.normal.dot(base);
    let edge_slope = edge_gradient.length();
    let wrapped_gradient = edge_gradient * (wrapped(edge_slope) / edge_slope.max(1e-9));
    let (onwards, stride_m) = (hub.travel_m.reject_from_normalized(base)).normalize_and_length();
    let speed_m_s = stride_m / hub.tick_s;

    // An edge's own plane holds only at the place where the rays found it.
    let edge_m = rise_over_m(ground.normal, probe.travel_m) - rise_over_m(base, probe.travel_m);
    let end_m = cast_m + 0.5 * (edge_m + rise_m(base) * (1.0 - hub.substep_s / hub.tick_s));
    let start_m = end_m - rise_m(ground.normal).max(rise_m(base));
    let compression_m = hub.compression_m.unwrap_or(start_m);
    let buried_m = (start_m - compression_m).max(0.0);
    let unburying_m_s = (1.0 - speed_m_s / STANDING_M_S).max(0.0) * buried_m / UNBURYING_S;
    let creep_m_s = if hub.is_pinched {
        0.0
    } else {
        CREEP_M_S + unburying_m_s
    };
    let creep_m = buried_m.min(creep_m_s * hub.tick_s);
    let from_m = compression_m + creep_m;

    let slope_for = |lift_m: f64| lift_m * facing / stride_m.max(1e-9);
    let natural = wrapped_gradient.dot(onwards);
    let needed = slope_for(end_m - from_m - rise_m(base));
    let slope = if needed > 0.0 {
        let depth = (buried_m - creep_m) / probe.radius_m;
        let squash_m = start_m.min(end_m) - from_m;
        let pinch_m_s = (squash_m - PINCH_DEPTH * probe.radius_m).max(0.0) / PINCH_S;
        let room_m = (hub.bump_travel_m - from_m - rise_m(base))
            .max((SQUASHED_LIFT_M_S + pinch_m_s) * hub.tick_s);
        let steepest = wrapped(rim_slope(depth)).max(natural);
        needed.min(steepest).min(slope_for(room_m))
    } else {
        // A face that starts within the tick is reached from the level before it.
        let level = (onwards.dot(probe.up) / facing).max(0.0);
        // A strut on its stop gives nothing back, so it would not push the wheel down a ramp.
        let is_sprung = hub.is_touching && from_m < hub.bump_travel_m;
        let can_follow = is_sprung && needed > natural.min(0.0) - level - STEEPEST_DESCENT;
        if can_follow { needed } else { natural.min(0.0) }
    };
    // A ramp that faces the travel must not reverse it within the tick.
    let most = 0.5 * speed_m_s / (hub.gravity_m_s2.max(1.0) * hub.tick_s);
    let gradient = wrapped_gradient + onwards * (slope - natural).clamp(-most, most);

    let normal = Some((base - gradient).normalize())
        .filter(|normal| normal.dot(probe.up) >= LEAST_FACING)
        .unwrap_or(base);
    let start_m = from_m.min(end_m - rise_m(normal));
    let squash = (end_m - start_m - rise_m(normal)) / probe.radius_m;
    Some(HubRamp {
        is_pinched: if hub.is_pinched {
            squash > RELEASE_DEPTH
        } else {
            squash > PINCH_DEPTH && speed_m_s > STANDING_M_S
        },
        normal,
        start_m,
        end_m: start_m + rise_m(normal),
    })
}
