//! How near is each of some texts to a query, by vector and by keyword?
//!
//! Statistics are taken over the rows in sight alone, so a hidden or removed row changes no score.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::Query;
use super::lists::Lists;
use super::matrix::{Matrix, PAGE};
use crate::model::Vector;
use crate::text::keywords::{Keywords, Language, parts};
use crate::text::terms::Term;
use stillso_simd::scale_by_products;

/// BM25's customary constants: how soon repeats of a term stop counting, and how much length does.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// What holding all of the question's words adds to relevance, beside a cosine of at most 1.
pub(super) const COVERAGE_WEIGHT: f32 = 0.5;
/// Rarity is judged as if among at least so many rows: of two rows, a word in one is not common.
const FEWEST_ROWS: usize = 20;
/// Keeps a question with no terms from dividing by zero.
const LEAST_TOTAL_WEIGHT: f32 = 1e-6;
/// How many rows are sorted before any is asked for. Most callers want no more.
const FIRST_SORTED: usize = 32;
/// Each later batch is so many times all before it, so a long read needs few passes.
const SORTED_GROWTH: usize = 3;

/// Values that spread no more than this count as equal, or rounding would be scaled up into a ranking.
const LEAST_SPREAD: f32 = 1e-4;

/// A row's scale and length.
const BYTES_A_ROW: usize = 6;

/// The rows that hold a word, in order, and how often each does.
pub(super) type Rows<'a> = Cow<'a, [(u32, u16)]>;

#[derive(Default, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub(super) struct Corpus {
    pub matrix: Matrix,
    /// 0 for a row with no vector of the engine's model.
    scales: Vec<f32>,
    lengths: Vec<u16>,
    /// For each term, the rows that hold it and how often.
    postings: Lists<(u32, u16)>,
    languages: BTreeSet<Language>,
}

pub(super) struct Scores {
    pub cosine: Vec<f32>,
    pub coverage: Vec<f32>,
}

impl Scores {
    /// Unlike a fused score, this can tell that nothing is relevant.
    pub fn relevance(&self, row: usize) -> f32 {
        self.cosine[row] + COVERAGE_WEIGHT * self.coverage[row]
    }
}

impl Corpus {
    pub fn push(&mut self, vector: Option<&Vector>, keywords: Keywords) {
        let mut terms = keywords.terms;
        let row = self.scales.len();
        let fits = self.matrix.push(vector.map(|vector| &vector.values[..]));
        self.scales
            .push(vector.filter(|_| fits).map_or(0.0, |vector| vector.scale));
        self.lengths
            .push(terms.len().try_into().unwrap_or(u16::MAX));
        self.languages.extend(keywords.language);
        terms.extend(keywords.forms);
        terms.sort_unstable();
        for same in terms.chunk_by(|a, b| a == b) {
            self.postings.add(
                same[0],
                (row as u32, same.len().try_into().unwrap_or(u16::MAX)),
                |_| true,
            );
        }
    }

    pub fn has_vector(&self, row: usize) -> bool {
        self.scales[row] > 0.0
    }

    /// How many rows in sight have no vector of the engine's model.
    pub fn unembedded(&self, visible: &[bool]) -> usize {
        self.scales
            .iter()
            .zip(visible)
            .map(|(&scale, &seen)| usize::from(seen & (scale == 0.0)))
            .sum()
    }

    pub fn length(&self, row: usize) -> f32 {
        self.lengths[row].into()
    }

    pub fn postings(&self, term: Term) -> &[(u32, u16)] {
        self.postings.get(term)
    }

    pub fn all_postings(&self) -> impl Iterator<Item = &[(u32, u16)]> {
        self.postings.all().map(|(_, rows)| rows)
    }

    pub fn cosine(&self, vector: &Vector, row: usize) -> f32 {
        let values = self.matrix.from(row).get(..self.matrix.dimension);
        values.map_or(0.0, |values| self.scales[row] * vector.product(values))
    }

    /// The cosine of each wanted row with `vector`, and 0 for the others.
    pub fn cosines(&self, vector: &Vector, wanted: &[bool]) -> Vec<f32> {
        let mut cosines = vec![0.0; self.scales.len()];
        let values: Vec<_> = vector.values.iter().map(|&value| value.into()).collect();
        for page in (0..wanted.len())
            .step_by(PAGE)
            .filter(|_| values.len() == self.matrix.dimension)
        {
            let (wanted, mut row) = (&wanted[page..wanted.len().min(page + PAGE)], page);
            for alike in wanted
                .chunk_by(|a, b| a == b)
                .take(if any(wanted) { PAGE } else { 0 })
            {
                let run = &mut cosines[row..row + alike.len()];
                if alike[0] {
                    run.iter_mut()
                        .zip(&self.scales[row..])
                        .for_each(|(cosine, scale)| *cosine = scale * vector.scale);
                    scale_by_products(self.matrix.from(row), &values, run);
                }
                row += alike.len();
            }
        }
        cosines
    }

