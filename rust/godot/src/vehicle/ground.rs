//! What a wheel stands on.

use backroads_vehicle::{DynamicBody, WheelGround};
use glam::DVec3;
use godot::classes::PhysicsServer3D;
use godot::prelude::*;

use super::caster::Hit;
use crate::convert::{IntoCore, IntoGodot};
use crate::surface::{Collider, ColliderMotion, SurfaceLabel};

/// Nothing unless it is free to move and to turn.
#[inline]
pub fn dynamic_body(collider: &Collider) -> Option<DynamicBody> {
    (collider.motion == ColliderMotion::Free).then_some(())?;
    let state = PhysicsServer3D::singleton().body_get_direct_state(collider.rid)?;
    Some(DynamicBody {
        mass_kg: f64::from(state.get_inverse_mass()).recip(),
        inertia_kg_m2: (state.get_inverse_inertia_tensor().into_core()).try_inverse()?,
        speed_m_s: state.get_linear_velocity().length().into(),
    })
}

/// What one wheel stands on.
#[derive(Clone, Copy)]
pub struct Footing {
    pub collider: Collider,
    pub label: SurfaceLabel,
    /// The share of the wheel's force that a free body gets back.
    reaction_share: f64,
    body_origin_m: DVec3,
}

impl Footing {
    /// `carried_kg` is the mass on the wheel, and `sharing` the number of wheels on this collider.
    pub fn new(
        hit: &Hit,
        label: SurfaceLabel,
        carried_kg: f64,
        sharing: impl FnOnce() -> usize,
    ) -> (Self, WheelGround) {
        let mut footing = Self {
            collider: hit.collider,
            label,
            reaction_share: 0.0,
            body_origin_m: DVec3::ZERO,
        };
        let mut ground = WheelGround {
            surface: label.surface,
            ..hit.ground
        };
        let is_moving = hit.collider.motion != ColliderMotion::Still
            && hit.collider.id.is_none_or(InstanceId::lookup_validity);
        let state =
            is_moving.then(|| PhysicsServer3D::singleton().body_get_direct_state(hit.collider.rid));
        let Some(state) = state.flatten() else {
            return (footing, ground);
        };
        footing.body_origin_m = state.get_transform().origin.into_core();
        let offset_m = ground.point_m - footing.body_origin_m;
        ground.velocity_m_s = state
            .get_velocity_at_local_position(offset_m.into_godot())
            .into_core();
        if hit.collider.motion == ColliderMotion::Free {
            let lever_m = (offset_m - state.get_center_of_mass().into_core()).cross(ground.normal);
            let turning_per_kg =
                lever_m.dot(state.get_inverse_inertia_tensor().into_core() * lever_m);
            let per_kg = (f64::from(state.get_inverse_mass()) + turning_per_kg) * sharing() as f64;
            // A tick's force would fling a plank or a can, so a light body is pushed as if heavier.
            ground.mobility_per_kg = per_kg.min(LIGHTEST_SHARE.recip() / carried_kg);
            footing.reaction_share = if per_kg > 0.0 {
                ground.mobility_per_kg / per_kg
            } else {
                1.0
            };
        }
        (footing, ground)
    }

    /// Gives a free body the opposite of the force that it puts on the wheel.
    pub fn push_back(&self, force_n: DVec3, point_m: DVec3) {
        if self.reaction_share > 0.0 && self.collider.id.is_none_or(InstanceId::lookup_validity) {
            PhysicsServer3D::singleton()
                .body_apply_force_ex(
                    self.collider.rid,
                    (force_n * -self.reaction_share).into_godot(),
                )
                .position((point_m - self.body_origin_m).into_godot())
                .done();
        }
    }
}

/// The lightest that ground may act, as a share of the mass that a wheel carries.
const LIGHTEST_SHARE: f64 = 0.1;
