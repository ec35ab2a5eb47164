//! The resource that says what an engine is.

mod layout;
mod loading;
pub mod script;
mod sharing;

use std::sync::Arc;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_base::{BundledGearbox, check};
use backroads_engine::{EngineModel, MAX_SPEED_RAD_S, dyno};
use godot::classes::IResource;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

pub use loading::reload_all;
pub use sharing::Blueprint;

use crate::support::report;
use layout::Described;
use loading::{Loaded, Logging};

/// A piston engine, for an [EngineSimPlayer] to run.
///
/// It comes from an engine-sim `.mr` file, through [method from_file], `load` or
/// [member file_path]. With no file, the properties below describe it; they start as a five-litre
/// V8. After a bad edit [member error] says what is wrong, and the last good engine stays in use.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct EngineSimDefinition {
    // Godot restores properties in this order, and `file_path` needs the two before it.
    /// The files of the last script that loaded, which make a saved definition whole.
    #[var(get = get_embedded_script, set = set_embedded_script, usage_flags = [STORAGE, INTERNAL])]
    _embedded_script: PhantomVar<VarDictionary>,
    /// In a file with several engines, the name of the node to use. Empty leaves it to the file.
    #[export]
    #[var(set)]
    engine_node: GString,
    /// The `.mr` script: a `res://`, `user://` or absolute path. Empty uses the properties below.
    /// A saved definition holds a copy of its files, for when they are missing or broken.
    #[export(file = "*.mr")]
    #[var(set)]
    file_path: GString,
    /// What is wrong, with the file, line and column. Empty when all is well.
    #[var(get, no_set, hint = MULTILINE_TEXT, usage_flags = [EDITOR, READ_ONLY])]
    error: PhantomVar<GString>,
    /// What was odd about the script, but did not stop it loading.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    warnings: PhantomVar<PackedStringArray>,
    /// The volume that all the pistons sweep, in litres.
    #[var(get, no_set, hint = NONE, hint_string = "suffix:L", usage_flags = [EDITOR, READ_ONLY])]
    displacement_litres: PhantomVar<f64>,
    /// The name to show to players.
    #[export]
    #[var(get, set)]
    engine_name: PhantomVar<GString>,

    #[export_group(name = "Block")]
    /// How the cylinders are placed: one of the `LAYOUT_` constants. In a V or a flat engine they
    /// are numbered from the front, the odd ones in one bank and the even ones in the other.
    #[export(enum = (Inline, V, Flat, Radial))]
    #[var(get, set)]
    layout: PhantomVar<i64>,
    /// The number of cylinders; odd for a radial. Zero if a script has never loaded.
    #[export(range = (1.0, 24.0))]
    #[var(get, set)]
    cylinder_count: PhantomVar<i64>,
    /// The angle between the banks of a V, in degrees.
    #[export(range = (10.0, 180.0, 0.5, degrees))]
    #[var(get, set)]
    bank_angle_degrees: PhantomVar<f64>,
    /// The diameter of a cylinder, in millimetres. Torque grows with its square.
    #[export(range = (30.0, 200.0, 0.01, suffix = "mm"))]
    #[var(get, set)]
    bore_mm: PhantomVar<f64>,
    /// The travel of a piston, in millimetres, from 0.4 to 2 times the bore. A short stroke allows
    /// a higher redline.
    #[export(range = (30.0, 200.0, 0.01, suffix = "mm"))]
    #[var(get, set)]
    stroke_mm: PhantomVar<f64>,
    /// A cylinder's greatest volume over its least. More gives more torque from the same fuel.
    #[export(range = (5.0, 16.0, 0.1))]
    #[var(get, set)]
    compression_ratio: PhantomVar<f64>,

    #[export_group(name = "Firing")]
    /// The crank of a V8: one of the `CRANK_PLANE_` constants. Cross burbles and flat howls.
    #[export(enum = (Cross, Flat))]
    #[var(get, set)]
    crank_plane: PhantomVar<i64>,
    /// Makes the banks of a V share crank pins, so that it fires unevenly unless its angle suits
    /// its cylinders. A V-twin always shares its pin.
    #[export]
    #[var(get, set)]
    shared_crank_pins: PhantomVar<bool>,
    /// Each cylinder's number once, from 1, such as `[1, 3, 4, 2]`. Empty gives a usual order.
    #[export]
    #[var(get, set)]
    firing_order: PhantomVar<PackedInt32Array>,
    /// The crank angle from each firing to the next, adding up to 720: `[270, 450]` makes a
    /// cross-plane twin. Empty spaces them as the layout does.
    #[export]
    #[var(get, set)]
    firing_gaps_degrees: PhantomVar<PackedFloat64Array>,

    #[export_group(name = "Cam and Intake")]
    /// The crank angle for which a valve is more than a tenth open, in degrees. More moves the
    /// torque up the rev range and roughens the idle.
    #[export(range = (170.0, 290.0, 1.0, degrees))]
    #[var(get, set)]
    cam_duration_degrees: PhantomVar<f64>,
    /// The cam angle between the exhaust's peak lift and the intake's, in degrees. Less makes them
    /// overlap more, for a lumpier idle.
    #[export(range = (100.0, 125.0, 0.5, degrees))]
    #[var(get, set)]
    lobe_separation_degrees: PhantomVar<f64>,
    /// Scales the ports, runners and throttle. More keeps the torque up at high revs.
    #[export(range = (0.3, 2.0, 0.01))]
    #[var(get, set)]
    breathing: PhantomVar<f64>,

    #[export_group(name = "Exhaust")]
    /// Which cylinders share a collector: one of the `COLLECTORS_` constants.
    #[export]
    #[var(get, set, hint = ENUM, hint_string = "Single,Per Bank,Per Cylinder")]
    collectors: PhantomVar<i64>,
    /// The length of the shortest pipe from a cylinder to its collector, in metres.
    #[export(range = (0.1, 2.0, 0.01, suffix = "m"))]
    #[var(get, set)]
    header_length: PhantomVar<f64>,
    /// How much longer the longest such pipe is, in metres. Unequal pipes rumble.
    #[export(range = (0.0, 2.0, 0.01, suffix = "m"))]
    #[var(get, set)]
    header_inequality: PhantomVar<f64>,
    /// The length from the collector to the open end, in metres. Longer is deeper.
    #[export(range = (0.2, 6.0, 0.01, suffix = "m"))]
    #[var(get, set)]
    exhaust_length: PhantomVar<f64>,
    /// What the exhaust is heard through: one of the `SILENCER_` constants. It changes no torque.
    #[export]
    #[var(get, set, hint = ENUM, hint_string = "Sport,Mild,Mild Reverberant,Open,Sharp")]
    silencer: PhantomVar<i64>,

    #[export_group(name = "Speeds")]
    /// The highest speed worth using, in rpm. The limiter is 3% above it, and the mean piston speed
    /// may not pass 30 m/s.
    #[export(range = (2000.0, 20000.0, 50.0, suffix = "rpm"))]
    #[var(get, set)]
    redline_rpm: PhantomVar<f64>,
    /// The speed that the idle control holds, in rpm, from 400 to 40% of the redline. Zero chooses
    /// one to suit.
    #[export(range = (0.0, 8000.0, 10.0, suffix = "rpm"))]
    #[var(get, set)]
    idle_rpm: PhantomVar<f64>,
    /// Scales the flywheel that suits the engine. Less revs faster and stalls sooner.
    #[export(range = (0.3, 10.0, 0.01))]
    #[var(get, set)]
    flywheel_scale: PhantomVar<f64>,

    described: Described,
    /// Some once a script has been asked for, even if it did not load.
    loaded: Option<Loaded>,
    /// What a saved definition brought, until `file_path` is restored.
    restored: Option<script::Embedded>,
    base: Base<Resource>,
}

