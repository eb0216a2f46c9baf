//! Where does the budget go?
//!
//! Every token is charged to one section at the moment that its text is let in, so the sections add up to the
//! prompt's count. Pieces end at line ends, where the tokenizer splits anyway.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::block::{Block, CLOSE, OPEN};
use super::loops::Form;
use super::tokens::PER_MESSAGE;
use super::{Counter, Group, MemoryLine, Step, Window};
use crate::model::{Error, ErrorCode, Id, Kind, Result, Used};
use crate::shapes::{Message, ai_sdk, anthropic, chat, fields, responses, role, text_part};

/// The markers that start the model's reply.
const PRIMING: usize = 3;

/// Whose message shape to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PromptFormat {
    /// OpenAI's Chat Completions: the system prompt is the first message.
    #[default]
    Openai,
    /// Anthropic's Messages: the system prompt stands apart from them.
    Anthropic,
    /// OpenAI's Responses: the messages are its `input`, and the system prompt its `instructions`.
    Responses,
    /// The Vercel AI SDK's `ModelMessage`, with the system prompt apart.
    AiSdk,
}

/// Which message holds the memory block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MemoryIn {
    /// The system prompt, after its instructions.
    #[default]
    System,
    /// The last user message, which keeps the history before it cacheable.
    User,
}

/// What one part of a prompt took, and what became of its entries or messages.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Section {
    /// A built-in section, such as `history` or `matching_facts`, or one of the request's own.
    pub name: String,
    /// Its share of the prompt's count.
    pub tokens: usize,
    /// How many are in the prompt.
    pub kept: usize,
    /// How many of those lost reasoning or tool detail.
    pub pruned: usize,
    /// How many are not in the prompt, but are covered by its summary.
    pub summarised: usize,
    /// How many are neither in the prompt nor covered by its summary.
    pub left_out: usize,
}

/// A remembered item for which a prompt had no room.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LeftOut {
    /// The section that it was offered to.
    pub section: String,
    /// What `item` takes.
    pub id: Id,
    /// `fact`, `message`, `note` or `document`.
    pub kind: Kind,
    /// As it would have stood there.
    pub text: String,
}

pub(crate) struct Layout {
    pub counter: Counter,
    budget: usize,
    /// In percent.
    margin: usize,
    system: String,
    block: Block,
    sections: Vec<Section>,
    left_out: Vec<LeftOut>,
}

/// All that goes into a prompt, in no API's shape yet.
#[derive(Default)]
pub(crate) struct Draft {
    /// Each paragraph of it has an empty line after it.
    pub(super) system: String,
    pub(super) block: Option<String>,
    pub(super) messages: Vec<Message>,
    pub(super) forms: Vec<Form>,
    pub(super) newest: Option<Step>,
    pub sections: Vec<Section>,
    pub used: Vec<Used>,
    pub left_out: Vec<LeftOut>,
}

impl Layout {
    pub fn new(counter: Counter, budget: usize, margin: usize, format: PromptFormat) -> Self {
        let (system, block, sections, left_out) = Default::default();
        let mut layout = Self {
            counter,
            budget,
            margin,
            system,
            block,
            sections,
            left_out,
        };
        let opener = if format == PromptFormat::Anthropic {
            PER_MESSAGE + counter.text(anthropic::OPENER)
        } else {
            0
        };
        layout.section("overhead").tokens = PRIMING + opener;
        layout
    }

    pub fn section(&mut self, name: &str) -> &mut Section {
        let at = self
            .sections
            .iter()
            .position(|section| section.name == name)
            .unwrap_or_else(|| {
                self.sections.push(Section {
                    name: name.into(),
                    ..Section::default()
                });
                self.sections.len() - 1
            });
        &mut self.sections[at]
    }

    fn used(&self) -> usize {
        self.sections.iter().map(|section| section.tokens).sum()
    }

    fn margin_tokens(&self) -> usize {
        self.used().saturating_mul(self.margin).div_ceil(100)
    }

    /// The tokens that are still free.
    pub fn room(&self) -> usize {
        (self.budget.saturating_mul(100) / self.margin.saturating_add(100))
            .saturating_sub(self.used())
    }

    /// Adds a paragraph to the system message, whether or not it fits.
    pub fn instruct(&mut self, section: &str, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        if self.system.is_empty() {
            self.section("overhead").tokens += PER_MESSAGE;
        }
        let paragraph = format!("{text}\n\n");
        self.charge(
            section,
            self.counter.text(&paragraph).max(self.counter.text(text)),
        );
        self.system += &paragraph;
    }

    pub fn system(&self) -> &str {
        &self.system
    }

    /// A prompt that was made another way, with its margin, if it is within this budget.
    pub fn admit(&self, mut draft: Draft) -> Option<Draft> {
        draft.sections.retain(|section| section.name != "margin");
        let used: usize = draft.sections.iter().map(|section| section.tokens).sum();
        let tokens = used.saturating_mul(self.margin).div_ceil(100);
        draft.sections.push(Section {
            name: "margin".into(),
            tokens,
            ..Section::default()
        });
        (used + tokens <= self.budget).then_some(draft)
    }

    /// Counts one more entry of `section`.
    pub fn charge(&mut self, section: &str, tokens: usize) {
        let section = self.section(section);
        section.tokens += tokens;
        section.kept += 1;
    }

