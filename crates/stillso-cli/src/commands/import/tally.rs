//! What did an import read, store and skip?
//!
//! It keeps counts, and only the first few problems, so its size does not follow the export's.

use std::collections::{BTreeMap, BTreeSet};

use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::{Value, json};
use stillso::{Change, Result};
use stillso_host::terminal;

use crate::app::App;
use crate::files::import::Record;
use crate::render::{self, counted};

/// Problems that the JSON reply lists. Standard error gets every one.
const LISTED: usize = 100;

#[derive(Default, Serialize)]
pub(super) struct Tally {
    /// `None` in a dry run.
    pub batch: Option<String>,
    pub formats: BTreeSet<String>,
    pub conversations: u64,
    pub turns: u64,
    pub statements: u64,
    pub facts: u64,
    /// Records that were new, and that an earlier import had brought.
    pub stored: u64,
    pub known: u64,
    pub changes: BTreeMap<String, u64>,
    /// What is left out by design, by cause.
    pub left_out: BTreeMap<String, u64>,
    pub damaged: u64,
    pub problems: Vec<Value>,
    /// Texts whose facts have yet to be read.
    pub pending: u64,
    /// In a dry run, an estimate.
    pub llm_calls: u64,
    pub notices: BTreeSet<String>,
    /// The size of the text that facts are read from.
    #[serde(skip)]
    pub user_bytes: u64,
    /// A long conversation comes in several records.
    #[serde(skip)]
    pub session: String,
    #[serde(skip)]
    pub bar: Option<ProgressBar>,
}

impl Tally {
    pub fn count(&mut self, record: &Record) {
        match record {
            Record::Conversation { session, turns, .. } => {
                self.conversations +=
                    u64::from(*session != std::mem::replace(&mut self.session, session.clone()));
                self.turns += turns.len() as u64;
                let said = turns.iter().filter(|turn| turn.role == "user");
                self.user_bytes += said.map(|turn| turn.text.len() as u64).sum::<u64>();
            }
            Record::Statement { text, .. } => {
                self.statements += 1;
                self.user_bytes += text.len() as u64;
            }
            Record::Fact { .. } => self.facts += 1,
            Record::Notice { text } => self.absorb(&[], std::slice::from_ref(text)),
            Record::Skipped {
                place,
                cause,
                damaged: true,
                count,
            } => self.damage(place, cause, *count as u64),
            Record::Skipped { cause, count, .. } => {
                *self.left_out.entry(cause.clone()).or_default() += *count as u64
            }
        }
    }

    pub fn damage(&mut self, place: &str, cause: &str, count: u64) {
        self.damaged += count;
        if self.problems.len() < LISTED {
            self.problems.push(json!({"place": place, "cause": cause}));
        }
        let bar = self.bar.clone().unwrap_or_else(ProgressBar::hidden);
        bar.suspend(|| terminal::tell(terminal::escape(&format!("skipped: {place}: {cause}"))));
    }

    /// Counts the changes in a reply of the engine, and keeps its notices.
    pub fn absorb(&mut self, changes: &[Change], notices: &[String]) {
        for change in changes {
            let action = json!(change.action).as_str().unwrap_or_default().into();
            *self.changes.entry(action).or_default() += 1;
        }
        let room = LISTED.saturating_sub(self.notices.len());
        self.notices.extend(notices.iter().take(room).cloned());
    }

    pub fn show(&self, app: &App) -> Result<()> {
        if app.json {
            return terminal::print(json!(self));
        }
        let joined = |parts: Vec<String>| parts.join(", ");
        let read = [
            (self.conversations, "conversation"),
            (self.turns, "turn"),
            (self.statements, "statement"),
            (self.facts, "fact"),
        ];
        let read = joined(
            read.into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, noun)| counted(count, noun))
                .collect(),
        );
        let summary = json!({
            "format": joined(self.formats.iter().cloned().collect()),
            "read": if read.is_empty() { "nothing".into() } else { read },
            "stored": match self.batch {
                Some(_) => format!("{} new, {} already imported", self.stored, self.known),
                None => "nothing, as this is a dry run".into(),
            },
            "facts": joined(self.changes.iter().map(|(action, count)| format!("{count} {action}")).collect()),
            "left out": joined(self.left_out.iter().map(|(cause, count)| format!("{cause} ({count})")).collect()),
            "skipped": (self.damaged > 0).then(|| counted(self.damaged, "damaged record")),
            "pending": (self.pending > 0).then(|| format!("{}; `stillso drain` tries again", counted(self.pending, "text"))),
            "LLM calls": match (&self.batch, self.llm_calls) {
                (Some(_), 0) => String::new(),
                (None, calls @ 1..) => format!("about {calls}"),
                (_, calls) => calls.to_string(),
            },
            "to undo": self.batch.as_ref().filter(|_| self.stored > 0).map(|batch| format!("add --undo {batch}")),
            "notices": self.notices,
        });
        render::show(app, "import", &summary)
    }
}
