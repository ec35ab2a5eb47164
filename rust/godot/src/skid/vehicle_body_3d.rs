//! Reads the wheels of a stock `VehicleBody3D`.

use backroads_skid::StockWheel;
use glam::DVec3;
use godot::classes::{PhysicsRayQueryParameters3D, PhysicsServer3D, VehicleBody3D, VehicleWheel3D};
use godot::prelude::*;

use super::contacts::{StockHints, WheelContact};
use crate::convert::{IntoCore, IntoGodot};
use crate::surface::{self, Collider, ColliderMotion};

/// How far above and below a contact its collider is looked for.
const PROBE_M: f32 = 0.1;

pub fn contacts(body: &Gd<VehicleBody3D>, hints: StockHints) -> Vec<Option<WheelContact>> {
    if body.is_sleeping() || body.is_freeze_enabled() {
        return Vec::new();
    }
    surface::forget_colliders();
    let wheels = crate::support::tree::children_of::<VehicleWheel3D>(body);
    let is_usable = |wheel: &Gd<VehicleWheel3D>| {
        // A surface's script may have removed it.
        !hints.has_shifted && wheel.is_instance_valid() && wheel.is_inside_tree()
    };
    (wheels.iter())
        .map(|wheel| is_usable(wheel).then(|| contact(body, wheel, hints))?)
        .collect()
}

fn contact(
    body: &Gd<VehicleBody3D>,
    wheel: &Gd<VehicleWheel3D>,
    hints: StockHints,
) -> Option<WheelContact> {
    if !wheel.is_in_contact() {
        return None;
    }
    let (point, normal) = (wheel.get_contact_point(), wheel.get_contact_normal());
    let collider = collider_at(body, point, normal)?;
    let mut velocity_m_s = velocity_at_m_s(body.get_rid(), point);
    if collider.motion != ColliderMotion::Still {
        velocity_m_s -= velocity_at_m_s(collider.rid, point);
    }
    let stock = StockWheel {
        position_m: point.into_core(),
        normal: normal.into_core(),
        axle: wheel.get_global_basis().col_a().into_core(),
        velocity_m_s,
        grip_share: wheel.get_skidinfo().into(),
        engine_force_n: wheel.get_engine_force().into(),
        is_braking: wheel.get_brake() > 0.0,
    };
    let tyre = stock.contact(hints.width_m)?;
    let label = (collider.label).or_else(|| collider.ask_label(tyre.position_m));
    Some(WheelContact {
        tyre,
        label: label.unwrap_or_default(),
        collider: collider.id,
    })
}

/// `get_contact_body` would read freed memory once the ground has been freed, and knows no CSG.
fn collider_at(body: &Gd<VehicleBody3D>, point: Vector3, normal: Vector3) -> Option<Collider> {
    let reach = normal * PROBE_M;
    let query = PhysicsRayQueryParameters3D::create_ex(point + reach, point - reach)
        .collision_mask(body.get_collision_mask())
        .exclude(&array![body.get_rid()])
        .done()?;
    let mut space = body.get_world_3d()?.get_direct_space_state()?;
    let hit = space.intersect_ray(&query);
    let rid = hit.get("rid")?.try_to().ok()?;
    Some(Collider::find(rid, || hit.get("collider")?.try_to().ok()))
}

fn velocity_at_m_s(body: Rid, point: Vector3) -> DVec3 {
    let state = PhysicsServer3D::singleton().body_get_direct_state(body);
    state.map_or(DVec3::ZERO, |state| {
        let offset_m = point.into_core() - state.get_transform().origin.into_core();
        let velocity = state.get_velocity_at_local_position(offset_m.into_godot());
        velocity.into_core()
    })
}
