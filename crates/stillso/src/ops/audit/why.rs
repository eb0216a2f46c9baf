//! Why did it say that?
//!
//! A reply keeps only the ids of what its prompt held. No fact, note or passage is ever rewritten, so each id still leads
//! to the words as they stood, and what has been erased since is simply not there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::{Raw, Space, View};
use crate::lineage::still_holds;
use crate::model::{
    ChunkRecord, DocumentRecord, Error, Id, Kind, MessageRecord, Result, State, Status, Time,
    is_default,
};
use crate::retrieve::items::{as_hit, may_read_version};
use crate::retrieve::{Hit, Shown};

/// Show what a reply was told: each remembered item of its prompt, as it stood then.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Why {
    /// A message that was appended with the `used` of its prompt.
    pub id: Id,
}

/// What one reply was based on.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Basis {
    /// When the reply was given.
    pub at: Time,
    /// What its prompt held.
    pub results: Vec<Found>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

/// Show one item by its id, whether or not it is current.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GetItem {
    /// From any reply, such as an event of `audit`.
    pub id: Id,
}

/// What has become of an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fate {
    /// It is still served.
    Current,
    /// It has changed, ended or been forgotten.
    Outdated,
    /// It is destroyed.
    Erased,
    /// It is withheld, or not for this caller.
    Hidden,
}

/// What an id leads to.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Found {
    /// The id that was looked up.
    pub id: Id,
    /// What sort of item it is, or was.
    pub kind: Kind,
    /// What has become of it since.
    pub fate: Fate,
    /// A fact, a message, a note or a passage, as `recall` would give it. Other kinds have no words to show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<Hit>,
    /// Of a passage, its document's version, which `document` takes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: Option<Id>,
}

impl Why {
    /// Shows what the message `id` was told.
    pub fn new(id: Id) -> Self {
        Self { id }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Basis> {
        let view = call.view()?;
        let turn = view
            .holding(self.id)
            .map_or(Ok(None), |space| space.get::<MessageRecord>(self.id.number))?;
        let turn = turn
            .filter(|turn| call.scope.sees(&turn.project))
            .ok_or_else(|| Error::not_found("message"))?;
        if turn.used.is_empty() {
            call.notices.add("This message has no `used`: its prompt held no memory, or that was not kept with it.");
        }
        let results = turn
            .used
            .iter()
            .map(|used| look_up(call, &view, used.id, used.kind))
            .collect::<Result<_>>()?;
        Ok(Basis {
            at: turn.at,
            results,
            notices: call.notices.all(),
        })
    }
}

impl GetItem {
    /// Shows the item `id`.
    pub fn new(id: Id) -> Self {
        Self { id }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Found> {
        let view = call.view()?;
        let rows = view.holding(self.id).map_or(Ok(Vec::new()), |_| {
            call.ledger()
                .store
                .numbered(self.id.space, &[self.id.number])
        })?;
        let kind = rows.first().and_then(|row| Kind::from_number(row.kind));
        look_up(
            call,
            &view,
            self.id,
            kind.ok_or_else(|| Error::not_found("item"))?,
        )
    }
}

fn look_up(call: &Call, view: &View, id: Id, kind: Kind) -> Result<Found> {
    let bare = |fate| Found {
        id,
        kind,
        fate,
        item: None,
        version: None,
    };
    let Some(space) = view.holding(id) else {
        return Ok(bare(if call.ledger().space_by_id(id.space)?.is_some() {
            Fate::Hidden
        } else {
            Fate::Erased
        }));
    };
    let Some(raw) = space.raw(id)? else {
        return Ok(bare(Fate::Erased));
    };
    let fate = |holds| if holds { Fate::Current } else { Fate::Outdated };
    if !matches!(
        raw.kind,
        Kind::Fact | Kind::Message | Kind::Note | Kind::Document | Kind::Chunk
    ) {
        return Ok(bare(fate(raw.state.is_live())));
    }
    let is_source = raw.state == State::Source;
    let Some((hit, version)) = readable(call, space, raw)? else {
        return Ok(bare(Fate::Hidden));
    };
    let holds = match &hit.fact {
        Some(fact) => fact.status == Status::Active && !fact.disabled,
        None => hit.outdated.is_empty() && (is_source || still_holds(space, id)?),
    };
    Ok(Found {
        item: Some(hit),
        version,
        ..bare(fate(holds))
    })
}

/// The item and its document's version, if the caller may read it.
fn readable(call: &Call, space: &Space, raw: Raw) -> Result<Option<(Hit, Option<Id>)>> {
    let searcher = call.searcher();
    let document = match raw.kind {
        _ if raw.state == State::Withheld => return Ok(None),
        Kind::Document => raw.number,
        Kind::Chunk => raw.record::<ChunkRecord>()?.document,
        // What the tenant or a team has withdrawn is not for everyone to look up.
        _ if raw.state == State::Retracted
            && space.name().user.is_none()
            && !call.caller.is_staff() =>
        {
            return Ok(None);
        }
        _ => return Ok(as_hit(&searcher, space, raw)?.map(|hit| (hit, None))),
    };
    let Some(version) = space.get::<DocumentRecord>(document)? else {
        return Ok(None);
    };
    let hit = match raw.kind {
        _ if !may_read_version(&searcher, space, &version)? => return Ok(None),
        Kind::Chunk => ChunkRecord::hit(&raw.typed()?, space, None)?,
        _ => Hit::of_document(space, &version),
    };
    Ok(Some((hit, Some(space.id(document)))))
}
