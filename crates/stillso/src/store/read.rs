//! Which rows can be asked for?
//!
//! Spaces, items and events, by the few columns that are not sealed. Each question has an index. Live
//! states are numbered below 10 and kept ones below 20, so that either set is one comparison.

use super::backend::{Cell, Cells};
use super::{EventRow, ItemRow, SpaceRow, Store};
use crate::model::{Head, Kind, Number, Result, SpaceId, State, Time};
use crate::vault::{Lookup, Sealed};

/// How many numbers one statement asks for. Each is a parameter, and databases limit those.
const NUMBERS_AT_ONCE: usize = 256;
const SPACES: &str =
    "SELECT id, seq, hash, items, at, signature, tenant, person, name, secret FROM stillso_spaces";
const ITEMS: &str =
    "SELECT number, version, seq, kind, state, grp, member, body FROM stillso_items";

/// Some of the directory, in the order of ids.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spaces {
    pub tenant: Option<Lookup>,
    pub person: Option<Lookup>,
    /// These are sealed in a space's row, so the ledger applies them and the store does not.
    pub agent: Option<Lookup>,
    pub run: Option<Lookup>,
    pub shared: bool,
    pub team: Option<Lookup>,
    pub without_internal: bool,
    /// Those of this person are left out.
    pub but: Option<Lookup>,
    /// Only those with flagged or with queued items.
    pub waiting: Option<State>,
    /// Only those due for maintenance by then.
    pub due: Option<Time>,
    /// The least id.
    pub from: SpaceId,
}

