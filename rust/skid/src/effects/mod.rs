//! Tyre smoke, dust and squeal.
//!
//! In [`VehicleEffects`], a [`WheelEmitter`] for each wheel feeds a [`ParticlePool`] and gives a
//! [`TyreSound`]. A [`SoundMixer`] of those sets the level and pitch of two [`loops`].

mod emitter;
pub mod loops;
mod particles;
mod profile;
mod sound;
mod vehicle;

pub use emitter::WheelEmitter;
pub use particles::{ParticlePool, ParticleSprite};
pub use profile::EffectProfile;
pub use sound::{SoundMixer, TyreSound};
pub use vehicle::{INSTANCE_FLOATS, VehicleEffects};
