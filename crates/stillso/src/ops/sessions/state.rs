//! What does a session carry from turn to turn, beside its messages?
//!
//! Its state changes only by a caller's patch. Nothing that a model says is ever read into it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::engine::Call;
use crate::model::{Error, Result, Scope, SessionRecord, limits};
use crate::write::sessions::open_session;

/// Show a session's state: a JSON object that is in every context of the session.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GetState {
    /// The conversation's name.
    pub session: String,
}

/// Change a session's state by a JSON merge patch.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SetState {
    /// The conversation's name. A new name starts one.
    pub session: String,
    /// Objects are merged, null removes a field, and anything else replaces it.
    pub patch: Map<String, Value>,
    /// Refuse unless this is the current version. A new session's is 0.
    pub expected_version: Option<u64>,
}

/// What a session carries from turn to turn.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SessionState {
    /// The whole object, with every patch applied.
    pub state: Map<String, Value>,
    /// How many patches it has had. Pass it as `expected_version`.
    pub version: u64,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

impl From<SessionRecord> for SessionState {
    fn from(session: SessionRecord) -> Self {
        Self {
            state: session.state,
            version: session.state_version,
            notices: Vec::new(),
        }
    }
}

impl GetState {
    /// The state of `session`, which is empty if there is no such session.
    pub fn new(session: impl Into<String>) -> Self {
        Self {
            session: session.into(),
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<SessionState> {
        limits::name("`session`", &self.session)?;
        let session = call
            .space()?
            .at::<SessionRecord>(&SessionRecord::named(&self.session))?;
        Ok(session
            .filter(|session| call.scope.sees(&session.project))
            .map(|session| session.record.into())
            .unwrap_or_default())
    }
}

impl SetState {
    /// Applies `patch`, whichever version is current.
    pub fn new(session: impl Into<String>, patch: Map<String, Value>) -> Self {
        Self {
            session: session.into(),
            patch,
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<SessionState> {
        call.commits.answer(|draft| {
            let mut session = open_session(&call.scope, draft, &self.session)?;
            require_in_sight(&call.scope, &session)?;
            patch_state(&mut session, &self.patch, self.expected_version)?;
            session.updated_at = draft.at;
            let reply = session.record.clone().into();
            draft.put(session).map(|()| reply)
        })
    }
}

/// Turns of several projects may share a session, but its state and its order are its own project's to change.
pub(super) fn require_in_sight(scope: &Scope, session: &SessionRecord) -> Result<()> {
    if scope.sees(&session.project) {
        return Ok(());
    }
    Err(Error::conflict(
        "the session is another project's",
        "Use another name for the session.",
    ))
}

pub(super) fn patch_state(
    session: &mut SessionRecord,
    patch: &Map<String, Value>,
    expect: Option<u64>,
) -> Result<()> {
    expect_version(expect, session.state_version)?;
    let patch = Value::Object(patch.clone());
    limits::shallow(&patch)?;
    let mut state = Value::Object(std::mem::take(&mut session.state));
    json_patch::merge(&mut state, &patch);
    session.state = state
        .as_object_mut()
        .map(std::mem::take)
        .unwrap_or_default();
    session.state_version += 1;
    limits::within(
        "the state",
        json!(session.state).to_string().len(),
        limits::PROTECTED,
    )
}

pub(in crate::ops) fn expect_version(expected: Option<u64>, current: u64) -> Result<()> {
    let Some(expected) = expected.filter(|&expected| expected != current) else {
        return Ok(());
    };
    let message = format!("version {expected} was expected, and the current one is {current}");
    Err(
        Error::conflict(message, "Read it again, and redo the change.")
            .with_details(json!({"version": current})),
    )
}
