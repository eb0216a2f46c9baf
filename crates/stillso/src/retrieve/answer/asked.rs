//! Whom, which and when is a question about?
//!
//! A search finds what is near a question. What is near may still be about somebody or something else, and is then no
//! answer.
//!
//! | Question | It is about | So this is none |
//! |---|---|---|
//! | Where does my dentist live? | dentist | I live in Berlin. |
//! | Is invoice 1042 paid? | 1042 | invoice 1041 · status: paid |
//! | Did it go out on 18 March? | that day | It went out. (said on 8 March) |

use std::ops::Range;

use jiff::tz::TimeZone;

use crate::ledger::View;
use crate::model::{Category, DAY, Fact, Result, USER, as_text};
use crate::retrieve::{Hit, HitKind, Searcher, slots};
use crate::search::{Query, TOLD_WITHIN};
use crate::text::dates::{Bound, Lean, Period, has_time_word, periods};
use crate::text::keywords::Keywords;
use crate::text::terms::{Term, plain, term, term_set, words};
use crate::text::vocabulary::{attribute_key, common, is_relation, words_of};

/// How well a word must stand in for the one that a question is about: "mother" does for "parent".
const STANDS_IN: f32 = 0.4;
/// Words after "my" that only say which of them is meant.
const QUALIFIERS: &str =
    "current new main usual favourite old first last latest next own preferred best other recent";

pub(super) struct Asked<'a> {
    pub query: &'a Query,
    /// For each person or thing that it is about, the words that may name them.
    about: Vec<Vec<Term>>,
    numbers: Vec<Term>,
    /// A past or coming time that it names.
    pub period: Option<Period>,
    zone: &'a TimeZone,
}

impl<'a> Asked<'a> {
    /// `speakers` are the names of those whose own turns may answer for them.
    pub fn read(
        query: &'a Query,
        speakers: &[&str],
        (searcher, view): (&Searcher, &View),
        zone: &'a TimeZone,
    ) -> Result<Self> {
        let (text, now) = (&query.text, view.own.now);
        let times = periods(
            text,
            now,
            zone,
            if query.looks_ahead() {
                Lean::Future
            } else {
                Lean::Past
            },
        );
        let is_timed = |word: &Range<usize>| times.iter().any(|it| it.range.contains(&word.start));
        let said: Vec<_> = words(text)
            .into_iter()
            .filter(|it| !is_timed(it))
            .map(|it| &text[it])
            .collect();
        let mut about = Vec::new();
        for owned in owned_things(&said) {
            let near = searcher.lexicon.near(searcher.minilm, &plain(owned))?;
            let near = near.iter().filter(|(_, strength)| *strength >= STANDS_IN);
            let mut names: Vec<_> = near.map(|(near, _)| *near).chain(term(owned)).collect();
            // "My husband" is also whatever he is called.
            for fact in slots::current(&searcher.scope.project, view, None, owned, None)? {
                names.extend(term_set(&as_text(&fact.value)));
            }
            about.push(names);
        }
        let speakers = term_set(&speakers.join(" "));
        let named = named_subjects(&said).filter_map(term);
        about.extend(
            named
                .filter(|name| !speakers.contains(name))
                .map(|name| vec![name]),
        );
        let is_within = |at: usize| {
            let before = text[..at].trim_end().to_lowercase();
            !["before", "after", "by", "of", "to"]
                .iter()
                .any(|word| before.ends_with(&format!(" {word}")))
        };
        // Of "last week, on 3 May", the date is what counts.
        let within = times
            .iter()
            .filter(|it| it.edge == Bound::At && is_within(it.range.start));
        let period = within.max_by_key(|it| text[it.range.clone()].contains(char::is_numeric));
        let has_digit = |word: &&&str| word.contains(|letter: char| letter.is_ascii_digit());
        Ok(Self {
            query,
            about,
            numbers: said
                .iter()
                .filter(has_digit)
                .filter_map(|word| term(word))
                .collect(),
            period: period
                .filter(|it| !(it.start..it.end).contains(&now))
                .cloned(),
            zone,
        })
    }

    /// Whether a hit can be about whom and what the question is. `before` is the turn that it follows.
    pub fn is_about(&self, hit: &Hit, before: &str) -> bool {
        let (text, place) = (hit.text.as_str(), hit.place.as_deref().unwrap_or_default());
        let found = Keywords::of(
            &[
                text,
                before,
                place,
                hit.document.as_deref().unwrap_or_default(),
            ]
            .join("\n"),
        );
        let mut held = [found.terms, found.forms].concat();
        held.extend(hit.fact.iter().chain(&hit.path).flat_map(words_of));
        // A turn may say "she" or "it" of what was named earlier, and a document speaks to all of its readers.
        let points_back = words(text).into_iter().any(|word| {
            matches!(
                &*plain(&text[word]),
                "he" | "she" | "her" | "his" | "him" | "they" | "it" | "its"
            )
        });
        let is_open = hit.kind == HitKind::Document
            || hit.fact.is_none() && points_back && !before.is_empty();
        let is_named = |names: &Vec<Term>| names.iter().any(|name| held.contains(name));
        (is_open || self.about.iter().all(is_named))
            && self.numbers.iter().all(|number| held.contains(number))
            && match &hit.fact {
                Some(fact) => !hit.path.is_empty() || !self.is_anothers(fact),
                None => !self.tells_of_another(text),
            }
    }

