//! Heights, the quad tree, chunk geometry and colliders.
//!
//! A [`Ground`] is an immutable height function, which any thread may sample, and a
//! [`TerrainSnapshot`] adds the rest of a terrain's settings. A [`ChunkStreamer`] builds the meshes
//! that a [`ChunkTree`] wants drawn, and [`collision`] keeps solid ground under the bodies. Both
//! only say what to add and remove: the caller holds the engine's objects.
//!
//! Horizontal positions are `DVec2`s of true X (east) and Z (south).

mod chunk_shape;
mod chunk_streamer;
mod chunk_streams;
mod chunk_tree;
pub mod collision;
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
mod lod_selection;
mod region;
pub mod simplex;
mod snapshot;
mod surface;

pub use chunk_shape::{ChunkShape, UV_PERIOD_M};
pub use chunk_streamer::{ChunkEvent, ChunkStreamer, StreamingFrame};
pub use chunk_streams::ChunkStreams;
pub use chunk_tree::{ChunkChange, ChunkJob, ChunkTree};
pub use curve::{CurvePoint, HeightCurve};
pub use fractal::{Fractal, FractalShape, NoiseKind};
pub use ground::Ground;
pub use height_grid::HeightGrid;
pub use land::Land;
pub use layout::{ChunkKey, ChunkLayout, ChunkSizes};
pub use lod_selection::{FieldOfView, LodSelection, Viewer};
pub use region::Region;
pub use snapshot::{TerrainSnapshot, UncutTerrain};
pub use surface::SurfaceRules;
