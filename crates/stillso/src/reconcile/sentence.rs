//! What do the claims of one sentence mean for each other?
//!
//! They are placed in order, and each sees what those before it did. "I live in Oslo and in Bergen" does not mean
//! that Oslo is over. If a sentence seems to change something and no claim did, it points at the fact to flag.

use super::matching::{Pointing, seems_changed};
use super::people::introduced;
use super::{Held, Key, Known, Target, Testimony, resolve};
use crate::model::{
    Act, Action, Cardinality, Change, Claim, ERASED, Policy, REDACTED, Result, Status, as_text,
};
use crate::text::terms::term_set;
use crate::text::vocabulary::{attribute_key, common, common_of, is_component};
use crate::text::wording::involves_speaker;

/// How many facts are looked at under each word of a sentence, which keeps a write's cost flat.
const FACTS_A_WORD: usize = 8;

/// A sentence whose claims are being ruled on.
pub(crate) struct Unfolding<'a> {
    /// What its claims have in common.
    base: &'a Testimony,
    claims: &'a [Claim],
    /// The slot of the last claim, and whether that claim filled it with its only value.
    last: Option<(Target, bool)>,
    /// Some claim has changed what was held.
    has_landed: bool,
}

impl<'a> Unfolding<'a> {
    pub fn new(base: &'a Testimony, claims: &'a [Claim]) -> Self {
        Self {
            base,
            claims,
            last: None,
            has_landed: false,
        }
    }

    fn sentence(&self) -> &'a str {
        self.base.sentence.as_deref().unwrap_or_default()
    }

    /// The claims to rule on, in order.
    pub fn claims(&self, known: &dyn Known) -> Result<Vec<Claim>> {
        // What is left of a secret, or of a text that was erased before it was read, states nothing.
        let is_mark = |claim: &&Claim| {
            let value = claim.value.as_ref().map(as_text);
            let clause = claim.clause.as_ref().map_or("", |clause| &clause.text);
            [ERASED, REDACTED].into_iter().any(|mark| {
                let holds = |text: &str| text.contains(mark.trim_matches(['[', ']']));
                self.sentence().contains(mark)
                    && (holds(clause) || value.as_deref().is_none_or(holds))
            })
        };
        let mut claims = Vec::new();
        for claim in self.claims.iter().filter(|claim| !is_mark(claim)) {
            for claim in introduced(
                known,
                &Testimony {
                    claim: claim.clone(),
                    ..self.base.clone()
                },
            )? {
                claims.extend((!claims.contains(&claim)).then_some(claim));
            }
        }
        Ok(claims)
    }

    /// The next claim's slot, if it has one.
    pub fn place(
        &self,
        known: &dyn Known,
        policy: &Policy,
        testimony: &Testimony,
    ) -> Result<Option<Target>> {
        let (claim, sibling) = (
            &testimony.claim,
            self.last.as_ref().map(|(target, _)| target),
        );
        let Some(target) = resolve(known, policy, testimony, sibling)? else {
            return Ok(None);
        };
        let mut target = own_slot(known, policy, testimony, &target)?.unwrap_or(target);
        // Two plain statements in one breath do not mean that the first is over.
        let is_plain = claim.act == Act::Assert
            && !claim.also
            && !claim.negated
            && testimony.cardinality.is_none();
        let follows_one = self
            .last
            .as_ref()
            .is_some_and(|(last, is_single)| *is_single && last.slot == target.slot);
        target.unclear |=
            is_plain && follows_one && !target.widens && claim.cardinality == Cardinality::One;
        Ok(Some(target))
    }

    /// Takes note of what became of that claim.
    pub fn note(&mut self, target: Target, change: &Change) {
        self.has_landed |= match change.action {
            // A sentence that changes something has not done so by repeating a value.
            Action::Duplicate => self
                .claims
                .iter()
                .any(|claim| claim.act != Act::Assert || claim.negated),
            action => !matches!(action, Action::Added | Action::Backfilled),
        };
        self.last = Some((
            target,
            change.action == Action::Added && change.fact.cardinality == Cardinality::One,
        ));
    }

    /// The safety net, for a sentence that seems to change something: the fact that it means, if no claim said how.
    pub fn missed_change(&self, known: &dyn Known) -> Result<Option<Held>> {
        let (base, sentence) = (self.base, self.sentence());
        if self.has_landed || self.is_anothers_change() || sentence.contains(ERASED) {
            return Ok(None);
        }
        let least = if self.last.is_some() {
            Pointing::ByValue
        } else {
            Pointing::BySlot
        };
        let mut pointed = Vec::new();
        for word in term_set(sentence) {
            for fact in known.find(Key::Word(word), FACTS_A_WORD)? {
                let is_ours = fact.slot.project.is_none() || fact.slot.project == base.project;
                let is_speakers = base
                    .speaker
                    .as_ref()
                    .is_none_or(|speaker| *speaker == fact.subject);
                let is_earlier = fact.source != base.source && !base.precedes(&fact);
                let is_open = is_ours
                    && is_speakers
                    && is_earlier
                    && fact.status_at(known.now()) == Status::Active;
                let pointing =
                    seems_changed(sentence, &fact).filter(|&pointing| is_open && pointing >= least);
                pointed.extend(pointing.map(|pointing| (pointing, fact)));
            }
        }
        Ok(pointed
            .into_iter()
            .max_by_key(|(pointing, fact)| (*pointing, fact.number))
            .map(|(_, fact)| fact))
    }

    /// A change that was read as somebody else's is not a missed one.
    fn is_anothers_change(&self) -> bool {
        let is_outsider = |name: &str| !is_component(name) && !involves_speaker(self.sentence());
        let is_theirs = |claim: &Claim| {
            claim
                .subject
                .as_deref()
                .is_some_and(|name| claim.act.removes() || claim.old.is_some() && is_outsider(name))
        };
        self.last.is_some() && self.claims.iter().any(is_theirs)
    }
}

/// A claim that has a filled slot of its own cannot reach a home or an employer by naming it as old.
fn own_slot(
    known: &dyn Known,
    policy: &Policy,
    testimony: &Testimony,
    reached: &Target,
) -> Result<Option<Target>> {
    let claim = &testimony.claim;
    let is_open = claim
        .attribute
        .as_deref()
        .is_some_and(|name| common(&attribute_key(name)).is_none());
    let is_firm = common_of(&reached.slot).is_some_and(|held| held.is_firm());
    if !is_open || claim.old.is_none() || claim.act.removes() || !is_firm {
        return Ok(None);
    }
    let alone = Testimony {
        claim: Claim {
            old: None,
            ..claim.clone()
        },
        sentence: None,
        ..testimony.clone()
    };
    Ok(match resolve(known, policy, &alone, None)? {
        Some(own) if !known.find(Key::slot(&own.slot), 1)?.is_empty() => Some(own),
        _ => None,
    })
}
