use std::sync::Arc;

use backroads_base::check;
use backroads_terrain::layer::Layer;
use backroads_terrain::{ChunkLayout, ChunkSizes, Ground, Land, SurfaceRules};
use godot::prelude::*;

use crate::compat::collection::Converted;
use crate::convert;

use super::layers::{LayerResource, QuadTreeTerrainNoise, choice, layer_of};
use super::snapshot::Snapshot;

type Layers = Converted<Array<Option<DynGd<Resource, dyn LayerResource>>>>;

const LANDS: [Land; 6] = [
    Land::Countryside,
    Land::Flat,
    Land::Plains,
    Land::Mountains,
    Land::Islands,
    Land::Desert,
];

/// The shape of a [QuadTreeTerrain]'s ground, and how it is cut into chunks.
///
/// The ground is [member land], changed by each of [member layers] in turn. Edits show at once,
/// in the editor and in a game. A value that cannot be used gets an error, and the terrain keeps
/// the ground that it had.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct QuadTreeTerrainSettings {
    /// The ready-made landscape under the layers: one of the [code]LAND_[/code] constants.
    #[export(enum = (Countryside, Flat, Plains, Mountains, Islands, Desert))]
    land: i64,
    /// Calls [method unpack_land].
    #[export_tool_button(fn = Self::unpack_land, name = "Unpack Land into Layers")]
    unpack_land_button: PhantomVar<Callable>,
    /// Each number gives another world of the same character.
    #[export]
    noise_seed: i64,
    /// [QuadTreeTerrainNoise], [QuadTreeTerrainFlatten] and [QuadTreeTerrainHeightMap] resources,
    /// applied first to last. Empty slots are skipped.
    #[export]
    #[var(get, set)]
    layers: Layers,

    /// Draws water over the ground below [member sea_level]. It has no collider. Where a height
    /// map has a level sheet at that height, as a survey of a coast does, it gets a sea bed.
    #[export_group(name = "Sea", prefix = "sea_")]
    #[export]
    sea_enabled: bool,
    /// The true height of the water, in metres.
    #[export(range = (-1000.0, 5000.0, 0.01, or_greater, or_less, suffix = "m"))]
    sea_level: f64,

    /// The height in metres below which gentle ground is sand. Keep it a little above
    /// [member sea_level].
    #[export_group(name = "Surfaces")]
    #[export(range = (-1000.0, 5000.0, 0.1, or_greater, or_less, suffix = "m"))]
    #[init(val = SurfaceRules::default().sand_height_m)]
    sand_height: f64,
    /// The height in metres above which gentle ground is snow. Set it over the highest peak for
    /// none.
    #[export(range = (-1000.0, 5000.0, 0.1, or_greater, or_less, suffix = "m"))]
    #[init(val = SurfaceRules::default().snow_height_m)]
    snow_height: f64,
    /// Ground steeper than this is rock. Lower it for a barer land.
    #[export(range = (0.0, 90.0, 0.1, suffix = "°"))]
    #[init(val = SurfaceRules::default().rock_slope_deg)]
    rock_slope_degrees: f64,

    /// The side of the world in metres. It is centred on true zero. A larger world costs little
    /// more.
    #[export_group(name = "Chunks")]
    #[export(range = (16.0, 1e8, 1.0, exp, suffix = "m"))]
    #[init(val = ChunkSizes::default().main_chunk_size_m)]
    main_chunk_size: f64,
    /// A chunk with a side of this many metres or less never splits. Halve it for ground twice as
    /// fine.
    #[export(range = (16.0, 2000.0, 1.0, or_greater, suffix = "m"))]
    #[init(val = ChunkSizes::default().chunk_size_m)]
    chunk_size: f64,
    /// Quads along a chunk's side. Memory and build time grow with its square.
    #[export(range = (2.0, 128.0))]
    #[init(val = ChunkSizes::default().detail.into())]
    detail: i64,
    /// A chunk splits when a camera is within this many of its sides from its centre. Raise it for
    /// finer ground in the distance; the number of chunks grows with its square.
    #[export(range = (1.0, 4.0, 0.01))]
    #[init(val = ChunkSizes::default().split_factor)]
    split_factor: f64,
    base: Base<Resource>,
}

#[godot_api]
impl QuadTreeTerrainSettings {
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

    #[func]
    fn get_layers(&self) -> Layers {
        self.layers.clone()
    }

    #[func]
    fn set_layers(&mut self, layers: Layers) {
        if let Some(layers) = layers.checked(&self.to_gd(), "layers") {
            self.layers = layers;
        }
    }

    /// Turns [member land] into [QuadTreeTerrainNoise] layers that you can edit, at the start of
    /// [member layers], and sets it to [constant LAND_FLAT]. The ground stays the same.
    #[func]
    fn unpack_land(&mut self) {
        let Ok(land) = choice("land", self.land, &LANDS) else {
            return;
        };
        // A copy, as a duplicate of these settings may share the array.
        self.layers = self.layers.duplicate_shallow().into();
        for layer in land.layers().iter().rev() {
            let layer = QuadTreeTerrainNoise::from_layer(layer).into_dyn::<dyn LayerResource>();
            self.layers.push_front(&layer.upcast::<Resource>());
        }
        self.land = Self::LAND_FLAT.into();
        self.base_mut().notify_property_list_changed();
        self.base_mut().emit_changed();
    }
}

impl QuadTreeTerrainSettings {
    /// The settings as they are now, or the first reason why they cannot be used.
    ///
    /// The terrain reads them afresh instead of listening, because `layers.append()` tells no one.
    pub fn snapshot(&self) -> Result<Snapshot, String> {
        let land = choice("land", self.land, &LANDS)?;
        let mut layers: Vec<Layer> = land.layers().into_iter().map(Layer::Noise).collect();
        // As variants, since a script can put any resource in the array.
        for (index, slot) in self.layers.to_godot().iter_shared().enumerate() {
            let Ok(resource) = slot.try_to::<Gd<Resource>>() else {
                continue;
            };
            let in_layer = |problem: String| format!("in `layers[{index}]`, {problem}");
            if let Some(layer) = layer_of(resource).map_err(in_layer)? {
                layer.check().map_err(|error| in_layer(error.to_string()))?;
                layers.push(layer);
            }
        }
        self.snapshot_of(layers).map_err(|error| error.to_string())
    }

    fn snapshot_of(&self, layers: Vec<Layer>) -> Result<Snapshot, check::InvalidValue> {
        let surfaces = SurfaceRules {
            sand_height_m: self.sand_height,
            snow_height_m: self.snow_height,
            rock_slope_deg: self.rock_slope_degrees,
        };
        surfaces.check()?;
        let sea_level_m = check::within("sea_level", self.sea_level, -1e9..=1e9)?;
        let mut ground = Ground::new(self.noise_seed as u32, layers)?;
        if self.sea_enabled {
            ground = ground.with_sea(sea_level_m);
        }
        Ok(Snapshot {
            layout: ChunkLayout::new(ChunkSizes {
                main_chunk_size_m: self.main_chunk_size,
                chunk_size_m: self.chunk_size,
                detail: convert::narrowed(self.detail),
                split_factor: self.split_factor,
            })?,
            ground: Arc::new(ground),
            surfaces,
            sea_level_m: self.sea_enabled.then_some(sea_level_m),
        })
    }
}
