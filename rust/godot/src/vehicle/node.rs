//! The vehicle node, as scripts and the editor see it.

use backroads_base::units::{KM_H_PER_M_S, RAD_S_PER_RPM};
use backroads_base::{InvalidValue, Spatial, WorldPosition, check};
use backroads_vehicle::{
    ChassisSpec, ChassisState, SlipThresholds, Vehicle, VehicleControls, WheelTelemetry,
};
use backroads_vehicle_crash::CrashMonitor;
use godot::classes::RigidBody3D;
use godot::classes::notify::Node3DNotification;

use super::runtime::{SharedRuntime, VehicleRuntime};
use super::saving::DetachedState;
use super::settings::{RaycastVehicleAssists, RaycastVehicleDrivetrain, RaycastVehicleMotor};
use super::{RaycastVehicleWheel, fleet, is_pinned, rig, signals, wheel_runtime};
use crate::compat::free_guard;
use crate::compat::local_copies::LocalCopies;
use crate::support::prelude::*;
use crate::surface::{BODY_GROUP, SurfaceLabel};
use crate::world;

class! {
    /// A car, truck or tracked vehicle on any number of [RaycastVehicleWheel] children.
    ///
    /// Drive it with [member throttle], [member brake], [member handbrake] and [member steering].
    /// Forward is −Z. It needs nothing but its wheels: while `center_of_mass_mode` is automatic,
    /// `inertia` is zero or it has no collision shape, it works each out from where the wheels are.
    pub struct RaycastVehicle: RigidBody3D, with runtime: SharedRuntime = SharedRuntime::new {
        pub(super) controls: VehicleControls,
        pub(super) chassis: ChassisSpec,
        thresholds: SlipThresholds,
        origin_m: WorldPosition,
        pub(super) detached: DetachedState,
        /// The resources that a duplicate does not share with its original.
        pub(super) copies: LocalCopies,
    }
    properties() {
        /// An [EngineSimPlayer] that drives the vehicle in place of [member motor]. It can be set
        /// or cleared while driving.
        #[export]
        engine: Option<Gd<Node>>, get Self::living_engine, set Self::take_engine;
        /// Its own engine or electric motor, used while [member engine] is empty. Empty gives a
        /// petrol engine of 280 N·m.
        #[export]
        motor: Option<Gd<RaycastVehicleMotor>>, then settings_changed;
        /// Clutch, gears and differentials. Empty gives rear drive and a six-speed automatic.
        #[export]
        drivetrain: Option<Gd<RaycastVehicleDrivetrain>>, then settings_changed;
        /// The driving aids. Empty gives the defaults, which suit a keyboard.
        #[export]
        assists: Option<Gd<RaycastVehicleAssists>>, then settings_changed;
        /// −1 is reverse, 0 is neutral and 1 is first. Setting it starts a shift. An automatic
        /// gearbox goes on choosing among the forward gears, and stays in neutral.
        gear: i64, get |this| this.read_sim(Vehicle::gear).into(), set Self::shift_to;
        /// Speed of the crank, in revolutions per minute. Setting it spins the crank at once.
        engine_rpm: f64, in 0.0..=100_000.0,
            get |this| this.read_sim(Vehicle::crank_rad_s).abs() / RAD_S_PER_RPM,
            set |this, rpm| this.refreshed(|it| it.sim.set_crank_rad_s(rpm * RAD_S_PER_RPM));
        /// While true it is not simulated, but moved by [method move_puppet]. It stays solid, its
        /// wheels roll and steer, and its gears and engine follow its speed. It needs no ground,
        /// and its wheels report no contact. Once cleared, it drives on at the speed that it was
        /// given.
        puppet: bool,
            get |this| this.runtime.read(|it| it.sim.puppet().is_some()), set Self::switch_puppet;
    }
    properties(then: hand_on_controls) {
        /// The accelerator, 0 to 1.
        #[export_group(name = "Controls")]
        #[export(range = (0.0, 1.0, 0.01))]
        throttle: f64 => controls.throttle, clamp 0.0..=1.0;
        /// The brake pedal, 0 to 1. Held at a standstill it drives backwards, unless the handbrake
        /// is on or the assists say otherwise.
        #[export(range = (0.0, 1.0, 0.01))]
        brake: f64 => controls.brake, clamp 0.0..=1.0;
        /// The handbrake, 0 to 1.
        #[export(range = (0.0, 1.0, 0.01))]
        handbrake: f64 => controls.handbrake, clamp 0.0..=1.0;
        /// −1 to 1, positive to the left.
        #[export(range = (-1.0, 1.0, 0.01))]
        steering: f64 => controls.steering, clamp -1.0..=1.0;
        /// The clutch pedal, where 1 is open. Only a manual clutch needs it.
        #[export(range = (0.0, 1.0, 0.01))]
        clutch: f64 => controls.clutch, clamp 0.0..=1.0;
        /// Whether [member motor] is switched on. A stalled motor restarts by itself once the
        /// clutch is open. An [member engine] node has its own switch.
        #[export]
        ignition: bool => controls.ignition;
    }
    properties(then: settings_changed) {
        /// The angle of the steered wheels at full [member steering], in radians. A road car has
        /// about 35°, and a drift car 55° or more.
        #[export_group(name = "Steering")]
        #[export(range = (0.0, 70.0, 0.1, radians_as_degrees))]
        max_steer_angle: f64 => chassis.max_steer_rad, in 0.0..=1.4;
        /// 0 keeps the steered wheels parallel. 1 turns the inner one further, so that neither
        /// scrubs at low speed. Racing cars use little.
        #[export(range = (-1.0, 1.0, 0.01))]
        ackermann: f64 => chassis.ackermann, in -1.0..=2.0;
        /// Drag coefficient × frontal area, in m²: 0.7 for a car, 5 for a truck.
        #[export_group(name = "Aerodynamics")]
        #[export(range = (0.0, 10.0, 0.01, suffix = "m²"))]
        drag_area: f64 => chassis.drag_area_m2, in 0.0..=1000.0;
        /// Downforce coefficient × area at the front axle, in m². Negative is lift.
        #[export(range = (-1.0, 3.0, 0.01, suffix = "m²"))]
        front_downforce_area: f64 => chassis.front_downforce_m2, in -100.0..=100.0;
        /// The same at the rear axle, in m². More here than at the front steadies the car at speed.
        #[export(range = (-1.0, 3.0, 0.01, suffix = "m²"))]
        rear_downforce_area: f64 => chassis.rear_downforce_m2, in -100.0..=100.0;
        /// Density of the air, in kg/m³. It is about 1 at 2,000 m, and 0 turns drag and downforce
        /// off.
        #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "kg/m³"))]
        air_density: f64 => chassis.air_density_kg_m3, in 0.0..=2000.0;
    }
    properties(then: hand_on_thresholds) {
        /// A wheel slips when its [member RaycastVehicleWheel.slip_velocity] passes this many m/s.
        /// The default is 5 km/h. Raise it for fewer slip signals.
        #[export_group(name = "Slip Signals")]
        #[export(range = (0.1, 10.0, 0.01, suffix = "m/s"))]
        slip_velocity_threshold: f64 => thresholds.velocity_m_s, in 0.01..=1000.0;
        /// A wheel skids when it travels at more than this many radians to its plane. Lower it to
        /// hear of a slide sooner.
        #[export(range = (1.0, 89.0, 0.1, radians_as_degrees))]
        slip_angle_threshold: f64 => thresholds.angle_rad, in 0.001..=1.57;
    }
    properties(then: settings_changed) {
        /// The least rate of substeps, in hertz. Lower it for distant traffic.
        #[export_group(name = "Simulation")]
        #[export(range = (120.0, 1920.0, 1.0, suffix = "Hz"))]
        substep_rate: f64 => chassis.substep_rate_hz, in 120.0..=7680.0;
        /// Draws each wheel's travel, load and tyre force, and the centre of mass.
        #[export]
        debug_draw: bool;
    }
    readings {
        /// Forward speed over the ground that it is on, in m/s. Negative in reverse.
        speed: f64 = |this| this.read_chassis(|sim, chassis| sim.speed_m_s(&chassis));
        /// [member speed] in km/h.
        speed_kmh: f64 = |this| this.get_speed() * KM_H_PER_M_S;
        /// The number of forward gears.
        gear_count: i32 = |this| this.read_sim(|sim| sim.spec().drivetrain.top_gear());
        /// Whether the drive is cut for a shift.
        shifting: bool = |this| this.read_sim(Vehicle::is_shifting);
        /// The redline of the engine or motor in use.
        redline_rpm: f64 = |this| this.read_sim(Vehicle::redline_rad_s) / RAD_S_PER_RPM;
        /// Torque at the crank, in N·m. Negative when the engine brakes.
        engine_torque: f64 = |this| this.read_sim(Vehicle::crank_torque_nm);
        /// Speed of the crank less that of the gearbox.
        clutch_slip_rpm: f64 = |this| this.read_sim(Vehicle::clutch_slip_rad_s) / RAD_S_PER_RPM;
        /// All the heat that the clutch has made, in joules.
        clutch_heat: f64 = |this| this.read_sim(Vehicle::clutch_heat_j);
        /// The throttle that reaches the engine, after the assists and the gearbox.
        applied_throttle: f64 = |this| this.read_sim(Vehicle::applied_throttle);
        /// The pedal that reaches the brakes. Light the brake lamps from it.
        applied_brake: f64 = |this| this.read_sim(Vehicle::applied_brake);
        /// The mean angle of the steered wheels after the assists, in radians.
        steer_angle: f64 = |this| this.read_sim(Vehicle::steer_rad);
        /// The ground's torque about the steering axes, in N·m and positive to the left. It pulls
        /// the wheels toward the way that they travel. The suspension's geometry shapes it.
        steering_torque: f64 = |this| this.read_sim(Vehicle::steering_torque_nm);
        /// [member steering_torque] from −1 to 1, for the motor of a force feedback wheel. The
        /// hardest bend gives about 0.6 in any vehicle, which leaves room for kerbs and downforce.
        force_feedback: f64 = |this| this.read_sim(Vehicle::force_feedback);
        /// How many wheels touch the ground.
        grounded_wheel_count: i32 = |this| this.read_sim(Vehicle::grounded_wheel_count) as i32;
        /// Whether any wheel slips lengthwise.
        slipping: bool = |this| this.runtime.read(|it| it.sim.events.slip().is_slipping);
        /// Whether any wheel slides sideways.
        skidding: bool = |this| this.runtime.read(|it| it.sim.events.slip().is_skidding);
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
        is_copy: bool, get |_| false, set |this, _| this.own_resources();
        /// The places of the wheels that it has lost, which a copy of it keeps.
        lost_wheels: PackedFloat64Array, get Self::save_lost_wheels, set Self::restore_lost_wheels;
    }
    members {
        /// ABS is easing a brake.
        #[constant]
        const ASSIST_ABS: i32 = 0;
        /// Traction control is holding a wheel back.
        #[constant]
        const ASSIST_TRACTION_CONTROL: i32 = 1;
        /// Stability control is braking a wheel.
        #[constant]
        const ASSIST_STABILITY_CONTROL: i32 = 2;
        /// The steering is reduced for speed.
        #[constant]
        const ASSIST_SPEED_SENSITIVE_STEERING: i32 = 3;
        /// The wheels are being turned into a slide.
        #[constant]
        const ASSIST_COUNTERSTEER: i32 = 4;
        /// Auto-hold has the brakes on.
        #[constant]
        const ASSIST_AUTO_HOLD: i32 = 5;
        /// A speed limit is closing the throttle.
        #[constant]
        const ASSIST_SPEED_LIMITER: i32 = 6;
        /// Air control is turning the vehicle.
        #[constant]
        const ASSIST_AIR_CONTROL: i32 = 7;
        /// The vehicle is being rolled back onto its wheels.
        #[constant]
        const ASSIST_SELF_RIGHTING: i32 = 8;

        /// The gear has changed, by a script or by the automatic gearbox.
        #[signal]
        fn gear_changed(gear: i32);

        /// Its collision shapes have hit [param body] at the global [param position], closing at
        /// [param speed] m/s. It comes once for each blow of 1 m/s or more, and not again during a
        /// scrape. A landing that is too hard for the bump stops counts too. It needs no
        /// `contact_monitor`. [param body] is null if it is no node, or was freed.
        #[signal]
        fn impact(speed: f64, position: Vector3, body: Option<Gd<Node3D>>);

        /// The first wheel has started to slip or skid.
        #[signal]
        fn slip_started();

        /// The last wheel has stopped slipping, [param duration] seconds after the first began.
        #[signal]
        fn slip_stopped(duration: f64);

        /// A wheel has started to slip or skid. [param index] is its place in [method get_wheels].
        #[signal]
        fn wheel_slip_started(index: i32, wheel: Gd<RaycastVehicleWheel>);

        /// A wheel is still slipping. It is emitted in every tick between the start and the stop.
        #[signal]
        fn wheel_slip_continued(index: i32, wheel: Gd<RaycastVehicleWheel>);

        /// A wheel has stopped slipping, after [param duration] seconds. [param wheel] is null if
        /// it was freed.
        #[signal]
        fn wheel_slip_stopped(index: i32, wheel: Option<Gd<RaycastVehicleWheel>>, duration: f64);
    }
}

