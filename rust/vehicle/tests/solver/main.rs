//! The solver on a flat plane, with a small stand-in for the physics engine.

mod balance;
mod camera;
mod cornering;
mod drivetrain;
mod feedback;
mod gears;
mod handling;
mod obstacles;
mod robustness;
mod rough_ground;
mod set_up;
mod simulation;
mod world;

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;
