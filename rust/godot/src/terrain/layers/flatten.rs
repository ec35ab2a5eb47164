//! The layer that levels a patch of ground.

use backroads_base::check;
use backroads_terrain::layer::{Flatten, FlattenShape, HEIGHT_LIMITS_M, Layer};
use glam::DVec2;

use super::{LayerReading, LayerResource};
use crate::support::prelude::*;

class! {
    /// A terrain layer that levels a rectangle or a disc, for a town, an airfield or a circuit.
    ///
    /// Add it to [member QuadTreeTerrainSettings.layers]. Editing it rebuilds only the chunks near
    /// it.
    pub struct QuadTreeTerrainFlatten: Resource {}
    properties() {
        /// Switch it off to see the ground without it.
        #[export]
        enabled: bool = true;
        /// The height of the level part, in metres. One near the ground around it makes the
        /// gentlest slopes.
        #[export(range = (-1000.0, 5000.0, 0.01, or_greater, or_less, suffix = "m"))]
        height: f64, in HEIGHT_LIMITS_M;
        /// The width of the slope round the level part, in metres. Its steepest grade is about
        /// twice the difference in height over this width.
        #[export(range = (0.0, 5000.0, 0.1, or_greater, suffix = "m"))]
        falloff: f64 = 200.0, in check::not_negative;

        /// The true X of the middle, in metres.
        #[export_group(name = "Place")]
        #[export(range = (-5e6, 5e6, 0.01, or_greater, or_less, hide_slider, suffix = "m"))]
        center_x: f64;
        /// The true Z of the middle, in metres.
        #[export(range = (-5e6, 5e6, 0.01, or_greater, or_less, hide_slider, suffix = "m"))]
        center_z: f64;
        /// [constant SHAPE_RECTANGLE] or [constant SHAPE_DISC].
        #[export(enum = (Rectangle, Disc))]
        shape: i64, in 0..=1;
        /// A rectangle's sides along X and Z, before it is turned, in metres.
        #[export(range = (0.0, 10000.0, 0.1, or_greater, suffix = "m"))]
        size: Vector2 = Vector2::splat(400.0), in check::not_negative;
        /// A rectangle's turn about Y, like a node's.
        #[export(range = (-180.0, 180.0, 0.1, suffix = "°"))]
        rotation_degrees: f64;
        /// A disc's radius, in metres.
        #[export(range = (0.0, 5000.0, 0.1, or_greater, suffix = "m"))]
        radius: f64 = 200.0, in check::not_negative;
    }
    members {
        /// A rectangle of [member size], turned by [member rotation_degrees].
        #[constant]
        const SHAPE_RECTANGLE: i32 = 0;
        /// A disc of [member radius].
        #[constant]
        const SHAPE_DISC: i32 = 1;
    }
}

#[godot_dyn]
impl LayerResource for QuadTreeTerrainFlatten {
    fn to_layer(&self) -> LayerReading {
        let shape = match self.shape as i32 {
            Self::SHAPE_DISC => FlattenShape::Disc {
                radius_m: self.radius,
            },
            _ => FlattenShape::Rectangle {
                size_m: DVec2::new(self.size.x.into(), self.size.y.into()),
                rotation_rad: self.rotation_degrees.to_radians(),
            },
        };
        Ok(self.enabled.then_some(Layer::Flatten(Flatten {
            centre_m: DVec2::new(self.center_x, self.center_z),
            shape,
            height_m: self.height,
            falloff_m: self.falloff,
        })))
    }
}
