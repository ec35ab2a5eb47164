//! Reads the metadata or the group that names a collider's surface.

use backroads_base::{SurfaceKind, SurfaceProperties};
use godot::prelude::*;

use super::{RaycastVehicleSurface, SURFACE_METADATA, collider};
use crate::support::report;

/// A surface, and the resource that names it.
#[derive(Clone, Copy, Default)]
pub struct SurfaceLabel {
    pub surface: SurfaceProperties,
    resource: Option<InstanceId>,
}

impl SurfaceLabel {
    fn built_in(name: &str) -> Option<Self> {
        SurfaceKind::from_name(name).map(|kind| Self {
            surface: kind.surface(),
            resource: None,
        })
    }

    /// What `value` stands for. Anything else is tarmac, with one warning for each collider.
    pub(super) fn read(value: &Variant, object: &Gd<Object>) -> Self {
        let label = match value.get_type() {
            VariantType::NIL => Some(Self::default()),
            VariantType::STRING | VariantType::STRING_NAME => Self::built_in(&value.to_string()),
            _ => value
                .try_to::<Gd<RaycastVehicleSurface>>()
                .ok()
                .map(|resource| Self {
                    surface: resource.bind().surface,
                    resource: Some(resource.instance_id()),
                }),
        };
        label.unwrap_or_else(|| {
            if collider::is_newly_mislabelled(object.instance_id()) {
                report::warning(
                    object,
                    RaycastVehicleSurface::unknown(format_args!(
                        "`{SURFACE_METADATA}` \"{value}\""
                    )),
                );
            }
            Self::default()
        })
    }

    pub fn name(&self) -> StringName {
        let resource = self
            .resource
            .and_then(|id| Gd::<RaycastVehicleSurface>::try_from_instance_id(id).ok());
        let given = resource.map(|resource| resource.bind().surface_name.clone());
        given
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.surface.kind.name().into())
    }
}

/// `None` when a `Callable` answers by position.
pub(super) fn label_of(object: Gd<Object>) -> Option<SurfaceLabel> {
    if object.has_meta(SURFACE_METADATA) {
        let value = object.get_meta(SURFACE_METADATA);
        return (value.get_type() != VariantType::CALLABLE)
            .then(|| SurfaceLabel::read(&value, &object));
    }
    let groups = object
        .try_cast::<Node>()
        .map(|node| node.get_groups())
        .unwrap_or_default();
    let named =
        |group: StringName| SurfaceLabel::built_in(group.to_string().strip_prefix("surface_")?);
    Some(groups.iter_shared().find_map(named).unwrap_or_default())
}
