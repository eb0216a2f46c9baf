//! What was said in a ChatGPT or Claude conversation?
//!
//! Editing a message starts a new branch. Only the branch that the user last saw is read, as the others hold
//! what they took back.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use stillso::Time;

use super::Format;
use super::fields::{Fields, Outcome, Row, damaged, missing, speaker, spoken};
use super::sink::{Said, Session, Sink};

pub(super) const NOT_SPEECH: &str = "system, tool, hidden and empty messages";
const ABANDONED: &str = "messages on branches that were edited away";

/// A message's role and words, or `None` if it is not a turn.
type Speech = Option<(&'static str, String)>;

pub(super) fn chatgpt(conversation: &Row, sink: &mut Sink) -> Outcome {
    let mapping = conversation
        .row("mapping")
        .ok_or_else(|| missing("mapping"))?;
    if conversation.flag(&["is_do_not_remember"]) {
        sink.leave_out("conversations marked as not to be remembered", 1);
        return Ok(());
    }
    let message = |id: &str| mapping.get(id)?.as_object()?.row("message");
    let parents: HashMap<_, _> = mapping
        .iter()
        .map(|(id, node)| {
            (
                id.as_str(),
                node.as_object().and_then(|node| link(node, "parent")),
            )
        })
        .collect();
    let last = link(conversation, "current_node")
        .filter(|id| parents.contains_key(id))
        .or_else(|| {
            let inner: HashSet<_> = parents.values().flatten().copied().collect();
            let time = |id: &str| {
                message(id)
                    .and_then(|message| message.field(&["create_time"])?.as_f64())
                    .unwrap_or(0.0)
            };
            let leaves = mapping
                .keys()
                .map(String::as_str)
                .filter(|id| !inner.contains(id));
            leaves
                .max_by(|a, b| time(a).total_cmp(&time(b)))
                .or(mapping.keys().next_back().map(String::as_str))
        });
    let branch = branch(last, &parents);
    let messages: Vec<_> = branch
        .iter()
        .filter_map(|&id| Some((Some(id.to_owned()), message(id)?)))
        .collect();
    sink.leave_out(
        ABANDONED,
        mapping.keys().filter_map(|id| message(id)).count() - messages.len(),
    );
    let mut session = Session::new(
        Format::Chatgpt,
        conversation.text(&["conversation_id", "id"]),
    );
    session.title = conversation.text(&["title"]);
    let began = sink
        .dates
        .field(conversation, &["create_time"])
        .unwrap_or_default();
    converse(session, began, messages, chatgpt_speech, sink)
}

fn chatgpt_speech(message: &Row) -> Outcome<Speech> {
    let role = speaker(
        &message
            .row("author")
            .ok_or_else(|| missing("author"))?
            .word(&["role"]),
    )?;
    let content = message.row("content").ok_or_else(|| missing("content"))?;
    let shown = ["", "all"].contains(&message.word(&["recipient"]).as_str())
        && ["", "text", "multimodal_text"].contains(&content.word(&["content_type"]).as_str())
        && !message
            .row("metadata")
            .is_some_and(|metadata| metadata.flag(&["is_visually_hidden_from_conversation"]));
    Ok(role.filter(|_| shown).map(|role| {
        (
            role,
            without_citations(&spoken(content.field(&["parts"])).join("\n\n")),
        )
    }))
}

/// ChatGPT marks a citation or a widget with characters from the private use area, and draws it in their place.
fn without_citations(text: &str) -> String {
    let mut pieces = text.split('\u{e200}');
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.flat_map(|piece| {
        let (widget, after) = piece.split_once('\u{e201}').unwrap_or(("", piece));
        // An entity is drawn as its name, the second string of `entity["city","Tartu"]`.
        [
            widget
                .strip_prefix("entity")
                .and_then(|entity| entity.split('"').nth(3))
                .unwrap_or_default(),
            after,
        ]
    });
    std::iter::once(first)
        .chain(rest)
        .collect::<String>()
        .trim()
        .to_owned()
}

pub(super) fn claude(conversation: &Row, sink: &mut Sink) -> Outcome {
    let listed = conversation
        .field(&["chat_messages"])
        .and_then(Value::as_array)
        .ok_or_else(|| missing("chat_messages"))?;
    let mut messages: Vec<_> = listed.iter().filter_map(Value::as_object).collect();
    if messages.len() < listed.len() {
        sink.settle(Err(damaged("a message is not a JSON object")))?;
    }
    // Older exports have no links, and list just the one branch.
    let parents: HashMap<_, _> = messages
        .iter()
        .filter_map(|message| Some((link(message, "uuid")?, link(message, "parent_message_uuid"))))
        .collect();
    let linked = messages
        .iter()
        .skip(1)
        .all(|message| link(message, "parent_message_uuid").is_some());
    if linked
        && parents.len() == messages.len()
        && parents
            .values()
            .flatten()
            .any(|id| parents.contains_key(id))
    {
        let chosen =
            link(conversation, "current_leaf_message_uuid").filter(|id| parents.contains_key(id));
        let last = chosen.or_else(|| link(messages.last()?, "uuid"));
        let kept: HashSet<_> = branch(last, &parents).into_iter().collect();
        sink.leave_out(ABANDONED, messages.len() - kept.len());
        messages.retain(|message| link(message, "uuid").is_some_and(|id| kept.contains(id)));
    }
    let mut session = Session::new(Format::Claude, conversation.text(&["uuid"]));
    session.title = conversation.text(&["name"]);
    let began = sink
        .dates
        .field(conversation, &["created_at"])
        .unwrap_or_default();
    let messages = messages
        .into_iter()
        .map(|message| (message.text(&["uuid"]), message))
        .collect();
    converse(session, began, messages, claude_speech, sink)
}

fn claude_speech(message: &Row) -> Outcome<Speech> {
    // `text` repeats the blocks with thoughts and placeholders mixed in, so it counts only if there are no others.
    let blocks = message.field(&["content"]);
    let mut words = spoken(blocks);
    let is_text = |block: &Value| {
        block
            .as_object()
            .is_some_and(|block| block.word(&["type"]) == "text")
    };
    if words.is_empty()
        && blocks
            .and_then(Value::as_array)
            .is_none_or(|blocks| blocks.iter().all(is_text))
    {
        words = spoken(message.field(&["text"]));
    }
    Ok(speaker(&message.word(&["sender", "role"]))?.map(|role| (role, words.join("\n\n"))))
}

fn link<'a>(row: &'a Row, name: &str) -> Option<&'a str> {
    row.field(&[name])?.as_str()
}

