//! How does a space get a new key?
//!
//! In three steps, after any of which the space is whole and the work can go on: add the key under the
//! newest root, reseal the rows, and drop the old key.

use super::{Draft, Ledger, Space};
use crate::model::{Error, Result, SpaceId};
use crate::store::Scan;
use crate::vault::Keys;

/// How many resealed rows are written at once, which bounds memory and the length of a transaction.
const BATCH: usize = 500;

impl Space<'_> {
    /// Whether it has one key, wrapped under the root of that epoch.
    pub fn is_rotated(&self, root: u32) -> bool {
        self.root() == Some(root) && self.secret.keys.epochs().len() == 1
    }

    fn root(&self) -> Option<u32> {
        self.row.as_ref()?.secret.as_ref()?.epoch()
    }

    fn change_keys(
        &self,
        actor: &str,
        change: impl FnOnce(&mut Keys) -> Result<()>,
    ) -> Result<bool> {
        let mut secret = self.secret.clone();
        change(&mut secret.keys)?;
        Draft::new(self).commit_with("rotate", actor, |row| {
            row.secret = Some(self.ledger.vault.wrap(self.head.space, &secret)?);
            Ok(())
        })
    }

    fn reseal(&self) -> Result<()> {
        let mut batch = Vec::new();
        // Another rotation may have overtaken this one, and dropped the key that these rows are sealed under.
        let write = |batch| match &self.row {
            Some(row) if self.ledger.store.reseal(row, batch)? => Ok(()),
            _ => Err(Error::stale()),
        };
        self.walk_rows(Scan::kept(), |row| {
            if row
                .body
                .as_ref()
                .is_some_and(|body| body.epoch() != Some(self.secret.keys.newest()))
            {
                batch.push(self.seal(&self.unseal(&row)?, &Default::default(), row.seq)?);
            }
            if batch.len() == BATCH {
                write(std::mem::take(&mut batch))?;
            }
            Ok(true)
        })?;
        write(batch)
    }
}

impl Ledger {
    /// Brings a space under `root`, with a new key. False if it was there already.
    pub fn rotate(&self, id: SpaceId, root: u32, actor: &str) -> Result<bool> {
        let (mut worked, mut resealed) = (false, None);
        while let Some(space) = self.space_by_id(id)? {
            let newest = Some(space.secret.keys.newest());
            let step = if space.root() < Some(root) {
                space.change_keys(actor, Keys::add).map(drop)
            } else if space.secret.keys.epochs().len() == 1 {
                break;
            } else if resealed != newest {
                space
                    .reseal()
                    .and_then(|()| self.store.drop_snapshots(id, None))
                    .map(|()| resealed = newest)
            } else {
                let drop_old = |keys: &mut Keys| {
                    keys.drop_old();
                    Ok(())
                };
                space.change_keys(actor, drop_old).map(drop)
            };
            // A step may fail because another process changed the keys, and then the next look decides.
            if step.is_err()
                && self.store.space(id)?.map(|row| row.secret) == space.row.map(|row| row.secret)
            {
                let misdated = || {
                    Error::damaged(format!(
                        "space {id:016x} has a row under a key that it never had"
                    ))
                };
                step.map_err(|error| if error.is_stale() { misdated() } else { error })?;
            }
            worked = true;
        }
        Ok(worked)
    }
}
