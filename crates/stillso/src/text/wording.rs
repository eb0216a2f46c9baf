//! What do a sentence's small words say?
//!
//! Whether it is about the speaker, whether it denies, and what it asks. These are closed classes of English, and
//! each is listed here once.

use super::sentences::sentences;
use super::terms::{plain, term, term_set, words};

/// Whether a word, in lower case, means the speaker, alone or with their team.
pub(crate) fn is_first_person(word: &str) -> bool {
    matches!(
        word,
        "i" | "im" | "me" | "my" | "mine" | "we" | "us" | "our"
    )
}

pub(crate) fn mentions_speaker(text: &str) -> bool {
    words(text)
        .into_iter()
        .any(|word| is_first_person(&plain(&text[word])))
}

/// Whether a clause holds a negation.
pub(crate) fn denies(clause: &str) -> bool {
    let is_negation = |word: &str| {
        matches!(
            word,
            "no" | "not" | "never" | "cannot" | "dont" | "cant" | "without"
        )
    };
    clause.contains("n't")
        || clause.contains("n’t")
        || words(clause)
            .into_iter()
            .any(|word| is_negation(&plain(&clause[word])))
}

/// Whether a turn speaks of somebody else's keeping or forgetting, as a request to a memory must. "I don't remember" is
/// the speaker's own.
pub(crate) fn speaks_of_keeping(turn: &str) -> bool {
    let keeping = term_set(
        "remember forget memory memorise memorize record save store keep retain log note delete erase remove wipe scrub \
         drop clear unsay confidential private secret",
    );
    let said: Vec<_> = words(turn)
        .into_iter()
        .map(|word| plain(&turn[word]))
        .collect();
    (0..said.len()).any(|at| {
        let mut before = said[..at].iter().rev().map(|word| &**word);
        let subject = before.find(|word| {
            !matches!(
                *word,
                "t" | "don" | "dont" | "do" | "not" | "can" | "cant" | "didn" | "always" | "never"
            )
        });
        term(&said[at]).is_some_and(|word| keeping.contains(&word)) && subject != Some("i")
    })
}

/// The question with which a turn ends or all but ends, or nothing.
pub(crate) fn closing_question(turn: &str) -> &str {
    /// A question further from the end than this many bytes is not what the reply answers.
    const END: usize = 300;
    let end = &turn[turn.ceil_char_boundary(turn.len().saturating_sub(END))..];
    let said = sentences(end)
        .into_iter()
        .filter(|sentence| sentence.spoken)
        .map(|sentence| &end[sentence.range]);
    said.rev()
        .find(|sentence| sentence.ends_with('?'))
        .unwrap_or_default()
}
