//! What each algorithm keeps for itself, and how Godot sees it.

use backroads_base::{InvalidValue, check};
use backroads_road::{Algorithm, RoadSettings};
use glam::{DVec2, DVec3};
use godot::prelude::*;

use super::look::Look;
use crate::convert::{IntoCore, IntoGodot};

/// One algorithm's properties.
#[derive(Clone)]
pub struct Values {
    pub shape: RoadSettings,
    pub look: Look,
    pub surface: StringName,
    pub shoulder_surface: StringName,
}

impl Values {
    pub fn new(algorithm: Algorithm) -> Self {
        let surface = match algorithm {
            Algorithm::WoodBoard => "wood",
            Algorithm::Rail => "metal",
            _ => "tarmac",
        };
        Self {
            shape: RoadSettings::new(algorithm),
            look: Look::default(),
            surface: surface.into(),
            shoulder_surface: "tarmac".into(),
        }
    }

    pub fn check(&self) -> Result<(), InvalidValue> {
        check::within("lane_count", self.look.lane_count as f64, 1.0..=16.0)?;
        check::within("markings", self.look.markings as f64, 0.0..=3.0)?;
        check::within(
            "marked_corners",
            self.look.marked_corners.into(),
            0.0..=15.0,
        )?;
        self.shape.check()
    }
}

/// A kept value that Godot sees as `Shown`.
pub trait Kept<Shown> {
    fn shown(&self) -> Shown;
    fn from_shown(shown: Shown) -> Self;
}

impl<T: Clone> Kept<T> for T {
    fn shown(&self) -> T {
        self.clone()
    }

    fn from_shown(shown: T) -> T {
        shown
    }
}

/// Flags. What does not fit becomes all of them, which the checks refuse.
impl Kept<i64> for u32 {
    fn shown(&self) -> i64 {
        (*self).into()
    }

    fn from_shown(shown: i64) -> Self {
        shown.try_into().unwrap_or(Self::MAX)
    }
}

impl Kept<Vector2> for DVec2 {
    fn shown(&self) -> Vector2 {
        self.as_vec2().into_godot()
    }

    fn from_shown(shown: Vector2) -> Self {
        Self::new(shown.x.into(), shown.y.into())
    }
}

impl Kept<Vector3> for DVec3 {
    fn shown(&self) -> Vector3 {
        self.into_godot()
    }

    fn from_shown(shown: Vector3) -> Self {
        shown.into_core()
    }
}

impl Kept<PackedVector2Array> for Vec<DVec2> {
    fn shown(&self) -> PackedVector2Array {
        self.iter().map(Kept::<Vector2>::shown).collect()
    }

    fn from_shown(shown: PackedVector2Array) -> Self {
        shown
            .as_slice()
            .iter()
            .copied()
            .map(Kept::from_shown)
            .collect()
    }
}
