//! The layer of real ground, and the reading of its file.

use std::sync::{Arc, OnceLock};

use backroads_base::{InvalidValue, check};
use backroads_terrain::height_file::{
    HeightFileError, HeightFormat, HeightSamples, HeightSource, MAX_FILE_BYTES,
};
use backroads_terrain::layer::{Blend, CELL_LIMITS_M, HEIGHT_LIMITS_M, HeightMap, Layer};
use glam::DVec2;
use godot::classes::file_access::ModeFlags;
use godot::classes::{FileAccess, ResourceUid};

use super::{LayerReading, LayerResource};
use crate::support::changes;
use crate::support::prelude::*;
use crate::support::properties::Choice;

impl Choice for HeightFormat {
    const OPTIONS: &[Self] = &Self::ALL;
}

class! {
    /// A terrain layer of real ground, from an SRTM, raw, EXR or PNG file.
    ///
    /// Add it to [member QuadTreeTerrainSettings.layers]. The first row is north (-Z) and the first
    /// column west (-X). Voids are filled, and heights between samples follow a cubic. A file may
    /// hold 8,193 × 8,193 samples and 512 MB at most.
    ///
    /// An export packs the files that its scenes, resources and scripts name. For a path that a
    /// script puts together, import an image as [i]Keep File[/i], and add other kinds to the
    /// export's filter for non-resource files.
    pub struct QuadTreeTerrainHeightMap: Resource {
        #[init(val = Blend::Replace)]
        blend_mode: Blend,
        #[init(val = HeightFormat::Auto)]
        file_format: HeightFormat,
        decoded: OnceLock<Result<Arc<HeightSamples>, String>>,
    }
    properties() {
        /// Switch it off to see the ground without it.
        #[export]
        enabled: bool = true;
        /// How it joins the ground that the layers before it made: one of [QuadTreeTerrainNoise]'s
        /// [code]BLEND_[/code] constants.
        #[export(enum = (Add, Replace, Highest, Lowest))]
        blend: i64 => blend_mode;
        /// How many metres are added to every height.
        #[export(range = (-2000.0, 2000.0, 0.01, or_greater, or_less, suffix = "m"))]
        offset: f64, in HEIGHT_LIMITS_M;
        /// The width of the band outside the map in which its edge fades into the other layers, in
        /// metres. Use 0 for tiles that meet.
        #[export(range = (0.0, 20000.0, 0.1, or_greater, suffix = "m"))]
        falloff: f64 = 1000.0, in check::not_negative;

        /// The height file. It is read when first needed.
        #[export_group(name = "File")]
        #[export(file = "*.hgt,*.r16,*.r32,*.raw,*.exr,*.png")]
        file_path: GString, then forget_file;
        /// How the file holds its heights: one of the [code]FORMAT_[/code] constants.
        #[export]
        format(hint = ENUM, hint_string = "Auto,SRTM,Raw 16,EXR Meters,EXR Range,PNG Gray,Terrarium,Terrain RGB,GSI"):
            i64 => file_format, then forget_file;
        /// The height in metres of black, or 0, in a file that holds no true heights.
        #[export(range = (-2000.0, 9000.0, 0.01, or_greater, or_less, suffix = "m"))]
        min_height: f64, in HEIGHT_LIMITS_M;
        /// The height in metres of white, 1 or 65,535 in such a file.
        #[export(range = (-2000.0, 9000.0, 0.01, or_greater, or_less, suffix = "m"))]
        max_height: f64 = 1000.0, in HEIGHT_LIMITS_M;
        /// A raw file's columns and rows. Zero means that it is square.
        #[export(range = (0.0, 8193.0, 1.0, or_greater))]
        raw_size: Vector2i, in check::not_negative, then forget_file;
        /// Whether a raw file's high byte comes first. If the ground is all spikes, flip this.
        #[export]
        raw_big_endian: bool, then forget_file;
        /// The layer or channel of an EXR file that holds the heights, such as [code]bedrock[/code]
        /// or [code]View.Depth.Z[/code]. Empty means the one that is named for heights, or else the
        /// main picture's red, or else the only layer.
        #[export]
        exr_channel: GString, then forget_file;

        /// The true X of the map's middle, in metres.
        #[export_group(name = "Place")]
        #[export(range = (-5e6, 5e6, 0.01, or_greater, or_less, hide_slider, suffix = "m"))]
        center_x: f64;
        /// The true Z of the map's middle, in metres.
        #[export(range = (-5e6, 5e6, 0.01, or_greater, or_less, hide_slider, suffix = "m"))]
        center_z: f64;
        /// The distance between columns and between rows, in metres. Zero means an SRTM tile's real
        /// size, from the latitude in its name, and 1 m for other files.
        #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = "m"))]
        cell_size: Vector2, in cell_side;
    }
    readings {
        /// Why a terrain would refuse this layer, or empty if it would not.
        error: GString = |this| GString::from(&this.placed().err().unwrap_or_default());
    }
    members {
        /// Told from the extension. A colour PNG's code is told from its colours, and an EXR or a
        /// raw [code].r32[/code] file is in metres unless every value lies within 0.5 of the range
        /// 0 to 1.
        #[constant]
        const FORMAT_AUTO: i32 = 0;
        /// An SRTM [code].hgt[/code] tile of 1,201 or 3,601 samples a side.
        #[constant]
        const FORMAT_SRTM: i32 = 1;
        /// Unsigned 16-bit samples with no header, from [member min_height] to [member max_height].
        #[constant]
        const FORMAT_RAW_16: i32 = 2;
        /// OpenEXR in metres.
        #[constant]
        const FORMAT_EXR_METERS: i32 = 3;
        /// OpenEXR from [member min_height] at 0 to [member max_height] at 1.
        #[constant]
        const FORMAT_EXR_RANGE: i32 = 4;
        /// A PNG from [member min_height] to [member max_height]. With 8 bits it makes terraces:
        /// use 16.
        #[constant]
        const FORMAT_PNG_GRAY: i32 = 5;
        /// A PNG in the Terrarium colour code.
        #[constant]
        const FORMAT_TERRARIUM: i32 = 6;
        /// A PNG in the Terrain-RGB colour code.
        #[constant]
        const FORMAT_TERRAIN_RGB: i32 = 7;
        /// A PNG in the centimetre colour code of Japan's GSI elevation tiles.
        #[constant]
        const FORMAT_GSI: i32 = 8;
    }
}

