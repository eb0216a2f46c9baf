//! How does an export become spaces again?
//!
//! The whole page is checked before anything is written, and each space is one commit. Sending a page again
//! after a failure finishes it, and nothing that is in the store is ever replaced.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::export::Exported;
use crate::engine::Call;
use crate::ledger::chain::space_text;
use crate::ledger::{Arrival, Draft, FORMAT};
use crate::model::{
    Error, ErrorCode, InstructionsRecord, KeyRecord, PolicyRecord, Result, Single, SpaceId,
    SpaceKind, SpaceName, limits,
};

/// Restore one page of an export into spaces that are empty, with the same ids, history and logs.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Restore {
    /// A reply of `export`, unchanged.
    pub page: Exported,
    /// Let its access keys work again. By default they arrive revoked, as some may have been revoked since.
    #[serde(default)]
    pub keys: bool,
}

/// What became of the spaces in a page of an export.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Restored {
    /// How many spaces were written.
    pub restored: u64,
    /// How many an earlier restore had already brought in.
    pub already_restored: u64,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

enum Stage {
    Write,
    Skip,
    /// The tenant has a control space already, as it must if a key makes this call.
    CarryOver,
}

impl Restore {
    /// Restores one reply of [`Export`](crate::ops::Export).
    pub fn new(page: Exported) -> Self {
        Self { page, keys: false }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Restored> {
        let (ledger, mut reply) = (call.ledger(), Restored::default());
        let arrivals = self.check(call)?;
        let steps = arrivals
            .iter()
            .map(|arrival| self.step(call, arrival))
            .collect::<Result<Vec<_>>>()?;
        for (arrival, step) in arrivals.into_iter().zip(steps) {
            let space = arrival.head.space;
            if matches!(step, Stage::Write)
                && !self.keys
                && arrival.live::<KeyRecord>().next().is_some()
            {
                call.notices.add("The exported access keys were restored as revoked. Make new ones, or restore into an empty store with `keys`.");
            }
            match step {
                Stage::Skip => reply.already_restored += 1,
                Stage::CarryOver => carry_over(call, &self.page.tenant, &arrival)?,
                Stage::Write
                    if ledger.restore(
                        &self.page.tenant,
                        arrival,
                        &call.caller.actor,
                        self.keys,
                    )? =>
                {
                    reply.restored += 1
                }
                Stage::Write => return Err(occupied(space)),
            }
        }
        Ok(Restored {
            notices: call.notices.all(),
            ..reply
        })
    }

    fn check(&self, call: &Call) -> Result<Vec<Arrival>> {
        let Exported {
            format,
            tenant,
            spaces,
            ..
        } = &self.page;
        if *format > FORMAT {
            let message =
                format!("the export has format {format}, and this release reads up to {FORMAT}");
            return Err(Error::new(
                ErrorCode::NewerFormat,
                message,
                "Upgrade Stillso.",
            ));
        }
        limits::name("the export's tenant", tenant)?;
        if call
            .scope
            .tenant
            .as_ref()
            .is_some_and(|ours| ours != tenant)
        {
            return Err(Error::forbidden(
                "the export is of another tenant",
                "Restore it as that tenant.",
            ));
        }
        let (mut ids, mut names, mut arrivals) = (HashSet::new(), HashSet::new(), Vec::new());
        for (space, position) in spaces.iter().zip(1..) {
            let refused = |fault: &str| {
                let hint =
                    "Export it again, and do not edit the file. Nothing of this page was restored.";
                Error::invalid(
                    format!("space {position} of the page fails its checks: {fault}"),
                    hint,
                )
            };
            let arrival = space.check().map_err(|fault| refused(&fault))?;
            if !space.name.as_ref().is_none_or(|name| self.fits(call, name)) {
                return Err(refused("it is not a space of this tenant and user"));
            }
            if !ids.insert(arrival.head.space)
                || space.name.as_ref().is_some_and(|name| !names.insert(name))
            {
                return Err(refused("it is there twice"));
            }
            arrivals.push(arrival);
        }
        Ok(arrivals)
    }

    fn fits(&self, call: &Call, name: &SpaceName) -> bool {
        let SpaceName {
            tenant,
            kind,
            user,
            agent,
            run,
            team,
            internal,
        } = name;
        let shaped = match kind {
            SpaceKind::User => {
                user.is_some()
                    && team.is_none()
                    && [user, agent, run]
                        .iter()
                        .all(|n| limits::optional_name("", n).is_ok())
            }
            SpaceKind::Team => team.as_ref().is_some_and(|team| {
                limits::name("", team).is_ok() && *name == SpaceName::of_team(tenant, team)
            }),
            _ => {
                *name
                    == SpaceName::of_tenant(tenant, *kind)
                        .with_internal(*internal && *kind == SpaceKind::Shared)
            }
        };
        shaped
            && *tenant == self.page.tenant
            && (call.scope.user.is_none() || call.scope.user == *user)
    }

    fn step(&self, call: &Call, arrival: &Arrival) -> Result<Stage> {
        let (ledger, id) = (call.ledger(), arrival.head.space);
        let named = arrival
            .name
            .as_ref()
            .map(|name| ledger.space(name))
            .transpose()?
            .filter(|space| space.exists());
        let held = ledger.store.space(id)?;
        let ours = held
            .as_ref()
            .filter(|row| row.tenant == ledger.tenant_hash(&self.page.tenant));
        let erased = arrival.name.is_some() && ours.is_some_and(|row| row.secret.is_none());
        match named {
            _ if erased => {
                let message = format!(
                    "space {} was erased from this store, and stays erased",
                    space_text(id)
                );
                Err(Error::conflict(
                    message,
                    "Take it out of the page, or restore into another store.",
                ))
            }
            _ if ours.is_some() && ledger.has_restored(arrival)? => Ok(Stage::Skip),
            Some(space) if space.name().kind == SpaceKind::Control => Ok(Stage::CarryOver),
            None if held.is_none() => Ok(Stage::Write),
            _ => Err(occupied(id)),
        }
    }
}

fn occupied(space: SpaceId) -> Error {
    let message = format!(
        "space {} cannot be restored: its name or its id is in use",
        space_text(space)
    );
    Error::conflict(
        message,
        "Restore into an empty store, or erase the user who is there first.",
    )
}

/// Two logs cannot be joined, and a key names its control space, so only the current settings can come across.
fn carry_over(call: &Call, tenant: &str, control: &Arrival) -> Result<()> {
    call.commits
        .write_to(&SpaceName::of_tenant(tenant, SpaceKind::Control), |draft| {
            carry::<PolicyRecord>(call, draft, control, "policy")?;
            carry::<InstructionsRecord>(call, draft, control, "instructions")
        })?;
    let keys = control.live::<KeyRecord>().count();
    call.notices.add(format!(
        "The tenant is already set up here, so its exported access keys ({keys}), the earlier versions of its \
         policy and instructions, and the log of those were not restored. Make new keys with `create_access_key`."
    ));
    Ok(())
}

fn carry<T: Single + PartialEq>(
    call: &Call,
    draft: &mut Draft,
    control: &Arrival,
    what: &str,
) -> Result<()> {
    let Some(exported) = control.live::<T>().next().transpose()? else {
        return Ok(());
    };
    match draft.space.at::<T>(&T::only())? {
        None => drop(draft.add(exported.record)?),
        Some(ours) if ours.record == exported.record => {}
        Some(_) => call.notices.add(format!(
            "The tenant keeps its own {what}, in place of what was exported."
        )),
    }
    Ok(())
}
