//! The types of field that can stand behind a property of another type.

use backroads_base::{InvalidValue, check};
use glam::{DVec2, DVec3};
use godot::prelude::*;

use super::Value;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::node_link::NodeLink;

/// A field that Godot sees as `Shown`.
pub trait Stored<Shown>: Sized {
    fn shown(&self) -> Shown;

    /// `value` is already within the property's limits.
    fn from_shown(name: &'static str, value: Shown) -> Result<Self, InvalidValue>;
}

impl<T: Value + Clone> Stored<T> for T {
    fn shown(&self) -> T {
        self.clone()
    }

    fn from_shown(_: &'static str, value: T) -> Result<T, InvalidValue> {
        Ok(value)
    }
}

/// An enum that Godot sees as its variant's place in `OPTIONS`.
pub trait Choice: Copy + PartialEq + 'static {
    const OPTIONS: &[Self];
}

impl<T: Choice> Stored<i64> for T {
    fn shown(&self) -> i64 {
        T::OPTIONS.iter().take_while(|it| *it != self).count() as i64
    }

    fn from_shown(name: &'static str, value: i64) -> Result<T, InvalidValue> {
        let last = T::OPTIONS.len() - 1;
        check::within(name, value as f64, 0.0..=last as f64).map(|index| T::OPTIONS[index as usize])
    }
}

impl<T: GodotClass> Stored<Option<Gd<T>>> for NodeLink {
    fn shown(&self) -> Option<Gd<T>> {
        self.get()
    }

    fn from_shown(_: &'static str, node: Option<Gd<T>>) -> Result<Self, InvalidValue> {
        Ok(Self::to(node))
    }
}

macro_rules! stored {
    ($($field:ty as $shown:ty: |$it:ident| $show:expr, $store:expr;)*) => {$(
        impl Stored<$shown> for $field {
            fn shown(&self) -> $shown {
                let $it = self;
                $show
            }

            fn from_shown(_: &'static str, $it: $shown) -> Result<Self, InvalidValue> {
                Ok($store)
            }
        }
    )*};
}

// A mask or a seed keeps its low bits, as Godot's own do, so `-1` and `~2` work. Any other whole
// number needs limits.
stored! {
    i32 as i64: |it| (*it).into(), crate::convert::narrowed(it);
    u32 as i64: |it| (*it).into(), it as u32;
    u64 as i64: |it| *it as i64, it as u64;
    usize as i64: |it| *it as i64, it as usize;
    Option<f64> as f64: |it| it.unwrap_or(0.0), (it != 0.0).then_some(it);
    Vec<usize> as PackedInt32Array: |it| it.iter().map(|&it| it as i32).collect(),
        it.as_slice().iter().map(|&it| it as usize).collect();
    Vec<f64> as PackedFloat64Array: |it| it.as_slice().into(), it.to_vec();
    String as GString: |it| it.into(), it.to_string();
    DVec2 as Vector2: |it| it.as_vec2().into_godot(), DVec2::new(it.x.into(), it.y.into());
    DVec3 as Vector3: |it| it.into_godot(), it.into_core();
    Vec<f64> as PackedFloat32Array: |it| it.iter().map(|&it| it as f32).collect(),
        it.as_slice().iter().map(|&it| it.into()).collect();
    Vec<DVec2> as PackedVector2Array: |it| it.iter().map(Stored::shown).collect(),
        it.as_slice().iter().map(|it| DVec2::new(it.x.into(), it.y.into())).collect();
    [f32; 4] as Color: |it| Color::from_rgba(it[0], it[1], it[2], it[3]), [it.r, it.g, it.b, it.a];
}
