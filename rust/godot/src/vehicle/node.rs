//! The vehicle node, as scripts and the editor see it.

use backroads_base::units::{KM_H_PER_M_S, RAD_S_PER_RPM};
use backroads_base::{WorldPosition, check};
use backroads_vehicle::{ChassisSpec, SlipThresholds, Vehicle, VehicleControls, WheelTelemetry};
use godot::classes::notify::Node3DNotification;
use godot::classes::rigid_body_3d::DampMode;
use godot::classes::{Engine, IRigidBody3D, RigidBody3D};
use godot::prelude::*;

use super::RaycastVehicleWheel;
use super::car::SharedCar;
use super::properties::{Revision, checked_class};
use super::saving::Absence;
use super::settings::{RaycastVehicleAssists, RaycastVehicleDrivetrain, RaycastVehicleMotor};
use crate::compat::{copied_links, free_guard};
use crate::origin;
use crate::support::report;
use crate::surface::SurfaceLabel;

pub const DEFAULT_MASS_KG: f32 = 1200.0;

#[derive(Default)]
pub struct ForceLines {
    pub is_enabled: bool,
}

fn new_car(mut body: Gd<RigidBody3D>) -> SharedCar {
    body.set_mass(DEFAULT_MASS_KG);
    // Godot's default damping is nine times a car's air drag.
    body.set_linear_damp_mode(DampMode::REPLACE);
    body.set_angular_damp_mode(DampMode::REPLACE);
    SharedCar::new(body)
}

