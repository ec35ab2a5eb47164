//! The resource that says what an engine is.

mod choices;
mod loading;
mod measuring;

use std::sync::Arc;

use backroads_base::BundledGearbox;
use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::layout::MAX_LAYOUT_CYLINDERS;
use backroads_engine::{EngineLayout, EngineModel};
use backroads_engine_script::EngineDefinition;
use godot::classes::IResource;
use godot::init::is_editor_hint;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::{CACHE, script_files};
use crate::support::prelude::*;
use crate::support::properties::{Refusal, Stored};

/// The figures that a script's engine gives too.
const READ_FROM_SCRIPT: [&str; 7] = [
    "engine_name",
    "cylinder_count",
    "bore_mm",
    "stroke_mm",
    "compression_ratio",
    "redline_rpm",
    "idle_rpm",
];
/// The others, which mean nothing beside a script.
const LAYOUT_ONLY: [&str; 15] = [
    "layout",
    "bank_angle_degrees",
    "crank_plane",
    "shared_crank_pins",
    "firing_order",
    "firing_gaps_degrees",
    "cam_duration_degrees",
    "lobe_separation_degrees",
    "breathing",
    "collectors",
    "header_length",
    "header_inequality",
    "exhaust_length",
    "silencer",
    "flywheel_scale",
];

