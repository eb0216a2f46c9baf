//! Does what a reply was based on still hold?
//!
//! A reply keeps the ids of the passages and notes that its prompt held. A read looks each up, as it does a mentioned
//! fact, so changing a document rewrites no reply. A passage holds while the version in force has the same words.

use crate::ledger::Space;
use crate::model::{ChunkRecord, Id, Kind, NoteRecord, Result, Used};
use crate::store::States;

/// The first of the passages and notes in `used` that no longer holds, if there is one.
pub(crate) fn lapsed(own: &Space, used: &[Used]) -> Result<Option<Id>> {
    let mut other: Option<Space> = None;
    for Used { id, .. } in used
        .iter()
        .filter(|it| matches!(it.kind, Kind::Document | Kind::Note))
    {
        let is_own = id.space == own.head.space;
        if !is_own
            && other
                .as_ref()
                .is_none_or(|space| space.head.space != id.space)
        {
            other = own.ledger.space_by_id(id.space)?;
        }
        let space = if is_own { Some(own) } else { other.as_ref() };
        if !space.map_or(Ok(false), |space| still_holds(space, *id))? {
            return Ok(Some(*id));
        }
    }
    Ok(None)
}

/// Whether a note or a passage is still served, in the same words.
pub(crate) fn still_holds(space: &Space, id: Id) -> Result<bool> {
    let Some(raw) = space.raw(id)? else {
        return Ok(false);
    };
    if raw.kind == Kind::Note {
        let end = raw.record::<NoteRecord>()?.labels.expires_at;
        return Ok(raw.state.is_live() && end.is_none_or(|end| space.now < end));
    }
    if raw.kind != Kind::Chunk {
        return Ok(raw.state.is_live());
    }
    let passage: ChunkRecord = raw.record()?;
    Ok(match space.in_force(&passage.project, &passage.name)? {
        None => false,
        Some(current) if current.number == passage.document => raw.state.is_live(),
        Some(current) => {
            let is_same = |other: &ChunkRecord| {
                other.headings == passage.headings && other.shown() == passage.shown()
            };
            space
                .chunks(&current, States::Live)?
                .iter()
                .any(|other| is_same(other))
        }
    })
}
