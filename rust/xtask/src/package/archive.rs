//! A zip whose bytes depend only on the names and contents of its files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

/// Each file's bytes, by its name with forward slashes.
pub type Contents = BTreeMap<String, Vec<u8>>;

/// Writes `contents`, then the files of the zip `included`, with `prefix` before every name.
pub fn write(
    path: &Path,
    prefix: &str,
    contents: &Contents,
    included: Option<&Path>,
) -> Result<()> {
    let options = SimpleFileOptions::default()
        .last_modified_time(DateTime::default())
        .unix_permissions(0o644);
    let partial = path.with_added_extension("partial");
    let mut zip = ZipWriter::new(BufWriter::new(File::create(&partial)?));
    for (name, bytes) in contents {
        zip.start_file(format!("{prefix}{name}"), options)?;
        zip.write_all(bytes)?;
    }
    if let Some(included) = included {
        let mut source = ZipArchive::new(File::open(included)?)?;
        for index in 0..source.len() {
            let file = source.by_index_raw(index)?;
            let name = format!("{prefix}{}", file.name());
            zip.raw_copy_file_rename(file, name)?;
        }
    }
    zip.finish()?.flush()?;
    Ok(fs::rename(partial, path)?)
}
