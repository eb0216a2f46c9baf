//! How is something taken out of memory, but left on record?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::facts_writer::FactsWriter;
use super::hit::{Hit, HitKind, Shown};
use super::{Call, Recall, documents, recall};
use crate::ledger::{Draft, Raw, Space};
use crate::model::*;
use crate::search::filter::Filter;
use crate::store::{Scan, States};
use crate::text::terms::{is_within, term_set};
use crate::text::vocabulary::{attribute_key, common};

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
    /// The facts were never true.
    pub void: bool,
    /// Only list what would be forgotten.
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Forgotten {
    /// How many items were forgotten. A gated fact is only flagged.
    pub forgotten: usize,
    /// What was named.
    pub results: Vec<Hit>,
    pub changes: Vec<Change>,
    /// When `query` named no one fact, the nearest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near: Vec<Hit>,
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

/// An item as a hit, if it is of a kind that can be forgotten and the call sees it.
pub(super) fn as_hit(call: &Call, space: &Space, raw: Raw) -> Result<Option<Hit>> {
    let hit = match raw.kind {
        Kind::Fact => Hit::of_fact(space.view(raw.number, &raw.record()?)),
        Kind::Message => MessageRecord::hit(&raw.typed()?, space, None)?,
        Kind::Note => NoteRecord::hit(&raw.typed()?, space, None)?,
        Kind::Document => {
            let document = raw.typed::<DocumentRecord>()?;
            if document.access.as_ref().is_some_and(|access| !recall::admits(call, access))
                && call.caller.role < Role::Admin
            {
                return Ok(None);
            }
            Hit::of_document(space, &document)
        }
        Kind::Chunk => {
            return space
                .raw(space.id(raw.record::<ChunkRecord>()?.document))?
                .map_or(Ok(None), |raw| as_hit(call, space, raw));
        }
        _ => return Ok(None),
    };
    Ok(call.sees(&hit.project).then_some(hit))
}

/// The items of these kinds that meet a filter.
pub(super) fn matching(
    call: &Call,
    space: &Space,
    filter: &Filter,
    kinds: &[HitKind],
    states: States,
) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for (shown, kind) in [
        (HitKind::Fact, Kind::Fact),
        (HitKind::Message, Kind::Message),
        (HitKind::Note, Kind::Note),
        (HitKind::Document, Kind::Document),
    ] {
        if kinds.contains(&shown) {
            space.walk_rows(Scan { kind: Some(kind), states, ..Scan::default() }, |row| {
                let raw = space.unseal(&row)?;
                let Some(hit) = as_hit(call, space, raw.clone())? else { return Ok(true) };
                let mut fields = hit.fields();
                if kind == Kind::Document {
                    fields["text"] = documents::whole_text(space, &raw.typed()?)?.into();
                }
                hits.extend(filter.matches(&fields).then_some(hit));
                Ok(true)
            })?;
        }
    }
    if hits.is_empty() {
        call.notice("The filter matched nothing.");
    }
    Ok(hits)
}

/// Refuses `kinds` where it would narrow nothing.
pub(super) fn check_kinds(kinds: &Option<Vec<HitKind>>, filter: &Option<Filter>) -> Result<()> {
    if kinds.is_some() && filter.is_none() {
        return Err(Error::invalid("`kinds` goes only with `filter`", "Leave it out, or give a filter."));
    }
    Ok(())
}

