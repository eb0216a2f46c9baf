//! Which parts of a Claude export hold its conversations?
//!
//! The link in Claude's email gives a manifest, which holds no chats. It lists archives by category, each with a link
//! that needs the user's signed-in browser. So nothing is fetched: the parts are looked for beside the manifest.
//!
//! ```json
//! {"data_files": [{"category": "conversations", "filename": "conversations-000.zip", "export_url": "…"}]}
//! ```

use std::path::{Path, PathBuf};

use serde::Deserialize;
use stillso::Error;

use crate::files::{read_text, walk};

/// Bytes in a manifest: room for thousands of parts. A larger file is not opened to find out.
const MANIFEST_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
struct Manifest {
    data_files: Vec<Part>,
}

#[derive(Deserialize)]
struct Part {
    category: String,
    filename: String,
}

/// Each archive of conversations by its name, with its path if it is there, or that of the folder it was unpacked to.
/// `None` if this is no manifest.
pub(super) fn parts(path: &Path) -> Option<Vec<(String, Option<PathBuf>)>> {
    let file = path.metadata().ok()?;
    if walk::extension(path) != "json" || !file.is_file() || file.len() > MANIFEST_BYTES {
        return None;
    }
    let manifest: Manifest = serde_json::from_str(&read_text(path).ok()?).ok()?;
    let chats = manifest
        .data_files
        .iter()
        .filter(|part| part.category == "conversations");
    // Only the last piece of a name is used, so a manifest cannot point out of its folder.
    let names = chats.filter_map(|part| Path::new(&part.filename).file_name());
    let locate = |name: &std::ffi::OsStr| {
        let archive = path.with_file_name(name);
        let places = [archive.clone(), archive.with_extension("")];
        let found = places
            .into_iter()
            .find(|place| walk::extension(name) == "zip" && place.exists());
        (name.to_string_lossy().into(), found)
    };
    Some(names.map(locate).collect())
}

/// What to download, if any part is not there.
pub(super) fn missing(parts: &[(String, Option<PathBuf>)]) -> Option<Error> {
    let names: Vec<_> = parts
        .iter()
        .filter(|(_, path)| path.is_none())
        .map(|(name, _)| name.as_str())
        .collect();
    (!names.is_empty()).then(|| {
        Error::invalid(
            format!("this is the manifest of a Claude export, and the chats in {} are not beside it", names.join(", ")),
            "Download each from its `export_url`, in a browser that is signed in to Claude, and import again.",
        )
    })
}
