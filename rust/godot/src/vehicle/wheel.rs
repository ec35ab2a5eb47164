//! The wheel node: settings in, telemetry out. Its vehicle does the work.

use std::cell::Cell;

use backroads_base::units::{KM_H_PER_M_S, RAD_S_PER_RPM};
use backroads_vehicle::{TreadChange, WheelControls, WheelRole, WheelSpec, WheelTelemetry};
use godot::builtin::math::ApproxEq;
use godot::classes::notify::Node3DNotification;
use godot::init::is_editor_hint;

use super::RaycastVehicle;
use super::rig::RigChange;
use super::runtime::VehicleRuntime;
use super::server_body::WheelSupport;
use super::settings::{self, RaycastVehicleSuspension, RaycastVehicleTyre};
use crate::convert::{IntoCore, IntoGodot};
use crate::support::changes::{Dirty, Revision};
use crate::support::prelude::*;
use crate::support::properties::Choice;

impl Choice for WheelRole {
    const OPTIONS: &[Self] = &[Self::Auto, Self::On, Self::Off];
}

class! {
    /// A wheel of a [RaycastVehicle], which must be its parent.
    ///
    /// Place it where the hub rests, and give it a mesh as a child, with the axle along X. The
    /// vehicle moves, steers and spins this node. With the defaults the front wheels steer, and the
    /// rear ones drive and have the handbrake. The read-only properties describe the last physics
    /// tick.
    pub struct RaycastVehicleWheel: Node3D {
        spec: WheelSpec,
        pub(super) mask: u32,
        pub(super) controls: WheelControls,
        /// What its vehicle has yet to take up.
        tread_change: Cell<TreadChange>,
        /// It counts the changes to those two, which need no rebuild.
        pub(super) controls_revision: Revision,
        /// The rest and the drawn pose of the wheel that it is a copy of.
        copied_poses: Array<Transform3D>,
    }
    properties() {
        /// Temperature of the tread in °C, if its tyre has heat and wear. Set it for a tyre warmer.
        temperature: f64, in -273.0..=10_000.0,
            get |this| this.tread().temperature_c.unwrap_or_default(),
            set |this, it| this.change_tread(TreadChange { temperature_c: Some(it), wear: None });
        /// 0 when new, to 1 when bald, if its tyre has heat and wear. Set it for a used tyre.
        wear: f64, in 0.0..=1.0,
            get |this| this.tread().wear.unwrap_or_default(),
            set |this, it| this.change_tread(TreadChange { temperature_c: None, wear: Some(it) });
    }
    properties(then: settings_changed) {
        /// Its tyre. Empty gives a good road tyre. Assigning another one fits a new tyre, as
        /// [method change_tyre] does.
        #[export]
        tyre: Option<Gd<RaycastVehicleTyre>>, then change_tyre;
        /// Its suspension. Empty gives 1.6 Hz with 12 cm of travel each way.
        #[export]
        suspension: Option<Gd<RaycastVehicleSuspension>>;
        /// From the hub to the ground, in metres. Match it to the mesh. A larger wheel gears the
        /// vehicle higher.
        #[export(range = (0.05, 1.5, 0.001, or_greater, suffix = "m"))]
        radius: f64 => spec.radius_m, in 0.01..=50.0;
        /// Width of the tread, for marks and for a swept wheel, in metres.
        #[export(range = (0.02, 1.0, 0.001, or_greater, suffix = "m"))]
        width: f64 => spec.width_m, in 0.001..=50.0;
        /// Inertia about the axle, in kg·m². Zero takes it from the vehicle's mass and the radius.
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "kg·m²"))]
        inertia: f64 => spec.inertia_kg_m2, in 0.0..=1e6;
        /// Whether it steers. Automatic: the front wheels do.
        #[export_group(name = "Roles")]
        #[export(enum = (Auto, On, Off))]
        steering_role: i64 => spec.steering;
        /// Scales its steering angle. Negative steers a rear wheel the other way.
        #[export(range = (-1.0, 1.0, 0.01))]
        steering_ratio: f64 => spec.steering_ratio, in -2.0..=2.0;
        /// Whether the motor turns it. Automatic: the drivetrain's `layout` decides.
        #[export(enum = (Auto, On, Off))]
        drive_role: i64 => spec.drive;
        /// Whether the handbrake holds it. Automatic: all but the front wheels.
        #[export(enum = (Auto, On, Off))]
        handbrake_role: i64 => spec.handbrake;
        /// Torque in N·m at full [member RaycastVehicle.brake]. Zero takes enough to lock the
        /// wheel, the front ones first.
        #[export_group(name = "Brakes")]
        #[export(range = (0.0, 10000.0, 1.0, or_greater, suffix = "N·m"))]
        max_brake_torque: f64 => spec.max_brake_nm, in 0.0..=1e9;
        /// Torque in N·m at full [member RaycastVehicle.handbrake]. Zero takes enough to lock the
        /// wheel at once.
        #[export(range = (0.0, 10000.0, 1.0, or_greater, suffix = "N·m"))]
        max_handbrake_torque: f64 => spec.max_handbrake_nm, in 0.0..=1e9;
        /// Meets the ground with its whole rim and tread, and not only under its hub. It then rolls
        /// up a kerb from the first touch, and bridges gaps. On smooth ground it casts three rays in
        /// place of one.
        #[export_group(name = "Ground")]
        #[export]
        swept: bool => spec.is_swept;
        /// The layers that it drives on. With none ticked it uses the vehicle's `collision_mask`.
        #[export(flags_3d_physics)]
        collision_mask: i64 => mask;
    }
    properties(then: controls_changed) {
        /// Scales this tyre's friction. It is cheap to change while driving, for a puncture or a
        /// drift button.
        #[export(range = (0.0, 2.0, 0.01, or_greater))]
        grip: f64 => controls.grip, in 0.0..=100.0;
        /// Torque from a script, in N·m, on top of the drivetrain's. Positive drives forwards.
        extra_drive_torque: f64 => controls.drive_nm, in -1e8..=1e8;
        /// Brake torque from a script, in N·m, on top of the pedals'. ABS leaves it alone.
        extra_brake_torque: f64 => controls.brake_nm, in 0.0..=1e9;
        /// Steering from a script, in radians, on top of the driver's. Positive is left.
        extra_steer_angle: f64 => controls.steer_rad, in -7.0..=7.0;
    }
    readings {
        /// Whether it has no contact. In the air, everything about contact and slip reads zero.
        in_air: bool = |this| !this.telemetry().is_grounded;
        /// The middle of the contact, in global coordinates. It keeps up with the vehicle.
        contact_point: Vector3 = |this| this.read_runtime(contact_point);
        /// The ground's normal at the contact.
        contact_normal: Vector3 = |this| this.telemetry().contact_normal.into_godot();
        /// What it stands on, or null.
        contact_collider: Option<Gd<Object>> = |this| Gd::try_from_instance_id(this.support()?.collider.id?).ok();
        /// The whole force of the ground on the wheel, in newtons and global axes.
        contact_force: Vector3 = |this| this.telemetry().force_n().into_godot();
        /// Force along the contact's normal, in newtons.
        load: f64 = |this| this.telemetry().load_n;
        /// The load that its spring is preloaded for, in newtons.
        rest_load: f64 = |this| this.telemetry().rest_load_n;
        /// The tyre's force along its heading, in newtons. Positive pushes forwards.
        longitudinal_force: f64 = |this| this.telemetry().tyre_force_n.x;
        /// The tyre's sideways force, in newtons. Positive pushes left.
        lateral_force: f64 = |this| this.telemetry().tyre_force_n.y;
        /// The most [member longitudinal_force] that the tyre can give at this load, on this
        /// surface.
        longitudinal_force_limit: f64 = |this| this.telemetry().force_limit_n.x;
        /// The most [member lateral_force] that it can give. The two limits are the axes of its
        /// friction ellipse.
        lateral_force_limit: f64 = |this| this.telemetry().force_limit_n.y;
        /// The tyre's torque about the normal, in N·m. Positive turns it left.
        aligning_torque: f64 = |this| this.telemetry().aligning_torque_nm;
        /// Height of the hub above its rest, in metres.
        compression: f64 = |this| this.telemetry().compression_m;
        /// Steering and toe, in radians. Positive is left.
        steer_angle: f64 = |this| this.telemetry().steer_rad;
        /// Spin in radians per second. Positive rolls forwards.
        angular_velocity: f64 = |this| this.telemetry().spin_rad_s;
        /// Spin in degrees per second.
        angular_velocity_degrees: f64 = |this| this.telemetry().spin_rad_s.to_degrees();
        /// Spin in revolutions per minute.
        rpm: f64 = |this| this.telemetry().spin_rad_s / RAD_S_PER_RPM;
        /// Speed of the tread, spin × radius, in m/s. Scroll a track's texture by it.
        ground_speed: f64 = |this| this.telemetry().tread_speed_m_s;
        /// [member ground_speed] in km/h.
        ground_speed_kmh: f64 = |this| this.get_ground_speed() * KM_H_PER_M_S;
        /// Speed over the surface along the wheel's heading, in m/s.
        road_speed: f64 = |this| this.telemetry().travel_m_s.x;
        /// [member road_speed] in km/h.
        road_speed_kmh: f64 = |this| this.get_road_speed() * KM_H_PER_M_S;
        /// [member ground_speed] less [member road_speed], in m/s: positive in wheelspin, negative
        /// under braking.
        slip_velocity: f64 = |this| this.telemetry().slip_velocity_m_s();
        /// [member slip_velocity] in km/h.
        slip_velocity_kmh: f64 = |this| this.get_slip_velocity() * KM_H_PER_M_S;
        /// From its heading to its travel, in radians. Positive is left, and it is near ±π in
        /// reverse.
        slip_angle: f64 = |this| this.telemetry().slip_angle_rad();
        /// [member slip_angle] in degrees.
        slip_angle_degrees: f64 = |this| this.get_slip_angle().to_degrees();
        /// The slip angle over 30°, within ±1. Rolling straight backwards gives 0.
        lateral_slip: f64 = |this| this.telemetry().lateral_slip();
        /// 0 when it rolls, to 1 when it is locked or spins on the spot.
        longitudinal_slip: f64 = |this| this.telemetry().longitudinal_slip();
        /// How fast the rubber rubs over the ground, in any direction, in m/s.
        sliding_speed: f64 = |this| this.telemetry().sliding_speed_m_s();
        /// Its slip as a share of the slip of best grip. Above 1 it slides.
        peak_slip_share: f64 = |this| this.telemetry().peak_share;
        /// How far past the tyre's peak it slides: 0 up to the peak, and 1 from three times that
        /// slip. Drive marks, smoke and squeal from it.
        slide: f64 = |this| this.telemetry().slide();
        /// Whether it is past the vehicle's `slip_velocity_threshold` or `slip_angle_threshold`.
        slipping: bool = |this| this.read_runtime(|it, index| it.sim.is_wheel_slipping(index));
        /// The name of the surface that it stands on. Empty in the air.
        surface_name: StringName = |this| this.support().map(|it| it.label.name()).unwrap_or_default();
        /// One of the `TYPE_` constants of [RaycastVehicleSurface], or −1 in the air.
        surface_type: i32 = |this| this.telemetry().surface.map_or(-1, |surface| surface.kind as i32);
        /// Whether the surface that it stands on takes tyre marks.
        surface_takes_marks: bool = |this| this.telemetry().surface.is_some_and(|surface| surface.takes_marks);
    }
    hidden {
        is_copy: bool, get |_| false, set |this, _| this.own_resources();
        /// Where it rests and where its vehicle has drawn it, while those differ. A copy of a moving
        /// vehicle puts its wheels back by this.
        rest_and_drawn: Array<Transform3D>, get Self::poses, set |this, it| this.copied_poses = it;
    }
    members {
        /// The wheel's place in the vehicle decides.
        #[constant]
        const ROLE_AUTO: i32 = 0;
        /// The wheel does this job.
        #[constant]
        const ROLE_ON: i32 = 1;
        /// The wheel does not do this job.
        #[constant]
        const ROLE_OFF: i32 = 2;
    }
}

