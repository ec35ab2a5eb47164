//! The resources that stack in `QuadTreeTerrainSettings.layers`.

mod flatten;
mod height_map;
mod noise;

use backroads_terrain::layer::{Blend, Layer};
use godot::prelude::*;

use flatten::QuadTreeTerrainFlatten;
pub use height_map::{QuadTreeTerrainHeightMap, resolved};
pub use noise::QuadTreeTerrainNoise;

/// A resource that is one step of the ground.
pub trait LayerResource {
    /// The layer as it is now, `None` while it is switched off, or why it cannot be used.
    fn to_layer(&self) -> Result<Option<Layer>, String>;
}

/// [`LayerResource::to_layer`] for any resource. Every height asks, and `try_dynify` is slow.
pub fn layer_of(resource: Gd<Resource>) -> Result<Option<Layer>, String> {
    match_class! { resource,
        noise @ QuadTreeTerrainNoise => noise.bind().to_layer(),
        map @ QuadTreeTerrainHeightMap => map.bind().to_layer(),
        flatten @ QuadTreeTerrainFlatten => flatten.bind().to_layer(),
        other => Err(format!("a {} is no terrain layer", other.get_class())),
    }
}

/// The option that an enum property's number stands for.
pub fn choice<T: Copy>(name: &str, number: i64, options: &[T]) -> Result<T, String> {
    let option = usize::try_from(number).ok().and_then(|at| options.get(at));
    let last = options.len() - 1;
    option
        .copied()
        .ok_or_else(|| format!("`{name}` is {number}, but it must be between 0 and {last}"))
}

/// The number of an option of an enum property.
fn number_of<T: PartialEq>(option: T, options: &[T]) -> i64 {
    options.iter().take_while(|other| **other != option).count() as i64
}

const BLENDS: [Blend; 4] = [Blend::Add, Blend::Replace, Blend::Highest, Blend::Lowest];