/// The ids from the root to `last`. A cycle ends the walk.
fn branch<'a>(last: Option<&'a str>, parents: &HashMap<&'a str, Option<&'a str>>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let ancestors = std::iter::successors(last, |id| parents.get(id).copied().flatten());
    let mut branch: Vec<_> = ancestors
        .take_while(|id| parents.contains_key(id) && seen.insert(*id))
        .collect();
    branch.reverse();
    branch
}

/// Passes on the turns among `messages`. One with no time takes that of the turn before it.
fn converse(
    mut session: Session,
    mut at: Option<Time>,
    messages: Vec<(Option<String>, &Row)>,
    speech: fn(&Row) -> Outcome<Speech>,
    sink: &mut Sink,
) -> Outcome {
    sink.leave_out("empty conversations", usize::from(messages.is_empty()));
    for (id, message) in messages {
        let outcome = speech(message).and_then(|speech| {
            let Some((role, text)) = speech.filter(|(_, text)| !text.is_empty()) else {
                sink.leave_out(NOT_SPEECH, 1);
                return Ok(());
            };
            at = sink
                .dates
                .field(message, &["create_time", "created_at"])?
                .or(at);
            Ok(session.push(
                Said {
                    hooks_key: None,
                    id,
                    role,
                    name: None,
                    text,
                    at,
                },
                sink,
            )?)
        });
        sink.settle(outcome)?;
    }
    Ok(session.flush(sink)?)
}
