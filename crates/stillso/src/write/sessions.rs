//! How does a session keep count of its messages?
//!
//! Each message has a position that is never used again. When one leaves, so do the summaries that cover it.

use crate::ledger::{Draft, Space};
use crate::model::{
    Item, MessageRecord, Place, Result, Scope, SessionRecord, State, SummaryRecord, limits,
};
use crate::store::Scan;

/// A session, or a new one that is not stored yet.
pub(crate) fn open_session(
    scope: &Scope,
    draft: &mut Draft,
    name: &str,
) -> Result<Item<SessionRecord>> {
    limits::name("`session`", name)?;
    if let Some(stored) = draft
        .space
        .at::<SessionRecord>(&SessionRecord::named(name))?
    {
        return Ok(draft.get(stored.number)?.unwrap_or(stored));
    }
    let (project, now) = (scope.project.clone(), draft.at);
    Ok(draft.item(SessionRecord {
        name: name.into(),
        project,
        created_at: now,
        updated_at: now,
        ..Default::default()
    }))
}

/// Up to `count` stored messages before this one in its session, the nearest first.
pub(crate) fn before(
    space: &Space,
    message: &MessageRecord,
    count: u64,
) -> Result<Vec<Item<MessageRecord>>> {
    let Some(session) = &message.session else {
        return Ok(Vec::new());
    };
    let group = MessageRecord::group(session);
    if message.position == MessageRecord::UNPLACED {
        let scan = Scan {
            group: Some(group),
            newest_first: true,
            limit: Some(count as usize),
            ..Scan::default()
        };
        return space.list(scan);
    }
    let at = |position: u64| {
        space
            .at::<MessageRecord>(&Place::member(&group, position.to_string()))
            .transpose()
    };
    (message.position.saturating_sub(count)..message.position)
        .rev()
        .filter_map(at)
        .collect()
}

/// Takes a message out of its session's count and out of the summaries that cover it.
pub(crate) fn leave_session(draft: &mut Draft, message: &Item<MessageRecord>) -> Result<()> {
    let Some(name) = message.session.as_ref().filter(|_| message.state.is_live()) else {
        return Ok(());
    };
    for summary in draft.space.list::<SummaryRecord>(Scan {
        group: Some(SummaryRecord::group(name)),
        ..Scan::default()
    })? {
        if summary.positions.contains(&message.position) {
            draft.erase_item(&summary);
        }
    }
    let stored = draft
        .space
        .at::<SessionRecord>(&SessionRecord::named(name))?;
    let Some(mut session) = stored
        .map(|stored| draft.get::<SessionRecord>(stored.number))
        .transpose()?
        .flatten()
    else {
        return Ok(());
    };
    session.messages = session.messages.saturating_sub(1);
    draft.put(session)
}

/// Moves the messages from `position` on into history. Their positions are not used again. Gives them, the newest
/// first.
pub(crate) fn rewind(
    draft: &mut Draft,
    session: &mut SessionRecord,
    position: u64,
) -> Result<Vec<Item<MessageRecord>>> {
    let (space, mut replaced) = (draft.space, Vec::new());
    let newest = Scan {
        group: Some(MessageRecord::group(&session.name)),
        newest_first: true,
        ..Scan::default()
    };
    space.walk(newest, |mut message: Item<MessageRecord>| {
        if message.position < position {
            return Ok(false);
        }
        (message.job, session.messages) = (None, session.messages.saturating_sub(1));
        replaced.push(message.clone());
        draft.put_as(State::Superseded, message).map(|()| true)
    })?;
    let summaries = Scan {
        group: Some(SummaryRecord::group(&session.name)),
        ..Scan::default()
    };
    space.walk(summaries, |summary: Item<SummaryRecord>| {
        if summary.positions.end > position {
            draft.erase_item(&summary);
        }
        Ok(true)
    })?;
    Ok(replaced)
}