impl Forget {
    pub(super) fn run(&self, call: &Call) -> Result<Forgotten> {
        let (filter, policy) = (recall::parse_filter(&self.filter)?, call.policy()?);
        check_kinds(&self.kinds, &filter)?;
        let (id, near) = match (self.id, &self.query, &filter) {
            (id @ Some(_), None, None) | (id @ None, None, Some(_)) => (id, Vec::new()),
            (None, Some(query), None) => named(call, query)?,
            _ => {
                return Err(Error::invalid(
                    "give one of `id`, `query` and `filter`",
                    "Nothing is forgotten unless it is named.",
                ));
            }
        };
        if id.is_none() && filter.is_none() {
            call.notice("Nothing was forgotten: those words do not name exactly one fact. Give an `id`.");
            return Ok(Forgotten { near, notices: call.notices(), ..Forgotten::default() });
        }
        call.answer(|draft| {
            let (space, kinds) = (draft.space, self.kinds.as_deref().unwrap_or(&[HitKind::Fact, HitKind::Note]));
            let results = match (id, &filter) {
                (Some(id), _) => {
                    let raw = space.raw(id)?.filter(|raw| raw.state.is_live() || raw.kind == Kind::Fact);
                    vec![
                        raw.map(|raw| as_hit(call, space, raw))
                            .transpose()?
                            .flatten()
                            .ok_or_else(|| Error::not_found("item"))?,
                    ]
                }
                (None, filter) => {
                    let hits = filter
                        .iter()
                        .map(|filter| matching(call, space, filter, kinds, States::Live))
                        .collect::<Result<Vec<_>>>()?;
                    let current = |fact: &Fact| matches!(fact.status, Status::Active | Status::Scheduled);
                    hits.into_iter().flatten().filter(|hit| hit.fact.as_ref().is_none_or(current)).collect()
                }
            };
            if self.dry_run {
                return Ok(Forgotten { results, notices: vec!["This was a dry run.".into()], ..Forgotten::default() });
            }
            let changes = self.remove(call, draft, &policy, &results)?;
            let flagged = changes.iter().filter(|change| change.action == Action::Flagged).count();
            Ok(Forgotten {
                forgotten: results.len() - flagged,
                results,
                changes,
                notices: call.notices(),
                ..Forgotten::default()
            })
        })
    }

    fn remove(&self, call: &Call, draft: &mut Draft, policy: &Policy, hits: &[Hit]) -> Result<Vec<Change>> {
        for hit in hits {
            let (number, gone) = (hit.id.number, Error::stale);
            match hit.kind {
                HitKind::Fact => {}
                HitKind::Note => {
                    draft.put_as(State::Retracted, NoteRecord::ended(draft.get(number)?.ok_or_else(gone)?, draft.at))?
                }
                HitKind::Document => documents::retire(draft, draft.get(number)?.ok_or_else(gone)?, State::Retracted)?,
                HitKind::Message => {
                    let message = draft.get::<MessageRecord>(number)?.ok_or_else(gone)?;
                    leave_session(draft, &message)?;
                    draft.put_as(State::Retracted, message)?;
                }
            }
        }
        let proposal = if self.void { Proposal::Void } else { Proposal::Forget };
        FactsWriter::within(call, draft, policy, |writer| {
            let facts = hits.iter().filter(|hit| hit.kind == HitKind::Fact);
            facts.map(|hit| writer.request(writer.named(hit.id)?, proposal, Labels::default())).collect()
        })
    }
}

/// Takes a message out of its session's count and out of the summaries that cover it.
pub(super) fn leave_session(draft: &mut Draft, message: &Item<MessageRecord>) -> Result<()> {
    let Some(name) = message.session.as_ref().filter(|_| message.state.is_live()) else { return Ok(()) };
    for summary in
        draft.space.list::<SummaryRecord>(Scan { group: Some(SummaryRecord::group(name)), ..Scan::default() })?
    {
        if summary.positions.contains(&message.position) {
            draft.erase_item(&summary);
        }
    }
    let stored = draft.space.at::<SessionRecord>(&SessionRecord::named(name))?;
    let Some(mut session) = stored.map(|stored| draft.get::<SessionRecord>(stored.number)).transpose()?.flatten()
    else {
        return Ok(());
    };
    session.messages = session.messages.saturating_sub(1);
    draft.put(session)
}

/// The one fact that holds all of the query's words, or else the nearest facts.
fn named(call: &Call, query: &str) -> Result<(Option<Id>, Vec<Hit>)> {
    let request = Recall { kinds: Some(vec![HitKind::Fact]), ..Recall::new(query) };
    let (view, words) = (call.view()?, term_set(query));
    let mut hits = recall::search(call, &view, &request)?;
    hits.retain(|hit| {
        hit.id.space == view.own.head.space && hit.fact.as_ref().is_some_and(|fact| fact.status == Status::Active)
    });
    let holds = |hit: &&Hit| {
        let usual = hit
            .fact
            .as_ref()
            .and_then(|fact| common(&attribute_key(&fact.attribute)))
            .map_or(&[][..], |common| &common.terms);
        is_within(&words, &[&term_set(&hit.text), usual].concat())
    };
    if let [only] = hits.iter().filter(holds).collect::<Vec<_>>()[..] {
        return Ok((Some(only.id), Vec::new()));
    }
    Ok((None, recall::nearest(call, &view.own, query, 5)?.into_iter().map(Hit::of_fact).collect()))
}
