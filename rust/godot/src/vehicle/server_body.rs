//! Reads the bodies that a vehicle meets. Their mass always comes from the physics server.

use backroads_base::{ColliderMotion, Spatial};
use backroads_crash::CrashBody;
use backroads_vehicle::{DynamicBody, Vehicle, WheelGround};
use backroads_vehicle_crash::{BodyReading, Obstacle};
use glam::{DMat3, DVec3};
use godot::classes::physics_server_3d::{BodyMode, BodyParameter};
use godot::classes::{PhysicsDirectBodyState3D, PhysicsServer3D};
use godot::prelude::*;

use crate::convert::{self, IntoCore, IntoGodot};
use crate::surface::{Collider, SurfaceLabel};

/// The object with this id, if it is alive and a `T`.
pub fn object<T: GodotClass>(id: u64) -> Option<Gd<T>> {
    convert::node_of(id as i64)
}

/// An object's id as the core crates have it.
pub fn plain_id(id: InstanceId) -> u64 {
    id.to_i64() as u64
}

pub fn state(body: Rid) -> Option<Gd<PhysicsDirectBodyState3D>> {
    PhysicsServer3D::singleton().body_get_direct_state(body)
}

fn motion(mode: BodyMode) -> ColliderMotion {
    match mode {
        BodyMode::STATIC => ColliderMotion::Still,
        BodyMode::KINEMATIC => ColliderMotion::Driven,
        _ => ColliderMotion::Free,
    }
}

/// One over its mass, and over its inertia in the scene's axes.
fn inverse_mass(state: &PhysicsDirectBodyState3D) -> (f64, DMat3) {
    let per_kg_m2 = state.get_inverse_inertia_tensor().into_core();
    (state.get_inverse_mass().into(), per_kg_m2)
}

/// Nothing unless it is free to move and to turn.
#[inline]
pub fn dynamic_body(collider: &Collider) -> Option<DynamicBody> {
    let state = (collider.motion == ColliderMotion::Free).then(|| state(collider.rid))??;
    let (per_kg, per_kg_m2) = inverse_mass(&state);
    Some(DynamicBody {
        mass_kg: per_kg.recip(),
        inertia_kg_m2: per_kg_m2.try_inverse()?,
        speed_m_s: state.get_linear_velocity().length().into(),
    })
}

pub fn obstacle(body: Rid) -> Option<Obstacle> {
    let motion = motion(PhysicsServer3D::singleton().body_get_mode(body));
    let (mut per_kg, mut velocity_m_s) = (0.0, DVec3::ZERO);
    if motion != ColliderMotion::Still {
        let state = state(body)?;
        per_kg = state.get_inverse_mass().into();
        velocity_m_s = state.get_linear_velocity().into_core();
    }
    Some(Obstacle {
        motion,
        per_kg,
        velocity_m_s,
    })
}

pub fn read(body: Rid) -> Option<BodyReading> {
    let (server, state) = (PhysicsServer3D::singleton(), state(body)?);
    let (mode, offset_m) = (server.body_get_mode(body), state.get_center_of_mass());
    let pose = convert::unscaled(state.get_transform())?;
    let material = |name: BodyParameter| {
        let value = server.body_get_param(body, name).try_to::<f64>().ok();
        value.filter(|value| value.is_finite()).unwrap_or_default()
    };
    Some(BodyReading {
        body: CrashBody {
            pose,
            centre_m: pose.translation + offset_m.into_core(),
            velocity: Spatial {
                // Only this has the speed of a conveyor in both engines.
                linear: state.get_velocity_at_local_position(offset_m).into_core(),
                angular: state.get_angular_velocity().into_core(),
            },
            mobility: (motion(mode) == ColliderMotion::Free).then(|| inverse_mass(&state)),
            ..CrashBody::default()
        },
        motion: motion(mode),
        can_turn: mode != BodyMode::RIGID_LINEAR,
        layer: server.body_get_collision_layer(body),
        mask: server.body_get_collision_mask(body),
        friction: material(BodyParameter::FRICTION),
        bounce: material(BodyParameter::BOUNCE),
    })
}

/// What one wheel stands on.
#[derive(Clone, Copy)]
pub struct WheelSupport {
    pub collider: Collider,
    pub label: SurfaceLabel,
    /// The share of the wheel's force that a free body gets back.
    reaction_share: f64,
    body_origin_m: DVec3,
}

impl WheelSupport {
    /// Also gives `ground` the collider's surface and motion. `carried_kg` is the mass on the wheel,
    /// and `sharing` the number of wheels on this collider.
    pub fn new(
        (collider, label): (Collider, SurfaceLabel),
        ground: &mut WheelGround,
        carried_kg: f64,
        sharing: impl FnOnce() -> usize,
    ) -> Self {
        let mut support = Self {
            collider,
            label,
            reaction_share: 0.0,
            body_origin_m: DVec3::ZERO,
        };
        ground.surface = label.surface;
        let is_moving = collider.motion != ColliderMotion::Still && support.is_alive();
        let Some(state) = is_moving.then(|| state(collider.rid)).flatten() else {
            return support;
        };
        support.body_origin_m = state.get_transform().origin.into_core();
        let offset_m = ground.point_m - support.body_origin_m;
        let velocity_m_s = state.get_velocity_at_local_position(offset_m.into_godot());
        ground.velocity_m_s = velocity_m_s.into_core();
        if collider.motion == ColliderMotion::Free {
            let lever_m = (offset_m - state.get_center_of_mass().into_core()).cross(ground.normal);
            let (per_kg, per_kg_m2) = inverse_mass(&state);
            let per_kg = (per_kg + lever_m.dot(per_kg_m2 * lever_m)) * sharing() as f64;
            support.reaction_share = ground.give_way(per_kg, carried_kg);
        }
        support
    }

    fn is_alive(&self) -> bool {
        self.collider.id.is_none_or(InstanceId::lookup_validity)
    }

    /// Gives a free body `sign` times the opposite of the force that it puts on a wheel.
    #[inline]
    pub fn push_back(&self, vehicle: &Vehicle, index: usize, sign: f64) {
        if self.reaction_share > 0.0 && self.is_alive() {
            let wheel = vehicle.wheel(index);
            let force_n = wheel.force_n() * (-sign * self.reaction_share);
            PhysicsServer3D::singleton()
                .body_apply_force_ex(self.collider.rid, force_n.into_godot())
                .position((wheel.contact_point_m - self.body_origin_m).into_godot())
                .done();
        }
    }
}
