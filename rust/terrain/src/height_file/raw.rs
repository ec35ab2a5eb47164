//! Files of samples with no header.

use glam::DVec2;

use super::{HeightFileError, HeightSamples, HeightSource, check_size, fits_range, voids};

/// One degree of a great circle on the Earth's mean radius of 6,371 km.
const DEGREE_M: f64 = 111_194.926_644_558_73;
/// Columns and rows. Beyond 50° of latitude, some surveys leave out every other column.
const SRTM_SIZES: [[usize; 2]; 4] = [[1201, 1201], [3601, 3601], [1801, 3601], [7201, 7201]];
/// Fewer samples than this say too little about their byte order.
const TELLING_COUNT: usize = 1024;
/// Noise has a roughness of a third, and land a few thousandths.
const SPIKY: f64 = 0.1;

pub fn srtm(lowercase_name: &str, bytes: &[u8]) -> Result<HeightSamples, HeightFileError> {
    let size = (SRTM_SIZES.into_iter()).find(|[columns, rows]| 2 * columns * rows == bytes.len());
    let [columns, rows] = size.ok_or_else(|| HeightFileError::WrongLength {
        found: bytes.len(),
        expected: "an SRTM tile has 2884802 or 25934402".into(),
    })?;
    let height_m = |&pair: &[u8; 2]| voids::marked(i16::from_be_bytes(pair).into());
    let equator_m = DEGREE_M / DVec2::new((columns - 1) as f64, (rows - 1) as f64);
    let cell_m =
        |south_deg: f64| DVec2::new(libm::cos((south_deg + 0.5).to_radians()), 1.0) * equator_m;
    let values = bytes.as_chunks().0.iter().map(height_m).collect();
    Ok(HeightSamples {
        cell_m: south_edge_deg(lowercase_name).map(cell_m),
        ..HeightSamples::new(columns, values, false)
    })
}

/// The latitude in a name such as `n43e007.hgt`.
fn south_edge_deg(name: &str) -> Option<f64> {
    let degrees = f64::from(name.get(1..3)?.parse::<u8>().ok().filter(|&it| it < 90)?);
    match name.as_bytes() {
        [b'n', _, _, b'e' | b'w', ..] => Some(degrees),
        [b's', _, _, b'e' | b'w', ..] => Some(-degrees),
        _ => None,
    }
}

pub fn unsigned(source: &HeightSource, bytes: &[u8]) -> Result<HeightSamples, HeightFileError> {
    let columns = count_columns(source, bytes.len(), 2)?;
    let levels = |is_big_endian: bool| {
        let pairs = bytes.as_chunks().0.iter();
        pairs.map(move |&pair| match is_big_endian {
            true => u16::from_be_bytes(pair),
            false => u16::from_le_bytes(pair),
        })
    };
    let is_big_endian = source.raw_is_big_endian;
    let as_given = roughness(levels(is_big_endian));
    if bytes.len() >= 2 * TELLING_COUNT
        && as_given > SPIKY
        && as_given > 5.0 * roughness(levels(!is_big_endian))
    {
        return Err(HeightFileError::WrongByteOrder(!is_big_endian));
    }
    if wraps_at_zero(levels(is_big_endian), columns) {
        return Err(HeightFileError::Signed);
    }
    let share = |level| f32::from(level) / f32::from(u16::MAX);
    let values = levels(is_big_endian).map(share).collect();
    Ok(HeightSamples::new(columns, values, true))
}

/// The mean step from one level to the next, as a share of their range.
fn roughness(levels: impl ExactSizeIterator<Item = u16> + Clone) -> f64 {
    let steps = levels.clone().zip(levels.clone().skip(1));
    let sum: u64 = steps.map(|(from, to)| u64::from(from.abs_diff(to))).sum();
    let range = levels.clone().max().unwrap_or(0) - levels.clone().min().unwrap_or(0);
    sum as f64 / levels.len() as f64 / f64::from(range.max(1))
}

/// Whether the levels leap from end to end along a shore, and never do when read as signed.
pub fn wraps_at_zero(levels: impl ExactSizeIterator<Item = u16> + Clone, columns: usize) -> bool {
    const LEAP: u16 = 1 << 15;
    let mut steps = levels.clone().zip(levels.clone().skip(1));
    let leaps = steps.clone().filter(|(from, to)| from.abs_diff(*to) > LEAP);
    // A mask has only the two ends.
    levels.len() >= TELLING_COUNT
        && levels
            .clone()
            .any(|level| (LEAP..u16::MAX).contains(&level))
        && leaps.count() > columns / 8
        && steps.all(|(from, to)| from.cast_signed().abs_diff(to.cast_signed()) < LEAP / 2)
}

pub fn floats(source: &HeightSource, bytes: &[u8]) -> Result<HeightSamples, HeightFileError> {
    let columns = count_columns(source, bytes.len(), 4)?;
    let floats = |is_big_endian: bool| {
        let fours = bytes.as_chunks().0.iter();
        fours.map(move |&four| match is_big_endian {
            true => f32::from_be_bytes(four),
            false => f32::from_le_bytes(four),
        })
    };
    // In the wrong order a float's exponent is noise.
    let is_absurd = |value: &f32| *value != 0.0 && !(1e-12..1e12).contains(&value.abs());
    let absurd_count = |is_big_endian| floats(is_big_endian).filter(is_absurd).count();
    let (is_big_endian, count) = (source.raw_is_big_endian, bytes.len() / 4);
    if absurd_count(is_big_endian) > absurd_count(!is_big_endian) + count / 8 + 8 {
        return Err(HeightFileError::WrongByteOrder(!is_big_endian));
    }
    let values: Vec<f32> = floats(is_big_endian).map(voids::marked).collect();
    let is_relative = fits_range(&values);
    Ok(HeightSamples::new(columns, values, is_relative))
}

/// Checks that the file is as long as its `raw_size` says, or else square.
fn count_columns(
    source: &HeightSource,
    found: usize,
    sample_bytes: usize,
) -> Result<usize, HeightFileError> {
    let size_with = |sample_bytes: usize| match source.raw_size {
        [0, 0] => Ok([(found / sample_bytes).isqrt(); 2]),
        [columns, rows] if columns.min(rows) < 2 => {
            Err(HeightFileError::TooFewSamples(columns.into(), rows.into()))
        }
        size => Ok(size.map(|side| side as usize)),
    };
    let fits = |bytes: usize| size_with(bytes).is_ok_and(|size| bytes * size[0] * size[1] == found);
    let [columns, rows] = size_with(sample_bytes)?;
    check_size(columns, rows)?;
    if fits(sample_bytes) {
        return Ok(columns);
    }
    let (bits, needed) = (8 * sample_bytes, sample_bytes * columns * rows);
    let expected = match source.raw_size {
        [0, 0] => format!("that is no square of {bits}-bit samples, and `raw_size` is not set"),
        _ => format!("a `raw_size` of {columns} × {rows} needs {needed}"),
    };
    let cures = [
        (
            4,
            "if it holds floats, name it .r32 and leave `format` on Auto",
        ),
        (2, "if it holds 16-bit samples, name it .r16"),
        (1, "if it holds 8-bit samples, save it with 16"),
    ];
    let fitting = cures.into_iter().filter(|(bytes, _)| fits(*bytes));
    let cure = fitting.map(|(_, cure)| cure).collect::<Vec<_>>().join("; ");
    Err(if cure.is_empty() {
        HeightFileError::WrongLength { found, expected }
    } else {
        HeightFileError::WrongDepth {
            found,
            expected,
            cure,
        }
    })
}
