//! `SkinnedMeshSampler`: a skinned mesh's vertices, as they are drawn.

mod arrays;
mod mesh_source;
mod node;
mod node_velocity;
mod particle_emission;
mod problem;
mod skeleton;
