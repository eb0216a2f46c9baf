//! How does a text go in?
//!
//! One way, whether it was told to `remember`, overheard by `append`, or taken from the queue. [`Intake::read`] comes
//! first, as it may be slow. [`Intake::absorb`] then reconciles each claim within the write, and records in each
//! message which sentences stated or echoed which facts.

use std::collections::HashMap;
use std::ops::Range;

use super::echoes::echoes;
use super::sessions::before;
use super::understand::{Extraction, Readers, Readings, Understood};
use super::{FactsWriter, Writing};
use crate::engine::Commits;
use crate::extract::Reading;
use crate::ledger::{Draft, Space};
use crate::model::{
    Act, Action, Change, ErrorCode, FactRecord, Item, Mention, MessageRecord, Number, Origin,
    Policy, Proposal, Result, Voice,
};
use crate::reconcile::{Known, Testimony, Unfolding};
use crate::search::Searchable;
use crate::text::sentences::{PASSAGE, passages, sentences};

/// For so many turns after a fact is stated, its value alone is an echo of it.
const JUST_SAID: usize = 2;

pub(crate) struct Intake<'a> {
    pub readers: Readers<'a>,
    pub writing: Writing<'a>,
    pub commits: &'a Commits<'a>,
}

/// What came of some messages.
#[derive(Default)]
pub(crate) struct Absorbed {
    pub changes: Vec<Change>,
    /// The told sentences that gave no fact.
    pub unread: Vec<String>,
    pub queued: usize,
    /// Only where there is an LLM.
    pub extraction: Option<Extraction>,
}

impl Intake<'_> {
    /// Reads messages now, or gives `None` if they are to be queued.
    pub fn read(
        &self,
        space: &Space,
        messages: &[MessageRecord],
        wait: Option<bool>,
    ) -> Result<Option<Readings>> {
        if wait == Some(false) {
            return Ok(None);
        }
        match self.readers.read(space, messages, self.readers.extractor) {
            Err(error) if error.code == ErrorCode::ProviderFailed => {
                let notice = format!(
                    "The text is kept and searchable, but no facts were drawn yet: {error}. `drain` tries again."
                );
                self.writing.notices.add(notice);
                Ok(None)
            }
            readings => readings.map(Some),
        }
    }

    /// Stores consecutive messages with their facts or, with no readings, in the queue. Each comes with its place
    /// among the messages that were read.
    pub fn absorb(
        &self,
        draft: &mut Draft,
        policy: &Policy,
        mut messages: Vec<(usize, Item<MessageRecord>)>,
        readings: Option<&Readings>,
    ) -> Result<Absorbed> {
        let mut absorbed = Absorbed::default();
        match readings {
            Some(readings) => {
                let turns = messages
                    .iter_mut()
                    .map(|(n, message)| (message, &readings.each[*n]));
                FactsWriter::within(self.writing, draft, policy, |writer| {
                    absorb_all(writer, turns, &mut absorbed)
                })?;
                absorbed.extraction = self.readers.llm.map(|_| readings.extraction.clone());
            }
            None => {
                absorbed.queued = messages.len();
                messages
                    .iter_mut()
                    .for_each(|(_, message)| index_whole(message));
            }
        }
        for (_, mut message) in messages {
            if message.version == 0 || message.voice() == Voice::Told {
                message.vectors = self.writing.embeddings.of(&message.record.passages())?;
            }
            draft.put(message)?;
        }
        Ok(absorbed)
    }
}

/// Makes all of a message's text searchable.
pub(crate) fn index_whole(message: &mut MessageRecord) {
    message.passages = passages(&message.text(), PASSAGE);
}

fn absorb_all<'m>(
    writer: &mut FactsWriter,
    turns: impl Iterator<Item = (&'m mut Item<MessageRecord>, &'m Understood)>,
    absorbed: &mut Absorbed,
) -> Result<()> {
    let stated = |message: &MessageRecord| {
        message
            .mentions
            .iter()
            .filter(|m| m.stated)
            .map(|m| m.fact)
            .collect::<Vec<_>>()
    };
    let mut recent = HashMap::<Option<String>, Vec<Vec<Number>>>::new();
    for (message, understood) in turns {
        if !recent.contains_key(&message.session) {
            let earlier = before(writer.draft.space, message, JUST_SAID as u64)?;
            recent.insert(
                message.session.clone(),
                earlier.iter().rev().map(stated).collect(),
            );
        }
        let said = recent.entry(message.session.clone()).or_default();
        let just_said = said[said.len().saturating_sub(JUST_SAID)..].concat();
        absorb_one(writer, message, understood, &just_said, absorbed)?;
        said.push(stated(message));
    }
    Ok(())
}

