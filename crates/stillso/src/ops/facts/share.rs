//! How does a fact reach a team?
//!
//! Only by `share`, one at a time. The team's space gets a copy that names who said it and when, and nothing of the turn
//! that it came from. The copy meets the team's facts as any claim does, but one member never overrules another: where
//! they disagree, it is a flag.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::Changed;
use crate::engine::Call;
use crate::model::{
    Error, FactRecord, Id, Kind, ProjectNames, Result, SettingsRecord, Status, branch_label,
    label_parts,
};
use crate::write::{FactsWriter, sharing};

/// Copy one of the user's facts to the space of `team`, with who said it and when.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Share {
    /// The fact.
    pub id: Id,
    /// Mark the copy critical, so that it outranks each member's own.
    #[serde(default)]
    pub critical: bool,
}

impl Share {
    /// Shares the fact `id` with the scope's team.
    pub fn new(id: Id) -> Self {
        Self {
            id,
            critical: false,
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        let no_team = || {
            Error::invalid(
                "the request names no team",
                "Add `team`, which is one of your key's groups.",
            )
        };
        let team = call.team().ok_or_else(no_team)?;
        if call.caller.is_model {
            return Err(Error::forbidden(
                "a model cannot share a fact",
                "Ask the user to run `stillso share`.",
            ));
        }
        let own = call.space()?;
        let raw = own
            .raw(own.fact_meant(self.id)?)?
            .filter(|raw| raw.kind == Kind::Fact);
        let fact = raw.map(|raw| raw.typed::<FactRecord>()).transpose()?;
        let mut fact = fact
            .filter(|fact| call.scope.sees(&fact.slot.project))
            .ok_or_else(|| Error::not_found("fact"))?;
        if fact.status_at(own.now) != Status::Active || fact.now.disabled {
            return Err(Error::conflict(
                "the fact is not current",
                "Share the one that is, from `facts`.",
            ));
        }
        let names = call.person()?.single::<SettingsRecord>()?.project_names;
        fact.record.slot.project = fact
            .slot
            .project
            .as_deref()
            .map(|label| as_known_now(label, &names));
        fact.record.now.labels.critical |= self.critical;
        let policy = call.policy()?;
        let changes = call.commits.write_to(&team, |draft| {
            FactsWriter::within(call.writing(), draft, &policy, |writer| {
                sharing::copy(&call.engine.minilm, writer, own.id(fact.number), &fact)
            })
        })?;
        Ok(Changed {
            changes,
            notices: call.notices.all(),
            ..Changed::default()
        })
    }
}

/// Other members know a project by its latest name.
fn as_known_now(label: &str, names: &ProjectNames) -> String {
    let (project, branch) = label_parts(label);
    let project = names.of(project).pop().unwrap_or_default();
    branch.map_or(project.clone(), |branch| branch_label(&project, branch))
}
