//! Tyre marks in a fixed budget.
//!
//! A [`MarkTrack`] turns points into quads. [`MarkRing`] keeps the quads of all tracks, oldest first, in
//! pages. A page is one mesh with one look on one ground, so it moves as a whole, and
//! [`MarkRing::flush`] writes to a [`PageRenderer`] only the bytes that have changed.

mod fade;
mod look;
mod page;
mod quad;
mod ring;
mod track;
mod vertices;
mod wheel_track;

pub use look::{MarkLook, MarkPattern};
pub use page::{MAX_BLANK_DELAY, MeshPage, PageKey, PageRenderer};
pub use quad::{BoundingBox, MarkEdge, MarkQuad};
pub use ring::{MAX_BUDGET, MIN_BUDGET, MarkRing};
pub use track::{MarkPoint, MarkStyle, MarkTrack};
pub use vertices::VertexStream;
pub use wheel_track::{MarkContact, WheelTrack};
