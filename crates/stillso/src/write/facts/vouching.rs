//! Did the user say what an agent says that they did?
//!
//! An agent's change to a standing rule counts only if one of the user's own recent turns bears it out.

use super::FactsWriter;
use crate::model::{Category, DAY, FactRecord, MessageRecord, Origin, Result};
use crate::reconcile::{Known, Testimony, says_rule, speaks_of};
use crate::store::Scan;

/// How many of the newest messages are looked at. An agent notes a rule within a few turns of hearing it.
const RECENT_MESSAGES: usize = 20;

impl FactsWriter<'_, '_> {
    /// Whether an agent sets or ends a rule by its own word alone. `held` is the rule that it names.
    pub(super) fn is_agents_own(
        &self,
        testimony: &Testimony,
        record: &FactRecord,
        held: Option<&FactRecord>,
    ) -> Result<bool> {
        let is_rule = |fact: &&FactRecord| fact.category() == Category::Instruction;
        if testimony.origin != Origin::Agent || testimony.vouched {
            return Ok(false);
        }
        match (Some(record).filter(is_rule), held.filter(is_rule)) {
            (Some(rule), _) if !testimony.claim.act.removes() => {
                let words = rule.wording.clone().unwrap_or_else(|| rule.said());
                Ok(!self
                    .users_turns()?
                    .iter()
                    .any(|turn| says_rule(&turn.speech(), &words)))
            }
            (new, held) => held
                .or(new)
                .map_or(Ok(false), |rule| self.is_users_rule(rule)),
        }
    }

    /// Whether the fact is a standing rule of which the user has said nothing since.
    pub(super) fn is_users_rule(&self, fact: &FactRecord) -> Result<bool> {
        let takes_it_up =
            |turn: &MessageRecord| turn.at > fact.confirmed_at && speaks_of(&turn.speech(), fact);
        Ok(fact.category() == Category::Instruction
            && fact.flag.is_none()
            && !self.users_turns()?.iter().any(takes_it_up))
    }

    fn users_turns(&self) -> Result<Vec<MessageRecord>> {
        let scan = Scan {
            newest_first: true,
            limit: Some(RECENT_MESSAGES),
            ..Scan::default()
        };
        let messages = self
            .draft
            .space
            .list::<MessageRecord>(scan)?
            .into_iter()
            .map(|message| message.record);
        let is_theirs = |message: &MessageRecord| {
            let is_relayed = message.by_agent
                || message
                    .job
                    .as_ref()
                    .is_some_and(|job| job.origin == Origin::Agent);
            message.role() == "user" && !is_relayed && self.now().seconds_since(message.at) < DAY
        };
        Ok(messages.filter(is_theirs).collect())
    }
}
