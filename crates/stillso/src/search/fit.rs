//! Which words of a question does an attribute explain?
//!
//! A word of the attribute's own name fits fully. Any other fits by how near the model's state for it
//! is to that of a word of the name, so "married" can pay for a hop along `spouse`. The numbers were
//! tuned with those of [`super::chain`].

use std::sync::Arc;

use parking_lot::Mutex;
use stillso_simd::dot;
use strsim::osa_distance;

use super::Query;
use super::facts::Attribute;
use super::query::{QueryWord, unit};
use crate::model::Result;
use crate::providers::MiniLm;
use crate::text::terms::{Term, TermMap, hash, term};

/// A cosine between word states of up to this is no fit.
const UNRELATED: f32 = 0.3;
/// Above that, the fit rises by 1 over this much of cosine.
const RISE_OVER: f32 = 0.5;
/// The best fit of a word that is only near, so that the name's own word beats it.
const BEST_NEAR: f32 = 0.9;
/// The sort of thing that is wanted fits this well or not at all. "Which faith" asks for a hop to a religion, and "which
/// company" for none to its headquarters.
const SAME_SORT: f32 = LEAST_LISTED;
/// Words of so many letters are one if a slip of the finger is all that parts them.
const MISSPELT_FROM: usize = 8;
/// The least fit of a word that the vocabulary lists for the attribute.
const LEAST_LISTED: f32 = 0.6;
/// How many words of an attribute's name are compared.
const NAME_WORDS: usize = 4;
/// How many names' states are kept. Attributes are the callers' to invent, so the cache needs an end.
const KEPT_NAMES: usize = 4096;

/// The word states of attributes' names, kept from one question to the next.
#[derive(Default)]
pub(crate) struct AttributeStates(Mutex<TermMap<Arc<Vec<Vec<f32>>>>>);

impl AttributeStates {
    fn of(&self, model: &MiniLm, name: &str) -> Result<Arc<Vec<Vec<f32>>>> {
        if let Some(known) = self.0.lock().get(&hash([name])) {
            return Ok(known.clone());
        }
        let words = model
            .encode(name)?
            .words
            .into_iter()
            .filter(|word| term(&name[word.range.clone()]).is_some());
        let states = Arc::new(
            words
                .take(NAME_WORDS)
                .map(|word| unit(&word.state))
                .collect::<Vec<_>>(),
        );
        let mut known = self.0.lock();
        if known.len() >= KEPT_NAMES {
            known.clear();
        }
        known.insert(hash([name]), Arc::clone(&states));
        Ok(states)
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

/// How well an attribute explains each word of a question, and the question as a whole.
pub(super) struct Fit {
    pub words: Vec<f32>,
    pub asked: f32,
}

impl Fit {
    /// `relations` are the question's words that are some attribute's whole name.
    pub fn new(
        query: &Query,
        relations: &[Term],
        attribute: &Attribute,
        model: &MiniLm,
        states: &AttributeStates,
    ) -> Result<Self> {
        let states = states.of(model, &attribute.key)?;
        let listed = |term: &Term| {
            attribute
                .common
                .is_some_and(|common| common.terms.contains(term))
        };
        let named = attribute.common.is_some() && query.terms.iter().any(listed);
        let is_misspelt = |word: &str| {
            let mut own = attribute
                .key
                .split(' ')
                .filter(|own| own.len().min(word.len()) >= MISSPELT_FROM);
            // Another ending makes another word: "employee" is no slip for "employer".
            own.any(|own| {
                own.chars().last() == word.chars().last()
                    && own.len().abs_diff(word.len()) <= 1
                    && osa_distance(own, word) == 1
            })
        };
        let fit = |(at, word): (usize, &QueryWord)| match word.term {
            Some(term) if attribute.terms.contains(&term) || is_misspelt(&word.plain) => 1.0,
            // "Leads" is near "owner", but beside "owns" it is a second relation.
            Some(term) if named && relations.contains(&term) && !listed(&term) => 0.0,
            Some(term) => {
                let near = states
                    .iter()
                    .filter(|_| !word.state.is_empty())
                    .map(|state| dot(state, &word.state));
                let nearest = near.fold(0.0, f32::max);
                let least = if listed(&term) { LEAST_LISTED } else { 0.0 };
                let fit = ((nearest - UNRELATED) / RISE_OVER).clamp(least, BEST_NEAR);
                let is_only_a_sort = query.wanted_sort() == Some(at) && fit < SAME_SORT;
                if is_only_a_sort { 0.0 } else { fit }
            }
            None => 0.0,
        };
        let words: Vec<f32> = query.words.iter().enumerate().map(fit).collect();
        let asked = attribute.common.map_or_else(
            || words.iter().copied().fold(0.0, f32::max).powi(2),
            |common| query.asks(common.name),
        );
        Ok(Self { words, asked })
    }
}
