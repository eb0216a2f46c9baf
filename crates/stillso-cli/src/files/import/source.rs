//! Which files does this path stand for?
//!
//! Folders and archives are read alike: one bad file in them is reported and the rest go on. Nothing is ever
//! unpacked under a name that an archive gives, and no entry may grow past the size that it declares.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use stillso::{Error, ErrorCode, Result};
use zip::ZipArchive;

use super::stream::{self, Shape};
use super::{
    ARCHIVE_BYTES, ARCHIVE_DEPTH, ARCHIVE_ENTRIES, Format, Options, Record, format, manifest, rules,
};
use crate::files::document::is_document;
use crate::files::office::{self, Kind, Package};
use crate::files::rules_file::is_rules_file;
use crate::files::{about, pdf, too_large, unreadable, walk};

const EXTENSIONS: &[&str] = &["json", "jsonl", "ndjson", "csv", "tsv", "xlsx", "zip"];
/// How a zip archive starts, with entries and without.
const ZIP_STARTS: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];
const BLANK: &str = "the file is empty";
const UNPACK: &str = "Unpack it yourself, and import the files that you need.";

/// Passes each record of a file, a folder, a zip archive or standard input (`-`) to `each`.
///
/// Returns the formats found, which are none only for an empty list. `progress` counts bytes, and has no length
/// while their total is not known. An error from `each` ends the import and is returned as it is.
pub fn read(
    path: &Path,
    options: &Options,
    each: &mut dyn FnMut(Record) -> Result<()>,
    progress: &ProgressBar,
) -> Result<Vec<Format>> {
    progress.unset_length();
    let mut import = Import {
        options,
        each,
        progress,
        formats: Vec::new(),
        recognised: false,
        stop: None,
        held: Vec::new(),
        undownloaded: None,
        unpacked: 0,
        entries: 0,
    };
    let name = if path == "-" {
        "standard input".into()
    } else {
        path.display().to_string()
    };
    let outcome = if path == "-" {
        import.stream(&name, &mut io::stdin().lock(), 0)
    } else if path.is_dir() {
        import.folder(&name, path)
    } else if let Some(parts) = manifest::parts(path) {
        import.export(&name, parts)
    } else {
        progress.set_length(size(path));
        import.file(&name, path)
    };
    if let Some(error) = import.stop {
        return Err(error);
    }
    outcome?;
    if import.recognised {
        import.release()?;
        return Ok(import.formats);
    }
    if let Some(error) = import.undownloaded {
        return Err(error);
    }
    let damage = import.held.into_iter().find_map(|record| match record {
        Record::Skipped {
            place,
            cause,
            damaged,
            ..
        } if damaged || (cause == BLANK && place == name) => Some(format!("{place}: {cause}")),
        _ => None,
    });
    let is_workbook = walk::extension(&name).starts_with("xls");
    Err(match damage {
        Some(message) => Error::invalid(message, "Mend the file, or export it again."),
        None if options.format.is_none() && is_document(&name) && !is_workbook => a_document(&name),
        None => about(name, format::unknown(options.format)),
    })
}

struct Import<'a> {
    options: &'a Options,
    each: &'a mut dyn FnMut(Record) -> Result<()>,
    progress: &'a ProgressBar,
    formats: Vec<Format>,
    recognised: bool,
    /// What ends the whole import, and not just one file of it.
    stop: Option<Error>,
    /// Skipped files, which are reported once some file has been recognised.
    held: Vec<Record>,
    /// What to say if all that was found is a manifest.
    undownloaded: Option<Error>,
    unpacked: u64,
    entries: usize,
}

