//! How do notes and documents go in and out?
//!
//! They are kept as they are, in searchable passages. No facts are drawn from them.

use super::echoes::echoes;
use super::{FactsWriter, Writing};
use crate::ledger::Draft;
use crate::model::{
    DocumentRecord, Item, Kind, NoteRecord, Number, Policy, Result, State, Time, Vectors,
};
use crate::search::Searchable;
use crate::store::States;
use crate::text::sentences::{PASSAGE, passages, sentences};

/// Stores a note, with its passages, vectors and the facts that it repeats.
pub(crate) fn write_note(
    writing: Writing,
    draft: &mut Draft,
    mut note: NoteRecord,
) -> Result<Number> {
    let said: Vec<_> = sentences(&note.text)
        .into_iter()
        .map(|sentence| sentence.range)
        .collect();
    note.mentions = FactsWriter::within(writing, draft, &Policy::default(), |known| {
        echoes(known, &note.text, &said, &[])
    })?;
    note.passages = passages(&note.text, PASSAGE);
    let mut item = draft.item(note);
    item.vectors = writing.embeddings.of(Kind::Note, &item.record.passages())?;
    let number = item.number;
    draft.put(item).map(|()| number)
}

/// Takes one version of a document out of recall. Those that it has overtaken go too, or they would be served again.
pub(crate) fn retire(draft: &mut Draft, version: Item<DocumentRecord>, state: State) -> Result<()> {
    retire_overtaken(draft, &version)?;
    end(draft, version, state, draft.at)
}

pub(crate) fn retire_overtaken(draft: &mut Draft, by: &DocumentRecord) -> Result<()> {
    let mut overtaken = draft.space.versions(&by.project, &by.name, States::Live)?;
    overtaken.retain(|other| by.has_begun(draft.space.now) && other.start() < by.start());
    overtaken
        .into_iter()
        .try_for_each(|other| end(draft, other, State::Superseded, by.start()))
}

fn end(draft: &mut Draft, mut version: Item<DocumentRecord>, state: State, at: Time) -> Result<()> {
    for chunk in draft.space.chunks(&version, States::Live)? {
        draft.put_as(
            state,
            Item {
                vectors: Vectors::default(),
                ..chunk
            },
        )?;
    }
    version.ended_at = Some(at);
    draft.put_as(state, version)
}