impl Lifecycle for RaycastVehicle {
    const FOLLOWS_ORIGIN: bool = true;

    fn warnings(&self) -> Vec<String> {
        let warnings = self.runtime.read(|it| rig::warnings(self, it));
        warnings.into_iter().map(String::from).collect()
    }

    fn on_enter(&mut self) {
        self.origin_m = world::origin_m(&self.base());
        self.take_restored_place();
        self.settings_changed();
        if !self.get_puppet() {
            self.base_mut().add_to_group(BODY_GROUP);
        }
        let root = self.base().get_tree().get_root();
        fleet::join(&self.runtime, &root.expect("a tree has a root"));
    }

    fn on_exit(&mut self) {
        let runtime = self.runtime.clone();
        fleet::leave(&runtime);
        runtime.write(|it| {
            it.crashes.forget_path();
            it.sim.end_slips();
            it.wheels.send_to_rest();
        });
        self.with_user_code(|node| {
            // Not now, since Godot survives no handler that frees an ancestor of a leaving node.
            if signals::are_waiting(&runtime) {
                let runtime = runtime.clone();
                node.linked_callable("emit_signals", move |_| signals::emit_all(&runtime))
                    .call_deferred(&[]);
            }
            wheel_runtime::move_due(&runtime);
        });
    }

