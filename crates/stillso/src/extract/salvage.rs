//! Which JSON did a model mean?
//!
//! Models wrap it in chatter and fences, draft it while they think, bend its syntax and run out of tokens. Whatever
//! is kept here was written whole: a string, a number or a list's item that broke off is dropped, never completed.

use serde_json::{Map, Number, Value};

use crate::providers::mend_surrogates;

const DEPTH: usize = 32;
const THINKING: [(&str, &str); 3] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
];

/// An object or a list found in a reply.
pub(super) struct Salvaged {
    pub value: Value,
    /// Part of it was cut off or unreadable.
    pub partial: bool,
}

/// The last object of a reply, outside its reasoning. One that broke off holds the fields that came before the break.
pub(crate) fn final_object(reply: &str) -> Option<Value> {
    let has_fields = |value: &Value| value.as_object().is_some_and(|fields| !fields.is_empty());
    candidates(reply)
        .into_iter()
        .map(|found| found.value)
        .rfind(has_fields)
}

/// A plain reply without its reasoning. One that is still reasoning when it ends is empty.
pub(crate) fn without_thinking(reply: &str) -> &str {
    let after = THINKING.iter().fold(reply, |rest, (_, end)| {
        rest.rsplit(end).next().unwrap_or(rest)
    });
    THINKING
        .iter()
        .fold(after, |rest, (start, _)| {
            rest.split(start).next().unwrap_or(rest)
        })
        .trim()
}

/// Every outermost object and list after the reasoning, in order.
pub(super) fn candidates(reply: &str) -> Vec<Salvaged> {
    let reply = mend_surrogates(reply);
    let (mut reader, mut found) = (
        Salvager {
            rest: &reply,
            partial: false,
        },
        Vec::new(),
    );
    while let Some(at) = reader.rest.find(['{', '[', '<']) {
        reader.rest = &reader.rest[at..];
        if let Some((_, end)) = THINKING
            .iter()
            .find(|(start, _)| reader.rest.starts_with(start))
        {
            reader.rest = reader.rest.split_once(end).map_or("", |(_, after)| after);
        } else if THINKING.iter().any(|(_, end)| reader.eat(end)) {
            // The opening tag was part of the model's template, so all that came before was a draft.
            found.clear();
        } else if !reader.eat("<") {
            reader.partial = false;
            match reader.value(0) {
                Ok(value) => found.push(Salvaged {
                    value,
                    partial: reader.partial,
                }),
                Err(Broken(kept)) => found.extend(kept.map(|value| Salvaged {
                    value,
                    partial: true,
                })),
            }
        }
    }
    found
}

/// A value that did not end, with the whole parts of it if it is an object or a list.
struct Broken(Option<Value>);

/// Reads forwards only, so its work is linear in the reply.
struct Salvager<'a> {
    rest: &'a str,
    partial: bool,
}

impl<'a> Salvager<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    /// Skips white space, comments and commas, which models both add and forget.
    fn skip_filler(&mut self) {
        loop {
            self.rest = self
                .rest
                .trim_start_matches(|c: char| c.is_whitespace() || c == ',');
            let Some((_, end)) = [("//", "\n"), ("/*", "*/")]
                .into_iter()
                .find(|(start, _)| self.eat(start))
            else {
                return;
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, after)| after);
        }
    }

    fn value(&mut self, depth: usize) -> Result<Value, Broken> {
        self.skip_filler();
        if depth > DEPTH {
            Err(Broken(None))
        } else if self.eat("{") {
            self.object(depth + 1)
        } else if self.eat("[") {
            self.list(depth + 1)
        } else if self.rest.starts_with(['"', '\'']) {
            self.string().map(Value::String).ok_or(Broken(None))
        } else {
            self.word().and_then(literal).ok_or(Broken(None))
        }
    }

    fn object(&mut self, depth: usize) -> Result<Value, Broken> {
        let mut fields = Map::new();
        loop {
            self.skip_filler();
            if self.eat("}") {
                return Ok(fields.into());
            }
            let key = if self.rest.starts_with(['"', '\'']) {
                self.string()
            } else {
                self.word().map(str::to_owned)
            };
            self.skip_filler();
            let Some(key) = key.filter(|_| self.eat(":")) else {
                break;
            };
            match self.value(depth) {
                Ok(value) => fields.insert(key, value),
                Err(Broken(kept)) => {
                    fields.extend(kept.map(|value| (key, value)));
                    break;
                }
            };
        }
        Err(Broken(Some(fields.into())))
    }

    fn list(&mut self, depth: usize) -> Result<Value, Broken> {
        let mut items = Vec::new();
        loop {
            self.skip_filler();
            if self.eat("]") {
                return Ok(items.into());
            }
            let is_object = self.rest.starts_with('{');
            match self.value(depth) {
                Ok(item) => items.push(item),
                Err(_) if is_object && self.skip_item() => self.partial = true,
                Err(_) => return Err(Broken(Some(items.into()))),
            }
        }
    }

    /// Moves past the end of a broken object in a list, so that its neighbours survive.
    fn skip_item(&mut self) -> bool {
        while let Some((_, after)) = self.rest.split_once('}') {
            self.rest = after;
            self.skip_filler();
            if self.rest.starts_with(['{', ']']) {
                return true;
            }
        }
        self.rest = "";
        false
    }

    fn string(&mut self) -> Option<String> {
        let mut chars = std::mem::take(&mut self.rest).chars();
        let (quote, mut text) = (chars.next()?, String::new());
        loop {
            match chars.next()? {
                '\\' => unescape(&mut chars, &mut text)?,
                c if c == quote => break,
                c => text.push(c),
            }
        }
        self.rest = chars.as_str();
        Some(text)
    }

    /// A run of characters outside quotes. One that meets the end of the reply may have been cut.
    fn word(&mut self) -> Option<&'a str> {
        let end = self
            .rest
            .find(|c: char| !c.is_alphanumeric() && !"+-._".contains(c))
            .unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        (!word.is_empty() && !rest.is_empty()).then_some(word)
    }
}

