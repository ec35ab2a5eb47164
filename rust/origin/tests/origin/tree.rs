//! Builds scenes. A node's id is its place in the order of building, and 0 is the root.

use backroads_origin::{NodeFacts, NodeKind, Scene, Standing};
use glam::DVec3;

pub struct Tree {
    pub scene: Scene<usize>,
    pub standings: Vec<Standing>,
    /// Global.
    pub positions_m: Vec<DVec3>,
}

pub fn facts(kind: NodeKind) -> NodeFacts {
    NodeFacts {
        kind,
        is_fixed: false,
        is_self_placed: false,
        follows_parent: kind.is_3d(),
        shows_world: None,
    }
}

impl Tree {
    pub fn new() -> Self {
        let root = Standing::WORLD.of_child(facts(NodeKind::Folder), || false);
        let mut scene = Scene::default();
        scene.push(0, None, root);
        Self {
            scene,
            standings: vec![root],
            positions_m: vec![DVec3::ZERO],
        }
    }

    /// Adds an ordinary node at a global X.
    pub fn add(&mut self, parent: usize, kind: NodeKind, x_m: f64) -> usize {
        let node = self.add_with(parent, facts(kind), false);
        self.positions_m[node].x = x_m;
        node
    }

    pub fn add_with(&mut self, parent: usize, facts: NodeFacts, is_container: bool) -> usize {
        let standing = self.standings[parent].of_child(facts, || is_container);
        self.standings.push(standing);
        self.positions_m.push(DVec3::ZERO);
        self.scene
            .push(self.standings.len() - 1, Some(parent), standing)
    }
}
