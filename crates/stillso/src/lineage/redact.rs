//! How are erased words taken out of a text that stays?
//!
//! A sentence that mentions an erased fact is replaced whole. If it carries another fact too, only the
//! value goes: erasing the city from "I live in Porto and work at Acme" leaves the employer readable.
//! Elsewhere a value goes if its sentence is about the fact, if it is a whole field, or if it could mean nothing else.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Map, Value};

use super::sought::{Phrase, Sought};
use crate::model::{ERASED, Mention, Number};
use crate::text::sentences::sentences;
use crate::text::terms::occurrences;

/// What must no longer be readable.
#[derive(Default)]
pub(super) struct Redactor {
    /// Each erased fact, with its value in words.
    pub facts: HashMap<Number, String>,
    pub sought: Sought,
}

/// What is known of one item's text.
#[derive(Default)]
pub(super) struct Edits {
    /// Its sentences that mention an erased fact, each with what takes its place.
    replaced: Vec<(String, String)>,
    /// Those that carry another fact with the same value, as "Ana lives in Porto" does.
    pub spared: Vec<String>,
    /// The item cannot be withheld, so a value goes from it wherever it stands.
    is_thorough: bool,
}

impl Edits {
    pub const THOROUGH: Self = Self {
        replaced: Vec::new(),
        spared: Vec::new(),
        is_thorough: true,
    };
}

/// `text` with a mark in place of each of `ranges`, which are in the order of their starts.
fn blanked(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for range in ranges {
        if range.start >= from {
            kept += &text[from..range.start];
            kept += ERASED;
        }
        from = from.max(range.end);
    }
    kept + &text[from..]
}

impl Redactor {
    pub fn edits(&self, text: &str, mentions: &[Mention]) -> Edits {
        let mut edits = Edits::default();
        for mention in mentions {
            let Some(sentence) = text.get(mention.sentence.clone()) else {
                continue;
            };
            if !self.facts.contains_key(&mention.fact) {
                edits.spared.extend(
                    self.sought
                        .is_holder(mention.fact)
                        .then(|| sentence.to_owned()),
                );
                continue;
            }
            let here = || {
                mentions
                    .iter()
                    .filter(|other| other.sentence == mention.sentence)
            };
            let values = here().filter_map(|other| self.facts.get(&other.fact));
            let partly = values.fold(sentence.to_owned(), |sentence, value| {
                blanked(&sentence, occurrences(&sentence, value))
            });
            let is_shared =
                here().any(|other| !self.facts.contains_key(&other.fact)) && partly != sentence;
            edits.replaced.push((
                sentence.to_owned(),
                if is_shared { partly } else { ERASED.into() },
            ));
        }
        edits
    }

    pub fn text(&self, text: &str, edits: &Edits) -> String {
        let text = edits
            .replaced
            .iter()
            .fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        let said = LazyCell::new(|| sentences(&text));
        let is_bare = |around: &str| !around.contains(char::is_alphanumeric);
        let goes = |(range, phrase): &(Range<usize>, &Phrase)| {
            let is_whole =
                edits.is_thorough || is_bare(&text[..range.start]) && is_bare(&text[range.end..]);
            let is_meant = || {
                let at = said.partition_point(|sentence| sentence.range.end <= range.start);
                said.get(at)
                    .filter(|sentence| sentence.range.contains(&range.start))
                    .is_some_and(|sentence| {
                        let words = &text[sentence.range.clone()];
                        !edits.spared.iter().any(|spared| spared == words)
                            && phrase.is_meant(words, range.start - sentence.range.start)
                    })
            };
            phrase.is_unmistakable || is_whole && phrase.is_telling && !phrase.is_held || is_meant()
        };
        blanked(
            &text,
            self.sought
                .find(&text)
                .into_iter()
                .filter(goes)
                .map(|(range, _)| range),
        )
    }

    /// Redacts every string but those that give a message its shape.
    pub fn fields(&self, fields: &mut Map<String, Value>, edits: &Edits) {
        for (name, value) in fields {
            match value {
                Value::String(_)
                    if [
                        "role",
                        "type",
                        "id",
                        "tool_call_id",
                        "call_id",
                        "tool_use_id",
                        "toolCallId",
                    ]
                    .contains(&name.as_str()) => {}
                Value::String(text) if name == "arguments" && text.starts_with('{') => {
                    // Escapes would hide a word from a search of the raw text.
                    let parsed = serde_json::from_str::<Map<String, Value>>(text).ok();
                    let mut redacted = parsed.clone().unwrap_or_default();
                    self.data(&mut redacted, edits);
                    match parsed {
                        Some(parsed) if parsed != redacted => {
                            *text = Value::Object(redacted).to_string()
                        }
                        Some(_) => {}
                        None => *text = self.text(text, edits),
                    }
                }
                Value::Object(inner) => self.fields(inner, edits),
                Value::Array(items) if items.iter().all(Value::is_object) => {
                    items
                        .iter_mut()
                        .filter_map(Value::as_object_mut)
                        .for_each(|inner| self.fields(inner, edits));
                }
                value => self.value(value, edits),
            }
        }
    }

    /// Redacts a caller's own JSON, the names of its fields included.
    pub fn data(&self, fields: &mut Map<String, Value>, edits: &Edits) {
        for (name, mut value) in std::mem::take(fields) {
            self.value(&mut value, edits);
            let mut name = self.text(&name, edits);
            while fields.contains_key(&name) {
                name.push('_');
            }
            fields.insert(name, value);
        }
    }

    fn value(&self, value: &mut Value, edits: &Edits) {
        match value {
            Value::String(text) => *text = self.text(text, edits),
            Value::Number(number) if self.text(&number.to_string(), edits) == ERASED => {
                *value = ERASED.into()
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item, edits)),
            Value::Object(fields) => self.data(fields, edits),
            _ => {}
        }
    }

    /// The mentions that remain, at their sentences' places in the redacted text.
    pub fn moved(
        &self,
        mentions: &[Mention],
        (old, new): (&str, &str),
        edits: &Edits,
    ) -> Vec<Mention> {
        let moved = |mention: &Mention| {
            let sentence = self.text(old.get(mention.sentence.clone())?, edits);
            let distance = |start: &usize| start.abs_diff(mention.sentence.start);
            let start = new
                .match_indices(&sentence)
                .map(|(start, _)| start)
                .min_by_key(distance)?;
            Some(Mention {
                sentence: start..start + sentence.len(),
                ..mention.clone()
            })
        };
        mentions
            .iter()
            .filter(|mention| !self.facts.contains_key(&mention.fact))
            .filter_map(moved)
            .collect()
    }
}
