//! Which passages answer a question?
//!
//! A passage's fused score is the sum of its parts: its meaning, its words and, for a turn, what its
//! [conversation](super::conversation) says for it. If no passage is relevant on its own, none is given.

use jiff::tz::TimeZone;

use super::conversation::{Conversation, LONG_CONVERSATION, Part};
use super::corpus::{Scores, best_first, standard};
use super::matches::Fetch;
use super::passages::PassageIndex;
use super::sight::Sight;
use super::speakers::Speakers;
use super::talk::{Talk, talk_wanted};
use super::{Query, Why};
use crate::model::{Access, Number, Result, Time};
use crate::text::terms::term_set;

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
/// Keywords count for nothing if no passage holds more of the question than the first share, and fully from the second.
const WORDED_ALIKE: std::ops::Range<f32> = 0.25..0.75;
/// It holds the numbers and identifiers that the question does. To a vector, one of those is much like another.
const CODE_BONUS: f32 = 3.0;
/// A passage counts as holding this share of the question's words if it has one that the vocabulary lists for what is
/// asked: "updates" for "How do you contact me?"
const LISTED_COVERAGE: f32 = 0.4;

/// How fast a result's score falls for each unit that its fused score is behind the best.
const FALL: f32 = 0.15;

/// The least cosine plus half the coverage that the best passage must have. Among few passages a chance
/// match is rarer, so the gate is lower.
fn gate(passages: usize) -> f32 {
    LOWEST_GATE + GATE_RISE * ((passages.max(1) as f32).ln() / MANY_PASSAGES.ln()).min(1.0)
}

/// How far keywords count, up to 1. A question that is put in other words matches only in its common ones, and a
/// standard score would make much of that.
fn wording_trust(coverage: &[f32], visible: &[bool]) -> f32 {
    let in_sight = coverage.iter().zip(visible).filter(|(_, seen)| **seen);
    let best = in_sight.map(|(share, _)| *share).fold(0.0, f32::max);
    ((best - WORDED_ALIKE.start) / (WORDED_ALIKE.end - WORDED_ALIKE.start)).clamp(0.0, 1.0)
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
    /// Reads another wording of the question.
    pub read: &'a dyn Fn(&str) -> Result<Query>,
    pub fetch: Fetch<'a>,
}

pub(crate) struct RankedPassages<'a, R> {
    index: &'a PassageIndex<R>,
    visible: Vec<bool>,
    scores: Scores,
    /// The parts of every row's fused score.
    parts: Vec<Part>,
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
    /// How far its fused score is behind the best.
    pub behind: f32,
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
        let named = Speakers::of(&query.text, &index.speakers);
        let is_reworded = !named.subjects.is_empty() && !term_set(&named.question).is_empty();
        let reworded = is_reworded
            .then(|| (around.read)(&named.question))
            .transpose()?;
        let (query, corpus) = (reworded.as_ref().unwrap_or(query), &index.corpus);
        let sought = corpus.sought(query);
        let mut scores = Scores {
            cosine: corpus.cosines(&query.vector, &visible),
            coverage: corpus.coverage(&sought, &visible),
        };
        let wording = wording_trust(&scores.coverage, &visible);
        for &(row, _) in query.listed_terms().flat_map(|term| corpus.postings(term)) {
            scores.coverage[row as usize] = scores.coverage[row as usize].max(LISTED_COVERAGE);
        }
        let meaning = standard(&scores.cosine, &visible, MEANING_WEIGHT);
        let words = standard(
            &corpus.bm25(&sought, &visible),
            &visible,
            WORDS_WEIGHT * wording,
        );
        let own: Vec<_> = meaning.iter().zip(&words).map(|(a, b)| a + b).collect();
        let mut parts = vec![("meaning", meaning), ("words", words)];
        let codes: Vec<_> = query
            .codes()
            .map(|code| corpus.postings(code).into())
            .collect();
        if !codes.is_empty() {
            let held = corpus.coverage(&codes, &visible).into_iter();
            parts.push(("code", held.map(|share| CODE_BONUS * share).collect()));
        }
        if !index.threads.is_empty() {
            let conversation = Conversation::new(index, &visible, wording);
            parts.extend(conversation.parts((query, &sought), &own, &named, around)?);
        }
        let in_sight = visible.iter().filter(|seen| **seen).count();
        let gate = gate(in_sight)
            * if named.subjects.is_empty() {
                1.0
            } else {
                GATE_WITH_SPEAKER
            };
        Ok(Self {
            index,
            visible,
            scores,
            parts,
            gate,
            is_all_wanted: talk.is_some(),
        })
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
                    behind: highest - fused,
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

    /// What a passage's score has of being the named speaker's, and not of what it says.
    pub fn for_speaker(&self, found: &Found) -> f32 {
        let part = self.parts.iter().find(|(name, _)| *name == "speaker");
        part.map_or(0.0, |(_, part)| part[found.row])
    }

    pub fn unembedded(&self) -> usize {
        self.index.corpus.unembedded(&self.visible)
    }
}
