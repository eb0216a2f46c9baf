//! How are the items that stay rid of what was erased?
//!
//! Texts are redacted and indexed again, and caches are dropped.

use super::follow::{Doomed, each};
use super::redact::{Edits, Redactor};
use super::swept::Swept;
use crate::engine::Embeddings;
use crate::ledger::Draft;
use crate::model::{
    ArtifactRecord, DecisionRecord, ERASED, Item, MessageRecord, NoteRecord, Number, Record,
    ReplyRecord, Result, SessionRecord, SummaryRecord, Vectors,
};
use crate::search::Searchable;
use crate::text::sentences::{PASSAGE, passages, sentences};
use crate::write::index_whole;

/// An erasure must not wait for a model. A text with no vector is still found by its words.
fn embed<T: Searchable>(embeddings: &Embeddings, text: &T) -> Vectors {
    embeddings.of(T::KIND, &text.passages()).unwrap_or_default()
}

pub(super) fn messages(
    embeddings: &Embeddings,
    draft: &mut Draft,
    doomed: &Doomed,
    redactor: &Redactor,
    swept: &mut Swept,
) -> Result<()> {
    let space = draft.space;
    each(space, |mut message: Item<MessageRecord>| {
        let (before, old) = (message.record.clone(), message.text());
        let edits = redactor.edits(&old, &message.mentions);
        redactor.fields(&mut message.record.message, &edits);
        redactor.data(&mut message.record.metadata, &edits);
        if doomed.contains_key(&message.number) || message.record == before {
            return Ok(());
        }
        let new = message.text();
        message.mentions = redactor.moved(&before.mentions, (&old, &new), &edits);
        swept.redacted.push(message.number);
        if message.session.is_none() && !new.replace(ERASED, "").contains(char::is_alphanumeric) {
            draft.erase_item(&message);
            return Ok(());
        }
        index_whole(&mut message);
        if message.session.is_none() && message.job.is_none() {
            // As many sentences are searchable as were, the unread ones first.
            let mut left: Vec<_> = sentences(&new).into_iter().map(|it| it.range).collect();
            left.retain(|range| &new[range.clone()] != ERASED);
            left.sort_by_key(|range| {
                message
                    .mentions
                    .iter()
                    .any(|it| it.stated && it.sentence == *range)
            });
            left.truncate(before.passages.len());
            left.sort_by_key(|range| range.start);
            message.passages = left;
        }
        message.vectors = embed(embeddings, &message.record);
        draft.update(message)
    })
}

/// `rolled_up` are the sentences of the erased notes that went into rollups.
pub(super) fn notes(
    embeddings: &Embeddings,
    draft: &mut Draft,
    doomed: &Doomed,
    rolled_up: &[String],
    redactor: &Redactor,
    swept: &mut Swept,
) -> Result<()> {
    let space = draft.space;
    each(space, |mut note: Item<NoteRecord>| {
        let before = note.record.clone();
        let edits = redactor.edits(&before.text, &before.mentions);
        note.text = redactor.text(&before.text, &edits);
        redactor.data(&mut note.record.labels.metadata, &edits);
        note.labels
            .tags
            .iter_mut()
            .for_each(|tag| *tag = redactor.text(tag, &edits));
        if doomed.contains_key(&note.number) {
            return Ok(());
        }
        // An LLM may have put an erased note into other words.
        let is_derived = before.derived_from.iter().any(|n| doomed.contains_key(n));
        if is_derived && !rolled_up.iter().all(|it| before.text.contains(it)) {
            swept.review.insert(note.number);
        }
        if note.record == before {
            return Ok(());
        }
        note.mentions = redactor.moved(&before.mentions, (&before.text, &note.text), &edits);
        note.passages = passages(&note.text, PASSAGE);
        note.vectors = embed(embeddings, &note.record);
        swept.redacted.push(note.number);
        draft.update(note)
    })
}

/// Artifacts, session state and decisions, and the caches: summaries and stored replies.
pub(super) fn records(
    draft: &mut Draft,
    doomed: &Doomed,
    redactor: &Redactor,
    swept: &mut Swept,
) -> Result<()> {
    fn rewrite<T: Record + Clone>(
        draft: &mut Draft,
        doomed: &Doomed,
        done: &mut Vec<Number>,
        change: impl Fn(&mut T),
    ) -> Result<()> {
        each(draft.space, |stored: Item<T>| {
            let Some(mut item) = draft
                .get::<T>(stored.number)?
                .filter(|_| !doomed.contains_key(&stored.number))
            else {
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
    rewrite(draft, doomed, done, |artifact: &mut ArtifactRecord| {
        artifact.text = redactor.text(&artifact.text, &Edits::default())
    })?;
    rewrite(draft, doomed, done, |session: &mut SessionRecord| {
        redactor.data(&mut session.state, &Edits::THOROUGH)
    })?;
    rewrite(draft, doomed, done, |decision: &mut DecisionRecord| {
        let count = decision.facts.len();
        decision
            .facts
            .retain(|fact| fact.id.space != space || !doomed.contains_key(&fact.id.number));
        decision.erased += count - decision.facts.len();
        decision.action = redactor.text(&decision.action, &Edits::default());
        redactor.data(&mut decision.metadata, &Edits::default());
    })?;
    rewrite(draft, doomed, &mut Vec::new(), |reply: &mut ReplyRecord| {
        reply.reply = serde_json::Value::Null
    })?;
    each(draft.space, |summary: Item<SummaryRecord>| {
        draft.erase_item(&summary);
        Ok(())
    })
}
