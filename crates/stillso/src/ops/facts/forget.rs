//! How is something taken out of memory, but left on record?
//!
//! It is retracted: recall no longer finds it, and its content stays stored. Nothing goes unless it
//! is named, so words that fit several facts, or none, remove nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::{Draft, Space};
use crate::model::FactRecord;
use crate::model::{
    Action, Change, Error, Fact, Id, Kind, Labels, MessageRecord, NoteRecord, Policy, Proposal,
    Result, State, Status, is_default,
};
use crate::ops::given;
use crate::ops::given::check_kinds;
use crate::retrieve::Hit;
use crate::retrieve::HitKind;
use crate::retrieve::items::as_hit;
use crate::retrieve::items::named_fact;
use crate::retrieve::items::{NO_MATCH, matching};
use crate::store::States;
use crate::write::FactsWriter;
use crate::write::knowledge::retire;
use crate::write::sessions::leave_session;

/// Retract a fact, or remove a note, a document or a message from recall. It stays on record; `erase` destroys.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Forget {
    /// One item.
    pub id: Option<Id>,
    /// Words that name exactly one fact. If they do not, nothing is removed and near matches are listed.
    pub query: Option<String>,
    /// Everything that meets a SQL-like condition.
    pub filter: Option<String>,
    /// What `filter` applies to. By default, facts and notes.
    pub kinds: Option<Vec<HitKind>>,
    /// The facts were never true. What they displaced comes back.
    pub void: bool,
    /// Only list what would be forgotten.
    pub dry_run: bool,
    /// Only raise a flag against each fact, for somebody to accept or reject.
    pub propose: bool,
}

/// What was taken out of recall, or would be.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Forgotten {
    /// How many items were forgotten. A gated fact is only flagged.
    pub forgotten: usize,
    /// What was named.
    pub results: Vec<Hit>,
    /// What became of the facts among them.
    pub changes: Vec<Change>,
    /// When `query` named no one fact, the nearest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near: Vec<Hit>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

impl Forget {
    /// Forgets one fact, note, document or message.
    pub fn id(id: Id) -> Self {
        Self {
            id: Some(id),
            ..Self::default()
        }
    }

    /// Forgets the one fact that these words name, or else lists the nearest.
    pub fn query(query: impl Into<String>) -> Self {
        Self {
            query: Some(query.into()),
            ..Self::default()
        }
    }