    fn on_shift(&mut self) {
        let origin_m = world::origin_m(&self.base());
        let offset_m = std::mem::replace(&mut self.origin_m, origin_m) - origin_m;
        self.runtime.write(|it| {
            it.sim.shift(offset_m);
            it.crashes.shift(offset_m);
        });
    }

    /// Every slip that has started still gets its stop.
    fn on_free(&mut self) {
        let runtime = self.runtime.clone();
        self.with_user_code(|node| {
            if !(node.has_connections("slip_stopped") || node.has_connections("wheel_slip_stopped"))
            {
                return;
            }
            runtime.write(|it| it.sim.end_slips());
            if node.is_inside_tree() || node.get_parent().is_none() {
                signals::emit_all(&runtime);
            } else if signals::are_waiting(&runtime) {
                // Its parent may be half freed, and a handler could free that again.
                free_guard::put_off_free(node);
            }
        });
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::CHILD_ORDER_CHANGED {
            self.settings_changed();
            self.refresh_warning_icon();
        } else if what == Node3DNotification::ENTER_TREE {
            // In the editor, finding the warnings subscribes to each resource that they read.
            let changes = self.runtime.read(|it| it.rig.changes.clone());
            changes.deliver_to(self, |this| this.refresh_warning_icon());
        }
    }
}

