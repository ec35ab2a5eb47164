//! Notes what a script read, to tell when it is out of date and to take its files elsewhere.

use std::collections::BTreeMap;
use std::io;

use crate::{EngineScript, Files, LoadError};

/// Each file that one attempt at loading asked for.
#[derive(Clone, Default)]
pub struct FileLog {
    /// The limit that each was read under, and its bytes unless it could not be read.
    files: BTreeMap<String, (usize, Option<Vec<u8>>)>,
    /// What each path that a script wrote was found as.
    spellings: BTreeMap<String, Option<String>>,
}

impl FileLog {
    /// Loads a script, and notes what it asks for. An empty `node` leaves the choice to the file.
    pub fn load(
        &mut self,
        files: &mut dyn Files,
        path: &str,
        node: &str,
    ) -> Result<EngineScript, LoadError> {
        let node = Some(node).filter(|node| !node.is_empty());
        crate::load_node(&mut LoggedFiles { files, log: self }, path, node)
    }

    /// Whether a file has been edited, added or removed since.
    pub fn is_stale(&self, files: &mut dyn Files) -> bool {
        (self.files.iter()).any(|(path, (limit, bytes))| files.read(path, *limit).ok() != *bytes)
            || (self.spellings.iter()).any(|(path, found)| files.find(path) != *found)
    }

    /// The bytes of those that could be read, by path.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let files = self.files.iter();
        (files.filter_map(|(path, (_, bytes))| Some((path.clone(), bytes.clone()?)))).collect()
    }
}

struct LoggedFiles<'a> {
    files: &'a mut dyn Files,
    log: &'a mut FileLog,
}

impl Files for LoggedFiles<'_> {
    fn read(&mut self, path: &str, most_bytes: usize) -> io::Result<Vec<u8>> {
        let bytes = self.files.read(path, most_bytes);
        let note = (most_bytes, bytes.as_ref().ok().cloned());
        self.log.files.insert(path.into(), note);
        bytes
    }

    fn find(&mut self, path: &str) -> Option<String> {
        let spelling = self.log.spellings.entry(path.into());
        spelling.or_insert_with(|| self.files.find(path)).clone()
    }
}
