//! A definition that is described by its properties.

use std::sync::Arc;

use backroads_base::{InvalidValue, check};
use backroads_engine::layout::{Arrangement, Collectors, CrankPlane};
use backroads_engine::spec::{BuiltInResponse, ImpulseResponse};
use backroads_engine::{EngineLayout, EngineModel};
use godot::classes::Engine;
use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};

use super::{Blueprint, EngineSimDefinition};
use crate::support::report;

/// More than a definition has properties, so that loading or copying one checks no layout.
const MOST_UNCHECKED_EDITS: usize = 32;

/// The engine is built only when it is wanted: properties that are set one by one, as when a scene
/// loads, pass through states that are no engine and no mistake.
pub struct Described {
    pub layout: EngineLayout,
    /// That of `layout`.
    blueprint: Arc<Blueprint>,
    built: Mutex<Built>,
}

impl Default for Described {
    fn default() -> Self {
        let layout = EngineLayout::default();
        Self {
            blueprint: Blueprint::of(&layout),
            layout,
            built: Mutex::default(),
        }
    }
}

#[derive(Default)]
pub struct Built {
    is_current: bool,
    /// The layouts that it has passed through since `model` was built, the latest last.
    earlier: Vec<EngineLayout>,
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

    /// Failing its layout, it takes the latest one that was an engine.
    fn build(&self, built: &mut Built) -> Result<(), String> {
        let (model, earlier) = (self.blueprint.model(), std::mem::take(&mut built.earlier));
        let mut earlier = (earlier.iter().rev()).filter_map(|it| Blueprint::of(it).model().ok());
        built.model = (model.clone().ok().or_else(|| earlier.next())).or(built.model.take());
        model.map(drop)
    }

    fn change_to(&mut self, layout: EngineLayout) {
        self.blueprint = Blueprint::of(&layout);
        let built = self.built.get_mut();
        built.is_current = false;
        built
            .earlier
            .push(std::mem::replace(&mut self.layout, layout));
        if built.earlier.len() > MOST_UNCHECKED_EDITS {
            let good = built.earlier.drain(..).rfind(|it| it.to_spec().is_ok());
            built.earlier.extend(good);
        }
    }
}

impl EngineSimDefinition {
    pub(super) fn described_engine(&self) -> MutexGuard<'_, Built> {
        let mut built = self.described.built();
        if std::mem::replace(&mut built.is_current, true) {
            return built;
        }
        // The properties spell out "degrees", as Godot's own do.
        let error = (self.described.build(&mut built).err())
            .map_or(String::new(), |error| error.replace("_deg`", "_degrees`"));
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
        self.described.change_to(layout);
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
