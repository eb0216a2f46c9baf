//! What should a model be told for its next reply?
//!
//! What is protected goes in first, or the call fails. The rest is offered by priority until the budget is spent.
//! Only the newest messages and summaries are read, so a long session costs no more than a short one.

mod history;
mod memories;
mod request;
mod summaries;

use jiff::tz::TimeZone;
use serde_json::json;

use self::history::History;
use self::memories::Memories;
pub use self::request::*;
use super::{Call, View};
use crate::context::{Counter, Entry, Group, Layout, limits_of, text_of};
pub use crate::context::{MemoryIn, ModelLimits, PromptFormat, Section};
use crate::model::*;

/// What competes for the tokens that the protected parts leave.
#[derive(Clone, Copy)]
enum Part<'a> {
    StandingFacts,
    MatchingFacts,
    History,
    OtherFacts,
    Summary,
    Recalled,
    Knowledge,
    Artifacts,
    Custom(&'a CustomSection),
}

const PRIORITIES: [(i32, Part); 8] = [
    (80, Part::StandingFacts),
    (70, Part::MatchingFacts),
    (60, Part::History),
    (50, Part::OtherFacts),
    (40, Part::Summary),
    (30, Part::Recalled),
    (20, Part::Knowledge),
    (10, Part::Artifacts),
];

/// What the parts of one prompt are read from.
struct Reading<'a> {
    request: &'a Context,
    call: &'a Call<'a>,
    view: View<'a>,
    zone: TimeZone,
    /// The user has turned memory off.
    disabled: bool,
}

impl Reading<'_> {
    fn serves(&self, message: &MessageRecord) -> bool {
        self.call.sees(&message.project) && message.expires_at.is_none_or(|time| time > self.view.own.now)
    }
}

impl Context {
    pub(super) fn run(&self, call: &Call) -> Result<BuiltContext> {
        self.validate()?;
        let (budget, margin) = self.budget_and_margin(call)?;
        let view = call.view()?;
        super::queue::report(call, &view.own)?;
        let settings = view.own.single::<SettingsRecord>()?;
        let reading = Reading { request: self, call, zone: call.zone(&settings)?, disabled: settings.disabled, view };
        let mut layout = Layout::new(Counter::new(self.model.as_deref()), budget, margin, self.format);
        let mut history = History::read(&reading, &layout)?;
        let mut memories = Memories::read(&reading)?;

        layout.instruct("system", self.system.as_deref().unwrap_or_default());
        layout.instruct("instructions", &reading.view.control.single::<InstructionsRecord>()?.text);
        for tool in &self.tools {
            layout.charge("tools", layout.counter.text(&tool.to_string()));
        }
        memories.protect_critical(&mut layout);
        if !history.session.state.is_empty() {
            layout.protect("state", Group::State, Entry::new(0, &json!(history.session.state).to_string()));
        }
        layout.close_protected(&history.window)?;

        let query = self.query.clone().or_else(|| history.window.request().map(text_of)).unwrap_or_default();
        let query = query[..query.floor_char_boundary(limits::QUERY)].trim();
        for part in self.parts() {
            match part {
                Part::StandingFacts => memories.offer_standing(&mut layout),
                Part::MatchingFacts => memories.offer_matching(query, &mut layout)?,
                Part::History => layout.fill(&mut history.window, self.history_share(), self.flush()),
                Part::OtherFacts => memories.offer_others(query, &mut layout)?,
                Part::Summary => summaries::offer(&reading, &history, &mut layout)?,
                Part::Recalled => memories.offer_recalled(query, &history, &mut layout)?,
                Part::Knowledge => memories.offer_knowledge(query, &mut layout)?,
                Part::Artifacts => history.offer_artifacts(&reading, &mut layout)?,
                Part::Custom(CustomSection { name, text, .. }) => {
                    layout.offer(name, Group::Custom(name.clone()), Entry::new(0, text));
                }
            }
        }
        let laid = layout.finish(history.window, history.total, self.memory_in);
        let tokens = laid.sections.iter().map(|section| section.tokens).sum();
        let (system, messages, sections) = (laid.system, laid.messages, laid.sections);
        Ok(BuiltContext { system, messages, tokens, budget, sections, notices: call.notices() })
    }

    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let custom = self.sections.iter().map(|section| (section.priority, Part::Custom(section)));
        let mut parts: Vec<_> = PRIORITIES.into_iter().chain(custom).collect();
        parts.sort_by_key(|(priority, _)| std::cmp::Reverse(*priority));
        parts.into_iter().map(|(_, part)| part)
    }

    fn budget_and_margin(&self, call: &Call) -> Result<(usize, usize)> {
        let known = self.model.as_deref().and_then(|model| limits_of(model, &call.engine.options.model_limits));
        let foreign = self.model.is_some() || self.format == PromptFormat::Anthropic;
        match (self.budget, known) {
            (budget, Some(model)) => Ok((budget.unwrap_or(model.budget(self.reserve)), model.margin)),
            (Some(budget), None) => Ok((budget, if foreign { ModelLimits::unknown_margin() } else { 0 })),
            (None, None) if self.model.is_some() => {
                let hint = "Give `budget`, or add the model under `model_limits` in the configuration.";
                Err(Error::invalid("the context size of `model` is unknown", hint)
                    .with_details(json!({"unknown_model": true})))
            }
            (None, None) => Err(Error::invalid("the prompt has no size", "Give `budget` or `model`.")),
        }
    }
}
