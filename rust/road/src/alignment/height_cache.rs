//! The land, sampled tile by tile as the search reaches it.

use glam::{DVec2, UVec2};
use rustc_hash::FxHashMap;

use super::progress::WorkBudget;
use crate::Land;

const CELL_M: f64 = 10.0;
const TILE_CELLS: u32 = 16;
const ROW_LEN: usize = TILE_CELLS as usize + 1;
/// Makes every cell's number positive, so that a cast rounds down.
const FIRST_CELL: f64 = (1 << 24) as f64;
/// Stands for a height that is not a number: a wall that no road climbs.
const WALL_M: f64 = 1e7;

type HeightTile = [f32; ROW_LEN * ROW_LEN];

pub struct HeightCache<'a> {
    land: &'a dyn Land,
    origin_m: DVec2,
    tiles: Vec<HeightTile>,
    places: FxHashMap<UVec2, usize>,
    /// The last tile read in each square of a repeating 4 × 4 pattern.
    recent: [(UVec2, usize); 16],
}

impl<'a> HeightCache<'a> {
    pub fn new(land: &'a dyn Land, origin_m: DVec2) -> Self {
        Self {
            land,
            origin_m,
            tiles: Vec::new(),
            places: FxHashMap::default(),
            recent: [(UVec2::MAX, 0); 16],
        }
    }

    /// Heights straight from the land.
    pub async fn survey_m(
        &self,
        count: usize,
        point_m: impl Fn(usize) -> DVec2,
        blur_m: f64,
        budget: &mut WorkBudget<'_>,
    ) -> Vec<f64> {
        let mut heights_m = Vec::with_capacity(count);
        for first in (0..count).step_by(512) {
            let batch_m = self.sample_m((first..count).take(512).map(&point_m), blur_m);
            heights_m.extend(&batch_m);
            budget.spend(batch_m.len()).await;
        }
        heights_m
    }

    /// How many heights the tiles hold.
    pub fn sample_count(&self) -> usize {
        self.tiles.len() * ROW_LEN * ROW_LEN
    }

    /// The height and its gradient, blended between samples.
    #[inline]
    pub fn at(&mut self, point_m: DVec2) -> (f64, DVec2) {
        let place = point_m * (1.0 / CELL_M) + FIRST_CELL;
        let cell = place.as_uvec2();
        let (key, within) = (cell / TILE_CELLS, cell % TILE_CELLS);
        let slot = (key.x % 4 + key.y % 4 * 4) as usize;
        if self.recent[slot].0 != key {
            self.recent[slot] = (key, self.tile(key));
        }
        let first = within.y as usize * ROW_LEN + within.x as usize;
        let tile = &self.tiles[self.recent[slot].1];
        let corners_m = [0, 1, ROW_LEN, ROW_LEN + 1].map(|step| f64::from(tile[first + step]));
        let (height_m, rise_m) = blend(corners_m, place - cell.as_dvec2());
        (height_m, rise_m * (1.0 / CELL_M))
    }

    #[cold]
    fn tile(&mut self, key: UVec2) -> usize {
        if let Some(&index) = self.places.get(&key) {
            return index;
        }
        let corner = (key * TILE_CELLS).as_dvec2() - FIRST_CELL;
        let points_m = (0..ROW_LEN * ROW_LEN).map(|index| {
            (corner + DVec2::new((index % ROW_LEN) as f64, (index / ROW_LEN) as f64)) * CELL_M
        });
        let heights_m = self.sample_m(points_m, 0.0);
        self.places.insert(key, self.tiles.len());
        let tile = std::array::from_fn(|index| heights_m[index] as f32);
        self.tiles.push(tile);
        self.tiles.len() - 1
    }

    fn sample_m(&self, points_m: impl Iterator<Item = DVec2>, blur_m: f64) -> Vec<f64> {
        let points_m: Vec<_> = points_m.map(|point_m| self.origin_m + point_m).collect();
        let mut heights_m = vec![0.0; points_m.len()];
        self.land.sample(&points_m, blur_m, &mut heights_m);
        for height_m in heights_m.iter_mut().filter(|value| !value.is_finite()) {
            *height_m = WALL_M;
        }
        heights_m
    }
}

/// The bilinear blend of a square's corners, given row by row, and its gradient.
#[inline]
pub fn blend(
    [north_west, north_east, south_west, south_east]: [f64; 4],
    at: DVec2,
) -> (f64, DVec2) {
    let (north_rise, south_rise) = (north_east - north_west, south_east - south_west);
    let (north, south) = (
        north_west + north_rise * at.x,
        south_west + south_rise * at.x,
    );
    let gradient = DVec2::new(north_rise + (south_rise - north_rise) * at.y, south - north);
    (north + gradient.y * at.y, gradient)
}
