//! Which sessions are there, and what was said in one?
//!
//! `sessions` gives their names and counts. `messages` gives a session's turns in order, in the
//! shape in which they were appended, whatever a prompt would leave out.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::engine::Call;
use crate::ledger::Space;
use crate::model::{
    Error, Fact, FactRecord, Id, Item, MessageRecord, Result, SessionRecord, Time, Used,
    is_default, limits,
};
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
    /// Start at this position.
    pub from: Option<u64>,
    /// Also give the `facts` that each stated, and the `used` that it was appended with.
    #[serde(default)]
    pub details: bool,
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
    /// It is for staff alone. It has the position of the message that it came before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub internal: bool,
    /// With `details`, the facts that it stated or ended, as they stand now.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facts: Vec<Fact>,
    /// With `details`, what the prompt held from which it was written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub used: Vec<Used>,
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
        let view = call.view()?;
        let mut pager = Pager::new(
            self.last.or(self.limit).or(Some(limits::BATCH)),
            self.cursor,
        )?;
        let scan = Scan {
            group: Some(MessageRecord::group(&self.session)),
            newest_first: self.last.is_some(),
            ..Scan::default()
        };
        pager.fill(&view.own, scan.clone(), |item| {
            self.show(call, &view.own, item)
        })?;
        let mut page = pager.finish(call.notices.all());
        if let Some(space) = view.internal() {
            let covered = self.covered(&view.own, &page)?;
            for item in space.list::<MessageRecord>(Scan {
                newest_first: false,
                ..scan
            })? {
                page.results.extend(
                    self.show(call, space, item)?
                        .filter(|it| covered.contains(&it.position)),
                );
            }
        }
        page.results
            .sort_by_key(|message| (message.position, !message.internal));
        Ok(page)
    }

    /// The positions whose internal messages belong on a page, so that each is on one.
    fn covered(&self, space: &Space, page: &Page<Message>) -> Result<RangeInclusive<u64>> {
        let position = |cursor: Option<Id>| {
            let message = cursor.map_or(Ok(None), |id| space.get::<MessageRecord>(id.number))?;
            Ok::<_, Error>(message.map(|it| it.position))
        };
        let (given, next) = (position(self.cursor)?, position(page.cursor)?);
        let (after, last) = if self.last.is_some() {
            (next, given)
        } else {
            (given, next)
        };
        Ok(after.map_or(0, |after| after + 1)..=last.unwrap_or(u64::MAX))
    }

    fn show(
        &self,
        call: &Call,
        space: &Space,
        item: Item<MessageRecord>,
    ) -> Result<Option<Message>> {
        let internal = space.name().internal;
        let position = if internal { item.before } else { item.position };
        if !call.scope.sees(&item.project) || self.from > Some(position) {
            return Ok(None);
        }
        let stated = item
            .mentions
            .iter()
            .filter(|it| it.stated && self.details)
            .map(|it| it.fact);
        let mut facts = space.many::<FactRecord>(&stated.collect::<Vec<_>>())?;
        facts.sort_by_key(|fact| fact.number);
        let MessageRecord {
            at,
            metadata,
            mut message,
            used,
            ..
        } = item.record;
        // The store's own fields stand first, so a message's fields of those names move aside.
        for name in ["item", "position", "internal", "facts", "used"] {
            message
                .shift_remove(name)
                .map(|own| message.insert(format!("message_{name}"), own));
        }
        let facts = facts
            .iter()
            .map(|fact| space.view(fact.number, fact))
            .collect();
        let used = if self.details { used } else { Vec::new() };
        Ok(Some(Message {
            item: space.id(item.number),
            position,
            at,
            metadata,
            internal,
            facts,
            used,
            message,
        }))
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

impl Session {
    pub(in crate::ops) fn of(record: SessionRecord) -> Self {
        let SessionRecord {
            name: id,
            project,
            messages,
            created_at,
            updated_at,
            ..
        } = record;
        Self {
            id,
            project,
            messages,
            created_at,
            updated_at,
        }
    }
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
                Ok(call
                    .scope
                    .sees(&session.project)
                    .then(|| Session::of(session.record)))
            },
        )?;
        Ok(pager.finish(call.notices.all()))
    }
}
