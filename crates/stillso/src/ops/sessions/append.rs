//! How do a conversation's turns go in?
//!
//! Whole, searchable, and in one commit with the facts that the user's turns state.

mod changes;
mod internal;

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::changes::HistoryMode;
use crate::engine::Call;
use crate::ledger::{Draft, View};
use crate::model::{
    ArtifactRecord, Change, Error, Id, Item, Job, Kind, MarkerRecord, MessageRecord, Origin,
    Record, Result, SessionRecord, Time, Used, as_text, is_default, limits,
};
use crate::ops::given::{origin, said_at};
use crate::search::Searchable;
use crate::shapes::{self, SHAPES};
use crate::write::Extraction;
use crate::write::index_whole;
use crate::write::once::seen;
use crate::write::reread::before_writing;
use crate::write::sessions::open_session;

/// A message is known by a key from each source that may bring it, and those are few.
const MOST_KEYS: usize = 8;

/// Add messages to a session. They become searchable, and facts are drawn from the user's turns.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Append {
    /// The conversation's name. A new name starts one.
    pub session: String,
    /// In the shape of OpenAI's chat or Responses, Anthropic's Messages or the Vercel AI SDK, each with an optional `at`, `metadata`, and a `key`, or a list of keys, under which it is taken only once.
    /// A reply may have the `used` that `context` gave. A message with `internal` is for staff alone.
    pub messages: Vec<Map<String, Value>>,
    /// With false, no facts are drawn.
    pub extract: Option<bool>,
    /// With false, reply once the messages are stored, and draw their facts later.
    pub wait: Option<bool>,
    /// `agent` or `imported`.
    pub origin: Option<Origin>,
    /// The import that they belong to.
    pub batch: Option<String>,
    /// A JSON merge patch for the session's state, committed with the messages.
    pub state: Option<Map<String, Value>>,
    /// Refuse unless this is the state's current version.
    pub expected_version: Option<u64>,
    /// From now on, prompts hold the `full` history (the default), or none if it is `stateless`.
    pub history: Option<HistoryMode>,
    /// From now on, prompts hold at most this many of the last messages.
    pub window: Option<usize>,
    /// A longer tool result moves to an artifact, and leaves a preview. By default, 16,384.
    pub max_tool_bytes: Option<usize>,
    /// These messages replace the session's from this position on. The facts that only those stated go, and what
    /// they displaced comes back.
    pub rewind_to: Option<u64>,
    /// When these are the internal messages of another request: how many of its other messages came before each.
    #[serde(skip)]
    pub(crate) after_others: Vec<u64>,
}

/// What was stored of some messages, and what they changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Appended {
    /// The stored messages.
    pub ids: Vec<Id>,
    /// One for each claim in the user's turns.
    pub changes: Vec<Change>,
    /// How many messages wait to be read.
    #[serde(skip_serializing_if = "is_default")]
    pub queued: usize,
    /// How many messages had a key that was seen before.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: usize,
    /// What read the turns, if they were read in this call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extraction: Option<Extraction>,
    /// The state's new version, if `state` was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state_version: Option<u64>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

/// A message that has been checked, with what its caller said of it.
struct Incoming {
    record: MessageRecord,
    at: Option<Time>,
    keys: Vec<String>,
    /// The whole text of each oversized tool result in it.
    artifacts: Vec<ArtifactRecord>,
}

impl Append {
    /// Adds `messages` to `session`, and waits for their facts. [`Context`](crate::ops::Context)
    /// then builds the next prompt.
    ///
    /// ```
    /// use stillso::ops::{Append, Context};
    /// # use stillso::{Caller, Engine, Location, Options, Scope};
    /// # let models = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/doctest_models.rs"));
    /// # let engine = Engine::open(Options::new(Location::Memory, models))?;
    /// # let (caller, scope) = (Caller::owner("my app"), Scope::user("ana"));
    ///
    /// let turn = Append::message("user", "I live in Berlin.");
    /// engine.run(&caller, &scope, &Append::new("monday", [turn]))?;
    ///
    /// let mut context = Context::within(1000);
    /// context.session = Some("monday".into());
    /// let prompt = engine.run(&caller, &scope, &context)?;
    /// assert!(prompt.tokens <= 1000);
    /// assert_eq!(prompt.messages.last().unwrap()["content"], "I live in Berlin.");
    /// # Ok::<(), stillso::Error>(())
    /// ```
    pub fn new(
        session: impl Into<String>,
        messages: impl IntoIterator<Item = Map<String, Value>>,
    ) -> Self {
        Self {
            session: session.into(),
            messages: messages.into_iter().collect(),
            ..Self::default()
        }
    }

