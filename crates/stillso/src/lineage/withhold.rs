//! What may still tell of an erased fact, and so waits for a person?
//!
//! A reply can give a fact away in other words, and a text may hold its value for some other reason. Code cannot tell,
//! so it neither rewrites nor serves them: each is withheld whole until somebody releases or erases it.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::follow::each;
use super::redact::Redactor;
use crate::ledger::{Draft, Raw, Space};
use crate::model::{
    ArtifactRecord, ChunkRecord, DecisionRecord, DocumentRecord, Error, FactRecord, Item, Kind,
    Mention, MessageRecord, NoteRecord, Number, Record, Result, SessionRecord, State, each_string,
};
use crate::store::Scan;
use crate::write::sessions::leave_session;

/// What the assistant and its tools said after a turn that stated one of the facts, up to the user's next turn.
pub(super) fn replies(space: &Space, facts: &HashSet<Number>) -> Result<BTreeSet<Number>> {
    let (mut answering, mut replies) = (HashSet::new(), BTreeSet::new());
    each(space, |message: Item<MessageRecord>| {
        let Some(session) = &message.session else {
            return Ok(());
        };
        let states_one = |it: &Mention| it.stated && facts.contains(&it.fact);
        match message.role() {
            "user" => {
                answering.remove(session);
                answering.extend(
                    message
                        .mentions
                        .iter()
                        .any(states_one)
                        .then(|| session.clone()),
                );
            }
            "system" | "developer" => {}
            _ => replies.extend(answering.contains(session).then_some(message.number)),
        }
        Ok(())
    })?;
    Ok(replies)
}

/// The items that, as the draft leaves them, still have one of the values in some text or name.
pub(super) fn still_holding(draft: &Draft, redactor: &Redactor) -> Result<Vec<Number>> {
    let (space, mut numbers) = (draft.space, Vec::new());
    if redactor.sought.is_empty() {
        return Ok(numbers);
    }
    space.walk_rows(Scan::kept(), |row| {
        let raw = draft
            .raw(row.number)
            .cloned()
            .or_else(|| space.unseal(&row).ok());
        numbers.extend(raw.filter(|raw| holds(raw, redactor)).map(|raw| raw.number));
        Ok(true)
    })?;
    Ok(numbers)
}

fn holds(raw: &Raw, redactor: &Redactor) -> bool {
    // Only what a caller wrote counts, and not the record's own times, roles and names of actors.
    const WRITTEN: [&str; 18] = [
        "arguments",
        "audio",
        "function_call",
        "input",
        "output",
        "parts",
        "action",
        "content",
        "headings",
        "labels",
        "metadata",
        "name",
        "subject",
        "tags",
        "text",
        "tool_calls",
        "value",
        "wording",
    ];
    let spared = match raw.kind {
        Kind::Message => raw
            .record()
            .map(|it: MessageRecord| redactor.edits(&it.text(), &it.mentions).spared),
        Kind::Note => raw
            .record()
            .map(|it: NoteRecord| redactor.edits(&it.text, &it.mentions).spared),
        Kind::Fact
        | Kind::Artifact
        | Kind::Document
        | Kind::Chunk
        | Kind::Decision
        | Kind::Session => Ok(Vec::new()),
        _ => return false,
    };
    let (spared, mut record) = (
        spared.unwrap_or_default(),
        serde_json::from_slice::<Value>(&raw.json).unwrap_or_default(),
    );
    let mut found = false;
    for holder in ["", "/message"] {
        let fields = record
            .pointer_mut(holder)
            .and_then(Value::as_object_mut)
            .into_iter()
            .flatten();
        for (_, field) in fields.filter(|(name, _)| WRITTEN.contains(&name.as_str())) {
            each_string(field, &mut |text| {
                let rest = spared.iter().fold(std::mem::take(text), |text, sentence| {
                    text.replace(sentence, "")
                });
                found |= redactor
                    .sought
                    .find(&rest)
                    .iter()
                    .any(|(_, phrase)| phrase.is_telling);
            });
        }
    }
    found
}

/// Whether a text that is only like an erased fact has a reason to be: it states a fact that stays, or it belongs to
/// another project.
pub(super) fn is_apart(draft: &Draft, number: Number, fact: &FactRecord) -> Result<bool> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Text {
        project: Option<String>,
        mentions: Vec<Mention>,
    }
    let raw = draft.space.raw(draft.space.id(number))?;
    let text: Text = raw
        .and_then(|raw| serde_json::from_slice(&raw.json).ok())
        .unwrap_or_default();
    let projects = text.project.as_ref().zip(fact.slot.project.as_ref());
    Ok(projects.is_some_and(|(its, ours)| its != ours) || text.mentions.iter().any(|it| it.stated))
}

/// Stops serving an item, if it is a live text.
pub(super) fn withhold(draft: &mut Draft, number: Number) -> Result<()> {
    fn of_kind<T: Record>(draft: &mut Draft, number: Number) -> Result<()> {
        let item = draft.get::<T>(number)?.filter(|item| item.state.is_live());
        item.map_or(Ok(()), |item| draft.put_as(State::Withheld, item))
    }
    let raw = draft.raw(number).cloned().map_or_else(
        || draft.space.raw(draft.space.id(number)),
        |raw| Ok(Some(raw)),
    )?;
    match raw.map(|raw| raw.kind) {
        Some(Kind::Message) => {
            if let Some(message) = draft.get(number)? {
                leave_session(draft, &message)?;
            }
            of_kind::<MessageRecord>(draft, number)
        }
        Some(Kind::Note) => of_kind::<NoteRecord>(draft, number),
        Some(Kind::Chunk) => of_kind::<ChunkRecord>(draft, number),
        Some(Kind::Artifact) => of_kind::<ArtifactRecord>(draft, number),
        Some(Kind::Decision) => of_kind::<DecisionRecord>(draft, number),
        _ => Ok(()),
    }
}

/// Serves a withheld item again.
pub(crate) fn release(draft: &mut Draft, raw: Raw) -> Result<()> {
    let space = draft.space;
    match raw.kind {
        Kind::Message => {
            let message = raw.typed::<MessageRecord>()?;
            let stored = message
                .session
                .as_deref()
                .map(|name| space.at::<SessionRecord>(&SessionRecord::named(name)));
            if let Some(stored) = stored.transpose()?.flatten() {
                let mut session = draft.get(stored.number)?.unwrap_or(stored);
                session.messages += 1;
                draft.put(session)?;
            }
            draft.put(message)
        }
        Kind::Chunk => {
            let chunk = raw.typed::<ChunkRecord>()?;
            // Its document may have been replaced meanwhile.
            let document = space.get::<DocumentRecord>(chunk.document)?;
            draft.put_as(
                document.map_or(State::Retracted, |document| document.state),
                chunk,
            )
        }
        Kind::Artifact => {
            let artifact = raw.typed::<ArtifactRecord>()?;
            if space.at::<ArtifactRecord>(&artifact.place())?.is_some() {
                return Err(Error::conflict(
                    "another artifact has taken its name",
                    "Rename that one first.",
                ));
            }
            draft.put(artifact)
        }
        Kind::Note => draft.put(raw.typed::<NoteRecord>()?),
        _ => draft.put(raw.typed::<DecisionRecord>()?),
    }
}
