//! What do you hold about me?
//!
//! A user's memory in words that they can read, with that of their agents and runs. It has nothing internal whoever asks
//! for it, and no ids, salts, vectors or logs. It cannot be restored: that is `export`.

use std::collections::BTreeMap;
use std::fmt::Write;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::Space;
use crate::model::{
    DocumentRecord, Ending, Error, FactRecord, Item, MessageRecord, NoteRecord, Result, Role,
    State, Status, Time, is_default,
};
use crate::retrieve::items::may_read;
use crate::store::{Scan, States};

/// Give a user's memory in a form that they can read: plain JSON, or Markdown. Nothing internal is in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Takeout {
    /// Give one Markdown document in place of the lists.
    pub markdown: bool,
}

/// A user's memory, for them to read.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct TakenOut {
    /// What is held to be true now.
    pub facts: Vec<Kept>,
    /// What was true earlier, or is only planned or proposed.
    pub other_facts: Vec<Kept>,
    /// Their notes.
    pub notes: Vec<Kept>,
    /// Their own documents, each whole.
    pub documents: Vec<Kept>,
    /// What they and the assistant said, by session. Texts given to `remember` are under the empty name.
    pub conversations: BTreeMap<String, Vec<Kept>>,
    /// All of that as one document, if it was asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub markdown: Option<String>,
}

/// One thing that is held.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Kept {
    /// Since when it has held, or when it was said or filed.
    pub at: Time,
    /// Its speaker, its document's name, its category, or what has become of it.
    pub label: String,
    /// Its words.
    pub text: String,
}

impl Takeout {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<TakenOut> {
        if call.name.user.is_none() || call.name.internal {
            return Err(Error::invalid(
                "a takeout is of one user, and has nothing internal",
                "Leave `shared`, `team` and `internal` out.",
            ));
        }
        let mut all = TakenOut::default();
        for name in call.covered_names(false)? {
            all.add(call, &call.ledger().space(&name)?)?;
        }
        if !self.markdown {
            return Ok(all);
        }
        let markdown = all.written(&call.zone()?).map_err(Error::internal)?;
        Ok(TakenOut {
            markdown: Some(markdown),
            ..TakenOut::default()
        })
    }
}

impl TakenOut {
    fn add(&mut self, call: &Call, space: &Space) -> Result<()> {
        let kept = |at, label: &str, text| Kept {
            at,
            label: label.into(),
            text,
        };
        let is_shown = |state, project| state != State::Withheld && call.scope.sees(&project);
        space.each(Scan::kept(), |fact: Item<FactRecord>| {
            let (list, label) = match fact.status_at(space.now) {
                _ if fact.now.ending == Some(Ending::Void) => (&mut self.other_facts, "never true"),
                Status::Active => (&mut self.facts, fact.category().name()),
                Status::Flagged => (&mut self.other_facts, "proposed"),
                Status::Scheduled => (&mut self.other_facts, "planned"),
                _ => (&mut self.other_facts, "no longer true"),
            };
            let has_words = !fact.value.is_null() && call.scope.sees(&fact.slot.project);
            list.extend(has_words.then(|| kept(fact.valid_from, label, fact.text())));
            Ok(())
        })?;
        space.each(Scan::kept(), |note: Item<NoteRecord>| {
            let label = if note.state.is_live() {
                "note"
            } else {
                "earlier note"
            };
            self.notes.extend(
                is_shown(note.state, note.project.clone())
                    .then(|| kept(note.created_at, label, note.record.text)),
            );
            Ok(())
        })?;
        space.each(Scan::default(), |document: Item<DocumentRecord>| {
            if may_read(&call.searcher(), &document)
                || call.caller.role == Role::Admin && call.scope.sees(&document.project)
            {
                let text = space
                    .chunks(&document, States::Live)?
                    .iter()
                    .map(|chunk| &*chunk.text)
                    .collect();
                self.documents
                    .push(kept(document.created_at, &document.name, text));
            }
            Ok(())
        })?;
        space.each(Scan::kept(), |turn: Item<MessageRecord>| {
            let is_speech =
                ["user", "assistant"].contains(&turn.role()) && !turn.speech().is_empty();
            if is_speech && is_shown(turn.state, turn.project.clone()) {
                let session = self
                    .conversations
                    .entry(turn.session.clone().unwrap_or_default())
                    .or_default();
                session.push(kept(
                    turn.at,
                    turn.field("name").unwrap_or(turn.role()),
                    turn.speech(),
                ));
            }
            Ok(())
        })
    }

    fn written(&self, zone: &TimeZone) -> Result<String, std::fmt::Error> {
        let lists = [
            ("What is true now", &self.facts),
            ("Earlier and proposed", &self.other_facts),
            ("Notes", &self.notes),
            ("Documents", &self.documents),
        ];
        let talks = self
            .conversations
            .iter()
            .map(|(name, turns)| match name.is_empty() {
                true => ("What was told to the memory".into(), turns),
                false => (format!("Conversation {}", literal(name, " ")), turns),
            });
        let mut text = String::from("# Your memory\n");
        for (heading, list) in lists
            .map(|(heading, list)| (heading.to_owned(), list))
            .into_iter()
            .chain(talks)
            .filter(|(_, list)| !list.is_empty())
        {
            writeln!(text, "\n## {heading}\n")?;
            for item in list {
                writeln!(
                    text,
                    "- {}, {}: {}",
                    item.at.date(zone),
                    literal(&item.label, " "),
                    literal(&item.text, "\\\n  ")
                )?;
            }
        }
        Ok(text)
    }
}

/// `text` as Markdown that shows just that, with `between` its lines.
fn literal(text: &str, between: &str) -> String {
    let line = |line: &str| {
        let first_mark = line.find(|c: char| !c.is_ascii_digit());
        let escaped = line.char_indices().flat_map(|(at, c)| {
            let is_markup =
                "\\`*_[]<>&~|#".contains(c) || Some(at) == first_mark && "-+=.)".contains(c);
            is_markup.then_some('\\').into_iter().chain([c])
        });
        escaped.collect::<String>()
    };
    let lines = text
        .split(char::is_control)
        .map(str::trim)
        .filter(|line| !line.is_empty());
    lines.map(line).collect::<Vec<_>>().join(between)
}
