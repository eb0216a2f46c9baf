//! How does a slot behave?
//!
//! How many values it holds, which of them count as the same, which others go with it, and whether it is gated.

use jiff::civil::Date;
use serde_json::Value;

use super::keys::{member_key, rule_for};
use super::matching::{Likeness, names_value};
use super::{Held, Target, Testimony};
use crate::model::{
    Act, AttributeRule, Cardinality, Claim, DAY, Ending, FactRecord, Policy, Slot, Status, Time,
    USER,
};
use crate::text::terms::name_key;
use crate::text::vocabulary::{attribute_key, common, common_of, tool};

/// What is to last longer than this, about a season, takes the place of what went before.
const LONGEST_STAY: i64 = 100 * DAY;

/// The policy's word, else the caller's, else the slot's, which an extractor may only widen.
pub(crate) fn cardinality(
    policy: &Policy,
    testimony: &Testimony,
    target: &Target,
    held: &[Held],
) -> Cardinality {
    if target.slot.statement {
        return Cardinality::Many;
    }
    let claim = &testimony.claim;
    let declared = rule_for(policy, &target.slot)
        .and_then(|rule| rule.cardinality)
        .filter(|_| !target.slot.keyed);
    let usual = common_of(&target.slot)
        .filter(|_| !target.slot.keyed)
        .map(|common| common.cardinality);
    let read_as_many =
        testimony.is_read() && usual.is_none() && claim.cardinality == Cardinality::Many;
    // That one value is not so says nothing against another, but it gives nobody a second home.
    let single = common_of(&target.slot)
        .is_some_and(|c| c.cardinality == Cardinality::One && !c.is_generic());
    let joins = claim.also
        || (claim.negated && !single)
        || (claim.act == Act::Assert && target.named.is_none() && (target.widens || read_as_many));
    declared
        .or(testimony.cardinality)
        .unwrap_or_else(|| match held.last() {
            Some(fact) if joins && !target.unclear && !claim.act.removes() && !fact.slot.keyed => {
                Cardinality::Many
            }
            Some(fact) => fact.now.cardinality,
            None => usual.unwrap_or(claim.cardinality),
        })
}

/// Whether a claim holds for a short while, as a trip or a course of medicine does.
pub(super) fn is_a_stay(claim: &Claim, at: Time) -> bool {
    let is_short = |end: Time| end.seconds_since(claim.valid_from.unwrap_or(at)) <= LONGEST_STAY;
    claim.valid_to.is_some_and(is_short) && !claim.act.removes() && claim.act != Act::Past
}

/// A plan with no date, and a stay, are each kept in a slot apart, so that they displace nothing that lasts. `held` are
/// the newest facts of the slot.
pub(crate) fn set_aside(testimony: &Testimony, target: &Target, held: &[Held]) -> Option<Target> {
    let claim = &testimony.claim;
    let lasts = |fact: &Held| {
        let is_same = claim
            .value
            .as_ref()
            .is_some_and(|value| names_value(value, fact) == Likeness::Exact);
        fact.now.cardinality == Cardinality::One && fact.now.valid_to.is_none() && !is_same
    };
    let word = match claim.act {
        _ if target.slot.attribute == "upcoming" || target.slot.statement => None,
        Act::Future if claim.valid_from.is_none() => Some("planned"),
        _ => (testimony.is_read() && is_a_stay(claim, testimony.at) && held.iter().any(lasts))
            .then_some("for now"),
    };
    word.map(|word| {
        let slot = Slot {
            scope: format!("{} {word}", target.slot.scope).trim().into(),
            ..target.slot.clone()
        };
        let scope = target
            .scope
            .as_ref()
            .map_or(word.into(), |scope| format!("{scope} {word}"));
        Target {
            slot,
            scope: Some(scope),
            named: None,
            ..target.clone()
        }
    })
}

/// A value's identity within its slot. The same event on another day is another event.
pub(crate) fn member_in(
    slot: &Slot,
    value: &Value,
    normalized: Option<&Value>,
    day: Date,
) -> String {
    let member = member_key(value, normalized, slot.keyed);
    if slot.attribute == "event" && !slot.keyed {
        format!("{member} {day}")
    } else {
        member
    }
}

/// Whether a fact of the same slot, of any status, has a say on whether `new` is the latest word.
pub(crate) fn contends(fact: &FactRecord, new: &FactRecord) -> bool {
    match fact.first().status {
        Status::Superseded | Status::Flagged => false,
        // A tombstone says that its own value is over, and nothing of any other.
        Status::Retracted => fact.member == new.member,
        _ => fact.member == new.member || new.now.cardinality == Cardinality::One,
    }
}

/// The slots that end with a fact: a dose is over when its drug is.
pub(crate) fn details_of(fact: &FactRecord) -> [Slot; 3] {
    let scope = name_key(&fact.gist());
    let slot = |name: &str| Slot {
        attribute: name.into(),
        scope: scope.clone(),
        statement: false,
        ..fact.slot.clone()
    };
    ["dose", "frequency", "time"].map(slot)
}

/// Whether an ended fact is a plan whose date has come, which was not wrong to say.
pub(crate) fn has_come_to_pass(fact: &FactRecord) -> bool {
    fact.slot.attribute == "upcoming"
        && fact.now.ending != Some(Ending::Void)
        && fact.now.superseded_by.is_none()
}

/// Whether the policy's rule for a slot passes `test`. A statement has the rules of the `alternatives` that it may be about.
pub(crate) fn has_rule(
    policy: &Policy,
    alternatives: &[String],
    slot: &Slot,
    test: fn(&AttributeRule) -> bool,
) -> bool {
    let has = |slot: &Slot| rule_for(policy, slot).is_some_and(test);
    let other = |name: &String| Slot {
        attribute: attribute_key(name),
        statement: false,
        ..slot.clone()
    };
    has(slot) || slot.statement && alternatives.iter().any(|name| has(&other(name)))
}

/// Whether a caller's fact is about the user as a person, by its naming the user. A tool is still a project's.
pub(crate) fn is_given_as_personal(subject: Option<&str>, attribute: &str, value: &Value) -> bool {
    let is_personal = common(&attribute_key(attribute)).is_some_and(|common| common.is_personal());
    let is_tool = value.as_str().and_then(tool).is_some();
    subject.is_some_and(|subject| subject.eq_ignore_ascii_case(USER)) && (is_personal || !is_tool)
}
