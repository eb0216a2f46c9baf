//! Which stored items does a caller mean, by an id, a filter or words?
//!
//! Each comes back as a hit, and only if the caller may see it. Words must name exactly one fact: what is merely near
//! them is a suggestion.

use super::find::Question;
use super::hit::{Hit, HitKind, Shown};
use super::searcher::Searcher;
use crate::ledger::{Raw, Space, View};
use crate::model::{
    ChunkRecord, DocumentRecord, Id, Item, Kind, MessageRecord, NoteRecord, Result, Role, State,
    Status,
};
use crate::search::filter::Filter;
use crate::store::{Scan, States};
use crate::text::terms::{is_within, term_set};
use crate::text::vocabulary::{attribute_key, common};

/// How many near facts are suggested when words name none.
const SUGGESTED: usize = 5;

pub(crate) const NO_MATCH: &str = "The filter matched nothing.";

/// An item as a hit, if it is of a kind that can be forgotten and the call sees it.
pub(crate) fn as_hit(searcher: &Searcher, space: &Space, raw: Raw) -> Result<Option<Hit>> {
    let hit = match raw.kind {
        Kind::Fact => Hit::of_fact(space.view(raw.number, &raw.record()?)),
        Kind::Message => MessageRecord::hit(&raw.typed()?, space, None)?,
        Kind::Note => NoteRecord::hit(&raw.typed()?, space, None)?,
        Kind::Document => {
            let document = raw.typed::<DocumentRecord>()?;
            if document
                .access
                .as_ref()
                .is_some_and(|access| !searcher.admits(access))
                && searcher.caller.role < Role::Admin
            {
                return Ok(None);
            }
            Hit::of_document(space, &document)
        }
        Kind::Chunk => {
            return space
                .raw(space.id(raw.record::<ChunkRecord>()?.document))?
                .map_or(Ok(None), |raw| as_hit(searcher, space, raw));
        }
        _ => return Ok(None),
    };
    Ok(searcher.scope.sees(&hit.project).then_some(hit))
}

/// The items of these kinds that meet a filter.
pub(crate) fn matching(
    searcher: &Searcher,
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
            space.walk_rows(
                Scan {
                    kind: Some(kind),
                    states,
                    ..Scan::default()
                },
                |row| {
                    let raw = space.unseal(&row)?;
                    let Some(hit) = as_hit(searcher, space, raw.clone())? else {
                        return Ok(true);
                    };
                    let mut fields = hit.fields();
                    if kind == Kind::Document {
                        let document = raw.typed()?;
                        fields["text"] = whole_text(space, &document)?.into();
                        let is_shown = searcher.caller.role == Role::Admin;
                        fields["source"] = document.record.source.filter(|_| is_shown).into();
                    }
                    hits.extend(filter.matches(&fields).then_some(hit));
                    Ok(true)
                },
            )?;
        }
    }
    Ok(hits)
}

pub(crate) fn may_read(searcher: &Searcher, document: &DocumentRecord) -> bool {
    searcher.scope.sees(&document.project)
        && document
            .access
            .as_ref()
            .is_none_or(|access| searcher.admits(access))
}

/// Whether the caller may read any version of a document. The newest version's access list counts too. What is withdrawn
/// or still to come is for staff, and for the user whose own it is.
pub(crate) fn may_read_version(
    searcher: &Searcher,
    space: &Space,
    version: &Item<DocumentRecord>,
) -> Result<bool> {
    let was_served = version.has_begun(version.ended_at.unwrap_or(space.now))
        && version.state != State::Retracted;
    let newest = space
        .versions(&version.project, &version.name, States::Kept)?
        .pop();
    let may = [version]
        .into_iter()
        .chain(&newest)
        .all(|it| may_read(searcher, it));
    Ok(may && (was_served || searcher.caller.is_staff() || space.name().user.is_some()))
}

/// The text of a document, current or not.
pub(crate) fn whole_text(space: &Space, document: &Item<DocumentRecord>) -> Result<String> {
    Ok(space
        .chunks(document, States::Kept)?
        .iter()
        .map(|chunk| &*chunk.text)
        .collect())
}

/// The one fact that holds all of the query's words, or else the nearest facts.
pub(crate) fn named_fact(
    searcher: &Searcher,
    view: &View,
    query: &str,
) -> Result<(Option<Id>, Vec<Hit>)> {
    let question = Question {
        kinds: Some(&[HitKind::Fact]),
        ..Question::new(query)
    };
    let words = term_set(query);
    let mut hits = searcher.find(view, &question)?.hits;
    hits.retain(|hit| {
        hit.id.space == view.own.head.space
            && hit
                .fact
                .as_ref()
                .is_some_and(|fact| fact.status == Status::Active)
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
    Ok((
        None,
        searcher
            .nearest(&view.own, query, SUGGESTED)?
            .into_iter()
            .map(Hit::of_fact)
            .collect(),
    ))
}
