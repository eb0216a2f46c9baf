//! Which chain of current facts answers a question?
//!
//! A path starts at an entity that the question names. Each hop must be paid for by words of the question
//! that its attribute explains, and a path that leaves a relation unexplained is no answer.

use std::collections::HashMap;
use std::ops::Range;

use super::Query;
use super::facts::Attribute;
use super::fit::{AttributeStates, Fit};
use super::graph::{Edge, Graph};
use super::query::QueryWord;
use crate::model::{Result, USER};
use crate::providers::MiniLm;
use crate::reconcile::Held;
use crate::text::terms::{Term, node, term};
use crate::text::vocabulary::common;

const HOPS: usize = 4;
const BEAM: usize = 12;
const HOP_COST: f32 = 0.45;
const BACKWARD_COST: f32 = 0.35;

/// Words that only say what sort of thing is wanted hardly pay for a hop.
fn weight(word: &str) -> f32 {
    const SORTS: &str = "city country town location located place name person individual thing organization \
        organisation entity associated holds";
    if SORTS.split(' ').any(|sort| sort == word) {
        0.35
    } else {
        1.0
    }
}

pub(crate) enum Trail {
    /// The question is not about a chain.
    None,
    /// It is, but a link is missing.
    Broken,
    /// Each fact, with the index that it is in.
    Found(Vec<(usize, Held)>),
}

#[derive(Clone)]
struct Path {
    edges: Vec<Edge>,
    nodes: Vec<Term>,
    /// The words of the question that name its start.
    name: Range<usize>,
    /// For each word of the question, how much of it is still unexplained.
    open: Vec<f32>,
    score: f32,
}

