//! Tyre smoke, dust and squeal.
//!
//! An [`Emitter`] for each wheel feeds a [`Cloud`] and gives a [`Noise`]. A [`Mix`] of those sets
//! the level and pitch of two [`loops`].

mod cloud;
mod emitter;
pub mod loops;
mod noise;
mod profile;

pub use cloud::{Cloud, Sprite};
pub use emitter::Emitter;
pub use noise::{Mix, Noise};
pub use profile::Profile;
