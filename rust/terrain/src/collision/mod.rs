//! Solid ground: whole chunks (tiles) round the cameras and vehicles, and small patches under every
//! other body.
//!
//! In each physics tick, a [`BodyTracker`] claims patches, a [`ColliderSet`] says which colliders to
//! add and remove, and the tracker then says which bodies have lost the ground.

mod body_tracker;
mod collider_plan;
mod collider_set;
mod collider_shape;
mod fall_detector;
mod patch_plan;
mod patch_set;
mod rescue;

use backroads_base::WorldPosition;
pub use body_tracker::{BodyKind, BodyMemory, BodyMode, BodyReading, BodyTracker, FallIncident};
pub use collider_plan::{ColliderFocus, ColliderPlan};
pub use collider_set::{ColliderBody, ColliderEdit, ColliderSet, PhysicsEngine};
pub use collider_shape::{ColliderPiece, ColliderShape};
pub use fall_detector::{BodySample, FallEvent};
pub use patch_plan::{PatchClaim, PatchKey, PatchPlan};
pub use rescue::{GroundPoint, Lift};

use crate::TerrainSnapshot;

/// What one physics tick needs.
pub struct CollisionTick<'a> {
    /// The terrain as it is now.
    pub snapshot: &'a TerrainSnapshot,
    /// What gets whole chunks.
    pub foci: &'a [ColliderFocus],
    /// How far round each of those.
    pub radius_m: f64,
    /// A body this far under the colliders has passed through them.
    pub rescue_depth_m: f64,
    /// The length of the tick.
    pub duration_s: f64,
    /// The true position of the scene's zero.
    pub origin_m: WorldPosition,
}
