//! All that leans on Godot's or gdext's internals, or works round their faults. Read it again for
//! each new version of either.

pub mod audio_shutdown;
pub mod callable;
pub mod collection;
pub mod copied_links;
pub mod first_import;
pub mod free_guard;
pub mod generator_queue;
pub mod local_copies;
pub mod physics_thread;
pub mod ptrcall;
pub mod saved_surface;
pub mod shift;
