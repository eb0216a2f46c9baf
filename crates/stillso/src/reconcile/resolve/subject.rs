//! Whom or what is a claim about?
//!
//! Two names are one entity only by a rule. Similar spelling merges nothing.

use super::{FEW, RECENT};
use crate::model::{Error, Result, Slot, USER};
use crate::reconcile::{Held, Key, Known, Testimony};
use crate::text::terms::{name_key, node, terms};
use crate::text::vocabulary::{Common, attribute_key, common, common_of, core_name, is_relation};
use crate::text::wording::is_first_person;

/// The subject's name and key. `None` for a pronoun with nothing to stand for.
pub(super) fn subject(
    known: &dyn Known,
    testimony: &Testimony,
) -> Result<Option<(String, String)>> {
    let named = |name: &str| Some((name.to_owned(), name_key(name)));
    let speaker = named(testimony.speaker.as_deref().unwrap_or(USER));
    let Some(name) = &testimony.claim.subject else {
        return Ok(speaker);
    };
    let bare = ["User's ", "user's ", "The user's "]
        .iter()
        .find_map(|owner| name.strip_prefix(owner));
    let name = bare.filter(|_| testimony.is_read()).unwrap_or(name);
    let key = name_key(name);
    if !testimony.is_read() {
        return Ok(if key == "i" || key == "me" {
            speaker
        } else {
            named(name)
        });
    }
    let recent = || {
        let is_near = |fact: &Held| {
            let is_here = fact.slot.project.is_none() || fact.slot.project == testimony.project;
            is_here && testimony.at.seconds_since(fact.confirmed_at) < RECENT
        };
        Ok::<_, Error>(known.latest()?.filter(is_near))
    };
    let is_name = |fact: &Held| {
        !fact.slot.statement
            && fact
                .value
                .as_str()
                .is_some_and(|value| value.split(' ').count() <= 4)
    };
    let attribute = testimony.claim.attribute.as_deref().map(attribute_key);
    let is_personal = attribute
        .and_then(|key| common(&key))
        .is_some_and(Common::is_personal);
    Ok(match key.strip_prefix("this ").unwrap_or(&key) {
        word if is_first_person(word) => speaker,
        "you" | "user" => speaker,
        // A project's facts are kept as its user's, but its name or age is not theirs.
        "project" | "repo" | "repository" | "codebase" | "team" if !is_personal => speaker,
        "it" | "its" | "that" | "this" if testimony.claim.attribute.is_none() => speaker,
        "it" | "its" | "that" | "this" => recent()?.and_then(|fact| match &fact.slot.subject {
            subject if subject != USER => named(&fact.subject),
            _ if fact.slot.statement => named(&fact.gist()),
            _ => named(if common_of(&fact.slot).is_some() {
                fact.value.as_str()?
            } else {
                &fact.attribute
            }),
        }),
        "he" | "she" | "him" | "her" | "his" | "they" | "their" | "them" => {
            recent()?.and_then(|fact| match is_name(&fact) {
                _ if fact.slot.subject != USER && fact.personal => named(&fact.subject),
                true if fact.value.as_str()?.starts_with(char::is_uppercase) => {
                    named(fact.value.as_str()?)
                }
                _ => named(&fact.subject).filter(|_| fact.slot.subject != USER),
            })
        }
        _ => match testimony.speaker.as_ref().filter(|_| testimony.claim.owned) {
            Some(speaker) => holder(known, &name_key(speaker), &key)?
                .or_else(|| named(&format!("{speaker}'s {name}"))),
            None => entity(known, testimony, name)?.or_else(|| named(name)),
        },
    })
}

/// A known entity that goes by this name: itself, "checkout" for "checkout service", "Ivo" for "my brother", or
/// "Priya Nair" for "Priya".
fn entity(
    known: &dyn Known,
    testimony: &Testimony,
    name: &str,
) -> Result<Option<(String, String)>> {
    let key = &name_key(name);
    for found in [
        Key::subject(node(key)),
        Key::subject(node(core_name(key))),
        Key::core(node(key)),
    ] {
        if let Some(entity) = only(known.find(found, 4)?) {
            return Ok(Some(entity));
        }
    }
    let attribute = testimony.claim.attribute.as_deref().map(attribute_key);
    // "My daughter's name is Anya" says who the daughter is, and nothing about whoever was taken for her.
    if let Some(holder) = holder(known, USER, key)?.filter(|_| attribute.as_deref() != Some("name"))
    {
        return Ok(Some(holder));
    }
    let Some(&word) = terms(key)
        .first()
        .filter(|_| name.starts_with(char::is_uppercase))
    else {
        return Ok(None);
    };
    let of_person = attribute
        .as_deref()
        .and_then(common)
        .is_some_and(|common| common.is_personal());
    let mut longer = known.find(Key::Word(word), FEW)?;
    // With more facts than are looked at, one bearer of the name in sight may not be the only one.
    let is_common = longer.len() == FEW;
    longer.retain(|fact| {
        let held = &fact.slot.subject;
        let is_person = of_person
            && fact.personal
            && fact
                .subject
                .split(' ')
                .all(|part| part.starts_with(char::is_uppercase));
        // A fuller name may be another person's, unless the claim changes something that must already be held.
        let is_fuller = testimony.claim.act.replaces() && is_first_name(held, key);
        is_abbreviated(held, key)
            || is_abbreviated(key, held)
            || is_person && !is_common && (is_first_name(key, held) || is_fuller)
    });
    Ok(only(longer))
}

/// The subject of these facts, if they all have one.
fn only(facts: Vec<Held>) -> Option<(String, String)> {
    let first = facts.first().filter(|first| {
        facts
            .iter()
            .all(|fact| fact.slot.subject == first.slot.subject)
    });
    first.map(|fact| (fact.subject.clone(), fact.slot.subject.clone()))
}

/// The one person who is known to be the `relation` of `owner`.
fn holder(known: &dyn Known, owner: &str, relation: &str) -> Result<Option<(String, String)>> {
    let role = Slot {
        subject: owner.into(),
        attribute: attribute_key(relation),
        ..Slot::default()
    };
    let holders = known.find(Key::slot(&role), 2)?;
    let name = holders
        .first()
        .filter(|fact| holders.len() == 1 && fact.personal)
        .and_then(|fact| fact.value.as_str());
    let is_person = |name: &&str| name.starts_with(char::is_uppercase) && is_relation(relation);
    Ok(name
        .filter(is_person)
        .map(|name| (name.into(), name_key(name))))
}

/// Whether `both` is a name with its abbreviation in brackets, and `one` is either of those.
fn is_abbreviated(both: &str, one: &str) -> bool {
    let parts = both
        .strip_suffix(')')
        .and_then(|both| both.rsplit_once(" ("));
    parts.is_some_and(|(long, short)| !is_relation(short) && (one == long || one == short))
}

fn is_first_name(first: &str, full: &str) -> bool {
    full.split_once(' ')
        .is_some_and(|(given, family)| given == first && !family.contains([' ', '(']))
}
