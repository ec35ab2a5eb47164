//! Where scripts and recordings come from.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

/// A store of files.
///
/// A path has `/` between its parts and no `..`. It has the same root as the path given to
/// [`load`](crate::load): `res://`, `/`, `C:/` or none.
pub trait Files {
    /// A file's bytes. It may stop after `most_bytes`, since the loader takes no more.
    fn read(&mut self, path: &str, most_bytes: usize) -> io::Result<Vec<u8>>;

    /// `path` if there is such a file, or else a file's that differs from it only in letter case.
    /// Scripts are written on Windows, where that is the same file.
    fn find(&mut self, path: &str) -> Option<String>;
}

/// Finds a path in any letter case, given the names of a folder's files and folders. The folder's
/// path is empty or ends in `/`.
pub fn find_in_any_case(
    path: &str,
    mut names_in: impl FnMut(&str) -> Vec<String>,
) -> Option<String> {
    const MOST_SPELLINGS: usize = 8;
    let (root, rest) = split_root(path);
    let mut parts = rest.split('/').peekable();
    let mut spellings = vec![root.to_owned()];
    while let Some(part) = parts.next() {
        let (folded, end) = (part.to_lowercase(), parts.peek().map_or("", |_| "/"));
        let within = |folder: &String| {
            let mut names = names_in(folder);
            // A folder that cannot be listed may still be passed through.
            if names.is_empty() && !end.is_empty() {
                names.push(part.into());
            }
            names.retain(|name| name.to_lowercase() == folded);
            names.sort_by_key(|name| (name != part, name.clone()));
            Vec::from_iter(names.iter().map(|name| format!("{folder}{name}{end}")))
        };
        spellings = (spellings.iter().flat_map(within))
            .take(MOST_SPELLINGS)
            .collect();
    }
    spellings.into_iter().next()
}

/// The files in a folder on disk.
#[derive(Clone, Debug)]
pub struct DiskFiles(PathBuf);

impl DiskFiles {
    /// A script loaded by a path relative to `root` cannot name anything outside it.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self(root.into())
    }
}

impl Files for DiskFiles {
    fn read(&mut self, path: &str, most_bytes: usize) -> io::Result<Vec<u8>> {
        let path = self.0.join(path);
        // Opening a pipe would wait for ever.
        if !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let mut bytes = Vec::new();
        File::open(path)?
            .take(most_bytes as u64)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn find(&mut self, path: &str) -> Option<String> {
        if self.0.join(path).exists() {
            return Some(path.into());
        }
        find_in_any_case(path, |folder| {
            let entries = fs::read_dir(self.0.join(folder).join("."))
                .into_iter()
                .flatten();
            (entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok())).collect()
        })
    }
}

/// Files in memory, by path.
impl Files for BTreeMap<String, Vec<u8>> {
    fn read(&mut self, path: &str, _: usize) -> io::Result<Vec<u8>> {
        self.get(path)
            .cloned()
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn find(&mut self, path: &str) -> Option<String> {
        let folded = path.to_lowercase();
        let alike = self.keys().filter(|key| key.to_lowercase() == folded);
        alike.min_by_key(|key| *key != path).cloned()
    }
}

/// Splits `res://`, `C:/` or leading slashes from the rest.
fn split_root(path: &str) -> (&str, &str) {
    let first_part = path.split('/').next().unwrap_or_default();
    let scheme_length = if first_part.ends_with(':') {
        first_part.len()
    } else {
        0
    };
    let rest = path[scheme_length..].trim_start_matches('/');
    path.split_at(path.len() - rest.len())
}

/// A path as Windows writes it. In `"parts\new.mr"`, the string's `\n` was never meant as an escape.
pub(crate) fn with_slashes(path: &str) -> String {
    (path.replace('\\', "/").replace('\n', "/n")).replace('\t', "/t")
}

/// The path that `target` names from inside the file `from`, unless it leaves that file's root.
pub(crate) fn beside(from: &str, target: &str) -> Option<String> {
    let target = with_slashes(target);
    let (root, from) = split_root(from);
    let (target_root, target) = split_root(&target);
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    if !target_root.is_empty() {
        // Only a path such as `res://…` means the same on another machine.
        if target_root != root || !root.ends_with("://") {
            return None;
        }
        parts.clear();
    }
    for part in target.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            // On Windows a colon would name a drive, and a null would end the path early.
            _ if part.contains([':', '\0']) => return None,
            _ => parts.push(part),
        }
    }
    Some(format!("{root}{}", parts.join("/")))
}

/// Why a file could not be read, in the same words on every system.
pub(crate) fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        _ => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::beside;

    #[test]
    fn a_path_is_relative_to_the_file_that_names_it() {
        for (from, target, expected) in [
            ("a.mr", "b.mr", "b.mr"),
            ("res://x/a.mr", "../y/./b.mr", "res://y/b.mr"),
            ("res://x/a.mr", "res://b.mr", "res://b.mr"),
            ("/x/a.mr", "parts\\b.mr", "/x/parts/b.mr"),
            ("C:/x/a.mr", "../b.mr", "C:/b.mr"),
        ] {
            assert_eq!(beside(from, target).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_path_cannot_leave_its_root() {
        for (from, target) in [
            ("a.mr", "../b.mr"),
            ("a.mr", "C:b.mr"),
            ("res://x/a.mr", "../../b.mr"),
            ("res://a.mr", "user://b.mr"),
            ("res://a.mr", "res://../b.mr"),
            ("res://a.mr", "C:\\b.mr"),
            ("/x/a.mr", "/b.mr"),
        ] {
            assert_eq!(beside(from, target), None, "{target} from {from}");
        }
    }
}
