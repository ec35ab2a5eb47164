//! A road without end, any part of which follows from a seed and the land alone.
//!
//! It runs along +Z of its own space, which is cut across into strips. A gate stands on each line
//! between two strips, and a leg joins two gates without leaving its strip or meeting itself. So
//! the road cannot cross itself, and no leg needs another. A [`Plan`] works legs out as they are
//! asked for, and a [`Window`] holds the part of the road that is laid.

mod country;
mod draft;
mod fairing;
mod gates;
mod lattice;
mod leg;
mod line;
mod meander;
mod memo;
mod plan;
mod profile;
mod settings;
mod window;

pub use country::Country;
pub use plan::Plan;
pub use settings::Settings;
pub use window::Window;

/// About how far apart the way points are.
const SPAN_M: f64 = 12.0;

/// The segments to a span that make the tightest bend look round.
pub const SEGMENTS: i64 = 3;
