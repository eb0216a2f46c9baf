//! What does an extractor propose?
//!
//! A claim is only a proposal. The reconciler decides what becomes of it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Category, Number, Time};

/// What a statement does to its slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Act {
    /// It is so.
    #[default]
    Assert,
    /// It is so now, in place of something else.
    Change,
    /// It is so, and what it replaces was never true.
    Correct,
    /// It has stopped being so.
    Retract,
    /// It never was so.
    Void,
    /// It was so earlier.
    Past,
    /// It will be so.
    Future,
    /// It may be so.
    Hedged,
}

impl Act {
    pub(crate) fn removes(self) -> bool {
        matches!(self, Self::Retract | Self::Void)
    }

    pub(crate) fn replaces(self) -> bool {
        matches!(self, Self::Change | Self::Correct)
    }
}

/// How many values a slot holds at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cardinality {
    /// A new value retires the old.
    #[default]
    One,
    /// A new value joins the others.
    Many,
}

/// The speaker's own words for a claim.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Clause {
    pub text: String,
    /// The claim's slot and value would not say all of it.
    pub says_more: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Claim {
    /// `None` is the speaker, or the speaker's team or project.
    pub subject: Option<String>,
    /// The subject is the speaker's own, as in "my sister".
    pub owned: bool,
    /// `None` when the words do not say, as in "make it 10", or when no slot is sure.
    pub attribute: Option<String>,
    /// Other attributes that the words may mean, the likeliest first.
    pub alternatives: Vec<String>,
    pub scope: Option<String>,
    /// In a claim with no slot, its key words. `None` when a retraction names no value.
    pub value: Option<Value>,
    /// `None` when a caller gave the fields.
    pub clause: Option<Clause>,
    pub category: Option<Category>,
    /// It answers a question, and so does not mean what was said before that.
    pub replies: bool,
    /// The value that this one replaces, if it was named.
    pub old: Option<Value>,
    /// The held fact that an LLM says it replaces or ends.
    pub points_at: Option<Number>,
    pub act: Act,
    pub negated: bool,
    /// The extractor's guess.
    pub cardinality: Cardinality,
    /// The words say that the value joins others.
    pub also: bool,
    /// Whether it is about the user as a person, and so holds in every project, if the extractor can tell.
    pub personal: Option<bool>,
    /// The words that named the attribute, under which the fact can be found.
    pub cues: Vec<String>,
    /// The bytes of the text that support the claim.
    pub quote: Range<usize>,
    pub valid_from: Option<Time>,
    pub valid_to: Option<Time>,
    /// The extractor is not sure enough for the claim to retire anything.
    pub unsure: bool,
    /// It was overheard in passing, or only just passed the gate. It may fill an empty slot, and contests no value.
    pub in_passing: bool,
}

impl Claim {
    /// Whether it has no slot, and will be kept in its own words whatever else is known.
    pub fn is_statement(&self) -> bool {
        self.attribute.is_none()
            && self.clause.is_some()
            && !self.act.replaces()
            && !self.act.removes()
    }
}

/// The chances of what some words do to a held fact. What is left is the chance that they leave it be.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verdict {
    pub replaces: f32,
    pub ends: f32,
    pub repeats: f32,
    /// Apart from those, that one of the fact's own words is spoken of as something that is over.
    pub names_it_as_over: f32,
}

impl Verdict {
    pub fn over(&self) -> f32 {
        self.replaces + self.ends
    }
}

/// What a turn asks of the memory itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wish {
    /// "Don't remember this, but…"
    KeepOut,
    /// "Forget what I just told you."
    Unsay,
    /// "Remove my home town from your memory."
    Forget,
}
