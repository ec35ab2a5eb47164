//! Properties that each algorithm keeps its own value of.
//!
//! `length` reads and writes the chosen algorithm's. A scene stores it under that name for Road,
//! and otherwise as `tube/length` and so on: Godot leaves out a value that equals the class's
//! default, which need not be the algorithm's.

use std::collections::BTreeSet;

use backroads_base::InvalidValue;
use backroads_road::Algorithm;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::generator::PROPERTIES;
use super::values::Values;

const PREFIXES: [&str; 7] = [
    "road",
    "corner",
    "wood_board",
    "rail",
    "tube",
    "custom_vertices",
    "custom_script",
];

/// Declares the class in five parts: the properties that come first, those that algorithms keep
/// (`name: [Type] => field.path, for algorithms;`), its other fields, the numbers among those that
/// are set through `set_checked`, and its members.
macro_rules! road_class {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $class:ident { $($first:tt)* }
        kept {$(
            $(#[$($attribute:tt)*])*
            $name:ident $(($($hint:tt)*))?: [$($shown:tt)*] => $($path:ident).+, for $algorithms:expr;
        )*}
        fields { $($fields:tt)* }
        checked { $($checked:ident),* }
        members { $($members:tt)* }
    ) => { pastey::paste! {
        $(#[$($class_attribute)*])*
        #[derive(GodotClass)]
        #[class(init, tool, base = Node3D)]
        pub struct $class {
            $($first)*
            $(
                $(#[$($attribute)*])*
                #[var(get, set $(, $($hint)*)?)]
                $name: PhantomVar<$($shown)*>,
            )*
            $($fields)*
            base: Base<Node3D>,
        }

        pub const PROPERTIES: &[Property] = &[$(Property {
            name: stringify!($name),
            algorithms: $algorithms,
            info: PropertyInfo::new_var::<$($shown)*>,
            get: |values| Kept::<$($shown)*>::shown(&values$(.$path)+).to_variant(),
            set: |values, value| {
                if let Ok(shown) = value.try_to_relaxed::<$($shown)*>() {
                    values$(.$path)+ = Kept::from_shown(shown);
                }
            },
        }),*];

        #[godot_api]
        impl $class {
            $($members)*
            $(
                #[func]
                pub fn [<set_ $checked>](&mut self, value: f64) {
                    self.set_checked(|road| &mut road.$checked, value);
                }
            )*
            $(
                #[func]
                pub fn [<get_ $name>](&self) -> $($shown)* {
                    Kept::shown(&self.store.holder($algorithms)$(.$path)+)
                }

                #[func]
                pub fn [<set_ $name>](&mut self, value: $($shown)*) {
                    let outcome = self.store.set(stringify!($name), &value.to_variant());
                    self.note_setting(outcome);
                }
            )*
        }
    }};
}
pub(super) use road_class;

/// A property that algorithms keep.
pub struct Property {
    pub name: &'static str,
    /// Those that have it.
    pub algorithms: &'static [Algorithm],
    pub info: fn(&str) -> PropertyInfo,
    pub get: fn(&Values) -> Variant,
    pub set: fn(&mut Values, &Variant),
}

/// Whether a value changed, or why it was refused.
pub type Outcome = Result<bool, InvalidValue>;

/// Every algorithm's values.
pub struct Store {
    pub algorithm: Algorithm,
    values: [Values; 7],
    /// What has ever been changed, as an algorithm and a place in [`PROPERTIES`].
    changed: BTreeSet<(Algorithm, usize)>,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Road,
            values: Algorithm::ALL.map(Values::new),
            changed: BTreeSet::new(),
        }
    }
}

impl Store {
    /// The chosen algorithm's values.
    pub fn chosen(&self) -> &Values {
        &self.values[self.algorithm as usize]
    }

    /// The values that a property of `algorithms` is read from.
    pub fn holder(&self, algorithms: &[Algorithm]) -> &Values {
        match algorithms.contains(&self.algorithm) {
            true => self.chosen(),
            false => &self.values[algorithms[0] as usize],
        }
    }

