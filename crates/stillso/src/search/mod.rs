//! Which items answer a question?

mod cache;
pub(crate) mod filter;

pub(crate) use cache::Indexes;
