//! Roads: their paths, and the meshes swept along them.
//!
//! A [`Road`] turns [`RoadSettings`] and [`WayPoint`]s into a [`RoadPath`] and a [`RoadShape`]. The path is a
//! row of immutable [`Stretch`]es, and an edit replaces only those that it touches. The shape
//! builds any stretch by itself, so a caller keeps what it made of the others, in a
//! [`StretchMap`].

mod algorithm;
pub mod alignment;
mod bed;
mod drape;
mod editing;
pub mod endless;
pub mod import;
pub mod junction;
mod materials;
mod path;
mod pose_tracker;
mod properties;
mod road;
mod schedule;
mod section;
mod settings;
mod shape;
mod streams;
mod stretch_map;
mod supports;
mod surface;
mod sweep;
mod verge;
mod warning;

pub use algorithm::{Algorithm, Edge, SubMesh, SubMeshError, VertexGroup};
pub use backroads_base::{Foundation, Land};
pub use bed::{Bearing, Bed, Station};
pub use drape::{DrapeError, Grading};
pub use editing::{WayPointPlan, drivable_width_m, is_upright};
pub use materials::{Appearance, BuiltInShader, RoadStyle, Uniform};
pub use path::{
    Course, Inset, MAX_SEGMENTS, Nearest, Ring, RoadPath, SPANS_PER_STRETCH, Stretch, SurveyPoint,
    WayPoint, WayPointIndex, WayPointOptions,
};
pub use pose_tracker::PoseTracker;
pub use properties::{AlgorithmValues, PropertyValue, RoadProperties};
pub use road::{Road, lane_offset};
pub use schedule::{BuildScope, BuildStage, RebuildSchedule};
pub use settings::RoadSettings;
pub use shape::RoadShape;
pub use stretch_map::{Roadway, StretchMap};
pub use supports::Supports;
pub use surface::{MeshPiece, MeshSurface, RoadMesh, RoadPart, UvLayout};
pub use warning::ShapeWarning;
