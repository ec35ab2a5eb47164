//! A vehicle's own rigid body. What is set through the server leaves the node's properties the user's.

use backroads_base::{ColliderMotion, Spatial};
use backroads_crash::ShapePrimitive;
use backroads_vehicle::{ChassisState, Impact, MassProperties, RebuildOutcome, Vehicle};
use backroads_vehicle_crash::{HullShapes, ReportedContact};
use glam::{DAffine3, DVec3};
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::rigid_body_3d::{DampMode, FreezeMode};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConvexPolygonShape3D, CylinderShape3D, PhysicsBody3D,
    PhysicsDirectBodyState3D, PhysicsServer3D, PhysicsTestMotionParameters3D, ProjectSettings,
    RigidBody3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;

use super::{RaycastVehicle, is_placeable, server_body};
use crate::compat::ptrcall::Ptrcall;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::shapes;
use crate::surface::Collider;

pub const DEFAULT_MASS_KG: f32 = 1200.0;
/// Enough for a hull that lies on the ground to feel something else too.
const REPORTED_CONTACTS: i32 = 8;
/// The room that a hull must have round it to be put somewhere.
const ROOM_M: f32 = 0.04;

pub struct ChassisBody {
    pub node: Gd<RigidBody3D>,
    pub rid: Rid,
    /// It costs more to look up than to use.
    pub state: Option<Gd<PhysicsDirectBodyState3D>>,
    /// The shape owner of the box that stands in for a missing collision shape.
    stand_in_hull: Option<u32>,
}

impl ChassisBody {
    pub fn new(mut node: Gd<RigidBody3D>) -> Self {
        node.set_mass(DEFAULT_MASS_KG);
        // Godot's default damping is nine times a car's air drag.
        node.set_linear_damp_mode(DampMode::REPLACE);
        node.set_angular_damp_mode(DampMode::REPLACE);
        Self {
            rid: node.get_rid(),
            node,
            state: None,
            stand_in_hull: None,
        }
    }

    /// The global transform, or the local one outside the tree.
    pub fn pose(&self) -> Transform3D {
        if self.node.is_inside_tree() {
            self.node.get_global_transform()
        } else {
            self.node.get_transform()
        }
    }

    /// Returns whether the body is in a physics space.
    pub fn find_state(&mut self) -> bool {
        if self.state.is_none() {
            self.state = server_body::state(self.rid);
        }
        self.state.is_some()
    }

    /// The project's gravity, scaled for this body.
    pub fn default_gravity_m_s2(&self) -> DVec3 {
        let setting = |name: &str| ProjectSettings::singleton().get_setting(name);
        let size: Result<f64, _> = setting("physics/3d/default_gravity").try_to_relaxed();
        let direction = setting("physics/3d/default_gravity_vector").try_to();
        let scale = f64::from(self.node.get_gravity_scale());
        direction.unwrap_or(Vector3::DOWN).into_core() * size.unwrap_or(9.8) * scale
    }

    /// The chassis as the server has it, the node's pose, and whether the hull has contacts.
    pub fn read_for_tick(&self, has_ticked: bool) -> Option<(ChassisState, DAffine3, bool)> {
        let (state, node) = (Ptrcall::new(self.state.as_ref()?), Ptrcall::new(&self.node));
        let pose = node.get_global_transform().into_core();
        let velocity = Spatial {
            linear: state.get_linear_velocity().into_core(),
            angular: state.get_angular_velocity().into_core(),
        };
        let mut chassis = ChassisState::new(pose, velocity, node.is_freeze_enabled());
        // Godot Physics has not worked out a body's gravity before its first step.
        chassis.gravity_m_s2 = if has_ticked {
            state.get_total_gravity().into_core()
        } else {
            self.default_gravity_m_s2().as_vec3().as_dvec3()
        };
        Some((chassis, pose, state.get_contact_count() > 0))
    }

    pub fn apply(&self, push: Spatial) {
        if let Some(state) = self.state.as_ref().map(Ptrcall::new) {
            state.apply_central_force(push.linear.into_godot());
            state.apply_torque(push.angular.into_godot());
        }
    }

    /// Jolt saves up the gravity of ticks of no length, and gives it all in the next.
    pub fn cancel_weight(&self, mass_kg: f32) {
        if let Some(state) = self.state.as_ref().map(Ptrcall::new) {
            state.apply_central_force(-(state.get_total_gravity() * mass_kg));
        }
    }

