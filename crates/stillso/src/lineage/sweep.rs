//! In which order is an erasure drafted?
//!
//! What was derived from the items goes whole, and then the texts that merely hold an erased value are redacted.
//!
//! 1. Follow the targets to their versions, parts, rollups and facts.
//! 2. Take the facts off their timelines. One that the caller may not erase gets a flag, and stays.
//! 3. Find the values that can be taken out wherever they stand.
//! 4. Destroy the items, and rewrite the messages, notes and records that stay.
//! 5. List for review whatever still holds one of the values.
//!
//! All of it is one draft, so it is committed whole or not at all.

use std::collections::HashSet;

use super::follow::{self, Doomed, doom, each};
use super::redact::Redactor;
use super::rewrite;
use super::swept::Swept;
use crate::ledger::Draft;
use crate::model::{
    Change, FactRecord, Id, Kind, MessageRecord, Number, Policy, Proposal, Result, each_string,
};
use crate::reconcile::Held;
use crate::store::Scan;
use crate::text::terms::{name_key, occurrences};
use crate::write::sessions::leave_session;
use crate::write::{FactsWriter, Writing};

/// A value of so many bytes is a text, and is not looked for as a phrase.
const TOO_LONG_TO_SEEK: usize = 1000;
/// The fewest bytes of a value that could not stand in a text by chance: with letters, and without.
const DISTINCTIVE_WORD: usize = 4;
const DISTINCTIVE_NUMBER: usize = 7;
/// The fewest bytes of a value whose holders are listed. It is lower, as listing destroys nothing.
const WORTH_REVIEW: usize = 3;

pub(crate) fn is_content(kind: Kind) -> bool {
    !matches!(
        kind,
        Kind::Actor | Kind::Marker | Kind::Reply | Kind::Summary | Kind::Settings | Kind::Chunk
    )
}

/// Erases items with their parts and nothing else, as when they have aged out. Returns how many held content.
pub(crate) fn remove(draft: &mut Draft, numbers: &[Number]) -> Result<u64> {
    let mut doomed = follow::standing(draft.space, numbers)?;
    if !doomed.is_empty() {
        follow::parts(draft.space, &mut doomed)?;
    }
    destroy(draft, &doomed)
}

/// Erases facts, and takes them out of decisions and caches. Texts are left as they are.
pub(crate) fn remove_facts(draft: &mut Draft, facts: &[&Held]) -> Result<u64> {
    let mut doomed = Doomed::new();
    facts.iter().for_each(|fact| doom(&mut doomed, fact));
    let erased = destroy(draft, &doomed)?;
    rewrite::records(draft, &doomed, &Redactor::default(), &mut Swept::default()).map(|()| erased)
}

fn destroy(draft: &mut Draft, doomed: &Doomed) -> Result<u64> {
    for (&number, &(version, kind)) in doomed {
        if kind == Kind::Message
            && let Ok(Some(message)) = draft.space.get::<MessageRecord>(number)
        {
            leave_session(draft, &message)?;
        }
        draft.erase(number, version, kind);
    }
    Ok(doomed
        .values()
        .filter(|(_, kind)| is_content(*kind))
        .count() as u64)
}

/// Erases items, and all that holds their content. A gated fact is only flagged unless `approved`.
pub(crate) fn sweep(
    writing: Writing,
    draft: &mut Draft,
    policy: &Policy,
    targets: &[Number],
    approved: bool,
) -> Result<Swept> {
    let space = draft.space;
    let (mut swept, mut redactor) = (Swept::default(), Redactor::default());
    let mut doomed = follow::standing(space, targets)?;
    if doomed.is_empty() {
        return Ok(swept);
    }
    follow::versions(space, &mut doomed)?;
    follow::parts(space, &mut doomed)?;
    redactor.phrases = follow::notes(space, &mut doomed)?;
    let named = doomed.clone();
    let (mut facts, orphans) = follow::facts(space, &doomed)?;
    swept.changes = FactsWriter::within(writing, draft, policy, |writer| {
        let guarded: Vec<_> = facts
            .extract_if(.., |fact| !approved && writer.objection(fact).is_some())
            .collect();
        facts
            .iter()
            .try_for_each(|fact| writer.withdraw(fact.number))?;
        doomed.retain(|number, _| guarded.iter().all(|fact| fact.number != *number));
        propose_erasure(writer, &guarded, &named)
    })?;
    facts.iter().for_each(|fact| doom(&mut doomed, fact));
    redactor.facts = facts
        .iter()
        .map(|fact| (fact.number, fact.gist().into_owned()))
        .collect();
    swept.said = facts
        .iter()
        .filter(|fact| fact.flag.is_none())
        .map(|fact| fact.text())
        .collect();
    let values = asked_values(&facts, &named, &orphans);
    redactor
        .phrases
        .extend(free_values(draft, &doomed, &values)?);
    swept.erased = destroy(draft, &doomed)?;
    rewrite::messages(writing.embeddings, draft, &doomed, &redactor, &mut swept)?;
    rewrite::notes(writing.embeddings, draft, &doomed, &redactor, &mut swept)?;
    rewrite::records(draft, &doomed, &redactor, &mut swept)?;
    swept.review.extend(still_holding(draft, &values)?);
    Ok(swept)
}

