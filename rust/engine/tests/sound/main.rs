//! The engine's sound, judged by its spectrum and against a modelled audio device.

mod analysis;
mod engines;
mod export;
mod game;
mod layers;
mod pacing;
mod pedal;
mod spectrum;
mod streams;

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;
