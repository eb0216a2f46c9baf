//! Which chain of current facts answers a question?
//!
//! A path starts at an entity that the question names. Each hop must be paid for by words of the question
//! that its attribute explains, and a path that leaves a relation unexplained is no answer.
//!
//! ```text
//! "Where does the manager of Ines live?"      open: manager, live
//!     Ines ── manager ──► Omar                open: live
//!     Omar ── lives in ─► Porto               open: nothing, so Porto answers
//! ```
//!
//! Had Ines no manager, "manager" would stay open, and the trail would be broken: her own city must
//! not pass for the answer. The search is a beam search, in which a hop gains what it explains and
//! pays a fixed cost. The weights were tuned while measuring on the 6k split of FactConsolidation.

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

/// The longest chain, and how many paths are kept after each hop. They bound a question's cost.
const HOPS: usize = 4;
const BEAM: usize = 12;
/// How many of the entities that a question names are tried as starts.
const STARTS: usize = 8;
/// How many words may be left to explain. One is a plain question, and very many are prose.
const OPEN_WORDS: Range<usize> = 2..24;
/// How many of an index's attributes are compared with the question's words.
const ATTRIBUTES: usize = 1024;

/// What each word of a start's name scores. A capital makes it likelier to be meant as a name.
const CAPITALISED_NAME_WORD: f32 = 0.8;
const PLAIN_NAME_WORD: f32 = 0.3;
/// What a word such as "city" can pay, where others can pay 1. It is less than a hop costs.
const SORT_WORD: f32 = 0.35;
/// And a word that qualifies one which has paid already.
const QUALIFIER: f32 = 0.1;
/// What every hop costs, so that a longer path wins only by explaining more.
const HOP_COST: f32 = 0.45;
/// The further cost of going from a value to its subject.
const BACKWARD_COST: f32 = 0.35;
/// The shares of a hop's three best words. They fall, so two hops gain more from two words than one does.
const WORD_SHARES: [f32; 3] = [1.0, 0.4, 0.2];
/// A word that fits a hop this well is used up. A looser one keeps the rest for another hop.
const USES_UP: f32 = 0.5;
/// What a hop gains when the question as a whole asks for its attribute.
const ASKED_WEIGHT: f32 = 0.7;
/// The share of that which it gains with no word to explain.
const ASKED_WITHOUT_WORDS: f32 = 0.4;
/// A hop that cannot bridge is taken only if it gains more than this.
const LEAST_GAIN: f32 = -0.25;
/// A question that asks where takes a path to a place that is only so far behind: "founded in", and not "founder".
const PLACE_MARGIN: f32 = 0.25;

/// A word that is more open than this was explained by no hop.
const UNEXPLAINED: f32 = 0.9;
/// The name of a common attribute that is not firm is a relation if it is asked for with this chance.
const FAINTLY_ASKED: f32 = 0.1;
/// An attribute that a path never walked is missed if it is asked for with this chance.
const SURELY_ASKED: f32 = 0.6;

