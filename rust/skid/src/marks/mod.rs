//! Tyre marks in a fixed budget.
//!
//! A [`MarkTrack`] turns points into quads, for a wheel in [`FleetTracks`] or for a script in
//! [`ScriptTracks`]. A [`MarkStore`]'s [`MarkRing`] keeps the quads of all tracks, oldest first, in
//! pages. A page is one mesh with one look on one ground, so it moves as a whole, and
//! [`MarkRing::flush`] writes to a [`PageRenderer`] only the bytes that have changed.
//!
//! Grounds, looks, vehicles and the parts of a level are known by numbers of the caller's own.

mod fade;
mod fleet;
mod level_parts;
mod look;
mod mesh;
mod page;
mod palette;
mod quad;
mod ring;
mod script_track;
mod store;
mod track;
mod vertices;
mod wheel_track;

pub use fleet::{FleetTracks, MarkedCollider, TrackedWheel};
pub use level_parts::LevelParts;
pub use look::{MarkLook, MarkPattern};
pub use mesh::MarkMesh;
pub use page::{MAX_BLANK_DELAY, MeshPage, PageKey, PageRenderer};
pub use palette::{Palette, PaletteEntry};
pub use quad::{MarkEdge, MarkQuad};
pub use ring::{MAX_BUDGET, MIN_BUDGET, MarkRing};
pub use script_track::{ScriptPoint, ScriptTrack, ScriptTracks};
pub use store::MarkStore;
pub use track::{MarkPoint, MarkStyle, MarkTrack};
pub use vertices::{VertexLayout, VertexStream};
pub use wheel_track::{MarkContact, WheelTrack};