class! {
    /// A piston engine, for an [EngineSimPlayer] to run.
    ///
    /// It comes from an engine-sim `.mr` file, through [method from_file], `load` or
    /// [member file_path]. With no file, the properties below describe it; they start as a
    /// five-litre V8. After a bad edit [member error] says what is wrong, and the last good engine
    /// stays in use.
    pub struct EngineSimDefinition: Resource {
        /// The files of the last script that loaded, which make a saved definition whole.
        // Godot restores properties in this order, and `file_path` needs the two before it.
        #[var(
            get = get_embedded_script, set = set_embedded_script, usage_flags = [STORAGE, INTERNAL]
        )]
        _embedded_script: PhantomVar<VarDictionary>,
        figures: EngineLayout,
        #[init(val = EngineDefinition::new(&CACHE))]
        engine: EngineDefinition,
    }
    properties() {
        /// In a file with several engines, the name of the node to use. Empty leaves it to the
        /// file.
        #[export]
        engine_node: GString, then follow_engine_node;
        /// The `.mr` script: a `res://`, `user://` or absolute path. Empty uses the properties
        /// below. A saved definition holds a copy of its files, for when they are missing or
        /// broken.
        #[export(file = "*.mr")]
        file_path: GString, set Self::change_path;
    }
    fields {
        /// What is wrong, with the file, line and column. Empty when all is well.
        #[var(get, no_set, hint = MULTILINE_TEXT, usage_flags = [EDITOR, READ_ONLY])]
        error: PhantomVar<GString>,
        /// What was odd about the script, but did not stop it loading.
        #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
        warnings: PhantomVar<PackedStringArray>,
        /// The volume that all the pistons sweep, in litres.
        #[var(
            get, no_set, hint = NONE, hint_string = "suffix:L", usage_flags = [EDITOR, READ_ONLY]
        )]
        displacement_litres: PhantomVar<f64>,
    }
    properties(then: follow_figures, guard: check_figure) {
        /// The name to show to players.
        #[export]
        engine_name: GString => figures.name,
            get |this| this.shown(&this.figures.name, |it| GString::from(&it.spec().name));
        #[export_group(name = "Block")]
        /// How the cylinders are placed: one of the `LAYOUT_` constants. In a V or a flat engine
        /// they are numbered from the front, the odd ones in one bank and the even ones in the
        /// other.
        #[export(enum = (Inline, V, Flat, Radial))]
        layout: i64 => figures.arrangement;
        /// The number of cylinders; odd for a radial. Zero if a script has never loaded.
        #[export(range = (1.0, 24.0))]
        cylinder_count: i64 => figures.cylinder_count, in 1..=MAX_LAYOUT_CYLINDERS as i64,
            get |this| this.shown(&this.figures.cylinder_count, |it| it.cylinder_count() as i64);
        /// The angle between the banks of a V, in degrees.
        #[export(range = (10.0, 180.0, 0.5, degrees))]
        bank_angle_degrees: f64 => figures.bank_angle_degrees;
        /// The diameter of a cylinder, in millimetres. Torque grows with its square.
        #[export(range = (30.0, 200.0, 0.01, suffix = "mm"))]
        bore_mm: f64 => figures.bore_mm,
            get |this| this.shown(&this.figures.bore_mm, |it| 1e3 * it.spec().banks[0].bore_m);
        /// The travel of a piston, in millimetres, from 0.4 to 2 times the bore. A short stroke
        /// allows a higher redline.
        #[export(range = (30.0, 200.0, 0.01, suffix = "mm"))]
        stroke_mm: f64 => figures.stroke_mm,
            get |this| this.shown(&this.figures.stroke_mm, |it| 1e3 * it.stroke_m(0));
        /// A cylinder's greatest volume over its least. More gives more torque from the same fuel.
        #[export(range = (5.0, 16.0, 0.1))]
        compression_ratio: f64 => figures.compression_ratio,
            get |this| this.shown(&this.figures.compression_ratio, |it| it.compression_ratio(0));
        #[export_group(name = "Firing")]
        /// The crank of a V8: one of the `CRANK_PLANE_` constants. Cross burbles and flat howls.
        #[export(enum = (Cross, Flat))]
        crank_plane: i64 => figures.crank_plane;
        /// Makes the banks of a V share crank pins, so that it fires unevenly unless its angle
        /// suits its cylinders. A V-twin always shares its pin.
        #[export]
        shared_crank_pins: bool => figures.shared_crank_pins;
        /// Each cylinder's number once, from 1, such as `[1, 3, 4, 2]`. Empty gives a usual order.
        #[export]
        firing_order: PackedInt32Array => figures.firing_order, in 1.0..;
        /// The crank angle from each firing to the next, adding up to 720: `[270, 450]` makes a
        /// cross-plane twin. Empty spaces them as the layout does.
        #[export]
        firing_gaps_degrees: PackedFloat64Array => figures.firing_gaps_degrees;
        #[export_group(name = "Cam and Intake")]
        /// The crank angle for which a valve is more than a tenth open, in degrees. More moves the
        /// torque up the rev range and roughens the idle.
        #[export(range = (170.0, 290.0, 1.0, degrees))]
        cam_duration_degrees: f64 => figures.cam_duration_degrees;
        /// The cam angle between the exhaust's peak lift and the intake's, in degrees. Less makes
        /// them overlap more, for a lumpier idle.
        #[export(range = (100.0, 125.0, 0.5, degrees))]
        lobe_separation_degrees: f64 => figures.lobe_separation_degrees;
        /// Scales the ports, runners and throttle. More keeps the torque up at high revs.
        #[export(range = (0.3, 2.0, 0.01))]
        breathing: f64 => figures.breathing;
        #[export_group(name = "Exhaust")]
        /// Which cylinders share a collector: one of the `COLLECTORS_` constants.
        #[export]
        collectors(hint = ENUM, hint_string = "Single,Per Bank,Per Cylinder"): i64
            => figures.collectors;
        /// The length of the shortest pipe from a cylinder to its collector, in metres.
        #[export(range = (0.1, 2.0, 0.01, suffix = "m"))]
        header_length: f64 => figures.header_length_m;
        /// How much longer the longest such pipe is, in metres. Unequal pipes rumble.
        #[export(range = (0.0, 2.0, 0.01, suffix = "m"))]
        header_inequality: f64 => figures.header_inequality_m;
        /// The length from the collector to the open end, in metres. Longer is deeper.
        #[export(range = (0.2, 6.0, 0.01, suffix = "m"))]
        exhaust_length: f64 => figures.exhaust_length_m;
        /// What the exhaust is heard through: one of the `SILENCER_` constants. It changes no
        /// torque.
        #[export]
        silencer(hint = ENUM, hint_string = "Sport,Mild,Mild Reverberant,Open,Sharp"): i64
            => figures.silencer;
        #[export_group(name = "Speeds")]
        /// The highest speed worth using, in rpm. The limiter is 3% above it, and the mean piston
        /// speed may not pass 30 m/s.
        #[export(range = (2000.0, 20000.0, 50.0, suffix = "rpm"))]
        redline_rpm: f64 => figures.redline_rpm,
            get |this| {
                this.shown(&this.figures.redline_rpm, |it| it.redline_rad_s() / RAD_S_PER_RPM)
            };
        /// The speed that the idle control holds, in rpm, from 400 to 40% of the redline. Zero
        /// chooses one to suit.
        #[export(range = (0.0, 8000.0, 10.0, suffix = "rpm"))]
        idle_rpm: f64 => figures.idle_rpm,
            get |this| this.shown(&this.figures.idle_rpm, |it| it.idle_rad_s() / RAD_S_PER_RPM);
        /// Scales the flywheel that suits the engine. Less revs faster and stalls sooner.
        #[export(range = (0.3, 10.0, 0.01))]
        flywheel_scale: f64 => figures.flywheel_scale;
    }
    members {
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

        #[func]
        fn get_error(&self) -> GString {
            GString::from(&self.model_and_error().1.unwrap_or_default())
        }

        #[func]
        fn get_warnings(&self) -> PackedStringArray {
            let warnings = self.engine.loaded().into_iter().flat_map(|it| &it.script.warnings);
            warnings.map(|warning| GString::from(&warning.to_string())).collect()
        }

        #[func]
        fn get_displacement_litres(&self) -> f64 {
            self.model().map_or(0.0, |model| 1e3 * model.displacement_m3())
        }

        #[func(rename = _get_embedded_script)]
        fn get_embedded_script(&self) -> VarDictionary {
            let embedded = self.engine.loaded().map(|it| &it.embedded);
            embedded.map(script_files::to_dictionary).unwrap_or_default()
        }

        #[func(rename = _set_embedded_script)]
        fn set_embedded_script(&mut self, dictionary: VarDictionary) {
            self.engine.set_saved_copy(script_files::from_dictionary(&dictionary));
        }
    }
}

