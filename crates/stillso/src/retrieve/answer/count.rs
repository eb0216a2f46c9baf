//! How many are there, when nobody said how many?
//!
//! Each was told by itself, so they are counted, and the answer lists them for its reader to check.
//!
//! ```text
//! "How many pets do I have?"      3: pet: cat named Miso; pet: dog named Rex; We got a rabbit, Clover.
//! ```

use std::collections::HashMap;

use stillso_simd::dot;

use super::asked::Asked;
use crate::model::{Cardinality, Result};
use crate::providers::MiniLm;
use crate::retrieve::Hit;
use crate::text::terms::{Term, is_within, term, term_set, words};
use crate::text::vocabulary::{attribute_key, common, words_of};
use crate::text::wording::{denies, mentions_speaker, only_asks};

/// The cosine from which a word names one of a kind, as "rabbit" does of pets.
const OF_ITS_KIND: f32 = 0.45;
/// A longer turn is about too much to be taken for one more of something.
const LONGEST_TURN: usize = 200;

/// The facts and turns that each tell of one of what is counted. Facts must come first in `hits`.
pub(super) fn instances<'h>(
    asked: &Asked,
    hits: &[&'h Hit],
    model: &MiniLm,
) -> Result<Vec<&'h Hit>> {
    let (counted, query) = (asked.query.counted(), asked.query);
    let mut kinds = Kinds {
        model,
        kind: model.encode(&query.counted_words())?.vector,
        known: HashMap::new(),
    };
    // What the question says is done with them, as in "have I visited". With no such word, they are had.
    let mut done: Vec<_> = query
        .terms
        .iter()
        .copied()
        .filter(|it| !counted.contains(it))
        .collect();
    done.retain(|it| Some(*it) != term("many"));
    let (mut found, mut named) = (Vec::<&Hit>::new(), Vec::new());
    for &hit in hits {
        let one_more = match &hit.fact {
            Some(fact) if fact.negated => None,
            Some(fact) => {
                let names = common(&attribute_key(&fact.attribute))
                    .map_or(term_set(&fact.attribute), |it| it.names.clone());
                let is_listed =
                    is_within(&counted, &names) && fact.cardinality == Cardinality::Many;
                let is_done = hit.answers || done.iter().all(|it| words_of(fact).contains(it));
                let telling = if done.is_empty() {
                    format!(
                        "{} {}",
                        fact.attribute,
                        if has(&fact.text) { &fact.text } else { "" }
                    )
                } else {
                    fact.text.clone()
                };
                match is_listed {
                    true if hit.answers => Some(term_set(&fact.text)),
                    false if is_done => kinds
                        .named_in(&telling, &counted)?
                        .map(|_| term_set(&fact.text)),
                    _ => None,
                }
            }
            None => {
                let (text, said) = (hit.current_text(), term_set(hit.current_text()));
                let is_own = hit.role.as_deref() == Some("user")
                    && mentions_speaker(text)
                    && hit.stated.is_empty();
                let is_done = if done.is_empty() {
                    has(text)
                } else {
                    is_within(&done, &said)
                };
                let tells = is_own
                    && is_done
                    && text.len() <= LONGEST_TURN
                    && !denies(text)
                    && !only_asks(text);
                let kind = if tells {
                    kinds.named_in(text, &counted)?
                } else {
                    None
                };
                kind.filter(|kind| !named.contains(kind)).map(|_| said)
            }
        };
        if let Some(words) = one_more {
            named.extend(words);
            found.push(hit);
        }
    }
    Ok(found)
}

/// Whether some words say that the speaker has or has come by something.
fn has(text: &str) -> bool {
    let text = text.to_lowercase();
    let said: Vec<_> = words(&text).into_iter().map(|word| &text[word]).collect();
    said.iter()
        .any(|word| matches!(*word, "has" | "have" | "got" | "own" | "adopted" | "bought"))
}

struct Kinds<'a> {
    model: &'a MiniLm,
    kind: Vec<f32>,
    known: HashMap<Term, bool>,
}

impl Kinds<'_> {
    /// The first word of `text` that names one of the kind, and is not the kind's own name.
    fn named_in(&mut self, text: &str, counted: &[Term]) -> Result<Option<Term>> {
        for word in words(text).into_iter().map(|word| &text[word]) {
            let Some(term) = term(word).filter(|term| !counted.contains(term)) else {
                continue;
            };
            if !self.known.contains_key(&term) {
                let cosine = dot(&self.model.encode(word)?.vector, &self.kind);
                self.known.insert(term, cosine >= OF_ITS_KIND);
            }
            if self.known[&term] {
                return Ok(Some(term));
            }
        }
        Ok(None)
    }
}
