//! How do facts serve as a key-value store?
//!
//! A key is a single-valued slot that no extractor can reach. Its name is exact, and its value is any JSON.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::edit::Changed;
use super::edit::change_facts;
use super::list::passes;
use crate::engine::Call;
use crate::ledger::Space;
use crate::model::{
    Claim, Fact, FactRecord, Id, Labels, Origin, Place, Proposal, Result, Slot, Status, Time, USER,
    is_default, limits,
};
use crate::ops::given::labels;
use crate::ops::given::origin;
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::reconcile::{Held, Key, Known, Target, Testimony};
use crate::search::filter::Filter;
use crate::store::Scan;
use crate::write::secrets::without_secrets;

/// Store any JSON value under an exact key. It replaces the old value whole, which stays in history.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Put {
    pub key: String,
    pub value: Value,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub metadata: Map<String, Value>,
    pub expires_at: Option<Time>,
    /// Seconds from now until it expires.
    pub ttl: Option<u32>,
}

impl Put {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        limits::name("`key`", &self.key)?;
        limits::json("`value`", &self.value)?;
        let labels = labels(
            call,
            (&self.tags, &self.metadata),
            self.expires_at,
            self.ttl,
        )?;
        let (origin, mut value) = (origin(call, None, Origin::Stated)?, self.value.clone());
        without_secrets(origin, &mut value);
        let slot = Slot::of_key(call.scope.project.clone(), &self.key);
        let target = Target {
            slot,
            subject: USER.into(),
            attribute: self.key.clone(),
            ..Target::default()
        };
        let claim = Claim {
            value: Some(value),
            ..Claim::default()
        };
        let testimony = Testimony {
            claim,
            origin,
            labels,
            actor: call.caller.actor.clone(),
            ..Testimony::default()
        };
        change_facts(call, |writer| {
            match writer.draft.space.is_disabled(&call.notices)? {
                true => Ok(Vec::new()),
                false => Ok(vec![writer.state(
                    &Testimony {
                        at: writer.now(),
                        ..testimony.clone()
                    },
                    &target,
                )?]),
            }
        })
    }
}

/// Give the current value of a key: the project's, else the user's, else the tenant's.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Get {
    pub key: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Got {
    pub found: bool,
    /// Null if it was not found.
    pub value: Value,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fact: Option<Fact>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

fn served(space: &Space, fact: &Held) -> Option<Fact> {
    (fact.status_at(space.now) == Status::Active && !fact.now.disabled)
        .then(|| space.view(fact.number, fact))
}

impl Get {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Got> {
        limits::name("`key`", &self.key)?;
        let (view, mut projects) = (call.view()?, vec![call.scope.project.clone(), None]);
        projects.dedup();
        for space in view
            .spaces()
            .skip(view.own.is_disabled(&call.notices)?.into())
        {
            for project in &projects {
                let stored = space.at::<FactRecord>(&Place::member(
                    Slot::of_key(project.clone(), &self.key).group(),
                    "",
                ))?;
                if let Some(fact) = stored.and_then(|fact| served(space, &fact)) {
                    return Ok(Got {
                        found: true,
                        value: fact.value.clone(),
                        fact: Some(fact),
                        notices: call.notices.all(),
                    });
                }
            }
        }
        Ok(Got {
            notices: call.notices.all(),
            ..Got::default()
        })
    }
}

/// Retract a key's value. It stays in history. `changes` is empty if the key had none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Delete {
    pub key: String,
}

impl Delete {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        limits::name("`key`", &self.key)?;
        change_facts(call, |writer| {
            let mut held = writer.find(
                Key::slot(&Slot::of_key(call.scope.project.clone(), &self.key)),
                8,
            )?;
            held.retain(|fact| fact.status_at(writer.now()) == Status::Active);
            held.into_iter()
                .map(|fact| writer.request(fact, Proposal::Retract, Labels::default()))
                .collect()
        })
    }
}

/// List the keys that have a value, as facts, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Keys {
    /// Only keys that start with this.
    pub prefix: Option<String>,
    /// A SQL-like condition, such as "value.size > 15".
    pub filter: Option<String>,
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
}

impl Keys {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<Fact>> {
        let (filter, view) = (Filter::optional(&self.filter)?, call.view()?);
        let mut pager = Pager::new(self.limit, self.cursor)?;
        for space in view
            .spaces()
            .skip(view.own.is_disabled(&call.notices)?.into())
        {
            pager.fill(space, Scan::default(), |fact: Held| {
                let named = fact.slot.keyed
                    && fact
                        .slot
                        .attribute
                        .starts_with(self.prefix.as_deref().unwrap_or_default());
                Ok(served(space, &fact).filter(|fact| {
                    named && call.scope.sees(&fact.project) && passes(&filter, fact)
                }))
            })?;
        }
        Ok(pager.finish(call.notices.all()))
    }
}
