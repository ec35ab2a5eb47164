//! A definition that is described by its properties.

use std::sync::Arc;

use backroads_base::{InvalidValue, check};
use backroads_engine::layout::{Arrangement, Collectors, CrankPlane};
use backroads_engine::spec::{BuiltInResponse, ImpulseResponse};
use backroads_engine::{EngineLayout, EngineModel};
use godot::classes::Engine;
use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};

use super::EngineSimDefinition;
use crate::report;

/// The engine is built only when it is wanted: properties that are set one by one, as when a scene
/// loads, pass through states that are no engine and no mistake.
#[derive(Default)]
pub struct Described {
    pub layout: EngineLayout,
    /// The latest layout that was an engine.
    good_layout: EngineLayout,
    built: Mutex<Built>,
}

#[derive(Default)]
pub struct Built {
    is_current: bool,
    /// What `model` was built from.
    layout: Option<EngineLayout>,
    pub model: Option<Arc<EngineModel>>,
    pub error: String,
}

impl Described {
    fn built(&self) -> MutexGuard<'_, Built> {
        self.built.lock()
    }

    pub fn model_in_use(&self) -> Option<Arc<EngineModel>> {
        self.built().model.clone()
    }

    fn build(&self, built: &mut Built) -> Result<(), Box<dyn std::error::Error>> {
        if built.layout.as_ref() != Some(&self.good_layout) {
            built.model = Some(Arc::new(EngineModel::new(&self.good_layout.to_spec()?)?));
            built.layout = Some(self.good_layout.clone());
        }
        self.layout.to_spec()?;
        Ok(())
    }
}

impl EngineSimDefinition {
    pub(super) fn described_engine(&self) -> MutexGuard<'_, Built> {
        let mut built = self.described.built();
        if std::mem::replace(&mut built.is_current, true) {
            return built;
        }
        // The properties spell out "degrees", as Godot's own do.
        let error = (self.described.build(&mut built).err()).map_or(String::new(), |error| {
            error.to_string().replace("_deg`", "_degrees`")
        });
        let is_news = !error.is_empty() && error != built.error;
        built.error.clone_from(&error);
        drop(built);
        // The inspector shows the error, and typing a firing order passes through many.
        if is_news && !Engine::singleton().is_editor_hint() {
            report::error(&self.to_gd(), error);
        }
        self.described.built()
    }

    pub(super) fn describe(
        &mut self,
        name: &str,
        edit: impl FnOnce(&mut EngineLayout) -> Checked<()>,
    ) {
        if self.loaded.is_some() {
            let message = format!("`{name}` comes from the script; clear `file_path` to set it");
            return report::error(&self.to_gd(), message);
        }
        let mut layout = self.described.layout.clone();
        if let Err(error) = edit(&mut layout) {
            return report::error(&self.to_gd(), error);
        }
        if layout == self.described.layout {
            return;
        }
        if layout.to_spec().is_ok() {
            self.described.good_layout = layout.clone();
        }
        self.described.layout = layout;
        self.described.built().is_current = false;
        self.base_mut().emit_changed();
    }
}

type Checked<T> = Result<T, InvalidValue>;

/// A field of a layout, and the type of the property that shows it.
pub trait Field: Sized {
    type Property;
    fn to_property(&self) -> Self::Property;
    fn from_property(name: &'static str, value: Self::Property) -> Checked<Self>;
}

macro_rules! fields {
    ($($field:ty => $property:ty, $to:expr, $from:expr;)*) => {$(
        impl Field for $field {
            type Property = $property;
            fn to_property(&self) -> $property {
                ($to as fn(&Self) -> $property)(self)
            }
            fn from_property(name: &'static str, value: $property) -> Checked<Self> {
                ($from as fn(&'static str, $property) -> Checked<Self>)(name, value)
            }
        }
    )*};
}

// Each is in the order of its constants.
const LAYOUTS: [Arrangement; 4] = {
    use Arrangement::*;
    [Inline, V, Flat, Radial]
};
const CRANK_PLANES: [CrankPlane; 2] = [CrankPlane::Cross, CrankPlane::Flat];
const COLLECTORS: [Collectors; 3] = {
    use Collectors::*;
    [Single, PerBank, PerCylinder]
};
const SILENCERS: [BuiltInResponse; 5] = {
    use BuiltInResponse::*;
    [Sport, Mild, MildReverberant, Open, Sharp]
};

fn number_of<T>(choices: &[T], is_chosen: impl Fn(&T) -> bool) -> i64 {
    choices.iter().position(is_chosen).unwrap_or(0) as i64
}

fn choose<T: Copy>(choices: &[T], name: &'static str, number: i64) -> Checked<T> {
    check::within(name, number as f64, 0.0..=choices.len() as f64 - 1.0)?;
    Ok(choices[number as usize])
}

fields! {
    bool => bool, |flag| *flag, |_, flag| Ok(flag);
    f64 => f64, |number| *number, check::finite;
    Option<f64> => f64,
        |number| number.unwrap_or(0.0),
        |name, number| Ok(Some(check::finite(name, number)?).filter(|&number| number != 0.0));
    usize => i64,
        |count| *count as i64,
        |name, count| Ok(check::positive(name, count as f64)? as usize);
    String => GString, |text| text.into(), |_, text| Ok(text.into());
    Vec<usize> => PackedInt32Array,
        |numbers| numbers.iter().map(|&number| number as i32).collect(),
        |_, numbers| Ok(numbers.as_slice().iter().map(|&number| number as usize).collect());
    Vec<f64> => PackedFloat64Array,
        |numbers| numbers.as_slice().into(),
        |_, numbers| Ok(numbers.to_vec());
    Arrangement => i64,
        |this| number_of(&LAYOUTS, |choice| choice == this),
        |name, number| choose(&LAYOUTS, name, number);
    CrankPlane => i64,
        |this| number_of(&CRANK_PLANES, |choice| choice == this),
        |name, number| choose(&CRANK_PLANES, name, number);
    Collectors => i64,
        |this| number_of(&COLLECTORS, |choice| choice == this),
        |name, number| choose(&COLLECTORS, name, number);
    ImpulseResponse => i64,
        |this| number_of(&SILENCERS, |&choice| ImpulseResponse::BuiltIn(choice) == *this),
        |name, number| choose(&SILENCERS, name, number).map(ImpulseResponse::BuiltIn);
}
