//! What is linked to an entity?
//!
//! The graph is a way of reading the fact indexes: a fact is an edge from its subject to its value.

use std::collections::{HashSet, VecDeque};

use super::facts::{Attribute, FactIndex};
use super::sight::Sight;
use crate::model::Result;
use crate::reconcile::{Held, Key};
use crate::text::terms::{Term, name_key, node};
use crate::text::vocabulary::{attribute_key, core_name};

/// A hub's edges are cut to so many for each attribute, and so many attributes.
const PER_ATTRIBUTE: usize = 4;
const ATTRIBUTES: usize = 48;

/// A fact: which of the indexes, and its row there.
pub(super) type Edge = (usize, usize);

/// The facts of the spaces that a read sees, as one graph.
pub(crate) struct Graph<'a> {
    pub indexes: Vec<&'a FactIndex>,
    pub sight: Sight<'a>,
}

impl Graph<'_> {
    fn edges(&self, node: Term, backward: bool) -> impl Iterator<Item = Edge> {
        let key = if backward {
            Key::value(node)
        } else {
            Key::subject(node)
        };
        let rows = self
            .indexes
            .iter()
            .enumerate()
            .flat_map(move |(n, index)| index.rows(key).map(move |row| (n, row)));
        rows.filter(|&(n, row)| self.indexes[n].is_seen(row, self.sight))
    }

    pub(super) fn exists(&self, node: Term) -> bool {
        [false, true]
            .into_iter()
            .any(|backward| self.edges(node, backward).next().is_some())
    }

    /// The entity, and any that is the same but for a word such as "service".
    pub(super) fn with_longer_names(&self, node: Term) -> Vec<Term> {
        let longer = |index: &&FactIndex| {
            index
                .rows(Key::core(node))
                .next()
                .map(|row| index.entries[row].subject)
        };
        [node]
            .into_iter()
            .chain(self.indexes.iter().filter_map(longer))
            .collect()
    }

    pub(super) fn attribute(&self, (n, row): Edge) -> &Attribute {
        &self.indexes[n].attributes[self.indexes[n].entries[row].attribute as usize]
    }

    /// Whether a fact has a word, in any of its parts or in the clause that stated it.
    pub(super) fn is_worded_with(&self, (n, row): Edge, term: Term) -> bool {
        let rows = self.indexes[n].corpus.postings(term);
        rows.binary_search_by_key(&row, |it| it.0 as usize).is_ok()
    }

    pub(super) fn far_end(&self, (n, row): Edge, backward: bool) -> Term {
        let entry = &self.indexes[n].entries[row];
        if backward { entry.subject } else { entry.value }
    }

    /// A few edges of each attribute, so that a hub costs one pass over its edges and no more.
    pub(super) fn some_edges(&self, node: Term, backward: bool) -> Vec<Edge> {
        let mut counts: Vec<((usize, u32), usize)> = Vec::new();
        let mut few = |&(n, row): &Edge| {
            let entry = &self.indexes[n].entries[row];
            let attribute = (n, entry.attribute);
            let counted = counts.iter().position(|(other, _)| *other == attribute);
            match (counted, counts.len()) {
                // A statement has no attribute for a word of the question to name.
                _ if !entry.is_edge && backward || self.attribute((n, row)).key.is_empty() => false,
                (Some(at), _) => {
                    counts[at].1 += 1;
                    counts[at].1 <= PER_ATTRIBUTE
                }
                (None, ATTRIBUTES..) => false,
                (None, _) => {
                    counts.push((attribute, 1));
                    true
                }
            }
        };
        self.with_longer_names(node)
            .into_iter()
            .flat_map(|node| self.edges(node, backward))
            .filter(|edge| few(edge))
            .collect()
    }

    /// Walks outwards from `entity`, breadth first, giving `visit` each fact, its index, its distance and
    /// whether it was walked backwards. Stops when `visit` returns false. Each entity is left once.
    pub fn spread(
        &self,
        entity: &str,
        attribute: Option<&str>,
        (directions, depth): (&[bool], usize),
        mut visit: impl FnMut(usize, Held, usize, bool) -> bool,
    ) -> Result<()> {
        let attribute = attribute.map(attribute_key);
        let mut queue = VecDeque::from([(name_key(entity), 1)]);
        let (mut seen, mut walked) = (HashSet::new(), HashSet::new());
        while let Some((name, distance)) = queue.pop_front() {
            let nodes = [
                self.with_longer_names(node(&name)),
                vec![node(core_name(&name))],
            ]
            .concat();
            for (node, &backward) in nodes
                .into_iter()
                .filter(|&node| seen.insert(node))
                .flat_map(|n| directions.iter().map(move |d| (n, d)))
            {
                let wanted = |edge: &Edge| {
                    attribute
                        .as_ref()
                        .is_none_or(|key| self.attribute(*edge).key == *key)
                };
                for (n, row) in self
                    .edges(node, backward)
                    .filter(|edge| wanted(edge) && walked.insert(*edge))
                {
                    let fact = self.indexes[n].held(row)?;
                    if distance < depth && self.indexes[n].entries[row].is_edge {
                        let far_end = if backward {
                            fact.slot.subject.clone()
                        } else {
                            name_key(&fact.said())
                        };
                        queue.push_back((far_end, distance + 1));
                    }
                    if !visit(n, fact, distance, backward) {
                        return Ok(());
                    }
                }
            }
        }
        Ok(())
    }
}
