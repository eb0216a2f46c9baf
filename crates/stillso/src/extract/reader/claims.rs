//! What does a sentence claim, once the gate has admitted it?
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
use super::gate;
use super::naming::Naming;
use super::network::{Marks, Moods, Seen, SpanRole, WordTag, best};
use super::sketch::{Sketch, agreed};
use super::spans;
use super::window::Excerpt;
use crate::model::{Act, Category, Claim, Clause, Time, Voice};
use crate::text::dates::with_dates;
use crate::text::terms::{plain, term, term_set};
use crate::text::vocabulary::{common, tool};
use crate::text::wording::denies;

/// Below this, a claim may add a fact but retires none.
const SURE: f32 = 0.5;
/// A subject that came this near to being marked makes it unsafe to retire the speaker's own fact.
const NEARLY_A_SUBJECT: f32 = 0.3;
/// In a clause with a word such as "not", this chance that the claim is a denial will do: to miss one stores its opposite.
const DENIAL_WITH_A_NEGATION: f32 = 0.15;
/// Beside a sentence's best anchor, another counts from this chance. Weaker ones are mostly more words of the first.
const ALSO_AN_ANCHOR: f32 = 0.65;
/// Beside the best anchor of an overheard sentence, another counts if its clause has this chance of lasting.
const ALSO_KEPT: f32 = 0.6;
/// The most words beside a value under which its fact can be found.
const CUES: usize = 3;

pub(super) struct ClaimFinder<'a> {
    pub window: &'a Excerpt,
    pub tags: &'a [WordTag],
    /// The sentence's words.
    pub sentence: Range<usize>,
    pub moods: &'a Moods,
    pub voice: Voice,
    pub at: Time,
    pub zone: &'a TimeZone,
}

