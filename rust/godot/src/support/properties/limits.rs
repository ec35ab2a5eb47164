//! Which values a property of each type takes.

use std::ops::{RangeFrom, RangeInclusive};

use backroads_base::{InvalidValue, check};
use godot::prelude::*;

use super::Refusal;
use crate::compat::collection::{Collection, Converted};

type Checked = Result<f64, InvalidValue>;

/// What follows `in`: a range, or a check such as `check::positive`.
pub trait Limits {
    fn admit(&self, name: &'static str, number: f64) -> Checked;
}

impl Limits for RangeInclusive<f64> {
    fn admit(&self, name: &'static str, number: f64) -> Checked {
        check::within(name, number, self.clone())
    }
}

impl Limits for RangeInclusive<i64> {
    fn admit(&self, name: &'static str, number: f64) -> Checked {
        check::within(name, number, *self.start() as f64..=*self.end() as f64)
    }
}

impl Limits for RangeFrom<f64> {
    fn admit(&self, name: &'static str, number: f64) -> Checked {
        let expected = format_args!("a finite number, {} or more", self.start);
        check::that(name, number, number >= self.start, expected)
    }
}

impl<F: Fn(&'static str, f64) -> Checked> Limits for F {
    fn admit(&self, name: &'static str, number: f64) -> Checked {
        self(name, number)
    }
}

/// What follows `clamp`. What is not finite stays so, and is refused.
pub fn clamped(number: f64, range: RangeInclusive<f64>) -> f64 {
    match number.is_finite() {
        true => number.clamp(*range.start(), *range.end()),
        false => number,
    }
}

/// The type of a property, as Godot sees it.
pub trait Value {
    /// Holds each number in it to `limits`.
    fn check(&self, _name: &'static str, _limits: &dyn Limits) -> Result<(), Refusal> {
        Ok(())
    }

    fn is_same(&self, other: &Self) -> bool;
}

macro_rules! values {
    ($($kind:ty $(: |$value:ident| $numbers:expr)?;)*) => {$(
        impl Value for $kind {
            $(fn check(&self, name: &'static str, limits: &dyn Limits) -> Result<(), Refusal> {
                let $value = self;
                for number in $numbers {
                    limits.admit(name, number.into())?;
                }
                Ok(())
            })?

            fn is_same(&self, other: &Self) -> bool {
                self == other
            }
        }
    )*};
}

values! {
    bool;
    GString;
    StringName;
    NodePath;
    Callable;
    PackedByteArray;
    PackedStringArray;
    f64: |value| [*value];
    i64: |value| [*value as f64];
    Vector2: |value| value.to_array();
    Vector2i: |value| value.to_array();
    Vector3: |value| value.to_array();
    Color: |value| [value.r, value.g, value.b, value.a];
    PackedInt32Array: |value| value.as_slice().iter().copied();
    PackedFloat32Array: |value| value.as_slice().iter().copied();
    PackedFloat64Array: |value| value.as_slice().iter().copied();
    PackedVector2Array: |value| value.as_slice().iter().flat_map(Vector2::to_array);
    PackedVector3Array: |value| value.as_slice().iter().flat_map(Vector3::to_array);
}

impl<T: GodotClass> Value for Option<Gd<T>> {
    fn is_same(&self, other: &Self) -> bool {
        let id = |object: &Self| object.as_ref().map(Gd::instance_id_unchecked);
        id(self) == id(other)
    }
}

impl<C: Collection> Value for Converted<C> {
    fn check(&self, name: &'static str, _: &dyn Limits) -> Result<(), Refusal> {
        let refusal = self.misfit().map(|misfit| format!("`{name}{misfit}"));
        refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
    }

    /// It may be the same array, with other entries.
    fn is_same(&self, _: &Self) -> bool {
        false
    }
}
