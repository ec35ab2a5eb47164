//! Declares a class whose properties are checked views of a core type's fields.

use std::ops::RangeInclusive;

use backroads_base::{InvalidValue, check};

/// Declares a Godot tool class in four parts.
///
/// - `struct`: ordinary fields. `with field: Type = function` makes one from the new base object.
/// - `settings`: `name: Type => field.path in limits;`. The setter refuses what is outside the
///   limits, with one error however often it is repeated, and otherwise calls `field_changed`.
///   `name(hint = ...)` adds to its `#[var]`.
/// - `readings`: `name: Type = |this| value;`, a read-only property.
/// - `members`: constants, signals and the accessors of ordinary fields, which gdext wants in the
///   same block as the generated ones. Other methods go in a `#[godot_api(secondary)]` block.
macro_rules! checked_class {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $class:ident: $base:ident $(, with $made:ident: $made_type:ty = $make:ident)? { $($fields:tt)* }
        settings {$(
            $(#[$($attribute:tt)*])*
            $name:ident $(($($hint:tt)*))?: $shown:ident => $field:ident $(.$path:ident)* $(in $limits:expr)?;
        )*}
        $(readings {$(
            $(#[$($reading_attribute:tt)*])*
            $reading:ident: $kind:ty = |$this:ident| $value:expr;
        )*})?
        $(members { $($members:tt)* })?
    ) => { pastey::paste! {
        #[derive(GodotClass)]
        $(#[$($class_attribute)*])*
        #[class(tool, init, base = $base)]
        pub struct $class {
            $($fields)*
            $(
                $(#[$($attribute)*])*
                #[var(get, set $(, $($hint)*)?)]
                $name: PhantomVar<$shown>,
            )*
            $($(
                $(#[$($reading_attribute)*])*
                #[var(get, no_set)]
                $reading: PhantomVar<$kind>,
            )*)?
            $(#[init(val = $make(base.to_init_gd()))] pub(super) $made: $made_type,)?
            last_refused: Option<&'static str>,
            base: Base<$base>,
        }

        #[godot_api]
        impl $class {
            $($($members)*)?
            $(
                #[func]
                pub fn [<get_ $name>](&self) -> $shown {
                    $crate::vehicle::properties::Setting::shown(&self.$field $(.$path)*)
                }

                #[func]
                pub fn [<set_ $name>](&mut self, value: $shown) {
                    let name = stringify!($name);
                    let limits = None $(.or(Some($limits)))?;
                    match $crate::vehicle::properties::Setting::read(name, value, limits) {
                        Ok(value) => {
                            self.last_refused.take_if(|refused| *refused == name);
                            if std::mem::replace(&mut self.$field $(.$path)*, value) != value {
                                self.[<$field _changed>]();
                            }
                        }
                        Err(error) => if self.last_refused.replace(name) != Some(name) {
                            $crate::support::report::error(&self.to_gd(), error);
                        },
                    }
                }
            )*
            $($(
                #[func]
                pub fn [<get_ $reading>](&self) -> $kind {
                    let $this = self;
                    $value
                }
            )*)?
        }
    }};
}
pub(crate) use checked_class;

/// A core value that Godot sees as `Shown`.
pub trait Setting<Shown>: Sized {
    fn shown(&self) -> Shown;
    fn read(
        name: &'static str,
        value: Shown,
        limits: Option<RangeInclusive<f64>>,
    ) -> Result<Self, InvalidValue>;
}

impl Setting<f64> for f64 {
    fn shown(&self) -> f64 {
        *self
    }

    fn read(
        name: &'static str,
        value: f64,
        limits: Option<RangeInclusive<f64>>,
    ) -> Result<f64, InvalidValue> {
        match limits {
            Some(limits) => check::within(name, value, limits),
            None => check::finite(name, value),
        }
    }
}

impl Setting<bool> for bool {
    fn shown(&self) -> bool {
        *self
    }

    fn read(
        _: &'static str,
        value: bool,
        _: Option<RangeInclusive<f64>>,
    ) -> Result<bool, InvalidValue> {
        Ok(value)
    }
}

/// A mask keeps its low 32 bits, as Godot's own do, so `-1` and `~2` work.
impl Setting<i64> for u32 {
    fn shown(&self) -> i64 {
        (*self).into()
    }

    fn read(
        _: &'static str,
        value: i64,
        _: Option<RangeInclusive<f64>>,
    ) -> Result<u32, InvalidValue> {
        Ok(value as u32)
    }
}

/// An enum that Godot sees as its variant's number.
pub trait Choice: Copy + PartialEq + 'static {
    const OPTIONS: &[Self];
}

impl<T: Choice> Setting<i64> for T {
    fn shown(&self) -> i64 {
        T::OPTIONS
            .iter()
            .position(|option| option == self)
            .unwrap_or_default() as i64
    }

    fn read(
        name: &'static str,
        value: i64,
        _: Option<RangeInclusive<f64>>,
    ) -> Result<T, InvalidValue> {
        let last = T::OPTIONS.len() - 1;
        check::within(name, value as f64, 0.0..=last as f64).map(|index| T::OPTIONS[index as usize])
    }
}
