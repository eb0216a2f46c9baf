//! What is in this Word or Excel file?
//!
//! Both are zip archives of XML parts, and one part says which is the main one. Before any is parsed, all are
//! measured: the parsers take an entry's word for its size, and a small archive can unpack to any size at all.

mod numbering;
mod sheets;
mod word;
mod xml;

use std::io::{self, Read, Seek};

use stillso::{Error, Result};
use zip::ZipArchive;
use zip::result::ZipError;

use super::{Text, too_large};
pub(super) use sheets::{Sheet, Workbook};
use xml::Step;

/// Bytes in all the parts of a file, once unpacked: a sheet of some five million cells.
const UNPACKED_BYTES: u64 = 256 << 20;
/// Parts of a file. Each sheet and picture is one.
const PARTS: usize = 20_000;
/// How the files of Office 2003 start, and any newer one that has a password.
pub(super) const OLD_START: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Word,
    Excel,
    /// Such as slides, or a plain archive.
    Other,
}

pub(super) struct Package<R> {
    archive: ZipArchive<R>,
    /// The path of the main part.
    main: String,
}

impl<R: Read + Seek> Package<R> {
    pub fn open(source: R) -> Result<Self> {
        let mut archive = ZipArchive::new(source).map_err(damaged)?;
        measure(&mut archive)?;
        let mut package = Self {
            archive,
            main: String::new(),
        };
        xml::walk(&package.part("_rels/.rels")?, &[], |step| {
            if let Step::Open(link) = step
                && link.get("Type").ends_with("/officeDocument")
            {
                package.main = link.get("Target").trim_start_matches('/').into();
            }
        })?;
        Ok(package)
    }

    pub fn kind(&self) -> Kind {
        match self.main.split_once('/') {
            Some(("word", _)) => Kind::Word,
            Some(("xl", book)) if book.ends_with(".xml") => Kind::Excel,
            _ => Kind::Other,
        }
    }

    /// A Word document as Markdown.
    pub fn document(mut self) -> Result<Text> {
        let parts = word::Parts {
            body: self.part(&self.main.clone())?,
            notes: [
                self.part("word/footnotes.xml")?,
                self.part("word/endnotes.xml")?,
            ],
            styles: self.part("word/styles.xml")?,
            numbering: self.part("word/numbering.xml")?,
        };
        word::text(&parts).map(Text::from)
    }

    pub fn workbook(self) -> Result<Workbook> {
        let mut source = self.archive.into_inner();
        source.rewind().map_err(damaged)?;
        Workbook::read(source)
    }

    /// Empty if there is no such part.
    fn part(&mut self, path: &str) -> Result<String> {
        match self.archive.by_name(path) {
            Err(ZipError::FileNotFound) => Ok(String::new()),
            part => io::read_to_string(part.map_err(damaged)?).map_err(damaged),
        }
    }
}

fn measure(archive: &mut ZipArchive<impl Read + Seek>) -> Result<()> {
    let over = |limit| {
        too_large(
            format!("the file is over the limit of {limit}"),
            "Split it.",
        )
    };
    if archive.len() > PARTS {
        return Err(over(format!("{PARTS} parts")));
    }
    let sizes =
        (0..archive.len()).map(|index| Ok(archive.by_index_data(index).map_err(damaged)?.size()));
    let sizes: Vec<u64> = sizes.collect::<Result<_>>()?;
    if sizes.iter().copied().fold(0, u64::saturating_add) > UNPACKED_BYTES {
        return Err(over(format!("{} MiB once unpacked", UNPACKED_BYTES >> 20)));
    }
    for (index, size) in sizes.into_iter().enumerate() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(size + 1);
        if io::copy(&mut part, &mut io::sink()).map_err(damaged)? > size {
            return Err(damaged(()));
        }
    }
    Ok(())
}

/// The cause is dropped, since a parser's message may quote the file.
fn damaged<Cause>(_: Cause) -> Error {
    Error::invalid(
        "the file is damaged or incomplete",
        "Open it in Word or Excel, and save it again.",
    )
}

pub(super) fn old_or_locked() -> Error {
    Error::invalid(
        "the file is in an old format of Word or Excel, or needs a password",
        "Save a copy as .docx or .xlsx, with no password.",
    )
}