    /// Takes back what wedged debris has done in the last step, and returns the velocity to go on
    /// with. `stepped` is the step's own result, without the impulses that scripts have given since.
    pub fn crush_debris(
        &mut self,
        vehicle: &Vehicle,
        stepped: &ChassisState,
        velocity: Spatial,
    ) -> Option<Spatial> {
        let state = self.state.as_mut()?;
        let touched = (0..state.get_contact_count()).map(|index| {
            // A script may have freed it since.
            let object = server_body::object(state.get_contact_collider_id(index))?;
            let collider = Collider::find(state.get_contact_collider(index), || Some(object));
            server_body::dynamic_body(&collider)
        });
        let crushed = vehicle.crush_debris(stepped.velocity, stepped.up(), touched)?;
        let velocity = velocity + (crushed - stepped.velocity);
        state.set_linear_velocity(velocity.linear.into_godot());
        state.set_angular_velocity(velocity.angular.into_godot());
        Some(velocity)
    }

    /// The contacts of Godot's last step.
    pub fn contacts(&self) -> Vec<ReportedContact> {
        let Some(state) = &self.state else {
            return Vec::new();
        };
        let mask = self.node.get_collision_mask();
        let read = |index: i32| {
            let id = state.get_contact_collider_id(index);
            let node = server_body::object::<PhysicsBody3D>(id);
            let other = (node.as_ref()).and_then(|node| server_body::obstacle(node.get_rid()));
            let is_free = other.is_some_and(|other| other.motion == ColliderMotion::Free);
            // Godot also reports a body that has this one in its mask, though nothing moves.
            if !is_free && (node.as_ref()).is_some_and(|it| it.get_collision_layer() & mask == 0) {
                return None;
            }
            let normal = state.get_contact_local_normal(index).into_core();
            let others_m_s = state.get_contact_collider_velocity_at_position(index);
            let closing_m_s = others_m_s - state.get_contact_local_velocity_at_position(index);
            Some(ReportedContact {
                impact: Impact {
                    speed_m_s: closing_m_s.into_core().dot(normal),
                    point_m: state.get_contact_collider_position(index).into_core(),
                    normal,
                    other: id,
                },
                others_m_s: others_m_s.into_core(),
                other,
                is_with_vehicle: node.is_some_and(|it| it.try_cast::<RaycastVehicle>().is_ok()),
            })
        };
        (0..state.get_contact_count()).filter_map(read).collect()
    }

    /// A puppet that reported contacts would be tested against all the scenery that it passes.
    pub fn ask_for_contacts(&self, is_puppet: bool) {
        let count = match self.node.get_max_contacts_reported() {
            ..=0 if is_puppet => 0,
            ..=0 => REPORTED_CONTACTS,
            count => count,
        };
        let mut server = PhysicsServer3D::singleton();
        if server.body_get_max_contacts_reported(self.rid) != count {
            server.body_set_max_contacts_reported(self.rid, count);
        }
    }

    pub fn shapes(&self) -> HullShapes {
        let mut hull = HullShapes::default();
        for (shape, pose) in shapes::enabled(&self.node).filter(|it| is_placeable(it.1)) {
            if let Some(primitive) = primitive(shape.clone()) {
                hull.add(shape.get_rid().to_u64(), primitive, pose.into_core());
            }
        }
        hull
    }

    /// Those of its own boxes and convex hulls, since only theirs are at hand.
    pub fn shape_corners_m(&self) -> Vec<DVec3> {
        let is_own = |shape: &Gd<Shape3D>| {
            let stand_in = |owner| self.node.shape_owner_get_shape(owner, 0);
            self.stand_in_hull.and_then(stand_in).as_ref() != Some(shape)
        };
        let corners_m = |(shape, pose): (Gd<Shape3D>, Transform3D)| {
            let corners_m = primitive(shape)
                .map(ShapePrimitive::corners_m)
                .unwrap_or_default();
            (corners_m.into_iter()).map(move |at_m| pose.into_core().transform_point3(at_m))
        };
        let own = shapes::enabled(&self.node).filter(|(shape, _)| is_own(shape));
        own.flat_map(corners_m).collect()
    }

