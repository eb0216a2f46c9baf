//! How are the encryption keys replaced?
//!
//! The store itself says how far a rotation has come, so running it again finishes it. An old root key goes
//! only in a separate step, once nothing in the store needs it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::{Ledger, Space};
use crate::model::{Error, ErrorCode, Result};
use crate::store::Spaces;

/// Add a root key and reseal every space under a new key, while the store is in use. It finishes a rotation
/// that was interrupted, and then adds no key.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rotate {}

/// A finished rotation. The keyring has changed, and must be copied to every server.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rotated {
    /// The number of the root key that now wraps every space.
    pub root: u32,
    /// How many spaces this call resealed.
    pub spaces: u64,
    /// It finished an earlier rotation.
    pub resumed: bool,
    /// What the caller should know, such as anything that was skipped or put off.
    pub notices: Vec<String>,
}

/// Remove all but the newest root key from the keyring. Backups from before the last rotation become unreadable.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DestroyOldKeys {
    /// Must be true.
    pub confirm: bool,
    /// Go on though other stores were made with this keyring: each has been rotated, or is given up.
    pub despite_other_stores: bool,
}

/// What was taken out of the keyring.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DestroyedKeys {
    /// How many root keys were removed.
    pub destroyed: usize,
    /// What the caller should know, such as anything that was skipped or put off.
    pub notices: Vec<String>,
}

/// The newest root, and how many spaces are not yet wholly under it. One that cannot be opened counts.
fn progress(ledger: &Ledger) -> Result<(u32, u64)> {
    let root = ledger.vault.roots()?.pop().unwrap_or(0);
    let mut behind = 0;
    ledger.walk(Spaces::default(), |row| {
        behind += u64::from(
            !Space::open(ledger, row).is_ok_and(|space| space.is_none_or(|s| s.is_rotated(root))),
        );
        Ok(true)
    })?;
    Ok((root, behind))
}

impl Rotate {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Rotated> {
        let ledger = call.ledger();
        let (newest, behind) = progress(ledger)?;
        let mut reply = Rotated {
            root: newest,
            resumed: behind > 0,
            ..Rotated::default()
        };
        if !reply.resumed {
            // Of two processes that start at once, one adds the key and the other helps.
            ledger.vault.change_roots(|roots| {
                if roots.newest() == newest {
                    roots.add()
                } else {
                    Ok(())
                }
            })?;
            reply.root += 1;
        }
        let mut damaged = Vec::new();
        ledger.walk(Spaces::default(), |row| {
            match ledger.rotate(row.head.space, reply.root, &call.caller.actor) {
                Err(error) if error.code == ErrorCode::Damaged => damaged.push(error),
                worked => reply.spaces += u64::from(worked?),
            }
            Ok(true)
        })?;
        if let Some(first) = damaged.first() {
            return Err(Error::damaged(format!(
                "all but {} of the spaces were rotated: {first}",
                damaged.len()
            )));
        }
        call.notices.add(
            "The keyring has changed. Copy it to every server, and to where you keep it safe.",
        );
        call.notices
            .add("The old root key stays in it, for older backups, until `destroy_old_keys`.");
        Ok(Rotated {
            notices: call.notices.all(),
            ..reply
        })
    }
}

impl DestroyOldKeys {
    /// Accepts that backups from before the last rotation become unreadable.
    pub fn confirmed() -> Self {
        Self {
            confirm: true,
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<DestroyedKeys> {
        let ledger = call.ledger();
        if !self.confirm {
            let message = "destroying the old root keys makes every backup from before the last rotation unreadable";
            return Err(Error::invalid(
                message,
                "Take a new backup, then pass `confirm: true`.",
            ));
        }
        let others = ledger.vault.other_stores()?;
        if others > 0 && !self.despite_other_stores {
            let message = format!(
                "other stores ({others}) were made with this keyring, and may need its old keys"
            );
            return Err(Error::conflict(
                message,
                "Rotate each one that you still use, then pass `despite_other_stores`.",
            ));
        }
        let (root, behind) = progress(ledger)?;
        let mut destroyed = 0;
        ledger.vault.change_roots(|roots| {
            if behind > 0 || roots.newest() != root {
                return Err(Error::conflict(
                    "a rotation is unfinished",
                    "Run `rotate` to finish it.",
                ));
            }
            destroyed = roots.epochs().len().saturating_sub(1);
            roots.drop_old();
            Ok(())
        })?;
        if destroyed > 0 {
            call.notices
                .add("Copies of the keyring still hold the old keys. Replace them.");
        }
        Ok(DestroyedKeys {
            destroyed,
            notices: call.notices.all(),
        })
    }
}
