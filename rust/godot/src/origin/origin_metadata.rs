//! Notes in a node's metadata which origin its position is measured from, so that a scene that is
//! packed after a shift says so itself.

use std::collections::HashMap;

use backroads_base::WorldPosition;
use backroads_origin::{OriginChange, stored_position};
use godot::classes::{IResource, Viewport, World3D};
use godot::prelude::*;

use super::node::world_of;
use super::saved_scenes;
use super::scene_scan::CONTAINER_GROUP;
use crate::compat::shift::meta;
use crate::support::generated::SELF_PLACED_GROUP;
use crate::world;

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

/// What a node's stamp says.
#[derive(Clone, Copy)]
pub struct SavedOrigins {
    pub origin_m: WorldPosition,
    pub first_origin_m: WorldPosition,
}

impl SavedOrigins {
    pub fn of(node: &Gd<Node>) -> Option<Self> {
        Self::from_meta(&meta(node, META)?)
    }

    pub fn put_on(self, node: &Gd<Node>) {
        node.clone().set_meta(META, &self.to_meta());
    }

    fn from_meta(meta: &Variant) -> Option<Self> {
        let stamp = meta.try_to::<Gd<FloatingOriginStamp>>().ok()?;
        let stamp = stamp.bind();
        Some(Self {
            origin_m: stored_position(stamp.origin.as_slice())?,
            first_origin_m: stored_position(stamp.first_origin.as_slice())?,
        })
    }

    fn to_meta(self) -> Variant {
        let mut stamp = Gd::from_init_fn(|base| FloatingOriginStamp {
            origin: self.origin_m.to_array().into(),
            first_origin: self.first_origin_m.to_array().into(),
            base,
        });
        stamp.set_local_to_scene(true);
        stamp.to_variant()
    }
}

/// Stamps nodes with one origin. Those that had the same stamp get the same again.
pub struct Stamper {
    name: StringName,
    none: Variant,
    change: OriginChange,
    renewed: HashMap<Option<InstanceId>, Variant>,
}

impl Stamper {
    pub fn new(change: OriginChange) -> Self {
        Self {
            name: META.into(),
            none: false.to_variant(),
            change,
            renewed: HashMap::new(),
        }
    }

    pub fn renew(&mut self, mut node: Gd<Node>) {
        let OriginChange { from_m, to_m } = self.change;
        let old = node.get_meta_ex(&self.name).default(&self.none).done();
        let new = self.renewed.entry(old.object_id()).or_insert_with(|| {
            let stamp = SavedOrigins {
                origin_m: to_m,
                first_origin_m: SavedOrigins::from_meta(&old)
                    .map_or(from_m, |old| old.first_origin_m),
            };
            stamp.to_meta()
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
        if (is_stamped || origin_m != WorldPosition::ZERO) && world_of(node).as_ref() == Some(world)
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