#[godot_api]
impl IResource for EngineSimDefinition {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        use PropertyUsageFlags as Usage;
        property.usage = match property.property_name.to_string().as_str() {
            "engine_node" | "warnings" if !self.engine.is_scripted() => Usage::NONE,
            _ if !self.engine.is_scripted() => return,
            "error" if self.get_error().is_empty() => Usage::NONE,
            "warnings" if self.get_warnings().is_empty() => Usage::NONE,
            name if LAYOUT_ONLY.contains(&name) => Usage::NONE,
            name if READ_FROM_SCRIPT.contains(&name) => Usage::EDITOR | Usage::READ_ONLY,
            // This resource is the script itself, so the editor could not save a change.
            "engine_node" | "file_path" if script_files::is_script(&self.base().get_path()) => {
                property.usage | Usage::READ_ONLY
            }
            _ => return,
        };
    }
}

#[godot_api(secondary)]
impl EngineSimDefinition {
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
}

impl EngineSimDefinition {
    /// The last good engine. It is the same `Arc` until the engine changes.
    pub fn model(&self) -> Option<Arc<EngineModel>> {
        self.model_and_error().0
    }

    /// The same, and what is wrong with the latest edit.
    pub fn model_and_error(&self) -> (Option<Arc<EngineModel>>, Option<String>) {
        let (model, error) = self.engine.model_and_error();
        // The inspector shows the error, and typing a firing order passes through many.
        if !self.engine.is_scripted() && !is_editor_hint() {
            (self.diagnostics()).update("figures", error.as_slice(), |error| self.error(error));
        }
        (model, error)
    }

    /// The last good script's gearbox.
    pub fn gearbox(&self) -> Option<BundledGearbox> {
        Some(self.engine.loaded()?.script.gearbox.clone())
    }

    /// A figure of the layout or, with a script, what `read` makes of the script's engine.
    fn shown<T: Default>(&self, figure: &impl Stored<T>, read: fn(&EngineModel) -> T) -> T {
        if self.engine.is_scripted() {
            self.model().as_deref().map(read).unwrap_or_default()
        } else {
            figure.shown()
        }
    }

    fn check_figure(&self, name: &str) -> Result<(), Refusal> {
        if self.engine.is_scripted() {
            let message = format!("`{name}` comes from the script; clear `file_path` to set it");
            return Err(message.into());
        }
        Ok(self.figures.check_each_field()?)
    }

    fn follow_figures(&mut self) {
        self.engine.set_layout(&self.figures);
    }
}
