//! Which files does a folder hold?
//!
//! `ignore` lists them in the order of their names, and follows links. Hidden entries are left out, and so is a
//! link to a folder inside or above this one: the first is listed under its own name, and the second was not asked for.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ignore::{DirEntry, WalkBuilder};

/// Each file, or entry that cannot be read, by its path below the folder with forward slashes.
pub(super) type Listing = Vec<(String, io::Result<PathBuf>)>;

/// With `as_git_does`, what a repository ignores is left out too.
pub(super) fn files(folder: &Path, as_git_does: bool) -> io::Result<Listing> {
    let root = fs::read_dir(folder).and_then(|_| folder.canonicalize())?;
    let is_detour = move |link: &Path| {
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
    let wanted = move |entry: &DirEntry| {
        !(is_hidden(&entry.file_name().to_string_lossy())
            || entry.path_is_symlink() && is_detour(entry.path()))
    };
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(as_git_does)
        .hidden(false)
        .ignore(false)
        .follow_links(true);
    let entries = walk
        .sort_by_file_name(Ord::cmp)
        .filter_entry(wanted)
        .build();
    let listed = entries.filter_map(|entry| match entry {
        Ok(entry) => entry
            .file_type()?
            .is_file()
            .then(|| (name(entry.path()), Ok(entry.into_path()))),
        // A loop of links has no I/O error, and hides no file. An editor's lock is a hidden link to nothing.
        Err(error) => {
            let name = name(place_of(&error).unwrap_or(folder));
            error
                .into_io_error()
                .filter(|_| !name.split('/').any(is_hidden))
                .map(|cause| (name, Err(cause)))
        }
    });
    Ok(listed.collect())
}

fn place_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => place_of(err),
        _ => None,
    }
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
