//! From the physics' trace to sound.
//!
//! Everything runs at the step rate, a block at a time, and is resampled once at the end.

mod calibration;
mod crackle;
mod delay_line;
mod dsp;
mod exhaust;
mod intake;
mod layers;
mod mechanical;
mod mixer;
pub mod render;
mod resampler;
mod response;
mod starter;

pub use calibration::GainCalibration;
pub use mixer::{Acoustics, LayerMix};
pub use resampler::{MIX_RATES_HZ, Resampler};

/// Frames that are turned into sound at a time: 2.7 ms.
pub const BLOCK_FRAMES: usize = 64;

/// One block of sound at the step rate.
pub type SampleBlock = [f32; BLOCK_FRAMES];

const RATE_HZ: f32 = crate::STEP_RATE_HZ as f32;
const BLOCK_S: f32 = BLOCK_FRAMES as f32 / RATE_HZ;