impl Graph<'_> {
    pub fn chain(&self, query: &Query, model: &MiniLm, states: &AttributeStates) -> Result<Trail> {
        let mut beam = self.starts(query);
        let relations = if beam.is_empty() {
            Vec::new()
        } else {
            self.relations(query)
        };
        // A question with two relations about an entity that has neither is a broken chain too.
        let bare = beam.iter().find(|path| !path.name.is_empty()).cloned();
        let (mut fits, mut best) = (HashMap::new(), None::<Path>);
        for _ in 0..HOPS {
            let mut next = Vec::new();
            for (path, backward) in beam.iter().flat_map(|path| [(path, false), (path, true)]) {
                for edge in self.some_edges(path.nodes[path.nodes.len() - 1], backward) {
                    let attribute = self.attribute(edge);
                    if backward && path.is_subject_of(attribute, query) {
                        continue;
                    }
                    if !fits.contains_key(&attribute.key) {
                        fits.insert(
                            &attribute.key,
                            Fit::new(query, &relations, attribute, model, states)?,
                        );
                    }
                    next.extend(self.extend(path, edge, backward, &fits[&attribute.key], query));
                }
            }
            next.sort_by(|a, b| b.score.total_cmp(&a.score));
            next.truncate(BEAM);
            best = best
                .into_iter()
                .chain(next.first().cloned())
                .reduce(|a, b| if b.score > a.score { b } else { a });
            beam = next;
        }
        let Some(path) = best.or(bare) else {
            return Ok(Trail::None);
        };
        let dangling = (0..query.words.len()).any(|at| self.dangles(&path, at, query, &relations));
        Ok(match path.edges.len() {
            _ if dangling => Trail::Broken,
            0 | 1 => Trail::None,
            _ => Trail::Found(
                path.edges
                    .iter()
                    .map(|&(n, row)| Ok((n, self.indexes[n].held(row)?)))
                    .collect::<Result<_>>()?,
            ),
        })
    }

    /// A path of no hops at each entity that the question names, if it has words enough for a chain.
    fn starts(&self, query: &Query) -> Vec<Path> {
        let named = query.named(|node| {
            self.with_longer_names(node)
                .into_iter()
                .any(|node| self.exists(node))
        });
        let user = query.is_first_person().then(|| (node(USER), 0..0));
        let start = |(node, name): (Term, Range<usize>)| {
            let is_open = |(at, word): (usize, &QueryWord)| {
                if word.term.is_none() || name.contains(&at) {
                    0.0
                } else {
                    weight(&word.plain)
                }
            };
            let open: Vec<_> = query.words.iter().enumerate().map(is_open).collect();
            // Of two starts, the one that explains more of the question is the likelier.
            let score = name
                .clone()
                .map(|at| if query.is_capitalised(at) { 0.8 } else { 0.3 })
                .sum();
            let relations = open.iter().filter(|open| **open > 0.0).count();
            (2..24).contains(&relations).then(|| Path {
                edges: Vec::new(),
                nodes: vec![node],
                name,
                open,
                score,
            })
        };
        named
            .into_iter()
            .map(|named| (named.node, named.words))
            .chain(user)
            .take(8)
            .filter_map(start)
            .collect()
    }

    /// The question's words that are the whole name of an attribute in use.
    fn relations(&self, query: &Query) -> Vec<Term> {
        let definite = |attribute: &&Attribute| {
            attribute.common.is_none_or(|common| {
                !common.is_generic()
                    && (common.is_firm() && common.name != "name" || query.asks(common.name) > 0.1)
            })
        };
        let attributes = self
            .indexes
            .iter()
            .flat_map(|index| index.attributes.iter().take(1024));
        let named = attributes.filter(
            |attribute| matches!(attribute.terms[..], [only] if query.terms.contains(&only)),
        );
        named
            .filter(definite)
            .map(|attribute| attribute.terms[0])
            .collect()
    }

    fn extend(
        &self,
        path: &Path,
        edge: Edge,
        backward: bool,
        fit: &Fit,
        query: &Query,
    ) -> Option<Path> {
        // A cycle is walked at most once: two people can be each other's partner.
        if path.edges.contains(&edge) {
            return None;
        }
        let (mut open, mut gains, mut used) = (path.open.clone(), Vec::new(), Vec::new());
        for (at, word) in query.words.iter().enumerate() {
            // A word that stands twice pays for two hops.
            if fit.words[at] > 0.0 && open[at] > 0.0 && !used.contains(&word.term) {
                gains.push(fit.words[at].min(open[at]));
                open[at] = if fit.words[at] < 0.5 {
                    (open[at] - fit.words[at]).max(0.0)
                } else {
                    0.0
                };
                used.push(word.term);
            }
        }
        gains.sort_by(|a, b| b.total_cmp(a));
        let explained: f32 = gains
            .iter()
            .zip([1.0, 0.4, 0.2])
            .map(|(gain, weight)| gain * weight)
            .sum();
        let repeats = path
            .edges
            .iter()
            .any(|&earlier| self.attribute(earlier).key == self.attribute(edge).key);
        // The question as a whole counts for a hop only as far as some word of it is left to.
        let asked = if repeats {
            0.0
        } else {
            0.7 * fit.asked * (0.4 + explained).min(1.0)
        };
        let gain = explained + asked - HOP_COST - BACKWARD_COST * f32::from(backward);
        // A hop that no word asks for may bridge to one that some do, as a player's position does to its
        // sport. A common attribute never bridges: the question would have named it.
        let bridges = !backward && self.attribute(edge).common.is_none();
        (bridges || gain > -0.25).then(|| Path {
            edges: [&path.edges[..], &[edge]].concat(),
            nodes: [&path.nodes[..], &[self.far_end(edge, backward)]].concat(),
            name: path.name.clone(),
            score: path.score + gain,
            open,
        })
    }

    /// Whether a word names a relation by itself, as "mentor" does in "the mentor of", and no hop explained it.
    fn dangles(&self, path: &Path, at: usize, query: &Query, relations: &[Term]) -> bool {
        let (word, next) = (
            &query.words[at],
            query.words.get(at + 1).map_or("", |word| &word.plain),
        );
        let Some(term) = word.term.filter(|_| path.open[at] > 0.9) else {
            return false;
        };
        let explained = |at: usize| {
            query
                .words
                .get(at)
                .is_some_and(|word| word.term.is_some() && path.open[at] < 1.0)
        };
        let qualifies = next == "of" && explained(at + 2) && !path.name.contains(&(at + 2));
        // In "the team that owns it", "team" only says what sort of thing the owner is.
        let sort = ["that", "which", "who", "where", "whose"].contains(&next);
        // "The school where she was schooled" is one relation, and "the manager's manager" two.
        let echo = |(other, open): (&QueryWord, &f32)| {
            other.term == word.term && *open < 0.9 && other.plain != word.plain
        };
        let asked = |&(name, chance): &(&str, f32)| {
            let walked = path
                .edges
                .iter()
                .any(|&edge| self.attribute(edge).key == name);
            let likely = chance > if walked { 0.0 } else { 0.6 };
            likely
                && common(name)
                    .is_some_and(|common| !common.is_generic() && common.names.contains(&term))
        };
        !sort
            && !qualifies
            && !query.words.iter().zip(&path.open).any(echo)
            && (query.asks.iter().any(asked) || relations.contains(&term))
    }
}

impl Path {
    /// Whether the question has this path's start right before the attribute's verb. "What billing depends on"
    /// is not what depends on billing.
    fn is_subject_of(&self, attribute: &Attribute, query: &Query) -> bool {
        let verb = attribute
            .key
            .split(' ')
            .next()
            .filter(|word| word.ends_with('s'))
            .and_then(term);
        let next = query
            .words
            .get(self.name.end)
            .filter(|_| !self.name.is_empty())
            .and_then(|word| word.term);
        self.edges.is_empty() && verb.is_some() && verb == next
    }
}
