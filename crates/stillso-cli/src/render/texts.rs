//! How do search results, messages, prompts and answers read?

use serde_json::Value;

use super::{Page, block, list, plain};
use crate::terminal::{BOLD, DIM, YELLOW};

impl Page {
    /// One result of `recall`, with its evidence below it.
    pub(super) fn hit(&self, hit: &Value) -> Vec<String> {
        let mut lines = vec![if hit["kind"] == "fact" { self.fact(hit) } else { self.passage(hit) }];
        let told = |item: &Value| plain(item.get("text").unwrap_or(item));
        if let path @ [_, _, ..] = list(&hit["path"]) {
            let steps: Vec<_> = path.iter().map(told).collect();
            lines.push(self.ink.paint(DIM, format_args!("  via {}", steps.join(" → "))));
        }
        for outdated in list(&hit["outdated"]) {
            let now = outdated.get("current").filter(|now| !now.is_null()).map(|now| format!("now {}", told(now)));
            lines.push(self.ink.paint(YELLOW, format_args!("  outdated: {}", now.unwrap_or("no longer so".into()))));
        }
        let why = self.outline(hit.as_object().into_iter().flatten().filter(|(field, _)| *field == "explain"));
        lines.extend(why.into_iter().map(|line| format!("  {line}")));
        lines
    }

    fn passage(&self, hit: &Value) -> String {
        let labelled =
            |label: &str| hit.get(label).filter(|value| !value.is_null()).map(|v| format!("{label} {}", plain(v)));
        let headings: Vec<_> = list(&hit["headings"]).iter().map(plain).collect();
        let source = ["document", "name", "speaker", "role", "kind"]
            .iter()
            .find_map(|field| hit.get(field).filter(|v| v.is_string()));
        let mut remarks = vec![source.map(plain).unwrap_or_default(), headings.join(" › ")];
        remarks.extend(["page", "line", "session"].into_iter().filter_map(labelled));
        remarks.extend([self.day(&hit["at"]), if hit["shared"] == true { "shared".into() } else { String::new() }]);
        let words: Vec<_> = hit["text"].as_str().unwrap_or_default().split_whitespace().collect();
        self.remarked(plain(&words.join(" ").into()), remarks)
    }

    /// A speaker, and what they said below.
    pub(super) fn message(&self, message: &Value) -> Vec<String> {
        let speaker = self.ink.paint(BOLD, plain(&message["role"]));
        let heading =
            self.remarked(speaker, vec![plain(&message["name"]), self.cell(&message["at"]), plain(&message["id"])]);
        let parts = match &message["content"] {
            Value::Null => &[],
            Value::Array(parts) => parts.as_slice(),
            text => std::slice::from_ref(text),
        };
        let said = parts.iter().flat_map(|part| block(part.get("text").unwrap_or(part)));
        let calls = list(&message["tool_calls"]).iter().map(|call| &call["function"]);
        let calls = calls.map(|call| format!("→ {}({})", plain(&call["name"]), plain(&call["arguments"])));
        [heading].into_iter().chain(said.chain(calls).map(|line| format!("  {line}").trim_end().into())).collect()
    }

    pub(super) fn prompt(&self, reply: &Value) -> Vec<String> {
        let size = self.ink.paint(DIM, format_args!("{} tokens", plain(&reply["tokens"])));
        list(&reply["messages"]).iter().flat_map(|message| self.message(message)).chain([size]).collect()
    }

    pub(super) fn answer(&self, reply: &Value) -> Vec<String> {
        let rest = reply.as_object().into_iter().flatten().filter(|(_, value)| value.is_array());
        let rest = rest.filter(|(field, _)| !super::ASIDES.contains(&field.as_str()));
        [block(&reply["answer"]), self.outline(rest)].concat()
    }
}
