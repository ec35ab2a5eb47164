//! Heights, the quad tree and chunk geometry.
//!
//! A [`Ground`] is an immutable snapshot of the height function, which any thread may sample.
//! A [`ChunkTree`] decides which chunks to build and draw, a [`ColliderPlan`] which to make
//! solid, and a [`PatchPlan`] which parts of the rest. None builds anything: the caller makes each
//! [`ChunkShape`] and [`ColliderShape`] where it likes.
//!
//! Horizontal positions are `DVec2`s of true X (east) and Z (south).

mod chunk_shape;
mod chunk_streams;
mod chunk_tree;
mod collider_plan;
mod collider_shape;
mod curve;
pub mod earthworks;
mod fall_detector;
mod fractal;
pub mod grain;
mod ground;
pub mod height_file;
mod height_grid;
mod land;
pub mod layer;
mod layout;
mod lod_selection;
mod patch_plan;
mod region;
pub mod simplex;
mod surface;

pub use chunk_shape::{ChunkShape, UV_PERIOD_M};
pub use chunk_streams::ChunkStreams;
pub use chunk_tree::{ChunkChange, ChunkJob, ChunkTree};
pub use collider_plan::{ColliderFocus, ColliderPlan};
pub use collider_shape::{ColliderPiece, ColliderShape, OVERLAP_QUADS};
pub use curve::{CurvePoint, HeightCurve};
pub use fall_detector::{BodySample, FallDetector, FallEvent, GroundSide};
pub use fractal::{Fractal, FractalShape, NoiseKind};
pub use ground::Ground;
pub use height_grid::HeightGrid;
pub use land::Land;
pub use layout::{ChunkKey, ChunkLayout, ChunkSizes};
pub use lod_selection::{LodSelection, Viewer};
pub use patch_plan::{PatchClaim, PatchKey, PatchPlan};
pub use region::Region;
pub use surface::{Surface, SurfaceRules};
