//! How does an agent keep what it has learnt?
//!
//! As a lesson: a note with an outcome and a record of whether it helped. It is recalled as any note is, by
//! [its standing](crate::model::Lesson), and states no fact.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::note::{Noted, WriteNote, view};
use crate::engine::Call;
use crate::model::{Error, Id, Kind, Lesson, NoteRecord, Outcome, Result, limits};

/// Record a lesson for like tasks: a command that works, a fix, or a dead end.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Learn {
    /// What was being done, in the words in which it may come up again.
    pub task: String,
    /// What was tried.
    pub text: String,
    /// `worked` or `failed`.
    pub outcome: Outcome,
}

/// Say whether a recalled lesson helped. It then ranks higher or lower.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Feedback {
    /// The lesson.
    pub id: Id,
    /// False if it misled.
    pub helped: bool,
}

impl Learn {
    /// A lesson that `text` had this outcome for `task`.
    pub fn new(task: impl Into<String>, text: impl Into<String>, outcome: Outcome) -> Self {
        Self {
            task: task.into(),
            text: text.into(),
            outcome,
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Noted> {
        limits::text("`task`", &self.task, limits::QUERY)?;
        limits::text("`text`", &self.text, limits::QUERY)?;
        let outcome = match self.outcome {
            Outcome::Worked => "This worked",
            Outcome::Failed => "This did not work",
        };
        let text = format!(
            "{}. {outcome}: {}",
            self.task.trim().trim_end_matches('.'),
            self.text.trim()
        );
        WriteNote::new(text).write(call, Some(Lesson::new(self.outcome)))
    }
}

impl Feedback {
    /// Says of the lesson `id` that it helped, or that it misled.
    pub fn new(id: Id, helped: bool) -> Self {
        Self { id, helped }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Noted> {
        call.commits.answer(|draft| {
            let raw = draft
                .space
                .raw(self.id)?
                .filter(|raw| raw.kind == Kind::Note && raw.state.is_live());
            let note = raw.map(|raw| raw.typed::<NoteRecord>()).transpose()?;
            let missing = || Error::not_found("lesson");
            let mut note = note
                .filter(|note| call.scope.sees(&note.project))
                .ok_or_else(missing)?;
            let lesson = note.record.lesson.as_mut().ok_or_else(missing)?;
            let count = if self.helped {
                &mut lesson.helped
            } else {
                &mut lesson.misled
            };
            *count = count.saturating_add(1);
            let shown = view(draft.space, note.number, note.record.clone());
            draft.put(note)?;
            Ok(Noted {
                note: Some(shown),
                ..Noted::default()
            })
        })
    }
}
