//! TRANSITIONAL: use `world` and `Lifecycle::FOLLOWS_ORIGIN`.

use godot::prelude::*;

pub use crate::support::lifecycle::{NOTIFICATION_SHIFTED, ORIGIN_LISTENERS as LISTENERS};
pub use crate::world::{origin_m as position_m, origin_of_m};

pub fn listen(node: &mut Node) {
    node.add_to_group(LISTENERS);
}
