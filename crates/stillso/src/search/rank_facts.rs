//! Which facts answer a question, and which are merely near it?
//!
//! A fact must pass a gate on raw relevance, unless the question resolves to its slot.

use std::collections::BTreeMap;

use super::Query;
use super::corpus::{Scores, best_first};
use super::facts::{FactEntry, FactIndex, Sight};
use crate::model::{Result, USER};
use crate::reconcile::{Held, Key};
use crate::text::terms::{Term, is_within, node};

/// The least cosine plus half the coverage of a fact that the question does not resolve to.
const GATE: f32 = 0.45;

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
    /// It is about somebody or something else than the user, known or not.
    elsewhere: bool,
    profile: bool,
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
    pub fn new(index: &'a FactIndex, query: &'a Query, sight: Sight, gated: bool) -> Self {
        let visible: Vec<_> = index
            .entries
            .iter()
            .map(|entry| sight.sees(entry))
            .collect();
        let exists = |key: Key| index.rows(key).any(|row| visible[row]);
        let named = query.named(|node| {
            exists(Key::subject(node)) || exists(Key::core(node)) || exists(Key::value(node))
        });
        let mut subjects: Vec<_> = named
            .iter()
            .map(|named| named.node)
            .filter(|&n| exists(Key::subject(n)))
            .collect();
        subjects.extend(
            named
                .iter()
                .filter_map(|named| index.rows(Key::core(named.node)).next())
                .map(|row| index.entries[row].subject),
        );
        let unknown = |at: usize| {
            let known = |term| {
                index
                    .corpus
                    .postings(term)
                    .iter()
                    .any(|(row, _)| visible[*row as usize])
            };
            query.is_capitalised(at) && query.words[at].term.is_some_and(|term| !known(term))
        };
        let asked = index.attributes.iter().map(|attribute| {
            let by_name = is_within(&attribute.terms, &query.terms);
            match attribute.common {
                Some(common) => query
                    .asks(common.name)
                    .max(if by_name { 0.55 } else { 0.0 }),
                None => by_name.into(),
            }
        });
        let mut ranked = Self {
            scores: Scores {
                cosine: Vec::new(),
                coverage: index.corpus.coverage(&query.terms, &visible),
            },
            gated,
            unembedded: index.corpus.unembedded(&visible),
            values: named.iter().map(|named| named.node).collect(),
            first_person: query.is_first_person(),
            elsewhere: !subjects.is_empty() || (0..query.words.len()).any(unknown),
            profile: query.asks("profile") > 0.5,
            asked: asked.collect(),
            user: node(USER),
            index,
            visible,
            subjects,
        };
        // No vector is compared for a fact that could not pass whatever its cosine.
        let narrows = gated && ranked.elsewhere;
        for (row, entry) in
            index
                .entries
                .iter()
                .enumerate()
                .take(if narrows { usize::MAX } else { 0 })
        {
            let wanted = ranked.visible[row] && !ranked.is_astray(row, entry);
            ranked.visible[row] = wanted;
        }
        ranked.scores.cosine = index.corpus.cosines(&query.vector, &ranked.visible);
        ranked
    }

    /// The question names its subject, and this fact is about another and shares few of its words.
    fn is_astray(&self, row: usize, entry: &FactEntry) -> bool {
        let own = entry.subject == self.user && (self.first_person || self.profile);
        self.scores.coverage[row] < 0.6
            && !own
            && !self.subjects.contains(&entry.subject)
            && !self.values.contains(&entry.value)
    }

    fn merits(&self, row: usize, entry: &FactEntry) -> Merits {
        let (named, own) = (
            self.subjects.contains(&entry.subject),
            entry.subject == self.user,
        );
        let (value, asked) = (
            self.values.contains(&entry.value),
            self.asked[entry.attribute as usize],
        );
        let subject = match (named, own) {
            (true, _) => 0.35,
            (_, true) if self.first_person => 0.15,
            (_, true) if !self.elsewhere => 0.05,
            _ if self.elsewhere || self.first_person => -0.15,
            _ => 0.0,
        };
        let resolved = (subject > 0.0 || value) && asked > 0.5 || (own && self.profile);
        let covered = self.scores.coverage[row];
        // A fact that awaits a new vector is still found by its words.
        let relevant = self.scores.relevance(row) >= GATE
            || (covered >= 0.5 && !self.index.corpus.has_vector(row));
        let attribute = asked * if subject > 0.0 || value { 0.5 } else { 0.25 };
        Merits {
            subject,
            attribute,
            value: if value { 0.15 } else { 0.0 },
            resolved,
            passes: resolved || relevant,
        }
    }

    /// The facts, best first, each with its score and its row.
    pub fn best(&self) -> impl Iterator<Item = (f32, usize)> {
        let score = |(row, entry): (usize, &FactEntry)| {
            let merits = self.visible[row]
                .then(|| self.merits(row, entry))
                .filter(|merits| merits.passes || !self.gated)?;
            Some((
                self.scores.relevance(row) + merits.subject + merits.attribute + merits.value,
                row as u32,
            ))
        };
        let scored = self
            .index
            .entries
            .iter()
            .enumerate()
            .filter_map(score)
            .collect();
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
        let (meaning, words) = (self.scores.cosine[row], 0.5 * self.scores.coverage[row]);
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