impl Import<'_> {
    fn halt(&mut self, error: Error) -> Error {
        self.stop.get_or_insert(error).clone()
    }

    fn release(&mut self) -> Result<()> {
        std::mem::take(&mut self.held)
            .into_iter()
            .try_for_each(&mut *self.each)
    }

    fn skip(&mut self, place: &str, cause: &str, damaged: bool, count: usize) {
        if count > 0 {
            self.held.push(Record::Skipped {
                place: place.into(),
                cause: cause.into(),
                damaged,
                count,
            });
        }
    }

    /// Lets the other files go on after one has failed.
    fn survive(&mut self, name: &str, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if self.stop.is_none() => {
                let cause = error
                    .message
                    .strip_prefix(name)
                    .unwrap_or(&error.message)
                    .trim_start_matches([':', ',', ' ']);
                self.skip(name, &format!("{cause}. {}", error.hint), true, 1);
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Keeps the entries that are worth reading, in the order of their names.
    fn choose<T>(&mut self, place: &str, mut entries: Vec<(String, T)>) -> Vec<(String, T)> {
        let all = entries.len();
        // The other files of a chat export are settings and uploads, and an uploaded table is not the user's facts.
        let exports: HashSet<_> = entries
            .iter()
            .filter_map(|(name, _)| export_folder(name))
            .map(str::to_owned)
            .collect();
        let beside_export = |name: &str| {
            let mut folders = name
                .match_indices('/')
                .map(|(at, _)| &name[..at])
                .chain([""]);
            folders.any(|folder| exports.contains(folder)) && export_folder(name).is_none()
        };
        let chats = matches!(
            self.options.format,
            None | Some(Format::Chatgpt | Format::Claude)
        );
        entries.retain(|(name, _)| {
            EXTENSIONS.contains(&walk::extension(name).as_str()) && !(chats && beside_export(name))
        });
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        self.skip(
            place,
            "other files, such as attachments and settings",
            false,
            all - entries.len(),
        );
        entries
    }

    fn folder(&mut self, name: &str, folder: &Path) -> Result<()> {
        let mut files = Vec::new();
        for (below, file) in
            walk::files(folder, false).map_err(|cause| Error::io(folder, &cause))?
        {
            match file {
                Ok(path) => files.push((below, path)),
                Err(cause) => self.skip(
                    &folder.join(below).display().to_string(),
                    &cause.to_string(),
                    true,
                    1,
                ),
            }
        }
        // A manifest's parts are found with the other files, so it only tells which are missing.
        let mut manifests = Vec::new();
        files.retain(|(below, path)| {
            let parts = below
                .contains("manifest")
                .then(|| manifest::parts(path))
                .flatten();
            parts
                .map(|parts| manifests.push((path.display().to_string(), parts)))
                .is_none()
        });
        for (name, parts) in manifests {
            self.report_missing(&name, &parts);
        }
        let (rules, files): (Vec<_>, Vec<_>) = files
            .into_iter()
            .partition(|(below, _)| !below.contains('/') && is_rules_file(below.as_ref()));
        let files = [rules, self.choose(name, files)].concat();
        self.progress
            .set_length(files.iter().map(|(_, path)| size(path)).sum());
        for (_, path) in files {
            let name = path.display().to_string();
            let outcome = self.file(&name, &path);
            self.survive(&name, outcome)?;
        }
        Ok(())
    }

    /// Reads the parts of a Claude export that lie beside its manifest.
    fn export(&mut self, name: &str, parts: Vec<(String, Option<PathBuf>)>) -> Result<()> {
        self.report_missing(name, &parts);
        for path in parts.into_iter().filter_map(|(_, path)| path) {
            let name = path.display().to_string();
            self.progress.reset();
            self.progress.set_length(size(&path));
            let outcome = if path.is_dir() {
                self.folder(&name, &path)
            } else {
                self.file(&name, &path)
            };
            self.survive(&name, outcome)?;
        }
        Ok(())
    }

    /// Reports the parts that a manifest lists and that have yet to be downloaded.
    fn report_missing(&mut self, name: &str, parts: &[(String, Option<PathBuf>)]) {
        if let Some(error) = manifest::missing(parts) {
            self.skip(name, &format!("{}. {}", error.message, error.hint), true, 1);
            self.undownloaded = Some(about(name, error));
        }
    }

    fn file(&mut self, name: &str, path: &Path) -> Result<()> {
        if self
            .options
            .format
            .map_or(is_rules_file(path), |format| format == Format::Rules)
        {
            self.recognised = true;
            self.formats
                .extend((!self.formats.contains(&Format::Rules)).then_some(Format::Rules));
            return rules::read(name, path, self.each);
        }
        let mut file = File::open(path).map_err(|cause| Error::io(path, &cause))?;
        let length = size(path);
        if length == 0 {
            // A pipe has no length, and cannot be rewound.
            if !path.is_file() {
                self.progress.unset_length();
            }
            return self.stream(name, &mut file, 0);
        }
        let total = |progress: &ProgressBar| progress.length().unwrap_or_default();
        let later_files = total(self.progress).saturating_sub(self.progress.position() + length);
        let start = signature(&mut file).and_then(|start| file.rewind().map(|()| start));
        let outcome = match start.map_err(|cause| Error::io(path, &cause))? {
            start if is_zip(&start) => self.archive(name, file, 1),
            start => refuse_document(name, &start).and_then(|()| self.text(name, &mut file)),
        };
        // What was not read of this file is done too.
        self.progress
            .set_position(total(self.progress).saturating_sub(later_files));
        outcome
    }

    /// Reads what cannot be rewound, inside `depth` archives.
    fn stream(&mut self, name: &str, source: &mut dyn Read, depth: usize) -> Result<()> {
        let failed = |cause| about(name, unreadable(cause));
        let start = signature(source).map_err(failed)?;
        let mut whole = start.as_slice().chain(source);
        if !is_zip(&start) {
            refuse_document(name, &start)?;
            return self.text(name, &mut whole);
        }
        if depth >= ARCHIVE_DEPTH {
            let message =
                format!("{name}: archives are nested beyond the limit of {ARCHIVE_DEPTH} levels");
            return Err(self.halt(too_large(message, UNPACK)));
        }
        // An archive's index is at its end. The copy has no name, and goes when it is closed.
        let mut copy = tempfile::tempfile().map_err(failed)?;
        let copied = io::copy(&mut whole.take(ARCHIVE_BYTES + 1), &mut copy).map_err(failed)?;
        self.charge(name, if depth == 0 { copied } else { 0 }, 0)?;
        self.archive(name, copy, depth + 1)
    }

    /// Counts what is about to be unpacked against the limits.
    fn charge(&mut self, name: &str, bytes: u64, entries: usize) -> Result<()> {
        self.unpacked = self.unpacked.saturating_add(bytes);
        self.entries += entries;
        let limit = match () {
            () if self.unpacked > ARCHIVE_BYTES => {
                format!("{} GiB once unpacked", ARCHIVE_BYTES >> 30)
            }
            () if self.entries > ARCHIVE_ENTRIES => format!("{ARCHIVE_ENTRIES} entries"),
            () => return Ok(()),
        };
        Err(self.halt(too_large(
            format!("{name}: the archive is over the limit of {limit}"),
            UNPACK,
        )))
    }

    fn archive(&mut self, name: &str, source: impl Read + Seek, depth: usize) -> Result<()> {
        let mut archive = ZipArchive::new(BufReader::new(source)).map_err(|_| {
            Error::invalid(
                format!("{name}: the zip archive is damaged or incomplete"),
                "Download it again.",
            )
        })?;
        self.charge(name, 0, archive.len())?;
        let mut entries = Vec::new();
        for index in 0..archive.len() {
            let entry = archive
                .by_index_data(index)
                .map_err(|cause| about(name, unreadable(cause)))?;
            let path = String::from_utf8_lossy(entry.name_raw())
                .replace('\\', "/")
                .replace(char::is_control, "?");
            if path == "[Content_Types].xml" || path == "mimetype" {
                return self.office(name, archive.into_inner());
            }
            if entry.is_file()
                && !path
                    .split('/')
                    .any(|part| part != "." && walk::is_hidden(part))
            {
                entries.push((path, (index, entry.size())));
            }
        }
        let entries = self.choose(name, entries);
        let unpacked = entries
            .iter()
            .fold(0, |sum: u64, (_, (_, size))| sum.saturating_add(*size));
        self.charge(name, unpacked, 0)?;
        self.progress.inc_length(unpacked);
        for (path, (index, size)) in entries {
            let name = format!("{name}/{path}");
            let outcome = match archive.by_index(index) {
                // One byte more, so that the reader reaches the end and compares the checksum.
                Ok(entry) => self.stream(&name, &mut entry.take(size.saturating_add(1)), depth),
                Err(cause) => Err(Error::new(ErrorCode::Io, cause.to_string(), UNPACK)),
            };
            self.survive(&name, outcome)?;
        }
        Ok(())
    }

    /// Reads each sheet of a workbook as a file of its own.
    fn office(&mut self, name: &str, source: impl Read + Seek) -> Result<()> {
        let package = Package::open(source).map_err(|error| about(name, error))?;
        let book = match package.kind() {
            Kind::Excel => package.workbook().map_err(|error| about(name, error))?,
            Kind::Word => return Err(a_document(name)),
            Kind::Other => {
                let message =
                    format!("{name}: the file is an office document of a kind that is not read");
                return Err(Error::invalid(message, "Save a sheet as .xlsx or CSV."));
            }
        };
        let notice = |text| Record::Notice {
            text: format!("{name}: {text}"),
        };
        self.held.extend(book.notices.into_iter().map(notice));
        let options = self.options;
        for sheet in &book.sheets {
            let place = format!("{name}, sheet {:?}", sheet.name);
            match self.passing(|each| stream::read_sheet(&place, sheet, options, each))? {
                Shape::Unknown => self.held.push(notice(format!(
                    "the sheet {:?} is in no known format, and is left out",
                    sheet.name
                ))),
                shape => self.note(&place, shape),
            }
        }
        Ok(())
    }

    fn text(&mut self, name: &str, source: &mut dyn Read) -> Result<()> {
        let (source, options) = (self.progress.wrap_read(source), self.options);
        let shape = self.passing(|each| stream::read(name, source, options, each))?;
        self.note(name, shape);
        Ok(())
    }

    /// Lets `read` pass its records on.
    fn passing(
        &mut self,
        read: impl FnOnce(&mut dyn FnMut(Record) -> Result<()>) -> Result<Shape>,
    ) -> Result<Shape> {
        let Self {
            each,
            stop,
            recognised,
            ..
        } = self;
        let mut pass = |record| {
            *recognised = true;
            each(record).inspect_err(|error| *stop = Some(error.clone()))
        };
        read(&mut pass)
    }

    fn note(&mut self, name: &str, shape: Shape) {
        match shape {
            Shape::Known(format) => {
                self.recognised = true;
                if !self.formats.contains(&format) {
                    self.formats.push(format);
                }
            }
            Shape::Empty => self.recognised = true,
            Shape::Blank => self.skip(name, BLANK, false, 1),
            Shape::Unknown => self.skip(name, "files in no known format", false, 1),
            Shape::Broken(place, cause) => self.skip(&place, &cause, true, 1),
        }
    }
}

fn a_document(name: &str) -> Error {
    Error::invalid(
        format!("{name}: the file is a document, not an export or a table of facts"),
        "Use `stillso ingest` for it.",
    )
}

/// Names what a file is, if its first bytes show that it is no text.
fn refuse_document(name: &str, start: &[u8]) -> Result<()> {
    match start {
        pdf::START => Err(a_document(name)),
        office::OLD_START => Err(about(name, office::old_or_locked())),
        _ => Ok(()),
    }
}

/// The folder of a chat export's `conversations.json`, or of a part such as `conversations-001.zip`.
fn export_folder(path: &str) -> Option<&str> {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let file = file.to_lowercase();
    let rest = file
        .strip_prefix("conversations")?
        .trim_start_matches(|c: char| c.is_ascii_digit() || "-_ ()".contains(c));
    [".json", ".zip"].contains(&rest).then_some(folder)
}

fn size(path: &Path) -> u64 {
    path.metadata()
        .map_or(0, |file| if file.is_file() { file.len() } else { 0 })
}

fn signature(source: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    source
        .take(ZIP_STARTS[0].len() as u64)
        .read_to_end(&mut start)
        .map(|_| start)
}

fn is_zip(start: &[u8]) -> bool {
    ZIP_STARTS.contains(&start)
}
