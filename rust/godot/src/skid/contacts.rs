//! One tick of a vehicle's tyres, the same for both kinds of vehicle.

use backroads_base::SurfaceKind;
use backroads_skid::TyreContact;
use backroads_vehicle::WheelTelemetry;
use godot::classes::{RigidBody3D, VehicleBody3D};

use super::vehicle_body_3d;
use crate::compat::collection::NamedObjects;
use crate::support::prelude::*;
use crate::surface::{RaycastVehicleSurface, SurfaceLabel};
use crate::vehicle::RaycastVehicle;

/// A tyre on the ground.
#[derive(Clone, Copy)]
pub struct WheelContact {
    /// In the scene.
    pub tyre: TyreContact,
    pub label: SurfaceLabel,
    pub(super) collider: Option<InstanceId>,
}

impl WheelContact {
    /// A user's entry for its surface: by the surface's own name, or else by its type's.
    pub fn entry<T: Inherits<Resource>>(&self, entries: &NamedObjects<T>) -> Option<Option<Gd<T>>> {
        if entries.is_empty() {
            return None;
        }
        let by_type = || entries.get(&StringName::from(self.label.surface.kind.name()));
        entries.get(&self.label.name()).or_else(by_type)
    }
}

/// What reading a stock vehicle needs from its follower.
#[derive(Clone, Copy)]
pub struct StockHints {
    /// Its wheels have no width.
    pub width_m: f64,
    /// It finds its contacts before the tick begins, so a shift leaves them in the wrong place.
    pub has_shifted: bool,
}

/// One for each wheel, or none at all for a vehicle that is not running. For a stock vehicle this
/// may call a surface's script.
pub fn read(vehicle: &Gd<RigidBody3D>, hints: StockHints) -> Vec<Option<WheelContact>> {
    if !(vehicle.is_instance_valid() && vehicle.is_inside_tree() && vehicle.can_process()) {
        return Vec::new();
    }
    match_class! { vehicle.clone(),
        ours @ RaycastVehicle => ours.bind().map_wheels(contact_of),
        body @ VehicleBody3D => vehicle_body_3d::contacts(&body, hints),
        _ => Vec::new(),
    }
}

/// The built-in surface that a script names, or tarmac with an error from `source`.
pub fn surface_named(name: &StringName, source: &impl Class) -> SurfaceKind {
    let unknown = || RaycastVehicleSurface::unknown(format_args!("\"{name}\""));
    let kind = SurfaceKind::from_name(&name.to_string()).ok_or_else(unknown);
    source.accept(kind).unwrap_or(SurfaceKind::Tarmac)
}

fn contact_of(
    wheel: WheelTelemetry,
    ground: Option<(Option<InstanceId>, SurfaceLabel)>,
) -> Option<WheelContact> {
    let (collider, mut label) = ground.unwrap_or_default();
    label.surface = wheel.surface?;
    Some(WheelContact {
        tyre: TyreContact {
            position_m: wheel.contact_point_m,
            normal: wheel.contact_normal,
            heading: wheel.heading,
            width_m: wheel.width_m,
            travel_m_s: wheel.travel_m_s,
            slip_velocity_m_s: wheel.slip_velocity_m_s(),
            slip_over_peak: wheel.peak_share,
            load_share: wheel.load_n / wheel.rest_load_n.max(1.0),
        },
        collider,
        label,
    })
}
