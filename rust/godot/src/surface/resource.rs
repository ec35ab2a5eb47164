//! The resource that says what a collider is made of.

use backroads_base::{SurfaceKind, SurfaceProperties};

use crate::support::prelude::*;
use crate::support::properties::Choice;

impl Choice for SurfaceKind {
    const OPTIONS: &[Self] = &Self::ALL;
}

class! {
    /// What a collider is made of, for the tyres of a [RaycastVehicle].
    ///
    /// Put one in the collider's metadata `backroads_surface`. That metadata may instead hold the
    /// name of a built-in surface, such as `"gravel"`, or a [Callable] that takes a position in the
    /// scene and returns either. A group such as `surface_gravel` works too. Unlabelled ground is
    /// dry tarmac.
    pub struct RaycastVehicleSurface: Resource {
        pub surface: SurfaceProperties,
    }
    properties() {
        /// What a wheel reports as its `surface_name`. Empty gives the name of
        /// [member surface_type].
        #[export]
        surface_name: StringName;
        /// What it looks and sounds like to marks, dust and scripts. It does not change the grip.
        #[export(enum = (Tarmac, Dirt, Gravel, Grass, Rock, Sand, Snow, Ice, Wood, Metal))]
        surface_type: i64 => surface.kind;
        /// Scales the tyre's friction: 0.7 for wet tarmac, 0.1 for ice.
        #[export(range = (0.0, 2.0, 0.01, or_greater))]
        grip: f64 => surface.grip, in 0.0..=100.0;
        /// Scales the tyre's stiffness. Below [member grip], the tyre peaks at a larger slip, as on
        /// loose ground.
        #[export(range = (0.05, 2.0, 0.01))]
        stiffness_scale: f64 => surface.stiffness, in 0.01..=10.0;
        /// Scales the tyre's rolling resistance: 10 for sand.
        #[export(range = (0.0, 20.0, 0.1, or_greater))]
        rolling_resistance_scale: f64 => surface.rolling_resistance, in 0.0..=1000.0;
        /// Whether tyres leave marks on it.
        #[export]
        takes_marks: bool => surface.takes_marks;
    }
    members {
        /// Tarmac or concrete.
        #[constant]
        const TYPE_TARMAC: i32 = 0;
        /// Bare earth.
        #[constant]
        const TYPE_DIRT: i32 = 1;
        /// Loose stones.
        #[constant]
        const TYPE_GRAVEL: i32 = 2;
        /// Grass.
        #[constant]
        const TYPE_GRASS: i32 = 3;
        /// Bare rock.
        #[constant]
        const TYPE_ROCK: i32 = 4;
        /// Sand.
        #[constant]
        const TYPE_SAND: i32 = 5;
        /// Snow.
        #[constant]
        const TYPE_SNOW: i32 = 6;
        /// Ice.
        #[constant]
        const TYPE_ICE: i32 = 7;
        /// Planks.
        #[constant]
        const TYPE_WOOD: i32 = 8;
        /// Steel plate.
        #[constant]
        const TYPE_METAL: i32 = 9;
    }
}

#[godot_api(secondary)]
impl RaycastVehicleSurface {
    /// A new copy of a built-in surface, such as `"gravel"`, to change as you like. An unknown
    /// name gives an error and tarmac.
    #[func]
    fn from_name(name: StringName) -> Gd<Self> {
        let mut resource = Self::new_gd();
        match SurfaceKind::from_name(&name.to_string()) {
            Some(kind) => resource.bind_mut().surface = kind.surface(),
            None => resource
                .bind()
                .error(Self::unknown(format_args!("\"{name}\""))),
        }
        resource
    }
}

impl RaycastVehicleSurface {
    /// Says that `label` is no surface, and what is.
    pub fn unknown(label: impl std::fmt::Display) -> String {
        let names = SurfaceKind::ALL.map(SurfaceKind::name).join(", ");
        format!("{label} is not a surface. Use a RaycastVehicleSurface, or one of: {names}")
    }
}
