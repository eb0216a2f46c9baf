//! Is a SQLite file whole, and how is a backup put in its place?
//!
//! SQLite takes an empty file for a new database, and applies whatever log lies beside a file. The first would make a
//! lost store look like an empty memory, and the second would mix a backup with the store that it was copied over.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};

use super::Backend;
use super::sqlite::Sqlite;
use crate::model::{Error, ErrorCode, Result};

/// A backup's `user_version`, until it is first opened as a store. It has no log of its own till then.
pub(super) const BACKUP: i64 = 1;
/// Another process that is making the store has given it its first page by then.
const MAKING: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(20);

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn size(path: &Path) -> Option<u64> {
    fs::metadata(path)
        .ok()
        .filter(fs::Metadata::is_file)
        .map(|file| file.len())
}

/// Refuses a file that has lost its bytes. `was_made` says whether its keyring has ever had a store.
pub(crate) fn require_bytes(path: &Path, was_made: impl FnOnce() -> Result<bool>) -> Result<()> {
    if size(path) != Some(0) || !was_made()? {
        return Ok(());
    }
    let start = Instant::now();
    while size(path) == Some(0) {
        if start.elapsed() > MAKING {
            return Err(Error::new(
                ErrorCode::Damaged,
                format!("{} has been cut to no bytes", path.display()),
                "Put a backup back with `stillso restore-backup`, or delete the file to start an empty store.",
            ));
        }
        std::thread::sleep(PAUSE);
    }
    Ok(())
}

/// Refuses a backup that lies beside another database's log.
pub(super) fn require_own_log(path: &Path) -> Result<()> {
    let log = beside(path, "-wal");
    // Only SQLite may open the file: closing a descriptor of our own would drop this process's locks on it.
    let version = || {
        let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        Connection::open_with_flags(format!("file:{name}?immutable=1"), flags)?.query_row(
            "PRAGMA user_version",
            [],
            |row| row.get::<_, i64>(0),
        )
    };
    if size(&log) > Some(0) && version().is_ok_and(|version| version == BACKUP) {
        return Err(Error::new(
            ErrorCode::Damaged,
            format!(
                "{} is a backup, but {} is the log of the store that it was copied over",
                path.display(),
                log.display()
            ),
            "Put the backup back with `stillso restore-backup`.",
        ));
    }
    Ok(())
}

/// Makes the store at `path` a copy of the one at `whole`, which is in the same folder and which nothing else uses.
pub(crate) fn put_in_place(whole: &Path, path: &Path) -> Result<()> {
    // Through SQLite, a process that has the store open sees the change as one more transaction.
    match size(path)
        .filter(|&size| size > 0)
        .map(|_| Sqlite::open(Some(path)))
    {
        Some(Ok(_held)) => return Sqlite::open(Some(whole))?.copy_over(path),
        Some(Err(error)) if !matches!(error.code, ErrorCode::Damaged | ErrorCode::NotAStore) => {
            return Err(error);
        }
        _ => {}
    }
    let settled = beside(whole, "-whole");
    Sqlite::open(Some(whole))?.backup(&settled)?;
    for stray in ["-wal", "-shm"].map(|suffix| beside(path, suffix)) {
        match fs::remove_file(&stray) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                return Err(Error::io(&stray, &cause));
            }
            _ => {}
        }
    }
    fs::rename(&settled, path).map_err(|cause| Error::io(path, &cause))
}
