//! What a node inherits from those above it.

use godot::classes::node::{ProcessMode, ProcessThreadGroup};
use godot::classes::{Viewport, World3D};
use godot::prelude::*;

/// The parent, its parent, and so on.
pub fn ancestors(node: &Node) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
}

/// Whether it, or a node above it, is queued for deletion. A level that is built anew shares the
/// tree with the old one for the rest of the frame.
pub fn is_leaving(node: &Node) -> bool {
    node.is_queued_for_deletion() || ancestors(node).any(|above| above.is_queued_for_deletion())
}

/// The children of `node` that are a `T`.
pub fn children_of<T: Inherits<Node>>(node: &Node) -> Vec<Gd<T>> {
    (node.get_children().iter_shared().flat_map(Gd::try_cast)).collect()
}

/// The node whose transform `node` follows, in the tree or out of it.
pub fn carrier(node: &Gd<Node3D>) -> Option<Gd<Node3D>> {
    let parent = node.get_parent().filter(|_| !node.is_set_as_top_level());
    parent?.try_cast().ok()
}

/// The node, and then each of its carriers.
pub fn carriers(node: Gd<Node3D>) -> impl Iterator<Item = Gd<Node3D>> {
    std::iter::successors(Some(node), carrier)
}

/// Each viewport that shows the world of `node`, which must be in the tree.
pub fn viewports(node: &Node3D) -> Vec<Gd<Viewport>> {
    let mut all = viewports_of(&node.get_tree(), node.get_world_3d().as_ref());
    // Its own is there even if Godot renames its list.
    all.extend(node.get_viewport().filter(|own| !all.contains(own)));
    all
}

/// Each viewport that shows `world`.
pub fn viewports_of(tree: &SceneTree, world: Option<&Gd<World3D>>) -> Vec<Gd<Viewport>> {
    // Godot's own list of viewports; nothing else enumerates them.
    let all = tree.get_nodes_in_group("_viewports");
    all.iter_shared()
        .filter_map(|node| node.try_cast::<Viewport>().ok())
        .filter(|viewport| viewport.find_world_3d().as_ref() == world)
        .collect()
}

/// Whether its own or its inherited process mode is "disabled". `can_process` cannot tell that
/// from a pause.
pub fn is_disabled(node: &Node) -> bool {
    let above = ancestors(node).map(|node| node.get_process_mode());
    let mut modes = std::iter::once(node.get_process_mode()).chain(above);
    modes.find(|&mode| mode != ProcessMode::INHERIT) == Some(ProcessMode::DISABLED)
}

/// Whether its own or its inherited process group runs on another thread.
pub fn is_in_sub_thread(node: &Gd<Node>) -> bool {
    let above = ancestors(node).map(|node| node.get_process_thread_group());
    let mut groups = std::iter::once(node.get_process_thread_group()).chain(above);
    groups.find(|&it| it != ProcessThreadGroup::INHERIT) == Some(ProcessThreadGroup::SUB_THREAD)
}

/// Whether it is in the tree but not yet ready, when Godot may refuse it more children.
pub fn is_setting_up(node: &Node) -> bool {
    node.is_inside_tree() && !node.is_node_ready()
}

/// Whether it takes children now. Only trying tells, and Godot logs a refusal.
pub fn takes_children(node: &mut Node) -> bool {
    if !is_setting_up(node) {
        return true;
    }
    let probe = Node::new_alloc();
    node.add_child(&probe);
    let is_taken = probe.get_parent().is_some();
    probe.free();
    is_taken
}

/// Whether it is the root of the scene that is open in the editor.
pub fn is_edited_root(node: &Gd<impl Inherits<Node>>) -> bool {
    let node = node.clone().upcast();
    node.is_inside_tree() && node.get_tree().get_edited_scene_root() == Some(node)
}
