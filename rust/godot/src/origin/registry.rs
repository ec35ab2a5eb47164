//! The limit of a true position.

use backroads_base::WorldPosition;
use godot::prelude::*;

pub use crate::support::lifecycle::{NOTIFICATION_SHIFTED, ORIGIN_LISTENERS as LISTENERS};
pub use crate::world::{origin_m as position_m, origin_of_m, publish_origin as publish};

/// Past this a 64-bit position is itself coarser than a tenth of a millimetre.
pub(super) const POSITION_LIMIT_M: f64 = 1e12;

pub(super) fn is_in_range(position_m: WorldPosition) -> bool {
    position_m.is_finite() && position_m.abs().max_element() <= POSITION_LIMIT_M
}

// TRANSITIONAL, like the names above: use `world` and `Lifecycle::FOLLOWS_ORIGIN`.
pub fn listen(node: &mut Node) {
    node.add_to_group(LISTENERS);
}
