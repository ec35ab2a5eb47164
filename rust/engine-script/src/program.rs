//! A script with all that it imports, and which definitions each file can see.

use std::io;
use std::sync::{Arc, LazyLock};

use crate::diagnostic::{Diagnostic, LoadError, Location};
use crate::files::{self, Files};
use crate::limits;
use crate::syntax::{self, Definition, Import, Script, SourcePosition, SyntaxError, TypeName};

/// The file that `engine_sim.mr` stands for.
pub const LIBRARY: usize = 0;
/// The file that was asked for.
pub const ROOT: usize = 1;

const LIBRARY_TEXT: &str = concat!(
    include_str!("../library/values.mr"),
    include_str!("../library/machinery.mr"),
    include_str!("../library/breathing.mr"),
    include_str!("../library/drive.mr"),
    include_str!("../library/catalogue.mr"),
);

/// Parsing the library takes longer than all the rest of a load.
static LIBRARY_SCRIPT: LazyLock<Arc<Script>> = LazyLock::new(|| {
    let script = syntax::parse(LIBRARY, LIBRARY_TEXT);
    Arc::new(script.ok().expect("the library has no syntax error"))
});

pub struct SourceFile {
    pub path: String,
    text: String,
    pub script: Arc<Script>,
    /// The file behind each of `script.imports`.
    imported: Vec<usize>,
    /// The files whose public definitions this one sees, in order of search.
    visible: Vec<usize>,
}

impl SourceFile {
    fn new(path: &str, text: String, script: Arc<Script>) -> Self {
        Self {
            path: path.into(),
            text,
            script,
            imported: Vec::new(),
            visible: Vec::new(),
        }
    }
}

pub struct Program {
    pub files: Vec<SourceFile>,
    spare_bytes: usize,
}

impl Program {
    pub fn read(store: &mut dyn Files, path: &str) -> Result<Self, LoadError> {
        let library = Arc::clone(&LIBRARY_SCRIPT);
        let mut program = Self {
            files: vec![SourceFile::new(
                "engine_sim.mr",
                LIBRARY_TEXT.into(),
                library,
            )],
            spare_bytes: limits::SCRIPT_BYTES,
        };
        let text = program.read_text(store, path).map_err(|error| Diagnostic {
            message: format!("cannot read \"{path}\": {}", files::describe(&error)),
            location: None,
            calls: Vec::new(),
        })?;
        program.add(path, text)?;

        let mut file = ROOT;
        while file < program.files.len() {
            for index in 0..program.files[file].script.imports.len() {
                let Import { at, path, .. } = &program.files[file].script.imports[index];
                let imported = program.import(store, *at, files::with_slashes(path))?;
                program.files[file].imported.push(imported);
            }
            file += 1;
        }
        program.find_visible_files();
        Ok(program)
    }

