//! How well does a turn match each word of a question?
//!
//! One vector for a turn is the mean of all that it says, and one for a question lets a strong word drown the others.
//! So a turn is also stored with the signs of each of its words' states. A word of the question matches a turn as well
//! as it does the turn's nearest word: "sport" is near "kickboxing", and "bank" near "bank" only in the same sense.
//!
//! The signs outweigh a turn's vector, so the index does not hold them. They are read from the store for the turns
//! that may be among the best, and some are kept for the next question.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use stillso_simd::{Probe, Signs, best_cosines};

use super::Query;
use super::passages::Passage;
use crate::ledger::Raw;
use crate::model::{Number, Result};

/// How many rows' signs are kept, and an estimate of the bytes of each for the cache's budget.
const KEPT_ROWS: usize = 8192;
const BYTES_A_ROW: usize = 700;

/// How well a word matches an average turn, and how much better for each standard deviation of the turn's own score.
/// Both were measured on long conversations. They stand in for a turn that is not read, or was stored without signs.
const USUAL_MATCH: f32 = 0.13;
const MATCH_A_DEVIATION: f32 = 0.06;

/// Reads items from the index's space.
pub(crate) type Fetch<'a> = &'a dyn Fn(&[Number]) -> Result<Vec<Raw>>;

/// The signs of the rows that were read lately.
#[derive(Default)]
pub(super) struct KeptSigns(Mutex<HashMap<usize, Arc<[Signs]>>>);

impl KeptSigns {
    /// For each distinct word of the question, its match with every row. Of those, `rows` are read, and the others are
    /// judged by their `own` scores.
    pub fn matches(
        &self,
        query: &Query,
        (passages, own): (&[Passage], &[f32]),
        rows: &[usize],
        fetch: Fetch,
    ) -> Result<Vec<Vec<f32>>> {
        let probes: Vec<_> = query
            .distinct_words()
            .map(|(word, _)| Probe::new(&word.state))
            .collect();
        let guessed: Vec<_> = own
            .iter()
            .map(|own| USUAL_MATCH + MATCH_A_DEVIATION * own)
            .collect();
        let (mut matches, mut best) = (vec![guessed; probes.len()], vec![0.0; probes.len()]);
        for (row, signs) in self.of(passages, rows, fetch)? {
            best_cosines(&probes, &signs, &mut best);
            for (matches, best) in matches.iter_mut().zip(&best) {
                matches[row] = *best;
            }
        }
        Ok(matches)
    }

    fn of(
        &self,
        passages: &[Passage],
        rows: &[usize],
        fetch: Fetch,
    ) -> Result<Vec<(usize, Arc<[Signs]>)>> {
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        let kept = self.0.lock();
        for &row in rows.iter().filter(|&&row| passages[row].has_signs) {
            match kept.get(&row) {
                Some(signs) => found.push((row, signs.clone())),
                None => missing.push(row),
            }
        }
        drop(kept);
        if missing.is_empty() {
            return Ok(found);
        }
        let mut numbers: Vec<_> = missing.iter().map(|&row| passages[row].number).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let stored = fetch(&numbers)?.into_iter();
        let stored: HashMap<_, _> = stored.map(|raw| (raw.number, raw.vectors.words)).collect();
        let mut kept = self.0.lock();
        if kept.len() >= KEPT_ROWS {
            kept.clear();
        }
        for row in missing {
            let Passage { number, part, .. } = passages[row];
            if let Some(signs) = stored.get(&number).and_then(|it| it.get(part as usize)) {
                let signs = Arc::from(&signs[..]);
                kept.insert(row, Arc::clone(&signs));
                found.push((row, signs));
            }
        }
        Ok(found)
    }

    pub fn remove(&mut self, row: usize) {
        self.0.get_mut().remove(&row);
    }

    /// About the most that it comes to hold for so many turns.
    pub fn bytes(turns: usize) -> usize {
        BYTES_A_ROW * turns.min(KEPT_ROWS)
    }
}
