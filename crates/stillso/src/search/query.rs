//! What does a question ask?
//!
//! A question is read once, for every index: its vector, its terms, the model's state for each word,
//! and the common attributes that it may ask for. Which words are names depends on the index: in "Who
//! runs Acme Labs?" the longest run that is a known entity counts, so "Acme Labs" comes before "Acme".

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use crate::model::Vector;
use crate::providers::Word;
use crate::text::keywords::parts;
use crate::text::terms::{Term, is_within, node_of, plain, term_at, term_set, words};
use crate::text::vocabulary::common;
use crate::text::wording::is_first_person;
use stillso_simd::dot;

/// The most words in an entity's name, and in the part of a query that is searched for names.
const NAME: usize = 12;
const NAMES_WITHIN: usize = 200;
/// The chance from which an attribute's own words are looked for in texts.
const SURELY_ASKED: f32 = 0.5;
/// Keeps a vector of zeros from being divided by zero.
const LEAST_LENGTH: f32 = 1e-9;

#[derive(Clone)]
pub(crate) struct Query {
    pub text: String,
    pub vector: Vector,
    /// Distinct and sorted.
    pub terms: Vec<Term>,
    pub(super) words: Vec<QueryWord>,
    /// The common attributes that it may be about, with their chances.
    pub(super) asks: Vec<(&'static str, f32)>,
}

#[derive(Clone)]
pub(super) struct QueryWord {
    pub range: Range<usize>,
    pub plain: String,
    pub term: Option<Term>,
    /// Its last-layer state, of length one.
    pub state: Vec<f32>,
}

/// Some words of a query that name a known entity.
#[derive(Clone)]
pub(super) struct Named {
    pub node: Term,
    pub words: Range<usize>,
}

impl Query {
    pub fn new(
        text: &str,
        vector: &[f32],
        states: &[Word],
        asks: Vec<(&'static str, f32)>,
    ) -> Self {
        let word = |range: Range<usize>| {
            let state = states
                .iter()
                .find(|word| word.range.contains(&range.start))
                .map(|word| unit(&word.state));
            let (plain, term) = (plain(&text[range.clone()]).into(), term_at(text, &range));
            QueryWord {
                plain,
                term,
                state: state.unwrap_or_default(),
                range,
            }
        };
        let words: Vec<_> = words(text).into_iter().map(word).collect();
        let mut terms: Vec<_> = words.iter().filter_map(|word| word.term).collect();
        terms.sort_unstable();
        terms.dedup();
        Self {
            text: text.into(),
            vector: Vector::quantize(vector),
            terms,
            words,
            asks,
        }
    }

    pub(super) fn asks(&self, attribute: &str) -> f32 {
        self.asks
            .iter()
            .find(|(name, _)| *name == attribute)
            .map_or(0.0, |(_, chance)| *chance)
    }

    /// The words that say something, each once, with their terms.
    pub(super) fn distinct_words(&self) -> impl Iterator<Item = (&QueryWord, Term)> {
        let mut seen = HashSet::new();
        let said = self
            .words
            .iter()
            .filter_map(|word| Some((word, word.term?)));
        said.filter(move |(_, term)| seen.insert(*term))
    }

    /// The terms of its identifiers and longer numbers.
    pub(super) fn codes(&self) -> impl Iterator<Item = Term> {
        let is_code = |word: &str| {
            word.len() > 2 && word.contains(|letter: char| letter.is_ascii_digit())
                || !parts(word).is_empty()
        };
        let codes = self
            .distinct_words()
            .filter(move |(word, _)| is_code(&self.text[word.range.clone()]));
        codes.map(|(_, term)| term)
    }

    /// The words that the vocabulary lists for an attribute, if the question names it and surely asks for it.
    pub(super) fn listed_terms(&self) -> impl Iterator<Item = Term> {
        let asked = self
            .asks
            .iter()
            .filter(|(_, chance)| *chance > SURELY_ASKED);
        let asked = asked.filter_map(|(name, _)| common(name));
        let named = asked.filter(|it| !it.is_generic() && is_within(&self.terms, &it.terms));
        named.flat_map(|attribute| attribute.terms.iter().copied())
    }

    pub(super) fn has(&self, wanted: &[&str]) -> bool {
        self.words.iter().any(|word| wanted.contains(&&*word.plain))
    }

    fn has_run(&self, runs: &[[&str; 2]]) -> bool {
        self.words
            .windows(2)
            .any(|pair| runs.contains(&[&pair[0].plain, &pair[1].plain]))
    }

    /// Whether it asks for a count, an amount or a time of day.
    pub fn wants_a_number(&self) -> bool {
        self.has_run(&[
            ["how", "many"],
            ["how", "much"],
            ["how", "long"],
            ["how", "old"],
            ["what", "time"],
        ])
    }

    /// The words after "how many", up to the first that says nothing.
    fn after_many(&self) -> impl Iterator<Item = &QueryWord> {
        let after = self
            .words
            .iter()
            .skip_while(|word| word.plain != "many")
            .skip(1);
        after.take_while(|word| word.term.is_some())
    }

    pub fn counted(&self) -> Vec<Term> {
        self.after_many().filter_map(|word| word.term).collect()
    }

    pub fn counted_words(&self) -> String {
        let words: Vec<_> = self.after_many().map(|word| &*word.plain).collect();
        words.join(" ")
    }

    /// Whether it asks why, which a bare value never tells.
    pub fn wants_a_reason(&self) -> bool {
        self.has(&["why", "reason"])
    }

    /// Whether it asks for what was so before the present value.
    pub fn wants_an_earlier_value(&self) -> bool {
        self.has_run(&[["used", "to"], ["use", "to"], ["at", "first"]])
            || self.has(&[
                "originally",
                "initially",
                "previously",
                "previous",
                "formerly",
                "former",
                "before",
                "earlier",
            ])
    }

    /// Whether a day that it names is more likely one to come.
    pub fn looks_ahead(&self) -> bool {
        !self.has(&["did", "was", "were", "had", "happened"])
    }

    /// Whether it asks how things once were, so that the newest word on them is not the answer.
    pub fn looks_back(&self) -> bool {
        self.wants_an_earlier_value()
            || self.has_run(&[["when", "did"], ["when", "was"], ["first", "time"]])
            || self.has(&["ago"])
    }

    /// Whether it asks for the open tasks, whatever they are.
    pub fn wants_the_tasks(&self) -> bool {
        let is_of_tasks = self.has_run(&[["to", "do"], ["to", "dos"]])
            || self.has(&["todo", "todos", "tasks", "errands"]);
        if !is_of_tasks {
            return false;
        }
        let usual = term_set(
            "still need left list open outstanding remaining pending else thing todo dos task errand got supposed meant show remind",
        );
        self.terms.iter().all(|term| usual.contains(term))
    }

    /// Whether it asks where, or in what.
    pub(super) fn wants_a_place(&self) -> bool {
        let mut ends = self.words.first().into_iter().chain(self.words.last());
        ends.any(|word| ["where", "in"].contains(&&*word.plain))
    }

    /// The word that says what sort of thing is wanted: "company", in "Which company makes it?"
    pub(super) fn wanted_sort(&self) -> Option<usize> {
        let asking = self
            .words
            .iter()
            .position(|word| ["which", "what"].contains(&&*word.plain));
        asking.filter(|&at| at < 2).map(|at| at + 1)
    }

    pub fn is_first_person(&self) -> bool {
        self.is_first_person_beside(&[])
    }

    /// The same, where the "I" of a known name such as "Charles I" is nobody.
    pub(super) fn is_first_person_beside(&self, named: &[Named]) -> bool {
        // "Tell me about Ines" is not about the speaker.
        let is_told = self.has(&["tell", "show", "remind"]);
        let is_in_a_name = |at: usize| {
            let mut names = named
                .iter()
                .filter(|it| it.words.len() > 1 && it.words.contains(&at));
            names.any(|it| {
                it.words.clone().all(|at| {
                    self.is_capitalised(at) || at > it.words.start && self.words[at].term.is_none()
                })
            })
        };
        self.words.iter().enumerate().any(|(at, word)| {
            is_first_person(&word.plain) && !(is_told && word.plain == "me" || is_in_a_name(at))
        })
    }

    /// The longest runs of words for which `exists` holds.
    pub(super) fn named(&self, exists: impl Fn(Term) -> bool) -> Vec<Named> {
        let words: Vec<Cow<str>> = self
            .words
            .iter()
            .take(NAMES_WITHIN)
            .map(|word| Cow::from(&word.plain))
            .collect();
        let mut found: Vec<Named> = Vec::new();
        for start in 0..words.len() {
            let runs = (start + 1..=words.len().min(start + NAME))
                .rev()
                .map(|end| start..end);
            let mut named = runs.map(|run| Named {
                node: node_of(&words[run.clone()]),
                words: run,
            });
            // One small word is a name only when it is capitalised in mid-sentence.
            let says = |at: usize| {
                self.words[at].term.is_some()
                    || (self.is_capitalised(at) && self.words[at].plain != "i")
            };
            let longest = named.find(|named| exists(named.node) && named.words.clone().any(says));
            found.extend(longest.filter(|named| {
                found
                    .last()
                    .is_none_or(|last| last.words.end < named.words.end)
            }));
        }
        found
    }

    pub(super) fn is_capitalised(&self, at: usize) -> bool {
        let range = &self.words[at].range;
        let before = self.text[..range.start].trim_end();
        !before.is_empty()
            && !before.ends_with(['.', '?', '!'])
            && self.text[range.clone()].starts_with(char::is_uppercase)
    }
}

pub(super) fn unit(vector: &[f32]) -> Vec<f32> {
    let length = dot(vector, vector).sqrt().max(LEAST_LENGTH);
    vector.iter().map(|x| x / length).collect()
}
