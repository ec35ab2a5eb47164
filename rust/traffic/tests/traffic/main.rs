//! Drivers in a world of simple model cars. The GDScript suites put them in real ones.

mod following;
mod junctions;
mod lanes;
mod recovery;
mod spawn_points;
mod spawner;
mod world;

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;
