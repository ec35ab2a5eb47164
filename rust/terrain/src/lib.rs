//! Heights, the quad tree and chunk geometry.
//!
//! A [`Ground`] is an immutable snapshot of the height function, which any thread may sample.
//! A [`ChunkTree`] decides which chunks to build and draw, and a [`ColliderPlan`] which to make
//! solid. Neither builds anything: the caller runs [`ChunkShape::build`] and
//! [`HeightGrid::of_collider`] where it likes.
//!
//! Horizontal positions are `DVec2`s of true X (east) and Z (south).

mod chunk_shape;
mod chunk_streams;
mod chunk_tree;
mod collider_plan;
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
mod region;
mod selection;
pub mod simplex;
mod surface;

pub use chunk_shape::{ChunkShape, UV_PERIOD_M};
pub use chunk_streams::ChunkStreams;
pub use chunk_tree::{ChunkChange, ChunkJob, ChunkTree};
pub use collider_plan::{ColliderPlan, Mover};
pub use curve::{CurvePoint, HeightCurve};
pub use fractal::{Fractal, FractalShape, NoiseKind};
pub use ground::Ground;
pub use height_grid::HeightGrid;
pub use land::Land;
pub use layout::{ChunkKey, Layout, LayoutSettings};
pub use region::Region;
pub use selection::{Selection, Viewer};
pub use surface::{Surface, SurfaceRules};
