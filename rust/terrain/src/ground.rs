//! The height function.

use std::sync::Arc;

use backroads_base::InvalidValue;
use fearless_simd::{Level, dispatch};
use glam::{DVec2, DVec3};

use crate::Region;
use crate::earthworks::{Earthworks, SampleDetail};
use crate::layer::{Blend, Layer, LayerStack, SEA_DEPTH_M, SampleBlock, is_awash};

/// Points go through the layers this many at a time, in arrays on the stack.
pub(crate) const BLOCK_LEN: usize = 64;
pub(crate) type BlockValues = [f64; BLOCK_LEN];

/// Positions are held within this, where every noise is defined.
const POSITION_LIMIT_M: f64 = 1e9;

/// The height at every point: level ground at zero, changed by each layer in turn, and then
/// by the roads.
///
/// It never changes. An edit makes a new one, so a job in flight keeps the ground that it began
/// with, and [`Ground::changes_from`] says which results to drop. A clone is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ground {
    seed: u32,
    /// The level ground that the layers start from.
    floor_m: f64,
    stack: Arc<LayerStack>,
    earthworks: Earthworks,
}

impl Ground {
    /// Refuses a layer that fails [`Layer::check`].
    pub fn new(seed: u32, layers: Vec<Layer>) -> Result<Self, InvalidValue> {
        layers.iter().try_for_each(Layer::check)?;
        Ok(Self {
            seed,
            floor_m: 0.0,
            stack: Arc::new(LayerStack::new(layers)),
            earthworks: Earthworks::default(),
        })
    }

    /// Gives a bed to the water in its height files, which would otherwise be dry, level land in
    /// the sea's surface. Where that water runs out onto the bare starting plain, that is sea too.
    pub fn with_sea(mut self, level_m: f64) -> Self {
        let (mut is_bare, mut has_open_sea) = (true, false);
        let layers = &mut Arc::make_mut(&mut self.stack).layers;
        for (index, layer) in layers.iter_mut().enumerate() {
            match layer {
                Layer::Noise(_) => is_bare = false,
                Layer::Flatten(_) => {}
                // Its zeros mean "no change".
                Layer::HeightMap(map) if map.blend == Blend::Add && index > 0 => is_bare = false,
                Layer::HeightMap(map) => {
                    map.sea_value = map.find_sea(level_m);
                    let is_open = |value| map.samples.is_sheet_open(value);
                    has_open_sea |= map.sea_value.is_some_and(is_open);
                }
            }
        }
        if is_bare && has_open_sea && is_awash(0.0, level_m) {
            self.floor_m = -SEA_DEPTH_M;
            if let Some(Layer::HeightMap(first)) = layers.first_mut()
                && first.blend == Blend::Add
            {
                // It was to be added to zero.
                first.blend = Blend::Replace;
            }
        }
        self
    }

    /// The roads that cut and fill it.
    pub fn earthworks(&self) -> &Earthworks {
        &self.earthworks
    }

    /// Gives the same land other roads.
    pub fn set_earthworks(&mut self, earthworks: Earthworks) {
        self.earthworks = earthworks;
    }

    /// The height at one point, with every feature.
    pub fn height_m(&self, point_m: DVec2) -> f64 {
        let mut height_m = [0.0];
        self.sample([point_m], 0.0, &mut height_m);
        height_m[0]
    }

    /// The unit normal, from the heights `step_m` to each side.
    pub fn normal(&self, point_m: DVec2, step_m: f64) -> DVec3 {
        let sides = [DVec2::NEG_X, DVec2::X, DVec2::NEG_Y, DVec2::Y];
        let mut heights_m = [0.0; 4];
        self.sample(
            sides.map(|side| point_m + side * step_m),
            0.0,
            &mut heights_m,
        );
        let [west_m, east_m, north_m, south_m] = heights_m;
        DVec3::new(west_m - east_m, 2.0 * step_m, north_m - south_m).normalize()
    }