/// Reads what follows a backslash. An escape that JSON lacks, as in a Windows path, stays as it was written.
fn unescape(chars: &mut std::str::Chars, text: &mut String) -> Option<()> {
    let unit = |digits: &str| u16::from_str_radix(digits.get(..4)?, 16).ok();
    match (chars.next()?, unit(chars.as_str())) {
        ('u', Some(first)) => {
            let second = chars
                .as_str()
                .get(6..)
                .and_then(unit)
                .filter(|_| (0xd800..0xdc00).contains(&first));
            chars.nth(if second.is_some() { 9 } else { 3 })?;
            text.extend(
                char::decode_utf16([first].into_iter().chain(second))
                    .map(|c| c.unwrap_or('\u{fffd}')),
            );
        }
        ('n', _) => text.push('\n'),
        ('r', _) => text.push('\r'),
        ('t', _) => text.push('\t'),
        ('b', _) => text.push('\u{8}'),
        ('f', _) => text.push('\u{c}'),
        (c @ ('"' | '\'' | '\\' | '/'), _) => text.push(c),
        (c, _) => text.extend(['\\', c]),
    }
    Some(())
}

fn literal(word: &str) -> Option<Value> {
    match word {
        "null" | "None" => Some(Value::Null),
        "true" | "True" => Some(true.into()),
        "false" | "False" => Some(false.into()),
        // A number that would not be written back the same, such as 1.10 or a long id, stays text.
        _ if word
            .trim_start_matches('-')
            .starts_with(|c: char| c.is_ascii_digit()) =>
        {
            let exact = word
                .parse::<Number>()
                .ok()
                .filter(|number| number.to_string() == word);
            Some(exact.map_or_else(|| word.into(), Value::Number))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    #[test]
    fn the_final_object_is_found_in_any_wrapping() {
        for reply in [
            "Sure! Here it is:\n```json\n{\"a\": 1}\n```\nUse {} or [1] if you like.",
            "<think>Perhaps {\"a\": 0}, or {\"a\": \"</think>\n{\"a\": 1}",
            "Perhaps {\"b\": 0}.</think>{\"a\": 1}",
            "First {\"a\": [...]}, I mean {\"a\": 0}. Finally: {\"a\": 1}",
            "\u{feff}{'a': 1, /* one */ }",
            "{a: 1 // one\n}",
            "{\"a\": 1, \"b\": \"cut of",
            "{\"a\": 1, \"b\": 25",
        ] {
            assert_eq!(final_object(reply), Some(json!({"a": 1})), "{reply}");
        }
    }

    #[test]
    fn a_draft_is_never_the_answer() {
        for reply in [
            "<think>{\"a\": 0}",
            "<think>{\"a\": 0}</think>No.",
            "{\"a\": 0}</think>",
            "I cannot help.",
            "",
        ] {
            assert_eq!(final_object(reply), None, "{reply}");
        }
    }

    #[test]
    fn text_is_kept_as_written() {
        let reply = r#"{"a": "</think> {\"b\": 1}", "b": "\ud83d\ude00\ud83d!", "c": "C:\Users", "d": 1.10}"#;
        let expected =
            json!({"a": "</think> {\"b\": 1}", "b": "😀\u{fffd}!", "c": "C:\\Users", "d": "1.10"});
        assert_eq!(final_object(reply), Some(expected));
    }

    #[test]
    fn a_broken_item_spares_its_neighbours() {
        let found = candidates(r#"[{"a": 1}, {"a": "the "best" one"}, {"a": 3}]"#);
        assert_eq!(
            (&found[0].value, found[0].partial),
            (&json!([{"a": 1}, {"a": 3}]), true)
        );
    }

    #[test]
    fn endless_nesting_ends() {
        for open in ["[", "{", "[{\"a\":", "<think>", "/*{"] {
            assert_eq!(final_object(&open.repeat(100_000)), None);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_cut_reply_keeps_only_whole_items(texts in prop::collection::vec(any::<String>(), 1..5), cut in 0..400usize) {
            let items: Vec<_> = texts.iter().map(|text| json!({"text": text, "size": text.len()})).collect();
            let whole = json!({"items": items});
            let reply = whole.to_string();
            prop_assert_eq!(final_object(&reply), Some(whole));
            if let Some(kept) = final_object(&reply[..reply.floor_char_boundary(cut)]) {
                prop_assert!(items.starts_with(kept["items"].as_array().unwrap()));
            }
        }

        #[test]
        fn whatever_is_found_in_noise_is_an_object(reply in r#"([\[\]{}"':,\\/*<é😀1a ]|\\u|d83d|</think>){0,60}"#) {
            prop_assert!(final_object(&reply).is_none_or(|found| found.is_object()));
        }
    }
}
