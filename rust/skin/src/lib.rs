//! Skinning, blend shapes and random points on a posed mesh.
//!
//! A [`Sampler`] is made once from a mesh's [`Surface`]s. Give it a [`Pose`], then ask for
//! vertices, normals, bounds or points. Only making it allocates.

mod influences;
mod kernel;
mod morph;
mod motion;
mod sampler;
mod scatter;
mod surface;

pub use fastrand::Rng;
pub use morph::BlendMode;
pub use motion::{Clock, Motion, Rate};
pub use sampler::{Pose, Sampler, SelectionError};
pub use surface::{MeshError, Primitive, Shape, Surface};