    /// Sets the chosen algorithm's value. If it has no such property, those that do take it, so
    /// that a script may set `radius` before `algorithm`.
    pub fn set(&mut self, name: &str, value: &Variant) -> Outcome {
        let index = index_of(name).expect("the macro lists every property");
        let algorithms = PROPERTIES[index].algorithms;
        if algorithms.contains(&self.algorithm) {
            return self.assign(self.algorithm, index, value);
        }
        for &algorithm in algorithms {
            self.assign(algorithm, index, value)?;
        }
        Ok(false)
    }

    /// Takes each of the chosen algorithm's properties from `values`.
    pub fn set_all(&mut self, values: &Values) -> Outcome {
        let mut has_changed = false;
        for (index, property) in PROPERTIES.iter().enumerate() {
            if property.algorithms.contains(&self.algorithm) {
                has_changed |= self.assign(self.algorithm, index, &(property.get)(values))?;
            }
        }
        Ok(has_changed)
    }

    /// The value under a name such as `tube/length`.
    pub fn get_stored(&self, name: &str) -> Option<Variant> {
        let (algorithm, index) = parse(name)?;
        Some((PROPERTIES[index].get)(&self.values[algorithm as usize]))
    }

    /// Sets the value under a name such as `tube/length`, if there is one.
    pub fn set_stored(&mut self, name: &str, value: &Variant) -> Option<Outcome> {
        let (algorithm, index) = parse(name)?;
        Some(self.assign(algorithm, index, value))
    }

    /// The names such as `tube/length` that a scene must store. A value that is back at its
    /// default stays listed, since it may override that of an inherited scene.
    pub fn stored_properties(&self) -> Vec<PropertyInfo> {
        let is_stored_plainly = |algorithm: Algorithm, property: &Property| {
            let get = property.get;
            [algorithm, self.algorithm] == [Algorithm::Road; 2]
                && get(self.chosen()) != get(&Values::new(algorithm))
        };
        let changed = self
            .changed
            .iter()
            .map(|&(algorithm, index)| (algorithm, &PROPERTIES[index]));
        let listed =
            changed.filter(|&(algorithm, property)| !is_stored_plainly(algorithm, property));
        let infos = listed.map(|(algorithm, property)| PropertyInfo {
            usage: PropertyUsageFlags::STORAGE,
            ..(property.info)(&format!(
                "{}/{}",
                PREFIXES[algorithm as usize], property.name
            ))
        });
        infos.collect()
    }

    /// How the inspector and a scene treat the property `name`, if algorithms keep it.
    pub fn usage(&self, name: &str) -> Option<PropertyUsageFlags> {
        let is_chosen = PROPERTIES[index_of(name)?]
            .algorithms
            .contains(&self.algorithm);
        Some(match (is_chosen, self.algorithm) {
            (false, _) => PropertyUsageFlags::NONE,
            (true, Algorithm::Road) => PropertyUsageFlags::DEFAULT,
            (true, _) => PropertyUsageFlags::EDITOR,
        })
    }

    /// The chosen algorithm's default for `name`, where Godot would not know it.
    pub fn default_of(&self, name: &str) -> Option<Variant> {
        let get = PROPERTIES[index_of(name)?].get;
        (self.algorithm != Algorithm::Road).then(|| get(&Values::new(self.algorithm)))
    }

    fn assign(&mut self, algorithm: Algorithm, index: usize, value: &Variant) -> Outcome {
        let (property, values) = (&PROPERTIES[index], &mut self.values[algorithm as usize]);
        let last_good = (property.get)(values);
        if last_good == *value {
            return Ok(false);
        }
        (property.set)(values, value);
        values
            .check()
            .inspect_err(|_| (property.set)(values, &last_good))?;
        self.changed.insert((algorithm, index));
        Ok(true)
    }
}

fn index_of(name: &str) -> Option<usize> {
    PROPERTIES.iter().position(|property| property.name == name)
}

fn parse(stored_name: &str) -> Option<(Algorithm, usize)> {
    let (prefix, name) = stored_name.split_once('/')?;
    let algorithm = Algorithm::ALL[PREFIXES.iter().position(|&known| known == prefix)?];
    let index = index_of(name)?;
    PROPERTIES[index]
        .algorithms
        .contains(&algorithm)
        .then_some((algorithm, index))
}
