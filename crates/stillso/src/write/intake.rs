//! How does a text go in?
//!
//! One way, whether it was told to `remember`, overheard by `append`, or taken from the queue. [`Intake::read`] comes
//! first, as it may be slow. [`Intake::absorb`] then reconciles each claim within the write, and records in each
//! message which sentences stated or echoed which facts.

use std::collections::HashMap;
use std::ops::Range;

use super::echoes::echoes;
use super::judging;
use super::rewinding::take_back;
use super::sessions::before;
use super::understand::{Extraction, Readers, Readings, Understood};
use super::wishes::{grant, keep_out};
use super::{FactsWriter, Refusal, Writing};
use crate::engine::Commits;
use crate::extract::Reading;
use crate::ledger::{Draft, Space};
use crate::model::{
    Act, Action, Change, Error, ErrorCode, Item, Kind, Mention, MessageRecord, Number, Origin,
    Policy, REDACTED, Result, Voice,
};
use crate::providers::MiniLm;
use crate::reconcile::{Bearings, Known, Passage, Target, Testimony, Unfolding};
use crate::search::Searchable;
use crate::text::sentences::{PASSAGE, passages, sentences};
use crate::text::terms::{Term, term_set};
use crate::text::vocabulary::{is_listed, words_of};
use crate::text::wording::speaks_of_every_project;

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
    /// among the messages that were read. They take the place of the turns `replaced`, which are the newest first.
    pub fn absorb(
        &self,
        draft: &mut Draft,
        policy: &Policy,
        mut messages: Vec<(usize, Item<MessageRecord>)>,
        readings: Option<&Readings>,
        replaced: &[Item<MessageRecord>],
    ) -> Result<Absorbed> {
        let mut absorbed = Absorbed::default();
        if readings.is_some() || !replaced.is_empty() {
            FactsWriter::within(self.writing, draft, policy, |writer| {
                absorbed.changes = take_back(writer, replaced)?;
                let Some(readings) = readings else {
                    return Ok(());
                };
                let turns = messages
                    .iter_mut()
                    .map(|(n, message)| (message, &readings.each[*n]));
                Absorbing {
                    minilm: self.readers.minilm,
                    writer,
                    absorbed: &mut absorbed,
                    unkept: Vec::new(),
                }
                .all(turns)
            })?;
        }
        match readings {
            Some(readings) => {
                absorbed.extraction = self.readers.llm.map(|_| readings.extraction.clone())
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
                message.vectors = self
                    .writing
                    .embeddings
                    .of(Kind::Message, &message.record.passages())?;
            }
            draft.put(message)?;
        }
        Ok(absorbed)
    }
}

/// Makes all of a message's text searchable.
pub(crate) fn index_whole(message: &mut MessageRecord) {
    if !message.off_record {
        // No passage is partly the speaker's and partly a tool's.
        let (text, spoken) = (message.text(), message.speech().len());
        let results = passages(&text[spoken..], PASSAGE)
            .into_iter()
            .map(|it| it.start + spoken..it.end + spoken);
        message.passages = passages(&text[..spoken], PASSAGE)
            .into_iter()
            .chain(results)
            .collect();
    }
}

/// Messages that have been read, on their way into one write.
struct Absorbing<'r, 'w, 'a> {
    minilm: &'r MiniLm,
    writer: &'r mut FactsWriter<'w, 'a>,
    absorbed: &'r mut Absorbed,
    /// The sentences of the message at hand that state what the policy never keeps.
    unkept: Vec<Range<usize>>,
}

/// A change that a sentence made, and whether the sentence says that its fact is over.
struct Made {
    change: Change,
    sentence: Range<usize>,
    past: bool,
}

