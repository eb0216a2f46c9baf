//! Which words make a value, a subject or a clause?
//!
//! The network scores words one at a time. Here its scores become whole spans.

use std::ops::Range;

use super::network::{Marks, SpanRole, WordTag};
use super::window::Excerpt;
use crate::text::terms::{plain, term};

/// A word is in an anchor from this chance, or from this share of the sentence's best, if that is less. A sentence
/// that has passed the gate so has an anchor, even if the network cannot choose among its words.
const INSIDE: f32 = 0.5;
const SHARE_OF_BEST: f32 = 0.7;
/// A word has a role from this chance. An open attribute must have words, so any sign of them will do.
const PLAYS: f32 = 0.5;
const PLAYS_AT_ALL: f32 = 0.02;
/// Added to the log odds that a word is in a clause. A word too many is harmless, and one too few may be a condition.
const LONGER: f32 = 1.0;
/// A name may be split at this many small words, as "Bank of England" is.
const GAP: usize = 2;
/// A clause that stops this few words short of a pause was cut, and what was cut may be its condition.
const TAIL: usize = 5;
/// These begin another clause.
const CONJUNCTIONS: [&str; 6] = ["and", "but", "or", "so", "because", "which"];

/// The runs among the words `within` that are values, keys, or cues of claims with no value.
pub(super) fn anchors(
    window: &Excerpt,
    tags: &[WordTag],
    within: &Range<usize>,
) -> Vec<Range<usize>> {
    let best = within
        .clone()
        .filter(|&at| is_word(window, at))
        .map(|at| tags[at].inside)
        .fold(0.0, f32::max);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in within
        .clone()
        .filter(|&at| tags[at].inside >= INSIDE.min(SHARE_OF_BEST * best))
    {
        let begins = at == window.asked || (tags[at].begins && !window.is_glued(at));
        match runs.last_mut() {
            Some(run) if run.end == at && !begins => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut whole: Vec<Range<usize>> = Vec::new();
    for run in runs
        .into_iter()
        .filter_map(|run| tidy(window, whole_name(window, run, within)))
    {
        match whole.last_mut() {
            Some(last) if run.start < last.end => last.end = last.end.max(run.end),
            _ => whole.push(run),
        }
    }
    whole
}

/// Takes in the article of a name that has its own, as "The Hague" does.
fn whole_name(window: &Excerpt, run: Range<usize>, within: &Range<usize>) -> Range<usize> {
    let has_article = run.start > within.start + 1
        && window.word(run.start - 1) == "The"
        && is_word(window, run.start - 2);
    run.start - usize::from(has_article)..run.end
}

/// The runs of words that play `role`. With `needed`, the likeliest are given even if they are not likely.
pub(super) fn playing(
    window: &Excerpt,
    labels: &Marks,
    role: SpanRole,
    anchor: &Range<usize>,
    needed: bool,
) -> Vec<Range<usize>> {
    let chance = |at: usize| {
        if anchor.contains(&at) {
            0.0
        } else {
            labels.roles[at][role as usize]
        }
    };
    let best = (0..window.words.len()).map(chance).fold(0.0, f32::max);
    if best < if needed { PLAYS_AT_ALL } else { PLAYS } {
        return Vec::new();
    }
    let chosen: Vec<_> = (0..window.words.len())
        .filter(|&at| chance(at) >= PLAYS * best)
        .collect();
    let runs = chosen
        .chunk_by(|a, b| a + 1 == *b)
        .filter_map(|run| tidy(window, run[0]..run[run.len() - 1] + 1));
    let mut runs: Vec<_> = runs
        .filter(|run| run.end <= anchor.start || anchor.end <= run.start)
        .collect();
    runs.dedup();
    runs
}

/// The one name that plays `role`.
pub(super) fn name(
    window: &Excerpt,
    labels: &Marks,
    role: SpanRole,
    anchor: &Range<usize>,
) -> Option<Range<usize>> {
    let runs = playing(window, labels, role, anchor, false);
    let weight = |run: &Range<usize>| {
        run.clone()
            .map(|at| labels.roles[at][role as usize])
            .sum::<f32>()
    };
    let heaviest = runs
        .iter()
        .max_by(|a, b| weight(a).total_cmp(&weight(b)))?
        .clone();
    let near = || {
        runs.iter()
            .filter(|run| run.start <= heaviest.end + GAP && heaviest.start <= run.end + GAP)
    };
    let joined = near().map(|run| run.start).min()?..near().map(|run| run.end).max()?;
    let crosses =
        joined.contains(&anchor.start) || window.phrase(&joined).contains([':', ';', '?', '\n']);
    let run = if crosses { heaviest } else { joined };
    let spelt_short = window.word(run.end) == "(" && window.word(run.end + 2) == ")";
    let is_abbreviation = spelt_short && !window.word(run.end + 1).contains(char::is_lowercase);
    tidy(window, run.clone()).map(|tidy| {
        if is_abbreviation {
            run.start..run.end + 3
        } else {
            tidy
        }
    })
}

/// A subject's name with what was cut from it, or two things would be taken for one. No name begins or ends with a
/// small word next to a capital, as "in the Garden" does in "The Song in the Garden".
pub(super) fn uncut(
    window: &Excerpt,
    mut run: Range<usize>,
    anchor: &Range<usize>,
    sentence: &Range<usize>,
) -> Range<usize> {
    let is_free =
        |at: usize| sentence.contains(&at) && !anchor.contains(&at) && is_word(window, at);
    let is_capital = |at: usize| is_free(at) && window.word(at).starts_with(char::is_uppercase);
    let is_small = |at: usize| is_free(at) && !is_capital(at) && term(window.word(at)).is_none();
    if !run.clone().any(is_capital) {
        return run;
    }
    let beyond = |words: &mut dyn Iterator<Item = usize>| {
        let mut words = words.skip_while(|&at| is_small(at));
        words.by_ref().take_while(|&at| is_capital(at)).last()
    };
    if is_small(run.start) && window.word(run.start) != "the" {
        run.start = beyond(&mut (sentence.start..run.start).rev()).unwrap_or(run.start);
    }
    if is_small(run.end - 1) {
        run.end = beyond(&mut (run.end..sentence.end)).map_or(run.end, |last| last + 1);
    }
    // The "I" of "Charles I died" is a number. That of "the Volvo I drive" and "Ana I think" is not.
    let next = window.word(run.end + 1);
    let is_of_a_third = ["is", "was", "has", "of"].contains(&next)
        || next.len() > 3 && (next.ends_with('s') || next.ends_with("ed"))
        || window.is_glued(run.end + 1) && window.word(run.end + 2) == "s";
    let is_described = run.start > 0
        && ["the", "a", "that", "this", "my"].contains(&&*plain(window.word(run.start - 1)));
    let is_numbered = is_free(run.end)
        && window.word(run.end) == "I"
        && is_capital(run.end - 1)
        && is_of_a_third
        && !is_described;
    run.start..run.end + usize::from(is_numbered)
}

/// The stretch of `sentence` around the anchor whose words are likeliest to be its clause.
pub(super) fn clause(
    window: &Excerpt,
    labels: &Marks,
    anchor: &Range<usize>,
    sentence: &Range<usize>,
) -> Range<usize> {
    let reach = |words: &mut dyn Iterator<Item = usize>| {
        let sums = words.scan(0.0, |sum, at| {
            *sum += labels.clause[at] + LONGER;
            Some(*sum)
        });
        (1..)
            .zip(sums)
            .fold(
                (0, 0.0),
                |best, next| if next.1 > best.1 { next } else { best },
            )
            .0
    };
    if !sentence.contains(&anchor.start) {
        return tidy(window, sentence.clone()).unwrap_or(sentence.clone());
    }
    let start = anchor.start - reach(&mut (sentence.start..anchor.start).rev());
    let end = anchor.end + reach(&mut (anchor.end..sentence.end));
    // A clause does not end in mid-air, on an "and" or an "in".
    let is_loose = |at: usize| {
        is_word(window, at)
            && term(window.word(at)).is_none()
            && is_word(window, at + 1)
            && at + 1 < sentence.end
            && !window.is_glued(at)
    };
    let end = (anchor.end..end)
        .rev()
        .take_while(|&at| is_loose(at))
        .last()
        .unwrap_or(end);
    let mut clause = tidy(window, start..end).unwrap_or(start..end);
    // "I'm" and "don't" are three words each, and a clause never parts them.
    let is_apostrophe = |at: usize| ["'", "’"].contains(&window.word(at)) && window.is_glued(at);
    if clause.start >= 2 && window.is_glued(clause.start) && is_apostrophe(clause.start - 1) {
        clause.start -= 2;
    }
    if is_apostrophe(clause.end)
        && window.is_glued(clause.end + 1)
        && is_word(window, clause.end + 1)
    {
        clause.end += 2;
    }
    let is_open =
        |mark: &str| clause.clone().filter(|&at| window.word(at) == mark).count() % 2 == 1;
    let closes = ["\"", "`"]
        .into_iter()
        .any(|mark| window.word(clause.end) == mark && is_open(mark));
    clause.start..clause.end + usize::from(closes)
}

/// Takes in the short tail between a sentence's last clause and the next pause, as in "I work at Acme on Mondays".
pub(super) fn finished(
    window: &Excerpt,
    clause: Range<usize>,
    sentence: &Range<usize>,
) -> Range<usize> {
    let pauses = |at: &usize| {
        let is_inside_a_word =
            window.is_glued(*at) && window.is_glued(at + 1) && is_word(window, at + 1);
        (!is_word(window, *at) && !is_inside_a_word)
            || CONJUNCTIONS.contains(&window.word(*at).to_lowercase().as_str())
    };
    let pause = (clause.end..sentence.end)
        .find(pauses)
        .unwrap_or(sentence.end);
    if pause > clause.end && pause - clause.end <= TAIL && window.word(pause) != "?" {
        clause.start..pause
    } else {
        clause
    }
}

fn is_word(window: &Excerpt, at: usize) -> bool {
    window.word(at).chars().any(char::is_alphanumeric)
}

/// Widens a run to whole addresses, codes and prices, and drops loose punctuation from its ends.
fn tidy(window: &Excerpt, mut run: Range<usize>) -> Option<Range<usize>> {
    let (word, is_glued) = (|at| window.word(at), |at| window.is_glued(at));
    let joins = |at: usize| {
        let digits = |at: usize| word(at).bytes().all(|byte| byte.is_ascii_digit());
        let between =
            is_glued(at) && is_glued(at + 1) && (is_word(window, at + 1) || word(at) != ".");
        between
            && ("-_.@/:+&=".contains(word(at))
                || (word(at) == "," && digits(at - 1) && digits(at + 1)))
    };
    let inside = |at: usize| is_word(window, at) || joins(at);
    run.start = run.clone().find(|&at| is_word(window, at))?;
    run.end = run.clone().rfind(|&at| is_word(window, at))? + 1;
    while is_glued(run.start) && inside(run.start - 1) {
        run.start -= 1;
    }
    while is_glued(run.end) && (inside(run.end) || "%+#".contains(word(run.end))) {
        run.end += 1;
    }
    if is_glued(run.start)
        && "$€£¥#@/.-~+".contains(word(run.start - 1))
        && !is_glued(run.start - 1)
    {
        run.start -= 1;
    }
    let count = |mark: &str| run.clone().filter(|&at| word(at) == mark).count();
    let unclosed = (word(run.end) == ")" && count("(") > count(")"))
        || (word(run.end) == ">" && count("<") + count(">") > 0)
        || (word(run.end) == "." && word(run.end + 1) == "." && word(run.end + 2) != ".");
    Some(run.start..run.end + usize::from(unclosed))
}
