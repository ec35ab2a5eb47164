//! Array and dictionary properties that take a plain literal, as Godot's own do. gdext alone
//! refuses `[scene]` for an `Array[PackedScene]`.

use std::ops::{Deref, DerefMut};

use godot::builtin::{AnyArray, AnyDictionary};
use godot::meta::conv::ByValue;
use godot::meta::error::ConvertError;
use godot::meta::inspect::ElementType;
use godot::meta::shape::GodotShape;
use godot::meta::{ClassId, Element, GodotType};
use godot::prelude::*;
use godot::register::property::SimpleVar;

/// An array of objects, which may have empty slots.
pub type Objects<T> = Converted<Array<Option<Gd<T>>>>;

/// Objects by name. An entry may be empty.
pub type NamedObjects<T> = Converted<Dictionary<StringName, Option<Gd<T>>>>;

/// A typed collection, made from whatever array or dictionary a script gave. One of the very same
/// type is shared, and any other is copied.
#[derive(Clone, Debug, Default)]
pub struct Converted<C> {
    collection: C,
    /// What did not fit. The setter reports it, since only that knows the node.
    misfit: Option<String>,
}

impl<C> Converted<C> {
    /// Which entry did not fit, and why. It follows the property's name in a message.
    pub fn misfit(&self) -> Option<&str> {
        self.misfit.as_deref()
    }
}

impl<T: GodotClass> Objects<T> {
    /// Its entries, with those that were freed as empty ones. The typed array would panic on them.
    pub fn living(&self) -> Vec<Option<Gd<T>>> {
        let entries = self.collection.clone().upcast_any_array();
        entries.iter_shared().map(|it| it.try_to().ok()).collect()
    }
}

pub trait Collection: Export + Clone + Default {
    /// The same container with entries of any type.
    type Any: GodotType + ToGodot + FromGodot;

    fn to_any(&self) -> Self::Any;

    /// An error follows the property's name in a message.
    fn from_any(any: Self::Any) -> Result<Self, String>;
}

impl<T: Element + Export> Collection for Array<T> {
    type Any = AnyArray;

    fn to_any(&self) -> AnyArray {
        self.clone().upcast_any_array()
    }

    fn from_any(any: AnyArray) -> Result<Self, String> {
        any.try_cast_array().or_else(|any| {
            for (index, entry) in any.iter_shared().enumerate() {
                check::<T>(&entry).map_err(|misfit| format!("[{index}]` {misfit}"))?;
            }
            Ok(assigned(any.to_variant()))
        })
    }
}

impl<K: Element + Export, V: Element + Export> Collection for Dictionary<K, V> {
    type Any = AnyDictionary;

    fn to_any(&self) -> AnyDictionary {
        self.clone().upcast_any_dictionary()
    }

    fn from_any(any: AnyDictionary) -> Result<Self, String> {
        any.try_cast_dictionary().or_else(|any| {
            for (key, entry) in any.iter_shared() {
                check::<K>(&key).map_err(|misfit| format!("` has a key that {misfit}"))?;
                check::<V>(&entry).map_err(|misfit| format!("[\"{key}\"]` {misfit}"))?;
            }
            Ok(assigned(any.to_variant()))
        })
    }
}

fn assigned<C: Default + ToGodot>(entries: Variant) -> C {
    let collection = C::default();
    collection.to_variant().call("assign", &[entries]);
    collection
}

/// Whether Godot would store `entry` as a `T`.
fn check<T: Element>(entry: &Variant) -> Result<(), String> {
    let given = entry.get_type();
    let object = entry.try_to::<Gd<Object>>().ok();
    let wanted = match ElementType::of::<T>() {
        ElementType::Builtin(VariantType::STRING_NAME) if given == VariantType::STRING => None,
        ElementType::Builtin(wanted) => (given != wanted).then(|| type_name(wanted)),
        ElementType::Class(class) => {
            let class = class.to_gstring();
            let fits = entry.is_nil() || object.as_ref().is_some_and(|it| it.is_class(&class));
            (!fits).then_some(class)
        }
        _ => None,
    };
    let Some(wanted) = wanted else {
        return Ok(());
    };
    Err(match object {
        Some(object) => format!("is of type {}, but must be {wanted}", object.get_class()),
        None if given == VariantType::OBJECT => "has been freed".into(),
        None => format!("is of type {}, but must be {wanted}", type_name(given)),
    })
}

fn type_name(kind: VariantType) -> GString {
    godot::global::type_string(kind.ord().into())
}

impl<C> From<C> for Converted<C> {
    fn from(collection: C) -> Self {
        Self {
            collection,
            misfit: None,
        }
    }
}

impl<C: FromIterator<T>, T> FromIterator<T> for Converted<C> {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        C::from_iter(entries).into()
    }
}

impl<C> Deref for Converted<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.collection
    }
}

impl<C> DerefMut for Converted<C> {
    fn deref_mut(&mut self) -> &mut C {
        &mut self.collection
    }
}

impl<C: Collection> GodotConvert for Converted<C> {
    type Via = C::Any;

    fn godot_shape() -> GodotShape {
        C::godot_shape()
    }
}

impl<C: Collection> ToGodot for Converted<C> {
    type Pass = ByValue;

    fn to_godot(&self) -> C::Any {
        self.collection.to_any()
    }
}

impl<C: Collection> FromGodot for Converted<C> {
    fn try_from_godot(any: C::Any) -> Result<Self, ConvertError> {
        let refused = |misfit| Self {
            collection: C::default(),
            misfit: Some(misfit),
        };
        Ok(C::from_any(any).map_or_else(refused, Self::from))
    }
}

impl<C: Collection> SimpleVar for Converted<C> {}

impl<C: Collection> Export for Converted<C> {
    fn as_node_class() -> Option<ClassId> {
        C::as_node_class()
    }
}
