//! The resources that stack in `QuadTreeTerrainSettings.layers`.

mod flatten;
mod height_map;
mod noise;

use backroads_terrain::layer::{Blend, Layer};

pub use height_map::{QuadTreeTerrainHeightMap, resolved};
pub use noise::QuadTreeTerrainNoise;

/// A resource that is one step of the ground.
pub trait LayerResource {
    /// The layer as it is now, `None` while it is switched off, or why it cannot be used.
    fn to_layer(&self) -> Result<Option<Layer>, String>;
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
