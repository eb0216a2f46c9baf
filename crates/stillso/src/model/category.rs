//! What sort of thing does a fact say?
//!
//! A category decides a fact's place in a prompt. It is also the attribute of a statement, which has no other.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What sort of thing a fact says.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    borsh::BorshSerialize,
    borsh::BorshDeserialize,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Category {
    /// A standing rule. It is in every prompt.
    Instruction,
    /// An allergy, health, diet or an access need. It is in every prompt.
    Constraint,
    /// Who somebody is, and what they have and do.
    #[default]
    Profile,
    /// A settled like or dislike.
    Preference,
    /// Work, a business or a codebase: its tools, decisions and owners.
    Project,
    /// Something that is still to be done.
    Todo,
    /// Something that happened, or is planned.
    Event,
}

impl Category {
    /// In the order of the reader's head.
    pub(crate) const ALL: [Self; 7] = [
        Self::Instruction,
        Self::Constraint,
        Self::Profile,
        Self::Preference,
        Self::Project,
        Self::Todo,
        Self::Event,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Instruction => "instruction",
            Self::Constraint => "constraint",
            Self::Profile => "profile",
            Self::Preference => "preference",
            Self::Project => "project",
            Self::Todo => "todo",
            Self::Event => "event",
        }
    }

    /// The category that a common attribute settles, whoever read the fact.
    pub(crate) fn of_attribute(key: &str, negated: bool) -> Option<Self> {
        Some(match key {
            "instruction" => Self::Instruction,
            "todo" => Self::Todo,
            "constraint" | "allergy" | "medication" | "dose" | "condition" | "diet" => {
                Self::Constraint
            }
            "eats" if negated => Self::Constraint,
            "eats" | "likes" | "dislikes" | "prefers" | "contact by" => Self::Preference,
            "event" | "upcoming" => Self::Event,
            _ => return None,
        })
    }

    /// Whether it is in every prompt, whatever is asked.
    pub(crate) fn is_standing(self) -> bool {
        matches!(self, Self::Instruction | Self::Constraint)
    }
}
