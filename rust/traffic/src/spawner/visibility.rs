//! Who is looking, and whether they would see a car appear.

use backroads_base::WorldPosition;
use glam::DVec3;

/// No vehicle is taller.
const ROOF_M: f64 = 3.2;

/// What one camera takes in.
#[derive(Clone, Debug)]
pub struct ViewFrustum {
    /// Where the camera is.
    pub eye_m: WorldPosition,
    /// Each side's outward normal, and how far along that it is from the true zero.
    pub planes: Vec<(DVec3, f64)>,
}

/// The cameras of a world, and what blocks their view.
pub struct Visibility<'a> {
    /// One for each camera.
    pub views: &'a [ViewFrustum],
    /// Whether scenery stands between two points.
    pub is_blocked: &'a dyn Fn(WorldPosition, WorldPosition) -> bool,
}

impl Visibility<'_> {
    /// How far the nearest of the target and the cameras is.
    pub(super) fn distance_m(&self, target_m: WorldPosition, point_m: WorldPosition) -> f64 {
        let to_eyes_m = self.views.iter().map(|view| view.eye_m.distance(point_m));
        to_eyes_m.fold(target_m.distance(point_m), f64::min)
    }

    /// Whether a vehicle of this reach is outside each camera's view, or behind scenery.
    pub(super) fn is_hidden(&self, point_m: WorldPosition, reach_m: f64) -> bool {
        self.views.iter().all(|ViewFrustum { eye_m, planes }| {
            let across_m = (point_m - *eye_m).cross(DVec3::Y).normalize_or_zero() * reach_m;
            let roof_m = point_m + DVec3::Y * ROOF_M;
            let is_beyond =
                |(normal, at_m): &(DVec3, f64)| normal.dot(point_m) - at_m > reach_m + ROOF_M;
            let is_covered = |side: &f64| (self.is_blocked)(*eye_m, roof_m + across_m * side);
            planes.iter().any(is_beyond) || [-1.0, 0.0, 1.0].iter().all(is_covered)
        })
    }
}