    /// Whether its hull would be clear of everything at `pose`.
    pub fn has_room_at(&self, pose: DAffine3) -> bool {
        let mut server = PhysicsServer3D::singleton();
        let mut motion = PhysicsTestMotionParameters3D::new_gd();
        motion.set_from(pose.into_godot());
        motion.set_margin(ROOM_M);
        motion.set_recovery_as_collision_enabled(true);
        !(server.body_get_space(self.rid).is_valid() && server.body_test_motion(self.rid, &motion))
    }

    /// Gives the body a rebuilt vehicle's mass, and a box for a hull if it has no shape.
    pub fn fit(&mut self, mass: &MassProperties, rebuilt: &RebuildOutcome) {
        let (node, hull) = (&mut self.node, &mut self.stand_in_hull);
        let has_own_shape = node.get_shape_owners().len() > usize::from(hull.is_some());
        if let Some(owner) = hull.take_if(|_| has_own_shape || rebuilt.is_refitted) {
            node.remove_shape_owner(owner);
        }
        if hull.is_none() && !has_own_shape {
            let (centre_m, size_m) = rebuilt.footprint.hull_m();
            let mut shape = BoxShape3D::new_gd();
            shape.set_size(size_m.into_godot());
            let owner = node.clone().create_shape_owner(&*node);
            node.shape_owner_set_transform(
                owner,
                DAffine3::from_translation(centre_m).into_godot(),
            );
            node.shape_owner_add_shape(owner, &shape);
            *hull = Some(owner);
        }
        for (name, value) in [
            (BodyParameter::INERTIA, mass.inertia_kg_m2),
            (BodyParameter::CENTER_OF_MASS, mass.centre_m),
        ] {
            let value = value.into_godot().to_variant();
            PhysicsServer3D::singleton().body_set_param(self.rid, name, &value);
        }
        // Godot would stop a car that is rolling slowly, so the vehicle decides when to sleep.
        self.set_on_server(BodyState::CAN_SLEEP, false);
        self.state = None;
    }

    pub fn fall_asleep(&mut self) {
        self.node.set_linear_velocity(Vector3::ZERO);
        self.node.set_angular_velocity(Vector3::ZERO);
        self.set_on_server(BodyState::CAN_SLEEP, true);
        self.node.set_sleeping(true);
    }

    pub fn wake(&self) {
        self.set_on_server(BodyState::CAN_SLEEP, false);
        self.set_on_server(BodyState::SLEEPING, false);
    }

    /// The body arrives at `pose` with no speed.
    pub fn make_kinematic(&self, pose: Transform3D) {
        let mut server = PhysicsServer3D::singleton();
        server.body_set_mode(self.rid, BodyMode::STATIC);
        self.set_on_server(BodyState::TRANSFORM, pose);
        // Godot Physics would add these to the speed of each move.
        self.set_on_server(BodyState::LINEAR_VELOCITY, Vector3::ZERO);
        self.set_on_server(BodyState::ANGULAR_VELOCITY, Vector3::ZERO);
        server.body_set_mode(self.rid, BodyMode::KINEMATIC);
        // It also takes the first move after that for a teleport.
        self.set_on_server(BodyState::TRANSFORM, pose);
    }

    pub fn set_on_server(&self, name: BodyState, value: impl ToGodot) {
        PhysicsServer3D::singleton().body_set_state(self.rid, name, &value.to_variant());
    }
}

/// Whether `body` is frozen in place. Godot still reports the velocity that it had before.
pub fn is_pinned(body: &RigidBody3D) -> bool {
    body.is_freeze_enabled() && body.get_freeze_mode() == FreezeMode::STATIC
}

/// Nothing unless it is solid and convex.
fn primitive(shape: Gd<Shape3D>) -> Option<ShapePrimitive> {
    Some(match_class! { shape,
        shape @ BoxShape3D => ShapePrimitive::Cuboid { size_m: shape.get_size().into_core() },
        shape @ ConvexPolygonShape3D => {
            let points = shape.get_points();
            ShapePrimitive::Points(points.as_slice().iter().map(|it| it.into_core()).collect())
        },
        shape @ SphereShape3D => ShapePrimitive::Sphere { radius_m: shape.get_radius().into() },
        shape @ CapsuleShape3D => ShapePrimitive::Capsule {
            radius_m: shape.get_radius().into(),
            half_axis_m: (shape.get_height() / 2.0 - shape.get_radius()).into(),
        },
        shape @ CylinderShape3D => ShapePrimitive::Cylinder {
            radius_m: shape.get_radius().into(),
            height_m: shape.get_height().into(),
        },
        _ => return None,
    })
}