    /// For each word of a question, the rows that hold it in any form. An identifier that no row holds whole is sought
    /// by its parts.
    pub fn sought(&self, query: &Query) -> Vec<Rows<'_>> {
        let mut sought = Vec::new();
        for (word, term) in query.distinct_words() {
            let (said, mut rows) = (
                &query.text[word.range.clone()],
                Rows::from(self.postings(term)),
            );
            let stems = self
                .languages
                .iter()
                .filter_map(|language| language.stem(said));
            for more in stems
                .map(|stem| self.postings(stem))
                .filter(|it| !it.is_empty())
            {
                let rows = rows.to_mut();
                rows.extend(more);
                rows.sort_by_key(|&(row, times)| (row, std::cmp::Reverse(times)));
                rows.dedup_by_key(|(row, _)| *row);
            }
            match parts(said) {
                parts if parts.is_empty() || !rows.is_empty() => sought.push(rows),
                parts => sought.extend(parts.into_iter().map(|part| self.postings(part).into())),
            }
        }
        sought
    }

    fn weights(&self, sought: &[Rows], visible: &[bool]) -> Vec<f32> {
        let count = visible.iter().filter(|seen| **seen).count();
        let holders = |rows: &Rows| {
            rows.iter()
                .filter(|(row, _)| visible[*row as usize])
                .count()
        };
        sought
            .iter()
            .map(|rows| idf(holders(rows), count))
            .collect()
    }

    /// The share of the sought words that each row holds, weighted by their rarity.
    pub fn coverage(&self, sought: &[Rows], visible: &[bool]) -> Vec<f32> {
        let weights = self.weights(sought, visible);
        let mut coverage = vec![0.0; visible.len()];
        let share = 1.0 / weights.iter().sum::<f32>().max(LEAST_TOTAL_WEIGHT);
        for (rows, weight) in sought.iter().zip(weights) {
            rows.iter()
                .for_each(|&(row, _)| coverage[row as usize] += weight * share);
        }
        coverage
    }

    pub fn bm25(&self, sought: &[Rows], visible: &[bool]) -> Vec<f32> {
        let in_sight = self
            .lengths
            .iter()
            .zip(visible)
            .map(|(&length, &seen)| (u64::from(seen), u64::from(length)));
        let (count, total) = in_sight.fold((0, 0), |sum, (seen, length)| {
            (sum.0 + seen, sum.1 + seen * length)
        });
        let per_word = count as f32 / total.max(1) as f32;
        let mut scores = vec![0.0; visible.len()];
        for (rows, weight) in sought.iter().zip(self.weights(sought, visible)) {
            for &(row, times) in rows.iter() {
                scores[row as usize] +=
                    weight * bm25_weight(times.into(), self.length(row as usize) * per_word);
            }
        }
        scores
    }

    pub fn bytes(&self) -> usize {
        self.matrix.bytes() + BYTES_A_ROW * self.scales.len() + self.postings.bytes()
    }
}

/// With no early exit, this is vectorised.
pub(super) fn any(flags: &[bool]) -> bool {
    flags.iter().fold(false, |any, flag| any | flag)
}

/// The rows whose flag is set, quickly if they are few.
pub(super) fn flagged(flags: &[bool]) -> impl Iterator<Item = usize> {
    let pages = flags.chunks(PAGE).enumerate().filter(|(_, page)| any(page));
    pages.flat_map(|(at, page)| {
        (at * PAGE..)
            .zip(page)
            .filter_map(|(row, flag)| flag.then_some(row))
    })
}

/// A term's rarity. A small space is taken as part of a larger one, or a word that it holds would seem common.
pub(super) fn idf(holders: usize, rows: usize) -> f32 {
    ((rows.max(FEWEST_ROWS) as f32 + 1.0) / (holders as f32 + 0.5)).ln()
}

/// BM25's weight for a term that stands `times` in a text.
pub(super) fn bm25_weight(times: f32, length_over_mean: f32) -> f32 {
    times * (K1 + 1.0) / (times + K1 * (1.0 - B + B * length_over_mean))
}

/// Yields rows from the highest score down, sorting only as many as are asked for. Of equals, the greater `order` is first.
pub(super) fn best_first(
    mut scored: Vec<(f32, u32)>,
    order: impl Fn(u32) -> i64,
) -> impl Iterator<Item = (f32, usize)> {
    let (mut sorted, mut next) = (0, 0);
    std::iter::from_fn(move || {
        if next == sorted {
            let compare = |a: &(f32, u32), b: &(f32, u32)| {
                b.0.total_cmp(&a.0)
                    .then_with(|| order(b.1).cmp(&order(a.1)))
            };
            let rest = &mut scored[sorted..];
            let step = (SORTED_GROWTH * sorted).max(FIRST_SORTED);
            if step < rest.len() {
                rest.select_nth_unstable_by(step, compare);
            }
            let step = step.min(rest.len());
            rest[..step].sort_by(compare);
            sorted += step;
        }
        let &(score, row) = scored.get(next)?;
        next += 1;
        Some((score, row as usize))
    })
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
