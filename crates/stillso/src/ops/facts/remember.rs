//! What does a statement change?
//!
//! A text is first read into claims, and a structured fact is a claim already. The reconciler rules
//! on each, and the reply has a change for each ruling. What one request changes is one commit.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::engine::Call;
use crate::model::{
    Act, Cardinality, Change, Claim, Error, Fact, Id, Job, Labels, MessageRecord, Origin, Result,
    Time, branch_label, is_default, limits,
};
use crate::ops::given;
use crate::ops::given::check_value;
use crate::ops::given::labels;
use crate::ops::given::origin;
use crate::reconcile::{Testimony, is_given_as_personal, resolve};
use crate::write::Extraction;
use crate::write::FactsWriter;
use crate::write::once::seen;
use crate::write::reread::before_writing;

/// How many other facts `near` lists.
const NEAR: usize = 5;
/// How many of the written facts make up its query. They will be found too, so as many more are
/// asked for.
const NEAR_TO: usize = 8;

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
    /// Labels for filters.
    pub tags: Vec<String>,
    /// Any JSON to keep with it.
    pub metadata: Map<String, Value>,
    /// When the facts stop being served.
    pub expires_at: Option<Time>,
    /// The same, in seconds from now.
    pub ttl: Option<u32>,
    /// It holds only on the request's `branch`.
    pub this_branch: bool,
    /// The file that it is about, from the project's root. The hook flags it when that is gone.
    pub file: Option<String>,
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

/// A fact given field by field, so that no text has to be read.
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
    /// Any JSON but null.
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
    /// Labels for filters.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Any JSON to keep with it.
    #[serde(default)]
    pub metadata: Map<String, Value>,
    /// A fact with a key that was seen before is skipped.
    pub key: Option<String>,
}

/// What a text or some facts changed.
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
    /// What read the text, if it was read in this call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extraction: Option<Extraction>,
    /// With `near`, the closest other facts, whose names can be reused.
    #[serde(skip_serializing_if = "is_default")]
    pub near: Vec<Fact>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

impl Remember {
    /// A request to take facts as they are given, with no text to read.
    ///
    /// ```
    /// use stillso::Action;
    /// use stillso::ops::{Facts, NewFact, Remember};
    /// # use stillso::{Caller, Engine, Location, Options, Scope};
    /// # let models = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/doctest_models.rs"));
    /// # let engine = Engine::open(Options::new(Location::Memory, models))?;
    /// # let (caller, scope) = (Caller::owner("my app"), Scope::user("ana"));
    ///
    /// let lives_in = |city: &str| Remember::facts([NewFact::new("lives in", city)]);
    /// engine.run(&caller, &scope, &lives_in("Berlin"))?;
    /// let moved = engine.run(&caller, &scope, &lives_in("Lisbon"))?;
    /// assert_eq!(moved.changes[0].action, Action::Superseded);
    ///
    /// let current = engine.run(&caller, &scope, &Facts::default())?.results;
    /// assert_eq!(current.len(), 1);
    /// assert_eq!(current[0].value, "Lisbon");
    /// # Ok::<(), stillso::Error>(())
    /// ```
    pub fn facts(facts: impl IntoIterator<Item = NewFact>) -> Self {
        Self {
            facts: Some(facts.into_iter().collect()),
            ..Self::default()
        }
    }

