//! What did the agent do in a turn?
//!
//! A few lines: the files that it changed, the commands that it ran with how each ended, and what its subagents
//! reported. They are gathered event by event, and stored as one message when the turn is over.

use std::path::Path;

use serde::{Deserialize, Serialize};
use stillso::redact_secrets;

use super::event::Ending;

/// Of each kind, only the last so many are told.
const FILES: usize = 30;
const COMMANDS: usize = 12;
const REPORTS: usize = 4;
/// The most bytes of a command, of its failure and of a report.
const COMMAND_BYTES: usize = 160;
const FAILURE_BYTES: usize = 120;
const REPORT_BYTES: usize = 240;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Work {
    files: Latest,
    commands: Latest,
    reports: Latest,
}

/// Each thing once, with what came of it last.
#[derive(Default, Serialize, Deserialize)]
struct Latest {
    things: Vec<(String, String)>,
    dropped: usize,
}

impl Latest {
    fn add(&mut self, thing: String, outcome: String, most: usize) {
        self.things.retain(|(known, _)| *known != thing);
        self.things.push((thing, outcome));
        self.dropped += self
            .things
            .drain(..self.things.len().saturating_sub(most))
            .count();
    }

    fn line(&self, verb: &str) -> Option<String> {
        let things: Vec<_> = self
            .things
            .iter()
            .map(|(thing, outcome)| format!("{thing}{outcome}"))
            .collect();
        let more = if self.dropped > 0 {
            format!(", and {} more", self.dropped)
        } else {
            String::new()
        };
        (!things.is_empty()).then(|| format!("{verb} {}{more}.", things.join(", ")))
    }
}

impl Work {
    pub fn edited(&mut self, path: &str, root: Option<&Path>) {
        let within = root.and_then(|root| Path::new(path).strip_prefix(root).ok());
        self.files.add(
            within.map_or(path.into(), |it| it.to_string_lossy().into()),
            String::new(),
            FILES,
        );
    }

    pub fn ran(&mut self, command: &str, ending: &Ending) {
        let outcome = match ending {
            Ending::Done => " (done)".into(),
            Ending::Failed(why) => format!(" (failed: {})", short(why, FAILURE_BYTES)),
            Ending::Unknown => String::new(),
        };
        if !command.trim().is_empty() {
            self.commands.add(
                format!("`{}`", short(command, COMMAND_BYTES)),
                outcome,
                COMMANDS,
            );
        }
    }

    pub fn reported(&mut self, kind: &str, report: &str) {
        if !report.trim().is_empty() {
            self.reports.add(
                format!("{} ({})", short(kind, 40), short(report, REPORT_BYTES)),
                String::new(),
                REPORTS,
            );
        }
    }

    /// What was done, in words, if anything was.
    pub fn told(&self) -> Option<String> {
        let lines = [
            self.files.line("Changed"),
            self.commands.line("Ran"),
            self.reports.line("Heard from the subagent"),
        ];
        lines
            .into_iter()
            .flatten()
            .reduce(|all, line| format!("{all}\n{line}"))
    }
}

/// `text` on one line, of at most so many bytes. Secrets go first, as half of one would not be known for what it is.
pub(super) fn short(text: &str, bytes: usize) -> String {
    let text = redact_secrets(&text[..text.floor_char_boundary(16 * bytes)])
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let (kept, rest) = text.split_at(text.floor_char_boundary(bytes));
    format!("{kept}{}", if rest.is_empty() { "" } else { "…" })
}
