//! Which conversations do these OpenAI-style messages make?
//!
//! Each list is one session, unless its messages name their own.

use serde_json::Value;
use stillso::Result;

use super::Format;
use super::chats::NOT_SPEECH;
use super::dates::AT;
use super::fields::{Fields, Outcome, Row, damaged, missing, speaker, spoken};
use super::format::{CONTENT, ROLE};
use super::reader::Reader;
use super::sink::{Said, Session, Sink};

const SESSION: &[&str] = &[
    "session",
    "session_id",
    "conversation_id",
    "thread_id",
    "chat_id",
];

/// The messages of a row that is a whole conversation.
pub(super) fn listed(row: &Row) -> Option<&Vec<Value>> {
    row.field(&["messages"])?.as_array()
}

pub(super) struct List(Session);

impl Default for List {
    fn default() -> Self {
        Self(Session::new(Format::Messages, None))
    }
}

impl List {
    fn message(&mut self, row: &Row, sink: &mut Sink) -> Outcome {
        // The Responses API lists calls and reasoning beside the messages, with a type and no role.
        let role = if row.has(&["type"]) && !row.has(ROLE) {
            None
        } else {
            speaker(&row.word(ROLE))?
        };
        if role.is_some() && !row.has(CONTENT) && !row.has(&["function_call"]) {
            return Err(missing("content"));
        }
        let content = row.field(CONTENT);
        let text = content
            .filter(|content| content.is_number())
            .map_or_else(|| spoken(content).join("\n\n"), Value::to_string);
        let Some(role) = role.filter(|_| !text.is_empty()) else {
            sink.leave_out(NOT_SPEECH, 1);
            return Ok(());
        };
        let (name, at) = (row.name(&["name"])?, sink.dates.field(row, AT)?);
        if let Some(session) = row
            .text(SESSION)
            .filter(|session| self.0.id.as_ref() != Some(session))
        {
            self.finish(sink)?;
            self.0.id = Some(session);
        }
        // An `id` here is often a row number, which another file would repeat.
        Ok(self.0.push(
            Said {
                hooks_key: None,
                id: None,
                role,
                name,
                text,
                at,
            },
            sink,
        )?)
    }
}

impl Reader for List {
    fn row(&mut self, row: &Row, sink: &mut Sink) -> Outcome {
        let Some(messages) = listed(row) else {
            return self.message(row, sink);
        };
        self.boundary(row, true, sink)?;
        for message in messages {
            let message = message
                .as_object()
                .ok_or_else(|| damaged("a message is not a JSON object"));
            let outcome = message.and_then(|message| self.message(message, sink));
            sink.settle(outcome)?;
        }
        Ok(self.finish(sink)?)
    }

    fn boundary(&mut self, wrapper: &Row, starts: bool, sink: &mut Sink) -> Result<()> {
        if starts {
            self.finish(sink)?;
        }
        self.0.id = self
            .0
            .id
            .take()
            .or_else(|| wrapper.text(SESSION))
            .or_else(|| wrapper.text(&["id"]));
        self.0.title = self.0.title.take().or_else(|| wrapper.text(&["title"]));
        if starts { Ok(()) } else { self.finish(sink) }
    }

    fn finish(&mut self, sink: &mut Sink) -> Result<()> {
        std::mem::take(self).0.flush(sink)
    }
}
