//! What should a model be told for its next reply?
//!
//! What is protected goes in first, or the call fails. The rest is offered by priority until the budget is spent.
//! Only the newest messages and summaries are read, so a long session costs no more than a short one.

mod history;
mod loops;
mod material;
mod memories;
mod request;
mod summaries;

use std::collections::BTreeMap;

use serde_json::json;

use self::history::Transcript;
use self::loops::Kept;
use self::material::Material;
use self::memories::Memories;
pub use self::request::{BuiltContext, Context, CustomSection, PromptKind};
pub(crate) use self::summaries::Uncached;
use super::Searcher;
use crate::context::{Counter, Draft, Fixed, Group, Layout, MemoryLine, ModelLimits, PromptFormat};
use crate::ledger::View;
use crate::model::{Error, InstructionsRecord, Result, limits};
use crate::search::filter::Filter;
use crate::shapes::text_of;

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

        layout.instruct("system", self.system.as_deref().unwrap_or_default());
        layout.instruct(
            "instructions",
            &material.view.control.single::<InstructionsRecord>()?.text,
        );
        for tool in &self.tools {
            layout.charge("tools", layout.counter.text(&tool.to_string()));
        }
        let (kept, is_signed) = (Kept::of(&material, &history), history.window.is_signed());
        if is_signed {
            let earlier = kept.read()?;
            let is_first = earlier.is_none() && !history.window.may_lose_signed();
            let same = earlier.flatten().and_then(|fixed| {
                fixed.continued(
                    &history.window,
                    layout.counter,
                    layout.system(),
                    &self.tools,
                )
            });
            match same.and_then(|draft| layout.admit(draft)) {
                Some(draft) => return Ok((self.built(draft, budget), Vec::new())),
                None if is_first => {}
                None => {
                    searcher.notices.add("The prompt could not stay as it was in this tool loop, so the signed thinking was left out.");
                    history.window.unsign();
                }
            }
        }

        let mut memories = Memories::read(&material)?;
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
        let draft = layout.finish(history.window, history.total);
        if is_signed || self.is_for_claude() {
            kept.write(&Fixed::of(&draft, &self.tools));
        }
        Ok((self.built(draft, budget), uncached))
    }

    fn is_for_claude(&self) -> bool {
        let is_by_name = |model: &String| model.to_lowercase().contains("claude");
        self.format == PromptFormat::Anthropic || self.model.as_ref().is_some_and(is_by_name)
    }

    fn built(&self, mut draft: Draft, budget: usize) -> BuiltContext {
        let (system, messages) = draft.encoded(self.format, self.memory_in);
        let Draft {
            sections,
            used,
            left_out,
            ..
        } = draft;
        let tokens = sections.iter().map(|section| section.tokens).sum();
        let left_out = if self.explain { left_out } else { Vec::new() };
        BuiltContext {
            system,
            messages,
            tokens,
            budget,
            sections,
            used,
            left_out,
            notices: Vec::new(),
        }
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
        let known = self.model.as_deref().and_then(|model| {
            ModelLimits::configured(model, models).or_else(|| ModelLimits::published(model))
        });
        let foreign = self.model.is_some()
            || matches!(self.format, PromptFormat::Anthropic | PromptFormat::AiSdk);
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
                Err(Error::invalid(
                    "the context size of `model` is unknown",
                    hint,
                ))
            }
            (None, None) => Err(Error::invalid(
                "the prompt has no size",
                "Give `budget` or `model`.",
            )),
        }
    }
}
