//! The floor that every class stands on: one mechanism for each job.

pub mod built_in_material;
pub mod generated;
pub mod node_link;
pub mod process_driver;
pub mod report;
pub mod shapes;
pub mod signal;
pub mod thread_group;
pub mod tree;
pub mod wav;