checked_class! {
    /// A car, truck or tracked vehicle on any number of [RaycastVehicleWheel] children.
    ///
    /// Drive it with [member throttle], [member brake], [member handbrake] and [member steering].
    /// Forward is −Z. It needs nothing but its wheels: while `center_of_mass_mode` is automatic,
    /// `inertia` is zero or it has no collision shape, it works each out from where the wheels are.
    pub struct RaycastVehicle: RigidBody3D, with car: SharedCar = new_car {
        /// An [EngineSimPlayer] that drives the vehicle in place of [member motor]. It can be set
        /// or cleared while driving.
        #[export]
        #[var(get, set)]
        engine: PhantomVar<Option<Gd<Node>>>,
        /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
        #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
        _unnamed_links: PhantomVar<VarDictionary>,
        /// Its own engine or electric motor, used while [member engine] is empty. Empty gives a
        /// petrol engine of 280 N·m.
        #[export]
        #[var(set)]
        pub(super) motor: Option<Gd<RaycastVehicleMotor>>,
        /// Clutch, gears and differentials. Empty gives rear drive and a six-speed automatic.
        #[export]
        #[var(set)]
        pub(super) drivetrain: Option<Gd<RaycastVehicleDrivetrain>>,
        /// The driving aids. Empty gives the defaults, which suit a keyboard.
        #[export]
        #[var(set)]
        pub(super) assists: Option<Gd<RaycastVehicleAssists>>,
        /// Only `duplicate()` sets it. See [code]resource_local_to_scene[/code].
        #[var(get = get_is_copy, set = set_is_copy, usage_flags = [STORAGE, INTERNAL])]
        _is_copy: PhantomVar<bool>,
        /// The places of the wheels that it has lost, which a copy of it keeps.
        #[var(get = get_lost_wheels, set = set_lost_wheels, usage_flags = [STORAGE, INTERNAL])]
        _lost_wheels: PhantomVar<PackedFloat64Array>,
        /// −1 is reverse, 0 is neutral and 1 is first. Setting it starts a shift. An automatic
        /// gearbox goes on choosing among the forward gears, and stays in neutral.
        #[var(get, set)]
        gear: PhantomVar<i64>,
        /// Speed of the crank, in revolutions per minute. Setting it spins the crank at once.
        #[var(get, set)]
        engine_rpm: PhantomVar<f64>,
        /// While true it is not simulated, but moved by [method move_puppet]. It stays solid, its
        /// wheels roll and steer, and its gears and engine follow its speed. It needs no ground,
        /// and its wheels report no contact. Once cleared, it drives on at the speed that it was
        /// given.
        #[var(get, set)]
        puppet: PhantomVar<bool>,

        pub(super) copies: crate::compat::local_copies::LocalCopies,
        pub(super) revision: Revision,
        pub(super) controls: VehicleControls,
        pub(super) chassis: ChassisSpec,
        thresholds: SlipThresholds,
        pub(super) lines: ForceLines,
        pub(super) origin_m: WorldPosition,
        pub(super) absence: Absence,
    }
    settings {
        /// The accelerator, 0 to 1.
        #[export_group(name = "Controls")]
        #[export(range = (0.0, 1.0, 0.01))]
        throttle: f64 => controls.throttle;
        /// The brake pedal, 0 to 1. Held at a standstill it drives backwards, unless the handbrake
        /// is on or the assists say otherwise.
        #[export(range = (0.0, 1.0, 0.01))]
        brake: f64 => controls.brake;
        /// The handbrake, 0 to 1.
        #[export(range = (0.0, 1.0, 0.01))]
        handbrake: f64 => controls.handbrake;
        /// −1 to 1, positive to the left.
        #[export(range = (-1.0, 1.0, 0.01))]
        steering: f64 => controls.steering;
        /// The clutch pedal, where 1 is open. Only a manual clutch needs it.
        #[export(range = (0.0, 1.0, 0.01))]
        clutch: f64 => controls.clutch;
        /// Whether [member motor] is switched on. A stalled motor restarts by itself once the
        /// clutch is open. An [member engine] node has its own switch.
        #[export]
        ignition: bool => controls.ignition;
        /// The angle of the steered wheels at full [member steering], in radians. A road car has
        /// about 35°, and a drift car 55° or more.
        #[export_group(name = "Steering")]
        #[export(range = (0.0, 70.0, 0.1, radians_as_degrees))]
        max_steer_angle: f64 => chassis.max_steer_rad in 0.0..=1.4;
        /// 0 keeps the steered wheels parallel. 1 turns the inner one further, so that neither
        /// scrubs at low speed. Racing cars use little.
        #[export(range = (-1.0, 1.0, 0.01))]
        ackermann: f64 => chassis.ackermann in -1.0..=2.0;
        /// Drag coefficient × frontal area, in m²: 0.7 for a car, 5 for a truck.
        #[export_group(name = "Aerodynamics")]
        #[export(range = (0.0, 10.0, 0.01, suffix = "m²"))]
        drag_area: f64 => chassis.drag_area_m2 in 0.0..=1000.0;
        /// Downforce coefficient × area at the front axle, in m². Negative is lift.
        #[export(range = (-1.0, 3.0, 0.01, suffix = "m²"))]
        front_downforce_area: f64 => chassis.front_downforce_m2 in -100.0..=100.0;
        /// The same at the rear axle, in m². More here than at the front steadies the car at speed.
        #[export(range = (-1.0, 3.0, 0.01, suffix = "m²"))]
        rear_downforce_area: f64 => chassis.rear_downforce_m2 in -100.0..=100.0;
        /// Density of the air, in kg/m³. It is about 1 at 2,000 m, and 0 turns drag and downforce
        /// off.
        #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "kg/m³"))]
        air_density: f64 => chassis.air_density_kg_m3 in 0.0..=2000.0;
        /// A wheel slips when its [member RaycastVehicleWheel.slip_velocity] passes this many m/s.
        /// The default is 5 km/h. Raise it for fewer slip signals.
        #[export_group(name = "Slip Signals")]
        #[export(range = (0.1, 10.0, 0.01, suffix = "m/s"))]
        slip_velocity_threshold: f64 => thresholds.velocity_m_s in 0.01..=1000.0;
        /// A wheel skids when it travels at more than this many radians to its plane. Lower it to
        /// hear of a slide sooner.
        #[export(range = (1.0, 89.0, 0.1, radians_as_degrees))]
        slip_angle_threshold: f64 => thresholds.angle_rad in 0.001..=1.57;
        /// The least rate of substeps, in hertz. Lower it for distant traffic.
        #[export_group(name = "Simulation")]
        #[export(range = (120.0, 1920.0, 1.0, suffix = "Hz"))]
        substep_rate: f64 => chassis.substep_rate_hz in 120.0..=7680.0;
        /// Draws each wheel's travel, load and tyre force, and the centre of mass.
        #[export]
        debug_draw: bool => lines.is_enabled;
    }
    readings {
        /// Forward speed over the ground that it is on, in m/s. Negative in reverse.
        speed: f64 = |this| this.car.read(|car| car.sim.speed_m_s(&car.read_body()));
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
        grounded_wheel_count: i32 = |this| this.wheel_telemetry().filter(|wheel| wheel.is_grounded).count() as i32;
        /// Whether any wheel slips lengthwise.
        slipping: bool = |this| this.car.read(|car| car.slip.is_slipping);
        /// Whether any wheel slides sideways.
        skidding: bool = |this| this.car.read(|car| car.slip.is_skidding);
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

        #[func]
        fn get_engine(&self) -> Option<Gd<Node>> {
            self.car.read(|car| {
                let engine = car.source.engine.as_ref().filter(|engine| engine.is_instance_valid());
                engine.map(|engine| engine.clone().into_gd())
            })
        }

        #[func]
        fn set_engine(&mut self, engine: Option<Gd<Node>>) {
            match engine.map(Gd::try_dynify).transpose() {
                Ok(engine) => self.car.write(|car| {
                    car.source.engine = engine;
                    car.sim.forget_source();
                }),
                Err(node) => report::error(
                    &self.to_gd(),
                    format_args!(
                        "`engine` must be an EngineSimPlayer, not a {}",
                        node.get_class()
                    ),
                ),
            }
        }

        #[func(rename = _get_unnamed_links)]
        fn get_unnamed_links(&self) -> VarDictionary {
            copied_links::paths(self)
        }

        #[func(rename = _set_unnamed_links)]
        fn set_unnamed_links(&mut self, paths: VarDictionary) {
            copied_links::restore(self, &paths);
        }

        #[func]
        fn set_motor(&mut self, motor: Option<Gd<RaycastVehicleMotor>>) {
            self.motor = motor;
            self.settings_changed();
        }

        #[func]
        fn set_drivetrain(&mut self, drivetrain: Option<Gd<RaycastVehicleDrivetrain>>) {
            self.drivetrain = drivetrain;
            self.settings_changed();
        }

        #[func]
        fn set_assists(&mut self, assists: Option<Gd<RaycastVehicleAssists>>) {
            self.assists = assists;
            self.settings_changed();
        }

        #[func(rename = _get_is_copy)]
        fn get_is_copy(&self) -> bool {
            false
        }

        #[func(rename = _set_is_copy)]
        fn set_is_copy(&mut self, _is_copy: bool) {
            self.own_resources();
        }

        #[func(rename = _get_lost_wheels)]
        fn get_lost_wheels(&self) -> PackedFloat64Array {
            self.lost_wheel_numbers()
        }

        #[func(rename = _set_lost_wheels)]
        fn set_lost_wheels(&mut self, numbers: PackedFloat64Array) {
            self.take_lost_wheel_numbers(numbers.as_slice());
        }

        #[func]
        pub fn get_puppet(&self) -> bool {
            self.car.read(|car| car.puppet.is_some())
        }

        #[func]
        pub fn set_puppet(&mut self, is_puppet: bool) {
            match (self.car.read(|car| car.puppet), is_puppet) {
                (None, true) => self.become_puppet(),
                (Some(puppet), false) => self.release_puppet(puppet),
                _ => {}
            }
        }

        #[func]
        pub fn get_gear(&self) -> i64 {
            self.read_sim(Vehicle::gear).into()
        }

        #[func]
        pub fn set_gear(&mut self, gear: i64) {
            self.refresh_between_ticks();
            match check::within("gear", gear as f64, -1.0..=self.get_gear_count().into()) {
                Ok(_) => self.car.write(|car| car.sim.shift_to(gear as i32)),
                Err(error) => report::error(&self.to_gd(), error),
            }
        }

        #[func]
        pub fn get_engine_rpm(&self) -> f64 {
            self.read_sim(Vehicle::crank_rad_s).abs() / RAD_S_PER_RPM
        }

        #[func]
        pub fn set_engine_rpm(&mut self, rpm: f64) {
            self.refresh_between_ticks();
            match check::within("engine_rpm", rpm, 0.0..=100_000.0) {
                Ok(rpm) => self.car.write(|car| {
                    car.sim.set_crank_rad_s(rpm * RAD_S_PER_RPM);
                    car.sim.wake();
                    car.puppet.iter_mut().for_each(|puppet| puppet.is_crank_given = true);
                }),
                Err(error) => report::error(&self.to_gd(), error),
            }
        }
    }
}

