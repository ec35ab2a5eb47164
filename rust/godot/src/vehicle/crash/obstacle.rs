//! A body in the physics server, as a crash sees it.

use backroads_base::Spatial;
use backroads_crash::{CrashBody, safe_speed_m_s};
use backroads_vehicle::LIGHT_BODY_SHARE;
use glam::DVec3;
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, ShapeType};
use godot::classes::{PhysicsDirectBodyState3D, PhysicsServer3D, SoftBody3D};
use godot::prelude::*;

use crate::convert::IntoCore;
use crate::vehicle::RaycastVehicle;

#[derive(Clone)]
pub struct Obstacle {
    pub rid: Rid,
    pub id: Option<InstanceId>,
    pub mode: BodyMode,
    pub state: Gd<PhysicsDirectBodyState3D>,
}

impl Obstacle {
    pub fn new(rid: Rid, id: Option<InstanceId>) -> Option<Self> {
        let mut server = PhysicsServer3D::singleton();
        Some(Self {
            rid,
            id,
            mode: server.body_get_mode(rid),
            state: server.body_get_direct_state(rid)?,
        })
    }

    /// What a query has found. Nothing for a soft body, or for a vehicle: the fleet has those.
    pub fn found(result: &VarDictionary) -> Result<Self, Rid> {
        let rid = (result.get("rid")).map_or(Rid::Invalid, |rid| rid.to());
        let id = (result.get("collider_id")).and_then(|id| InstanceId::try_from_i64(id.to()));
        let is_left_out = id.is_some_and(|id| {
            Gd::<RaycastVehicle>::try_from_instance_id(id).is_ok()
                || Gd::<SoftBody3D>::try_from_instance_id(id).is_ok()
        });
        (!is_left_out)
            .then(|| Self::new(rid, id))
            .flatten()
            .ok_or(rid)
    }

    pub fn is_free(&self) -> bool {
        is_free(self.mode)
    }

    /// Whether a vehicle of this mass and velocity must be stopped by it. One that travels with
    /// the vehicle, such as a ferry or a load, need not.
    pub fn matters_to(&self, mass_kg: f64, velocity_m_s: DVec3, dt_s: f64) -> bool {
        if self.mode == BodyMode::STATIC {
            return true;
        }
        let per_kg = f64::from(self.state.get_inverse_mass());
        let own_m_s = self.state.get_linear_velocity().into_core();
        let is_light = self.is_free() && per_kg * mass_kg * LIGHT_BODY_SHARE > 1.0;
        !is_light && own_m_s.distance(velocity_m_s) > safe_speed_m_s(dt_s).min(own_m_s.length())
    }

    /// As the server has it.
    pub fn body(&self) -> Option<CrashBody> {
        let state = &self.state;
        let pose = crate::convert::unscaled(state.get_transform())?;
        let offset_m = state.get_center_of_mass();
        let body = CrashBody {
            pose,
            centre_m: pose.translation + offset_m.into_core(),
            velocity: Spatial {
                // Only this has the speed of a conveyor in both engines.
                linear: state.get_velocity_at_local_position(offset_m).into_core(),
                angular: state.get_angular_velocity().into_core(),
            },
            mobility: self.is_free().then(|| {
                let per_kg_m2 = state.get_inverse_inertia_tensor().into_core();
                (state.get_inverse_mass().into(), per_kg_m2)
            }),
            ..CrashBody::default()
        };
        let is_sound = |(per_kg, per_kg_m2): (f64, glam::DMat3)| (per_kg_m2 * per_kg).is_finite();
        let speed_m_s = body.velocity.fastest_m_s(1.0);
        (body.centre_m.is_finite() && speed_m_s.is_finite() && body.mobility.is_none_or(is_sound))
            .then_some(body)
    }

    /// Its friction and its bounce. Each is negative if it is rough, or absorbent.
    pub fn material(&self) -> [f64; 2] {
        [BodyParameter::FRICTION, BodyParameter::BOUNCE].map(|name| {
            let value = PhysicsServer3D::singleton().body_get_param(self.rid, name);
            let value = value.try_to::<f64>().ok();
            value.filter(|value| value.is_finite()).unwrap_or_default()
        })
    }

    pub fn is_mesh(&self, shape: i32) -> bool {
        let server = PhysicsServer3D::singleton();
        server.shape_get_type(server.body_get_shape(self.rid, shape)) == ShapeType::CONCAVE_POLYGON
    }
}

/// Whether impulses move a body in this mode.
pub fn is_free(mode: BodyMode) -> bool {
    ![BodyMode::STATIC, BodyMode::KINEMATIC].contains(&mode)
}
