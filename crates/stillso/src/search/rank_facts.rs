//! Which facts answer a question, and which are merely near it?
//!
//! A fact must pass a gate on raw relevance, unless the question resolves to its slot.
//!
//! Those that pass are ordered by relevance, plus what the question says of their subject, attribute
//! and value. For "Where does Ines live?":
//!
//! | Fact | Subject | Attribute | Outcome |
//! |---|---|---|---|
//! | Ines · lives in: Porto | named | asked for | Resolves, so it passes whatever its cosine. |
//! | Ines · works at: Acme | named | not asked for | Passes only if it is relevant. |
//! | lives in: Ghent | the user | asked for | Astray: it is another's, and is not compared. |

use std::collections::BTreeMap;

use super::Query;
use super::corpus::{COVERAGE_WEIGHT, Scores, best_first, flagged};
use super::facts::{Attribute, FactEntry, FactIndex};
use super::sight::Sight;
use crate::model::{Category, Result, USER};
use crate::reconcile::{Held, Key};
use crate::text::terms::{Term, is_within, node};

/// The least cosine plus half the coverage of a fact that the question does not resolve to.
const GATE: f32 = 0.45;
/// A fact that awaits a new vector has no cosine to reach the gate with, and passes on this coverage.
const COVERAGE_WITHOUT_VECTOR: f32 = 0.5;
/// A fact about another subject than the one named must have this coverage to be considered.
const COVERAGE_OF_ANOTHERS: f32 = 0.6;
/// An attribute is asked for when that is likelier than not.
const ASKED: f32 = 0.5;
/// The chance of a common attribute whose name is in the question: just enough to be [`ASKED`].
const ASKED_BY_NAME: f32 = 0.55;

/// The question names the fact's subject.
const NAMED_SUBJECT: f32 = 0.35;
/// It says "I" or "my", and the fact is the user's.
const FIRST_PERSON_SUBJECT: f32 = 0.15;
/// It is about nobody in particular, which makes the user the likeliest subject.
const IMPLIED_SUBJECT: f32 = 0.05;
/// It is about somebody else than the fact is.
const WRONG_SUBJECT: f32 = -0.15;
/// It names the fact's value, as "Who lives in Porto?" does.
const NAMED_VALUE: f32 = 0.15;
/// What the attribute that is asked for adds, when the fact's subject or value fits too.
const ANCHORED_ATTRIBUTE: f32 = 0.5;
/// And when neither does, so that the fact may be anybody's.
const LOOSE_ATTRIBUTE: f32 = 0.25;
/// It asks where, and an attribute that it may ask for tells a place: "founded in", and not "founder".
const PLACE_ATTRIBUTE: f32 = 0.1;

/// The parts of a score, by name.
pub(crate) type Why = BTreeMap<&'static str, f32>;

pub(crate) struct RankedFacts<'a> {
    index: &'a FactIndex,
    scores: Scores,
    /// The facts that are in sight, and could pass.
    visible: Vec<bool>,
    gated: bool,
    unembedded: usize,
    subjects: Vec<Term>,
    values: Vec<Term>,
    user: Term,
    first_person: bool,
    wants_a_place: bool,
    /// It is about somebody or something else than the user, known or not.
    elsewhere: bool,
    profile: bool,
    tasks: bool,
    /// How surely it asks for each attribute.
    asked: Vec<f32>,
}

/// What one fact has going for it, beside its relevance.
struct Merits {
    subject: f32,
    attribute: f32,
    value: f32,
    resolved: bool,
    passes: bool,
}

impl<'a> RankedFacts<'a> {
    /// With `gated`, only the facts that pass are ranked.
    pub fn new(index: &'a FactIndex, query: &'a Query, sight: Sight, gated: bool) -> Result<Self> {
        let visible = index.visible(sight);
        let exists = |key: Key| index.rows(key).any(|row| visible[row]);
        let named = query.named(|node| {
            exists(Key::subject(node)) || exists(Key::core(node)) || exists(Key::value(node))
        });
        let values: Vec<_> = named.iter().map(|named| named.node).collect();
        let mut subjects = values.clone();
        subjects.retain(|&node| exists(Key::subject(node)));
        let longer_named = values
            .iter()
            .filter_map(|&node| index.rows(Key::core(node)).next());
        subjects.extend(longer_named.map(|row| index.entries[row].subject));
        let mut ranked = Self {
            scores: Scores {
                cosine: Vec::new(),
                coverage: index.corpus.coverage(&index.corpus.sought(query), &visible),
            },
            gated,
            unembedded: index.corpus.unembedded(&visible),
            values,
            first_person: query.is_first_person_beside(&named),
            wants_a_place: query.wants_a_place(),
            elsewhere: !subjects.is_empty() || names_a_stranger(index, query, &visible),
            profile: query.asks("profile") > ASKED && !query.wants_the_tasks(),
            tasks: query.wants_the_tasks(),
            asked: asked_attributes(index, query),
            user: node(USER),
            index,
            visible,
            subjects,
        };
        // No vector is compared for a fact that could not pass whatever its cosine.
        if gated && ranked.elsewhere {
            ranked.visible = ranked.not_astray();
        }
        ranked.scores.cosine = index.cosines(&query.vector, &ranked.visible)?;
        Ok(ranked)
    }

