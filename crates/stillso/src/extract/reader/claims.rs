//! What does a sentence claim, once it has passed the gate?
//!
//! Each anchor gives a claim: its clause, whom it is about, what it does, and perhaps its slot. A slot stands for the
//! clause only if it says all that the clause does.
//!
//! | Sentence | Slot | Shown as |
//! |---|---|---|
//! | I live in Oslo. | `lives in` | lives in: Oslo |
//! | I work at Acme on Mondays only. | `works at` | I work at Acme on Mondays only |
//! | Never push to main. | | Never push to main |

use std::ops::Range;

use jiff::tz::TimeZone;
use serde_json::Value;

use super::dating::date;
use super::naming::{Naming, naming};
use super::network::{Seen, SpanRole, Verdicts, WordTag};
use super::spans;
use super::window::Excerpt;
use crate::model::{Act, Category, Claim, Clause, Time, Voice};
use crate::text::terms::{plain, term, term_set};
use crate::text::vocabulary::{common, tool};

/// Below this, a claim may add a fact but retires none.
const SURE: f32 = 0.5;
/// A subject that came this near to being marked makes it unsafe to retire the speaker's own fact.
const NEARLY_A_SUBJECT: f32 = 0.3;
/// Beside the best anchor of an overheard sentence, another counts if its clause has this chance of lasting.
const ALSO_KEPT: f32 = 0.4;
/// The most words beside a value under which its fact can be found.
const CUES: usize = 3;

pub(super) struct ClaimFinder<'a> {
    pub window: &'a Excerpt,
    pub tags: Vec<WordTag>,
    /// The sentence's words.
    pub sentence: Range<usize>,
    pub voice: Voice,
    pub at: Time,
    pub zone: &'a TimeZone,
}

