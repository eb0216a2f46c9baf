//! How surely is a filled slot the one that a claim means, judging by their words?

use std::sync::LazyLock;

use serde_json::Value;

use super::{Resolver, Target};
use crate::model::{Act, Cardinality, Claim, FactRecord, Slot, USER, as_text};
use crate::reconcile::keys::signature;
use crate::reconcile::matching::{Likeness, fits, may_end, names_value};
use crate::text::terms::{Term, is_within, term, term_set};
use crate::text::vocabulary::{Common, common_of, core_name, is_component, tool};

/// Least sure first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Nearness {
    Possible,
    /// Another subject's slot holds a tool of the same kind.
    Elsewhere,
    Kind,
    /// One's words are a part of the other's.
    Part,
    Same,
}

/// The slot that a claim would fill, or the one that a fact does.
struct Side<'a> {
    slot: &'a Slot,
    words: Vec<Term>,
    /// Those words, and the others under which it was stated.
    stated: Vec<Term>,
    common: Option<&'static Common>,
}

impl<'a> Side<'a> {
    fn new(slot: &'a Slot, cues: &[String]) -> Self {
        let words = signature(slot);
        Self {
            stated: [&words[..], &term_set(&cues.join(" "))].concat(),
            common: common_of(slot),
            slot,
            words,
        }
    }

    /// Its attribute says little about what sort of value it takes.
    fn is_loose(&self) -> bool {
        self.common.is_none_or(Common::is_generic)
    }

    fn is_coded(&self) -> bool {
        [&self.slot.subject, &self.slot.attribute]
            .iter()
            .any(|name| name.contains(|c: char| c.is_ascii_digit()))
    }
}

pub(super) struct Pair<'a> {
    claim: &'a Claim,
    value: &'a Value,
    fact: &'a FactRecord,
    ours: Side<'a>,
    theirs: Side<'a>,
    /// The claim names no attribute, or only says that something is used.
    vague: bool,
    personal: bool,
    fit: Option<bool>,
}

impl<'a> Pair<'a> {
    pub fn new(
        resolver: &Resolver<'a>,
        value: &'a Value,
        own: &'a Target,
        vague: bool,
        fact: &'a FactRecord,
    ) -> Self {
        let (ours, theirs) = (
            Side::new(&own.slot, &resolver.claim.cues),
            Side::new(&fact.slot, &fact.cues),
        );
        let personal =
            own.personal && ours.common.is_some() || fact.personal && theirs.common.is_some();
        Self {
            claim: resolver.claim,
            value,
            fact,
            ours,
            theirs,
            vague,
            personal,
            fit: fits(value, &fact.value),
        }
    }

    fn same_subject(&self) -> bool {
        self.ours.slot.subject == self.theirs.slot.subject
    }

    /// No word beside the value makes "Leeds F.C." another name for "Leeds City F.C.".
    fn are_both_proper_names(&self) -> bool {
        let is_proper = |name: &str| {
            name.split(' ')
                .all(|word| word.starts_with(char::is_uppercase))
        };
        is_proper(&self.fact.subject) && self.claim.subject.as_deref().is_some_and(is_proper)
    }

    /// The fact is the user's, and the claim is about somebody whom nothing ties to it, such as a competitor.
    fn is_an_outsiders(&self) -> bool {
        let (subject, theirs) = (&self.ours.slot.subject, &self.theirs);
        let tied = || {
            is_component(subject)
                || term_set(core_name(subject))
                    .iter()
                    .any(|word| theirs.stated.contains(word))
        };
        subject != USER && theirs.slot.subject == USER && !tied()
    }

    fn changes(&self) -> bool {
        self.claim.act.replaces() || self.claim.act == Act::Hedged
    }

    /// Each has a common attribute of its own, so the two are different things unless the values say otherwise.
    fn differ(&self) -> bool {
        let both = self.ours.common.is_some()
            && self.theirs.common.is_some()
            && self.claim.attribute.is_some();
        both && self.ours.slot.attribute != self.theirs.slot.attribute
    }

    /// One attribute is a common one, and the other its verb in the past: where somebody "worked" is not where she "works".
    fn differ_in_tense(&self) -> bool {
        let verb = |side: &Side<'a>| side.slot.attribute.split(' ').next().unwrap_or_default();
        let is_past_of = |past: &Side<'a>, present: &Side<'a>| {
            present.common.is_some()
                && verb(present).ends_with('s')
                && verb(past).ends_with("ed")
                && term(verb(past)) == term(verb(present))
        };
        !self.changes()
            && (is_past_of(&self.ours, &self.theirs) || is_past_of(&self.theirs, &self.ours))
    }

