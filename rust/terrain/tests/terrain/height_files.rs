//! Reading height files, good and bad.

use std::io::{BufReader, Cursor};

use backroads_terrain::height_file::{HeightFileError, HeightFormat, HeightSamples, HeightSource};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use png::{BitDepth, ColorType};
use proptest::prelude::*;

use crate::{assert_near, cases, source};

const RANGE_M: [f64; 2] = [-100.0, 900.0];

pub fn decode(path: &str, bytes: &[u8]) -> Result<HeightSamples, HeightFileError> {
    HeightSamples::decode(&source(path), bytes)
}

pub fn decode_as(format: HeightFormat, bytes: &[u8]) -> Result<HeightSamples, HeightFileError> {
    HeightSamples::decode(
        &HeightSource {
            format,
            ..source("file")
        },
        bytes,
    )
}

pub fn at(samples: &HeightSamples, column: usize, row: usize) -> f64 {
    samples.height_m(column, row, RANGE_M).unwrap()
}

pub fn png_file(size: [u32; 2], colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    let mut writer = encoder.write_header().unwrap();
    if !data.is_empty() {
        writer.write_image_data(data).unwrap();
    }
    drop(writer);
    bytes
}

fn rgb_file(pixel: [u8; 3]) -> Vec<u8> {
    png_file([2, 2], ColorType::Rgb, BitDepth::Eight, &pixel.repeat(4))
}

/// Three columns and two rows, in the red channel.
fn exr_file(values: [f32; 6]) -> Vec<u8> {
    exr_of(&[
        ("R", values),
        ("G", [0.5; 6]),
        ("B", [0.5; 6]),
        ("A", [1.0; 6]),
    ])
}

fn exr_of(channels: &[(&str, [f32; 6])]) -> Vec<u8> {
    let channels = channels
        .iter()
        .map(|(name, values)| AnyChannel::new(*name, FlatSamples::F32(values.to_vec())));
    let pixels = AnyChannels::sort(channels.collect());
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels((3, 2), pixels)
        .write()
        .to_buffered(&mut bytes)
        .unwrap();
    bytes.into_inner()
}

fn srtm_file(height_m: impl Fn(i32, i32) -> i16) -> Vec<u8> {
    let heights_m = (0..1201 * 1201).map(|index| height_m(index % 1201, index / 1201));
    heights_m.flat_map(i16::to_be_bytes).collect()
}

#[test]
fn a_ramp_of_1024_steps_keeps_every_one_in_each_16_bit_format() {
    let ramp = || (0..2048).map(|index| index % 1024);
    let little: Vec<u8> = ramp().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = ramp().flat_map(u16::to_be_bytes).collect();
    let raw = |path, raw_is_big_endian, bytes: &[u8]| {
        let raw_size = [1024, 2];
        HeightSamples::decode(
            &HeightSource {
                raw_size,
                raw_is_big_endian,
                ..source(path)
            },
            bytes,
        )
    };
    let png = png_file([1024, 2], ColorType::Grayscale, BitDepth::Sixteen, &big);
    for samples in [
        raw("a.r16", false, &little),
        raw("A.RAW", true, &big),
        decode("a.png", &png),
    ] {
        let samples = samples.unwrap();
        assert_eq!(samples.size(), [1024, 2]);
        for step in 0..1024 {
            assert_near(
                at(&samples, step, 1),
                -100.0 + step as f64 * 1000.0 / 65_535.0,
                1e-4,
            );
        }
    }
}

#[test]
fn the_two_colour_codes_give_their_published_examples_and_are_told_apart() {
    for (format, pixel, height_m) in [
        (HeightFormat::Terrarium, [137, 219, 68], 2523.265625),
        (HeightFormat::TerrainRgb, [1, 134, 160], 0.0),
    ] {
        assert_eq!(
            at(&decode_as(format, &rgb_file(pixel)).unwrap(), 1, 1),
            height_m
        );
        assert_eq!(
            at(&decode("tile.png", &rgb_file(pixel)).unwrap(), 1, 1),
            height_m
        );
    }
    assert_eq!(
        decode("photo.png", &rgb_file([200, 10, 10])),
        Err(HeightFileError::UnknownColours)
    );
}

#[test]
fn grey_reads_the_same_however_an_editor_saves_it() {
    for (colour, depth, pixel) in [
        (ColorType::Grayscale, BitDepth::Eight, &[51][..]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[51, 255]),
        (ColorType::Rgba, BitDepth::Eight, &[51, 51, 51, 255]),
        (ColorType::Rgb, BitDepth::Sixteen, &[51; 6]),
    ] {
        let bytes = png_file([2, 2], colour, depth, &pixel.repeat(4));
        assert_near(at(&decode("a.png", &bytes).unwrap(), 1, 1), 100.0, 1e-4);
    }
}

