//! What do some messages say?
//!
//! This is the slow half of a write, so it runs on a snapshot before the space is locked. Each turn is read with what
//! the turn before it asked, and within any frame that an earlier one set up. The LLM, if there is one, reads all the
//! turns that are left to it in one call.

use std::collections::HashMap;
use std::ops::Range;

use jiff::tz::TimeZone;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sessions::before;
use crate::engine::{Extractor, Tallies};
use crate::extract::llm::{self, Background};
use crate::extract::{Reading, Turn, reader};
use crate::ledger::Space;
use crate::model::{
    Claim, Fact, Frame, MessageRecord, Notices, Number, Reader, Result, Wish, as_text,
};
use crate::providers::{Llm, MiniLm};
use crate::text::sentences::sentences;
use crate::text::wording::closing_question;

/// How many earlier turns, and how many current facts, the LLM is shown.
const RECENT_TURNS: usize = 4;
const NEAREST_FACTS: usize = 12;

/// Gives so many of a space's current facts, the nearest to a text first.
type Nearest<'a> = dyn Fn(&Space, &str, usize) -> Result<Vec<Fact>> + 'a;

/// What can read a text.
pub(crate) struct Readers<'a> {
    pub minilm: &'a MiniLm,
    pub llm: Option<&'a dyn Llm>,
    pub extractor: Extractor,
    pub nearest: Box<Nearest<'a>>,
    /// For a user who has set none.
    pub zone: &'a TimeZone,
    pub notices: &'a Notices,
    pub tallies: &'a Tallies,
}

/// How a write's text was read.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Extraction {
    /// Texts that the built-in reader read alone.
    pub local: usize,
    /// Texts that went to the LLM, and the calls that took.
    pub llm: usize,
    /// How many calls those took.
    pub llm_calls: usize,
}

/// What messages' sentences claim, in step with the messages.
#[derive(Default)]
pub(crate) struct Readings {
    pub each: Vec<Understood>,
    pub extraction: Extraction,
}

/// What was made of one message.
#[derive(Clone)]
pub(crate) struct Understood {
    pub readings: Vec<Reading>,
    pub reader: Reader,
    /// The frame that holds after it.
    pub frame: Option<Frame>,
    pub wish: Option<Wish>,
    /// It makes a wish, or it answers a turn that did.
    pub is_off_record: bool,
}

impl Understood {
    pub const UNREAD: Self = Self {
        readings: Vec::new(),
        reader: Reader::Nobody,
        frame: None,
        wish: None,
        is_off_record: false,
    };
}

impl Readers<'_> {
    /// Reads the messages that have a job. `extractor` stands in for the engine's own.
    pub(super) fn read(
        &self,
        space: &Space,
        messages: &[MessageRecord],
        extractor: Extractor,
    ) -> Result<Readings> {
        let zone = space.zone(self.zone)?;
        let texts: Vec<_> = messages.iter().map(MessageRecord::speech).collect();
        let (mut readings, mut hard) = (Readings::default(), Vec::new());
        let previous = previous(space, messages)?;
        let turn_before = |n: usize| {
            previous[n]
                .as_ref()
                .map(|previous| previous.record(messages))
        };
        let questions: Vec<_> = (0..messages.len())
            .map(|n| question(turn_before(n), &messages[n]))
            .collect();
        let minilm = self.minilm;
        let read = |(n, message): (usize, &MessageRecord)| {
            let job = message.job.as_ref().filter(|job| !job.echoes_only);
            job.map(|_| {
                reader::read(
                    minilm,
                    &Turn::of(message, &texts[n], &questions[n]),
                    message.voice(),
                    &zone,
                )
            })
            .transpose()
        };
        let reads: Vec<_> = match messages {
            [only] => vec![read((0, only))?],
            _ => crate::providers::cores().run(|| {
                messages
                    .par_iter()
                    .enumerate()
                    .map(read)
                    .collect::<Result<_>>()
            })?,
        };
        for (n, ((message, read), question)) in
            messages.iter().zip(reads).zip(questions).enumerate()
        {
            let (frame, was_off_record) = match &previous[n] {
                Some(Previous::Given(at)) => {
                    (readings.each[*at].frame, readings.each[*at].is_off_record)
                }
                Some(Previous::Stored(stored)) => (stored.frame, stored.off_record),
                None => (None, false),
            };
            let frame = frame.filter(|_| {
                turn_before(n).is_some_and(|it| message.at.seconds_since(it.at) < Frame::SILENCE)
            });
            let understood = match read {
                Some(read) => within(frame, read, extractor),
                None => Understood {
                    frame,
                    is_off_record: was_off_record && message.role() != "user",
                    ..Understood::UNREAD
                },
            };
            match (understood.reader, extractor) {
                (Reader::Nobody, _) => {}
                _ if understood.is_off_record => readings.extraction.local += 1,
                (_, Extractor::Auto)
                    if understood.readings.iter().any(|reading| reading.unsure) =>
                {
                    hard.push((n, question))
                }
                (_, Extractor::Llm)
                    if sentences(&texts[n]).iter().any(|sentence| sentence.spoken) =>
                {
                    hard.push((n, question))
                }
                _ => readings.extraction.local += 1,
            }
            readings.each.push(understood);
        }
        let (Some(model), Some(&(first, _))) = (self.llm, hard.first()) else {
            return Ok(readings);
        };
        let turns: Vec<_> = hard
            .iter()
            .map(|(n, question)| Turn::of(&messages[*n], &texts[*n], question))
            .collect();
        let background = Background {
            recent: recent(space, &messages[..=first], &readings.each)?,
            slots: self.slots_near(space, &turns)?,
            zone,
        };
        let extracted = llm::extract(model, &turns, &background)
            .inspect_err(|_| self.tallies.count_a_failed_extraction())?;
        extracted
            .notices
            .into_iter()
            .for_each(|notice| self.notices.add(notice));
        (readings.extraction.llm, readings.extraction.llm_calls) = (hard.len(), extracted.calls);
        for (&(n, _), claims) in hard.iter().zip(extracted.claims) {
            (readings.each[n].readings, readings.each[n].reader) =
                (by_sentence(&texts[n], claims), Reader::Llm);
        }
        Ok(readings)
    }

    fn slots_near(&self, space: &Space, turns: &[Turn]) -> Result<Vec<(Number, String)>> {
        let text = turns
            .iter()
            .map(|turn| turn.text)
            .collect::<Vec<_>>()
            .join(" ");
        let line = |fact: Fact| {
            let words = format!(
                "{} | {} | {} | {}",
                fact.subject,
                fact.attribute,
                fact.scope.unwrap_or_default(),
                as_text(&fact.value)
            );
            (fact.id.number, words)
        };
        Ok((self.nearest)(space, &text, NEAREST_FACTS)?
            .into_iter()
            .map(line)
            .collect())
    }
}