#[godot_api(secondary)]
impl RaycastVehicle {
    /// Its wheels, in the order of the scene tree.
    #[func]
    pub fn get_wheels(&self) -> Array<Gd<RaycastVehicleWheel>> {
        self.wheel_children().collect()
    }

    /// Whether one of the `ASSIST_` constants acted in the last tick.
    #[func]
    fn is_assist_active(&self, assist: i64) -> bool {
        let active = self.read_sim(Vehicle::active_assists);
        let flags = [
            active.abs,
            active.traction_control,
            active.stability_control,
            active.speed_sensitive_steering,
            active.countersteer,
            active.auto_hold,
            active.speed_limiter,
            active.air_control,
            active.self_righting,
        ];
        let index = check::within("assist", assist as f64, 0.0..=(flags.len() - 1) as f64);
        self.accept(index)
            .is_some_and(|index| flags[index as usize])
    }

    /// Sizes the springs again for the present mass and its centre, so that the vehicle stands
    /// as modelled. Without it, mass added after the first tick makes it sag, as cargo would.
    #[func]
    fn fit_suspension(&mut self) {
        self.runtime.write(|it| it.sim.ask_for_refit());
        self.settings_changed();
    }

    /// The height in metres of its origin over level ground, at rest.
    #[func]
    pub fn get_ride_height(&mut self) -> f64 {
        self.refreshed(|it| it.sim.vehicle.ride_height_m())
    }

