//! The simulated engine, without its sound.

mod cycle;
mod detail;
mod drivetrain;
mod extremes;
mod layouts;
mod management;
mod repeatability;
mod resources;
mod rig;
mod saving;
mod specs;