/// Words that only say what sort of thing is wanted hardly pay for a hop.
fn weight(word: &str) -> f32 {
    const SORTS: &str = "city country town location located place name person individual thing organization \
        organisation entity associated holds";
    if SORTS.split(' ').any(|sort| sort == word) {
        SORT_WORD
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
        let mut fits = HashMap::new();
        let mut best = None::<Path>;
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
                    let longer = self.extend(path, edge, backward, &fits[&attribute.key], query);
                    next.extend(
                        longer.map(|longer| longer.with_qualifiers_spent(path, query, &relations)),
                    );
                }
            }
            next.sort_by(|a, b| b.score.total_cmp(&a.score));
            next.truncate(BEAM);
            best = best
                .into_iter()
                .chain(self.best_ending(&next, query).cloned())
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

    /// The best of some paths that are equally long and in order.
    fn best_ending<'p>(&self, paths: &'p [Path], query: &Query) -> Option<&'p Path> {
        let first = paths.first()?;
        let tells_where = |path: &&Path| {
            let last = path.edges.last();
            path.score > first.score - PLACE_MARGIN
                && last.is_some_and(|&edge| self.attribute(edge).tells_a_place())
        };
        let placed = paths
            .iter()
            .filter(|_| query.wants_a_place())
            .find(tells_where);
        placed.or(Some(first))
    }

    /// A path of no hops at each entity that the question names, if it has words enough for a chain.
    fn starts(&self, query: &Query) -> Vec<Path> {
        let named = query.named(|node| {
            self.with_longer_names(node)
                .into_iter()
                .any(|node| self.exists(node))
        });
        let user = query
            .is_first_person_beside(&named)
            .then(|| (node(USER), 0..0));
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
                .map(|at| {
                    if query.is_capitalised(at) {
                        CAPITALISED_NAME_WORD
                    } else {
                        PLAIN_NAME_WORD
                    }
                })
                .sum();
            let relations = open.iter().filter(|open| **open > 0.0).count();
            OPEN_WORDS.contains(&relations).then(|| Path {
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
            .take(STARTS)
            .filter_map(start)
            .collect()
    }

    /// The question's words that are the whole name of an attribute in use.
    fn relations(&self, query: &Query) -> Vec<Term> {
        let definite = |attribute: &&Attribute| {
            attribute.common.is_none_or(|common| {
                !common.is_generic()
                    && (common.is_firm() && common.name != "name"
                        || query.asks(common.name) > FAINTLY_ASKED)
            })
        };
        let attributes = self
            .indexes
            .iter()
            .flat_map(|index| index.attributes.iter().take(ATTRIBUTES));
        let named = attributes.filter(
            |attribute| matches!(attribute.terms[..], [only] if query.terms.contains(&only)),
        );
        named
            .filter(definite)
            .map(|attribute| attribute.terms[0])
            .collect()
    }

    /// The path with one more hop, if that is worth taking.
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
        let (explained, open) = path.pay(fit, query, |term| self.is_worded_with(edge, term));
        let repeats = path
            .edges
            .iter()
            .any(|&earlier| self.attribute(earlier).key == self.attribute(edge).key);
        // The question as a whole counts for a hop only as far as some word of it is left to.
        let asked = if repeats {
            0.0
        } else {
            ASKED_WEIGHT * fit.asked * (ASKED_WITHOUT_WORDS + explained).min(1.0)
        };
        let gain = explained + asked - HOP_COST - BACKWARD_COST * f32::from(backward);
        // A hop that no word asks for may bridge to one that some do, as a player's position does to its
        // sport. A common attribute never bridges: the question would have named it.
        let bridges = !backward && self.attribute(edge).common.is_none();
        (bridges || gain > LEAST_GAIN).then(|| Path {
            edges: [&path.edges[..], &[edge]].concat(),
            nodes: [&path.nodes[..], &[self.far_end(edge, backward)]].concat(),
            name: path.name.clone(),
            score: path.score + gain,
            open,
        })
    }

    /// Whether a word names a relation by itself, as "mentor" does in "the mentor of", and no hop explained it.
    fn dangles(&self, path: &Path, at: usize, query: &Query, relations: &[Term]) -> bool {
        let word = &query.words[at];
        let next = query.words.get(at + 1).map_or("", |word| &word.plain);
        let Some(term) = word.term.filter(|_| path.open[at] > UNEXPLAINED) else {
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
            other.term == word.term && *open < UNEXPLAINED && other.plain != word.plain
        };
        let asked = |&(name, chance): &(&str, f32)| {
            let walked = path
                .edges
                .iter()
                .any(|&edge| self.attribute(edge).key == name);
            let likely = chance > if walked { 0.0 } else { SURELY_ASKED };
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
    /// How much of the question a hop with this fit explains, and what is open of each word after it. The other words
    /// of its fact earn nothing, but ask for no further hop: "located" is spent on "its office is located in Porto".
    fn pay(&self, fit: &Fit, query: &Query, is_stated: impl Fn(Term) -> bool) -> (f32, Vec<f32>) {
        let mut open = self.open.clone();
        let (mut gains, mut used) = (Vec::new(), Vec::new());
        for (at, word) in query.words.iter().enumerate() {
            // A word that stands twice pays for two hops.
            if open[at] == 0.0 || used.contains(&word.term) {
                continue;
            }
            let is_stated = word.term.is_some_and(&is_stated);
            if fit.words[at] > 0.0 || is_stated {
                gains.push(fit.words[at].min(open[at]));
                open[at] = if fit.words[at] < USES_UP && !is_stated {
                    (open[at] - fit.words[at]).max(0.0)
                } else {
                    0.0
                };
                used.push(word.term);
            }
        }
        gains.sort_by(|a, b| b.total_cmp(a));
        let shares = gains.iter().zip(WORD_SHARES);
        (shares.map(|(gain, share)| gain * share).sum(), open)
    }

    /// A word right before one that the last hop used up only qualifies it, unless it names a relation itself. "The
    /// original publisher" asks for no origin.
    fn with_qualifiers_spent(mut self, before: &Self, query: &Query, relations: &[Term]) -> Self {
        for at in 1..self.open.len() {
            let is_used_up = before.open[at] > SORT_WORD && self.open[at] == 0.0;
            if is_used_up
                && query.words[at - 1]
                    .term
                    .is_some_and(|it| !relations.contains(&it))
            {
                self.open[at - 1] = self.open[at - 1].min(QUALIFIER);
            }
        }
        self
    }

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
