//! The endless road's node.

mod node;
mod streaming;
mod target;

pub(super) use node::RoadGeneratorEndless;
