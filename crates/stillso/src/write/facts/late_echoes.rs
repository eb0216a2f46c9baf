//! Which older messages hold a value that has just been retired?
//!
//! A message records its echoes when it is written, so one from before the fact was known has none. It gets them now,
//! and is then marked as outdated like any other.

use super::FactsWriter;
use crate::model::{Mention, MessageRecord, Number, Result};
use crate::reconcile::is_echo;
use crate::search::PassageIndex;
use crate::text::sentences::sentences;
use crate::text::terms::term_set;

/// How many of the newest messages that hold a value's words are read, which keeps a write's cost flat.
const MESSAGES: usize = 32;

impl FactsWriter<'_, '_> {
    pub(super) fn mark_late_echoes(&mut self, retired: &[Number]) -> Result<()> {
        let facts = retired.iter().filter_map(|number| self.changed.get(number));
        for fact in facts.filter(|fact| !fact.slot.keyed) {
            let index = self
                .writing
                .indexes
                .of::<PassageIndex<MessageRecord>>(self.draft.space, self.writing.notices)?;
            let numbers = index
                .read()
                .holding(&term_set(&fact.gist()), fact.number, MESSAGES);
            for number in numbers
                .into_iter()
                .filter(|&number| Some(number) != fact.source)
            {
                let is_unmarked = |message: &MessageRecord| {
                    let is_here =
                        fact.slot.project.is_none() || fact.slot.project == message.project;
                    is_here
                        && message.job.is_none()
                        && message.mentions.iter().all(|it| it.fact != fact.number)
                };
                let Some(mut message) = self
                    .draft
                    .get::<MessageRecord>(number)?
                    .filter(|it| is_unmarked(it))
                else {
                    continue;
                };
                let (text, before) = (message.text(), message.mentions.len());
                for sentence in sentences(&text).into_iter().map(|sentence| sentence.range) {
                    let states_another = message
                        .mentions
                        .iter()
                        .any(|it| it.stated && it.sentence == sentence);
                    if !states_another && is_echo(&text[sentence.clone()], fact, false) {
                        message.mentions.push(Mention {
                            fact: fact.number,
                            sentence,
                            stated: false,
                            past: false,
                        });
                    }
                }
                if message.mentions.len() > before {
                    self.draft.update(message)?;
                }
            }
        }
        Ok(())
    }
}
