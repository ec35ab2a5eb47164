//! A vehicle's state as bytes, and smooth motion from a stream of them.
//!
//! The peer that simulates a vehicle keeps a [`Recorder`], and sends its latest [`Snapshot`]. Each
//! other peer feeds those that arrive, in any order, to a [`Playback`]. A [`Ledger`] makes
//! two peers agree on a crash between their vehicles.

mod claim;
mod ledger;
mod motion;
mod playback;
mod recorder;
mod snapshot;
mod sway;

pub use claim::{Claim, Claims};
pub use ledger::{Ledger, Push};
pub use motion::Motion;
pub use playback::{Frame, Playback, Timing};
pub use recorder::Recorder;
pub use snapshot::{Bytes, Cockpit, Refusal, Snapshot};
pub use sway::Sway;
