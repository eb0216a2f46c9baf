//! Which passages answer a question?
//!
//! A turn is judged with its neighbours, its session, its speaker and its date, because the answer is
//! often the reply to a turn that holds the question's words. If no passage is relevant on its own, none
//! is given.

use jiff::tz::TimeZone;

use super::corpus::{Scores, best_first, bm25_weight, idf};
use super::facts::Sight;
use super::passages::PassageIndex;
use super::{Query, Why};
use crate::model::{Access, DAY, Number, Result, Time, Vector};
use crate::text::dates::{Lean, periods};
use crate::text::terms::{Term, occurrences, term_set};

/// The least cosine plus half the coverage that the best passage must have. Among few passages a chance
/// match is rarer, so the gate is lower.
fn gate(passages: usize) -> f32 {
    0.29 + 0.11 * ((passages.max(1) as f32).ln() / 300f32.ln()).min(1.0)
}

pub(crate) struct Surroundings<'a> {
    pub sight: Sight,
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
}

/// A passage that was found: its item, which of the item's passages it is, and how well it did.
pub(crate) struct Found {
    pub number: Number,
    pub part: usize,
    pub score: f32,
    row: usize,
}

impl<'a, R> RankedPassages<'a, R> {
    pub fn new(index: &'a PassageIndex<R>, query: &Query, around: &Surroundings) -> Result<Self> {
        let visible = index.visible(around.sight, around.admits);
        // A speaker's name is in every one of their turns, so it would drown the rest of the question.
        let (mut text, mut named) = (query.text.clone(), Vec::new());
        for (speaker, name) in index.speakers.iter().enumerate().take(256) {
            let found = occurrences(&text, name);
            named.extend((!found.is_empty()).then_some(speaker as u32));
            found
                .into_iter()
                .rev()
                .for_each(|name| text.replace_range(name, "they"));
        }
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
        let parts = vec![
            ("meaning", standard(&scores.cosine, &visible, 0.7)),
            (
                "words",
                standard(&corpus.bm25(&terms, &visible), &visible, 0.3),
            ),
        ];
        // A question that names a speaker is about this conversation, whatever else it says.
        let gate = gate(visible.iter().filter(|seen| **seen).count())
            * if named.is_empty() { 1.0 } else { 0.5 };
        let mut ranked = Self {
            index,
            visible,
            scores,
            parts,
            gate,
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
        let each = |score: &dyn Fn(&super::passages::Passage) -> f32| {
            index.passages.iter().map(score).collect::<Vec<_>>()
        };
        // In a few turns, every one is another's neighbour and the statistics say little.
        let trust = (visible.iter().filter(|seen| **seen).count() as f32 / 100.0).min(1.0);
        let lengths: Vec<_> = (0..visible.len())
            .map(|row| (index.corpus.length(row) + 1.0).ln())
            .collect();
        let mut parts = vec![
            ("neighbours", self.neighbours(trust)),
            (
                "session",
                standard(&self.session_scores(terms), visible, 0.6 * trust),
            ),
            ("length", standard(&lengths, visible, 0.4 * trust)),
        ];
        if let [only] = speakers {
            parts.push((
                "speaker",
                each(&|passage| 2.5 * f32::from(passage.speaker == Some(*only))),
            ));
        }
        let named = periods(&query.text, around.now, around.zone, Lean::Past);
        if !named.is_empty() {
            let within = |at: Time| {
                named
                    .iter()
                    .any(|period| period.start <= at && at < period.end.plus_seconds(7 * DAY))
            };
            parts.push((
                "period",
                each(&|passage| 3.9 * f32::from(within(passage.at))),
            ));
        }
        if query.words.first().is_some_and(|word| word.plain == "when") {
            parts.push((
                "time word",
                each(&|passage| 2.1 * f32::from(passage.tells_time)),
            ));
        }
        self.parts.extend(parts);
    }

    fn neighbours(&self, trust: f32) -> Vec<f32> {
        let own = |row: usize| 1.6 * trust * (self.parts[0].1[row] + self.parts[1].1[row]);
        let mut scores = vec![0.0; self.visible.len()];
        for thread in &self.index.threads {
            let rows: Vec<_> = thread
                .iter()
                .map(|&(_, row)| row as usize)
                .filter(|&row| self.visible[row])
                .collect();
            for (at, &row) in rows.iter().enumerate() {
                let near = &rows[at.saturating_sub(2)..rows.len().min(at + 3)];
                let asked = at
                    .checked_sub(1)
                    .map(|before| rows[before])
                    .filter(|&before| self.index.passages[before].asks);
                scores[row] = 0.1 * (near.iter().map(|&other| own(other)).sum::<f32>() - own(row))
                    + 0.2 * asked.map_or(0.0, own);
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
        // A passage that awaits a new vector, or whose script the model cannot read, is found by its words.
        self.scores
            .relevance(row)
            .max(0.7 * self.scores.coverage[row])
    }

    /// The passages worth giving, best first. Scores fall from the best relevance, so that kinds can be merged.
    pub fn best(&self) -> impl Iterator<Item = Found> {
        let rows = || (0..self.visible.len()).filter(|&row| self.visible[row]);
        let top = rows().map(|row| self.relevance(row)).fold(0.0, f32::max);
        // In a long conversation a turn may be found by its neighbours alone. Elsewhere it stands on its own.
        let conversation = !self.index.threads.is_empty() && rows().nth(100).is_some();
        let floor = if top < self.gate {
            f32::MAX
        } else if conversation {
            f32::MIN
        } else {
            0.85 * self.gate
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
                    score: top / (1.0 + 0.15 * (highest - fused)),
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
    let (mut count, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for (&value, _) in values.iter().zip(visible).filter(|(_, seen)| **seen) {
        (count, sum, squares) = (
            count + 1.0,
            sum + f64::from(value),
            squares + f64::from(value).powi(2),
        );
    }
    let mean = sum / f64::max(count, 1.0);
    let spread = (squares / f64::max(count, 1.0) - mean * mean)
        .max(0.0)
        .sqrt() as f32;
    let (mean, scale) = (
        mean as f32,
        if spread > 1e-4 { weight / spread } else { 0.0 },
    );
    values.iter().map(|value| (value - mean) * scale).collect()
}
