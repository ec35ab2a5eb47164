//! Shows Godot the properties that each algorithm keeps its own value of.

use backroads_road::{Algorithm, PropertyValue, RoadProperties};
use glam::{Vec2, Vec3};
use godot::classes::Material;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::RoadGenerator;
use crate::convert::{IntoGodot, packed};
use crate::support::properties::SetResult;

pub type Properties = RoadProperties<Gd<Material>>;
type RoadValue = PropertyValue<Gd<Material>>;

/// The getter of such a property.
pub fn kept<T: FromGodot>(name: &str) -> impl FnOnce(&RoadGenerator) -> T {
    |road| to_variant(road.properties.get(name).expect("it is in the table")).to()
}

/// Its setter.
pub fn keep<T: ToGodot>(name: &str) -> impl FnOnce(&mut RoadGenerator, T) -> SetResult {
    |road, value| set(&mut road.properties, name, &value.to_variant()).expect("it is in the table")
}

/// Sets the value under a name such as `length` or `tube/length`, if there is one.
pub fn set(properties: &mut Properties, name: &str, value: &Variant) -> Option<SetResult> {
    let Some(value) = from_variant(value, &properties.get(name)?) else {
        let kind = value.get_type().godot_type_name();
        return Some(Err(format!("`{name}` cannot be this {kind}").into()));
    };
    if let PropertyValue::Name(surface) = &value
        && let Err(refusal) = crate::surface::check_name(name, surface)
    {
        return Some(Err(refusal.into()));
    }
    Some(properties.set(name, value).map_err(Into::into))
}

/// The names such as `tube/length` that a scene must store.
pub fn stored(properties: &Properties) -> Vec<PropertyInfo> {
    let infos = properties.stored().map(|(name, value)| PropertyInfo {
        usage: PropertyUsageFlags::STORAGE,
        ..match value {
            PropertyValue::Material(_) => PropertyInfo::new_var::<Option<Gd<Material>>>(&name),
            value => PropertyInfo {
                variant_type: to_variant(value).get_type(),
                ..PropertyInfo::new_var::<bool>(&name)
            },
        }
    });
    infos.collect()
}

/// How the inspector and a scene treat the property `name`, where that depends on the algorithm.
pub fn usage(properties: &Properties, name: &str) -> Option<PropertyUsageFlags> {
    let algorithm = properties.algorithm;
    let is_shown = match name {
        "auto_collect" | "way_points" | "use_curve" | "closed_path" => algorithm.is_swept(),
        "vertex_groups" => algorithm == Algorithm::CustomVertices,
        "custom_script" | "variables" | "custom_materials" => algorithm == Algorithm::CustomScript,
        _ => {
            return Some(match (properties.has(name)?, algorithm) {
                (false, _) => PropertyUsageFlags::NONE,
                (true, Algorithm::Road) => PropertyUsageFlags::DEFAULT,
                (true, _) => PropertyUsageFlags::EDITOR,
            });
        }
    };
    (!is_shown).then_some(PropertyUsageFlags::STORAGE)
}

pub fn to_variant(value: RoadValue) -> Variant {
    match value {
        PropertyValue::Flag(it) => it.to_variant(),
        PropertyValue::Integer(it) => it.to_variant(),
        PropertyValue::Number(it) => it.to_variant(),
        PropertyValue::Vector2(it) => it.into_godot().to_variant(),
        PropertyValue::Vector3(it) => it.into_godot().to_variant(),
        PropertyValue::Points(it) => packed(&it).to_variant(),
        PropertyValue::Name(it) => StringName::from(&it).to_variant(),
        PropertyValue::Material(it) => it.to_variant(),
    }
}

/// `value` as the same kind as `like`, if Godot would convert it.
fn from_variant(value: &Variant, like: &RoadValue) -> Option<RoadValue> {
    use PropertyValue as Kind;
    let point = |it: Vector2| Vec2::new(it.x, it.y);
    let points = |it: PackedVector2Array| it.as_slice().iter().copied().map(point).collect();
    let vector = |it: Vector3| Vec3::new(it.x, it.y, it.z);
    let name = |it: StringName| it.to_string();
    let converted = match like {
        Kind::Flag(_) => value.try_to_relaxed().map(Kind::Flag),
        Kind::Integer(_) => value.try_to_relaxed().map(Kind::Integer),
        Kind::Number(_) => value.try_to_relaxed().map(Kind::Number),
        Kind::Vector2(_) => value.try_to_relaxed().map(point).map(Kind::Vector2),
        Kind::Vector3(_) => value.try_to_relaxed().map(vector).map(Kind::Vector3),
        Kind::Points(_) => value.try_to_relaxed().map(points).map(Kind::Points),
        Kind::Name(_) => value.try_to_relaxed().map(name).map(Kind::Name),
        Kind::Material(_) => value.try_to_relaxed().map(Kind::Material),
    };
    converted.ok()
}
