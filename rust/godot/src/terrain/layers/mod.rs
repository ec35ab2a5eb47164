//! The resources that stack in `QuadTreeTerrainSettings.layers`.

mod flatten;
mod height_map;
mod noise;

use backroads_terrain::layer::{Blend, Layer};

use self::flatten::QuadTreeTerrainFlatten;
pub use self::height_map::{QuadTreeTerrainHeightMap, resolved};
pub use self::noise::QuadTreeTerrainNoise;
use super::settings_cache::Subscriptions;
use crate::support::prelude::*;
use crate::support::properties::Choice;

impl Choice for Blend {
    const OPTIONS: &[Self] = &[Self::Add, Self::Replace, Self::Highest, Self::Lowest];
}

/// A layer as it is now, `None` while it is switched off, or why it cannot be used.
pub type LayerReading = Result<Option<Layer>, String>;

/// A resource that is one step of the ground.
pub trait LayerResource {
    fn to_layer(&self) -> LayerReading;
}

/// [`LayerResource::to_layer`] for any resource, checked.
pub(super) fn read(resource: Gd<Resource>, used: &mut Subscriptions) -> LayerReading {
    fn read(resource: &(impl LayerResource + Class), used: &Subscriptions) -> LayerReading {
        used.add(resource);
        let layer = resource.to_layer()?;
        (layer.iter().try_for_each(Layer::check)).map_err(|error| error.to_string())?;
        Ok(layer)
    }
    match_class! { resource,
        flatten @ QuadTreeTerrainFlatten => read(&*flatten.bind(), used),
        map @ QuadTreeTerrainHeightMap => read(&*map.bind(), used),
        noise @ QuadTreeTerrainNoise => {
            let noise = noise.bind();
            noise.height_curve.iter().for_each(|curve| used.add_curve(curve));
            read(&*noise, used)
        },
        other => Err(format!("a {} is no terrain layer", other.get_class())),
    }
}
