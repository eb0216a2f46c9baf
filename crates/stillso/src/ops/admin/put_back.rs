//! How does a backup become the store again?
//!
//! A copy of it is opened and verified first, so a backup that is damaged or another keyring's replaces nothing.

use std::fs;
use std::path::Path;

use crate::engine::{Engine, Options};
use crate::model::{Caller, Error, ErrorCode, Result, Scope};
use crate::ops::{Operation, Verified, Verify};
use crate::store::{Location, file};
use crate::vault::random_id;

impl Engine {
    /// Replaces the SQLite store that `options` name by a backup of it. The store may be in use, damaged or gone.
    pub fn restore_backup(options: &Options, backup: &Path) -> Result<Verified> {
        let Location::File(store) = &options.store else {
            return Err(Error::invalid(
                "only a SQLite store is restored from a file",
                "Use pg_restore, or `stillso restore`.",
            ));
        };
        let folder = store.with_added_extension(format!("{:x}.restoring", random_id()?));
        fs::create_dir_all(&folder).map_err(|cause| Error::io(&folder, &cause))?;
        let copy = folder.join("store.db");
        let restored = verified_copy(options, backup, &copy)
            .and_then(|found| file::put_in_place(&copy, store).map(|()| found));
        drop(fs::remove_dir_all(folder));
        restored
    }
}

fn verified_copy(options: &Options, backup: &Path, copy: &Path) -> Result<Verified> {
    let refused = |code, what: &str| {
        Error::new(
            code,
            format!("{} {what}", backup.display()),
            "Use another backup. The store is as it was.",
        )
    };
    if fs::copy(backup, copy).map_err(|cause| Error::io(backup, &cause))? == 0 {
        return Err(refused(ErrorCode::NotAStore, "is empty"));
    }
    let engine = Engine::open_for(
        &options.store,
        Options {
            store: Location::File(copy.into()),
            ..options.clone()
        },
    )?;
    let found = Verify::default().execute(&engine, &Caller::owner("owner"), &Scope::default())?;
    if found.ok {
        Ok(found)
    } else {
        Err(refused(ErrorCode::Damaged, "does not verify"))
    }
}
