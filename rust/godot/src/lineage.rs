//! What a node inherits from those above it.

use godot::classes::node::ProcessMode;
use godot::prelude::*;

/// The parent, its parent, and so on.
pub fn ancestors(node: &Node) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
}

/// Whether its own or its inherited process mode is "disabled". `can_process` cannot tell that
/// from a pause.
pub fn is_disabled(node: &Node) -> bool {
    let above = ancestors(node).map(|node| node.get_process_mode());
    let mut modes = std::iter::once(node.get_process_mode()).chain(above);
    modes.find(|&mode| mode != ProcessMode::INHERIT) == Some(ProcessMode::DISABLED)
}
