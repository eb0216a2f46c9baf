//! Which of a client's messages does a session already hold?
//!
//! A client may send its whole history, the end of it, or only what is new, and it may go back to regenerate or to
//! edit. The latest stretch that both sides share decides. A user's message is replaced only in a named session.

use serde_json::{Value, json};
use stillso::limits;

const CACHE_MARK: &str = "cache_control";

/// What makes two messages the same, whatever else a client adds or drops.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mark {
    user: bool,
    pub assistant: bool,
    pub hash: blake3::Hash,
}

impl Mark {
    pub fn of(message: &Value) -> Self {
        let mut message = storable(message);
        // What is stored has lost its secrets.
        stillso::redact_json(&mut message);
        let fields = message.as_object().cloned().unwrap_or_default();
        let (role, text, rest) = stillso::message_identity(&fields);
        // Clients often drop a reply's reasoning.
        let text = text.rsplit("</think>").next().unwrap_or_default().trim();
        let hash = blake3::hash(json!([role, text, rest]).to_string().as_bytes());
        Self {
            user: role == "user",
            assistant: role == "assistant",
            hash,
        }
    }
}

/// The message, with a mention in place of each attachment if it is too large to store. Its marks for the provider's cache are
/// taken off: a client moves those on with each turn, and a provider takes only a few.
pub(super) fn storable(message: &Value) -> Value {
    let mut message = message.clone();
    message
        .as_object_mut()
        .map(|fields| fields.shift_remove(CACHE_MARK));
    let parts = message
        .get_mut("content")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    parts
        .filter_map(Value::as_object_mut)
        .for_each(|part| drop(part.shift_remove(CACHE_MARK)));
    let too_large = message["content"].is_array() && message.to_string().len() > limits::TEXT;
    let parts = message
        .get_mut("content")
        .and_then(Value::as_array_mut)
        .filter(|_| too_large);
    for part in parts.into_iter().flatten().filter(|part| {
        part.get("text").is_none()
            && !part["type"]
                .as_str()
                .is_some_and(|kind| kind.starts_with("tool_") || kind.contains("thinking"))
    }) {
        let name = &blake3::hash(part.to_string().as_bytes()).to_hex()[..12];
        *part = json!({"type": "text", "text": format!("[The attachment {name} was too large to keep.]")});
    }
    message
}

pub(super) fn has_cache_mark(message: &Value) -> bool {
    let parts = message["content"].as_array().into_iter().flatten();
    parts
        .chain([message])
        .any(|it| it.get(CACHE_MARK).is_some())
}

/// The text of a system prompt, which is a string or a list of parts.
pub(super) fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect::<Vec<_>>()
            .join("\n"),
        content => content.as_str().unwrap_or_default().into(),
    }
}

/// Better overlaps are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Overlap {
    /// How many of the sent messages are not new.
    pub known: usize,
    /// How many of those are known to be the same as stored ones.
    pub length: usize,
    /// None of the user's stored messages follows it.
    pub continues: bool,
    /// No stored message follows it.
    pub at_end: bool,
    /// How many of the stored messages stay.
    pub kept: usize,
}

/// `stored` is the end of a session, or all of it if `whole`. `named` says that the client chose the session.
pub(super) fn overlap(sent: &[Mark], stored: &[Mark], whole: bool, named: bool) -> Option<Overlap> {
    let last_user = stored.iter().rposition(|mark| mark.user);
    let (mut best, mut runs) = (None, vec![0; stored.len() + 1]);
    for (known, mark) in (1..).zip(sent) {
        for kept in (1..=stored.len()).rev() {
            let length = if stored[kept - 1] == *mark {
                runs[kept - 1] + 1
            } else {
                0
            };
            runs[kept] = length;
            if length == 0 {
                continue;
            }
            let (continues, at_end) = (
                last_user.is_none_or(|last| last < kept),
                kept == stored.len(),
            );
            let from_first_sent = length == known;
            let from_both_starts = from_first_sent && length == kept && whole;
            let exchange = length >= 2
                && stored[kept - length..kept]
                    .iter()
                    .any(|mark| mark.assistant);
            let convincing = (from_both_starts
                && (continues || (named && sent.iter().any(|mark| mark.assistant))))
                || (exchange && (named || from_first_sent || length >= 4))
                || (named && at_end && from_first_sent);
            best = best.max(convincing.then_some(Overlap {
                known,
                length,
                continues,
                at_end,
                kept,
            }));
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A small letter is a user's message, and a capital the assistant's.
    fn shared(sent: &str, stored: &str, named: bool) -> Option<(usize, usize)> {
        let role = |letter: char| {
            if letter.is_lowercase() {
                "user"
            } else {
                "assistant"
            }
        };
        let marks = |text: &str| -> Vec<_> {
            text.chars()
                .map(|letter| Mark::of(&json!({"role": role(letter), "content": letter})))
                .collect()
        };
        overlap(&marks(sent), &marks(stored), true, named).map(|found| (found.known, found.kept))
    }

    #[test]
    fn a_resent_or_trimmed_history_is_not_new() {
        assert_eq!(shared("aAbBc", "aAbB", false), Some((4, 4)));
        assert_eq!(shared("bBc", "aAbB", false), Some((2, 4)));
        assert_eq!(shared("aAaAa", "aAaA", false), Some((4, 4)));
        assert_eq!(shared("aAb", "a", false), Some((1, 1)));
    }

    #[test]
    fn regenerating_and_editing_go_back() {
        assert_eq!(shared("a", "aA", false), Some((1, 1)));
        assert_eq!(shared("aAa", "aAaA", false), Some((3, 3)));
        assert_eq!(shared("aAx", "aAbBcC", true), Some((2, 2)));
    }

    #[test]
    fn another_picture_is_another_message_and_a_large_one_is_known_by_its_mention() {
        let asking = |url: String| {
            let picture = json!({"type": "image_url", "image_url": {"url": url}});
            json!({"role": "user", "content": [{"type": "text", "text": "What is this?"}, picture]})
        };
        assert!(Mark::of(&asking("cat".into())) != Mark::of(&asking("dog".into())));
        let large = asking("a".repeat(limits::TEXT));
        assert!(
            storable(&large).to_string().len() < 200
                && Mark::of(&large) == Mark::of(&storable(&large))
        );
    }

    #[test]
    fn a_repeated_word_is_a_new_message() {
        assert_eq!(shared("y", "aAyB", true), None);
        assert_eq!(shared("a", "aAbB", true), None);
        assert_eq!(shared("a", "aAbB", false), None);
        assert_eq!(shared("xXbBc", "aAbB", false), None);
    }

    #[test]
    fn a_message_that_was_redacted_is_not_recorded_again() {
        assert_eq!(shared("sAbBc", "rAbB", true), Some((4, 4)));
        assert_eq!(shared("sAbBcCd", "rAbBcC", false), Some((6, 6)));
    }
}
