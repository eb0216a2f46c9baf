//! What happens when a visitor turns out to be a known user?
//!
//! Each of the visitor's spaces, their agents', runs' and internal ones too, is drafted into the user's of the same name.
//! All of those drafts, and the erasure of the visitor's spaces, are one transaction.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::Changed;
use crate::engine::{Call, Switches};
use crate::ledger::{Draft, Space};
use crate::model::{
    Change, DocumentRecord, Error, FactRecord, NoteRecord, Result, SpaceName, limits,
};
use crate::store::{Commit, Scan, Spaces};
use crate::write::merging::merge_into;

/// Move one user's whole memory into another's, as when a visitor signs in. It cannot be undone.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Merge {
    /// The user whose memory moves into `user`'s. They are left with none.
    pub from: String,
    /// Move nothing, and say what would become of their facts.
    #[serde(default)]
    pub dry_run: bool,
}

impl Merge {
    /// Moves the memory of `from` into that of the scope's user.
    pub fn new(from: impl Into<String>) -> Self {
        Self {
            from: from.into(),
            dry_run: false,
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        limits::name("`from`", &self.from)?;
        if !call.caller.is_staff() {
            return Err(Error::forbidden(
                "a merge reaches two users",
                "Use a key that is not for one user.",
            ));
        }
        if call.name.user.as_ref() == Some(&self.from) {
            return Err(Error::invalid(
                "`from` and `user` are the same",
                "Give `user`, who stays, and `from`, who goes.",
            ));
        }
        refuse_a_contributor(call, &self.from)?;
        let ledger = call.ledger();
        let changes = call.commits.contend(&call.name, |_| {
            let (mut changes, mut commits, mut sources) = (Vec::new(), Vec::new(), Vec::new());
            let person = Some(ledger.person_hash(&call.name.tenant, &self.from));
            ledger.walk_spaces(
                Spaces {
                    person,
                    ..Spaces::default()
                },
                |from| {
                    sources.push(from.head.space);
                    changes.extend(draft_one(call, &from, &mut commits)?);
                    Ok(true)
                },
            )?;
            if sources.is_empty() {
                call.notices
                    .add("`from` has no memory, so nothing was moved.");
            } else if self.dry_run {
                call.notices
                    .add("This was a dry run. A merge cannot be undone.");
            } else if ledger.store.commit(commits)? {
                sources
                    .into_iter()
                    .for_each(|space| call.engine.indexes.evict(space));
            } else {
                return Ok(None);
            }
            Ok(Some(changes))
        })?;
        Ok(Changed {
            changes,
            notices: call.notices.all(),
            ..Changed::default()
        })
    }
}

/// What a team holds is tied to its author's name and ids. After a merge, erasing them would no longer reach it.
fn refuse_a_contributor(call: &Call, user: &str) -> Result<()> {
    let ledger = call.ledger();
    ledger.walk_spaces(ledger.teams_of(&call.name.tenant), |team| {
        let facts = team.list::<FactRecord>(Scan::kept())?;
        let notes = team.list::<NoteRecord>(Scan::kept())?;
        let documents = team.list::<DocumentRecord>(Scan::kept())?;
        let mut actors = (facts.iter().map(|it| &it.actor))
            .chain(notes.iter().map(|it| &it.actor))
            .chain(documents.iter().map(|it| &it.actor));
        match actors.any(|actor| actor == user) {
            true => Err(Error::conflict(
                "`from` has given something to a team",
                "`erase` it there first, and share it again after the merge.",
            )),
            false => Ok(true),
        }
    })
}

/// Adds the two commits that move one space.
fn draft_one(call: &Call, from: &Space, commits: &mut Vec<Commit>) -> Result<Vec<Change>> {
    let into = call.ledger().space(&SpaceName {
        user: call.name.user.clone(),
        ..from.name().clone()
    })?;
    if Switches::of(call.ledger(), from.name())?.all_off
        || Switches::of(call.ledger(), into.name())?.all_off
    {
        return Err(Error::conflict(
            "one of the two memories is disabled",
            "`enable` it, or `erase` it.",
        ));
    }
    let mut draft = Draft::new(&into);
    let changes = merge_into(call.writing(), &mut draft, &call.policy()?, from)?;
    commits.extend([
        draft.sealed("merge", &call.caller.actor)?,
        Draft::new(from).space_erased(&call.caller.actor)?,
    ]);
    Ok(changes)
}
