//! Where are the things kept that could be made again?
//!
//! Among the named values: the snapshots of indexes, and the prompts of tool loops. An erasure empties those that it could
//! have reached, in its own transaction.

use super::Store;
use super::backend::{Cell, Statement};
use super::commit::{guard, keeping, statement};
use crate::model::{DAY, Error, Head, Kind, Result, SpaceId, Time};
use crate::vault::{Lookup, Sealed, random};

/// No tool loop waits so many seconds for its next step.
const PROMPT_LASTS: i64 = 7 * DAY;
/// One in so many prompts that are held also clears away the tenant's old ones.
const SWEEPS_EVERY: u8 = 64;

fn prompt_name(tenant: Lookup, place: Lookup) -> String {
    format!("prompt {} {}", hex::encode(tenant), hex::encode(place))
}

/// The first and the last name that a tenant's prompts can have.
fn prompt_names(tenant: Lookup) -> [Cell; 2] {
    [0, u8::MAX].map(|byte| Some(&*prompt_name(tenant, [byte; 16])).into())
}

fn snapshot_name(space: SpaceId, kind: Kind, page: Option<i64>) -> String {
    format!(
        "index {space:016x} {} {}",
        kind as i64,
        page.map(|page| format!("{page:016x}")).unwrap_or_default()
    )
}

fn dropping_snapshots(space: SpaceId, kind: Option<Kind>) -> Statement {
    let first = kind.map_or(format!("index {space:016x} "), |kind| {
        snapshot_name(space, kind, None)
    });
    let names = [Some(&*first).into(), Some(&*format!("{first}~")).into()];
    statement(
        "DELETE FROM stillso_meta WHERE name BETWEEN $1 AND $2",
        names,
    )
}

pub(super) fn emptying(tenant: Lookup, space: SpaceId) -> [Statement; 2] {
    let [first, last] = prompt_names(tenant);
    let sql = "UPDATE stillso_meta SET value = $3 WHERE name BETWEEN $1 AND $2";
    [
        statement(sql, [first, last, Some(Vec::new()).into()]),
        dropping_snapshots(space, None),
    ]
}

impl Store {
    pub fn snapshot(
        &self,
        space: SpaceId,
        kind: Kind,
        page: Option<i64>,
    ) -> Result<Option<Sealed>> {
        Ok(self
            .meta(&snapshot_name(space, kind, page))?
            .map(Sealed::from_store))
    }

    /// Fails if the space is no longer at `head`.
    pub fn keep_snapshot(
        &self,
        head: &Head,
        kind: Kind,
        parts: Vec<(Option<i64>, Sealed)>,
    ) -> Result<()> {
        let lock = guard(
            "UPDATE stillso_spaces SET due = due WHERE id = $1 AND seq = $2",
            [head.space.into(), head.seq.into()],
        );
        let keep = |(page, sealed): (_, Sealed)| {
            keeping(&snapshot_name(head.space, kind, page), sealed.into_bytes())
        };
        let is_kept = self.backend.transact(
            [lock]
                .into_iter()
                .chain(parts.into_iter().map(keep))
                .collect(),
        )?;
        is_kept.then_some(()).ok_or_else(Error::stale)
    }

    /// Those of one kind, or all of a space's.
    pub fn drop_snapshots(&self, space: SpaceId, kind: Option<Kind>) -> Result<()> {
        self.backend
            .transact(vec![dropping_snapshots(space, kind)])
            .map(drop)
    }

    pub fn held_prompt(&self, tenant: Lookup, place: Lookup) -> Result<Option<Sealed>> {
        Ok(self
            .meta(&prompt_name(tenant, place))?
            .map(Sealed::from_store))
    }

    pub fn hold_prompt(
        &self,
        tenant: Lookup,
        place: Lookup,
        sealed: Sealed,
        now: Time,
    ) -> Result<()> {
        let sql = "INSERT INTO stillso_meta VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET value = $2, until = $3";
        let until = now.plus_seconds(PROMPT_LASTS).micros();
        self.backend.transact(vec![statement(
            sql,
            [
                Some(&*prompt_name(tenant, place)).into(),
                Some(sealed.into_bytes()).into(),
                until.into(),
            ],
        )])?;
        if random::<1>()?[0].is_multiple_of(SWEEPS_EVERY) {
            let [first, last] = prompt_names(tenant);
            let sql = "DELETE FROM stillso_meta WHERE name BETWEEN $1 AND $2 AND until < $3";
            self.backend
                .transact(vec![statement(sql, [first, last, now.micros().into()])])?;
        }
        Ok(())
    }
}
