//! One tick of a vehicle's tyres, the same for both kinds of vehicle.

use std::cell::OnceCell;

use backroads_skid::Touch;
use backroads_vehicle::{Surface, WheelTelemetry};
use godot::classes::{RigidBody3D, VehicleBody3D};
use godot::prelude::*;

use super::stock;
use crate::vehicle::ground::Label;
use crate::vehicle::{RaycastVehicle, RaycastVehicleWheel};

/// A tyre on the ground.
#[derive(Clone, Copy)]
pub struct Contact {
    /// In the scene.
    pub touch: Touch,
    pub surface: Surface,
    /// The collider and its label, which a `RaycastVehicle` is asked for only when needed.
    pub(super) ground: Option<(Option<InstanceId>, Label)>,
}

/// What reading a stock vehicle needs from its follower.
#[derive(Clone, Copy)]
pub struct StockHints {
    /// Its wheels have no width.
    pub width_m: f64,
    /// It finds its contacts before the tick begins, so a shift leaves them in the wrong place.
    pub has_shifted: bool,
}

#[derive(Default)]
pub struct Tyres {
    /// One for each wheel, or none at all for a vehicle that is not running.
    pub contacts: Vec<Option<Contact>>,
    vehicle: Option<Gd<RaycastVehicle>>,
    wheels: OnceCell<Array<Gd<RaycastVehicleWheel>>>,
}

impl Tyres {
    /// For a stock vehicle this may call a surface's script, so hold no borrow.
    pub fn read(vehicle: &Gd<RigidBody3D>, hints: StockHints) -> Self {
        if !(vehicle.is_instance_valid() && vehicle.is_inside_tree() && vehicle.can_process()) {
            return Self::default();
        }
        match_class! { vehicle.clone(),
            ours @ RaycastVehicle => {
                let contacts = ours.bind().wheel_telemetry().map(contact_of).collect();
                Self { contacts, vehicle: Some(ours), ..Self::default() }
            },
            body @ VehicleBody3D => Self { contacts: stock::contacts(&body, hints), ..Self::default() },
            _ => Self::default(),
        }
    }

    /// What a wheel stands on.
    pub fn collider(&self, index: usize) -> Option<Gd<Node3D>> {
        match self.contacts[index]?.ground {
            Some((id, _)) => Gd::try_from_instance_id(id?).ok(),
            None => self
                .wheel(index)?
                .bind()
                .get_contact_collider()?
                .try_cast()
                .ok(),
        }
    }

    /// A user's entry for a wheel's surface: by the surface's own name, or else by its type's.
    pub fn entry<T: Inherits<Resource>>(
        &self,
        index: usize,
        entries: &Dictionary<StringName, Option<Gd<T>>>,
    ) -> Option<Option<Gd<T>>> {
        let contact = self.contacts[index].filter(|_| !entries.is_empty())?;
        let name = match contact.ground {
            Some((_, label)) => label.name(),
            None => self.wheel(index)?.bind().get_surface_name(),
        };
        let by_type = || entries.get(&StringName::from(contact.surface.kind.name()));
        entries.get(&name).or_else(by_type)
    }

    fn wheel(&self, index: usize) -> Option<Gd<RaycastVehicleWheel>> {
        let vehicle = self.vehicle.as_ref()?;
        let wheels = self.wheels.get_or_init(|| vehicle.bind().get_wheels());
        wheels.get(index)
    }
}

fn contact_of(wheel: WheelTelemetry) -> Option<Contact> {
    Some(Contact {
        surface: wheel.surface?,
        touch: Touch {
            position_m: wheel.contact_point_m,
            normal: wheel.contact_normal,
            heading: wheel.heading,
            width_m: wheel.width_m,
            travel_m_s: wheel.travel_m_s,
            slip_velocity_m_s: wheel.slip_velocity_m_s(),
            slip_over_peak: wheel.peak_share,
            load_share: wheel.load_n / wheel.rest_load_n.max(1.0),
        },
        ground: None,
    })
}
