//! With no LLM, which text answers a question, and does any?
//!
//! A small cross-encoder reads the question beside each of the best few texts. It sees a turn with the question that
//! it replies to, and the question as the person whom it names would ask it. If somebody else's turn fits better than
//! any of theirs, the question has the wrong person, and there is no answer.
//!
//! ```text
//! "What is Ben's puppy called?"  →  "What is my puppy called?"
//!     Ana: We named the puppy Biscuit.      6.1   hers
//!     Ben: I'd love a dog one day.         -7.4   so it is not known
//! ```
//!
//! Scores are the model's logits, from about -12 to 12.

use super::Evidence;
use super::asked::Asked;
use crate::model::{ErrorCode, Notices, Result, Time};
use crate::providers::Reranker;
use crate::retrieve::{Hit, HitKind};
use crate::text::has_number;
use crate::text::sentences::sentences;
use crate::text::terms::term_set;
use crate::text::wording::{
    closing_question, in_own_voice, mentions_speaker, only_asks, places_of,
};

/// How many texts are read, and how many more of other speakers.
const READ: usize = 8;
const OTHERS_READ: usize = 4;
/// What a text loses for each unit that the search has it behind the best. The search knows of dates and neighbours.
const BEHIND_COST: f32 = 1.0;
/// The person asked about must have a turn that is no further than this behind anybody else's.
const ANOTHERS_BY: f32 = 0.0;
/// Under this, the best of many texts is a chance match.
const UNSURE: f32 = -5.0;
/// Among few hits a chance match is rare, and the search's own gate is trusted.
const FEW: usize = 5;
/// A newer turn that gives a number leads if it is no further behind than this.
const NEWER_WITHIN: f32 = 4.0;
/// About the most words of an answer.
const WORDS: usize = 60;
/// How many sentences of a long text are read to find the one that answers.
const SENTENCES_READ: usize = 8;

/// A hit, with the turn that it follows.
pub(super) struct Candidate<'h> {
    pub hit: &'h Hit,
    pub before: String,
}

pub(super) struct Scales<'a> {
    pub asked: &'a Asked<'a>,
    pub model: &'a dyn Reranker,
    pub zone: &'a jiff::tz::TimeZone,
    pub notices: &'a Notices,
}

impl Candidate<'_> {
    /// Its sentences that tell something. A question that looks back may be answered by outdated ones.
    fn telling(&self, asked: &Asked) -> Vec<&str> {
        let text = if asked.query.looks_back() {
            &self.hit.text
        } else {
            self.hit.current_text()
        };
        let all = sentences(text)
            .into_iter()
            .map(|sentence| &text[sentence.range]);
        all.filter(|sentence| self.hit.kind == HitKind::Document || !only_asks(sentence))
            .collect()
    }

    fn as_read(&self, asked: &Asked) -> String {
        let told = match &self.hit.fact {
            Some(fact) => fact.quote.clone().unwrap_or(fact.text.replace(" · ", " ")),
            None => self.telling(asked).join(" "),
        };
        format!("{} {told}", closing_question(&self.before))
            .trim()
            .into()
    }

    fn speaker(&self) -> Option<&str> {
        self.hit.name.as_deref()
    }

    fn said(&self) -> Time {
        let confirmed = self.hit.fact.as_ref().map(|fact| fact.confirmed_at);
        confirmed.or(self.hit.at).unwrap_or(Time::MIN)
    }
}

