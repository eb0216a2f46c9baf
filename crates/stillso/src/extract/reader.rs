//! What does the built-in reader make of a text?
//!
//! The network finds spans and labels. Code here turns them into claims, and reads their dates.

mod dating;
mod naming;
mod spans;

use std::ops::Range;

use jiff::tz::TimeZone;
use serde_json::Value;

use super::network::{self, Labels, Role, Sentence};
use crate::model::{Act, Cardinality, Claim, Result, Time};
use crate::providers::{MiniLm, Word};
use crate::text::sentences::sentences;
use crate::text::terms::{plain, term, words};
use crate::text::vocabulary::{is_relation, tool};

/// Below this, a claim may add a fact but retires none.
const SURE: f32 = 0.5;
/// Below this, a sentence is worth an LLM's time.
const SETTLED: f32 = 0.8;

/// What was found in one sentence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    pub sentence: Range<usize>,
    pub claims: Vec<Claim>,
    /// It seems to change or end something, whether or not a claim says what.
    pub shifts: bool,
    /// The reader may well have misread it.
    pub unsure: bool,
}

/// One reading for each sentence that the writer says in their own voice.
pub(crate) fn read(model: &MiniLm, text: &str, at: Time, zone: &TimeZone) -> Result<Vec<Reading>> {
    let spoken: Vec<_> = sentences(text).into_iter().filter(|sentence| sentence.spoken).map(|s| s.range).collect();
    let texts: Vec<_> = spoken.iter().map(|range| &text[range.clone()]).collect();
    let found = model.map(&texts, |n, encoded| {
        let parse = (!encoded.words.is_empty()).then(|| network::read(texts[n], &encoded.words))?;
        let reading = Parser { text: texts[n], words: &encoded.words, parse: &parse }.reading(&spoken[n], at, zone);
        Some((parse.frames > 0.6 && reading.claims.is_empty(), reading))
    })?;
    // Whatever follows "pretend that…" or "proofread this:" is not the writer's own.
    Ok(found.into_iter().flatten().take_while(|(frames, _)| !frames).map(|(_, reading)| reading).collect())
}

/// "My brother Ivo lives in Porto" also says who the brother is.
fn with_relation(claim: Claim) -> Vec<Claim> {
    let parts = claim.subject.as_deref().and_then(|subject| subject.split_once(' '));
    let Some((relation, name)) =
        parts.filter(|(relation, name)| is_relation(relation) && name.starts_with(char::is_uppercase))
    else {
        return vec![claim];
    };
    let (attribute, value, quote) = (Some(relation.into()), Some(name.into()), claim.quote.clone());
    let who = Claim {
        attribute,
        value,
        quote,
        cardinality: Cardinality::Many,
        personal: Some(true),
        unsure: true,
        ..Claim::default()
    };
    vec![who, Claim { subject: Some(name.into()), ..claim.clone() }]
}

struct Parser<'a> {
    text: &'a str,
    words: &'a [Word],
    parse: &'a Sentence,
}