impl Absorbing<'_, '_, '_> {
    fn all<'m>(
        &mut self,
        turns: impl Iterator<Item = (&'m mut Item<MessageRecord>, &'m Understood)>,
    ) -> Result<()> {
        let stated = |message: &Item<MessageRecord>| {
            let mentions = message.mentions.iter().filter(|it| it.stated);
            mentions.map(|it| it.fact).collect::<Vec<_>>()
        };
        let (mut recent, mut earlier) = (
            HashMap::<Option<String>, Vec<Vec<Number>>>::new(),
            Vec::new(),
        );
        for (message, understood) in turns {
            if !recent.contains_key(&message.session) {
                let stored = before(self.writer.draft.space, message, JUST_SAID as u64)?;
                recent.insert(
                    message.session.clone(),
                    stored.iter().rev().map(stated).collect(),
                );
            }
            let said = recent.entry(message.session.clone()).or_default();
            let just_said = said[said.len().saturating_sub(JUST_SAID)..].concat();
            let base = provenance(message, understood);
            self.one(message, &base, &understood.readings, &just_said)?;
            let before = earlier
                .iter()
                .rfind(|turn: &&&mut Item<MessageRecord>| turn.session == message.session);
            if understood.is_off_record
                || message.role() != "user" && before.is_some_and(|turn| turn.off_record)
            {
                keep_out(message);
            }
            leave_out(message, &std::mem::take(&mut self.unkept));
            if let Some(wish) = understood.wish {
                let changes = grant(
                    self.minilm,
                    self.writer,
                    wish,
                    (message, &base),
                    &mut earlier,
                )?;
                self.absorbed.changes.extend(changes);
            }
            said.push(stated(message));
            earlier.push(message);
        }
        Ok(())
    }

    /// Reconciles a message's claims, and records its mentions. `just_said` are the facts of the turns before it.
    fn one(
        &mut self,
        message: &mut MessageRecord,
        base: &Testimony,
        readings: &[Reading],
        just_said: &[Number],
    ) -> Result<()> {
        let (text, mut gave_facts) = (message.text(), Vec::new());
        // The words by which each sentence's facts are found.
        let mut given = HashMap::<usize, Vec<Term>>::new();
        for (bytes, readings) in judging::passages(readings) {
            for Made {
                change,
                sentence,
                past,
            } in self.passage(base, (&text, bytes), readings)?
            {
                gave_facts.extend((!change.fact.value.is_null()).then(|| sentence.clone()));
                // A scheduled fact is not recalled until its date, so its sentence is.
                if change.action != Action::Scheduled {
                    let facts = [&change.fact].into_iter().chain(&change.previous);
                    given
                        .entry(sentence.start)
                        .or_default()
                        .extend(facts.flat_map(words_of));
                }
                message.mentions.push(Mention {
                    fact: change.fact.id.number,
                    sentence,
                    stated: true,
                    past,
                });
                self.absorbed
                    .changes
                    .extend(self.writer.with_what_it_displaced(change)?);
            }
        }
        let ranges = sentences(&text).into_iter().map(|sentence| sentence.range);
        let unread: Vec<Range<usize>> = ranges
            .filter(|range| !gave_facts.contains(range) && !self.unkept.contains(range))
            .collect();
        message
            .mentions
            .extend(echoes(self.writer, &text, &unread, just_said)?);
        if message.voice() == Voice::Told {
            self.absorbed
                .unread
                .extend(unread.iter().map(|range| text[range.clone()].to_owned()));
            // A sentence that its facts give back whole needs no vector of its own.
            let says_more = |range: &Range<usize>| {
                let given = given.get(&range.start).map_or(&[][..], Vec::as_slice);
                !gave_facts.contains(range)
                    || term_set(&text[range.clone()])
                        .iter()
                        .any(|it| !given.contains(it) && !is_listed(*it))
            };
            let ranges = sentences(&text).into_iter().map(|sentence| sentence.range);
            message.passages = ranges.filter(says_more).collect();
        }
        Ok(())
    }

    /// Judges a few sentences, rules on their claims, and then ends what they end without a claim.
    fn passage(
        &mut self,
        base: &Testimony,
        (text, bytes): (&str, Range<usize>),
        readings: &[Reading],
    ) -> Result<Vec<Made>> {
        let of = |bytes: &Range<usize>| Testimony {
            sentence: Some(text[bytes.clone()].into()),
            ..base.clone()
        };
        let passage = Passage {
            text: &text[bytes.clone()],
            base: &of(&bytes),
            claims: readings.iter().flat_map(|it| &it.claims).collect(),
            shifts: readings.iter().any(|it| it.shifts),
            is_earnest: readings
                .iter()
                .any(|it| it.is_earnest || !it.claims.is_empty()),
        };
        let mut bearings = Bearings::new(
            &passage,
            judging::judged(self.minilm, self.writer, &passage)?,
        );
        let mut made = Vec::new();
        for reading in readings {
            let base = of(&reading.sentence);
            let mut unfolding = Unfolding::new(&base, &reading.claims, &mut bearings);
            for claim in unfolding.claims(self.writer as &dyn Known)? {
                let mut testimony = Testimony {
                    claim,
                    ..base.clone()
                };
                if speaks_of_every_project(&text[reading.sentence.clone()]) {
                    testimony.claim.personal = Some(true);
                }
                if let Some(target) =
                    unfolding.place(self.writer, self.writer.policy, &mut testimony)?
                    && self.takes(&testimony, &target, &reading.sentence)
                {
                    let change = self.writer.state(&testimony, &target)?;
                    let act = testimony.claim.act;
                    let past =
                        act == Act::Past || act.removes() || change.action == Action::Retracted;
                    unfolding.note(target, &change);
                    made.push(Made {
                        change,
                        sentence: reading.sentence.clone(),
                        past,
                    });
                }
            }
        }
        for (claim, target) in bearings.rest(self.writer)? {
            let words = target
                .named
                .as_ref()
                .map(|fact| term_set(&fact.text()))
                .unwrap_or_default();
            let fit = |it: &&Reading| {
                let said = term_set(&text[it.sentence.clone()]);
                (
                    it.shifts,
                    it.is_earnest,
                    words.iter().filter(|word| said.contains(word)).count(),
                )
            };
            let sentence = readings
                .iter()
                .max_by_key(fit)
                .map_or(bytes.clone(), |it| it.sentence.clone());
            let testimony = Testimony {
                claim,
                ..of(&sentence)
            };
            if self.takes(&testimony, &target, &sentence) {
                made.push(Made {
                    change: self.writer.state(&testimony, &target)?,
                    sentence,
                    past: true,
                });
            }
        }
        Ok(made)
    }

    /// Whether the policy takes a claim. If not, the caller is told.
    fn takes(&mut self, testimony: &Testimony, target: &Target, sentence: &Range<usize>) -> bool {
        let Some(refusal) = self.writer.refusal(testimony, target) else {
            return true;
        };
        self.writer.writing.notices.add(format!(
            "A sentence gave no fact: {}.",
            Error::from(refusal)
        ));
        self.unkept
            .extend(matches!(refusal, Refusal::NeverKept(_)).then(|| sentence.clone()));
        false
    }
}

/// Keeps some sentences from ever being recalled. A turn stays in its own session, whose next reply needs it. A told text
/// loses them.
fn leave_out(message: &mut Item<MessageRecord>, sentences: &[Range<usize>]) {
    if sentences.is_empty() {
        return;
    }
    if message.voice() == Voice::Overheard {
        return keep_out(message);
    }
    let mut text = message.text();
    for sentence in sentences {
        // As many bytes as before, so that the other sentences stay where they are.
        text.replace_range(
            sentence.clone(),
            &format!("{REDACTED:size$.size$}", size = sentence.len()),
        );
    }
    message.message.insert("content".into(), text.into());
    message
        .passages
        .retain(|passage| !sentences.contains(passage));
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
