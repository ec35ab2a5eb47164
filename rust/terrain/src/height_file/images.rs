//! PNG and OpenEXR files. Godot's own PNG loader keeps 8 bits of 16, which makes terraces.

use std::fmt::Display;
use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Text};
use glam::DVec2;

use super::{FileError, Format, Samples, check_size, fits_range, voids};

/// Dithering and colour profiles leave a grey's channels this far apart.
const GREY_SPREAD: u8 = 2;

fn undecodable<E: Display>(kind: &'static str) -> impl Fn(E) -> FileError {
    move |cause| FileError::Undecodable {
        kind,
        cause: cause.to_string(),
    }
}

pub fn png(format: Format, bytes: &[u8]) -> Result<Samples, FileError> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let (columns, rows) = decoder
        .read_header_info()
        .map_err(undecodable("PNG"))?
        .size();
    check_size(columns as usize, rows as usize)?;
    let mut reader = decoder.read_info().map_err(undecodable("PNG"))?;
    // The `png` crate panics on such a palette.
    let palette_bytes = reader.info().palette.as_ref().map_or(0, |it| it.len());
    if !palette_bytes.is_multiple_of(3) || palette_bytes > 3 * 256 {
        return Err(undecodable("PNG")("its palette is damaged"));
    }
    let mut data = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut data).map_err(undecodable("PNG"))?;
    check_size(frame.width as usize, frame.height as usize)?;

    let is_16_bit = frame.bit_depth == png::BitDepth::Sixteen;
    let channel_count = frame.color_type.samples();
    let pixels = data[..frame.buffer_size()].chunks_exact(channel_count << u8::from(is_16_bit));
    let is_rgb = channel_count >= 3 && !is_16_bit;
    let alpha_start = (channel_count - 1) << u8::from(is_16_bit);
    let has_alpha = channel_count.is_multiple_of(2);
    let is_clear = |pixel: &[u8]| has_alpha && pixel[alpha_start..].iter().all(|&byte| byte == 0);
    let format = match format {
        Format::Auto if is_rgb => colour_format(pixels.clone().filter(|it| !is_clear(it)))?,
        Format::Auto => Format::PngGrey,
        Format::Terrarium | Format::TerrainRgb if !is_rgb => return Err(FileError::NotRgb),
        chosen => chosen,
    };
    let whole = |pixel: &[u8]| f64::from(u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]));
    let value = |pixel: &[u8]| match format {
        _ if is_clear(pixel) => f32::NAN,
        Format::Terrarium => voids::marked((whole(pixel) / 256.0 - 32_768.0) as f32),
        Format::TerrainRgb => voids::marked((whole(pixel) / 10.0 - 10_000.0) as f32),
        _ if is_16_bit => f32::from(u16::from_be_bytes([pixel[0], pixel[1]])) / 65_535.0,
        _ => f32::from(pixel[0]) / 255.0,
    };
    Ok(Samples {
        columns: frame.width as usize,
        values: pixels.map(value).collect(),
        is_relative: format == Format::PngGrey,
        cell_m: Some(DVec2::ONE),
    })
}

/// The Earth's heights give the two colour codes reds that are far apart. Black is a void in both.
fn colour_format<'a>(pixels: impl Iterator<Item = &'a [u8]> + Clone) -> Result<Format, FileError> {
    let all = |holds: fn(&[u8]) -> bool| pixels.clone().all(holds);
    let is_grey = |pixel: &[u8]| {
        pixel[1..3]
            .iter()
            .all(|it| it.abs_diff(pixel[0]) <= GREY_SPREAD)
    };
    // Godot saves an image of one channel as red. A Terrarium tile of open sea is one even red.
    let is_red = all(|pixel| pixel[1..3] == [0; 2]) && !all(|pixel| matches!(pixel[0], 0 | 128));
    if is_red || all(is_grey) {
        Ok(Format::PngGrey)
    } else if all(|pixel| pixel[0] <= 2) {
        Ok(Format::TerrainRgb)
    } else if all(|pixel| (84..=163).contains(&pixel[0]) || pixel[..3] == [0; 3]) {
        Ok(Format::Terrarium)
    } else {
        Err(FileError::UnknownColours)
    }
}

pub fn exr(format: Format, bytes: &[u8]) -> Result<Samples, FileError> {
    let meta = MetaData::read_from_buffered(bytes, false).map_err(undecodable("EXR"))?;
    for header in &meta.headers {
        check_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let channels = meta.headers.iter().flat_map(|header| &header.channels.list);
    let (height, alpha) = height_channel(channels.map(|channel| &channel.name))?;
    let image = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .required(height)
        .optional(alpha, 1.0)
        .collect_pixels(
            |size, _| (size.width(), vec![f32::NAN; size.area()]),
            |(columns, values), at, (value, alpha): (f32, f32)| {
                if alpha != 0.0 {
                    values[at.y() * *columns + at.x()] = voids::marked(value);
                }
            },
        )
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))
        .map_err(undecodable("EXR"))?;
    let (columns, values) = image.layer_data.channel_data.pixels;
    Ok(Samples {
        columns,
        is_relative: format == Format::ExrRange || (format == Format::Auto && fits_range(&values)),
        values,
        cell_m: Some(DVec2::ONE),
    })
}

/// The channel that holds the heights, and the name of its alpha. A channel of a named layer is
/// called such as `Height.R`. Z is a renderer's depth, unless there is nothing else.
fn height_channel<'a>(names: impl Iterator<Item = &'a Text>) -> Result<(Text, Text), FileError> {
    let rank = |name: &Text| {
        let name = name.to_string().to_ascii_uppercase();
        let (layer, channel) = name.rsplit_once('.').unwrap_or(("", &name));
        let rank = match channel {
            "A" => return None,
            "R" => 0,
            "Y" => 1,
            "Z" => 3,
            _ => 2,
        };
        Some((rank, !layer.is_empty()))
    };
    let ranked = names.filter_map(|name| Some((rank(name)?, name)));
    let (_, height) = ranked
        .min_by_key(|(rank, _)| *rank)
        .ok_or(FileError::NoHeightChannel)?;
    let dot = height.bytes().iter().rposition(|&byte| byte == b'.');
    let layer = &height.bytes()[..dot.map_or(0, |at| at + 1)];
    Ok((
        height.clone(),
        Text::from_slice_unchecked(&[layer, b"A"].concat()),
    ))
}
