//! What goes with an erased item?
//!
//! What was derived from it goes whole: a message's facts, a fact's other rows and flags, a document's
//! chunks, a rollup's originals. A text that merely holds an erased value is redacted. Caches are dropped.

use std::collections::{BTreeMap, HashSet};

use super::redact::Redactor;
use crate::ledger::{Draft, Space};
use crate::model::*;
use crate::ops::facts_writer::FactsWriter;
use crate::ops::intake::MARK;
use crate::ops::{Call, forget, intake};
use crate::reconcile::Held;
use crate::search::Searchable;
use crate::store::{Scan, States};
use crate::text::sentences::{passages, sentences};
use crate::text::terms::{name_key, occurrences};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// The items, and all that holds their content. A gated fact is only flagged unless `approved`.
    Lineage { approved: bool },
    /// The items alone, as when they have aged out.
    Items,
}

#[derive(Default)]
pub(crate) struct Swept {
    pub erased: u64,
    pub redacted: Vec<Number>,
    pub review: Vec<Id>,
    /// The texts of the erased facts, to look for paraphrases of.
    pub said: Vec<String>,
    pub changes: Vec<Change>,
}

pub(super) fn is_content(kind: Kind) -> bool {
    !matches!(kind, Kind::Actor | Kind::Marker | Kind::Reply | Kind::Summary | Kind::Settings | Kind::Chunk)
}

/// The version and kind of each item that is to go.
type Doomed = BTreeMap<Number, (i64, Kind)>;

/// Visits every item of a kind that can still be read.
fn each<T: Record>(space: &Space, mut visit: impl FnMut(Item<T>) -> Result<()>) -> Result<()> {
    space.walk_rows(Scan { kind: Some(T::KIND), states: States::Kept, ..Scan::default() }, |row| {
        match space.unseal(&row).and_then(|raw| raw.typed()) {
            Err(error) if error.code == ErrorCode::Damaged => Ok(true),
            item => visit(item?).map(|()| true),
        }
    })
}

fn doom<T: Record>(doomed: &mut Doomed, item: &Item<T>) {
    doomed.insert(item.number, (item.version, T::KIND));
}

fn doom_where<T: Record>(space: &Space, doomed: &mut Doomed, goes: impl Fn(&T, &Doomed) -> bool) -> Result<()> {
    each(space, |item: Item<T>| {
        if goes(&item, doomed) {
            doom(doomed, &item);
        }
        Ok(())
    })
}

pub(crate) fn sweep(
    call: &Call,
    draft: &mut Draft,
    policy: &Policy,
    targets: &[Number],
    reach: Extent,
) -> Result<Swept> {
    let (space, mut swept, mut redactor) = (draft.space, Swept::default(), Redactor::default());
    let rows = space
        .ledger
        .store
        .numbered(space.head.space, targets)?
        .into_iter()
        .filter(|row| row.state != State::Erased as i64);
    let mut doomed: Doomed =
        rows.filter_map(|row| Some((row.number, (row.version, Kind::from_number(row.kind)?)))).collect();
    if doomed.is_empty() {
        return Ok(swept);
    }
    follow_texts(space, &mut doomed, &mut redactor, reach)?;
    if let Extent::Lineage { approved } = reach {
        let (named, mut facts) = (doomed.clone(), follow_facts(space, &doomed)?);
        swept.changes = FactsWriter::within(call, draft, policy, |writer| {
            let guarded: Vec<_> = facts.extract_if(.., |fact| !approved && writer.objection(fact).is_some()).collect();
            facts.iter().try_for_each(|fact| writer.withdraw(fact.number))?;
            doomed.retain(|number, _| guarded.iter().all(|fact| fact.number != *number));
            propose_erasure(writer, &guarded, &named)
        })?;
        facts.iter().for_each(|fact| doom(&mut doomed, fact));
        collect_values(draft, &facts, (&named, &doomed), &mut redactor, &mut swept)?;
    }
    for (&number, &(version, kind)) in &doomed {
        if kind == Kind::Message
            && let Ok(Some(message)) = space.get::<MessageRecord>(number)
        {
            forget::leave_session(draft, &message)?;
        }
        swept.erased += u64::from(is_content(kind));
        draft.erase(number, version, kind);
    }
    if reach != Extent::Items {
        redact_messages(call, draft, &doomed, &redactor, &mut swept)?;
        redact_notes(call, draft, &doomed, &redactor, &mut swept)?;
        redact_records(draft, &doomed, &redactor, &mut swept)?;
    }
    Ok(swept)
}

/// Raises a flag for each fact that the caller may not erase. One value's own flags go with it, and need none.
fn propose_erasure(writer: &mut FactsWriter, guarded: &[Held], named: &Doomed) -> Result<Vec<Change>> {
    let covered = |flag: &Held| {
        let carries = |fact: &Held| fact.slot == flag.slot && fact.member == flag.member;
        flag.value.is_null() || guarded.iter().any(|fact| fact.flag.is_none() && carries(fact))
    };
    let asked = |fact: &Held| named.contains_key(&fact.number) || fact.source.is_some_and(|n| named.contains_key(&n));
    let needed = guarded.iter().filter(|fact| fact.flag.is_none() || asked(fact) && !covered(fact));
    needed.map(|fact| writer.propose(fact, Proposal::Erase, |_| {})).collect()
}

