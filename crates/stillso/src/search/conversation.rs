//! What speaks for a turn, beside its own words and meaning?
//!
//! The turns around it, its session, its speaker and its date. The answer is often the reply to a turn that holds the
//! question's words, or is spread over an exchange.
//!
//! ```text
//! "Where did Ana go on holiday?"
//!     Ben: Where did you go on holiday?     holds the words, and only asks
//!     Ana: Madeira, with my sister.         holds none, but follows it, is Ana's, and gives a name
//! ```
//!
//! Measures with unlike scales are first made standard scores, so their weights are in standard deviations.

use super::Query;
use super::corpus::{Rows, bm25_weight, idf, standard};
use super::passages::{Passage, PassageIndex};
use super::rank_passages::Surroundings;
use crate::model::{DAY, Result, Time, Vector};
use crate::text::dates::{Lean, Period, periods};

/// Among fewer turns, each is near most others and the statistics say little, so they count in part.
pub(super) const LONG_CONVERSATION: usize = 100;
/// What happened in a period may be told so many seconds after its end.
pub(crate) const TOLD_WITHIN: i64 = 7 * DAY;

/// The BM25 of its whole session.
const SESSION_WEIGHT: f32 = 0.6;
/// The logarithm of how many words it is the first to use. A turn that brings something up says more than its echoes.
const NEWS_WEIGHT: f32 = 0.3;
/// It was said by the one speaker whom the question names.
const SPEAKER_BONUS: f32 = 3.0;
/// It was said in a period that the question names.
const PERIOD_BONUS: f32 = 3.9;
/// The question asks when, and the turn tells a time.
const TIME_WORD_BONUS: f32 = 2.1;
/// The question asks who, where or which, and the turn gives a name.
const NAME_BONUS: f32 = 0.5;
/// It ends in a question, and so tells less.
const ASKING_COST: f32 = 1.0;
/// For the first turn of a session, where news is told. The second has half, and so on.
const OPENING_BONUS: f32 = 0.5;

/// The share of the question's words that the exchange around it holds, or has a near word for.
const EXCHANGE_WEIGHT: f32 = 0.5;
/// How near it, or the turn before, is to each word of the question in turn. One vector for the whole question lets a
/// strong word drown the others.
const EACH_WORD_WEIGHT: f32 = 0.5;
/// A text of more words is a task and no question, and is not weighed word by word.
const MOST_WORDS: usize = 12;

/// How many turns on each side are a turn's neighbours.
const REACH: usize = 2;
/// The share of its own score that a turn lends to each of them.
const NEIGHBOUR_SHARE: f32 = 0.16;
/// The further share for the turn after a question, which is likely its answer.
const REPLY_SHARE: f32 = 0.32;

/// One part of every row's score.
pub(super) type Part = (&'static str, Vec<f32>);

pub(super) struct Conversation<'a, R> {
    index: &'a PassageIndex<R>,
    visible: &'a [bool],
    /// Each session's rows that are in sight, in order.
    threads: Vec<Vec<usize>>,
    turns: usize,
    /// How far its statistics count, up to 1.
    trust: f32,
    /// How far keywords do.
    wording: f32,
}

impl<'a, R> Conversation<'a, R> {
    pub fn new(index: &'a PassageIndex<R>, visible: &'a [bool], wording: f32) -> Self {
        let in_sight = |thread: &Vec<(u64, u32)>| {
            let rows = thread.iter().map(|&(_, row)| row as usize);
            rows.filter(|&row| visible[row]).collect()
        };
        let turns = visible.iter().filter(|seen| **seen).count();
        Self {
            index,
            visible,
            threads: index.threads.iter().map(in_sight).collect(),
            turns,
            wording,
            trust: (turns as f32 / LONG_CONVERSATION as f32).min(1.0),
        }
    }

