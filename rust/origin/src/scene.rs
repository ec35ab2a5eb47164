//! A copy of the node tree, with what a shift does to each node.

use std::iter::successors;

use crate::{KindFilter, NodeId, NodeKind};

/// What a shift does to a node's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShiftRole {
    /// Nothing: it has none, is fixed, or is in another world.
    Untouched,
    /// It is moved, with all that it carries.
    Mover,
    /// It follows its parent.
    Carried,
    /// Its owner moves it, from a 64-bit position.
    SelfPlaced,
    /// It stays while its children move one by one. Moving a node that only groups others would
    /// leave their own positions to grow without limit, and lose the precision that a shift is for.
    Container,
    /// It is fixed but its parent moves, so it must be put back.
    PutBack,
    /// Its points are moved one by one.
    SoftBody,
}

/// What is read from one node.
#[derive(Clone, Copy, Debug)]
pub struct NodeFacts {
    /// Its class.
    pub kind: NodeKind,
    /// It is to stay where it is, with everything under it.
    pub is_fixed: bool,
    /// See [`ShiftRole::SelfPlaced`].
    pub is_self_placed: bool,
    /// It has a position, which is relative to its parent's if that has one.
    pub follows_parent: bool,
    /// For a viewport, whether it shows the world that shifts.
    pub shows_world: Option<bool>,
}

/// A node's role, and what its children inherit.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// What a shift does to it.
    pub role: ShiftRole,
    kind: NodeKind,
    follows_parent: bool,
    is_fixed: bool,
    is_in_world: bool,
    /// Known once it is in a [`Scene`] with its children.
    is_leaf: bool,
}

impl Standing {
    /// What a node with no parent has above it.
    pub const WORLD: Self = Self {
        role: ShiftRole::Untouched,
        kind: NodeKind::Other,
        follows_parent: false,
        is_fixed: false,
        is_in_world: true,
        is_leaf: true,
    };

    /// A generated mesh with nothing under it, which needs no shifting.
    pub const BARE_MESH: Self = Self {
        kind: NodeKind::Visual,
        ..Self::WORLD
    };

    /// The standing of a child. `is_container` is asked only where it decides, since it is slow.
    pub fn of_child(self, child: NodeFacts, is_container: impl FnOnce() -> bool) -> Self {
        let is_in_world = child.shows_world.unwrap_or(self.is_in_world);
        let is_fixed = self.is_fixed || child.is_fixed;
        let is_carried = self.is_moved() && child.follows_parent;
        let role = match child.kind {
            kind if !kind.is_3d() || !is_in_world => ShiftRole::Untouched,
            _ if child.is_self_placed => ShiftRole::SelfPlaced,
            _ if is_fixed && is_carried => ShiftRole::PutBack,
            _ if is_fixed => ShiftRole::Untouched,
            NodeKind::SoftBody => ShiftRole::SoftBody,
            _ if is_carried => ShiftRole::Carried,
            _ if is_container() => ShiftRole::Container,
            _ => ShiftRole::Mover,
        };
        Self {
            role,
            kind: child.kind,
            follows_parent: child.follows_parent,
            is_fixed: is_fixed && role != ShiftRole::SelfPlaced,
            is_in_world,
            is_leaf: true,
        }
    }

    /// Whether its global position ends up moved.
    pub fn is_moved(self) -> bool {
        matches!(
            self.role,
            ShiftRole::Mover | ShiftRole::Carried | ShiftRole::SelfPlaced
        )
    }

    fn is_shifted(self) -> bool {
        self.is_in_world && !self.is_fixed
    }
}

/// A tree of nodes. Every list that it gives has parents before their children.
pub struct Scene<Id> {
    nodes: Vec<(Id, Option<usize>, Standing)>,
}

impl<Id> Default for Scene<Id> {
    fn default() -> Self {
        Self { nodes: Vec::new() }
    }
}

impl<Id: NodeId> Scene<Id> {
    /// Adds a node under an earlier one. Returns what its own children give as their `parent`.
    pub fn push(&mut self, node: Id, parent: Option<usize>, standing: Standing) -> usize {
        if let Some(parent) = parent {
            self.nodes[parent].2.is_leaf = false;
        }
        self.nodes.push((node, parent, standing));
        self.nodes.len() - 1
    }

    /// Leaves untouched the nodes that `is_kept` refuses.
    pub fn retain(&mut self, is_kept: impl Fn(Id) -> bool) {
        for (_, _, standing) in self.nodes.iter_mut().filter(|it| !is_kept(it.0)) {
            standing.role = ShiftRole::Untouched;
        }
    }

    /// The nodes that have `role`.
    pub fn with_role(&self, role: ShiftRole) -> impl Iterator<Item = Id> {
        self.select(move |_, it| it.role == role)
    }

    /// The nodes of some kinds that end up moved.
    pub fn moved(&self, is_wanted: KindFilter) -> impl Iterator<Item = Id> {
        self.select(move |_, it| it.is_moved() && is_wanted(it.kind))
    }

    /// The mixers, those of other worlds too, since a track may lead to this one.
    pub fn mixers(&self) -> impl Iterator<Item = Id> {
        self.select(|_, it| it.kind == NodeKind::Mixer)
    }

    /// The navigation agents whose targets must move.
    pub fn agents(&self) -> impl Iterator<Item = Id> {
        self.select(|_, it| it.kind == NodeKind::Agent && it.is_shifted())
    }

    /// What a script may pack as a level: the nodes that no parent carries, and that hold others or
    /// are made to. `has_children` tells whether a node has any that would be packed.
    pub fn levels(&self, has_children: impl Fn(Id) -> bool) -> impl Iterator<Item = Id> {
        self.select(move |node, it| match it.role {
            ShiftRole::Container => true,
            ShiftRole::Mover => {
                it.kind == NodeKind::Folder3D || (!it.is_leaf && has_children(node))
            }
            _ => it.kind == NodeKind::Folder && it.is_shifted(),
        })
    }

    fn select(&self, is_wanted: impl Fn(Id, Standing) -> bool) -> impl Iterator<Item = Id> {
        (self.nodes.iter()).filter_map(move |&(node, _, it)| is_wanted(node, it).then_some(node))
    }

    pub(crate) fn indices(&self) -> std::ops::Range<usize> {
        0..self.nodes.len()
    }

    pub(crate) fn id(&self, index: usize) -> Id {
        self.nodes[index].0
    }

    pub(crate) fn standing(&self, index: usize) -> Standing {
        self.nodes[index].2
    }

    pub(crate) fn kind(&self, index: usize) -> NodeKind {
        self.standing(index).kind
    }

    pub(crate) fn parent(&self, index: usize) -> Option<usize> {
        self.nodes[index].1
    }

    /// The parent that its position is relative to.
    pub(crate) fn carrier(&self, index: usize) -> Option<usize> {
        let parent = self.parent(index).filter(|&it| self.kind(it).is_3d());
        parent.filter(|_| self.standing(index).follows_parent)
    }

    /// The node, its parent, and so on.
    pub(crate) fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(Some(index), |&it| self.parent(it))
    }

    /// Whether `index` is `holder` or is under it.
    pub(crate) fn holds(&self, holder: usize, index: usize) -> bool {
        self.lineage(index).any(|it| it == holder)
    }
}
