//! A piston engine simulated cylinder by cylinder, for torque and sound.

pub mod acoustics;
mod air;
mod baked;
mod curve;
mod cycle;
pub mod dyno;
mod engine;
mod gas;
mod lanes;
pub mod layout;
mod model;
pub mod runtime;
pub mod spec;
mod tape;
mod trace;

pub use baked::Baker;
pub use curve::Curve;
pub use cycle::Cycle;
pub use engine::{Advance, Controls, CylinderView, Detail, Engine, LONGEST_CRANKING_S, Load};
pub use layout::{EngineLayout, LayoutError};
pub use model::{
    EngineModel, Fault, MAX_CURVE_SAMPLES, MAX_CYLINDERS, MAX_SPEED_RAD_S, Part, SpecError,
};
pub use spec::EngineSpec;
pub use trace::{CrankFrame, STEP_RATE_HZ, Trace, TraceFrame, TraceFrameMut};
