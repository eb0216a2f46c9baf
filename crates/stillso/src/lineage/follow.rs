//! What was derived from an item, and so goes whole with it?
//!
//! A message's facts, a fact's other rows and flags, a document's chunks, a rollup's originals. This only reads.

use std::collections::{BTreeMap, HashSet};

use super::sought::Sought;
use crate::ledger::Space;
use crate::model::{
    ArtifactRecord, ChunkRecord, DocumentRecord, ErrorCode, Item, Kind, MessageRecord, NoteRecord,
    Number, Record, Result, State, Vectors,
};
use crate::reconcile::Held;
use crate::store::Scan;
use crate::text::sentences::sentences;

/// The version and kind of each item that is to go.
pub(super) type Doomed = BTreeMap<Number, (i64, Kind)>;

/// Visits every item of a kind that can still be read.
pub(super) fn each<T: Record>(
    space: &Space,
    mut visit: impl FnMut(Item<T>) -> Result<()>,
) -> Result<()> {
    space.walk_rows(
        Scan {
            kind: Some(T::KIND),
            ..Scan::kept()
        },
        |row| match space.unseal(&row).and_then(|raw| raw.typed()) {
            Err(error) if error.code == ErrorCode::Damaged => Ok(true),
            item => visit(item?).map(|()| true),
        },
    )
}

pub(super) fn doom<T: Record>(doomed: &mut Doomed, item: &Item<T>) {
    doomed.insert(item.number, (item.version, T::KIND));
}

fn doom_where<T: Record>(
    space: &Space,
    doomed: &mut Doomed,
    goes: impl Fn(&T, &Doomed) -> bool,
) -> Result<()> {
    each(space, |item: Item<T>| {
        if goes(&item, doomed) {
            doom(doomed, &item);
        }
        Ok(())
    })
}

/// Those of the items that are still there, damaged or not.
pub(super) fn standing(space: &Space, numbers: &[Number]) -> Result<Doomed> {
    let rows = space
        .ledger
        .store
        .numbered(space.head.space, numbers)?
        .into_iter();
    let rows = rows.filter(|row| row.state != State::Erased as i64);
    Ok(rows
        .filter_map(|row| Some((row.number, (row.version, Kind::from_number(row.kind)?))))
        .collect())
}

/// A document's chunks, and the artifact that holds a message.
pub(super) fn parts(space: &Space, doomed: &mut Doomed) -> Result<()> {
    if doomed.values().any(|(_, kind)| *kind == Kind::Document) {
        doom_where(space, doomed, |chunk: &ChunkRecord, doomed| {
            doomed.contains_key(&chunk.document)
        })?;
    }
    doom_where(space, doomed, |file: &ArtifactRecord, doomed| {
        file.source.is_some_and(|n| doomed.contains_key(&n))
    })
}

/// Every version of a document.
pub(super) fn versions(space: &Space, doomed: &mut Doomed) -> Result<()> {
    let mut names = HashSet::new();
    each(space, |document: Item<DocumentRecord>| {
        names.extend(
            doomed
                .contains_key(&document.number)
                .then(|| document.place().group),
        );
        Ok(())
    })?;
    doom_where(space, doomed, |document: &DocumentRecord, _| {
        names.contains(&document.place().group)
    })
}

/// The notes on either side of a rollup. Gives the sentences that must be taken out of rollups that stay.
pub(super) fn notes(space: &Space, doomed: &mut Doomed) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    each(space, |note: Item<NoteRecord>| {
        notes.push(Item {
            vectors: Vectors::default(),
            ..note
        });
        Ok(())
    })?;
    // A rollup is newer than its originals, so going backwards reaches rollups of rollups.
    let mut originals = HashSet::new();
    for note in notes.iter().rev() {
        let files_artifact = note.derived_from.iter().any(|n| {
            doomed
                .get(n)
                .is_some_and(|(_, kind)| *kind == Kind::Artifact)
        });
        if doomed.contains_key(&note.number) || originals.contains(&note.number) || files_artifact {
            doom(doomed, note);
            originals.extend(note.derived_from.iter().copied());
        }
    }
    let rolled_up = |note: &&Item<NoteRecord>| {
        doomed.contains_key(&note.number) && note.state == State::Superseded
    };
    let gone = notes
        .iter()
        .filter(rolled_up)
        .filter(|note| !originals.contains(&note.number));
    Ok(gone
        .flat_map(|note| {
            sentences(&note.text)
                .into_iter()
                .map(|said| note.text[said.range].to_owned())
        })
        .collect())
}