#[test]
fn an_exr_is_in_metres_or_across_a_range_and_its_voids_are_filled() {
    let metres = decode("a.exr", &exr_file([-3.5, 1.0, 2500.25, 7.0, -3.4e38, 7.0])).unwrap();
    assert_eq!(
        [at(&metres, 0, 0), at(&metres, 2, 0), at(&metres, 1, 1)],
        [-3.5, 2500.25, 5.0]
    );
    let unit = exr_file([0.0, 0.25, 1.0, 0.0, 0.0, 0.0]);
    assert_eq!(at(&decode("a.exr", &unit).unwrap(), 1, 0), 150.0);
    assert_eq!(
        at(&decode_as(HeightFormat::ExrMetres, &unit).unwrap(), 1, 0),
        0.25
    );
    assert_eq!(
        decode("a.exr", &exr_file([f32::NAN; 6])),
        Err(HeightFileError::OnlyVoids)
    );
}

#[test]
fn an_exrs_heights_are_its_red_or_brightness_and_its_depth_only_if_alone() {
    for (height, others) in [
        ("R", &["A", "B", "G", "Z"][..]),
        ("R", &["Y", "mask.R"]),
        ("Y", &["A", "BY", "RY", "Z"]),
        (
            "View.Combined.R",
            &["View.Combined.A", "View.Combined.G", "View.Depth.Z"],
        ),
        ("height", &["A", "Z"]),
        ("Z", &["A"]),
    ] {
        let others = others.iter().map(|&name| (name, [7.0; 6]));
        let channels: Vec<_> = others.chain([(height, [250.0; 6])]).collect();
        assert_eq!(
            at(&decode("a.exr", &exr_of(&channels)).unwrap(), 1, 1),
            250.0,
            "{height}"
        );
    }
    assert_eq!(
        decode("a.exr", &exr_of(&[("A", [1.0; 6])])),
        Err(HeightFileError::NoHeightChannel)
    );
}

#[test]
fn an_exr_that_overshoots_0_and_1_is_still_across_the_range() {
    let samples = decode("a.exr", &exr_file([-0.02, 0.25, 1.0001, 0.0, 1.1, -9999.0])).unwrap();
    assert_near(at(&samples, 0, 0), -120.0, 1e-3);
    assert_near(at(&samples, 2, 0), 900.1, 1e-3);
}

#[test]
fn a_transparent_or_marked_sample_is_a_void_in_every_format() {
    let png = |colour, depth, level: &[u8], void: &[u8]| {
        let data = [level.repeat(4), void.to_vec(), level.to_vec()].concat();
        ("a.png", png_file([3, 2], colour, depth, &data))
    };
    let with_void = |level: f32, void: f32| [level, level, level, level, void, level];
    let (eight, sixteen) = (BitDepth::Eight, BitDepth::Sixteen);
    let srtm = srtm_file(|x, z| if (x, z) == (1, 1) { -9999 } else { 100 });
    let clear_exr = exr_of(&[("Y", with_void(100.0, 0.0)), ("A", with_void(1.0, 0.0))]);
    let files = [
        png(ColorType::GrayscaleAlpha, eight, &[51, 255], &[0, 0]),
        png(
            ColorType::GrayscaleAlpha,
            sixteen,
            &[51, 51, 255, 0],
            &[0; 4],
        ),
        png(
            ColorType::Rgba,
            eight,
            &[51, 51, 51, 255],
            &[255, 0, 255, 0],
        ),
        png(
            ColorType::Rgba,
            eight,
            &[128, 100, 0, 255],
            &[255, 255, 255, 0],
        ),
        png(ColorType::Rgb, eight, &[128, 100, 0], &[0, 0, 0]),
        png(ColorType::Rgb, eight, &[128, 100, 0], &[88, 241, 0]),
        png(ColorType::Rgb, eight, &[1, 138, 136], &[0, 0, 0]),
        png(ColorType::Rgb, eight, &[1, 138, 136], &[0, 0, 10]),
        ("a.exr", exr_file(with_void(100.0, -9999.0))),
        ("a.exr", exr_file(with_void(0.2, -9999.0))),
        ("a.exr", clear_exr),
        ("a.hgt", srtm),
    ];
    for (index, (path, bytes)) in files.iter().enumerate() {
        let height_m = at(&decode(path, bytes).unwrap(), 1, 1);
        assert!(
            (height_m - 100.0).abs() < 1e-3,
            "file {index} has {height_m}"
        );
    }
}

