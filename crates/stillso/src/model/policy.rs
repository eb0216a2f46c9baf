//! What has a tenant declared about its attributes, its sources and how long things are kept?
//!
//! One [`Policy`], which `set_policy` replaces whole. An empty one gates nothing, trusts all
//! sources alike and keeps everything.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cardinality, Category, Origin, is_default};

/// A tenant's rules for its facts. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Policy {
    /// Rules for particular attributes. Others need no declaring.
    pub attributes: Vec<AttributeRule>,
    /// Who may change whose facts.
    pub sources: Sources,
    /// How long things are kept.
    pub retention: Retention,
    /// No fact of these categories is stored, and a turn that states one is never recalled.
    #[serde(skip_serializing_if = "is_default")]
    pub never_keep: Vec<Category>,
}

/// How the facts of one attribute are treated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AttributeRule {
    /// The attribute, in any letter case.
    pub name: String,
    /// Other names of the same slot.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Whether its slot holds one value or many.
    pub cardinality: Option<Cardinality>,
    /// Its facts are in every context.
    #[serde(default)]
    pub critical: bool,
    /// Every change waits for an approver who did not propose it.
    #[serde(default)]
    pub gated: bool,
    /// Only the application writes it, field by field: no text, no model and no key for one user.
    #[serde(default, skip_serializing_if = "is_default")]
    pub application_only: bool,
}

impl AttributeRule {
    /// A rule for the attribute `name` that asks nothing yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}

/// A source is an origin (`stated`, `extracted`, `agent`, `imported`) or `actor:NAME`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sources {
    /// The most trusted first, and unlisted sources last. A source only flags the facts of those above it.
    pub rank: Vec<String>,
    /// Whatever these say is only flagged.
    pub propose_only: Vec<String>,
    /// In a team's space: each actor has a say over their own facts alone.
    #[serde(skip)]
    pub(crate) among_equals: bool,
}

/// What `maintain` does. Ages are in days, and what has no age here is kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Retention {
    /// Erase messages older than this.
    pub message_days: Option<u32>,
    /// Erase facts and notes that stopped being current longer ago than this.
    pub history_days: Option<u32>,
    /// Roll up notes older than this.
    pub rollup_days: Option<u32>,
    /// Erase a user for whom nothing has been written in so long.
    #[serde(skip_serializing_if = "is_default")]
    pub idle_days: Option<u32>,
}

impl Sources {
    /// Lower is more trusted. An actor's own entry comes before its origin's.
    pub(crate) fn rank(&self, origin: Origin, actor: &str) -> usize {
        Self::find(&self.rank, origin, actor).unwrap_or(self.rank.len())
    }

    pub(crate) fn only_proposes(&self, origin: Origin, actor: &str) -> bool {
        Self::find(&self.propose_only, origin, actor).is_some()
    }

    /// Whether the source `by` may change a fact from the source `of` unasked.
    pub(crate) fn may_change(&self, by: (Origin, &str), of: (Origin, &str)) -> bool {
        !self.only_proposes(by.0, by.1) && !self.is_above(of, by)
    }

    /// Whether a fact from the source `of` is out of the reach of the source `by`.
    pub(crate) fn is_above(&self, of: (Origin, &str), by: (Origin, &str)) -> bool {
        self.rank(of.0, of.1) < self.rank(by.0, by.1) || self.among_equals && of.1 != by.1
    }

    fn find(sources: &[String], origin: Origin, actor: &str) -> Option<usize> {
        let by_actor = sources
            .iter()
            .position(|source| source.strip_prefix("actor:") == Some(actor));
        by_actor.or_else(|| {
            sources
                .iter()
                .position(|source| *source == origin.to_string())
        })
    }
}
