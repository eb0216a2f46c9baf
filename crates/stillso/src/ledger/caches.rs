//! What does a space keep beside its items, that could be made again?
//!
//! The snapshots of its indexes, and the prompts of its tool loops. Both are sealed, and neither is in its log.

use super::Space;
use crate::model::{Kind, Result};
use crate::vault::Lookup;

impl Space<'_> {
    /// What was last kept for the index of a kind, or one of its pages, if it can still be opened.
    pub fn snapshot(&self, kind: Kind, page: Option<i64>) -> Result<Option<Vec<u8>>> {
        let sealed = self.ledger.store.snapshot(self.head.space, kind, page)?;
        Ok(sealed.and_then(|sealed| {
            self.secret
                .keys
                .open_owned(&self.snapshot_context(kind, page), sealed)
        }))
    }

    /// Fails if the head has moved.
    pub fn keep_snapshot(
        &self,
        kind: Kind,
        parts: impl IntoIterator<Item = (Option<i64>, Vec<u8>)>,
    ) -> Result<()> {
        let seal = |(page, bytes): (_, Vec<u8>)| {
            Ok((
                page,
                self.secret
                    .keys
                    .seal(&self.snapshot_context(kind, page), &bytes)?,
            ))
        };
        self.ledger.store.keep_snapshot(
            &self.head,
            kind,
            parts.into_iter().map(seal).collect::<Result<_>>()?,
        )
    }

    pub fn drop_snapshot(&self, kind: Kind) -> Result<()> {
        self.ledger
            .store
            .drop_snapshots(self.head.space, Some(kind))
    }

    fn snapshot_context(&self, kind: Kind, page: Option<i64>) -> [i64; 4] {
        [
            self.ledger.vault.store(),
            self.head.space,
            kind as i64,
            page.unwrap_or(-1),
        ]
    }

    /// The prompt that was last held under `name`. It is empty if an erasure has blanked it.
    pub fn held_prompt(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let (tenant, place) = self.prompt_place(name);
        let sealed = self.ledger.store.held_prompt(tenant, place)?;
        Ok(sealed.map(|sealed| {
            self.ledger
                .vault
                .open_cached(&place, &sealed)
                .unwrap_or_default()
        }))
    }

    /// A user's first prompt is made before they have a space, so this is sealed under the root key.
    pub fn hold_prompt(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (tenant, place) = self.prompt_place(name);
        let sealed = self.ledger.vault.seal_cached(&place, bytes)?;
        self.ledger
            .store
            .hold_prompt(tenant, place, sealed, self.now)
    }

    fn prompt_place(&self, name: &str) -> (Lookup, Lookup) {
        let (tenant, _, space) = self.lookups();
        (
            tenant,
            self.ledger
                .vault
                .lookup(&[b"prompt", &space.unwrap_or_default(), name.as_bytes()]),
        )
    }
}
