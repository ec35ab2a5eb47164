//! The resource that holds a terrain's land, layers, sea and chunk sizes.

use backroads_base::InvalidValue;
use backroads_terrain::layer::Layer;
use backroads_terrain::{ChunkLayout, ChunkSizes, Ground, Land, SurfaceRules, TerrainSnapshot};

use super::layers::{self, LayerResource, QuadTreeTerrainNoise};
use super::settings_cache::Subscriptions;
use crate::compat::collection::Converted;
use crate::support::changes::{self, Revision};
use crate::support::prelude::*;
use crate::support::properties::Choice;

type AnyLayer = DynGd<Resource, dyn LayerResource>;
pub type Layers = Converted<Array<Option<AnyLayer>>>;

impl Choice for Land {
    const OPTIONS: &[Self] = &Self::ALL;
}

class! {
    /// The shape of a [QuadTreeTerrain]'s ground, and how it is cut into chunks.
    ///
    /// The ground is [member land], changed by each of [member layers] in turn. Edits show at once,
    /// in the editor and in a game. A bad value is refused with an error. While a layer cannot be
    /// used, as when its file is missing, the terrain keeps the ground that it had.
    pub struct QuadTreeTerrainSettings: Resource {
        #[init(val = Land::Countryside)]
        preset: Land,
        surfaces: SurfaceRules,
        sizes: ChunkSizes,
        /// Bumped whenever a script gets `layers`, since `layers.append()` tells nobody.
        pub(super) layers_lent: Revision,
    }
    properties() {
        /// The ready-made landscape under the layers: one of the [code]LAND_[/code] constants.
        #[export(enum = (Countryside, Flat, Plains, Mountains, Islands, Desert))]
        land: i64 => preset;
    }
    fields {
        /// Calls [method unpack_land].
        #[export_tool_button(fn = Self::unpack_land, name = "Unpack Land into Layers")]
        unpack_land_button: PhantomVar<Callable>,
    }
    properties() {
        /// Each number gives another world of the same character.
        #[export]
        noise_seed: i64;
    }
    properties(check: validate_layers) {
        /// [QuadTreeTerrainNoise], [QuadTreeTerrainFlatten] and [QuadTreeTerrainHeightMap]
        /// resources, applied first to last. Empty slots are skipped.
        #[export]
        layers: Layers, get Self::lend_layers;
    }
    properties(check: validate) {
        /// Draws water over the ground below [member sea_level]. It has no collider. Where a height
        /// map has a level sheet at that height, as a survey of a coast does, it gets a sea bed.
        #[export_group(name = "Sea", prefix = "sea_")]
        #[export]
        sea_enabled: bool;
        /// The true height of the water, in metres.
        #[export(range = (-1000.0, 5000.0, 0.01, or_greater, or_less, suffix = "m"))]
        sea_level: f64, in -1e9..=1e9;

        /// The height in metres below which gentle ground is sand. Keep it a little above
        /// [member sea_level].
        #[export_group(name = "Surfaces")]
        #[export(range = (-1000.0, 5000.0, 0.1, or_greater, or_less, suffix = "m"))]
        sand_height: f64 => surfaces.sand_height_m;
        /// The height in metres above which gentle ground is snow. Set it over the highest peak for
        /// none.
        #[export(range = (-1000.0, 5000.0, 0.1, or_greater, or_less, suffix = "m"))]
        snow_height: f64 => surfaces.snow_height_m;
        /// Ground steeper than this is rock. Lower it for a barer land.
        #[export(range = (0.0, 90.0, 0.1, suffix = "°"))]
        rock_slope_degrees: f64 => surfaces.rock_slope_deg;

        /// The side of the world in metres. It is centred on true zero. A larger world costs little
        /// more.
        #[export_group(name = "Chunks")]
        #[export(range = (16.0, 1e8, 1.0, exp, suffix = "m"))]
        main_chunk_size: f64 => sizes.main_chunk_size_m;
        /// A chunk with a side of this many metres or less never splits. Halve it for ground twice
        /// as fine.
        #[export(range = (16.0, 2000.0, 1.0, or_greater, suffix = "m"))]
        chunk_size: f64 => sizes.chunk_size_m;
        /// Quads along a chunk's side. Memory and build time grow with its square.
        #[export(range = (2.0, 128.0))]
        detail: i64 => sizes.detail;
        /// A chunk splits when a camera is within this many of its sides from its centre. Raise it
        /// for finer ground in the distance; the number of chunks grows with its square.
        #[export(range = (1.0, 4.0, 0.01))]
        split_factor: f64 => sizes.split_factor;
    }
    members {
        /// Plains and rolling hills between mountain ranges, with lake beds below height 0.
        #[constant]
        const LAND_COUNTRYSIDE: i32 = 0;
        /// Level ground at height 0, to build on from nothing.
        #[constant]
        const LAND_FLAT: i32 = 1;
        /// Low, open country that a car can cross anywhere.
        #[constant]
        const LAND_PLAINS: i32 = 2;
        /// High ranges with drivable valleys.
        #[constant]
        const LAND_MOUNTAINS: i32 = 3;
        /// Hilly islands, for a sea at height 0.
        #[constant]
        const LAND_ISLANDS: i32 = 4;
        /// Dunes and flat-topped mesas.
        #[constant]
        const LAND_DESERT: i32 = 5;
    }
}

