//! What may an `append` do to its session, beside adding messages?
//!
//! All of it goes into the commit that holds the messages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Append;
use crate::ledger::Draft;
use crate::model::{
    ArtifactRecord, Error, Item, MessageRecord, Result, Scope, SessionRecord, as_text, limits,
};
use crate::ops::sessions::state::{expect_version, patch_state, require_in_sight};
use crate::shapes::results_mut;
use crate::vault::random;
use crate::write::sessions::rewind;

/// The default of `max_tool_bytes`. A longer result moves to an artifact, to keep it out of
/// prompts.
const MAX_TOOL_BYTES: usize = 16 << 10;
/// The bytes of a moved result that stay in its message.
const PREVIEW: usize = 1000;

/// How much of a session its prompts hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HistoryMode {
    /// Every earlier turn that fits, and a summary of the rest.
    Full,
    /// No earlier turn, though all are still stored.
    Stateless,
}

impl Append {
    /// Applies the state patch, the history mode and the rewind. Gives the messages that the rewind replaces.
    pub(super) fn change_session(
        &self,
        scope: &Scope,
        draft: &mut Draft,
        session: &mut SessionRecord,
    ) -> Result<Vec<Item<MessageRecord>>> {
        let resizes = self.history.is_some() || self.window.is_some();
        if resizes || self.state.is_some() || self.rewind_to.is_some() {
            require_in_sight(scope, session)?;
        }
        match &self.state {
            Some(patch) => patch_state(session, patch, self.expected_version)?,
            None => expect_version(self.expected_version, session.state_version)?,
        }
        session.window = match (self.history, self.window) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid(
                    "`history` and `window` are both set",
                    "Give one.",
                ));
            }
            (Some(HistoryMode::Full), None) => None,
            (Some(HistoryMode::Stateless), None) => Some(0),
            (None, window) => window.or(session.window),
        };
        self.rewind_to
            .map_or(Ok(Vec::new()), |position| rewind(draft, session, position))
    }

    /// Leaves a preview in the place of each oversized tool result in `message`, and gives an artifact with its text.
    pub(super) fn spill(&self, message: &mut Value) -> Result<Vec<ArtifactRecord>> {
        let results = message.as_object_mut().map(results_mut).unwrap_or_default();
        results
            .into_iter()
            .filter_map(|result| self.spill_one(result).transpose())
            .collect()
    }

    fn spill_one(&self, result: &mut Value) -> Result<Option<ArtifactRecord>> {
        let texts = result.as_array().and_then(|parts| {
            parts
                .iter()
                .map(|part| part["text"].as_str())
                .collect::<Option<Vec<_>>>()
        });
        let text = texts.map_or_else(|| as_text(result).into(), |texts| texts.join("\n"));
        let most = self.max_tool_bytes.unwrap_or(MAX_TOOL_BYTES);
        if text.len() <= most {
            return Ok(None);
        }
        limits::within("a tool result", text.len(), limits::DOCUMENT)?;
        let name = format!("results/{}", hex::encode(random::<6>()?));
        let preview = format!(
            "[The artifact {name} holds this result: {} bytes, {} lines. Use read_artifact, grep_artifacts or \
             jq_artifact for the rest.]\n{}…",
            text.len(),
            text.lines().count(),
            &text[..text.floor_char_boundary(PREVIEW.min(most))],
        );
        *result = preview.into();
        Ok(Some(ArtifactRecord {
            session: self.session.clone(),
            name,
            text,
            ..ArtifactRecord::default()
        }))
    }
}
