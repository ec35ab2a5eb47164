//! The properties' getters and setters, which gdext wants in one block.

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::EngineModel;
use godot::prelude::*;

use super::layout::Field;
use super::loading::Logging;
use super::{__godot_EngineSimDefinition_Funcs, EngineSimDefinition, script};

/// A row of `layout` is a property, its accessors, its field of the layout and, after `or`, how to
/// read it from a script's engine.
macro_rules! accessors {
    (
        layout {
            $($name:ident: $type:ty, $get:ident, $set:ident, $field:ident $(, or $read:expr)?;)*
        }
        others { $($others:tt)* }
    ) => {
        #[godot_api]
        impl EngineSimDefinition {$(
            #[func]
            pub(super) fn $get(&self) -> $type {
                $(if let Some(loaded) = &self.loaded {
                    let read: fn(&EngineModel) -> $type = $read;
                    return loaded.model.as_deref().map(read).unwrap_or_default();
                })?
                self.described.layout.$field.to_property()
            }

            #[func]
            pub(super) fn $set(&mut self, value: $type) {
                self.describe(stringify!($name), |layout| {
                    layout.$field = Field::from_property(stringify!($name), value)?;
                    Ok(())
                });
            }
        )* $($others)* }

        /// None for a property that is no part of the layout.
        pub fn is_read_from_script(property: &str) -> Option<bool> {
            match property {
                $(stringify!($name) => Some(!stringify!($($read)?).is_empty()),)*
                _ => None,
            }
        }
    };
}

accessors! {
    layout {
        engine_name: GString, get_engine_name, set_engine_name, name,
            or |model| GString::from(&model.spec().name);
        layout: i64, get_layout, set_layout, arrangement;
        cylinder_count: i64, get_cylinder_count, set_cylinder_count, cylinder_count,
            or |model| model.cylinder_count() as i64;
        bank_angle_degrees: f64, get_bank_angle_degrees, set_bank_angle_degrees, bank_angle_deg;
        bore_mm: f64, get_bore_mm, set_bore_mm, bore_mm,
            or |model| 1000.0 * model.spec().banks[0].bore_m;
        stroke_mm: f64, get_stroke_mm, set_stroke_mm, stroke_mm,
            or |model| 1000.0 * model.stroke_m(0);
        compression_ratio: f64, get_compression_ratio, set_compression_ratio, compression_ratio,
            or |model| model.compression_ratio(0);
        crank_plane: i64, get_crank_plane, set_crank_plane, crank_plane;
        shared_crank_pins: bool, get_shared_crank_pins, set_shared_crank_pins, shared_crank_pins;
        firing_order: PackedInt32Array, get_firing_order, set_firing_order, firing_order;
        firing_gaps_degrees: PackedFloat64Array, get_firing_gaps_degrees, set_firing_gaps_degrees,
            firing_gaps_deg;
        cam_duration_degrees: f64, get_cam_duration_degrees, set_cam_duration_degrees,
            cam_duration_deg;
        lobe_separation_degrees: f64, get_lobe_separation_degrees, set_lobe_separation_degrees,
            lobe_separation_deg;
        breathing: f64, get_breathing, set_breathing, breathing;
        collectors: i64, get_collectors, set_collectors, collectors;
        header_length: f64, get_header_length, set_header_length, header_length_m;
        header_inequality: f64, get_header_inequality, set_header_inequality, header_inequality_m;
        exhaust_length: f64, get_exhaust_length, set_exhaust_length, exhaust_length_m;
        silencer: i64, get_silencer, set_silencer, response;
        redline_rpm: f64, get_redline_rpm, set_redline_rpm, redline_rpm,
            or |model| model.redline_rad_s() / RAD_S_PER_RPM;
        idle_rpm: f64, get_idle_rpm, set_idle_rpm, idle_rpm,
            or |model| model.idle_rad_s() / RAD_S_PER_RPM;
        flywheel_scale: f64, get_flywheel_scale, set_flywheel_scale, flywheel_scale;
    }

    others {
        #[func]
        pub(super) fn get_error(&self) -> GString {
            match &self.loaded {
                Some(loaded) => GString::from(&loaded.error),
                None => GString::from(&self.described_engine().error),
            }
        }

        #[func]
        pub(super) fn get_warnings(&self) -> PackedStringArray {
            let warnings = self.good_script().into_iter().flat_map(|good| &good.warnings);
            warnings.map(|warning| GString::from(&warning.to_string())).collect()
        }

        #[func]
        pub(super) fn get_displacement_litres(&self) -> f64 {
            self.model().map_or(0.0, |model| 1000.0 * model.displacement_m3())
        }

        #[func]
        pub(super) fn set_file_path(&mut self, path: GString) {
            if path == self.file_path && !path.is_empty() {
                return self.reload();
            }
            self.file_path = path;
            if self.file_path.is_empty() {
                self.loaded = None;
                self.announce_source();
            } else {
                self.read_script(Logging::On);
            }
        }

        #[func]
        pub(super) fn set_engine_node(&mut self, name: GString) {
            if std::mem::replace(&mut self.engine_node, name) != self.engine_node
                && self.loaded.is_some()
            {
                self.read_script(Logging::On);
            }
        }

        #[func(rename = _get_embedded_script)]
        pub(super) fn get_embedded_script(&self) -> VarDictionary {
            let good = self.loaded.as_ref().and_then(|loaded| loaded.good.as_ref());
            good.map_or_else(VarDictionary::new, |good| good.files.to_dictionary())
        }

        #[func(rename = _set_embedded_script)]
        pub(super) fn set_embedded_script(&mut self, dictionary: VarDictionary) {
            if self.loaded.is_none() {
                self.restored = script::Embedded::from_dictionary(&dictionary);
            }
        }
    }
}
