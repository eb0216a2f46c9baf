//! Which documents were named, and what does each say?
//!
//! A file that cannot be read is an error of its own, and never hides the others.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use stillso::{Error, Result, limits};

use super::{about, decode, html, pdf, too_large, unreadable, walk};

/// Bytes in a document's file. Its text must also fit [`limits::DOCUMENT`].
pub const FILE_BYTES: u64 = 256 << 20;

const TEXT: &[&str] = &["md", "markdown", "mdx", "txt", "text", "rst", "adoc"];
const HTML: &[&str] = &["html", "htm", "xhtml"];
/// These cannot be read, but whoever gives their folder should hear of it.
const OFFICE: &[&str] = &["doc", "docx", "odt", "rtf", "pptx", "epub"];
const KINDS: &str = "Give Markdown, text, HTML or PDF files.";

/// The documents at `paths`, each under its path from the current folder. One that lies elsewhere goes by its own
/// name, or by its path from the parent of the folder given.
pub fn documents(paths: &[PathBuf]) -> Vec<(String, Result<PathBuf>)> {
    let mut owners = HashMap::new();
    let mut unique = Vec::new();
    for (name, found) in paths.iter().flat_map(|path| documents_at(path)) {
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
    unique
}

fn documents_at(path: &Path) -> Vec<(String, Result<PathBuf>)> {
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
    let found: Vec<_> = listing
        .into_iter()
        .filter(|(below, file)| is_document(below) || (file.is_err() && path.join(below).is_dir()))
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

fn is_document(name: &str) -> bool {
    [TEXT, HTML, OFFICE, &["pdf"]]
        .concat()
        .contains(&walk::extension(name).as_str())
}

/// A document's text. HTML becomes Markdown, and a PDF's pages are parted by form feeds.
pub fn read_document(path: &Path) -> Result<String> {
    read(path).map_err(|error| about(path.display(), error))
}

fn read(path: &Path) -> Result<String> {
    let oversized = |what, limit: u64| {
        too_large(
            format!("{what} is over the limit of {} MiB", limit >> 20),
            "Split it.",
        )
    };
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
        return Err(oversized("the file", FILE_BYTES));
    }
    let extension = walk::extension(path);
    let text = if extension == "pdf" || bytes.starts_with(b"%PDF-") {
        pdf::text(&bytes)?
    } else if OFFICE.contains(&extension.as_str())
        || bytes.starts_with(b"PK\x03\x04")
        || bytes.starts_with(b"{\\rtf")
    {
        return Err(Error::invalid(
            "the file is an archive or a word processor's document",
            KINDS,
        ));
    } else if HTML.contains(&extension.as_str())
        || (!TEXT.contains(&extension.as_str()) && html::is_page(&bytes))
    {
        html::text(&bytes)?
    } else {
        decode(&bytes)?
    };
    if text.trim().is_empty() {
        return Err(Error::invalid(
            "the file holds no text",
            "Check that it was saved whole.",
        ));
    }
    if text.len() > limits::DOCUMENT {
        return Err(oversized("its text", limits::DOCUMENT as u64));
    }
    Ok(text)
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
        let root = folder(&[("a.md", page), ("saved", page), ("blank.txt", " \r\n")]);
        let read = |name| read_document(&root.path().join(name));
        assert_eq!(read("a.md").unwrap(), page);
        assert_eq!(read("saved").unwrap(), "# Leave\n");
        assert!(
            read("blank.txt")
                .unwrap_err()
                .message
                .ends_with("blank.txt: the file holds no text")
        );
    }
}