#[godot_api]
impl IRigidBody3D for RaycastVehicle {
    fn on_notification(&mut self, what: Node3DNotification) {
        let is_spared = free_guard::notice(self, what);
        match what {
            Node3DNotification::PREDELETE if !is_spared => self.on_free(),
            Node3DNotification::CHILD_ORDER_CHANGED => self.settings_changed(),
            Node3DNotification::ENTER_TREE if !Engine::singleton().is_editor_hint() => {
                self.on_enter_tree();
            }
            Node3DNotification::EXIT_TREE => self.on_exit_tree(),
            Node3DNotification::Unknown(origin::NOTIFICATION_SHIFTED) => self.follow_origin(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_setup_warnings()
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
        check::within("assist", assist as f64, 0.0..=(flags.len() - 1) as f64)
            .inspect_err(|error| report::error(&self.to_gd(), error))
            .is_ok_and(|index| flags[index as usize])
    }

    /// Sizes the springs again for the present mass and its centre, so that the vehicle stands
    /// as modelled. Without it, mass added after the first tick makes it sag, as cargo would.
    #[func]
    fn fit_suspension(&mut self) {
        self.car.write(|car| car.rig.needs_fitting = true);
        self.settings_changed();
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        self.car
            .read(|car| self.setup_warnings(car))
            .into_iter()
            .map(GString::from)
            .collect()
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
        self.refresh_between_ticks();
        self.car.write(|car| car.sim.shift_to(car.sim.gear() + 1));
    }

    /// Changes down one gear, at any speed. From first it goes to neutral, and then to reverse. For
    /// a player's key, use [method request_shift_down].
    #[func]
    fn shift_down(&mut self) {
        self.refresh_between_ticks();
        self.car.write(|car| car.sim.shift_to(car.sim.gear() - 1));
    }
}

impl RaycastVehicle {
    /// What each wheel did in the last tick, in the order of [`Self::get_wheels`].
    pub fn wheel_telemetry(&self) -> impl ExactSizeIterator<Item = WheelTelemetry> {
        let count = self.read_sim(Vehicle::wheel_count);
        (0..count).map(|index| self.read_sim(|sim| sim.wheel(index)))
    }

    /// The same, each with its collider and that one's label, mapped through `read`, which must
    /// run no script.
    pub fn map_wheels<T>(
        &self,
        read: impl Fn(WheelTelemetry, Option<(Option<InstanceId>, SurfaceLabel)>) -> T,
    ) -> Vec<T> {
        self.car.read(|car| {
            let wheels = (0..car.sim.wheel_count()).map(|index| {
                let footing = car.slots.get(index).and_then(|slot| slot.footing.as_ref());
                let ground = footing.map(|footing| (footing.collider.id, footing.label));
                read(car.sim.wheel(index), ground)
            });
            wheels.collect()
        })
    }

    /// Reads the simulation and the chassis. `read` must run no script.
    pub fn read_chassis<T>(
        &self,
        read: impl FnOnce(&Vehicle, backroads_vehicle::ChassisState) -> T,
    ) -> T {
        self.car.read(|car| read(&car.sim, car.read_body()))
    }

    fn request_shift(&mut self, is_up: bool) -> bool {
        self.refresh_between_ticks();
        self.car.write(|car| {
            let body = car.read_body();
            car.sim.request_shift(&body, is_up)
        })
    }

    fn read_sim<T>(&self, read: impl FnOnce(&Vehicle) -> T) -> T {
        self.car.read(|car| read(&car.sim))
    }

    pub(super) fn wheel_children(&self) -> impl Iterator<Item = Gd<RaycastVehicleWheel>> + use<> {
        let children: Vec<_> = self.base().get_children().iter_shared().collect();
        children
            .into_iter()
            .filter_map(|child| child.try_cast().ok())
    }

    fn settings_changed(&mut self) {
        self.revision.bump();
        if Engine::singleton().is_editor_hint() && self.base().is_inside_tree() {
            self.base_mut()
                .call_deferred("update_configuration_warnings", &[]);
        }
    }

    pub(super) fn controls_changed(&mut self) {
        let controls = &mut self.controls;
        for pedal in [
            &mut controls.throttle,
            &mut controls.brake,
            &mut controls.handbrake,
            &mut controls.clutch,
        ] {
            *pedal = pedal.clamp(0.0, 1.0);
        }
        controls.steering = controls.steering.clamp(-1.0, 1.0);
        self.car.write(|car| car.controls = *controls);
    }

    fn chassis_changed(&mut self) {
        self.settings_changed();
    }

    fn thresholds_changed(&mut self) {
        self.car.write(|car| {
            car.thresholds = self.thresholds;
            car.sim.wake();
        });
    }

    fn lines_changed(&mut self) {
        self.revision.bump();
    }
}
