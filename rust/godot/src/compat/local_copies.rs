//! Gives a node made by `duplicate()` its own copy of each resource that is local to its scene.
//!
//! Godot does that only for `instantiate()`, and tells a node nothing of being a duplicate. But it
//! sets every stored property of one, while a scene leaves out those that have their defaults. So a
//! stored property `_is_copy` that always reads false is set by `duplicate()` alone. It must come
//! after the properties that hold the resources.

use std::collections::HashMap;

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

/// The copies made for one duplicate, so that what its original shared within itself stays shared.
#[derive(Default)]
pub struct LocalCopies(HashMap<InstanceId, InstanceId>);

impl LocalCopies {
    /// The copy of `resource`, or `resource` itself if it is meant to be shared.
    pub fn of<T: Inherits<Resource>>(&mut self, resource: Option<&Gd<T>>) -> Option<Gd<T>> {
        self.copy(resource?.clone().upcast()).try_cast().ok()
    }

    fn copy(&mut self, original: Gd<Resource>) -> Gd<Resource> {
        if !original.is_local_to_scene() {
            return original;
        }
        let known = self.0.get(&original.instance_id());
        if let Some(Ok(copy)) = known.map(|&id| Gd::try_from_instance_id(id)) {
            return copy;
        }
        let mut copy = original.duplicate_resource();
        self.0.insert(original.instance_id(), copy.instance_id());
        for property in original.get_property_list().iter_shared() {
            let usage = property.at("usage").try_to::<PropertyUsageFlags>();
            if !usage.is_ok_and(|usage| usage.is_set(PropertyUsageFlags::STORAGE)) {
                continue;
            }
            let name = property.at("name").to_string();
            if let Ok(inner) = original.get(&name).try_to::<Gd<Resource>>()
                && inner.is_local_to_scene()
            {
                copy.set(&name, &self.copy(inner).to_variant());
            }
        }
        copy
    }
}
