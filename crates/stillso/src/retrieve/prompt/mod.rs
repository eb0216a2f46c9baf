//! What should a model be told for its next reply?
//!
//! What is protected goes in first, or the call fails. The rest is offered by priority until the budget is spent.
//! Only the newest messages and summaries are read, so a long session costs no more than a short one.

mod history;
mod material;
mod memories;
mod request;
mod summaries;

use std::collections::BTreeMap;

use serde_json::json;

use self::history::Transcript;
use self::material::Material;
use self::memories::Memories;
pub use self::request::{BuiltContext, Context, CustomSection, PromptKind};
pub(crate) use self::summaries::Uncached;
use super::Searcher;
use crate::context::{
    Counter, Group, Layout, MemoryLine, ModelLimits, PromptFormat, limits_of, text_of,
};
use crate::ledger::View;
use crate::model::{Error, InstructionsRecord, Result, limits};
use crate::search::filter::Filter;

/// What competes for the tokens that the protected parts leave.
#[derive(Clone, Copy)]
enum Contender<'a> {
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

/// The highest is offered first. The gaps let a custom section go between any two.
const PRIORITIES: [(i32, Contender); 8] = [
    (80, Contender::StandingFacts),
    (70, Contender::MatchingFacts),
    (60, Contender::History),
    (50, Contender::OtherFacts),
    (40, Contender::Summary),
    (30, Contender::Recalled),
    (20, Contender::Knowledge),
    (10, Contender::Artifacts),
];

impl Context {
    /// The prompt, and the summaries that were made for it and are worth keeping. `models` are the caller's own.
    pub(crate) fn build(
        &self,
        searcher: Searcher,
        view: &View,
        models: &BTreeMap<String, ModelLimits>,
    ) -> Result<(BuiltContext, Vec<Uncached>)> {
        self.validate()?;
        let (budget, margin) = self.budget_and_margin(models)?;
        view.own.queued(searcher.notices)?;
        let zone = view.own.zone(searcher.zone)?;
        let filter = self
            .filter
            .as_deref()
            .map(Filter::parse)
            .transpose()?
            .map(|filter| filter.in_zone(zone.clone()));
        let material = Material {
            request: self,
            searcher,
            zone,
            view,
            filter,
        };
        let mut uncached = Vec::new();
        let mut layout = Layout::new(
            Counter::new(self.model.as_deref()),
            budget,
            margin,
            self.format,
        );
        let mut history = Transcript::read(&material, &layout)?;
        let mut memories = Memories::read(&material)?;

        layout.instruct("system", self.system.as_deref().unwrap_or_default());
        layout.instruct(
            "instructions",
            &material.view.control.single::<InstructionsRecord>()?.text,
        );
        for tool in &self.tools {
            layout.charge("tools", layout.counter.text(&tool.to_string()));
        }
        memories.protect_critical(&mut layout);
        if !history.session.state.is_empty() {
            layout.protect(
                "state",
                Group::State,
                MemoryLine::new(0, &json!(history.session.state).to_string()),
            );
        }
        layout.close_protected(&history.window)?;

        let query = self
            .query
            .clone()
            .or_else(|| history.window.request().map(text_of))
            .unwrap_or_default();
        let query = query[..query.floor_char_boundary(limits::QUERY)].trim();
        for part in self.parts() {
            match part {
                Contender::StandingFacts => memories.offer_standing(&mut layout),
                Contender::MatchingFacts => memories.offer_matching(query, &mut layout)?,
                Contender::History => {
                    layout.fill(&mut history.window, self.history_share(), self.flush())
                }
                Contender::OtherFacts => memories.offer_others(query, &mut layout)?,
                Contender::Summary => {
                    uncached = summaries::offer(&material, &history, &mut layout)?
                }
                Contender::Recalled => memories.offer_recalled(query, &history, &mut layout)?,
                Contender::Knowledge => memories.offer_knowledge(query, &mut layout)?,
                Contender::Artifacts => history.offer_artifacts(&material, &mut layout)?,
                Contender::Custom(CustomSection { name, text, .. }) => {
                    layout.offer(name, Group::Custom(name.clone()), MemoryLine::new(0, text));
                }
            }
        }
        let laid = layout.finish(history.window, history.total, self.memory_in);
        let tokens = laid.sections.iter().map(|section| section.tokens).sum();
        let (system, messages, sections) = (laid.system, laid.messages, laid.sections);
        Ok((
            BuiltContext {
                system,
                messages,
                tokens,
                budget,
                sections,
                used: laid.used,
                left_out: if self.explain {
                    laid.left_out
                } else {
                    Vec::new()
                },
                notices: Vec::new(),
            },
            uncached,
        ))
    }

    fn parts(&self) -> impl Iterator<Item = Contender<'_>> {
        let custom = self
            .sections
            .iter()
            .map(|section| (section.priority, Contender::Custom(section)));
        let mut parts: Vec<_> = PRIORITIES.into_iter().chain(custom).collect();
        parts.sort_by_key(|(priority, _)| std::cmp::Reverse(*priority));
        parts.into_iter().map(|(_, part)| part)
    }

    fn budget_and_margin(&self, models: &BTreeMap<String, ModelLimits>) -> Result<(usize, usize)> {
        let known = self
            .model
            .as_deref()
            .and_then(|model| limits_of(model, models));
        let foreign = self.model.is_some() || self.format == PromptFormat::Anthropic;
        match (self.budget, known) {
            (budget, Some(model)) => {
                Ok((budget.unwrap_or(model.budget(self.reserve)), model.margin))
            }
            (Some(budget), None) => Ok((
                budget,
                if foreign {
                    ModelLimits::unknown_margin()
                } else {
                    0
                },
            )),
            (None, None) if self.model.is_some() => {
                let hint =
                    "Give `budget`, or add the model under `model_limits` in the configuration.";
                Err(
                    Error::invalid("the context size of `model` is unknown", hint)
                        .with_details(json!({"unknown_model": true})),
                )
            }
            (None, None) => Err(Error::invalid(
                "the prompt has no size",
                "Give `budget` or `model`.",
            )),
        }
    }
}
