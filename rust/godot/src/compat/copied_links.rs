//! Keeps a node's links to unnamed nodes through `duplicate()`.
//!
//! Godot finds the copy of a linked node by its path. But it gives an unnamed node a name with `@`
//! in it, and turns each `@` into `_` in the copy, so the link comes out empty. A stored property
//! `_unnamed_links` carries those paths to the copy, which follows them itself. It must come after
//! the properties that hold the links.

use godot::builtin::AnyArray;
use godot::classes::ClassDb;
use godot::obj::WithBaseField;
use godot::prelude::*;
use godot::register::info::PropertyHint;

/// For each property that links `owner` to such nodes, their paths.
pub fn paths<T: WithBaseField + Inherits<Node>>(owner: &T) -> VarDictionary {
    let owner = &owner.to_gd().upcast::<Node>();
    let root =
        |node: &Gd<Node>| std::iter::successors(Some(node.clone()), |it| it.get_parent()).last();
    let own_root = root(owner);
    let path = |link: Variant| {
        let node = link
            .try_to::<Gd<Node>>()
            .ok()
            .filter(|node| root(node) == own_root)?;
        Some(GString::from(&owner.get_path_to(&node))).filter(|path| path.contains("@"))
    };
    let mut found = VarDictionary::new();
    for property in &link_properties(owner) {
        let links = entries(&owner.get(property)).into_iter();
        let paths: PackedStringArray = links.map(|link| path(link).unwrap_or_default()).collect();
        if paths.as_slice().iter().any(|path| !path.is_empty()) {
            found.set(property, &paths);
        }
    }
    found
}

/// Fills the empty links of `owner` from what [`paths`] gave for the original.
pub fn restore<T: WithBaseField + Inherits<Node>>(owner: &mut T, paths: VarDictionary) {
    let mut node = owner.to_gd().upcast();
    // It calls the owner's getters and setters.
    let _reentry = owner.base_mut();
    restore_in(&mut node, &paths);
}

/// The stored properties of its native class that hold a node or an array of them.
fn link_properties(owner: &Gd<Node>) -> Vec<StringName> {
    let node_hint = PropertyHint::NODE_TYPE.ord();
    let array_hint = format!("{}/{node_hint}:", VariantType::OBJECT.ord());
    let is_link = |property: &VarDictionary| {
        property.at("hint") == node_hint.to_variant()
            || property
                .at("hint_string")
                .to_string()
                .starts_with(&array_hint)
    };
    let class = StringName::from(&owner.get_class());
    let classes = ClassDb::singleton();
    let properties = classes
        .class_get_property_list_ex(&class)
        .no_inheritance(true);
    (properties.done().iter_shared().filter(is_link))
        .map(|property| StringName::from(&property.at("name").stringify()))
        .collect()
}

fn restore_in(owner: &mut Gd<Node>, paths: &VarDictionary) {
    if paths.is_empty() {
        return;
    }
    for property in &link_properties(owner) {
        let Some(Ok(paths)) = paths
            .get(property)
            .map(|it| it.try_to::<PackedStringArray>())
        else {
            continue;
        };
        let value = owner.get(property);
        let (mut links, mut has_found) = (entries(&value), false);
        for (link, path) in links.iter_mut().zip(paths.as_slice()) {
            if link.is_nil()
                && let Some(twin) = twin(owner, &path.to_string())
            {
                (*link, has_found) = (twin.to_variant(), true);
            }
        }
        if has_found && value.get_type() == VariantType::ARRAY {
            // A node that was freed becomes an empty entry.
            let nodes = links
                .iter()
                .map(|link| link.try_to::<Gd<Node>>().ok().to_variant());
            owner.set(property, &VarArray::from_iter(nodes).to_variant());
        } else if has_found {
            owner.set(property, &links[0]);
        }
    }
}

fn entries(value: &Variant) -> Vec<Variant> {
    let array = value.try_to::<AnyArray>();
    array.map_or_else(
        |_| vec![value.clone()],
        |array| array.iter_shared().collect(),
    )
}

/// The node at `path` as `duplicate()` renames it. Nothing if no name on the way was changed, as
/// in a scene that is being loaded.
fn twin(owner: &Gd<Node>, path: &str) -> Option<Gd<Node>> {
    let mut node = owner.clone();
    let mut is_renamed = false;
    for name in path.split('/') {
        // The nodes of an instanced scene keep their names.
        let kept = node.get_node_or_null(name);
        is_renamed |= kept.is_none();
        node = kept.or_else(|| node.get_node_or_null(&name.replace('@', "_")))?;
    }
    is_renamed.then_some(node)
}
