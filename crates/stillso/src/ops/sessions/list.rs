//! Which sessions are there, and what was said in one?
//!
//! `sessions` gives their names and counts. `messages` gives a session's turns in order, in the
//! shape in which they were appended, whatever a prompt would leave out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::engine::Call;
use crate::model::{Id, Item, MessageRecord, Result, SessionRecord, Time, limits};
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::store::Scan;

/// List a session's messages as they were stored, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Messages {
    /// The conversation's name.
    pub session: String,
    /// Only the latest so many. The cursor then leads to those before them.
    pub last: Option<usize>,
    /// The most results. By default, 10,000.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
}

/// A message's own fields, with these beside them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Message {
    /// Its id in the store. A field `id` of its own stays as it was given.
    pub item: Id,
    /// Its place in the session, from 0.
    pub position: u64,
    /// When it was said.
    pub at: Time,
    /// The JSON that the caller kept with it.
    pub metadata: Map<String, Value>,
    /// Its `role`, `content` and other fields, as they were given.
    #[serde(flatten)]
    pub message: Map<String, Value>,
}

impl Messages {
    /// The messages of `session`, from its first.
    pub fn new(session: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<Message>> {
        limits::name("`session`", &self.session)?;
        if self.last == Some(0) {
            return Ok(Pager::new(None, None)?.finish(Vec::new()));
        }
        let space = call.space()?;
        let mut pager = Pager::new(
            self.last.or(self.limit).or(Some(limits::BATCH)),
            self.cursor,
        )?;
        let scan = Scan {
            group: Some(MessageRecord::group(&self.session)),
            newest_first: self.last.is_some(),
            ..Scan::default()
        };
        pager.fill(&space, scan, |item: Item<MessageRecord>| {
            let MessageRecord {
                position,
                at,
                metadata,
                mut message,
                project,
                ..
            } = item.record;
            // The store's own fields stand first, so a message's fields of those names move aside.
            for name in ["item", "position"] {
                message
                    .shift_remove(name)
                    .map(|own| message.insert(format!("message_{name}"), own));
            }
            Ok(call.scope.sees(&project).then(|| Message {
                item: space.id(item.number),
                position,
                at,
                metadata,
                message,
            }))
        })?;
        let mut page = pager.finish(call.notices.all());
        page.results.sort_by_key(|message| message.position);
        Ok(page)
    }
}

/// List the sessions, newest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sessions {
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
}

/// A conversation, without its messages.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Session {
    /// The name that it was given.
    pub id: String,
    /// The project that it is labelled with. With none, every project sees it.
    pub project: Option<String>,
    /// How many it holds.
    pub messages: u64,
    /// When it was opened, or its earliest message was said.
    pub created_at: Time,
    /// When its latest message was said, or its state was set.
    pub updated_at: Time,
}

impl Sessions {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<Session>> {
        let mut pager = Pager::new(self.limit, self.cursor)?;
        pager.fill(
            &call.space()?,
            Scan {
                newest_first: true,
                ..Scan::default()
            },
            |session: Item<SessionRecord>| {
                let SessionRecord {
                    name: id,
                    project,
                    messages,
                    created_at,
                    updated_at,
                    ..
                } = session.record;
                Ok(call.scope.sees(&project).then_some(Session {
                    id,
                    project,
                    messages,
                    created_at,
                    updated_at,
                }))
            },
        )?;
        Ok(pager.finish(call.notices.all()))
    }
}
