//! A road without end, any part of which follows from a seed and the land alone.
//!
//! It runs along +Z of its own space, which is cut across into strips. A gate stands on each line
//! between two strips, and a leg joins two gates without leaving its strip or meeting itself. So
//! the road cannot cross itself, and no leg needs another. A [`EndlessPlan`] works legs out as they are
//! asked for, and a [`EndlessWindow`] holds the part of the road that is laid.

mod draft;
mod fairing;
mod gates;
mod horizontal;
mod lattice;
mod leg;
mod local_land;
mod meander;
mod memo;
mod plan;
mod settings;
mod streaming;
mod vertical;
mod window;

pub use local_land::LocalLand;
pub use plan::EndlessPlan;
pub use settings::EndlessSettings;
pub use streaming::{EndlessStreamer, ExcerptUpdate, OffRoadTarget};
pub use window::EndlessWindow;

/// About how far apart the way points are.
const SPAN_M: f64 = 12.0;

/// The segments to a span that make the tightest bend look round.
pub const SEGMENTS: i64 = 3;
