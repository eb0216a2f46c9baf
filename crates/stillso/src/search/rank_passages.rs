//! Which passages answer a question?
//!
//! A turn is judged with its neighbours, its session, its speaker and its date, because the answer is
//! often the reply to a turn that holds the question's words. If no passage is relevant on its own, none
//! is given.
//!
//! ```text
//! "Where did Ana go on holiday?"
//!     Ben: Where did you go on holiday?     holds the words, and asks
//!     Ana: Madeira, with my sister.         holds none, but follows it, and is Ana's
//! ```
//!
//! Measures with unlike scales (cosine, BM25, length) are first made standard scores, so each weight
//! below is in standard deviations. A passage's fused score is the sum of its parts. The weights were
//! tuned while measuring on the first five conversations of LoCoMo.

use jiff::tz::TimeZone;

use super::corpus::{Scores, best_first, bm25_weight, idf};
use super::facts::Sight;
use super::passages::{Passage, PassageIndex};
use super::talk::{Talk, talk_wanted};
use super::{Query, Why};
use crate::model::{Access, DAY, Number, Result, Time, Vector};
use crate::text::dates::{Lean, periods};
use crate::text::terms::{Term, occurrences, term_set};

/// The gate for a single passage.
const LOWEST_GATE: f32 = 0.29;
/// How far it rises, with the logarithm of their count, until there are [`MANY_PASSAGES`].
const GATE_RISE: f32 = 0.11;
const MANY_PASSAGES: f32 = 300.0;
/// A question that names a speaker is about this conversation, and meets this share of the gate.
const GATE_WITH_SPEAKER: f32 = 0.5;
/// Once the best passage has passed, the others need this share of the gate.
const GATE_FOR_THE_REST: f32 = 0.85;
/// A passage with no useful cosine has this share of its coverage as its relevance.
const WORDS_ALONE: f32 = 0.7;

/// The relevance of each turn of a conversation that is asked for whole.
const OF_WANTED_TALK: f32 = 1.0;
/// A session with a turn in the last so many seconds is the present one, and not "last time".
const GOING_ON: i64 = 600;

/// A passage's own score: its cosine, and its BM25.
const MEANING_WEIGHT: f32 = 0.7;
const WORDS_WEIGHT: f32 = 0.3;
/// The BM25 of its whole session.
const SESSION_WEIGHT: f32 = 0.6;
/// The logarithm of its length: a longer turn has more room for an answer.
const LENGTH_WEIGHT: f32 = 0.4;
/// It was said by the one speaker whom the question names.
const SPEAKER_BONUS: f32 = 2.5;
/// It was said in a period that the question names.
const PERIOD_BONUS: f32 = 3.9;
/// What happened in a period may be told so many seconds after its end.
const TOLD_WITHIN: i64 = 7 * DAY;
/// The question asks when, and the turn tells a time.
const TIME_WORD_BONUS: f32 = 2.1;

/// How many turns on each side are a turn's neighbours.
const REACH: usize = 2;
/// Scales the own score that a turn lends to others.
const LENT_WEIGHT: f32 = 1.6;
/// The share of that which each neighbour gets.
const NEIGHBOUR_SHARE: f32 = 0.1;
/// The further share for the turn after a question, which is likely its answer.
const REPLY_SHARE: f32 = 0.2;
/// Among fewer turns, each is near most others and the statistics say little, so they count in part.
const LONG_CONVERSATION: usize = 100;

/// How fast a result's score falls for each unit that its fused score is behind the best.
const FALL: f32 = 0.15;
/// How many speakers' names are looked for. Each costs a pass over the question.
const SPEAKERS: usize = 256;
/// Values that spread no more than this count as equal, or rounding would be scaled up into a ranking.
const LEAST_SPREAD: f32 = 1e-4;

