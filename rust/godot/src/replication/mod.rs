//! Multiplayer.

mod handover;
mod replicator;
mod vehicle;
