//! Does this full stop, question mark or exclamation mark end a sentence?
//!
//! Each is judged by the few words around it, so the work is linear in the text.

use std::ops::Range;

use super::listed;
use super::quotes::Quotes;
use crate::text::markup::after_closing;

/// Abbreviations that always lead on to something.
const LEADING: &str = "e.g i.e eg ie vs cf viz mr mrs approx incl excl esp";
const ABBREVIATIONS: &str =
    "dr prof st mt jr sr inc ltd corp bros dept univ ave blvd rd etc ph.d phd esq sgt capt lt mme";
/// Abbreviations that are ordinary words or units in lower case.
const CAPITALISED: &str = "Ms Co Gen Rev Col Gov Sen Rep Fr Ft Hon Pres Maj Adm Ste";
const BEFORE_NUMBER: &str = "no nos vol fig pp ch sec art op apt ext ca est ver jan feb mar apr jun jul aug sep sept oct nov dec";
/// Words after which a single letter is a label, not an initial.
const LABELS: &str =
    "vitamin plan type option grade series building block gate room team size hepatitis in use";
const PRONOUNS: &str = "i im ive we my our it its he she they you this that there";
const OPENERS: &str = "the a an his her their your these those but so also now then please can could what how why when \
                       where who do does did any anyway btw thanks just let lets actually sorry";
/// Words that carry on a sentence whose subject ended in a mark.
const CONTINUATIONS: &str = "is was are were has had of by";

/// The end of the first sentence of `line`.
pub(super) fn next(text: &str, line: Range<usize>, quotes: &Quotes) -> usize {
    let rest = text[line.clone()].trim_start();
    let start = line.end - rest.len();
    let mut at = 0;
    while let Some(offset) = rest[at..].find(is_mark) {
        let (before, tail) = rest.split_at(at + offset);
        let marks = &tail[..tail.len() - tail.trim_start_matches(is_mark).len()];
        let after = after_closing(tail[marks.len()..].trim_start_matches(is_closer));
        at = rest.len() - after.len();
        let is_enclosed = before.len() + marks.len() < at;
        let ends = marks.contains(needs_no_space)
            || (after.starts_with(char::is_whitespace)
                && ends_sentence(before, marks, is_enclosed, after));
        if ends && !quotes.forbid_stop(start + at) {
            return start + at;
        }
    }
    line.end
}

fn ends_sentence(before: &str, marks: &str, is_enclosed: bool, after: &str) -> bool {
    let mut earlier = before
        .rsplit(char::is_whitespace)
        .map(|word| word.trim_start_matches(|c: char| !c.is_alphanumeric()));
    let word = earlier.next().unwrap_or_default();
    let previous = earlier.next().unwrap_or_default();
    let mut later = after.split_whitespace();
    let next = later.next().unwrap_or_default();
    let second = later.next().unwrap_or_default();
    let is_lower = next.starts_with(char::is_lowercase);
    let opens = !is_initials(next.trim_end_matches('.')) || !next.ends_with('.');
    let opens = opens && (listed(PRONOUNS, stem(next)) || listed(OPENERS, stem(next)));
    let carries_on = is_lower && listed(CONTINUATIONS, next) && !listed(PRONOUNS, stem(second));
    let in_capitalised = before
        .trim_start_matches(['"', '“', '\'', '‘', '('])
        .starts_with(char::is_uppercase);
    let after_name = word.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit());
    match marks {
        "." if !is_enclosed && (listed(LEADING, word) || is_numbered(word, next)) => false,
        "." if !is_enclosed && is_abbreviation(word, previous) => {
            let closes_list_or_time = listed("etc a.m p.m", word) && is_plain_capitalised(next);
            closes_list_or_time || (opens && (!is_lower || listed("i we my our", stem(next))))
        }
        "." if is_enclosed => {
            !(carries_on || (is_lower && in_capitalised && !listed(PRONOUNS, stem(next))))
        }
        "." => !(carries_on && in_capitalised && word.starts_with(char::is_uppercase)),
        ".." => true,
        _ if marks.ends_with(['.', '…']) => !is_lower || listed(PRONOUNS, stem(next)),
        _ => {
            !(is_lower && !opens && (is_enclosed || (in_capitalised && (after_name || carries_on))))
        }
    }
}

fn is_numbered(word: &str, next: &str) -> bool {
    next.starts_with(|c: char| c.is_ascii_digit()) && listed(BEFORE_NUMBER, word)
}

fn is_abbreviation(word: &str, previous: &str) -> bool {
    let is_label = word.len() == 1
        && (listed(LABELS, previous) || previous.starts_with(|c: char| c.is_ascii_digit()));
    (is_initials(word) && !is_label)
        || listed(ABBREVIATIONS, word)
        || CAPITALISED.split(' ').any(|entry| entry == word)
}

/// "K", "D.C" or "J.-P", without the last full stop.
fn is_initials(word: &str) -> bool {
    word.split('.').all(|part| {
        let mut letters = part.trim_start_matches('-').chars();
        letters
            .next()
            .is_some_and(|c| c.is_uppercase() || c.is_lowercase())
            && letters.next().is_none()
    })
}

/// A capitalised word that is neither a time zone nor a day, which would belong to the time before it.
fn is_plain_capitalised(word: &str) -> bool {
    let word = stem(word);
    word.starts_with(char::is_uppercase)
        && word.contains(char::is_lowercase)
        && !word.ends_with("day")
}

/// The word without its punctuation or contraction: "I" for "I'm".
fn stem(word: &str) -> &str {
    word.split(|c: char| !c.is_alphanumeric())
        .find(|part| !part.is_empty())
        .unwrap_or_default()
}

fn is_mark(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '؟' | '।') || needs_no_space(c)
}

fn needs_no_space(c: char) -> bool {
    matches!(c, '。' | '！' | '？' | '｡')
}

fn is_closer(c: char) -> bool {
    matches!(
        c,
        '"' | '\'' | '”' | '’' | '»' | ')' | ']' | '」' | '』' | '）' | '*' | '_' | '`'
    )
}