/// The least cosine plus half the coverage that the best passage must have. Among few passages a chance
/// match is rarer, so the gate is lower.
fn gate(passages: usize) -> f32 {
    LOWEST_GATE + GATE_RISE * ((passages.max(1) as f32).ln() / MANY_PASSAGES.ln()).min(1.0)
}

/// The question with "they" for each speaker's name, and the speakers that it named. A name is in
/// every one of that speaker's turns, so it would drown the rest of the question.
fn without_speakers(question: &str, speakers: &[String]) -> (String, Vec<u32>) {
    let mut text = question.to_owned();
    let mut named = Vec::new();
    for (speaker, name) in speakers.iter().enumerate().take(SPEAKERS) {
        let found = occurrences(&text, name);
        if !found.is_empty() {
            named.push(speaker as u32);
        }
        for name in found.into_iter().rev() {
            text.replace_range(name, "they");
        }
    }
    (text, named)
}

/// Hides the turns outside the talk that is wanted.
fn keep_to<R>(talk: &Talk, index: &PassageIndex<R>, now: Time, visible: &mut [bool]) {
    let seen = index
        .passages
        .iter()
        .zip(&*visible)
        .filter(|(it, seen)| **seen && it.thread.is_some());
    let turns: Vec<_> = seen.map(|(turn, _)| turn).collect();
    let latest = |but: Option<u32>| {
        turns
            .iter()
            .filter(|it| it.thread != but)
            .max_by_key(|it| it.at)
    };
    let present = latest(None).filter(|it| now.seconds_since(it.at) < GOING_ON);
    let last = latest(present.and_then(|it| it.thread))
        .or(present)
        .and_then(|it| it.thread);
    for (passage, seen) in index.passages.iter().zip(visible) {
        *seen &= match talk {
            Talk::During(period) => period.contains(&passage.at),
            Talk::Last => passage.thread == last,
        };
    }
}

pub(crate) struct Surroundings<'a> {
    pub sight: Sight<'a>,
    pub now: Time,
    pub zone: &'a TimeZone,
    pub admits: &'a dyn Fn(&Access) -> bool,
    pub embed: &'a dyn Fn(&str) -> Result<Vec<f32>>,
}

pub(crate) struct RankedPassages<'a, R> {
    index: &'a PassageIndex<R>,
    visible: Vec<bool>,
    scores: Scores,
    /// The parts of every row's fused score.
    parts: Vec<(&'static str, Vec<f32>)>,
    gate: f32,
    /// The question asks for the talk of some time, and no other turn is visible.
    is_all_wanted: bool,
}

/// A passage that was found: its item, which of the item's passages it is, and how well it did.
pub(crate) struct Found {
    pub number: Number,
    pub part: usize,
    pub score: f32,
    pub relevance: f32,
    row: usize,
}

impl<'a, R> RankedPassages<'a, R> {
    pub fn new(index: &'a PassageIndex<R>, query: &Query, around: &Surroundings) -> Result<Self> {
        let mut visible = index.visible(around.sight, around.admits);
        let talk =
            talk_wanted(query, around.now, around.zone).filter(|_| !index.threads.is_empty());
        if let Some(talk) = &talk {
            keep_to(talk, index, around.now, &mut visible);
        }
        let (text, named) = without_speakers(&query.text, &index.speakers);
        let plain = !named.is_empty() && !term_set(&text).is_empty();
        let terms = if plain {
            term_set(&text)
        } else {
            query.terms.clone()
        };
        let vector = if plain {
            Vector::quantize(&(around.embed)(&text)?)
        } else {
            query.vector.clone()
        };
        let corpus = &index.corpus;
        let scores = Scores {
            cosine: corpus.cosines(&vector, &visible),
            coverage: corpus.coverage(&terms, &visible),
        };
        let meaning = standard(&scores.cosine, &visible, MEANING_WEIGHT);
        let words = standard(&corpus.bm25(&terms, &visible), &visible, WORDS_WEIGHT);
        let parts = vec![("meaning", meaning), ("words", words)];
        let in_sight = visible.iter().filter(|seen| **seen).count();
        let gate = gate(in_sight)
            * if named.is_empty() {
                1.0
            } else {
                GATE_WITH_SPEAKER
            };
        let mut ranked = Self {
            index,
            visible,
            scores,
            parts,
            gate,
            is_all_wanted: talk.is_some(),
        };
        if !index.threads.is_empty() {
            ranked.add_conversation(query, &terms, &named, around);
        }
        Ok(ranked)
    }

