//! What does a statement change?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Call;
use crate::model::*;

/// Remember a text or structured facts, reconciled with what is already known.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Remember {
    /// Plain words to read facts from.
    pub text: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Remembered {
    pub changes: Vec<Change>,
}

impl Remember {
    pub(super) fn run(&self, _: &Call) -> Result<Remembered> {
        Err(Error::internal("`remember` is not built yet"))
    }
}
