//! How far a shift moves each node's own `position`.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use godot::prelude::*;

use crate::convert::IntoCore;

/// The nodes that move one by one, and do not just follow a parent.
#[derive(Default)]
pub struct LocalMoves {
    /// How far everything moves in the scene.
    global_m: DVec3,
    /// Each with the space of its `position`, unless the tree can tell that, and its share of the
    /// move: a fixed node under a moving parent goes the other way.
    nodes: HashMap<InstanceId, (Option<DAffine3>, f64)>,
    /// Those that have no parent now, by their last parents and their names.
    orphans: HashMap<(InstanceId, String), InstanceId>,
}

impl LocalMoves {
    pub fn new(global_m: DVec3) -> Self {
        Self {
            global_m,
            ..Self::default()
        }
    }

    pub fn add(&mut self, nodes: &[Gd<Node3D>], share: f64) {
        let ids = nodes.iter().map(Gd::instance_id_unchecked);
        self.nodes.extend(ids.map(|id| (id, (None, share))));
    }

    pub fn remove(&mut self, node: &Gd<Node3D>) {
        self.nodes.remove(&node.instance_id());
    }

    /// Adds a node that is out of the tree.
    pub fn add_detached(&mut self, node: &Gd<Node3D>, space: DAffine3, parent: Option<InstanceId>) {
        self.nodes.insert(node.instance_id(), (Some(space), 1.0));
        if let Some(parent) = parent {
            let name = node.get_name().to_string();
            self.orphans.insert((parent, name), node.instance_id());
        }
    }

    /// How far the local or global position of the node at `path` moves.
    pub fn of_path_m(&self, root: &Gd<Node>, path: &NodePath, is_global: bool) -> Option<DVec3> {
        if path.get_name_count() == 0 {
            return None;
        }
        let node = root.get_node_or_null(path);
        let node = node.or_else(|| self.orphan_at(root, path))?;
        let node = node.try_cast::<Node3D>().ok()?;
        if is_global {
            let mut carriers = std::iter::successors(Some(node), carrier_of);
            let (_, share) = carriers.find_map(|it| self.nodes.get(&it.instance_id()))?;
            return (*share > 0.0).then_some(self.global_m);
        }
        let &(space, share) = self.nodes.get(&node.instance_id())?;
        let space = space.unwrap_or_else(|| space_of(&node, DAffine3::IDENTITY));
        Some(space.matrix3.inverse() * self.global_m * share).filter(|by_m| by_m.is_finite())
    }

    /// The node that `path` led to before it left the tree.
    pub fn orphan_at(&self, root: &Gd<Node>, path: &NodePath) -> Option<Gd<Node>> {
        let names = path.get_concatenated_names().to_string();
        let (parent, name) = names.rsplit_once('/').unwrap_or((".", &names));
        let key = (root.get_node_or_null(parent)?.instance_id(), name.into());
        Gd::try_from_instance_id(*self.orphans.get(&key)?).ok()
    }
}

/// The space of a node's `position`, in the tree or out of it. A branch that has no parent is taken
/// to be in `outer`.
pub fn space_of(node: &Gd<Node3D>, outer: DAffine3) -> DAffine3 {
    match node.get_parent().map(Gd::try_cast::<Node3D>) {
        _ if node.is_set_as_top_level() => DAffine3::IDENTITY,
        Some(Ok(parent)) => pose_of(&parent, outer),
        Some(Err(_)) => DAffine3::IDENTITY,
        None => outer,
    }
}

pub fn pose_of(node: &Gd<Node3D>, outer: DAffine3) -> DAffine3 {
    if node.is_inside_tree() {
        return node.get_global_transform().into_core();
    }
    space_of(node, outer) * node.get_transform().into_core()
}

/// Godot's `get_parent_node_3d` works only in the tree.
fn carrier_of(node: &Gd<Node3D>) -> Option<Gd<Node3D>> {
    let parent = node.get_parent().filter(|_| !node.is_set_as_top_level());
    parent?.try_cast().ok()
}