// It needs a macro that the struct's derive defines.
mod accessors;

#[godot_api]
impl IResource for EngineSimDefinition {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        if self.loaded.is_none() {
            if matches!(name.as_str(), "engine_node" | "warnings") {
                property.usage = PropertyUsageFlags::NONE;
            }
        } else if (name == "error" && self.get_error().is_empty())
            || (name == "warnings" && self.get_warnings().is_empty())
        {
            property.usage = PropertyUsageFlags::NONE;
        } else if let Some(is_from_script) = accessors::is_read_from_script(&name) {
            property.usage = match is_from_script {
                true => PropertyUsageFlags::EDITOR | PropertyUsageFlags::READ_ONLY,
                false => PropertyUsageFlags::NONE,
            };
        } else if matches!(name.as_str(), "engine_node" | "file_path")
            && super::import::is_script(&self.base().get_path())
        {
            // This resource is the script itself, so the editor could not save a change.
            property.usage |= PropertyUsageFlags::READ_ONLY;
        }
    }
}

#[godot_api(secondary)]
impl EngineSimDefinition {
    /// One row of cylinders. A single is this too.
    #[constant]
    const LAYOUT_INLINE: i32 = 0;
    /// Two rows at [member bank_angle_degrees].
    #[constant]
    const LAYOUT_V: i32 = 1;
    /// Two opposed rows: a boxer.
    #[constant]
    const LAYOUT_FLAT: i32 = 2;
    /// A star of cylinders on one master rod.
    #[constant]
    const LAYOUT_RADIAL: i32 = 3;

