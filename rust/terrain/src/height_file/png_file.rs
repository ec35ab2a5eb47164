//! PNG files. Godot's own loader keeps 8 bits of 16, which makes terraces.

use std::io::Cursor;

use super::{
    HeightFileError, HeightFormat, HeightSamples, check_size, colour_codes, raw, undecodable,
};

/// Dithering and colour profiles leave a grey's channels this far apart, of 65,535.
const GREY_SPREAD: u16 = 2 * 257;

/// Decoded pixels, of one to four channels.
struct PngPixels<'a> {
    data: &'a [u8],
    columns: usize,
    channel_count: usize,
    is_16_bit: bool,
}

impl PngPixels<'_> {
    /// Red, green, blue and alpha, from 0 to 65,535.
    fn iter(&self) -> impl ExactSizeIterator<Item = [u16; 4]> + Clone {
        let (count, size) = (self.channel_count, 1 + usize::from(self.is_16_bit));
        self.data.chunks_exact(count * size).map(move |pixel| {
            let level = |at| u16::from_be_bytes([pixel[at * size], pixel[(at + 1) * size - 1]]);
            match count {
                1 => [level(0), level(0), level(0), u16::MAX],
                2 => [level(0), level(0), level(0), level(1)],
                3 => [level(0), level(1), level(2), u16::MAX],
                _ => [level(0), level(1), level(2), level(3)],
            }
        })
    }

    fn visible(&self) -> impl Iterator<Item = [u16; 4]> + Clone {
        self.iter().filter(|[.., alpha]| *alpha > 0)
    }

    /// The colours in 8 bits, with none for a transparent pixel.
    fn colours(&self) -> impl Iterator<Item = Option<[u8; 3]>> + Clone {
        self.iter().map(|[red, green, blue, alpha]| {
            (alpha > 0).then(|| [red, green, blue].map(|level| (level >> 8) as u8))
        })
    }

    fn is_8_bit_rgb(&self) -> bool {
        self.channel_count >= 3 && !self.is_16_bit
    }

    fn is_grey(&self) -> bool {
        let is_grey = |[red, green, blue, _]: [u16; 4]| {
            red.abs_diff(green).max(red.abs_diff(blue)) <= GREY_SPREAD
        };
        // Godot saves an image of one channel as red. A Terrarium tile of open sea is one even red.
        let is_red = || self.visible().all(|pixel| pixel[1..3] == [0; 2]);
        let is_open_sea = || self.visible().all(|pixel| matches!(pixel[0], 0 | 0x8080));
        self.channel_count < 3
            || self.visible().all(is_grey)
            || (is_red() && !(self.is_8_bit_rgb() && is_open_sea()))
    }

    /// Whether alpha is more than an outline or an even fade: most pixels are partly transparent,
    /// and not all alike.
    fn has_data_in_alpha(&self) -> bool {
        let mut alphas = (self.visible().map(|[.., alpha]| alpha)).filter(|&it| it < u16::MAX);
        self.channel_count.is_multiple_of(2)
            && 2 * alphas.clone().count() > self.visible().count()
            && (alphas.next()).is_some_and(|first| alphas.any(|alpha| alpha != first))
    }

    fn format(&self) -> Result<HeightFormat, HeightFileError> {
        let is_grey = self.is_grey();
        let mut reds = self.visible().map(|[red, ..]| red);
        let is_plain = (reds.next()).is_some_and(|first| reds.all(|red| red == first));
        if (is_plain || !is_grey) && self.has_data_in_alpha() {
            Err(HeightFileError::DataInAlpha)
        } else if is_grey {
            Ok(HeightFormat::PngGrey)
        } else if self.is_16_bit {
            Err(HeightFileError::UnknownColours)
        } else {
            colour_codes::identify(self.colours(), self.columns)
        }
    }
}

pub fn decode(format: HeightFormat, bytes: &[u8]) -> Result<HeightSamples, HeightFileError> {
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
    let columns = frame.width as usize;
    check_size(columns, frame.height as usize)?;

    let pixels = PngPixels {
        data: &data[..frame.buffer_size()],
        columns,
        channel_count: frame.color_type.samples(),
        is_16_bit: frame.bit_depth == png::BitDepth::Sixteen,
    };
    let is_told = format != HeightFormat::Auto;
    let format = if is_told { format } else { pixels.format()? };
    if format != HeightFormat::PngGrey {
        return (pixels.is_8_bit_rgb())
            .then(|| colour_codes::heights_m(format, pixels.colours(), columns))
            .map(|heights_m| HeightSamples::new(columns, heights_m, false))
            .ok_or(HeightFileError::NotRgb);
    }
    let reds = pixels.iter().map(|[red, ..]| red);
    if !is_told && pixels.is_16_bit && raw::wraps_at_zero(reds, columns) {
        return Err(HeightFileError::Signed);
    }
    let share = |[red, .., alpha]: [u16; 4]| match alpha {
        0 => f32::NAN,
        _ => f32::from(red) / 65_535.0,
    };
    Ok(HeightSamples::new(
        columns,
        pixels.iter().map(share).collect(),
        true,
    ))
}
