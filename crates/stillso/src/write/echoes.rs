//! Which known facts does a text repeat?
//!
//! "Noted, Redux it is" states nothing, but holds a value. It is recorded as a mention when it is written, so that
//! retiring or erasing the fact later reaches that sentence too.

use std::ops::Range;

use crate::model::{Mention, Number, Result};
use crate::reconcile::{Key, Known, is_echo};
use crate::text::terms::{node_of, plain, words};

/// The most words of a value that are looked for, and the most facts of one value.
const LONGEST: usize = 6;
const HOLDERS: usize = 8;

/// The mentions among `sentences` of facts that are known. `just_said` need only their value repeated.
pub(super) fn echoes(
    known: &dyn Known,
    text: &str,
    sentences: &[Range<usize>],
    just_said: &[Number],
) -> Result<Vec<Mention>> {
    let mut mentions = Vec::new();
    for range in sentences {
        let sentence = &text[range.clone()];
        let words: Vec<_> = words(sentence)
            .into_iter()
            .map(|word| plain(&sentence[word]))
            .collect();
        let runs = (1..=LONGEST).flat_map(|size| words.windows(size));
        let mut facts = Vec::new();
        for run in runs {
            facts.extend(known.find(Key::value(node_of(run)), HOLDERS)?);
        }
        facts.sort_by_key(|fact| fact.number);
        facts.dedup_by_key(|fact| fact.number);
        let echoed = facts
            .iter()
            .filter(|fact| is_echo(sentence, fact, just_said.contains(&fact.number)));
        mentions.extend(echoed.map(|fact| Mention {
            fact: fact.number,
            sentence: range.clone(),
            stated: false,
            past: false,
        }));
    }
    Ok(mentions)
}