impl Spaces {
    pub fn is_narrowed(&self) -> bool {
        self.agent.is_some() || self.run.is_some() || self.team.is_some() || self.shared
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum States {
    #[default]
    Live,
    /// Flagged, queued or withheld.
    Waiting(State),
    /// Live or in history.
    Kept,
    /// The rows of erased items too.
    All,
}

/// Some of a space's items, in the order of numbers.
#[derive(Clone, Default)]
pub(crate) struct Scan {
    pub kind: Option<Kind>,
    pub group: Option<String>,
    pub states: States,
    /// Start past this number.
    pub past: Option<Number>,
    pub newest_first: bool,
    pub limit: Option<usize>,
}

impl Scan {
    /// Every item that is live or in history.
    pub fn kept() -> Self {
        Self {
            states: States::Kept,
            ..Self::default()
        }
    }
}

/// A query under construction. Only numbers of our own are ever written into its text.
pub(super) struct Select {
    pub sql: String,
    cells: Vec<Cell>,
}

impl Select {
    pub(super) fn new(start: &str, first: &str, cell: impl Into<Cell>) -> Self {
        Self {
            sql: format!("{start} WHERE {first} $1"),
            cells: vec![cell.into()],
        }
    }

    pub(super) fn and(&mut self, test: &str, cell: Option<impl Into<Cell>>) -> &mut Self {
        if let Some(cell) = cell {
            self.cells.push(cell.into());
            self.sql += &format!(" AND {test} ${}", self.cells.len());
        }
        self
    }

    /// The list is padded to a power of two, so that few distinct statements are prepared.
    fn and_in(&mut self, column: &str, cells: Vec<Cell>) {
        let size = cells.len().next_power_of_two();
        let marks: Vec<_> = (1..=size)
            .map(|at| format!("${}", self.cells.len() + at))
            .collect();
        self.cells.extend(cells.into_iter().cycle().take(size));
        self.sql += &format!(" AND {column} IN ({})", marks.join(", "));
    }

    pub(super) fn order(&mut self, by: &str, limit: usize) {
        self.cells
            .push(Cell::Int(limit.try_into().unwrap_or(i64::MAX)));
        self.sql += &format!(" ORDER BY {by} LIMIT ${}", self.cells.len());
    }
}

impl Store {
    pub(super) fn all<T>(
        &self,
        select: &Select,
        decode: impl Fn(Cells) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.backend
            .query(&select.sql, &select.cells, &mut |cells| {
                decode(cells).map(|row| rows.push(row))
            })?;
        Ok(rows)
    }

    pub fn meta(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let select = Select::new("SELECT value FROM stillso_meta", "name =", Some(name));
        Ok(self
            .all(&select, |mut cells| Ok(cells.bytes()))?
            .pop()
            .flatten())
    }

    pub fn spaces_named(&self, names: &[Lookup]) -> Result<Vec<SpaceRow>> {
        let mut select = Select::new(SPACES, "seq >", 0);
        select.and_in(
            "name",
            names.iter().map(|&name| Some(name).into()).collect(),
        );
        self.all(&select, space)
    }

    pub fn space(&self, id: SpaceId) -> Result<Option<SpaceRow>> {
        Ok(self.all(&Select::new(SPACES, "id =", id), space)?.pop())
    }

    pub fn spaces(&self, which: Spaces, limit: usize) -> Result<Vec<SpaceRow>> {
        let mut select = Select::new(SPACES, "id >=", which.from);
        select
            .and("tenant =", which.tenant.map(Some))
            .and("person =", which.person.map(Some));
        select.and("secret IS NOT NULL AND due <=", which.due.map(Time::micros));
        if let Some(state) = which.waiting {
            select.sql += &format!(
                " AND id IN (SELECT space FROM stillso_items WHERE state = {})",
                state as i64
            );
        }
        select.order("id", limit);
        self.all(&select, space)
    }

    /// `group` is the lookup hash of `scan.group`.
    pub fn scan(
        &self,
        space: SpaceId,
        scan: &Scan,
        group: Option<Lookup>,
        each: &mut dyn FnMut(ItemRow) -> Result<()>,
    ) -> Result<()> {
        let mut select = Select::new(ITEMS, "space =", space);
        // Written as a sum where a better index exists, so that the planner leaves the index of live rows alone.
        let narrower = group.is_some() || matches!(scan.states, States::Waiting(_));
        select.and(
            if narrower { "kind + 0 =" } else { "kind =" },
            scan.kind.map(|kind| kind as i64),
        );
        select.and("grp =", group.map(Some)).and(
            if scan.newest_first {
                "number <"
            } else {
                "number >"
            },
            scan.past,
        );
        match scan.states {
            States::Live => select.sql += " AND state < 10",
            States::Waiting(state) => select.sql += &format!(" AND state = {}", state as i64),
            States::Kept => select.sql += " AND state < 20",
            States::All => {}
        }
        select.order(
            if scan.newest_first {
                "number DESC"
            } else {
                "number"
            },
            scan.limit.unwrap_or(usize::MAX),
        );
        self.backend
            .query(&select.sql, &select.cells, &mut |cells| each(item(cells)?))
    }

    /// The items of a kind that were written after the event `seq`, erased ones too, in no order.
    pub fn changed(&self, space: SpaceId, kind: Kind, seq: i64) -> Result<Vec<ItemRow>> {
        self.all(
            Select::new(ITEMS, "space =", space)
                .and("seq >", Some(seq))
                .and("kind + 0 =", Some(kind as i64)),
            item,
        )
    }

    pub fn numbered(&self, space: SpaceId, numbers: &[Number]) -> Result<Vec<ItemRow>> {
        let mut rows = Vec::new();
        for numbers in numbers.chunks(NUMBERS_AT_ONCE) {
            let mut select = Select::new(ITEMS, "space =", space);
            select.and_in(
                "number",
                numbers.iter().map(|&number| number.into()).collect(),
            );
            rows.extend(self.all(&select, item)?);
        }
        Ok(rows)
    }

    pub fn member(&self, space: SpaceId, group: Lookup, member: Lookup) -> Result<Option<ItemRow>> {
        let mut select = Select::new(ITEMS, "space =", space);
        Ok(self
            .all(
                select
                    .and("grp =", Some(Some(group)))
                    .and("member =", Some(Some(member))),
                item,
            )?
            .pop())
    }

    /// Up to `limit` events past `seq`, going forwards or backwards.
    pub fn events(
        &self,
        space: SpaceId,
        seq: i64,
        newest_first: bool,
        limit: usize,
    ) -> Result<Vec<EventRow>> {
        let mut select = Select::new(
            "SELECT seq, hash, body FROM stillso_events",
            "space =",
            space,
        );
        let (test, order) = if newest_first {
            ("seq <", "seq DESC")
        } else {
            ("seq >", "seq")
        };
        select.and(test, Some(seq)).order(order, limit);
        self.all(&select, |mut cells| {
            let (seq, hash) = (cells.int()?, cells.array().unwrap_or_default());
            Ok(EventRow {
                seq,
                hash,
                body: cells.bytes().unwrap_or_default(),
            })
        })
    }

    /// How many items of each kind and state these spaces hold.
    pub fn counts(&self, space: Option<SpaceId>, which: Spaces) -> Result<Vec<(Kind, State, u64)>> {
        let start =
            "SELECT kind, state, count(*) FROM stillso_spaces JOIN stillso_items ON space = id";
        let mut select = Select::new(start, "state <", State::Erased as i64);
        select
            .and("id =", space)
            .and("tenant =", which.tenant.map(Some))
            .and("person =", which.person.map(Some));
        select.sql += " GROUP BY kind, state";
        let rows = self.all(&select, |mut cells| {
            Ok((cells.int()?, cells.int()?, cells.int()?))
        })?;
        let known = |(kind, state, count)| {
            Some((
                Kind::from_number(kind)?,
                State::from_number(state)?,
                count as u64,
            ))
        };
        Ok(rows.into_iter().filter_map(known).collect())
    }

    /// The spaces that have events or items, and no row in the directory.
    pub fn orphans(&self) -> Result<Vec<SpaceId>> {
        let used =
            "SELECT space FROM stillso_events WHERE seq = 1 UNION SELECT space FROM stillso_items";
        let unlisted = "NOT EXISTS (SELECT 1 FROM stillso_spaces WHERE id = space AND id >= 0)";
        let sql = format!("SELECT space FROM ({used}) AS used WHERE {unlisted} ORDER BY space");
        self.all(
            &Select {
                sql,
                cells: Vec::new(),
            },
            |mut cells| cells.int(),
        )
    }

    /// How many items of the whole store are flagged or queued.
    pub fn count_waiting(&self, state: State) -> Result<u64> {
        let sql = format!(
            "SELECT count(*) FROM stillso_items WHERE state = {}",
            state as i64
        );
        self.number(sql)
    }

    /// The room that the tables take.
    pub fn bytes(&self) -> Result<u64> {
        self.number(match self.backend.is_postgres() {
            true => "SELECT pg_total_relation_size('stillso_items') + pg_total_relation_size('stillso_events')
                + pg_total_relation_size('stillso_spaces') + pg_total_relation_size('stillso_meta')".into(),
            false => "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size".into(),
        })
    }

    fn number(&self, sql: String) -> Result<u64> {
        let numbers = self.all(
            &Select {
                sql,
                cells: Vec::new(),
            },
            |mut cells| cells.int(),
        )?;
        Ok(numbers.first().map_or(0, |&number| number as u64))
    }

    /// How many messages wait to be read. The sum keeps the planner on the index of waiting items.
    pub fn count_queued(&self, space: SpaceId) -> Result<u64> {
        let mut select = Select::new("SELECT count(*) FROM stillso_items", "space =", space);
        select.sql += &format!(
            " AND state = {} AND kind + 0 = {}",
            State::Queued as i64,
            Kind::Message as i64
        );
        Ok(self
            .all(&select, |mut cells| cells.int())?
            .pop()
            .unwrap_or(0) as u64)
    }
}

// SQLite lets a column hold any type. Past a row's key, the wrong type reads as a value that fails the row's
// signature or seal, so that one such row does not hide the others from `verify`.

fn space(mut cells: Cells) -> Result<SpaceRow> {
    let space = cells.int()?;
    let seq = cells.int_or_negative();
    let hash = cells.array().unwrap_or_default();
    Ok(SpaceRow {
        head: Head {
            space,
            seq,
            hash,
            items: cells.int_or_negative(),
            at: Time::from_micros(cells.int_or_negative()),
        },
        signature: cells.bytes().unwrap_or_default(),
        tenant: cells.array().unwrap_or_default(),
        person: cells.array(),
        name: cells.array(),
        secret: cells.bytes().map(Sealed::from_store),
    })
}

fn item(mut cells: Cells) -> Result<ItemRow> {
    Ok(ItemRow {
        number: cells.int()?,
        version: cells.int_or_negative(),
        seq: cells.int_or_negative(),
        kind: cells.int_or_negative(),
        state: cells.int_or_negative(),
        group: cells.array(),
        member: cells.array(),
        body: cells.bytes().map(Sealed::from_store),
    })
}