#[godot_api(secondary)]
impl QuadTreeTerrainSettings {
    /// Turns [member land] into [QuadTreeTerrainNoise] layers that you can edit, at the start of
    /// [member layers], and sets it to [constant LAND_FLAT]. The ground stays the same.
    #[func]
    fn unpack_land(&mut self) {
        // A copy, as a duplicate of these settings may share the array.
        self.layers = self.layers.duplicate_shallow().into();
        let land = std::mem::replace(&mut self.preset, Land::Flat);
        for layer in land.layers().into_iter().rev() {
            let layer = QuadTreeTerrainNoise::from_layer(layer).into_dyn::<dyn LayerResource>();
            self.layers.push_front(&layer.upcast::<Resource>());
        }
        changes::announce(self);
        self.base_mut().notify_property_list_changed();
    }
}

impl QuadTreeTerrainSettings {
    /// The settings as they are now, or the first reason why they cannot be used.
    pub(super) fn snapshot(&self, used: &mut Subscriptions) -> Result<TerrainSnapshot, String> {
        used.add(self);
        let mut stack = Vec::from_iter(self.preset.layers().into_iter().map(Layer::Noise));
        // As variants, since a script can put any resource in the array.
        for (index, slot) in self.layers.to_godot().iter_shared().enumerate() {
            if let Ok(resource) = slot.try_to::<Gd<Resource>>() {
                let layer = layers::read(resource, used);
                stack.extend(layer.map_err(|problem| format!("in `layers[{index}]`, {problem}"))?);
            }
        }
        self.snapshot_of(stack).map_err(|error| error.to_string())
    }

    fn snapshot_of(&self, stack: Vec<Layer>) -> Result<TerrainSnapshot, InvalidValue> {
        let mut ground = Ground::new(self.noise_seed as u32, stack)?;
        if self.sea_enabled {
            ground = ground.with_sea(self.sea_level);
        }
        Ok(TerrainSnapshot {
            layout: ChunkLayout::new(self.sizes)?,
            ground,
            surfaces: self.surfaces,
            sea_level_m: self.sea_enabled.then_some(self.sea_level),
        })
    }

    fn validate_layers(&self) -> Result<(), String> {
        let is_stray = |it: Variant| !it.is_nil() && it.try_to::<AnyLayer>().is_err();
        let stray = self.layers.to_godot().iter_shared().position(is_stray);
        stray.map_or(Ok(()), |index| {
            Err(format!("`layers[{index}]` is no terrain layer"))
        })
    }

    fn lend_layers(&self) -> Layers {
        self.layers_lent.bump();
        self.layers.clone()
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        self.surfaces.check()?;
        ChunkLayout::new(self.sizes).map(drop)
    }
}
