//! The chase camera's node.

use backroads_vehicle::{ChaseCamera, ChaseTarget, ChaseTick};
use glam::{DAffine3, DVec3};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Camera3D, Engine, MeshInstance3D, PhysicsServer3D, RigidBody3D};

use super::level_rays::LevelRays;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::prelude::*;
use crate::world;

class! {
    /// A chase camera. It swings in behind a vehicle, looks into drifts, widens with speed and stays
    /// out of the ground. Its up is against the vehicle's gravity.
    ///
    /// Make it a child of the vehicle, or put it anywhere and assign [member vehicle]. It is smooth
    /// with and without physics interpolation, and cuts to the new place after a teleport.
    pub struct RaycastVehicleCamera: Camera3D {
        link: NodeLink,
        chase: ChaseCamera,
    }
    properties() {
        /// What it follows: any rigid body that faces -Z. Empty follows its parent.
        #[export]
        vehicle: Option<Gd<RigidBody3D>> => link, then snap;
        /// How far behind the vehicle's origin it sits, in metres. Nearer feels faster.
        #[export_group(name = "Framing")]
        #[export(range = (1.0, 20.0, 0.1, or_greater, suffix = "m"))]
        distance: f64 => chase.settings.distance_m, in 0.1..=1000.0;
        /// How far above the vehicle's origin it sits, in metres.
        #[export(range = (0.0, 10.0, 0.1, or_greater, suffix = "m"))]
        height: f64 => chase.settings.height_m, in -1000.0..=1000.0;
        /// The height of the point that it looks at, over the vehicle's origin, in metres. Raise it to
        /// see more of the road ahead. Keep it above the ground.
        #[export(range = (0.0, 5.0, 0.1, or_greater, suffix = "m"))]
        look_height: f64 => chase.settings.look_height_m, in -1000.0..=1000.0;
        /// Scales [member distance] and the heights with the height of the vehicle's meshes, so that
        /// it sees over a truck as over a sports car. It measures them at each cut.
        #[export]
        fit_to_vehicle: bool => chase.settings.fits_vehicle;
        /// How long it takes to swing in behind, in seconds. More shows the vehicle's flank in turns; 0
        /// is rigid.
        #[export_group(name = "Motion")]
        #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
        turn_lag: f64 => chase.settings.turn_lag_s, in 0.0..=60.0;
        /// 0 looks where the vehicle points, and 1 where it goes. Raise it to show off drifts.
        #[export(range = (0.0, 1.0, 0.01))]
        travel_share: f64 => chase.settings.travel_share, in 0.0..=1.0;
        /// The field of view at a standstill, in degrees. The camera writes [member Camera3D.fov]
        /// itself.
        #[export(range = (20.0, 120.0, 0.1, suffix = "°"))]
        rest_fov: f64 => chase.settings.rest_fov_degrees, in 1.0..=179.0;
        /// The field of view at [member full_speed], in degrees. Equal to [member rest_fov], the view
        /// never widens.
        #[export(range = (20.0, 120.0, 0.1, suffix = "°"))]
        speed_fov: f64 => chase.settings.speed_fov_degrees, in 1.0..=179.0;
        /// The speed at which the view is widest, in m/s. Set it near the top speed.
        #[export(range = (1.0, 100.0, 0.1, or_greater, suffix = "m/s"))]
        full_speed: f64 => chase.settings.full_speed_m_s, in 0.1..=10_000.0;
        /// The physics layers that it stays out of. It ignores rigid bodies.
        #[export_group(name = "Collision")]
        #[export(flags_3d_physics)]
        collision_mask: i64 = 1;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
}

impl Lifecycle for RaycastVehicleCamera {
    const SCHEDULE: Schedule = schedule::CAMERA;

    fn warnings(&self) -> Vec<String> {
        let target = self.link.or_parent_of::<RigidBody3D>(&self.base());
        let text = "There is nothing to follow. Assign `vehicle`, or make this a vehicle's child.";
        Vec::from_iter(target.is_none().then(|| text.into()))
    }

