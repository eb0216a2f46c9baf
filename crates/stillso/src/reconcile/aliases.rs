//! Which names mean one entity?
//!
//! Those that a caller has said do. That is a fact like any other, `Bob · same as: Robert Okafor`, so it is on record, and
//! can be undone or erased. Nothing that was read from a text counts as one.

use super::{Held, Key};
use crate::model::{Origin, Result, Slot};
use crate::text::terms::name_key;

/// The attribute of such a fact.
pub(crate) const SAME_AS: &str = "same as";
/// An alias of an alias is followed so far, which also ends a circle.
const HOPS: usize = 4;

pub(crate) fn alias_slot(name: &str) -> Slot {
    Slot {
        subject: name_key(name),
        attribute: SAME_AS.into(),
        ..Slot::default()
    }
}

/// The name that facts about `name` are filed under, if that is another. `find` gives the newest fact under a key.
pub(crate) fn alias_of(
    name: &str,
    find: impl Fn(Key) -> Result<Vec<Held>>,
) -> Result<Option<String>> {
    let mut found: Option<String> = None;
    for _ in 0..HOPS {
        let alias = find(Key::slot(&alias_slot(found.as_deref().unwrap_or(name))))?.pop();
        let alias = alias
            .filter(|fact| fact.origin == Origin::Stated && !fact.negated && !fact.now.disabled);
        let Some(other) = alias.as_ref().and_then(|fact| fact.value.as_str()) else {
            break;
        };
        found = Some(other.into());
    }
    Ok(found)
}
