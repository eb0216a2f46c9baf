//! Which documents were named, and what does each say?
//!
//! A file that cannot be read is an error of its own, and never hides the others. What a folder holds beside its
//! documents is named too.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Cursor, Read};
use std::path::{Component, Path, PathBuf};

use encoding_rs::Encoding;
use stillso::{Error, Result, limits};

use super::office::{self, Kind, Package};
use super::text::decode_as;
use super::{Text, about, decode, html, oversized_text, pdf, too_large, unreadable, walk};

/// Bytes in a document's file. Its text must also fit [`limits::DOCUMENT`].
pub const FILE_BYTES: u64 = 256 << 20;

const TEXT: &[&str] = &["md", "markdown", "mdx", "txt", "text", "rst", "adoc"];
const HTML: &[&str] = &["html", "htm", "xhtml"];
const OFFICE: &[&str] = &["docx", "xlsx", "xlsm"];
/// These cannot be read, but whoever gives their folder should hear of it.
const UNREAD: &[&str] = &["doc", "odt", "rtf", "pptx", "epub"];
const KINDS: &str = "Give Markdown, text, HTML, PDF, Word (.docx) or Excel (.xlsx) files.";

/// What some paths stand for.
#[derive(Default)]
pub struct Listing {
    /// Each by its name.
    pub documents: Vec<(String, Result<PathBuf>)>,
    /// The names of a folder's files that are of another kind.
    pub others: Vec<String>,
}

/// The documents at `paths`, each under its path from the current folder. One that lies elsewhere goes by its own
/// name, or by its path from the parent of the folder given.
pub fn documents(paths: &[PathBuf]) -> Listing {
    let (mut owners, mut others) = (HashMap::new(), Vec::new());
    let mut unique = Vec::new();
    for (name, found) in paths
        .iter()
        .flat_map(|path| documents_at(path, &mut others))
    {
        let Ok(path) = &found else {
            unique.push((name, found));
            continue;
        };
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        match owners.get(&name) {
            None => {
                owners.insert(name.clone(), real);
                unique.push((name, found));
            }
            Some(owner) if *owner == real => {}
            // The second would silently replace the first.
            Some(_) => {
                let message = format!(
                    "{}: another file has the same document name",
                    path.display()
                );
                unique.push((
                    name,
                    Err(Error::invalid(
                        message,
                        "Give a folder that holds both, or rename one.",
                    )),
                ));
            }
        }
    }
    Listing {
        documents: unique,
        others,
    }
}

fn documents_at(path: &Path, others: &mut Vec<String>) -> Vec<(String, Result<PathBuf>)> {
    // `.` and `..` have no name of their own.
    let named = if path.file_name().is_some() {
        path.to_owned()
    } else {
        path.canonicalize().unwrap_or_default()
    };
    let name = from_here(path).unwrap_or_else(|| {
        named
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy()
            .into()
    });
    let within = |below: &str| {
        if name.is_empty() {
            below.to_owned()
        } else {
            format!("{name}/{below}")
        }
    };
    let listing = match fs::metadata(path)
        .and_then(|kind| kind.is_dir().then(|| walk::files(path, true)).transpose())
    {
        Ok(Some(listing)) => listing,
        Ok(None) => return vec![(name, Ok(path.to_owned()))],
        Err(cause) => return vec![(name, Err(Error::io(path, &cause)))],
    };
    let (found, rest): (Vec<_>, Vec<_>) = listing.into_iter().partition(|(below, file)| {
        is_document(below) || (file.is_err() && path.join(below).is_dir())
    });
    others.extend(rest.iter().map(|(below, _)| within(below)));
    let found: Vec<_> = found
        .into_iter()
        .map(|(below, file)| {
            (
                within(&below),
                file.map_err(|cause| Error::io(&path.join(below), &cause)),
            )
        })
        .collect();
    if found.is_empty() {
        return vec![(
            name,
            Err(Error::invalid(
                format!("{}: the folder holds no documents", path.display()),
                KINDS,
            )),
        )];
    }
    found
}

/// The text of a small file that a person may have saved.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::io(path, &cause))? as u64 > FILE_BYTES {
        return Err(too_large(
            format!(
                "{}: the file is over {} MiB",
                path.display(),
                FILE_BYTES >> 20
            ),
            "Give a smaller one.",
        ));
    }
    decode(&bytes).map_err(|error| about(path.display(), error))
}