#[test]
fn an_srtm_tile_takes_its_cell_size_from_its_name_and_a_void_follows_the_slope() {
    let is_void = |column, row| (500..506).contains(&column) && (300..305).contains(&row);
    let bytes = srtm_file(|x, z| {
        if is_void(x, z) {
            i16::MIN
        } else {
            (3 * x - z) as i16
        }
    });
    let samples = decode("res://maps/N43E007.hgt", &bytes).unwrap();
    assert_eq!(
        [at(&samples, 1200, 0), at(&samples, 0, 1200)],
        [3600.0, -1200.0]
    );
    assert_near(at(&samples, 502, 302), 1204.0, 0.01);
    assert!(
        samples
            .cell_m()
            .unwrap()
            .abs_diff_eq([67.2, 92.66].into(), 0.02)
    );
    assert_eq!(
        decode("S44W070.SRTMGL3.hgt", &bytes).unwrap().cell_m(),
        samples.cell_m()
    );
    assert_eq!(decode("alps.hgt", &bytes).unwrap().cell_m(), None);
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn the_real_tile_round_nice_has_its_known_heights_and_no_pit() {
    let folder = std::env::var("BACKROADS_REFERENCE_DATA").unwrap();
    let file = std::fs::File::open(format!("{folder}/terrain/N43E007.hgt.xz")).unwrap();
    let mut bytes = Vec::new();
    lzma_rs::xz_decompress(&mut BufReader::new(file), &mut bytes).unwrap();
    let samples = decode("N43E007.hgt", &bytes).unwrap();
    // Row, column and height, from NASA's SRTM survey. The Col de Turini is at (27, 470).
    let corners = [(0, 0, 771), (0, 1200, 763), (1200, 0, 0), (1200, 1200, 0)];
    let inland = [
        (5, 516, 2064),
        (27, 470, 1605),
        (100, 100, 987),
        (300, 500, 360),
    ];
    for (row, column, height_m) in corners.into_iter().chain(inland) {
        assert_eq!(at(&samples, column, row), f64::from(height_m));
    }
    let pairs = bytes.as_chunks::<2>().0.iter().enumerate();
    let voids: Vec<_> = pairs
        .filter(|(_, pair)| **pair == [0x80, 0])
        .map(|it| it.0)
        .collect();
    assert_eq!((voids.len(), voids[0]), (1595, 161));
    for (column, row) in voids.into_iter().map(|index| (index % 1201, index / 1201)) {
        let around = [
            (column.wrapping_sub(1), row),
            (column + 1, row),
            (column, row.wrapping_sub(1)),
            (column, row + 1),
        ];
        let lowest_m = around
            .into_iter()
            .filter_map(|(x, z)| samples.height_m(x, z, RANGE_M))
            .fold(f64::MAX, f64::min);
        assert!(
            at(&samples, column, row) >= lowest_m.max(-11.0) - 0.01,
            "a pit at {row}, {column}"
        );
    }
}

#[test]
fn an_r32_is_in_metres_or_across_a_range_and_its_voids_are_filled() {
    let r32 = |values: [f32; 4]| decode("a.R32", &values.map(f32::to_le_bytes).concat()).unwrap();
    assert_eq!(at(&r32([0.0, 0.25, 0.5, 1.0]), 1, 0), 150.0);
    let in_metres = r32([10.0, 20.0, 40.0, -9999.0]);
    assert_eq!([at(&in_metres, 0, 1), at(&in_metres, 1, 1)], [40.0, 30.0]);
}

#[test]
fn a_raw_file_in_the_other_byte_order_is_refused_and_rough_land_is_not() {
    let levels = || (0..4096).map(|index| (30_000.0 * (1.0 + swell(index))) as u16);
    let big: Vec<u8> = levels().flat_map(u16::to_be_bytes).collect();
    let message = decode("a.raw", &big).unwrap_err().to_string();
    assert!(message.ends_with("`raw_big_endian` to true"), "{message}");

    let noise = (0..4096_u32).map(|index| (index.pow(2).wrapping_mul(2_654_435_761) >> 16) as u16);
    let widened = noise.clone().map(|level| level & 0xff00);
    for levels in [
        levels().collect::<Vec<_>>(),
        noise.collect(),
        widened.collect(),
    ] {
        let little: Vec<u8> = levels.into_iter().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode("a.raw", &little).unwrap().size(), [64, 64]);
    }
}

fn swell(index: u32) -> f64 {
    (f64::from(index % 64) / 9.0).sin() * (f64::from(index / 64) / 7.0).cos()
}

#[test]
fn floats_in_the_other_byte_order_are_refused_and_many_voids_are_not() {
    for round in [f32::round, std::convert::identity] {
        let heights_m = || (0..4096).map(|index| round(300.0 + 100.0 * swell(index) as f32));
        let big: Vec<u8> = heights_m().flat_map(f32::to_be_bytes).collect();
        let message = decode("a.r32", &big).unwrap_err().to_string();
        assert!(message.ends_with("`raw_big_endian` to true"), "{message}");
        for void in [f32::NAN, f32::MIN, -9999.0] {
            let holed_m = heights_m().map(|at_m| if at_m > 300.0 { void } else { at_m });
            let little: Vec<u8> = holed_m.flat_map(f32::to_le_bytes).collect();
            assert_eq!(at(&decode("a.r32", &little).unwrap(), 0, 0), 300.0);
        }
    }
}

