//! Which items answer a question?
//!
//! Each space has an index in memory for each kind, over live items only. Ranking reads indexes and
//! nothing else.

mod cache;
mod chain;
mod corpus;
mod facts;
pub(crate) mod filter;
mod fit;
mod graph;
mod passages;
mod query;
mod rank_facts;
mod rank_passages;

pub(crate) use cache::{Handle, Index, Indexes};
pub(crate) use chain::Trail;
pub(crate) use facts::{FactIndex, Priority, Sight, embedded_text};
pub(crate) use fit::AttributeStates;
pub(crate) use graph::Graph;
pub(crate) use passages::{PassageIndex, Searchable};
pub(crate) use query::Query;
pub(crate) use rank_facts::{RankedFacts, Why};
pub(crate) use rank_passages::{RankedPassages, Surroundings, standard};