/// Documents in every version, artifacts that hold a message, and notes on either side of a rollup.
fn follow_texts(space: &Space, doomed: &mut Doomed, redactor: &mut Redactor, reach: Extent) -> Result<()> {
    let mut names = Vec::new();
    each(space, |document: Item<DocumentRecord>| {
        names.extend((doomed.contains_key(&document.number) && reach != Extent::Items).then(|| document.place().group));
        Ok(())
    })?;
    doom_where(space, doomed, |document: &DocumentRecord, _| names.contains(&document.place().group))?;
    if doomed.values().any(|(_, kind)| *kind == Kind::Document) {
        doom_where(space, doomed, |chunk: &ChunkRecord, doomed| doomed.contains_key(&chunk.document))?;
    }
    doom_where(space, doomed, |file: &ArtifactRecord, doomed| file.source.is_some_and(|n| doomed.contains_key(&n)))?;
    if reach == Extent::Items {
        return Ok(());
    }
    let mut notes = Vec::new();
    each(space, |note: Item<NoteRecord>| {
        notes.push(Item { vectors: Vectors::default(), ..note });
        Ok(())
    })?;
    // A rollup is newer than its originals, so going backwards reaches rollups of rollups.
    let mut originals = HashSet::new();
    for note in notes.iter().rev() {
        let files_artifact =
            note.derived_from.iter().any(|n| doomed.get(n).is_some_and(|(_, kind)| *kind == Kind::Artifact));
        if doomed.contains_key(&note.number) || originals.contains(&note.number) || files_artifact {
            doom(doomed, note);
            originals.extend(note.derived_from.iter().copied());
        }
    }
    let rolled_up = |note: &&Item<NoteRecord>| doomed.contains_key(&note.number) && note.state == State::Superseded;
    for note in notes.iter().filter(rolled_up).filter(|note| !originals.contains(&note.number)) {
        redactor.phrases.extend(sentences(&note.text).into_iter().map(|sentence| note.text[sentence.range].to_owned()));
    }
    Ok(())
}

/// The facts that are named or that only erased messages stated, with their other rows and their flags.
fn follow_facts(space: &Space, doomed: &Doomed) -> Result<Vec<Held>> {
    let mut stated_elsewhere = HashSet::new();
    each(space, |message: Item<MessageRecord>| {
        let kept = message
            .mentions
            .iter()
            .filter(|mention| mention.stated && !mention.past && !doomed.contains_key(&message.number));
        stated_elsewhere.extend(kept.map(|mention| mention.fact));
        Ok(())
    })?;
    let (mut values, mut numbers, mut facts) = (HashSet::new(), HashSet::new(), Vec::new());
    each(space, |fact: Held| {
        if doomed.contains_key(&fact.number) && !fact.member.is_empty() {
            values.insert((fact.slot.clone(), fact.member.clone()));
        }
        Ok(())
    })?;
    each(space, |fact: Held| {
        let orphan =
            fact.source.is_some_and(|source| doomed.contains_key(&source)) && !stated_elsewhere.contains(&fact.number);
        let same = values.contains(&(fact.slot.clone(), fact.member.clone()));
        if doomed.contains_key(&fact.number)
            || orphan
            || same
            || fact.conflicts_with().is_some_and(|n| numbers.contains(&n))
        {
            numbers.insert(fact.number);
            facts.push(fact);
        }
        Ok(())
    })?;
    Ok(facts)
}

/// Decides which values are taken out everywhere, and notes the facts that still hold one.
fn collect_values(
    draft: &mut Draft,
    facts: &[Held],
    (targets, doomed): (&Doomed, &Doomed),
    redactor: &mut Redactor,
    swept: &mut Swept,
) -> Result<()> {
    let space = draft.space;
    redactor.facts = facts.iter().map(|fact| (fact.number, as_text(&fact.value).into_owned())).collect();
    swept.said = facts.iter().filter(|fact| fact.flag.is_none()).map(|fact| fact.text()).collect();
    // A short or numeric value could stand anywhere by chance. So could what an erased message merely said.
    let distinctive =
        |value: &&str| value.len() < 1000 && value.len() >= if value.contains(char::is_alphabetic) { 4 } else { 7 };
    let named = facts.iter().filter(|fact| fact.source.is_none_or(|source| !doomed.contains_key(&source)));
    // A flag goes with the fact that it challenges, but nobody asked to erase the rival value.
    let named = named.filter(|fact| fact.flag.is_none() || targets.contains_key(&fact.number));
    let mut values: Vec<_> = named.filter_map(|fact| fact.value.as_str()).filter(distinctive).map(name_key).collect();
    values.sort();
    values.dedup();
    let mut still_held = HashSet::new();
    each(space, |fact: Held| {
        if doomed.contains_key(&fact.number) {
            return Ok(());
        }
        let text = fact.text();
        for value in values.iter().filter(|value| !occurrences(&text, value).is_empty()) {
            swept.review.push(space.id(fact.number));
            still_held.insert(value.clone());
        }
        let tells = |cue: &String| values.iter().any(|value| !occurrences(value, cue).is_empty());
        if fact.cues.iter().any(tells)
            && let Some(mut fact) = draft.get::<FactRecord>(fact.number)?
        {
            fact.cues.retain(|cue| !tells(cue));
            draft.put(fact)?;
        }
        Ok(())
    })?;
    redactor.phrases.extend(values.into_iter().filter(|value| !still_held.contains(value)));
    Ok(())
}