impl Scales<'_> {
    /// The candidate that answers, if one does. They come in the search's order.
    pub fn best<'c>(
        &self,
        candidates: &'c [Candidate<'c>],
        found: usize,
    ) -> Result<Option<&'c Candidate<'c>>> {
        let (question, person) = self.as_they_would_ask(candidates);
        let mut telling: Vec<_> = candidates
            .iter()
            .filter(|it| !it.telling(self.asked).is_empty())
            .collect();
        telling.sort_by(|a, b| a.hit.behind.total_cmp(&b.hit.behind));
        let is_theirs =
            |it: &&Candidate| person.is_none() || it.speaker().is_none() || it.speaker() == person;
        let (mut theirs, mut others): (Vec<&Candidate>, Vec<_>) =
            telling.into_iter().partition(is_theirs);
        theirs.truncate(READ);
        others.retain(|it| mentions_speaker(&it.hit.text) || it.before.ends_with('?'));
        others.truncate(OTHERS_READ);
        let all: Vec<_> = theirs.iter().chain(&others).collect();
        let texts: Vec<_> = all.iter().map(|it| it.as_read(self.asked)).collect();
        let Some(fits) = self.scores(&question, &texts)? else {
            return Ok(theirs.first().copied());
        };
        // A lesson answers only what nothing that the user said does.
        let is_answered =
            (0..theirs.len()).any(|at| all[at].hit.lesson.is_none() && fits[at] >= UNSURE);
        let score = |at: &usize| match all[*at].hit.lesson {
            Some(_) if is_answered => f32::MIN,
            _ => fits[*at] - BEHIND_COST * all[*at].hit.behind,
        };
        let higher = |a: &usize, b: &usize| score(a).total_cmp(&score(b));
        let Some(best) = (0..theirs.len()).max_by(higher) else {
            return Ok(None);
        };
        let is_anothers =
            (theirs.len()..all.len()).any(|other| score(&other) > score(&best) + ANOTHERS_BY);
        if is_anothers || fits[best] < UNSURE && found > FEW {
            return Ok(None);
        }
        let query = self.asked.query;
        let is_news = |at: &usize| {
            let (rival, best) = (theirs[*at], theirs[best]);
            let is_counted = query.wants_a_number()
                && has_number(&rival.hit.text)
                && rival.hit.role == best.hit.role;
            (is_counted || rival.hit.answers && rival.hit.fact.is_none())
                && rival.said() > best.said()
        };
        let close = (0..theirs.len()).filter(|at| score(at) + NEWER_WITHIN > score(&best));
        let newest = close.filter(is_news).max_by_key(|&at| theirs[at].said());
        Ok(Some(
            theirs[newest
                .filter(|_| !query.looks_back() && self.asked.period.is_none())
                .unwrap_or(best)],
        ))
    }

    /// The question in the voice of the first speaker whom it names, and that speaker if it names no other.
    fn as_they_would_ask<'c>(&self, candidates: &'c [Candidate]) -> (String, Option<&'c str>) {
        let question = &self.asked.query.text;
        let place = |name: &'c str| Some((places_of(name, question).first()?.start, name));
        let mut named: Vec<_> = candidates
            .iter()
            .filter_map(|it| place(it.speaker()?))
            .collect();
        named.sort_unstable();
        named.dedup();
        let own = named
            .first()
            .and_then(|(_, name)| in_own_voice(question, name));
        let only = named
            .first()
            .filter(|_| named.len() == 1)
            .map(|(_, name)| *name);
        (own.unwrap_or(question.clone()), only)
    }

    /// The sentence that answers, with as many of its neighbours as make a short reply.
    pub fn excerpt(&self, chosen: &Candidate) -> Result<Evidence> {
        let told = chosen.telling(self.asked);
        let length = |run: &[&str]| {
            run.iter()
                .map(|it| it.split_whitespace().count())
                .sum::<usize>()
        };
        let mut run = 0..told.len();
        if length(&told) > WORDS {
            let anchor = self.anchor(&told)?;
            run = anchor..anchor + 1;
            while !told[anchor].starts_with('|') {
                let wider = [run.start..run.end + 1, run.start.wrapping_sub(1)..run.end];
                let fits = |wider: &std::ops::Range<usize>| {
                    told.get(wider.clone())
                        .is_some_and(|it| length(it) <= WORDS)
                };
                let Some(wider) = wider.into_iter().find(fits) else {
                    break;
                };
                run = wider;
            }
        }
        // A row of a table means nothing without its header.
        let header = told[..run.start]
            .iter()
            .find(|line| line.starts_with('|') && told[run.start].starts_with('|'));
        let words: Vec<_> = header.into_iter().chain(&told[run]).copied().collect();
        let mut evidence = Evidence::quoting(chosen.hit, &words.join(" "), self.zone);
        if !chosen.hit.outdated.is_empty() && self.asked.query.looks_back() {
            evidence.text.insert_str(0, "earlier: ");
        }
        Ok(evidence)
    }

    fn anchor(&self, told: &[&str]) -> Result<usize> {
        let query = self.asked.query;
        let held = |at: &usize| {
            term_set(told[*at])
                .iter()
                .filter(|it| query.terms.contains(it))
                .count()
        };
        let mut likeliest: Vec<_> = (0..told.len()).collect();
        // A header holds the question's words, and never the answer.
        likeliest.retain(|at| {
            !told
                .get(at + 1)
                .is_some_and(|next| next.starts_with("|-") || next.starts_with("| -"))
        });
        likeliest.sort_by_key(|at| std::cmp::Reverse(held(at)));
        likeliest.truncate(SENTENCES_READ);
        let texts: Vec<_> = likeliest.iter().map(|&at| told[at].to_owned()).collect();
        let fits = self.scores(&query.text, &texts)?.unwrap_or_default();
        let best = (0..fits.len()).max_by(|&a, &b| fits[a].total_cmp(&fits[b]));
        Ok(likeliest.get(best.unwrap_or(0)).copied().unwrap_or(0))
    }

    /// `None` where the model cannot be had, as on a machine with no network. The caller is told.
    fn scores(&self, question: &str, texts: &[String]) -> Result<Option<Vec<f32>>> {
        match self.model.score(
            question,
            &texts.iter().map(String::as_str).collect::<Vec<_>>(),
        ) {
            Err(error) if error.code == ErrorCode::ModelUnavailable => {
                self.notices.add(format!(
                    "The answer is the best match, and was not weighed: {error}. {}",
                    error.hint
                ));
                Ok(None)
            }
            scores => scores.map(Some),
        }
    }
}
