//! Who changed what, and when?
//!
//! The log names items and never quotes them, so it can be shown whatever has been erased.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::Space;
use crate::ledger::chain::{Chain, parse_space};
use crate::model::{
    ActorRecord, Entry, Error, Event, Id, Kind, Result, Scope, SpaceId, SpaceKind, SpaceName,
    State, Time,
};
use crate::ops::admin::covered;
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::store::SpaceRow;

/// List the events of a space's log, newest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Audit {
    /// Only the events that changed this item.
    pub id: Option<Id>,
    /// The most results to give.
    pub limit: Option<usize>,
    /// The `cursor` of the page before.
    pub cursor: Option<Id>,
}

/// List the changes to the tenant's policy, instructions and access keys, and each look across its users, newest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AuditTenant {
    /// The most results to give.
    pub limit: Option<usize>,
    /// The `cursor` of the page before.
    pub cursor: Option<Id>,
}

/// One write.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AuditEvent {
    /// Its number in the space's log, from 1.
    pub seq: i64,
    /// When it was committed.
    pub at: Time,
    /// The operation that made it, such as `remember`.
    pub op: String,
    /// Null if the name has been erased.
    pub actor: Option<String>,
    /// What it wrote or erased, without the content.
    pub items: Vec<AuditItem>,
}

/// An item as a write left it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AuditItem {
    /// Give it to `audit` for all of the item's events.
    pub id: Id,
    /// Goes up with each write to the item.
    pub version: i64,
    /// What sort of thing was written.
    pub kind: Kind,
    /// As it was then, whatever has happened since.
    pub state: State,
}

/// Give a space's whole signed log, which an auditor can check with the public key alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GetChain {
    /// A space's id, from `spaces`, a checkpoint or a receipt, in place of its names. It may be an erased space.
    pub space: Option<String>,
}

impl AuditEvent {
    pub(super) fn new(space: SpaceId, event: Event, actor: Option<String>) -> Self {
        let item = |Entry(number, version, kind, state, _)| AuditItem {
            id: Id { space, number },
            version,
            kind,
            state,
        };
        Self {
            seq: event.seq,
            at: event.at,
            op: event.op,
            actor,
            items: event.items.into_iter().map(item).collect(),
        }
    }
}

pub(super) fn actor_of(space: &Space, event: &Event) -> Result<Option<String>> {
    Ok(space
        .get::<ActorRecord>(event.actor)?
        .map(|actor| actor.record.name))
}

impl Audit {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<AuditEvent>> {
        let view = call.view()?;
        let holding = |id: Id| {
            view.holding(id)
                .filter(|space| (1..=space.head.items).contains(&id.number))
        };
        self.page(
            call,
            self.id
                .map_or(Some(&view.own), holding)
                .ok_or_else(|| Error::not_found("item"))?,
        )
    }

    fn page(&self, call: &Call, space: &Space) -> Result<Page<AuditEvent>> {
        if self
            .cursor
            .is_some_and(|cursor| cursor.space != space.head.space)
        {
            return Err(Error::invalid(
                "the cursor is from another list",
                "Pass the `cursor` of the page before.",
            ));
        }
        let mut pager = Pager::new(self.limit, None)?;
        let mut actors = HashMap::new();
        let shown = self.cursor.map(|cursor| cursor.number);
        // The walk starts at the last event shown, so that this page is linked to that one.
        space.walk_back(shown, |event| {
            if Some(event.seq) == shown
                || self
                    .id
                    .is_some_and(|id| event.items.iter().all(|entry| entry.0 != id.number))
            {
                return Ok(true);
            }
            let actor = match actors.get(&event.actor) {
                Some(known) => Option::clone(known),
                None => actors
                    .entry(event.actor)
                    .or_insert(actor_of(space, &event)?)
                    .clone(),
            };
            Ok(pager.push(
                space.id(event.seq),
                AuditEvent::new(space.head.space, event, actor),
            ))
        })?;
        Ok(pager.finish(call.notices.all()))
    }
}

impl AuditTenant {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<AuditEvent>> {
        Audit {
            id: None,
            limit: self.limit,
            cursor: self.cursor,
        }
        .page(call, &call.control()?)
    }
}

impl GetChain {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Chain> {
        let ledger = call.ledger();
        let row = match &self.space {
            Some(id) => {
                let which = covered(call);
                let reached = |row: &SpaceRow| {
                    which.tenant.is_none_or(|tenant| tenant == row.tenant)
                        && which.person.is_none_or(|person| Some(person) == row.person)
                        && ledger.is_among(&which, row)
                };
                parse_space(id)
                    .map_or(Ok(None), |id| ledger.store.space(id))?
                    .filter(reached)
            }
            None => ledger.store.space(
                ledger
                    .space(&named(call)?.with_internal(call.scope.internal == Some(true)))?
                    .head
                    .space,
            )?,
        };
        ledger.chain(&row.ok_or_else(|| Error::not_found("space"))?)
    }
}

fn named(call: &Call) -> Result<SpaceName> {
    let Scope {
        user,
        agent,
        run,
        shared,
        ..
    } = call.scope.clone();
    if let Some(team) = call.team() {
        return Ok(team);
    }
    if shared {
        return Ok(SpaceName::of_tenant(&call.name.tenant, SpaceKind::Shared));
    }
    let user = user.or_else(|| call.caller.tenant.is_none().then(|| "default".into()));
    let user =
        Some(user.ok_or_else(|| {
            Error::invalid("the request names no space", "Add `user` or `space`.")
        })?);
    Ok(SpaceName {
        user,
        agent,
        run,
        ..SpaceName::of_tenant(&call.name.tenant, SpaceKind::User)
    })
}