    fn on_enter(&mut self) {
        self.snap();
        let mut node = self.base_mut();
        // It blends between ticks itself, about the vehicle and not about a place in the scene.
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        node.set_as_top_level(true);
    }

    fn on_tick(&mut self) {
        let Some(vehicle) = self.target() else {
            return self.snap();
        };
        let tick = ChaseTick {
            spin_rad_s: vehicle.get_angular_velocity().length().into(),
            up: up_for(&vehicle),
            dt_s: self.base().get_physics_process_delta_time(),
        };
        let mut rays = LevelRays::around(&vehicle, self.collision_mask as u32);
        let hit_m = |from_m, direction, reach_m| rays.as_mut()?.hit_m(from_m, direction, reach_m);
        (self.chase).follow(&observe(&vehicle), tick, || roof_m(&vehicle), hit_m);
    }

    fn on_frame(&mut self) {
        let Some(vehicle) = self.target() else {
            return;
        };
        // Without interpolation the vehicle is drawn in steps, and the camera must step with it.
        let share = match vehicle.is_physics_interpolated_and_enabled() {
            true => Engine::singleton().get_physics_interpolation_fraction(),
            false => 1.0,
        };
        let view = (self.chase).view(&observe(&vehicle), share, || roof_m(&vehicle));
        let eye_m = vehicle.get_global_position().into_core() + view.offset_m;
        let pose = DAffine3::from_rotation_translation(view.rotation, eye_m);
        let mut camera = self.base_mut();
        camera.set_global_transform(pose.into_godot());
        camera.set_fov(view.fov_degrees as f32);
    }
}

#[godot_api(secondary)]
impl RaycastVehicleCamera {
    /// Cuts to the resting place behind the vehicle. A teleport of over 2 m does so by itself.
    #[func]
    fn snap(&mut self) {
        self.chase.snap();
    }
}

impl RaycastVehicleCamera {
    fn target(&self) -> Option<Gd<RigidBody3D>> {
        let vehicle = self.link.or_parent_of::<RigidBody3D>(&self.base())?;
        (vehicle.is_inside_tree() && vehicle.get_global_transform().is_finite()).then_some(vehicle)
    }
}

/// Against the gravity that the body feels, or with none, against a constant force that presses it
/// onto its wheels. Only a physics tick may ask.
fn up_for(vehicle: &Gd<RigidBody3D>) -> Option<DVec3> {
    let state = PhysicsServer3D::singleton().body_get_direct_state(vehicle.get_rid())?;
    let against = |pull: Vector3| (-pull.into_core()).try_normalize();
    against(state.get_total_gravity()).or_else(|| {
        let roof = vehicle.get_global_basis().col_b().into_core();
        against(vehicle.get_constant_force()).filter(|up| up.dot(roof) > 0.5)
    })
}

fn observe(vehicle: &Gd<RigidBody3D>) -> ChaseTarget {
    let pose = vehicle.get_global_transform().into_core();
    ChaseTarget {
        position_m: world::origin_m(vehicle) + pose.translation,
        forward: -pose.z_axis.normalize_or(DVec3::Z),
        velocity_m_s: vehicle.get_linear_velocity().into_core(),
    }
}

fn roof_m(vehicle: &Node3D) -> f64 {
    top_m(vehicle, Transform3D::IDENTITY).into()
}

/// The top of the meshes under `node`, whose place in the vehicle is `pose`.
fn top_m(node: &Node3D, pose: Transform3D) -> f32 {
    let top_of = |child: Gd<Node3D>| {
        let pose = pose * child.get_transform();
        let mesh = child.clone().try_cast::<MeshInstance3D>();
        let own_m = mesh.map_or(0.0, |mesh| (pose * mesh.get_aabb()).end().y);
        own_m.max(top_m(&child, pose))
    };
    (node.get_children().iter_shared())
        .filter_map(|child| child.try_cast::<Node3D>().ok())
        .filter(|child| child.is_visible() && !child.is_set_as_top_level())
        .map(top_of)
        .fold(0.0, f32::max)
}
