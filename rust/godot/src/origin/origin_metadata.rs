//! Notes in a node's metadata which origin its position is measured from, so that a scene that is
//! packed after a shift says so itself.

use std::collections::HashMap;

use backroads_base::WorldPosition;
use godot::classes::{IResource, Viewport, World3D};
use godot::prelude::*;

use super::node::world_of;
use super::scene_scan::{CONTAINER_GROUP, SELF_PLACED_GROUP, is_folder};
use super::{registry, saved_scenes};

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
        Self::from_meta(&node.has_meta(META).then(|| node.get_meta(META))?)
    }

    pub fn put_on(self, node: &Gd<Node>) {
        node.clone().set_meta(META, &self.to_meta());
    }

    fn from_meta(meta: &Variant) -> Option<Self> {
        let stamp = meta.try_to::<Gd<FloatingOriginStamp>>().ok()?;
        let stamp = stamp.bind();
        Some(Self {
            origin_m: position_from(&stamp.origin)?,
            first_origin_m: position_from(&stamp.first_origin)?,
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

/// A true position from its three stored numbers, unless they are damaged.
pub fn position_from(numbers: &PackedFloat64Array) -> Option<WorldPosition> {
    let position_m = WorldPosition::from_array(numbers.as_slice().try_into().ok()?);
    registry::is_in_range(position_m).then_some(position_m)
}

/// Stamps nodes with one origin. Those that had the same stamp get the same again.
pub struct Stamper {
    name: StringName,
    none: Variant,
    /// The origins before and after a shift.
    shift_m: [WorldPosition; 2],
    renewed: HashMap<Option<InstanceId>, Variant>,
}

impl Stamper {
    pub fn new(shift_m: [WorldPosition; 2]) -> Self {
        Self {
            name: META.into(),
            none: false.to_variant(),
            shift_m,
            renewed: HashMap::new(),
        }
    }

    pub fn renew(&mut self, node: &Gd<Node>) {
        let [from_m, to_m] = self.shift_m;
        let old = node.get_meta_ex(&self.name).default(&self.none).done();
        let new = self.renewed.entry(old.object_id()).or_insert_with(|| {
            let stamp = SavedOrigins {
                origin_m: to_m,
                first_origin_m: SavedOrigins::from_meta(&old)
                    .map_or(from_m, |old| old.first_origin_m),
            };
            stamp.to_meta()
        });
        node.clone().set_meta(&self.name, new);
    }

    /// A level that is added after a shift may be packed before the next.
    pub fn note_added(&mut self, node: &Gd<Node>, world: &Gd<World3D>) {
        let is_stamped = node.has_meta(&self.name);
        if !is_stamped && !self.is_new_level(node) {
            return;
        }
        let origin_m = registry::origin_of_m(world);
        if (is_stamped || origin_m != WorldPosition::ZERO) && world_of(node).as_ref() == Some(world)
        {
            if self.shift_m[1] != origin_m || self.renewed.len() > MAX_KEPT_STAMPS {
                *self = Self::new([origin_m; 2]);
            }
            self.renew(node);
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
