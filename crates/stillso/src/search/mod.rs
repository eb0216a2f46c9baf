//! Which items answer a question?

mod cache;

pub(crate) use cache::Indexes;
