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
use crate::ops::given;
use crate::ops::given::labels;
use crate::ops::given::origin;
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::reconcile::{Held, Key, Known, Target, Testimony};
use crate::store::Scan;

/// How many of a key's live facts `delete` looks through, newest first. Flags share the slot with
/// its one value.
const LIVE_PER_KEY: usize = 8;

/// Store any JSON value under an exact key. It replaces the old value whole, which stays in history.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Put {
    /// An exact name: case matters.
    pub key: String,
    /// Any JSON, null included.
    pub value: Value,
    /// Labels for filters.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Any JSON to keep with it.
    #[serde(default)]
    pub metadata: Map<String, Value>,
    /// When it stops being served.
    pub expires_at: Option<Time>,
    /// Seconds from now until it expires.
    pub ttl: Option<u32>,
}

impl Put {
    /// Sets `key` to `value`, with no expiry. Nothing of the old value is merged in.
    ///
    /// ```
    /// use serde_json::json;
    /// use stillso::ops::{Get, Put};
    /// # use stillso::{Caller, Engine, Location, Options, Scope};
    /// # let models = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/doctest_models.rs"));
    /// # let engine = Engine::open(Options::new(Location::Memory, models))?;
    /// # let (caller, scope) = (Caller::owner("my app"), Scope::user("ana"));
    ///
    /// engine.run(&caller, &scope, &Put::new("editor", json!({"tabs": 4})))?;
    /// engine.run(&caller, &scope, &Put::new("editor", json!({"theme": "dark"})))?;
    ///
    /// let got = engine.run(&caller, &scope, &Get::new("editor"))?;
    /// assert_eq!(got.value, json!({"theme": "dark"}));
    /// assert!(!engine.run(&caller, &scope, &Get::new("shell"))?.found);
    /// # Ok::<(), stillso::Error>(())
    /// ```
    pub fn new(key: impl Into<String>, value: impl Into<Value>) -> Self {
        Self {
            key: key.into(),
            value: value.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        limits::name("`key`", &self.key)?;
        limits::json("`value`", &self.value)?;
        let labels = labels(
            call,
            (&self.tags, &self.metadata),
            self.expires_at,
            self.ttl,
        )?;
        let origin = origin(call, None, Origin::Stated)?;
        let slot = Slot::of_key(call.scope.project.clone(), &self.key);
        let target = Target {
            slot,
            subject: USER.into(),
            attribute: self.key.clone(),
            ..Target::default()
        };
        let claim = Claim {
            value: Some(self.value.clone()),
            ..Claim::default()
        };
        let testimony = Testimony {
            claim,
            origin,
            labels,
            actor: call.caller.actor.clone(),
            ..Testimony::default()
        };
        change_facts(call, |writer| match call.is_off()? {
            true => Ok(Vec::new()),
            false => Ok(vec![writer.state(
                &Testimony {
                    at: writer.now(),
                    ..testimony.clone()
                },
                &target,
            )?]),
        })
    }
}

/// Give the current value of a key: the project's, else the user's, else the tenant's.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Get {
    /// As given to `put`.
    pub key: String,
}

/// A key's current value, if it has one.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Got {
    /// Tells a missing key from a stored null.
    pub found: bool,
    /// Null if it was not found.
    pub value: Value,
    /// The fact that holds the value, with its id, labels and times.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fact: Option<Fact>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

fn served(space: &Space, fact: &Held) -> Option<Fact> {
    (fact.status_at(space.now) == Status::Active && !fact.now.disabled)
        .then(|| space.view(fact.number, fact))
}

impl Get {
    /// Looks `key` up. A missing one is no error: see [`Got::found`].
    pub fn new(key: impl Into<String>) -> Self {
        Self { key: key.into() }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Got> {
        limits::name("`key`", &self.key)?;
        let view = call.view()?;
        let mut projects = vec![call.scope.project.clone(), None];
        projects.dedup();
        for space in view.spaces() {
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
    /// As given to `put`.
    pub key: String,
}

impl Delete {
    /// Retracts the value of `key` in the scope's own project.
    pub fn new(key: impl Into<String>) -> Self {
        Self { key: key.into() }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        limits::name("`key`", &self.key)?;
        change_facts(call, |writer| {
            let mut held = writer.find(
                Key::slot(&Slot::of_key(call.scope.project.clone(), &self.key)),
                LIVE_PER_KEY,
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
        let filter = given::filter(call, &self.filter)?;
        let view = call.view()?;
        let mut pager = Pager::new(self.limit, self.cursor)?;
        for space in view.spaces() {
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
