//! What does a tenant tell every one of its agents?
//!
//! One text, which is kept in its control space and is in every context. Setting it makes a new
//! version, and keeps the old.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::model::{Error, InstructionsRecord, Result, Single, State, Time, limits};
use crate::ops::sessions::expect_version;
use crate::store::{Scan, States};

/// Show the tenant's standing instructions, which are in every context.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GetInstructions {
    /// An earlier version to show.
    pub version: Option<u64>,
}

/// Replace the tenant's standing instructions. Earlier versions are kept.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SetInstructions {
    /// Up to 16 KiB. An empty text clears them.
    pub text: String,
    /// Refuse unless this is the current version.
    pub expected_version: Option<u64>,
}

/// One version of what a tenant tells all of its agents.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Instructions {
    /// Empty if there are none.
    pub text: String,
    /// 0 until they are first set.
    pub version: u64,
    /// Who set this version.
    pub actor: Option<String>,
    /// When this version was set.
    pub at: Option<Time>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

impl From<InstructionsRecord> for Instructions {
    fn from(
        InstructionsRecord {
            text,
            version,
            actor,
            at,
        }: InstructionsRecord,
    ) -> Self {
        let (actor, at) = (version > 0).then_some((actor, at)).unzip();
        Self {
            notices: Vec::new(),
            text,
            version,
            actor,
            at,
        }
    }
}

impl GetInstructions {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Instructions> {
        let control = call.control()?;
        let Some(version) = self.version else {
            return control.single::<InstructionsRecord>().map(Into::into);
        };
        let group = InstructionsRecord::only().group;
        let all = control.list::<InstructionsRecord>(Scan {
            group,
            states: States::Kept,
            ..Scan::default()
        })?;
        let found = all.into_iter().find(|item| item.record.version == version);
        found
            .map(|item| item.record.into())
            .ok_or_else(|| Error::not_found("version of the instructions"))
    }
}

impl SetInstructions {
    /// Replaces the instructions, whichever version is current.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Instructions> {
        limits::within("`text`", self.text.len(), limits::PROTECTED)?;
        call.commits.answer(|draft| {
            let current = draft
                .space
                .at::<InstructionsRecord>(&InstructionsRecord::only())?;
            let version = current.as_ref().map_or(0, |current| current.record.version);
            expect_version(self.expected_version, version)?;
            match current {
                Some(current) if current.text == self.text => return Ok(current.record.into()),
                Some(current) => draft.put_as(State::Superseded, current)?,
                None => {}
            }
            let (text, actor) = (self.text.clone(), call.caller.actor.clone());
            let record = InstructionsRecord {
                text,
                version: version + 1,
                actor,
                at: draft.at,
            };
            draft.add(record.clone())?;
            Ok(record.into())
        })
    }
}
