//! How do notes and documents go in and out?
//!
//! They are kept as they are, in searchable passages. No facts are drawn from them.

use super::echoes::echoes;
use super::{FactsWriter, Writing};
use crate::ledger::Draft;
use crate::model::{
    ChunkRecord, DocumentRecord, Item, NoteRecord, Number, Policy, Result, State, Vectors,
};
use crate::search::Searchable;
use crate::store::Scan;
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
    item.vectors = writing.embeddings.of(&item.record.passages())?;
    let number = item.number;
    draft.put(item).map(|()| number)
}

/// Takes a document and its chunks out of recall.
pub(crate) fn retire(
    draft: &mut Draft,
    mut document: Item<DocumentRecord>,
    state: State,
) -> Result<()> {
    let group = Some(DocumentRecord::group(&document.project, &document.name));
    for chunk in draft.space.list::<ChunkRecord>(Scan {
        group,
        ..Scan::default()
    })? {
        draft.put_as(
            state,
            Item {
                vectors: Vectors::default(),
                ..chunk
            },
        )?;
    }
    document.ended_at = Some(draft.at);
    draft.put_as(state, document)
}
