//! How does an erasure reach a backup that is opened later?
//!
//! It is put on the [list](crate::ledger::Erasures). A store that has missed one does the same erasure for itself as it
//! opens, on what it holds, so its log gains a signed event and still verifies. Doing one twice changes nothing.

use std::collections::HashSet;

use super::destroy::{erase_items, erase_spaces};
use super::teams::{actor_in, part_with};
use super::{Contributions, Erase, Receipt};
use crate::engine::{Call, Engine, OperationInfo};
use crate::ledger::{Erasure, Space};
use crate::lineage::remove;
use crate::model::{
    ActorRecord, Caller, ERASED, Head, Item, KeyRecord, Number, Record, Result, SettingsRecord,
    SpaceKind, SpaceName, State,
};

/// The name under which the log records an erasure that was made again.
const ACTOR: &str = "the list of erasures";

/// The erasure stands even if the list cannot be written.
fn list(call: &Call, erasure: impl FnOnce() -> Result<Erasure>) -> Result<()> {
    if let Some(erasures) = &call.engine.erasures
        && let Err(error) = erasures.add(call.ledger(), erasure()?)
    {
        call.notices.add(format!("An older backup would bring this back, as the list of erasures cannot be written: {error}."));
    }
    Ok(())
}

/// Spaces are listed before they go, since nothing would lead to their ids afterwards.
pub(super) fn list_spaces(call: &Call, names: &[SpaceName], hand_over: bool) -> Result<()> {
    list(call, || {
        let mut ids = Vec::new();
        for name in names {
            let space = call.ledger().space(name)?;
            // A damaged space can still be erased.
            ids.extend(space.single::<SettingsRecord>().unwrap_or_default().merged);
            ids.push(space.head.space);
        }
        Ok(Erasure::Spaces { ids, hand_over })
    })
}

/// `space` is as the erasure of `gone` left it.
pub(super) fn list_items(
    call: &Call,
    space: &Space,
    named: &[Number],
    gone: &HashSet<Number>,
) -> Result<()> {
    if gone.is_empty() {
        return Ok(());
    }
    list(call, || {
        let mut marks = space.marks(|number| gone.contains(&number))?;
        let named = named
            .iter()
            .filter_map(|number| marks.remove(number))
            .collect();
        let Head {
            space, seq, hash, ..
        } = space.head;
        Ok(Erasure::Items {
            space,
            seq,
            hash,
            named,
            with: marks.into_values().collect(),
        })
    })
}

pub(in crate::ops) fn list_key(call: &Call, key: Number) -> Result<()> {
    list(call, || {
        let control = call.control()?;
        Ok(Erasure::Key {
            space: control.head.space,
            mark: mark_of(&control, key)?,
        })
    })
}

/// A backup may hold what a user gave to teams, and none of the user's own spaces.
pub(super) fn list_member(call: &Call, user: &str, hand_over: bool) -> Result<()> {
    let ledger = call.ledger();
    ledger.walk_spaces(ledger.teams_of(&call.name.tenant), |team| {
        if let Some(actor) = actor_in(&team, user)? {
            list(call, || {
                Ok(Erasure::Member {
                    space: team.head.space,
                    mark: mark_of(&team, actor.number)?,
                    hand_over,
                })
            })?;
        }
        Ok(true)
    })
}

fn mark_of(space: &Space, item: Number) -> Result<String> {
    Ok(space
        .marks(|number| number == item)?
        .remove(&item)
        .unwrap_or_default())
}

/// The item that has a mark, if the space holds it.
fn marked<T: Record>(space: &Space, mark: &str) -> Result<Option<Item<T>>> {
    let found = space
        .marks(|_| true)?
        .into_iter()
        .find(|(_, other)| other == mark);
    found.map_or(Ok(None), |(number, _)| space.get(number))
}

/// Makes a listed erasure again, if the store has missed it. True if it had. `op` is the table's row of `erase`.
pub(in crate::ops) fn make_again(
    engine: &Engine,
    op: &OperationInfo,
    erasure: Erasure,
) -> Result<bool> {
    let (owner, mut was_missed) = (Caller::owner(ACTOR), false);
    let ids = match &erasure {
        Erasure::Spaces { ids, .. } => ids.clone(),
        Erasure::Items { space, .. }
        | Erasure::Key { space, .. }
        | Erasure::Member { space, .. } => vec![*space],
    };
    for id in ids {
        let Some(space) = engine.ledger.space_by_id(id)? else {
            continue;
        };
        let call = Call::new(engine, &owner, &space.name().scope(), op)?;
        was_missed |= make_again_in(&call, &space, &erasure)?;
    }
    Ok(was_missed)
}

fn make_again_in(call: &Call, space: &Space, erasure: &Erasure) -> Result<bool> {
    let name = std::slice::from_ref(space.name());
    match erasure {
        Erasure::Spaces { hand_over, .. } if space.name().kind == SpaceKind::User => {
            let contributions = hand_over.then_some(Contributions::HandOver);
            Erase {
                contributions,
                scrub: Some(false),
                ..Erase::all()
            }
            .everything(call)
            .map(|_| true)
        }
        Erasure::Spaces { .. } => erase_spaces(call, name, Receipt::default()).map(|_| true),
        &Erasure::Items { seq, hash, .. }
            if space.passed(&Head {
                seq,
                hash,
                ..space.head
            })? =>
        {
            Ok(false)
        }
        Erasure::Items { named, with, .. } => {
            let marks = space.marks(|_| true)?;
            let [named, with] = [named, with].map(|listed| {
                let listed = HashSet::<_>::from_iter(listed);
                marks
                    .iter()
                    .filter(|(_, mark)| listed.contains(mark))
                    .map(|(number, _)| *number)
                    .collect::<Vec<_>>()
            });
            let erased = erase_items(call, name, Some(false), true, |_| Ok(named.clone()))?.erased;
            Ok(erased
                + call
                    .commits
                    .write_to(space.name(), |draft| remove(draft, &with))?
                > 0)
        }
        Erasure::Key { mark, .. } => call.commits.write_to(space.name(), |draft| {
            if let Some(key) =
                marked::<KeyRecord>(draft.space, mark)?.filter(|key| key.state.is_live())
            {
                draft.put_as(State::Retracted, key)?;
            }
            Ok(false)
        }),
        Erasure::Member {
            mark, hand_over, ..
        } => {
            let actor = marked::<ActorRecord>(space, mark)?;
            let Some(actor) = actor.filter(|actor| !actor.name.starts_with(ERASED)) else {
                return Ok(false);
            };
            let choice = if *hand_over {
                Contributions::HandOver
            } else {
                Contributions::Erase
            };
            part_with(call, &mut Receipt::default(), &actor.name, choice).map(|()| true)
        }
    }
}