    /// A request to read `text`.
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            text: Some(text.into()),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Remembered> {
        let labels = Labels {
            file: self.file.clone(),
            ..labels(
                call,
                (&self.tags, &self.metadata),
                self.expires_at,
                self.ttl,
            )?
        };
        limits::optional_name("`file`", &self.file)?;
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
            let about = written
                .iter()
                .take(NEAR_TO)
                .map(|fact| &*fact.text)
                .collect::<Vec<_>>()
                .join(". ");
            let mut near = call.searcher().nearest(
                &call.space()?,
                &about,
                NEAR + written.len().min(NEAR_TO),
            )?;
            near.retain(|fact| written.iter().all(|ours| ours.id != fact.id));
            reply.near = near.into_iter().take(NEAR).collect();
        }
        Ok(reply)
    }

    /// The project, or its branch, that the facts hold in.
    fn label(&self, call: &Call) -> Result<Option<String>> {
        match (&call.scope.project, &call.scope.branch) {
            (project, _) if !self.this_branch => Ok(project.clone()),
            (Some(project), Some(branch)) => Ok(Some(branch_label(project, branch))),
            _ => Err(Error::invalid(
                "no branch is known",
                "Work in a repository, or give `project` and `branch`.",
            )),
        }
    }

    fn read(&self, call: &Call, text: &str, labels: Labels) -> Result<Remembered> {
        limits::text("`text`", text, limits::TEXT)?;
        let origin = origin(call, self.origin, Origin::Extracted)?;
        let view = call.view()?;
        let subject = self.subject.clone();
        let cardinality = self.cardinality;
        let proposes = self.propose;
        let message = MessageRecord {
            message: Map::from_iter([
                ("role".into(), "user".into()),
                ("content".into(), text.into()),
            ]),
            at: given::said_at(self.at, view.own.now)?,
            metadata: labels.metadata.clone(),
            project: self.label(call)?,
            actor: call.caller.actor.clone(),
            expires_at: labels.expires_at,
            batch: self.batch.clone(),
            job: Some(Job {
                origin,
                subject,
                cardinality,
                labels,
                proposes,
                undated: origin == Origin::Imported && self.at.is_none(),
                ..Job::default()
            }),
            ..MessageRecord::default()
        };
        if call.is_off()? {
            return Ok(Remembered {
                notices: call.notices.all(),
                ..Remembered::default()
            });
        }
        if self.wait != Some(false) {
            before_writing(&call.intake(), &view.own)?;
        }
        let intake = call.intake();
        let readings = intake.read(&view.own, std::slice::from_ref(&message), self.wait)?;
        let policy = view.policy()?;
        call.commits.answer(|draft| {
            if seen(draft, &mut HashSet::new(), &self.key, &self.batch)? {
                return Ok(Remembered {
                    skipped: 1,
                    ..Remembered::default()
                });
            }
            let mut message = draft.item(message.clone());
            // A write that waited its turn is not late: with no `at`, the log gives the order.
            message.at = given::said_at(self.at, draft.at)?;
            let id = draft.space.id(message.number);
            let absorbed =
                intake.absorb(draft, &policy, vec![(0, message)], readings.as_ref(), &[])?;
            Ok(Remembered {
                message: Some(id),
                changes: absorbed.changes,
                unread: absorbed.unread,
                queued: absorbed.queued,
                extraction: absorbed.extraction,
                notices: call.notices.all(),
                ..Remembered::default()
            })
        })
    }

    fn take(&self, call: &Call, facts: &[NewFact], labels: &Labels) -> Result<Remembered> {
        if facts.is_empty() {
            return Err(Error::invalid(
                "`facts` is empty",
                "Give at least one fact.",
            ));
        }
        limits::within("`facts`", facts.len(), limits::BATCH)?;
        let base = Testimony {
            speaker: self.subject.clone(),
            project: self.label(call)?,
            origin: origin(call, self.origin, Origin::Stated)?,
            actor: call.caller.actor.clone(),
            proposes: self.propose,
            batch: self.batch.clone(),
            cardinality: self.cardinality,
            labels: labels.clone(),
            ..Testimony::default()
        };
        let statements = facts
            .iter()
            .map(|fact| fact.statement(call, &base))
            .collect::<Result<Vec<_>>>()?;
        let view = call.view()?;
        let is_off = call.is_off()?;
        if !is_off {
            before_writing(&call.intake(), &view.own)?;
        }
        let policy = view.policy()?;
        call.commits.answer(|draft| {
            let (mut reply, mut keys) = (Remembered::default(), HashSet::new());
            if !is_off {
                FactsWriter::within(call.writing(), draft, &policy, |writer| {
                    for (fact, testimony) in facts.iter().zip(&statements) {
                        let is_known = seen(writer.draft, &mut keys, &fact.key, &self.batch)?;
                        let at = given::said_at(fact.at.or(self.at), writer.draft.at)?;
                        let testimony = Testimony {
                            at,
                            undated: testimony.origin == Origin::Imported
                                && fact.at.or(self.at).or(fact.valid_from).is_none(),
                            ..testimony.clone()
                        };
                        let may_return = testimony.undated && testimony.claim.act == Act::Assert;
                        if is_known && !may_return {
                            reply.skipped += 1;
                            continue;
                        }
                        let target = resolve(writer, &policy, &testimony, None)?
                            .ok_or_else(|| Error::internal("no slot"))?;
                        if is_known && !writer.was_displaced_by_import(&testimony, &target)? {
                            reply.skipped += 1;
                            continue;
                        }
                        let change = writer.state(&testimony, &target)?;
                        reply.changes.extend(writer.with_what_it_displaced(change)?);
                    }
                    Ok(())
                })?;
            }
            Ok(Remembered {
                notices: call.notices.all(),
                ..reply
            })
        })
    }
}

impl NewFact {
    /// A fact about the user. Set `subject` for one about anything else.
    pub fn new(attribute: impl Into<String>, value: impl Into<Value>) -> Self {
        Self {
            attribute: attribute.into(),
            value: value.into(),
            ..Self::default()
        }
    }

    fn statement(&self, call: &Call, base: &Testimony) -> Result<Testimony> {
        limits::name("a fact's `attribute`", &self.attribute)?;
        limits::optional_name("a fact's `subject`", &self.subject)?;
        limits::optional_name("a fact's `scope`", &self.scope)?;
        limits::optional_name("a fact's `key`", &self.key)?;
        check_value(&self.value)?;
        let value = self.value.clone();
        let is_personal = is_given_as_personal(self.subject.as_deref(), &self.attribute, &value);
        let claim = Claim {
            subject: self.subject.clone(),
            attribute: Some(self.attribute.clone()),
            scope: self.scope.clone(),
            old: self.replaces.clone(),
            act: self.act.unwrap_or_default(),
            negated: self.negated,
            personal: self.personal.or(is_personal.then_some(true)),
            valid_from: self.valid_from,
            value: Some(value),
            ..Claim::default()
        };
        let own = Labels {
            critical: self.critical,
            ..labels(call, (&self.tags, &self.metadata), None, None)?
        };
        Ok(Testimony {
            claim,
            cardinality: self.cardinality.or(base.cardinality),
            labels: base.labels.with(&own),
            respells: self.act.is_some_and(Act::replaces),
            ..base.clone()
        })
    }
}
