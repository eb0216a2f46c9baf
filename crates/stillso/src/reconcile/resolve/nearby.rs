//! Which filled slot does a claim mean, when it has other names for it or none?

use serde_json::Value;

use super::{Resolver, Target};
use crate::model::{Act, Cardinality, FactRecord, Result, Slot, USER};
use crate::reconcile::keys::signature;
use crate::reconcile::matching::{fits, may_end, names_value};
use crate::reconcile::{Held, Key};
use crate::text::terms::{is_within, node, term_set};
use crate::text::vocabulary::{Common, common, tool};

/// How surely a filled slot is the one that a claim means, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    Possible,
    /// Another subject's slot holds a tool of the same kind.
    Elsewhere,
    Kind,
    /// One's words are a part of the other's.
    Part,
    Same,
}

impl Resolver<'_> {
    /// In a many-valued slot, the value that a change means without naming it.
    pub(super) fn within(&self, sentence: &str, target: Target) -> Result<Target> {
        let held = self.current([Key::slot(&target.slot)])?;
        let Some(last) = held.last().filter(|last| last.now.cardinality == Cardinality::Many && !self.claim.also)
        else {
            return Ok(target);
        };
        let swaps = || {
            term_set("changed switched swapped replaced instead").iter().any(|word| term_set(sentence).contains(word))
        };
        let is_new = self.claim.old.is_none()
            && self.claim.value.as_ref().is_some_and(|value| held.iter().all(|fact| names_value(value, fact) < 3));
        Ok(match self.claim.act {
            Act::Correct if is_new && self.recent()?.is_some_and(|said| said.number == last.number) => {
                Target::naming(last.clone())
            }
            Act::Change if is_new && swaps() => Target::guessing(last.clone()),
            _ => target,
        })
    }

    /// A filled slot that the claim names in other words.
    pub(super) fn by_words(&self, value: &Value, own: &Target, vague: bool) -> Result<Option<Target>> {
        let words = signature(&own.slot);
        let keys = [Key::signature(&words), Key::subject(node(&self.key))].into_iter().chain(Self::words(&words));
        let ranked =
            self.reachable(keys)?.into_iter().filter_map(|fact| Some((self.nearness(value, own, vague, &fact)?, fact)));
        let mut ranked: Vec<_> = ranked.collect();
        // Several values of one slot are one candidate.
        ranked.sort_by_key(|(rank, fact)| (std::cmp::Reverse(*rank), fact.slot.group()));
        ranked.dedup_by(|a, b| a.1.slot == b.1.slot);
        let (rank, latest) = (ranked.first().map(|(rank, _)| *rank), self.recent()?.map(|fact| fact.number));
        let ranked = ranked
            .into_iter()
            .map(|(rank, fact)| ((rank, self.attribute.is_none() && Some(fact.number) == latest), fact));
        Ok(Target::best(ranked).map(|target| match rank {
            Some(Nearness::Possible) => Target { unclear: true, ..target },
            _ if target.unclear => target,
            _ => Target { named: None, widens: own.widens, ..target },
        }))
    }

    fn nearness(&self, value: &Value, own: &Target, vague: bool, fact: &FactRecord) -> Option<Nearness> {
        let (ours, theirs) = (signature(&own.slot), signature(&fact.slot));
        let (fit, changes) = (fits(value, &fact.value), self.claim.act.replaces() || self.claim.act == Act::Hedged);
        let (our_common, their_common) = (common(&own.slot.attribute), common(&fact.slot.attribute));
        let generic = |common: Option<&Common>| common.is_none_or(|common| common.is_generic());
        let same_subject = fact.slot.subject == self.key;
        let scopes_agree = own.slot.scope == fact.slot.scope || (own.slot.scope.is_empty() && changes);
        let both_common = our_common.is_some() && their_common.is_some() && self.attribute.is_some();
        let same_attribute = own.slot.attribute == fact.slot.attribute;
        let strangers = !same_subject && self.key != USER && fact.slot.subject != USER;
        let about_user = own.personal && our_common.is_some() || fact.personal && their_common.is_some();
        if strangers || (about_user && !same_subject) || (fit == Some(false) && ours != theirs) {
            return None;
        }
        if same_subject
            && names_value(value, fact) == 3
            && (vague || (scopes_agree && !both_common && is_within(&ours, &theirs)))
        {
            return Some(Nearness::Same).filter(|_| may_end(Some("uses"), false, fact) && scopes_agree);
        }
        if !ours.is_empty() && ours == theirs {
            let apart = fit == Some(false) && (our_common.is_some() || their_common.is_some());
            return (!apart && (!both_common || same_attribute || fit == Some(true))).then_some(Nearness::Same);
        }
        if !scopes_agree || (both_common && !same_attribute && !(generic(our_common) && generic(their_common))) {
            return None;
        }
        let single = fact.now.cardinality == Cardinality::One;
        let coded = |slot: &Slot| {
            [&slot.subject, &slot.attribute].iter().any(|name| name.contains(|c: char| c.is_ascii_digit()))
        };
        let same_tool = fit == Some(true) && value.as_str().and_then(tool).is_some();
        if !changes {
            let shorter = is_within(&ours, &theirs) && our_common.is_none() && fit == Some(true);
            return (shorter && single && !coded(&fact.slot)).then_some(Nearness::Possible);
        }
        if is_within(&ours, &theirs) && (self.attribute.is_some() || fit == Some(true) || same_subject) {
            Some(if same_subject || fit == Some(true) || our_common.is_none() {
                Nearness::Part
            } else {
                Nearness::Possible
            })
        } else if is_within(&theirs, &ours) && single && coded(&own.slot) == coded(&fact.slot) && generic(their_common)
        {
            Some(if fit == Some(true) { Nearness::Part } else { Nearness::Possible })
        } else if same_tool
            && (same_subject || self.key == USER && self.claim.subject.is_none())
            && (vague || !generic(our_common) || own.slot.attribute == "hosted on")
        {
            Some(if same_subject { Nearness::Kind } else { Nearness::Elsewhere })
        } else if same_tool
            && same_subject
            && value.as_str().and_then(tool).is_some_and(|tool| tool.kind.to_lowercase() == fact.slot.attribute)
        {
            Some(Nearness::Kind)
        } else {
            let overlap = ours.iter().any(|word| theirs.contains(word));
            (overlap && single && fit == Some(true) && coded(&own.slot) == coded(&fact.slot) && !coded(&own.slot))
                .then_some(Nearness::Possible)
        }
    }

    /// A filled slot under an attribute that the extractor thought less likely.
    pub(super) fn by_alternative(&self, value: &Value) -> Result<Option<Target>> {
        for attribute in &self.claim.alternatives {
            let target = self.slot(attribute)?;
            let held = self.current([Key::slot(&target.slot)])?;
            let firm =
                common(&target.slot.attribute).is_some_and(|common| common.is_kept()) && !self.claim.act.replaces();
            if !firm && held.iter().any(|fact| fits(value, &fact.value) != Some(false)) {
                let same = held.iter().any(|fact| names_value(value, fact) == 3);
                let single = held.iter().all(|fact| fact.now.cardinality == Cardinality::One);
                // A plain statement under another attribute may well be a second fact.
                if same || !single || self.claim.act.replaces() || self.claim.act == Act::Hedged {
                    return Ok(Some(target));
                }
            }
        }
        Ok(None)
    }

    /// The fact that a change most likely replaces, when its attribute matches no slot: the one value of
    /// that shape which its subject has.
    pub(super) fn by_subject(&self, value: &Value, own: &Target) -> Result<Option<Target>> {
        if !self.claim.act.replaces() || self.claim.old.is_some() || self.claim.also {
            return Ok(None);
        }
        let definite = |slot: &Slot| common(&slot.attribute).is_some_and(|common| !common.is_generic());
        let candidates = if self.key == USER {
            Vec::from_iter(self.recent()?)
        } else {
            self.reachable([Key::subject(node(&self.key))])?
        };
        let rank = |fact: Held| {
            let (fit, vague) = (fits(value, &fact.value), !definite(&own.slot) || !definite(&fact.slot));
            let open =
                fact.slot.subject == self.key && fact.slot.scope == own.slot.scope && may_end(None, false, &fact);
            let likely = fit == Some(true) && vague || self.key != USER && fit.is_none() && !definite(&own.slot);
            (open && likely && fact.now.cardinality == Cardinality::One).then_some((fit, fact))
        };
        let best = Target::best(candidates.into_iter().filter_map(rank));
        let loose = |target: &Target| {
            [&own.slot, &target.slot].iter().any(|slot| common(&slot.attribute).is_some_and(|c| c.is_generic()))
        };
        Ok(best.map(|target| Target {
            unclear: target.unclear || (self.attribute.is_some() && !loose(&target)),
            ..target
        }))
    }

    /// What was just said, for a change that does not say what it changes.
    pub(super) fn by_recency(&self, value: &Value, is_tool: bool) -> Result<Option<Target>> {
        let about = |fact: &Held| self.key == USER || fact.slot.subject == self.key;
        let Some(fact) = self.recent()?.filter(about) else { return Ok(None) };
        Ok(match (fits(value, &fact.value), self.claim.act) {
            (Some(false), _) | (_, Act::Assert | Act::Past | Act::Hedged) => None,
            (Some(true), _) | (None, Act::Correct) => Some(Target::naming(fact)),
            (None, _) if is_tool && fact.personal => None,
            (None, _) => may_end(None, false, &fact).then(|| Target::guessing(fact)),
        })
    }
}
