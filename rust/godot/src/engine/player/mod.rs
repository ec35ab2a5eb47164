//! `EngineSimPlayer`: what users see of it here, and what it does each tick in `tick`.

pub mod sound_thread;
mod speaker;
mod tick;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_base::{BundledGearbox, InvalidValue, check};
use backroads_engine::player::EnginePlayer;
use backroads_engine::runtime::DetailLevel;
use godot::classes::AudioStreamPlayer3D;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use self::speaker::EngineSpeaker;
use super::EngineSimDefinition;
use crate::compat::local_copies::LocalCopies;
use crate::support::changes::Dirty;
use crate::support::prelude::*;
use crate::support::properties::Choice;

const FASTEST_RPM: f64 = 100_000.0;
const LOUDEST_DB: f64 = 24.0;

class! {
    /// A piston engine, simulated cylinder by cylinder, that gives both torque and sound.
    ///
    /// Assign it to a [RaycastVehicle]'s `engine` to drive that car. Alone, it turns its own
    /// flywheel: set [member throttle] and listen. It is heard like any [AudioStreamPlayer3D], so
    /// it needs a camera or a listener, and `stop()` silences it without stopping the engine.
    pub struct EngineSimPlayer: AudioStreamPlayer3D,
        with speaker: EngineSpeaker = EngineSpeaker::install
    {
        pub(super) player: EnginePlayer,
        /// Marked when the engine to run, or the way to wait for it, may have changed.
        #[init(val = Dirty::marked(()))]
        edits: Dirty,
        gearbox: Option<BundledGearbox>,
        /// The physics frame of a vehicle's last call.
        driven_frame: Option<u64>,
    }
    properties() {
        /// The engine to run. Empty gives a five-litre V8. It can be changed while running.
        #[export]
        definition: Option<Gd<EngineSimDefinition>>, then mark_edited;
        /// The pedal, from 0 to 1. A vehicle that uses this engine sets it.
        #[export(range = (0.0, 1.0, 0.01))]
        throttle: f64 => player.state.throttle, clamp 0.0..=1.0;
        /// Switch it off to stop the engine.
        #[export]
        ignition: bool => player.settings.ignition;
        /// Works the starter whenever the ignition is on and the engine is not running. Switch it
        /// off for a car that stays stalled until you set [member starter]. It gives up with a
        /// warning after 10 s of cranking, until the throttle is pressed or [member ignition] is
        /// switched off and on.
        #[export]
        auto_start: bool => player.settings.auto_start;
        /// Cranks the engine for as long as it is true.
        starter: bool => player.state.starter;
        /// Has the vehicle use the gearbox in the engine's file, if there is one, in place of its
        /// own.
        #[export]
        use_gearbox: bool;
        /// In a vehicle, makes torque roughly proportional to the pedal. Off, the pedal works the
        /// throttle directly, and a third of its travel gives nearly full torque at low revs.
        #[export]
        progressive_pedal: bool => player.settings.progressive_pedal;
        /// Resists the crank while no vehicle uses the engine, in N·m. Too much stalls it.
        #[export_group(name = "Without a Vehicle")]
        #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "N·m"))]
        load_torque: f64 => player.settings.load_torque_nm, in 0.0..=1e9;
        /// Turns with the flywheel while no vehicle uses the engine, in kg·m². Raise it to rev
        /// slowly.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "kg·m²"))]
        load_inertia: f64 => player.settings.load_inertia_kg_m2, in 0.0..=1e9;
        /// Above 0, holds the crank at this speed like a dyno. Set it each tick to give sound to a
        /// drivetrain of your own.
        #[export(range = (0.0, 20000.0, 1.0, or_greater, suffix = "rpm"))]
        held_rpm: f64 => player.settings.held_rpm, in 0.0..=FASTEST_RPM;
        /// Volume of the tailpipes. Lower it for a view from inside the car.
        #[export_group(name = "Layers")]
        #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
        exhaust_volume_db: f64 => player.settings.volumes.exhaust_db, in check_volume;
        /// Volume of the induction roar, which opens up with the throttle.
        #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
        intake_volume_db: f64 => player.settings.volumes.intake_db, in check_volume;
        /// Volume of the valves and the block. Raise it for an old or air-cooled engine.
        #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
        mechanical_volume_db: f64 => player.settings.volumes.mechanical_db, in check_volume;
        /// Volume of the starter motor.
        #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
        starter_volume_db: f64 => player.settings.volumes.starter_db, in check_volume;
        /// Volume of the pops after lifting off at speed. Use -80 for a well-mannered road car.
        #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
        crackle_volume_db: f64 => player.settings.volumes.crackle_db, in check_volume;
        /// How much work the engine gets. Auto goes by the distance to the nearest listener, and is
        /// Full with no listener. Use Silent on a server.
        #[export_group(name = "Detail")]
        #[export(enum = (Auto, Full, Reduced, Distant, Silent))]
        detail: i64 => player.settings.detail;
        /// Where Auto drops to Reduced, in metres. Lower it if many engines are near at once.
        #[export(range = (0.0, 500.0, 1.0, or_greater, suffix = "m"))]
        reduced_distance: f64 => player.settings.reduced_distance_m, in 0.0..;
        /// Where Auto drops to Distant, in metres. Lower it for dense traffic.
        #[export(range = (0.0, 500.0, 1.0, or_greater, suffix = "m"))]
        distant_distance: f64 => player.settings.distant_distance_m, in 0.0..;
        /// Where Auto drops to Silent, in metres, unless `max_distance` is nearer.
        #[export(range = (0.0, 2000.0, 1.0, or_greater, suffix = "m"))]
        silent_distance: f64 => player.settings.silent_distance_m, in 0.0..;
        /// Holds the idle speed by letting in more air. Without it the idle is wherever it settles.
        #[export_group(name = "Simulation")]
        #[export]
        idle_control: bool => player.settings.idle_control;
        /// Shuts off the fuel while the engine is driven with the pedal up.
        #[export]
        overrun_fuel_cut: bool => player.settings.fuel_cut;
        /// Seeds the variation from one firing to the next. Give like engines different seeds.
        #[export]
        combustion_seed: i64, then mark_edited;
        /// Real Time never waits for the worker, and reuses the last torque when it is late.
        /// Lockstep waits, and repeats bit for bit. Auto is Lockstep when headless or recording a
        /// movie.
        #[export]
        sync_mode(hint = ENUM, hint_string = "Auto,Real Time,Lockstep"): i64,
            in 0..=Self::SYNC_LOCKSTEP, then mark_edited;
        /// Crank speed in revolutions per minute. Setting it spins the engine up at once.
        rpm: f64, in 0.0..=FASTEST_RPM,
            get |this| this.player.speed_rad_s() / RAD_S_PER_RPM,
            set |this, rpm| this.player.state.spin_to_rad_s = Some(rpm * RAD_S_PER_RPM);
    }
    readings {
        /// Torque at the crank after friction, in N·m. It is negative when the engine brakes.
        torque: f64 = |this| this.player.state.shown.torque_nm;
        /// The speed at which the gauge turns red, in rpm.
        redline_rpm: f64 = |this| this.wanted_model().redline_rad_s() / RAD_S_PER_RPM;
        /// Absolute pressure in the intake manifold, in pascals.
        manifold_pressure: f64 = |this| this.player.state.shown.manifold_pressure_pa;
        /// Fuel used so far, in litres.
        fuel_used_litres: f64 = |this| 1e3 * this.player.fuel_used_m3();
        /// The level of detail in use: [constant DETAIL_FULL] to [constant DETAIL_SILENT].
        current_detail: i64 = |this| Self::DETAIL_FULL + this.player.state.level as i64;
        /// How many ticks reused the last torque because the worker was late. Always 0 in lockstep.
        missed_tick_count: i64 = |this| this.player.missed_tick_count() as i64;
    }
    hidden {
        is_copy: bool, get |_| false, set |this, _| this.copy_local_definition();
    }
    members {
        /// [member sync_mode]: Lockstep when headless or recording a movie, and otherwise Real
        /// Time.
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
    }
    virtuals {
        fn on_validate_property(&self, property: &mut PropertyInfo) {
            let own = ["stream", "max_polyphony", "playback_type"];
            if own.iter().any(|name| property.property_name == *name) {
                property.usage = PropertyUsageFlags::NONE;
            }
        }
    }
}

#[godot_api(secondary)]
impl EngineSimPlayer {
    /// Whether the engine is turning under its own power.
    #[func]
    fn is_running(&self) -> bool {
        self.player.state.is_running
    }

    fn copy_local_definition(&mut self) {
        self.set_definition(LocalCopies::default().of(self.definition.as_ref()));
    }
}

impl Choice for Option<DetailLevel> {
    const OPTIONS: &[Self] = &[
        None,
        Some(DetailLevel::Full),
        Some(DetailLevel::Reduced),
        Some(DetailLevel::Distant),
        Some(DetailLevel::Silent),
    ];
}

/// `linear_to_db(0.0)` is minus infinity, and a fair way to ask for silence.
fn check_volume(name: &'static str, volume_db: f64) -> Result<f64, InvalidValue> {
    let (is_allowed, expected) = (
        volume_db <= LOUDEST_DB,
        format_args!("at most {LOUDEST_DB}"),
    );
    check::that(
        name,
        volume_db.clamp(f64::MIN, f64::INFINITY),
        is_allowed,
        expected,
    )
}
