use backroads_base::WorldPosition;
use glam::{DMat3, DQuat, DVec3};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Camera3D, Engine, PhysicsServer3D, RigidBody3D};

use super::chase::{Chase, Motion, Shot, catch_up};
use super::framing;
use super::horizon::Horizon;
use super::obstacles::Obstacles;
use crate::compat::copied_links;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::node_link::NodeLink;
use crate::support::prelude::*;
use crate::world;

/// A vehicle further than this from where its velocity leads has been teleported.
const TELEPORT_M: f64 = 2.0;
/// So has one that turns by more than this beyond its spin.
const TELEPORT_RAD: f64 = 0.5;
/// The camera ducks in front of an obstacle at once, and backs out again over this time.
const RELEASE_LAG_S: f64 = 0.4;

/// The chase as of the last physics tick.
#[derive(Clone, Copy)]
struct Tracking {
    chase: Chase,
    position_m: WorldPosition,
    forward: DVec3,
    speed_m_s: f64,
    /// The vehicle's travel in that tick.
    step_m: DVec3,
    boom_share: f64,
    vehicle_scale: f64,
    /// Of the tick before, and of that tick.
    shots: [Shot; 2],
}

class! {
    /// A chase camera. It swings in behind a vehicle, looks into drifts, widens with speed and stays
    /// out of the ground. Its up is against the vehicle's gravity.
    ///
    /// Make it a child of the vehicle, or put it anywhere and assign [member vehicle]. It is smooth
    /// with and without physics interpolation, and cuts to the new place after a teleport.
    pub struct RaycastVehicleCamera: Camera3D {
        link: NodeLink,
        tracking: Option<Tracking>,
        horizon: Horizon,
    }
    properties() {
        /// What it follows: any rigid body that faces -Z. Empty follows its parent.
        #[export]
        vehicle: Option<Gd<RigidBody3D>> => link, then snap;
        /// How far behind the vehicle's origin it sits, in metres. Nearer feels faster.
        #[export_group(name = "Framing")]
        #[export(range = (1.0, 20.0, 0.1, or_greater, suffix = "m"))]
        distance: f64 = 5.6, in 0.1..=1000.0;
        /// How far above the vehicle's origin it sits, in metres.
        #[export(range = (0.0, 10.0, 0.1, or_greater, suffix = "m"))]
        height: f64 = 1.9, in -1000.0..=1000.0;
        /// The height of the point that it looks at, over the vehicle's origin, in metres. Raise it to
        /// see more of the road ahead. Keep it above the ground.
        #[export(range = (0.0, 5.0, 0.1, or_greater, suffix = "m"))]
        look_height: f64 = 1.0, in -1000.0..=1000.0;
        /// Scales [member distance] and the heights with the height of the vehicle's meshes, so that
        /// it sees over a truck as over a sports car. It measures them at each cut.
        #[export]
        fit_to_vehicle: bool = true;
        /// How long it takes to swing in behind, in seconds. More shows the vehicle's flank in turns; 0
        /// is rigid.
        #[export_group(name = "Motion")]
        #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
        turn_lag: f64 = 0.22, in 0.0..=60.0;
        /// 0 looks where the vehicle points, and 1 where it goes. Raise it to show off drifts.
        #[export(range = (0.0, 1.0, 0.01))]
        travel_share: f64 = 0.55, in 0.0..=1.0;
        /// The field of view at a standstill, in degrees. The camera writes [member Camera3D.fov]
        /// itself.
        #[export(range = (20.0, 120.0, 0.1, suffix = "°"))]
        rest_fov: f64 = 58.0, in 1.0..=179.0;
        /// The field of view at [member full_speed], in degrees. Equal to [member rest_fov], the view
        /// never widens.
        #[export(range = (20.0, 120.0, 0.1, suffix = "°"))]
        speed_fov: f64 = 76.0, in 1.0..=179.0;
        /// The speed at which the view is widest, in m/s. Set it near the top speed.
        #[export(range = (1.0, 100.0, 0.1, or_greater, suffix = "m/s"))]
        full_speed: f64 = 55.0, in 0.1..=10_000.0;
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
        self.tick();
    }

    fn on_frame(&mut self) {
        self.place();
    }
}

#[godot_api(secondary)]
impl RaycastVehicleCamera {
    /// Cuts to the resting place behind the vehicle. A teleport of over 2 m does so by itself.
    #[func]
    fn snap(&mut self) {
        self.tracking = None;
    }
}

impl RaycastVehicleCamera {
    fn target(&self) -> Option<Gd<RigidBody3D>> {
        let vehicle = self.link.or_parent_of::<RigidBody3D>(&self.base())?;
        (vehicle.is_inside_tree() && vehicle.get_global_transform().is_finite()).then_some(vehicle)
    }

