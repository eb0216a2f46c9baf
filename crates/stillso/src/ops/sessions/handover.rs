//! What must somebody know who takes over a conversation?
//!
//! What it was about, what is still open, and what our side has promised. It is made on demand and not stored. Promises are
//! quoted and never paraphrased, and one that rested on a policy which has since changed is still listed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::Counter;
use crate::context::summary::{self, Said};
use crate::engine::Call;
use crate::ledger::Space;
use crate::model::{
    Category, Error, Fact, FactRecord, Id, Item, MessageRecord, Result, Status, Time, is_default,
    limits,
};
use crate::retrieve::{Hit, Shown};
use crate::store::Scan;
use crate::text::sentences::sentences;
use crate::text::wording::promises;

/// The most of a session's last turns that are read.
const TURNS: usize = 400;
/// With no LLM, so many turns are summarised together.
const BLOCK: usize = 20;

/// Sum up a session for whoever takes it over: what it was about, what is open, and what the assistant has promised.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Handover {
    /// The conversation's name.
    pub session: String,
}

/// Where a conversation stands.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct HandedOver {
    /// Written by the LLM if there is one, and else of the turns' own sentences.
    pub summary: String,
    /// The user's last turns, if no reply has followed them.
    pub unanswered: Vec<Quoted>,
    /// The user's open tasks, and the flags that wait.
    pub open: Vec<Fact>,
    /// What the assistant said would be done. Nothing here knows whether it was.
    pub promises: Vec<Quoted>,
    /// What staff wrote in the session, for a caller who may read that.
    #[serde(skip_serializing_if = "is_default")]
    pub internal: Vec<Quoted>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

/// Some words of a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Quoted {
    /// The turn.
    pub id: Id,
    /// When it was said.
    pub at: Time,
    /// Word for word.
    pub text: String,
}

type Turn = (Item<MessageRecord>, Hit);

fn quoted((turn, hit): &Turn, text: &str) -> Quoted {
    Quoted {
        id: hit.id,
        at: turn.at,
        text: text.into(),
    }
}

impl Handover {
    /// Sums up `session`.
    pub fn new(session: impl Into<String>) -> Self {
        Self {
            session: session.into(),
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<HandedOver> {
        limits::name("`session`", &self.session)?;
        let view = call.view()?;
        let turns = self.turns(call, &view.own)?;
        let asides = view
            .internal()
            .map_or(Ok(Vec::new()), |space| self.turns(call, space))?;
        if turns.is_empty() && asides.is_empty() && !call.is_blind {
            return Err(Error::not_found("session"));
        }
        let is_reply = |(turn, hit): &&Turn| turn.role() == "assistant" && !hit.text.is_empty();
        let mut promised = Vec::new();
        for turn in turns.iter().filter(is_reply) {
            let said = sentences(&turn.1.text)
                .into_iter()
                .filter(|it| it.spoken)
                .map(|it| &turn.1.text[it.range]);
            promised.extend(said.filter(|it| promises(it)).map(|it| quoted(turn, it)));
        }
        let since_the_reply = turns
            .iter()
            .rposition(|turn| is_reply(&turn))
            .map_or(0, |at| at + 1);
        let unanswered = turns[since_the_reply..]
            .iter()
            .filter(|(turn, _)| turn.role() == "user");
        let mut open = Vec::new();
        for space in [&view.own].into_iter().chain(view.internal()) {
            space.each(Scan::default(), |fact: Item<FactRecord>| {
                let fact = space.view(fact.number, &fact);
                let is_open = fact.status == Status::Flagged
                    || fact.status == Status::Active && fact.category == Category::Todo;
                open.extend(
                    (is_open && !fact.disabled && call.scope.sees(&fact.project)).then_some(fact),
                );
                Ok(())
            })?;
        }
        view.own.queued(&call.notices)?;
        Ok(HandedOver {
            summary: summary(call, &turns),
            unanswered: unanswered.map(|turn| quoted(turn, &turn.1.text)).collect(),
            open,
            promises: promised,
            internal: asides
                .iter()
                .map(|turn| quoted(turn, &turn.1.text))
                .collect(),
            notices: call.notices.all(),
        })
    }

    /// Oldest first.
    fn turns(&self, call: &Call, space: &Space) -> Result<Vec<Turn>> {
        let group = Some(MessageRecord::group(&self.session));
        let turns = space.list::<MessageRecord>(Scan {
            group,
            newest_first: true,
            limit: Some(TURNS + 1),
            ..Scan::default()
        })?;
        if turns.len() > TURNS {
            call.notices
                .add(format!("Only the session's last {TURNS} turns were read."));
        }
        let served = turns
            .into_iter()
            .take(TURNS)
            .rev()
            .filter(|turn| !turn.off_record && call.searcher().serves(turn, space.now));
        served
            .map(|turn| MessageRecord::hit(&turn, space, None).map(|hit| (turn, hit)))
            .collect()
    }
}

fn summary(call: &Call, turns: &[Turn]) -> String {
    let said: Vec<_> = turns
        .iter()
        .map(|(turn, hit)| Said::new(&turn.message, hit.current_text()))
        .collect();
    let llm = call.searcher().llm.filter(|_| !said.is_empty());
    let written =
        llm.and_then(|llm| summary::written(llm, &said, Counter::new(None), &call.notices));
    written.unwrap_or_else(|| {
        said.chunks(BLOCK)
            .map(summary::extract)
            .collect::<Vec<_>>()
            .join("\n")
    })
}