    fn add_conversation(
        &mut self,
        query: &Query,
        terms: &[Term],
        speakers: &[u32],
        around: &Surroundings,
    ) {
        let (index, visible) = (self.index, &self.visible);
        let each =
            |score: &dyn Fn(&Passage) -> f32| index.passages.iter().map(score).collect::<Vec<_>>();
        let turns = visible.iter().filter(|seen| **seen).count();
        let trust = (turns as f32 / LONG_CONVERSATION as f32).min(1.0);
        let lengths: Vec<_> = (0..visible.len())
            .map(|row| (index.corpus.length(row) + 1.0).ln())
            .collect();
        let sessions = standard(&self.session_scores(terms), visible, SESSION_WEIGHT * trust);
        let mut parts = vec![
            ("neighbours", self.neighbours(trust)),
            ("session", sessions),
            ("length", standard(&lengths, visible, LENGTH_WEIGHT * trust)),
        ];
        if let [only] = speakers {
            let bonus = each(&|passage| SPEAKER_BONUS * f32::from(passage.speaker == Some(*only)));
            parts.push(("speaker", bonus));
        }
        let named = periods(&query.text, around.now, around.zone, Lean::Past);
        if !named.is_empty() {
            let within = |at: Time| {
                named
                    .iter()
                    .any(|period| period.start <= at && at < period.end.plus_seconds(TOLD_WITHIN))
            };
            let bonus = each(&|passage| PERIOD_BONUS * f32::from(within(passage.at)));
            parts.push(("period", bonus));
        }
        if query.words.first().is_some_and(|word| word.plain == "when") {
            let bonus = each(&|passage| TIME_WORD_BONUS * f32::from(passage.tells_time));
            parts.push(("time word", bonus));
        }
        self.parts.extend(parts);
    }

    /// For each row, what the turns around it lend it of their meaning and words.
    fn neighbours(&self, trust: f32) -> Vec<f32> {
        let own = |row: usize| LENT_WEIGHT * trust * (self.parts[0].1[row] + self.parts[1].1[row]);
        let mut scores = vec![0.0; self.visible.len()];
        for thread in &self.index.threads {
            let rows: Vec<_> = thread
                .iter()
                .map(|&(_, row)| row as usize)
                .filter(|&row| self.visible[row])
                .collect();
            for (at, &row) in rows.iter().enumerate() {
                let near = &rows[at.saturating_sub(REACH)..rows.len().min(at + REACH + 1)];
                let asked = at
                    .checked_sub(1)
                    .map(|before| rows[before])
                    .filter(|&before| self.index.passages[before].asks);
                let around = near.iter().map(|&other| own(other)).sum::<f32>() - own(row);
                scores[row] = NEIGHBOUR_SHARE * around + REPLY_SHARE * asked.map_or(0.0, own);
            }
        }
        scores
    }

