//! What did the person and the assistant say in a Claude Code transcript?
//!
//! Much that is filed under `user` was written by the harness or by a tool, and some of it is Stillso's own
//! output. None of that may come back as the user's words.

use stillso::Result;

use super::Format;
use super::chats::NOT_SPEECH;
use super::fields::{Fields, Outcome, Row, missing, spoken};
use super::reader::Reader;
use super::sink::{Said, Session, Sink};
use crate::turns::{is_relayed, strip_harness_tags, turn_digest, turn_key, without_private};

const NOT_SAID: &[&str] = &[
    "isMeta",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "isSidechain",
    "isApiErrorMessage",
];

pub(super) struct Transcript {
    session: Session,
    /// The last prompt had a private part, which its replies may repeat.
    is_private: bool,
    /// Some prompt had, and so may a title that a model wrote.
    was_private: bool,
}

impl Default for Transcript {
    fn default() -> Self {
        Self {
            session: Session::new(Format::ClaudeCode, None),
            is_private: false,
            was_private: false,
        }
    }
}

impl Transcript {
    fn go_private(&mut self) {
        (self.is_private, self.was_private, self.session.title) = (true, true, None);
    }
}

impl Reader for Transcript {
    fn row(&mut self, row: &Row, sink: &mut Sink) -> Outcome {
        // A prompt that was sent in the middle of a turn is filed as an attachment.
        let queued = row
            .row("attachment")
            .filter(|it| it.word(&["type"]) == "queued_command");
        let (mut role, message) = match (row.word(&["type"]).as_str(), queued) {
            ("user", _) => ("user", row.row("message")),
            ("assistant", _) => ("assistant", row.row("message")),
            (_, Some(queued)) => ("user", Some(queued)),
            _ => {
                self.session.title = row
                    .text(&["customTitle", "aiTitle", "summary"])
                    .filter(|_| !self.was_private)
                    .or(self.session.title.take());
                sink.leave_out("records that are not messages", 1);
                return Ok(());
            }
        };
        let message = message.ok_or_else(|| missing("message"))?;
        let raw = spoken(message.field(&["content", "prompt"]));
        // A slash command is no speech, but its reply may repeat its arguments.
        let is_private_command =
            |text: &str| text.contains("<command-args>") && without_private(text).is_some();
        if role == "user" && raw.iter().any(|text| is_private_command(text)) {
            self.go_private();
        }
        let blocks = raw.iter().map(|text| strip_harness_tags(text));
        let blocks: Vec<_> = blocks
            .filter(|text| !text.is_empty() && !text.starts_with("[Request interrupted by"))
            .collect();
        if blocks.is_empty()
            || row.flag(NOT_SAID)
            || message.flag(NOT_SAID)
            || message.word(&["model"]) == "<synthetic>"
        {
            sink.leave_out(NOT_SPEECH, 1);
            return Ok(());
        }
        let text = blocks.join("\n\n");
        let public = without_private(&text);
        if role == "user" {
            self.is_private &= queued.is_some();
            if public.is_some() {
                self.go_private();
            }
            let origin = row
                .row("origin")
                .or(message.row("origin"))
                .map(|it| it.word(&["kind"]));
            let sources = [row.word(&["promptSource"]), message.word(&["commandMode"])];
            let is_of_a_machine = origin.is_some_and(|kind| !kind.is_empty() && kind != "human");
            role = if is_of_a_machine || is_relayed(&raw.join("\n"), Some(&sources.join(" "))) {
                "system"
            } else {
                role
            };
        }
        let text = public.unwrap_or(text);
        if text.is_empty() || role == "assistant" && self.is_private {
            sink.leave_out("private turns, and the replies to them", 1);
            return Ok(());
        }
        let (id, at) = (row.text(&["uuid"]), sink.dates.field(row, &["timestamp"])?);
        if let Some(session) = row.text(&["sessionId"]) {
            if self
                .session
                .id
                .as_ref()
                .is_some_and(|current| *current != session)
            {
                std::mem::replace(&mut self.session, Session::new(Format::ClaudeCode, None))
                    .flush(sink)?;
            }
            self.session.id = Some(session);
        }
        if id.as_ref().is_some_and(|id| {
            sink.repeats(&[self.session.id.as_deref().unwrap_or_default(), id]) > 0
        }) {
            sink.leave_out("repeated messages", 1);
            return Ok(());
        }
        // A prompt is known by this id, which later lines of the same turn repeat.
        let prompt = row
            .text(&["promptId"])
            .filter(|id| role != "assistant" && sink.repeats(&["prompt", id]) == 0);
        let id = prompt.or(id);
        self.session.folder = self.session.folder.take().or_else(|| row.text(&["cwd"]));
        let digest = turn_digest(
            self.session.id.as_deref().unwrap_or_default(),
            role == "assistant",
            &text,
        );
        let hooks_key = Some(turn_key(&digest, sink.repeats(&[&digest])));
        // The lines of one reply stay apart: joined, a turn would change as the file grows.
        Ok(self.session.push(
            Said {
                id,
                role,
                name: None,
                text,
                hooks_key,
                at,
            },
            sink,
        )?)
    }

    fn finish(&mut self, sink: &mut Sink) -> Result<()> {
        self.session.flush(sink)
    }
}
