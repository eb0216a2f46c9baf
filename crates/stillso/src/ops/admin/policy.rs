//! What rules has the tenant set?
//!
//! A policy is checked whole before it is stored, since a misspelt source or a name that two rules claim
//! would quietly open a gate. Every version is kept.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::model::{
    AttributeRule, Error, Origin, Policy, PolicyRecord, Result, Retention, Single, State, limits,
};
use crate::store::Scan;
use crate::text::vocabulary::attribute_key;

/// Give the tenant's policy.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GetPolicy {
    /// An earlier version, in place of the current one.
    pub version: Option<u64>,
}

/// Replace the tenant's policy: its attributes, gates, sources and retention. It holds from the next write.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SetPolicy {
    /// The whole policy.
    pub policy: Policy,
    /// Refuse unless this is the current version.
    pub expected_version: Option<u64>,
}

/// One version of the tenant's policy.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PolicyVersion {
    /// The whole of it, as `set_policy` takes it.
    pub policy: Policy,
    /// 0 until a policy is set.
    pub version: u64,
}

impl From<PolicyRecord> for PolicyVersion {
    fn from(PolicyRecord { policy, version }: PolicyRecord) -> Self {
        Self { policy, version }
    }
}

impl GetPolicy {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<PolicyVersion> {
        let control = call.control()?;
        let current = control.single::<PolicyRecord>()?;
        let Some(version) = self.version.filter(|&version| version != current.version) else {
            return Ok(current.into());
        };
        let kept = control.list::<PolicyRecord>(Scan::kept())?;
        let earlier = kept
            .into_iter()
            .find(|earlier| earlier.record.version == version);
        earlier
            .map(|earlier| earlier.record.into())
            .ok_or_else(|| Error::not_found("version of the policy"))
    }
}

impl SetPolicy {
    /// Replaces the policy, whichever version is current.
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<PolicyVersion> {
        limits::json(
            "the policy",
            &serde_json::to_value(&self.policy).map_err(Error::internal)?,
        )?;
        check_attributes(&self.policy.attributes)?;
        check_sources("rank", &self.policy.sources.rank)?;
        check_sources("propose_only", &self.policy.sources.propose_only)?;
        check_retention(&self.policy.retention)?;
        call.commits.answer(|draft| {
            let current = draft.space.at::<PolicyRecord>(&PolicyRecord::only())?;
            let version = current.as_ref().map_or(0, |current| current.record.version);
            if self
                .expected_version
                .is_some_and(|expected| expected != version)
            {
                return Err(Error::conflict(
                    format!("the policy is at version {version}"),
                    "Read it, and try again.",
                ));
            }
            match current {
                Some(current) if current.policy == self.policy => return Ok(current.record.into()),
                Some(current) => draft.put_as(State::Superseded, current)?,
                None => {}
            }
            let next = PolicyRecord {
                policy: self.policy.clone(),
                version: version.saturating_add(1),
            };
            draft.add(next.clone()).map(|_| next.into())
        })
    }
}

fn check_attributes(rules: &[AttributeRule]) -> Result<()> {
    let mut owners = HashMap::new();
    for (at, rule) in rules.iter().enumerate() {
        for name in [&rule.name].into_iter().chain(&rule.aliases) {
            limits::name(&format!("a name in `attributes[{at}]`"), name)?;
            if let Some(other) = owners
                .insert(attribute_key(name), at)
                .filter(|&other| other != at)
            {
                let message = format!(
                    "`attributes[{other}]` and `attributes[{at}]` share a name or an alias"
                );
                return Err(Error::invalid(
                    message,
                    "Give each name to one attribute. Case is ignored, and built-in aliases count.",
                ));
            }
        }
    }
    Ok(())
}

fn check_sources(list: &str, sources: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    for (at, source) in sources.iter().enumerate() {
        let known = match source.strip_prefix("actor:") {
            Some(actor) => limits::name("", actor).is_ok() && actor.trim() == actor,
            None => serde_json::from_value::<Origin>(source.as_str().into()).is_ok(),
        };
        if !known || !seen.insert(source) {
            let message = format!("`sources.{list}[{at}]` is not a source, or is there twice");
            return Err(Error::invalid(
                message,
                "Use `stated`, `extracted`, `agent`, `imported` or `actor:NAME`.",
            ));
        }
    }
    Ok(())
}

/// Zero often means "no limit" elsewhere, and here it would erase everything.
fn check_retention(retention: &Retention) -> Result<()> {
    if [
        retention.message_days,
        retention.history_days,
        retention.rollup_days,
        retention.idle_days,
    ]
    .contains(&Some(0))
    {
        return Err(Error::invalid(
            "an age in `retention` is 0",
            "Give at least one day, or leave it out to keep all.",
        ));
    }
    Ok(())
}
