//! Do these words mean that fact?
//!
//! Only shared words, known kinds of tool and the shapes of values count here. Vectors never do, because
//! "allergic to peanuts" and "allergic to penicillin" are close and both true.

use serde_json::Value;

use super::keys::{member_key, signature};
use crate::model::{Category, Claim, FactRecord, USER, as_text};
use crate::text::normalize::{Shape, shape};
use crate::text::terms::{Term, is_within, occurrences, term_set};
use crate::text::vocabulary::{common, common_of, tool};
use crate::text::wording::denies;

/// How closely some words name a value. The closest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    /// They hold all of it, and more: "the old Redis cache" for "Redis".
    Wider,
    /// They are a part of it: "Rex" for "dog named Rex".
    Part,
    Exact,
}

/// How closely `named` names the fact's value.
pub(super) fn names_value(named: &Value, fact: &FactRecord) -> Likeness {
    if member_key(named, None, false) == member_key(&fact.value, None, false) {
        return Likeness::Exact;
    }
    let (named, held) = (term_set(&as_text(named)), term_set(&fact.gist()));
    if fact.slot.statement {
        // Its clause has many words, so only its key, with nothing that the clause lacks, names it.
        let is_named =
            is_within(&held, &named) && is_within(&named, &term_set(&as_text(&fact.value)));
        return if is_named {
            Likeness::Exact
        } else {
            Likeness::None
        };
    }
    match (is_within(&named, &held), is_within(&held, &named)) {
        (true, true) => Likeness::Exact,
        (true, false) => Likeness::Part,
        (false, true) => Likeness::Wider,
        (false, false) => Likeness::None,
    }
}

/// Whether the claim changes nothing but the case of a code's letters, which makes it another code: "aBcD12" and
/// "AbCd12". Nobody means that by "lisbon" or "POSTGRES".
pub(super) fn is_recased(claim: &Claim, fact: &FactRecord) -> bool {
    let (Some(Value::String(new)), Value::String(old)) = (&claim.value, &fact.value) else {
        return false;
    };
    let is_mixed = |word: &str| {
        word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase)
    };
    let has_digit = new.contains(|c: char| c.is_ascii_digit());
    let are_codes = if claim.act.replaces() {
        has_digit || is_mixed(new) && is_mixed(old)
    } else {
        has_digit && is_mixed(new) && is_mixed(old)
    };
    are_codes
        && new != old
        && new.eq_ignore_ascii_case(old)
        && !new.contains(' ')
        && tool(new).is_none()
}

/// Whether one value could take the other's place, if their kinds or shapes tell.
pub(super) fn fits(new: &Value, old: &Value) -> Option<bool> {
    let (new, old) = (as_text(new), as_text(old));
    if let (Some(new), Some(old)) = (tool(&new), tool(&old)) {
        // Where something runs can be a cloud or an orchestrator alike.
        let hosts = |kind| ["cloud provider", "container orchestrator"].contains(&kind);
        return Some(new.kind == old.kind || hosts(new.kind) && hosts(old.kind));
    }
    let measures = |shape| {
        matches!(
            shape,
            Shape::Clock | Shape::Money | Shape::Quantity | Shape::Version
        )
    };
    match (shape(&new), shape(&old)) {
        (Shape::Words, Shape::Words) => None,
        (Shape::Number, other) | (other, Shape::Number) if measures(other) => Some(true),
        (new, old) if new == old => Some(true),
        // "Tuesday at 3" has no one shape.
        (Shape::Words, _) | (_, Shape::Words)
            if [&new, &old]
                .iter()
                .all(|v| v.contains(|c: char| c.is_ascii_digit())) =>
        {
            None
        }
        _ => Some(false),
    }
}

/// Whether a claim on `attribute` may end a fact that it names by value. Giving up peanuts ends no
/// allergy to them, and leaving Leeds does not change where one was born.
pub(super) fn may_end(attribute: Option<&str>, corrects: bool, fact: &FactRecord) -> bool {
    if fact.slot.statement {
        // Giving up nuts ends no allergy to them, and dropping a tool takes back no rule about it.
        let is_of_its_kind = attribute
            .is_none_or(|name| Category::of_attribute(name, false) == Some(fact.category()));
        return corrects
            || !fact.category().is_standing()
            || is_of_its_kind && !denies(&fact.text());
    }
    let Some(held) = common_of(&fact.slot).filter(|held| attribute != Some(held.name)) else {
        return attribute
            .and_then(common)
            .is_none_or(|claimed| claimed.name == fact.slot.attribute || !claimed.is_kept());
    };
    match attribute.map(common) {
        None => corrects || !held.is_kept(),
        Some(None) => !held.is_kept(),
        Some(Some(claimed)) => !held.is_kept() && !held.is_firm() && !claimed.is_kept(),
    }
}

fn names_slot(words: &[Term], fact: &FactRecord) -> bool {
    let about = fact.slot.subject == USER || is_within(&term_set(&fact.slot.subject), words);
    if fact.slot.statement {
        let key = term_set(&fact.gist());
        let is_beside = |word: &Term| !key.contains(word) && words.contains(word);
        return about && (key.len() > 1 || term_set(&fact.text()).iter().any(is_beside));
    }
    let common = common_of(&fact.slot).map_or(&[][..], |common| &common.terms);
    about
        && signature(&fact.slot)
            .iter()
            .chain(common)
            .any(|word| words.contains(word))
}

/// Whether a sentence repeats the fact. `just_said` is true right after it was stated, when the value
/// alone is enough: "Noted, Redux it is".
pub(crate) fn is_echo(sentence: &str, fact: &FactRecord, just_said: bool) -> bool {
    let value = fact.gist();
    value.len() < 200
        && !term_set(&value).is_empty()
        && !occurrences(sentence, &value).is_empty()
        && (just_said || names_slot(&term_set(sentence), fact))
}
