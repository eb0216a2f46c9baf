//! How do search results, messages and prompts read?
//!
//! Each comes with where it is from. A message is in OpenAI's chat shape, which the engine keeps as it was given.

use serde_json::{Value, json};
use stillso::ops::{Forgotten, Hit, HitKind};
use stillso_host::terminal::{BOLD, DIM, YELLOW, escape};

use super::renderer::{Renderer, block, counted, list, plain, word};

impl Renderer {
    /// One result of `recall`, with its evidence below it.
    pub(super) fn hit(&self, hit: &Hit) -> Vec<String> {
        let mut lines = vec![self.headline(hit)];
        if hit.path.len() > 1 {
            let steps: Vec<_> = hit.path.iter().map(|step| escape(&step.text)).collect();
            lines.push(
                self.ink
                    .paint(DIM, format_args!("  via {}", steps.join(" → "))),
            );
        }
        for outdated in &hit.outdated {
            let now = match &outdated.current {
                None | Some(Value::Null) => "no longer so".into(),
                Some(current) => format!("now {}", plain(current)),
            };
            let was = escape(&outdated.was);
            lines.push(
                self.ink
                    .paint(YELLOW, format_args!("  outdated: {was} ({now})")),
            );
        }
        if !hit.explain.is_empty() {
            let number = |number: f32| self.cell(&json!(number));
            let parts: Vec<_> = hit
                .explain
                .iter()
                .map(|(part, weight)| format!("{part} {}", number(*weight)))
                .collect();
            let score = format!("  score {}: {}", number(hit.score), parts.join(", "));
            lines.push(self.ink.paint(DIM, score));
        }
        lines
    }

    fn headline(&self, hit: &Hit) -> String {
        match &hit.fact {
            Some(fact) => self.fact(fact),
            None => self.passage(hit),
        }
    }

    fn passage(&self, hit: &Hit) -> String {
        let source = [&hit.document, &hit.name, &hit.role]
            .into_iter()
            .flatten()
            .next();
        let mut remarks = vec![source.map_or_else(|| word(hit.kind), |name| escape(name))];
        remarks.extend(hit.place.as_deref().map(escape));
        remarks.extend(
            hit.session
                .iter()
                .map(|name| format!("in {}", escape(name))),
        );
        remarks.extend(hit.at.map(|time| self.day(time)));
        remarks.extend(hit.shared.then(|| "shared".into()));
        remarks.extend(hit.internal.then(|| "internal".into()));
        remarks.extend(hit.team.iter().map(|team| escape(&format!("team {team}"))));
        let words: Vec<_> = hit.text.split_whitespace().collect();
        self.remarked(escape(&words.join(" ")), remarks)
    }

    /// What `forget` did, would do in a dry run, or found in place of what was named.
    pub(super) fn forgotten(&self, reply: &Forgotten) -> Vec<String> {
        let line = |word: &str, hit: &Hit| {
            format!(
                "{word:<12}{}  {}",
                self.ink.paint(DIM, hit.id),
                self.headline(hit)
            )
        };
        let fate = if reply.forgotten > 0 {
            "forgotten"
        } else {
            "matches"
        };
        let others = reply
            .results
            .iter()
            .filter(|hit| reply.changes.is_empty() || hit.kind != HitKind::Fact);
        let mut lines = self.changes(&reply.changes);
        lines.extend(others.map(|hit| line(fate, hit)));
        if !reply.near.is_empty() {
            lines.push("Nothing was forgotten, as the words name no one fact. Give an id:".into());
        }
        lines.extend(reply.near.iter().map(|hit| line("near", hit)));
        lines
    }

    /// What became of a write's input, beside its changes.
    pub(super) fn intake(&self, stored: usize, queued: usize, skipped: usize) -> Vec<String> {
        let counts = [
            ("stored", stored, "message", ""),
            ("queued", queued, "text", ", which `stillso drain` reads"),
            (
                "skipped",
                skipped,
                "input",
                " with a key that was seen before",
            ),
        ];
        let counts = counts.into_iter().filter(|(_, count, ..)| *count > 0);
        let lines = counts.map(|(word, count, noun, more)| {
            let word = self.ink.paint(DIM, format_args!("{word:<12}"));
            format!("{word}{}{more}", counted(count as u64, noun))
        });
        lines.collect()
    }

    /// A speaker, and what they said below. Only a stored message has a time and an id.
    pub(super) fn message(&self, message: &Value, at: &Value, id: &Value) -> Vec<String> {
        let speaker = self.ink.paint(BOLD, plain(&message["role"]));
        let heading = self.remarked(
            speaker,
            vec![plain(&message["name"]), self.cell(at), plain(id)],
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
}