    /// The claim's slot is the fact's with a word for what its value measures: "upload size" after "the upload is 5 MB".
    fn only_adds_a_measure(&self) -> bool {
        static MEASURES: LazyLock<Vec<Term>> =
            LazyLock::new(|| term_set("amount count level size value version"));
        let words = |slot: &Slot| {
            let subject = if slot.subject == USER {
                ""
            } else {
                &slot.subject
            };
            term_set(&format!("{subject} {}", slot.attribute))
        };
        let mut ours = words(self.ours.slot);
        ours.retain(|word| !MEASURES.contains(word));
        !ours.is_empty() && ours == words(self.theirs.slot)
    }

    pub fn nearness(&self) -> Option<Nearness> {
        let Self {
            ours, theirs, fit, ..
        } = self;
        if self.personal && !self.same_subject() || self.differ_in_tense() {
            return None;
        }
        let reworded =
            |a: &Side, b: &Side| is_within(&a.words, &b.words) && is_within(&b.words, &a.stated);
        let strangers =
            !self.same_subject() && ours.slot.subject != USER && theirs.slot.subject != USER;
        let equal = ours.words == theirs.words;
        if (reworded(ours, theirs) || reworded(theirs, ours))
            && !(strangers && (equal || self.are_both_proper_names()))
        {
            let apart =
                *fit == Some(false) && (ours.common.is_some() || theirs.common.is_some() || !equal);
            return (!apart && (!self.differ() || *fit == Some(true))).then_some(Nearness::Same);
        }
        let scopes_agree =
            ours.slot.scope == theirs.slot.scope || (ours.slot.scope.is_empty() && self.changes());
        if strangers || self.is_an_outsiders() || !scopes_agree || *fit == Some(false) {
            return None;
        }
        let shorter = is_within(&ours.words, &theirs.words);
        if self.same_subject()
            && names_value(self.value, self.fact) == Likeness::Exact
            && (self.vague || shorter && !self.differ())
        {
            return may_end(Some("uses"), false, self.fact).then_some(Nearness::Same);
        }
        if self.differ() && !(ours.is_loose() && theirs.is_loose()) {
            return None;
        }
        let single = self.fact.now.cardinality == Cardinality::One;
        if single && *fit == Some(true) && theirs.is_loose() && self.only_adds_a_measure() {
            return Some(Nearness::Same);
        }
        if self.changes() {
            return self.changed();
        }
        (shorter && single && ours.common.is_none() && *fit == Some(true) && !theirs.is_coded())
            .then_some(Nearness::Possible)
    }

    /// A change must replace something, so less is needed to find its slot.
    fn changed(&self) -> Option<Nearness> {
        let Self { ours, theirs, .. } = self;
        let (fits, same_subject) = (self.fit == Some(true), self.same_subject());
        let single =
            self.fact.now.cardinality == Cardinality::One && ours.is_coded() == theirs.is_coded();
        let sure = |sure: bool| {
            Some(if sure {
                Nearness::Part
            } else {
                Nearness::Possible
            })
        };
        let kind = self
            .value
            .as_str()
            .and_then(tool)
            .filter(|_| fits)
            .map(|tool| tool.kind.to_lowercase());
        let of_a_kind = kind.is_some()
            && (self.vague || !ours.is_loose() || ours.slot.attribute == "hosted on");
        if is_within(&ours.words, &theirs.words)
            && (self.claim.attribute.is_some() || fits || same_subject)
        {
            sure(same_subject || fits || ours.common.is_none())
        } else if is_within(&theirs.words, &ours.stated) && single && theirs.is_loose() {
            // A word beside the value named the slot, or the claim's own slot is a narrower one.
            sure(fits || same_subject && !is_within(&theirs.words, &ours.words))
        } else if same_subject && (of_a_kind || kind.as_ref() == Some(&theirs.slot.attribute)) {
            Some(Nearness::Kind)
        } else if of_a_kind && self.claim.subject.is_none() && ours.slot.subject == USER {
            Some(Nearness::Elsewhere)
        } else {
            let overlap = fits
                && !ours.is_coded()
                && ours.words.iter().any(|word| theirs.words.contains(word));
            // "The morning shift" after "night shift".
            let named_in_value =
                same_subject && is_within(&ours.words, &term_set(&as_text(&self.fact.value)));
            (single && overlap || named_in_value).then_some(Nearness::Possible)
        }
    }
}
