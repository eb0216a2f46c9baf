//! Which chain of current facts answers a question, and what is linked to an entity?
//!
//! A path starts at an entity that the question names. Each hop must be paid for by words of the question
//! that its attribute explains, and a path that leaves a relation unexplained is no answer.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Query;
use super::facts::{Attribute, FactIndex, Sight};
use super::query::{QueryWord, unit};
use crate::model::{Result, USER};
use crate::providers::MiniLm;
use crate::reconcile::{Held, Key};
use crate::text::terms::{Term, TermMap, hash, name_key, node, term};
use crate::text::vocabulary::{attribute_key, common, core_name};
use stillso_simd::dot;

const HOPS: usize = 4;
const BEAM: usize = 12;
/// A hub's edges are cut to so many for each attribute, and so many attributes.
const PER_ATTRIBUTE: usize = 4;
const ATTRIBUTES: usize = 48;
const HOP_COST: f32 = 0.45;
const BACKWARD_COST: f32 = 0.35;

/// Words that only say what sort of thing is wanted hardly pay for a hop.
fn weight(word: &str) -> f32 {
    const SORTS: [&str; 15] = [
        "city",
        "country",
        "town",
        "location",
        "located",
        "place",
        "name",
        "person",
        "individual",
        "thing",
        "organization",
        "organisation",
        "entity",
        "associated",
        "holds",
    ];
    if SORTS.contains(&word) { 0.35 } else { 1.0 }
}

/// A fact: which of the indexes, and its row there.
type Edge = (usize, usize);

/// The facts of the spaces that a read sees, as one graph.
pub(crate) struct Graph<'a> {
    pub indexes: Vec<&'a FactIndex>,
    pub sight: Sight,
}

/// The word states of attributes' names, kept from one question to the next.
#[derive(Default)]
pub(crate) struct AttributeStates(Mutex<TermMap<Arc<Vec<Vec<f32>>>>>);