#[godot_api(secondary)]
impl QuadTreeTerrainHeightMap {
    /// A height map of the file at [param path], centred on true zero. It is never null: check
    /// [member error].
    #[func]
    fn from_file(path: GString) -> Gd<Self> {
        let mut map = Self::new_gd();
        map.bind_mut().file_path = path;
        map
    }

    /// The number of columns and rows, or zero if the file cannot be used.
    #[func]
    fn get_size(&self) -> Vector2i {
        let [columns, rows] = self.samples().map_or([0; 2], |samples| samples.size());
        Vector2i::new(columns as i32, rows as i32)
    }

    /// One sample in metres, without [member offset].
    #[func]
    fn get_sample(&self, column: i64, row: i64) -> f64 {
        let sample_m = self.samples().and_then(|samples| {
            let [columns, rows] = samples.size();
            let range_m = [self.min_height, self.max_height];
            // A negative number turns into a huge one, which is outside too.
            (samples.height_m(column as usize, row as usize, range_m)).ok_or_else(|| {
                format!("({column}, {row}) is outside its {columns} × {rows} samples")
            })
        });
        self.accept(sample_m).unwrap_or_default()
    }

    /// The true X and Z at which a sample lies.
    #[func]
    fn get_sample_position(&self, column: f64, row: f64) -> PackedFloat64Array {
        let checked = check::finite("column", column).and(check::finite("row", row));
        let map = checked
            .map_err(|error| error.to_string())
            .and(self.placed());
        let position_m = map.map(|map| map.position_m(DVec2::new(column, row)));
        PackedArray::from(self.accept(position_m).unwrap_or_default().to_array())
    }

    /// Reads the file again, after it has changed on disk.
    #[func]
    fn reload(&mut self) {
        self.forget_file();
        changes::announce(self);
    }
}

impl QuadTreeTerrainHeightMap {
    fn forget_file(&mut self) {
        self.decoded.take();
    }

    fn samples(&self) -> Result<Arc<HeightSamples>, String> {
        let decode = || {
            let source = HeightSource {
                path: resolved(&self.file_path).to_string(),
                format: self.file_format,
                raw_size: self.raw_size.to_array(),
                raw_is_big_endian: self.raw_big_endian,
                exr_channel: self.exr_channel.to_string(),
            };
            read(&source).map_err(|problem| format!("\"{}\" {problem}", source.path))
        };
        self.decoded.get_or_init(decode).clone()
    }

    fn placed(&self) -> Result<HeightMap, String> {
        let samples = self.samples()?;
        let cell_m = if self.cell_size == Vector2::ZERO {
            let unnamed = || {
                let path = resolved(&self.file_path);
                format!("`cell_size` must be set, as \"{path}\" is not named like N43E007.hgt")
            };
            samples.cell_m().ok_or_else(unnamed)?
        } else {
            DVec2::new(self.cell_size.x.into(), self.cell_size.y.into())
        };
        let map = HeightMap {
            samples,
            centre_m: DVec2::new(self.center_x, self.center_z),
            cell_m,
            range_m: [self.min_height, self.max_height],
            offset_m: self.offset,
            blend: self.blend_mode,
            falloff_m: self.falloff,
            sea_value: None,
        };
        map.check().map_err(|error| error.to_string())?;
        Ok(map)
    }
}

#[godot_dyn]
impl LayerResource for QuadTreeTerrainHeightMap {
    fn to_layer(&self) -> LayerReading {
        let is_used = self.enabled && !self.file_path.is_empty();
        is_used
            .then(|| self.placed().map(Layer::HeightMap))
            .transpose()
    }
}

/// A script may set X before Y, so one zero beside a number is a fault only in use.
fn cell_side(name: &'static str, side_m: f64) -> Result<f64, InvalidValue> {
    match side_m {
        0.0 => Ok(side_m),
        _ => check::within(name, side_m, CELL_LIMITS_M),
    }
}

/// The inspector stores an imported file as `uid://`, which has no extension.
pub fn resolved(path: &GString) -> GString {
    let uids = ResourceUid::singleton();
    let id = uids.text_to_id(path);
    if uids.has_id(id) {
        uids.get_id_path(id)
    } else {
        path.clone()
    }
}

fn read(source: &HeightSource) -> Result<Arc<HeightSamples>, String> {
    let mut file = FileAccess::open(&source.path, ModeFlags::READ)
        .ok_or("cannot be opened: check the path, and that an export includes the file as it is")?;
    let length = file.get_length();
    if length > MAX_FILE_BYTES {
        return Err(HeightFileError::TooManyBytes(length).to_string());
    }
    let samples = HeightSamples::decode(source, file.get_buffer(length as i64).as_slice());
    samples.map(Arc::new).map_err(|error| error.to_string())
}