    /// Fills `heights_m`, one for each point, with the CPU's widest vectors. Features smaller
    /// than `blur_m` may be left out.
    pub fn sample(
        &self,
        points_m: impl IntoIterator<Item = DVec2>,
        blur_m: f64,
        heights_m: &mut [f64],
    ) {
        self.sample_with(Level::new(), points_m, blur_m, heights_m);
    }

    /// [`Ground::sample`] with a given instruction set. All give the same bits.
    pub fn sample_with(
        &self,
        level: Level,
        points_m: impl IntoIterator<Item = DVec2>,
        blur_m: f64,
        heights_m: &mut [f64],
    ) {
        let mut points_m = points_m.into_iter();
        let (mut xs_m, mut zs_m) = ([0.0; BLOCK_LEN], [0.0; BLOCK_LEN]);
        for heights_m in heights_m.chunks_mut(BLOCK_LEN) {
            let count = heights_m.len();
            for (i, point_m) in points_m.by_ref().take(count).enumerate() {
                // Unlike `clamp`, these also turn NaN into a number.
                [xs_m[i], zs_m[i]] = (point_m.to_array())
                    .map(|along_m| along_m.max(-POSITION_LIMIT_M))
                    .map(|along_m| along_m.min(POSITION_LIMIT_M));
            }
            let points = SampleBlock {
                xs_m: &xs_m[..count],
                zs_m: &zs_m[..count],
                blur_m,
                world_seed: self.seed,
            };
            self.sample_block(level, points, heights_m);
            let detail = SampleDetail {
                blur_m,
                nearest_view_m: 0.0,
            };
            (self.earthworks).shape([points.xs_m, points.zs_m], detail, heights_m);
        }
    }

    /// [`Ground::sample`] without the roads, for X and Z that are known to be inside the world.
    pub(crate) fn sample_inside(
        &self,
        [xs_m, zs_m]: [&[f64]; 2],
        blur_m: f64,
        heights_m: &mut [f64],
    ) {
        let blocks = xs_m.chunks(BLOCK_LEN).zip(zs_m.chunks(BLOCK_LEN));
        for ((xs_m, zs_m), heights_m) in blocks.zip(heights_m.chunks_mut(BLOCK_LEN)) {
            let points = SampleBlock {
                xs_m,
                zs_m,
                blur_m,
                world_seed: self.seed,
            };
            self.sample_block(Level::new(), points, heights_m);
        }
    }

    /// Not generic, so that it is compiled here, optimised, whatever the caller's profile.
    #[inline(never)]
    fn sample_block(&self, level: Level, points: SampleBlock, heights_m: &mut [f64]) {
        heights_m.fill(self.floor_m);
        dispatch!(level, _simd => self.stack.apply(points, heights_m));
    }

    /// Regions outside which this ground and `old` have the same heights.
    pub fn all_changes_from(&self, old: &Self) -> Vec<Region> {
        let of_roads = self.earthworks.changes_from(&old.earthworks).into_iter();
        (of_roads.map(|change| change.region))
            .chain(self.changes_from(old))
            .collect()
    }

    /// Regions outside which this ground and `old` have the same heights, but for their roads:
    /// see [`Earthworks::changes_from`].
    pub fn changes_from(&self, old: &Self) -> Vec<Region> {
        if (self.seed, self.floor_m) != (old.seed, old.floor_m) {
            return vec![Region::EVERYWHERE];
        }
        if self.stack == old.stack {
            return Vec::new();
        }
        let (mut new, mut old) = (&self.stack.layers[..], &old.stack.layers[..]);
        while new.first().is_some_and(|layer| old.first() == Some(layer)) {
            (new, old) = (&new[1..], &old[1..]);
        }
        while new.last().is_some_and(|layer| old.last() == Some(layer)) {
            (new, old) = (&new[..new.len() - 1], &old[..old.len() - 1]);
        }
        new.iter().chain(old).map(Layer::region).collect()
    }
}

/// The least and the greatest of some numbers, none of them NaN.
pub(crate) fn span(values: &[f64]) -> [f64; 2] {
    // `f64::min` would spend most of its time on NaN.
    values
        .iter()
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &value| {
            [
                if value < low { value } else { low },
                if value > high { value } else { high },
            ]
        })
}