    /// A message of plain text, in the shape that [`Self::new`] takes.
    pub fn message(role: impl Into<String>, content: impl Into<String>) -> Map<String, Value> {
        Map::from_iter([
            ("role".into(), Value::String(role.into())),
            ("content".into(), Value::String(content.into())),
        ])
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Appended> {
        limits::name("`session`", &self.session)?;
        limits::optional_name("`batch`", &self.batch)?;
        limits::within("`messages`", self.messages.len(), limits::BATCH)?;
        if self.messages.is_empty() {
            return Err(Error::invalid(
                "`messages` is empty",
                "Give at least one message.",
            ));
        }
        match self
            .messages
            .iter()
            .any(|message| internal::is_apart(call, message))
        {
            true => self.store_apart(call),
            false => self.store(call),
        }
    }

    fn store(&self, call: &Call) -> Result<Appended> {
        let view = call.view()?;
        let mut incoming = self
            .messages
            .iter()
            .map(|m| self.check(call, m, &view))
            .collect::<Result<Vec<_>>>()?;
        self.anchor(call, &mut incoming)?;
        if call.is_off()? {
            return Ok(Appended {
                notices: call.notices.all(),
                ..Appended::default()
            });
        }
        // What was seen before is dropped here too, so that a second import embeds nothing.
        let mut known = HashSet::new();
        for key in incoming.iter().flat_map(|message| &message.keys) {
            known.extend(
                view.own
                    .at::<MarkerRecord>(&MarkerRecord::new(key, None).place())?
                    .map(|_| key.clone()),
            );
        }
        incoming.retain(|message| message.keys.iter().all(|key| !known.contains(key)));
        if self.rewind_to.is_some() && !known.is_empty() {
            let hint = "A rewind would remove that message and not add it again. Give the messages new keys.";
            let repeated = Appended {
                skipped: self.messages.len(),
                ..Appended::default()
            };
            return incoming
                .is_empty()
                .then_some(repeated)
                .ok_or_else(|| Error::conflict("a key was seen before", hint));
        }
        if self.wait != Some(false) {
            before_writing(&call.intake(), &view.own)?;
        }
        let records: Vec<_> = incoming
            .iter()
            .map(|message| message.record.clone())
            .collect();
        call.embeddings.of(
            Kind::Message,
            &records
                .iter()
                .flat_map(Searchable::passages)
                .collect::<Vec<_>>(),
        )?;
        let intake = call.intake();
        let readings = intake.read(&view.own, &records, self.wait)?;
        let policy = view.policy()?;
        call.commits.answer(|draft| {
            let mut session = open_session(&call.scope, draft, &self.session)?;
            let before = session.record.clone();
            let replaced = self.change_session(&call.scope, draft, &mut session)?;
            let stored = self.place(draft, &mut session, &incoming)?;
            let state_version = self.state.is_some().then_some(session.state_version);
            if session.record != before {
                draft.put(session)?;
            }
            let ids: Vec<_> = stored
                .iter()
                .map(|(_, message)| draft.space.id(message.number))
                .collect();
            let absorbed = intake.absorb(draft, &policy, stored, readings.as_ref(), &replaced)?;
            Ok(Appended {
                skipped: self.messages.len() - ids.len(),
                ids,
                changes: absorbed.changes,
                queued: absorbed.queued,
                extraction: absorbed.extraction,
                state_version,
                notices: call.notices.all(),
            })
        })
    }

    /// Gives the new messages their places in the session. Each comes with its index in `incoming`.
    fn place(
        &self,
        draft: &mut Draft,
        session: &mut SessionRecord,
        incoming: &[Incoming],
    ) -> Result<Vec<(usize, Item<MessageRecord>)>> {
        let (mut keys, mut stored) = (HashSet::new(), Vec::new());
        for (n, message) in incoming.iter().enumerate() {
            let mut is_seen = false;
            for key in &message.keys {
                is_seen |= seen(draft, &mut keys, &Some(key.clone()), &self.batch)?;
            }
            if is_seen {
                continue;
            }
            let at = said_at(message.at, draft.at)?;
            let item = draft.item(MessageRecord {
                position: session.next,
                at,
                ..message.record.clone()
            });
            session.updated_at = if session.next == 0 {
                at
            } else {
                session.updated_at.max(at)
            };
            session.created_at = session.created_at.min(at);
            (session.next, session.messages) = (session.next + 1, session.messages + 1);
            for artifact in message.artifacts.clone() {
                draft.add(ArtifactRecord {
                    source: Some(item.number),
                    updated_at: at,
                    project: item.project.clone(),
                    ..artifact
                })?;
            }
            stored.push((n, item));
        }
        Ok(stored)
    }

    fn check(&self, call: &Call, given: &Map<String, Value>, view: &View) -> Result<Incoming> {
        let wrong = |what: &str| Error::invalid(format!("a message's {what}"), SHAPES);
        let origin = origin(call, self.origin, Origin::Extracted)?;
        let mut message = Value::Object(given.clone());
        limits::shallow(&message)?;
        let artifacts = self.spill(&mut message)?;
        limits::json("a message", &message)?;
        let Value::Object(mut message) = message else {
            return Err(wrong("shape is wrong"));
        };
        let mut take = |field: &str| message.shift_remove(field).filter(|value| !value.is_null());
        let at = take("at")
            .map(|at| {
                let text = at.as_str().unwrap_or_default();
                Time::bare_date(text).map_or_else(
                    || text.parse(),
                    |day| Ok(Time::start_of(day, &call.zone()?)),
                )
            })
            .transpose()?;
        if take("internal").is_some_and(|internal| !internal.is_boolean()) {
            return Err(wrong("`internal` is neither true nor false"));
        }
        let used = take("used").map_or(Ok(Vec::new()), serde_json::from_value::<Vec<Used>>);
        let mut used = used.map_err(|_| wrong("`used` is not what `context` gave"))?;
        limits::within("a message's `used`", used.len(), limits::BATCH)?;
        if used
            .extract_if(.., |item| view.holding(item.id).is_none())
            .count()
            > 0
        {
            call.notices
                .add("Some of a message's `used` is not in this user's memory, and was left out.");
        }
        let metadata =
            take("metadata").map_or(Some(Map::new()), |metadata| metadata.as_object().cloned());
        let mut keys: Vec<_> = match take("key") {
            Some(Value::Array(keys)) => keys,
            key => key.into_iter().collect(),
        }
        .iter()
        .map(|key| as_text(key).into_owned())
        .collect();
        keys.dedup();
        limits::within("a message's keys", keys.len(), MOST_KEYS)?;
        keys.iter()
            .try_for_each(|key| limits::name("a message's `key`", key))?;
        shapes::check(&message).map_err(wrong)?;
        let role = shapes::speaker(&message);
        if let Some(name) = message.get("name").filter(|name| !name.is_null()) {
            limits::name(
                "a message's `name`",
                name.as_str().ok_or_else(|| wrong("`name` is not text"))?,
            )?;
        }
        let mut record = MessageRecord {
            session: Some(self.session.clone()),
            position: MessageRecord::UNPLACED,
            at: said_at(at, view.own.now)?,
            used,
            metadata: metadata.ok_or_else(|| wrong("`metadata` is not an object"))?,
            project: call.scope.project.clone(),
            actor: call.caller.actor.clone(),
            batch: self.batch.clone(),
            job: Some(Job {
                origin,
                undated: origin == Origin::Imported && at.is_none(),
                echoes_only: role != "user" || self.extract == Some(false),
                ..Job::default()
            }),
            message,
            ..MessageRecord::default()
        };
        index_whole(&mut record);
        Ok(Incoming {
            record,
            at,
            keys,
            artifacts,
        })
    }
}