impl ClaimFinder<'_> {
    /// The sentence's claims, and how sure the network is of the least sure.
    pub fn claims(&self, seen: &Seen) -> (Vec<Claim>, f32) {
        let anchors = self.anchors();
        let (mut claims, mut certainty) = (Vec::<(Range<usize>, Claim)>::new(), 1.0_f32);
        for (anchor, labels) in anchors.iter().zip(seen.label(&self.sentence, &anchors)) {
            certainty = certainty.min(labels.acts[0].1).min(labels.classes[0].1);
            let clause = spans::clause(self.window, &labels, anchor, &self.sentence);
            let Some(claim) = self.claim(anchor, &anchors, &clause, &labels) else {
                continue;
            };
            // One clause is one statement, however many of its words could be its key.
            let overlaps = |(other, held): &(Range<usize>, Claim)| {
                held.is_statement()
                    && claim.is_statement()
                    && clause.start < other.end
                    && other.start < clause.end
            };
            match claims.last_mut().filter(|last| overlaps(last)) {
                Some((other, held)) => {
                    *other = other.start.min(clause.start)..other.end.max(clause.end);
                    held.clause = Some(Clause {
                        text: self.wording(other, &labels, anchor),
                        says_more: true,
                    });
                }
                None => claims.push((clause, claim)),
            }
        }
        (
            claims.into_iter().map(|(_, claim)| claim).collect(),
            certainty,
        )
    }

    fn anchors(&self) -> Vec<Range<usize>> {
        // The first sentence of a reply may have its value in the question.
        let start = if self.sentence.start == self.window.asked {
            0
        } else {
            self.sentence.start
        };
        let mut anchors = spans::anchors(self.window, &self.tags, &(start..self.sentence.end));
        if anchors
            .iter()
            .any(|anchor| self.sentence.contains(&anchor.start))
        {
            anchors.retain(|anchor| self.sentence.contains(&anchor.start));
        }
        let kept = |anchor: &Range<usize>| {
            self.tags[anchor.clone()]
                .iter()
                .map(|tag| tag.kept)
                .fold(0.0, f32::max)
        };
        let least = anchors.iter().map(kept).fold(0.0, f32::max).min(ALSO_KEPT);
        anchors.retain(|anchor| self.voice == Voice::Told || kept(anchor) >= least);
        anchors
    }

    fn claim(
        &self,
        anchor: &Range<usize>,
        anchors: &[Range<usize>],
        clause: &Range<usize>,
        labels: &Verdicts,
    ) -> Option<Claim> {
        let (window, act) = (self.window, labels.acts[0].0);
        let value =
            (self.tags[anchor.start].is_value || !act.removes()).then(|| window.phrase(anchor));
        let [subject, scope, old] = [SpanRole::Subject, SpanRole::Scope, SpanRole::Old]
            .map(|role| spans::name(window, labels, role, anchor));
        let naming = naming(window, labels, anchor, value, subject.is_some());
        let text = |run: &Option<Range<usize>>| {
            let words = run.as_ref().map(|run| window.phrase(run).to_owned());
            words.filter(|words| naming.attribute.as_ref() != Some(words))
        };
        let nearly = |at: usize| {
            !anchor.contains(&at) && labels.roles[at][SpanRole::Subject as usize] > NEARLY_A_SUBJECT
        };
        let whose = subject.is_none() && (0..window.words.len()).any(nearly);
        let about_person = !matches!(
            labels.category,
            Category::Instruction | Category::Project | Category::Todo
        );
        let mut claim = Claim {
            subject: text(&subject),
            owned: subject
                .as_ref()
                .is_some_and(|run| run.start > 0 && plain(window.word(run.start - 1)) == "my"),
            scope: text(&scope),
            value: value.map(Value::from),
            old: text(&old).map(Value::from),
            category: Some(labels.category),
            personal: naming
                .common
                .is_none()
                .then(|| about_person && value.and_then(tool).is_none()),
            attribute: naming.attribute.clone(),
            alternatives: naming.alternatives.clone(),
            cardinality: naming.cardinality,
            negated: labels.negated && !act.removes(),
            also: labels.also,
            replies: window.asked > 0,
            unsure: whose || agreement(labels) < SURE,
            act,
            ..Claim::default()
        };
        let dates = date(
            &mut claim,
            window,
            &self.sentence,
            anchor,
            self.at,
            self.zone,
        );
        let spans = anchors
            .iter()
            .chain([&subject, &scope, &old].into_iter().flatten());
        let taken: Vec<_> = spans.map(|run| window.bytes(run)).chain(dates).collect();
        let is_free = |at: &usize| {
            !taken
                .iter()
                .any(|bytes| bytes.contains(&window.words[*at].range.start))
        };
        let rest: Vec<_> = clause
            .clone()
            .filter(is_free)
            .map(|at| window.word(at))
            .collect();
        // A clause that holds another claim's value would keep that value on show after it has been retired.
        let is_alone = anchors
            .iter()
            .all(|other| other == anchor || !clause.contains(&other.start));
        let says_more =
            is_alone && act == Act::Assert && old.is_none() && says_more(&rest, &naming, &claim);
        claim.clause = Some(Clause {
            text: self.wording(clause, labels, anchor),
            says_more,
        });
        claim.cues = cues(&rest, &naming, is_alone && old.is_none());
        (claim.value.is_some() || act.removes()).then_some(claim)
    }

    /// The clause as it was typed, after its question if it leans on that.
    fn wording(&self, clause: &Range<usize>, labels: &Verdicts, anchor: &Range<usize>) -> String {
        let (question, words) = (self.window.question(), self.window.phrase(clause));
        let leans = labels.replies || anchor.start < self.window.asked;
        if leans && !question.is_empty() {
            format!("{question} {words}")
        } else {
            words.to_owned()
        }
    }
}

/// The chance of the likeliest act and its like. Asserting, changing and correcting all make the value current, so
/// doubt among them is no doubt.
fn agreement(labels: &Verdicts) -> f32 {
    let family = |act: Act| (act.removes(), act.replaces() || act == Act::Assert);
    labels
        .acts
        .iter()
        .filter(|(act, _)| family(*act) == family(labels.acts[0].0))
        .map(|(_, chance)| chance)
        .sum()
}

/// Whether the `rest` of a clause, beside its value, subject, scope and dates, does more than name its attribute.
fn says_more(rest: &[&str], naming: &Naming, claim: &Claim) -> bool {
    let named = term_set(naming.attribute.as_deref().unwrap_or_default());
    // An open attribute is often tied to its value by a verb of use: "we use Jest for tests".
    let usual = naming
        .common
        .or(common("uses"))
        .map_or(&[][..], |common| &common.terms);
    let adds = |word: &&str| {
        term(word).is_some_and(|term| !named.contains(&term) && !usual.contains(&term))
    };
    claim.negated || rest.iter().any(adds)
}

/// The attribute's own words and, with `beside`, the clause's other plain words.
fn cues(rest: &[&str], naming: &Naming, beside: bool) -> Vec<String> {
    let named = naming
        .words
        .as_deref()
        .filter(|_| naming.words != naming.attribute);
    let is_plain = |word: &&str| {
        word.len() > 2 && word.chars().all(char::is_lowercase) && term(word).is_some()
    };
    let others = rest
        .iter()
        .copied()
        .filter(is_plain)
        .take(if beside { CUES } else { 0 });
    named
        .into_iter()
        .chain(others)
        .map(|word| plain(word).into())
        .collect()
}
