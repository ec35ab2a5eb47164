//! The kinds of checked setting that marks and effects add.

use std::ops::RangeInclusive;

use backroads_base::{InvalidValue, SurfaceKind, check};
use godot::prelude::*;

use crate::support::report;
use crate::surface::RaycastVehicleSurface;
use crate::vehicle::properties::Setting;

type Limits = Option<RangeInclusive<f64>>;

/// A number of things.
#[derive(Clone, Copy, PartialEq)]
pub struct Count(pub usize);

impl Setting<i64> for Count {
    fn shown(&self) -> i64 {
        self.0 as i64
    }

    fn read(name: &'static str, value: i64, limits: Limits) -> Result<Self, InvalidValue> {
        f64::read(name, value as f64, limits).map(|count| Self(count as usize))
    }
}

impl Setting<Color> for [f32; 4] {
    fn shown(&self) -> Color {
        let [red, green, blue, alpha] = *self;
        Color::from_rgba(red, green, blue, alpha)
    }

    fn read(name: &'static str, value: Color, _: Limits) -> Result<Self, InvalidValue> {
        let parts = [value.r, value.g, value.b, value.a];
        for part in parts {
            check::not_negative(name, part.into())?;
        }
        Ok(parts)
    }
}

impl Setting<Vector3> for Vector3 {
    fn shown(&self) -> Vector3 {
        *self
    }

    fn read(name: &'static str, value: Vector3, limits: Limits) -> Result<Self, InvalidValue> {
        f64::read(name, value.length().into(), limits).map(|_| value)
    }
}

/// The built-in surface that a script names, or tarmac with an error from `source`.
pub fn surface_named<T: Inherits<Object>>(name: &StringName, source: &Gd<T>) -> SurfaceKind {
    SurfaceKind::from_name(&name.to_string()).unwrap_or_else(|| {
        let problem = RaycastVehicleSurface::unknown(format_args!("\"{name}\""));
        report::error(source, problem);
        SurfaceKind::Tarmac
    })
}
