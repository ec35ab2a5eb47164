//! Elevation files, decoded to a grid of samples.

mod colour_codes;
mod exr_channels;
mod exr_file;
mod flat_water;
mod png_file;
mod raw;
mod voids;

use std::fmt::Display;
use std::ops::RangeInclusive;

use glam::DVec2;

/// A file larger than this is refused unread.
pub const MAX_FILE_BYTES: u64 = 512 << 20;
/// A file with more samples than a square of this side is refused before it is decoded.
pub const MAX_SQUARE_SIDE: usize = 8193;

/// Resampling and erosion overshoot 0 and 1, and no land in metres is as flat as this.
const RELATIVE_VALUES: RangeInclusive<f32> = -0.5..=1.5;

/// How a file holds its heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightFormat {
    /// Told from the file's extension and, for a PNG, its colours.
    Auto,
    /// An SRTM tile of big-endian 16-bit metres, named for its south-west corner.
    Srtm,
    /// Unsigned 16-bit samples with no header, across a height range.
    Raw16,
    /// OpenEXR, in metres.
    ExrMetres,
    /// OpenEXR, with 0 to 1 across a height range.
    ExrRange,
    /// PNG, with black to white across a height range.
    PngGrey,
    /// PNG, as `R·256 + G + B/256 − 32768` metres.
    Terrarium,
    /// PNG, as `(R·65536 + G·256 + B) / 10 − 10000` metres.
    TerrainRgb,
    /// PNG, as signed 24-bit centimetres, from Japan's Geospatial Information Authority.
    Gsi,
}

impl HeightFormat {
    /// Every one, in the order of the numbers that scenes store.
    pub const ALL: [Self; 9] = [
        Self::Auto,
        Self::Srtm,
        Self::Raw16,
        Self::ExrMetres,
        Self::ExrRange,
        Self::PngGrey,
        Self::Terrarium,
        Self::TerrainRgb,
        Self::Gsi,
    ];
}

/// What must be known to decode a file.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightSource {
    /// The file's path, which is read for its name alone.
    pub path: String,
    /// How it holds its heights.
    pub format: HeightFormat,
    /// A raw file's columns and rows. Zeros mean a square.
    pub raw_size: [i32; 2],
    /// A raw file's byte order.
    pub raw_is_big_endian: bool,
    /// The layer or channel of an EXR file that holds the heights. Empty means that names tell.
    pub exr_channel: String,
}

/// Why a file cannot be used. Each reads on from the file's name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum HeightFileError {
    #[error(
        "has no known extension (.hgt, .r16, .r32, .raw, .exr or .png): unpack it, convert it, \
         or set `format`"
    )]
    UnknownFormat,
    #[error("has {0} bytes, but the limit is {MAX_FILE_BYTES}")]
    TooManyBytes(u64),
    #[error("is {0} × {1} samples, but the limit is {MAX_SQUARE_SIDE} × {MAX_SQUARE_SIDE}")]
    TooManySamples(usize, usize),
    #[error("is {0} × {1} samples, but it must be 2 × 2 at least")]
    TooFewSamples(i64, i64),
    #[error("has {found} bytes, but {expected}: it is truncated or wrongly sized")]
    WrongLength { found: usize, expected: String },
    #[error("has {found} bytes, but {expected}: {cure}")]
    WrongDepth {
        found: usize,
        expected: String,
        cure: String,
    },
    #[error("is all spikes, and smooth in the other byte order: set `raw_big_endian` to {0}")]
    WrongByteOrder(bool),
    #[error("holds signed samples, which would wrap into cliffs: save it unsigned, or as .r32")]
    Signed,
    #[error("is truncated or is no {kind} file: {cause}")]
    Undecodable { kind: &'static str, cause: String },
    #[error(
        "is in colour, and does not look like Terrarium, Terrain-RGB or GSI heights: save the \
         heights as grey, or set `format` (PNG Gray reads the red)"
    )]
    UnknownColours,
    #[error(
        "is in a colour code that its pixels do not tell: its lowest is {terrain_rgb_m:.0} m as \
         Terrain-RGB and {gsi_m:.0} m as GSI, so set `format`"
    )]
    AmbiguousColours { terrain_rgb_m: f32, gsi_m: f32 },
    #[error(
        "has data in its alpha channel, which would be lost: save the heights as grey, or set \
         `format` to read the colours alone"
    )]
    DataInAlpha,
    #[error("is not 8-bit RGB, as Terrarium, Terrain-RGB and GSI files are")]
    NotRgb,
    #[error("has no channel that holds heights: save them as R or Y")]
    NoHeightChannel,
    #[error("has several layers that may hold the heights: set `exr_channel` to one of {0}")]
    SeveralLayers(String),
    #[error("has no channel \"{wanted}\": set `exr_channel` to one of {found}")]
    NoSuchChannel { wanted: String, found: String },
    #[error(
        "looks like a colour picture or a normal map: save the heights as grey, or set \
         `exr_channel` to \"{0}\" to read its red"
    )]
    ColourPicture(String),
    #[error("has no heights, only voids or transparent pixels")]
    OnlyVoids,
}