/// Reconciles a message's claims, and finishes its job. `just_said` are the facts of the turns before it.
fn absorb_one(
    writer: &mut FactsWriter,
    message: &mut Item<MessageRecord>,
    understood: &Understood,
    just_said: &[Number],
    absorbed: &mut Absorbed,
) -> Result<()> {
    let (base, text) = (provenance(message, understood), message.text());
    let (mut gave_facts, mut planned) = (Vec::new(), Vec::new());
    for reading in &understood.readings {
        let sentence = text.get(reading.sentence.clone()).unwrap_or_default();
        let base = Testimony {
            sentence: Some(sentence.into()),
            ..base.clone()
        };
        for (change, past) in reconcile_sentence(writer, &base, reading)? {
            let sentence = || reading.sentence.clone();
            message.mentions.push(Mention {
                fact: change.fact.id.number,
                sentence: sentence(),
                stated: true,
                past,
            });
            gave_facts.extend((!change.fact.value.is_null()).then(sentence));
            planned.extend((change.action == Action::Scheduled).then(sentence));
            absorbed.changes.push(change);
        }
    }
    let ranges = sentences(&text).into_iter().map(|sentence| sentence.range);
    let unread: Vec<Range<usize>> = ranges.filter(|range| !gave_facts.contains(range)).collect();
    message
        .mentions
        .extend(echoes(writer, &text, &unread, just_said)?);
    if message.voice() == Voice::Told {
        absorbed
            .unread
            .extend(unread.iter().map(|range| text[range.clone()].to_owned()));
        // A scheduled fact is not recalled until its date, so its sentence is.
        message.passages = [planned, unread].concat();
        message.passages.sort_by_key(|sentence| sentence.start);
        message.passages.dedup();
    }
    Ok(())
}

/// Takes a message's job, and gives what all of its claims have in common.
fn provenance(message: &mut Item<MessageRecord>, understood: &Understood) -> Testimony {
    let job = message.job.take().unwrap_or_default();
    (message.reader, message.frame) = (Some(understood.reader), understood.frame);
    message.by_agent = job.origin == Origin::Agent;
    Testimony {
        at: message.at,
        overheard: message.voice() == Voice::Overheard,
        undated: job.undated,
        speaker: job.subject.or(message.field("name").map(Into::into)),
        project: message.project.clone(),
        cardinality: job.cardinality,
        origin: job.origin,
        actor: message.actor.clone(),
        proposes: job.proposes,
        labels: job.labels,
        source: Some(message.number),
        reader: message.reader,
        batch: message.batch.clone(),
        ..Testimony::default()
    }
}

/// The changes that one sentence makes, each with whether the sentence says that its fact is over.
fn reconcile_sentence(
    writer: &mut FactsWriter,
    base: &Testimony,
    reading: &Reading,
) -> Result<Vec<(Change, bool)>> {
    let (mut unfolding, mut changes) = (Unfolding::new(base, &reading.claims), Vec::new());
    for claim in unfolding.claims(writer as &dyn Known)? {
        let testimony = Testimony {
            claim,
            ..base.clone()
        };
        if let Some(target) = unfolding.place(writer, writer.policy, &testimony)? {
            let change = writer.state(&testimony, &target)?;
            let past = testimony.claim.act == Act::Past
                || testimony.claim.act.removes()
                || change.action == Action::Retracted;
            unfolding.note(target, &change);
            changes.push((change, past));
        }
    }
    if reading.shifts
        && let Some(fact) = unfolding.missed_change(writer)?
    {
        let fill = |flag: &mut FactRecord| {
            (flag.source, flag.reader) = (base.source, base.reader);
            (flag.origin, flag.actor) = (base.origin, base.actor.clone());
        };
        changes.push((writer.propose(&fact, Proposal::Retract, fill)?, true));
    }
    Ok(changes)
}