    /// Whether the question is about the speaker, and a text speaks only of one of their people.
    fn tells_of_another(&self, text: &str) -> bool {
        let said: Vec<_> = words(text)
            .into_iter()
            .map(|word| plain(&text[word]))
            .collect();
        let is_unasked = |word: &str| {
            is_relation(word) && term(word).is_some_and(|it| !self.query.terms.contains(&it))
        };
        self.query.is_first_person()
            && self.about.is_empty()
            && said
                .windows(2)
                .any(|pair| pair[0] == "my" && is_unasked(&pair[1]))
            && !said
                .iter()
                .any(|word| matches!(&**word, "i" | "im" | "me" | "we" | "us"))
    }

    /// A question about the speaker is not answered by what is known of somebody else.
    fn is_anothers(&self, fact: &Fact) -> bool {
        let is_personal =
            common(&attribute_key(&fact.attribute)).is_some_and(|it| it.is_personal());
        let is_named = term_set(&fact.subject)
            .iter()
            .any(|word| self.query.terms.contains(word));
        self.query.is_first_person()
            && self.about.is_empty()
            && is_personal
            && fact.subject != USER
            && !is_named
    }

    /// Whether a hit can be about the time that the question names.
    pub fn is_timely(&self, hit: &Hit) -> bool {
        let Some(period) = &self.period else {
            return true;
        };
        let said = match (&hit.fact, hit.at) {
            (Some(fact), _)
                if fact.category == Category::Event || fact.attribute == fact.category.name() =>
            {
                fact.confirmed_at
            }
            (Some(fact), _) if !has_time_word(&fact.text) => return fact.valid_from < period.end,
            (Some(fact), _) => fact.confirmed_at,
            (_, Some(at)) if hit.kind != HitKind::Document => at,
            _ => return true,
        };
        let named = periods(&hit.text, said, self.zone, Lean::Nearest);
        let slack = if has_time_word(&hit.text) {
            TOLD_WITHIN
        } else {
            DAY
        };
        // "In March" may be any year's.
        let mut meant = periods(&self.query.text, said, self.zone, Lean::Nearest);
        meant.retain(|then| then.is_same_date(period, self.zone));
        meant.iter().chain([period]).any(|period| {
            named
                .iter()
                .any(|it| it.start < period.end && period.start < it.end)
                || period.start <= said && said < period.end.plus_seconds(slack)
        })
    }

    /// Whether a fact, with the chain that leads to it, accounts for every word of the question.
    pub fn is_settled_by(&self, hit: &Hit) -> bool {
        let mut known = [
            term_set(QUALIFIERS),
            term_set("many much days currently still"),
        ]
        .concat();
        known.extend(hit.fact.iter().chain(&hit.path).flat_map(words_of));
        self.query.terms.iter().all(|word| known.contains(word))
    }
}

/// The speaker's people and things that a question is about: the dog in "my dog's name". In "What is my employer?" the
/// word is what is wanted, and the answer need not hold it.
fn owned_things<'t>(said: &[&'t str]) -> Vec<&'t str> {
    let qualifiers = term_set(QUALIFIERS);
    let says_more = |word: &&&str| term(word).is_some_and(|word| !qualifiers.contains(&word));
    let is_qualifier =
        |at: usize| at > 0 && said[at - 1].eq_ignore_ascii_case("my") && !says_more(&&said[at]);
    let is_alone = (0..said.len())
        .filter(|&at| term(said[at]).is_some() && !is_qualifier(at))
        .count()
        < 2;
    // Only the subject counts: it follows a verb that opens the question, or owns something itself.
    let subject = (1..said.len())
        .filter(|&at| said[at].eq_ignore_ascii_case("my") && !is_alone)
        .filter_map(|at| {
            let place = at
                + 1
                + said[at + 1..]
                    .iter()
                    .take_while(|word| term(word).is_some() && !says_more(word))
                    .count();
            let is_subject = is_auxiliary(said[at - 1]) || said.get(place + 1) == Some(&"s");
            said.get(place).filter(|word| is_subject && says_more(word))
        });
    subject.copied().collect()
}

/// The names that a question has as its subject, or as owners.
fn named_subjects<'t>(said: &[&'t str]) -> impl Iterator<Item = &'t str> {
    let is_subject = |at: &usize| {
        said[*at].starts_with(char::is_uppercase)
            && (is_auxiliary(said[at - 1]) || said.get(at + 1) == Some(&"s"))
    };
    (1..said.len()).filter(is_subject).map(|at| said[at])
}

fn is_auxiliary(word: &str) -> bool {
    matches!(
        &*plain(word),
        "is" | "s"
            | "are"
            | "was"
            | "were"
            | "do"
            | "does"
            | "did"
            | "has"
            | "have"
            | "will"
            | "can"
    )
}