#[test]
fn signed_samples_that_cross_zero_are_refused_and_true_cliffs_are_not() {
    let file = |level: fn(f64) -> u16| -> Vec<u8> {
        let levels = (0..4096).map(|index| level(swell(index)));
        levels.flat_map(u16::to_le_bytes).collect()
    };
    let shore = file(|swell| ((400.0 * swell) as i16).cast_unsigned());
    let message = decode("a.raw", &shore).unwrap_err().to_string();
    assert!(message.contains("signed samples"), "{message}");
    let mask = file(|swell| if swell > 0.0 { u16::MAX } else { 0 });
    let mesa = file(|swell| (65_535.0 * (1.0 - swell.abs())) as u16 * u16::from(swell > 0.0));
    for cliffs in [mask, mesa] {
        assert_eq!(decode("a.raw", &cliffs).unwrap().size(), [64, 64]);
    }
}

#[test]
fn a_length_that_fits_two_depths_names_both() {
    let message = decode("a.raw", &[7; 128 * 128]).unwrap_err().to_string();
    assert!(
        message.contains("floats") && message.contains("8-bit"),
        "{message}"
    );
}

#[test]
fn a_far_northern_tile_has_half_the_columns() {
    let samples = decode("N60E010.hgt", &[0, 7].repeat(1801 * 3601)).unwrap();
    assert_eq!(
        (samples.size(), at(&samples, 1800, 3600)),
        ([1801, 3601], 7.0)
    );
    // Two seconds of longitude at 60.5°, and one of latitude.
    let cell_m = samples.cell_m().unwrap();
    assert_near(cell_m.x, 30.42, 0.01);
    assert_near(cell_m.y, 30.89, 0.01);
}

#[test]
fn red_alone_or_a_dithered_grey_is_not_taken_for_a_colour_code() {
    for pixel in [[102, 0, 0], [102, 103, 101]] {
        let samples = decode("a.png", &rgb_file(pixel)).unwrap();
        assert_near(at(&samples, 0, 0), 300.0, 1e-4);
    }
    let open_sea = decode("a.png", &rgb_file([128, 0, 0])).unwrap();
    assert_eq!(at(&open_sea, 0, 0), 0.0);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let sized = |raw_size| {
        HeightSamples::decode(
            &HeightSource {
                raw_size,
                ..source("a.r16")
            },
            &[0; 32],
        )
    };
    let grey = png_file([64, 64], ColorType::Grayscale, BitDepth::Eight, &[7; 4096]);
    let huge = png_file(
        [60_000, 60_000],
        ColorType::Grayscale,
        BitDepth::Sixteen,
        &[],
    );
    let exr = exr_file([1.0; 6]);
    for (result, cause) in [
        (
            decode("N43E007.hgt", &[0; 1000]),
            "has 1000 bytes, but an SRTM tile has",
        ),
        (decode("N43E007.hgt.zip", &[0; 1000]), "unpack it"),
        (decode("a.r16", &[0; 30]), "`raw_size` is not set"),
        (decode("a.raw", &[0; 4 * 33 * 33]), "name it .r32"),
        (decode("a.raw", &[0; 33 * 33]), "save it with 16"),
        (decode("a.r16", &[]), "2 × 2 at least"),
        (sized([4, 5]), "4 × 5 needs 40"),
        (sized([-4, -4]), "2 × 2 at least"),
        (sized([i32::MAX; 2]), "the limit is 8193"),
        (decode("a.png", &grey[..grey.len() - 30]), "truncated"),
        (decode("a.png", b"GIF89a, by another name"), "no PNG file"),
        (
            decode("a.png", &huge),
            "60000 × 60000 samples, but the limit",
        ),
        (decode_as(HeightFormat::Terrarium, &grey), "not 8-bit RGB"),
        (decode("a.exr", &exr[..exr.len() - 9]), "truncated"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "\"{message}\" lacks \"{cause}\"");
    }
}

proptest! {
    #![proptest_config(cases(1500))]

    #[test]
    fn a_damaged_image_gives_an_error_or_finite_heights(
        is_png: bool, at_byte: prop::sample::Index, byte: u8,
    ) {
        let mut bytes = if is_png { rgb_file([137, 219, 68]) } else { exr_file([9.0; 6]) };
        *at_byte.get_mut(&mut bytes) = byte;
        if let Ok(samples) = decode(if is_png { "a.png" } else { "a.exr" }, &bytes) {
            prop_assert!(at(&samples, 1, 1).is_finite());
        }
    }
}
