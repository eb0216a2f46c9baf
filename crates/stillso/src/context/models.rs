//! How large a prompt does a model take?

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::providers::Hosted;

/// The margin of a model whose tokenizer is not at hand, in percent.
const UNKNOWN_TOKENIZER: usize = 35;

/// What a model holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelLimits {
    /// Tokens of prompt and reply together.
    pub context: usize,
    /// Tokens kept for the reply. The default is a quarter of `context`, and at most 16,384.
    #[serde(default)]
    pub reserve: Option<usize>,
    /// The most tokens of a prompt, for a model that keeps part of its context for the reply whatever is asked.
    #[serde(default)]
    pub prompt: Option<usize>,
    /// The percentage added to every count, since the model's tokenizer may need more tokens than ours.
    #[serde(default = "ModelLimits::unknown_margin")]
    pub margin: usize,
}

impl ModelLimits {
    /// A model of `context` tokens whose tokenizer is not at hand.
    pub fn new(context: usize) -> Self {
        Self {
            context,
            reserve: None,
            prompt: None,
            margin: UNKNOWN_TOKENIZER,
        }
    }

    pub(crate) fn unknown_margin() -> usize {
        UNKNOWN_TOKENIZER
    }

    pub(crate) fn budget(&self, reserve: Option<usize>) -> usize {
        let reserve = reserve
            .or(self.reserve)
            .unwrap_or((self.context / 4).min(16_384));
        self.context
            .saturating_sub(reserve)
            .min(self.prompt.unwrap_or(usize::MAX))
    }

    /// The limits under the longest of the `configured` names that `model` starts with.
    pub fn configured(model: &str, configured: &BTreeMap<String, Self>) -> Option<Self> {
        let matching = configured
            .iter()
            .filter(|(name, _)| model.starts_with(*name) || bare(model).starts_with(*name));
        matching
            .max_by_key(|(name, _)| name.len())
            .map(|(_, limits)| *limits)
    }

    /// The limits that a hosted model's maker gives.
    pub fn published(model: &str) -> Option<Self> {
        let hosted = Hosted::named(bare(model))?;
        let margin = if hosted.maker == "openai" {
            0
        } else {
            UNKNOWN_TOKENIZER
        };
        Some(Self {
            prompt: Some(hosted.prompt),
            margin,
            ..Self::new(hosted.context)
        })
    }
}

/// Gateways put the maker first, as in `openai/gpt-4o`.
fn bare(model: &str) -> &str {
    model.rsplit('/').next().unwrap_or(model)
}
