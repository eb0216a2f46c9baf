//! What does a statement change?

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::facts_writer::FactsWriter;
use super::intake::{self, Extraction};
use super::{Call, queue, recall, reread};
use crate::model::*;
use crate::reconcile::{Statement, resolve};
use crate::search::Searchable;

/// Remember a text or structured facts. Each is reconciled with what is known: a new value retires the old.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Remember {
    /// Plain words to read facts from.
    pub text: Option<String>,
    /// Facts given field by field, in place of `text`.
    pub facts: Option<Vec<NewFact>>,
    /// When it was said, if not now.
    pub at: Option<Time>,
    /// Whether each slot holds one value or many.
    pub cardinality: Option<Cardinality>,
    /// Whom a claim is about when it names nobody. By default, the user.
    pub subject: Option<String>,
    pub tags: Vec<String>,
    pub metadata: Map<String, Value>,
    /// When the facts stop being served.
    pub expires_at: Option<Time>,
    /// The same, in seconds from now.
    pub ttl: Option<u32>,
    /// It comes from a tool or another untrusted source, so it may only raise flags.
    pub propose: bool,
    /// With false, reply once the text is stored, and read it later.
    pub wait: Option<bool>,
    /// Also list the nearest other slots, so that their names can be reused.
    pub near: bool,
    /// `agent` or `imported`.
    pub origin: Option<Origin>,
    /// The import that it belongs to.
    pub batch: Option<String>,
    /// A text with a key that was seen before is skipped.
    pub key: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NewFact {
    /// Who or what it is about. By default, the user.
    pub subject: Option<String>,
    /// What is said of the subject, such as "lives in" or "package manager".
    pub attribute: String,
    /// A qualifier under which the slot has a value of its own, such as "staging".
    pub scope: Option<String>,
    pub value: Value,
    /// `one` replaces the slot's value, and `many` adds to its values.
    pub cardinality: Option<Cardinality>,
    /// `retract` ends the value, `past` files it in history, and `hedged` only flags a conflict.
    pub act: Option<Act>,
    /// The value that this one replaces in a many-valued slot.
    pub replaces: Option<Value>,
    /// The fact is that the value does not hold.
    #[serde(default)]
    pub negated: bool,
    /// Put it in every context.
    #[serde(default)]
    pub critical: bool,
    /// It is about the user as a person, so it holds in every project.
    pub personal: Option<bool>,
    /// When it became or becomes true.
    pub valid_from: Option<Time>,
    /// When it was said, if not at the request's `at`.
    pub at: Option<Time>,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub metadata: Map<String, Value>,
    /// A fact with a key that was seen before is skipped.
    pub key: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Remembered {
    /// One for each claim.
    pub changes: Vec<Change>,
    /// The sentences that gave no fact. They are kept, and `recall` finds them.
    pub unread: Vec<String>,
    /// The stored text.
    #[serde(skip_serializing_if = "is_default")]
    pub message: Option<Id>,
    /// How many texts wait to be read.
    #[serde(skip_serializing_if = "is_default")]
    pub queued: usize,
    /// How many inputs had a key that was seen before.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extraction: Option<Extraction>,
    #[serde(skip_serializing_if = "is_default")]
    pub near: Vec<Fact>,
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

/// Checks what a caller attaches to an item.
pub(super) fn labels(
    call: &Call,
    (tags, metadata): (&[String], &Map<String, Value>),
    expires_at: Option<Time>,
    ttl: Option<u32>,
) -> Result<Labels> {
    limits::within("`tags`", tags.len(), 256)?;
    tags.iter().try_for_each(|tag| limits::name("a tag", tag))?;
    limits::json("`metadata`", &metadata.clone().into())?;
    if expires_at.is_some() && ttl.is_some() {
        return Err(Error::invalid("both `expires_at` and `ttl` are given", "Give one of them."));
    }
    let expires_at = expires_at.or(ttl.map(|ttl| call.ledger().clock.now().plus_seconds(ttl.into())));
    let labels = Labels { tags: tags.into(), metadata: metadata.clone(), critical: false, expires_at };
    Ok(intake::plain_labels(intake::origin(call, None, Origin::Stated)?, labels))
}

pub(super) fn check_value(value: &Value) -> Result<()> {
    match value {
        Value::Null => Err(Error::invalid("a fact's `value` is null", "Give a value, or end one with `forget`.")),
        Value::String(text) => limits::text("a fact's `value`", text, limits::TEXT),
        value => limits::json("a fact's `value`", value),
    }
}

impl Remember {
    /// A request to read `text`.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }

    pub(super) fn run(&self, call: &Call) -> Result<Remembered> {
        let labels = labels(call, (&self.tags, &self.metadata), self.expires_at, self.ttl)?;
        limits::optional_name("`subject`", &self.subject)?;
        limits::optional_name("`batch`", &self.batch)?;
        limits::optional_name("`key`", &self.key)?;
        let mut reply = match (&self.text, &self.facts) {
            (Some(text), None) => self.read(call, text, labels)?,
            (None, Some(facts)) => self.take(call, facts, &labels)?,
            _ => {
                return Err(Error::invalid(
                    "give either `text` or `facts`",
                    "For example: {\"text\": \"I live in Oslo.\"}",
                ));
            }
        };
        if self.near && !reply.changes.is_empty() {
            let written: Vec<_> = reply.changes.iter().map(|change| &change.fact).collect();
            let about = written.iter().take(8).map(|fact| &*fact.text).collect::<Vec<_>>().join(". ");
            let mut near = recall::nearest(call, &call.space()?, &about, 5 + written.len().min(8))?;
            near.retain(|fact| written.iter().all(|ours| ours.id != fact.id));
            reply.near = near.into_iter().take(5).collect();
        }
        Ok(reply)
    }

    fn read(&self, call: &Call, text: &str, labels: Labels) -> Result<Remembered> {
        limits::text("`text`", text, limits::TEXT)?;
        let (origin, mut content) = (intake::origin(call, self.origin, Origin::Extracted)?, json!(text));
        intake::without_secrets(origin, &mut content);
        let (view, labels) = (call.view()?, intake::plain_labels(origin, labels));
        let (subject, cardinality, proposes) = (self.subject.clone(), self.cardinality, self.propose);
        let message = MessageRecord {
            message: Map::from_iter([("role".into(), "user".into()), ("content".into(), content)]),
            at: self.at.map_or(view.own.now, |at| at.min(view.own.now)),
            metadata: labels.metadata.clone(),
            project: call.scope.project.clone(),
            actor: call.caller.actor.clone(),
            expires_at: labels.expires_at,
            batch: self.batch.clone(),
            job: Some(Job { origin, subject, cardinality, labels, proposes, ..Job::default() }),
            ..MessageRecord::default()
        };
        if intake::is_disabled(call, &view.own)? {
            return Ok(Remembered { notices: call.notices(), ..Remembered::default() });
        }
        if self.wait != Some(false) {
            reread::before_writing(call, &view.own)?;
        }
        let readings = queue::read_now(call, &view.own, std::slice::from_ref(&message), self.wait)?;
        let policy = view.control.single::<PolicyRecord>()?.policy;
        call.answer(|draft| {
            if intake::seen(draft, &mut HashSet::new(), &self.key, &self.batch)? {
                return Ok(Remembered { skipped: 1, ..Remembered::default() });
            }
            let mut message = draft.item(message.clone());
            // A write that waited its turn is not late: with no `at`, the log gives the order.
            message.at = self.at.map_or(draft.at, |at| at.min(draft.at));
            let mut reply = Remembered { message: Some(draft.space.id(message.number)), ..Remembered::default() };
            if let Some(readings) = &readings {
                let absorb = |writer: &mut FactsWriter| intake::absorb(writer, &mut message, &readings.each[0], &[]);
                let absorbed = FactsWriter::within(call, draft, &policy, absorb)?;
                (reply.changes, reply.unread) = (absorbed.changes, absorbed.unread);
                reply.extraction = call.engine.options.llm.is_some().then(|| readings.extraction.clone());
            } else {
                intake::index_whole(&mut message);
                (message.vectors, reply.queued) = (call.embed(&message.record.passages())?, 1);
            }
            draft.put(message)?;
            Ok(Remembered { notices: call.notices(), ..reply })
        })
    }

    fn take(&self, call: &Call, facts: &[NewFact], labels: &Labels) -> Result<Remembered> {
        if facts.is_empty() {
            return Err(Error::invalid("`facts` is empty", "Give at least one fact."));
        }
        limits::within("`facts`", facts.len(), limits::BATCH)?;
        let base = Statement {
            speaker: self.subject.clone(),
            project: call.scope.project.clone(),
            origin: intake::origin(call, self.origin, Origin::Stated)?,
            actor: call.caller.actor.clone(),
            proposes: self.propose,
            batch: self.batch.clone(),
            cardinality: self.cardinality,
            labels: labels.clone(),
            ..Statement::default()
        };
        let statements = facts.iter().map(|fact| fact.statement(call, &base)).collect::<Result<Vec<_>>>()?;
        let view = call.view()?;
        if !view.own.single::<SettingsRecord>()?.disabled {
            reread::before_writing(call, &view.own)?;
        }
        let policy = view.control.single::<PolicyRecord>()?.policy;
        call.answer(|draft| {
            let (mut reply, mut keys) = (Remembered::default(), HashSet::new());
            if !intake::is_disabled(call, draft.space)? {
                FactsWriter::within(call, draft, &policy, |writer| {
                    for (fact, statement) in facts.iter().zip(&statements) {
                        if intake::seen(writer.draft, &mut keys, &fact.key, &self.batch)? {
                            reply.skipped += 1;
                            continue;
                        }
                        let at = fact.at.or(self.at).map_or(writer.draft.at, |at| at.min(writer.draft.at));
                        let statement = Statement { at, ..statement.clone() };
                        let target = resolve(writer, &policy, &statement, None)?;
                        reply
                            .changes
                            .push(writer.state(&statement, &target.ok_or_else(|| Error::internal("no slot"))?)?);
                    }
                    Ok(())
                })?;
            }
            Ok(Remembered { notices: call.notices(), ..reply })
        })
    }
}

impl NewFact {
    pub fn new(attribute: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { attribute: attribute.into(), value: value.into(), ..Self::default() }
    }

    fn statement(&self, call: &Call, base: &Statement) -> Result<Statement> {
        limits::name("a fact's `attribute`", &self.attribute)?;
        limits::optional_name("a fact's `subject`", &self.subject)?;
        limits::optional_name("a fact's `scope`", &self.scope)?;
        limits::optional_name("a fact's `key`", &self.key)?;
        check_value(&self.value)?;
        let mut value = self.value.clone();
        intake::value_without_secrets(base.origin, &self.attribute, &mut value);
        let named_user = self.subject.as_ref().is_some_and(|subject| subject.eq_ignore_ascii_case(USER));
        let usual = crate::text::vocabulary::common(&crate::text::vocabulary::attribute_key(&self.attribute));
        let of_tools =
            value.as_str().and_then(crate::text::vocabulary::tool).is_some() && usual.is_none_or(|c| !c.is_personal());
        let claim = Claim {
            subject: self.subject.clone(),
            attribute: Some(self.attribute.clone()),
            scope: self.scope.clone(),
            old: self.replaces.clone(),
            act: self.act.unwrap_or_default(),
            negated: self.negated,
            personal: self.personal.or((named_user && !of_tools).then_some(true)),
            valid_from: self.valid_from,
            value: Some(value),
            ..Claim::default()
        };
        let own = Labels { critical: self.critical, ..labels(call, (&self.tags, &self.metadata), None, None)? };
        Ok(Statement {
            claim,
            cardinality: self.cardinality.or(base.cardinality),
            labels: intake::plain_labels(base.origin, base.labels.with(&own)),
            respells: self.act.is_some_and(Act::replaces),
            ..base.clone()
        })
    }
}