    /// `own` is each row's score by itself, and `speakers` are those whom the question names.
    pub fn parts(
        &self,
        (query, sought): (&Query, &[Rows]),
        own: &[f32],
        speakers: &[u32],
        around: &Surroundings,
    ) -> Result<Vec<Part>> {
        let mut parts = vec![
            ("neighbours", self.neighbours(own)),
            (
                "session",
                self.standard(&self.sessions(sought), SESSION_WEIGHT * self.wording),
            ),
            (
                "asks",
                self.bonus(-ASKING_COST * self.trust, |turn| turn.ends_asking),
            ),
            ("opening", self.openings()),
            ("news", self.standard(&self.news(), NEWS_WEIGHT)),
        ];
        if let [only] = speakers {
            parts.push((
                "speaker",
                self.bonus(SPEAKER_BONUS, |turn| turn.speaker == Some(*only)),
            ));
        }
        let named = self.periods(query, around);
        if !named.is_empty() {
            parts.push((
                "period",
                self.bonus(PERIOD_BONUS, |turn| is_told_in(&named, turn.at)),
            ));
        }
        match query.words.first().map(|word| &*word.plain) {
            Some("when") => parts.push((
                "time word",
                self.bonus(TIME_WORD_BONUS, |turn| turn.tells_time),
            )),
            Some("who" | "where" | "which" | "what") => parts.push((
                "name",
                self.bonus(NAME_BONUS * self.trust, |turn| turn.gives_name),
            )),
            _ => {}
        }
        if self.turns >= LONG_CONVERSATION && query.terms.len() <= MOST_WORDS {
            parts.push(self.exchange(query, around)?);
            parts.extend(around.is_built_in.then(|| self.each_word(query)));
        }
        Ok(parts)
    }

    /// The periods that the question names. If nothing was said in them, "in March" means the last March with any talk.
    fn periods(&self, query: &Query, around: &Surroundings) -> Vec<Period> {
        let named = periods(&query.text, around.now, around.zone, Lean::Past);
        let times = self
            .threads
            .iter()
            .flatten()
            .map(|&row| self.index.passages[row].at);
        match times.clone().max() {
            Some(last) if !named.is_empty() && !times.clone().any(|at| is_told_in(&named, at)) => {
                let mut then = periods(&query.text, last, around.zone, Lean::Past);
                then.retain(|then| named.iter().any(|now| now.is_same_date(then, around.zone)));
                then
            }
            _ => named,
        }
    }

    fn news(&self) -> Vec<f32> {
        let mut counts = vec![0.0_f32; self.visible.len()];
        for rows in self.index.corpus.all_postings() {
            if let Some(&(row, _)) = rows.iter().find(|it| self.visible[it.0 as usize]) {
                counts[row as usize] += 1.0;
            }
        }
        counts.into_iter().map(f32::ln_1p).collect()
    }

    fn standard(&self, values: &[f32], weight: f32) -> Vec<f32> {
        standard(values, self.visible, weight * self.trust)
    }

    fn bonus(&self, bonus: f32, is_due: impl Fn(&Passage) -> bool) -> Vec<f32> {
        let turns = self.index.passages.iter();
        turns.map(|turn| bonus * f32::from(is_due(turn))).collect()
    }

    fn openings(&self) -> Vec<f32> {
        let mut scores = vec![0.0; self.visible.len()];
        for (at, &row) in self.threads.iter().flat_map(|rows| rows.iter().enumerate()) {
            scores[row] = OPENING_BONUS * self.trust / (at + 1) as f32;
        }
        scores
    }

    /// For each row, what the turns around it lend it of their meaning and words.
    fn neighbours(&self, own: &[f32]) -> Vec<f32> {
        let mut scores = vec![0.0; own.len()];
        for rows in &self.threads {
            for (at, &row) in rows.iter().enumerate() {
                let near = &rows[at.saturating_sub(REACH)..rows.len().min(at + REACH + 1)];
                let before = at.checked_sub(1).map(|before| rows[before]);
                let asked = before.filter(|&before| self.index.passages[before].asks);
                let around = near.iter().map(|&other| own[other]).sum::<f32>() - own[row];
                scores[row] = self.trust
                    * (NEIGHBOUR_SHARE * around + REPLY_SHARE * asked.map_or(0.0, |row| own[row]));
            }
        }
        scores
    }