impl Lifecycle for RaycastVehicleWheel {
    const RUNS_IN_EDITOR: bool = true;

    fn warnings(&self) -> Vec<String> {
        let text =
            "A RaycastVehicleWheel does nothing here. Make it a direct child of a RaycastVehicle.";
        Vec::from_iter(self.get_vehicle().is_none().then(|| text.into()))
    }

    fn on_enter(&mut self) {
        // The pose that it was copied in is undone, unless it has been placed since.
        let poses = std::mem::take(&mut self.copied_poses);
        if let (Some(rest), Some(drawn)) = (poses.get(0), poses.get(1))
            && self.base().get_transform().approx_eq(&drawn)
        {
            self.base_mut().set_transform(rest);
        }
        if is_editor_hint() {
            self.base_mut().set_notify_local_transform(true);
        }
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::LOCAL_TRANSFORM_CHANGED {
            self.refresh_in_editor();
        }
    }
}

#[godot_api(secondary)]
impl RaycastVehicleWheel {
    /// The vehicle that it belongs to, or null.
    #[func]
    pub fn get_vehicle(&self) -> Option<Gd<RaycastVehicle>> {
        self.base().get_parent()?.try_cast().ok()
    }

    /// Fits a new tyre of the kind that it has: [member wear] is 0, and [member temperature] that
    /// of the air.
    #[func]
    pub fn change_tyre(&self) {
        self.change_tread(TreadChange::NEW_TYRE);
    }
}

