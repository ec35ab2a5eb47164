//! Images that could be taken for heights in more than one way.

use std::io::Cursor;

use backroads_terrain::height_file::{HeightFileError, HeightFormat, HeightSamples, HeightSource};
use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, Image, ImageAttributes, IntegerBounds, Layer,
    LayerAttributes, WritableImage, f16,
};
use png::{BitDepth, ColorType};
use proptest::prelude::*;

use crate::height_files::{at, decode, decode_as, png_file};
use crate::{assert_near, cases, source};

const SIDE: usize = 48;
const GSI_VOID: [u8; 3] = [128, 0, 0];

type ExrChannels<'a> = &'a [(&'a str, Vec<f32>)];

/// Hills from 0 to 1, row by row. Each phase gives others.
fn hills(phase: f32) -> Vec<f32> {
    let hill = |at: usize| {
        let (x, z) = ((at % SIDE) as f32, (at / SIDE) as f32);
        0.5 + 0.5 * (x / (4.0 + phase) + phase).sin() * (z / 7.0 - phase).cos()
    };
    (0..SIDE * SIDE).map(hill).collect()
}

fn level(value: f32) -> Vec<f32> {
    vec![value; SIDE * SIDE]
}

fn scaled(values: &[f32], low: f32, high: f32) -> Vec<f32> {
    values.iter().map(|it| low + it * (high - low)).collect()
}

fn exr_parts(parts: &[(&str, ExrChannels)], encoding: Encoding) -> Vec<u8> {
    let part = |(name, channels): &(&str, ExrChannels)| {
        let channel = |(name, values): &(&str, Vec<f32>)| {
            let samples = match *name {
                "half" => FlatSamples::F16(values.iter().copied().map(f16::from_f32).collect()),
                "whole" => FlatSamples::U32(values.iter().map(|&it| it as u32).collect()),
                _ => FlatSamples::F32(values.clone()),
            };
            AnyChannel::new(*name, samples)
        };
        let attributes = match *name {
            "" => LayerAttributes::default(),
            name => LayerAttributes::named(name),
        };
        let channels = AnyChannels::sort(channels.iter().map(channel).collect());
        Layer::new((SIDE, SIDE), attributes, encoding, channels)
    };
    let attributes = ImageAttributes::new(IntegerBounds::from_dimensions((SIDE, SIDE)));
    let mut bytes = Cursor::new(Vec::new());
    let image = Image::from_layers(attributes, Vec::from_iter(parts.iter().map(part)));
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn exr(channels: ExrChannels) -> Vec<u8> {
    exr_parts(&[("", channels)], Encoding::SMALL_LOSSLESS)
}

fn decode_channel(name: &str, bytes: &[u8]) -> Result<HeightSamples, HeightFileError> {
    let source = HeightSource {
        exr_channel: name.into(),
        ..source("a.exr")
    };
    HeightSamples::decode(&source, bytes)
}

fn png<const N: usize>(pixels: impl IntoIterator<Item = [u8; N]>) -> Vec<u8> {
    let (colour, depth) = match N {
        2 => (ColorType::Grayscale, BitDepth::Sixteen),
        3 => (ColorType::Rgb, BitDepth::Eight),
        4 => (ColorType::Rgba, BitDepth::Eight),
        _ => (ColorType::Rgb, BitDepth::Sixteen),
    };
    let data = Vec::from_iter(pixels.into_iter().flatten());
    png_file([SIDE as u32; 2], colour, depth, &data)
}

/// By each code's published formula.
fn encode(format: HeightFormat, height_m: f32) -> [u8; 3] {
    let height_m = f64::from(height_m);
    let whole = match format {
        HeightFormat::Terrarium => (height_m + 32_768.0) * 256.0,
        HeightFormat::TerrainRgb => (height_m + 10_000.0) * 10.0,
        _ => height_m * 100.0,
    };
    let [_, colour @ ..] = (whole.round() as i32).to_be_bytes();
    colour
}

#[track_caller]
fn assert_heights(
    samples: Result<HeightSamples, HeightFileError>,
    expected_m: &[f32],
    tolerance_m: f64,
) {
    let samples = samples.unwrap();
    for (index, &height_m) in expected_m.iter().enumerate() {
        let found_m = at(&samples, index % SIDE, index / SIDE);
        assert_near(found_m, height_m.into(), tolerance_m);
    }
}

#[track_caller]
fn assert_refused(result: Result<HeightSamples, HeightFileError>, cause: &str) {
    let message = result.map(|it| it.size()).unwrap_err().to_string();
    assert!(message.contains(cause), "\"{message}\" lacks \"{cause}\"");
}

#[test]
fn the_layer_that_is_named_for_heights_is_read_from_any_part_and_layout() {
    let (heights_m, other_m) = (scaled(&hills(0.0), 100.0, 700.0), level(50.0));
    for name in ["height", "Elevation", "View.Height.V", "height_map.R"] {
        for other in ["bedrock", "water_height", "R", "albedo.R", "Y", "Z"] {
            let channels = [(name, heights_m.clone()), (other, other_m.clone())];
            assert_heights(decode("a.exr", &exr(&channels)), &heights_m, 0.0);
        }
    }
    let (wanted, other) = ([("R", heights_m.clone())], [("R", other_m)]);
    for encoding in [
        Encoding::UNCOMPRESSED,
        Encoding::FAST_LOSSLESS,
        Encoding::SMALL_FAST_LOSSLESS,
    ] {
        let parts = [("flow", &other[..]), ("height", &wanted), ("wear", &other)];
        let bytes = exr_parts(&parts, encoding);
        assert_heights(decode("a.exr", &bytes), &heights_m, 0.0);
    }
}

#[test]
fn layers_that_no_name_tells_apart_are_refused_until_one_is_chosen() {
    let [rock, sand] = [50.0, 80.0].map(|height_m| [("Y", level(height_m))]);
    for bytes in [
        exr(&[("rock", level(50.0)), ("sand", level(80.0))]),
        exr(&[("rock.R", level(50.0)), ("sand.Y", level(80.0))]),
        exr_parts(&[("rock", &rock), ("sand", &sand)], Encoding::default()),
    ] {
        assert_refused(
            decode("a.exr", &bytes),
            "set `exr_channel` to one of \"rock",
        );
        assert_heights(decode_channel("Sand", &bytes), &level(80.0), 0.0);
        assert_refused(decode_channel("snow", &bytes), "no channel \"snow\"");
    }
}

#[test]
fn half_floats_and_whole_numbers_are_heights_too() {
    let heights_m = scaled(&hills(0.0), 100.0, 700.0);
    for (name, tolerance_m) in [("half", 0.25), ("whole", 1.0)] {
        let bytes = exr(&[(name, heights_m.clone())]);
        assert_heights(decode("a.exr", &bytes), &heights_m, tolerance_m);
    }
}

#[test]
fn an_exr_picture_is_refused_and_heights_with_masks_beside_them_are_not() {
    let rgb = |[r, g, b]: [Vec<f32>; 3]| exr(&[("R", r), ("G", g), ("B", b)]);
    let red = hills(0.0);
    let tinted = [red.clone(), scaled(&red, 0.2, 0.7), scaled(&red, 0.4, 0.1)];
    let [x, y] = [0.0, 2.0].map(|phase| scaled(&hills(phase), -0.5, 0.5));
    let z = Vec::from_iter(x.iter().zip(&y).map(|(x, y)| (1.0 - x * x - y * y).sqrt()));
    for picture in [tinted, [x, y, z].map(|it| scaled(&it, 0.5, 1.0))] {
        let reds_m = scaled(&picture[0], -100.0, 900.0);
        let bytes = rgb(picture);
        assert_refused(decode("a.exr", &bytes), "colour picture");
        assert_heights(decode_channel("R", &bytes), &reds_m, 1e-3);
    }
    let heights_m = scaled(&red, -100.0, 900.0);
    for channels in [
        [red.clone(), red.clone(), red.clone()],
        [red.clone(), scaled(&red, 1.0, 0.0), level(0.0)],
        [red.clone(), hills(3.0), hills(9.0)],
        [heights_m.clone(), red.clone(), red.clone()],
    ] {
        assert_heights(decode("a.exr", &rgb(channels)), &heights_m, 1e-3);
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn land_in_terrarium_or_terrain_rgb_is_read_with_no_help(
        low_m in -400.0..4000.0f32, relief_m in 0.0..4500.0f32, phase in 0.0..9.0f32,
    ) {
        let heights_m = scaled(&hills(phase), low_m, low_m + relief_m);
        for format in [HeightFormat::Terrarium, HeightFormat::TerrainRgb] {
            let bytes = png(heights_m.iter().map(|&it| encode(format, it)));
            assert_heights(decode("a.png", &bytes), &heights_m, 0.051);
        }
    }

    #[test]
    fn gsi_land_is_read_rightly_or_refused_and_always_read_when_named(
        low_m in -4.0..900.0f32, relief_m in 0.0..2800.0f32, phase in 0.0..9.0f32,
    ) {
        let heights_m = scaled(&hills(phase), low_m, low_m + relief_m);
        let bytes = png(heights_m.iter().map(|&it| encode(HeightFormat::Gsi, it)));
        assert_heights(decode_as(HeightFormat::Gsi, &bytes), &heights_m, 0.006);
        match decode("a.png", &bytes) {
            Ok(samples) => assert_heights(Ok(samples), &heights_m, 0.006),
            refused => assert_refused(refused, "set `format`"),
        }
    }

    #[test]
    fn a_muted_picture_is_not_taken_for_terrarium(phase in 0.0..9.0f32, tint in 0.0..1.0f32) {
        let colour = |it: &f32| [90.0 + 70.0 * it, 120.0 + 90.0 * tint * it, 60.0].map(|it| it as u8);
        assert_refused(decode("a.png", &png(hills(phase).iter().map(colour))), "is in colour");
    }
}

#[test]
fn a_gsi_tile_is_known_by_its_voids_which_are_sea_at_a_shore_and_land_in_the_hills() {
    for (low_m, void_m) in [(0.5, 0.0), (300.0, 301.0)] {
        let pixel = |at: usize| match at % SIDE {
            0..10 => GSI_VOID,
            column => encode(HeightFormat::Gsi, low_m + (column - 9) as f32),
        };
        let samples = decode("a.png", &png((0..SIDE * SIDE).map(pixel))).unwrap();
        assert_near(at(&samples, 20, 5), f64::from(low_m) + 11.0, 1e-4);
        assert_near(at(&samples, 2, 5), void_m, 1e-3);
    }
}

#[test]
fn a_tile_that_two_codes_fit_is_refused_with_both_readings() {
    let bytes = png([encode(HeightFormat::Gsi, 300.0); SIDE * SIDE]);
    assert_refused(
        decode("a.png", &bytes),
        "-7000 m as Terrain-RGB and 300 m as GSI",
    );
    assert_heights(
        decode_as(HeightFormat::TerrainRgb, &bytes),
        &level(-7000.0),
        0.0,
    );
}

#[test]
fn a_sea_floor_or_one_cliff_is_still_known_for_its_code() {
    let coast_m = Vec::from_iter(hills(0.0).iter().map(|it| (4000.0 * it - 3000.0).min(0.0)));
    let cliff = |at: usize| if at % SIDE < 20 { 0.0 } else { 2000.0 };
    for heights_m in [coast_m, (0..SIDE * SIDE).map(cliff).collect()] {
        for format in [HeightFormat::Terrarium, HeightFormat::TerrainRgb] {
            let bytes = png(heights_m.iter().map(|&it| encode(format, it)));
            assert_heights(decode("a.png", &bytes), &heights_m, 0.051);
        }
    }
}

#[test]
fn other_pictures_are_refused_with_their_cause() {
    let bytes = |phase| hills(phase).into_iter().map(|it| (it * 255.0) as u8);
    let normal = |(x, y): (u8, u8)| [96 + x / 4, 96 + y / 4, 250];
    let signed = |it: &f32| ((800.0 * it - 400.0) as i16).to_be_bytes();
    let float = |it: &f32| (100.0 + 900.0 * it).to_be_bytes();
    for (file, cause) in [
        (png(bytes(0.0).zip(bytes(2.0)).map(normal)), "is in colour"),
        (png(bytes(0.0).map(|it| [0, it, 0])), "set `format`"),
        (png(bytes(0.0).map(|it| [0, 0, it])), "set `format`"),
        (
            png(bytes(0.0).map(|it| [it, 9, 200, 9, 0, 0])),
            "is in colour",
        ),
        (png(bytes(0.0).map(|it| [255, 255, 255, it])), "alpha"),
        (png(hills(0.0).iter().map(float)), "alpha"),
        (png(hills(0.0).iter().map(signed)), "signed samples"),
    ] {
        assert_refused(decode("a.png", &file), cause);
    }
}

#[test]
fn a_palette_counts_by_its_colours_and_never_by_its_numbers() {
    let indices = Vec::from_iter(hills(0.0).iter().map(|it| (it * 7.99) as u8));
    let file = |colour: fn(u8) -> [u8; 3]| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, SIDE as u32, SIDE as u32);
        encoder.set_color(ColorType::Indexed);
        encoder.set_palette(Vec::from_iter((0..8).flat_map(colour)));
        let mut writer = encoder.write_header().unwrap();
        writer.write_image_data(&indices).unwrap();
        drop(writer);
        decode("a.png", &bytes)
    };
    let greys = Vec::from_iter(indices.iter().map(|&it| f32::from(255 - 30 * it) / 255.0));
    let heights_m = scaled(&greys, -100.0, 900.0);
    assert_heights(file(|it| [255 - 30 * it; 3]), &heights_m, 1e-3);
    assert_refused(file(|it| [90 + 10 * it, 160 - 12 * it, 70]), "is in colour");
}
