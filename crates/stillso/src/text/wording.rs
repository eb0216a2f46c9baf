//! What do a sentence's small words say?
//!
//! Whether it is about the speaker, whether it denies, and what it asks. These are closed classes of English, and
//! each is listed here once.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::sentences::sentences;
use super::terms::{occurrences, plain, term, term_set, words};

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

/// Where a question names somebody: by the whole name, or else by its first word alone, as "Ana" does Ana Silva.
pub(crate) fn places_of(name: &str, question: &str) -> Vec<Range<usize>> {
    let whole = occurrences(question, name);
    let Some((first, _)) = name
        .split_once(' ')
        .filter(|(first, _)| whole.is_empty() && term(first).is_some())
    else {
        return whole;
    };
    let is_capital = |text: &str| text.starts_with(char::is_uppercase);
    let mut found = occurrences(question, first);
    found.retain(|it| {
        is_capital(&question[it.clone()]) && !is_capital(question[it.end..].trim_start())
    });
    found
}

/// A question about `name` as they would ask it themselves, or `None` if it does not name them.
pub(crate) fn in_own_voice(question: &str, name: &str) -> Option<String> {
    let mut text = question.to_owned();
    let found = places_of(name, question);
    for name in found.iter().rev() {
        let owns = ["'s", "’s"]
            .into_iter()
            .find(|it| text[name.end..].starts_with(it));
        match owns {
            Some(mark) => text.replace_range(name.start..name.end + mark.len(), "my"),
            None => text.replace_range(name.clone(), "I"),
        }
    }
    (!found.is_empty()).then_some(text)
}

/// Whether a text has a name or a title in mid-sentence. One after a comma is more often whom it is said to.
pub(crate) fn gives_name(text: &str) -> bool {
    text.as_bytes().windows(4).any(|run| match run {
        [before, b' ', first, second] => {
            before.is_ascii_lowercase()
                && (first.is_ascii_uppercase() && second.is_ascii_lowercase() || *first == b'"')
        }
        _ => false,
    })
}

/// Whether a sentence does nothing but ask. "He quoted 340, is that fair?" tells something too.
pub(crate) fn only_asks(sentence: &str) -> bool {
    let opening = words(sentence)
        .first()
        .map(|word| plain(&sentence[word.clone()]));
    let is_marked = sentence.ends_with('?');
    match opening.as_deref().unwrap_or_default() {
        "what" | "whats" | "when" | "where" | "which" | "who" | "why" | "how" => {
            !sentence.ends_with(['.', '!']) && (is_marked || !sentence.contains(','))
        }
        "am" | "is" | "are" | "was" | "were" | "do" | "does" | "did" | "have" | "has" | "can"
        | "could" | "should" | "would" | "will" | "any" => is_marked,
        _ => is_marked && !mentions_speaker(sentence) && !sentence.contains([',', ';', ':', '—']),
    }
}

/// Whether a sentence says that it holds beyond the project in which it is said: "in all my repos".
pub(crate) fn speaks_of_every_project(sentence: &str) -> bool {
    let said = words(sentence)
        .into_iter()
        .map(|word| plain(&sentence[word]));
    let said: Vec<_> = said
        .filter(|word| !matches!(&**word, "of" | "my" | "our" | "the" | "other" | "future"))
        .collect();
    let projects = term_set("project repository codebase");
    said.windows(2).any(|pair| {
        matches!(
            &*pair[0],
            "all" | "every" | "any" | "each" | "across" | "whatever" | "whichever"
        ) && term(&pair[1]).is_some_and(|word| projects.contains(&word))
    })
}

/// Whether a sentence commits its speaker to something: it is in the future, about "I", "we" or what "you" will get, and
/// no question.
pub(crate) fn promises(sentence: &str) -> bool {
    static FUTURE: LazyLock<Regex> = LazyLock::new(|| {
        let speaker = r"(i|we|(our|the) \w+|someone|a colleague)( will| shall|['’]ll|( am| are| is|['’]m|['’]re) going to| promise)";
        let theirs = r"you( will| should|['’]ll) (\w+ly )?(receive|get|hear|have|see|be \w+ed)|(your|a|it)\b[\w -]{0,40} will (be \w+(ed|nt|en|id)|arrive|reach|ship|follow)";
        Regex::new(&format!(r"(?i)\b({speaker}|{theirs})\b")).expect("a valid pattern")
    });
    !sentence.trim_end().ends_with('?') && FUTURE.is_match(sentence)
}
