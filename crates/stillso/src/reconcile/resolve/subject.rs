//! Whom or what is a claim about?
//!
//! Two names are one entity only by a rule. Similar spelling merges nothing.

use super::RECENT;
use crate::model::{Error, Result, Slot, USER};
use crate::reconcile::{Held, Key, Known, Statement};
use crate::text::terms::{name_key, node};
use crate::text::vocabulary::{attribute_key, common, core_name, is_relation};

/// The subject's name and key. `None` for a pronoun with nothing to stand for.
pub(super) fn subject(known: &dyn Known, statement: &Statement) -> Result<Option<(String, String)>> {
    let named = |name: &str| Some((name.to_owned(), name_key(name)));
    let speaker = named(statement.speaker.as_deref().unwrap_or(USER));
    let Some(name) = &statement.claim.subject else { return Ok(speaker) };
    let bare = ["User's ", "user's ", "The user's "].iter().find_map(|owner| name.strip_prefix(owner));
    let name = bare.filter(|_| statement.sentence.is_some()).unwrap_or(name);
    let key = name_key(name);
    if statement.sentence.is_none() {
        return Ok(if key == "i" || key == "me" { speaker } else { named(name) });
    }
    let recent =
        || Ok::<_, Error>(known.latest()?.filter(|fact| statement.at.seconds_since(fact.confirmed_at) < RECENT));
    let is_name = |fact: &Held| fact.value.as_str().is_some_and(|value| value.split(' ').count() <= 4);
    Ok(match key.strip_prefix("this ").unwrap_or(&key) {
        "i" | "me" | "we" | "us" | "you" | "user" | "project" | "repo" | "repository" | "codebase" | "team" => speaker,
        "it" | "its" | "that" | "this" if statement.claim.attribute.is_none() => speaker,
        "it" | "its" | "that" | "this" => recent()?.and_then(|fact| match &fact.slot.subject {
            subject if subject != USER => named(&fact.subject),
            _ => named(if common(&fact.slot.attribute).is_some() { fact.value.as_str()? } else { &fact.attribute }),
        }),
        "he" | "she" | "him" | "her" | "his" | "they" | "their" | "them" => {
            recent()?.and_then(|fact| match is_name(&fact) {
                _ if fact.slot.subject != USER && fact.personal => named(&fact.subject),
                true if fact.value.as_str()?.starts_with(char::is_uppercase) => named(fact.value.as_str()?),
                _ => named(&fact.subject).filter(|_| fact.slot.subject != USER),
            })
        }
        _ => entity(known, &key)?.or_else(|| named(name)),
    })
}

/// A known entity that goes by this name: itself, "checkout" for "checkout service", or "Ivo" for "my brother".
fn entity(known: &dyn Known, key: &str) -> Result<Option<(String, String)>> {
    let only = |facts: Vec<Held>| {
        let first = facts.first().filter(|first| facts.iter().all(|fact| fact.slot.subject == first.slot.subject));
        first.map(|fact| (fact.subject.clone(), fact.slot.subject.clone()))
    };
    for found in [Key::subject(node(key)), Key::subject(node(core_name(key))), Key::core(node(key))] {
        if let Some(entity) = only(known.find(found, 4)?) {
            return Ok(Some(entity));
        }
    }
    let role = Slot { subject: USER.into(), attribute: attribute_key(key), ..Slot::default() };
    let holders = known.find(Key::slot(&role), 2)?;
    let name = holders.first().filter(|fact| holders.len() == 1 && fact.personal).and_then(|fact| fact.value.as_str());
    let is_person = |name: &&str| name.starts_with(char::is_uppercase) && is_relation(key);
    Ok(name.filter(is_person).map(|name| (name.into(), name_key(name))))
}
