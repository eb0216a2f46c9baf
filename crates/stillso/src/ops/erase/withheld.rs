//! Which texts has an erasure set aside, and how does one come back?
//!
//! Only a person may look at them or release them: a model that could would be told what was erased.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::{Raw, Space};
use crate::lineage::release;
use crate::model::{
    ArtifactRecord, ChunkRecord, DecisionRecord, Error, Id, Kind, MessageRecord, NoteRecord,
    Result, State, limits,
};
use crate::ops::page::{Page, Pager};
use crate::retrieve::items::as_hit;
use crate::store::{Scan, States};

/// List the texts that an erasure withheld, because they may still tell what was erased. Erase or release each.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Withheld {
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
}

/// A text that is kept, and not served.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WithheldText {
    /// What `release` and `erase` take.
    pub id: Id,
    /// A message, a note, an artifact, a decision, or a chunk of a document.
    pub kind: Kind,
    /// Its words, without what was redacted.
    pub text: String,
}

/// Serve withheld texts again.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Release {
    /// From `withheld`, or from a receipt's `review`.
    pub ids: Vec<Id>,
}

/// What was released.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Released {
    /// How many of the items had been withheld.
    pub released: usize,
}

fn require_a_person(call: &Call) -> Result<()> {
    match call.caller.is_model {
        true => Err(Error::forbidden(
            "a model cannot review what an erasure withheld",
            "Ask the user to run `stillso withheld`.",
        )),
        false => Ok(()),
    }
}

/// The item's text, if it is withheld and the call sees it.
fn text_of(call: &Call, space: &Space, raw: &Raw) -> Result<Option<String>> {
    let (text, project) = match raw.kind {
        _ if raw.state != State::Withheld => return Ok(None),
        Kind::Message => raw
            .record()
            .map(|it: MessageRecord| (it.text(), it.project))?,
        Kind::Note => raw.record().map(|it: NoteRecord| (it.text, it.project))?,
        Kind::Artifact => raw
            .record()
            .map(|it: ArtifactRecord| (it.text, it.project))?,
        Kind::Decision => raw
            .record()
            .map(|it: DecisionRecord| (it.action, it.project))?,
        _ if as_hit(&call.searcher(), space, raw.clone())?.is_none() => return Ok(None),
        _ => raw.record().map(|it: ChunkRecord| (it.text, it.project))?,
    };
    Ok(call.scope.sees(&project).then_some(text))
}

impl Withheld {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<WithheldText>> {
        require_a_person(call)?;
        let (space, mut pager) = (call.space()?, Pager::new(self.limit, None)?);
        let scan = Scan {
            states: States::Waiting(State::Withheld),
            past: self.cursor.map(|cursor| cursor.number),
            ..Scan::default()
        };
        space.walk_rows(scan, |row| {
            let (raw, id) = (space.unseal(&row)?, space.id(row.number));
            Ok(text_of(call, &space, &raw)?.is_none_or(|text| {
                pager.push(
                    id,
                    WithheldText {
                        id,
                        kind: raw.kind,
                        text,
                    },
                )
            }))
        })?;
        Ok(pager.finish(call.notices.all()))
    }
}

impl Release {
    /// Releases those of the items that are withheld.
    pub fn new(ids: impl IntoIterator<Item = Id>) -> Self {
        Self {
            ids: ids.into_iter().collect(),
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Released> {
        require_a_person(call)?;
        limits::within("`ids`", self.ids.len(), limits::BATCH)?;
        call.commits.answer(|draft| {
            let mut reply = Released::default();
            for &id in &self.ids {
                let raw = draft
                    .space
                    .raw(id)?
                    .ok_or_else(|| Error::not_found("item"))?;
                if draft.raw(id.number).is_none() && text_of(call, draft.space, &raw)?.is_some() {
                    release(draft, raw)?;
                    reply.released += 1;
                }
            }
            Ok(reply)
        })
    }
}