    /// Gives every wheel a new tyre of the kind that it has, as at a pit stop. See
    /// [method RaycastVehicleWheel.change_tyre].
    #[func]
    fn change_tyres(&self) {
        (self.wheel_children()).for_each(|wheel| wheel.bind().change_tyre());
    }

    /// Changes up as a player's key should, and returns whether it did. It takes no forward gear
    /// while rolling backwards, and leaves neutral in a gear that suits the speed. An automatic
    /// gearbox passes over neutral, refuses a gear that is too high, and keeps the new one for 5 s.
    #[func]
    fn request_shift_up(&mut self) -> bool {
        self.request_shift(true)
    }

    /// Changes down as a player's key should, and returns whether it did. It refuses a gear that
    /// would over-rev the engine, and reverse at over 2 m/s. An automatic gearbox passes over
    /// neutral, and keeps the new gear for 5 s, or for as long as it coasts down a hill.
    #[func]
    fn request_shift_down(&mut self) -> bool {
        self.request_shift(false)
    }

    /// Changes up one gear, if there is one, at any speed. From reverse it goes to neutral. For a
    /// player's key, use [method request_shift_up].
    #[func]
    fn shift_up(&mut self) {
        self.shift_by(1);
    }

    /// Changes down one gear, at any speed. From first it goes to neutral, and then to reverse. For
    /// a player's key, use [method request_shift_down].
    #[func]
    fn shift_down(&mut self) {
        self.shift_by(-1);
    }
}

/// For the addon's other nodes. No closure given to these may run a script.
impl RaycastVehicle {
    /// What each wheel did in the last tick, with its collider and that one's label, mapped through
    /// `read`.
    pub fn map_wheels<T>(
        &self,
        read: impl Fn(WheelTelemetry, Option<(Option<InstanceId>, SurfaceLabel)>) -> T,
    ) -> Vec<T> {
        self.runtime.read(|it| {
            let wheels = it.wheels.iter().enumerate().map(|(index, wheel)| {
                let ground = wheel.support.as_ref().map(|it| (it.collider.id, it.label));
                read(it.sim.vehicle.wheel(index), ground)
            });
            wheels.collect()
        })
    }

    /// Reads the simulation and the chassis.
    pub fn read_chassis<T>(&self, read: impl FnOnce(&Vehicle, ChassisState) -> T) -> T {
        (self.runtime).read(|it| read(&it.sim.vehicle, it.read_chassis()))
    }

    /// The chassis as others see it move.
    pub fn read_true_body(&self) -> ChassisState {
        let mut chassis = self.runtime.read(VehicleRuntime::read_chassis);
        if self.is_pinned() {
            chassis.velocity = Spatial::default();
        }
        chassis
    }

