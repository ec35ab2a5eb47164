//! Files of 16-bit samples with no header.

use glam::DVec2;

use super::{FileError, Samples, Source, check_size, voids};

/// One degree of a great circle on the Earth's mean radius of 6,371 km.
const DEGREE_M: f64 = 111_194.926_644_558_73;
const SRTM_SIDES: [usize; 2] = [1201, 3601];

pub fn srtm(lowercase_name: &str, bytes: &[u8]) -> Result<Samples, FileError> {
    let side = SRTM_SIDES
        .into_iter()
        .find(|side| 2 * side * side == bytes.len());
    let side = side.ok_or_else(|| FileError::WrongLength {
        found: bytes.len(),
        expected: "an SRTM tile has 2884802 or 25934402".into(),
    })?;
    let height_m = |&pair: &[u8; 2]| voids::marked(i16::from_be_bytes(pair).into());
    let row_m = DEGREE_M / (side - 1) as f64;
    let cell_m =
        |south_deg: f64| DVec2::new(libm::cos((south_deg + 0.5).to_radians()), 1.0) * row_m;
    Ok(Samples {
        columns: side,
        values: bytes.as_chunks().0.iter().map(height_m).collect(),
        is_relative: false,
        cell_m: south_edge_deg(lowercase_name).map(cell_m),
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

pub fn unsigned(source: &Source, bytes: &[u8]) -> Result<Samples, FileError> {
    let ([columns, rows], expected) = match source.raw_size {
        [0, 0] => {
            let expected = "that is no square of 16-bit samples, and `raw_size` is not set";
            ([(bytes.len() / 2).isqrt(); 2], expected.to_owned())
        }
        [columns, rows] if columns.min(rows) < 2 => {
            return Err(FileError::TooFewSamples(columns.into(), rows.into()));
        }
        [columns, rows] => {
            let needed = 2 * i64::from(columns) * i64::from(rows);
            let expected = format!("a `raw_size` of {columns} × {rows} needs {needed}");
            ([columns as usize, rows as usize], expected)
        }
    };
    check_size(columns, rows)?;
    if bytes.len() != 2 * columns * rows {
        let found = bytes.len();
        return Err(FileError::WrongLength { found, expected });
    }
    let read = if source.raw_is_big_endian {
        u16::from_be_bytes
    } else {
        u16::from_le_bytes
    };
    let share = |&pair: &[u8; 2]| f32::from(read(pair)) / f32::from(u16::MAX);
    Ok(Samples {
        columns,
        values: bytes.as_chunks().0.iter().map(share).collect(),
        is_relative: true,
        cell_m: Some(DVec2::ONE),
    })
}