/// A turn that falls within an earlier turn's frame states nothing, unless it ends that frame. An LLM that reads
/// everything knows of frames itself, but is not sent what is off the record.
fn within(frame: Option<Frame>, read: reader::Read, extractor: Extractor) -> Understood {
    let frame = frame.filter(|_| !read.closes);
    let wish = read.wish.filter(|_| frame.is_none());
    if extractor == Extractor::Llm && wish.is_none() {
        return Understood {
            reader: Reader::Llm,
            ..Understood::UNREAD
        };
    }
    let states = frame.is_none() && wish.is_none();
    Understood {
        readings: if states { read.readings } else { Vec::new() },
        reader: Reader::BuiltIn,
        frame: read.opens.or(frame.and_then(Frame::after_a_turn)),
        is_off_record: wish.is_some(),
        wish,
    }
}

/// The turn before a message in its session.
enum Previous {
    /// It is at this place among the same messages.
    Given(usize),
    Stored(Box<MessageRecord>),
}

impl Previous {
    fn record<'a>(&'a self, messages: &'a [MessageRecord]) -> &'a MessageRecord {
        match self {
            Self::Given(at) => &messages[*at],
            Self::Stored(stored) => stored,
        }
    }
}

fn previous(space: &Space, messages: &[MessageRecord]) -> Result<Vec<Option<Previous>>> {
    let mut latest = HashMap::new();
    let one = |(n, message): (usize, &MessageRecord)| {
        Ok(
            match message
                .session
                .clone()
                .map(|session| latest.insert(session, n))
            {
                None => None,
                Some(Some(at)) => Some(Previous::Given(at)),
                Some(None) => before(space, message, 1)?
                    .pop()
                    .map(|it| Previous::Stored(it.record.into())),
            },
        )
    };
    messages.iter().enumerate().map(one).collect()
}

/// What the other party asked in the turn before, or nothing.
pub(super) fn question(previous: Option<&MessageRecord>, message: &MessageRecord) -> String {
    let is_theirs = |previous: &&MessageRecord| match previous.role() {
        "user" => previous.field("name") != message.field("name"),
        role => role == "assistant",
    };
    previous
        .filter(is_theirs)
        .map(|previous| closing_question(&previous.speech()).to_owned())
        .unwrap_or_default()
}

/// Files each claim under the sentence that its quote starts in. One that quotes pasted text is dropped.
fn by_sentence(text: &str, claims: Vec<Claim>) -> Vec<Reading> {
    let reading = |sentence: Range<usize>| {
        let claims = claims
            .iter()
            .filter(|claim| sentence.contains(&claim.quote.start))
            .cloned()
            .collect();
        Reading {
            sentence,
            is_earnest: true,
            claims,
            ..Reading::default()
        }
    };
    sentences(text)
        .into_iter()
        .filter(|sentence| sentence.spoken)
        .map(|sentence| reading(sentence.range))
        .collect()
}

/// The turns before the last of `messages`.
fn recent(
    space: &Space,
    messages: &[MessageRecord],
    understood: &[Understood],
) -> Result<Vec<String>> {
    let Some((last, given)) = messages.split_last() else {
        return Ok(Vec::new());
    };
    let stored = before(space, &messages[0], RECENT_TURNS as u64)?;
    let turns = stored
        .iter()
        .rev()
        .map(|turn| &turn.record)
        .chain(
            given
                .iter()
                .zip(understood)
                .filter(|(_, it)| !it.is_off_record)
                .map(|(turn, _)| turn),
        )
        .filter(|turn| turn.session == last.session && turn.role() != "tool" && !turn.off_record);
    let lines: Vec<_> = turns
        .map(|turn| format!("{}: {}", turn.role(), turn.speech()))
        .collect();
    Ok(lines[lines.len().saturating_sub(RECENT_TURNS)..].into())
}