impl ClaimFinder<'_> {
    /// The sentence's claims, and how sure the network is of the least sure.
    pub fn claims(&self, seen: &Seen) -> (Vec<Claim>, f32) {
        let anchors = self.anchors();
        let marks = seen.label(&self.sentence, &anchors);
        let certainty = marks
            .iter()
            .map(|it| it.acts[0].1.min(it.classes[0].1))
            .fold(1.0, f32::min);
        let sketch =
            |(anchor, marks)| Sketch::new(self.window, &self.sentence, anchor, marks, self.voice);
        let mut sketches = agreed(
            self.window,
            &self.sentence,
            anchors.into_iter().zip(marks).map(sketch).collect(),
        );
        if self.voice == Voice::Overheard {
            let asks = self.window.word(self.sentence.end - 1) == "?";
            sketches.retain(|sketch| gate::keeps(self.moods, sketch, self.tags, asks));
        }
        (
            sketches
                .iter()
                .filter_map(|sketch| self.claim(sketch, &sketches))
                .collect(),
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
        let mut anchors = spans::anchors(self.window, self.tags, &(start..self.sentence.end));
        if anchors
            .iter()
            .any(|anchor| self.sentence.contains(&anchor.start))
        {
            anchors.retain(|anchor| self.sentence.contains(&anchor.start));
        }
        self.keep_likely(&mut anchors, |tag| tag.inside, ALSO_AN_ANCHOR);
        if self.voice == Voice::Overheard {
            self.keep_likely(&mut anchors, |tag| tag.kept, ALSO_KEPT);
        }
        anchors
    }

    /// Keeps the best anchor by some chance of its words', and the others that reach `least`.
    fn keep_likely(
        &self,
        anchors: &mut Vec<Range<usize>>,
        chance: fn(&WordTag) -> f32,
        least: f32,
    ) {
        let of = |anchor: &Range<usize>| best(&self.tags[anchor.clone()], chance);
        let least = anchors.iter().map(of).fold(0.0, f32::max).min(least);
        anchors.retain(|anchor| of(anchor) >= least);
    }

    /// The claim of one of the sentence's sketches.
    fn claim(&self, sketch: &Sketch, all: &[Sketch]) -> Option<Claim> {
        let Sketch {
            anchor,
            clause,
            naming,
            ..
        } = sketch;
        let mut claim = self.bare_claim(sketch);
        let dates = date(
            &mut claim,
            self.window,
            &self.sentence,
            anchor,
            self.at,
            self.zone,
        );
        let own_spans = [&sketch.subject, &sketch.scope, &sketch.old]
            .into_iter()
            .flatten();
        let spans = all.iter().map(|other| &other.anchor).chain(own_spans);
        let taken: Vec<_> = spans
            .map(|run| self.window.bytes(run))
            .chain(dates)
            .collect();
        let is_free = |at: &usize| {
            !taken
                .iter()
                .any(|bytes| bytes.contains(&self.window.words[*at].range.start))
        };
        let words = clause
            .clone()
            .filter(is_free)
            .map(|at| self.window.word(at));
        let rest: Vec<_> = words
            .filter(|word| word.contains(char::is_alphanumeric))
            .collect();
        // A clause that holds another claim's value would keep that value on show after it has been retired.
        let holds_another =
            |other: &Sketch| other.anchor != *anchor && clause.contains(&other.anchor.start);
        let is_alone = sketch.old.is_none() && !all.iter().any(holds_another);
        let text = self.wording(sketch);
        let is_rule = claim.category == Some(Category::Instruction);
        let dated = with_dates(&text, self.at, self.zone).filter(|_| !is_rule);
        let is_valued_by_day = with_dates(self.window.phrase(anchor), self.at, self.zone).is_some();
        let adds = claim.act == Act::Assert && (claim.negated || says_more(&rest, naming));
        claim.clause = Some(Clause {
            says_more: is_alone
                && (adds || dated.is_some() && (is_valued_by_day || claim.valid_to.is_some())),
            text: dated.unwrap_or(text),
        });
        claim.cues = cues(&rest, naming, is_alone);
        (claim.value.is_some() || claim.act.removes()).then_some(claim)
    }

    /// The claim without its dates and its own words.
    fn bare_claim(&self, sketch: &Sketch) -> Claim {
        let Sketch {
            anchor,
            subject,
            naming,
            marks,
            ..
        } = sketch;
        let (window, act) = (self.window, sketch.act());
        let value =
            (self.tags[anchor.start].is_value || !act.removes()).then(|| window.phrase(anchor));
        let text = |run: &Option<Range<usize>>| {
            let words = run.as_ref().map(|run| window.phrase(run).to_owned());
            words.filter(|words| naming.attribute.as_ref() != Some(words))
        };
        let nearly = |at: usize| {
            let names_the_slot = naming
                .attribute
                .as_deref()
                .is_some_and(|name| name.contains(window.word(at)));
            !anchor.contains(&at)
                && !names_the_slot
                && marks.roles[at][SpanRole::Subject as usize] > NEARLY_A_SUBJECT
        };
        let may_be_anothers = subject.is_none() && self.sentence.clone().any(nearly);
        let is_of_person = !matches!(
            marks.category,
            Category::Instruction | Category::Project | Category::Todo
        );
        let denial = if denies(window.phrase(&sketch.clause)) {
            DENIAL_WITH_A_NEGATION
        } else {
            SURE
        };
        Claim {
            subject: text(subject),
            owned: subject
                .as_ref()
                .is_some_and(|run| run.start > 0 && plain(window.word(run.start - 1)) == "my"),
            scope: text(&sketch.scope),
            value: value.map(Value::from),
            old: text(&sketch.old).map(Value::from),
            category: Some(marks.category),
            personal: naming
                .common
                .is_none()
                .then(|| is_of_person && value.and_then(tool).is_none()),
            attribute: naming.attribute.clone(),
            alternatives: naming.alternatives.clone(),
            cardinality: naming.cardinality,
            negated: marks.negated > denial && !act.removes(),
            also: marks.also,
            replies: window.asked > 0,
            unsure: may_be_anothers || !naming.may_retire || agreement(marks) < SURE,
            act,
            ..Claim::default()
        }
    }

    /// The clause as it was typed, after its question if it leans on that.
    fn wording(&self, sketch: &Sketch) -> String {
        let (question, words) = (self.window.question(), self.window.phrase(&sketch.clause));
        let leans = sketch.marks.replies || sketch.anchor.start < self.window.asked;
        if leans && !question.is_empty() {
            format!("{question} {words}")
        } else {
            words.to_owned()
        }
    }
}

/// The chance of the likeliest act and its like. Asserting, changing and correcting all make the value current, so
/// doubt among them is no doubt.
fn agreement(labels: &Marks) -> f32 {
    let family = |act: Act| (act.removes(), act.replaces() || act == Act::Assert);
    labels
        .acts
        .iter()
        .filter(|(act, _)| family(*act) == family(labels.acts[0].0))
        .map(|(_, chance)| chance)
        .sum()
}

/// Whether the `rest` of a clause, beside its value, subject, scope and dates, does more than name its attribute.
fn says_more(rest: &[&str], naming: &Naming) -> bool {
    let named = term_set(naming.attribute.as_deref().unwrap_or_default());
    // An open attribute is often tied to its value by a verb of use: "we use Jest for tests".
    let usual = naming
        .common
        .or(common("uses"))
        .map_or(&[][..], |common| &common.terms);
    let adds = |word: &&str| {
        term(word).is_some_and(|term| !named.contains(&term) && !usual.contains(&term))
    };
    rest.iter().any(adds)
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
