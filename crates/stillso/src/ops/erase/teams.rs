//! What becomes of what a user shared, when they or their facts are erased?
//!
//! A copy goes with its original. When the whole user goes, the call chooses: all that they shared is erased too, or
//! stays as the team's without their name. What is about them goes in either case.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::receipt::Receipt;
use crate::engine::Call;
use crate::ledger::{Draft, Space};
use crate::lineage::{remove_with_records, sweep};
use crate::model::{
    ActorRecord, DocumentRecord, ERASED, FactRecord, Id, Item, NoteRecord, Record, Result,
    SpaceName,
};
use crate::store::Scan;
use crate::text::terms::{name_key, occurrences};

/// What becomes of the things that an erased user shared with teams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Contributions {
    /// They are erased too.
    #[default]
    Erase,
    /// They stay with the team, without the user's name.
    HandOver,
}

/// Erases each copy whose original `is_gone`.
pub(super) fn erase_copies(
    call: &Call,
    receipt: &mut Receipt,
    is_gone: impl Fn(Id) -> Result<bool>,
) -> Result<()> {
    in_every_team(call, receipt, |draft| {
        let mut copies = Vec::new();
        for fact in draft.space.list::<FactRecord>(Scan::kept())? {
            copies.extend(
                fact.copy_of
                    .map_or(Ok(false), &is_gone)?
                    .then_some(fact.number),
            );
        }
        if copies.is_empty() {
            Ok(0)
        } else {
            remove_with_records(draft, &copies)
        }
    })
}

pub(super) fn part_with(
    call: &Call,
    receipt: &mut Receipt,
    user: &str,
    choice: Contributions,
) -> Result<()> {
    let stays =
        |text: &str| choice == Contributions::HandOver && occurrences(text, user).is_empty();
    // Notes go first and by a sweep, which takes their sentences out of rollups.
    let policy = call.policy()?;
    in_every_team(call, receipt, |draft| {
        let mut notes = draft.space.list::<NoteRecord>(Scan::kept())?;
        notes.retain(|note| note.actor == user && !stays(&note.text));
        let gone: Vec<_> = notes.iter().map(|note| note.number).collect();
        Ok(sweep(call.writing(), draft, &policy, &gone, true, &|_| Vec::new())?.erased)
    })?;
    in_every_team(call, receipt, |draft| {
        let Some(mut actor) = actor_in(draft.space, user)? else {
            return Ok(0);
        };
        let mut gone = unname(draft, user, |fact: &mut FactRecord| {
            let stays = stays(&fact.text()) && fact.slot.subject != name_key(user);
            fact.copy_of = None;
            (&mut fact.actor, stays)
        })?;
        unname(draft, user, |note: &mut NoteRecord| (&mut note.actor, true))?;
        gone.extend(unname(draft, user, |it: &mut DocumentRecord| {
            it.source = None;
            (&mut it.actor, stays(""))
        })?);
        // The log knows its actors by this item.
        actor.name = format!("{ERASED} {}", actor.number);
        draft.put(actor)?;
        remove_with_records(draft, &gone)
    })
}

/// The item that holds a user's name in a space to which they have written.
pub(in crate::ops) fn actor_in(space: &Space, user: &str) -> Result<Option<Item<ActorRecord>>> {
    space.at(&ActorRecord { name: user.into() }.place())
}

/// Takes the user's name off the items that stay, and gives those that do not. `of` gives an item's actor, and whether
/// it may stay.
fn unname<T: Record>(
    draft: &mut Draft,
    user: &str,
    of: impl Fn(&mut T) -> (&mut String, bool),
) -> Result<Vec<i64>> {
    let (space, mut gone): (&Space, _) = (draft.space, Vec::new());
    space.each(Scan::kept(), |mut item: Item<T>| {
        match of(&mut item.record) {
            (actor, _) if actor != user => {}
            (actor, true) => {
                *actor = ERASED.into();
                draft.update(item)?;
            }
            (_, false) => gone.push(item.number),
        }
        Ok(())
    })?;
    Ok(gone)
}

/// `erase` gives how many items it destroyed.
fn in_every_team(
    call: &Call,
    receipt: &mut Receipt,
    erase: impl Fn(&mut Draft) -> Result<u64>,
) -> Result<()> {
    let mut names: Vec<SpaceName> = Vec::new();
    call.ledger()
        .walk_spaces(call.ledger().teams_of(&call.name.tenant), |space| {
            names.push(space.name().clone());
            Ok(true)
        })?;
    for name in &names {
        let (space, seq, erased) = call.commits.write_to(name, |draft| {
            let erased = erase(draft)?;
            Ok((
                draft.space.head.space,
                (!draft.is_empty()).then_some(draft.seq),
                erased,
            ))
        })?;
        if let Some(seq) = seq {
            call.engine.indexes.evict(space);
            receipt.erased += erased;
            receipt.events.push(format!("{space:016x}:{seq}"));
        }
    }
    Ok(())
}