    /// Each bank of a V8 fires unevenly.
    #[constant]
    const CRANK_PLANE_CROSS: i32 = 0;
    /// The banks of a V8 fire in turn.
    #[constant]
    const CRANK_PLANE_FLAT: i32 = 1;

    /// All cylinders share one collector.
    #[constant]
    const COLLECTORS_SINGLE: i32 = 0;
    /// Each bank has its own collector.
    #[constant]
    const COLLECTORS_PER_BANK: i32 = 1;
    /// Each cylinder has its own pipe.
    #[constant]
    const COLLECTORS_PER_CYLINDER: i32 = 2;

    /// A sports silencer, outdoors.
    #[constant]
    const SILENCER_SPORT: i32 = 0;
    /// A road car's silencer: deep, and quiet on top.
    #[constant]
    const SILENCER_MILD: i32 = 1;
    /// A road car's silencer, between walls.
    #[constant]
    const SILENCER_MILD_REVERBERANT: i32 = 2;
    /// A straight-through box.
    #[constant]
    const SILENCER_OPEN: i32 = 3;
    /// Bare pipes: short and bright.
    #[constant]
    const SILENCER_SHARP: i32 = 4;

    /// Reads a `.mr` script, with its imports and WAV files, from a `res://`, `user://` or absolute
    /// path. It never returns null: look at [member error].
    #[func]
    pub fn from_file(path: GString) -> Gd<Self> {
        Self::reading(path, Logging::On)
    }

    /// Reads the script again if it, or a file that it uses, has changed. The editor does this by
    /// itself.
    #[func]
    fn reload(&mut self) {
        if self.loaded.as_ref().is_some_and(Loaded::is_stale) {
            self.read_script(self.logging_of_reload());
        }
    }

    /// The steady torque at the crank, in N·m, with the engine held at [param rpm] and the pedal at
    /// [param throttle], from 0 to 1. It is negative where the engine brakes, and zero with no
    /// engine. This simulates about a second of running, so keep the result.
    #[func]
    fn measure_torque(&self, rpm: f64, throttle: f64) -> f64 {
        let top_rpm = (MAX_SPEED_RAD_S / RAD_S_PER_RPM).floor();
        let checked = check::within("rpm", rpm, 0.0..=top_rpm).and(check::within(
            "throttle",
            throttle,
            0.0..=1.0,
        ));
        if let Err(error) = checked {
            report::error(&self.to_gd(), format_args!("measure_torque: {error}"));
            return 0.0;
        }
        let measure = |model| dyno::measure_torque_nm(&model, rpm * RAD_S_PER_RPM, throttle);
        self.model().map_or(0.0, measure)
    }

    /// The forward ratios of the script's gearbox, first gear first. Empty with no script.
    #[func]
    fn get_gear_ratios(&self) -> PackedFloat64Array {
        let gearbox = self.gearbox();
        gearbox.map_or_else(Default::default, |gearbox| gearbox.forward_ratios.into())
    }

    /// The final drive ratio of the script's vehicle. Zero with no script.
    #[func]
    fn get_final_drive(&self) -> f64 {
        self.gearbox().map_or(0.0, |gearbox| gearbox.final_drive)
    }

    /// The paths of the scripts and WAV files that the engine came from, its own script first.
    #[func]
    fn get_source_files(&self) -> PackedStringArray {
        let paths = self.good_script().into_iter().flat_map(|good| &good.files);
        paths.map(GString::from).collect()
    }
}

impl EngineSimDefinition {
    /// The last good engine. It is the same `Arc` until the engine changes.
    pub fn model(&self) -> Option<Arc<EngineModel>> {
        match &self.loaded {
            Some(loaded) => loaded.model.clone(),
            None => self.described_engine().model.clone(),
        }
    }

    /// The last good script's gearbox.
    pub fn gearbox(&self) -> Option<BundledGearbox> {
        Some(self.good_script()?.gearbox.clone())
    }
}
