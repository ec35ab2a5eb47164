//! A vehicle's state as bytes, and smooth motion from a stream of them.
//!
//! The peer that simulates a vehicle keeps a [`SnapshotRecorder`], and sends its latest
//! [`VehicleSnapshot`]. Each other peer feeds those that arrive, in any order, to a
//! [`SnapshotPlayback`]. An [`ImpulseLedger`] makes two peers agree on a crash between their
//! vehicles. A [`Replica`] is whichever end its peer needs.

mod authority;
mod crash_report;
mod interpolation;
mod ledger;
mod playback;
mod prediction;
mod recorder;
mod replica;
mod snapshot;

pub use authority::{HandoverError, HandoverStep, PeerId, Peers, SERVER};
pub use crash_report::{CrashReport, CrashReports};
pub use ledger::{CrashImpulse, ImpulseLedger};
pub use playback::{PlaybackFrame, PlaybackTiming, SnapshotPlayback};
pub use prediction::PredictionOffset;
pub use recorder::SnapshotRecorder;
pub use replica::Replica;
pub use snapshot::{CockpitState, DecodeError, SnapshotBytes, VehicleSnapshot};