    fn read_text(&mut self, store: &mut dyn Files, path: &str) -> io::Result<String> {
        let bytes = store.read(path, self.spare_bytes + 1)?;
        self.spare_bytes = self.spare_bytes.checked_sub(bytes.len()).ok_or_else(|| {
            let limit_kib = limits::SCRIPT_BYTES / 1024;
            io::Error::other(format!("the scripts pass the limit of {limit_kib} KiB"))
        })?;
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    fn add(&mut self, path: &str, text: String) -> Result<usize, LoadError> {
        let file = self.files.len();
        let script = syntax::parse(file, &text).map_err(|SyntaxError { at, message }| {
            error_at(Location::in_text(path, &text, at.offset), message)
        })?;
        self.files
            .push(SourceFile::new(path, text, Arc::new(script)));
        Ok(file)
    }

    fn import(
        &mut self,
        store: &mut dyn Files,
        at: SourcePosition,
        mut target: String,
    ) -> Result<usize, LoadError> {
        if !target.to_ascii_lowercase().ends_with(".mr") {
            target += ".mr";
        }
        let folded = target.to_ascii_lowercase();
        let mut parts = folded.rsplit('/');
        let (name, folder) = (parts.next(), parts.next());
        // A copy of the original library would call native code that is not here.
        if name == Some("engine_sim.mr") {
            return Ok(LIBRARY);
        }
        let may_be_built_in = matches!(name, Some("part_library.mr" | "engine_sim_theme.mr"))
            || folder == Some("themes");
        let problem = match files::beside(&self.files[at.file].path, &target) {
            None if may_be_built_in => return Ok(LIBRARY),
            None => "it lies outside the project".into(),
            Some(path) => {
                let path = store.find(&path).unwrap_or(path);
                if let Some(known) = (ROOT..self.files.len()).find(|&i| self.files[i].path == path)
                {
                    return Ok(known);
                }
                match self.read_text(store, &path) {
                    Err(error) if may_be_built_in && error.kind() == io::ErrorKind::NotFound => {
                        return Ok(LIBRARY);
                    }
                    Err(error) => files::describe(&error),
                    Ok(_) if self.files.len() > limits::FILES => {
                        format!("the scripts pass the limit of {} files", limits::FILES)
                    }
                    Ok(text) => return self.add(&path, text),
                }
            }
        };
        let message = format!("cannot import \"{target}\": {problem}");
        Err(error_at(self.locate(at), message))
    }

    fn find_visible_files(&mut self) {
        for file in 0..self.files.len() {
            let mut imports: Vec<_> = self.imports(file).collect();
            // `as` is a way to settle a clash, so those imports lose any clash of bare names.
            imports.sort_by_key(|(import, _)| import.prefix.is_some());
            self.files[file].visible = self.exported_by(imports.into_iter().map(|(_, to)| to));
        }
    }

    fn imports(&self, file: usize) -> impl DoubleEndedIterator<Item = (&Import, usize)> {
        let file = &self.files[file];
        (file.script.imports.iter()).zip(file.imported.iter().copied())
    }

    /// These files and what they import publicly, depth first.
    fn exported_by(&self, files: impl DoubleEndedIterator<Item = usize>) -> Vec<usize> {
        let mut waiting: Vec<usize> = files.rev().collect();
        let mut is_seen = vec![false; self.files.len()];
        let mut exported = Vec::new();
        while let Some(file) = waiting.pop() {
            if !std::mem::replace(&mut is_seen[file], true) {
                exported.push(file);
                let public = self.imports(file).filter(|(import, _)| import.is_public);
                waiting.extend(public.map(|(_, to)| to).rev());
            }
        }
        exported
    }

    /// What a type's name means in `file`, and the work that finding it took.
    pub fn find(&self, file: usize, node: &TypeName) -> (Option<&Definition>, usize) {
        let Some(prefix) = &node.prefix else {
            let work = self.files[file].visible.len();
            return (self.find_bare(file, &node.name), work);
        };
        let imports = self.imports(file);
        let named = imports.filter(|(import, _)| import.prefix.as_ref() == Some(prefix));
        let exported = self.exported_by(named.map(|(_, to)| to));
        let work = self.files.iter().map(|file| file.imported.len() + 1).sum();
        (self.find_public(&exported, &node.name), work)
    }

    pub fn find_bare(&self, file: usize, name: &str) -> Option<&Definition> {
        let file = &self.files[file];
        (file.script.definition(name)).or_else(|| self.find_public(&file.visible, name))
    }

    pub fn find_public(&self, files: &[usize], name: &str) -> Option<&Definition> {
        let definitions = (files.iter()).filter_map(|&i| self.files[i].script.definition(name));
        { definitions }.find(|definition| definition.is_public)
    }

    pub fn locate(&self, at: SourcePosition) -> Location {
        let file = &self.files[at.file];
        Location::in_text(&file.path, &file.text, at.offset)
    }
}

fn error_at(location: Location, message: String) -> LoadError {
    LoadError::from(Diagnostic {
        message,
        location: Some(location),
        calls: Vec::new(),
    })
}
