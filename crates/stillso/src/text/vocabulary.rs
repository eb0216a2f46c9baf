//! Which attributes and tools does Stillso know by name?
//!
//! Both lists are in the crate's `data` folder. Neither limits what can be stored.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::terms::{Term, fold, name_key, term_set};
use crate::model::{Cardinality, Fact, Slot};

pub(crate) struct Common {
    pub name: &'static str,
    pub cardinality: Cardinality,
    traits: &'static str,
    aliases: &'static str,
    /// The words of its names.
    pub names: Vec<Term>,
    /// Every word that a question about it may use.
    pub terms: Vec<Term>,
}

impl Common {
    pub fn is_personal(&self) -> bool {
        self.traits.contains('p')
    }

    /// Whether a person has one value of it at a time.
    pub fn is_one_of_a_person(&self) -> bool {
        self.is_personal() && self.cardinality == Cardinality::One
    }

    /// Whether it says nothing unless a subject is named, as "status" does.
    pub fn needs_subject(&self) -> bool {
        self.traits.contains('s')
    }

    /// Whether `name` is one of its aliases that a caller may well mean as another thing.
    pub fn is_loosely(&self, name: &str) -> bool {
        self.aliases
            .split(", ")
            .any(|alias| alias.strip_suffix('?') == Some(name))
    }

    pub fn is_firm(&self) -> bool {
        self.traits.contains('f')
    }

    pub fn is_kept(&self) -> bool {
        self.traits.contains('k')
    }

    pub fn is_generic(&self) -> bool {
        self.traits.contains('g')
    }
}

impl Cardinality {
    /// How many values an attribute holds, if Stillso knows it by name: one for `lives in`, and many for `allergy`.
    pub fn usual(attribute: &str) -> Option<Self> {
        common(&attribute_key(attribute)).map(|common| common.cardinality)
    }
}

/// One of several interchangeable products.
pub(crate) struct Tool {
    pub kind: &'static str,
    /// The first of its spellings.
    pub name: &'static str,
}

impl Tool {
    /// Whether a project has only one of its kind, so that naming another replaces it.
    pub fn is_exclusive(&self) -> bool {
        self.kind.ends_with("package manager")
            || [
                "state management",
                "CI",
                "bundler",
                "issue tracker",
                "version control",
                "shell",
            ]
            .contains(&self.kind)
    }
}

fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split('\t').collect())
}

static COMMON: LazyLock<Vec<Common>> = LazyLock::new(|| {
    let common = |row: Vec<&'static str>| Common {
        name: row[0],
        cardinality: if row[1] == "many" {
            Cardinality::Many
        } else {
            Cardinality::One
        },
        traits: row[2],
        aliases: row[3],
        names: term_set(&[row[0], row[3]].join(" ")),
        terms: term_set(&[row[0], row[3], row[4]].join(" ")),
    };
    rows(include_str!("../../data/attributes.tsv"))
        .map(common)
        .collect()
});

static BY_NAME: LazyLock<HashMap<&str, &Common>> = LazyLock::new(|| {
    let names = |common: &'static Common| {
        common
            .aliases
            .split(", ")
            .chain([common.name])
            .map(move |name| (name.trim_end_matches('?'), common))
    };
    COMMON
        .iter()
        .flat_map(names)
        .filter(|(name, _)| !name.is_empty())
        .collect()
});

static TOOLS: LazyLock<HashMap<String, Tool>> = LazyLock::new(|| {
    let mut tools = HashMap::new();
    for row in rows(include_str!("../../data/kinds.tsv")) {
        for spellings in row[1].split(", ") {
            let name = spellings.split('/').next().unwrap_or(spellings);
            tools.extend(
                spellings
                    .split('/')
                    .map(|spelling| (fold(spelling), Tool { kind: row[0], name })),
            );
        }
    }
    tools
});

/// The common attribute with this key.
pub(crate) fn common(key: &str) -> Option<&'static Common> {
    BY_NAME.get(key).copied()
}

/// A slot's common attribute. A statement's category is none, whatever it is called.
pub(crate) fn common_of(slot: &Slot) -> Option<&'static Common> {
    common(&slot.attribute).filter(|_| !slot.statement)
}

pub(crate) fn tool(name: &str) -> Option<&'static Tool> {
    TOOLS.get(&name_key(name))
}

/// An attribute's identity: `Home_City` and `residence` are both `lives in`.
pub(crate) fn attribute_key(name: &str) -> String {
    let key = name_key(&name.replace('_', " "));
    common(&key).map_or(key, |common| common.name.into())
}

/// The key of an attribute that is kept apart from the common one which it is an alias of.
pub(crate) fn apart_key(name: &str) -> String {
    format!(
        "{}/{}",
        attribute_key(name),
        name_key(&name.replace('_', " "))
    )
}

/// A name without the word that only says what sort of thing it is: "order A1001" is "a1001".
pub(crate) fn core_name(key: &str) -> &str {
    const SORTS: [&str; 14] = [
        "service", "app", "order", "project", "team", "server", "ticket", "flag", "feature",
        "repo", "cluster", "job", "meeting", "account",
    ];
    let before = key
        .split_once(' ')
        .filter(|(sort, _)| SORTS.contains(sort))
        .map(|(_, rest)| rest);
    let after = || {
        key.rsplit_once(' ')
            .filter(|(_, sort)| SORTS.contains(sort))
            .map(|(rest, _)| rest)
    };
    before.or_else(after).unwrap_or(key)
}

/// Whether "my …" with this noun is a person, who may also be known by name.
pub(crate) fn is_relation(noun: &str) -> bool {
    const OTHERS: [&str; 22] = [
        "aunt",
        "uncle",
        "cousin",
        "colleague",
        "coworker",
        "neighbour",
        "grandmother",
        "grandfather",
        "brother",
        "sister",
        "mother",
        "mum",
        "mom",
        "father",
        "dad",
        "son",
        "daughter",
        "friend",
        "roommate",
        "doctor",
        "landlord",
        "accountant",
    ];
    OTHERS.contains(&noun)
        || common(noun).is_some_and(|common| ["partner", "manager"].contains(&common.name))
}

/// Whether a name is likely that of a part of the speaker's own system, and not of somebody else.
pub(crate) fn is_component(name: &str) -> bool {
    const PARTS: &str = "api app application backend build cluster codebase dashboard database deployment docs \
        frontend gateway infrastructure monolith pipeline platform product repository server service site stack \
        suite system test website worker";
    static TERMS: LazyLock<Vec<Term>> = LazyLock::new(|| term_set(PARTS));
    !name.contains(['\'', '’']) && term_set(name).iter().any(|word| TERMS.contains(word))
}

/// The words that a fact holds, or by which its attribute may be asked for.
pub(crate) fn words_of(fact: &Fact) -> Vec<Term> {
    let mut words = term_set(&format!("{} {}", fact.text, fact.attribute));
    words.extend(
        common(&attribute_key(&fact.attribute))
            .iter()
            .flat_map(|it| &it.terms),
    );
    words
}

/// Whether a word is one by which some common attribute is stated or asked for, as "use" and "live" are.
pub(crate) fn is_listed(word: Term) -> bool {
    COMMON.iter().any(|common| common.terms.contains(&word))
}
