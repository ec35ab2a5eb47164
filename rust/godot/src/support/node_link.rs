//! A property that points at another node.

use godot::prelude::*;

/// Reads as empty once its node is freed, where a stored `Gd` would panic.
#[derive(Default)]
pub struct NodeLink(Option<InstanceId>);

impl NodeLink {
    pub fn to<T: GodotClass>(node: Option<Gd<T>>) -> Self {
        Self(node.map(|node| node.instance_id()))
    }

    pub fn get<T: GodotClass>(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0?).ok()
    }

    /// Whether it points at a node that has been freed.
    pub fn is_freed(&self) -> bool {
        self.0.is_some_and(|id| !id.lookup_validity())
    }

    /// The linked node or, where none was ever set, `owner`'s parent if that is a `T`.
    pub fn or_parent_of<T: Inherits<Node>>(&self, owner: &Node) -> Option<Gd<T>> {
        match self.0 {
            Some(_) => self.get(),
            None => owner.get_parent()?.try_cast().ok(),
        }
    }
}
