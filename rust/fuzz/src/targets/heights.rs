//! Height files. Four bytes come first: the file's name, its `format`, and its `raw_size`.

use std::io::Cursor;

use backroads_terrain::height_file::{HeightFormat, HeightSamples, HeightSource, MAX_SQUARE_SIDE};
use exr::meta::MetaData;
use exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, Image, LineOrder, Vec2,
    WritableImage, f16,
};
use png::{BitDepth, ColorType};

const NAMES: [&str; 5] = ["a.png", "a.exr", "a.r16", "a.r32", "N43E007.hgt"];
const FORMATS: [HeightFormat; 8] = [
    HeightFormat::Auto,
    HeightFormat::Srtm,
    HeightFormat::Raw16,
    HeightFormat::ExrMetres,
    HeightFormat::ExrRange,
    HeightFormat::PngGrey,
    HeightFormat::Terrarium,
    HeightFormat::TerrainRgb,
];
const RANGE_M: [f64; 2] = [0.0, 1000.0];
/// An image with more samples than this is sound but slow, unless it is past the limit.
const MOST_SAMPLES: usize = 1 << 14;

pub fn check(input: &[u8]) -> bool {
    let Some((&[name, format, columns, rows], bytes)) = input.split_first_chunk() else {
        return false;
    };
    let source = HeightSource {
        path: NAMES[usize::from(name & 0x7f) % NAMES.len()].into(),
        format: FORMATS[usize::from(format) % FORMATS.len()],
        raw_size: [columns, rows].map(|side| side.cast_signed().into()),
        raw_is_big_endian: name >= 0x80,
        exr_channel: String::new(),
    };
    if is_slow(bytes) {
        return false;
    }
    let samples = match HeightSamples::decode(&source, bytes) {
        Ok(samples) => samples,
        Err(error) => {
            let message = error.to_string();
            let is_one_line = !message.contains(char::is_control);
            assert!(is_one_line && message.len() < 2000, "{message:?}");
            return false;
        }
    };
    let [columns, rows] = samples.size();
    assert!(columns.min(rows) >= 2 && samples.height_m(columns, 0, RANGE_M).is_none());
    let at = |index| samples.height_m(index % columns, index / columns, RANGE_M);
    let heights_m: Vec<_> = (0..columns * rows).map(|it| at(it).unwrap()).collect();
    // Floats that are taken across the range may lie as far out as those in metres.
    let scale = match source.format {
        HeightFormat::ExrRange => RANGE_M[1],
        _ => 1.0,
    };
    let is_sound = |height_m: &f64| (-32_001.0..=100_001.0).contains(&(height_m / scale));
    assert!(heights_m.iter().all(is_sound), "{heights_m:?}");
    if source.format == HeightFormat::Raw16 {
        check_raw(&source, bytes, &heights_m);
    }
    true
}

fn check_raw(source: &HeightSource, bytes: &[u8], heights_m: &[f64]) {
    assert_eq!(bytes.len(), 2 * heights_m.len());
    let high = usize::from(!source.raw_is_big_endian);
    for (pair, height_m) in bytes.chunks(2).zip(heights_m) {
        let level = 256.0 * f64::from(pair[high]) + f64::from(pair[1 - high]);
        assert_eq!((height_m / RANGE_M[1] * 65_535.0).round(), level);
    }
}

fn is_slow(bytes: &[u8]) -> bool {
    let is_large = |columns: usize, rows| {
        (MOST_SAMPLES..=MAX_SQUARE_SIDE.pow(2)).contains(&columns.saturating_mul(rows))
    };
    if let Ok(header) = png::Decoder::new(Cursor::new(bytes)).read_header_info() {
        return is_large(header.width as usize, header.height as usize);
    }
    MetaData::read_from_buffered(bytes, false).is_ok_and(|meta| {
        (meta.headers.iter()).any(|it| is_large(it.layer_size.width(), it.layer_size.height()))
    })
}

pub fn seeds() -> Vec<Vec<u8>> {
    let ramp: Vec<u8> = (0..128).collect();
    let with_void = [1.0, 2.0, -9999.0, 4.0].map(f32::to_le_bytes).concat();
    let slope: Vec<_> = (0..1024_u16)
        .flat_map(|it| (it * 61).to_be_bytes())
        .collect();
    let mut seeds = vec![
        [&[2, 2, 0, 0], &ramp[..32]].concat(),
        [&[0x82, 0, 3, 2], &ramp[..12]].concat(),
        [&[0x82, 2, 0, 0], &slope[..]].concat(),
        [&[3, 0, 0, 0], &with_void[..]].concat(),
        png(ColorType::Grayscale, BitDepth::Sixteen, &ramp[..32]),
        png(ColorType::Grayscale, BitDepth::Four, &ramp[..8]),
        png(ColorType::GrayscaleAlpha, BitDepth::Eight, &ramp[..32]),
        png(ColorType::Indexed, BitDepth::Eight, &[0, 1].repeat(8)),
        png(ColorType::Rgb, BitDepth::Eight, &[137, 219, 68].repeat(16)),
        png(ColorType::Rgba, BitDepth::Eight, &[1, 150, 9, 9].repeat(16)),
    ];
    let compressions = [
        Compression::Uncompressed,
        Compression::RLE,
        Compression::ZIP16,
        Compression::PIZ,
        Compression::PXR24,
        Compression::B44,
    ];
    seeds.extend(compressions.map(|it| exr(it, Blocks::ScanLines)));
    seeds.push(exr(Compression::Uncompressed, Blocks::Tiles(Vec2(4, 4))));
    seeds
}

fn png(colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0; 4];
    let mut encoder = png::Encoder::new(&mut bytes, 4, 4);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    // Stored pixels can be changed one by one.
    encoder.set_compression(png::Compression::NoCompression);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[9, 9, 9, 80, 80, 80]);
    }
    let written = encoder.write_header().unwrap().write_image_data(data);
    written.unwrap();
    bytes
}

fn exr(compression: Compression, blocks: Blocks) -> Vec<u8> {
    let heights_m = (0..64).map(|index| (index / 8) as f32).collect();
    let channels = vec![
        AnyChannel::new("R", FlatSamples::F32(heights_m)),
        AnyChannel::new("A", FlatSamples::F16(vec![f16::ONE; 64])),
    ];
    let encoding = Encoding {
        compression,
        blocks,
        line_order: LineOrder::Increasing,
    };
    let image = Image::from_encoded_channels((8, 8), encoding, AnyChannels::sort(channels.into()));
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    [vec![1, 0, 0, 0], bytes.into_inner()].concat()
}
