//! Skinning, blend shapes and random points on a posed mesh.
//!
//! A [`MeshSampler`] is made once from a mesh's [`MeshSurface`]s. Give it a [`SkinPose`], then ask for
//! vertices, normals, bounds or points. Only making it allocates.

mod area_sampler;
mod blend_shapes;
mod influences;
mod kernel;
mod sampler;
mod surface;
mod velocity;

pub use blend_shapes::BlendMode;
pub use fastrand::Rng;
pub use sampler::{MeshSampler, SelectionError, SkinPose};
pub use surface::{BlendShape, MeshError, MeshSurface, Primitive};
pub use velocity::{TransformRate, UpdateLoop, VelocityEstimator};