    /// Forgets the facts and notes that meet a SQL-like condition.
    pub fn filter(filter: impl Into<String>) -> Self {
        Self {
            filter: Some(filter.into()),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Forgotten> {
        let filter = given::filter(call, &self.filter)?;
        let policy = call.policy()?;
        check_kinds(&self.kinds, &filter)?;
        let (id, near) = match (self.id, &self.query, &filter) {
            (id @ Some(_), None, None) | (id @ None, None, Some(_)) => (id, Vec::new()),
            (None, Some(query), None) => named_fact(&call.searcher(), &call.view()?, query)?,
            _ => {
                return Err(Error::invalid(
                    "give one of `id`, `query` and `filter`",
                    "Nothing is forgotten unless it is named.",
                ));
            }
        };
        if id.is_none() && filter.is_none() {
            call.notices.add(
                "Nothing was forgotten: those words do not name exactly one fact. Give an `id`.",
            );
            return Ok(Forgotten {
                near,
                notices: call.notices.all(),
                ..Forgotten::default()
            });
        }
        call.commits.answer(|draft| {
            let space = draft.space;
            let kinds = self
                .kinds
                .as_deref()
                .unwrap_or(&[HitKind::Fact, HitKind::Note]);
            let results: Vec<Hit> = match (id, &filter) {
                (Some(id), _) => {
                    let raw = space.raw(id)?.filter(|raw| {
                        raw.state.is_live() || raw.state == State::Source || raw.kind == Kind::Fact
                    });
                    let hit = raw
                        .map(|raw| as_hit(&call.searcher(), space, raw))
                        .transpose()?
                        .flatten();
                    let hit = hit.ok_or_else(|| Error::not_found("item"))?;
                    let facts = told_by(space, &hit)?;
                    [hit].into_iter().chain(facts).collect()
                }
                (None, filter) => {
                    let hits = filter
                        .iter()
                        .map(|filter| {
                            matching(&call.searcher(), space, filter, kinds, States::Live)
                        })
                        .collect::<Result<Vec<_>>>()?;
                    let current =
                        |fact: &Fact| matches!(fact.status, Status::Active | Status::Scheduled);
                    hits.into_iter()
                        .flatten()
                        .filter(|hit| hit.fact.as_ref().is_none_or(current))
                        .collect()
                }
            };
            if results.is_empty() {
                call.notices.add(NO_MATCH);
            }
            if self.dry_run {
                return Ok(Forgotten {
                    results,
                    notices: vec!["This was a dry run.".into()],
                    ..Forgotten::default()
                });
            }
            let changes = self.remove(call, draft, &policy, &results)?;
            let flagged = changes
                .iter()
                .filter(|change| change.action == Action::Flagged)
                .count();
            Ok(Forgotten {
                forgotten: results.len() - flagged,
                results,
                changes,
                notices: call.notices.all(),
                ..Forgotten::default()
            })
        })
    }

    fn remove(
        &self,
        call: &Call,
        draft: &mut Draft,
        policy: &Policy,
        hits: &[Hit],
    ) -> Result<Vec<Change>> {
        for hit in hits {
            let (number, gone) = (hit.id.number, Error::stale);
            match hit.kind {
                HitKind::Fact => {}
                _ if self.propose => {
                    return Err(Error::invalid(
                        "only a fact can be flagged",
                        "Leave `propose` out, or name facts alone.",
                    ));
                }
                HitKind::Note => draft.put_as(
                    State::Retracted,
                    NoteRecord::ended(draft.get(number)?.ok_or_else(gone)?, draft.at),
                )?,
                HitKind::Document => retire(
                    draft,
                    draft.get(number)?.ok_or_else(gone)?,
                    State::Retracted,
                )?,
                HitKind::Message => {
                    let message = draft.get::<MessageRecord>(number)?.ok_or_else(gone)?;
                    leave_session(draft, &message)?;
                    draft.put_as(State::Retracted, message)?;
                }
            }
        }
        let proposal = if self.void {
            Proposal::Void
        } else {
            Proposal::Forget
        };
        FactsWriter::within(call.writing(), draft, policy, |writer| {
            let mut changes = Vec::new();
            // The oldest go first, so that none comes back which is itself named.
            for hit in hits.iter().filter(|hit| hit.kind == HitKind::Fact) {
                let change = match writer.named(hit.id)? {
                    fact if self.propose && fact.state.is_live() && fact.flag.is_none() => {
                        writer.propose(&fact, proposal, |_| {})
                    }
                    _ if self.propose => Err(Error::conflict(
                        "the fact is not current",
                        "Name one from `facts`.",
                    )),
                    fact => writer.request(fact, proposal, Labels::default()),
                };
                changes.extend(writer.with_what_it_displaced(change?)?);
            }
            Ok(changes)
        })
    }
}

/// The current facts that came of a text given to `remember`. It was told for their sake, so they go with it.
fn told_by(space: &Space, hit: &Hit) -> Result<Vec<Hit>> {
    let told = space
        .get::<MessageRecord>(hit.id.number)?
        .filter(|text| text.session.is_none());
    let mut facts = space.many::<FactRecord>(
        &told
            .iter()
            .flat_map(|text| text.stated())
            .collect::<Vec<_>>(),
    )?;
    facts.retain(|fact| fact.state.is_live() && fact.flag.is_none());
    Ok(facts
        .iter()
        .map(|fact| Hit::of_fact(space.view(fact.number, fact)))
        .collect())
}
