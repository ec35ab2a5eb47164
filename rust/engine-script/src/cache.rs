//! Lets definitions share a script that has loaded, so that it is not run again.

use std::collections::BTreeMap;
use std::sync::Arc;

use backroads_engine::{ModelCache, WeakCache};

use crate::{EngineScript, FileLog, Files, LoadError};

/// A script that once loaded, with all that it read.
#[derive(Clone)]
pub struct EmbeddedScript {
    /// The file that was loaded.
    pub path: String,
    /// The node that was asked for, or empty.
    pub node: String,
    /// The bytes of each file, by path.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// A script that loaded, and its files.
pub struct LoadedScript {
    /// What it describes.
    pub script: EngineScript,
    /// What a saved definition must hold to outlive those files.
    pub embedded: EmbeddedScript,
    /// `None` if the files came with a saved definition.
    log: Option<FileLog>,
}

/// The scripts and models that are in use.
#[derive(Default)]
pub struct ScriptCache {
    /// Those of layouts too.
    pub models: ModelCache,
    scripts: WeakCache<LoadedScript>,
}

impl ScriptCache {
    /// Loads a script and notes its files in `log`. One that is in use, and whose files have not
    /// changed, is not run again.
    pub(crate) fn load(
        &self,
        files: &mut dyn Files,
        log: &mut FileLog,
        path: &str,
        node: &str,
    ) -> Result<Arc<LoadedScript>, LoadError> {
        let is_same = |it: &LoadedScript| it.embedded.path == path && it.embedded.node == node;
        if let Some(known) = self.scripts.find(is_same)
            && let Some(read) = known.log.as_ref().filter(|read| !read.is_stale(files))
        {
            log.clone_from(read);
            return Ok(known);
        }
        let script = log.load(files, path, node)?;
        let embedded = EmbeddedScript {
            path: path.into(),
            node: node.into(),
            files: log.contents(),
        };
        let loaded = self.share(script, embedded, Some(log.clone()));
        Ok(self.scripts.add(loaded))
    }

    pub(crate) fn load_embedded(&self, mut copy: EmbeddedScript) -> Option<Arc<LoadedScript>> {
        let script = FileLog::default().load(&mut copy.files, &copy.path, &copy.node);
        Some(self.share(script.ok()?, copy, None))
    }

    fn share(
        &self,
        mut script: EngineScript,
        embedded: EmbeddedScript,
        log: Option<FileLog>,
    ) -> Arc<LoadedScript> {
        script.model = self.models.share(script.model);
        Arc::new(LoadedScript {
            script,
            embedded,
            log,
        })
    }
}