impl AttributeStates {
    fn of(&self, model: &MiniLm, name: &str) -> Result<Arc<Vec<Vec<f32>>>> {
        if let Some(known) = self.0.lock().get(&hash([name])) {
            return Ok(known.clone());
        }
        let words = model.encode(name)?.words.into_iter().filter(|word| term(&name[word.range.clone()]).is_some());
        let states = Arc::new(words.take(4).map(|word| unit(word.last_layer())).collect::<Vec<_>>());
        let mut known = self.0.lock();
        if known.len() >= 4096 {
            known.clear();
        }
        known.insert(hash([name]), Arc::clone(&states));
        Ok(states)
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

pub(crate) enum Chain {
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

/// How well an attribute explains each word of a question, and the question as a whole.
struct Fit {
    words: Vec<f32>,
    asked: f32,
}

impl Graph<'_> {
    fn edges(&self, node: Term, backward: bool) -> impl Iterator<Item = Edge> {
        let key = if backward { Key::value(node) } else { Key::subject(node) };
        let rows = self.indexes.iter().enumerate().flat_map(move |(n, index)| index.rows(key).map(move |row| (n, row)));
        rows.filter(|&(n, row)| self.sight.sees(&self.indexes[n].entries[row]))
    }

    fn exists(&self, node: Term) -> bool {
        [false, true].into_iter().any(|backward| self.edges(node, backward).next().is_some())
    }

    /// The entity, and any that is the same but for a word such as "service".
    fn with_longer_names(&self, node: Term) -> Vec<Term> {
        let longer = |index: &&FactIndex| index.rows(Key::core(node)).next().map(|row| index.entries[row].subject);
        [node].into_iter().chain(self.indexes.iter().filter_map(longer)).collect()
    }

    fn attribute(&self, (n, row): Edge) -> &Attribute {
        &self.indexes[n].attributes[self.indexes[n].entries[row].attribute as usize]
    }

    fn far_end(&self, (n, row): Edge, backward: bool) -> Term {
        let entry = &self.indexes[n].entries[row];
        if backward { entry.subject } else { entry.value }
    }

    /// A few edges of each attribute, so that a hub costs one pass over its edges and no more.
    fn some_edges(&self, node: Term, backward: bool) -> Vec<Edge> {
        let mut counts: Vec<((usize, u32), usize)> = Vec::new();
        let mut few = |&(n, row): &Edge| {
            let entry = &self.indexes[n].entries[row];
            match (counts.iter().position(|(attribute, _)| *attribute == (n, entry.attribute)), counts.len()) {
                _ if !entry.is_edge && backward => false,
                (Some(at), _) => {
                    counts[at].1 += 1;
                    counts[at].1 <= PER_ATTRIBUTE
                }
                (None, ATTRIBUTES..) => false,
                (None, _) => {
                    counts.push(((n, entry.attribute), 1));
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

    pub fn chain(&self, query: &Query, model: &MiniLm, states: &AttributeStates) -> Result<Chain> {
        let mut starts: Vec<(Term, Range<usize>)> = Vec::new();
        for named in query.named(|node| self.with_longer_names(node).into_iter().any(|node| self.exists(node))) {
            starts.push((named.node, named.words));
        }
        starts.extend(query.has(&["my", "our", "i", "we"]).then(|| (node(USER), 0..0)));
        let start = |(node, name): (Term, Range<usize>)| {
            let is_open = |(at, word): (usize, &QueryWord)| {
                if word.term.is_none() || name.contains(&at) { 0.0 } else { weight(&word.plain) }
            };
            let open: Vec<_> = query.words.iter().enumerate().map(is_open).collect();
            // Of two starts, the one that explains more of the question is the likelier.
            let score = name.clone().map(|at| if query.is_capitalised(at) { 0.8 } else { 0.3 }).sum();
            let relations = open.iter().filter(|open| **open > 0.0).count();
            (2..24).contains(&relations).then(|| Path { edges: Vec::new(), nodes: vec![node], name, open, score })
        };
        let mut beam: Vec<_> = starts.into_iter().take(8).filter_map(start).collect();
        let (mut fits, mut best) = (HashMap::new(), None::<Path>);
        for _ in 0..HOPS {
            let mut next = Vec::new();
            for (path, backward) in beam.iter().flat_map(|path| [(path, false), (path, true)]) {
                for edge in self.some_edges(path.nodes[path.nodes.len() - 1], backward) {
                    let attribute = self.attribute(edge);
                    if !fits.contains_key(&attribute.key) {
                        fits.insert(&attribute.key, Fit::new(query, attribute, model, states)?);
                    }
                    next.extend(self.extend(path, edge, backward, &fits[&attribute.key], query));
                }
            }
            next.sort_by(|a, b| b.score.total_cmp(&a.score));
            next.truncate(BEAM);
            best = best.into_iter().chain(next.first().cloned()).reduce(|a, b| if b.score > a.score { b } else { a });
            beam = next;
        }
        best.map_or(Ok(Chain::None), |best| self.conclude(best, query))
    }

    fn extend(&self, path: &Path, edge: Edge, backward: bool, fit: &Fit, query: &Query) -> Option<Path> {
        // A cycle is walked at most once: two people can be each other's partner.
        if path.edges.contains(&edge) {
            return None;
        }
        let (mut open, mut gains, mut used) = (path.open.clone(), Vec::new(), Vec::new());
        for (at, word) in query.words.iter().enumerate() {
            // A word that stands twice pays for two hops.
            if fit.words[at] > 0.0 && open[at] > 0.0 && !used.contains(&word.term) {
                gains.push(fit.words[at].min(open[at]));
                open[at] = if fit.words[at] < 0.5 { (open[at] - fit.words[at]).max(0.0) } else { 0.0 };
                used.push(word.term);
            }
        }
        gains.sort_by(|a, b| b.total_cmp(a));
        let explained: f32 = gains.iter().zip([1.0, 0.4, 0.2]).map(|(gain, weight)| gain * weight).sum();
        let repeats = path.edges.iter().any(|&earlier| self.attribute(earlier).key == self.attribute(edge).key);
        // The question as a whole counts for a hop only as far as some word of it is left to.
        let asked = if repeats { 0.0 } else { 0.7 * fit.asked * (0.4 + explained).min(1.0) };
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

    fn conclude(&self, path: Path, query: &Query) -> Result<Chain> {
        // A word that names a relation by itself, as "mentor" does in "the mentor of", and that no hop explained.
        let dangles = |at: usize| {
            let next = |by: usize| query.words.get(at + by).map_or("", |word| &word.plain);
            let (word, qualifies) = (
                &query.words[at],
                next(1) == "of"
                    && query.words.get(at + 2).is_some_and(|w| w.term.is_some())
                    && path.open[at + 2] < 1.0
                    && !path.name.contains(&(at + 2)),
            );
            let names = |attribute: &Attribute| {
                attribute.terms == [word.term.unwrap_or_default()]
                    && attribute.common.is_none_or(|common| !common.is_generic() && query.asks(common.name) > 0.1)
            };
            let asked = |&(name, chance): &(&str, f32)| {
                let walked = path.edges.iter().any(|&edge| self.attribute(edge).key == name);
                let common =
                    common(name).filter(|common| !common.is_generic() && chance > if walked { 0.0 } else { 0.6 });
                common.is_some_and(|common| word.term.is_some_and(|term| common.names.contains(&term)))
            };
            let known = || self.indexes.iter().flat_map(|index| index.attributes.iter().take(1024)).any(names);
            // "The school where she was schooled" is one relation, and "the manager's manager" two.
            let echo =
                |(other, open): (&QueryWord, &f32)| other.term == word.term && *open < 0.9 && other.plain != word.plain;
            // In "the team that owns it", "team" only says what sort of thing the owner is.
            let sort = ["that", "which", "who", "where", "whose"].contains(&next(1));
            path.open[at] > 0.9
                && !sort
                && !query.words.iter().zip(&path.open).any(echo)
                && !qualifies
                && (query.asks.iter().any(asked) || known())
        };
        if (0..query.words.len()).any(dangles) {
            return Ok(Chain::Broken);
        }
        if path.edges.len() < 2 {
            return Ok(Chain::None);
        }
        let facts =
            path.edges.iter().map(|&(n, row)| Ok((n, self.indexes[n].held(row)?))).collect::<Result<Vec<_>>>()?;
        Ok(Chain::Found(facts))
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
        let (key, attribute) = (name_key(entity), attribute.map(attribute_key));
        let (mut queue, mut seen, mut walked) = (VecDeque::from([(key, 1)]), HashSet::new(), HashSet::new());
        while let Some((name, distance)) = queue.pop_front() {
            let nodes = [self.with_longer_names(node(&name)), vec![node(core_name(&name))]].concat();
            for (node, &backward) in
                nodes.into_iter().filter(|&node| seen.insert(node)).flat_map(|n| directions.iter().map(move |d| (n, d)))
            {
                let wanted = |edge: &Edge| attribute.as_ref().is_none_or(|key| self.attribute(*edge).key == *key);
                for (n, row) in self.edges(node, backward).filter(|edge| wanted(edge) && walked.insert(*edge)) {
                    let fact = self.indexes[n].held(row)?;
                    if distance < depth && self.indexes[n].entries[row].is_edge {
                        queue.push_back((
                            if backward { fact.slot.subject.clone() } else { name_key(&fact.said()) },
                            distance + 1,
                        ));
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

impl Fit {
    fn new(query: &Query, attribute: &Attribute, model: &MiniLm, states: &AttributeStates) -> Result<Self> {
        let states = states.of(model, &attribute.key)?;
        let fit = |word: &QueryWord| match word.term {
            Some(term) if attribute.terms.contains(&term) => 1.0,
            Some(term) => {
                let near = states
                    .iter()
                    .filter(|_| !word.state.is_empty())
                    .map(|state| dot(state, &word.state))
                    .fold(0.0, f32::max);
                let listed = attribute.common.is_some_and(|common| common.terms.contains(&term));
                ((near - 0.3) / 0.5).clamp(if listed { 0.6 } else { 0.0 }, 0.9)
            }
            None => 0.0,
        };
        let words: Vec<f32> = query.words.iter().map(fit).collect();
        let asked = attribute
            .common
            .map_or_else(|| words.iter().copied().fold(0.0, f32::max).powi(2), |common| query.asks(common.name));
        Ok(Self { words, asked })
    }
}