impl RaycastVehicleWheel {
    /// What it did in the last tick. Its vehicle must not be bound mutably.
    fn telemetry(&self) -> WheelTelemetry {
        self.read_runtime(|it, index| it.sim.vehicle.wheel(index))
    }

    fn support(&self) -> Option<WheelSupport> {
        self.read_runtime(|it, index| it.wheels[index].support)
    }

    /// Gives `read` its vehicle's state, and its own number there.
    fn read_runtime<T: Default>(&self, read: impl FnOnce(&VehicleRuntime, usize) -> T) -> T {
        let id = self.base().instance_id();
        let read = |it: &VehicleRuntime| Some(read(it, it.wheels.index_of(id)?));
        let value = (self.get_vehicle()).and_then(|vehicle| vehicle.bind().runtime.read(read));
        value.unwrap_or_default()
    }

    pub(super) fn change_tread(&self, change: TreadChange) {
        self.tread_change.set(change.or(self.tread_change.get()));
        self.controls_changed();
    }

    pub(super) fn take_tread_change(&self) -> TreadChange {
        self.tread_change.take()
    }

    /// Its heat and wear, with any change that is waiting.
    fn tread(&self) -> TreadChange {
        let simulated = self.read_runtime(|it, index| it.sim.vehicle.tread(index));
        (self.tread_change.get().or(simulated)).or(TreadChange::NEW_TYRE)
    }

