//! How is everything taken out of a store?
//!
//! A page holds whole spaces, each as it stood at one moment, so any page can be restored by itself.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::directory::after;
use crate::engine::Call;
use crate::ledger::{ExportedSpace, FORMAT};
use crate::model::{DocumentRecord, Error, Id, Kind, Result, Role, limits};
use crate::store::Spaces;
use crate::vault::random_id;

/// A page takes no further space once it is about this large.
const PAGE_BYTES: usize = 4 << 20;

/// Export a user's or the tenant's spaces in the clear, with history, vectors and logs. It needs an admin,
/// or a key that is bound to the user. With `project`, each space gives only that project's items, under a new id and log.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Export {
    /// The most spaces in a page.
    pub limit: Option<usize>,
    /// The `cursor` of the page before.
    pub cursor: Option<Id>,
}

/// One page of an export.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Exported {
    /// The stored format of its records.
    pub format: u64,
    /// Whose spaces these are. They are restored under the same name.
    pub tenant: String,
    /// Each is whole, as it stood at one moment.
    pub spaces: Vec<ExportedSpace>,
    /// Present when there is more: pass it back for the next page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<Id>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

/// Copy a live SQLite store to a new file. The copy is encrypted, and opens only with the keyring.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Backup {
    /// Where to write the copy. Nothing may be there yet.
    pub path: PathBuf,
}

/// A finished copy of the store.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BackedUp {
    /// Where it was written.
    pub path: PathBuf,
    /// The size of the file.
    pub bytes: u64,
    /// What the caller should know, such as anything that was skipped or put off.
    pub notices: Vec<String>,
}

impl Export {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Exported> {
        if call.caller.user.is_none() {
            call.caller.require(
                Role::Admin,
                "`export` with a key that is not bound to a user",
            )?;
        }
        let ledger = call.ledger();
        let limit = limits::page(self.limit, limits::USUAL_PAGE)?;
        let mut page = Exported {
            format: FORMAT,
            tenant: call.name.tenant.clone(),
            ..Exported::default()
        };
        let (mut bytes, mut last) = (0, None);
        ledger.walk(after(call.directory(), self.cursor), |row| {
            if page.spaces.len() == limit || bytes >= PAGE_BYTES {
                page.cursor = last;
                return Ok(false);
            }
            last = Some(Id {
                space: row.head.space,
                number: 0,
            });
            let whole = ledger.export(row)?;
            let space = match &call.scope.project {
                Some(_) => ledger.part_of(&whole, &call.scope.known_as)?,
                None => Some(whole),
            };
            let Some(space) = space else { return Ok(true) };
            respect_access_lists(call, &space)?;
            bytes += serde_json::to_vec(&space).map_err(Error::internal)?.len();
            page.spaces.push(space);
            Ok(true)
        })?;
        if self.cursor.is_none() && call.scope.tenant.is_none() && call.scope.user.is_none() {
            mention_other_tenants(call)?;
        }
        Ok(Exported {
            notices: call.notices.all(),
            ..page
        })
    }
}

/// An export cannot leave an item out, so it is refused where it would get round a document's access list.
fn respect_access_lists(call: &Call, space: &ExportedSpace) -> Result<()> {
    for document in space
        .items
        .iter()
        .filter(|item| item.kind == Kind::Document)
        .filter_map(|item| item.raw())
    {
        let access = document.record::<DocumentRecord>()?.access;
        if access
            .is_some_and(|access| !access.admits(call.scope.user.as_deref(), &call.caller.groups))
        {
            call.caller.require(
                Role::Admin,
                "exporting a document whose access list leaves this key out",
            )?;
        }
    }
    Ok(())
}

fn mention_other_tenants(call: &Call) -> Result<()> {
    let ours = call.directory().tenant;
    call.ledger().walk(Spaces::default(), |row| {
        let other = Some(row.tenant) != ours && row.secret.is_some();
        if other {
            call.notices.add("This is the tenant `default` alone. `spaces` lists the others: export each with `tenant`.");
        }
        Ok(!other)
    })
}

impl Backup {
    /// Copies the store to `path`, where nothing may be yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<BackedUp> {
        let path = &self.path;
        let Some(name) = path.file_name() else {
            return Err(Error::invalid("`path` names no file", "Name one."));
        };
        let log = path.with_file_name(format!("{}-wal", name.display()));
        // SQLite would apply a log that another database left there to the copy.
        if let Some(used) = [path, &log]
            .into_iter()
            .find(|path| path.symlink_metadata().is_ok())
        {
            return Err(taken(used));
        }
        // The copy gets its name only when it is whole, so that a crash leaves nothing that looks like a backup.
        let partial = path.with_added_extension(format!("{:x}.partial", random_id()?));
        let copied = call
            .ledger()
            .store
            .backend
            .backup(&partial)
            .and_then(|()| publish(&partial, path));
        drop(std::fs::remove_file(&partial));
        let notices = vec![
            "The copy opens only with this store's keyring. Keep a copy of that somewhere else."
                .into(),
        ];
        Ok(BackedUp {
            path: path.clone(),
            bytes: copied?,
            notices,
        })
    }
}

fn taken(path: &Path) -> Error {
    Error::conflict(
        format!("{} already exists", path.display()),
        "Choose a new path. A backup replaces nothing.",
    )
}

/// A link fails where a rename would replace, but not every file system has links.
fn publish(partial: &Path, path: &Path) -> Result<u64> {
    let moved = match std::fs::hard_link(partial, path) {
        Err(_) if path.symlink_metadata().is_ok() => return Err(taken(path)),
        Err(_) => std::fs::rename(partial, path),
        linked => linked,
    };
    moved
        .and_then(|()| path.metadata())
        .map(|file| file.len())
        .map_err(|cause| Error::io(path, &cause))
}