    fn tick(&mut self) {
        let Some(vehicle) = self.target() else {
            return self.snap();
        };
        let dt_s = self.base().get_physics_process_delta_time();
        let (position_m, motion) = observe(&vehicle);
        let spin_rad_s = f64::from(vehicle.get_angular_velocity().length());
        let before = self.tracking.filter(|before| {
            let reach_m = before.speed_m_s.max(motion.velocity_m_s.length()) * dt_s;
            !before.has_lost(position_m, &motion, reach_m, spin_rad_s * dt_s)
        });
        if before.is_none() {
            self.horizon = self.horizon.after_cut();
        }
        let has_cut = self.horizon.follow(up_for(&vehicle), motion.forward, dt_s);
        let before = before.filter(|_| !has_cut);
        let mut tracking = self.settled(&vehicle, before.map(|before| before.vehicle_scale));
        if let Some(before) = before {
            tracking.chase = before.chase;
            let (chase, motion) = (&mut tracking.chase, motion.seen_from(self.horizon.rotation));
            chase.follow(&motion, self.travel_share, self.turn_lag, dt_s);
            tracking.step_m = position_m - before.position_m;
            tracking.boom_share = before.boom_share.lerp(1.0, catch_up(RELEASE_LAG_S, dt_s));
        }
        let mut shot = self.shot(&tracking.chase, tracking.vehicle_scale);
        if let Some(mut obstacles) = Obstacles::around(&vehicle, self.collision_mask as u32) {
            let base_m = vehicle.get_global_position().into_core();
            let boom_m = shot.eye_m - shot.focus_m;
            let free_share = obstacles.free_share(base_m + shot.focus_m, boom_m);
            tracking.boom_share = tracking.boom_share.min(free_share);
            shot.eye_m = shot.focus_m + boom_m * tracking.boom_share;
            let up = self.horizon.up();
            shot.eye_m += up * obstacles.lift_m(base_m + shot.eye_m, up);
        }
        tracking.shots = [before.map_or(shot, |before| before.shots[1]), shot];
        self.tracking = Some(tracking);
    }

    fn settled(&self, vehicle: &Gd<RigidBody3D>, known_scale: Option<f64>) -> Tracking {
        let vehicle_scale = known_scale.unwrap_or_else(|| framing::scale_for(vehicle));
        let (position_m, motion) = observe(vehicle);
        let chase = Chase::settled(&motion.seen_from(self.horizon.rotation), self.travel_share);
        Tracking {
            chase,
            position_m,
            forward: motion.forward,
            speed_m_s: motion.velocity_m_s.length(),
            step_m: DVec3::ZERO,
            boom_share: 1.0,
            vehicle_scale,
            shots: [self.shot(&chase, vehicle_scale); 2],
        }
    }

    fn shot(&self, chase: &Chase, vehicle_scale: f64) -> Shot {
        let scale = if self.fit_to_vehicle {
            vehicle_scale
        } else {
            1.0
        };
        let focus_m = DVec3::Y * (self.look_height * scale + chase.bounce_m);
        let boom_m = DVec3::new(0.0, self.height - self.look_height, self.distance) * scale;
        Shot {
            eye_m: self.horizon.rotation * (focus_m + chase.rotation() * boom_m),
            focus_m: self.horizon.rotation * focus_m,
            horizon: self.horizon.rotation,
            speed_share: chase.speed_share(self.full_speed),
        }
    }

    fn place(&mut self) {
        let Some(vehicle) = self.target() else {
            return;
        };
        let (position_m, motion) = observe(&vehicle);
        let tracking = self.tracking;
        let tracking =
            tracking.filter(|tracking| !tracking.has_lost(position_m, &motion, 0.0, 0.0));
        let tracking = tracking.unwrap_or_else(|| self.settled(&vehicle, None));
        // Without interpolation the vehicle is drawn in steps, and the camera must step with it.
        let share = if vehicle.is_physics_interpolated_and_enabled() {
            Engine::singleton().get_physics_interpolation_fraction()
        } else {
            1.0
        };
        let shot = tracking.shots[0].lerp(&tracking.shots[1], share);
        let drawn_m = vehicle.get_global_position().into_core() - tracking.step_m * (1.0 - share);
        let back = (shot.horizon.inverse() * (shot.eye_m - shot.focus_m)).normalize_or(DVec3::Z);
        let level = shot.horizon * DQuat::from_rotation_y(back.x.atan2(back.z));
        let rotation = level * DQuat::from_rotation_x(-back.y.atan2(back.x.hypot(back.z)));
        let basis = DMat3::from_quat(rotation).into_godot();
        let fov_degrees = self.rest_fov.lerp(self.speed_fov, shot.speed_share);
        let mut camera = self.base_mut();
        camera.set_global_transform(Transform3D::new(basis, (drawn_m + shot.eye_m).into_godot()));
        camera.set_fov(fov_degrees as f32);
    }
}

impl Tracking {
    /// Whether the vehicle has moved or turned by more than its own motion explains.
    fn has_lost(
        &self,
        position_m: WorldPosition,
        motion: &Motion,
        reach_m: f64,
        turn_rad: f64,
    ) -> bool {
        position_m.distance(self.position_m) > reach_m + TELEPORT_M
            || motion.forward.angle_between(self.forward) > turn_rad + TELEPORT_RAD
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

fn observe(vehicle: &Gd<RigidBody3D>) -> (WorldPosition, Motion) {
    let pose = vehicle.get_global_transform().into_core();
    let motion = Motion {
        forward: -pose.z_axis.normalize_or(DVec3::Z),
        velocity_m_s: vehicle.get_linear_velocity().into_core(),
    };
    (world::origin_m(vehicle) + pose.translation, motion)
}
