//! The codes that map tiles use to hold a height in three bytes. No file says which it is in.

use std::ops::RangeInclusive;

use super::{HeightFileError, HeightFormat, voids};

/// GSI's "no data": the sea, and gaps in a survey.
const GSI_VOID: [u8; 3] = [128, 0, 0];
const TERRAIN_RGB_ZERO: [u8; 3] = [1, 134, 160];
/// The reds of the Earth's heights, from its trenches to its peaks.
const TERRARIUM_REDS: RangeInclusive<u8> = 84..=163;
const TERRAIN_RGB_REDS: RangeInclusive<u8> = 0..=2;
const EARTH_M: RangeInclusive<f32> = -11_000.0..=9000.0;
/// A little under the shore of the Dead Sea.
const LOWEST_LAND_M: f32 = -500.0;
/// Land beside a void is a shore if some of it is this low.
const SHORE_M: f32 = 5.0;
/// A share of the pixels under one in this many is taken for chance.
const TELLING_PART: usize = 100;

/// Row by row. A transparent pixel is `None`.
pub trait Colours: Iterator<Item = Option<[u8; 3]>> + Clone {}
impl<T: Iterator<Item = Option<[u8; 3]>> + Clone> Colours for T {}

/// The one code that makes these colours the Earth's heights.
pub fn identify(colours: impl Colours, columns: usize) -> Result<HeightFormat, HeightFileError> {
    // Black is a void or zero in every code, so it tells nothing.
    let telling = colours.clone().flatten().filter(|it| *it != [0; 3]);
    let has_reds = |reds: RangeInclusive<u8>| telling.clone().all(|[red, ..]| reds.contains(&red));
    let surveyed = telling.clone().filter(|it| *it != GSI_VOID);
    let fits_gsi = (surveyed.clone()).all(|it| EARTH_M.contains(&height_m(HeightFormat::Gsi, it)));
    let lowest_m = |format| {
        let heights_m = surveyed.clone().map(|it| height_m(format, it));
        heights_m.fold(f32::INFINITY, f32::min)
    };
    if has_reds(TERRARIUM_REDS) {
        (!is_picture(colours, columns))
            .then_some(HeightFormat::Terrarium)
            .ok_or(HeightFileError::UnknownColours)
    } else if has_reds(TERRAIN_RGB_REDS) {
        // Japan's land reads as the floor of an ocean in Terrain-RGB.
        let zero_count = telling.clone().filter(|it| *it == TERRAIN_RGB_ZERO).count();
        let terrain_rgb_m = lowest_m(HeightFormat::TerrainRgb);
        (terrain_rgb_m >= LOWEST_LAND_M || zero_count * TELLING_PART >= telling.count())
            .then_some(HeightFormat::TerrainRgb)
            .ok_or_else(|| HeightFileError::AmbiguousColours {
                terrain_rgb_m,
                gsi_m: lowest_m(HeightFormat::Gsi),
            })
    } else if fits_gsi && telling.clone().any(|it| it == GSI_VOID) {
        Ok(HeightFormat::Gsi)
    } else {
        Err(HeightFileError::UnknownColours)
    }
}

/// The heights in one of the codes, with NaN for a void.
pub fn heights_m(format: HeightFormat, colours: impl Colours, columns: usize) -> Vec<f32> {
    let height_m = |colour: Option<_>| colour.map_or(f32::NAN, |it| height_m(format, it));
    let mut heights_m: Vec<f32> = colours.map(height_m).collect();
    if format == HeightFormat::Gsi {
        flood_from_shores(&mut heights_m, columns);
    }
    heights_m
}

fn height_m(format: HeightFormat, colour @ [red, green, blue]: [u8; 3]) -> f32 {
    let whole = f64::from(u32::from_be_bytes([0, red, green, blue]));
    voids::marked(match format {
        HeightFormat::Terrarium => whole / 256.0 - 32_768.0,
        HeightFormat::TerrainRgb => whole / 10.0 - 10_000.0,
        _ if colour == GSI_VOID => f64::NAN,
        _ => f64::from(i32::from_be_bytes([red, green, blue, 0]) >> 8) / 100.0,
    } as f32)
}

/// In Terrarium the red changes by one as the green wraps round. In a picture it changes while the
/// green stays, or leaps, and each change would be a cliff of 256 m or more.
fn is_picture(colours: impl Colours, columns: usize) -> bool {
    let known = colours.map(|it| it.filter(|it| !height_m(HeightFormat::Terrarium, *it).is_nan()));
    let pairs = [1, columns]
        .into_iter()
        .flat_map(|by| {
            known
                .clone()
                .zip(known.clone().skip(by))
                .enumerate()
                .map(move |it| (by, it))
        })
        .filter(|(by, (index, _))| *by > 1 || !(index + 1).is_multiple_of(columns))
        .filter_map(|(_, (_, (from, to)))| from.zip(to));
    let (mut pair_count, mut change_count, mut cliff_count) = (0, 0, 0);
    for (from, to) in pairs {
        let [red, green] = [0, 1].map(|at| from[at].abs_diff(to[at]));
        pair_count += 1;
        change_count += usize::from(red > 0);
        cliff_count += usize::from(red > 4 || (red > 0 && green <= 8));
    }
    // One true cliff, even right round the tile, is no picture.
    cliff_count > 2 * columns + pair_count / columns && 3 * cliff_count > change_count
}

/// Turns each void that touches a shore into sea at 0 m. Filled from its rim, it would be land.
fn flood_from_shores(heights_m: &mut [f32], columns: usize) {
    let count = heights_m.len();
    let mut wet = Vec::from_iter((0..count).filter(|&at| heights_m[at] <= SHORE_M));
    while let Some(from) = wet.pop() {
        for at in voids::neighbours(from, columns, count) {
            if heights_m[at].is_nan() {
                heights_m[at] = 0.0;
                wet.push(at);
            }
        }
    }
}
