//! How does an admin look across a tenant's users?
//!
//! Row by row, with no index: a search of ten thousand users holds one page in memory, and takes nothing from the caches
//! that serve everybody else. Each look is put on record in the tenant's log first, without what was looked for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::directory::walk_memories;
use crate::engine::Call;
use crate::ledger::{Raw, Space};
use crate::model::{
    ChunkRecord, Error, FactRecord, Id, Kind, MessageRecord, NoteRecord, Result, SessionRecord,
    SpaceName, State, Time, limits,
};
use crate::ops::page::{Page, Pager};
use crate::ops::sessions::Session;
use crate::retrieve::items::as_hit;
use crate::retrieve::{Hit, Shown};
use crate::store::{Scan, Spaces, States};
use crate::text::terms::{is_within, occurrences, term_set};

/// A call reads so many rows at most, which takes a few seconds, and then gives a cursor.
const ROWS: usize = 200_000;

/// List the sessions of all of the tenant's users. The look is logged.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DeskSessions {
    /// Only those with a message from this time on.
    pub since: Option<Time>,
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
}

/// Search the facts, messages, notes and documents of all of the tenant's users, by their words. The look is logged.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DeskSearch {
    /// Words that must all be in an item, in any form or order.
    pub query: String,
    /// Look for the query as one phrase, such as a name or an address, and in history too.
    #[serde(default)]
    pub exact: bool,
    /// Leave this user's own spaces out, to find where others speak of them.
    pub except: Option<String>,
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
}

/// A session, and whose it is.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DeskSession {
    /// What `messages` and `handover` must name.
    pub space: SpaceName,
    /// Its name and counts.
    #[serde(flatten)]
    pub session: Session,
}

/// An item, and whose it is.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DeskHit {
    /// What `erase` and `forget` must name.
    pub space: SpaceName,
    /// The whole item, or a document's passage.
    pub item: Hit,
}

impl DeskSessions {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<DeskSession>> {
        let scan = Scan {
            kind: Some(Kind::Session),
            ..Scan::default()
        };
        let is_recent = |time| self.since.is_none_or(|since| since <= time);
        look(
            call,
            (self.limit, self.cursor),
            scan,
            |space| is_recent(space.head.at),
            |space, raw| {
                let session = Session::of(raw.record::<SessionRecord>()?);
                Ok(is_recent(session.updated_at).then(|| DeskSession {
                    space: space.name().clone(),
                    session,
                }))
            },
        )
    }
}

impl DeskSearch {
    /// Finds the items that have all of these words.
    pub fn new(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<DeskHit>> {
        limits::name("`query`", &self.query)?;
        let wanted = term_set(&self.query);
        if wanted.is_empty() && !self.exact {
            return Err(Error::invalid(
                "`query` has only small words",
                "Add a telling one, or pass `exact`.",
            ));
        }
        let holds = |text: &str| match self.exact {
            true => !occurrences(text, self.query.trim()).is_empty(),
            false => is_within(&wanted, &term_set(text)),
        };
        let scan = Scan {
            states: if self.exact {
                States::Kept
            } else {
                States::Live
            },
            ..Scan::default()
        };
        let is_wanted = |space: &Space| self.except.is_none() || self.except != space.name().user;
        look(
            call,
            (self.limit, self.cursor),
            scan,
            is_wanted,
            |space, raw| {
                let text = match raw.kind {
                    Kind::Fact => raw.record::<FactRecord>()?.text(),
                    Kind::Message => raw.record::<MessageRecord>()?.text(),
                    Kind::Note => raw.record::<NoteRecord>()?.text,
                    Kind::Chunk => raw.record::<ChunkRecord>()?.text,
                    _ => return Ok(None),
                };
                if !holds(&text) {
                    return Ok(None);
                }
                let is_withheld = raw.state == State::Withheld;
                let hit = match raw.kind {
                    Kind::Chunk => Some(ChunkRecord::hit(&raw.typed()?, space, None)?),
                    _ => as_hit(&call.searcher(), space, raw)?,
                };
                Ok(hit.map(|mut item| {
                    if is_withheld {
                        item.text = "[withheld]".into();
                    }
                    DeskHit {
                        space: space.name().clone(),
                        item,
                    }
                }))
            },
        )
    }
}

/// A page of what `show` makes of the rows that `scan` picks, in each space that `is_wanted`.
fn look<T>(
    call: &Call,
    (limit, cursor): (Option<usize>, Option<Id>),
    scan: Scan,
    is_wanted: impl Fn(&Space) -> bool,
    show: impl Fn(&Space, Raw) -> Result<Option<T>>,
) -> Result<Page<T>> {
    if call.caller.is_model {
        return Err(Error::forbidden(
            "a model cannot look across users",
            "Ask an admin.",
        ));
    }
    let (mut pager, mut read, mut paused) = (Pager::new(limit, None)?, 0, None);
    call.commits.witness()?;
    walk_memories(
        call,
        Spaces {
            from: cursor.map_or(0, |cursor| cursor.space),
            ..call.directory()
        },
        |space| {
            let past = cursor
                .filter(|cursor| cursor.space == space.head.space)
                .map(|cursor| cursor.number);
            let mut has_room = true;
            if is_wanted(&space) {
                space.walk_rows(
                    Scan {
                        past,
                        ..scan.clone()
                    },
                    |row| {
                        let id = space.id(row.number);
                        has_room = show(&space, space.unseal(&row)?)?
                            .is_none_or(|result| pager.push(id, result));
                        read += 1;
                        paused = (has_room && read == ROWS).then_some(id);
                        Ok(has_room && paused.is_none())
                    },
                )?;
            }
            Ok(has_room && paused.is_none())
        },
    )?;
    if paused.is_some() {
        call.notices
            .add("The search has not reached every user yet. Go on from `cursor`.");
    }
    let page = pager.finish(call.notices.all());
    Ok(Page {
        cursor: page.cursor.or(paused),
        ..page
    })
}
