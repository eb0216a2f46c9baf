//! What do the claims of one sentence mean for each other?
//!
//! They are placed in order, and each sees what those before it did. "I live in Oslo and in Bergen" does not mean
//! that Oslo is over. Each also takes up what the judge found of its passage.

use super::people::introduced;
use super::{Bearings, Key, Known, Target, Testimony, resolve};
use crate::model::{
    Act, Action, Cardinality, Change, Claim, ERASED, Policy, REDACTED, Result, as_text,
};
use crate::text::vocabulary::{attribute_key, common, common_of};

/// A sentence whose claims are being ruled on.
pub(crate) struct Unfolding<'a> {
    /// What its claims have in common.
    base: &'a Testimony,
    claims: &'a [Claim],
    /// The slot of the last claim, and whether that claim filled it with its only value.
    last: Option<(Target, bool)>,
    bearings: &'a mut Bearings,
}

impl<'a> Unfolding<'a> {
    pub fn new(base: &'a Testimony, claims: &'a [Claim], bearings: &'a mut Bearings) -> Self {
        Self {
            base,
            claims,
            last: None,
            bearings,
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

    /// The next claim's slot, if it has one. The verdicts may make the claim surer than its reader was.
    pub fn place(
        &self,
        known: &dyn Known,
        policy: &Policy,
        testimony: &mut Testimony,
    ) -> Result<Option<Target>> {
        testimony.claim.in_passing &= !self.bearings.retires_any();
        let (claim, sibling) = (
            &testimony.claim,
            self.last.as_ref().map(|(target, _)| target),
        );
        let Some(target) = resolve(known, policy, testimony, sibling)? else {
            return Ok(None);
        };
        // A plain remark that the judge finds beside the point was given the wrong slot, and keeps its own words.
        let is_remark = testimony.overheard && claim.act == Act::Assert && !claim.in_passing;
        if is_remark && self.bearings.leave(known, claim, &target)? {
            testimony.claim.in_passing = true;
            return resolve(known, policy, testimony, sibling);
        }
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
        let is_second =
            is_plain && follows_one && !target.widens && claim.cardinality == Cardinality::One;
        target = self.bearings.apply(known, &mut testimony.claim, target)?;
        target.unclear |= is_second;
        Ok(Some(target))
    }

    /// Takes note of what became of that claim.
    pub fn note(&mut self, target: Target, change: &Change) {
        let touched =
            [Some(&change.fact), change.previous.as_ref()].map(|fact| fact.map(|it| it.id.number));
        self.bearings
            .settle(|fact| touched.contains(&Some(fact.number)));
        self.last = Some((
            target,
            change.action == Action::Added && change.fact.cardinality == Cardinality::One,
        ));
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