/// The values to look for in other texts. Nobody asked to erase what an erased message merely said,
/// or the rival value of a flag that goes with its fact.
fn asked_values(facts: &[Held], named: &Doomed, orphans: &HashSet<Number>) -> Vec<String> {
    let asked = |fact: &&Held| {
        named.contains_key(&fact.number) || !orphans.contains(&fact.number) && fact.flag.is_none()
    };
    let worded = facts
        .iter()
        .filter(asked)
        .filter(|fact| fact.value.is_string());
    let mut values: Vec<_> = worded.map(|fact| name_key(&fact.gist())).collect();
    values.retain(|value| value.len() < TOO_LONG_TO_SEEK);
    values.sort();
    values.dedup();
    values
}

/// Raises a flag for each fact that the caller may not erase. One value's own flags go with it, and need none.
fn propose_erasure(
    writer: &mut FactsWriter,
    guarded: &[Held],
    named: &Doomed,
) -> Result<Vec<Change>> {
    let covered = |flag: &Held| {
        let carries = |fact: &Held| fact.slot == flag.slot && fact.member == flag.member;
        flag.value.is_null()
            || guarded
                .iter()
                .any(|fact| fact.flag.is_none() && carries(fact))
    };
    let asked = |fact: &Held| {
        named.contains_key(&fact.number) || fact.source.is_some_and(|n| named.contains_key(&n))
    };
    let needed = guarded
        .iter()
        .filter(|fact| fact.flag.is_none() || asked(fact) && !covered(fact));
    needed
        .map(|fact| writer.propose(fact, Proposal::Erase, |_| {}))
        .collect()
}

/// The values that are taken out wherever they stand: those that no other fact holds, and that could not be
/// there by chance. Other facts lose the cues that would tell of one.
fn free_values(draft: &mut Draft, doomed: &Doomed, values: &[String]) -> Result<Vec<String>> {
    let distinctive = |value: &&String| {
        let least = if value.contains(char::is_alphabetic) {
            DISTINCTIVE_WORD
        } else {
            DISTINCTIVE_NUMBER
        };
        value.len() >= least
    };
    let values = values.iter().filter(distinctive).collect::<Vec<_>>();
    let mut still_held = HashSet::new();
    each(draft.space, |fact: Held| {
        if doomed.contains_key(&fact.number) {
            return Ok(());
        }
        let text = fact.text();
        still_held.extend(
            values
                .iter()
                .filter(|value| !occurrences(&text, value).is_empty())
                .copied(),
        );
        let tells = |cue: &String| {
            values
                .iter()
                .any(|value| !occurrences(value, cue).is_empty())
        };
        if fact.cues.iter().any(tells)
            && let Some(mut fact) = draft.get::<FactRecord>(fact.number)?
        {
            fact.cues.retain(|cue| !tells(cue));
            draft.put(fact)?;
        }
        Ok(())
    })?;
    Ok(values
        .into_iter()
        .filter(|value| !still_held.contains(value))
        .cloned()
        .collect())
}

/// The items that, as the draft leaves them, still have one of the values in some text or name.
fn still_holding(draft: &Draft, values: &[String]) -> Result<Vec<Id>> {
    let values: Vec<_> = values
        .iter()
        .filter(|value| value.len() >= WORTH_REVIEW)
        .collect();
    if values.is_empty() {
        return Ok(Vec::new());
    }
    let (space, mut ids) = (draft.space, Vec::new());
    space.walk_rows(Scan::kept(), |row| {
        let Some(raw) = draft
            .raw(row.number)
            .cloned()
            .or_else(|| space.unseal(&row).ok())
        else {
            return Ok(true);
        };
        let mut record = serde_json::from_slice(&raw.json).unwrap_or_default();
        let mut holds = false;
        each_string(&mut record, &mut |text| {
            holds |= values
                .iter()
                .any(|value| !occurrences(text, value).is_empty())
        });
        ids.extend(
            (holds && (is_content(raw.kind) || raw.kind == Kind::Chunk))
                .then(|| space.id(raw.number)),
        );
        Ok(true)
    })?;
    Ok(ids)
}
