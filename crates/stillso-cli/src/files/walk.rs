//! Which files does a folder hold?
//!
//! Hidden entries are left out, the order is fixed, and no folder is entered twice, so links cannot loop.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Each file, or entry that cannot be read, by its path below the folder with forward slashes.
pub(super) type Listing = Vec<(String, io::Result<PathBuf>)>;

pub(super) fn files(folder: &Path) -> io::Result<Listing> {
    let root = folder.canonicalize()?;
    let mut entered = HashSet::from([root.clone()]);
    let (mut found, mut waiting) = (Listing::new(), children("", folder)?);
    while let Some((name, path)) = waiting.pop() {
        let mut visit = || {
            let kind = fs::metadata(&path)?;
            if kind.is_dir() {
                // What is inside the folder is listed under its own name, and what is above it was not asked for.
                let real = path.canonicalize()?;
                let detour =
                    path.is_symlink() && (real.starts_with(&root) || root.starts_with(&real));
                if !detour && entered.insert(real) {
                    waiting.extend(children(&format!("{name}/"), &path)?);
                }
            }
            Ok(kind.is_file())
        };
        match visit() {
            Ok(true) => found.push((name, Ok(path))),
            Ok(false) => {}
            Err(error) => found.push((name, Err(error))),
        }
    }
    Ok(found)
}

/// Last first, for a stack.
fn children(prefix: &str, folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !is_hidden(&name) {
            children.push((format!("{prefix}{name}"), entry.path()));
        }
    }
    children.sort_by(|a, b| b.cmp(a));
    Ok(children)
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
