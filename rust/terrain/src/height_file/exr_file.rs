//! OpenEXR files.

use std::io::Cursor;

use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::error::{Error, UnitResult};
use exr::meta::MetaData;
use exr::prelude::{SampleType, f16};
use glam::Vec3;

use super::exr_channels::{ExrChannel, ExrChannels};
use super::{
    HeightFileError, HeightFormat, HeightSamples, HeightSource, check_size, fits_range,
    undecodable, voids,
};

/// Two channels are of one picture if their changes from pixel to pixel correlate this well.
const PICTURE_CORRELATION: f64 = 0.5;
/// Lossy compression leaves a grey's channels this far apart, as a share of their range.
const GREY_SPREAD: f32 = 0.02;

pub fn decode(source: &HeightSource, bytes: &[u8]) -> Result<HeightSamples, HeightFileError> {
    let meta = MetaData::read_from_buffered(bytes, false).map_err(undecodable("EXR"))?;
    for header in &meta.headers {
        check_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let channels = ExrChannels::of(&meta.headers);
    let (height, colours) = if source.exr_channel.is_empty() {
        let height = channels.heights()?;
        (height, channels.colours_of(height))
    } else {
        (channels.named(&source.exr_channel)?, None)
    };
    let [green, blue] = colours.map_or([None; 2], |colours| colours.map(Some));
    let wanted = [Some(height), green, blue, channels.alpha_of(height)];
    let [mut values, greens, blues, alphas] =
        read(bytes, height.part, wanted).map_err(undecodable("EXR"))?;
    for (index, value) in values.iter_mut().enumerate() {
        let is_clear = alphas.get(index) == Some(&0.0);
        *value = voids::marked(if is_clear { f32::NAN } else { *value });
    }
    if colours.is_some() && is_picture(&values, &greens, &blues) {
        return Err(HeightFileError::ColourPicture(height.name.clone()));
    }
    let is_relative = match source.format {
        HeightFormat::Auto => fits_range(&values),
        format => format == HeightFormat::ExrRange,
    };
    let columns = meta.headers[height.part].layer_size.width();
    Ok(HeightSamples::new(columns, values, is_relative))
}

/// Some channels of one part, row by row. The crate's own reader takes the first part that has
/// their names.
fn read(
    bytes: &[u8],
    part: usize,
    wanted: [Option<&ExrChannel>; 4],
) -> Result<[Vec<f32>; 4], Error> {
    let reader = exr::block::read(Cursor::new(bytes), false)?;
    let header = reader.headers()[part].clone();
    if header.deep {
        return Err(Error::NotSupported("deep data".into()));
    }
    let size = header.layer_size;
    let mut planes = wanted.map(|it| vec![f32::NAN; it.map_or(0, |_| size.area())]);
    let chunks = reader.filter_chunks(false, |_, tile, block| {
        block.layer == part && tile.is_largest_resolution_level()
    })?;
    chunks.decompress_sequential(false, |_, block| {
        let misplaced = || Error::Invalid("a block is out of place".into());
        if block.index.layer != part {
            return Err(misplaced());
        }
        for line in block.lines(&header.channels) {
            let at = line.location;
            let is_it = |it: &Option<&ExrChannel>| it.is_some_and(|it| it.index == at.channel);
            if let Some(plane) = wanted.iter().position(is_it) {
                let start = at.position.y() * size.width() + at.position.x();
                let row = planes[plane].get_mut(start..start + at.sample_count);
                let kind = header.channels.list[at.channel].sample_type;
                read_line(line, kind, row.ok_or_else(misplaced)?)?;
            }
        }
        Ok(())
    })?;
    Ok(planes)
}

fn read_line(line: LineRef, kind: SampleType, row: &mut [f32]) -> UnitResult {
    let slots = row.iter_mut();
    match kind {
        SampleType::F32 => line.read_samples_into_slice(row),
        SampleType::F16 => (slots.zip(line.read_samples::<f16>()))
            .try_for_each(|(slot, sample)| sample.map(|it| *slot = it.to_f32())),
        SampleType::U32 => (slots.zip(line.read_samples::<u32>()))
            .try_for_each(|(slot, sample)| sample.map(|it| *slot = it as f32)),
    }
}

/// Whether the red is only one of a picture's colours. It is not if the picture is grey, or if the
/// green and blue are masks that were packed beside the heights.
fn is_picture(reds: &[f32], greens: &[f32], blues: &[f32]) -> bool {
    let pixels = (0..reds.len()).map(|at| Vec3::new(reds[at], greens[at], blues[at]));
    let pixels = pixels.filter(|pixel| pixel.is_finite());
    let low = pixels.clone().fold(Vec3::INFINITY, Vec3::min);
    let high = pixels.clone().fold(Vec3::NEG_INFINITY, Vec3::max);
    let spread = GREY_SPREAD * (high.x - low.x);
    let is_red = |channel: usize| {
        pixels
            .clone()
            .all(|it| (it[channel] - it.x).abs() <= spread)
    };
    let has_metres_beside_masks = !fits_range(reds) && fits_range(greens) && fits_range(blues);
    if !high.cmpgt(low).all() || has_metres_beside_masks || is_red(1) || is_red(2) {
        return false;
    }
    let all_have_unit_length = |vector: fn(Vec3) -> Vec3| {
        (pixels.clone()).all(|pixel| (vector(pixel).length() - 1.0).abs() < 0.05)
    };
    let steps = (pixels.clone().zip(pixels.clone().skip(1))).map(|(a, b)| (b - a).as_dvec3());
    let squares: glam::DVec3 = steps.clone().map(|step| step * step).sum();
    let with_red: glam::DVec3 = steps.map(|step| step * step.x).sum();
    let follows_red =
        (with_red * with_red).cmpgt(squares * squares.x * PICTURE_CORRELATION.powi(2));
    follows_red.all() || all_have_unit_length(|it| it) || all_have_unit_length(|it| it * 2.0 - 1.0)
}
