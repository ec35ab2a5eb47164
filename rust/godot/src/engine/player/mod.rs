//! `EngineSimPlayer`: its properties here, and what it does each tick in `tick`.

mod baking;
mod detail;
mod pump;
mod saving;
mod speaker;
mod tick;
mod worker;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_base::{InvalidValue, check};
use godot::classes::notify::Node3DNotification;
use godot::classes::{AudioStreamPlayer3D, Engine, IAudioStreamPlayer3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

pub use self::pump::shut_down;
use self::speaker::Speaker;
use self::tick::Simulation;
pub use self::worker::SharedRuntime;
use super::definition::EngineSimDefinition;
use crate::compat::free_guard;
use crate::compat::local_copies::LocalCopies;
use crate::support::{process_driver, report, thread_group};

const FASTEST_RPM: f64 = 100_000.0;
const VOLUME_RANGE_DB: std::ops::RangeInclusive<f64> = -200.0..=24.0;

/// A piston engine, simulated cylinder by cylinder, that gives both torque and sound.
///
/// Assign it to a [RaycastVehicle]'s `engine` to drive that car. Alone, it turns its own flywheel:
/// set [member throttle] and listen. It is heard like any [AudioStreamPlayer3D], so it needs a
/// camera or a listener, and `stop()` silences it without stopping the engine.
#[derive(GodotClass)]
#[class(init, tool, base = AudioStreamPlayer3D)]
pub struct EngineSimPlayer {
    /// The engine to run. Empty gives a five-litre V8. It can be changed while running.
    #[export]
    definition: Option<Gd<EngineSimDefinition>>,
    /// Only `duplicate()` sets it. See [code]resource_local_to_scene[/code].
    #[var(get = get_is_copy, set = set_is_copy, usage_flags = [STORAGE, INTERNAL])]
    _is_copy: PhantomVar<bool>,
    /// The pedal, from 0 to 1. A vehicle that uses this engine sets it.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    throttle: f64,
    /// Switch it off to stop the engine.
    #[export]
    #[init(val = true)]
    ignition: bool,
    /// Works the starter whenever the ignition is on and the engine is not running. Switch it off
    /// for a car that stays stalled until you set [member starter]. It gives up with a warning after
    /// 10 s of cranking, until the throttle is pressed or [member ignition] is switched off and on.
    #[export]
    #[init(val = true)]
    auto_start: bool,
    /// Cranks the engine for as long as it is true.
    #[var]
    starter: bool,
    /// Has the vehicle use the gearbox in the engine's file, if there is one, in place of its own.
    #[export]
    use_gearbox: bool,
    /// In a vehicle, makes torque roughly proportional to the pedal. Off, the pedal works the
    /// throttle directly, and a third of its travel gives nearly full torque at low revs.
    #[export]
    #[init(val = true)]
    progressive_pedal: bool,

    /// Resists the crank while no vehicle uses the engine, in N·m. Too much stalls it.
    #[export_group(name = "Without a Vehicle")]
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "N·m"))]
    #[var(set)]
    load_torque: f64,
    /// Turns with the flywheel while no vehicle uses the engine, in kg·m². Raise it to rev slowly.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "kg·m²"))]
    #[var(set)]
    load_inertia: f64,
    /// Above 0, holds the crank at this speed like a dyno. Set it each tick to give sound to a
    /// drivetrain of your own.
    #[export(range = (0.0, 20000.0, 1.0, or_greater, suffix = "rpm"))]
    #[var(set)]
    held_rpm: f64,

    /// Volume of the tailpipes. Lower it for a view from inside the car.
    #[export_group(name = "Layers")]
    #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
    #[var(set)]
    exhaust_volume_db: f64,
    /// Volume of the induction roar, which opens up with the throttle.
    #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
    #[var(set)]
    intake_volume_db: f64,
    /// Volume of the valves and the block. Raise it for an old or air-cooled engine.
    #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
    #[var(set)]
    mechanical_volume_db: f64,
    /// Volume of the starter motor.
    #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
    #[var(set)]
    starter_volume_db: f64,
    /// Volume of the pops after lifting off at speed. Use -80 for a well-mannered road car.
    #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
    #[var(set)]
    crackle_volume_db: f64,

    /// How much work the engine gets. Auto goes by the distance to the nearest listener, and is
    /// Full with no listener. Use Silent on a server.
    #[export_group(name = "Detail")]
    #[export(enum = (Auto, Full, Reduced, Distant, Silent))]
    #[var(set)]
    detail: i64,
    /// Where Auto drops to Reduced, in metres. Lower it if many engines are near at once.
    #[export(range = (0.0, 500.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 25.0)]
    reduced_distance: f64,
    /// Where Auto drops to Distant, in metres. Lower it for dense traffic.
    #[export(range = (0.0, 500.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 60.0)]
    distant_distance: f64,
    /// Where Auto drops to Silent, in metres, unless `max_distance` is nearer.
    #[export(range = (0.0, 2000.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 500.0)]
    silent_distance: f64,

    /// Holds the idle speed by letting in more air. Without it the idle is wherever it settles.
    #[export_group(name = "Simulation")]
    #[export]
    #[init(val = true)]
    idle_control: bool,
    /// Shuts off the fuel while the engine is driven with the pedal up.
    #[export]
    #[init(val = true)]
    overrun_fuel_cut: bool,
    /// Seeds the variation from one firing to the next. Give like engines different seeds.
    #[export]
    combustion_seed: i64,
    /// Real Time never waits for the worker, and reuses the last torque when it is late. Lockstep
    /// waits, and repeats bit for bit. Auto is Lockstep when headless or recording a movie.
    #[export]
    #[var(set, hint = ENUM, hint_string = "Auto,Real Time,Lockstep")]
    sync_mode: i64,

    /// Crank speed in revolutions per minute. Setting it spins the engine up at once.
    #[var(get, set, usage_flags = [NONE])]
    rpm: PhantomVar<f64>,
    /// Torque at the crank after friction, in N·m. It is negative when the engine brakes.
    #[var(get, no_set, usage_flags = [NONE])]
    torque: PhantomVar<f64>,
    /// The speed at which the gauge turns red, in rpm.
    #[var(get, no_set, usage_flags = [NONE])]
    redline_rpm: PhantomVar<f64>,
    /// Absolute pressure in the intake manifold, in pascals.
    #[var(get, no_set, usage_flags = [NONE])]
    manifold_pressure: PhantomVar<f64>,
    /// Fuel used so far, in litres.
    #[var(get, no_set, usage_flags = [NONE])]
    fuel_used_litres: PhantomVar<f64>,
    /// The level of detail in use: [constant DETAIL_FULL] to [constant DETAIL_SILENT].
    #[var(get, no_set, usage_flags = [NONE])]
    current_detail: PhantomVar<i64>,
    /// How many ticks reused the last torque because the worker was late. Always 0 in lockstep.
    #[var(get, no_set, usage_flags = [NONE])]
    missed_tick_count: PhantomVar<i64>,

    #[init(val = Speaker::install(&mut base.to_init_gd()))]
    speaker: Speaker,
    simulation: Simulation,
    shown_warnings: PackedStringArray,
    base: Base<AudioStreamPlayer3D>,
}