    /// For each row, the greatest value among it and so many turns before and after it.
    fn best_around(&self, values: &[f32], before: usize, after: usize) -> Vec<f32> {
        let mut best = values.to_vec();
        for rows in &self.threads {
            for (at, &row) in rows.iter().enumerate() {
                for &other in &rows[at.saturating_sub(before)..rows.len().min(at + after + 1)] {
                    best[row] = best[row].max(values[other]);
                }
            }
        }
        best
    }

    fn exchange(&self, query: &Query, around: &Surroundings) -> Result<Part> {
        let count = self.visible.len();
        let mut exchange = vec![0.0; count];
        for (word, term) in query.distinct_words() {
            let mut held = vec![0.0_f32; count];
            for &(near, strength) in (around.near)(&word.plain)?.iter().chain([&(term, 1.0)]) {
                for &(row, _) in self.index.corpus.postings(near) {
                    held[row as usize] = held[row as usize].max(strength);
                }
            }
            let holders = (0..count).filter(|&row| self.visible[row] && held[row] == 1.0);
            let rarity = idf(holders.count(), self.turns);
            add(&mut exchange, &self.best_around(&held, REACH, 1), rarity);
        }
        Ok(("exchange", self.standard(&exchange, EXCHANGE_WEIGHT)))
    }

    fn each_word(&self, query: &Query) -> Part {
        let mut sum = vec![0.0; self.visible.len()];
        for (word, _) in query.distinct_words() {
            let cosines = self
                .index
                .corpus
                .cosines(&Vector::quantize(&word.state), self.visible);
            add(
                &mut sum,
                &self.best_around(&self.standard(&cosines, 1.0), 1, 0),
                1.0,
            );
        }
        ("each word", self.standard(&sum, EACH_WORD_WEIGHT))
    }

    /// For each row, the BM25 of its whole session.
    fn sessions(&self, sought: &[Rows]) -> Vec<f32> {
        let (index, count) = (self.index, self.threads.len());
        let thread = |row: usize| {
            let thread = index.passages[row].thread.filter(|_| self.visible[row]);
            thread.map(|thread| thread as usize)
        };
        let length = |rows: &Vec<usize>| rows.iter().map(|&row| index.corpus.length(row)).sum();
        let lengths: Vec<f32> = self.threads.iter().map(length).collect();
        let sessions = lengths.iter().filter(|length| **length > 0.0).count();
        let mean = (lengths.iter().sum::<f32>() / sessions.max(1) as f32).max(1.0);
        let mut scores = vec![0.0; count];
        for rows in sought {
            let mut times = vec![0.0; count];
            for &(row, more) in rows.iter() {
                if let Some(thread) = thread(row as usize) {
                    times[thread] += f32::from(more);
                }
            }
            let weight = idf(times.iter().filter(|times| **times > 0.0).count(), sessions);
            for thread in 0..count {
                scores[thread] += weight * bm25_weight(times[thread], lengths[thread] / mean);
            }
        }
        // A text with no session is as good as an average one.
        let average = scores.iter().sum::<f32>() / sessions.max(1) as f32;
        (0..self.visible.len())
            .map(|row| thread(row).map_or(average, |thread| scores[thread]))
            .collect()
    }
}

fn is_told_in(periods: &[Period], at: Time) -> bool {
    periods
        .iter()
        .any(|period| period.start <= at && at < period.end.plus_seconds(TOLD_WITHIN))
}

fn add(sums: &mut [f32], values: &[f32], weight: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}
