//! The points that a road passes through.

use glam::{DAffine3, DMat3, DQuat, DVec3, FloatExt};

use crate::settings::{MAX_SIZE_M, MIN_SIZE_M};

const MAX_REACH_M: f64 = 2e7;

/// A point on a road's centre line, in the road's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WayPoint {
    /// Where it is.
    pub position_m: DVec3,
    /// The road leaves along its +Z, with its +Y up.
    pub rotation: DQuat,
    /// A slab's width in metres, or a factor on any other section.
    pub scale: f64,
    /// Whether its neighbours give its heading, so that `rotation` gives only its bank.
    pub auto_heading: bool,
    /// Whether no span leads into it. The first point ignores this.
    pub starts_section: bool,
    /// Whether the span that leaves it is a bridge.
    pub is_bridge: bool,
}

/// A point of a line that comes from elsewhere, and has no heading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurveyPoint {
    /// Where it is, in the road's own space.
    pub position_m: DVec3,
    /// The road's width there.
    pub width_m: f64,
    /// Its bank. Positive lifts the +X side.
    pub roll_rad: f64,
    /// Whether no span leads into it.
    pub starts_section: bool,
    /// Whether the span that leaves it is a bridge.
    pub is_bridge: bool,
}

impl WayPoint {
    /// The way point that a node with this transform stands for. A mirrored or flattened one is
    /// left out of its road, with a warning.
    pub fn from_pose(pose: DAffine3) -> Self {
        let forward = pose.z_axis.normalize();
        let left = pose.y_axis.cross(forward).normalize();
        let axes = DMat3::from_cols(left, forward.cross(left), forward);
        Self {
            position_m: pose.translation,
            rotation: DQuat::from_mat3(&axes),
            scale: pose.x_axis.length().copysign(pose.x_axis.dot(left)),
            auto_heading: false,
            starts_section: false,
            is_bridge: false,
        }
    }

    /// The inverse of [`Self::from_pose`].
    pub fn pose(&self) -> DAffine3 {
        let scale = DVec3::new(self.scale, 1.0, 1.0);
        DAffine3::from_scale_rotation_translation(scale, self.rotation, self.position_m)
    }

    /// The pose of a node that stands for this way point, once it has moved and turned to `target`.
    /// `pose` is in its parent's space, which has `parent_pose` in the road's. The scale stays.
    pub fn moved_pose(&self, target: &Self, pose: DAffine3, parent_pose: DAffine3) -> DAffine3 {
        let turn = DMat3::from_quat(target.rotation * self.rotation.inverse());
        let into_parent = parent_pose.matrix3.inverse();
        DAffine3::from_mat3_translation(
            into_parent * turn * parent_pose.matrix3 * pose.matrix3,
            pose.translation + into_parent * (target.position_m - self.position_m),
        )
    }

    /// Way points that take their headings from their neighbours, and already face that way.
    pub fn from_survey(points: &[SurveyPoint], is_closed: bool) -> Vec<Self> {
        let count = points.len();
        let is_led_into = |index: usize| match index % count {
            0 => is_closed,
            index => !points[index].starts_section,
        };
        let way_points = points.iter().enumerate().map(|(index, point)| {
            let before = is_led_into(index).then(|| &points[(index + count - 1) % count]);
            let after = is_led_into(index + 1).then(|| &points[(index + 1) % count]);
            let mut way_point = Self {
                position_m: point.position_m,
                rotation: DQuat::from_rotation_z(point.roll_rad),
                scale: point.width_m,
                auto_heading: true,
                starts_section: point.starts_section && index > 0,
                is_bridge: point.is_bridge,
            };
            let neighbours_m = [before, after].map(|other| other.map(|other| other.position_m));
            way_point.rotation = way_point.rotation_between(neighbours_m);
            way_point
        });
        way_points.collect()
    }

    pub(super) fn is_usable(&self) -> bool {
        self.position_m.abs().cmple(DVec3::splat(MAX_REACH_M)).all()
            && self.rotation.is_normalized()
            && (MIN_SIZE_M * 0.999..=MAX_SIZE_M).contains(&self.scale)
    }

    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.position_m.distance(other.position_m) < MIN_SIZE_M
    }

    /// The rotation of its ring, given where the points before and after it are.
    pub(super) fn rotation_between(&self, [before_m, after_m]: [Option<DVec3>; 2]) -> DQuat {
        if !self.auto_heading {
            return self.rotation;
        }
        let arriving_m = before_m.map(|before_m| self.position_m - before_m);
        let leaving_m = after_m.map(|after_m| after_m - self.position_m);
        let heading = match (arriving_m, leaving_m) {
            (Some(arriving_m), Some(leaving_m)) => tangent(arriving_m, leaving_m),
            (one, other) => one.or(other).unwrap_or_default(),
        };
        let heading = heading.try_normalize();
        heading.map_or(self.rotation, |heading| turned_to(self.rotation, heading))
    }
}

/// The direction of the circle through three points. Where one chord is many times the other,
/// that would bow the long one far out of line, so there the long one leads.
fn tangent(first_m: DVec3, second_m: DVec3) -> DVec3 {
    let mut chords = [first_m, second_m].map(DVec3::normalize_and_length);
    chords.sort_by(|one, other| one.1.total_cmp(&other.1));
    let [(short, short_m), (long, long_m)] = chords;
    let unevenness = ((long_m / short_m - 3.0) / 5.0).clamp(0.0, 1.0);
    short.lerp(long, short_m.lerp(long_m, unevenness) / (short_m + long_m))
}

/// Turning about the vertical first keeps the bank. Near the vertical, as in a loop, that turn
/// means nothing, and the shortest one serves.
fn turned_to(mut rotation: DQuat, heading: DVec3) -> DQuat {
    let forward = rotation * DVec3::Z;
    if forward.y.abs() < 0.9 && heading.y.abs() < 0.999 {
        let (sine, cosine) = (forward.cross(heading).y, forward.with_y(0.0).dot(heading));
        rotation = DQuat::from_rotation_y(sine.atan2(cosine)) * rotation;
    }
    (DQuat::from_rotation_arc(rotation * DVec3::Z, heading) * rotation).normalize()
}