/// A grid of heights with no voids, row by row from the north-west.
#[derive(Debug)]
pub struct HeightSamples {
    columns: usize,
    values: Vec<f32>,
    /// Values run from 0 to 1 across a range that the user gives, and are not metres.
    is_relative: bool,
    cell_m: Option<DVec2>,
    sheets: flat_water::WaterSheets,
}

impl HeightSamples {
    /// Decodes a file's bytes.
    pub fn decode(source: &HeightSource, bytes: &[u8]) -> Result<Self, HeightFileError> {
        let name = source.path.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = name.to_ascii_lowercase();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let mut samples = match (source.format, extension) {
            (HeightFormat::Srtm, _) | (HeightFormat::Auto, "hgt") => raw::srtm(&name, bytes),
            (HeightFormat::Raw16, _) | (HeightFormat::Auto, "r16" | "raw") => {
                raw::unsigned(source, bytes)
            }
            (HeightFormat::Auto, "r32") => raw::floats(source, bytes),
            (HeightFormat::ExrMetres | HeightFormat::ExrRange, _) | (HeightFormat::Auto, "exr") => {
                exr_file::decode(source, bytes)
            }
            (
                HeightFormat::PngGrey
                | HeightFormat::Terrarium
                | HeightFormat::TerrainRgb
                | HeightFormat::Gsi,
                _,
            )
            | (HeightFormat::Auto, "png") => png_file::decode(source.format, bytes),
            (HeightFormat::Auto, _) => Err(HeightFileError::UnknownFormat),
        }?;
        voids::fill(&mut samples.values, samples.columns)?;
        Ok(samples)
    }

    /// Samples 1 m apart.
    fn new(columns: usize, values: Vec<f32>, is_relative: bool) -> Self {
        Self {
            columns,
            values,
            is_relative,
            cell_m: Some(DVec2::ONE),
            sheets: flat_water::WaterSheets::default(),
        }
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        [self.columns, self.values.len() / self.columns]
    }

    /// The distance between columns and between rows: 1 m, or for an SRTM tile its real size,
    /// which is unknown if its name gives no latitude.
    pub fn cell_m(&self) -> Option<DVec2> {
        self.cell_m
    }

    /// One sample. `range_m` is the heights of 0 and 1, for a file that is not in metres.
    pub fn height_m(&self, column: usize, row: usize, range_m: [f64; 2]) -> Option<f64> {
        let [columns, rows] = self.size();
        (column < columns && row < rows)
            .then(|| self.in_metres(self.values[row * columns + column].into(), range_m))
    }

    /// The height between samples, by a Catmull-Rom cubic, whose slope has no creases. Past the
    /// grid, the edge carries on.
    pub(crate) fn interpolate_m(&self, column_and_row: DVec2, range_m: [f64; 2]) -> f64 {
        let [columns, rows] = self.size();
        let across = taps(column_and_row.x, columns);
        let along_row = |row: usize| -> f64 {
            let values = &self.values[row * columns..][..columns];
            (across.iter())
                .map(|&(column, weight)| weight * f64::from(values[column]))
                .sum()
        };
        let down = taps(column_and_row.y, rows).into_iter();
        self.in_metres(
            down.map(|(row, weight)| weight * along_row(row)).sum(),
            range_m,
        )
    }

    pub(crate) fn in_metres(&self, value: f64, [low_m, high_m]: [f64; 2]) -> f64 {
        if self.is_relative {
            low_m + value * (high_m - low_m)
        } else {
            value
        }
    }
}

/// Two decodings are never compared by value: a grid may hold 67 million samples.
impl PartialEq for HeightSamples {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The four samples round a position on one axis, with their weights.
fn taps(position: f64, count: usize) -> [(usize, f64); 4] {
    let position = position.clamp(0.0, (count - 1) as f64);
    let before = position as usize;
    let t = position - before as f64;
    let u = 1.0 - t;
    [
        (before.saturating_sub(1), -0.5 * t * u * u),
        (before, 1.0 + t * t * (1.5 * t - 2.5)),
        ((before + 1).min(count - 1), 1.0 + u * u * (1.5 * u - 2.5)),
        ((before + 2).min(count - 1), -0.5 * u * t * t),
    ]
}

/// Whether floats run from 0 to 1, and are not metres.
fn fits_range(values: &[f32]) -> bool {
    (values.iter()).all(|value| value.is_nan() || RELATIVE_VALUES.contains(value))
}

fn undecodable<E: Display>(kind: &'static str) -> impl Fn(E) -> HeightFileError {
    move |cause| HeightFileError::Undecodable {
        kind,
        cause: cause.to_string(),
    }
}

fn check_size(columns: usize, rows: usize) -> Result<(), HeightFileError> {
    if columns.min(rows) < 2 {
        Err(HeightFileError::TooFewSamples(columns as i64, rows as i64))
    } else if columns.saturating_mul(rows) > MAX_SQUARE_SIDE.pow(2) {
        Err(HeightFileError::TooManySamples(columns, rows))
    } else {
        Ok(())
    }
}
