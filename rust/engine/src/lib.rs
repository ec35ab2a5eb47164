//! A piston engine simulated cylinder by cylinder, for torque and sound.

pub mod acoustics;
mod air;
mod baked;
mod cache;
mod codec;
mod curve;
mod cycle;
pub mod diagram;
pub mod dyno;
mod engine;
mod gas;
pub mod layout;
mod model;
pub mod player;
pub mod runtime;
mod simd;
pub mod spec;
mod trace;

pub use baked::Baker;
pub use cache::{ModelCache, WeakCache};
pub use curve::Curve;
pub use cycle::CycleRecording;
pub use engine::{
    AdvanceResult, CrankLoad, CylinderView, Engine, EngineControls, LONGEST_CRANKING_S,
    PhysicsDetail,
};
pub use layout::{EngineLayout, LayoutError};
pub use model::{
    EngineModel, EnginePart, MAX_CURVE_SAMPLES, MAX_CYLINDERS, MAX_SPEED_RAD_S, SpecError,
    SpecFault,
};
pub use spec::EngineSpec;
pub use trace::{CrankFrame, STEP_RATE_HZ, Trace, TraceFrame, TraceFrameMut};