    /// For each row, the BM25 of its whole session.
    fn session_scores(&self, terms: &[Term]) -> Vec<f32> {
        let (index, count) = (self.index, self.index.threads.len());
        let thread = |row: usize| {
            index.passages[row]
                .thread
                .filter(|_| self.visible[row])
                .map(|thread| thread as usize)
        };
        let (mut lengths, mut scores) = (vec![0.0; count], vec![0.0; count]);
        for row in 0..self.visible.len() {
            thread(row)
                .into_iter()
                .for_each(|thread| lengths[thread] += index.corpus.length(row));
        }
        let sessions = lengths.iter().filter(|length| **length > 0.0).count();
        let mean = (lengths.iter().sum::<f32>() / sessions.max(1) as f32).max(1.0);
        for &term in terms {
            let mut times = vec![0.0; count];
            for &(row, more) in index.corpus.postings(term) {
                thread(row as usize)
                    .into_iter()
                    .for_each(|thread| times[thread] += f32::from(more));
            }
            let weight = idf(times.iter().filter(|times| **times > 0.0).count(), sessions);
            (0..count).for_each(|thread| {
                scores[thread] += weight * bm25_weight(times[thread], lengths[thread] / mean)
            });
        }
        // A text with no session is as good as an average one.
        let average = scores.iter().sum::<f32>() / sessions.max(1) as f32;
        (0..self.visible.len())
            .map(|row| thread(row).map_or(average, |thread| scores[thread]))
            .collect()
    }

    fn relevance(&self, row: usize) -> f32 {
        if self.is_all_wanted {
            return OF_WANTED_TALK;
        }
        // A passage that awaits a new vector, or whose script the model cannot read, is found by its words.
        self.scores
            .relevance(row)
            .max(WORDS_ALONE * self.scores.coverage[row])
    }

    /// The passages worth giving, best first. Scores fall from the best relevance, so that kinds can be merged.
    pub fn best(&self) -> impl Iterator<Item = Found> {
        let rows = || (0..self.visible.len()).filter(|&row| self.visible[row]);
        let top = rows().map(|row| self.relevance(row)).fold(0.0, f32::max);
        // In a long conversation a turn may be found by its neighbours alone. Elsewhere it stands on its own.
        let conversation =
            !self.index.threads.is_empty() && rows().nth(LONG_CONVERSATION).is_some();
        let floor = if top < self.gate {
            f32::MAX
        } else if conversation {
            f32::MIN
        } else {
            GATE_FOR_THE_REST * self.gate
        };
        let fused = |row: usize| {
            (
                self.parts.iter().map(|(_, part)| part[row]).sum::<f32>(),
                row as u32,
            )
        };
        let scored: Vec<_> = rows()
            .filter(|&row| self.relevance(row) >= floor)
            .map(fused)
            .collect();
        let highest = scored
            .iter()
            .map(|(score, _)| *score)
            .fold(f32::MIN, f32::max);
        best_first(scored, |row| self.index.passages[row as usize].number).map(
            move |(fused, row)| {
                let passage = &self.index.passages[row];
                Found {
                    number: passage.number,
                    part: passage.part as usize,
                    score: top / (1.0 + FALL * (highest - fused)),
                    relevance: self.relevance(row),
                    row,
                }
            },
        )
    }

    pub fn why(&self, found: &Found) -> Why {
        let parts = self
            .parts
            .iter()
            .map(|(name, part)| (*name, part[found.row]));
        parts
            .chain([("relevance", self.relevance(found.row))])
            .collect()
    }

    pub fn unembedded(&self) -> usize {
        self.index.corpus.unembedded(&self.visible)
    }
}

/// Standard scores over the rows in sight, times `weight`.
pub(crate) fn standard(values: &[f32], visible: &[bool], weight: f32) -> Vec<f32> {
    let (mut count, mut sum, mut squares) = (0.0_f64, 0.0_f64, 0.0_f64);
    for (&value, _) in values.iter().zip(visible).filter(|(_, seen)| **seen) {
        count += 1.0;
        sum += f64::from(value);
        squares += f64::from(value).powi(2);
    }
    let mean = sum / f64::max(count, 1.0);
    let spread = (squares / f64::max(count, 1.0) - mean * mean)
        .max(0.0)
        .sqrt() as f32;
    let mean = mean as f32;
    let scale = if spread > LEAST_SPREAD {
        weight / spread
    } else {
        0.0
    };
    values.iter().map(|value| (value - mean) * scale).collect()
}
