//! Roads: their paths, and the meshes swept along them.
//!
//! A [`Road`] turns [`Settings`] and [`WayPoint`]s into a [`Path`] and a [`Shape`]. The path is a
//! row of immutable [`Stretch`]es, and an edit replaces only those that it touches. The shape
//! builds any stretch by itself, so a caller keeps what it made of the others.

mod algorithm;
mod bed;
mod drape;
pub mod endless;
pub mod import;
pub mod junction;
mod land;
mod path;
mod road;
pub mod routing;
mod section;
mod settings;
mod shape;
mod streams;
mod supports;
mod surface;
mod sweep;
mod verge;
mod warning;

pub use algorithm::{Algorithm, Edge, SubMesh, SubMeshError, VertexGroup};
pub use bed::{Bearing, Bed, Station};
pub use drape::{DrapeError, Grading};
pub use land::Land;
pub use path::{
    Course, Inset, MAX_SEGMENTS, Nearest, Path, Ring, RouteOptions, SPANS_PER_STRETCH, Stretch,
    SurveyPoint, WayPoint,
};
pub use road::Road;
pub use settings::Settings;
pub use shape::Shape;
pub use supports::{Foundation, Supports};
pub use surface::{Part, Piece, Solid, Surface, UvLayout};
pub use warning::Warning;