impl process_driver::Paced for EngineSimPlayer {
    fn on_tick(&mut self) {
        self.on_physics_tick();
    }
}

#[godot_api]
impl IAudioStreamPlayer3D for EngineSimPlayer {
    fn on_notification(&mut self, what: Node3DNotification) {
        free_guard::notice(self, what);
        match what {
            _ if Engine::singleton().is_editor_hint() => self.watch_setup(what),
            Node3DNotification::ENTER_TREE => self.start_up(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if ["stream", "max_polyphony", "playback_type"]
            .iter()
            .any(|name| property.property_name == *name)
        {
            property.usage = PropertyUsageFlags::NONE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api]
impl EngineSimPlayer {
    /// [member sync_mode]: Lockstep when headless or recording a movie, and otherwise Real Time.
    #[constant]
    const SYNC_AUTO: i64 = 0;
    /// [member sync_mode]: never waits for the worker.
    #[constant]
    const SYNC_REAL_TIME: i64 = 1;
    /// [member sync_mode]: waits for the worker, and repeats bit for bit.
    #[constant]
    const SYNC_LOCKSTEP: i64 = 2;
    /// [member detail]: by distance.
    #[constant]
    const DETAIL_AUTO: i64 = 0;
    /// [member detail]: the whole model, with all of its sound.
    #[constant]
    const DETAIL_FULL: i64 = 1;
    /// [member detail]: coarser gas steps, and no impulse response.
    #[constant]
    const DETAIL_REDUCED: i64 = 2;
    /// [member detail]: torque and pulses from tables baked from the full model.
    #[constant]
    const DETAIL_DISTANT: i64 = 3;
    /// [member detail]: torque from those tables, and no sound.
    #[constant]
    const DETAIL_SILENT: i64 = 4;

    /// The engine has caught.
    #[signal]
    fn started();

    /// The engine has stalled or been switched off.
    #[signal]
    fn stopped();

    /// Whether the engine is turning under its own power.
    #[func]
    fn is_running(&self) -> bool {
        self.simulation.is_running
    }

    #[func(rename = _get_is_copy)]
    fn get_is_copy(&self) -> bool {
        false
    }

    #[func(rename = _set_is_copy)]
    fn set_is_copy(&mut self, _is_copy: bool) {
        self.definition = LocalCopies::default().of(self.definition.as_ref());
    }

    #[func]
    fn get_redline_rpm(&self) -> f64 {
        self.wanted_model().redline_rad_s() / RAD_S_PER_RPM
    }

    #[func]
    fn get_manifold_pressure(&self) -> f64 {
        self.simulation.status.manifold_pressure_pa
    }

    #[func]
    fn get_fuel_used_litres(&self) -> f64 {
        1e3 * (self.simulation.earlier_fuel_m3 + self.simulation.status.fuel_used_m3)
    }

    #[func]
    fn get_current_detail(&self) -> i64 {
        Self::DETAIL_FULL + self.simulation.level as i64
    }

    #[func]
    fn get_missed_tick_count(&self) -> i64 {
        self.simulation.missed_tick_count
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let mut warnings = PackedStringArray::new();
        let error = self
            .definition
            .as_ref()
            .map(|definition| definition.get("error").to_string());
        if let Some(error) = error.filter(|error| !error.is_empty()) {
            warnings.push(&format!(
                "`definition` has an error, so the last good engine runs:\n{error}"
            ));
        }
        let vehicle = self
            .base()
            .get_parent()
            .filter(|parent| parent.is_class("RaycastVehicle"));
        if vehicle.is_some_and(|vehicle| vehicle.get("engine") != self.to_gd().to_variant()) {
            warnings.push(
                "This engine does not drive its parent. Assign it to the vehicle's `engine`.",
            );
        }
        warnings
    }

    #[func]
    fn get_rpm(&self) -> f64 {
        self.simulation.speed_rad_s() / RAD_S_PER_RPM
    }

    #[func]
    fn set_rpm(&mut self, rpm: f64) {
        if let Some(rpm) = self.accept(check::within("rpm", rpm, 0.0..=FASTEST_RPM)) {
            self.simulation.spin_to_rad_s = Some(rpm * RAD_S_PER_RPM);
        }
    }

    #[func]
    fn get_torque(&self) -> f64 {
        self.simulation.status.torque_nm
    }

    #[func]
    fn set_detail(&mut self, detail: i64) {
        let checked = check::within("detail", detail as f64, 0.0..=Self::DETAIL_SILENT as f64);
        self.detail = self.accept(checked).map_or(self.detail, |_| detail);
    }

    #[func]
    fn set_sync_mode(&mut self, mode: i64) {
        let checked = check::within("sync_mode", mode as f64, 0.0..=Self::SYNC_LOCKSTEP as f64);
        self.sync_mode = self.accept(checked).map_or(self.sync_mode, |_| mode);
    }

    #[func]
    fn set_throttle(&mut self, throttle: f64) {
        let throttle = self.accept(check::finite("throttle", throttle));
        self.throttle = throttle.unwrap_or(self.throttle).clamp(0.0, 1.0);
    }

    #[func]
    fn set_load_torque(&mut self, torque: f64) {
        self.load_torque = self
            .accept(check::within("load_torque", torque, 0.0..=1e9))
            .unwrap_or(self.load_torque);
    }

    #[func]
    fn set_load_inertia(&mut self, inertia: f64) {
        self.load_inertia = self
            .accept(check::within("load_inertia", inertia, 0.0..=1e9))
            .unwrap_or(self.load_inertia);
    }

    #[func]
    fn set_held_rpm(&mut self, rpm: f64) {
        self.held_rpm = self
            .accept(check::within("held_rpm", rpm, 0.0..=FASTEST_RPM))
            .unwrap_or(self.held_rpm);
    }

    #[func]
    fn set_exhaust_volume_db(&mut self, volume_db: f64) {
        self.exhaust_volume_db =
            self.volume_or("exhaust_volume_db", volume_db, self.exhaust_volume_db);
    }

    #[func]
    fn set_intake_volume_db(&mut self, volume_db: f64) {
        self.intake_volume_db =
            self.volume_or("intake_volume_db", volume_db, self.intake_volume_db);
    }

    #[func]
    fn set_mechanical_volume_db(&mut self, volume_db: f64) {
        self.mechanical_volume_db =
            self.volume_or("mechanical_volume_db", volume_db, self.mechanical_volume_db);
    }

    #[func]
    fn set_starter_volume_db(&mut self, volume_db: f64) {
        self.starter_volume_db =
            self.volume_or("starter_volume_db", volume_db, self.starter_volume_db);
    }

    #[func]
    fn set_crackle_volume_db(&mut self, volume_db: f64) {
        self.crackle_volume_db =
            self.volume_or("crackle_volume_db", volume_db, self.crackle_volume_db);
    }

    #[func]
    fn set_reduced_distance(&mut self, distance: f64) {
        self.reduced_distance = self
            .accept(check::not_negative("reduced_distance", distance))
            .unwrap_or(self.reduced_distance);
    }

    #[func]
    fn set_distant_distance(&mut self, distance: f64) {
        self.distant_distance = self
            .accept(check::not_negative("distant_distance", distance))
            .unwrap_or(self.distant_distance);
    }

    #[func]
    fn set_silent_distance(&mut self, distance: f64) {
        self.silent_distance = self
            .accept(check::not_negative("silent_distance", distance))
            .unwrap_or(self.silent_distance);
    }

    /// The warnings depend on the parent and on the definition's files, which tell us nothing.
    fn watch_setup(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            self.base_mut().set_process(true);
        } else if what == Node3DNotification::PROCESS
            && self.shown_warnings != self.get_setup_warnings()
        {
            self.shown_warnings = self.get_setup_warnings();
            self.base_mut().update_configuration_warnings();
        }
    }

    fn accept(&self, checked: Result<f64, InvalidValue>) -> Option<f64> {
        checked
            .inspect_err(|error| report::error(&self.to_gd(), error))
            .ok()
    }

    fn volume_or(&self, name: &'static str, volume_db: f64, old_volume_db: f64) -> f64 {
        // `linear_to_db(0.0)` is minus infinity, and a fair way to ask for silence.
        let volume_db = volume_db.clamp(*VOLUME_RANGE_DB.start(), f64::INFINITY);
        self.accept(check::within(name, volume_db, VOLUME_RANGE_DB))
            .unwrap_or(old_volume_db)
    }
}