fn from_here(path: &Path) -> Option<String> {
    let whole = std::path::absolute(path).ok()?;
    let parts = whole
        .strip_prefix(std::env::current_dir().ok()?)
        .ok()?
        .components()
        .map(|part| match part {
            Component::Normal(name) => Some(name.to_string_lossy()),
            _ => None,
        });
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

pub(super) fn is_document(name: &str) -> bool {
    let is_readme = Path::new(name)
        .file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case("readme"));
    is_readme
        || [TEXT, HTML, OFFICE, UNREAD, &["pdf"]]
            .concat()
            .contains(&walk::extension(name).as_str())
}

/// A document's text, which may be blank. HTML, Word and Excel become Markdown, and a PDF's pages are parted by form
/// feeds. `encoding` is that of a text which is not UTF-8.
pub fn read_document(path: &Path, encoding: Option<&'static Encoding>) -> Result<Text> {
    read(path, encoding).map_err(|error| about(path.display(), error))
}

fn read(path: &Path, encoding: Option<&'static Encoding>) -> Result<Text> {
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    let stated = file.metadata().map_err(unreadable)?.len();
    if stated > FILE_BYTES
        || file
            .take(FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(unreadable)? as u64
            > FILE_BYTES
    {
        return Err(too_large(
            format!("the file is over the limit of {} MiB", FILE_BYTES >> 20),
            "Split it.",
        ));
    }
    let extension = walk::extension(path);
    let is_among = |kinds: &[&str]| kinds.contains(&extension.as_str());
    let other_kind = || {
        Error::invalid(
            "the file is an archive, or a document of a kind that is not read",
            KINDS,
        )
    };
    let read = if extension == "pdf" || bytes.starts_with(pdf::START) {
        pdf::text(&bytes)?
    } else if bytes.starts_with(office::OLD_START) {
        return Err(office::old_or_locked());
    } else if is_among(OFFICE) || bytes.starts_with(b"PK\x03\x04") {
        let package = Package::open(Cursor::new(&bytes))?;
        match package.kind() {
            Kind::Word => package.document()?,
            Kind::Excel => package.workbook()?.text()?,
            Kind::Other => return Err(other_kind()),
        }
    } else if is_among(UNREAD) || bytes.starts_with(b"{\\rtf") {
        return Err(other_kind());
    } else if is_among(HTML) || (!is_among(TEXT) && html::is_page(&bytes)) {
        html::text(&bytes, encoding)?
    } else {
        decode_as(&bytes, encoding)?
    };
    if read.text.len() > limits::DOCUMENT {
        return Err(oversized_text());
    }
    Ok(read)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        root
    }

    fn outcome(root: &Path, paths: &[&str]) -> Vec<String> {
        let paths: Vec<_> = paths.iter().map(|path| root.join(path)).collect();
        documents(&paths)
            .documents
            .into_iter()
            .map(|(name, file)| {
                if file.is_ok() {
                    name
                } else {
                    format!("!{name}")
                }
            })
            .collect()
    }

    #[test]
    fn folders_give_their_visible_documents_once() {
        let names = [
            "book/b.MD",
            "book/a/c.html",
            "book/logo.png",
            "book/.git/d.txt",
            "other/e.md",
        ];
        let root = folder(&names.map(|name| (name, "text")));
        #[cfg(unix)]
        for (target, link) in [
            ("book", "book/a/loop"),
            ("", "book/up"),
            ("book/a", "book/0"),
        ] {
            std::os::unix::fs::symlink(root.path().join(target), root.path().join(link)).unwrap();
        }
        assert_eq!(
            outcome(root.path(), &["book", "book/a/.."]),
            ["book/a/c.html", "book/b.MD"]
        );
    }

    #[test]
    fn each_failure_is_named_and_the_rest_go_on() {
        let root = folder(&[("a/x.md", "one"), ("b/x.md", "two"), ("art/logo.png", "")]);
        assert_eq!(
            outcome(root.path(), &["gone.md", "a/x.md", "b/x.md", "art"]),
            ["!gone.md", "x.md", "!x.md", "!art"]
        );
    }

    #[test]
    fn the_kind_comes_from_the_name_or_else_the_content() {
        let page = "<!DOCTYPE html><h1>Leave</h1>";
        let root = folder(&[("a.md", page), ("saved", page)]);
        let read = |name| read_document(&root.path().join(name), None);
        assert_eq!(read("a.md").unwrap().text, page);
        assert_eq!(read("saved").unwrap().text, "# Leave\n");
    }
}