    /// What the entry would take: the block's frame if it is the first of all, and then its own tokens.
    fn cost(&self, group: &Group, entry: &MemoryLine) -> (usize, usize) {
        let count = |text: &str| self.counter.text(text);
        let frame = || PER_MESSAGE + count(OPEN) + count(CLOSE) + 1;
        let tags = if self.block.0.contains_key(group) {
            0
        } else {
            group.tags().iter().map(|tag| count(tag)).sum()
        };
        (
            if self.block.0.is_empty() { frame() } else { 0 },
            tags + count(&entry.line),
        )
    }

    /// Adds an entry to the memory block, whether or not it fits.
    pub fn protect(&mut self, section: &str, group: Group, entry: MemoryLine) {
        let cost = self.cost(&group, &entry);
        self.add(section, group, entry, cost);
    }

    fn add(
        &mut self,
        section: &str,
        group: Group,
        entry: MemoryLine,
        (frame, tokens): (usize, usize),
    ) {
        self.section("overhead").tokens += frame;
        self.charge(section, tokens);
        self.block.0.entry(group).or_default().push(entry);
    }

    /// Whether the entry fits with `spare` tokens left over.
    pub fn fits(&self, group: &Group, entry: &MemoryLine, spare: usize) -> bool {
        let (frame, tokens) = self.cost(group, entry);
        frame + tokens + spare <= self.room()
    }

    /// Adds the entry if it fits, and else counts it as left out.
    pub fn offer(&mut self, section: &str, group: Group, entry: MemoryLine) {
        let cost = self.cost(&group, &entry);
        if cost.0 + cost.1 <= self.room() {
            self.add(section, group, entry, cost);
        } else {
            self.section(section).left_out += 1;
            let text = entry.line.trim_start_matches("- ").trim_end().into();
            self.left_out
                .extend(entry.item.map(|Used { id, kind }| LeftOut {
                    section: section.into(),
                    id,
                    kind,
                    text,
                }));
        }
    }

    /// Charges the window's last turns, and fails if what is protected exceeds the budget.
    pub fn close_protected(&mut self, window: &Window) -> Result<()> {
        let (tally, section) = (window.tally(true), self.section("last_turns"));
        (section.tokens, section.kept) = (tally.tokens, tally.messages);
        let (needed, budget) = (
            self.used().saturating_add(self.margin_tokens()),
            self.budget,
        );
        if needed <= budget {
            return Ok(());
        }
        let sections: Message = self
            .sections
            .iter()
            .map(|part| (part.name.clone(), part.tokens.into()))
            .collect();
        let message = format!(
            "the protected parts of the prompt need {needed} tokens, but the budget is {budget}"
        );
        let hint = "Raise the budget, or shorten the system prompt, the critical facts, the state or `last_turns`.";
        let details = json!({"needed": needed, "budget": budget, "sections": sections});
        Err(Error::new(ErrorCode::BudgetTooSmall, message, hint).with_details(details))
    }

    /// Gives the window's older steps up to `share` of the free tokens.
    pub fn fill(&mut self, window: &mut Window, share: f64, flush: u64) {
        window.fill((self.room() as f64 * share) as usize, flush);
        let (tally, section) = (window.tally(false), self.section("history"));
        (section.tokens, section.kept, section.pruned) =
            (tally.tokens, tally.messages, tally.pruned);
    }

    /// `total` is the number of messages that the window was chosen from.
    pub fn finish(mut self, window: Window, total: usize) -> Draft {
        let present = self.section("last_turns").kept;
        let history = self.section("history");
        history.left_out = total.saturating_sub(present + history.kept + history.summarised);
        self.section("margin").tokens = self.margin_tokens();
        let newest = window.steps().next().cloned();
        Draft {
            used: self
                .block
                .0
                .values()
                .flatten()
                .filter_map(|entry| entry.item)
                .collect(),
            system: self.system,
            block: self.block.render(),
            forms: window.forms(),
            newest,
            messages: window.into_messages(),
            sections: self.sections,
            left_out: self.left_out,
        }
    }
}

impl Draft {
    /// The system prompt, if the shape keeps that apart, and the messages.
    pub fn encoded(
        &mut self,
        format: PromptFormat,
        memory_in: MemoryIn,
    ) -> (Option<String>, Vec<Value>) {
        self.sections.retain(|section| {
            section.tokens + section.kept + section.summarised + section.left_out > 0
        });
        let mut messages = std::mem::take(&mut self.messages);
        let request = messages.iter_mut().rfind(|message| role(message) == "user");
        let block = match (
            self.block.take(),
            request.filter(|_| memory_in == MemoryIn::User),
        ) {
            (Some(block), Some(request)) => {
                prepend(request, block);
                None
            }
            (block, _) => block,
        };
        let system = match block {
            Some(block) => Some(format!("{}{block}", self.system)),
            None => self.system.strip_suffix("\n\n").map(String::from),
        };
        match format {
            PromptFormat::Anthropic => (system, anthropic::encode(messages)),
            PromptFormat::Responses => (system, responses::encode(messages)),
            PromptFormat::AiSdk => (system, ai_sdk::encode(messages)),
            PromptFormat::Openai => {
                let system = system.map(|text| fields(json!({"role": "system", "content": text})));
                (
                    None,
                    chat::encode(system.into_iter().chain(messages).collect()),
                )
            }
        }
    }
}

fn prepend(message: &mut Message, block: String) {
    match message.get_mut("content") {
        Some(Value::Array(parts)) => parts.insert(0, text_part(&block)),
        Some(Value::String(text)) => *text = format!("{block}\n\n{text}"),
        _ => {}
    }
}
