//! Which messages must stay together, and how is a broken history made valid?
//!
//! A step is one message, with the results of its tool calls if it has any. A prompt holds a step whole or not
//! at all. In a step every call has exactly one result. Only copies are repaired, never the stored messages.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::shapes::chat::REASONING;
use crate::shapes::{
    self, Message, Part, calls, fields, is_signed, listed, responses, role, text_of,
};

const NO_RESULT: &str = "[No result was recorded.]";
/// Pruning leaves tool results and arguments of up to this many bytes alone.
const DETAIL: usize = 160;

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// The position of its first message.
    pub position: u64,
    pub messages: Vec<Message>,
    /// How many of the session's messages it accounts for.
    pub held: usize,
}

/// A decoded message, and how many stored ones it accounts for. Of several that were stored as one, the last does.
type Counted = (Message, usize);

/// Gathers steps from stored messages that come newest first.
pub(crate) struct Steps {
    verbatim: bool,
    /// Results whose call has not been met yet, newest first.
    results: Vec<Counted>,
    /// A reply that may have earlier items still, with its position and the results that followed it.
    open: Option<(u64, Counted, Vec<Counted>)>,
}

impl Steps {
    pub fn new(verbatim: bool) -> Self {
        Self {
            verbatim,
            results: Vec::new(),
            open: None,
        }
    }

    /// The steps that are now complete, newest first. Results with no call, and empty messages, are in none.
    pub fn push(&mut self, position: u64, stored: &Message) -> Vec<Step> {
        let (mut steps, is_an_item) = (Vec::new(), responses::is_of_a_reply(stored));
        for (nth, message) in shapes::decode(stored, self.verbatim)
            .into_iter()
            .rev()
            .enumerate()
        {
            let held = usize::from(nth == 0);
            match &mut self.open {
                _ if role(&message) == "tool" => self.results.push((message, held)),
                Some((start, (later, count), _)) if is_an_item && self.results.is_empty() => {
                    (*start, *later, *count) =
                        (position, responses::join(&message, later), *count + held);
                }
                _ => {
                    steps.extend(self.finish());
                    self.open =
                        Some((position, (message, held), std::mem::take(&mut self.results)));
                    steps.extend((!is_an_item).then(|| self.finish()).flatten());
                }
            }
        }
        steps
    }

    /// The oldest step, if one was still open.
    pub fn finish(&mut self) -> Option<Step> {
        let (position, (mut message, mut held), following) = self.open.take()?;
        let id_of = |id: Option<&Value>| id.map(Value::to_string);
        let mut results: HashMap<_, Vec<_>> = HashMap::new();
        for result in following {
            results
                .entry(id_of(result.0.get("tool_call_id")))
                .or_default()
                .push(result);
        }
        let (mut answers, mut taken) = (Vec::new(), HashSet::new());
        let calls = message.get_mut("tool_calls").and_then(Value::as_array_mut);
        for (index, call) in calls.into_iter().flatten().enumerate() {
            let found = results.get_mut(&id_of(call.get("id"))).and_then(Vec::pop);
            let (mut result, count) =
                found.unwrap_or_else(|| (fields(json!({"role": "tool", "content": NO_RESULT})), 0));
            if call["id"]
                .as_str()
                .is_none_or(|id| id.is_empty() || taken.contains(id))
            {
                call["id"] = format!("call_{position}_{index}").into();
            }
            taken.extend(call["id"].as_str().map(String::from));
            result.shift_remove("name");
            result.insert("tool_call_id".into(), call["id"].clone());
            if is_blank(&result["content"]) {
                result["content"] = "".into();
            }
            answers.push(result);
            held += count;
        }
        if answers.is_empty() && is_blank(&message["content"]) && !message.contains_key("audio") {
            return None;
        }
        answers.insert(0, message);
        Some(Step {
            position,
            messages: answers,
            held,
        })
    }
}

impl Step {
    pub fn opens_turn(&self) -> bool {
        self.messages
            .first()
            .is_some_and(|first| role(first) == "user")
    }

    /// Whether the model is yet to go on from it.
    pub(super) fn has_results(&self) -> bool {
        self.messages
            .first()
            .is_some_and(|first| !calls(first).is_empty())
    }

    /// The step without its reasoning and its long tool detail, and how many messages lost something.
    pub(super) fn pruned(&self) -> (Self, usize) {
        let messages: Vec<_> = self.messages.iter().map(prune).collect();
        let changed = messages
            .iter()
            .zip(&self.messages)
            .filter(|(after, before)| after != before)
            .count();
        (Self { messages, ..*self }, changed)
    }

    pub(super) fn is_signed(&self) -> bool {
        let fields = REASONING.iter().chain(&["content"]);
        let mut parts = fields
            .flat_map(|name| listed(self.messages.first().and_then(|first| first.get(*name))));
        parts.any(is_signed_reasoning)
    }

    /// The step without the reasoning that is bound to an earlier prompt.
    pub(super) fn unsigned(mut self) -> Self {
        for message in self.messages.iter_mut().take(1) {
            message.retain(|name, value| {
                !REASONING.contains(&name.as_str()) || !listed(Some(value)).iter().any(is_signed)
            });
            if let Some(Value::Array(parts)) = message.get_mut("content") {
                parts.retain(|part| !is_signed_reasoning(part));
            }
        }
        self
    }
}

fn is_signed_reasoning(part: &Value) -> bool {
    is_signed(part) && Part::is_reasoning(part)
}

fn is_blank(content: &Value) -> bool {
    match content {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(parts) => parts.iter().all(|part| {
            Part::is_reasoning(part) || Part::text(part).is_some_and(|text| text.trim().is_empty())
        }),
        other => other.is_null(),
    }
}

fn prune(message: &Message) -> Message {
    let mut lean = message.clone();
    match role(message) {
        "tool" => {
            let text = text_of(message);
            if text.len() > DETAIL {
                // A result that was moved to an artifact names it at its start.
                let start = &text[..text.floor_char_boundary(DETAIL / 2)];
                lean.insert(
                    "content".into(),
                    format!("{start}… [pruned from {} bytes]", text.len()).into(),
                );
            }
        }
        "assistant" => {
            lean.retain(|name, _| !REASONING.contains(&name.as_str()));
            match lean.get_mut("content") {
                Some(Value::Array(parts)) => parts.retain(|part| !Part::is_reasoning(part)),
                Some(Value::String(text)) => *text = after_thinking(text).into(),
                _ => {}
            }
            for call in lean
                .get_mut("tool_calls")
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
            {
                if let Some(size) = call["function"]["arguments"]
                    .as_str()
                    .map(str::len)
                    .filter(|&size| size > DETAIL)
                {
                    call["function"]["arguments"] =
                        json!({"pruned_bytes": size}).to_string().into();
                }
            }
        }
        _ => {}
    }
    lean
}

/// What follows a leading `<think>` block, unless nothing does.
pub(super) fn after_thinking(text: &str) -> &str {
    let rest = text
        .trim_start()
        .strip_prefix("<think>")
        .and_then(|rest| rest.split_once("</think>"));
    rest.map(|(_, answer)| answer.trim_start())
        .filter(|answer| !answer.is_empty())
        .unwrap_or(text)
}
