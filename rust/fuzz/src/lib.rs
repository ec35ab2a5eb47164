//! Fuzz targets for everything that reads a file or a packet. See `docs/fuzzing.md`.

mod mutate;
mod targets;

use std::fs;
use std::path::Path;

pub use mutate::Mutator;
pub use targets::TARGETS;

/// One reader, with what must hold of all that it accepts or refuses.
pub struct Target {
    /// Also names its dictionary, and its folders of seeds and faults.
    pub name: &'static str,
    /// Returns whether the input was accepted, and panics on a fault. It opens no file.
    pub check: fn(&[u8]) -> bool,
    /// Seeds besides those in `seeds/`.
    made_seeds: fn() -> Vec<Vec<u8>>,
    is_text: bool,
}

impl Target {
    /// The target with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        TARGETS.iter().find(|target| target.name == name)
    }

    /// Inputs that are accepted, to start from.
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        [self.files_in("seeds"), (self.made_seeds)()].concat()
    }

    /// Inputs that once failed.
    pub fn faults(&self) -> Vec<Vec<u8>> {
        self.files_in("faults")
    }

    fn files_in(&self, folder: &str) -> Vec<Vec<u8>> {
        let entries = fs::read_dir(crate_dir().join(folder).join(self.name));
        let entries = entries.into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        let read = |path| fs::read(path).expect("a listed file can be read");
        paths.iter().map(read).collect()
    }
}

fn crate_dir() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}
