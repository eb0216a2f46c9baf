//! Under which words is a text found?
//!
//! Under its [terms](super::terms), which are stemmed as English, and under two more kinds of word.
//!
//! | Text | Also found by |
//! |---|---|
//! | `parseRetryHeader` | parse, retry, header |
//! | "Моя сестра работает врачом" | сестр, работа, врач: its stems in the language that it is in |
//!
//! A question is too short to tell its language from, so it is stemmed in each language that an index holds.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use rust_stemmers::{Algorithm, Stemmer};
use whatlang::{Detector, Lang};

use super::terms::{Term, hash, plain, term_at, terms, words};

const STEMMERS: [(Lang, Algorithm); 17] = [
    (Lang::Ara, Algorithm::Arabic),
    (Lang::Dan, Algorithm::Danish),
    (Lang::Deu, Algorithm::German),
    (Lang::Ell, Algorithm::Greek),
    (Lang::Fin, Algorithm::Finnish),
    (Lang::Fra, Algorithm::French),
    (Lang::Hun, Algorithm::Hungarian),
    (Lang::Ita, Algorithm::Italian),
    (Lang::Nld, Algorithm::Dutch),
    (Lang::Nob, Algorithm::Norwegian),
    (Lang::Por, Algorithm::Portuguese),
    (Lang::Ron, Algorithm::Romanian),
    (Lang::Rus, Algorithm::Russian),
    (Lang::Spa, Algorithm::Spanish),
    (Lang::Swe, Algorithm::Swedish),
    (Lang::Tam, Algorithm::Tamil),
    (Lang::Tur, Algorithm::Turkish),
];
/// In plain ASCII, fewer words than this say nothing of their language.
const FEWEST_WORDS: usize = 4;
/// A longer word is a hash or some other code, with neither parts nor a stem.
const LONGEST_WORD: usize = 64;

/// A language other than English that has a stemmer.
#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, borsh::BorshSerialize, borsh::BorshDeserialize,
)]
pub(crate) struct Language(u8);

impl Language {
    pub fn stem(self, word: &str) -> Option<Term> {
        let (language, algorithm) = STEMMERS.get(usize::from(self.0))?;
        let word = Some(word).filter(|word| word.len() <= LONGEST_WORD)?;
        let lower = word.to_lowercase().replace('ё', "е");
        let stem = Stemmer::create(*algorithm).stem(&lower);
        Some(hash([language.code(), &plain(&stem)]))
    }

    fn of(text: &str, words: &[&str]) -> Option<Self> {
        static DETECTOR: LazyLock<Detector> = LazyLock::new(|| {
            let languages = STEMMERS.iter().map(|(language, _)| *language);
            Detector::with_allowlist(languages.chain([Lang::Eng]).collect())
        });
        // Detection costs many times what the rest of indexing does, and most texts show at once that they are English.
        let is_english = |word: &&str| {
            [
                "the", "and", "you", "it", "this", "that", "with", "my", "to", "of", "for", "is",
                "we",
            ]
            .iter()
            .any(|small| word.eq_ignore_ascii_case(small))
        };
        let english = words.iter().filter(|word| is_english(word)).count();
        if english * 10 > words.len() || text.is_ascii() && words.len() < FEWEST_WORDS {
            return None;
        }
        let found = DETECTOR.detect_lang(text)?;
        let place = STEMMERS
            .iter()
            .position(|(language, _)| *language == found)?;
        Some(Self(place as u8))
    }
}

#[derive(Default)]
pub(crate) struct Keywords {
    pub terms: Vec<Term>,
    /// Other forms of the same words, which do not make the text longer.
    pub forms: Vec<Term>,
    pub language: Option<Language>,
}

impl Keywords {
    pub fn of(text: &str) -> Self {
        let ranges = words(text);
        let said: Vec<_> = ranges.iter().map(|word| &text[word.clone()]).collect();
        let language = Language::of(text, &said);
        let stems = said.iter().filter_map(|word| language?.stem(word));
        Self {
            terms: ranges.iter().filter_map(|it| term_at(text, it)).collect(),
            forms: said
                .iter()
                .flat_map(|word| parts(word))
                .chain(stems)
                .collect(),
            language,
        }
    }
}

/// The terms of an identifier's parts. Any other word has none.
pub(crate) fn parts(word: &str) -> Vec<Term> {
    let has_hump = word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
        && word.bytes().any(|byte| byte.is_ascii_lowercase());
    if has_hump && word.len() <= LONGEST_WORD {
        terms(&word.to_snake_case())
    } else {
        Vec::new()
    }
}
