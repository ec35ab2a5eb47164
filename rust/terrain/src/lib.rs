//! Heights, the quad tree and chunk geometry.
//!
//! A [`Ground`] is an immutable snapshot of the height function, which any thread may sample.
//! A [`ChunkTree`] decides which chunks to build and draw, a [`ColliderPlan`] which to make
//! solid, and a [`PatchPlan`] which parts of the rest. None builds anything: the caller makes each
//! [`ChunkShape`] and [`ColliderShape`] where it likes.
//!
//! Horizontal positions are `DVec2`s of true X (east) and Z (south).

mod body_track;
mod chunk_shape;
mod chunk_streams;
mod chunk_tree;
mod collider_plan;
mod collider_shape;
mod curve;
pub mod earthworks;
mod fractal;
pub mod grain;
mod ground;
pub mod height_file;
mod height_grid;
mod land;
pub mod layer;
mod layout;
mod patches;
mod region;
mod selection;
pub mod simplex;
mod surface;

pub use body_track::{BodyState, BodyTrack, Mishap, Whereabouts};
pub use chunk_shape::{ChunkShape, UV_PERIOD_M};
pub use chunk_streams::ChunkStreams;
pub use chunk_tree::{ChunkChange, ChunkJob, ChunkTree};
pub use collider_plan::{ColliderPlan, Mover};
pub use collider_shape::{ColliderPiece, ColliderShape, OVERLAP_QUADS};
pub use curve::{CurvePoint, HeightCurve};
pub use fractal::{Fractal, FractalShape, NoiseKind};
pub use ground::Ground;
pub use height_grid::HeightGrid;
pub use land::Land;
pub use layout::{ChunkKey, ChunkLayout, ChunkSizes};
pub use patches::{Claim, PatchKey, PatchPlan};
pub use region::Region;
pub use selection::{Selection, Viewer};
pub use surface::{Surface, SurfaceRules};
