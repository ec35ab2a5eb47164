//! `SkinnedMeshSampler`: a skinned mesh's vertices, as they are drawn.

mod arrays;
mod hook;
mod mesh_source;
mod node_velocity;
mod particle_emission;
mod problem;
mod sampler;
mod skeleton;
