//! A vehicle's state as bytes, and smooth motion from a stream of them.
//!
//! The peer that simulates a vehicle keeps a [`Recorder`], and sends its latest [`Snapshot`]. Each
//! other peer feeds those that arrive, in any order, to a [`Playback`].

mod motion;
mod playback;
mod recorder;
mod snapshot;

pub use motion::Motion;
pub use playback::{Frame, Playback, Timing};
pub use recorder::Recorder;
pub use snapshot::{Cockpit, Refusal, Snapshot};
