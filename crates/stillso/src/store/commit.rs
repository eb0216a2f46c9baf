//! What can be written?
//!
//! Above all a [`Commit`]: a space's new head, with its events and items, in one transaction. The head
//! moves only from where the writer saw it, so of two writers that race, one writes nothing.

use super::backend::{Cell, Statement};
use super::caches;
use super::{EventRow, ItemRow, SpaceRow, Store};
use crate::model::{Kind, Result, SpaceId, State, Time};
use crate::vault::Sealed;

/// One atomic step of a space.
pub(crate) struct Commit {
    /// The head that the writer saw, or 0 for a new space.
    pub after: i64,
    /// The space's row from now on. With no secret, the space's items are deleted.
    pub space: SpaceRow,
    pub events: Vec<EventRow>,
    pub items: Vec<ItemRow>,
}

pub(super) fn statement(sql: &'static str, cells: impl Into<Vec<Cell>>) -> Statement {
    Statement {
        sql,
        cells: cells.into(),
        guard: false,
    }
}

pub(super) fn guard(sql: &'static str, cells: impl Into<Vec<Cell>>) -> Statement {
    Statement {
        guard: true,
        ..statement(sql, cells)
    }
}

impl Store {
    /// Writes all of the commits, or none. False if any space's head has moved.
    pub fn commit(&self, mut commits: Vec<Commit>) -> Result<bool> {
        // Every writer locks heads in the same order, so none can deadlock.
        commits.sort_by_key(|commit| commit.space.head.space);
        self.backend
            .transact(commits.into_iter().flat_map(Self::statements).collect())
    }

    fn statements(commit: Commit) -> Vec<Statement> {
        let Commit {
            after,
            space: row,
            events,
            items,
        } = commit;
        let (space, erased) = (row.head.space, row.secret.is_none());
        let tenant = row.tenant;
        let mut statements = vec![move_head(row, after)];
        if erased {
            statements.push(statement(
                "DELETE FROM stillso_items WHERE space = $1",
                [space.into()],
            ));
        }
        let is_out = |item: &ItemRow| {
            [State::Erased, State::Withheld]
                .iter()
                .any(|&state| item.state == state as i64)
                && ![Kind::Summary, Kind::Reply]
                    .iter()
                    .any(|&kind| item.kind == kind as i64)
        };
        let erases = erased || items.iter().any(is_out);
        if erases {
            statements.extend(caches::emptying(tenant, space));
        }
        // Old versions go first, so that one write can hand a member from one item to another.
        for item in items.iter().filter(|item| item.version > 1 && after > 0) {
            let sql = "DELETE FROM stillso_items WHERE space = $1 AND number = $2";
            statements.push(statement(sql, [space.into(), item.number.into()]));
        }
        for ItemRow {
            number,
            version,
            seq,
            kind,
            state,
            group,
            member,
            body,
        } in items
        {
            let mut cells = [space, number, version, seq, kind, state]
                .map(Cell::Int)
                .to_vec();
            cells.extend([
                group.into(),
                member.into(),
                body.map(Sealed::into_bytes).into(),
            ]);
            statements.push(statement(
                "INSERT INTO stillso_items VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                cells,
            ));
        }
        for EventRow { seq, hash, body } in events {
            let cells = [
                space.into(),
                seq.into(),
                Some(hash).into(),
                Some(body).into(),
            ];
            statements.push(statement(
                "INSERT INTO stillso_events VALUES ($1, $2, $3, $4)",
                cells,
            ));
        }
        statements
    }

    /// Replaces items' bodies by the same content under another key. An item written meanwhile is left alone.
    /// False, with nothing written, if the space's keys are no longer those of `row`.
    pub fn reseal(&self, row: &SpaceRow, items: Vec<ItemRow>) -> Result<bool> {
        let space = row.head.space;
        let update = |item: ItemRow| {
            let sql = "UPDATE stillso_items SET body = $4 WHERE space = $1 AND number = $2 AND version = $3";
            let body = item.body.map(Sealed::into_bytes);
            statement(
                sql,
                [
                    space.into(),
                    item.number.into(),
                    item.version.into(),
                    body.into(),
                ],
            )
        };
        // Writers lock the head first, so this does too, or the two could deadlock.
        let cells = [
            space.into(),
            row.secret.clone().map(Sealed::into_bytes).into(),
        ];
        let lock = guard(
            "UPDATE stillso_spaces SET due = due WHERE id = $1 AND secret = $2",
            cells,
        );
        self.backend.transact(
            [lock]
                .into_iter()
                .chain(items.into_iter().map(update))
                .collect(),
        )
    }

    pub fn set_due(&self, space: SpaceId, due: Time) -> Result<()> {
        let update = statement(
            "UPDATE stillso_spaces SET due = $2 WHERE id = $1",
            [space.into(), due.micros().into()],
        );
        self.backend.transact(vec![update]).map(drop)
    }

    /// Gives `name` to `holder` until then, unless another still holds it.
    pub fn hold(&self, name: &str, holder: &[u8], now: Time, until: Time) -> Result<bool> {
        let sql = "INSERT INTO stillso_meta VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET value = $2, until = $3
            WHERE stillso_meta.value = $2 OR stillso_meta.until < $4";
        let cells = [
            Some(name).into(),
            Some(holder).into(),
            until.micros().into(),
            now.micros().into(),
        ];
        self.backend.transact(vec![guard(sql, cells)])
    }

    pub fn keep(&self, name: &str, value: &[u8]) -> Result<()> {
        self.backend
            .transact(vec![keeping(name, value.into())])
            .map(drop)
    }

    /// Gives `name` a new value, if it still has the old one.
    pub fn swap(&self, name: &str, old: &[u8], new: &[u8]) -> Result<()> {
        let sql = "UPDATE stillso_meta SET value = $3 WHERE name = $1 AND value = $2";
        let cells = [Some(name).into(), Some(old).into(), Some(new).into()];
        self.backend.transact(vec![statement(sql, cells)]).map(drop)
    }

    pub fn release(&self, name: &str, holder: &[u8]) -> Result<()> {
        let sql = "DELETE FROM stillso_meta WHERE name = $1 AND value = $2";
        self.backend
            .transact(vec![statement(
                sql,
                [Some(name).into(), Some(holder).into()],
            )])
            .map(drop)
    }
}

pub(super) fn keeping(name: &str, value: Vec<u8>) -> Statement {
    let sql =
        "INSERT INTO stillso_meta VALUES ($1, $2, 0) ON CONFLICT (name) DO UPDATE SET value = $2";
    statement(sql, [Some(name).into(), Some(value).into()])
}

fn move_head(row: SpaceRow, after: i64) -> Statement {
    let SpaceRow {
        head,
        signature,
        tenant,
        person,
        name,
        secret,
    } = row;
    let mut cells: Vec<Cell> = vec![
        head.space.into(),
        Some(tenant).into(),
        person.into(),
        name.into(),
    ];
    cells.extend([
        secret.map(Sealed::into_bytes).into(),
        head.seq.into(),
        Some(head.hash).into(),
    ]);
    cells.extend([
        head.items.into(),
        head.at.micros().into(),
        Some(signature).into(),
        after.into(),
    ]);
    let sql = if after == 0 {
        "INSERT INTO stillso_spaces VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING"
    } else {
        "UPDATE stillso_spaces SET tenant = $2, person = $3, name = $4, secret = $5, seq = $6, hash = $7, items = $8,
            at = $9, signature = $10 WHERE id = $1 AND seq = $11"
    };
    guard(sql, cells)
}
