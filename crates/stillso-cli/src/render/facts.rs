//! How do facts, and changes to them, read?
//!
//! A value that is not current, or not the user's own, is never shown without saying so.

use serde_json::Value;

use super::{Page, list, plain};
use crate::terminal::{BOLD, CYAN, DIM, GREEN, RED, YELLOW};

impl Page {
    pub(super) fn changes(&self, changes: &[Value]) -> Vec<String> {
        changes.iter().map(|change| self.change(change)).collect()
    }

    fn change(&self, change: &Value) -> String {
        let (action, fact, previous) = (
            plain(&change["action"]),
            &change["fact"],
            &change["previous"],
        );
        let colour = match action.as_str() {
            "added" | "restored" | "enabled" => GREEN,
            "superseded" | "amended" | "scheduled" => CYAN,
            "flagged" => YELLOW,
            "retracted" | "erased" | "disabled" | "rejected" => RED,
            _ => DIM,
        };
        let (text, before) = (plain(&fact["text"]), plain(&previous["text"]));
        let told = match action.as_str() {
            "superseded" if previous.is_object() => {
                format!("{before} → {}", without_label(&text, &before))
            }
            "flagged" => {
                let rival = previous
                    .is_object()
                    .then(|| format!("keeping {}", without_label(&before, &text)));
                let next = format!("stillso resolve {}", plain(&fact["id"]));
                self.remarked(text, vec![doubt(fact), rival.unwrap_or_default(), next])
            }
            "scheduled" | "backfilled" => self.remarked(text, vec![self.period(fact)]),
            _ => text,
        };
        format!(
            "{}{told}",
            self.ink.paint(colour, format_args!("{action:<12}"))
        )
    }

    /// Facts with their ids, which other commands take.
    pub(super) fn facts(&self, facts: &[Value]) -> Vec<String> {
        let width = facts
            .iter()
            .map(|fact| plain(&fact["id"]).len())
            .max()
            .unwrap_or_default();
        let line = |fact: &Value| {
            format!(
                "{}  {}",
                self.ink
                    .paint(DIM, format_args!("{:<width$}", plain(&fact["id"]))),
                self.fact(fact)
            )
        };
        facts.iter().map(line).collect()
    }

    /// A flag, with whose it is and what it challenges.
    pub(super) fn pending(&self, flag: &Value) -> Vec<String> {
        let named = |part: &str| {
            flag["space"][part]
                .is_string()
                .then(|| format!("--{part} {}", plain(&flag["space"][part])))
        };
        let space: Vec<_> = ["user", "agent", "run"]
            .into_iter()
            .filter_map(named)
            .filter(|flag| flag != "--user default")
            .collect();
        let mut lines = self.facts(std::slice::from_ref(flag));
        lines.extend(
            flag["current"]
                .is_object()
                .then(|| format!("  against {}", self.fact(&flag["current"]))),
        );
        lines.extend((!space.is_empty()).then(|| {
            self.ink
                .paint(DIM, format_args!("  resolve with {}", space.join(" ")))
        }));
        lines
    }

    /// A fact that `related` reached, indented by its distance.
    pub(super) fn link(&self, link: &Value) -> String {
        "  ".repeat(link["hops"].as_u64().unwrap_or(1).saturating_sub(1) as usize)
            + &self.fact(&link["fact"])
    }

    pub(super) fn fact(&self, fact: &Value) -> String {
        let (text, status) = (plain(&fact["text"]), plain(&fact["status"]));
        let text = match status.as_str() {
            "active" => self.ink.paint(BOLD, text),
            "flagged" => self.ink.paint(YELLOW, format_args!("? {text}")),
            _ => text,
        };
        let mut remarks = match status.as_str() {
            "active" => vec![self.period(fact)],
            "flagged" => vec![status, doubt(fact)],
            _ if fact["ending"] == "void" => vec![status, "never true".into()],
            _ => vec![status, self.period(fact)],
        };
        remarks.extend(
            fact["expires_at"]
                .is_string()
                .then(|| format!("expires {}", self.day(&fact["expires_at"]))),
        );
        remarks.extend(
            ["shared", "critical", "disabled"]
                .into_iter()
                .filter(|mark| fact[mark] == true)
                .map(Into::into),
        );
        remarks.extend(
            fact["project"]
                .is_string()
                .then(|| format!("in {}", plain(&fact["project"]))),
        );
        remarks.extend(
            list(&fact["tags"])
                .iter()
                .map(|tag| format!("#{}", plain(tag))),
        );
        let quote = fact["quote"]
            .is_string()
            .then(|| format!("“{}”", plain(&fact["quote"])));
        self.remarked(text, remarks.into_iter().chain(quote).collect())
    }

    fn period(&self, fact: &Value) -> String {
        let (from, to) = (self.day(&fact["valid_from"]), self.day(&fact["valid_to"]));
        match fact["status"].as_str() {
            Some("scheduled") => format!("from {from}"),
            _ if to.is_empty() => format!("since {from}"),
            _ if from == to => format!("until {to}"),
            _ => format!("{from} to {to}"),
        }
    }
}

/// What `text` says of its slot, if `other` already names that slot.
fn without_label<'a>(text: &'a str, other: &str) -> &'a str {
    match text.split_once(": ") {
        Some((label, said))
            if other
                .strip_prefix(label)
                .is_some_and(|rest| rest.starts_with(": ")) =>
        {
            said
        }
        _ => text,
    }
}

fn doubt(flag: &Value) -> String {
    let why = match flag["doubt"].as_str() {
        Some("gated") => "needs an approver".into(),
        Some("source") => "its source may only propose".into(),
        _ => plain(&flag["doubt"]),
    };
    match flag["proposal"].as_str() {
        None | Some("set") => why,
        Some(proposal) => format!("asks to {proposal}, {why}"),
    }
}