    /// Its settings, if it rests at `rest`. Their next edit marks `reader`.
    pub(super) fn read_spec(&self, rest: Transform3D, reader: &Dirty<RigChange>) -> WheelSpec {
        self.revision().subscribe(reader, RigChange::Settings);
        WheelSpec {
            position_m: rest.origin.into_core(),
            tyre: settings::read(self.tyre.as_ref(), reader),
            suspension: settings::read(self.suspension.as_ref(), reader),
            ..self.spec.clone()
        }
    }

    fn poses(&self) -> Array<Transform3D> {
        let poses = self.read_runtime(|it, index| {
            let wheel = &it.wheels[index];
            (wheel.rest != wheel.drawn && wheel.is_as_drawn())
                .then(|| array![wheel.rest, wheel.drawn])
        });
        poses.unwrap_or_else(|| self.copied_poses.duplicate_shallow())
    }

    /// The copies are its vehicle's, so that an axle still shares its tyre. A wheel that is
    /// duplicated alone has no vehicle yet, and goes on sharing.
    fn own_resources(&mut self) {
        if let Some(mut vehicle) = self.get_vehicle() {
            let copies = &mut vehicle.bind_mut().copies;
            self.tyre = copies.of(self.tyre.as_ref());
            self.suspension = copies.of(self.suspension.as_ref());
            self.revision().bump();
        }
    }

    fn settings_changed(&self) {
        self.revision().bump();
        self.refresh_in_editor();
    }

    fn controls_changed(&self) {
        self.controls_revision.bump();
    }

    fn refresh_in_editor(&self) {
        if let Some(mut parent) = is_editor_hint().then(|| self.base().get_parent()).flatten() {
            parent.call_deferred("update_configuration_warnings", &[]);
            self.base().clone().call_deferred("update_gizmos", &[]);
        }
    }
}

fn contact_point(it: &VehicleRuntime, index: usize) -> Vector3 {
    (it.sim.contact_point_m(index, it.body.pose().into_core())).into_godot()
}
