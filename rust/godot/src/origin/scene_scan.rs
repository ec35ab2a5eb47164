//! Reads the node tree into the plain copy that a shift is planned on.

use std::collections::HashMap;

use backroads_origin::{NodeFacts, NodeKind, ShiftRole, Standing};
use godot::classes::{CharacterBody3D, ClassDb, MeshInstance3D, RigidBody3D, Viewport, World3D};

use super::prelude::*;
use crate::support::generated::SELF_PLACED_GROUP;

/// Nodes in this group stay where they are, with everything under them.
const FIXED_GROUP: &str = "backroads_origin_fixed";
/// Nodes in this group stay where they are, while their children move one by one.
pub const CONTAINER_GROUP: &str = "backroads_origin_container";
/// These join the container group only as they enter the tree.
const CONTAINER_CLASSES: [&str; 2] = ["QuadTreeTerrain", "RaycastVehicleTraffic"];

pub type Scene = backroads_origin::Scene<InstanceId>;

/// A world, and the `FloatingOrigin` that shifts it.
#[derive(Clone)]
pub struct ShiftedWorld {
    pub world: Gd<World3D>,
    pub origin: Option<InstanceId>,
}

impl ShiftedWorld {
    /// Use it only while the tree stays as it is.
    pub fn scanner(&self) -> Scanner<'_> {
        Scanner {
            world: &self.world,
            origin: self.origin.and_then(ids::node),
            fixed_group: FIXED_GROUP.into(),
            container_group: CONTAINER_GROUP.into(),
            self_placed_group: SELF_PLACED_GROUP.into(),
            kinds: HashMap::new(),
            standings: HashMap::new(),
        }
    }

    /// The whole tree.
    pub fn scan(&self) -> Scene {
        let origin = self.origin.and_then(ids::in_tree::<Node>);
        let root = origin.and_then(|it| it.get_tree().get_root());
        root.map_or_else(Scene::default, |it| self.scanner().scan(it.upcast(), None))
    }

    /// Whether a shift would change the `position` of a node that is in the tree.
    pub fn is_mover(&self, node: &Gd<Node3D>) -> bool {
        self.scanner().standing_of(Some(node.instance_id())).role == ShiftRole::Mover
    }
}

pub struct Scanner<'a> {
    world: &'a Gd<World3D>,
    origin: Option<Gd<Node>>,
    fixed_group: StringName,
    container_group: StringName,
    self_placed_group: StringName,
    /// Each cast is a call into Godot, so a class is asked once what it is.
    kinds: HashMap<GString, NodeKind>,
    /// The nodes of a pool have all left the same parent.
    standings: HashMap<InstanceId, Standing>,
}

impl Scanner<'_> {
    /// Reads `root` as if it were under `parent`. With none, its position is a global one.
    pub fn scan(&mut self, root: Gd<Node>, parent: Option<InstanceId>) -> Scene {
        let mut scene = Scene::default();
        let mut to_visit = vec![(root, None, self.standing_of(parent))];
        while let Some((node, parent, above)) = to_visit.pop() {
            if self.is_bare_mesh(&node) {
                scene.push(node.instance_id_unchecked(), parent, Standing::BARE_MESH);
                continue;
            }
            let standing = self.visit(&node, above);
            let index = scene.push(node.instance_id_unchecked(), parent, standing);
            if node.get_child_count_ex().include_internal(true).done() > 0 {
                let children = node.get_children_ex().include_internal(true).done();
                to_visit.extend(children.iter_shared().map(|it| (it, Some(index), standing)));
            }
        }
        scene
    }

    fn standing_of(&mut self, id: Option<InstanceId>) -> Standing {
        if let Some(&known) = id.and_then(|id| self.standings.get(&id)) {
            return known;
        }
        let node = id.and_then(ids::node::<Node>);
        node.map_or(Standing::WORLD, |node| {
            let above = self.standing_of(node.get_parent().map(|it| it.instance_id()));
            let standing = self.visit(&node, above);
            self.standings.insert(node.instance_id(), standing);
            standing
        })
    }

    /// Most nodes are chunks and pieces of road with nothing on them.
    fn is_bare_mesh(&self, node: &Gd<Node>) -> bool {
        node.is_in_group(&self.self_placed_group)
            && node.get_child_count() == 0
            && node.clone().try_cast::<MeshInstance3D>().is_ok()
    }

    fn visit(&mut self, node: &Gd<Node>, above: Standing) -> Standing {
        let class = node.get_class();
        let kind = *self.kinds.entry(class).or_insert_with_key(kind_of);
        let spatial = kind.is_3d().then(|| node.clone().cast::<Node3D>());
        let viewport = (kind == NodeKind::Viewport).then(|| node.clone().cast::<Viewport>());
        let facts = NodeFacts {
            kind,
            is_fixed: node.is_in_group(&self.fixed_group),
            is_self_placed: kind.is_3d() && node.is_in_group(&self.self_placed_group),
            follows_parent: spatial.as_ref().is_some_and(|it| !it.is_set_as_top_level()),
            shows_world: viewport.map(|it| it.find_world_3d().as_ref() == Some(self.world)),
        };
        let is_container = || spatial.is_some_and(|it| self.is_container(&it, kind));
        above.of_child(facts, is_container)
    }

    fn is_container(&self, node: &Gd<Node3D>, kind: NodeKind) -> bool {
        if node.is_in_group(&self.container_group) {
            return true;
        }
        let is_inside = node.is_inside_tree();
        if kind != NodeKind::Folder3D {
            let class = (!is_inside).then(|| node.get_class());
            return class.is_some_and(|class| CONTAINER_CLASSES.iter().any(|&it| class == it));
        }
        let is_scene =
            is_inside && node.get_tree().get_current_scene() == Some(node.clone().upcast());
        if is_scene || (self.origin.as_ref()).is_some_and(|origin| node.is_ancestor_of(origin)) {
            return true;
        }
        let has_script = node.get_script().is_some();
        let holds = |child: Gd<Node>| {
            match_class! { child,
                _ @ RigidBody3D => true,
                _ @ CharacterBody3D => true,
                _ @ Node3D => !has_script,
                _ => false,
            }
        };
        let mut children = (0..node.get_child_count()).filter_map(|index| node.get_child(index));
        node.get_transform() == Transform3D::IDENTITY && children.any(holds)
    }
}

fn kind_of(class: &GString) -> NodeKind {
    let base_of = |class: &str| ClassDb::singleton().get_parent_class(class).to_string();
    NodeKind::of_class(&class.to_string(), base_of)
}
