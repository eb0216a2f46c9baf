//! How large a prompt does a model take?

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
            margin: UNKNOWN_TOKENIZER,
        }
    }

    pub(crate) fn unknown_margin() -> usize {
        UNKNOWN_TOKENIZER
    }

    pub(crate) fn budget(&self, reserve: Option<usize>) -> usize {
        self.context.saturating_sub(
            reserve
                .or(self.reserve)
                .unwrap_or((self.context / 4).min(16_384)),
        )
    }
}

/// The longest configured name that `model` starts with decides, and then the built-in table.
pub(crate) fn limits_of(
    model: &str,
    configured: &BTreeMap<String, ModelLimits>,
) -> Option<ModelLimits> {
    // Gateways put the maker first, as in `openai/gpt-4o`.
    let bare = model.rsplit('/').next().unwrap_or(model);
    let matching = configured
        .iter()
        .filter(|(name, _)| model.starts_with(*name) || bare.starts_with(*name));
    matching
        .max_by_key(|(name, _)| name.len())
        .map(|(_, limits)| *limits)
        .or_else(|| built_in(bare))
}

fn built_in(model: &str) -> Option<ModelLimits> {
    let exact = |context| ModelLimits {
        margin: 0,
        ..ModelLimits::new(context)
    };
    match model {
        "gpt-4-turbo" => Some(exact(128_000)),
        _ if model.starts_with("gpt-5") && model.contains("-chat") => Some(exact(128_000)),
        _ if model.starts_with("claude-") => Some(ModelLimits::new(200_000)),
        _ if model.starts_with("gemini-2.5-") || model.starts_with("gemini-2.0-") => {
            Some(ModelLimits::new(1_048_576))
        }
        _ => tiktoken_rs::model::get_context_size(model).map(|context| match context {
            // These keep 128,000 tokens for the reply, whether or not it uses them.
            400_000 | 1_050_000 => exact(context - 128_000),
            _ => exact(context),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_configured_name_wins() {
        let configured = [("gpt-4o", 1000), ("gpt-4o-mini", 2000)]
            .map(|(n, size)| (n.into(), ModelLimits::new(size)));
        let context =
            |model| limits_of(model, &configured.clone().into()).map(|limits| limits.context);
        assert_eq!(context("openai/gpt-4o-mini-2024"), Some(2000));
        assert_eq!(context("gpt-4o"), Some(1000));
        assert_eq!(context("gpt-4"), Some(8192));
        assert_eq!(context("mystery"), None);
    }
}
