//! Finds every body in a terrain's world, and hears when one wakes.

use backroads_terrain::ChunkLayout;
use backroads_terrain::collision::{BodyTracker, CollisionTick};
use godot::classes::World3D;
use godot::prelude::*;

use super::body::{self, BodyNode};
use crate::convert::IntoCore;
use crate::support::changes::{Connection, Dirty};

const SLEEP_SIGNAL: &str = "sleeping_state_changed";

pub struct BodyWatch {
    /// Each body, with the connection to its [`SLEEP_SIGNAL`].
    pub tracker: BodyTracker<(BodyNode, Option<Connection>)>,
    world: Option<Gd<World3D>>,
    added: Dirty<InstanceId>,
    woken: Dirty<u64>,
    _node_added: Connection,
}

impl BodyWatch {
    /// Starts to watch the world of `terrain`, which must be in the tree.
    pub fn new(terrain: &Node3D, layout: ChunkLayout) -> Self {
        let (tree, added) = (terrain.get_tree(), Dirty::default());
        let root = tree.get_root().expect("a tree has a root");
        for class in body::CLASSES {
            let found = root.find_children_ex("*").type_(class).owned(false).done();
            (found.iter_shared()).for_each(|node| added.mark(node.instance_id()));
        }
        Self {
            tracker: BodyTracker::new(layout),
            world: terrain.get_world_3d(),
            added: added.clone(),
            woken: Dirty::default(),
            _node_added: Connection::new(&tree, "node_added", move |arguments| {
                if let Some(body) = arguments[0].try_to().ok().and_then(BodyNode::of) {
                    added.mark(body.node.instance_id());
                }
            }),
        }
    }

    /// Looks at the bodies that may have moved. Those whose mask has `layer` claim their ground.
    pub fn look(&mut self, tick: &CollisionTick, layer: u32) {
        self.added.take().into_iter().for_each(|id| self.add(id));
        (self.woken.take().into_iter()).for_each(|key| self.tracker.note_woken(key));
        self.tracker.check_some(
            |(body, _)| body.is_present(),
            |(body, _)| body.node.get_global_position().into_core(),
        );
        (self.tracker).look(tick, |(body, _), memory| body.read(memory, layer));
    }

    fn add(&mut self, id: InstanceId) {
        let body = Gd::try_from_instance_id(id).ok().and_then(BodyNode::of);
        let Some(body) = body.filter(BodyNode::is_present) else {
            return;
        };
        let key = id.to_i64() as u64;
        if body.node.get_world_3d() != self.world {
            return self.tracker.remove(key);
        }
        self.tracker.add(key, || {
            let mark = self.woken.marker(key);
            let connect = || Connection::new(&body.node, SLEEP_SIGNAL, move |_| mark());
            let connection = body.node.has_signal(SLEEP_SIGNAL).then(connect);
            (body, connection)
        });
    }
}
