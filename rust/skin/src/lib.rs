//! Skinning, blend shapes and random points on a posed mesh.
//!
//! A [`MeshSampler`] is made once from a mesh's [`MeshSurface`]s. Give it a [`SkinPose`], then ask
//! for vertices, normals, bounds or points. Only making it allocates.

mod area_sampler;
mod blend_shapes;
mod emission;
mod error;
mod influences;
mod kernel;
mod rig;
mod sampler;
mod surface;
mod velocity;

pub use area_sampler::AreaSampler;
pub use blend_shapes::BlendMode;
pub use emission::{EmissionPoints, VectorTexture, head_start_m};
pub use error::SamplingError;
pub use fastrand::Rng;
pub use rig::{RiggedMesh, SkinBind};
pub use sampler::{MeshSampler, SkinPose};
pub use surface::{BlendShape, MeshError, MeshSurface, Primitive};
pub use velocity::{TransformRate, UpdateLoop, VelocityEstimator};
