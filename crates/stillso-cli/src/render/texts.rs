//! How do search results, messages, prompts and answers read?

use serde_json::Value;

use super::{Page, block, counted, list, picked, plain};
use crate::terminal::{BOLD, DIM, YELLOW};

impl Page {
    /// One result of `recall`, with its evidence below it.
    pub(super) fn hit(&self, hit: &Value) -> Vec<String> {
        let mut lines = vec![if hit["kind"] == "fact" {
            self.fact(hit)
        } else {
            self.passage(hit)
        }];
        if let path @ [_, _, ..] = list(&hit["path"]) {
            let steps: Vec<_> = path.iter().map(|step| plain(&step["text"])).collect();
            lines.push(
                self.ink
                    .paint(DIM, format_args!("  via {}", steps.join(" → "))),
            );
        }
        for outdated in list(&hit["outdated"]) {
            let now = if outdated["current"].is_null() {
                "no longer so".into()
            } else {
                format!("now {}", plain(&outdated["current"]))
            };
            lines.push(self.ink.paint(
                YELLOW,
                format_args!("  outdated: {} ({now})", plain(&outdated["was"])),
            ));
        }
        if let Some(parts) = hit["explain"].as_object().filter(|parts| !parts.is_empty()) {
            let parts: Vec<_> = parts
                .iter()
                .map(|(part, weight)| format!("{part} {}", self.cell(weight)))
                .collect();
            lines.push(self.ink.paint(
                DIM,
                format_args!("  score {}: {}", self.cell(&hit["score"]), parts.join(", ")),
            ));
        }
        lines
    }

    fn passage(&self, hit: &Value) -> String {
        let source = ["document", "name", "role", "kind"]
            .iter()
            .map(|field| &hit[field])
            .find(|name| name.is_string());
        let session = if hit["session"].is_string() {
            format!("in {}", plain(&hit["session"]))
        } else {
            String::new()
        };
        let mut remarks = vec![
            source.map(plain).unwrap_or_default(),
            plain(&hit["place"]),
            session,
            self.day(&hit["at"]),
        ];
        remarks.extend((hit["shared"] == true).then(|| "shared".into()));
        let words: Vec<_> = hit["text"]
            .as_str()
            .unwrap_or_default()
            .split_whitespace()
            .collect();
        self.remarked(plain(&words.join(" ").into()), remarks)
    }

    /// What `forget` did, would do in a dry run, or found in place of what was named.
    pub(super) fn forgotten(&self, reply: &Value) -> Vec<String> {
        let (changes, done) = (list(&reply["changes"]), reply["forgotten"] != 0);
        let line = |word: &str, hit: &Value| {
            format!(
                "{word:<12}{}  {}",
                self.ink.paint(DIM, plain(&hit["id"])),
                self.hit(hit).remove(0)
            )
        };
        let others = list(&reply["results"])
            .iter()
            .filter(|hit| changes.is_empty() || hit["kind"] != "fact");
        let mut lines = self.changes(changes);
        lines.extend(others.map(|hit| line(if done { "forgotten" } else { "matches" }, hit)));
        if !list(&reply["near"]).is_empty() {
            lines.push("Nothing was forgotten, as the words name no one fact. Give an id:".into());
        }
        lines.extend(list(&reply["near"]).iter().map(|hit| line("near", hit)));
        lines
    }

    /// What became of a write's input, beside its changes.
    pub(super) fn intake(&self, reply: &Value) -> Vec<String> {
        let count = |field: &str| reply[field].as_u64().unwrap_or(0);
        let counts = [
            ("stored", list(&reply["ids"]).len() as u64, "message", ""),
            (
                "queued",
                count("queued"),
                "text",
                ", which `stillso drain` reads",
            ),
            (
                "skipped",
                count("skipped"),
                "input",
                " with a key that was seen before",
            ),
        ];
        let counts = counts.into_iter().filter(|(_, count, ..)| *count > 0);
        let lines = counts.map(|(word, count, noun, more)| {
            format!(
                "{}{}{more}",
                self.ink.paint(DIM, format_args!("{word:<12}")),
                counted(count, noun)
            )
        });
        lines
            .chain(self.outline(picked(reply, |field| field == "near")))
            .collect()
    }

    /// A speaker, and what they said below.
    pub(super) fn message(&self, message: &Value) -> Vec<String> {
        let speaker = self.ink.paint(BOLD, plain(&message["role"]));
        let heading = self.remarked(
            speaker,
            vec![
                plain(&message["name"]),
                self.cell(&message["at"]),
                plain(&message["item"]),
            ],
        );
        let parts = match &message["content"] {
            Value::Null => &[],
            Value::Array(parts) => parts.as_slice(),
            text => std::slice::from_ref(text),
        };
        let said = parts
            .iter()
            .flat_map(|part| block(part.get("text").unwrap_or(part)));
        let calls = list(&message["tool_calls"])
            .iter()
            .map(|call| &call["function"]);
        let calls =
            calls.map(|call| format!("→ {}({})", plain(&call["name"]), plain(&call["arguments"])));
        [heading]
            .into_iter()
            .chain(
                said.chain(calls)
                    .map(|line| format!("  {line}").trim_end().into()),
            )
            .collect()
    }

    pub(super) fn prompt(&self, reply: &Value) -> Vec<String> {
        let size = self
            .ink
            .paint(DIM, format_args!("{} tokens", plain(&reply["tokens"])));
        list(&reply["messages"])
            .iter()
            .flat_map(|message| self.message(message))
            .chain([size])
            .collect()
    }

    pub(super) fn answer(&self, reply: &Value) -> Vec<String> {
        [
            block(&reply["answer"]),
            self.outline(picked(reply, |field| {
                ["citations", "disputed"].contains(&field)
            })),
        ]
        .concat()
    }
}