/// The facts that are stated by the messages which `picks` chooses.
pub(crate) fn stated_by(
    space: &Space,
    picks: impl Fn(&Item<MessageRecord>) -> bool,
) -> Result<HashSet<Number>> {
    let mut facts = HashSet::new();
    each(space, |message: Item<MessageRecord>| {
        facts.extend(message.stated().filter(|_| picks(&message)));
        Ok(())
    })?;
    Ok(facts)
}

/// The facts that are named or that only erased messages stated, with their other rows, their flags and the rows that
/// they were moved from. Beside them are the numbers of those that merely go with a message.
pub(super) fn facts(space: &Space, doomed: &Doomed) -> Result<(Vec<Held>, HashSet<Number>)> {
    let mut doomed = doomed.clone();
    loop {
        let (facts, orphans) = facts_in_place(space, &doomed)?;
        let numbers: HashSet<_> = facts.iter().map(|fact| fact.number).collect();
        let before = doomed.len();
        each(space, |fact: Held| {
            let leads_there = fact.now.moved_to.is_some_and(|to| numbers.contains(&to));
            if leads_there && !numbers.contains(&fact.number) {
                doom(&mut doomed, &fact);
            }
            Ok(())
        })?;
        if doomed.len() == before {
            return Ok((facts, orphans));
        }
    }
}

fn facts_in_place(space: &Space, doomed: &Doomed) -> Result<(Vec<Held>, HashSet<Number>)> {
    let (mut stated_here, mut stated_elsewhere) = (HashSet::new(), HashSet::new());
    each(space, |message: Item<MessageRecord>| {
        if doomed.contains_key(&message.number) {
            stated_here.extend(message.stated());
        } else {
            stated_elsewhere.extend(message.stated());
        }
        Ok(())
    })?;

    let (mut values, mut orphans) = (HashSet::new(), HashSet::new());
    each(space, |fact: Held| {
        if doomed.contains_key(&fact.number) && !fact.member.is_empty() {
            values.insert((fact.slot.clone(), fact.member.clone()));
        }
        // The message that first stated it may have been erased before.
        let read_here = fact
            .source
            .is_some_and(|n| doomed.contains_key(&n) || stated_here.contains(&fact.number));
        orphans
            .extend((read_here && !stated_elsewhere.contains(&fact.number)).then_some(fact.number));
        Ok(())
    })?;

    let (mut numbers, mut facts) = (HashSet::new(), Vec::new());
    each(space, |fact: Held| {
        let same = values.contains(&(fact.slot.clone(), fact.member.clone()));
        let challenges = fact.conflicts_with().is_some_and(|n| numbers.contains(&n));
        if doomed.contains_key(&fact.number) || orphans.contains(&fact.number) || same || challenges
        {
            numbers.insert(fact.number);
            facts.push(fact);
        }
        Ok(())
    })?;
    Ok((facts, orphans))
}

/// The other statements that say one of the erased facts again, as "my diabetes is under control" does.
pub(super) fn restating(
    space: &Space,
    sought: &Sought,
    erased: &HashSet<Number>,
) -> Result<Vec<Held>> {
    let mut facts = Vec::new();
    each(space, |fact: Held| {
        let clause = fact
            .value
            .as_str()
            .filter(|_| fact.slot.statement && !erased.contains(&fact.number));
        if clause.is_some_and(|clause| sought.is_restated(&fact, clause)) {
            facts.push(fact);
        }
        Ok(())
    })?;
    Ok(facts)
}
