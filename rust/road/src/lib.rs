//! Road skeletons and the meshes swept along them.
//!
//! A [`Skeleton`] is a row of rings, and a [`Profile`] gives the cross-section at each. [`sweep`]
//! joins the sections into meshes, and knows nothing of where either came from. An algorithm,
//! such as [`Road`], is a profile with its settings.

mod course;
pub mod import;
mod pinch;
mod road;
mod section;
mod skeleton;
mod surface;
mod sweep;
mod warning;

pub use course::{Course, MAX_SEGMENTS};
pub use road::Road;
pub use section::{Part, Profile, Section, SectionPoint, Strip};
pub use skeleton::{Ring, Skeleton};
pub use surface::{Surface, UvLayout};
pub use sweep::{Piece, Solid, SweepOptions, sweep};
pub use warning::Warning;