impl Parser<'_> {
    fn reading(&self, sentence: &Range<usize>, at: Time, zone: &TimeZone) -> Reading {
        let letters = || self.text.chars().filter(|letter| letter.is_alphabetic());
        let foreign = 2 * letters().filter(|&letter| letter > '\u{24f}').count() > letters().count();
        let anchors = if foreign { Vec::new() } else { self.anchors() };
        let mut certainty = if anchors.is_empty() { 1.0 - self.parse.states } else { self.parse.states };
        let mut claims: Vec<Claim> = Vec::new();
        for anchor in &anchors {
            let labels = self.parse.label(anchor, &anchors);
            certainty = certainty.min(labels.acts[0].1).min(labels.attributes[0].1).min(self.presence(anchor));
            if let Some(mut claim) = self.claim(anchor, &anchors, &labels) {
                self.date(&mut claim, &self.bytes(anchor), at, zone);
                claims.push(Claim { quote: sentence.clone(), ..claim });
            }
        }
        let claims = claims.into_iter().flat_map(with_relation).collect();
        // Words in many pieces are names or another language, and the network knows only English.
        let broken = self.words.iter().filter(|word| word.pieces > 1).count();
        let strange = foreign || (anchors.is_empty() && self.words.len() > 3 && 5 * broken > 2 * self.words.len());
        let shifts = !foreign && self.parse.shifts > 0.5;
        Reading { sentence: sentence.clone(), claims, shifts, unsure: strange || certainty < SETTLED }
    }

    fn claim(&self, anchor: &Range<usize>, anchors: &[Range<usize>], labels: &Labels) -> Option<Claim> {
        let (act, tag) = (labels.acts[0].0, &self.parse.tags[anchor.start]);
        let value = (tag[1] + tag[2] >= tag[3] + tag[4]).then(|| &self.text[self.bytes(anchor)]);
        if value.is_none() && !act.removes() {
            return None;
        }
        let [subject, scope, old] =
            [Role::Subject, Role::Scope, Role::Old].map(|role| self.span(labels, role, anchor, false));
        let naming = self.naming(labels, anchor, value, subject.is_some());
        // A subject that was nearly marked makes it unsafe to retire the speaker's own fact.
        let nearly = |at: usize| !anchor.contains(&at) && labels.roles[at][Role::Subject as usize] > 0.3;
        let whose = subject.is_none() && (0..self.words.len()).any(nearly) && naming.common.is_some();
        // Asserting, changing and correcting all make the value current, so doubt among them is no doubt.
        let family = |act: Act| (act.removes(), act.replaces() || act == Act::Assert);
        let agreement: f32 = labels.acts.iter().filter(|(other, _)| family(*other) == family(act)).map(|a| a.1).sum();
        let own_words = naming.words.as_deref().filter(|_| naming.words != naming.attribute);
        Some(Claim {
            cues: self.cues(anchor, anchors, own_words, [&subject, &old]),
            personal: naming.common.is_none().then(|| self.is_about_speaker() && value.and_then(tool).is_none()),
            subject: subject.filter(|subject| !naming.covers(subject) && naming.attribute.as_ref() != Some(subject)),
            scope: scope.filter(|scope| !naming.covers(scope)),
            cardinality: naming.cardinality,
            attribute: naming.attribute,
            alternatives: naming.alternatives,
            value: value.map(Value::from),
            old: old.map(Value::from),
            negated: labels.negated && !act.removes(),
            also: labels.also,
            unsure: whose || agreement * self.presence(anchor).max(self.parse.states) < SURE,
            act,
            ..Claim::default()
        })
    }

    fn is_about_speaker(&self) -> bool {
        let has = |wanted: &[&str]| (0..self.words.len()).any(|at| wanted.contains(&&*plain(self.word(at))));
        has(&["i", "im", "my", "me"]) && !has(&["repo", "repository", "project", "codebase", "here"])
    }

    /// The attribute's own words, and the plain words beside the value. Never another claim's words, which
    /// would outlive that claim's erasure.
    fn cues(
        &self,
        anchor: &Range<usize>,
        anchors: &[Range<usize>],
        named: Option<&str>,
        spans: [&Option<String>; 2],
    ) -> Vec<String> {
        let taken =
            |word: &str| spans.into_iter().flatten().any(|span| words(span).into_iter().any(|at| &span[at] == word));
        let clause =
            |at: &usize| anchors.len() == 1 && !["and", "but", "so", "because", ",", ";"].contains(&self.word(*at));
        let before = (anchor.start.saturating_sub(4)..anchor.start).rev().take_while(clause);
        let after = (anchor.end..self.words.len().min(anchor.end + 3)).take_while(clause);
        let cue = |word: &&str| {
            word.len() > 2 && word.chars().all(char::is_lowercase) && term(word).is_some() && !taken(word)
        };
        let beside =
            before.chain(after).map(|at| self.word(at)).filter(cue).take(if spans[1].is_some() { 0 } else { 3 });
        named.into_iter().chain(beside).map(|word| plain(word).into()).collect()
    }
}
