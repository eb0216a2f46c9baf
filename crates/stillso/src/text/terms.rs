//! Which words of a text count, and when are two spellings one word?
//!
//! A word is put in lower case without accents, dropped if it says nothing alone, given its usual
//! spelling, stemmed and hashed. So "my favorite Movies" and "the favourite film" have the same two
//! terms. A name is never stemmed: its [`node`] hashes its plain words as they stand.

use std::borrow::Cow;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The lengths of the words that are stemmed. Shorter and longer ones are compared as they stand.
const STEMMED: Range<usize> = 4..40;
/// How many bytes of a name identify its node. Any value may be taken as a name, however long.
const NAME_BYTES: usize = 256;

/// A hash of a word's stem, or of a whole name. It lives in memory only.
pub(crate) type Term = u64;

pub(crate) type TermMap<V> = std::collections::HashMap<Term, V, BuildHasherDefault<Prehashed>>;

#[derive(Default)]
pub(crate) struct Prehashed(u64);

impl Hasher for Prehashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = hash([bytes]);
    }

    fn write_u64(&mut self, term: u64) {
        self.0 = term;
    }
}

pub(crate) fn hash(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Term {
    let mut hasher = std::hash::DefaultHasher::new();
    for part in parts {
        hasher.write(part.as_ref());
        hasher.write_u8(0xff);
    }
    hasher.finish()
}

/// NFKC, lower case and single spaces.
pub(crate) fn fold(text: &str) -> String {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    };
    lower.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A name's identity. Spelling and numbers are kept, so "Dock 41" is not "Dock 42".
pub(crate) fn name_key(name: &str) -> String {
    let folded = fold(name).replace('’', "'");
    let bare = folded
        .trim_end_matches(['.', ',', '"', '”', '`'])
        .trim_start_matches(['"', '“', '`']);
    let bare = ["the ", "my ", "our "]
        .iter()
        .find_map(|word| bare.strip_prefix(word))
        .unwrap_or(bare);
    if bare.is_empty() { folded } else { bare.into() }
}

/// Scripts that put no space between words, and Hangul, which joins endings to them.
fn is_unspaced(letter: char) -> bool {
    matches!(letter as u32, 0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3040..=0x30FF | 0x3400..=0x9FFF
        | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0x20000..=0x323AF)
}

/// Where the words are. Text with no spaces gives every pair of neighbouring characters.
pub(crate) fn words(text: &str) -> Vec<Range<usize>> {
    let (mut words, mut letters) = (Vec::<Range<usize>>::new(), text.char_indices().peekable());
    let is_letter = |letter: char| {
        letter.is_alphanumeric() || (!letter.is_ascii() && is_combining_mark(letter))
    };
    while let Some((start, first)) = letters.next() {
        let mut end = start + first.len_utf8();
        if is_unspaced(first) && is_letter(first) {
            match letters
                .peek()
                .filter(|(_, next)| is_unspaced(*next) && is_letter(*next))
            {
                Some((_, next)) => words.push(start..end + next.len_utf8()),
                None if words.last().is_none_or(|pair| pair.end != end) => words.push(start..end),
                None => {}
            }
        } else if is_letter(first) {
            while let Some((_, next)) =
                letters.next_if(|&(_, next)| is_letter(next) && !is_unspaced(next))
            {
                end += next.len_utf8();
            }
            // C, C++ and C# are three words.
            let marks = text[end..]
                .bytes()
                .take(2)
                .take_while(|mark| b"+#".contains(mark))
                .count();
            words.push(start..if end - start == 1 { end + marks } else { end });
        }
    }
    words
}

/// A word in lower case, without accents.
pub(crate) fn plain(word: &str) -> Cow<'_, str> {
    if word
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    {
        return word.into();
    }
    if word.is_ascii() {
        return word.to_ascii_lowercase().into();
    }
    word.nfkd()
        .filter(|letter| !matches!(letter, '\u{300}'..='\u{36f}'))
        .collect::<String>()
        .to_lowercase()
        .into()
}

#[rustfmt::skip]
fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "about" | "all" | "also" | "am" | "an" | "and" | "any" | "are" | "as" | "at" | "be" | "been" | "being"
        | "but" | "by" | "can" | "could" | "d" | "did" | "do" | "does" | "doing" | "for" | "from" | "had" | "has"
        | "have" | "having" | "he" | "her" | "here" | "him" | "his" | "how" | "i" | "if" | "im" | "in" | "into"
        | "is" | "it" | "its" | "just" | "ll" | "m" | "me" | "mine" | "my" | "now" | "of" | "on" | "or" | "our"
        | "re" | "s" | "she" | "should" | "so" | "some" | "t" | "than" | "that" | "the" | "their" | "them" | "then"
        | "there" | "these" | "they" | "this" | "those" | "to" | "too" | "us" | "ve" | "very" | "was" | "we"
        | "were" | "what" | "whats" | "when" | "where" | "which" | "who" | "whom" | "whose" | "why" | "will"
        | "with" | "would" | "you" | "your")
}

