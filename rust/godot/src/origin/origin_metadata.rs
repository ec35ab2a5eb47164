//! Notes in a node's metadata which origin its position is measured from, so that a scene that is
//! packed after a shift says so itself.

use std::collections::HashMap;

use backroads_origin::{OriginChange, stored_position};
use godot::classes::{IResource, Viewport, World3D};

use super::prelude::*;
use super::saved_scenes;
use super::scene_scan::{CONTAINER_GROUP, Scene};
use crate::compat::shift::meta;
use crate::support::generated::SELF_PLACED_GROUP;

const META: &str = "_backroads_origin";
/// Each loaded scene brings stamps of its own, so those that are remembered must not pile up.
const MAX_KEPT_STAMPS: usize = 64;

/// It is local to its scene, so Godot tells it when that is instantiated. None is ever changed,
/// since a packed scene may share it.
#[derive(GodotClass)]
#[class(init, internal, base = Resource)]
struct FloatingOriginStamp {
    /// The origin now.
    #[var(usage_flags = [STORAGE])]
    origin: PackedFloat64Array,
    /// The origin when the node was new. If it is a scene's instance, Godot saves none of the nodes
    /// inside, so they return to where they were then.
    #[var(usage_flags = [STORAGE])]
    first_origin: PackedFloat64Array,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for FloatingOriginStamp {
    fn setup_local_to_scene(&mut self) {
        let Some(scene) = self.base().get_local_scene() else {
            return;
        };
        let mut root = scene.get_owner().unwrap_or(scene);
        if !root.has_meta(META) {
            root.set_meta(META, &self.to_gd().to_variant());
        }
        saved_scenes::await_entry(&mut root);
    }
}

/// What a node's stamp says: from its first origin to its present one.
pub fn read(node: &Node) -> Option<OriginChange> {
    decode(&meta(node, META)?)
}

pub fn write(node: &Gd<Node>, origins: OriginChange) {
    node.clone().set_meta(META, &encode(origins));
}

fn decode(stamp: &Variant) -> Option<OriginChange> {
    let stamp = stamp.try_to::<Gd<FloatingOriginStamp>>().ok()?;
    let stamp = stamp.bind();
    let from_m = stored_position(stamp.first_origin.as_slice())?;
    stored_position(stamp.origin.as_slice()).map(|to_m| OriginChange { from_m, to_m })
}

fn encode(origins: OriginChange) -> Variant {
    let mut stamp = Gd::from_init_fn(|base| FloatingOriginStamp {
        origin: origins.to_m.to_array().into(),
        first_origin: origins.from_m.to_array().into(),
        base,
    });
    stamp.set_local_to_scene(true);
    stamp.to_variant()
}

/// Call at a shift.
pub fn stamp_levels<'a>(scenes: impl Iterator<Item = &'a Scene>, change: OriginChange) {
    let mut stamper = Stamper::new(change);
    let has_children = |id| ids::node::<Node>(id).is_some_and(|it| it.get_child_count() > 0);
    let levels = scenes.flat_map(|scene| scene.levels(has_children));
    (levels.filter_map(ids::node)).for_each(|level| stamper.renew(level));
}

/// Stamps nodes with one origin. Those that had the same stamp get the same again.
pub struct Stamper {
    name: StringName,
    change: OriginChange,
    renewed: HashMap<Option<InstanceId>, Variant>,
}

impl Stamper {
    pub fn new(change: OriginChange) -> Self {
        Self {
            name: META.into(),
            change,
            renewed: HashMap::new(),
        }
    }

    fn renew(&mut self, mut node: Gd<Node>) {
        let none = false.to_variant();
        let old = node.get_meta_ex(&self.name).default(&none).done();
        let new = self.renewed.entry(old.object_id()).or_insert_with(|| {
            let (from_m, to_m) = (decode(&old).unwrap_or(self.change).from_m, self.change.to_m);
            encode(OriginChange { from_m, to_m })
        });
        node.set_meta(&self.name, new);
    }

    /// A level that is added after a shift may be packed before the next.
    pub fn note_added(&mut self, node: &Gd<Node>, world: &Gd<World3D>) {
        let is_stamped = node.has_meta(&self.name);
        if !is_stamped && !self.is_new_level(node) {
            return;
        }
        let origin_m = world::origin_of_m(world);
        if (is_stamped || origin_m != WorldPosition::ZERO)
            && world::around(node).as_ref() == Some(world)
        {
            if self.change.to_m != origin_m || self.renewed.len() > MAX_KEPT_STAMPS {
                *self = Self::new(OriginChange::none(origin_m));
            }
            self.renew(node.clone());
        }
    }

    /// The top of a branch, under a node that stays put, that holds others or is made to.
    fn is_new_level(&self, node: &Gd<Node>) -> bool {
        let Some(parent) = node.get_parent().filter(|parent| parent.is_node_ready()) else {
            return false;
        };
        let holds_others = || {
            is_folder(node)
                || (node.get_child_count() > 0
                    && node.clone().try_cast::<Node3D>().is_ok()
                    && !node.is_in_group(SELF_PLACED_GROUP))
        };
        let stays = || {
            let may_stay = || is_folder(&parent) || parent.is_in_group(CONTAINER_GROUP);
            (parent.has_meta(&self.name) && may_stay())
                || parent.clone().try_cast::<Viewport>().is_ok()
        };
        holds_others() && stays()
    }
}

/// Whether a node is of a class that does nothing but hold others.
fn is_folder(node: &Gd<Node>) -> bool {
    let class = node.get_class();
    class == "Node3D" || class == "Node"
}
