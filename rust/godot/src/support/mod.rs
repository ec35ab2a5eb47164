//! The floor that every class stands on: one mechanism for each job.

pub mod built_in_material;
pub mod changes;
pub mod diagnostics;
pub mod generated;
pub mod lifecycle;
pub mod node_link;
pub mod process_driver;
pub mod properties;
pub mod report;
pub mod schedule;
pub mod shapes;
pub mod signal;
pub mod tree;
pub mod wav;

/// What a file that declares a class needs.
pub mod prelude {
    pub use godot::prelude::*;

    pub use super::diagnostics::Class;
    pub use super::lifecycle::Lifecycle;
    pub use super::node_link::NodeLink;
    pub(crate) use super::properties::class;
    pub use super::schedule::{self, Schedule};
    pub use super::{signal, tree};
    pub use crate::compat::copied_links;
}
