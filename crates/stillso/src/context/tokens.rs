//! How many tokens does a text or a message take?
//!
//! Text is counted with a real tokenizer. What a provider puts around it, for a message, a tool call or
//! an attachment, is charged at a fixed estimate.

use serde_json::Value;
use tiktoken_rs::tokenizer::{Tokenizer, get_tokenizer};
use tiktoken_rs::{CoreBPE, cl100k_base_singleton, o200k_base_singleton};

use crate::shapes::{Message, NATIVE, Part};

/// The markers around a message, and its role.
pub(super) const PER_MESSAGE: usize = 4;
/// The markers around a tool call.
const PER_CALL: usize = 8;
/// What an image, a sound or a file is taken to cost. Providers do not charge for these by their bytes.
const PER_ATTACHMENT: usize = 1600;
/// Enough for the words that stand for a part which is left out.
const PER_OTHER: usize = 16;
/// About so many bytes of encrypted reasoning hold one token.
const SEALED_BYTES: usize = 5;
/// The tokenizer's pattern gives up on very long runs of one kind of character, so it gets pieces of this size.
const PIECE: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Counter(&'static CoreBPE);

impl Counter {
    /// The model's own tokenizer if it is public, and else `o200k_base`.
    pub fn new(model: Option<&str>) -> Self {
        Self(match model.and_then(get_tokenizer) {
            Some(Tokenizer::Cl100kBase) => cl100k_base_singleton(),
            _ => o200k_base_singleton(),
        })
    }

    pub fn text(self, mut text: &str) -> usize {
        let mut tokens = 0;
        while text.len() > PIECE {
            let most = text.floor_char_boundary(PIECE);
            // A token starts at the space before a word, so a cut there changes no count.
            let (piece, rest) = text.split_at(
                text[..most]
                    .rfind(' ')
                    .filter(|&at| at > PIECE / 2)
                    .unwrap_or(most),
            );
            tokens += self.0.count_ordinary(piece);
            text = rest;
        }
        tokens + self.0.count_ordinary(text)
    }

    pub fn message(self, message: &Message) -> usize {
        let field = |(name, value): (&String, &Value)| match (name.as_str(), value) {
            ("role", _) => PER_MESSAGE,
            ("content", Value::Array(parts)) => parts.iter().map(|part| self.part(part)).sum(),
            ("tool_calls", Value::Array(calls)) => {
                calls.iter().map(|call| PER_CALL + self.strings(call)).sum()
            }
            ("reasoning_details" | "thinking_blocks", Value::Array(parts)) => {
                parts.iter().map(|part| self.reasoning(part)).sum()
            }
            ("audio", _) => PER_ATTACHMENT,
            (NATIVE, _) if value["output"]["image_url"].is_string() => PER_ATTACHMENT,
            ("content", _) => self.strings(value),
            _ => 1 + self.strings(value),
        };
        message.iter().map(field).sum()
    }

    fn part(self, part: &Value) -> usize {
        1 + match Part::of(part) {
            Part::Text(text) => self.text(text) + self.strings(&part["citations"]),
            Part::File(file) => file
                .text()
                .map_or(PER_ATTACHMENT, |text| PER_MESSAGE + self.text(&text)),
            Part::Reasoning => self.reasoning(part),
            Part::Other
                if part["item"].is_object()
                    || part.get("id").or(part.get("tool_use_id")).is_some() =>
            {
                PER_OTHER + self.strings(part)
            }
            Part::Other => PER_ATTACHMENT.max(self.strings(part)),
        }
    }

    /// Encrypted reasoning is charged for the words inside it, which are not known.
    fn reasoning(self, part: &Value) -> usize {
        let sealed = [
            &part["signature"],
            &part["data"],
            &part["item"]["encrypted_content"],
        ];
        let sealed = sealed
            .into_iter()
            .filter_map(Value::as_str)
            .map(|it| it.len() / SEALED_BYTES)
            .sum::<usize>();
        let open = [
            &part["thinking"],
            &part["text"],
            &part["item"]["summary"],
            &part["item"]["content"],
        ];
        sealed.max(open.into_iter().map(|it| self.strings(it)).sum())
    }

    fn strings(self, value: &Value) -> usize {
        match value {
            Value::Null => 0,
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter().map(|item| self.strings(item)).sum(),
            Value::Object(fields) => fields.values().map(|field| self.strings(field)).sum(),
            other => self.text(&other.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_counts_as_it_does_whole() {
        let text = "The shelf holds 40 lamps, and 青禾书店 wants them. ".repeat(400);
        assert_eq!(
            Counter::new(None).text(&text),
            o200k_base_singleton().count_ordinary(&text)
        );
    }

    #[test]
    fn long_runs_and_special_tokens_are_plain_text() {
        let counter = Counter::new(Some("gpt-4"));
        assert!(counter.text(&" ".repeat(1 << 20)) > 1000);
        assert!(counter.text("<|endoftext|>") > 1);
    }
}
