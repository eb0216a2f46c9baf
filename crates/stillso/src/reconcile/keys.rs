//! Under what is a fact found, and when are two values the same?

use std::sync::LazyLock;

use serde_json::Value;

use crate::model::{AttributeRule, Cardinality, FactRecord, Policy, Slot, Status, USER};
use crate::text::terms::{Term, hash, name_key, node, term_set, terms};
use crate::text::vocabulary::{attribute_key, common_of, core_name, tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    /// A word of the fact's names or value.
    Word(Term),
    Filed(Term),
}

impl Key {
    fn of(sort: &str, slot: &Slot, rest: &str) -> Self {
        let project = slot.project.as_deref().unwrap_or_default();
        Self::Filed(hash([
            sort,
            project,
            &slot.subject,
            &slot.attribute,
            &slot.scope,
            if slot.keyed {
                "key"
            } else if slot.statement {
                "statement"
            } else {
                ""
            },
            rest,
        ]))
    }

    /// The slot's active and scheduled facts.
    pub fn slot(slot: &Slot) -> Self {
        Self::of("slot", slot, "")
    }

    pub fn flags(slot: &Slot) -> Self {
        Self::of("flags", slot, "")
    }

    /// One value of a many-valued slot.
    pub fn member(slot: &Slot, member: &str) -> Self {
        Self::of("member", slot, member)
    }

    /// The facts about an entity.
    pub fn subject(node: Term) -> Self {
        Self::Filed(node ^ 1)
    }

    /// The facts whose value is an entity.
    pub fn value(node: Term) -> Self {
        Self::Filed(node ^ 2)
    }

    /// The facts about entities that have this name and a word such as "service".
    pub fn core(node: Term) -> Self {
        Self::Filed(node ^ 3)
    }

    pub fn signature(terms: &[Term]) -> Self {
        Self::Filed(hash(terms.iter().map(|term| term.to_le_bytes())))
    }

    /// The facts whose slots have the words of this one, in any project.
    pub fn alike(slot: &Slot) -> Self {
        Self::signature(&signature(slot))
    }

    /// Every key of a fact, but for its words.
    pub fn all(fact: &FactRecord) -> Vec<Self> {
        let slot = &fact.slot;
        if fact.now.status == Status::Flagged {
            return vec![Self::flags(slot)];
        }
        let mut keys = vec![Self::slot(slot)];
        if !slot.keyed {
            let core = core_name(&slot.subject);
            keys.push(Self::subject(node(&slot.subject)));
            keys.extend((!slot.statement).then(|| Self::alike(slot)));
            keys.extend(
                fact.value
                    .is_string()
                    .then(|| Self::value(node(&fact.gist()))),
            );
            keys.extend((core != slot.subject).then(|| Self::core(node(core))));
            keys.extend(
                (fact.now.cardinality == Cardinality::Many)
                    .then(|| Self::member(slot, &fact.member)),
            );
        }
        keys
    }

    pub fn words(fact: &FactRecord) -> impl Iterator<Item = Self> {
        let text = format!(
            "{} {}",
            fact.text(),
            if fact.wording.is_some() {
                &fact.attribute
            } else {
                ""
            }
        );
        term_set(&text[..text.floor_char_boundary(2048)])
            .into_iter()
            .map(Self::Word)
    }
}

/// The words of a slot, whichever of subject, attribute and scope each fell in. "The API's timeout" and
/// "the API timeout" have one signature, and so have "the launch is on…" and "the launch date is…".
pub(super) fn signature(slot: &Slot) -> Vec<Term> {
    static EMPTY: LazyLock<Vec<Term>> =
        LazyLock::new(|| terms("date time current new main primary number"));
    let subject = if slot.subject == USER {
        ""
    } else {
        &slot.subject
    };
    let generic = slot.statement
        || !subject.is_empty() && common_of(slot).is_some_and(|common| common.is_generic());
    let mut words = term_set(
        &[
            subject,
            if generic { "" } else { &slot.attribute },
            &slot.scope,
        ]
        .join(" "),
    );
    if words.iter().any(|word| !EMPTY.contains(word)) {
        words.retain(|word| !EMPTY.contains(word));
    }
    words
}

/// A scope's identity: "at work" is "work".
pub(crate) fn scope_key(scope: &str) -> String {
    let key = name_key(scope);
    ["at ", "in ", "on ", "for "]
        .iter()
        .find_map(|word| key.strip_prefix(word))
        .map_or(key.clone(), name_key)
}

/// A value's identity: "Postgres" is "PostgreSQL", and "two" is 2. Under `put`, only equal JSON is the same.
pub(crate) fn member_key(value: &Value, normalized: Option<&Value>, keyed: bool) -> String {
    let key = match normalized.unwrap_or(value) {
        // The case of a path or a URL is part of it.
        Value::String(text) if !keyed && (text.starts_with(['/', '~']) || text.contains("://")) => {
            text.trim().into()
        }
        Value::String(text) if !keyed => name_key(tool(text).map_or(text, |tool| tool.name)),
        other => {
            let mut sorted = other.clone();
            sorted.sort_all_objects();
            sorted.to_string()
        }
    };
    if key.len() > 200 {
        blake3::hash(key.as_bytes()).to_hex().to_string()
    } else {
        key
    }
}

/// What the policy says of a slot, however its words were split between subject and attribute.
pub(crate) fn rule_for<'p>(policy: &'p Policy, slot: &Slot) -> Option<&'p AttributeRule> {
    if slot.statement {
        return policy
            .attributes
            .iter()
            .find(|rule| name_key(&rule.name) == slot.attribute);
    }
    let names = |rule: &'p AttributeRule| rule.aliases.iter().chain([&rule.name]);
    let named = |name: &String| attribute_key(name) == attribute_key(&slot.attribute);
    let worded = |name: &String| {
        let whole = Slot {
            subject: USER.into(),
            attribute: attribute_key(name),
            ..Slot::default()
        };
        let words = signature(&whole);
        !words.is_empty()
            && words
                == signature(&Slot {
                    scope: String::new(),
                    ..slot.clone()
                })
    };
    let rules = || policy.attributes.iter();
    rules()
        .find(|rule| names(rule).any(named))
        .or_else(|| rules().find(|rule| names(rule).any(worded)))
}