    /// The question names its subject. These are the facts in sight that are about it, or share most of its words.
    fn not_astray(&self) -> Vec<bool> {
        let covered = self.scores.coverage.iter().zip(&self.visible);
        let mut wanted: Vec<_> = covered
            .map(|(&coverage, &seen)| seen & (coverage >= COVERAGE_OF_ANOTHERS))
            .collect();
        let own = (self.first_person || self.profile).then_some(self.user);
        let subjects: Vec<_> = self.subjects.iter().copied().chain(own).collect();
        let keys = subjects
            .iter()
            .map(|&node| Key::subject(node))
            .chain(self.values.iter().map(|&node| Key::value(node)));
        for row in keys
            .flat_map(|key| self.index.rows(key))
            .chain(self.index.unfiled.iter().map(|&row| row as usize))
        {
            let entry = &self.index.entries[row];
            wanted[row] |= self.visible[row]
                && (subjects.contains(&entry.subject) || self.values.contains(&entry.value));
        }
        wanted
    }

    fn merits(&self, row: usize, entry: &FactEntry) -> Merits {
        let named = self.subjects.contains(&entry.subject);
        let own = entry.subject == self.user;
        let value = self.values.contains(&entry.value);
        let asked = match self.tasks {
            true => f32::from(entry.category == Category::Todo),
            false => self.asked[entry.attribute as usize],
        };
        let subject = match (named, own) {
            (true, _) => NAMED_SUBJECT,
            (_, true) if self.first_person => FIRST_PERSON_SUBJECT,
            (_, true) if !self.elsewhere => IMPLIED_SUBJECT,
            _ if self.elsewhere || self.first_person => WRONG_SUBJECT,
            _ => 0.0,
        };
        let anchored = subject > 0.0 || value;
        let resolved = anchored && asked > ASKED || (own && self.profile);
        let covered = self.scores.coverage[row];
        let relevant = self.scores.relevance(row) >= GATE
            || (covered >= COVERAGE_WITHOUT_VECTOR && !self.index.corpus.has_vector(row));
        let attribute = asked
            * if anchored {
                ANCHORED_ATTRIBUTE
            } else {
                LOOSE_ATTRIBUTE
            };
        let tells_where = self.wants_a_place
            && asked > 0.0
            && self.index.attributes[entry.attribute as usize].tells_a_place();
        Merits {
            subject,
            attribute: attribute + PLACE_ATTRIBUTE * f32::from(tells_where),
            value: if value { NAMED_VALUE } else { 0.0 },
            resolved,
            passes: resolved || relevant,
        }
    }

    /// The facts, best first, each with its score and its row.
    pub fn best(&self) -> impl Iterator<Item = (f32, usize)> {
        let score = |row: usize| {
            let merits = Some(self.merits(row, &self.index.entries[row]))
                .filter(|merits| merits.passes || !self.gated)?;
            Some((
                self.scores.relevance(row) + merits.subject + merits.attribute + merits.value,
                row as u32,
            ))
        };
        let scored = flagged(&self.visible).filter_map(score).collect();
        best_first(scored, |row| self.index.entries[row as usize].number)
    }

    pub fn fact(&self, row: usize) -> Result<Held> {
        self.index.held(row)
    }

    /// Whether the question names the fact's subject and attribute.
    pub fn resolves(&self, row: usize) -> bool {
        self.merits(row, &self.index.entries[row]).resolved
    }

    pub fn why(&self, row: usize) -> Why {
        let Merits {
            subject,
            attribute,
            value,
            ..
        } = self.merits(row, &self.index.entries[row]);
        let meaning = self.scores.cosine[row];
        let words = COVERAGE_WEIGHT * self.scores.coverage[row];
        Why::from([
            ("meaning", meaning),
            ("words", words),
            ("subject", subject),
            ("attribute", attribute),
            ("value", value),
        ])
    }

    pub fn unembedded(&self) -> usize {
        self.unembedded
    }
}

/// Whether the question has a capitalised word that no fact in sight holds.
fn names_a_stranger(index: &FactIndex, query: &Query, visible: &[bool]) -> bool {
    let is_known = |term| {
        let postings = index.corpus.postings(term);
        postings.iter().any(|(row, _)| visible[*row as usize])
    };
    (0..query.words.len()).any(|at| {
        query.is_capitalised(at) && query.words[at].term.is_some_and(|term| !is_known(term))
    })
}

/// How surely the question asks for each attribute. One that is not common is asked for only by name.
fn asked_attributes(index: &FactIndex, query: &Query) -> Vec<f32> {
    let chance = |attribute: &Attribute| {
        let by_name = is_within(&attribute.terms, &query.terms);
        match attribute.common {
            Some(common) => query
                .asks(common.name)
                .max(if by_name { ASKED_BY_NAME } else { 0.0 }),
            None => f32::from(by_name),
        }
    };
    index.attributes.iter().map(chance).collect()
}