/// An erasure must not wait for a model. A text with no vector is still found by its words.
fn embed(call: &Call, text: &impl Searchable) -> Vectors {
    call.embed(&text.passages()).unwrap_or_default()
}

fn redact_messages(
    call: &Call,
    draft: &mut Draft,
    doomed: &Doomed,
    redactor: &Redactor,
    swept: &mut Swept,
) -> Result<()> {
    let space = draft.space;
    each(space, |mut message: Item<MessageRecord>| {
        let (before, old) = (message.record.clone(), message.text());
        let replaced = redactor.sentences(&old, &message.mentions);
        redactor.fields(&mut message.record.message, &replaced);
        redactor.fields(&mut message.record.metadata, &replaced);
        if doomed.contains_key(&message.number) || message.record == before {
            return Ok(());
        }
        let new = message.text();
        message.mentions = redactor.moved(&before.mentions, (&old, &new), &replaced);
        swept.redacted.push(message.number);
        if message.session.is_none() && !new.replace(MARK, "").contains(char::is_alphanumeric) {
            draft.erase_item(&message);
            return Ok(());
        }
        intake::index_whole(&mut message);
        if message.session.is_none() && message.job.is_none() {
            let unread = |range: &std::ops::Range<usize>| {
                &new[range.clone()] != MARK && message.mentions.iter().all(|m| !m.stated || m.sentence != *range)
            };
            message.passages = sentences(&new).into_iter().map(|sentence| sentence.range).filter(unread).collect();
            message.passages.truncate(before.passages.len());
        }
        message.vectors = embed(call, &message.record);
        draft.update(message)
    })
}

fn redact_notes(call: &Call, draft: &mut Draft, doomed: &Doomed, redactor: &Redactor, swept: &mut Swept) -> Result<()> {
    let space = draft.space;
    each(space, |mut note: Item<NoteRecord>| {
        let before = note.record.clone();
        let replaced = redactor.sentences(&before.text, &before.mentions);
        note.text = redactor.text(&before.text, &replaced);
        redactor.fields(&mut note.record.labels.metadata, &replaced);
        if doomed.contains_key(&note.number) {
            return Ok(());
        }
        // An LLM may have put an erased note into other words.
        swept.review.extend(before.derived_from.iter().any(|n| doomed.contains_key(n)).then(|| space.id(note.number)));
        if note.record == before {
            return Ok(());
        }
        note.mentions = redactor.moved(&before.mentions, (&before.text, &note.text), &replaced);
        note.passages = passages(&note.text, intake::PASSAGE);
        note.vectors = embed(call, &note.record);
        swept.redacted.push(note.number);
        draft.update(note)
    })
}

/// Artifacts, session state and decisions, and the caches: summaries and stored replies.
fn redact_records(draft: &mut Draft, doomed: &Doomed, redactor: &Redactor, swept: &mut Swept) -> Result<()> {
    fn rewrite<T: Record + Clone>(
        draft: &mut Draft,
        doomed: &Doomed,
        done: &mut Vec<Number>,
        change: impl Fn(&mut T),
    ) -> Result<()> {
        each(draft.space, |stored: Item<T>| {
            let Some(mut item) = draft.get::<T>(stored.number)?.filter(|_| !doomed.contains_key(&stored.number)) else {
                return Ok(());
            };
            let before = serde_json::json!(item.record);
            change(&mut item.record);
            if serde_json::json!(item.record) == before {
                return Ok(());
            }
            done.push(item.number);
            draft.update(item)
        })
    }
    let (done, space) = (&mut swept.redacted, draft.space.head.space);
    rewrite(draft, doomed, done, |artifact: &mut ArtifactRecord| artifact.text = redactor.text(&artifact.text, &[]))?;
    rewrite(draft, doomed, done, |session: &mut SessionRecord| redactor.fields(&mut session.state, &[]))?;
    rewrite(draft, doomed, done, |decision: &mut DecisionRecord| {
        let count = decision.facts.len();
        decision.facts.retain(|fact| fact.id.space != space || !doomed.contains_key(&fact.id.number));
        decision.erased += count - decision.facts.len();
        decision.action = redactor.text(&decision.action, &[]);
        redactor.fields(&mut decision.metadata, &[]);
    })?;
    rewrite(draft, doomed, &mut Vec::new(), |reply: &mut ReplyRecord| reply.reply = serde_json::Value::Null)?;
    each(draft.space, |summary: Item<SummaryRecord>| {
        draft.erase_item(&summary);
        Ok(())
    })
}