    /// See [`is_pinned`]. A puppet moves whatever its `freeze`.
    pub fn is_pinned(&self) -> bool {
        !self.get_puppet() && is_pinned(&self.base())
    }

    /// Gives a puppet its gear for this tick, in place of its own gearbox's choice.
    pub fn show_gear(&mut self, gear: i32) {
        (self.runtime).write(|it| it.sim.vehicle.follow_with_gear(gear));
    }

    /// Makes it a puppet that another peer moves, and so no driver here.
    pub fn become_remote(&mut self) {
        self.switch_puppet(true);
        (self.runtime).write(|it| it.sim.puppet_mut().map(|puppet| puppet.is_remote = true));
    }

    pub fn is_remote(&self) -> bool {
        (self.runtime).read(|it| it.sim.puppet().is_some_and(|puppet| puppet.is_remote))
    }

    /// Lends the state of its crashes, which peers share.
    pub fn with_crashes<T>(&self, work: impl FnOnce(&mut CrashMonitor) -> T) -> T {
        self.runtime.write(|it| work(&mut it.crashes))
    }
}

impl RaycastVehicle {
    fn read_sim<T>(&self, read: impl FnOnce(&Vehicle) -> T) -> T {
        self.runtime.read(|it| read(&it.sim.vehicle))
    }

    /// Does `work` once the settings that a script has just made are taken up.
    fn refreshed<T>(&mut self, work: impl FnOnce(&mut VehicleRuntime) -> T) -> T {
        rig::refresh(self);
        self.runtime.write(work)
    }

    fn shift_to(&mut self, gear: i64) -> Result<(), InvalidValue> {
        self.refreshed(|it| {
            let top_gear = it.sim.vehicle.spec().drivetrain.top_gear();
            let gear = check::within("gear", gear as f64, -1.0..=top_gear.into())?;
            it.sim.vehicle.shift_to(gear as i32);
            Ok(())
        })
    }

    fn shift_by(&mut self, step: i32) {
        self.refreshed(|it| {
            let vehicle = &mut it.sim.vehicle;
            vehicle.shift_to(vehicle.gear() + step);
        });
    }

    fn request_shift(&mut self, is_up: bool) -> bool {
        self.refreshed(|it| {
            let chassis = it.read_chassis();
            it.sim.vehicle.request_shift(&chassis, is_up)
        })
    }

    fn living_engine(&self) -> Option<Gd<Node>> {
        self.runtime.read(|it| {
            let engine = it
                .source
                .engine
                .as_ref()
                .filter(|it| it.is_instance_valid());
            engine.map(|engine| engine.clone().into_gd())
        })
    }

    fn take_engine(&mut self, engine: Option<Gd<Node>>) -> Result<(), String> {
        let engine = engine.map(Gd::try_dynify).transpose().map_err(|node| {
            let class = node.get_class();
            format!("`engine` must be an EngineSimPlayer, not a {class}")
        })?;
        self.runtime.write(|it| {
            it.source.engine = engine;
            it.sim.vehicle.forget_source();
        });
        Ok(())
    }

    pub(super) fn wheel_children(&self) -> impl Iterator<Item = Gd<RaycastVehicleWheel>> + use<> {
        tree::children_of(&self.base()).into_iter()
    }

    fn own_resources(&mut self) {
        self.copies = LocalCopies::default();
        self.motor = self.copies.of(self.motor.as_ref());
        self.drivetrain = self.copies.of(self.drivetrain.as_ref());
        self.assists = self.copies.of(self.assists.as_ref());
        self.settings_changed();
    }

    pub(super) fn settings_changed(&self) {
        self.revision().bump();
    }

    pub(super) fn hand_on_controls(&self) {
        self.runtime.write(|it| it.sim.controls = self.controls);
    }

    fn hand_on_thresholds(&self) {
        self.runtime.write(|it| {
            it.sim.thresholds = self.thresholds;
            it.sim.vehicle.wake();
        });
    }
}
