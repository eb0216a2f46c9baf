//! Which files does a folder hold?
//!
//! `walkdir` lists them in the order of their names, and follows links. Hidden entries are left out, and so is a
//! link to a folder inside or above this one: the first is listed under its own name, and the second was not asked for.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

/// Each file, or entry that cannot be read, by its path below the folder with forward slashes.
pub(super) type Listing = Vec<(String, io::Result<PathBuf>)>;

pub(super) fn files(folder: &Path) -> io::Result<Listing> {
    let root = fs::read_dir(folder).and_then(|_| folder.canonicalize())?;
    let is_detour = |link: &Path| {
        link.canonicalize()
            .is_ok_and(|real| real.is_dir() && (real.starts_with(&root) || root.starts_with(&real)))
    };
    let name = |path: &Path| {
        let parts = path
            .strip_prefix(folder)
            .unwrap_or(path)
            .iter()
            .map(|part| part.to_string_lossy());
        parts.collect::<Vec<_>>().join("/")
    };
    let wanted = |entry: &DirEntry| {
        !(is_hidden(&entry.file_name().to_string_lossy())
            || entry.path_is_symlink() && is_detour(entry.path()))
    };
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let listed = entries
        .filter_entry(wanted)
        .filter_map(|entry| match entry {
            Ok(entry) => entry
                .file_type()
                .is_file()
                .then(|| (name(entry.path()), Ok(entry.into_path()))),
            // A loop of links has no I/O error, and hides no file. An editor's lock is a hidden link to nothing.
            Err(error) => {
                let name = name(error.path().unwrap_or(folder));
                error
                    .into_io_error()
                    .filter(|_| !name.split('/').any(is_hidden))
                    .map(|cause| (name, Err(cause)))
            }
        });
    Ok(listed.collect())
}

/// Dot files, the lock files of office programs, and the folder that macOS adds to archives.
pub(super) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}

/// In lower case, and empty if there is none.
pub(super) fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref()
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}
