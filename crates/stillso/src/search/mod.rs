//! Which items answer a question?
//!
//! Each space has an index in memory for each kind, over live items only. Ranking reads those, and from
//! the store only the signs of the best turns' words.
//!
//! Two measures run through all of it. *Relevance* is a row's cosine with the question plus half its
//! coverage, the share of the question's words that it holds. It means the same in every space, so a
//! gate on it can tell that nothing answers. A *score* adds whatever else speaks for a row, and only
//! orders the rows that passed.
//!
//! The weights are empirical. They were tuned while measuring on the first five conversations of
//! LoCoMo and on `tests/fixtures/conversations` (passages), and on the 6k split of FactConsolidation
//! (chains), and are not held out. Each one's comment says what it is for; only those benchmarks can
//! say whether another value is better.

mod cache;
mod chain;
mod conversation;
mod corpus;
mod facts;
pub(crate) mod filter;
mod fit;
mod graph;
mod lexicon;
mod lists;
mod matches;
mod matrix;
mod passages;
mod query;
mod rank_facts;
mod rank_passages;
mod records;
mod shelf;
mod sight;
mod snapshot;
mod speakers;
mod talk;
#[cfg(test)]
mod tests;

pub(crate) use cache::{Handle, Index, Indexes};
pub(crate) use chain::Trail;
pub(crate) use conversation::TOLD_WITHIN;
pub(crate) use corpus::standard;
pub(crate) use facts::{FactIndex, Priority, embedded_text};
pub(crate) use fit::AttributeStates;
pub(crate) use graph::Graph;
pub(crate) use lexicon::Lexicon;
pub(crate) use passages::{PassageIndex, Searchable};
pub(crate) use query::Query;
pub(crate) use rank_facts::{RankedFacts, Why};
pub(crate) use rank_passages::{RankedPassages, Surroundings};
pub(crate) use sight::Sight;
pub(crate) use talk::talk_wanted;
