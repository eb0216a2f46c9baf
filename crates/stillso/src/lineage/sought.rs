//! Where does an erased value still stand in a text, and is it that value there?
//!
//! "Mark" is a name in "my name is Mark", and a verb in "Mark the invoice as paid". Only the first may be rewritten.
//! All values are looked for in one pass over a text's words, so an erasure costs the sum of its values and its texts,
//! and not their product.

use std::collections::HashSet;
use std::ops::Range;

use crate::model::{FactRecord, Number, USER};
use crate::reconcile::{Held, is_echo};
use crate::text::terms::{Term, TermMap, hash, name_key, plain, term_set, words};

/// A value of so many bytes is a text, and is not looked for as a phrase.
const TOO_LONG_TO_SEEK: usize = 1000;
/// A value with digits and so many bytes, or with so many words of its own, is never in a text by chance.
const CODE_BYTES: usize = 7;
const PHRASE_WORDS: usize = 3;
/// The fewest bytes of a word, and of a number, that tell anything where they stand alone.
const TELLING_WORD: usize = 3;
const TELLING_NUMBER: usize = 4;
/// A sentence is compared with at most so many of the erased facts that held one value.
const FACTS_A_VALUE: usize = 16;

/// The values of an erasure.
#[derive(Default)]
pub(super) struct Sought {
    /// Each start of a value, by the hash of its words, with the value that ends there.
    runs: TermMap<Option<usize>>,
    values: Vec<Phrase>,
    words: HashSet<Term>,
    /// The facts that stay, and that hold one of the values in their own right.
    holders: HashSet<Number>,
}

#[derive(Default)]
pub(super) struct Phrase {
    /// It cannot stand in a text by chance, and no fact that stays holds it.
    pub is_unmistakable: bool,
    /// It is long enough to tell something with no sentence around it.
    pub is_telling: bool,
    /// A fact that stays holds it too.
    pub is_held: bool,
    facts: Vec<FactRecord>,
}

fn extended(run: Term, word: &str) -> Term {
    hash([&run.to_le_bytes(), plain(word).as_bytes()])
}

impl Sought {
    pub fn of<'f>(facts: impl Iterator<Item = &'f Held>) -> Self {
        let mut sought = Self::default();
        for fact in facts.filter(|fact| fact.value.is_string() || fact.value.is_number()) {
            let value = name_key(&fact.gist());
            if let Some(phrase) = (value.len() < TOO_LONG_TO_SEEK)
                .then(|| sought.phrase(&value))
                .flatten()
            {
                let is_code = value.len() >= CODE_BYTES
                    && value.contains(|c: char| c.is_ascii_digit() || c == '@');
                let least = if value.contains(char::is_alphabetic) {
                    TELLING_WORD
                } else {
                    TELLING_NUMBER
                };
                // The name of an illness or a drug means nothing else, and tells of the fact wherever it stands.
                let is_medical = ["condition", "medication"].contains(&&*fact.slot.attribute)
                    && value.len() >= least;
                phrase.is_unmistakable |=
                    is_code || is_medical || term_set(&value).len() >= PHRASE_WORDS;
                phrase.is_telling = value.len() >= least;
                phrase
                    .facts
                    .extend((phrase.facts.len() < FACTS_A_VALUE).then(|| fact.record.clone()));
            }
        }
        sought
    }

    /// Adds a whole sentence, which goes wherever it stands.
    pub fn add_sentence(&mut self, sentence: &str) {
        if let Some(phrase) = self.phrase(sentence) {
            (phrase.is_unmistakable, phrase.is_telling) = (true, true);
        }
    }

    fn phrase(&mut self, text: &str) -> Option<&mut Phrase> {
        let mut last = None;
        for word in words(text) {
            self.words.insert(hash([&*plain(&text[word.clone()])]));
            let run = extended(last.unwrap_or_default(), &text[word]);
            self.runs.entry(run).or_default();
            last = Some(run);
        }
        let at = *self.runs.get_mut(&last?)?.get_or_insert(self.values.len());
        if at == self.values.len() {
            self.values.push(Phrase::default());
        }
        self.values.get_mut(at)
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Takes note of a fact that stays.
    pub fn spare(&mut self, fact: &Held) {
        for (_, at) in self.places(&fact.text()) {
            (self.values[at].is_held, self.values[at].is_unmistakable) = (true, false);
            self.holders.insert(fact.number);
        }
    }

    /// Whether `clause`, which is the fact's own, says one of the erased facts again of the same subject.
    pub fn is_restated(&self, fact: &FactRecord, clause: &str) -> bool {
        self.find(clause).iter().any(|(range, phrase)| {
            phrase
                .facts
                .iter()
                .any(|erased| erased.slot.subject == fact.slot.subject)
                && phrase.is_meant(clause, range.start)
        })
    }

    /// Whether a word is one of a value's.
    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(&hash([&*plain(word)]))
    }

    pub fn is_holder(&self, fact: Number) -> bool {
        self.holders.contains(&fact)
    }

    /// Where the values stand in `text` as whole words, in order, and the longest first among those that start together.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, &Phrase)> {
        self.places(text)
            .into_iter()
            .map(|(range, at)| (range, &self.values[at]))
            .collect()
    }

    fn places(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let words = if self.is_empty() {
            Vec::new()
        } else {
            words(text)
        };
        let mut found = Vec::new();
        for (start, first) in words.iter().enumerate() {
            let (mut run, before) = (0, found.len());
            for word in &words[start..] {
                run = extended(run, &text[word.clone()]);
                let Some(value) = self.runs.get(&run) else {
                    break;
                };
                found.extend(value.map(|at| (first.start..word.end, at)));
            }
            found[before..].reverse();
        }
        found
    }
}

impl Phrase {
    /// Whether a sentence that holds the value at `place` is about one of the erased facts.
    pub fn is_meant(&self, sentence: &str, place: usize) -> bool {
        let is_owned = sentence[..place]
            .split_whitespace()
            .next_back()
            .is_some_and(|word| word.eq_ignore_ascii_case("my"));
        let is_about = |fact: &FactRecord| {
            is_echo(sentence, fact, false) || is_owned && fact.slot.subject == USER
        };
        self.facts.iter().any(is_about)
    }
}
