//! How does a prompt stay the same while a model is in a tool loop?
//!
//! Claude signs its thinking for the prompt that came before it, and refuses it back under any other. So what went into
//! a prompt is noted: its memory block, and the form in which it held each step. The loop's next prompt is that one again,
//! with the new steps after it. Where that cannot be, the loop goes on without its signed thinking.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::layout::Draft;
use super::{Counter, Section, Step, Window};
use crate::model::Used;
use crate::shapes::Message;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Form {
    Whole,
    Unsigned,
    Pruned,
    Dropped,
}

/// What is needed to make a prompt again. It has none of the session's words but those in its block.
#[derive(Serialize, Deserialize)]
pub(crate) struct Fixed {
    block: Option<String>,
    /// Of its steps, newest first.
    forms: Vec<Form>,
    /// The digests of its newest step, and of all but its block.
    newest: String,
    whole: String,
    sections: Vec<Section>,
    used: Vec<Used>,
}

/// Clients move their marks for the provider's cache from turn to turn, and those are not signed.
fn digest(value: Value) -> String {
    fn unmarked(value: Value) -> Value {
        match value {
            Value::Array(items) => items.into_iter().map(unmarked).collect(),
            Value::Object(fields) => fields
                .into_iter()
                .filter(|(name, _)| name != "cache_control")
                .map(|(name, it)| (name, unmarked(it)))
                .collect(),
            other => other,
        }
    }
    let mut value = unmarked(value);
    value.sort_all_objects();
    blake3::hash(value.to_string().as_bytes())
        .to_hex()
        .to_string()
}

fn mark(step: &Step) -> String {
    digest(json!(step.clone().unsigned().messages))
}

impl Fixed {
    pub fn of(draft: &Draft, tools: &[Value]) -> Self {
        Self {
            block: draft.block.clone(),
            forms: draft.forms.clone(),
            newest: draft.newest.as_ref().map(mark).unwrap_or_default(),
            whole: digest(json!([draft.system, tools, draft.messages])),
            sections: draft.sections.clone(),
            used: draft.used.clone(),
        }
    }

    /// The same prompt with the steps that have come since, if all else is as it was.
    pub fn continued(
        self,
        window: &Window,
        counter: Counter,
        system: &str,
        tools: &[Value],
    ) -> Option<Draft> {
        let steps: Vec<_> = window.steps().collect();
        let turn = steps
            .iter()
            .position(|step| step.opens_turn())
            .map_or(steps.len(), |opener| opener + 1);
        let (new, old) = steps.split_at(
            steps[..turn]
                .iter()
                .position(|step| mark(step) == self.newest)?,
        );
        let formed = old
            .iter()
            .zip(&self.forms)
            .rev()
            .filter_map(|(&step, form)| match form {
                Form::Whole => Some(step.clone()),
                Form::Unsigned => Some(step.clone().unsigned()),
                Form::Pruned => Some(step.pruned().0),
                Form::Dropped => None,
            });
        let mut messages: Vec<Message> = formed.flat_map(|step| step.messages).collect();
        if digest(json!([system, tools, messages])) != self.whole {
            return None;
        }
        let mut sections = self.sections;
        let last_turns = sections
            .iter_mut()
            .find(|section| section.name == "last_turns")?;
        for step in new.iter().rev() {
            last_turns.tokens += step
                .messages
                .iter()
                .map(|message| counter.message(message))
                .sum::<usize>();
            last_turns.kept += step.held;
            messages.extend(step.messages.clone());
        }
        Some(Draft {
            system: system.into(),
            block: self.block,
            messages,
            sections,
            used: self.used,
            ..Draft::default()
        })
    }
}
