//! The simulated engine, without its sound.

mod cycle;
mod detail;
mod diagrams;
mod drivetrain;
mod extremes;
mod layouts;
mod management;
mod player;
mod repeatability;
mod resources;
mod rig;
mod saving;
mod specs;