/// Short forms, other spellings and irregular verbs, which a stemmer cannot join.
fn usual_form(word: &str) -> &str {
    match word {
        "db" | "dbs" => "database",
        "fav" | "fave" | "favorite" | "favorites" => "favourite",
        "color" | "colors" => "colour",
        "movie" | "movies" => "film",
        "prod" => "production",
        "repo" | "repos" => "repository",
        "max" => "maximum",
        "min" => "minimum",
        "mom" | "mum" => "mother",
        "dad" => "father",
        "kid" | "kids" | "children" => "child",
        "went" | "gone" => "go",
        "bought" => "buy",
        "made" => "make",
        "took" | "taken" => "take",
        "wrote" | "written" => "write",
        "got" => "get",
        "met" => "meet",
        "ran" => "run",
        "won" => "win",
        "ate" => "eat",
        "drove" => "drive",
        "taught" => "teach",
        "spoke" | "spoken" => "speak",
        "built" => "build",
        word => word,
    }
}

/// `None` for a word that says nothing alone.
pub(crate) fn term(word: &str) -> Option<Term> {
    let word = plain(word);
    if is_stop_word(&word) {
        return None;
    }
    let word = usual_form(&word);
    let stems = STEMMED.contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase());
    Some(hash([&*if stems {
        Stemmer::create(Algorithm::English).stem(word)
    } else {
        word.into()
    }]))
}

/// The term of one of a text's words. A letter alone says nothing as an article or after an apostrophe, but tells
/// "vitamin A" from "vitamin D".
pub(crate) fn term_at(text: &str, word: &Range<usize>) -> Option<Term> {
    let (before, letter, after) = (&text[..word.start], &text[word.clone()], &text[word.end..]);
    let follows_word = || {
        before
            .strip_suffix([' ', '-'])
            .is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
    };
    let names = || match letter {
        "a" | "i" | "I" => !after.starts_with([' ', '\'', '’']),
        _ => true,
    };
    term(letter).or_else(|| {
        (letter.len() == 1 && follows_word() && names()).then(|| hash([&*plain(letter)]))
    })
}

pub(crate) fn terms(text: &str) -> Vec<Term> {
    words(text)
        .iter()
        .filter_map(|word| term_at(text, word))
        .collect()
}

/// The distinct terms, sorted.
pub(crate) fn term_set(text: &str) -> Vec<Term> {
    let mut terms = terms(text);
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// Whether `part` has terms, and all of them are in `whole`.
pub(crate) fn is_within(part: &[Term], whole: &[Term]) -> bool {
    !part.is_empty() && part.iter().all(|term| whole.contains(term))
}

/// The node of the entity graph that these plain words name.
pub(crate) fn node_of(words: &[Cow<str>]) -> Term {
    let article = words.len() > 1 && matches!(&*words[0], "the" | "my" | "our");
    hash(
        words[usize::from(article)..]
            .iter()
            .map(|word| word.as_bytes()),
    )
}

pub(crate) fn node(name: &str) -> Term {
    let name = &name[..name.floor_char_boundary(NAME_BYTES)];
    node_of(
        &words(name)
            .into_iter()
            .map(|word| plain(&name[word]))
            .collect::<Vec<_>>(),
    )
}

/// Where `phrase` stands in `text` as whole words, in any letter case.
pub(crate) fn occurrences(text: &str, phrase: &str) -> Vec<Range<usize>> {
    let wanted: Vec<_> = words(phrase)
        .into_iter()
        .map(|word| plain(&phrase[word]))
        .collect();
    let (found, size) = (words(text), wanted.len().max(1));
    let matches = |run: &&[Range<usize>]| {
        run.iter()
            .map(|word| plain(&text[word.clone()]))
            .eq(wanted.iter().cloned())
    };
    found
        .windows(size)
        .filter(matches)
        .map(|run| run[0].start..run[size - 1].end)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_word_meet_and_codes_stay_apart() {
        assert_eq!(terms("my favorite Movies"), terms("the favourite film"));
        assert_eq!(node("The Café"), node("cafe"));
        assert_ne!(terms("vitamin A"), terms("vitamin D"));
        assert_eq!(terms("so I'd take a vitamin"), terms("take vitamin"));
        assert_ne!(node("C++"), node("C#"));
        assert_eq!(name_key("Ｄock  41"), name_key("dock 41"));
        assert_ne!(name_key("Dock 41"), name_key("Dock 42"));
    }

    #[test]
    fn two_chinese_characters_are_found_inside_a_sentence() {
        assert!(is_within(&terms("书店"), &terms("我常去青禾书店看书")));
        assert_eq!(occurrences("Amalia likes MALI.", "Mali"), vec![13..17]);
    }
}
