//! How are erased words taken out of a text that stays?
//!
//! A sentence that mentions an erased fact is replaced whole. If it carries another fact too, only the
//! value goes: erasing the city from "I live in Porto and work at Acme" leaves the employer readable.
//! Distinctive phrases are then taken out wherever else they stand.

use serde_json::{Map, Value};

use crate::model::{ERASED, Mention, Number};
use crate::text::terms::occurrences;

/// What must no longer be readable.
#[derive(Default)]
pub(super) struct Redactor {
    /// Each erased fact, with its value in words.
    pub facts: std::collections::HashMap<Number, String>,
    /// Words that are distinctive enough to be taken out wherever they stand.
    pub phrases: Vec<String>,
}

fn blank(text: &str, phrase: &str) -> String {
    let mut text = text.to_owned();
    let mut found = occurrences(&text, phrase);
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
        .into_iter()
        .rev()
        .for_each(|range| text.replace_range(range, ERASED));
    text
}

impl Redactor {
    /// The replacements for one text: a sentence goes whole, unless it carries another fact too.
    pub fn sentences(&self, text: &str, mentions: &[Mention]) -> Vec<(String, String)> {
        let mut replacements = Vec::new();
        for mention in mentions
            .iter()
            .filter(|mention| self.facts.contains_key(&mention.fact))
        {
            let Some(sentence) = text.get(mention.sentence.clone()) else {
                continue;
            };
            let here = || {
                mentions
                    .iter()
                    .filter(|other| other.sentence == mention.sentence)
            };
            let values = here().filter_map(|other| self.facts.get(&other.fact));
            let partly = values.fold(sentence.to_owned(), |sentence, value| {
                blank(&sentence, value)
            });
            let shared =
                here().any(|other| !self.facts.contains_key(&other.fact)) && partly != sentence;
            replacements.push((
                sentence.to_owned(),
                if shared { partly } else { ERASED.into() },
            ));
        }
        replacements
    }

    pub fn text(&self, text: &str, sentences: &[(String, String)]) -> String {
        let text = sentences
            .iter()
            .fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        self.phrases
            .iter()
            .fold(text, |text, phrase| blank(&text, phrase))
    }

    /// Redacts every string but those that give a message its shape.
    pub fn fields(&self, fields: &mut Map<String, Value>, sentences: &[(String, String)]) {
        for (name, value) in fields {
            match value {
                Value::String(_)
                    if ["role", "type", "id", "tool_call_id"].contains(&name.as_str()) => {}
                Value::String(text) if name == "arguments" && text.starts_with('{') => {
                    // Escapes would hide a word from a search of the raw text.
                    let parsed = serde_json::from_str::<Map<String, Value>>(text).ok();
                    let mut redacted = parsed.clone().unwrap_or_default();
                    self.data(&mut redacted, sentences);
                    match parsed {
                        Some(parsed) if parsed != redacted => {
                            *text = Value::Object(redacted).to_string()
                        }
                        Some(_) => {}
                        None => *text = self.text(text, sentences),
                    }
                }
                Value::Object(inner) => self.fields(inner, sentences),
                Value::Array(items) if items.iter().all(Value::is_object) => {
                    items
                        .iter_mut()
                        .filter_map(Value::as_object_mut)
                        .for_each(|inner| self.fields(inner, sentences));
                }
                value => self.value(value, sentences),
            }
        }
    }

    /// Redacts a caller's own JSON, the names of its fields included.
    pub fn data(&self, fields: &mut Map<String, Value>, sentences: &[(String, String)]) {
        for (name, mut value) in std::mem::take(fields) {
            self.value(&mut value, sentences);
            let mut name = self.text(&name, sentences);
            while fields.contains_key(&name) {
                name.push('_');
            }
            fields.insert(name, value);
        }
    }

    fn value(&self, value: &mut Value, sentences: &[(String, String)]) {
        match value {
            Value::String(text) => *text = self.text(text, sentences),
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.value(item, sentences)),
            Value::Object(fields) => self.data(fields, sentences),
            _ => {}
        }
    }

    /// The mentions that remain, at their sentences' places in the redacted text.
    pub fn moved(
        &self,
        mentions: &[Mention],
        (old, new): (&str, &str),
        sentences: &[(String, String)],
    ) -> Vec<Mention> {
        let moved = |mention: &Mention| {
            let sentence = self.text(old.get(mention.sentence.clone())?, sentences);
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
