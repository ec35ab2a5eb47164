//! `SkinnedMeshSampler`: a skinned mesh's vertices, as they are drawn.

mod arrays;
mod carriage;
mod feed;
mod hook;
mod problem;
mod sampler;
mod skeleton;
mod source;
