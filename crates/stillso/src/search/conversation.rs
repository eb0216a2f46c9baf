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
use super::corpus::{Rows, best_first, bm25_weight, flagged, idf, standard};
use super::passages::{Passage, PassageIndex};
use super::query::unit;
use super::rank_passages::Surroundings;
use super::speakers::Speakers;
use crate::model::{DAY, Result, Time};
use crate::text::dates::{Lean, Period, periods};

/// Among fewer turns, each is near most others and the statistics say little, so they count in part.
pub(super) const LONG_CONVERSATION: usize = 100;
/// What happened in a period may be told so many seconds after its end.
pub(crate) const TOLD_WITHIN: i64 = 7 * DAY;

/// The BM25 of its whole session.
const SESSION_WEIGHT: f32 = 0.3;
/// The logarithm of how many words it is the first to use. A turn that brings something up says more than its echoes.
const NEWS_WEIGHT: f32 = 0.3;
/// It was said by a speaker whom the question is about. If the question names another too, either may have told it.
const SPEAKER_BONUS: f32 = 4.0;
const SUBJECT_BONUS: f32 = 2.0;
/// It was said in a period that the question names.
const PERIOD_BONUS: f32 = 3.9;
/// The question asks when, and the turn tells a time.
const TIME_WORD_BONUS: f32 = 2.1;
/// The question asks who, where or which, and the turn gives a name.
const NAME_BONUS: f32 = 0.5;
/// It ends in a question, and so tells less.
const ASKING_COST: f32 = 1.2;
/// For the first turn of a session, where news is told. The second has half, and so on.
const OPENING_BONUS: f32 = 0.5;

/// How well the exchange around it [matches](super::matches) each word of the question, and how well its session does.
const EXCHANGE_WEIGHT: f32 = 7.0;
const TOPIC_WEIGHT: f32 = 2.5;
/// The turns of an exchange, by their distance from its own, and the share of a match that each lends it.
const EXCHANGE: [(isize, f32); 4] = [(-2, 0.7), (-1, 0.85), (0, 1.0), (1, 0.7)];
/// How many turns are read word by word, each with its exchange. More find no more.
const READ_BY_WORD: usize = 96;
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

    /// `own` is each row's score by itself.
    pub fn parts(
        &self,
        (query, sought): (&Query, &[Rows]),
        own: &[f32],
        speakers: &Speakers,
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
        if !speakers.subjects.is_empty() {
            let bonus = if speakers.names_others {
                SUBJECT_BONUS
            } else {
                SPEAKER_BONUS
            };
            let is_theirs = |turn: &Passage| {
                turn.speaker
                    .is_some_and(|it| speakers.subjects.contains(&it))
            };
            parts.push(("speaker", self.bonus(bonus, is_theirs)));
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
        if (1..=MOST_WORDS).contains(&query.terms.len()) {
            let (index, rows) = (self.index, self.worth_reading(own, &parts));
            let matches =
                index
                    .signs
                    .matches(query, (&index.passages, own), &rows, around.fetch)?;
            parts.extend(self.word_by_word(query, &matches));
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

    /// The rows that are best by these parts, and those around them.
    fn worth_reading(&self, own: &[f32], parts: &[Part]) -> Vec<usize> {
        let score = |row: usize| own[row] + parts.iter().map(|(_, part)| part[row]).sum::<f32>();
        let scored = flagged(self.visible).map(|row| (score(row), row as u32));
        let mut best = vec![false; own.len()];
        for (_, row) in best_first(scored.collect(), |row| {
            self.index.passages[row as usize].number
        })
        .take(READ_BY_WORD)
        {
            best[row] = true;
        }
        let mut wanted = best.clone();
        for rows in &self.threads {
            for at in (0..rows.len()).filter(|&at| best[rows[at]]) {
                exchange(rows, at).for_each(|(row, _)| wanted[row] = true);
            }
        }
        flagged(&wanted).collect()
    }

    /// How well each row's exchange, and its session, match the question word by word. Each word may be matched by
    /// another turn, and counts by its rarity.
    fn word_by_word(&self, query: &Query, matches: &[Vec<f32>]) -> [Part; 2] {
        let rarity = |(_, term)| {
            let rows = self.index.corpus.postings(term).iter();
            idf(
                rows.filter(|it| self.visible[it.0 as usize]).count(),
                self.turns,
            )
        };
        let weights = unit(&query.distinct_words().map(rarity).collect::<Vec<_>>());
        let mut near = vec![0.0; self.visible.len()];
        let mut topic = near.clone();
        for (matches, weight) in matches.iter().zip(weights) {
            let (mut in_exchange, mut in_session) = (matches.clone(), matches.clone());
            for rows in &self.threads {
                let best = rows.iter().map(|&row| matches[row]).fold(0.0, f32::max);
                for (at, &row) in rows.iter().enumerate() {
                    let shares = exchange(rows, at).map(|(other, share)| share * matches[other]);
                    (in_exchange[row], in_session[row]) = (shares.fold(0.0, f32::max), best);
                }
            }
            add(
                &mut near,
                &in_exchange,
                weight * EXCHANGE_WEIGHT * self.trust,
            );
            add(&mut topic, &in_session, weight * TOPIC_WEIGHT * self.trust);
        }
        [("exchange", near), ("topic", topic)]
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

/// The rows of the exchange around one of a session's, each with its share.
fn exchange(rows: &[usize], at: usize) -> impl Iterator<Item = (usize, f32)> {
    let turn = move |(step, share)| Some((*rows.get(at.checked_add_signed(step)?)?, share));
    EXCHANGE.into_iter().filter_map(turn)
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
