//! The meshes and bodies that a node makes for itself: attaching, placing and discarding them.
//!
//! They are internal children with no owner, so they are neither listed, copied nor saved. A script
//! may free one by mistake, and it is then left alone. Adding or removing a child runs users' code,
//! so the parent must have given up its borrow.

use std::collections::BTreeMap;

use backroads_base::WorldPosition;
use glam::{DAffine3, DVec3};
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::prelude::*;

use crate::convert::IntoGodot;

/// The nodes that are placed here in 64 bits, and that an origin shift must therefore leave alone.
pub const SELF_PLACED_GROUP: &str = "_backroads_origin_self_placed";

/// Beyond this, a parent's 32-bit transform would misplace a child by over a quarter of a millimetre.
const CARRIED_M: f64 = 2048.0;

/// What anchors are measured in.
#[derive(Clone, Copy)]
pub enum AnchorSpace {
    /// The parent's own space, which has this pose in the scene. Near nodes are ordinary children.
    Parent(DAffine3),
    /// The world's axes, with this scene position as zero. The parent carries nothing.
    Scene(DVec3),
}

impl AnchorSpace {
    /// For anchors that are true positions, while the scene's zero is at `origin_m`.
    pub fn world(origin_m: WorldPosition) -> Self {
        Self::Scene(-origin_m)
    }

    /// The pose in the scene of a node that its parent does not carry.
    fn scene_pose(self, anchor_m: DVec3) -> Option<DAffine3> {
        match self {
            Self::Parent(_) if anchor_m.abs().max_element() <= CARRIED_M => None,
            Self::Parent(pose) => Some(pose * DAffine3::from_translation(anchor_m)),
            Self::Scene(zero_m) => Some(DAffine3::from_translation(zero_m + anchor_m)),
        }
    }
}

/// One generated node, and where it belongs.
pub struct Generated<T: Inherits<Node3D> = Node3D> {
    node: Gd<T>,
    anchor_m: DVec3,
}

impl<T: Inherits<Node3D>> Generated<T> {
    /// Puts `node` at `anchor_m` under `parent`. It may be there already, from [`Self::into_node`].
    pub fn attach(
        parent: &mut Gd<Node3D>,
        node: Gd<T>,
        anchor_m: DVec3,
        space: AnchorSpace,
    ) -> Self {
        let mut child = node.clone().upcast::<Node3D>();
        let scene_pose = space.scene_pose(anchor_m);
        set_self_placed(&mut child, scene_pose.is_some());
        let pose = scene_pose.unwrap_or(DAffine3::from_translation(anchor_m));
        child.set_transform(pose.into_godot());
        if child.get_parent().is_none() {
            (parent.add_child_ex(&child).internal(InternalMode::BACK)).done();
            // Godot refuses while a child is leaving, and nothing may stay without its collider.
            if child.is_instance_valid() && child.get_parent().is_none() {
                parent.call_deferred("add_child", vslice![child, false, InternalMode::BACK]);
            }
        }
        Self { node, anchor_m }
    }

    /// The node, unless a script has freed it.
    pub fn node(&mut self) -> Option<&mut Gd<T>> {
        Some(&mut self.node).filter(|node| node.is_instance_valid())
    }

    /// Whether a script has freed it.
    pub fn is_lost(&self) -> bool {
        !self.node.is_instance_valid()
    }

    /// Call it when the parent or the origin has moved.
    pub fn place(&mut self, space: AnchorSpace) {
        if let (Some(pose), Some(node)) = (space.scene_pose(self.anchor_m), self.node()) {
            node.upcast_mut().set_transform(pose.into_godot());
        }
    }

    /// The node, still in the scene, to use again or to free. `None` if a script has seen to that.
    pub fn into_node(self) -> Option<Gd<T>> {
        Some(self.node)
            .filter(|node| node.is_instance_valid() && !node.upcast_ref().is_queued_for_deletion())
    }

    /// See [`discard`].
    pub fn discard(self) {
        if let Some(node) = self.into_node() {
            discard(node.upcast());
        }
    }
}

/// Generated nodes at true positions, by key, each with some data of its owner's.
pub struct Pieces<K, T: Inherits<Node3D>, D> {
    pieces: BTreeMap<K, (Generated<T>, D)>,
    origin_m: WorldPosition,
}

impl<K, T: Inherits<Node3D>, D> Default for Pieces<K, T, D> {
    fn default() -> Self {
        Self {
            pieces: BTreeMap::new(),
            origin_m: WorldPosition::ZERO,
        }
    }
}

impl<K: Ord, T: Inherits<Node3D>, D> Pieces<K, T, D> {
    /// Attaches `node`. Returns the piece that had this key, which is still in the scene.
    pub fn insert(
        &mut self,
        parent: &mut Gd<Node3D>,
        key: K,
        node: Gd<T>,
        at_m: WorldPosition,
        data: D,
    ) -> Option<(Generated<T>, D)> {
        let node = Generated::attach(parent, node, at_m, AnchorSpace::world(self.origin_m));
        self.pieces.insert(key, (node, data))
    }

    /// Places every piece again if the origin has moved, and says whether it had.
    pub fn follow_origin(&mut self, origin_m: WorldPosition) -> bool {
        let has_moved = std::mem::replace(&mut self.origin_m, origin_m) != origin_m;
        if has_moved {
            let nodes = self.pieces.values_mut();
            nodes.for_each(|(node, _)| node.place(AnchorSpace::world(origin_m)));
        }
        has_moved
    }

    /// The pieces that no script has freed.
    pub fn living(&mut self) -> impl Iterator<Item = (&mut Gd<T>, &mut D)> {
        (self.pieces.values_mut()).filter_map(|(node, data)| Some((node.node()?, data)))
    }
}

/// To look pieces up, and to take out those that are no longer wanted: `remove`, `extract_if`.
impl<K, T: Inherits<Node3D>, D> std::ops::Deref for Pieces<K, T, D> {
    type Target = BTreeMap<K, (Generated<T>, D)>;

    fn deref(&self) -> &Self::Target {
        &self.pieces
    }
}

impl<K, T: Inherits<Node3D>, D> std::ops::DerefMut for Pieces<K, T, D> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.pieces
    }
}

/// Takes a node out of the scene now, and frees it later: a script may hold it, from this tick's ray.
pub fn discard(mut node: Gd<Node3D>) {
    if let Some(mut parent) = node.get_parent() {
        parent.remove_child(&node);
    }
    if node.is_instance_valid() {
        node.queue_free();
    }
}

fn set_self_placed(node: &mut Node3D, is_self_placed: bool) {
    if node.is_set_as_top_level() == is_self_placed {
        return;
    }
    node.set_as_top_level(is_self_placed);
    if is_self_placed {
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        node.add_to_group(SELF_PLACED_GROUP);
    } else {
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::INHERIT);
        node.remove_from_group(SELF_PLACED_GROUP);
    }
}
