//! The endless road's node.

mod excerpt;
mod laying;
mod node;
mod placing;
mod surroundings;

pub(super) use excerpt::suit_to_excerpt;
pub(super) use node::RoadGeneratorEndless;
