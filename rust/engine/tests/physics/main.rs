//! The simulated engine, without its sound.

mod abuse;
mod cycle;
mod detail;
mod drivetrain;
mod layouts;
mod management;
mod repeatability;
mod resources;
mod rig;
mod saving;
mod specs;
